"""A floor that slowly rises, sinks or tilts, as in motion solved from video."""

from __future__ import annotations

import numpy as np

from takeforge_maya.contacts.tracks import LegMotion
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.maths.filters import fit_curve
from takeforge_maya.model.contact import Footing, Phase

_TRUST = {Phase.FLAT: 1.0, Phase.BALL: 0.3, Phase.HEEL: 0.1, Phase.TOE: 0.01, Phase.SKIM: 0.001}  # to show the floor
_TRUST_OF_PIVOT = np.array([_TRUST.get(pivot, 0.0) for pivot in Phase])
_SLOW_S = 0.4  # the floor cannot follow single steps, let alone a jump
_LEVEL_S = 0.1  # with nothing to go by, it runs on level rather than off along a slope
_FASTEST_DRIFT = 0.15  # leg lengths a second: stairs and ramps are climbed faster
_BRIEF = 0.02  # of the take: a faster change for no more than this share of it is let pass


def floor_heights(motion: LegMotion, footing: Footing) -> Floats:
    """(frames,): a slow curve through the planted soles, carried on through every flight. Zero without a plant."""
    timeline = motion.timeline
    trust = np.array([_TRUST_OF_PIVOT[timeline.lay_out(footing.pivots(track.leg.name))] for track in motion.tracks])
    if not trust.any():
        return np.zeros(footing.frames)
    heights = np.array([track.sole_heights for track in motion.tracks])
    # Of the planted feet the lowest stands on the floor. Another may only rest on its toes.
    lowest = np.where(trust > 0, heights, np.inf).argmin(axis=0), np.arange(heights.shape[1])
    soles, weights = heights[lowest], trust[lowest]
    floor = fit_curve(
        soles,
        weights / weights.mean(),
        step_weights=(_LEVEL_S * motion.fps) ** 2,
        stiffness=(_SLOW_S * motion.fps) ** 4,
    )
    return timeline.gather(floor)


def looks_like_drift(motion: LegMotion, footing: Footing) -> bool:
    """Whether the plants change height too slowly to be on stairs or a ramp."""
    climbs = np.abs(np.diff(floor_heights(motion, footing)[footing.first_frame :])) * motion.fps
    return not len(climbs) or bool(np.quantile(climbs, 1 - _BRIEF) < _FASTEST_DRIFT * motion.rig.size_cm)
