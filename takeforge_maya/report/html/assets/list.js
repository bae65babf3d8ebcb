// The list of takes, with its sorting and its filter.

const VERDICTS = { error: "Error", fail: "Fail", "cannot tell": "Cannot tell", pass: "Pass", done: "Done" }; // worst first

const VERDICT_WORDS = { error: "errors", fail: "failed fails failing", pass: "passed passes passing" };

/** Text as the filter compares it: without case, and with accents composed, which macOS file names are not. */
const folded = (text) => text.normalize("NFC").toLowerCase();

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

function searchText({ file, takes, verdict, cause, codes, warnings }) {
  const kinds = [...codes, ...warnings].flatMap((code) => [code, ...(KINDS.get(code) ?? [])]);
  return folded([file, ...takes, verdict, VERDICT_WORDS[verdict], cause, ...kinds].join(" "));
}

const columnName = (column) => (column.label ?? column.title).toLowerCase();

class TakeList {
  #verdict = null;
  #sorting = null;
  #pressVerdict;

  /** `open` is called with the row that the user chooses. */
  constructor(rows, open) {
    this.rows = rows;
    nameRows(rows);
    rows.forEach((row, index) => {
      Object.assign(row, { index, text: searchText(row) });
      const cells = COLUMNS.map(({ cell }) => element("td", {}, cell(row)));
      row.element = element("tr", { title: row.file, onclick: () => open(row) }, cells);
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
    this.#pressVerdict = choices(byId("verdicts"), this.#tallies(), null, (verdict) => {
      this.#verdict = verdict;
      this.#arrange();
    });
    byId("no-match").querySelector("button").onclick = () => this.restore({ sort: this.place.sort });
    this.#arrange();
  }

  /** The list's part of the address. A sort that falls has a minus. */
  get place() {
    const sort = this.#sorting && (this.#sorting.ascending ? "" : "-") + columnName(this.#sorting.column);
    return { sort, verdict: this.#verdict, filter: byId("search").value };
  }

  restore({ sort, verdict, filter }) {
    const before = JSON.stringify(this.place);
    const column = COLUMNS.find((own) => columnName(own) === sort?.replace(/^-/, ""));
    this.#sorting = column ? { column, ascending: !sort.startsWith("-") } : null;
    this.#verdict = this.rows.some((row) => row.verdict === verdict) ? verdict : null;
    this.#pressVerdict(this.#verdict);
    byId("search").value = filter ?? "";
    if (JSON.stringify(this.place) !== before) this.#arrange();
  }

  highlight(row) {
    if (this.chosen) this.chosen.element.ariaCurrent = false;
    this.chosen = row;
    if (!row) return;
    row.element.ariaCurrent = true;
    row.element.scrollIntoView({ block: "nearest" });
  }

  /** The row some places from the chosen one, or the first if that is filtered out. */
  neighbour(places) {
    const at = this.shown.indexOf(this.chosen);
    return this.shown[at < 0 ? 0 : at + places];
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
    const filter = byId("search").value.trim();
    const wanted = folded(filter).split(/\s+/);
    const matching = this.rows.filter((row) => wanted.every((word) => row.text.includes(word)));
    this.shown = matching.filter((row) => (this.#verdict ?? row.verdict) === row.verdict);
    if (this.#sorting) this.shown.sort((a, b) => this.#compare(a, b));
    const order = this.#sorting?.ascending ? "ascending" : "descending";
    this.headings.forEach((heading, at) => (heading.ariaSort = COLUMNS[at] === this.#sorting?.column ? order : null));
    byId("rows").replaceChildren(...this.shown.map((row) => row.element));
    const among = matching.length ? ` under ${VERDICTS[this.#verdict]}` : "";
    byId("no-match").hidden = this.shown.length > 0;
    byId("no-match").firstChild.textContent = `No take${among} matches “${filter}”.`;
    byId("scroller").scrollTop = 0;
  }
}
