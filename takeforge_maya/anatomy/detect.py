"""From a take to its Character: the legs with their hinges and soles, and the pose in which it stands.

Where a skeleton's names and rest pose settle its anatomy, that is worked out once for all its clips. Each clip then
only refines which way the knees fold and which joint travels. The result never depends on what was analysed before.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from takeforge_maya.anatomy import names
from takeforge_maya.anatomy.legs import LegJoints, find_legs, was_bound_standing
from takeforge_maya.anatomy.reference_pose import find_reference_pose, is_standing, may_be_a_frame
from takeforge_maya.anatomy.samples import PoseSamples, sample_poses, world_at
from takeforge_maya.anatomy.soles import StandingFoot, shoes_of
from takeforge_maya.errors import RigError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, cross, length, unit
from takeforge_maya.model.character import CLEAR_BEND, Character, FloorSource, Limb, ReferenceSource
from takeforge_maya.model.skeleton import Fingerprint, Pose, Skeleton
from takeforge_maya.model.take import Take

_ROOT_REACH_LEGS = 0.4  # from the pelvis; a node further off is a root bone
_ROOT_MOVES_LEGS = 0.01
_APART_LEGS = 1e-6
_SAME_BONE_LEGS = 1e-4
_SHIFTS = 0.05  # of the widest shift of any joint: less is noise
_SMALLEST_CM = 1.0


@dataclass(frozen=True, eq=False)
class Standing:
    """What is known of a character before any clip has refined it, and the poses that showed it."""

    character: Character
    poses: PoseSamples


def character_of(take: Take) -> Character:
    """Raises RigError, with the candidates, when it is unsure of the legs."""
    return character_from(sample_poses(take))


def character_from(poses: PoseSamples) -> Character:
    standing = known_from_skeleton(poses)
    return fitted_to_clip(standing.character if standing else analyse_character(poses), poses)


def known_from_skeleton(poses: PoseSamples) -> Standing | None:
    """The character of these poses as its skeleton alone shows it, if that leaves no doubt and the clip agrees."""
    take = poses.take
    standing = _from_rest_pose(take.skeleton.fingerprint, take.rotations[0].tobytes() if poses.first_frame else b"")
    if standing is None:
        return None
    character = standing.character
    joints = [joint for leg in character.legs for joint in take.skeleton.line(leg.hip, leg.joints[-1])]
    stretch = abs(take.translations[poses.first_frame, joints] - take.skeleton.rest.translations[joints]).max()
    return standing if stretch < _SAME_BONE_LEGS * character.size_cm else None


@lru_cache(maxsize=8)
def _from_rest_pose(fingerprint: Fingerprint, t_pose: bytes) -> Standing | None:
    """`t_pose` holds the rotations of a leading T-pose frame, if the clips have one."""
    skeleton = fingerprint.skeleton
    rotations = np.concatenate([np.frombuffer(t_pose).reshape(-1, len(skeleton), 4), skeleton.rest.rotations[None]])
    take = Take(skeleton, 1.0, rotations, np.tile(skeleton.rest.translations, (len(rotations), 1, 1)))
    at_rest = np.array([take.frames - 1])
    poses = PoseSamples(take, take.frames - 1, at_rest, *world_at(take, at_rest))
    with suppress(RigError):
        legs = find_legs(poses)
        is_bound_creature = len(legs) > 2 and was_bound_standing(skeleton)
        is_sure = is_bound_creature or all(_is_beyond_doubt(skeleton, leg) for leg in legs)
        if is_sure and is_standing(skeleton, skeleton.rest, legs) and not may_be_a_frame(skeleton, legs):
            return Standing(analyse_character(poses), poses)
    return None


def _is_beyond_doubt(skeleton: Skeleton, leg: LegJoints) -> bool:
    """Whether no motion could show the leg to be another: it is given, or named and has only twist joints to spare."""
    hip, ankle = leg.chain[0], leg.chain[-1]
    if leg.name in skeleton.roles.legs:
        return True
    is_named = (names.leg_part(skeleton.names[hip]), names.leg_part(skeleton.names[ankle])) == ("hip", "ankle")
    spare = set(skeleton.line(hip, ankle)) - set(leg.chain)
    return is_named and len(leg.chain) == 3 and all(names.is_twist(skeleton.names[joint]) for joint in spare)


def analyse_character(poses: PoseSamples) -> Character:
    """The whole search. Its knees fold as knees usually do, and its root is where the legs meet."""
    skeleton = poses.skeleton
    joints = find_legs(poses)
    pelvis = skeleton.common_ancestor([leg.chain[0] for leg in joints[:2]])
    body = skeleton.common_ancestor([skeleton.parents[leg.chain[0]] for leg in joints])
    if body < 0:
        raise RigError(f"{poses.take.title}: the legs have no joint above them in common. Parent them to one pelvis.")
    reference, source = find_reference_pose(poses, joints)
    positions, rotations = skeleton.world(reference)
    feet = [StandingFoot.of(poses, leg, positions, rotations) for leg in joints]
    is_authored = source in (ReferenceSource.REST_POSE, ReferenceSource.GIVEN)
    grounded = is_authored and all(foot.is_on_the_floor for foot in feet)
    facing = _facing(feet)
    height = skeleton.roles.sole_height_cm
    shoes = shoes_of(skeleton, joints, positions, rotations) if height is None else []
    floors = [shoe[:, 1].min() for shoe in shoes] or [0.0 if grounded else foot.lowest for foot in feet]
    floor_source = FloorSource.SKIN if shoes else FloorSource.REFERENCE_POSE if grounded else FloorSource.FOOT_SHAPE
    if height is not None:
        floors, floor_source = [foot.ankle[1] - height for foot in feet], FloorSource.PROFILE
    legs = []
    for row, (leg, foot) in enumerate(zip(joints, feet, strict=True)):
        sole = foot.sole(floors[row], facing, is_paw=len(feet) > 2)
        sole = foot.shod(sole, shoes[row]) if shoes else sole
        # A knee folds backwards, about the axis that points left; a front leg's elbow folds forwards.
        fold = cross(UP, quaternions.rotate(foot.rotation, sole.forward)) * (-1 if leg.name.startswith("front") else 1)
        hinges = quaternions.rotate(quaternions.inverse(rotations[list(leg.chain[1:-1])]), fold)
        legs.append(Limb(leg.name, leg.chain, leg.toe, hinges, sole, foot.leg_cm))
    if min(floors):
        reference = _raised(poses, reference, -min(floors))
    return Character(
        skeleton, body, max(pelvis, body) if len(legs) > 1 else body, tuple(legs), reference, source, floor_source
    )


def fitted_to_clip(character: Character, poses: PoseSamples) -> Character:
    """The character with each hinge as the clip shows it, if that clearly bends it, and with the root that travels."""
    limbs = tuple(replace(limb, hinges=shown_hinges(limb, poses)) for limb in character.limbs)
    return replace(character, skeleton=poses.skeleton, root=_root(poses, character.legs), limbs=limbs)


def shown_hinges(limb: Limb, poses: PoseSamples) -> Floats:
    """The limb's hinges as the poses show them. One that they do not clearly bend stays as it is."""
    bones = unit(poses.bones(limb.chain))
    into_joint = quaternions.inverse(poses.rotations[:, list(limb.chain[1:-1])])
    bends = quaternions.rotate(into_joint, cross(bones[:, :-1], bones[:, 1:]))
    sizes = length(bends)
    shown = unit((bends * sizes[..., None]).sum(axis=0))
    return np.where(sizes.max(axis=0)[:, None] > CLEAR_BEND, shown, limb.hinges)


