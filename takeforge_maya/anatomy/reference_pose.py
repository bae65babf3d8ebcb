"""A standing reference pose. Rest poses can be collapsed, lie along another axis, or splay the legs."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from takeforge_maya.anatomy import names
from takeforge_maya.anatomy.legs import LegJoints
from takeforge_maya.anatomy.many_legs import sprawled_up
from takeforge_maya.anatomy.samples import PoseSamples
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Floats, cross, dot, length, unit
from takeforge_maya.model.character import ReferenceSource
from takeforge_maya.model.skeleton import Pose, RestSource, Skeleton

_UPRIGHT = np.cos(np.radians(35.0))
_PARALLEL = np.cos(np.radians(60.0))
_IN_LINE = np.cos(np.radians(5.0))
_MOST_SPLAY = np.sin(np.radians(14.0))
_UNEVEN = 0.5  # leg lengths between the heights of ankles that stand on one floor, a hock among them
_LOPSIDED = 0.12  # leg lengths between a joint and its twin's mirror image
_OFF_CENTRE_COST = 3.0  # so that the head, and not a hand, counts as the top of the body
_STRAIGHT_KNEE = np.cos(np.radians(30.0))
_ERECT = np.cos(np.radians(10.0))
_SAME_POSE = np.radians(0.5)
_SAME_SIZE = 0.005  # of a leg's length
_MOST_CURVE = np.radians(10.0)  # of a standing spine's or neck's bone from the line of the whole
_FOOT_PITCHES = np.radians([0.0, 25.0, 55.0])  # from ankle down to ball in a flat foot: least, usual and most
_LOW_ANKLE = 0.03  # in leg lengths over the ankle's low point: where a foot is most likely flat


def find_reference_pose(poses: PoseSamples, legs: list[LegJoints]) -> tuple[Pose, ReferenceSource]:
    """An upright pose with flat feet, at any height, and where it came from."""
    skeleton = poses.skeleton
    if skeleton.reference_pose is not None:
        return _upright(skeleton, _with_own_bones(poses, skeleton.reference_pose, legs), legs), ReferenceSource.GIVEN
    frame = poses.take.pose(0)
    opens_standing = poses.first_frame > 0 and is_standing(skeleton, frame, legs)
    if is_standing(skeleton, skeleton.rest, legs) and not _rests_in_mid_motion(poses, legs):
        rest = _unsplayed(skeleton, _upright(skeleton, skeleton.rest, legs), legs)
        if opens_standing and _hangs_from_the_origin(skeleton, legs):
            return _with_upper_body_of(skeleton, rest, frame, legs), ReferenceSource.T_POSE_FRAME
        return rest, ReferenceSource.REST_POSE
    if opens_standing:
        return _unsplayed(skeleton, _upright(skeleton, frame, legs), legs), ReferenceSource.T_POSE_FRAME
    return _from_motion(poses, legs), ReferenceSource.MOTION


def _with_own_bones(poses: PoseSamples, pose: Pose, legs: list[LegJoints]) -> Pose:
    """A pose that was taken from a character of another size gives only its rotations."""
    skeleton, own = poses.skeleton, poses.take.translations[poses.frames[0]]
    bones = skeleton.line(legs[0].chain[0], legs[0].chain[-1])
    given, *known = (length(each[bones]).sum() for each in (pose.translations, own, skeleton.rest.translations))
    if any(abs(given - size) <= _SAME_SIZE * size for size in known) or (pelvis := _pelvis(skeleton, legs)) < 0:
        return pose
    translations, body = pose.translations * known[0] / (given or 1.0), skeleton.descendants(pelvis)
    translations[body] = own[body]
    return Pose(pose.rotations, translations)


def may_be_a_frame(skeleton: Skeleton, legs: list[LegJoints]) -> bool:
    """Whether a rest pose that no skin vouches for leans, lies or crouches, as a frame of a bow or a squat does."""
    if skeleton.rest_source is not RestSource.DEFAULT_POSE or len(legs) != 2:
        return False
    positions = skeleton.world(skeleton.rest)[0]
    bones = unit(np.diff(positions[list(legs[0].chain)], axis=0))
    trunk = _trunk_line(skeleton, positions, legs)
    top = unit(positions[trunk[-1]] - positions[[leg.chain[0] for leg in legs]].mean(axis=0)) if trunk else UP
    return bool(bones[0] @ bones[1] < _STRAIGHT_KNEE or top[1] < _ERECT)


def _rests_in_mid_motion(poses: PoseSamples, legs: list[LegJoints]) -> bool:
    """Exporters write the current frame as the rest pose of a clip that has no mesh."""
    take, joints = poses.take, [joint for leg in legs for joint in leg.chain]
    if not may_be_a_frame(take.skeleton, legs):
        return False
    gaps = quaternions.angle_between(take.rotations[:, joints], take.skeleton.rest.rotations[joints]).max(axis=1)
    moves = quaternions.angle_between(take.rotations[poses.frames], take.rotations[0]).max() > _SAME_POSE
    return bool(moves and gaps.min() < _SAME_POSE)


def with_joints_rotated(skeleton: Skeleton, pose: Pose, turns: dict[int, Floats]) -> Pose:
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


def _legs_up(positions: Floats, legs: list[LegJoints]) -> Floats:
    """The way that is up for a character that stands on these legs."""
    up = sprawled_up(*(positions[[leg.chain[end] for leg in legs]] for end in (0, -1)))
    return unit(_leg_directions(positions, legs).sum(axis=0)) if up is None else up


def is_standing(skeleton: Skeleton, pose: Pose, legs: list[LegJoints]) -> bool:
    """False for a zero pose that strings every bone along its joint's own axis, and for a frame of motion."""
    positions = skeleton.world(pose)[0]
    directions = _leg_directions(positions, legs)
    up = _legs_up(positions, legs)
    hip, ankle, toe = legs[0].chain[0], legs[0].chain[-1], legs[0].toe
    if len(legs) > 2:  # such legs may sprawl, but their feet are on one floor
        heights = positions[[leg.chain[-1] for leg in legs]] @ up
        return bool(np.ptp(heights) < _UNEVEN * length(positions[hip] - positions[ankle]))
    if (directions @ up).min() < _PARALLEL:
        return False
    if toe is not None and abs(unit(positions[toe] - positions[ankle]) @ up) > _IN_LINE:
        return False
    bound = pose is skeleton.rest and skeleton.rest_source.is_bound
    if len(legs) == 2 and not bound and not _is_symmetric(positions, *legs):
        return False
    heights = (positions[_upper_body(skeleton, legs)] - positions[hip]) @ up
    return len(heights) < 5 or bool(heights.max() > 0)


