"""Twist joints share out a bone's roll, so that the skin does not wring at the shoulder, hip, wrist or ankle."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from takeforge_maya.anatomy import names
from takeforge_maya.anatomy.humanoid import Humanoid
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, cross, floats, length, unit
from takeforge_maya.maths.core import kernels
from takeforge_maya.model.roles import SIDES, arm_roles, leg_roles
from takeforge_maya.posing.buffer import PoseBuffer
from takeforge_maya.tools.retarget.pairing import Pairing

_ON_THE_BONE = 0.005  # of its length: a joint within the chain that lies further off would move the limb by rolling
_AT_THE_JOINT = 0.02  # of a bone's length
_OF_A_LOWER_BONE = re.compile("fore|low|calf|shin", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class RollShare:
    """How a bone's roll is shared among its twist joints. No limb moves by it, and no hand or foot turns."""

    joints: list[int]  # the bone, its twist joints, and the joint at its end
    above: list[int]  # each one's parent, as a place in that list; -1 for the bone's
    axes: Floats  # (joints, 3): the bone's direction in each one's frame
    rest: Floats  # (joints, 4): local rotations that count as no roll
    weights: Floats  # (joints, 2): how much each one rolls, for the bone's roll and for its end's
    siblings: Mapping[int, tuple[Floats, Floats]]  # twist joints that share the bone's parent: offset and turn from it


def share_roll(poses: PoseBuffer, share: RollShare) -> None:
    """Roll the bone and its twist joints by their shares."""
    rotations, translations = poses.rotations, poses.translations
    # A sibling is rolled as if it were the bone's child, and then carried by the bone.
    for joint, (_, turn) in share.siblings.items():
        rotations[:, joint] = turn
    rolls, still = _rolls(rotations, share), quaternions.identity(len(rotations))
    for row, joint in enumerate(share.joints):
        if row in rolls or share.above[row] in rolls:
            kernels.roll_joint(rotations, joint, rolls.get(row, still), rolls.get(share.above[row], still))
    origins, bone = translations[:, share.joints[0]], rotations[:, share.joints[0]]
    for joint, (offset, _) in share.siblings.items():
        rotations[:, joint] = quaternions.multiply(bone, rotations[:, joint])
        translations[:, joint] = origins + quaternions.rotate(bone, offset)


def _rolls(rotations: Floats, share: RollShare) -> dict[int, Floats]:
    """The (frames, 4) roll of each joint that has one, by its place in the share."""
    frames = len(rotations)
    measured = np.zeros((2, frames))
    for angles, row, weights in zip(measured, (0, -1), share.weights.T, strict=True):
        if weights.any():
            kernels.measure_roll(rotations, share.joints[row], share.rest[row], share.axes[row], angles)
    rolls = {row: np.empty((frames, 4)) for row, weights in enumerate(share.weights) if weights.any()}
    for row, roll in rolls.items():
        kernels.rolls_about(share.axes[row], share.weights[row] @ measured, roll)
    return rolls


@lru_cache(maxsize=4)
def roll_shares(pairing: Pairing) -> tuple[RollShare, ...]:
    return tuple(_roll_shares(pairing))


def _roll_shares(pairing: Pairing) -> Iterator[RollShare]:
    """One for each bone of a driven limb that has undriven twist joints.

    An upper bone's twist joints lead from no roll at its start to the bone's own. A lower bone's lead from a plain
    hinge to the roll of the hand or foot.
    """
    humanoid = pairing.target
    for roles in (roles(side) for side in SIDES for roles in (arm_roles, leg_roles)):
        upper, lower, tip = (humanoid.bones.get(role, -1) for role in roles)
        if upper not in pairing.drives:
            continue
        # As in a 3ds Max Biped, where the forearm's twist joints are children of the upper arm.
        by_lower = [
            joint
            for joint in _siblings(humanoid, lower, tip)
            if _OF_A_LOWER_BONE.search(humanoid.skeleton.names[joint])
        ]
        if shares := _twist_joints(pairing, upper, lower, _siblings(humanoid, upper, lower), by_lower):
            yield _roll_share(humanoid, upper, lower, shares, is_lower=False)
        if shares := _twist_joints(pairing, lower, tip, by_lower, []):
            yield _roll_share(humanoid, lower, tip, shares, is_lower=True)


def _siblings(humanoid: Humanoid, bone: int, end: int) -> list[int]:
    """Twist joints that hang from the bone's own parent, and start where the bone starts."""
    skeleton, positions = humanoid.skeleton, humanoid.positions
    return [
        joint
        for joint in skeleton.children[skeleton.parents[bone]]
        if joint != bone
        and names.is_twist(skeleton.names[joint])
        and length(positions[joint] - positions[bone]) < _AT_THE_JOINT * length(positions[end] - positions[bone])
    ]


def _twist_joints(pairing: Pairing, bone: int, end: int, siblings: list[int], others: list[int]) -> dict[int, float]:
    """Those within the chain, whatever their names, and those so named beside it; each with how far along it lies."""
    skeleton, positions = pairing.target.skeleton, pairing.target.positions
    within = skeleton.line(bone, end)[:-1]
    joints = [bone, *within, *siblings]
    for joint in joints:
        joints += [
            child
            for child in skeleton.children[joint]
            if child not in (*within, end, *others) and names.is_twist(skeleton.names[child])
        ]
    joints = [joint for joint in joints[1:] if joint not in pairing.drives and joint not in skeleton.fixed]
    joints = [joint for joint in joints if joint in siblings or skeleton.parents[joint] in (bone, *joints)]
    if not joints or not set(within) <= set(joints):
        return {}
    span = positions[end] - positions[bone]
    offsets = (positions[joints] - positions[bone]) / (span @ span)
    if (length(cross(offsets[: len(within)], span)) > _ON_THE_BONE).any():
        return {}
    return dict(zip(joints, np.clip(offsets @ span, 0.0, 1.0).tolist(), strict=True))


def _roll_share(humanoid: Humanoid, bone: int, end: int, shares: dict[int, float], is_lower: bool) -> RollShare:
    joints, parents = [bone, *shares, end], humanoid.skeleton.parents
    along = unit(humanoid.positions[end] - humanoid.positions[bone])
    # An upper bone keeps its own roll if its twist joints are only leaves, as in Unreal's skeleton.
    gives_up_roll = is_lower or parents[end] != bone
    siblings = [joint for joint in shares if parents[joint] == parents[bone]]
    to_bone = quaternions.inverse(humanoid.rotations[bone])
    return RollShare(
        joints=joints,
        above=[-1, *(0 if joint in siblings else joints.index(parents[joint]) for joint in joints[1:])],
        axes=quaternions.rotate(quaternions.inverse(humanoid.rotations[joints]), along),
        rest=humanoid.character.reference_pose.rotations[joints],
        weights=floats([(-gives_up_roll, 0), *((share - 1, share * is_lower) for share in shares.values()), (0, 0)]),
        siblings={
            joint: (
                quaternions.rotate(to_bone, humanoid.positions[joint] - humanoid.positions[bone]),
                quaternions.multiply(to_bone, humanoid.rotations[joint]),
            )
            for joint in siblings
        },
    )
