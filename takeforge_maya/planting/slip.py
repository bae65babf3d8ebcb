"""How the ground seems to move under a body: the velocity that the points which bear its weight agree on.

Lengths are in leg lengths, and speeds in those a second.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from takeforge_maya.maths.arrays import Floats, dot
from takeforge_maya.maths.filters import fit_curve

_SCATTERS = (1.0, 0.5, 0.25, 0.12, 0.08)  # how far from the slip a vote counts a quarter, round by round,
_SCATTER_SHARE = 0.03  # plus this share of the body's speed
_SMOOTH_S = 0.017
_TREND_S = 0.12  # a slip that lasts this long is the root's, and a quicker one the foot's


class Slip(NamedTuple):
    velocity: Floats  # (steps, 3); carried on evenly through the air
    weights: Floats  # (steps,): how well it is seen, from 0 in the air to 1


def agreed_slip(velocities: Floats, support: Floats, speed: Floats, fps: float, start: Floats | None = None) -> Slip:
    """The points vote with their (points, steps) `support`: loosely at first, so that a swinging foot is outvoted."""
    slip = np.zeros(velocities.shape[1:]) if start is None else start
    for scatter in _SCATTERS:
        tolerance = (scatter + _SCATTER_SHARE * speed) ** 2
        misses = (dot(miss, miss) for miss in (each - slip for each in velocities))
        says = np.array([say / (1 + miss / tolerance) ** 2 for say, miss in zip(support, misses, strict=True)])
        votes, weights = tallied(velocities, says)
        slip = fit_curve(votes, weights + 1e-9, step_weights=(_SMOOTH_S * fps) ** 2)
    return Slip(slip, weights)


def tallied(velocities: Floats, says: Floats) -> Slip:
    total = says.sum(axis=0)
    return Slip(np.einsum("ps,psa->sa", says, velocities) / (total[:, None] + 1e-300), np.minimum(total, 1.0))


def trend_of(values: Floats, weights: Floats, fps: float) -> Floats:
    return fit_curve(values, weights + 1e-9, step_weights=(_TREND_S * fps) ** 2 * weights.mean())


def path_of(velocities: Floats, fps: float, origin: int) -> Floats:
    """(rows, 3): where these velocities lead, from zero in the row `origin`."""
    path = np.cumsum(np.vstack([np.zeros(3), velocities]), axis=0) / fps
    return path - path[origin]
