"""A biped above the hips: a spine that turns against the pelvis, a steady head and counter-swinging arms."""

from __future__ import annotations

import math

import numpy as np

from takeforge_maya.analysis.arms import find_arms
from takeforge_maya.analysis.survey import survey
from takeforge_maya.errors import RigError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, unit
from takeforge_maya.solve.gait.anatomy import AHEAD, LEFT, Anatomy
from takeforge_maya.solve.gait.carriage import Carriage
from takeforge_maya.solve.gait.travel import Travel
from takeforge_maya.solve.two_bone import LocalTurns

_CHEST_TURN = 0.9  # against the pelvis, as a share of its turn
_ARM_SPREAD = math.radians(9.0)
# In degrees, for a walk and a run.
_ARM_SWING = (19.0, 36.0)
_ARM_BACK = (5.0, 10.0)
_ELBOW_BEND = (20.0, 88.0)
_ELBOW_SWING = (11.0, 14.0)
_FOREARM_IN = (0.0, 18.0)

Arm = tuple[int, ...]  # shoulder, elbow, wrist


def upper_body_turns(travel: Travel, carriage: Carriage) -> LocalTurns:
    """Nothing for a figure without arms."""
    figure = travel.figure
    arms = _find_arms(figure)
    if not arms:
        return {}
    positions, rotations = (values[0] for values in figure.stance.world())
    to_body = quaternions.about(UP, -figure.heading)
    positions, rotations = quaternions.rotate(to_body, positions), quaternions.multiply(to_body, rotations)
    turns = _trunk_turns(figure, arms, carriage)
    for arm, other in (arms, arms[::-1]):
        side = math.copysign(1.0, positions[arm[0], 0] - positions[other[0], 0])
        turns |= _arm_turns(travel, arm, positions, side, -side * carriage.stride)
    return {
        joint: quaternions.multiply(quaternions.inverse(rotations[joint]), quaternions.multiply(turn, rotations[joint]))
        for joint, turn in turns.items()
        if joint not in figure.stance.skeleton.fixed
    }


def _find_arms(figure: Anatomy) -> list[Arm]:
    """Both arms, or none."""
    skeleton, rig = figure.stance.skeleton, figure.rig
    legs = {
        joint for leg in rig.legs for joint in (*skeleton.ancestors(leg.hip), leg.hip, *skeleton.descendants(leg.hip))
    }
    try:
        arms = find_arms(survey(figure.stance), set(skeleton.descendants(rig.root)) - legs, rig.leg_length_cm)
    except RigError:
        return []
    return [tuple(arm.values()) for arm in arms] if len(arms) == 2 else []


def _trunk_turns(figure: Anatomy, arms: list[Arm], carriage: Carriage) -> dict[int, Floats]:
    """In the body's axes, as are the arms' turns: each joint's against its parent."""
    skeleton = figure.stance.skeleton
    chest = skeleton.common_ancestor([arm[0] for arm in arms])
    above_legs = {joint for leg in figure.rig.legs for joint in skeleton.ancestors(leg.hip)}
    spine = [joint for joint in (chest, *skeleton.ancestors(chest)) if joint not in above_legs]
    if not spine:
        return {}
    twist = quaternions.about(UP, -(1 + _CHEST_TURN) * carriage.pelvis_turn / len(spine))
    turns = dict.fromkeys(spine, twist)
    turns[spine[-1]] = quaternions.multiply(twist, quaternions.about(AHEAD, -carriage.pelvis_list))
    to_arms = {joint for arm in arms for joint in (arm[0], *skeleton.ancestors(arm[0]))}
    others = [joint for joint in skeleton.children[chest] if joint not in to_arms]
    if others:
        heights = figure.stance.world()[0][0, :, 1]
        neck = max(others, key=lambda joint: heights[[joint, *skeleton.descendants(joint)]].max())
        turns[neck] = quaternions.about(UP, _CHEST_TURN * carriage.pelvis_turn)
    return turns


def _arm_turns(travel: Travel, arm: Arm, positions: Floats, side: float, forward: Floats) -> dict[int, Floats]:
    """Hang the arm from however the stance holds it; then swing it, and bend the elbow more as it comes forward."""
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
