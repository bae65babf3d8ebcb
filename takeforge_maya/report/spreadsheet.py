"""Summaries as CSV: a row for each take."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable
from typing import Any

from takeforge_maya.report.summary import Summary

_FIGURES = ("slide_cm_s", "ground_offset_cm", "ground_spread_cm", "depicted_speed_cm_s")
_WORST = ("code", "leg", "frame", "value", "message", "command")
COLUMNS = (
    *("file", "take", "verdict", "output", "frames", "fps", "in_place", "loops"),
    *_FIGURES,
    *(f"before_{key}" for key in _FIGURES),
    "findings",
    *(f"worst_{key}" for key in _WORST),
    *("warnings", "error"),
)
_FORMULA_STARTS = ("=", "+", "-", "@")


def as_csv(summaries: Iterable[Summary]) -> str:
    """With a byte order mark, without which Excel misreads names that are not ASCII."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    writer.writerows([_cell(row.get(column)) for column in COLUMNS] for row in map(_row, summaries))
    return "\ufeff" + text.getvalue()


def _row(summary: Summary) -> dict[str, Any]:
    findings = summary["findings"]
    return {
        "verdict": "done",
        **summary,
        **{f"before_{key}": value for key, value in summary.get("before", {}).items()},
        **{f"worst_{key}": value for key, value in (findings[0] if findings else {}).items()},
        "findings": " ".join(dict.fromkeys(note["code"] for note in findings)),
        "warnings": " ".join(note["message"] for note in summary["warnings"]),
    }


def _cell(value: Any) -> Any:
    """A spreadsheet would run a name such as =cmd() as a formula; an apostrophe keeps it text."""
    if not isinstance(value, str):
        return value
    return "'" * value.lstrip().startswith(_FORMULA_STARTS) + value.replace("\0", "")
