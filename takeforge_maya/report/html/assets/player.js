// The playhead, its controls, and the drawings that follow it.

const PLAY_SPEEDS = [1, 0.5, 0.25, 0.1];

class Player {
  #playing = false;
  #request = 0;

  static async open(preview, findings) {
    const unpacked = async (view) => view && Promise.all(view.excerpts.map((packed) => Excerpt.open(view, packed)));
    return new Player(await unpacked(preview.before), await unpacked(preview.after), preview.in_step, findings);
  }

  /** Takes of different lengths cannot be overlaid, so they are shown one at a time. */
  constructor(before, after, inStep, findings) {
    Object.assign(this, { before, after, inStep, findings, mode: before && inStep ? "both" : "after" });
    const [redraw, seek] = [() => this.draw(), (frame) => this.goTo(frame)];
    const [figure, footprints] = [new Figure(redraw), new Footprints(redraw)];
    const [overview, charts] = [new Overview(seek), new Charts((frame) => this.#scrub(frame), redraw)];
    this.drawings = [figure, footprints, overview, charts];
    const { legs, in_place: inPlace } = after[0].view;
    charts.canvas.hidden = !legs.length;
    const ground = inPlace ? "laid along its moving ground" : "double-click for the whole path";
    const stage = [
      card("Skeleton", "drag to turn, Ctrl + wheel to zoom", figure.canvas),
      card("Footprints", ground, footprints.canvas),
    ];
    const keys = legs.map(({ name }, leg) => legendKey(words(name), `leg-${leg % LEG_COLOURS}`));
    if (before && inStep) keys.push(legendKey("before", "before"));
    const timeline = card("Timeline", keys, this.#transport(), overview.canvas, charts.canvas);
    timeline.hidden = after[0].view.frames === 1 && !before;
    this.sections = [element("div", { className: "stage" }, stage), timeline];
    this.#show(0, after[0].start);
  }

  get #excerpts() {
    return this.mode === "before" ? this.before : this.after;
  }

  get #main() {
    return this.#excerpts[this.index];
  }

  get #layers() {
    const main = { excerpt: this.#main, frame: this.frame, ghost: false };
    if (this.mode !== "both") return [main];
    const excerpt = this.before[this.index];
    return [{ excerpt, frame: (this.frame * excerpt.view.fps) / this.#main.view.fps, ghost: true }, main];
  }

  draw() {
    const layers = this.#layers;
    for (const drawing of this.drawings) if (drawing.canvas.clientWidth) drawing.draw(layers);
    this.slider.value = Math.round(this.frame);
    this.readout.value = `frame ${Math.round(this.frame)} · ${clock(this.frame / this.#main.view.fps)}`;
  }

  holds(frame) {
    return this.after.some(({ start, last }) => start <= frame && frame <= last);
  }

  /** Stop at a frame, or as near to it as the excerpts come. */
  goTo(frame) {
    const gaps = this.#excerpts.map(({ start, last }) => Math.max(start - frame, frame - last, 0));
    const nearest = gaps.indexOf(Math.min(...gaps));
    if (nearest !== this.index) this.#show(nearest, frame);
    this.#scrub(Math.round(frame));
  }

  step(frames) {
    this.#scrub(Math.round(this.frame) + frames);
  }

  toggle() {
    this.play(!this.#playing);
  }

  play(playing) {
    this.#playing = playing;
    this.button.textContent = playing ? "Pause" : "Play";
    cancelAnimationFrame(this.#request);
    let then;
    const advance = (now) => {
      const { start, last, view } = this.#main;
      const frames = ((now - (then ?? now)) / 1000) * view.fps * this.speed.value;
      this.frame = start + ((this.frame + frames - start) % (last - start) || 0);
      then = now;
      this.draw();
      this.#request = requestAnimationFrame(advance);
    };
    if (playing) this.#request = requestAnimationFrame(advance);
  }

  #scrub(frame) {
    this.play(false);
    this.frame = clamp(frame, this.#main.start, this.#main.last);
    this.draw();
  }

  #show(index, frame) {
    this.index = index;
    const { start, last } = this.#main;
    this.frame = clamp(frame, start, last);
    Object.assign(this.slider, { min: start, max: last });
    for (const drawing of this.drawings)
      drawing.show(this.#layers, this.mode === "before" && !this.inStep ? [] : this.findings);
  }

  #setMode(mode) {
    const seconds = this.frame / this.#main.view.fps;
    this.mode = mode;
    const index = this.inStep ? this.index : 0;
    this.#show(index, seconds * this.#excerpts[index].view.fps);
    this.draw();
  }

  #transport() {
    this.button = element("button", { className: "play", onclick: () => this.toggle() }, "Play");
    this.slider = element("input", {
      type: "range",
      ariaLabel: "Frame",
      oninput: () => this.#scrub(+this.slider.value),
    });
    this.readout = element("output");
    this.speed = element(
      "select",
      { ariaLabel: "Speed" },
      PLAY_SPEEDS.map((value) => element("option", { value }, `${value}×`)),
    );
    const modes = [["before", "Before"], ["after", "After"], ...(this.inStep ? [["both", "Both"]] : [])];
    const switches =
      this.before && choices(element("div", { className: "choices" }), modes, this.mode, (mode) => this.#setMode(mode));
    return element("div", { className: "transport" }, this.button, this.slider, this.readout, this.speed, switches);
  }
}

function legendKey(label, colourName) {
  const key = element("span", { className: "key" }, label);
  key.style.setProperty("--key", `var(--${colourName})`);
  return key;
}
