"""takeforge fix: all that Check advises for a file, in one go."""

from __future__ import annotations

import argparse

from takeforge_maya.batch.planning import Destination
from takeforge_maya.batch.recipe import Recipe
from takeforge_maya.batch.steps import Step
from takeforge_maya.cli import flags
from takeforge_maya.cli.commands import Command
from takeforge_maya.cli.results import present, work_through
from takeforge_maya.report.summary import worst_first
from takeforge_maya.tools.check.tool import CHECK

_SUMMARY = "Check every take of a file, apply the fixes that Check advises, and check the result."

_SUFFIX = "_Fixed"


def _add_flags(parser: argparse.ArgumentParser) -> None:
    flags.add_inputs(parser)
    flags.add_option_flags(parser, CHECK, documents=False)
    flags.add_output_flags(parser, "a new file beside the input")
    flags.add_reading_flags(parser)
    flags.add_report_flags(parser)
    flags.add_batch_flags(parser)


def _run(arguments: argparse.Namespace) -> int:
    recipe = Recipe(
        {CHECK.command: Step(CHECK.command, flags.given_options(arguments, CHECK))},
        flags.given_reading(arguments),
        arguments.all_takes,
        _SUFFIX if arguments.suffix is None else arguments.suffix,
        arguments.format,
        is_chain=True,
        mends=True,
    )
    recipe.validate()
    destination = Destination(arguments.output, overwrite=arguments.overwrite, default_suffix=_SUFFIX)
    return present(worst_first(work_through(recipe, destination, arguments)), arguments)


FIX_COMMAND = Command(_SUMMARY, _add_flags, _run)
