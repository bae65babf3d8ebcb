"""Limbs by shape alone: mirrored pairs of branches, and the joints in them that really bend."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations, pairwise, takewhile

import numpy as np

from takeforge_maya.anatomy import names
from takeforge_maya.anatomy.samples import PoseSamples
from takeforge_maya.maths.arrays import Bools, dot, length, unit

Path = list[int]  # joints, each below the one before

_STRAIGHT = np.cos(np.radians(3.0))
_KINK = np.cos(np.radians(25.0))  # the most that one bone bends where a rig splits it in two
_RIGID = np.radians(3.0)
_MIRROR_TOLERANCE = 0.15
_LEAST_LIMB_SHARE = 0.25  # of the longest line of bones in the skeleton
_NO_LENGTH = 0.02  # of a path's length
_SAME_SPOT = 0.003  # of a leg's length
_LONGEST_BONE = 0.7  # of a path's length
_MOST_BRANCHES = 16  # of one joint, longest first


def mirrored_limbs(poses: PoseSamples) -> list[tuple[Path, Path]]:
    """Pairs of long branches of one joint that are alike in length, each followed to its furthest end."""
    skeleton = poses.skeleton
    bone = length(poses.take.translations[poses.frames]).mean(axis=0).tolist()
    reach = [0.0] * len(skeleton)
    furthest = [-1] * len(skeleton)
    for joint in reversed(range(len(skeleton))):
        parent = skeleton.parents[joint]
        if parent >= 0 and not names.is_helper(skeleton.names[joint]) and reach[joint] + bone[joint] > reach[parent]:
            reach[parent], furthest[parent] = reach[joint] + bone[joint], joint

    def follow(joint: int) -> Path:
        path = [joint]
        while furthest[path[-1]] >= 0:
            path.append(furthest[path[-1]])
        return path

    # A root bone's bone is as long as the character has travelled, so only joints with siblings set the scale.
    forks = [branches for branches in skeleton.children if len(branches) > 1]
    least = _LEAST_LIMB_SHARE * max((sorted(reach[joint] for joint in fork)[-2] for fork in forks), default=0.0)

    def long_paths(branches: Iterable[int]) -> list[Path]:
        long = sorted((joint for joint in branches if reach[joint] > least), key=lambda joint: -reach[joint])
        paths = [follow(joint) for joint in long[:_MOST_BRANCHES] if not names.is_helper(skeleton.names[joint])]
        return [path for path in paths if len(path) >= 3]

    def fan(path: Path) -> list[Path]:
        """The limbs that share the path's first bone, as a spider's legs share one anchor on each side."""
        limbs = long_paths(skeleton.children[path[0]])
        if len(limbs) < 2 or any(len(long_paths(skeleton.children[joint])) > 1 for limb in limbs for joint in limb):
            return []  # what branches again is a whole body
        return sorted(limbs, key=lambda limb: (names.sideless(skeleton.names[limb[0]]), limb[0]))

    pairs: list[tuple[Path, Path]] = []
    fanned: set[int] = set()
    for fork in forks:
        for one, other in _best_pairs(poses, long_paths(fork)) if fanned.isdisjoint(fork) else ():
            fans = fan(one), fan(other)
            if fans[0] and len(fans[0]) == len(fans[1]):
                fanned |= {path[0] for each in fans for path in each}
                pairs += zip(*fans, strict=True)
            else:
                pairs.append((one, other))
    return pairs


def last_in_place(poses: PoseSamples, line: Sequence[int], size: float) -> int:
    """Of a line of joints, the last that lies on the first. It carries the bone that they start together."""
    return [line[0], *takewhile(lambda joint: poses.distance(joint, line[0]) < _SAME_SPOT * size, line[1:])][-1]


def bending_joints(poses: PoseSamples, path: Path) -> Path:
    """A path without its twist joints and doubled joints. Its ends stay, and at least one joint between them."""
    skeleton = poses.skeleton
    lengths = poses.bone_lengths(path)
    inner = [
        joint
        for joint, bone in zip(path[1:-1], lengths[1:], strict=True)
        if bone > _NO_LENGTH * lengths.sum() and not names.is_twist(skeleton.names[joint])
    ]
    if len(inner) > 1:
        bends = are_hinges(poses, [path[0], *inner, path[-1]])
        knees = [joint for joint in inner if names.leg_part(skeleton.names[joint]) == "knee"]
        bent = sorted({*np.array(inner)[bends].tolist(), *knees[:1]})
        # In a pose that never moves, a straight knee shows only in that one of the limb's bones is too long.
        longest, top, end = max((poses.distance(*ends), *ends) for ends in pairwise([path[0], *bent, path[-1]]))
        middle = min(inner, key=lambda joint: abs(poses.distance(joint, top) - poses.distance(joint, end)))
        inner = sorted({middle, *bent}) if not bent or (not knees and longest > _LONGEST_BONE * lengths.sum()) else bent
    return [path[0], *inner, path[-1]]


def are_hinges(poses: PoseSamples, path: Path) -> Bools:
    """For each inner joint of a path, whether two bones meet there, and not two segments of one.

    Segments lie in line, or at a slight kink that never changes while their names say that they are one part.
    """
    bones = unit(poses.bones(path))
    cosines = dot(bones[:, 1:], bones[:, :-1])
    sharpest = cosines.min(axis=0)
    rigid = np.ptp(np.arccos(np.clip(cosines, -1, 1)), axis=0) < _RIGID
    parts = [names.leg_part(poses.skeleton.names[joint]) for joint in path[:-1]]
    one_part = np.array([part is not None and part == above for above, part in pairwise(parts)], dtype=bool)
    return (sharpest < _STRAIGHT) & ~(one_part & rigid & (sharpest > _KINK))


def are_alike(length: float, other: float) -> bool:
    """Whether two lengths could be those of a limb and its mirror image."""
    return abs(length - other) <= _MIRROR_TOLERANCE * max(length, other)


def _best_pairs(poses: PoseSamples, paths: list[Path]) -> list[tuple[Path, Path]]:
    """Each path in at most one pair, the closest matches first."""
    lengths = [poses.bone_lengths(path) for path in paths]
    matches = []
    for one, other in combinations(range(len(paths)), 2):
        if len(paths[one]) == len(paths[other]):
            mismatch = np.abs(lengths[one] - lengths[other]).sum() / lengths[one].sum()
            if mismatch < _MIRROR_TOLERANCE:
                matches.append((round(float(mismatch), 3), _asymmetry(poses, paths[one], paths[other]), one, other))
    pairs, taken = [], set[int]()
    for *_, one, other in sorted(matches):
        if taken.isdisjoint((one, other)):
            taken |= {one, other}
            pairs.append((paths[one], paths[other]))
    return pairs


def _asymmetry(poses: PoseSamples, path: Path, other: Path) -> float:
    """How far two sibling branches' offsets are from mirroring each other in one of their parent's axes."""
    offsets = poses.skeleton.rest.translations
    one, two = offsets[path[0]], offsets[other[0]]
    return float(min(length(one * mirror - two) for mirror in 1 - 2 * np.eye(3)))
