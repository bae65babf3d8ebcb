"""The character profile: all that a user has corrected about one character."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from takeforge_maya.documents.base import DocumentLike, Entry, open_document
from takeforge_maya.documents.bone_map import bones_in
from takeforge_maya.documents.rig import joint_named, rig_document, with_legs_of
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, length
from takeforge_maya.model.character import Character
from takeforge_maya.model.roles import ROLE_ABOVE, Bones, leg_roles
from takeforge_maya.model.skeleton import Pose, Skeleton

PROFILE_VERSION = 1

_KEYS = (
    "root", "legs", "bones", "follows", "reference_pose", "sole_height_cm", "arm_spread_degrees", "keep_leg_bend",
    "joint_offsets",
)  # fmt: skip
_SAME_SPOT_LEGS = 0.02
_MOST_SPREAD_DEGREES = 90.0
_HIGHEST_SOLE_CM = 500.0


def profile_document(character: Character, bones: Bones) -> dict[str, Any]:
    """Every key is listed, so that the file is its own form. A pose or height that was only found is null."""
    skeleton, roles, rig = character.skeleton, character.skeleton.roles, rig_document(character)
    return {
        "version": PROFILE_VERSION,
        "root": rig["root"],
        "legs": rig["legs"],
        "bones": {role: skeleton.label(bones[role]) if role in bones else None for role in ROLE_ABOVE}
        if bones
        else None,
        "follows": {skeleton.label(joint): skeleton.label(carrier) for joint, carrier in roles.follows.items()},
        "reference_pose": skeleton.reference_pose and _pose_section(skeleton, skeleton.reference_pose),
        "sole_height_cm": roles.sole_height_cm,
        "arm_spread_degrees": roles.arm_spread_degrees,
        "keep_leg_bend": roles.keeps_leg_bend,
        "joint_offsets": {skeleton.label(joint): list(angles) for joint, angles in roles.offsets_degrees.items()},
    }


def open_profile(source: DocumentLike) -> dict[str, Entry]:
    return open_document(source, "profile", PROFILE_VERSION, optional=_KEYS)


def with_followers_of(skeleton: Skeleton, profile: dict[str, Entry]) -> Skeleton:
    """The file's own skeleton, with the detached joints that a profile lists. All else is said of them as attached."""
    if "follows" not in profile:
        return skeleton
    parents, follows = list(skeleton.parents), {}
    for joint, entry in _by_joint(skeleton, profile["follows"]).items():
        above = follows[joint] = joint_named(skeleton, entry)
        while above not in (joint, -1):
            above = parents[above]
        if above == joint:
            entry.fail(f"must be a joint that does not itself follow {skeleton.label(joint)}.")
        if joint in skeleton.fixed:
            entry.fail(f"cannot be keyed to follow, since {skeleton.fixed[joint]}.")
        parents[joint] = follows[joint]
    return replace(skeleton, roles=replace(skeleton.roles, follows=follows))


def with_roles_of(skeleton: Skeleton, profile: dict[str, Entry]) -> Skeleton:
    """The skeleton with all that a profile says but its reference pose. None of it depends on the unit or up axis."""
    if "legs" in profile:
        skeleton = with_legs_of(skeleton, profile)
    elif "root" in profile:
        profile["root"].fail("needs the legs to be listed too.")
    roles = skeleton.roles
    if "bones" in profile:
        roles = replace(roles, humanoid=bones_in(skeleton, profile["bones"]))
        _require_the_same_legs(replace(skeleton, roles=roles), profile["bones"])
    if "keep_leg_bend" in profile:
        roles = replace(roles, keeps_leg_bend=profile["keep_leg_bend"].truth())
    if "sole_height_cm" in profile:
        roles = replace(roles, sole_height_cm=_within(profile["sole_height_cm"], 0.0, _HIGHEST_SOLE_CM))
    if "arm_spread_degrees" in profile:
        spread = _within(profile["arm_spread_degrees"], -_MOST_SPREAD_DEGREES, _MOST_SPREAD_DEGREES)
        roles = replace(roles, arm_spread_degrees=spread)
    if "joint_offsets" in profile:
        offsets = _by_joint(skeleton, profile["joint_offsets"]).items()
        roles = replace(roles, offsets_degrees={joint: tuple(_numbers(entry, 3).tolist()) for joint, entry in offsets})
    return replace(skeleton, roles=roles)


def with_pose_of(skeleton: Skeleton, profile: dict[str, Entry]) -> Skeleton:
    """The skeleton, which is in centimetres and Y up, with the profile's reference pose if it has one."""
    if "reference_pose" not in profile:
        return skeleton
    given = _by_joint(skeleton, profile["reference_pose"])
    rotations, translations = skeleton.rest.rotations.copy(), skeleton.rest.translations.copy()
    world = {-1: (np.zeros(3), quaternions.IDENTITY)}
    for joint, parent in enumerate(skeleton.parents):
        origin, turn = world[parent]
        if joint in given:
            position, rotation = np.split(_numbers(given[joint], 7), [3])
            if not 0.5 < length(rotation) < 2:
                given[joint].fail("must end in a unit quaternion, as x y z w.")
            rotations[joint] = quaternions.multiply(quaternions.inverse(turn), rotation / length(rotation))
            translations[joint] = quaternions.rotate(quaternions.inverse(turn), position - origin)
        world[joint] = (
            origin + quaternions.rotate(turn, translations[joint]),
            quaternions.multiply(turn, rotations[joint]),
        )
    return replace(skeleton, reference_pose=Pose(rotations, translations))


def _require_the_same_legs(skeleton: Skeleton, bones: Entry) -> None:
    """A saved profile lists each leg twice, and an edit may have changed only one of the two."""
    positions, roles = skeleton.world(skeleton.rest)[0], skeleton.roles
    for side in sorted(roles.legs.keys() & {"left", "right"}):
        chain = roles.legs[side]
        near = _SAME_SPOT_LEGS * length(positions[chain[-1]] - positions[chain[0]])
        for role, joint in zip(leg_roles(side), (chain[0], chain[1], chain[-1]), strict=True):
            if length(positions[roles.humanoid[role]] - positions[joint]) > near:
                bones.fail(
                    f"has {skeleton.label(roles.humanoid[role])} as {role}, but the {side} leg has "
                    f"{skeleton.label(joint)} there. Make the two agree, or set legs and root, or bones, to null."
                )


def _pose_section(skeleton: Skeleton, pose: Pose) -> dict[str, list[float]]:
    rows = (np.hstack(skeleton.world(pose)).round(6) + 0.0).tolist()
    return {skeleton.label(joint): row for joint, row in enumerate(rows) if joint not in skeleton.groups}


def _by_joint(skeleton: Skeleton, section: Entry) -> dict[int, Entry]:
    entries: dict[int, Entry] = {}
    for name, entry in section.items().items():
        if entries.setdefault(joint := joint_named(skeleton, replace(entry, value=name)), entry) is not entry:
            entry.fail(f"lists {skeleton.label(joint)} a second time.")
    return entries


def _numbers(entry: Entry, count: int) -> Floats:
    return np.array([element.number() for element in entry.elements(count)])


def _within(entry: Entry, low: float, high: float) -> float:
    if not low <= entry.number() <= high:
        entry.fail(f"must be from {low:g} to {high:g}, not {entry.value}.")
    return entry.number()
