"""A path for hips that were never given one. Lengths are in leg lengths.

On the ground, the body stands on its lowest point and moves as that pushes it. In the air its centre of mass falls.
"""

from __future__ import annotations

import math

import numpy as np

from takeforge_maya.contacts.balance import centre_of_mass
from takeforge_maya.contacts.support import GRAVITY_CM_S2
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Bools, Floats, Ints, length
from takeforge_maya.maths.filters import fit_curve, gaussian
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.character import BALL
from takeforge_maya.motion.motion import Motion
from takeforge_maya.planting.slip import agreed_slip, path_of, tallied, trend_of
from takeforge_maya.planting.underside import Underside

_STILL = 1e-3
_LEVEL = math.cos(math.radians(35.0))
_STANDING_SHARE = 0.2  # of the take, in which some sole must be level
_BLUR_S = 0.02  # of the heights from which a take-off is read
_SMOOTH_S = 0.03  # of the height that the body gets
_LOAD_S = 0.04
_LOWEST_THROW = 0.01  # how high a take-off must be fast enough to carry the body
_LEAST_FLIGHT = 0.025  # how far it must then get clear of the ground
_UNCONFIRMED = 0.12  # the highest that one arc lifts the body where the other sees no flight
_EDGE_S = 0.08
_ALOFT = 0.012
_FULL_LOAD = 3.0  # so that a toe alone can set the body's speed as it pushes off
_LONGEST_FLIGHT_S = 1.5
_TRUST_ALOFT = 0.01
_STRIDE_S = 0.4  # a curve this stiff does not follow single steps


def is_pinned(motion: Motion) -> bool:
    """Whether the root never moves at all, while the feet do. An in-place clip bobs, and a bird's feet hang."""
    root, limit = motion.tracks.root, _STILL * motion.character.size_cm
    if np.ptp(root[:, 1]) > limit or np.ptp(root, axis=0).max() > limit:
        return False
    if motion.loop and motion.in_place:  # no solver gives a cycle on a treadmill: it was keyed that way
        return False
    stands = np.mean(np.max([track.sole_ups[:, 1] for track in motion.tracks], axis=0) > _LEVEL) > _STANDING_SHARE
    return bool(stands and min(np.ptp(track.points[BALL], axis=0).max() for track in motion.tracks) > limit)


def unpinning_offsets(motion: Motion) -> Floats:
    """(rows, 3) in cm: the moves of the root that put the body on the floor at 0, and let it travel."""
    size, fps, underside = motion.character.size_cm, motion.fps, Underside.of(motion)
    centre, gravity = centre_of_mass(motion.tracks, motion.body_tracks) / size, GRAVITY_CM_S2 / size / fps**2
    lowest = underside.heights.min(axis=0)
    standing = centre[:, 1] - np.interp(np.arange(len(centre)), np.arange(len(lowest)) + 0.5, lowest)
    clearance = _flown(gaussian(standing, _BLUR_S * fps), gravity, fps)
    aloft = clearance > _ALOFT
    trust = np.where(aloft, _TRUST_ALOFT, 1.0)
    heights = fit_curve(standing + clearance, trust, bends=-gravity * aloft, stiffness=(_SMOOTH_S * fps) ** 4)

    # A foot can only push as hard as it is pressed down. One that is unweighted may glide.
    load = (1 + np.gradient(np.diff(gaussian(standing, _LOAD_S * fps))) / gravity).clip(0, 1)
    support = underside.near_the_lowest() * np.exp(-((clearance[1:] / _ALOFT) ** 2)) * _FULL_LOAD * load**2
    sway = np.diff(centre, axis=0) * fps
    velocities = underside.velocities - sway
    start = trend_of(*tallied(velocities, support), fps) * HORIZONTAL
    slip = agreed_slip(velocities, support, length(start), fps, start - np.outer(np.diff(heights) * fps, UP))
    travel = path_of(
        _coasting(-slip.velocity * HORIZONTAL, aloft[1:], fps) - sway * HORIZONTAL, fps, motion.timeline.own.start
    )
    if motion.given_in_place:
        travel -= _steady_part(travel, motion)
    return (travel + np.outer(heights - centre[:, 1], UP)) * size


def _coasting(velocities: Floats, aloft: Bools, fps: float) -> Floats:
    """Legs speed a body up until it leaves, and slow it once it lands. So it flies as fast as it is seen at either."""
    coasting, reach = velocities.copy(), round(_EDGE_S * fps)
    for start, stop in Runs.of(aloft):
        seen = velocities[max(start - reach, 0) : stop + reach]
        coasting[start:stop] = seen[length(seen).argmax()]
    return velocities + gaussian(coasting - velocities, _SMOOTH_S * fps)


def _steady_part(travel: Floats, motion: Motion) -> Floats:
    """What goes to the treadmill of a take that is to stay in place: all but the sway within a stride."""
    return fit_curve(travel, 1.0, stiffness=(_STRIDE_S * motion.fps) ** 4)


def _flown(standing: Floats, gravity: float, fps: float) -> Floats:
    """How far off the ground a body must be, whose centre is this high over its lowest point.

    It has left where, to stay down, it would have to fall faster than gravity pulls it. A landing is a take-off with
    time running backwards, and either may be the clearer.
    """
    rows = np.arange(1, round(_LONGEST_FLIGHT_S * fps) + 1)
    forwards, backwards = _thrown(standing, gravity, rows), _thrown(standing[::-1], gravity, rows)[::-1]
    clearance = np.zeros(len(standing))
    for start, stop in Runs.of(forwards + backwards > 0):
        # Where each arc begins is surer than where it ends.
        first = start + int((forwards[start:stop] > 0).argmax())
        last = stop - int((backwards[start:stop][::-1] > 0).argmax())
        if (forwards[first:last] + backwards[first:last]).max(initial=0.0) > _LEAST_FLIGHT:
            lower, higher = np.sort([forwards[first:last], backwards[first:last]], axis=0)
            clearance[first:last] = np.minimum(higher, _UNCONFIRMED + 2 * lower)
    return clearance


def _thrown(standing: Floats, gravity: float, rows: Ints) -> Floats:
    clearance, landed, rises = np.zeros(len(standing)), 0, np.diff(standing)
    take_offs = (np.diff(rises) < -gravity) & (rises[:-1] > math.sqrt(2 * gravity * _LOWEST_THROW))
    for start in (np.flatnonzero(take_offs) + 1).tolist():
        if start >= landed:
            ahead = standing[start + 1 : start + 1 + len(rows)]
            arc = standing[start] + rows * rises[start - 1] - gravity * rows * (rows + 1) / 2
            gaps = arc[: len(ahead)] - ahead
            landed = start + 1 + int(np.append(gaps <= 0, True).argmax())
            clearance[start + 1 : landed] = gaps[: landed - start - 1]
    return clearance
