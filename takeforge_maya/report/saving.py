"""Reports as files: writing them, and merging those of shards."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from typing import Any

from takeforge_maya.errors import FileError, OptionError
from takeforge_maya.files import MAX_FILE_BYTES, PathLike, as_path, listed_paths, read_text, write_text
from takeforge_maya.report.summary import Summary, worst_first
from takeforge_maya.report.table import as_table
from takeforge_maya.report.text import as_text


def write_report(summaries: Sequence[Summary], path: PathLike) -> None:
    """Write summaries atomically, as the .json, .csv or .html that the suffix names."""
    suffix = as_path(path, "The second argument of write_report").suffix.lower()
    if not isinstance(summaries, Sequence) or not all(isinstance(summary, dict) for summary in summaries):
        raise OptionError("write_report needs a list of summaries, such as check_files and run_recipe return.")
    if suffix == ".json":
        text = "[\n" + ",\n".join(map(json.dumps, summaries)) + "\n]\n"
    elif suffix == ".csv":
        from takeforge_maya.report.spreadsheet import as_csv

        text = as_csv(summaries)
    elif suffix == ".html":
        from takeforge_maya.report.html import as_html

        text = as_html(summaries)
    else:
        raise FileError(f"{path}: a report is a .json, .csv or .html file. Change the suffix.")
    write_text(path, text)


def merge_reports(paths: PathLike | Iterable[PathLike]) -> list[Summary]:
    """The takes of several JSON reports, worst first. Of one that stands in several, the last counts."""
    by_file: dict[str, dict[str | None, Summary]] = {}
    for summary in (summary for path in listed_paths(paths, "A report") for summary in _read_report(path)):
        takes, take = by_file.setdefault(summary["file"], {}), summary.get("take")
        if take is None or None in takes:  # a failure of the whole file stands for all its takes
            takes.clear()
        takes[take] = summary
    return worst_first(summary for takes in by_file.values() for summary in takes.values())


def missing_shards(summaries: Iterable[Summary]) -> list[str]:
    """The shards, as "K/N", that had work to do and of which there is no summary.

    Shards that saw libraries of different sizes split them differently, and cannot stand in for each other.
    """
    shards = [summary["shard"] for summary in summaries if "shard" in summary]
    present = {(shard["count"], shard["jobs"], shard["index"]) for shard in shards}
    splits = {(count, jobs) for count, jobs, _ in present}
    wanted = {(count, jobs, index) for count, jobs in splits for index in range(1, min(count, jobs) + 1)}
    return list(dict.fromkeys(f"{index}/{count}" for count, _, index in sorted(wanted - present)))


def _read_report(path: PathLike) -> list[Summary]:
    try:
        summaries = json.loads(read_text(path, MAX_FILE_BYTES))
    except (ValueError, RecursionError) as error:
        raise FileError(f"{path}: not valid JSON ({error}). If it was cut short, run that shard again.") from None
    if not _can_be_shown(summaries):
        raise FileError(f"{path}: not a TakeForge report. Give the files as --report or --json wrote them.")
    return summaries


def _can_be_shown(summaries: Any) -> bool:
    """Trying the views is a surer test of an edited report than a second description of its keys."""
    try:
        json.dumps(summaries, allow_nan=False)
        as_table(worst_first(summaries))
        missing_shards(summaries)
        notes = [note for summary in summaries for note in (*summary["findings"], *summary["warnings"])]
        return isinstance(summaries, list) and all(map(as_text, summaries)) and all(map(_is_a_note, notes))
    except (AttributeError, KeyError, TypeError, ValueError):
        return False


def _is_a_note(note: Summary) -> bool:
    is_worded = isinstance(note["code"], str) and isinstance(note["message"], str)
    return is_worded and isinstance(note.get("value"), int | float | None)
