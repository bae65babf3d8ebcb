"""A library at a glance: one line for each take."""

from __future__ import annotations

import os
import unicodedata
from collections import Counter
from collections.abc import Sequence

from takeforge_maya.report.summary import VERDICTS, Summary, without_repeats
from takeforge_maya.report.text import error_cause, printable

_HEADINGS = ("Verdict", "Take", "Slide cm/s", "Floor cm", "Speed m/s", "Findings and (warnings)")
_WIDEST = 60  # a longer name pushes only its own row along
_NUMBER_COLUMNS = (2, 3, 4)
_COUNTED_AS = {
    "error": "could not be done",
    "fail": "with defects",
    "cannot tell": "could not be judged",
    "pass": "passed",
    "done": "done",
}


def as_table(summaries: Sequence[Summary]) -> str:
    """The takes in the order given, without the folder that they share, and a line of totals."""
    if not summaries:
        return totals(summaries)
    files = Counter(summary["file"] for summary in summaries)
    shared = os.path.commonprefix(list(files)).rpartition(os.sep)[0]  # noqa: RUF071 cut back to a folder
    rows = [
        _HEADINGS,
        *(_row(each, len(shared) + bool(shared), files[each["file"]] > 1) for each in without_repeats(summaries)),
    ]
    widths = [min(max(map(_width, column)), _WIDEST) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(_padded, row, widths, range(len(row)))).rstrip() for row in rows)
    return "\n".join([*lines, "", totals(summaries)])


def totals(summaries: Sequence[Summary]) -> str:
    counts = Counter(summary.get("verdict", "done") for summary in summaries)
    parts = [f"{counts[verdict]} {_COUNTED_AS[verdict]}" for verdict in (*VERDICTS, "done") if counts[verdict]]
    resumed = sum("resumed" in summary for summary in summaries)
    return (
        f"{len(summaries)} take{'s' * (len(summaries) != 1)}{': ' * bool(parts)}{', '.join(parts)}."
        + f" {resumed} up to date, and not done again." * bool(resumed)
    )


def _row(summary: Summary, shared: int, one_of_several: bool) -> tuple[str, ...]:
    name = summary["file"][shared:] + f" [{summary.get('take')}]" * one_of_several
    figures = (
        _figure(summary, "slide_cm_s", 1, 1),
        _figure(summary, "ground_offset_cm", 1, 1),
        _figure({**summary, "before": None}, "depicted_speed_cm_s", 0.01, 2),
    )
    return tuple(map(printable, (summary.get("verdict", "done"), name, *figures, _remarks(summary))))


def _figure(summary: Summary, key: str, scale: float, digits: int) -> str:
    values = (figures.get(key) for figures in (summary.get("before"), summary) if figures)
    return " -> ".join("-" if value is None else f"{round(value * scale, digits) + 0:.{digits}f}" for value in values)


def _remarks(summary: Summary) -> str:
    if "error" in summary:
        return error_cause(summary)
    warnings = _counted(summary["warnings"])
    unjudged = "; ".join(summary.get("facts", {}).get("not_judged", ())[:1])
    parts = _counted(summary["findings"]), warnings and f"({warnings})", unjudged and f"[not judged: {unjudged}]"
    return " ".join(filter(None, parts))


def _counted(notes: list[Summary]) -> str:
    counts = Counter(note["code"] for note in notes)
    return ", ".join(code + f" x{count}" * (count > 1) for code, count in counts.items())


def _width(text: str) -> int:
    """In a terminal's cells: Japanese takes two a letter, and an accent none."""
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _padded(text: str, width: int, column: int) -> str:
    gap = " " * (width - _width(text))
    return gap + text if column in _NUMBER_COLUMNS else text + gap
