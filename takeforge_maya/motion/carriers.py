"""Which nodes to move a character by, in a take that may also hold props, IK helpers and other characters."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from takeforge_maya.anatomy.characters import other_characters
from takeforge_maya.anatomy.samples import PoseSamples, sample_poses
from takeforge_maya.maths.arrays import HORIZONTAL, Bools, length
from takeforge_maya.model.character import Character
from takeforge_maya.model.diff import moving_joints
from takeforge_maya.model.skeleton import Skeleton
from takeforge_maya.model.take import Take

_TRAVELS_SIZES = 0.2  # a body that stays within this has no travel to share


class Carriers(NamedTuple):
    own: tuple[int, ...]  # move this character: its hips or root bone, and any IK helpers or props beside it
    travellers: tuple[int, ...]  # those, and any other character that goes the same way: all that a lap moves on
    others: frozenset[int]  # the nodes of any other characters
    shared: frozenset[int]  # the nodes above another character, which could not move without it


def find_carriers(take: Take, character: Character) -> Carriers:
    poses, skeleton = sample_poses(take), take.skeleton
    others = other_characters(poses, [leg.chain for leg in character.legs]) if character.legs else frozenset()
    shared = frozenset(node for other in others for node in skeleton.ancestors(other)) - others
    follows = _followers(poses, character)
    travellers = _topmost(skeleton, follows)
    if not others:
        return Carriers(travellers, travellers, others, shared)
    follows[character.pelvis] = True  # its root may be shared
    follows[list(others | shared)] = False
    return Carriers(_topmost(skeleton, follows), travellers, others, shared)


def _followers(poses: PoseSamples, character: Character) -> Bools:
    """The nodes that travel with the body. If that stays put, it does not show them, and all that moves counts."""
    take, moves = poses.take, (poses.positions - poses.positions.mean(axis=0)) * HORIZONTAL
    body = moves[:, [character.root]]
    if length(np.ptp(body, axis=0))[0] < _TRAVELS_SIZES * character.size_cm:
        animated = moving_joints(take.rotations[poses.frames], take.translations[poses.frames])
        return np.isin(np.arange(moves.shape[1]), [character.root, *animated])
    return ((moves - body) ** 2).sum(axis=(0, 2)) < (body**2).sum() / 2


def _topmost(skeleton: Skeleton, chosen: Bools) -> tuple[int, ...]:
    carried = chosen.copy()
    for joint, parent in enumerate(skeleton.parents):
        carried[joint] |= parent >= 0 and carried[parent]
    return tuple(
        joint
        for joint, parent in enumerate(skeleton.parents)
        if chosen[joint] and not (parent >= 0 and carried[parent])
    )
