// The floor from above. A sole is outlined at several moments of each plant, so a sliding foot leaves a smear.

const OUTLINES_PER_PLANT = 7;
const READABLE_CHARACTER_PX = 300; // on a path too long to show at this scale, the view follows the playhead
const PLAN_MARGIN_PX = 26;
const INSET_PX = [120, 64];
const OVERLAP = 0.12; // character sizes between two prints, under which they cover each other
const TRAIL_S = 1; // of the body's path, on either side of the playhead, that is drawn in full strength

class Footprints {
  constructor(redraw) {
    this.canvas = drawingCanvas("Footprints from above");
    this.redraw = redraw;
    this.reset();
    onDrag(this.canvas, (event) => this.move(event.movementX, event.movementY));
    onZoom(this.canvas, (factor) => this.zoomBy(factor));
    this.canvas.ondblclick = () => this.toggleWhole();
  }

  reset() {
    [this.zoom, this.shift, this.whole] = [1, [0, 0], false];
  }

  move(right, down) {
    this.shift = [this.shift[0] + right, this.shift[1] + down];
    this.redraw();
  }

  zoomBy(factor) {
    this.zoom = clamp(this.zoom * factor, 0.02, 12);
    this.redraw();
  }

  toggleWhole() {
    [this.zoom, this.shift, this.whole] = [1, [0, 0], !this.whole];
    this.redraw();
  }

  /** The plan is rotated so that the path runs to the right. */
  show(layers, versions) {
    const heading = versions.at(-1).heading();
    const [cos, sin] = [Math.cos(heading), Math.sin(heading)];
    this.plan = ([x, , z]) => [x * cos + z * sin, z * cos - x * sin];
    const pathOf = (excerpt) => excerpt.poseFrames.map((frame) => this.plan(excerpt.point(excerpt.view.root, frame)));
    this.path = pathOf(layers.at(-1).excerpt);
    this.prints = new Map(versions.map((excerpt) => [excerpt, this.#printsOf(excerpt)]));
    const soles = [...this.prints.values()].flat().flatMap((print) => print.outlines.flat());
    const points = [...pathOf(versions.at(-1)), ...soles];
    this.bounds = [0, 1].map((axis) => extent(points.map((point) => point[axis])));
    this.size = versions.at(-1).view.size_cm;
  }

  /** Other prints fade as they pile up, and those of the moment are drawn over them, on a clear ground. */
  draw(layers, mark) {
    const pen = new Pen(this.canvas);
    const { excerpt, frame } = layers.at(-1);
    const body = this.plan(excerpt.point(excerpt.view.root, frame));
    const prints = layers.flatMap((layer) =>
      this.prints.get(layer.excerpt).map((print) => ({
        ...print,
        ghost: layer.ghost,
        marked: print.plant === mark?.plant,
        current: print.plant.start <= layer.frame && layer.frame < print.plant.stop,
      })),
    );
    const aim = prints.find(({ marked, current }) => marked && current)?.centre ?? body;
    const { scale, project } = this.#camera(pen, aim, this.size);
    this.#grid(pen, project, scale);
    const isNear = (_, sample) => Math.abs(excerpt.poseFrames[sample] - frame) <= TRAIL_S * excerpt.view.fps;
    pen.line(this.path.map(project), colour("before"), 1, 0.3);
    pen.line(this.path.filter(isNear).map(project), colour("before"), 1);
    const standsOut = ({ current, marked }) => current || marked;
    for (const print of prints) if (!standsOut(print)) this.#smear(pen, project, print, 0.4 / print.crowd);
    const front = prints.filter(standsOut);
    for (const outline of front.flatMap(({ outlines }) => outlines)) pen.fill(outline.map(project), colour("card"));
    for (const print of front) this.#smear(pen, project, print, 0.9);
    excerpt.view.legs.forEach((_, leg) => {
      const outline = soleOutline(excerpt.sole(leg, frame)).map((point) => project(this.plan(point)));
      if (excerpt.isPlanted(leg, frame)) pen.fill(outline, legColour(leg), 0.75);
      pen.line(outline, legColour(leg), 1.5);
    });
    pen.dot(project(body), colour("body"), 7);
    const readable = scale * this.size >= 0.5 * READABLE_CHARACTER_PX;
    const labelled = prints.filter((print) => !print.ghost && (standsOut(print) || (readable && print.crowd < 3)));
    this.#labels(pen, project, frame, labelled);
    const room = [pen.width, pen.height];
    if (this.bounds.some(([low, high], axis) => (high - low) * scale > room[axis])) this.#inset(pen, body);
  }

  #smear(pen, project, { plant, outlines, ghost, marked }, strength) {
    const shade = marked ? colour("mark") : ghost ? colour("before") : legColour(plant.leg);
    for (const outline of outlines.map((points) => points.map(project))) {
      pen.fill(outline, shade, strength / 8);
      pen.line(outline, shade, marked ? 2 : 1, strength);
    }
  }

  /** All of a path that does not fit, small, in a corner. */
  #inset(pen, body) {
    const sizes = this.bounds.map(([low, high]) => high - low);
    const scale = Math.min(...sizes.map((size, axis) => INSET_PX[axis] / size));
    const corner = [pen.width, pen.height].map((edge, axis) => edge - 16 - sizes[axis] * scale);
    const project = (point) => point.map((value, axis) => corner[axis] + (value - this.bounds[axis][0]) * scale);
    pen.box(corner[0] - 8, corner[1] - 8, sizes[0] * scale + 16, sizes[1] * scale + 16, colour("page"), 0.92);
    pen.line(this.path.map(project), colour("before"), 1.2);
    pen.dot(project(body), colour("body"), 5);
  }

  /** "crowd" counts the prints that lie on a print's spot, itself included. */
  #printsOf(excerpt) {
    const prints = excerpt.plants.map((plant) => this.#print(excerpt, plant));
    const reach = OVERLAP * excerpt.view.size_cm;
    const crowd = ([x, y]) => prints.filter(({ centre: [u, v] }) => Math.hypot(u - x, v - y) <= reach).length;
    return prints.map((print) => ({ ...print, crowd: crowd(print.centre) }));
  }

  /** Only stored poses are used: one interpolated towards the swing would show a slide that is not there. */
  #print(excerpt, plant) {
    const frames = excerpt.poseFrames.filter((frame) => plant.held[0] <= frame && frame <= plant.held[1]);
    const outlines = Array.from({ length: OUTLINES_PER_PLANT }, (_, index) => {
      const frame =
        frames[Math.round(((frames.length - 1) * index) / (OUTLINES_PER_PLANT - 1))] ??
        (plant.start + plant.stop - 1) / 2;
      return soleOutline(laidFlat(excerpt.sole(plant.leg, frame))).map(this.plan);
    });
    const spans = [0, 1].map((axis) => extent(outlines.flat().map((point) => point[axis])));
    return { plant, outlines, centre: spans.map(([low, high]) => (low + high) / 2) };
  }

