"""Moving the whole body."""

from __future__ import annotations

from dataclasses import replace

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, copied
from takeforge_maya.model.take import Take


def move_joint(take: Take, joint: int, offsets: Floats) -> Take:
    """The take with a joint, and all below it, moved by world offsets: one (3,) for all frames, or (frames, 3)."""
    return replace(take, translations=moved_translations(take, joint, offsets)) if offsets.any() else take


def moved_translations(take: Take, joint: int, offsets: Floats) -> Floats:
    """The translations of `move_joint`."""
    if not offsets.any():
        return take.translations
    take.require_editable([joint])
    parent = take.skeleton.parents[joint]
    if parent >= 0:
        offsets = quaternions.rotate(quaternions.inverse(take.world([parent])[1][:, 0]), offsets)
    translations = copied(take.translations)
    translations[:, joint] += offsets
    return translations
