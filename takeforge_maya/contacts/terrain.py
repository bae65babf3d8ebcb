"""What the source stands on: one floor, whose plants differ in height only by noise, or steps and slopes."""

from __future__ import annotations

import numpy as np

from takeforge_maya.contacts.detect import TRUST_IN_HEIGHT
from takeforge_maya.contacts.tracks import BALL, LegMotion
from takeforge_maya.maths.arrays import HORIZONTAL, Floats, length
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.contact import Footing

# In leg lengths.
_LOWEST_STEP = 0.06  # 5 cm on an adult
_MOST_TILT = 0.17  # a capture's floor can seem to rise by this much from one side to the other
_MOST_NOISE = 0.5
_ONE_SPOT = 0.12
_ON_THE_FLOOR = 0.04

_STEP_OVER_NOISE = 2.0
_SLOPE_OVER_NOISE = 3.0
_NEIGHBOURS = 50  # plants further apart in time are not compared, so that the cost grows with the take's length


def ground_heights(source: LegMotion, footing: Footing) -> Floats:
    """(legs, frames of the timeline): how far over the floor the ground is under each plant; zero between plants."""
    leg_cm, ground = source.rig.size_cm, np.zeros((len(source.tracks), len(source.root)))
    heights = np.array([contact.height_cm for contact in footing.contacts])
    if not _is_terrain(source, footing, heights / leg_cm):
        return ground
    nearest = heights[np.abs(heights).argmin()]
    # A climb that never comes near the floor began further up. A low step floats with its floor, as a flat take may.
    is_aloft = min(abs(nearest), np.ptp(heights)) > _MOST_TILT * leg_cm
    floor = 0.0 if is_aloft else float(np.median(heights[abs(heights - nearest) < _LOWEST_STEP * leg_cm]))
    for row, track in zip(ground, source.tracks, strict=True):
        pivots = source.timeline.lay_out(footing.pivots(track.leg.name))
        plants = Runs.of(pivots > 0)
        levels = plants.mean(track.sole_heights, TRUST_IN_HEIGHT[pivots]) - floor
        row[:] = plants.spread(levels * (abs(levels) > _ON_THE_FLOOR * leg_cm))
    return ground


def _is_terrain(source: LegMotion, footing: Footing, heights: Floats) -> bool:
    """Whether plants at these heights, in leg lengths, differ by clearly more than the capture's noise."""
    spread = np.ptp(heights)
    if not _LOWEST_STEP < spread <= _MOST_NOISE:
        return bool(spread > _MOST_NOISE)
    noise, ordered = _noise(source, footing, heights), np.sort(heights)
    lower, upper = np.split(ordered, [np.diff(ordered).argmax() + 1])
    step = upper[0] - lower[-1]
    if step > _MOST_TILT or spread > max(_MOST_TILT, _SLOPE_OVER_NOISE * noise):
        return True
    # One foot that is always the higher, wherever it goes, is badly calibrated.
    sides = {(contact.leg, height >= upper[0]) for contact, height in zip(footing.contacts, heights, strict=True)}
    if len(sides) == 2 and min(len(lower), len(upper)) > 1:
        return False
    return bool(step > max(_LOWEST_STEP, _STEP_OVER_NOISE * max(noise, lower.std(), upper.std())))


def _noise(source: LegMotion, footing: Footing, heights: Floats) -> float:
    """The ground has one height in each spot, so any difference between plants on one spot is noise."""
    balls = {track.leg.name: source.timeline.gather(track.points[BALL]) for track in source.tracks}
    middles = np.array([(contact.start + contact.stop) // 2 % source.take.frames for contact in footing.contacts])
    spots = np.array([balls[contact.leg][frame] for contact, frame in zip(footing.contacts, middles, strict=True)])
    spots -= np.cumsum(footing.ground_velocity, axis=0)[middles] / source.fps
    spots *= HORIZONTAL / source.rig.size_cm
    in_time = np.argsort(middles)
    later = in_time[np.minimum(np.arange(len(spots))[:, None] + np.arange(_NEIGHBOURS), len(spots) - 1)]
    is_near = length(spots[later] - spots[in_time, None]) < _ONE_SPOT
    return float(abs(heights[later] - heights[in_time, None])[is_near].max())
