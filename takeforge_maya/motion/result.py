"""What a tool hands back."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from takeforge_maya.errors import OptionError, shown
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.motion.loops import find_loop
from takeforge_maya.motion.motion import Measures, Motion
from takeforge_maya.motion.pops import leg_pop_notes

_MORE_SLIDE_CM_S = 1.0
_LOOP_OPENED = Note("loop-opened", "The take looped, but the ends of the result do not meet. Run Loop to close it.")


@dataclass(frozen=True, eq=False)
class Report:
    tool: str  # its Python name
    before: Measures | None = None  # of the take that went in, if it has legs
    after: Measures | None = None  # of the one that came out, if the tool changes it
    facts: Mapping[str, Any] = field(default_factory=dict)  # the tool's own figures, as plain JSON values
    warnings: tuple[Note, ...] = ()
    findings: tuple[Note, ...] = ()  # defects of the take, from a check
    whole_body: bool = False  # whether it tells of hands, knees, elbows, seat and back too
    locks: bool = False  # whether the tool set out to hold the plants, and to leave the legs as smooth as they were

    def __post_init__(self) -> None:
        """A mesh is read only once a tool needs it, so what is wrong with it is not among a take's own notes."""
        skins = [each.motion.take.skeleton.skin for each in (self.before, self.after) if each]
        unsaid = dict.fromkeys(note for skin in skins if skin for note in skin.notes if note not in self.warnings)
        object.__setattr__(self, "warnings", (*self.warnings, *unsaid))

    @cached_property
    def side_effects(self) -> tuple[Note, ...]:
        """Warnings of what a lock made worse. They need the measures, and so are worked out only when read."""
        if not (self.locks and self.before and self.after):
            return ()
        source, made = self.before.motion, self.after.motion
        notes = added_slide(self.before, self.after, "The contacts are likely wrong, so review them.")
        if source.timeline.rows == made.timeline.rows:
            notes += leg_pop_notes(source, made, "Review the contacts there.")
        return tuple(notes)


@dataclass(frozen=True, eq=False)
class Result:
    take: Take
    report: Report
    documents: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # JSON that users may keep, by kind
    motion: Motion | None = field(default=None, repr=False)  # of the take, for the next tool to carry on from


def result_of(
    tool: str,
    source: Motion | None,
    made: Motion,
    facts: Mapping[str, Any],
    warnings: Iterable[Note] = (),
    documents: Mapping[str, Mapping[str, Any]] | None = None,
    whole_body: bool = False,
    locks: bool = False,
) -> Result:
    """The result of a tool that made one motion of another, with the measures of both. Those after are taken afresh."""
    if source and _opens_loop(source, made):
        warnings = (*warnings, _LOOP_OPENED)
    report = Report(
        tool,
        source.measures if source else None,
        made.measures and Measures(made, afresh=True),
        facts,
        tuple(warnings),
        (),
        whole_body,
        locks,
    )
    return Result(made.take, report, documents or {}, made)


def added_slide(before: Measures, after: Measures, remedy: str) -> list[Note]:
    """A warning if the feet slide noticeably more than they did."""
    old, new = before.slide_cm_s or 0.0, after.slide_cm_s or 0.0
    message = f"The feet slide more than before: {new:.1f} cm/s, from {old:.1f}. {remedy}"
    return [Note("slide-added", message, value=new)] if new > old + _MORE_SLIDE_CM_S else []


def _opens_loop(source: Motion, made: Motion) -> bool:
    """A take that was cut, or put on a set, is not expected to loop."""
    if not source.loop or made.take is source.take or made.take.frames != source.take.frames or made.mesh:
        return False
    return find_loop(made.take, made.character, made.first_frame) is None


def require_take(value: object, role: str) -> Take:
    """Refuse what scripts pass in place of a take, as `role`: most often its file, or the result that holds it."""
    if isinstance(value, Result):
        raise OptionError(f"{role} must be a take, not a tool's result. Pass its .take.")
    if not isinstance(value, Take):
        remedy = " Read it with takeforge_maya.load." * isinstance(value, str | os.PathLike)
        raise OptionError(f"{role} must be a take, not {shown(value)}.{remedy}")
    return value
