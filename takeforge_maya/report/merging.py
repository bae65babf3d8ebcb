"""Joining the JSON reports of shards and of separate runs, and telling whether they add up to a whole."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from takeforge_maya.errors import FileError, caution
from takeforge_maya.files import MAX_FILE_BYTES, PathLike, listed_paths, read_text
from takeforge_maya.report.summary import Summary, worst_first
from takeforge_maya.report.table import as_table
from takeforge_maya.report.text import as_text


class Merged(NamedTuple):
    summaries: list[Summary]  # worst first
    missing_shards: list[str]  # as "K/N"

    @property
    def complaint(self) -> str:
        return (
            f"The report is incomplete: nothing came from shard {', '.join(self.missing_shards)}, or that saw other "
            "inputs or another recipe. Run it again."
        )


class _Split(NamedTuple):
    """Shards can stand beside each other only if they agree on all of this."""

    shards: int
    jobs: int
    plan: str | None  # the digest of the clips' names and of what is done to each


class _Report(NamedTuple):
    summaries: list[Summary]
    written_ns: int


def merge_reports(paths: PathLike | Iterable[PathLike]) -> list[Summary]:
    """The takes of several JSON reports, worst first. Of one that stands in several, the last counts.

    If a shard is missing or out of date, this gives a TakeForgeWarning.
    """
    merged = merge(listed_paths(paths, "A report"))
    if merged.missing_shards:
        caution(merged.complaint)
    return merged.summaries


def merge(paths: Iterable[PathLike]) -> Merged:
    reports = _without_outdated([_read_report(path) for path in paths])
    every = [summary for report in reports for summary in report.summaries]
    by_file: dict[str, dict[str | None, Summary]] = {}
    for summary in every:
        takes, take = by_file.setdefault(summary["file"], {}), summary.get("take")
        if take is None or None in takes:  # a failure of the whole file stands for all its takes
            takes.clear()
        takes[take] = summary
    summaries = worst_first(summary for takes in by_file.values() for summary in takes.values())
    return Merged(summaries, _missing_shards(summaries, every))


def _without_outdated(reports: list[_Report]) -> list[_Report]:
    """A library that was run again in another number of shards leaves its earlier reports lying about."""
    files: dict[int, set[str]] = {}
    written_ns: dict[int, int] = {}
    for report in reports:
        for summary in report.summaries:
            if count := _count(summary):
                files.setdefault(count, set()).add(summary["file"])
                written_ns[count] = max(report.written_ns, written_ns.get(count, 0))
    outdated = {old for old in files for new in files if written_ns[new] > written_ns[old] and files[new] & files[old]}
    return [
        report._replace(summaries=[each for each in report.summaries if _count(each) not in outdated])
        for report in reports
    ]


def _count(summary: Summary) -> int | None:
    return summary.get("shard", {}).get("count")


def _split(summary: Summary) -> _Split:
    return _Split(summary["shard"]["count"], summary["shard"]["jobs"], summary["shard"].get("plan"))


def _missing_shards(kept: Sequence[Summary], every: Sequence[Summary]) -> list[str]:
    """Of each split that a kept summary comes from, the shards that had work to do and gave no summary at all."""
    present = {(_split(summary), summary["shard"]["index"]) for summary in every if "shard" in summary}
    splits = {_split(summary) for summary in kept if "shard" in summary}
    wanted = {(split, index) for split in splits for index in range(1, min(split.shards, split.jobs) + 1)}
    return [f"{index}/{count}" for count, index in sorted({(split.shards, index) for split, index in wanted - present})]


def _read_report(path: PathLike) -> _Report:
    try:
        summaries = json.loads(read_text(path, MAX_FILE_BYTES))
    except (ValueError, RecursionError) as error:
        raise FileError(f"{path}: not valid JSON ({error}). If it was cut short, run that shard again.") from None
    if not _can_be_shown(summaries):
        raise FileError(f"{path}: not a TakeForge report. Give the files as --report or --json wrote them.")
    return _Report(summaries, Path(path).stat().st_mtime_ns)


def _can_be_shown(summaries: Any) -> bool:
    """Trying the views is a surer test of an edited report than a second description of its keys."""
    try:
        json.dumps(summaries, allow_nan=False)
        as_table(worst_first(summaries))
        _missing_shards(summaries, summaries)
        notes = [note for summary in summaries for note in (*summary["findings"], *summary["warnings"])]
        return isinstance(summaries, list) and all(map(as_text, summaries)) and all(map(_is_a_note, notes))
    except (AttributeError, KeyError, TypeError, ValueError):
        return False


def _is_a_note(note: Summary) -> bool:
    is_worded = isinstance(note["code"], str) and isinstance(note["message"], str)
    return is_worded and isinstance(note.get("value"), int | float | None)
