"""A biped above the hips: a spine that turns against the pelvis, a steady head and counter-swinging arms."""

from __future__ import annotations

import math

import numpy as np

from takeforge_maya.anatomy.arms import find_arms, find_fingers
from takeforge_maya.anatomy.samples import PoseSamples, sample_poses
from takeforge_maya.errors import RigError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, dot, unit
from takeforge_maya.model.roles import FINGERS, finger_roles
from takeforge_maya.tools.gait.build import AHEAD, LEFT, Build
from takeforge_maya.tools.gait.carriage import Carriage
from takeforge_maya.tools.gait.travel import Travel

_CHEST_TURN = 0.9  # against the pelvis, as a share of its turn
_ARM_SPREAD = math.radians(9.0)
# In degrees, for a walk and a run.
_ARM_SWING = (19.0, 36.0)
_ARM_BACK = (5.0, 10.0)
_ELBOW_BEND = (20.0, 88.0)
_ELBOW_SWING = (11.0, 14.0)
_FOREARM_IN = (0.0, 18.0)
_CURL = (18.0, 50.0)  # of each finger joint

Arm = tuple[int, ...]  # shoulder, elbow, wrist


def upper_body_turns(travel: Travel, carriage: Carriage) -> dict[int, Floats]:
    """Each joint's turn against its parent, in the body's axes. Nothing for a character without arms."""
    build, poses = travel.build, sample_poses(travel.build.reference)
    arms, positions = _find_arms(build, poses), build.standing[0]
    if not arms:
        return {}
    turns = _trunk_turns(build, arms, positions, carriage)
    for arm, other in (arms, arms[::-1]):
        side = math.copysign(1.0, positions[arm[0], 0] - positions[other[0], 0])
        turns |= _arm_turns(travel, arm, positions, side, -side * carriage.stride)
        turns |= _finger_turns(travel, find_fingers(poses, arm[-1], "left"), positions, side)
    return turns


def _find_arms(build: Build, poses: PoseSamples) -> list[Arm]:
    """Both arms, or none."""
    skeleton, character = build.reference.skeleton, build.character
    legs = {
        joint
        for leg in character.legs
        for joint in (*skeleton.ancestors(leg.hip), leg.hip, *skeleton.descendants(leg.hip))
    }
    try:
        arms = find_arms(poses, set(skeleton.descendants(character.root)) - legs, character.size_cm)
    except RigError:
        return []
    return [tuple(arm.values()) for arm in arms] if len(arms) == 2 else []


def _trunk_turns(build: Build, arms: list[Arm], positions: Floats, carriage: Carriage) -> dict[int, Floats]:
    skeleton = build.reference.skeleton
    chest = skeleton.common_ancestor([arm[0] for arm in arms])
    above_legs = {joint for leg in build.character.legs for joint in skeleton.ancestors(leg.hip)}
    spine = [joint for joint in (chest, *skeleton.ancestors(chest)) if joint not in above_legs]
    if not spine:
        return {}
    twist = quaternions.about(UP, -(1 + _CHEST_TURN) * carriage.pelvis_turn / len(spine))
    turns = dict.fromkeys(spine, twist)
    turns[spine[-1]] = quaternions.multiply(twist, quaternions.about(AHEAD, -carriage.pelvis_list))
    to_arms = {joint for arm in arms for joint in (arm[0], *skeleton.ancestors(arm[0]))}
    others = [joint for joint in skeleton.children[chest] if joint not in to_arms]
    if others:
        neck = max(others, key=lambda joint: positions[[joint, *skeleton.descendants(joint)], 1].max())
        turns[neck] = quaternions.about(UP, _CHEST_TURN * carriage.pelvis_turn)
    return turns


def _arm_turns(travel: Travel, arm: Arm, positions: Floats, side: float, forward: Floats) -> dict[int, Floats]:
    """Hang the arm from its reference pose; then swing it, and bend the elbow more as it comes forward."""
    shoulder, elbow, _ = arm
    upper, lower = unit(np.diff(positions[list(arm)], axis=0))
    down = side * math.sin(_ARM_SPREAD) * LEFT - math.cos(_ARM_SPREAD) * UP
    hang = quaternions.between(upper, down)
    swing = np.radians(travel.by_gait(*_ARM_SWING) * forward - travel.by_gait(*_ARM_BACK) * travel.vigour)
    bend = np.radians(travel.by_gait(*_ELBOW_BEND) + travel.by_gait(*_ELBOW_SWING) * forward)
    inward = quaternions.about(down, side * np.radians(travel.by_gait(*_FOREARM_IN)))
    hinge = quaternions.rotate(quaternions.inverse(hang), quaternions.rotate(quaternions.between(-UP, down), LEFT))
    return {
        shoulder: quaternions.multiply(quaternions.about(LEFT, -swing), quaternions.multiply(inward, hang)),
        elbow: quaternions.multiply(quaternions.about(hinge, -bend), quaternions.between(lower, upper)),
    }


def _finger_turns(travel: Travel, fingers: dict[str, int], positions: Floats, side: float) -> dict[int, Floats]:
    """Straight fingers relax, and close further in a run. The line of the knuckles shows which way they bend."""
    lines = [[fingers[role] for role in finger_roles("left", name) if role in fingers] for name in FINGERS[1:]]
    lines = [line for line in lines if len(line) > 1]
    if len(lines) < 2:
        return {}
    towards_index = positions[lines[0][0]] - positions[lines[-1][0]]
    turns: dict[int, Floats] = {}
    for line in lines:
        bones = unit(np.diff(positions[line], axis=0))
        hinge = -side * unit(towards_index - dot(towards_index, bones[0]) * bones[0])
        already = math.acos(min(float(bones[0] @ bones[-1]), 1.0))
        turns |= dict.fromkeys(
            line, quaternions.about(hinge, np.maximum(np.radians(travel.by_gait(*_CURL)) - already, 0.0))
        )
    return turns
