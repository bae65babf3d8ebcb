// The playhead, its controls, and the drawings that follow it.

const PLAY_SPEEDS = [1, 0.5, 0.25, 0.1];

class Player {
  #playing = false;
  #request = 0;
  #pressMode = null;
  #mark = null;

  static async open(preview, findings) {
    const unpacked = async (view) => view && Promise.all(view.excerpts.map((packed) => Excerpt.open(view, packed)));
    return new Player(await unpacked(preview.before), await unpacked(preview.after), preview.in_step, findings);
  }

  /** Takes of different lengths cannot be overlaid, so they are shown one at a time. */
  constructor(before, after, inStep, findings) {
    Object.assign(this, { before, after, inStep, findings, mode: before && inStep ? "both" : "after" });
    const [redraw, seek] = [() => this.draw(), (frame) => this.goTo(frame)];
    const [skeleton, footprints] = [new SkeletonView(redraw), new Footprints(redraw)];
    const [overview, charts] = [new Overview(seek), new Charts((frame) => this.#scrub(frame), redraw)];
    this.drawings = [skeleton, footprints, overview, charts];
    Object.assign(this, { skeleton, footprints, charts });
    this.modes = before ? ["before", "after", ...(inStep ? ["both"] : [])] : ["after"];
    const { legs, in_place: inPlace } = after[0].view;
    charts.canvas.hidden = !legs.length;
    const ground = inPlace ? "laid along its treadmill" : "double-click for the whole path";
    const stage = [
      card("Skeleton", "drag to tumble, Ctrl + wheel to zoom", skeleton.canvas),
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
    const mark = this.#mark?.excerpt === this.#main ? this.#mark : null;
    for (const drawing of this.drawings) if (drawing.canvas.clientWidth) drawing.draw(layers, mark);
    this.slider.value = Math.round(this.frame);
    this.readout.value = `frame ${Math.round(this.frame)} · ${clock(this.frame / this.#main.view.fps)}`;
  }

  /** The drawing that the keys for the view act on. */
  get focused() {
    return [this.footprints, this.charts].find(({ canvas }) => canvas === document.activeElement) ?? this.skeleton;
  }

  resetViews() {
    for (const drawing of [this.skeleton, this.footprints, this.charts]) drawing.reset();
    this.draw();
  }

  /** Go to a note's frame and mark its joint and plant. False if there is no note, or no pose at its frame. */
  point(note) {
    const excerpt =
      note?.frame != null && this.after.find(({ start, last }) => start <= note.frame && note.frame <= last);
    this.#mark = excerpt ? markOf(note, excerpt) : null;
    if (!excerpt) {
      this.draw();
      return false;
    }
    if (this.mode === "before") this.setMode("after"); // notes are about the take that came out
    this.footprints.shift = [0, 0];
    this.goTo(note.frame);
    return true;
  }

  /** Stop at a frame, or as near to it as the excerpts come. */
  goTo(frame) {
    const nearest = this.#nearest(frame);
    if (nearest !== this.index) this.#show(nearest, frame);
    this.#scrub(Math.round(frame));
  }

  /** From the end of an excerpt, a step leads into the next. */
  step(frames) {
    const [frame, { start, last }] = [Math.round(this.frame), this.#main];
    const next = frame === (frames > 0 ? last : start) && this.#excerpts[this.index + Math.sign(frames)];
    if (next) this.goTo(frames > 0 ? next.start : next.last);
    else this.#scrub(frame + frames);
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
    const versions = this.before && this.inStep ? [this.before[index], this.after[index]] : [this.#main];
    const findings = this.mode === "before" ? [] : this.findings;
    for (const drawing of this.drawings) drawing.show(this.#layers, versions, findings);
  }

  setMode(mode) {
    if (!this.modes.includes(mode)) return;
    const seconds = this.frame / this.#main.view.fps;
    this.mode = mode;
    this.#pressMode?.(mode);
    const frame = seconds * this.#excerpts[0].view.fps;
    this.#show(this.inStep ? this.index : this.#nearest(frame), frame);
    this.draw();
  }

  nextMode() {
    this.setMode(this.modes[(this.modes.indexOf(this.mode) + 1) % this.modes.length]);
  }

  #nearest(frame) {
    const gaps = this.#excerpts.map(({ start, last }) => Math.max(start - frame, frame - last, 0));
    return gaps.indexOf(Math.min(...gaps));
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
    const switches = this.before && element("div", { className: "choices" });
    const labels = this.modes.map((mode) => [mode, capitalised(mode)]);
    if (switches) this.#pressMode = choices(switches, labels, this.mode, (mode) => this.setMode(mode));
    return element("div", { className: "transport" }, this.button, this.slider, this.readout, this.speed, switches);
  }
}

/** A note is about the joint that it names, or else its leg's knee or foot, or else the hips. */
function markOf({ code, title, leg: legName, frame }, excerpt) {
  const { legs, parents, root, named_joints: namedJoints = [] } = excerpt.view;
  const leg = legs.findIndex(({ name }) => name === legName);
  const { ankle, knee = parents[ankle] } = legs[leg] ?? {};
  const named = namedJoints.find((own) => own.code === code && own.frame === frame)?.joint;
  if (code === "spike" || code === "seam") return { excerpt, frame, title, joint: named };
  if (code === "knee-pop") return { excerpt, frame, title, joint: knee };
  const plant = excerpt.plants.find((own) => own.leg === leg && own.start <= frame && frame < own.stop);
  return { excerpt, frame, title, joint: ankle ?? root, plant };
}

function legendKey(label, colourName) {
  const key = element("span", { className: "key" }, label);
  key.style.setProperty("--key", `var(--${colourName})`);
  return key;
}
