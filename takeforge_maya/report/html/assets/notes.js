// Findings and warnings by kind, and the command that fixes them.

// Each kind's title, and other words that find it in the filter.
const KINDS = new Map([
  ["slide", ["Sliding", "feet foot slides skating slipping"]],
  ["root-speed", ["Root speed", "travel"]],
  ["float", ["Floating", "feet foot floats"]],
  ["sink", ["Sunken", "feet foot sinks sinking"]],
  ["drift", ["Floor drift", "drifts drifting"]],
  ["penetration", ["Through the floor", "feet foot penetrates penetrating"]],
  ["knee-pop", ["Knee pop", "knees pops popping"]],
  ["spike", ["Spike", "spikes"]],
  ["teleport", ["Teleport", "teleports jump jumps"]],
  ["speed", ["Impossible speed", "fast"]],
  ["seam", ["Loop seam", "seams"]],
  ["scale", ["Scale", "units"]],
  ["frame-rate", ["Frame rate", "fps"]],
]);

const kindTitle = (code) => KINDS.get(code)?.[0] ?? capitalised(code.replaceAll("-", " "));

function limitText({ limit, severity }) {
  const times = severity > 1 && `${severity.toFixed(severity < 1.1 ? 2 : 1)}×`;
  if (limit) return times ? `${times} the limit of ${limit}` : `limit ${limit}`;
  return times && `${times} the limit`;
}

/** The notes of the open take, of which one may be chosen. */
class Notes {
  #placed = []; // those that have a frame to go to, as listed
  #chosen = null;

  constructor(player) {
    this.player = player;
  }

  /** The chosen note's name in the address, which still holds when others are added or fixed. */
  get place() {
    return this.#chosen?.name;
  }

  restore(name) {
    const note = this.#placed.find((own) => own.name === name);
    if (note || this.#chosen) this.#choose(note);
  }

  step(places) {
    const at = this.#chosen ? this.#placed.indexOf(this.#chosen) + places : Math.min(places, 0);
    if (this.#placed.length) this.#visit(this.#placed.at(at % this.#placed.length));
  }

  card(title, groups, className, ...footer) {
    if (!groups.length) return null;
    const count = groups.reduce((sum, group) => sum + group.count, 0);
    const listed = groups.reduce((sum, group) => sum + group.notes.length, 0);
    const remark = element("p", { className: "remark", role: "status" });
    const rows = groups.map((group) => this.#group(group, className, remark));
    const aside = listed < count ? `the worst ${listed} of ${count}; --json lists them all` : `${count}`;
    return card(title, aside, ...rows, remark, ...footer);
  }

  /** Closed, a group shows its worst note, or the one last chosen. */
  #group({ code, count, notes }, className, remark) {
    const title = kindTitle(code);
    const items = notes.map((note) => this.#item({ ...note, code, title, remark }));
    items[0].classList.add("front");
    const label = count > 1 ? `${title} (${count})` : title;
    const kind = element(items.length > 1 ? "button" : "b", { className: "kind", title: code }, label);
    if (items.length > 1) {
      kind.ariaExpanded = false;
      kind.onclick = () => (kind.ariaExpanded = kind.ariaExpanded !== "true");
    }
    return element("div", { className: `notes ${className}` }, kind, element("ul", {}, items));
  }

  #item(note) {
    const isPlaced = this.player && note.frame != null;
    const limit = limitText(note);
    note.element = element(
      isPlaced ? "button" : "div",
      { className: "note" },
      element("span", { className: "message" }, note.message),
      limit && element("small", { className: "limit" }, limit),
      isPlaced && element("span", { className: "link" }, "Show"),
    );
    if (isPlaced) {
      note.name = [note.code, note.leg, note.frame].filter((part) => part != null).join(".");
      note.element.onclick = () => this.#visit(note);
      this.#placed.push(note);
    }
    return element("li", {}, note.element);
  }

  #visit(note) {
    const isShown = this.#choose(note);
    note.element.scrollIntoView({ block: "nearest" });
    if (isShown) this.player.sections[0].scrollIntoView({ block: "nearest" });
  }

  #choose(note) {
    if (this.#chosen) {
      this.#chosen.element.ariaCurrent = false;
      this.#chosen.remark.textContent = "";
    }
    this.#chosen = note;
    const isShown = this.player.point(note);
    if (!note) return false;
    note.element.ariaCurrent = true;
    const item = note.element.parentElement;
    for (const other of item.parentElement.children) other.classList.toggle("front", other === item);
    if (!isShown)
      note.remark.textContent = `This report holds no pose for frame ${note.frame}. Make it again from the take to see it.`;
    return isShown;
  }
}

/** A command, with its Copy button. */
class Fix {
  constructor(command) {
    this.code = element("code", {}, command);
    this.button = element("button", { className: "plain", ariaLive: "polite", onclick: () => this.copy() }, "Copy");
    this.element = element("div", { className: "fix" }, element("b", {}, "Fix"), this.code, this.button);
  }

  /** A page served over plain http has no clipboard, so there the command is selected instead. */
  async copy() {
    try {
      await navigator.clipboard.writeText(this.code.textContent);
      this.button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(this.code);
      this.button.textContent = "Press Ctrl+C";
    }
    setTimeout(() => (this.button.textContent = "Copy"), 2500);
  }
}

function fixRows(fixes) {
  const advice = "Each command starts from the same file. To combine them, give each the result of the one before.";
  const remark = fixes.length > 1 && element("p", { className: "remark" }, advice);
  return element(
    "div",
    {},
    fixes.map((fix) => fix.element),
    remark,
  );
}
