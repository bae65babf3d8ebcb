// One take: its figures, its player and its notes. Only the open take is parsed and drawn.

const FIGURES = [
  { key: "slide_cm_s", label: "Slide", unit: "cm/s", digits: 1 },
  { key: "ground_offset_cm", label: "Over the floor", unit: "cm", digits: 1 },
  { key: "ground_spread_cm", label: "Spread of plants", unit: "cm", digits: 1 },
  { key: "depicted_speed_cm_s", label: "Speed", unit: "m/s", digits: 2, factor: 0.01 },
];

/** The open take. Its `player` is null if it has no preview. */
class Detail {
  static async open(row) {
    const take = dataBlock(`take-${row.index}`);
    const placed = take.findings.flatMap((group) => group.notes).filter(({ frame }) => frame != null);
    return new Detail(row, take, take.preview ? await Player.open(take.preview, placed) : null);
  }

  constructor(row, take, player) {
    Object.assign(this, { row, player, notes: new Notes(player), fixes: take.commands.map((text) => new Fix(text)) });
    const findings = this.notes.card("Findings", take.findings, "fail", fixRows(this.fixes));
    const warnings = this.notes.card("Warnings", take.warnings, "tell");
    this.sections = [
      heading(row, take),
      findings ?? warnings,
      take.error ? failure(row, take) : figures(take),
      ...(player?.sections ?? []),
      findings && warnings,
      facts(take),
    ].filter(Boolean);
  }
}

function failure({ takes }, { error }) {
  const names = takes.length > 1 && element("p", { className: "faint" }, `Takes: ${takes.join(", ")}`);
  return card("What went wrong", "", element("p", {}, error), names);
}

function heading(row, take) {
  const badge = element("span", { className: `badge ${verdictClass(row.verdict)}` }, VERDICTS[row.verdict]);
  const traits = [
    take.tool === "run" ? "recipe" : words(take.tool ?? ""),
    take.in_place && "in place",
    take.loops && "loops",
  ];
  const paths = [take.file, take.output].filter(Boolean).join(" → ");
  const line = [paths, ...traits].filter(Boolean).join("  ·  ");
  const keys = element("button", { className: "plain", onclick: showKeys }, "Keys ", element("kbd", {}, "?"));
  return element("header", {}, keys, element("h2", {}, row.name, badge), element("p", { className: "faint" }, line));
}

function figures(take) {
  const figure = (label, ...content) => element("div", {}, element("dt", {}, label), element("dd", {}, ...content));
  const cells = FIGURES.filter(({ key }) => key in take).map(({ key, label, unit, digits, factor = 1 }) => {
    const [was, now] = [take.before ?? take, take].map((own) =>
      fixed(own[key] == null ? null : own[key] * factor, digits),
    );
    return figure(
      label,
      was !== now && element("span", { className: "was" }, `${was} → `),
      now,
      element("small", {}, ` ${unit}`),
    );
  });
  const rate = element("small", {}, ` frame${take.frames > 1 ? "s" : ""} at ${+take.fps.toFixed(3)} fps`);
  return element("dl", { className: "card figures" }, cells, figure("Length", String(take.frames), rate));
}

function facts(take) {
  const { space } = take;
  const rows = [
    ...take.facts,
    ["Unit", space && `${+space.cm_per_unit.toPrecision(5)} cm (${space.unit_source})`],
    ["Up axis", space && `${space.up.toUpperCase()} (${space.up_source})`],
    ["Reference pose from", take.stance_source],
    ["Floor from", take.floor_source],
  ].filter(([, text]) => text);
  const cells = rows.flatMap(([label, text]) => [element("dt", {}, label), element("dd", {}, text)]);
  return cells.length > 0 && card("Details", "", element("dl", { className: "facts" }, cells));
}
