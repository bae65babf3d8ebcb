"""Where a take rests on its own ground: what has to be carried over to the set."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from takeforge_maya.anatomy.samples import world_at
from takeforge_maya.contacts.floor import TRUST_IN_HEIGHT, UNEVEN_LEGS
from takeforge_maya.contacts.tracks import LimbTrack, SupportTrack
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Bools, Floats, Ints, length
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.character import BALL, SHOE_LEGS, TOE, FloorSource
from takeforge_maya.model.contact import Phase, is_at_rest
from takeforge_maya.model.ground import Floor, GroundKind
from takeforge_maya.model.mesh_ground import at_heights
from takeforge_maya.motion.motion import Motion
from takeforge_maya.planting.level_soles import plant_normals

_GROUNDED_LEGS = 0.12
_LOW_LEGS = 0.25  # for a joint, which lies under the skin
_GLANCE_S = 0.1
_SAME_SPOT_LEGS = 0.1  # a limb that comes down again within this keeps its foothold
_ON_THE_FLOOR_LEGS = 0.035  # plants this near the floor at 0 stand on it, and the gap is the shoe or the capture's own


@dataclass(frozen=True, eq=False)
class Pad:
    """A foot or a hand, through the rows of a take."""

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
        anchors, normals = self.own_ground
        return np.einsum("...i,...i->...", points - anchors, normals / normals[:, 1:2])

    @cached_property
    def own_ground(self) -> tuple[Floats, Floats]:
        """The anchors and normals in every row."""
        return self.carried(self.anchors), self.carried(self.normals)

    @cached_property
    def _travel(self) -> Floats:
        steps = length(np.diff(self.points[BALL], axis=0) * (HORIZONTAL + 0.2 * UP))  # a climb in place counts a little
        return np.append(0.0, np.cumsum(steps + 1e-6))


class Grounded(NamedTuple):
    """A hand, a knee or the like that comes to the take's own ground."""

    track: SupportTrack
    rows: Bools


def grounded_supports(motion: Motion) -> list[Grounded]:
    tracks = motion.body_tracks.supports.values() if _comes_low(motion) else ()
    return [Grounded(track, rows) for track in tracks if (rows := _grounded_rows(motion, track)).any()]


def _comes_low(motion: Motion) -> bool:
    """Whether anything above the ankles nears the floor. Most takes are spared the search for other contacts."""
    character, timeline = motion.character, motion.timeline
    above = {character.root}
    for joint, parent in enumerate(character.skeleton.parents):
        if parent in above and all(joint not in leg.chain[2:] and parent != leg.knee for leg in character.legs):
            above.add(joint)
    rows = np.arange(0, timeline.rows, max(round(_GLANCE_S * motion.fps), 1))
    points = world_at(motion.take, rows + timeline.first_frame)[0][:, sorted(above)]
    return bool(motion.ground.closest(points.swapaxes(0, 1), rows)[0].min() < _LOW_LEGS * character.size_cm)


def pads_of(motion: Motion, low: Sequence[Grounded]) -> Sequence[Pad]:
    """The feet and hands that ever rest."""
    pads = []
    for track in motion.tracks:
        phases = motion.contacts.phases(track.limb.name)
        if is_at_rest(phases).any():
            points = _underside(track)
            normals = plant_normals(track, phases, track.points[BALL]) if climbs(motion) else UP
            pads.append(_pad(motion, track, points, phases, np.broadcast_to(normals, points[BALL].shape)))
    for hand, rows in low:
        for track in (arm for arm in motion.body_tracks.arms if arm.limb.name == hand.support.name):
            points, phases = _underside(track), rows * np.uint8(Phase.FLAT)
            pads.append(_pad(motion, track, points, phases, np.broadcast_to(UP, points[BALL].shape)))
    return pads


def _grounded_rows(motion: Motion, track: SupportTrack) -> Bools:
    """Where a hand, a knee or the like rests on the take's own ground, not on a chair. A trunk may also slide."""
    gaps = track.gaps(motion.ground).min(axis=0) / motion.character.size_cm
    rests = Runs.of(is_at_rest(motion.body_contacts.phases(track.support.name)))
    grounded = rests.spread(rests.min(gaps) < _GROUNDED_LEGS)
    return grounded if track.support.limb else grounded | (gaps < _GROUNDED_LEGS / 2)


def own_floor(motion: Motion, points: Floats) -> Floats:
    """(rows,): the height of the take's own floor under (rows, 3) points."""
    if not _is_level(motion):
        return points[:, 1] - motion.ground.closest(points)[0]
    height = float(np.median(motion.heights_cm))
    if not _is_floor_zero(motion, height) and _comes_low(motion):  # the feet of a crawl may not be what is lowest
        gaps = (track.gaps(Floor()).min() for track in motion.body_tracks.supports.values())
        height = min(height, float(min(gaps, default=height)))
    return np.full(len(points), 0.0 if _is_floor_zero(motion, height) else height)


def _is_floor_zero(motion: Motion, height_cm: float) -> bool:
    shoe = SHOE_LEGS * (motion.character.floor_source is FloorSource.FOOT_SHAPE)  # the sole may really be lower
    return -_ON_THE_FLOOR_LEGS <= height_cm / motion.character.size_cm <= _ON_THE_FLOOR_LEGS + shoe


def _is_level(motion: Motion) -> bool:
    """The feet of someone who lies or kneels rest on other parts than their soles, and so seem to be on a low step."""
    if not motion.contacts:
        return False
    is_low = np.ptp(motion.heights_cm) <= UNEVEN_LEGS * motion.character.size_cm
    return motion.ground.kind is GroundKind.LEVEL or bool(is_low and _comes_low(motion))


def _underside(track: LimbTrack) -> Floats:
    return track.points - np.array([probe.radius_cm for probe in track.limb.probes])[:, None, None] * UP


def climbs(motion: Motion) -> bool:
    return motion.ground.kind is GroundKind.TERRAIN and not _is_level(motion)


def _pad(motion: Motion, track: LimbTrack, points: Floats, phases: Ints, normals: Floats) -> Pad:
    rests = _joined_on_one_spot(Runs.of(is_at_rest(phases)), points[BALL], _SAME_SPOT_LEGS * motion.character.size_cm)
    rows = np.array([start + _firmest(phases[start:stop]) for start, stop in rests])
    if _is_level(motion):
        levels = own_floor(motion, points[BALL])[rows]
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
