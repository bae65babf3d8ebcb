"""takeforge merge: the reports of shards as one."""

from __future__ import annotations

import argparse
from pathlib import Path

from takeforge_maya.batch.inputs import Input, file_identity, find_inputs, typed_path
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
    items = [item for word in arguments.reports for item in _reports(typed_path(word))]
    # An earlier merge's own report is older than any that went into it. A wildcard does not mean it at all.
    earlier = [
        item for item in items if arguments.report and file_identity(item.path) == file_identity(arguments.report)
    ]
    merged = merge(item.path for item in [*(each for each in earlier if each.named), *_without(items, earlier)])
    summaries = merged.summaries
    if len(summaries) == 1 and "error" in summaries[0]:
        tell(f"takeforge: {printable(error_line(summaries[0]))}")
    code = present(summaries, arguments)
    if merged.missing_shards:
        raise FileError(merged.complaint)
    return code


def _without(items: list[Input], others: list[Input]) -> list[Input]:
    return [item for item in items if item not in others]


def _reports(path: Path) -> list[Input]:
    """Those of a folder or a wildcard go oldest first, so that the latest run of a take counts."""
    if path.is_dir() and not any(path.glob(f"{REPORT_STEM}*.json")):
        raise FileError(f"{path}: there is no {REPORT_STEM}*.json here. Name the reports themselves.")
    if path.is_dir():
        items = [Input(report, report, named=False) for report in sorted(path.glob(f"{REPORT_STEM}*.json"))]
    else:
        items = find_inputs([path], [".json"]).inputs
    return items if len(items) == 1 else sorted(items, key=lambda item: item.path.stat().st_mtime_ns)


MERGE_COMMAND = Command(_SUMMARY, _add_flags, _run)
