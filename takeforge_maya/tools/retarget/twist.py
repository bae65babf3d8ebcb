"""Twist joints share out a bone's roll, so that the skin does not wring at the shoulder, hip, wrist or ankle."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from takeforge_maya.anatomy import names
from takeforge_maya.anatomy.humanoid import Humanoid
from takeforge_maya.anatomy.legs import SIDES
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import cross, floats, length, unit
from takeforge_maya.model.roles import arm_roles, leg_roles
from takeforge_maya.tools.retarget.draft import RollShare
from takeforge_maya.tools.retarget.pairing import Pairing

_ON_THE_BONE = 0.005  # of its length: a joint within the chain that lies further off would move the limb by rolling
_AT_THE_JOINT = 0.02  # of a bone's length
_OF_A_LOWER_BONE = re.compile("fore|low|calf|shin", re.IGNORECASE)


def roll_shares(pairing: Pairing) -> Iterator[RollShare]:
    """One for each bone of a driven limb that has undriven twist joints.

    An upper bone's twist joints lead from no roll at its start to the bone's own. A lower bone's lead from a plain
    hinge to the roll of the hand or foot.
    """
    figure = pairing.target
    for roles in (roles(side) for side in SIDES for roles in (arm_roles, leg_roles)):
        upper, lower, tip = (figure.bones.get(role, -1) for role in roles)
        if upper not in pairing.drives:
            continue
        # As in a 3ds Max Biped, where the forearm's twist joints are children of the upper arm.
        by_lower = [
            joint for joint in _siblings(figure, lower, tip) if _OF_A_LOWER_BONE.search(figure.skeleton.names[joint])
        ]
        if shares := _twist_joints(pairing, upper, lower, _siblings(figure, upper, lower), by_lower):
            yield _roll_share(figure, upper, lower, shares, is_lower=False)
        if shares := _twist_joints(pairing, lower, tip, by_lower, []):
            yield _roll_share(figure, lower, tip, shares, is_lower=True)


def _siblings(figure: Humanoid, bone: int, end: int) -> list[int]:
    """Twist joints that hang from the bone's own parent, and start where the bone starts."""
    skeleton, positions = figure.skeleton, figure.positions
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


def _roll_share(figure: Humanoid, bone: int, end: int, shares: dict[int, float], is_lower: bool) -> RollShare:
    joints, parents = [bone, *shares, end], figure.skeleton.parents
    along = unit(figure.positions[end] - figure.positions[bone])
    # An upper bone keeps its own roll if its twist joints are only leaves, as in Unreal's skeleton.
    gives_up_roll = is_lower or parents[end] != bone
    siblings = [joint for joint in shares if parents[joint] == parents[bone]]
    to_bone = quaternions.inverse(figure.rotations[bone])
    return RollShare(
        joints=joints,
        above=[-1, *(0 if joint in siblings else joints.index(parents[joint]) for joint in joints[1:])],
        axes=quaternions.rotate(quaternions.inverse(figure.rotations[joints]), along),
        rest=figure.rig.stance.rotations[joints],
        weights=floats([(-gives_up_roll, 0), *((share - 1, share * is_lower) for share in shares.values()), (0, 0)]),
        siblings={
            joint: (
                quaternions.rotate(to_bone, figure.positions[joint] - figure.positions[bone]),
                quaternions.multiply(to_bone, figure.rotations[joint]),
            )
            for joint in siblings
        },
    )
