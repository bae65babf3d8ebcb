"""Taking a drifting floor out of a take, through its root."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from takeforge_maya.analysis.floor_drift import floor_heights
from takeforge_maya.analysis.tracks import LegMotion, observe_as
from takeforge_maya.maths.arrays import HORIZONTAL, UP
from takeforge_maya.model.contact import Footing
from takeforge_maya.solve.carry import shifted


def without_drift(motion: LegMotion, footing: Footing, frames: tuple[int, int] | None) -> tuple[LegMotion, Footing]:
    """The motion on a level floor at height 0. Only the root's height changes, and only within `frames`."""
    start, stop = frames or (0, footing.frames)
    offsets = np.zeros((footing.frames, 3))
    offsets[start:stop] = -floor_heights(motion, footing)[start:stop, None] * UP
    if footing.loop and frames is None:
        footing = replace(footing, loop=replace(footing.loop, travel=footing.loop.travel * HORIZONTAL))
    return observe_as(shifted(motion.take, [footing.rig.root], offsets), footing), footing
