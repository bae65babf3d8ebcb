"""How well a foot would stand in a place: the plane that it would rest on, and what it would miss or hit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Floats, Ints, cross, length, unit
from takeforge_maya.model.character import HEEL, TOE
from takeforge_maya.model.mesh_ground import MeshGround, at_heights
from takeforge_maya.tools.terrain.supports import Pad

_HALF_WIDTH_LEGS = 0.04
_HEEL_MARGIN = 0.12  # of the way from heel to ball: a skeleton only hints at where a heel ends
_BEARING = np.repeat(
    [8.0, 8.0, 16.0, 3.0], 2
)  # how much it matters that heel, arch, ball and tip have ground under them
_AROUND_S = np.array([0.03, 0.06, 0.09, 0.12, 0.16, 0.2])  # before a rest and after it: the way in and out
_AROUND_WEIGHTS = np.tile([18.0, 12.0, 6.0, 3.0, 1.5, 0.7], 2)  # the nearer, the more sudden the lift over it
_CORNERS = [0, 1, -2, -1]  # of the outline, which are also tried as the rest begins and ends, since a foot may pivot
_WAY_WEIGHTS = np.append(np.full(2 * len(_CORNERS), 15.0), _AROUND_WEIGHTS)
_GAP_LEGS = 0.025  # a gap as large as this is a whole overhang, and ground as uneven as this has an edge in it
_IN_THE_WAY_LEGS = 0.1
_STEEPEST = 1.0  # rise over run. A steeper face is a riser or a wall
_CLIMB = 0.6  # rise over run, by which ground that is further from the hips may be higher or lower
_NO_GROUND_COST = 300.0
_SOLE = len(_BEARING)


class Footprints(NamedTuple):
    """Of each rest: points of the sole, and then of its way in and out."""

    anchors: Floats  # (rests, 3): on the take's own ground
    spots: Floats  # (rests, points, 3): level, from the anchor
    clearances: Floats  # (rests, points): how far each is over the take's own ground

    @classmethod
    def of(cls, pads: Sequence[Pad], fps: float, leg_cm: float) -> Footprints:
        points = np.concatenate([_points(pad, fps, leg_cm) for pad in pads])
        anchors, normals = (np.concatenate([getattr(pad, name) for pad in pads]) for name in ("anchors", "normals"))
        away = points - anchors[:, None]
        heights = (away * (normals / normals[:, 1:2])[:, None]).sum(axis=-1)
        return cls(anchors, away * HORIZONTAL, np.maximum(heights - heights[:, : _SOLE - 2].min(axis=1)[:, None], 0.0))

    def pick(self, rests: Ints) -> Footprints:
        return Footprints(*(each[rests] for each in self))


class Stands(NamedTuple):
    """For each rest and each shift of it."""

    heights: Floats  # of the plane, at the anchor; NaN where there is no ground within a step
    slopes: Floats  # (..., 3): its rise along x and z
    costs: Floats  # 0 on an even surface with a free way in and out


def try_footprints(ground: MeshGround, prints: Footprints, shifts: Floats, hips: Floats, leg_cm: float) -> Stands:
    """`shifts` is (rests, shifts, 3). `hips` is (rests, 3): on the surface that is being walked, under the body."""
    places = prints.anchors[:, None] + shifts
    leeway = (ground.step_cm + _CLIMB * length((places - hips[:, None]) * HORIZONTAL))[..., None]
    level, spots = hips[:, 1, None, None], prints.spots[:, None]
    heights, normals = ground.tree.under(at_heights(places[:, :, None] + spots, level + leeway))
    heights = np.where(heights > level - leeway, heights, -np.inf)
    slopes = _slopes(heights[..., :_SOLE], normals[..., :_SOLE, :], prints.spots[:, :_SOLE], leg_cm)
    over_plane = heights - slopes @ prints.spots.swapaxes(1, 2)
    needs = over_plane - prints.clearances[:, None]
    # What is in the air, such as a raised heel, cannot be what the foot stands on.
    bearing = _BEARING * np.maximum(1 - prints.clearances[:, None, :_SOLE] / (2 * _GAP_LEGS * leg_cm), 0.0)
    found = np.isfinite(planes := needs[..., :_SOLE].max(axis=-1))
    planes = np.where(found, planes, 0.0)[..., None]
    gaps = np.clip((planes - over_plane[..., :_SOLE]) / (_GAP_LEGS * leg_cm), 0.0, 1.0)
    in_the_way = np.clip((needs[..., _SOLE:] - planes) / (_IN_THE_WAY_LEGS * leg_cm), 0.0, 1.0)
    costs = (gaps**2 * bearing).sum(axis=-1) * (_BEARING.sum() / bearing.sum(axis=-1)) + in_the_way**2 @ _WAY_WEIGHTS
    return Stands(np.where(found, planes[..., 0], np.nan), slopes, np.where(found, costs, _NO_GROUND_COST))


def _slopes(heights: Floats, normals: Floats, spots: Floats, leg_cm: float) -> Floats:
    """The mean slope of the faces under a sole, so that treads are level. With no edge, it also fits the heights."""
    is_tread = np.isfinite(heights) & (normals[..., 1] > (1 + _STEEPEST**2) ** -0.5)
    mean = (is_tread[..., None, :] @ normals)[..., 0, :] + 1e-9 * UP
    slopes = -mean * HORIZONTAL / mean[..., 1:2]
    centred = spots - spots.mean(axis=1, keepdims=True)
    misfits = np.nan_to_num(heights, neginf=0.0) - slopes @ centred.swapaxes(1, 2)
    is_even = np.isfinite(heights).all(axis=-1) & (np.ptp(misfits, axis=-1) < 2 * _GAP_LEGS * leg_cm)
    fit = centred @ np.linalg.inv(centred.swapaxes(1, 2) @ centred + (_HALF_WIDTH_LEGS * leg_cm) ** 2 * np.eye(3))
    return slopes + (misfits @ fit) * is_even[..., None]


def sole_outline(pad: Pad, rows: Ints | slice, leg_cm: float) -> Floats:
    """(8, rows, 3): both edges of the heel, the arch, the ball and the tip."""
    (heel, ball, tip), sole = pad.points[:, rows], pad.track.limb.sole
    side = quaternions.rotate(pad.track.rotations[-1, rows], cross(sole.up, sole.forward))
    side = unit(side * HORIZONTAL) * (_HALF_WIDTH_LEGS * leg_cm)
    heel = heel - (ball - heel) * HORIZONTAL * _HEEL_MARGIN
    return np.array([point + edge for point in (heel, (heel + ball) / 2, ball, tip) for edge in (side, -side)])


def _points(pad: Pad, fps: float, leg_cm: float) -> Floats:
    steps = np.round(_AROUND_S * fps).astype(int)[:, None]
    around = np.r_[pad.rests.starts - steps, pad.rests.stops - 1 + steps].clip(0, pad.rests.size - 1)
    heels, tips = pad.points[HEEL, around], pad.points[TOE, around]
    middles = (pad.points[HEEL, pad.rows] + pad.points[TOE, pad.rows]) / 2
    heel_leads = length((heels - middles) * HORIZONTAL) > length((tips - middles) * HORIZONTAL)
    outermost = np.where(heel_leads[..., None], heels, tips)
    ends = (sole_outline(pad, rows, leg_cm)[_CORNERS] for rows in (pad.rests.starts, pad.rests.stops - 1))
    return np.concatenate([sole_outline(pad, pad.rows, leg_cm), *ends, outermost]).swapaxes(0, 1)
