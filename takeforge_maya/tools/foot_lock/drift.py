"""Taking a drifting floor out of a take, through its root."""

from __future__ import annotations

from dataclasses import replace

from takeforge_maya.contacts.floor import floor_heights
from takeforge_maya.contacts.tracks import LegMotion, observe_as
from takeforge_maya.maths.arrays import HORIZONTAL, UP
from takeforge_maya.model.contact import Footing
from takeforge_maya.posing.body import move_joint


def without_drift(motion: LegMotion, footing: Footing, height_cm: float) -> tuple[LegMotion, Footing]:
    """The motion on a level floor at this height. Only the root's height changes."""
    offsets = (height_cm - floor_heights(motion, footing))[:, None] * UP
    offsets[: footing.first_frame] = 0.0
    levelled = move_joint(motion.take, footing.rig.root, offsets)
    if footing.loop:
        footing = replace(footing, loop=replace(footing.loop, travel=footing.loop.travel * HORIZONTAL))
    return observe_as(levelled, footing), footing
