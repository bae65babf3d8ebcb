// Foot height, foot speed and contact bars over one time axis; and for a long take, a strip of all of it.

const CHART = { left: 82, right: 14, title: 28, plot: 84, lane: 15, axis: 26 }; // pixels
const SPEED_TICKS = [0, 10, 50, 200, 500, 1000, 5000];
const FEWEST_FRAMES_SHOWN = 12;

const shareOfAxis = ({ offsetX, target }) => (offsetX - CHART.left) / (target.clientWidth - CHART.left - CHART.right);

class Charts {
  #startS = 0; // the zoom is kept in seconds, since Before and After may have different rates
  #spanS = Infinity;

  constructor(seek, redraw) {
    this.canvas = drawingCanvas("Foot height, speed and contacts", "charts");
    Object.assign(this, { seek, redraw });
    onDrag(this.canvas, (event) => seek(Math.round(this.from + shareOfAxis(event) * this.span)));
    onZoom(this.canvas, (factor) => this.zoomBy(factor));
  }

  reset() {
    this.#spanS = Infinity;
  }

  move(right) {
    this.seek(Math.round(this.playhead + (right * this.span) / this.canvas.clientWidth));
  }

  zoomBy(factor) {
    const { start, last, view } = this.main;
    const span = Math.max(this.span / factor, FEWEST_FRAMES_SHOWN);
    this.#startS = (this.playhead - ((this.playhead - this.from) * span) / (this.span || 1)) / view.fps;
    this.#spanS = span < last - start ? span / view.fps : Infinity;
    this.redraw();
  }

  show(layers, versions, findings) {
    this.main = layers.at(-1).excerpt;
    Object.assign(this, { versions, findings });
    const lanes = this.main.view.legs.length * CHART.lane;
    this.canvas.style.height = `${2 * (CHART.title + CHART.plot) + 10 + lanes + CHART.axis}px`;
  }

