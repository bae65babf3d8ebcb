"""Choosing all footholds together: the cheapest way through a few dozen shifts of each, by dynamic programming."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from takeforge_maya.maths.arrays import HORIZONTAL, UP, Bools, Floats, Ints, cross, dot, length, unit
from takeforge_maya.maths.filters import widened
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.character import HEEL, TOE
from takeforge_maya.model.mesh_ground import MeshGround
from takeforge_maya.tools.terrain.footprints import Footprints, Stands, try_footprints
from takeforge_maya.tools.terrain.supports import Pad

# Each of these costs 1, and twice as much costs 4. A foot across an edge costs far more.
_SHIFT_LEGS = 0.2
_CLIMB_SHIFT_LEGS = 2.0  # on other stairs the shifts add up from step to step, and must be free to
_STRIDE_CHANGE_LEGS = 0.2
_RISE_CHANGE_LEGS = 0.25

_SHORT_SWING_LEGS, _SHORT_SWING_S = 0.5, 0.25  # a shorter swing has little room to change its foot's shift or height

_GOOD_ENOUGH = 0.25  # a foothold that costs less stays where it is, unless it makes way for a neighbour
_NEIGHBOURS = 2
_SPACING_LEGS = 0.025
_MOST_SHIFT_LEGS = 0.25
_MOST_CLIMB_SHIFT_LEGS = 2.0
_SIDEWAYS_LEGS = (-0.18, -0.1, -0.05, 0.05, 0.1, 0.18)
_TRAVEL_S = 0.5
_BATCH = 32  # rests that are tried at once, which bounds the memory


class PlacedPad(NamedTuple):
    """A pad with a foothold on the set for each of its rests."""

    pad: Pad
    places: Floats  # (rests, 3): where its anchors go
    normals: Floats  # (rests, 3)
    found: Bools  # false where there is no ground within a step, so that the foothold is in the air
    costs: Floats


def choose_footholds(
    ground: MeshGround, pads: Sequence[Pad], walked: Floats, fps: float, leg_cm: float, climbing: bool
) -> list[PlacedPad]:
    """`walked` is (rows, 3): the surface under the hips."""
    rows = np.concatenate([pad.rows for pad in pads])
    order = np.argsort(np.concatenate([pad.rests.starts for pad in pads]), kind="stable")
    prints, hips = Footprints.of(pads, fps, leg_cm).pick(order), walked[rows[order]]
    shifts = np.zeros((len(order), 3))
    stands = Stands(*(each[:, 0] for each in try_footprints(ground, prints, shifts[:, None], hips, leg_cm)))
    doubtful = np.full(len(order), True) if climbing else widened(stands.costs > _GOOD_ENOUGH, _NEIGHBOURS)
    lattice, axes = _lattice(climbing) * leg_cm, _axes(pads, walked, fps, leg_cm)[order]
    owners = np.repeat(np.arange(len(pads)), [len(pad.rests) for pad in pads])[order]
    ties = np.concatenate([_ties(pad, fps, leg_cm) for pad in pads])[order]
    for start, stop in Runs.of(doubtful):
        rests = np.arange(start, stop)
        tried = lattice @ axes[rests]
        batches = np.array_split(rests, -(-len(rests) // _BATCH))
        parts = (try_footprints(ground, prints.pick(each), tried[each - start], hips[each], leg_cm) for each in batches)
        options = Stands(*map(np.concatenate, zip(*parts, strict=True)))
        rises = np.where(np.isnan(options.heights), hips[rests, 1:2], options.heights) - prints.anchors[rests, 1:2]
        changes = tried / _STRIDE_CHANGE_LEGS + rises[..., None] * UP / _RISE_CHANGE_LEGS
        own = options.costs + (length(lattice) / ((_CLIMB_SHIFT_LEGS if climbing else _SHIFT_LEGS) * leg_cm)) ** 2
        chosen = np.arange(len(rests)), _cheapest_way(own, changes / leg_cm, owners[rests], ties[rests])
        shifts[rests] = tried[chosen]
        for whole, part in zip(stands, options, strict=True):
            whole[rests] = part[chosen]
    found, places = np.isfinite(stands.heights), prints.anchors + shifts
    places[:, 1] = np.where(found, stands.heights, hips[:, 1])
    by_pad = np.split(np.argsort(order), np.cumsum([len(pad.rests) for pad in pads])[:-1])
    normals = unit(UP - stands.slopes)
    return [
        PlacedPad(pad, places[own], normals[own], found[own], stands.costs[own])
        for pad, own in zip(pads, by_pad, strict=True)
    ]


def _lattice(climbing: bool) -> Floats:
    """(shifts, 2) in leg lengths: along the way, finely, and across it."""
    count = round((_MOST_CLIMB_SHIFT_LEGS if climbing else _MOST_SHIFT_LEGS) / _SPACING_LEGS)
    along = [(step * _SPACING_LEGS, 0.0) for step in range(-count, count + 1)]
    return np.array(along + [(step * 3 * _SPACING_LEGS, across) for step in range(-2, 3) for across in _SIDEWAYS_LEGS])


def _axes(pads: Sequence[Pad], walked: Floats, fps: float, leg_cm: float) -> Floats:
    """(rests, 2, 3): the way that the body travels, or else that the foot points; and across that."""
    reach, axes = round(_TRAVEL_S * fps), []
    for pad in pads:
        travel = walked[np.minimum(pad.rows + reach, len(walked) - 1)] - walked[np.maximum(pad.rows - reach, 0)]
        pointing = unit(pad.points[TOE, pad.rows] - pad.points[HEEL, pad.rows])
        along = unit((travel + _SPACING_LEGS * leg_cm * pointing) * HORIZONTAL)
        axes.append(np.stack([along, cross(UP, along)], axis=1))
    return np.concatenate(axes)


def _ties(pad: Pad, fps: float, leg_cm: float) -> Floats:
    """(rests,): how strongly each is tied to the same pad's rest before it."""
    lengths = np.maximum(length(np.diff(pad.anchors, axis=0)) / leg_cm, _SPACING_LEGS)
    seconds = (pad.rests.starts[1:] - pad.rests.stops[:-1] + 1) / fps
    return np.append(0.0, (_SHORT_SWING_LEGS / lengths) ** 2 + (_SHORT_SWING_S / seconds) ** 4)


def _cheapest_way(costs: Floats, changes: Floats, owners: Ints, ties: Floats) -> Ints:
    """One choice for each rest, by their own (rests, choices) costs and the squared distances between their changes.

    Each is compared with the rest before it, and by its tie with its owner's last one on the cheapest way there.
    """
    totals, came_from = costs[0], np.zeros(costs.shape, np.intp)
    latest = {owners[0]: changes[0]}
    for rest in range(1, len(costs)):
        ways = totals + _squared_distances(changes[rest], changes[rest - 1])
        if owners[rest] in latest:
            ways += ties[rest] * _squared_distances(changes[rest], latest[owners[rest]])
        came_from[rest] = ways.argmin(axis=1)
        totals = ways.min(axis=1) + costs[rest]
        latest = {owner: each[came_from[rest]] for owner, each in latest.items()} | {owners[rest]: changes[rest]}
    chosen = np.full(len(costs), totals.argmin())
    for rest in range(len(costs) - 1, 0, -1):
        chosen[rest - 1] = came_from[rest, chosen[rest]]
    return chosen


def _squared_distances(rows: Floats, columns: Floats) -> Floats:
    rows, columns = rows - rows[0], columns - rows[0]
    return dot(rows, rows)[:, None] + dot(columns, columns) - 2 * rows @ columns.T