def legless_character(take: Take) -> Character:
    """Its root is the joint, of those that shift about, that has the most below it: the body, not an IK foot."""
    poses, skeleton = sample_poses(take), take.skeleton
    shifts = length(np.ptp(take.translations[poses.frames], axis=0))
    shifting = np.flatnonzero(shifts >= _SHIFTS * shifts.max()).tolist()
    root = max(shifting, key=lambda joint: len(skeleton.descendants(joint)))
    size = max(float(length(poses.positions[0] - poses.positions[0, root]).max()), _SMALLEST_CM)
    return Character(skeleton, root, root, (), skeleton.rest, ReferenceSource.REST_POSE, FloorSource.FOOT_SHAPE, size)


def _facing(feet: list[StandingFoot]) -> Floats:
    """Square to the line between the first two ankles; +Z if there is no such line."""
    ahead = cross(feet[0].ankle - feet[:2][-1].ankle, UP)
    return unit(ahead) if length(ahead) > _APART_LEGS * feet[0].leg_cm else np.eye(3)[2]


def _raised(poses: PoseSamples, pose: Pose, height: float) -> Pose:
    tops = np.array(poses.skeleton.parents)[:, None] < 0
    return replace(pose, translations=pose.translations + tops * (height * UP))


def _root(poses: PoseSamples, legs: Sequence[Limb]) -> int:
    """From where the legs meet, up to the joint that travels, but not out of the body."""
    skeleton, leg_cm = poses.skeleton, legs[0].length_cm
    root = body = skeleton.common_ancestor([skeleton.parents[leg.hip] for leg in legs])
    if skeleton.roles.root is not None:
        return skeleton.roles.root
    for above in skeleton.ancestors(body):
        travels = np.ptp(poses.take.translations[poses.frames, root], axis=0).max() > _ROOT_MOVES_LEGS * leg_cm
        if travels or above in skeleton.groups or poses.distance(above, body) > _ROOT_REACH_LEGS * leg_cm:
            break
        root = above
    return root
