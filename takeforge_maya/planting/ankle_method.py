"""The ankle method: each window pins the ankle to its mean position, fading in and out inside the window."""

from __future__ import annotations

import numpy as np

from takeforge_maya.contacts.tracks import ANKLE, LimbTrack
from takeforge_maya.maths.arrays import Floats, Ints
from takeforge_maya.maths.runs import Runs
from takeforge_maya.planting.settings import LockPlan, eased


def window_weights(pivots: Ints, plan: LockPlan) -> Floats:
    """(frames,): how far the lock has faded in."""
    return eased((pivots > 0) & (plan.freedom > 0), plan.settings.blend_frames)


def pinned_offset(track: LimbTrack, pivots: Ints, plan: LockPlan) -> Floats:
    """(frames, 3): the ankle's moves. On an in-place take the mean is taken on the moving ground."""
    on_ground = plan.on_ground(track.positions[ANKLE])
    windows, evenly = Runs.of((pivots > 0) & (plan.freedom > 0)), np.ones(len(pivots))
    means = windows.spread(windows.mean(on_ground, evenly[:, None]))
    return (means - on_ground) * window_weights(pivots, plan)[:, None]
