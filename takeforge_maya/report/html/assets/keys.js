// The keyboard. One table gives both what the keys do and the list of them that the page shows.

const NUDGE_PX = 24;
const ZOOM_STEP = 1.3;

const stepFrames = (sign) => (report, event) => report.player?.step(sign * (event.shiftKey ? 10 : 1));
const stepTake = (places) => (report, event) => report.choose(report.list.neighbour(places), !event.repeat);
const moveView = (right, down) => (report) => report.player?.focused.move(right * NUDGE_PX, down * NUDGE_PX);
const zoomView = (factor) => (report) => report.player?.focused.zoomBy(factor);

const KEYS = [
  ["Up, Down", "Previous and next take", { arrowup: stepTake(-1), arrowdown: stepTake(1) }],
  ["/", "Filter the list; Enter opens the first match", { "/": () => byId("search").select() }],
  [
    "N, P",
    "Next and previous finding",
    { n: ({ detail }) => detail?.notes.step(1), p: ({ detail }) => detail?.notes.step(-1) },
  ],
  ["C", "Copy the fix", { c: ({ detail }) => detail?.fixes[0]?.copy() }],
  ["Space", "Play and pause", { " ": ({ player }, event) => event.repeat || player?.toggle() }],
  ["Left, Right", "Step a frame; with Shift, ten", { arrowleft: stepFrames(-1), arrowright: stepFrames(1) }],
  ["B", "Switch between Before, After and Both", { b: ({ player }) => player?.nextMode() }],
  [
    "W, A, S, D",
    "Tumble the skeleton, or move in the drawing that has the focus",
    { w: moveView(0, -1), a: moveView(-1, 0), s: moveView(0, 1), d: moveView(1, 0) },
  ],
  [
    "+, -",
    "Zoom the skeleton, or the drawing that has the focus",
    { "+": zoomView(ZOOM_STEP), "=": zoomView(ZOOM_STEP), "-": zoomView(1 / ZOOM_STEP) },
  ],
  ["F", "Frame the whole path, or follow the character again", { f: ({ player }) => player?.footprints.toggleWhole() }],
  ["0", "Reset the views", { 0: ({ player }) => player?.resetViews() }],
  ["Tab, Enter", "Move to a button or drawing; press the button", {}],
  ["?", "Show these keys", { "?": showKeys }],
];

function showKeys() {
  byId("keys").showModal();
}

function listenToKeys(report) {
  const actions = new Map(KEYS.flatMap(([, , own]) => Object.entries(own)));
  const lines = KEYS.flatMap(([keys, text]) => [element("dt", {}, element("kbd", {}, keys)), element("dd", {}, text)]);
  byId("keys")
    .querySelector("dl")
    .append(...lines);
  const isTaken = ({ target, key, altKey, ctrlKey, metaKey }) =>
    altKey ||
    ctrlKey ||
    metaKey ||
    byId("keys").open ||
    target.matches("#search") ||
    (target.matches("select") && /Up|Down/.test(key));
  addEventListener("keydown", (event) => {
    const action = actions.get(event.key.toLowerCase());
    if (!action || isTaken(event)) return;
    event.preventDefault();
    action(report, event);
  });
  // Some browsers press the focused button as Space comes up.
  addEventListener("keyup", (event) => event.key === " " && !isTaken(event) && event.preventDefault());
  byId("search").onkeydown = (event) => {
    if (event.isComposing || !["Enter", "ArrowDown", "Escape"].includes(event.key)) return;
    event.preventDefault();
    event.target.blur();
    if (event.key !== "Escape") report.choose(report.list.shown[0]);
  };
}
