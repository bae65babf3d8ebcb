"""Kinks that a tool has added to the paths of joints."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from takeforge_maya.maths.arrays import Floats, length
from takeforge_maya.maths.filters import running_max
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.note import Note
from takeforge_maya.model.timeline import Timeline
from takeforge_maya.motion.motion import Motion

KINK_HZ = 30.0  # a kink is a path's second difference at this rate
_POP_LEGS = 0.06
_OWN_STEPS = 2  # a kink that the take had as near as this is not new


def leg_pop_notes(source: Motion, made: Motion, remedy: str) -> list[Note]:
    """Of the legs of two motions along one timeline."""
    before, after = (np.concatenate([track.positions for track in each.tracks]) for each in (source, made))
    names = [made.take.skeleton.names[joint] for track in made.tracks for joint in track.limb.chain]
    return pop_notes(before.swapaxes(0, 1), after.swapaxes(0, 1), names, made.timeline, made.character.size_cm, remedy)


def pop_notes(
    before: Floats, after: Floats, names: Sequence[str], timeline: Timeline, leg_cm: float, remedy: str
) -> list[Note]:
    """A warning of the worst new kink, if it would show. The paths are (rows, joints, 3), with a name for each."""
    step = kink_step(timeline.fps)
    pops = new_kinks(before, after, timeline.fps)[0]
    frame, cm = timeline.greatest(pops.max(axis=1))
    if cm <= _POP_LEGS * leg_cm:
        return []
    name = names[timeline.gather(pops)[frame].argmax()]
    places = len(Runs.of(running_max(timeline.gather(pops.max(axis=1)), _OWN_STEPS * step) > _POP_LEGS * leg_cm))
    others = f" It is the worst of {places} such places." * (places > 1)
    message = f"At frame {frame} '{name}' now pops by {cm:.1f} cm.{others} {remedy}"
    return [Note("pop", message, frame=frame, value=round(cm, 3))]


def new_kinks(before: Floats, after: Floats, fps: float) -> tuple[Floats, Floats]:
    """Of (rows, joints, 3) paths: by how many cm each kink is larger than those that were nearby, and the kinks."""
    step, old, new = kink_step(fps), np.zeros(after.shape), np.zeros(after.shape)
    if len(after) > 2 * step:
        for kinks, path in ((old, before), (new, after)):
            kinks[step:-step] = (path[2 * step :] - 2 * path[step:-step] + path[: -2 * step]) * (
                fps / step / KINK_HZ
            ) ** 2
    return length(new) - np.column_stack([running_max(each, _OWN_STEPS * step) for each in length(old).T]), new


def kink_step(fps: float) -> int:
    """The rows over which a kink is measured."""
    return max(round(fps / KINK_HZ), 1)
