// The whole report: it joins the list, the open take and the address.

class Report {
  detail = null;
  #asked = {}; // the open take's part of the address, which stands until the take is unpacked
  #opening = null;

  constructor(rows) {
    this.list = new TakeList(rows, (row) => this.choose(row));
    document.body.classList.toggle("single", rows.length < 2);
  }

  get player() {
    return this.detail?.player;
  }

  /** Open a take, as a new step for the Back button unless a held key is running through the list. */
  choose(row, isNewEntry = true) {
    if (!row || row === this.list.chosen) return;
    this.remember();
    this.#open(row, placeOfRow(this.list.rows, row));
    this.remember(isNewEntry);
  }

  remember(isNewEntry = false) {
    const { player } = this;
    const own = player && {
      finding: this.detail.notes.place,
      frame: Math.round(player.frame),
      show: player.before && player.mode,
    };
    writeAddress({ ...this.#asked, ...own, ...this.list.place }, isNewEntry);
  }

  /** Go to the place that the address holds. */
  follow() {
    const { sort, verdict, filter, ...asked } = readAddress();
    const { list } = this;
    list.restore({ sort, verdict, filter });
    if (asked.file != null) return this.#open(rowAt(list.rows, asked), asked);
    if (/^#\d+=?$/.test(location.hash)) return this.#open(null, {}); // a row's number says nothing of which take it was
    const row = list.shown[0] ?? list.rows[0];
    return this.#open(row, row ? { ...asked, ...placeOfRow(list.rows, row) } : {});
  }

  async #open(row, asked) {
    this.player?.play(false);
    [this.detail, this.#asked] = [null, asked];
    this.list.highlight(row);
    const opening = (this.#opening = row && Detail.open(row));
    const detail = await opening;
    if (opening !== this.#opening) return; // another was chosen while this one was unpacked
    this.detail = detail;
    document.title = [row?.name, "TakeForge report"].filter(Boolean).join(" · ");
    byId("detail").replaceChildren(...(detail?.sections ?? [this.#missing(asked)]));
    byId("detail").scrollTop = 0;
    if (!this.player) return;
    detail.notes.restore(asked.finding);
    this.player.setMode(asked.show);
    const frame = Number(asked.frame);
    if (Number.isFinite(frame)) this.player.goTo(frame);
    else this.player.draw();
  }

  #missing({ file, take }) {
    const { rows } = this.list;
    if (!rows.length) return "There are no takes in this report.";
    const name = [file, take].filter(Boolean).join(" · ");
    const reason = name ? `The link is to ${name}, which is not in this report.` : "The link names no take.";
    const first = element("button", { className: "link", onclick: () => this.choose(rows[0]) }, "Open the first take");
    return card("Take not found", "", element("p", {}, reason, " ", first));
  }
}

function start() {
  const report = new Report(dataBlock("takes"));
  listenToKeys(report);
  // The address is written as a gesture ends, since browsers limit how often it may change.
  for (const type of ["click", "pointerup", "keyup", "change"]) addEventListener(type, () => report.remember());
  byId("search").addEventListener("input", () => report.remember());
  addEventListener("popstate", () => report.follow());
  addEventListener("resize", () => report.player?.draw());
  matchMedia("(prefers-color-scheme: dark)").onchange = () => report.player?.draw();
  report.follow();
}

start();
