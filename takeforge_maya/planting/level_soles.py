"""Laying soles flat, and putting each plant at a height."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from takeforge_maya.contacts.detect import TRUST_IN_HEIGHT
from takeforge_maya.contacts.tracks import BALL, HEEL, LimbTrack
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, Ints, dot, unit
from takeforge_maya.maths.filters import fit_curve
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.contact import Phase
from takeforge_maya.planting.ankle_method import window_weights
from takeforge_maya.planting.settings import FootTarget, LockPlan

_EXACT = 1e8  # a weight that leaves a fit no say
_LEVEL_FADE_S = 0.05
_RAMP_RISE = 0.08  # leg lengths from one plant of a foot to its next
_MIDDLE = 1 / 6  # of a plant, on either side of its centre: levelled even if the foot never comes to rest


def levelled(track: LimbTrack, pivots: Ints, turn: Floats, plan: LockPlan) -> Floats:
    """The turn, followed by the least one that lays the sole flat: that adds no yaw."""
    tilts = quaternions.to_rotvec(
        quaternions.between(quaternions.rotate(turn, track.sole_ups), _ground_ups(track, pivots, plan))
    )
    if plan.settings.method == "ankle":
        tilts *= window_weights(pivots, plan)[:, None]
    else:
        plants = Runs.of(pivots > 0)
        from_centre = abs(np.arange(len(pivots)) - plants.spread((plants.starts + plants.stops - 1) / 2))
        flat = (pivots == Phase.FLAT) | ((pivots > 0) & (from_centre <= plants.spread(plants.lengths * _MIDDLE)))
        fade = max(_LEVEL_FADE_S * plan.fps, plan.settings.blend_frames / 4)
        weights = np.where(flat, _EXACT, fade**-4)
        tilts = (
            fit_curve(tilts * flat[:, None], weights, step_weights=2 / fade**2, stiffness=1.0) * plan.freedom[:, None]
        )
    return quaternions.multiply(quaternions.from_rotvec(tilts), turn)


def _ground_ups(track: LimbTrack, pivots: Ints, plan: LockPlan) -> Floats:
    """Straight up, or per frame on a ramp. Plants climb on stairs too, but only on a ramp do the soles lean."""
    plants, trust = Runs.of(pivots > 0), TRUST_IN_HEIGHT[pivots, None]
    if len(plants.starts) < 2 or plan.settings.plant_height_cm is not None:
        return UP
    strides = np.gradient(plants.mean(plan.on_ground(track.points[BALL]), trust), axis=0)
    along = unit(strides)
    normals, soles = unit(UP - along * along[:, 1:2]), plants.mean(track.sole_ups, trust)
    on_ramp = (abs(strides[:, 1]) > _RAMP_RISE * track.leg.length_cm) & (dot(soles, normals) > soles[:, 1])
    return UP + plants.spread((normals - UP) * on_ramp[:, None])


def plant_lifts(target: FootTarget, plan: LockPlan) -> Floats:
    """(frames,): how much higher the foot must be for each plant to be at the height asked for, or else at its own.

    A swing carries the lift of the plant before it over into that of the plant after it.
    """
    track, down = target.track, target.pivots > 0
    if not down.any():
        return np.zeros(len(down))
    ball = track.points[BALL] + target.offset
    heel = ball + quaternions.rotate(target.turn, track.points[HEEL] - track.points[BALL])
    heights = np.minimum(heel[:, 1], ball[:, 1] - track.leg.sole.ball_height_cm)
    wanted = track.sole_heights if plan.settings.plant_height_cm is None else plan.settings.plant_height_cm
    wanted = wanted[track.leg.name] if isinstance(wanted, Mapping) else wanted
    plants = Runs.of(down)
    lifts = plants.spread(plants.mean(wanted - heights, TRUST_IN_HEIGHT[target.pivots]))
    return fit_curve(lifts, down * _EXACT, step_weights=1e-6, stiffness=1.0) * plan.freedom
