"""Moving the whole body."""

from __future__ import annotations

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.model.take import Take


def move_joint(take: Take, joint: int, offsets: Floats) -> Take:
    """The take with a joint, and all below it, moved by world offsets: one (3,) for all frames, or (frames, 3)."""
    if not offsets.any():
        return take
    parent = take.skeleton.parents[joint]
    if parent >= 0:
        offsets = quaternions.rotate(quaternions.inverse(take.world([parent])[1][:, 0]), offsets)
    return take.moved(joint, offsets)
