"""What every subcommand over files ends in: doing the jobs, showing their summaries, and an exit code."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from takeforge_maya.batch.planning import Destination, plan_jobs
from takeforge_maya.batch.recipe import Recipe
from takeforge_maya.batch.runner import run_jobs
from takeforge_maya.cli.console import ProgressBar, in_ascii, show_result, tell
from takeforge_maya.cli.flags import given_writing
from takeforge_maya.documents.base import document_text
from takeforge_maya.errors import FileError
from takeforge_maya.host.batch.choose import find_backend
from takeforge_maya.report.summary import Summary, without_repeats
from takeforge_maya.report.text import as_text, error_line, printable


def work_through(recipe: Recipe, destination: Destination, arguments: argparse.Namespace) -> list[Summary]:
    """Plan and run, with the inputs and the batch flags that were typed."""
    backend = find_backend(arguments.maya_fbx, arguments.maya_output)
    destination = destination._replace(reports=report_paths(arguments))
    recipe = replace(recipe, writing={**recipe.writing, **given_writing(arguments)})
    plan = plan_jobs(recipe, arguments.inputs, destination, backend, preview=arguments.html is not None)
    for caution in (*(note.message for note in recipe.cautions()), *plan.cautions):
        tell(printable(f"takeforge: warning: {caution}"))
    told: set[tuple[str, str]] = set()
    with ProgressBar(quiet=arguments.quiet) as progress:

        def advance(summaries: list[Summary], done: int, total: int) -> None:
            failures = {(each["file"], each["error"]): each for each in without_repeats(summaries) if "error" in each}
            errors = [printable(error_line(summary)) for cause, summary in failures.items() if cause not in told]
            told.update(failures)
            progress.advance(printable(summaries[0]["file"]), errors, done, total)

        resume = getattr(arguments, "resume", None)
        summaries = run_jobs(plan.jobs, jobs=arguments.jobs, shard=arguments.shard, resume=resume, progress=advance)
    summaries = plan.packed(
        summaries, arguments.shard, lambda caution: tell(printable(f"takeforge: warning: {caution}"))
    )
    if (packed := sum("pack" in each for each in summaries)) and plan.pack and not arguments.quiet:
        tell(printable(f"takeforge: packed {packed} clips into {plan.pack.output}"))
    elif plan.pack and summaries and summaries[-1]["file"] == str(plan.pack.output):
        tell(printable(error_line(summaries[-1])))
    return summaries


def present(summaries: Sequence[Summary], arguments: argparse.Namespace) -> int:
    """Write and print the reports that were asked for, and give the exit code."""
    saved = _save_reports(summaries, arguments)
    if text := _for_stdout(summaries, arguments):
        show_result(text)
    if not saved or any("error" in summary for summary in summaries):
        return 2
    return int(any(summary["findings"] and summary.get("judged", True) for summary in summaries))


def report_paths(arguments: argparse.Namespace) -> list[Path]:
    return [path for path in (arguments.report, arguments.csv, arguments.html) if path]


def _save_reports(summaries: Sequence[Summary], arguments: argparse.Namespace) -> bool:
    """One that cannot be written does not cost the others."""
    saved = True
    for path in report_paths(arguments):
        from takeforge_maya.report.saving import write_report

        try:
            write_report(summaries, path)
        except FileError as error:
            tell(f"takeforge: {error}")
            saved = False
    return saved


def _for_stdout(summaries: Sequence[Summary], arguments: argparse.Namespace) -> str:
    if arguments.json:
        plain = [{key: value for key, value in summary.items() if key != "preview"} for summary in summaries]
        return in_ascii(document_text(plain).rstrip())
    if len(summaries) == 1:  # an error has been told already
        return "" if "error" in summaries[0] else as_text(summaries[0])
    from takeforge_maya.report.table import as_table, totals

    if arguments.details:
        return "\n\n".join([*map(as_text, without_repeats(summaries)), totals(summaries)])
    return as_table(summaries)
