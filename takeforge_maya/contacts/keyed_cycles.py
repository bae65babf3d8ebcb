"""Cycles that were keyed by eye. Their feet step on to the floor and sweep back, but at no one speed."""

from __future__ import annotations

import numpy as np

from takeforge_maya.contacts.tracks import HIP, Tracks
from takeforge_maya.maths.arrays import HORIZONTAL, Bools, Floats, dot, length
from takeforge_maya.model.character import BALL

# In leg lengths, or in heights of the hips where a raised hock makes that more.
_ON_THE_FLOOR = 0.05  # between the lowest points of feet that walk on one floor
_DOWN = 0.04  # over its own lowest point
_LEAST_LIFT = 0.08
_TOGETHER = 0.7  # the feet's sweeps, summed, over the sum of their lengths: how well they agree on a direction


def steps_by_height(tracks: Tracks) -> tuple[dict[str, Bools], Floats] | None:
    """The rows in which each leg is down, and the treadmill's velocity in cm/s. None unless it is such a cycle."""
    if tracks.timeline.loop is None:
        return None
    heights = np.array([track.sole_heights for track in tracks])
    size = max(tracks.character.size_cm, np.mean([track.positions[HIP, :, 1] for track in tracks]) - heights.min())
    lowest = heights.min(axis=1, keepdims=True)
    if np.ptp(lowest) > _ON_THE_FLOOR * size or np.ptp(heights, axis=1).min() < _LEAST_LIFT * size:
        return None
    low = heights < lowest + _DOWN * size
    moves = np.diff([track.points[BALL] for track in tracks], axis=1) * HORIZONTAL
    on_floor = low[:, 1:] & low[:, :-1]
    sweeps = (moves * on_floor[..., None]).sum(axis=1)
    if not on_floor.any(axis=1).all() or length(sweeps.sum(axis=0)) <= _TOGETHER * length(sweeps).sum():
        return None
    sweeping = on_floor & (dot(moves, sweeps.sum(axis=0)) > 0)
    steps = np.pad(sweeping, ((0, 0), (1, 1)))
    down = {track.limb.name: rows for track, rows in zip(tracks, steps[:, 1:] | steps[:, :-1], strict=True)}
    return down, np.median(moves[sweeping], axis=0) * tracks.fps
