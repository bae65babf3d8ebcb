"""A standing reference pose. Rest poses can be collapsed, lie along another axis, or splay the legs."""

from __future__ import annotations

import numpy as np

from takeforge_maya.analysis.legs import LegJoints
from takeforge_maya.analysis.survey import Survey
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Floats, length, unit
from takeforge_maya.model.skeleton import Pose, Skeleton

_UPRIGHT = np.cos(np.radians(35.0))
_PARALLEL = np.cos(np.radians(60.0))
_IN_LINE = np.cos(np.radians(5.0))
_MOST_SPLAY = np.sin(np.radians(14.0))
_LOW_ANKLE = 0.03  # in leg lengths over the ankle's low point: where a foot is most likely flat


def find_stance(survey: Survey, legs: list[LegJoints]) -> tuple[Pose, str]:
    """An upright pose with flat feet, at any height, and where it came from."""
    skeleton = survey.skeleton
    if skeleton.stance is not None:
        return _upright(skeleton, skeleton.stance, legs), "given"
    candidates = [(skeleton.rest, "rest pose")] + [(survey.take.pose(0), "T-pose frame")] * (survey.first_frame > 0)
    for pose, source in candidates:
        if _is_a_stand(skeleton, pose, legs):
            return _unsplayed(skeleton, _upright(skeleton, pose, legs), legs), source
    return _from_motion(survey, legs), "motion"


def turned(skeleton: Skeleton, pose: Pose, turns: dict[int, Floats]) -> Pose:
    """The pose with each joint, none of them below another, turned about itself by a world rotation."""
    world = skeleton.world(pose)[1]
    rotations = pose.rotations.copy()
    for joint, turn in turns.items():
        local_turn = quaternions.multiply(quaternions.inverse(world[joint]), quaternions.multiply(turn, world[joint]))
        rotations[joint] = quaternions.multiply(rotations[joint], local_turn)
    return Pose(rotations, pose.translations)


def _leg_directions(positions: Floats, legs: list[LegJoints]) -> Floats:
    """(..., legs, 3): from ankle to hip."""
    return unit(positions[..., [leg.chain[0] for leg in legs], :] - positions[..., [leg.chain[-1] for leg in legs], :])


def _is_a_stand(skeleton: Skeleton, pose: Pose, legs: list[LegJoints]) -> bool:
    """False for a zero pose that strings every bone along its joint's own axis."""
    positions = skeleton.world(pose)[0]
    directions = _leg_directions(positions, legs)
    up = unit(directions.sum(axis=0))
    hip, ankle, toe = legs[0].chain[0], legs[0].chain[-1], legs[0].toe
    if (directions @ up).min() < _PARALLEL:
        return False
    if toe is not None and abs(unit(positions[toe] - positions[ankle]) @ up) > _IN_LINE:
        return False
    pelvis = skeleton.common_ancestor([leg.chain[0] for leg in legs])
    body = set(skeleton.descendants(pelvis) if pelvis >= 0 else ())
    body -= {joint for leg in legs for joint in (leg.chain[0], *skeleton.descendants(leg.chain[0]))}
    heights = (positions[sorted(body)] - positions[hip]) @ up
    return len(heights) < 5 or bool(heights.max() > 0)


def _upright(skeleton: Skeleton, pose: Pose, legs: list[LegJoints]) -> Pose:
    """The pose, turned by right angles about the origin until its legs point down."""
    up = unit(_leg_directions(skeleton.world(pose)[0], legs).sum(axis=0))
    if up[1] > _UPRIGHT:
        return pose
    axis = int(np.argmax(np.abs(up)))
    turn = quaternions.between(np.eye(3)[axis] * np.sign(up[axis]), UP)
    tops = np.array(skeleton.parents)[:, None] < 0
    return Pose(
        np.where(tops, quaternions.multiply(turn, pose.rotations), pose.rotations),
        np.where(tops, quaternions.rotate(turn, pose.translations), pose.translations),
    )


def _unsplayed(skeleton: Skeleton, pose: Pose, legs: list[LegJoints]) -> Pose:
    """Skeletons from Acclaim files rest with each leg, foot and all, swung 20 degrees out: swing them back."""
    if len(legs) != 2 or skeleton.rest_source != "zero rotation":
        return pose
    positions = skeleton.world(pose)[0]
    across = unit((positions[legs[0].chain[0]] - positions[legs[1].chain[0]]) * HORIZONTAL)
    directions = _leg_directions(positions, legs)
    splays = directions @ across
    if np.abs(splays).min() < _MOST_SPLAY:
        return pose
    turns = quaternions.between(directions, directions - splays[:, None] * across)
    return turned(skeleton, pose, {leg.chain[0]: turn for leg, turn in zip(legs, turns, strict=True)})


def _from_motion(survey: Survey, legs: list[LegJoints]) -> Pose:
    """The sampled frame with the most upright legs, its feet set as they lie when they are lowest."""
    hips, ankles = ([leg.chain[end] for leg in legs] for end in (0, -1))
    best = int(np.argmax((survey.positions[:, hips, 1] - survey.positions[:, ankles, 1]).min(axis=1)))
    turns = {}
    for hip, ankle in zip(hips, ankles, strict=True):
        heights, rotations = survey.positions[:, ankle, 1], survey.rotations[:, ankle]
        low = heights <= np.sort(heights)[len(heights) // 10] + _LOW_ANKLE * survey.distance(hip, ankle)
        ups = quaternions.rotate(quaternions.inverse(rotations[low]), UP)
        typical = ups[np.argmin(length(ups[:, None] - ups).sum(axis=1))]
        turns[ankle] = quaternions.between(quaternions.rotate(rotations[best], typical), UP)
    return turned(survey.skeleton, survey.take.pose(int(survey.frames[best])), turns)
