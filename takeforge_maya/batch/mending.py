"""From the fixes that Check advises to the steps that make them all."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from takeforge_maya.batch.pipeline import run_chain
from takeforge_maya.batch.steps import Step
from takeforge_maya.errors import TakeForgeError
from takeforge_maya.model.note import Finding, Note
from takeforge_maya.model.take import Take
from takeforge_maya.options import describe
from takeforge_maya.report.fixes import flags_by_command
from takeforge_maya.tools import find_tool
from takeforge_maya.tools.check.tool import FIXES_IN_ORDER


def mending_steps(take: Take, check: Step) -> list[Step]:
    """Steps for each finding of the check, and for each that those steps would bring up in turn."""
    return _settled(take, check, [])[1]


def further_fixes(take: Take, check: Step, findings: Iterable[Note]) -> list[str]:
    """The fixes for what the findings' own would bring up, found by trying them.

    None are sought where those need several tools, since `fix` is then offered, which finds them itself.
    """
    advised = list(dict.fromkeys(note.fix for note in findings if isinstance(note, Finding) and note.fix))
    commands = list(flags_by_command(advised))
    if len(commands) != 1 or commands[0] not in FIXES_IN_ORDER:
        return []
    try:
        return _settled(take, check, advised)[0][len(advised) :]
    except TakeForgeError:  # the command itself will say why it cannot be done
        return []


def _settled(take: Take, check: Step, fixes: list[str]) -> tuple[list[str], list[Step]]:
    """These fixes and all that they lead to; and the steps that make them, and then check."""
    while True:
        steps = _steps(fixes, check)
        mended = run_chain(take, steps).take if steps else take
        # Given contacts count frames of the take as it was.
        same_frames = (mended.frames, mended.fps) == (take.frames, take.fps)
        again = check if same_frames else check._replace(values={**check.values, "contacts": None})
        findings = again.tool.run(mended, again.options()).report.findings
        new = [note.fix for note in findings if isinstance(note, Finding) and note.fix and note.fix not in fixes]
        if not new:
            return fixes, [*steps, again]
        fixes = [*fixes, *dict.fromkeys(new)]


def _steps(fixes: Iterable[str], check: Step) -> list[Step]:
    """Each tool once, told what the check was told of the feet."""
    advised, steps = flags_by_command(fixes), []
    told = dict(check.values)
    for command in (command for command in FIXES_IN_ORDER if command in advised):
        tool = find_tool(command)
        values: dict[str, Any] = {}
        for option in describe(tool.options):
            if (flag := f"--{option.flag}") in advised[command]:
                values[option.name] = advised[command][flag] or True
            elif option.name in told:
                values[option.name] = told[option.name]
        steps.append(Step(command, values))
        if tool.changes_timing:
            told.pop("contacts", None)
    return steps
