"""How fast the ground of an in-place take moves, as its planted feet show it."""

from __future__ import annotations

import numpy as np

from takeforge_maya.analysis.tracks import BALL, LegMotion
from takeforge_maya.maths.arrays import HORIZONTAL, Floats, runs
from takeforge_maya.maths.filters import fit_curve
from takeforge_maya.model.contact import Footing

_CHANGE_S = 1.0  # the ground's velocity changes no faster than this
_TRUST_IF_CUT_SHORT = 0.1  # in a plant that an end of the take cuts, whose middle may be a landing


def stance_ground_velocity(motion: LegMotion, footing: Footing) -> Floats:
    """(frames, 3) in cm/s, constant for a loop and zero for a take that is not in place.

    Only the middle half of each plant counts. A real foot creeps forwards as it lands and as it lifts, so the mean
    over whole plants falls some per cent short of the ground's speed.
    """
    timeline, fps = motion.timeline, motion.fps
    plants = []
    for track in motion.tracks if footing.in_place else ():
        down = timeline.lay_out(footing.pivots(track.leg.name, intended_slides=False)) > 0
        velocities = np.diff(track.points[BALL], axis=0) * HORIZONTAL * fps
        for start, stop in runs(down[1:] & down[:-1]):
            quarter, cut_short = (stop - start) // 4, start == 0 or stop == len(velocities)
            velocity = np.median(velocities[start + quarter : stop - quarter], axis=0)
            plants.append(((start + stop) // 2, (stop - start) * (_TRUST_IF_CUT_SHORT if cut_short else 1.0), velocity))
    if not plants:
        return footing.ground_velocity
    middles, weights, seen = (np.array(column) for column in zip(*plants, strict=True))
    if footing.loop:
        return np.tile(np.average(seen, axis=0, weights=weights), (footing.frames, 1))
    totals, total_weights = np.zeros((len(motion.root), 3)), np.zeros(len(motion.root))
    np.add.at(totals, middles, seen * weights[:, None])
    np.add.at(total_weights, middles, weights)
    means = totals / np.maximum(total_weights, 1e-12)[:, None]
    return timeline.gather(fit_curve(means, total_weights, step_weights=total_weights.mean() * (_CHANGE_S * fps) ** 2))
