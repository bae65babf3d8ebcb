"""Telling apart the characters of a take that holds several."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from takeforge_maya.anatomy.legs import candidate_pairs
from takeforge_maya.anatomy.many_legs import Pair, are_on_two_bodies, share_a_pelvis
from takeforge_maya.anatomy.samples import PoseSamples
from takeforge_maya.errors import RigError
from takeforge_maya.maths.arrays import length
from takeforge_maya.model.skeleton import bare_name

_COPY_GAP_LEGS = 0.05  # legs that stay this near each other are copies of one pair, as in an IK/FK rig


def has_several_characters(poses: PoseSamples) -> bool:
    """Whether there are legs on more than one body."""
    return any(_are_separate(poses, *pairs) for pairs in combinations(_candidates(poses), 2))


def other_characters(poses: PoseSamples, legs: Pair) -> frozenset[int]:
    """The nodes of every character but the one with these legs. Nodes above both are of neither."""
    skeleton = poses.skeleton
    own = {joint for leg in legs for joint in (*skeleton.ancestors(leg[0]), *leg)}
    others: set[int] = set()
    for pair in _candidates(poses):
        if own.isdisjoint(pair[0] + pair[1]) and _are_separate(poses, legs[:2], pair):
            top = min({pair[0][0], *skeleton.ancestors(pair[0][0])} - own)
            others |= {top, *skeleton.descendants(top)}
    return frozenset(others)


def _candidates(poses: PoseSamples) -> list[Pair]:
    try:
        return candidate_pairs(poses)
    except RigError:
        return []


def _are_separate(poses: PoseSamples, pair: Pair, other: Pair) -> bool:
    skeleton, leg_length = poses.skeleton, poses.bone_lengths(pair[0]).sum()
    if share_a_pelvis(skeleton, pair, other):
        return False
    ankles = (poses.positions[:, [leg[-1] for leg in legs]].mean(axis=1) for legs in (pair, other))
    if length(np.subtract(*ankles)).max() < _COPY_GAP_LEGS * leg_length:
        return False
    return are_on_two_bodies(poses, pair, other) or _share_names(poses, pair, other)


def _share_names(poses: PoseSamples, pair: Pair, other: Pair) -> bool:
    """Two characters that keep their distance under one root still have the same joints, in two namespaces."""
    own, others = ({bare_name(poses.skeleton.names[joint]) for leg in legs for joint in leg} for legs in (pair, other))
    return own == others and "" not in own
