"""A summary for people to read."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from takeforge_maya.model.character import limb_label
from takeforge_maya.model.contact import DOUBTFUL
from takeforge_maya.report.summary import Summary

_LISTED_TOUCHES = 12
_LISTED = 4  # findings of one kind, or items of one fact; the rest are counted
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
# The endings of a fact's name that are its unit, longest first.
_UNIT_OF_ENDING = {
    "_cm_s": "cm/s",
    "_m_s": "m/s",
    "_degrees": "degrees",
    "_percent": "%",
    "_cm": "cm",
    "_hz": "Hz",
    "_s": "s",
}

LabelledRow = tuple[str, str]


def as_text(summary: Summary) -> str:
    """A heading, and a labelled line for each thing that is known."""
    if "error" in summary:
        return printable(error_line(summary))
    outputs = [*filter(None, [summary.get("output")]), *summary.get("documents", {}).values()]
    heading = summary["file"] + (f" -> {', '.join(outputs)}" if outputs else "")
    rows = [("Take", _take(summary))]
    if "legs" in summary:
        rows += [("Detected", detected(summary)), ("Slide", change(summary, "slide_cm_s", "cm/s"))]
        rows += [("Measured", measured(summary)), ("Speed", _speed(summary))]
        rows += _contact_rows(summary)
    facts = dict(summary["facts"])
    unjudged = facts.pop("not_judged", [])
    rows += fact_rows(facts)
    rows += [("Warning", note["message"]) for note in summary["warnings"]]
    rows += _finding_rows(summary["findings"])
    rows += [("Not judged", what) for what in unjudged[:_LISTED]]
    if len(unjudged) > _LISTED:
        rows.append(("", f"And {len(unjudged) - _LISTED} more: --json lists them all."))
    if "verdict" in summary:
        rows.append(
            ("Verdict", summary["verdict"] + ", for what was judged" * bool(unjudged and summary["verdict"] == "pass"))
        )
    width = max(len(label) for label, _ in rows)
    return "\n".join(map(printable, [heading, *(f"  {label:{width}}  {text}" for label, text in rows)]))


def error_line(summary: Summary) -> str:
    """Why a file failed, with its name said once."""
    file, error = summary["file"], summary["error"]
    return (error if error.startswith(file) else f"{file}: {error}") + (
        f" (Take: {summary['take']}.)" if summary.get("take") else ""
    )


def error_cause(summary: Summary) -> str:
    """Why a file failed, for a row that has its name already."""
    return summary["error"].removeprefix(summary["file"]).lstrip(":, ")


def printable(text: str) -> str:
    """Names come from other people's files, and must not steer the terminal."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def detected(summary: Summary) -> str:
    """The Detected read-out: contact windows per foot."""
    return ", ".join(f"{len(leg['plants'])} {leg['name']} ({' > '.join(leg['joints'])})" for leg in summary["legs"])


def _contact_rows(summary: Summary) -> list[LabelledRow]:
    """What bears weight besides the feet, the contacts worth a look, the least sure first, and those missed."""
    supports = summary.get("supports", [])
    counts = ", ".join(f"{len(support['plants'])} {limb_label(support['name'])}" for support in supports)
    plants = [(plant, limb_label(limb["name"])) for limb in (*summary["legs"], *supports) for plant in limb["plants"]]
    doubtful = [
        f"{limb} from frame {plant['start']} ({plant['confidence']:.0%})"
        for plant, limb in sorted(plants, key=lambda each: each[0].get("confidence", 1.0))
        if plant.get("confidence", 1.0) < DOUBTFUL
    ]
    missed = [
        f"{limb_label(plant['leg'])} from frame {plant['start']} ({plant['slide_cm_s']:.1f} cm/s)"
        for plant in summary.get("missed_plants", ())
    ]
    rows = (
        ("Supports", counts),
        ("Doubtful", doubtful and _value(doubtful, "")),
        ("Missed", missed and _value(missed, "")),
    )
    return [(label, text) for label, text in rows if text]


