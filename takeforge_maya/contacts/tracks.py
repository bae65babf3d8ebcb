"""Limbs in the world, row by row."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from takeforge_maya.maths import kinematics, quaternions
from takeforge_maya.maths.arrays import Floats, Ints, read_only
from takeforge_maya.model.character import BALL, HEEL, TOE, Character, Limb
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
    """A character's legs along a timeline, in their order: what detection, measures and solvers all start from."""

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


def track_limbs(character: Character, timeline: Timeline, rotations: Floats, translations: Floats) -> Tracks:
    """Follow the legs through local poses, which are given per frame."""
    joints, parents = [joint for leg in character.legs for joint in leg.joints], character.skeleton.parents
    poses = timeline.lay_out_poses(parents, rotations, translations)
    world = kinematics.forward(parents, *poses, [*joints, character.root])
    positions, turns = (values.swapaxes(0, 1) for values in world)
    tracks = []
    for leg in character.legs:
        first = joints.index(leg.hip)
        chain, end = slice(first, first + len(leg.chain)), first + len(leg.joints) - 1
        points = np.empty((len(leg.probes), *positions.shape[1:]))
        for point, probe in zip(points, leg.probes, strict=True):
            column = joints.index(probe.joint)
            np.add(positions[column], quaternions.rotate(turns[column], probe.offset), out=point)
        tracks.append(LimbTrack(leg, positions[chain], turns[chain], points, turns[end]))
    return Tracks(character, timeline, positions[-1], tuple(tracks))
