"""Max Correction: the limit on how far a lock moves a foot."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from takeforge_maya.contacts.tracks import ANKLE
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import length
from takeforge_maya.model.character import BALL
from takeforge_maya.planting.settings import FootTarget


def clamped(target: FootTarget, max_correction_cm: float) -> FootTarget:
    """The target with neither ball nor ankle moved further than this, and with what was cut off as its `excess`."""
    size, track = length(target.offset), target.track
    # A rotation moves the ankle by at most 2 sin(angle / 2) of the foot's length.
    longest_swing = 2 * np.sqrt(max(1 - abs(target.turn[:, 3]).min() ** 2, 0.0)) * length(track.limb.sole.ball)
    if size.max() + longest_swing <= max_correction_cm:
        return target
    size = np.maximum(size, length(track.points[BALL] + target.offset + target.arm - track.positions[ANKLE]))
    excess = np.maximum(size - max_correction_cm, 0.0)
    kept = 1 - excess / np.maximum(size, 1e-300)
    turn = quaternions.slerp(quaternions.IDENTITY, target.turn, kept)
    return replace(target, offset=target.offset * kept[:, None], turn=turn, excess=excess)