def _is_symmetric(positions: Floats, left: LegJoints, right: LegJoints) -> bool:
    """Whether the legs mirror each other, as they do not in a frame of motion."""
    own, others = (
        positions[[*leg.chain[:2], leg.chain[-1], leg.chain[-1] if leg.toe is None else leg.toe]]
        for leg in (left, right)
    )
    across = unit(own[0] - others[0])
    mirrored = others - 2 * np.outer((others - (own[0] + others[0]) / 2) @ across, across)
    return bool(length(own - mirrored).max() < _LOPSIDED * length(own[2] - own[0]))


def _pelvis(skeleton: Skeleton, legs: list[LegJoints]) -> int:
    """Where the legs meet the spine. That is above a pelvis bone that carries only the legs."""
    fork = skeleton.common_ancestor([leg.chain[0] for leg in legs])
    for joint in (fork, *skeleton.ancestors(fork)) if fork >= 0 else ():
        branches = set(skeleton.children[joint]).difference(
            *([leg.chain[0], *skeleton.ancestors(leg.chain[0])] for leg in legs)
        )
        if joint not in skeleton.groups and any(_is_a_body(skeleton, branch) for branch in branches):
            return joint
    return fork


def _is_a_body(skeleton: Skeleton, top: int) -> bool:
    """Whether a branch forks, as a spine does into arms and neck, and is no tail or set of controls."""
    name, joints = skeleton.names[top], (top, *skeleton.descendants(top))
    return (
        not names.is_helper(name)
        and not names.is_trailing(name)
        and any(len(skeleton.children[joint]) > 1 for joint in joints)
    )


