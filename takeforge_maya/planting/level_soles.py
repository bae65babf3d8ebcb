"""Laying soles flat, and putting each plant on the ground."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from takeforge_maya.contacts.floor import TRUST_IN_HEIGHT
from takeforge_maya.contacts.tracks import LimbTrack
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, Ints, dot, unit
from takeforge_maya.maths.core import kernels
from takeforge_maya.maths.filters import fit_curve
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.character import BALL
from takeforge_maya.model.contact import is_down, is_flat
from takeforge_maya.planting.settings import FootTarget, LockPlan

_EXACT = 1e8  # a weight so great that a fitted curve goes through its value
_LEVEL_FADE_S = 0.05
_RAMP_RISE_LEGS = 0.08  # from one plant of a foot to its next
_MIDDLE = 1 / 6  # of a plant, on either side of its centre: levelled even if the foot never comes to rest


def levelling_tilts(track: LimbTrack, phases: Ints, turn: Floats, plan: LockPlan) -> Floats:
    """(rows, 3), as axis times angle: the least rotations that lay the sole flat after `turn`. They add no yaw."""
    ups = quaternions.rotate(turn, track.sole_ups)
    return quaternions.to_rotvec(quaternions.between(ups, _ground_ups(track, phases, plan)))


def levelled(track: LimbTrack, phases: Ints, turn: Floats, plan: LockPlan) -> Floats:
    """The rotations, followed by those that lay the sole flat in the middle of each plant, and fade away from there."""
    plants = Runs.of(is_down(phases))
    from_centre = abs(np.arange(len(phases)) - plants.spread((plants.starts + plants.stops - 1) / 2))
    flat = is_flat(phases) | (is_down(phases) & (from_centre <= plants.spread(plants.lengths * _MIDDLE)))
    fade = max(_LEVEL_FADE_S * plan.fps, plan.settings.blend_frames / 4)
    tilts = levelling_tilts(track, phases, turn, plan) * flat[:, None]
    tilts = fit_curve(tilts, np.where(flat, _EXACT, fade**-4), step_weights=2 / fade**2, stiffness=1.0)
    return quaternions.multiply(quaternions.from_rotvec(tilts * plan.freedom[:, None]), turn)


def _ground_ups(track: LimbTrack, phases: Ints, plan: LockPlan) -> Floats:
    """The ground's normal: of the one that is given, or else of the take's own."""
    if plan.settings.ground is not None:
        return plan.settings.ground.under(track.limb.name).closest(track.points[BALL])[1]
    return plant_normals(track, phases, plan.on_ground(track.points[BALL]))


def plant_normals(track: LimbTrack, phases: Ints, path: Floats) -> Floats:
    """Of the take's own ground under a (rows, 3) path: up, but on a ramp, where plants climb and soles lean."""
    plants, trust = Runs.of(is_down(phases)), TRUST_IN_HEIGHT[phases, None]
    if len(plants) < 2:
        return UP
    strides = np.gradient(plants.mean(path, trust), axis=0)
    along = unit(strides)
    normals, soles = unit(UP - along * along[:, 1:2]), plants.mean(track.sole_ups, trust)
    on_ramp = (abs(strides[:, 1]) > _RAMP_RISE_LEGS * track.limb.length_cm) & (dot(soles, normals) > soles[:, 1])
    return UP + plants.spread((normals - UP) * on_ramp[:, None])


def at_plant_heights(target: FootTarget, plan: LockPlan) -> FootTarget:
    """The target, raised or lowered so that each plant is on the settings' ground, or else at its own height.

    A swing carries the lift of the plant before it over into that of the plant after it.
    """
    track, down, ground = target.track, is_down(target.phases), plan.settings.ground
    if not down.any():
        return target
    points = np.empty(track.points.shape)
    kernels.turn_about_ball(track.points, target.turn, points)
    aimed = replace(track, points=points + target.offset)
    gaps = aimed.sole_heights - track.sole_heights if ground is None else aimed.clearance(ground.under(track.limb.name))
    plants = Runs.of(down)
    lifts = plants.spread(plants.mean(-gaps, TRUST_IN_HEIGHT.take(target.phases)))
    lifts = fit_curve(lifts, down * _EXACT, step_weights=1e-6, stiffness=1.0) * plan.freedom
    return replace(target, offset=target.offset + np.outer(lifts, UP))