  draw(layers, mark) {
    const pen = new Pen(this.canvas);
    this.#follow(layers.at(-1).frame);
    const [start, last, view] = [this.from, this.from + this.span, this.main.view];
    const width = pen.width - CHART.left - CHART.right;
    const x = (frame, { fps } = view) => CHART.left + (width * ((frame * view.fps) / fps - start)) / (this.span || 1);
    const bottom = pen.height - CHART.axis;
    for (const frame of multiples(roundStep(Math.max(((last - start) * 70) / width, 1)), start, last)) {
      pen.box(x(frame), CHART.title, 1, bottom - CHART.title + 4, colour("grid"));
      pen.text(frame, x(frame), bottom + 13, "center");
    }
    pen.text("frame", 12, bottom + 13);
    if (mark) {
      const [left, right] = mark.plant ? [x(mark.plant.start), x(mark.plant.stop - 1)] : [x(mark.frame), x(mark.frame)];
      this.#withinAxis(pen, () =>
        pen.box(left - 3, CHART.title, right - left + 6, bottom - CHART.title, colour("mark"), 0.14),
      );
    }
    this.#plot(pen, layers, x, HEIGHT, CHART.title);
    this.#plot(pen, layers, x, SPEED, 2 * CHART.title + CHART.plot);
    this.#bars(pen, layers, x, 2 * (CHART.title + CHART.plot) + 10, mark);
    for (const { frame } of this.findings.filter(({ frame }) => start <= frame && frame <= last)) {
      pen.fill(
        [
          [x(frame) - 4, bottom + 6],
          [x(frame) + 4, bottom + 6],
          [x(frame), bottom - 1],
        ],
        colour("error"),
      );
    }
    pen.box(x(layers.at(-1).frame) - 0.5, CHART.title - 4, 1.5, bottom - CHART.title + 4, colour("text"));
  }

  /** Zoomed in, the axis slides along when the playhead reaches either end of it. */
  #follow(frame) {
    this.playhead = frame;
    const { start, last, view } = this.main;
    this.span = Math.min(this.#spanS * view.fps, last - start);
    this.from = clamp(clamp(this.#startS * view.fps, frame - this.span, frame), start, last - this.span);
    this.#startS = this.from / view.fps;
  }

  #withinAxis(pen, draw) {
    pen.clipped(CHART.left - 1, 0, pen.width - CHART.left - CHART.right + 2, pen.height, draw);
  }

  /** Speed is on a square-root scale, so that a slide shows beside a swing a hundred times as fast. */
  #plot(pen, layers, x, quantity, top) {
    const lines = layers.flatMap(({ excerpt, ghost }) =>
      excerpt.view.legs.map((_, leg) => ({ excerpt, ghost, leg, values: excerpt.footTrack(leg, quantity) })),
    );
    const ends = this.versions.flatMap((own) =>
      own.view.legs.flatMap((_, leg) => extent(own.footTrack(leg, quantity))),
    );
    const [low, high] = extent([0, quantity === SPEED ? 12 : 2, ...ends]);
    const warp = quantity === SPEED ? Math.sqrt : Number;
    const y = (value) => top + (CHART.plot * (warp(high) - warp(value))) / (warp(high) - warp(low));
    let lastY = Infinity;
    for (const tick of quantity === SPEED ? SPEED_TICKS : multiples(roundStep((high - low) / 4), low, high)) {
      if (tick > high || lastY - y(tick) < 12) continue;
      lastY = y(tick);
      pen.box(CHART.left, lastY, pen.width - CHART.left - CHART.right, 1, colour(tick ? "grid" : "before"));
      pen.text(+tick.toPrecision(6), CHART.left - 8, lastY, "right");
    }
    const title =
      quantity === SPEED ? "Speed of the foot's stillest point over the ground, cm/s" : "Height of the sole, cm";
    pen.text(title, 12, top - 12, "left", colour("text"));
    for (const { excerpt, ghost, leg, values } of lines) {
      const points = values.map((value, sample) => [x(excerpt.footFrames[sample], excerpt.view), y(value)]);
      this.#withinAxis(pen, () => pen.line(points, ghost ? colour("before") : legColour(leg), ghost ? 1.2 : 1.6));
    }
  }

  /** The plants as they were before are a thin bar under each lane. */
  #bars(pen, layers, x, top, mark) {
    const names = this.main.view.legs.map(({ name }) => name);
    names.forEach((name, leg) => pen.text(words(name), 12, top + leg * CHART.lane + 5));
    for (const { excerpt, ghost } of layers) {
      for (const plant of excerpt.plants) {
        const { leg, start, stop, intended } = plant;
        const lane = names.indexOf(excerpt.view.legs[leg].name);
        if (lane < 0) continue;
        const [left, y] = [x(start, excerpt.view), top + lane * CHART.lane];
        const width = Math.max(x(stop - 1, excerpt.view) - left, 2);
        this.#withinAxis(pen, () => {
          if (ghost) pen.box(left, y + 10, width, 2, colour("before"));
          else
            pen.box(left, y, width, 9, plant === mark?.plant ? colour("mark") : legColour(leg), intended ? 0.35 : 0.9);
        });
      }
    }
  }
}

/** The worst slide along the whole of a long take, and where its excerpts are. */
class Overview {
  constructor(seek) {
    this.canvas = element("canvas", { className: "overview", role: "img", ariaLabel: "Slide over the whole take" });
    this.canvas.onclick = (event) => seek(shareOfAxis(event) * this.view.frames);
  }

  show(layers) {
    this.view = layers.at(-1).excerpt.view;
    this.canvas.hidden = this.view.excerpts.length < 2;
  }

  draw(layers) {
    if (this.canvas.hidden) return;
    const pen = new Pen(this.canvas);
    const { overview, excerpts, frames, fps } = this.view;
    const [width, top, base] = [pen.width - CHART.left - CHART.right, 20, pen.height - 16];
    const worst = Math.max(1, ...overview);
    pen.text(
      `The whole take: worst slide, up to ${fixed(worst, 0)} cm/s. Click an excerpt.`,
      12,
      9,
      "left",
      colour("text"),
    );
    overview.forEach((slide, bin) => {
      const [step, height] = [width / overview.length, ((base - top) * slide) / worst];
      pen.box(CHART.left + bin * step, base - height, Math.max(step - 1, 1), height + 1, colour("before"));
    });
    for (const { start, stop } of excerpts) {
      const strength = start === layers.at(-1).excerpt.start ? 0.6 : 0.2;
      const size = Math.max((width * (stop - start)) / frames - 1, 2);
      pen.box(CHART.left + (width * start) / frames, top - 2, size, base - top + 4, colour("accent"), strength);
    }
    pen.box(CHART.left + (width * layers.at(-1).frame) / frames - 1, top - 4, 2, base - top + 8, colour("text"));
    pen.text("0:00", CHART.left, base + 10);
    pen.text(clock((frames - 1) / fps), CHART.left + width, base + 10, "right");
  }
}
