"""takeforge merge: the reports of shards as one."""

from __future__ import annotations

import argparse
from pathlib import Path

from takeforge_maya.batch.inputs import find_inputs, typed_path
from takeforge_maya.cli import flags
from takeforge_maya.cli.commands import Command
from takeforge_maya.cli.console import tell
from takeforge_maya.cli.results import present
from takeforge_maya.cli.run import REPORT_STEM
from takeforge_maya.errors import FileError
from takeforge_maya.report.merging import merge
from takeforge_maya.report.text import error_line, printable

_SUMMARY = "Join the JSON reports of shards or of separate runs, and show them in any form."


def _add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("reports", nargs="+", metavar="REPORT", help="JSON reports, or the folder that `run` wrote to.")
    flags.add_report_flags(parser)


def _run(arguments: argparse.Namespace) -> int:
    merged = merge(path for word in arguments.reports for path in _reports(typed_path(word)))
    summaries = merged.summaries
    if len(summaries) == 1 and "error" in summaries[0]:
        tell(f"takeforge: {printable(error_line(summaries[0]))}")
    code = present(summaries, arguments)
    if merged.missing_shards:
        raise FileError(merged.complaint)
    return code


def _reports(path: Path) -> list[Path]:
    """A folder's reports go oldest first, so that the latest run of a take counts."""
    if not path.is_dir():
        return [item.path for item in find_inputs([path], [".json"]).inputs]
    found = sorted(path.glob(f"{REPORT_STEM}*.json"), key=lambda report: report.stat().st_mtime_ns)
    if not found:
        raise FileError(f"{path}: there is no {REPORT_STEM}*.json here. Name the reports themselves.")
    return found


MERGE_COMMAND = Command(_SUMMARY, _add_flags, _run)
