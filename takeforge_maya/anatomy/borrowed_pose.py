"""Borrowing the reference pose from another file of the same character."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from takeforge_maya.anatomy.detect import character_of
from takeforge_maya.anatomy.legs import find_legs
from takeforge_maya.anatomy.linkage import linked
from takeforge_maya.anatomy.samples import sample_poses
from takeforge_maya.errors import RigError
from takeforge_maya.maths import quaternions
from takeforge_maya.model.skeleton import Pose, RestSource
from takeforge_maya.model.take import Take


def with_reference_pose_from(take: Take, reference: Take) -> Take:
    """The take with the reference pose of another take: its only frame if it has just one, else the one found in it.

    Joints are matched by name, and must have the same axes in both. The groups above them may differ.
    """
    reference, body = linked(reference), linked(take)
    skeleton, other = take.skeleton, reference.skeleton
    twins = {}
    for joint in set(range(len(skeleton))) - skeleton.groups:
        with suppress(RigError):
            twins[joint] = other.index(skeleton.names[joint])
    shared = {skeleton.names[joint] for joint in twins}
    legs = [joint for leg in find_legs(sample_poses(body)) for joint in leg.chain]
    if missing := [joint for joint in legs if body.skeleton.names[joint] not in shared]:
        name = body.skeleton.label(missing[0])
        raise RigError(f"{reference.title}: there is no joint {name}. Use the same character's file.")
    is_posed = reference.frames == 1 and other.rest_source is RestSource.ZERO_ROTATION
    pose = reference.pose(0) if is_posed else character_of(reference).reference_pose
    wanted_positions, wanted_rotations = other.world(pose)
    positions, turns = skeleton.world(skeleton.rest)
    rotations, translations = skeleton.rest.rotations.copy(), skeleton.rest.translations.copy()
    for joint, twin in twins.items():
        parent = skeleton.parents[joint]
        rotations[joint], translations[joint] = pose.rotations[twin], pose.translations[twin]
        if twins.get(parent) != other.parents[twin]:
            above = (wanted_positions[twins[parent]], wanted_rotations[twins[parent]]) if parent in twins else None
            origin, turn = above or ((positions[parent], turns[parent]) if parent >= 0 else (0.0, quaternions.IDENTITY))
            rotations[joint] = quaternions.multiply(quaternions.inverse(turn), wanted_rotations[twin])
            translations[joint] = quaternions.rotate(quaternions.inverse(turn), wanted_positions[twin] - origin)
    return replace(take, skeleton=replace(skeleton, reference_pose=Pose(rotations, translations)))
