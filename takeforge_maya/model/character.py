"""The parts of a skeleton that walk."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from takeforge_maya.maths.arrays import Floats
from takeforge_maya.model.skeleton import Pose


@dataclass(frozen=True, eq=False)
class Sole:
    """The underside of a flat foot, in its ankle joint's frame."""

    up: Floats  # the world's up while the foot is flat
    forward: Floats  # from heel to toe, level while the foot is flat
    heel: Floats  # on the ground
    ball: Floats  # the toe joint, or where one would be
    toe: Floats  # from the ball to the tip, on the ground; in the toe joint's frame if there is one
    ankle_height_cm: float  # above the ground while the foot is flat

    @property
    def ball_height_cm(self) -> float:
        """Above the ground while the foot is flat."""
        return self.ankle_height_cm + float(self.ball @ self.up)


@dataclass(frozen=True, eq=False)
class Limb:
    """A chain of any length, under its own parent. Twist joints within it are not listed, and ride along."""

    name: str  # left, right; with more legs also front_left, middle_right and so on
    chain: tuple[int, ...]  # hip, knee, any further bending joints, ankle
    toe: int | None  # the joint at the ball of the foot
    hinges: Floats  # (len(chain) - 2, 3): each inner joint's axis in its own frame; a positive turn folds it
    sole: Sole
    length_cm: float  # along the chain

    @property
    def hip(self) -> int:
        return self.chain[0]

    @property
    def knee(self) -> int:
        return self.chain[1]

    @property
    def ankle(self) -> int:
        return self.chain[-1]

    @property
    def joints(self) -> tuple[int, ...]:
        """The chain, and the toe if there is one."""
        return self.chain if self.toe is None else (*self.chain, self.toe)

    @property
    def side(self) -> str:
        """left or right."""
        return self.name.rpartition("_")[2]

    @property
    def pair(self) -> str:
        """front, middle, or nothing for the hind pair."""
        return self.name.rpartition("_")[0]


@dataclass(frozen=True, eq=False)
class Character:
    root: int  # carries the body: moving it moves every leg and the spine. A floor root lies above it
    pelvis: int  # where the hind legs meet; often the root itself
    legs: tuple[Limb, ...]
    stance: Pose  # upright, with flat feet at their `ankle_height_cm` over the floor, which is y = 0
    reference_source: str  # "rest pose", "T-pose frame", "motion" or "given"
    floor_source: str  # what gave the ankles' heights: "reference pose" or "foot shape"

    @cached_property
    def size_cm(self) -> float:
        """The mean over the legs: the yardstick of every threshold."""
        return sum(leg.length_cm for leg in self.legs) / len(self.legs)
