"""Where a take rests on its own ground: what has to be carried over to the set."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from takeforge_maya.contacts.floor import TRUST_IN_HEIGHT
from takeforge_maya.contacts.tracks import LimbTrack
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Bools, Floats, Ints, length
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.character import BALL, TOE
from takeforge_maya.model.contact import is_at_rest
from takeforge_maya.model.ground import GroundKind
from takeforge_maya.model.mesh_ground import at_heights
from takeforge_maya.motion.motion import Motion
from takeforge_maya.planting.level_soles import plant_normals

_SAME_SPOT_LEGS = 0.1  # a limb that comes down again within this keeps its foothold
_ON_THE_FLOOR_LEGS = 0.035  # plants this near the floor at 0 stand on it, and the gap is the shoe or the capture's own


@dataclass(frozen=True, eq=False)
class Pad:
    """A part of the body that can rest on the ground, through the rows of a take."""

    track: LimbTrack
    points: Floats  # (3, rows, 3): the back, the bearing middle and the tip of its underside
    phases: Ints
    rests: Runs  # one for each foothold
    rows: Ints  # (rests,): the firmest of each
    anchors: Floats  # (rests, 3): on the take's own ground, under the middle in that row
    normals: Floats  # (rests, 3): of that ground

    @cached_property
    def resting(self) -> Bools:
        return self.rests.spread(np.ones(len(self.rests), bool))

    @cached_property
    def rows_from_rest(self) -> Floats:
        rows = np.arange(self.rests.size, dtype=float)
        since = rows - np.maximum.accumulate(np.where(self.resting, rows, -np.inf))
        return np.minimum(since, np.minimum.accumulate(np.where(self.resting, rows, np.inf)[::-1])[::-1] - rows)

    def carried(self, values: Floats) -> Floats:
        """(rests, 3) values in every row. Between rests they change as the pad travels, never while it is still."""
        marks, held = self._travel[self.rests.edges - np.tile([0, 1], len(self.rests))], values.repeat(2, axis=0)
        return np.column_stack([np.interp(self._travel, marks, column) for column in held.T])

    def heights_over_own_ground(self, points: Floats) -> Floats:
        """Of (..., rows, 3) points. Between two steps of a climb that ground is unknown, and taken to be a ramp."""
        normals = self.carried(self.normals)
        return ((points - self.carried(self.anchors)) * normals).sum(axis=-1) / normals[:, 1]

    @cached_property
    def _travel(self) -> Floats:
        steps = length(np.diff(self.points[BALL], axis=0) * (HORIZONTAL + 0.2 * UP))  # a climb in place counts a little
        return np.append(0.0, np.cumsum(steps + 1e-6))


def pads_of(motion: Motion) -> Sequence[Pad]:
    """Those that ever rest."""
    pads = []
    for track in motion.tracks:
        phases = motion.contacts.phases(track.limb.name)
        if is_at_rest(phases).any():
            radii = np.array([probe.radius_cm for probe in track.limb.probes])
            points = track.points - radii[:, None, None] * UP
            normals = plant_normals(track, phases, track.points[BALL]) if climbs(motion) else UP
            pads.append(_pad(motion, track, points, phases, np.broadcast_to(normals, points[BALL].shape)))
    return pads


def climbs(motion: Motion) -> bool:
    return motion.ground.kind is GroundKind.TERRAIN


def _pad(motion: Motion, track: LimbTrack, points: Floats, phases: Ints, normals: Floats) -> Pad:
    rests = _joined_on_one_spot(Runs.of(is_at_rest(phases)), points[BALL], _SAME_SPOT_LEGS * motion.character.size_cm)
    rows = np.array([start + _firmest(phases[start:stop]) for start, stop in rests])
    if motion.ground.kind is GroundKind.LEVEL:
        floor = float(np.median(motion.heights_cm))
        levels = np.full(len(rests), floor * (abs(floor) > _ON_THE_FLOOR_LEGS * motion.character.size_cm))
    else:
        slopes = rests.spread(normals[rows] / normals[rows, 1:2])
        lowest = ((points[:TOE] - rests.spread(points[BALL, rows] * HORIZONTAL)) * slopes).sum(axis=-1).min(axis=0)
        levels = rests.mean(lowest, TRUST_IN_HEIGHT.take(phases))
    return Pad(track, points, phases, rests, rows, at_heights(points[BALL, rows], levels), normals[rows])


def _firmest(phases: Ints) -> int:
    firm = np.flatnonzero(phases == phases.max())
    return int(firm[len(firm) // 2])


def _joined_on_one_spot(rests: Runs, path: Floats, within_cm: float) -> Runs:
    edges: list[int] = []
    spot = path[0]
    for start, stop in rests:
        middle = (start + stop) // 2
        if (
            edges
            and max(length(path[middle] - spot), length((path[edges[-1] : middle + 1] - spot) * HORIZONTAL).max())
            < within_cm
        ):
            edges[-1] = stop
        else:
            edges += [start, stop]
            spot = path[middle]
    return Runs(np.array(edges), rests.size)