  #camera(pen, aim, size) {
    const room = [pen.width, pen.height].map((pixels) => Math.max(pixels - 2 * PLAN_MARGIN_PX, 1));
    const fit = Math.min(...this.bounds.map(([low, high], axis) => room[axis] / Math.max(high - low, 0.4 * size)));
    const scale = this.zoom * (this.whole ? fit : Math.max(fit, READABLE_CHARACTER_PX / size));
    const centre = this.bounds.map(([low, high], axis) => {
      const half = room[axis] / scale / 2;
      return high - low <= 2 * half ? (low + high) / 2 : clamp(aim[axis], low + half, high - half);
    });
    const middle = [pen.width / 2, pen.height / 2];
    const project = (point) =>
      point.map((value, axis) => middle[axis] + this.shift[axis] + (value - centre[axis]) * scale);
    return { scale, project };
  }

  #grid(pen, project, scale) {
    const step = roundStep(36 / scale);
    const [pixels, [x, y], shade] = [step * scale, project([0, 0]), colour("grid")];
    for (const at of multiples(pixels, -x, pen.width - x)) pen.box(Math.round(x + at), 0, 1, pen.height, shade);
    for (const at of multiples(pixels, -y, pen.height - y)) pen.box(0, Math.round(y + at), pen.width, 1, shade);
    const base = pen.height - 12;
    pen.line(
      [
        [12, base - 4],
        [12, base],
        [12 + pixels, base],
        [12 + pixels, base - 4],
      ],
      colour("faint"),
    );
    pen.text(step >= 100 ? `${step / 100} m` : `${+step.toPrecision(1)} cm`, 18 + pixels, base - 1);
  }

  /** Each plant's slide, nearest in time first, leaving out any label that would cover another. */
  #labels(pen, project, frame, prints) {
    const away = ({ plant, marked }) => (marked ? -1 : Math.max(plant.start - frame, frame - plant.stop, 0));
    const placed = [];
    for (const { plant, outlines, marked, current } of prints.sort((a, b) => away(a) - away(b))) {
      const points = outlines.flat().map(project);
      const [[left, right], [top, bottom]] = [0, 1].map((axis) => extent(points.map((point) => point[axis])));
      const [x, y] = [(left + right) / 2, plant.leg % 2 ? bottom + 10 : top - 9];
      if (placed.some(([u, v]) => Math.abs(u - x) < 54 && Math.abs(v - y) < 14)) continue;
      placed.push([x, y]);
      const text = plant.intended ? "intended" : `${fixed(plant.slide, 1)} cm/s`;
      if (marked || current) pen.label(text, x, y, colour(marked ? "mark" : "text"));
      else pen.text(text, x, y, "center");
    }
  }
}

/** A rolling foot as it would lie flat, hinged at its lower end, so that heel lift does not look like slide. */
function laidFlat([heel, ball, toe]) {
  const gap = (a, b) => Math.hypot(...a.map((value, axis) => value - b[axis]));
  const level = Math.hypot(toe[0] - heel[0], toe[2] - heel[2]) || 1;
  const from = (point, cm) =>
    point.map((value, axis) => (axis === 1 ? 0 : value + ((toe[axis] - heel[axis]) * cm) / level));
  const [back, front] = [gap(heel, ball), gap(ball, toe)];
  if (ball[1] - toe[1] > front / 2) return [from(toe, -back - front), ball, from(toe, 0)];
  return heel[1] < toe[1]
    ? [from(heel, 0), ball, from(heel, back + front)]
    : [from(ball, -back), ball, from(ball, front)];
}
