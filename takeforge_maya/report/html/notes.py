"""A take's findings and warnings as the page lists them: by kind, worst first, with their limits and their fix."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from takeforge_maya.report.summary import Summary

MAX_NOTES = 1000  # findings, and warnings, listed for one take

# The kinds whose severity is their value over their limit, which gives the limit in a report that does not state it.
_UNIT_OF_KIND = {
    **dict.fromkeys(("float", "sink", "drift", "penetration", "knee-pop", "spike", "teleport", "seam"), "cm"),
    "root-speed": "%",
    "speed": "cm/s",
}


def listed_notes(notes: Sequence[Summary]) -> list[Summary]:
    """At most `MAX_NOTES`, worst first: the worst of each kind, so that no kind crowds another out."""
    ordered = sorted(notes, key=lambda note: (-(note.get("severity") or 0.0), -abs(note.get("value") or 0.0)))
    seen: Counter[str] = Counter()
    ranks = []
    for note in ordered:
        seen[note["code"]] += 1
        ranks.append(seen[note["code"]])
    kept = sorted(range(len(ordered)), key=ranks.__getitem__)[:MAX_NOTES]
    return [ordered[index] for index in sorted(kept)]


def groups(notes: Sequence[Summary]) -> list[Summary]:
    """For each kind, worst first: its "code", its "count", and those of its "notes" that are listed."""
    counts = Counter(note["code"] for note in notes)
    by_code: dict[str, list[Summary]] = {}
    for note in listed_notes(notes):
        shown = {key: note.get(key) for key in ("message", "leg", "frame", "severity")}
        by_code.setdefault(note["code"], []).append(shown | {"limit": _limit(note)})
    return [{"code": code, "count": counts[code], "notes": shown} for code, shown in by_code.items()]


def commands(findings: Sequence[Summary]) -> list[str]:
    """Each fix once. A summary made without its file's name has only the subcommand and flags."""
    return list(dict.fromkeys(filter(None, (note.get("command") or note.get("fix") for note in findings))))


def _limit(note: Summary) -> str | None:
    if note.get("limit") is not None:
        return f"{_to_digits(note['limit'], 3):g} {note['limit_unit']}"
    if note["code"] in _UNIT_OF_KIND and note.get("value") and note.get("severity"):
        limit = abs(note["value"]) / note["severity"]  # severity has two decimals, which leaves two good digits
        return f"{_to_digits(limit, 2):g} {_UNIT_OF_KIND[note['code']]}"
    return None


def _to_digits(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")
