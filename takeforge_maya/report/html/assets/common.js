// Elements, canvases and numbers. page.py joins the scripts of this folder into one module, in its order.

const LEG_COLOURS = 6;

/** Strings among the children become text nodes, so no name is ever parsed as HTML. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

const byId = (id) => document.getElementById(id);
const dataBlock = (id) => JSON.parse(byId(id).textContent);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const legColour = (leg) => colour(`leg-${leg % LEG_COLOURS}`);
const words = (key) => key.replaceAll("_", " ");
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const fixed = (value, digits) => (value == null ? "–" : value.toFixed(digits).replace(/^-(?=[0.]+$)/, ""));

function card(title, aside, ...content) {
  return element("section", { className: "card" }, element("h3", {}, title, element("small", {}, aside)), ...content);
}

/** A row of buttons of which one is pressed. `labels` maps each value to its content. Returns what presses one. */
function choices(container, labels, first, choose) {
  const buttons = new Map();
  const press = (value) => buttons.forEach((button, own) => (button.ariaPressed = own === value));
  for (const [value, label] of labels) {
    const onclick = () => {
      press(value);
      choose(value);
    };
    buttons.set(value, element("button", { onclick }, label));
  }
  press(first);
  container.append(...buttons.values());
  return press;
}

function clock(seconds) {
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/** The least of 1, 2, 5, 10, 20 and so on that is at least `least`. */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least * 0.999);
}

function multiples(step, low, high) {
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

function extent(values) {
  return values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);
}

/** A cleared canvas to draw on, in CSS pixels. */
class Pen {
  constructor(canvas) {
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    canvas.width = Math.round(this.width * devicePixelRatio);
    canvas.height = Math.round(this.height * devicePixelRatio);
    this.context = canvas.getContext("2d");
    this.context.scale(devicePixelRatio, devicePixelRatio);
    const font = `11px ${getComputedStyle(canvas).fontFamily}`;
    Object.assign(this.context, { font, lineCap: "round", lineJoin: "round", textBaseline: "middle" });
  }

  line(points, strokeStyle, lineWidth = 1, globalAlpha = 1) {
    this.#trace(points, { strokeStyle, lineWidth, globalAlpha }).stroke();
  }

  fill(points, fillStyle, globalAlpha = 1) {
    this.#trace(points, { fillStyle, globalAlpha }).fill();
  }

  dot(point, style, diameter) {
    this.line([point, [point[0] + 0.01, point[1]]], style, diameter);
  }

  box(x, y, width, height, fillStyle, globalAlpha = 1) {
    Object.assign(this.context, { fillStyle, globalAlpha }).fillRect(x, y, width, height);
  }

  text(text, x, y, textAlign = "left", fillStyle = colour("faint")) {
    Object.assign(this.context, { textAlign, fillStyle, globalAlpha: 1 }).fillText(text, x, y);
  }

  ring([x, y], radius, style) {
    const context = this.#trace([], { strokeStyle: style, lineWidth: 2.5, globalAlpha: 1 });
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.stroke();
  }

  /** Centred text that stays readable over lines. */
  label(text, x, y, style) {
    const width = this.context.measureText(text).width + 6;
    this.box(x - width / 2, y - 7, width, 14, colour("card"), 0.85);
    this.text(text, x, y, "center", style);
  }

  clipped(x, y, width, height, draw) {
    this.context.save();
    this.context.beginPath();
    this.context.rect(x, y, width, height);
    this.context.clip();
    draw();
    this.context.restore();
  }

  #trace(points, style) {
    const context = Object.assign(this.context, style);
    context.beginPath();
    for (const [x, y] of points) context.lineTo(x, y);
    return context;
  }
}

/** A canvas that Tab reaches, so that the keys for the view can be aimed at it. */
const drawingCanvas = (ariaLabel, className = "") =>
  element("canvas", { role: "img", tabIndex: 0, ariaLabel, className });

/** Call `move` with each pointer event while a button is held on the target. */
function onDrag(target, move) {
  target.onpointerdown = (event) => {
    target.setPointerCapture(event.pointerId);
    move(event);
  };
  target.onpointermove = (event) => event.buttons && move(event);
}

/** Ctrl and the wheel, or a pinch. The wheel alone is left to scroll the page. */
function onZoom(target, zoom) {
  target.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(Math.exp(-clamp(event.deltaY, -30, 30) / 120));
  };
}
