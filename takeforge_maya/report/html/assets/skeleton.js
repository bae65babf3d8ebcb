// The skeleton, seen by a camera that follows it.
//
// Each drawing has a canvas and draws `layers`: what the player shows, the main one last, each as
// { excerpt, frame, ghost }. It frames `versions`, the same for Before and After, so that switching moves no camera.
// `mark` is the chosen finding, as { frame, title, joint, plant }.

const FLOOR_REACH = 0.95; // character sizes from the body, at which the floor has faded out

class SkeletonView {
  #yaw;
  #tilt;
  #zoom;

  constructor(redraw) {
    this.canvas = drawingCanvas("The skeleton");
    this.redraw = redraw;
    this.reset();
    onDrag(this.canvas, (event) => this.move(event.movementX, event.movementY));
    onZoom(this.canvas, (factor) => this.zoomBy(factor));
  }

  reset() {
    [this.#yaw, this.#tilt, this.#zoom] = [-0.55, 0.24, 1];
  }

  move(right, down) {
    this.#yaw += right / 120;
    this.#tilt = clamp(this.#tilt + down / 160, 0, Math.PI / 2);
    this.redraw();
  }

  zoomBy(factor) {
    this.#zoom = clamp(this.#zoom * factor, 0.3, 8);
    this.redraw();
  }

  show(layers, versions) {
    this.heading = versions.at(-1).heading();
    const heights = versions.flatMap(({ poses }) => poses.filter((_, column) => column % 3 === 1).flatMap(extent));
    this.heights = extent(versions.every(({ ground }) => ground) ? heights : [0, ...heights]);
    this.size = Math.max(...versions.map(({ view }) => view.size_cm));
  }

  draw(layers, mark) {
    const pen = new Pen(this.canvas);
    const { excerpt, frame } = layers.at(-1);
    const body = excerpt.point(excerpt.view.root, frame);
    const marked = mark?.joint == null ? null : excerpt.point(mark.joint, frame);
    const project = this.#camera(pen, body, marked);
    if (excerpt.ground) this.#ground(pen, project, body, excerpt);
    else this.#floor(pen, project, body);
    for (const layer of layers) this.#skeleton(pen, project, layer);
    if (!marked) return;
    const [x, y] = project(marked);
    pen.ring([x, y], 14, colour("mark"));
    pen.label(mark.title, x, y + (y > pen.height - 36 ? -26 : 26), colour("mark"));
  }

  /** An orthographic view. It rises with the body only if the take climbs out of one picture. */
  #camera(pen, body, marked) {
    const [low, high] = this.heights;
    const span = clamp(high - low, 0.8 * this.size, 1.4 * this.size);
    const middle = high - low > span ? clamp(body[1], low + span / 2, high - span / 2) : (low + high) / 2;
    const aim = marked?.[1] ?? low; // zooming in closes in on the marked joint, or else on the feet
    const centre = aim + (middle - aim) / Math.max(this.#zoom, 1);
    const scale = (this.#zoom * Math.min(0.8 * pen.height, 0.7 * pen.width)) / span;
    const angle = this.heading + this.#yaw;
    const [cos, sin, level, steep] = [Math.cos(angle), Math.sin(angle), Math.cos(this.#tilt), Math.sin(this.#tilt)];
    return ([x, y, z]) => {
      const [right, near] = [(x - body[0]) * cos + (z - body[2]) * sin, (z - body[2]) * cos - (x - body[0]) * sin];
      return [pen.width / 2 + right * scale, 0.47 * pen.height + (near * steep - (y - centre) * level) * scale, near];
    };
  }

  #floor(pen, project, [x, , z]) {
    const [reach, step, shade] = [FLOOR_REACH * this.size, roundStep(this.size / 10), colour("before")];
    for (const u of multiples(step, x - reach, x + reach)) {
      for (const v of multiples(step, z - reach, z + reach)) {
        const alpha = 0.55 * (1 - Math.hypot(u - x, v - z) / reach);
        if (alpha > 0)
          pen.line(
            [
              [u + step, 0, v],
              [u, 0, v],
              [u, 0, v + step],
            ].map(project),
            shade,
            1,
            alpha,
          );
      }
    }
  }

  #ground(pen, project, body, { ground, trail: [xs, ys, zs] }) {
    const fade = ([x, y, z]) => 1 - Math.hypot(x - body[0], y - body[1], z - body[2]) / (1.3 * FLOOR_REACH * this.size);
    for (const line of ground) {
      if (fade(line[0]) > 0) pen.line(line.map(project), colour("before"), 1, 0.7 * fade(line[0]));
    }
    const point = (at) => [xs[at], ys[at], zs[at]];
    for (let at = 1; at < xs.length; at++) {
      if (fade(point(at)) > 0) pen.line([point(at - 1), point(at)].map(project), colour("body"), 2, fade(point(at)));
    }
  }

  #skeleton(pen, project, { excerpt, frame, ghost }) {
    const { parents, leg_of_joint: legOf, legs } = excerpt.view;
    const points = parents.map((_, joint) => excerpt.point(joint, frame));
    const shade = (leg) => (ghost ? colour("before") : leg < 0 ? colour("body") : legColour(leg));
    const bones = parents
      .map((parent, joint) => ({ ends: [points[parent], points[joint]], leg: Math.min(legOf[parent], legOf[joint]) }))
      .filter(({ ends }) => ends[0]);
    for (const { ends } of ghost || excerpt.ground ? [] : bones)
      pen.line(
        ends.map(([x, , z]) => project([x, 0, z])),
        shade(-1),
        4,
        0.07,
      );
    legs.forEach(({ ankle }, leg) => {
      const sole = excerpt.sole(leg, frame);
      const outline = soleOutline(sole).map(project);
      if (!ghost && excerpt.isPlanted(leg, frame)) pen.fill(outline, shade(leg), 0.6);
      pen.line(outline, shade(leg), 1.2);
      pen.line([sole[HEEL], points[ankle], sole[BALL]].map(project), shade(leg), 1.2);
    });
    const seen = bones.map(({ ends, leg }) => ({ ends: ends.map(project), leg }));
    for (const { ends, leg } of seen.sort((a, b) => a.ends[1][2] - b.ends[1][2])) {
      pen.line(ends, shade(leg), ghost ? 2 : 3);
      if (!ghost) pen.dot(ends[1], shade(leg), 5.5);
    }
  }
}
