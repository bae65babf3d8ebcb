"""The ankle method: each window pins the ankle to its mean position, fading in and out inside the window."""

from __future__ import annotations

import numpy as np

from takeforge_maya.analysis.tracks import ANKLE, LegTrack
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, Ints, runs
from takeforge_maya.maths.filters import smoothstep
from takeforge_maya.solve.plan import FootTarget


def ankle_target(track: LegTrack, pivots: Ints, ground_steps: Floats, blend_frames: float) -> FootTarget:
    """On an in-place take's moving ground, the mean is taken on that ground and travels with it."""
    on_ground = track.positions[ANKLE].copy()
    on_ground[1:] -= np.cumsum(ground_steps, axis=0)
    offset = np.zeros_like(on_ground)
    for start, stop in runs(pivots > 0):
        offset[start:stop] = on_ground[start:stop].mean(axis=0) - on_ground[start:stop]
    weight = window_weights(pivots, blend_frames)
    return FootTarget(track, pivots, offset * weight[:, None], quaternions.identity(len(pivots)), weight)


def window_weights(pivots: Ints, blend_frames: float) -> Floats:
    """1 inside each window and 0 outside, easing over its first and last `blend_frames`, but not at the take's ends."""
    frames, free = np.arange(len(pivots), dtype=np.float64), pivots == 0
    since = frames - np.maximum.accumulate(np.where(free, frames, -np.inf))
    until = np.minimum.accumulate(np.where(free, frames, np.inf)[::-1])[::-1] - frames
    return smoothstep(np.minimum(since, until) / (blend_frames + 1))