def _upper_body(skeleton: Skeleton, legs: list[LegJoints]) -> list[int]:
    pelvis = _pelvis(skeleton, legs)
    hips = [leg.chain[0] for leg in legs]
    lower = {joint for hip in hips for joint in (*skeleton.ancestors(hip), hip, *skeleton.descendants(hip))}
    return [joint for joint in (skeleton.descendants(pelvis) if pelvis >= 0 else ()) if joint not in lower]


def _hangs_from_the_origin(skeleton: Skeleton, legs: list[LegJoints]) -> bool:
    """A zero pose with its feet under the floor only defines the bones. Nobody posed its neck and shoulders."""
    return (
        skeleton.rest_source is RestSource.ZERO_ROTATION and skeleton.world(skeleton.rest)[0][legs[0].chain[-1], 1] < 0
    )


def _with_upper_body_of(skeleton: Skeleton, pose: Pose, other: Pose, legs: list[LegJoints]) -> Pose:
    rotations, body = pose.rotations.copy(), _upper_body(skeleton, legs)
    rotations[body] = other.rotations[body]
    return Pose(rotations, pose.translations)


def _upright(skeleton: Skeleton, pose: Pose, legs: list[LegJoints]) -> Pose:
    """The pose, turned by right angles about the origin until its legs point down."""
    up = _legs_up(skeleton.world(pose)[0], legs)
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
    if len(legs) != 2 or skeleton.rest_source.is_bound:
        return pose
    positions = skeleton.world(pose)[0]
    across = unit((positions[legs[0].chain[0]] - positions[legs[1].chain[0]]) * HORIZONTAL)
    directions = _leg_directions(positions, legs)
    splays = directions @ across
    if np.abs(splays).min() < _MOST_SPLAY:
        return pose
    turns = quaternions.between(directions, directions - splays[:, None] * across)
    return with_joints_rotated(skeleton, pose, {leg.chain[0]: turn for leg, turn in zip(legs, turns, strict=True)})


