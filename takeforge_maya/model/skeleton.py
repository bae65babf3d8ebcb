"""The joint hierarchy and its poses. Joints go by index, since names can repeat or be missing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import Enum
from functools import cached_property
from typing import Any

import numpy as np

from takeforge_maya.errors import RigError, TakeError, did_you_mean
from takeforge_maya.maths import kinematics
from takeforge_maya.maths.arrays import Floats, read_only
from takeforge_maya.model.skin import Skin

MAX_JOINTS = 10_000

_UNIT_TOLERANCE = 1e-6  # of a quaternion's squared length: what single precision leaves
_SHORTEST_QUATERNION, _LONGEST_QUATERNION = 0.5, 2.0  # numbers further from length 1 were never a rotation


def at_unit_length(rotations: Floats, place: Callable[..., str]) -> Floats:
    """The (..., 4) quaternions themselves if all have length 1, else a normalised copy.

    Raises TakeError for one that is far off or not finite. `place` words its indices for the message.
    """
    squares = np.einsum("...i,...i->...", rotations, rotations)
    if squares.min(initial=1.0) >= 1 - _UNIT_TOLERANCE and squares.max(initial=1.0) <= 1 + _UNIT_TOLERANCE:
        return rotations
    lengths = np.sqrt(squares)
    if len(wrong := np.argwhere(~((lengths >= _SHORTEST_QUATERNION) & (lengths <= _LONGEST_QUATERNION)))):
        size = lengths[tuple(wrong[0])]
        if not np.isfinite(rotations[tuple(wrong[0])]).all():
            raise TakeError(f"{place(*wrong[0])} has a rotation that is not finite. Mend that key.")
        raise TakeError(f"{place(*wrong[0])} has a rotation of length {size:.3g}. Give unit quaternions, as x y z w.")
    return read_only(rotations / lengths[..., None])


class RestSource(str, Enum):
    """What a file or a scene offered as the rest pose. The values are what reports say."""

    BIND_POSE = "bind pose"
    SKIN_CLUSTER = "skin cluster"
    REST_POSE = "rest pose"
    CURRENT_POSE = "current pose"
    DEFAULT_POSE = "default pose"  # the joints' own values, beside their animation
    ZERO_ROTATION = "zero rotation"  # only the bones' offsets: nobody posed it

    @property
    def is_bound(self) -> bool:
        """Whether a skin was bound in this pose, so that someone has seen the character stand in it."""
        return self in (RestSource.BIND_POSE, RestSource.SKIN_CLUSTER)

    @classmethod
    def of_unbound(cls, pose: Pose) -> RestSource:
        """The same answer in every format, for a skeleton without a skin."""
        return cls.DEFAULT_POSE if np.abs(pose.rotations[:, :3]).max() > _UNIT_TOLERANCE else cls.ZERO_ROTATION


@dataclass(frozen=True, eq=False)
class Pose:
    """One local transform per joint: a joint's frame is its parent's, translated and then rotated."""

    rotations: Floats  # (joints, 4)
    translations: Floats  # (joints, 3)

    def __post_init__(self) -> None:
        object.__setattr__(self, "rotations", read_only(self.rotations))
        object.__setattr__(self, "translations", read_only(self.translations))
        count = len(self.rotations)
        if self.rotations.shape != (count, 4) or self.translations.shape != (count, 3):
            raise TakeError(f"A pose cannot have shapes {self.rotations.shape} and {self.translations.shape}.")
        if not (np.isfinite(self.rotations).all() and np.isfinite(self.translations).all()):
            raise TakeError("A pose holds numbers that are not finite. Export the skeleton again.")
        object.__setattr__(self, "rotations", at_unit_length(self.rotations, lambda joint: f"Joint #{joint} of a pose"))


@dataclass(frozen=True, eq=False)
class Roles:
    """What a file or a user says about the joints. Analysis works out whatever is left unsaid."""

    legs: Mapping[str, tuple[int, ...]] = field(default_factory=dict)  # leg name: its joints from hip to ankle
    toes: Mapping[str, int] = field(default_factory=dict)  # leg name: the joint at the ball of its foot
    root: int | None = None  # the joint that carries the body
    humanoid: Mapping[str, int] = field(default_factory=dict)  # VRM 1.0 bone name ("leftUpperLeg"): joint
    sole_height_cm: float | None = None  # from the underside of a flat foot up to its ankle
    arm_spread_degrees: float = 0.0  # how much further from the body a retarget holds the arms
    offsets_degrees: Mapping[int, tuple[float, ...]] = field(default_factory=dict)  # what a retarget adds: x, y, z
    keeps_leg_bend: bool | None = None  # whether a retarget leaves the legs their standing bend
    follows: Mapping[int, int] = field(default_factory=dict)  # a detached joint: the one that carries it

    def renumbered(self, place: Callable[[int], int]) -> Roles:
        """The same, for a skeleton in which each joint has another index."""
        return replace(
            self,
            legs={leg: tuple(map(place, chain)) for leg, chain in self.legs.items()},
            toes={leg: place(toe) for leg, toe in self.toes.items()},
            root=None if self.root is None else place(self.root),
            humanoid={bone: place(joint) for bone, joint in self.humanoid.items()},
            offsets_degrees={place(joint): angles for joint, angles in self.offsets_degrees.items()},
            follows={place(joint): place(carrier) for joint, carrier in self.follows.items()},
        )


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Every node that places a joint, parents first. Groups above and between the joints are nodes too."""

    names: tuple[str, ...]
    parents: tuple[int, ...]  # -1 for a top node
    rest: Pose  # the bind pose, which no tool changes
    rest_source: RestSource = RestSource.REST_POSE
    reference_pose: Pose | None = None  # a standing reference that the user chose over the rest pose
    tips: Mapping[int, Floats] = field(default_factory=dict)  # where a last bone ends, in its joint's frame
    groups: frozenset[int] = frozenset()  # nodes that are not joints
    fixed: Mapping[int, str] = field(default_factory=dict)  # joints that no tool may change, each with the reason
    roles: Roles = field(default_factory=Roles)
    source_nodes: tuple[int, ...] = ()  # per node, its index when the take was read; -1 for one added since
    skin: Skin | None = None  # the meshes that it carries, which are read only when asked for
    fixed_by_clip: frozenset[int] = frozenset()  # those of `fixed` that only this clip's scale keys hold

    def __post_init__(self) -> None:
        count = len(self.names)
        object.__setattr__(self, "rest_source", RestSource(self.rest_source))
        object.__setattr__(self, "names", tuple(self.names))
        object.__setattr__(self, "parents", tuple(int(parent) for parent in self.parents))
        object.__setattr__(self, "source_nodes", tuple(self.source_nodes or range(count)))
        if not 0 < count <= MAX_JOINTS:
            raise TakeError(f"A skeleton needs from 1 to {MAX_JOINTS} joints, not {count}.")
        sizes = {len(self.parents), len(self.source_nodes), len(self.rest.rotations)}
        if sizes | {len((self.reference_pose or self.rest).rotations)} != {count}:
            raise TakeError(f"A skeleton of {count} joints needs a parent and a rest transform for each.")
        for joint, parent in enumerate(self.parents):
            if not -1 <= parent < joint:
                raise TakeError(f"Joint {self.label(joint)} must come after its parent.")

    def __len__(self) -> int:
        return len(self.names)

    @property
    def fingerprint(self) -> Fingerprint:
        """Equal for skeletons that are the same in every respect, such as those of one character's clips."""
        return Fingerprint(self._content, self)

    def for_new_clip(self) -> Skeleton:
        """Without what only the clip that was read forbids."""
        if not self.fixed_by_clip:
            return self
        fixed = {joint: reason for joint, reason in self.fixed.items() if joint not in self.fixed_by_clip}
        return replace(self, fixed=fixed, fixed_by_clip=frozenset())

    def with_clip_fixing(self, fixed: Mapping[int, str]) -> Skeleton:
        """A skeleton at rest, with the joints that are fixed in one of its clips."""
        return replace(self, fixed=fixed, fixed_by_clip=frozenset(fixed.keys() - self.fixed.keys()))

    @cached_property
    def _content(self) -> Hashable:
        return _hashable(self)

    @cached_property
    def children(self) -> tuple[tuple[int, ...], ...]:
        found: list[list[int]] = [[] for _ in self.names]
        for joint, parent in enumerate(self.parents):
            if parent >= 0:
                found[parent].append(joint)
        return tuple(map(tuple, found))

    def ancestors(self, joint: int) -> list[int]:
        """From the joint's parent up to its top node."""
        found = []
        while joint >= 0 and (joint := self.parents[joint]) >= 0:
            found.append(joint)
        return found

    def descendants(self, joint: int) -> list[int]:
        """All below the joint, nearest first."""
        found = list(self.children[joint])
        for below in found:
            found.extend(self.children[below])
        return found

    def line(self, top: int, joint: int) -> list[int]:
        """From just below `top` down to the joint."""
        return [each for each in kinematics.with_ancestors(self.parents, [joint]) if each > top]

    def common_ancestor(self, joints: Sequence[int]) -> int:
        """The lowest node that is, or is above, each of the joints; -1 if there is none."""
        lines = [set(kinematics.with_ancestors(self.parents, [joint])) for joint in joints]
        return max(set.intersection(*lines), default=-1)

    def are_joined(self, joint: int, other: int) -> bool:
        """Whether a joint, and not just a group, is at or above both."""
        fork = self.common_ancestor([joint, other])
        return fork >= 0 and fork not in self.groups

    def label(self, joint: int) -> str:
        """What to call a joint so that `index` finds it again: its name, or "#7" if that is missing or shared."""
        return self._labels[joint]

    @cached_property
    def _labels(self) -> tuple[str, ...]:
        counts = Counter(self.names)
        return tuple(name if name and counts[name] == 1 else f"#{joint}" for joint, name in enumerate(self.names))

    def index(self, label: str) -> int:
        """The joint that a user means: by name, by name without namespace or case, or by "#index"."""
        if label[:1] == "#" and label[1:].isdecimal() and int(label[1:]) < len(self):
            return int(label[1:])
        matches = [joint for joint, name in enumerate(self.names) if name == label] or [
            joint for joint, name in enumerate(self.names) if bare_name(name) == bare_name(label)
        ]
        if not matches:
            raise RigError(f"There is no joint '{label}'.{did_you_mean(label, self.names)}")
        if len(matches) > 1:
            choices = ", ".join(self.label(joint) for joint in matches)
            raise RigError(f"Several joints answer to '{label}'. Name one of: {choices}.")
        return matches[0]

    def world(self, pose: Pose) -> tuple[Floats, Floats]:
        """A pose's world positions (joints, 3) and rotations (joints, 4)."""
        positions, rotations = kinematics.forward(self.parents, pose.rotations[None], pose.translations[None])
        return positions[0], rotations[0]


@dataclass(frozen=True)
class Fingerprint:
    """A skeleton as the key of a cache."""

    content: Hashable
    skeleton: Skeleton = field(compare=False)


def _hashable(value: Any) -> Hashable:
    if isinstance(value, np.ndarray):
        return value.tobytes()
    if isinstance(value, Skeleton | Pose | Roles):
        return tuple(_hashable(getattr(value, each.name)) for each in fields(value))
    if isinstance(value, Mapping):
        return tuple((key, _hashable(item)) for key, item in value.items())
    return value


def bare_name(name: str) -> str:
    """Without its path, namespace or case."""
    return name.rpartition("|")[2].rpartition(":")[2].strip().casefold()
