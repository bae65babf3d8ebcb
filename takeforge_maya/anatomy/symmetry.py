"""A skeleton's left and right: which joints are partners, and how the axes of one show in the other.

A take and its mirror image must get the same answer. So every angle comes from the rest pose, and a reference pose that
was found in the motion only chooses among plain swaps of axes.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product
from typing import NamedTuple

import numpy as np

from takeforge_maya.anatomy.names import side_of, sideless
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Bools, Floats, length, unit
from takeforge_maya.model.character import Character, ReferenceSource
from takeforge_maya.model.skeleton import Pose, Skeleton

_SAME_PLACE_SIZES = 0.05  # partners that mirror each other this closely stand symmetrically
_APART_SIZES = 0.02  # from the middle: a joint that is further may have a partner
_ASTRAY = math.radians(30.0)  # a bone that misses its mirror image by more hangs to one side, and shows no middle
_UNEQUAL = 0.3  # bones whose lengths differ by this share are not each other's image
_SQUARE = math.radians(3.0)  # bones that agree this well with a plain swap of axes were rigged that way
_EXACT = math.radians(0.5)  # and this well, need nothing more
_GUESS_WEIGHT = 0.01  # against the bones, so that it decides only what they leave open: the roll
_FLIPS = np.array(
    [
        flip
        for order in permutations(np.eye(3))
        for signs in product((1, -1), repeat=3)
        if np.linalg.det(flip := np.array(order) * signs) < 0
    ]
)


class Symmetry(NamedTuple):
    partners: tuple[int, ...]  # a joint of the middle is its own; -1 for one that is on one side only
    flips: Floats  # (joints, 3, 3): from a vector in the partner's frame to its mirror image in the joint's own


def reflection(normal: Floats) -> Floats:
    """(3, 3), in the plane through the origin that has this unit normal."""
    return np.eye(3) - 2 * np.outer(normal, normal)


def leftward(character: Character, pose: Pose) -> Floats:
    """The world direction from the body's right to its left in a pose. +X if nothing shows it."""
    skeleton = character.skeleton
    positions = skeleton.world(pose)[0]
    sides: dict[int, str | None] = {leg.hip: leg.side for leg in character.legs} or {
        joint: side_of(name) for joint, name in enumerate(skeleton.names)
    }
    left, right = ([joint for joint, own in sides.items() if own == side] for side in ("left", "right"))
    across = positions[left].mean(axis=0) - positions[right].mean(axis=0) if left and right else np.zeros(3)
    return unit(across) if length(across) > 1e-6 else np.array([1.0, 0.0, 0.0])


def find_symmetry(character: Character, pose: Pose, given: dict[int, Floats], has_bone: Bools) -> Symmetry:
    """From a rest pose that need not be symmetric, or even stand.

    `given` has the flips of the nodes above the body. `has_bone` says whose offset from its parent is a fixed bone.
    """
    skeleton = character.skeleton
    stands = character.reference_source in (ReferenceSource.REST_POSE, ReferenceSource.GIVEN) or not character.legs
    rest, upright = _View.of(character, pose), _View.of(character, pose if stands else character.reference_pose)
    partners = _partners(character, upright.positions, upright.positions @ upright.across)
    body = [joint for joint in skeleton.descendants(character.root) if partners[joint] not in (-1, joint)]
    gaps = length(rest.positions[body] - rest.positions[[partners[joint] for joint in body]] @ rest.across)
    is_lopsided = not stands or gaps.max(initial=0.0) > _SAME_PLACE_SIZES * character.size_cm
    flips, is_square = np.zeros((len(skeleton), 3, 3)), np.ones(len(skeleton) + 1, bool)
    for joint, (partner, parent) in enumerate(zip(partners, skeleton.parents, strict=True)):
        if joint in given:
            flips[joint] = given[joint]
        elif partner >= joint:
            above = None if parent < 0 or joint == character.root else flips[parent]
            guess, hint = (view.flip(joint, partner, above) for view in (rest, upright))
            bones = _Bones.of(skeleton, pose, partners, joint, has_bone).upright(hint, stands)
            square = _nearest_square(bones.fitted(hint), partner == joint)
            # Where the pose is lopsided, it misleads about a joint's roll. Most rigs only swap and negate axes.
            if bones.agree(square, _SQUARE) and (
                (is_lopsided and is_square[parent]) or np.abs(square - guess).max() < _EXACT
            ):
                flip = square if bones.agree(square, _EXACT) else bones.fitted(square)
            else:
                flip, is_square[[joint, partner]] = bones.fitted(guess), False
            flips[joint], flips[partner] = flip, flip.T
    return Symmetry(tuple(partners), flips)


class _View(NamedTuple):
    """A pose, as far as it shows the symmetry."""

    positions: Floats  # from the pelvis
    local: Floats  # (joints, 3, 3)
    world: Floats
    across: Floats  # the reflection in the body's middle plane

    @classmethod
    def of(cls, character: Character, pose: Pose) -> _View:
        positions, rotations = character.skeleton.world(pose)
        local, world = quaternions.to_matrix(pose.rotations), quaternions.to_matrix(rotations)
        return cls(positions - positions[character.pelvis], local, world, reflection(leftward(character, pose)))

    def flip(self, joint: int, partner: int, above: Floats | None) -> Floats:
        """The one under which this pose is symmetric, given the parent's."""
        if above is None:
            return self.world[joint].T @ self.across @ self.world[partner]
        return self.local[joint].T @ above @ self.local[partner]


