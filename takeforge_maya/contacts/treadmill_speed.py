"""How fast the ground of an in-place take really moves."""

from __future__ import annotations

import numpy as np

from takeforge_maya.contacts.repeated_frames import moves_of_ground
from takeforge_maya.contacts.tracks import BALL, LegMotion
from takeforge_maya.maths.arrays import Floats, dot
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.contact import Footing

_MOST_CREEP = 0.15  # of the ground's speed


def true_ground_velocity(motion: LegMotion, footing: Footing) -> Floats:
    """(frames, 3) in cm/s: the footing's ground velocity, scaled to the speed of the feet at mid-stance.

    A real foot creeps forwards as it lands and as it lifts. The velocity that fits whole plants best is the one to
    lock them to, but it falls some per cent short of the ground's.
    """
    if not footing.in_place:
        return footing.ground_velocity
    timeline = motion.timeline
    ground_steps = moves_of_ground(motion, footing)
    sizes, ratios = dot(ground_steps, ground_steps), []
    for track in motion.tracks:
        down = timeline.lay_out(footing.pivots(track.leg.name, intended_slides=False)) > 0
        middles = np.zeros(len(sizes), dtype=bool)
        for start, stop in Runs.of(down[1:] & down[:-1]):
            if start > 0 and stop < len(sizes):  # the middle of a plant that is cut short may be its landing
                middles[start + (stop - start) // 4 : stop - (stop - start) // 4] = True
        middles &= sizes > sizes.mean() / 4
        ratios += (dot(np.diff(track.points[BALL], axis=0), ground_steps)[middles] / sizes[middles]).tolist()
    ratio = sorted(ratios)[len(ratios) // 2] if ratios else 1.0
    return footing.ground_velocity * min(max(ratio, 1 - _MOST_CREEP), 1 + _MOST_CREEP)
