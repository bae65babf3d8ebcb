"""Steps applied one after another to a take in memory, with one Result for them all."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from takeforge_maya.batch.steps import Step
from takeforge_maya.errors import RigError, TakeForgeError
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import measure_take
from takeforge_maya.motion.result import Report, Result
from takeforge_maya.tools import find_tool
from takeforge_maya.tools.check.tool import CHECK

_SLIDE_REGAINED = 0.012  # leg lengths a second: 1 cm/s on a person


def run_chain(take: Take, steps: Sequence[Step]) -> Result:
    """All steps but a closing check, which `checked` applies. The facts list each step with its own."""
    reports: list[tuple[str, Report]] = []
    documents: dict[str, Mapping[str, Any]] = {}
    made, motion = take, None
    for step in (step for step in steps if not step.tool.judges):
        try:
            result = step.tool.run(made, step.options(), motion)
        except TakeForgeError as error:
            raise type(error)(f"{error} (Step: {step.command}.)") from None
        made, motion = result.take, result.motion
        documents |= result.documents
        reports.append((step.command, result.report))
    before = (reports[0][1].before if reports else None) or measure_take(take)
    warnings = dict.fromkeys([*order_notes(steps), *_still_true(reports), *_regained(reports)])
    facts = {"steps": [{"tool": command, **report.facts} for command, report in reports]}
    return Result(made, Report("run", before, None, facts, tuple(warnings)), documents, motion)


def checked(result: Result, outcome: Take, steps: Sequence[Step]) -> Result:
    """The chain's result, with the measures and findings of `outcome`: its take, or that take as read back."""
    check = next((step for step in steps if step.tool.judges), Step(CHECK.command))
    report = result.report
    try:
        judged = check.tool.run(outcome, check.options(), result.motion if outcome is result.take else None)
    except RigError as error:
        unmeasured = Note("not-measured", f"The result could not be measured. {error}")
        return replace(result, report=replace(report, before=None, warnings=(*report.warnings, unmeasured)))
    found = judged.report
    facts, warnings = {**report.facts, **found.facts}, (*report.warnings, *found.warnings)
    return Result(
        outcome,
        Report("run", report.before, found.before, facts, warnings, found.findings),
        result.documents,
        judged.motion,
    )


def order_notes(steps: Sequence[Step]) -> list[Note]:
    """A note for each step that can undo the work of the last foot lock."""
    locks = [index for index, step in enumerate(steps) if step.tool.locks_feet]
    if not locks:
        return []
    lock, *later = steps[locks[-1] :]
    advice = f"after '{lock.command}' can bring slide back. Put '{lock.command}' after it."
    return [
        Note("step-order", f"'{step.command}' {advice}") for step in later if step.tool.moves_plants(step.options())
    ]


def _still_true(reports: list[tuple[str, Report]]) -> list[Note]:
    """The steps' own warnings, but for slide that a later lock has taken out, and a seam that is closed again."""
    notes: list[Note] = []
    for command, report in reports:
        if find_tool(command).locks_feet:
            notes = [note for note in notes if note.code != "slide-added"]
        if report.after and report.after.motion.loop:
            notes = [note for note in notes if note.code != "loop-opened"]
        notes += (*report.warnings, *report.side_effects)
    return notes


def _regained(reports: list[tuple[str, Report]]) -> list[Note]:
    """A note for each step after the last foot lock that is measured to have brought slide back."""
    notes: list[Note] = []
    slide = None
    for command, report in reports:
        after, locks = report.after, find_tool(command).locks_feet
        if after is None or (slide is None and not locks) or after.slide_cm_s is None:
            continue
        if locks:
            notes, slide = [], after.slide_cm_s
        elif slide is not None and after.slide_cm_s > slide + _SLIDE_REGAINED * after.motion.character.size_cm:
            message = f"'{command}' brought slide back, from {slide:.1f} to {after.slide_cm_s:.1f} cm/s. Lock after it."
            notes.append(Note("slide-returned", message, value=after.slide_cm_s))
            slide = after.slide_cm_s
    return notes