def _from_motion(poses: PoseSamples, legs: list[LegJoints]) -> Pose:
    """The mean of the most upright samples, stood up straight, with its feet set as they lie when they are lowest."""
    skeleton, take = poses.skeleton, poses.take
    hips, ankles = ([leg.chain[end] for leg in legs] for end in (0, -1))
    order = np.argsort(-(poses.positions[:, hips, 1] - poses.positions[:, ankles, 1]).min(axis=1), kind="stable")
    best = take.pose(int(poses.frames[order[0]]))
    rotations = best.rotations.copy()
    body = skeleton.descendants(_pelvis(skeleton, legs)) if _pelvis(skeleton, legs) >= 0 else []
    upright = take.rotations[poses.frames[order[: len(order) // 2 + 1]]][:, body]
    rotations[body] = unit((upright * np.where(dot(upright, rotations[body]) < 0, -1, 1)[..., None]).sum(axis=0))

    flat_ups = []
    for hip, ankle in zip(hips, ankles, strict=True):
        heights = poses.positions[:, ankle, 1]
        low = np.flatnonzero(heights <= np.sort(heights)[len(heights) // 10] + _LOW_ANKLE * poses.distance(hip, ankle))
        ups = quaternions.rotate(quaternions.inverse(poses.rotations[low, ankle]), UP)
        typical = np.argmin(length(ups[:, None] - ups).sum(axis=1))
        toes = skeleton.descendants(ankle)
        rotations[toes] = take.rotations[poses.frames[low[typical]], toes]
        flat_ups.append(ups[typical])
    pose = _straightened(skeleton, Pose(rotations, best.translations), legs)
    pose = _with_level_head(poses, pose, legs)
    turns = quaternions.between(quaternions.rotate(skeleton.world(pose)[1][ankles], np.array(flat_ups)), UP)
    flat = with_joints_rotated(skeleton, pose, dict(zip(ankles, turns, strict=True)))
    return _with_feet_of_a_stand(skeleton, flat, pose, legs) if len(legs) == 2 else flat


def _with_level_head(poses: PoseSamples, pose: Pose, legs: list[LegJoints]) -> Pose:
    """People hold their heads level, however they lean. For one who lies or crawls, the crown is put on top."""
    skeleton = poses.skeleton
    positions, rotations = skeleton.world(pose)
    trunk = _trunk_line(skeleton, positions, legs) if len(legs) == 2 else []
    if not trunk or "head" not in names.words(skeleton.names[head := trunk[-1]]):
        return pose
    is_upright = unit(poses.positions[:, head] - poses.positions[:, _pelvis(skeleton, legs)])[:, 1] > _UPRIGHT
    crowns = [pose.translations[child] for child in skeleton.children[head] if names.is_end(skeleton.names[child])]
    if is_upright.any():
        up = quaternions.rotate(quaternions.inverse(poses.rotations[is_upright, head]), UP).sum(axis=0)
    else:
        up = skeleton.tips.get(head, next(iter(crowns), np.zeros(3)))
    return with_joints_rotated(skeleton, pose, {head: quaternions.between(quaternions.rotate(rotations[head], up), UP)})


def _with_feet_of_a_stand(skeleton: Skeleton, flat: Pose, carried: Pose, legs: list[LegJoints]) -> Pose:
    """A foot that never stands, as in a crawl or a swim, is no guide to flatness: it gets the usual pitch instead."""
    (positions, _), (others, _) = skeleton.world(flat), skeleton.world(carried)
    forward = unit(cross(positions[legs[0].chain[0]] - positions[legs[1].chain[0]], UP))
    least, usual, most = _FOOT_PITCHES
    rotations = flat.rotations.copy()
    for leg in (leg for leg in legs if leg.toe is not None and len(leg.chain) == 3):
        ankle, foot = leg.chain[-1], positions[leg.toe] - positions[leg.chain[-1]]
        if not least <= np.arctan2(-foot[1], length(foot * HORIZONTAL)) <= most or foot @ forward < 0:
            turn = quaternions.between(others[leg.toe] - others[ankle], np.cos(usual) * forward - np.sin(usual) * UP)
            rotations[ankle] = with_joints_rotated(skeleton, carried, {ankle: turn}).rotations[ankle]
    return Pose(rotations, flat.translations)


def _trunk_line(skeleton: Skeleton, positions: Floats, legs: list[LegJoints]) -> list[int]:
    """A biped's joints from its pelvis to the top of its head; none if it has no upper body."""
    body = [joint for joint in _upper_body(skeleton, legs) if not names.is_trailing(skeleton.names[joint])]
    heads = [joint for joint in body if "head" in names.words(skeleton.names[joint])]
    left, right = positions[[leg.chain[0] for leg in legs]]
    offsets = positions[heads[:1] or body] - (left + right) / 2
    merits = length(offsets) - _OFF_CENTRE_COST * np.abs(offsets @ unit(left - right))
    return skeleton.line(_pelvis(skeleton, legs), (heads or body)[int(merits.argmax())]) if body else []


def _straightened(skeleton: Skeleton, pose: Pose, legs: list[LegJoints]) -> Pose:
    """A biped with its head over its hips and its ankles under them. One that is on all fours stays as it is."""
    positions = skeleton.world(pose)[0]
    if len(legs) != 2 or not (trunk := _trunk_line(skeleton, positions, legs)):
        return pose
    left, right = positions[[leg.chain[0] for leg in legs]]
    across, top = unit(left - right), positions[trunk[-1]] - (left + right) / 2
    if unit(top)[1] < _PARALLEL and any("tail" in names.words(name) for name in skeleton.names):
        return pose  # a bird or a dinosaur, whose tail balances its level back
    level = quaternions.between(across, across * HORIZONTAL)
    top, across = quaternions.rotate(level, np.array([top, across]))
    pitch = np.arctan2(cross(top, UP) @ across, top[1])
    stand = quaternions.multiply(quaternions.about(across, pitch), level)
    pose = with_joints_rotated(skeleton, pose, {_pelvis(skeleton, legs): stand})
    for joint, above in pairwise(trunk):  # a bend that lasts the whole take is still a bend
        bone = np.diff(skeleton.world(pose)[0][[joint, above]], axis=0)[0]
        if (lean := np.arctan2(length(bone * HORIZONTAL), bone[1])) > _MOST_CURVE:
            turn = quaternions.about(unit(cross(bone, UP)), lean - _MOST_CURVE)
            pose = with_joints_rotated(skeleton, pose, {joint: turn})
    turns = quaternions.between(_leg_directions(skeleton.world(pose)[0], legs), UP)
    return with_joints_rotated(skeleton, pose, {leg.chain[0]: turn for leg, turn in zip(legs, turns, strict=True)})
