"""Limbs in the world, row by row."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from takeforge_maya.maths import kinematics, quaternions
from takeforge_maya.maths.arrays import Floats, Ints, read_only
from takeforge_maya.model.character import BALL, HEEL, TOE, Character, Limb, Probe, Support
from takeforge_maya.model.ground import Floor, Ground
from takeforge_maya.model.timeline import Timeline

HIP, KNEE, ANKLE = 0, 1, -1  # the joints of a leg's track


@dataclass(frozen=True, eq=False)
class LimbTrack:
    limb: Limb
    positions: Floats  # (joints, rows, 3): along the limb's chain
    rotations: Floats  # (joints, rows, 4)
    points: Floats  # (probes, rows, 3): for a foot HEEL, BALL and TOE
    end_rotations: Floats  # (rows, 4): of the toe joint, or of the ankle if there is none

    @cached_property
    def sole_heights(self) -> Floats:
        """(rows,): over the floor at 0."""
        return read_only(self.clearance(_FLOOR))

    @property
    def sole_ups(self) -> Floats:
        """(rows, 3): straight up while the foot is flat."""
        return quaternions.rotate(self.rotations[ANKLE], self.limb.sole.up)

    def clearance(self, ground: Ground) -> Floats:
        """(rows,): how far the sole is over a ground. Toe tips do not count: they are often modelled too long."""
        distances, probes = ground.closest(self.points[:TOE])[0], self.limb.probes
        return np.minimum(distances[HEEL] - probes[HEEL].radius_cm, distances[BALL] - probes[BALL].radius_cm)

    def in_rows(self, rows: Ints) -> LimbTrack:
        parts = (each.take(rows, axis=1) for each in (self.positions, self.rotations, self.points))
        positions, rotations, points = parts
        return LimbTrack(self.limb, positions, rotations, points, self.end_rotations[rows])


_FLOOR = Floor()


@dataclass(frozen=True, eq=False)
class Tracks:
    """A character's legs, or arms, along a timeline: what detection, measures and solvers all start from."""

    character: Character
    timeline: Timeline
    root: Floats  # (rows, 3)
    limbs: tuple[LimbTrack, ...]

    @property
    def fps(self) -> float:
        return self.timeline.fps

    def __iter__(self) -> Iterator[LimbTrack]:
        return iter(self.limbs)

    def __len__(self) -> int:
        return len(self.limbs)

    def __getitem__(self, index: int) -> LimbTrack:
        return self.limbs[index]


@dataclass(frozen=True, eq=False)
class SupportTrack:
    support: Support
    points: Floats  # (probes, rows, 3)

    def gaps(self, ground: Ground) -> Floats:
        """(probes, rows): from each probe's skin to a ground."""
        return ground.closest(self.points)[0] - np.array([[probe.radius_cm] for probe in self.support.probes])


class BodyTracks(NamedTuple):
    """All but the feet."""

    arms: Tracks
    supports: Mapping[str, SupportTrack]  # by name


def track_limbs(
    character: Character,
    timeline: Timeline,
    rotations: Floats,
    translations: Floats,
    limbs: Sequence[Limb] | None = None,
) -> Tracks:
    """Follow the legs, or these limbs, through local poses, which are given per frame."""
    limbs = character.legs if limbs is None else limbs
    joints = [joint for limb in limbs for joint in limb.joints]
    positions, turns = _world(character, timeline, rotations, translations, [*joints, character.root])
    tracks = []
    for limb in limbs:
        first = joints.index(limb.hip)
        chain, end = slice(first, first + len(limb.chain)), first + len(limb.joints) - 1
        points = _probe_points(limb.probes, joints, positions, turns)
        tracks.append(LimbTrack(limb, positions[chain], turns[chain], points, turns[end]))
    return Tracks(character, timeline, positions[-1], tuple(tracks))


def track_body(character: Character, timeline: Timeline, rotations: Floats, translations: Floats) -> BodyTracks:
    """Follow the arms and the supports of a character that has them."""
    joints = sorted({character.root, *(probe.joint for support in character.supports for probe in support.probes)})
    world = _world(character, timeline, rotations, translations, joints)
    supports = {
        each.name: SupportTrack(each, _probe_points(each.probes, joints, *world)) for each in character.supports
    }
    return BodyTracks(track_limbs(character, timeline, rotations, translations, character.arms), supports)


def _world(
    character: Character, timeline: Timeline, rotations: Floats, translations: Floats, joints: list[int]
) -> tuple[Floats, Floats]:
    """Positions (joints, rows, 3) and rotations (joints, rows, 4)."""
    parents = character.skeleton.parents
    positions, turns = kinematics.forward(parents, *timeline.lay_out_poses(parents, rotations, translations), joints)
    return positions.swapaxes(0, 1), turns.swapaxes(0, 1)


def _probe_points(probes: Sequence[Probe], joints: list[int], positions: Floats, turns: Floats) -> Floats:
    points = np.empty((len(probes), *positions.shape[1:]))
    for point, probe in zip(points, probes, strict=True):
        column = joints.index(probe.joint)
        np.add(positions[column], quaternions.rotate(turns[column], probe.offset), out=point)
    return points
