"""takeforge convert: a recipe of no steps."""

from __future__ import annotations

import argparse

from takeforge_maya.batch.planning import Destination
from takeforge_maya.batch.recipe import Recipe
from takeforge_maya.cli import flags
from takeforge_maya.cli.commands import Command
from takeforge_maya.cli.results import present, work_through
from takeforge_maya.errors import OptionError

_SUMMARY = "Convert skeleton and animation between BVH, FBX and glTF, and say what is dropped."


def _add_flags(parser: argparse.ArgumentParser) -> None:
    flags.add_inputs(parser)
    flags.add_output_flags(parser, "beside the input, with the suffix of --format")
    flags.add_reading_flags(parser)
    flags.add_report_flags(parser)
    flags.add_batch_flags(parser)


def _run(arguments: argparse.Namespace) -> int:
    if not (arguments.output or arguments.format or (arguments.overwrite and flags.given_writing(arguments))):
        raise OptionError("Say what to convert to: a file, as in -o walk.glb, or a format, as in --format glb.")
    recipe = Recipe({}, flags.given_reading(arguments), arguments.all_takes, arguments.suffix or "", arguments.format)
    recipe.validate()
    return present(
        work_through(recipe, Destination(arguments.output, overwrite=arguments.overwrite), arguments), arguments
    )


CONVERT_COMMAND = Command(_SUMMARY, _add_flags, _run)