def measured(summary: Summary) -> str:
    """The Measured read-out: where the planted feet are."""
    if summary["ground_offset_cm"] is None:
        return "no plants to measure"
    return (
        f"{change(summary, 'ground_offset_cm', 'cm')} over the floor, spread {summary['ground_spread_cm']:.1f} cm "
        f"(ankle height from the {summary['floor_source']})"
    )


def fact_rows(facts: Mapping[str, Any]) -> list[LabelledRow]:
    """A label and a text for each of a tool's own figures; for a recipe, for each step."""
    rows = [("Step", _step(step)) for step in facts.get("steps", ())]
    rows += [("Touch", _touch(touch)) for touch in facts.get("touches", ())[:_LISTED_TOUCHES]]
    for key, value in facts.items():
        if key == "touches":
            rows.append(("Touches", str(len(value))))
        elif key not in ("steps", "scene_touches") and value is not None:
            label, text = _fact(key, value)
            rows.append((label[:1].upper() + label[1:], text))
    return rows


def _touch(touch: Mapping[str, Any]) -> str:
    frames = f"frames {touch['start']:g} to {touch['stop'] - 1:g}"
    return f"{touch['part']} on {touch['on']}, {frames}, within {touch['miss_cm']:.1f} cm"


def _step(facts: Mapping[str, Any]) -> str:
    plain = ((key, value) for key, value in facts.items() if key != "tool" and isinstance(value, str | int | float))
    return f"{facts['tool']}: {', '.join(' '.join(_fact(*item)) for item in plain)}".removesuffix(": ")


def _fact(key: str, value: Any) -> LabelledRow:
    ending = next((ending for ending in _UNIT_OF_ENDING if key.endswith(ending)), "")
    return key.removesuffix(ending).replace("_", " "), _value(value, _UNIT_OF_ENDING.get(ending, ""))


def _value(value: Any, unit: str) -> str:
    if isinstance(value, Mapping | list | tuple):
        if isinstance(value, Mapping):
            items = [_item(key, item, unit) for key, item in value.items()]
        else:
            items = [_value(item, unit) for item in value]
        more = f", and {len(items) - _LISTED} more" * (len(items) > _LISTED)
        return ", ".join(items[:_LISTED]) + more or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{round(value, 3) + 0:.10g} {unit}".rstrip()
    return "none" if value is None else str(value)


def _item(key: str, value: Any, unit: str) -> str:
    """The key may be a joint's name, so it is shown as it is."""
    text = _value(value, unit)
    return f"{key} ({text})" if isinstance(value, Mapping | list | tuple) else f"{key}: {text}"


def _finding_rows(findings: list[Summary]) -> Iterator[LabelledRow]:
    for code in dict.fromkeys(note["code"] for note in findings):
        notes = [note for note in findings if note["code"] == code]
        yield from (("Finding", note["message"]) for note in notes[:_LISTED])
        if len(notes) > _LISTED:
            yield "", f"And {len(notes) - _LISTED} more of this kind: --json lists them all."
        for fix in dict.fromkeys(note.get("command") or note.get("fix") for note in notes):
            if fix:
                yield "  Fix", fix


def _take(summary: Summary) -> str:
    space = summary["space"]
    name = " -> ".join(dict.fromkeys(filter(None, (summary["take"], summary.get("output_take")))))
    return (
        f"{name}, " * bool(name)
        + f"{summary['frames']} frames at {summary['fps']:.5g} fps, {space['cm_per_unit']:g} cm per unit "
        + f"({space['unit_source']}), {space['up'].upper()} up ({space['up_source']})"
    )


def _speed(summary: Summary) -> str:
    heading = "" if summary["heading_degrees"] is None else f", heading {round(summary['heading_degrees'])} degrees"
    return (
        f"{summary['depicted_speed_cm_s'] / 100:.2f} m/s{heading}"
        + ", in place" * summary["in_place"]
        + ", loops" * summary["loops"]
    )


def change(summary: Summary, key: str, unit: str) -> str:
    values = [figures[key] for figures in (summary.get("before"), summary) if figures]
    return " -> ".join("none" if value is None else f"{round(value, 2) + 0:.2f} {unit}" for value in values)
