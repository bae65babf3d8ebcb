"""A summary for people to read."""

from __future__ import annotations

from takeforge_maya.report.summary import Summary


def as_text(summary: Summary) -> str:
    heading = summary["file"] + (f" -> {summary['output']}" if summary.get("output") else "")
    rows = [("Take", _take(summary))]
    if "legs" in summary:
        rows += [("Detected", detected(summary)), ("Slide", _change(summary, "slide_cm_s", "cm/s"))]
        rows += [("Measured", measured(summary)), ("Speed", _speed(summary))]
    rows += [("Warning", note["message"]) for note in summary["warnings"]]
    rows += [("Finding", note["message"]) for note in summary["findings"]]
    return "\n".join([heading, *(f"  {label:9} {text}" for label, text in rows)])


def detected(summary: Summary) -> str:
    """The Detected read-out: contact windows per foot."""
    return ", ".join(f"{len(leg['plants'])} {leg['name']} ({' > '.join(leg['joints'])})" for leg in summary["legs"])


def measured(summary: Summary) -> str:
    """The Measured read-out: where the planted feet are."""
    if summary["ground_offset_cm"] is None:
        return "no plants to measure"
    return (
        f"{_change(summary, 'ground_offset_cm', 'cm')} over the floor, spread {summary['ground_spread_cm']:.1f} cm "
        f"(ankle height from the {summary['floor_source']})"
    )


def _take(summary: Summary) -> str:
    space = summary["space"]
    return (
        f"{summary['frames']} frames at {summary['fps']:.5g} fps, {space['cm_per_unit']:g} cm per unit "
        f"({space['unit_source']}), {space['up'].upper()} up ({space['up_source']})"
    )


def _speed(summary: Summary) -> str:
    heading = "" if summary["heading_degrees"] is None else f", heading {summary['heading_degrees']:.0f} degrees"
    return (
        f"{summary['depicted_speed_cm_s'] / 100:.2f} m/s{heading}"
        + ", in place" * summary["in_place"]
        + ", loops" * summary["loops"]
    )


def _change(summary: Summary, key: str, unit: str) -> str:
    values = [figures[key] for figures in (summary.get("before"), summary) if figures]
    return " -> ".join("none" if value is None else f"{value:.2f} {unit}" for value in values)
