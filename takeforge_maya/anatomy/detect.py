"""From a take to its Rig: the legs with their hinges and soles, and the floor that they stand on."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from takeforge_maya.anatomy.legs import find_legs
from takeforge_maya.anatomy.reference_pose import find_reference_pose
from takeforge_maya.anatomy.samples import PoseSamples, sample_poses
from takeforge_maya.anatomy.soles import StandingFoot
from takeforge_maya.errors import RigError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, cross, length, unit
from takeforge_maya.model.character import Character, Limb
from takeforge_maya.model.skeleton import Pose
from takeforge_maya.model.take import Take

_CLEAR_BEND = np.sin(np.radians(12.0))
_ROOT_REACH = 0.4  # leg lengths from the pelvis; a node further off is a floor root
_ROOT_MOVES = 0.01
_APART = 1e-6


def find_character_of(take: Take) -> Character:
    """Raises RigError, with the candidates, when it is unsure of the legs."""
    return character_from(sample_poses(take))


def character_from(poses: PoseSamples) -> Character:
    skeleton = poses.skeleton
    joints = find_legs(poses)
    pelvis = skeleton.common_ancestor([leg.chain[0] for leg in joints[:2]])
    body = skeleton.common_ancestor([skeleton.parents[leg.chain[0]] for leg in joints])
    if body < 0:
        raise RigError(f"{poses.take.title}: the legs have no joint above them in common. Parent them to one pelvis.")
    stance, reference_source = find_reference_pose(poses, joints)
    positions, rotations = skeleton.world(stance)
    feet = [StandingFoot.of(poses, leg, positions, rotations) for leg in joints]
    grounded = reference_source in ("rest pose", "given") and all(foot.is_on_the_floor for foot in feet)
    facing = _facing(feet)
    legs = []
    for leg, foot in zip(joints, feet, strict=True):
        sole = foot.sole(0.0 if grounded else foot.lowest, facing, is_paw=len(feet) > 2)
        # A knee folds backwards, about the axis that points left; a front leg's elbow folds forwards.
        fold = cross(UP, quaternions.rotate(foot.rotation, sole.forward)) * (-1 if leg.name.startswith("front") else 1)
        legs.append(Limb(leg.name, leg.chain, leg.toe, _hinges(poses, leg.chain, rotations, fold), sole, foot.leg_cm))
    if not grounded:
        stance = _raised(poses, stance, -min(foot.lowest for foot in feet))
    root = _root(poses, body, feet[0].leg_cm)
    floor_source = "reference pose" if grounded else "foot shape"
    return Character(
        root, max(pelvis, body) if len(legs) > 1 else body, tuple(legs), stance, reference_source, floor_source
    )


def _facing(feet: list[StandingFoot]) -> Floats:
    """Square to the line between the first two ankles; +Z if there is no such line."""
    ahead = cross(feet[0].ankle - feet[:2][-1].ankle, UP)
    return unit(ahead) if length(ahead) > _APART * feet[0].leg_cm else np.eye(3)[2]


def _hinges(poses: PoseSamples, chain: tuple[int, ...], stance_rotations: Floats, fold: Floats) -> Floats:
    """Each inner joint's axis as the motion shows it. One that never clearly bends is taken to turn about `fold`."""
    inner = list(chain[1:-1])
    bones = unit(poses.bones(chain))
    bends = quaternions.rotate(quaternions.inverse(poses.rotations[:, inner]), cross(bones[:, :-1], bones[:, 1:]))
    sizes = length(bends)
    shown = unit((bends * sizes[..., None]).sum(axis=0))
    assumed = quaternions.rotate(quaternions.inverse(stance_rotations[inner]), fold)
    return np.where(sizes.max(axis=0)[:, None] > _CLEAR_BEND, shown, assumed)


def _raised(poses: PoseSamples, pose: Pose, height: float) -> Pose:
    tops = np.array(poses.skeleton.parents)[:, None] < 0
    return replace(pose, translations=pose.translations + tops * (height * UP))


def _root(poses: PoseSamples, body: int, leg_cm: float) -> int:
    """From where the legs meet, up to the joint that travels, but not out of the body."""
    skeleton, root = poses.skeleton, body
    if skeleton.roles.root is not None:
        return skeleton.roles.root
    for above in skeleton.ancestors(body):
        travels = np.ptp(poses.take.translations[poses.frames, root], axis=0).max() > _ROOT_MOVES * leg_cm
        if travels or above in skeleton.groups or poses.distance(above, body) > _ROOT_REACH * leg_cm:
            break
        root = above
    return root
