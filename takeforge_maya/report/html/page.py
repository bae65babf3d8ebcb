"""Summaries as one page. Users' text reaches it only as JSON, which its script puts in text nodes."""

from __future__ import annotations

import base64
import hashlib
import json
from collections.abc import Iterable
from importlib import resources
from string import Template
from typing import Any

from takeforge_maya.report.html.notes import commands, groups
from takeforge_maya.report.summary import Summary, without_repeats
from takeforge_maya.report.text import error_cause, fact_rows

_SCRIPTS = (
    *("common", "motion", "skeleton", "footprints", "charts", "player"),
    *("notes", "detail", "list", "address", "keys", "start"),
)
_LISTED = ("file", "take", "frames", "fps", "slide_cm_s", "ground_offset_cm", "depicted_speed_cm_s", "before")


def as_html(summaries: Iterable[Summary]) -> str:
    """The page for some summaries, in the order given.

    One with a "preview" gets its drawings. One for a file that failed needs only "file" and "error".
    """
    summaries = list(summaries)
    takes_of_error: dict[tuple[str, str], list[str | None]] = {}
    for summary in summaries:
        if "error" in summary:
            takes_of_error.setdefault((summary["file"], summary["error"]), []).append(summary.get("take"))
    rows, details = [], []
    for index, summary in enumerate(without_repeats(summaries)):
        takes = takes_of_error[summary["file"], summary["error"]] if "error" in summary else [summary.get("take")]
        rows.append(_row(summary) | {"takes": takes})
        details.append(_data_block(f"take-{index}", _detail(summary)))
    style, script = _asset("page.css"), "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    return Template(_asset("page.html")).substitute(
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        data="\n".join([_data_block("takes", rows), *details]),
    )


def _row(summary: Summary) -> Summary:
    """What the list needs. All else is parsed only when the take is opened."""
    findings = summary.get("findings", ())
    row = {key: summary[key] for key in _LISTED if key in summary}
    return row | {
        "verdict": "error" if "error" in summary else summary.get("verdict", "done"),
        "count": summary.get("count", 1),
        "cause": error_cause(summary) if "error" in summary else "",
        "findings": len(findings),
        "codes": list(dict.fromkeys(note["code"] for note in findings)),
        "warnings": list(dict.fromkeys(note["code"] for note in summary.get("warnings", ()))),
    }


def _detail(summary: Summary) -> Summary:
    detail = {key: value for key, value in summary.items() if key != "legs"}
    findings = summary.get("findings", [])
    return detail | {
        "findings": groups(findings),
        "warnings": groups(summary.get("warnings", [])),
        "commands": commands(findings),
        "facts": fact_rows(summary.get("facts", {})),
    }


def _data_block(name: str, values: Any) -> str:
    """JSON has no NaN, and a "<" could end the element."""
    finite = json.loads(json.dumps(values), parse_constant=lambda _: None)
    text = json.dumps(finite, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json" id="{name}">{text}</script>'


def _asset(name: str) -> str:
    return resources.files("takeforge_maya.report.html").joinpath("assets").joinpath(name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    """For the page's content security policy, which lets nothing else run or load."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
