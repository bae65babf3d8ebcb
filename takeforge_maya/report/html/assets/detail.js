// One take: its figures, its player and its notes. Only the open take is parsed and drawn.

const FIGURES = [
  { key: "slide_cm_s", label: "Slide", unit: "cm/s", digits: 1 },
  { key: "ground_offset_cm", label: "Over the floor", unit: "cm", digits: 1 },
  { key: "ground_spread_cm", label: "Spread of plants", unit: "cm", digits: 1 },
  { key: "depicted_speed_cm_s", label: "Speed", unit: "m/s", digits: 2, factor: 0.01 },
];

let player = null;
let opening = null;

async function openTake(row) {
  opening = row;
  const take = dataBlock(`take-${row.index}`);
  const opened = take.preview ? await Player.open(take.preview, take.findings) : null;
  if (opening !== row) return; // another was chosen while this one was unpacked
  player?.play(false);
  player = opened;
  const sections = [
    heading(row, take),
    take.error ? card("Why it failed", "", element("p", {}, take.error)) : figures(take),
    ...(player?.sections ?? []),
    notes("Findings", take.findings, take.findings_count, "findings"),
    notes("Warnings", take.warnings, take.warnings_count, "unsure"),
    facts(take),
  ];
  byId("detail").replaceChildren(...sections.filter(Boolean));
  player?.draw();
}

function heading(row, take) {
  const badge = element("span", { className: `badge ${row.verdict}` }, verdictText(row));
  const traits = [take.tool && words(take.tool), take.in_place && "in place", take.loops && "loops"];
  const paths = [take.file, take.output].filter(Boolean).join(" → ");
  const line = [paths, ...traits].filter(Boolean).join("  ·  ");
  return element("header", {}, element("h2", {}, row.name, badge), element("p", { className: "faint" }, line));
}

function figures(take) {
  const figure = (label, ...content) => element("div", {}, element("dt", {}, label), element("dd", {}, ...content));
  const cells = FIGURES.filter(({ key }) => key in take).map(({ key, label, unit, digits, factor = 1 }) => {
    const [was, now] = [take.before ?? take, take].map((own) => fixed(own[key] == null ? null : own[key] * factor, digits));
    return figure(label, was !== now && element("span", { className: "was" }, `${was} → `), now, element("small", {}, ` ${unit}`));
  });
  const rate = element("small", {}, ` frames at ${+take.fps.toFixed(3)} fps`);
  return element("dl", { className: "card figures" }, cells, figure("Length", String(take.frames), rate));
}

function notes(title, listed, count, verdict) {
  if (!count) return null;
  const items = listed.map(({ code, message, frame, fix }) => {
    const onclick = () => {
      player.goTo(frame);
      player.sections[0].scrollIntoView({ block: "nearest" });
    };
    const link = frame != null && element("button", { onclick, disabled: !player?.holds(frame) }, `frame ${frame}`);
    return element("li", {}, element("b", {}, code), element("span", {}, message), link, fix && element("code", {}, fix));
  });
  const aside = listed.length < count ? `the worst ${listed.length} of ${count}` : String(count);
  return card(title, aside, element("ul", { className: `notes ${verdict}` }, items));
}

function facts(take) {
  const { space } = take;
  const rows = Object.entries({
    ...take.facts,
    unit: space && `${+space.cm_per_unit.toPrecision(5)} cm (${space.unit_source})`,
    up_axis: space && `${space.up.toUpperCase()} (${space.up_source})`,
    stance_from: take.stance_source,
    floor_from: take.floor_source,
  }).filter(([, value]) => value != null);
  const shown = (value) => String(typeof value === "number" ? +value.toFixed(3) : value);
  const cells = rows.flatMap(([key, value]) => [element("dt", {}, words(key)), element("dd", {}, shown(value))]);
  return cells.length > 0 && card("Details", "", element("dl", { className: "facts" }, cells));
}
