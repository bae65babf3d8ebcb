// The list of takes, and the start of it all.

const VERDICTS = { error: "Error", fail: "Fail", "cannot tell": "Cannot tell", pass: "Pass", done: "Done" }; // worst first

const seconds = (row) => (row.frames ? (row.frames - 1) / row.fps : null);
const metresPerSecond = (row) => (row.depicted_speed_cm_s == null ? null : row.depicted_speed_cm_s / 100);

/** A figure, over what it was before if that differs. */
function figureColumn(title, unit, value, digits) {
  const cell = (row) => {
    const [was, now] = [row.before ?? row, row].map((own) => fixed(value(own), digits));
    return [was !== now && element("small", {}, `${was} →`), now];
  };
  return { title, unit, value, cell };
}

const COLUMNS = [
  {
    title: "●",
    label: "Verdict",
    value: (row) => row.findings - 1e9 * Object.keys(VERDICTS).indexOf(row.verdict),
    cell: (row) => dot(row.verdict),
  },
  {
    title: "Take",
    unit: "name",
    ascending: true,
    value: (row) => row.name,
    cell: (row) => [element("b", {}, row.name), element("small", {}, remarks(row))],
  },
  figureColumn("Slide", "cm/s", (row) => row.slide_cm_s, 1),
  figureColumn("Floor", "cm", (row) => row.ground_offset_cm, 1),
  figureColumn("Speed", "m/s", metresPerSecond, 2),
  { title: "Length", unit: "time", value: seconds, cell: (row) => (row.frames ? clock(seconds(row)) : "–") },
];

/** The style sheet has a colour for each verdict, under its last word. */
const verdictClass = (verdict) => verdict.split(" ").at(-1);
const dot = (verdict) => element("span", { className: `dot ${verdictClass(verdict)}`, title: VERDICTS[verdict] });

function remarks({ verdict, cause, codes, warnings }) {
  const warned = warnings.length > 0 && `(${warnings.join(", ")})`;
  return [cause || codes.join(", ") || verdict, warned].filter(Boolean).join(" ");
}

/** The file's name, with its folder or its take's name where that is needed to tell it from another row. */
function nameRows(rows) {
  const tail = (row, parts) => row.file.split(/[\\/]/).slice(-parts).join("/");
  const filesOfName = new Map(rows.map((row) => [tail(row, 1), []]));
  for (const row of rows) filesOfName.get(tail(row, 1)).push(row.file);
  for (const row of rows) {
    const files = filesOfName.get(tail(row, 1));
    const file = tail(row, files.some((other) => other !== row.file) ? 2 : 1);
    const shares = row.count > 1 || files.indexOf(row.file) !== files.lastIndexOf(row.file);
    const several = shares && !file.startsWith(`${row.take}.`);
    row.name = [file, (several || !file) && row.take].filter(Boolean).join(" · ") || "Take";
  }
}

class TakeList {
  #verdict = null;
  #sorting = null;

  constructor(rows) {
    this.rows = rows;
    nameRows(rows);
    rows.forEach((row, index) => {
      row.index = index;
      const cells = COLUMNS.map(({ cell }) => element("td", {}, cell(row)));
      row.element = element("tr", { title: row.file, onclick: () => this.choose(row) }, cells);
      row.element.classList.toggle("failed", row.verdict === "error");
    });
    this.headings = COLUMNS.map((column) => {
      const button = element("button", {
        ariaLabel: `Sort by ${column.label ?? column.title}`,
        onclick: () => this.#sortBy(column),
      });
      button.append(column.title, element("small", {}, column.unit ?? "\u00a0"));
      return element("th", { scope: "col" }, button);
    });
    byId("headings").append(...this.headings);
    byId("search").oninput = () => this.#arrange();
    choices(byId("verdicts"), this.#tallies(), null, (verdict) => {
      this.#verdict = verdict;
      this.#arrange();
    });
    this.#arrange();
  }

  choose(row) {
    if (!row || row === this.chosen) return;
    if (this.chosen) this.chosen.element.ariaCurrent = false;
    this.chosen = row;
    row.element.ariaCurrent = true;
    row.element.scrollIntoView({ block: "nearest" });
    location.replace(`#${row.index + 1}`);
    openTake(row);
  }

  step(places) {
    this.choose(this.shown[this.shown.indexOf(this.chosen) + places]);
  }

  #tallies() {
    const takesIn = (rows) => rows.reduce((sum, row) => sum + row.count, 0);
    const tallies = Object.entries(VERDICTS).flatMap(([verdict, label]) => {
      const count = takesIn(this.rows.filter((row) => row.verdict === verdict));
      return count ? [[verdict, [dot(verdict), `${label} ${count}`]]] : [];
    });
    return [[null, `All ${takesIn(this.rows)}`], ...tallies];
  }

  #sortBy(column) {
    const ascending = this.#sorting?.column === column ? !this.#sorting.ascending : Boolean(column.ascending);
    this.#sorting = { column, ascending };
    const order = ascending ? "ascending" : "descending";
    this.headings.forEach((heading, index) => (heading.ariaSort = COLUMNS[index] === column ? order : null));
    this.#arrange();
  }

  /** Rows without the figure come last in either direction. */
  #compare(rowA, rowB) {
    const { column, ascending } = this.#sorting;
    const [a, b] = [column.value(rowA), column.value(rowB)];
    if (a == null || b == null) return (a == null) - (b == null);
    return (typeof a === "string" ? a.localeCompare(b, undefined, { numeric: true }) : a - b) * (ascending ? 1 : -1);
  }

  #arrange() {
    const wanted = byId("search").value.toLowerCase().split(/\s+/);
    this.shown = this.rows.filter((row) => {
      const text = [row.file, row.take, row.cause, ...row.codes, ...row.warnings].join(" ").toLowerCase();
      return (this.#verdict ?? row.verdict) === row.verdict && wanted.every((word) => text.includes(word));
    });
    if (this.#sorting) this.shown.sort((a, b) => this.#compare(a, b));
    byId("rows").replaceChildren(...this.shown.map((row) => row.element));
  }
}

function start() {
  const list = new TakeList(dataBlock("takes"));
  const follow = () => list.choose(list.rows[location.hash.slice(1) - 1] ?? list.rows[0]);
  document.body.classList.toggle("single", list.rows.length < 2);
  if (!list.rows.length) byId("detail").append("There are no takes in this report.");
  const keys = {
    ArrowDown: () => list.step(1),
    ArrowUp: () => list.step(-1),
    ArrowRight: () => player?.step(1),
    ArrowLeft: () => player?.step(-1),
    " ": () => player?.toggle(),
  };
  addEventListener("keydown", (event) => {
    const taken = event.target.matches(event.key === " " ? "#search, select, button" : "#search, select");
    if (taken || event.altKey || event.ctrlKey || event.metaKey || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
  });
  addEventListener("hashchange", follow);
  addEventListener("resize", () => player?.draw());
  follow();
}

start();
