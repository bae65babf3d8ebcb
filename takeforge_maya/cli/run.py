"""takeforge run: a recipe over a library."""

from __future__ import annotations

import argparse
import os
from dataclasses import replace

from takeforge_maya.batch.inputs import typed_path
from takeforge_maya.batch.planning import Destination
from takeforge_maya.batch.steps import check_reading
from takeforge_maya.batch_api import load_recipe
from takeforge_maya.cli import flags
from takeforge_maya.cli.commands import Command
from takeforge_maya.cli.results import present, work_through
from takeforge_maya.report.summary import worst_first

_SUMMARY = "Chain tools over a library by a recipe, and check each file that is written."
REPORT_STEM = "takeforge-report"


def _add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", metavar="RECIPE", help="A .toml file with a [[step]] for each tool.")
    flags.add_inputs(parser)
    group = parser.add_argument_group("the recipe")
    words = f"The folder for the results, and for {REPORT_STEM}.json."
    group.add_argument("-o", "--output", metavar="DIR", required=True, help=words)
    words = "Replace a value of the recipe, as in retarget.to=hero.fbx. May be given several times."
    group.add_argument("--set", metavar="STEP.KEY=VALUE", type=_setting, action="append", default=[], help=words)
    group.add_argument("--overwrite", action="store_true", help="Allow an input to be replaced.")
    group.add_argument("--no-resume", dest="resume", action="store_false", help="Also redo what is up to date.")
    flags.add_writing_flags(group)
    flags.add_reading_flags(parser)
    flags.add_report_flags(parser)
    flags.add_batch_flags(parser)


def _run(arguments: argparse.Namespace) -> int:
    recipe = load_recipe(typed_path(arguments.recipe), dict(arguments.set))
    reading = flags.given_reading(arguments)
    check_reading(reading)
    recipe = replace(recipe, reading={**recipe.reading, **reading}, all_takes=recipe.all_takes or arguments.all_takes)
    folder = typed_path(arguments.output)
    part = "-{}-of-{}".format(*arguments.shard) if arguments.shard else ""
    report = arguments.report or folder / f"{REPORT_STEM}{part}.json"
    arguments = argparse.Namespace(**vars(arguments) | {"report": report})
    summaries = work_through(recipe, Destination(f"{folder}{os.sep}", overwrite=arguments.overwrite), arguments)
    return present(worst_first(summaries), arguments)


def _setting(word: str) -> tuple[str, str]:
    key, equals, value = word.partition("=")
    if not equals or "." not in key:
        raise argparse.ArgumentTypeError(f"needs STEP.KEY=VALUE, as in footlock.ground_snap=take, not '{word}'")
    return key, value


RUN_COMMAND = Command(_SUMMARY, _add_flags, _run)
