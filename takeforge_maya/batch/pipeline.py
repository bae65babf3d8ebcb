"""Steps applied one after another to a take in memory, with one Result for them all."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from takeforge_maya.batch.steps import Step
from takeforge_maya.contacts.measures import measure_take
from takeforge_maya.errors import RigError, TakeForgeError
from takeforge_maya.model.note import Note
from takeforge_maya.model.report import Report, Result
from takeforge_maya.model.take import Take

_SLIDE_REGAINED = 0.012  # leg lengths a second: 1 cm/s on a person


def run_chain(take: Take, steps: Sequence[Step]) -> Result:
    """All steps but a closing check, which `checked` applies. The facts list each step with its own."""
    reports: list[tuple[str, Report]] = []
    documents: dict[str, Mapping[str, Any]] = {}
    made = take
    for step in (step for step in steps if step.command != "check"):
        try:
            result = step.tool.run(made, step.options())
        except TakeForgeError as error:
            raise type(error)(f"{error} (Step: {step.command}.)") from None
        made = result.take
        documents |= result.documents
        reports.append((step.command, result.report))
    before = (reports[0][1].before if reports else None) or measure_take(take)
    warnings = dict.fromkeys([*order_notes(steps), *_still_true(reports), *_regained(reports)])
    facts = {"steps": [{"tool": command, **report.facts} for command, report in reports]}
    return Result(made, Report("run", before, None, facts, tuple(warnings)), documents)


def checked(result: Result, outcome: Take, steps: Sequence[Step]) -> Result:
    """The chain's result, with the measures and findings of `outcome`: its take, or that take as read back."""
    check = next((step for step in steps if step.command == "check"), Step("check"))
    report = result.report
    try:
        found = check.tool.run(outcome, check.options()).report
    except RigError as error:
        unmeasured = Note("not-measured", f"The result could not be measured. {error}")
        return replace(result, report=replace(report, before=None, warnings=(*report.warnings, unmeasured)))
    facts, warnings = {**report.facts, **found.facts}, (*report.warnings, *found.warnings)
    return Result(
        outcome, Report("run", report.before, found.before, facts, warnings, found.findings), result.documents
    )


def order_notes(steps: Sequence[Step]) -> list[Note]:
    """A note for each step that can undo the work of the last foot lock."""
    locks = [index for index, step in enumerate(steps) if step.command == "footlock"]
    return [
        Note("step-order", f"'{step.command}' after 'footlock' can bring slide back. Put 'footlock' after it.")
        for step in (steps[locks[-1] + 1 :] if locks else ())
        if step.tool.moves_plants(step.options())
    ]


def _still_true(reports: list[tuple[str, Report]]) -> list[Note]:
    """The steps' own warnings, but for those of slide that a later foot lock has taken out."""
    notes: list[Note] = []
    for command, report in reports:
        if command == "footlock":
            notes = [note for note in notes if note.code != "slide-added"]
        notes += report.warnings
    return notes


def _regained(reports: list[tuple[str, Report]]) -> list[Note]:
    """A note for each step after the last foot lock that is measured to have brought slide back."""
    notes: list[Note] = []
    slide = None
    for command, report in reports:
        after = report.after
        if after is None or after.slide_cm_s is None:
            continue
        if command == "footlock":
            notes, slide = [], after.slide_cm_s
        elif slide is not None and after.slide_cm_s > slide + _SLIDE_REGAINED * after.footing.rig.size_cm:
            message = f"'{command}' brought slide back, from {slide:.1f} to {after.slide_cm_s:.1f} cm/s. Lock after it."
            notes.append(Note("slide-returned", message, value=after.slide_cm_s))
            slide = after.slide_cm_s
    return notes
