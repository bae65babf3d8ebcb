"""How the ground seems to move, judged by the feet that stand on it. Speeds are in leg lengths a second.

Two things look alike here. Under an in-place take the ground really moves, like a treadmill's belt, and the feet must
keep moving with it. Under a sliding take it only seems to, and that drift is what a lock removes.
"""

from __future__ import annotations

import numpy as np

from takeforge_maya.contacts.features import FootMotion
from takeforge_maya.contacts.tracks import TOE
from takeforge_maya.maths.arrays import HORIZONTAL, Bools, Floats, floats, length
from takeforge_maya.maths.core import kernels
from takeforge_maya.maths.filters import fit_curve

_LEVEL_SPEED = 0.4  # a planted point rises or falls more slowly than this,
_STAIRS_SPEED = 0.8  # or than this on stairs climbed in place
_ON_THE_FLOOR = 0.04  # leg lengths
_NEAR_THE_FLOOR = 0.08

_BELT_HZ = 20.0  # a belt changes slowly, so it is judged at this rate
_BELT_S = 0.25  # and over this long
_SLOWEST_BELT = 0.2
_SLOWEST_CHANGING_BELT = 0.3
_SLOWEST_CLIMB = 0.15
_GENTLEST_CLIMB = 0.2  # rise over run; a shoe that gives under a runner looks like a gentler one
_BELT_OVER_ROOT = 2.0
_STEADY = 0.3  # of its speed: how far a steady belt's estimate strays, in all but a tenth of the time

_DRIFT_S = 0.07
_MOST_DRIFT = 0.65  # plus this share of the body's speed:
_MOST_DRIFT_SHARE = 0.3
_DRIFT_SCATTER = 0.2  # a foot this far from the estimate counts a quarter
_PULL_TO_REST = 2e-3


def find_treadmill(feet: FootMotion, in_place: bool | None) -> Floats | None:
    """The (steps, 3) velocity of an in-place take's ground, or None if the take travels. `in_place` overrides that."""
    steps = len(feet.lowest)
    picked = np.arange(0, steps, max(1, int(feet.fps / _BELT_HZ)))
    leg, point = np.divmod(feet.heights[:, :TOE, picked].reshape(-1, len(picked)).argmin(axis=0), TOE)
    seen = feet.velocities[leg, point, picked]
    standing = (abs(seen[:, 1]) < _STAIRS_SPEED) & (feet.lowest[picked] < feet.floor[picked] + _ON_THE_FLOOR)
    if in_place is False or not standing.any():
        return None
    steady = typical_velocity(seen[standing])
    width = _BELT_S * feet.fps * len(picked) / steps
    travel = length(fit_curve(feet.root_velocity[picked] * HORIZONTAL, 1.0, step_weights=4 * width**2)).mean()
    outruns_steadily = length(steady) > max(_SLOWEST_BELT, _BELT_OVER_ROOT * travel)
    least_changing = max(_SLOWEST_CHANGING_BELT, _BELT_OVER_ROOT * travel)
    # A smooth curve through the feet's velocities is no faster than they are, which rules most takes out at once.
    speeds = np.interp(picked, picked[standing], length(seen[standing] * HORIZONTAL))
    if not (in_place or outruns_steadily or speeds.mean() > least_changing):
        return None
    changing = _robust_curve(seen * HORIZONTAL, standing, width)
    if np.mean(length(changing - steady * HORIZONTAL) > _STEADY * length(steady)) < 0.1:
        if in_place or outruns_steadily:
            return np.tile(steady, (steps, 1))
    elif in_place or length(changing).mean() > least_changing:
        return np.stack([np.interp(np.arange(steps), picked, axis) for axis in changing.T], axis=1)
    return None


def typical_velocity(velocities: Floats) -> Floats:
    """The median of (n, 3) velocities; level, unless it clearly climbs."""
    median = np.median(velocities, axis=0)
    level = median * HORIZONTAL
    return median if abs(median[1]) > max(_SLOWEST_CLIMB, _GENTLEST_CLIMB * length(level)) else level


def find_common_slip(feet: FootMotion, body_speed: Floats) -> Floats:
    """The (steps, 3) velocity at which planted feet slide together.

    Fixed speed limits find no contact at all in a run whose travel is 15% too long. So each step's most likely
    planted point votes, first loosely and then against the estimate so far.
    """
    steps = len(feet.lowest)
    velocities, heights = feet.velocities.reshape(-1, steps, 3), feet.heights.reshape(-1, steps)
    ceiling = np.minimum(feet.lowest, feet.floor) + _NEAR_THE_FLOOR
    gate = _MOST_DRIFT + _MOST_DRIFT_SHARE * body_speed
    drift, votes, weights = np.zeros((steps, 3)), np.empty((steps, 3)), np.empty(steps)
    for scatter in (gate / 2, np.full(steps, _DRIFT_SCATTER)):
        kernels.vote_on_drift(
            velocities, heights, ceiling, _LEVEL_SPEED, drift, gate, scatter, _PULL_TO_REST, votes, weights
        )
        drift = fit_curve(votes, weights, step_weights=(_DRIFT_S * feet.fps) ** 2)
    return drift


def _robust_curve(seen: Floats, valid: Bools, width: float) -> Floats:
    """A smooth curve through the valid rows that passes over strays, such as a swinging foot that skims the floor."""
    weights = floats(valid)
    for _ in range(3):
        curve = fit_curve(seen, weights + 1e-9, step_weights=weights.mean() * width**2)
        scatter = _DRIFT_SCATTER + _STEADY * length(curve)  # or a stand would outweigh the gallop that follows it
        weights = valid / (1 + length(seen - curve) / scatter) ** 2
    return curve