class _Bones(NamedTuple):
    """A joint's offsets to its children, and those of its partner that they mirror."""

    own: Floats  # (n, 3)
    theirs: Floats
    is_paired: Bools  # else the bone is its own image
    is_middle: bool

    @classmethod
    def of(cls, skeleton: Skeleton, pose: Pose, partners: Sequence[int], joint: int, has_bone: Bools) -> _Bones:
        children = [
            child
            for child in skeleton.children[joint]
            if partners[child] >= 0 and has_bone[child] and has_bone[partners[child]]
        ]
        own, theirs = pose.translations[children], pose.translations[[partners[child] for child in children]]
        shows = np.abs(length(own) - length(theirs)) <= _UNEQUAL * np.maximum(length(own), length(theirs))
        is_paired = np.array([partners[child] != child for child in children], bool)
        return cls(own[shows], theirs[shows], is_paired[shows], partners[joint] == joint)

    def upright(self, hint: Floats, is_sure: bool) -> _Bones:
        """Without those of a joint of the middle that hang to one side. Pairs of bones overrule an unsure hint."""
        if not self.is_middle:
            return self
        if not is_sure:
            hint = _nearest_square(self._only(self.is_paired).fitted(hint), is_middle=True)
        agrees = length(unit(self.own) - unit(self.theirs) @ hint.T) < _ASTRAY
        return self._only(agrees if is_sure else agrees | self.is_paired)

    def _only(self, which: Bools) -> _Bones:
        return _Bones(self.own[which], self.theirs[which], self.is_paired[which], self.is_middle)

    def agree(self, flip: Floats, radians: float) -> bool:
        """A short bone may be off by as many centimetres as the longest."""
        misses = length(unit(self.own) - unit(self.theirs) @ flip.T) * length(self.own)
        return bool(misses.max(initial=0.0) <= radians * length(self.own).max(initial=0.0) + 1e-6)

    def fitted(self, guess: Floats) -> Floats:
        """The flip that takes their bones to its own, and is else nearest to the guess. This is Kabsch's method."""
        agreement = self.own.T @ self.theirs
        agreement += guess * max(_GUESS_WEIGHT * float(length(self.own) @ length(self.theirs)), 1e-6)
        if self.is_middle:
            return reflection(np.linalg.eigh(agreement + agreement.T)[1][:, 0])
        left, _, right = np.linalg.svd(agreement)
        return left * [1.0, 1.0, -np.linalg.det(left @ right)] @ right


def _nearest_square(flip: Floats, is_middle: bool) -> Floats:
    """Of those that only swap and negate axes. A joint of the middle needs one that is its own inverse."""
    flips = _FLIPS[np.trace(_FLIPS, axis1=1, axis2=2) == 1] if is_middle else _FLIPS
    return flips[np.einsum("nij,ij->n", flips, flip).argmax()]


def _partners(character: Character, positions: Floats, mirrored: Floats) -> list[int]:
    """Partners hang under partners. They are told by name, or else by build and place."""
    skeleton = character.skeleton
    builds = [0] * len(skeleton)
    for joint in reversed(range(len(skeleton))):
        builds[joint] = hash(tuple(sorted(builds[child] for child in skeleton.children[joint])))
    legs, near_cm = {leg.hip: leg.pair for leg in character.legs}, _APART_SIZES * character.size_cm

    def mismatch(joint: int, other: int, are_siblings: bool) -> tuple[int, float] | None:
        """The lower, the likelier. None if they cannot be partners."""
        names, gap = (skeleton.names[joint], skeleton.names[other]), float(length(positions[joint] - mirrored[other]))
        sides = {*map(side_of, names)}
        if legs.get(joint, 0) == legs.get(other, 1):
            return 0, gap
        if sideless(names[0]) == sideless(names[1]) and sides == {"left", "right"}:
            return 1, gap
        apart = float(length(positions - mirrored)[[joint, other]].min())
        is_alike = builds[joint] == builds[other]
        if not are_siblings:  # such as two hands, of which one holds a prop
            goes_on = bool(skeleton.children[joint] and skeleton.children[other])
            return (2, gap) if is_alike else (3, gap) if goes_on and gap < apart / 2 else None
        reach = float(length(positions - mirrored)[[joint, *skeleton.descendants(joint)]].max())
        return (2, gap) if is_alike and reach > 2 * near_cm and gap <= max(apart / 2, near_cm) else None

    partners = [-1] * len(skeleton)

    def pair(candidates: Iterator[tuple[int, int]], are_siblings: bool) -> None:
        ranked = [(rank, pair) for pair in candidates if (rank := mismatch(*pair, are_siblings))]
        for _, (joint, other) in sorted(ranked):
            if partners[joint] < 0 and partners[other] < 0:
                partners[joint], partners[other] = other, joint

    def pair_siblings(joints: Sequence[int]) -> None:
        pair(combinations(joints, 2), are_siblings=True)
        for joint in joints:
            partners[joint] = joint if partners[joint] < 0 else partners[joint]

    pair_siblings([joint for joint, parent in enumerate(skeleton.parents) if parent < 0])
    for joint, children in enumerate(skeleton.children):
        if partners[joint] == joint:
            pair_siblings(children)
        elif partners[joint] > joint:
            pair(product(children, skeleton.children[partners[joint]]), are_siblings=False)
    return partners
