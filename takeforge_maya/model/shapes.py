"""A character's body, part by part, at a size that does not depend on its mesh's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, Ints, floats, indices, length
from takeforge_maya.maths.core import kernels
from takeforge_maya.maths.radial import RadialSurface

FLOOR = "floor"  # in a pair of parts: the plane y = 0
TRUNK, HEAD = "trunk", "head"

World = tuple[Floats, Floats]  # positions (frames, joints, 3) and rotations (frames, joints, 4) of every joint

TYPICAL_HEIGHT_CM = 170.0  # limits in centimetres are for a body this tall, and scale with the real one

_PATCH_CM = 1.7  # points this near to being the nearest share in a gap's place


class ShapeSource(Enum):
    """The values are what reports say."""

    SKIN = "skin"
    PROPORTIONS = "proportions"


class SkinPoints(NamedTuple):
    """Points of the skin, each (points, influences), strongest first."""

    joints: Ints
    places: Floats  # (..., 3), in each joint's frame
    weights: Floats

    def posed(self, positions: Floats, rotations: Floats) -> Floats:
        """(..., points, 3) in the world, from the (..., joints, n) transforms of every joint."""
        moved = positions[..., self.joints, :] + quaternions.rotate(rotations[..., self.joints, :], self.places)
        return (moved * self.weights[..., None]).sum(axis=-2)


@dataclass(frozen=True, eq=False)
class BodyPart:
    """Its outer surface is carried by one joint, or, like a trunk's, bends with several that lie along its axis."""

    name: str  # trunk, head, or a limb's name and a bone: left thigh, shin, foot, upper arm, forearm, hand
    points: SkinPoints  # its extremes, and some in between
    surface: RadialSurface
    carriers: tuple[int, ...]
    origins: Floats  # (carriers, 3): the surface's origin in each one's frame
    axes: Floats  # (carriers, 4): and its axes. Z runs along the part, and X to its front, or out of a palm
    stations: Floats  # (carriers,): the Z at which each one alone holds the surface

    @property
    def joint(self) -> int:
        return self.carriers[0]

    def from_world(self, points: Floats, world: World) -> Floats:
        """A (frames, 3) track in the surface's space."""
        origins, axes = self._frames(world)
        seen = quaternions.rotate(quaternions.inverse(axes), points[:, None] - origins)
        local = seen[:, 0]
        for row in range(1, len(self.carriers)):
            low, high = self.stations[row - 1 : row + 1]
            local = local + np.clip((local[:, 2:] - low) / (high - low), 0, 1) * (seen[:, row] - local)
        return local

    def to_world(self, local: Floats, world: World) -> tuple[Floats, Floats, Ints]:
        """A (frames, 3) track of the surface's space in the world, and there the surface's axes and its carrier."""
        origins, axes = self._frames(world)
        shares = np.array([np.interp(local[:, 2], self.stations, row) for row in np.eye(len(self.carriers))]).T
        points = (shares[..., None] * (origins + quaternions.rotate(axes, local[:, None]))).sum(axis=1)
        rows = shares.argmax(axis=1)
        return points, axes[np.arange(len(rows)), rows], np.array(self.carriers)[rows]

    def _frames(self, world: World) -> tuple[Floats, Floats]:
        positions, rotations = (each[:, self.carriers] for each in world)
        return positions + quaternions.rotate(rotations, self.origins), quaternions.multiply(rotations, self.axes)


@dataclass(frozen=True, eq=False)
class Palm:
    """In its wrist joint's frame."""

    joint: int
    centre: Floats  # within the hand
    normal: Floats  # out of the palm
    along: Floats  # towards the fingers
    radius_cm: float  # from the centre to a floor that the palm lies flat on
    length_cm: float  # from the wrist to the fingertips


class Gaps(NamedTuple):
    """Each (frames, pairs, ...)."""

    cm: Floats  # from the first part to the second; negative inside it
    points: Floats  # where on the first part
    normals: Floats  # the way that this point would move to widen the gap
    carriers: Ints  # the joint that holds the second part there; -1 for the floor


@dataclass(frozen=True, eq=False)
class Shapes:
    parts: Mapping[str, BodyPart]
    palms: Mapping[str, Palm]  # by side
    source: ShapeSource
    height_cm: float  # standing: the yardstick of touch, since a toon's legs say little about its size

    @property
    def scale(self) -> float:
        """What a typical body's centimetre is on this one."""
        return self.height_cm / TYPICAL_HEIGHT_CM

    def radius_cm(self, joint: int, direction: Floats, part: str) -> float:
        """How far a part's skin reaches past one of its carriers, along a unit direction in that joint's frame.

        With the joint's height over the floor, that says if a knee, an elbow, the seat or the back lies on it.
        """
        own = self.parts[part]
        row = own.carriers.index(joint)
        nodes = own.origins[row] + quaternions.rotate(own.axes[row], own.surface.nodes.reshape(-1, 3))
        reaches = nodes @ direction
        aside = length(nodes - reaches[:, None] * direction)
        return float(reaches[aside <= max(own.surface.girth, aside.min())].max())

    def lowest_cm(self, world: World, parts: Sequence[str] | None = None) -> Floats:
        """(frames, parts): the height of each part's lowest skin. By default, of every part."""
        return self.gaps(world, [(part, FLOOR) for part in parts or self.parts], np.inf).cm

    def gaps(self, world: World, pairs: Sequence[tuple[str, str]], far_cm: Floats | float) -> Gaps:
        """How near pairs of parts come in each frame. A gap wider than `far_cm` may be given as that, with no place.

        `far_cm` may be (frames, pairs).
        A hand changes shape, so as a second part it is only its points, and the gap to it is never negative.
        """
        row_of = {name: row for row, name in enumerate(self.parts)} | {FLOOR: -1}
        shape = (len(world[0]), len(pairs))
        gaps = Gaps(np.empty(shape), np.zeros((*shape, 3)), np.zeros((*shape, 3)), np.full(shape, -1, dtype=np.intc))
        rows = indices([[row_of[part], row_of[other]] for part, other in pairs]).reshape(-1, 2)
        count, fars = len(self._packed[1]), np.full(shape, far_cm, dtype=float)
        scratch = map(np.empty, ((world[0].shape[1], 12), (count, 3), (count, 5), (len(self.parts), 4)))
        kernels.measure_gaps(*world, *self._packed, rows, fars, _PATCH_CM * self.scale, *scratch, *gaps)
        return gaps

    @cached_property
    def _packed(self) -> tuple[Floats, ...]:
        """All parts in single arrays, as `measure_gaps` describes them."""
        parts, hands = self.parts.values(), {palm.joint for palm in self.palms.values()}
        counts = [(len(part.points.joints), len(part.carriers)) for part in parts]
        joints, places, weights = map(np.concatenate, zip(*(part.points for part in parts), strict=True))
        return (
            indices(np.cumsum([(0, 0), *counts], axis=0)),
            indices(joints),
            floats(places),
            floats(weights),
            indices([joint for part in parts for joint in part.carriers]),
            np.vstack([np.column_stack([part.origins, part.axes, part.stations]) for part in parts]),
            floats([-1.0 if part.joint in hands else part.surface.axis_cm for part in parts]),
            floats([part.surface.table for part in parts]),
        )
