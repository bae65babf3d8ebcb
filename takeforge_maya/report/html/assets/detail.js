// One take: its figures, its player and its notes. Only the open take is parsed and drawn.

const FIGURES = [
  { key: "slide_cm_s", label: "Slide", unit: "cm/s", digits: 1 },
  { key: "ground_offset_cm", label: "Over the floor", unit: "cm", digits: 1 },
  { key: "ground_spread_cm", label: "Spread of plants", unit: "cm", digits: 1 },
  { key: "depicted_speed_cm_s", label: "Speed", unit: "m/s", digits: 2, factor: 0.01 },
];

let player = null;
let opening = null;

async function openTake(row) {
  opening = row;
  const take = dataBlock(`take-${row.index}`);
  const opened = take.preview ? await Player.open(take.preview, take.findings) : null;
  if (opening !== row) return; // another was chosen while this one was unpacked
  player?.play(false);
  player = opened;
  const sections = [
    heading(row, take),
    take.error ? card("What went wrong", "", element("p", {}, take.error)) : figures(take),
    ...(player?.sections ?? []),
    notes("Findings", take.findings, take.findings_count, "fail"),
    notes("Warnings", take.warnings, take.warnings_count, "cannot tell"),
    facts(take),
  ];
  byId("detail").replaceChildren(...sections.filter(Boolean));
  player?.draw();
}

function heading(row, take) {
  const badge = element("span", { className: `badge ${verdictClass(row.verdict)}` }, VERDICTS[row.verdict]);
  const traits = [
    take.tool === "run" ? "recipe" : words(take.tool ?? ""),
    take.in_place && "in place",
    take.loops && "loops",
  ];
  const paths = [take.file, take.output].filter(Boolean).join(" → ");
  const line = [paths, ...traits].filter(Boolean).join("  ·  ");
  return element("header", {}, element("h2", {}, row.name, badge), element("p", { className: "faint" }, line));
}

function figures(take) {
  const figure = (label, ...content) => element("div", {}, element("dt", {}, label), element("dd", {}, ...content));
  const cells = FIGURES.filter(({ key }) => key in take).map(({ key, label, unit, digits, factor = 1 }) => {
    const [was, now] = [take.before ?? take, take].map((own) =>
      fixed(own[key] == null ? null : own[key] * factor, digits),
    );
    return figure(
      label,
      was !== now && element("span", { className: "was" }, `${was} → `),
      now,
      element("small", {}, ` ${unit}`),
    );
  });
  const rate = element("small", {}, ` frame${take.frames > 1 ? "s" : ""} at ${+take.fps.toFixed(3)} fps`);
  return element("dl", { className: "card figures" }, cells, figure("Length", String(take.frames), rate));
}

function notes(title, listed, count, verdict) {
  if (!count) return null;
  const items = listed.map(({ code, message, frame, command }) => {
    const onclick = () => {
      player.goTo(frame);
      player.sections[0].scrollIntoView({ block: "nearest" });
    };
    const link = frame != null && element("button", { onclick, disabled: !player?.holds(frame) }, `frame ${frame}`);
    return element(
      "li",
      {},
      element("b", {}, code),
      element("span", {}, message),
      link,
      command && element("code", {}, command),
    );
  });
  const aside = listed.length < count ? `the worst ${listed.length} of ${count}` : String(count);
  return card(title, aside, element("ul", { className: `notes ${verdictClass(verdict)}` }, items));
}

function facts(take) {
  const { space } = take;
  const rows = [
    ...take.facts,
    ["Unit", space && `${+space.cm_per_unit.toPrecision(5)} cm (${space.unit_source})`],
    ["Up axis", space && `${space.up.toUpperCase()} (${space.up_source})`],
    ["Stance from", take.stance_source],
    ["Floor from", take.floor_source],
  ].filter(([, text]) => text);
  const cells = rows.flatMap(([label, text]) => [element("dt", {}, label), element("dd", {}, text)]);
  return cells.length > 0 && card("Details", "", element("dl", { className: "facts" }, cells));
}
