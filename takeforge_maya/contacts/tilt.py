"""Telling a tilted world from a ramp. Plants climb in both, but only in the first does the body lean with them."""

from __future__ import annotations

import numpy as np

from takeforge_maya.contacts.support import LEVEL_SOLE
from takeforge_maya.contacts.tracks import HIP, Tracks
from takeforge_maya.maths.arrays import Floats, Ints, length, unit
from takeforge_maya.model.character import BALL, HEEL
from takeforge_maya.model.contact import Contacts, is_at_rest, is_flat, is_on_ball

_LEAST_SLOPE = np.tan(np.radians(2.0))  # a capture's floor may be off by less
_LEAST_UNSEEN_SLOPE = np.tan(np.radians(5.0))  # and its soles and posture by less than this
_STEEPEST = np.tan(np.radians(35.0))  # a body that leans further with its feet is in a plank, on a level floor
_WIDE_LEGS = 0.3  # plants that spread this far in some direction (RMS) show the floor's slope in it
_OFF_THE_PLANE = 0.4  # of the plants' spread in height: the most that the slope may leave unexplained
_FLAT_LEGS = 0.01  # or this
_AGREES = 0.5  # of a slope: how far the body's lean may be from it
_SAMPLES = 2000
_GROUND_AXES = [0, 2]


def find_tilt(tracks: Tracks, contacts: Contacts) -> Floats | None:
    """The up direction of a world in which body and floor are tilted alike, or None if it is not."""
    own = tracks.timeline.own
    rows = np.arange(own.start, own.stop, 1 + (own.stop - own.start) // _SAMPLES)
    phases = np.array([contacts.phases(track.limb.name)[rows] for track in tracks])
    soles = np.array([track.in_rows(rows).sole_ups for track in tracks])
    phases[is_flat(phases) & (soles[..., 1] < LEVEL_SOLE)] = 0  # a kneeling leg's foot is still, but shows no floor
    if is_flat(phases).any(axis=1).sum() < 2:  # one foot may only be held at an angle
        return None
    balls = np.array([track.points[BALL, rows] for track in tracks])[is_on_ball(phases)]
    balls = (balls - balls.mean(axis=0)) / tracks.character.size_cm
    spreads, directions = np.linalg.eigh(balls[:, _GROUND_AXES].T @ balls[:, _GROUND_AXES] / len(balls))
    along, is_wide = balls[:, _GROUND_AXES] @ directions, spreads > _WIDE_LEGS**2
    # On a treadmill the feet go back and forth, but they show how they roll, not how the floor slopes.
    is_wide &= (tracks.root[rows][:, _GROUND_AXES] @ directions).std(axis=0) > _WIDE_LEGS / 2 * tracks.character.size_cm
    lean = _slope(_mean_leg(tracks, phases, rows)) @ directions

    seen = balls[:, 1] @ along / len(balls) / np.maximum(spreads, _WIDE_LEGS**2) * is_wide
    seen *= length(seen) > _LEAST_SLOPE and lean @ seen > _AGREES * seen @ seen
    # Across a straight walk, or under a stand, only the soles show the floor.
    unseen = _slope(soles[is_flat(phases)].mean(axis=0)) @ directions * ~is_wide
    least = _LEAST_SLOPE if seen.any() else _LEAST_UNSEEN_SLOPE
    unseen *= length(unseen) > least and length(lean * ~is_wide - unseen) < _AGREES * length(unseen)
    x, z = directions @ (seen + unseen)
    is_plane = (balls[:, 1] - along @ (seen + unseen)).std() <= max(_OFF_THE_PLANE * balls[:, 1].std(), _FLAT_LEGS)
    return unit(np.array([-x, 1.0, -z])) if 0 < np.hypot(x, z) < _STEEPEST and is_plane else None


def _mean_leg(tracks: Tracks, phases: Ints, rows: Ints) -> Floats:
    """From planted feet to their hips. Over a whole take that is straight against gravity, or the body would fall."""
    legs = np.array([track.positions[HIP, rows] - track.points[HEEL : BALL + 1, rows].mean(axis=0) for track in tracks])
    return np.mean(
        [leg[down].mean(axis=0) for leg, down in zip(legs, is_at_rest(phases), strict=True) if down.any()], 0
    )


def _slope(up: Floats) -> Floats:
    """The rise along X and Z of the plane with this normal."""
    return -up[_GROUND_AXES] / max(float(up[1]), 1e-9)
