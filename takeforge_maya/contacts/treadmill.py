"""How the ground seems to move, judged by the feet that stand on it. Speeds are in leg lengths a second.

Two things look alike here. Under an in-place take the ground really moves, as a treadmill does, and the feet must
keep moving with it. Under a sliding take it only seems to, and that common slip is what a lock removes.
"""

from __future__ import annotations

import numpy as np

from takeforge_maya.contacts.features import FootMotion
from takeforge_maya.contacts.repeated_frames import ground_steps
from takeforge_maya.contacts.tracks import Tracks
from takeforge_maya.maths.arrays import HORIZONTAL, Bools, Floats, Ints, dot, floats, length
from takeforge_maya.maths.core import kernels
from takeforge_maya.maths.filters import fit_curve
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.character import BALL, TOE
from takeforge_maya.model.contact import Contacts, is_down
from takeforge_maya.model.ground import Ground

_LEVEL_SPEED = 0.4  # a planted point rises or falls more slowly than this,
_STAIRS_SPEED = 0.8  # or than this on stairs climbed in place
ON_THE_FLOOR = 0.04  # leg lengths
_NEAR_THE_FLOOR = 0.08

_TREADMILL_HZ = 20.0  # a treadmill changes slowly, so it is judged at this rate
_TREADMILL_S = 0.25  # and over this long
_SLOWEST_TREADMILL = 0.2
_SLOWEST_CHANGING_TREADMILL = 0.3
_SLOWEST_CLIMB = 0.15
_GENTLEST_CLIMB = 0.2  # rise over run; a shoe that gives under a runner looks like a gentler one
_TREADMILL_OVER_ROOT = 2.0
_CLEARLY_STILLER = 0.85  # a curve that is fitted to the feet always suits them a little better
_STEADY = 0.3  # of its speed: how far a steady treadmill's estimate strays, in all but a tenth of the time

_SLIP_S = 0.07
_MOST_SLIP = 0.65  # plus this share of the body's speed:
_MOST_SLIP_SHARE = 0.3
_SLIP_SCATTER = 0.2  # a foot this far from the estimate counts a quarter
_MOST_CREEP = 0.15  # of the treadmill's speed
_PULL_TO_REST = 2e-3


def find_treadmill(feet: FootMotion, in_place: bool | None) -> Floats | None:
    """The (steps, 3) velocity of an in-place take's ground, or None if the take travels. `in_place` overrides that."""
    steps = len(feet.lowest)
    picked = np.arange(0, steps, max(1, int(feet.fps / _TREADMILL_HZ)))
    leg, point = np.divmod(feet.heights[:, :TOE, picked].reshape(-1, len(picked)).argmin(axis=0), TOE)
    seen = feet.velocities[leg, point, picked]
    standing = (abs(seen[:, 1]) < _STAIRS_SPEED) & (feet.lowest[picked] < feet.floor[picked] + ON_THE_FLOOR)
    if in_place is False or not standing.any():
        return None
    steady = typical_velocity(seen[standing])
    width = _TREADMILL_S * feet.fps * len(picked) / steps
    travel = length(fit_curve(feet.root_velocity[picked] * HORIZONTAL, 1.0, step_weights=4 * width**2)).mean()
    outruns_steadily = length(steady) > max(_SLOWEST_TREADMILL, _TREADMILL_OVER_ROOT * travel)
    least_changing = max(_SLOWEST_CHANGING_TREADMILL, _TREADMILL_OVER_ROOT * travel)
    # A smooth curve through the feet's velocities is no faster than they are, which rules most takes out at once.
    speeds = np.interp(picked, picked[standing], length(seen[standing] * HORIZONTAL))
    if not (in_place or outruns_steadily or speeds.mean() > least_changing):
        return None
    changing = _robust_curve(seen * HORIZONTAL, standing, width)
    if np.mean(length(changing - steady * HORIZONTAL) > _STEADY * length(steady)) < 0.1:
        if in_place or outruns_steadily:
            return np.tile(steady, (steps, 1))
    elif in_place or (length(changing).mean() > least_changing and _holds_better(feet, picked, changing)):
        return np.stack([np.interp(np.arange(steps), picked, axis) for axis in changing.T], axis=1)
    return None


def _holds_better(feet: FootMotion, picked: Ints, treadmill: Floats) -> bool:
    """Whether the feet on the floor are stiller over this treadmill than over no treadmill, unlike a dancer's."""
    velocities, low = (
        feet.velocities[:, :TOE, picked],
        feet.heights[:, :TOE, picked] < feet.floor[picked] + ON_THE_FLOOR,
    )
    standing = low.any(axis=(0, 1))
    over_it, over_none = (
        np.log1p(np.where(low, length(velocities - ground), np.inf).min(axis=(0, 1))[standing] / _SLIP_SCATTER).sum()
        for ground in (treadmill, 0.0)
    )
    return bool(over_it < _CLEARLY_STILLER * over_none)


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
    gate = _MOST_SLIP + _MOST_SLIP_SHARE * body_speed
    drift, votes, weights = np.zeros((steps, 3)), np.empty((steps, 3)), np.empty(steps)
    for scatter in (gate / 2, np.full(steps, _SLIP_SCATTER)):
        kernels.vote_on_drift(
            velocities, heights, ceiling, _LEVEL_SPEED, drift, gate, scatter, _PULL_TO_REST, votes, weights
        )
        drift = fit_curve(votes, weights, step_weights=(_SLIP_S * feet.fps) ** 2)
    return drift


def true_ground_velocity(tracks: Tracks, contacts: Contacts, floor: Ground) -> Floats:
    """(rows, 3) in cm/s: the floor's velocity, scaled to the speed of the feet in the middle of their plants.

    A real foot creeps forwards as it lands and as it lifts. The velocity that fits whole plants best is the one to
    lock them to, but it falls some per cent short of the treadmill's.
    """
    if floor.velocity is None:
        return np.zeros((tracks.timeline.rows, 3))
    steps = ground_steps(tracks, floor)
    sizes, ratios = dot(steps, steps), []
    for track in tracks:
        down = is_down(contacts.to_hold.phases(track.limb.name))
        middles = np.zeros(len(sizes), dtype=bool)
        for start, stop in Runs.of(down[1:] & down[:-1]):
            if start > 0 and stop < len(sizes):  # the middle of a plant that is cut short may be its landing
                middles[start + (stop - start) // 4 : stop - (stop - start) // 4] = True
        middles &= sizes > sizes.mean() / 4
        ratios += (dot(np.diff(track.points[BALL], axis=0), steps)[middles] / sizes[middles]).tolist()
    return floor.velocity * np.clip(np.median(ratios or [1.0]), 1 - _MOST_CREEP, 1 + _MOST_CREEP)


def _robust_curve(seen: Floats, valid: Bools, width: float) -> Floats:
    """A smooth curve through the valid rows that passes over strays, such as a swinging foot that skims the floor."""
    weights = floats(valid)
    for _ in range(3):
        curve = fit_curve(seen, weights + 1e-9, step_weights=weights.mean() * width**2)
        scatter = _SLIP_SCATTER + _STEADY * length(curve)  # or a stand would outweigh the gallop that follows it
        weights = valid / (1 + length(seen - curve) / scatter) ** 2
    return curve
