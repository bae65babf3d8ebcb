"""A skeleton's anatomy: its limbs, the points of them that can touch, and how it stands."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from takeforge_maya.maths.arrays import Floats, read_only
from takeforge_maya.model.skeleton import Pose, Skeleton

TYPICAL_LEG_CM = 85.0  # limits in centimetres are for a leg this long, and scale with the real one
SHOE_LEGS = 0.06  # how far over the sole a foot's lowest joint may lie
CLEAR_BEND = math.sin(math.radians(12.0))  # two bones that meet at this sine or more show which way their joint folds
HEEL, BALL, TOE = range(3)  # the probes of a leg


class LimbKind(Enum):
    LEG = "leg"
    ARM = "arm"


class SupportKind(Enum):
    HAND = "hand"
    KNEE = "knee"
    ELBOW = "elbow"
    SEAT = "seat"
    BACK = "back"  # or the chest, of someone who lies face down


SUPPORT_NAMES = ("left_hand", "right_hand", "left_knee", "right_knee", "left_elbow", "right_elbow", "seat", "back")


class ReferenceSource(Enum):
    """Where a reference pose came from. The values are what reports say."""

    GIVEN = "given"
    REST_POSE = "rest pose"
    T_POSE_FRAME = "T-pose frame"
    TARGET = "target"  # of a retarget, which is the same character
    MOTION = "motion"  # a guess


class FloorSource(Enum):
    """What gave the ankles' heights over the floor. The values are what reports say."""

    SKIN = "skin"
    REFERENCE_POSE = "reference pose"
    PROFILE = "profile"
    FOOT_SHAPE = "foot shape"  # a guess: the sole is put at the lowest joint


@dataclass(frozen=True, eq=False)
class Probe:
    """A point that can touch. It does when it is its radius from a surface."""

    name: str
    joint: int
    offset: Floats  # in the joint's frame
    radius_cm: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "offset", read_only(self.offset))


@dataclass(frozen=True, eq=False)
class Support:
    """A part of the body, other than a foot, that can bear weight."""

    name: str  # one of SUPPORT_NAMES: what its contacts have as their `limb`
    kind: SupportKind
    probes: tuple[Probe, ...]
    limb: str | None = None  # the name of the leg or arm that it is on


@dataclass(frozen=True, eq=False)
class Sole:
    """The underside of a flat foot, in its ankle joint's frame. An arm's is its palm, in the wrist's."""

    up: Floats  # the world's up while the foot is flat
    forward: Floats  # from heel to toe, level while the foot is flat
    heel: Floats  # on the ground
    ball: Floats  # the toe joint, or where one would be
    toe: Floats  # from the ball to the tip, on the ground; in the toe joint's frame if there is one
    ankle_height_cm: float  # above the ground while the foot is flat

    def __post_init__(self) -> None:
        for name in ("up", "forward", "heel", "ball", "toe"):
            object.__setattr__(self, name, read_only(getattr(self, name)))

    @property
    def ball_height_cm(self) -> float:
        """Above the ground while the foot is flat."""
        return self.ankle_height_cm + float(self.ball @ self.up)


@dataclass(frozen=True, eq=False)
class Limb:
    """A chain of any length, under its own parent. Twist joints within it are not listed, and ride along."""

    name: str  # left, right; with more legs also front_left, middle_right and so on. Arms: left_hand, right_hand
    chain: tuple[int, ...]  # hip, knee, any further bending joints, ankle; or shoulder, elbow, wrist
    toe: int | None  # the joint at the ball of the foot
    hinges: Floats  # (len(chain) - 2, 3): each inner joint's axis in its own frame; a positive turn folds it
    sole: Sole
    length_cm: float  # along the chain
    kind: LimbKind = LimbKind.LEG

    def __post_init__(self) -> None:
        object.__setattr__(self, "hinges", read_only(self.hinges))

    @cached_property
    def probes(self) -> tuple[Probe, ...]:
        """Heel, ball and toe tip. Of a hand: wrist, knuckles and fingertips."""
        if self.kind is LimbKind.ARM:
            radius = self.sole.ankle_height_cm
            return (
                Probe("wrist", self.ankle, self.sole.heel + radius * self.sole.up, radius),
                Probe("knuckles", self.ankle, self.sole.ball, radius),
                Probe("fingertips", self.ankle, self.sole.ball + self.sole.toe),
            )
        end, ball = self.joints[-1], self.sole.ball * (self.toe is None)
        return (
            Probe("heel", self.ankle, self.sole.heel),
            Probe("ball", end, ball, self.sole.ball_height_cm),
            Probe("toe", end, ball + self.sole.toe),
        )

    @property
    def label(self) -> str:
        return limb_label(self.name)

    @property
    def end_label(self) -> str:
        """For a message: "left foot", "right hand"."""
        return f"{self.label} foot" if self.kind is LimbKind.LEG else self.label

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
        return self.name.removesuffix("_hand").rpartition("_")[2]

    @property
    def pair(self) -> str:
        """front, middle, or nothing for the hind pair."""
        return self.name.removesuffix("_hand").rpartition("_")[0]


@dataclass(frozen=True, eq=False)
class Character:
    skeleton: Skeleton
    root: int  # carries the body: moving it moves every leg and the spine. A root bone lies above it
    pelvis: int  # where the hind legs meet; often the root itself
    limbs: tuple[Limb, ...]  # none if no legs were found. Only `Motion.whole_character` has arms and supports
    reference_pose: Pose  # upright, with flat feet at their `ankle_height_cm` over the floor, which is y = 0
    reference_source: ReferenceSource
    floor_source: FloorSource
    legless_size_cm: float = TYPICAL_LEG_CM  # what stands in for the leg length where there are no legs
    supports: tuple[Support, ...] = ()

    @cached_property
    def legs(self) -> tuple[Limb, ...]:
        return tuple(limb for limb in self.limbs if limb.kind is LimbKind.LEG)

    @cached_property
    def arms(self) -> tuple[Limb, ...]:
        return tuple(limb for limb in self.limbs if limb.kind is LimbKind.ARM)

    @cached_property
    def size_cm(self) -> float:
        """The mean length of the legs: the yardstick of every threshold."""
        return sum(leg.length_cm for leg in self.legs) / len(self.legs) if self.legs else self.legless_size_cm


def limb_label(name: str) -> str:
    """A limb's name for a message: "front left"."""
    return name.replace("_", " ")
