"""takeforge demo: walk a built-in character, make its feet slide, and repair them."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

from takeforge_maya.batch.inputs import typed_path
from takeforge_maya.batch.replacing import Rule, Task, claim
from takeforge_maya.cli.commands import Command
from takeforge_maya.cli.console import show_result
from takeforge_maya.files import write_text, written_together
from takeforge_maya.io import load, save
from takeforge_maya.maths.arrays import HORIZONTAL
from takeforge_maya.model.mannequin import mannequin
from takeforge_maya.model.take import Take
from takeforge_maya.posing.buffer import move_joint
from takeforge_maya.report.html.page import as_html
from takeforge_maya.report.html.previews import preview
from takeforge_maya.report.picture import before_and_after
from takeforge_maya.report.summary import summarise
from takeforge_maya.tools.foot_lock.tool import foot_lock
from takeforge_maya.tools.gait.tool import generate_gait

_SUMMARY = "Walk a built-in character, make its feet slide, and repair them with Foot Lock."

_FOLDER = "takeforge_demo"
_FILES = ("walk.bvh", "walk_FootLocked.bvh", "before_and_after.svg", "report.html")
_SPEED_CM_S = 115.0
_SECONDS = 5.0
_EXTRA_TRAVEL = 0.2  # the commonest cause of slide: a root that goes further than the stride


def _add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", metavar="FOLDER", default=_FOLDER, help=f"Where to write. Default: {_FOLDER}."
    )


def _run(arguments: argparse.Namespace) -> int:
    folder = typed_path(arguments.output)
    sliding, locked, picture, page = (folder / name for name in _FILES)
    rule = Rule(folders=[Path(_FOLDER)])
    rule.enforce([Task(None, (), [sliding, locked, picture, page])])

    def write(path: Path, writer: Callable[[Path], object]) -> None:
        with written_together([path]) as drafts:
            writer(path)
            claim(drafts, filter(rule.needs_record, [path]))

    write(sliding, partial(save, _sliding(generate_gait(mannequin(), "walk", _SPEED_CM_S, _SECONDS).take)))
    take = load(sliding)  # so that Foot Lock knows no more than it would of any other file
    result = foot_lock(take)
    write(locked, partial(save, result.take))
    write(picture, partial(write_text, text=before_and_after(take, result)))
    summary = summarise(take, result) | {"output": str(locked), "preview": preview(take, result)}
    write(page, partial(write_text, text=as_html([summary])))
    before, after = (measures and measures.slide_cm_s for measures in (result.report.before, result.report.after))
    show_result(
        f"Generated a {_SECONDS:g} s walk, made its root travel {_EXTRA_TRAVEL:.0%} too far, and ran Foot Lock."
    )
    show_result(f"  Slide before  {before:6.2f} cm/s  {sliding}")
    show_result(f"  Slide after   {after:6.2f} cm/s  {locked}")
    show_result(f"  Picture                    {picture}")
    show_result(f"  Report, with a player      {page}")
    return 0


def _sliding(walk: Take) -> Take:
    return move_joint(walk, 0, _EXTRA_TRAVEL * walk.translations[:, 0] * HORIZONTAL)


DEMO_COMMAND = Command(_SUMMARY, _add_flags, _run)
