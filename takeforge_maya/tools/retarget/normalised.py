"""A take on a humanoid's bones alone, resting in VRM's T-pose: the form in which any VRM avatar can play it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from takeforge_maya.anatomy.humanoid import Humanoid, find_humanoid
from takeforge_maya.errors import RigError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Floats, length, unit
from takeforge_maya.model.character import ReferenceSource
from takeforge_maya.model.diff import moving_joints
from takeforge_maya.model.mannequin import mannequin
from takeforge_maya.model.note import Note
from takeforge_maya.model.roles import FINGERS, REQUIRED_BY_VRM, ROLE_ABOVE, SIDES, finger_roles, nearest_above
from takeforge_maya.model.skeleton import Pose, Roles, Skeleton
from takeforge_maya.model.take import Take
from takeforge_maya.tools.retarget.alignment import align_reference_poses
from takeforge_maya.tools.retarget.pairing import Pairing
from takeforge_maya.tools.retarget.transfer import reference_facing

_UNSEEN_CM = 0.1
_LEVEL = np.sin(np.radians(10.0))
_NAMES_SHOWN = 5
_REFERENCE_GUESSED = Note(
    "stance-from-motion",
    "The rest pose is not upright, so the T-pose was made from the take's mean posture. "
    "To do better, name a frame or a file in which the character stands (--rest).",
)


def normalised(take: Take) -> tuple[Take, list[Note]]:
    """The take with every bone unrotated in a T-pose that faces +Z, and with only its hips translating.

    Each bone keeps its rotation in the world, so what the joints between bones did is not lost. The notes say what is.
    Raises RigError if the take is not of a humanoid with all the bones that VRM requires.
    """
    humanoid = find_humanoid(take)
    if missing := [role for role in REQUIRED_BY_VRM if role not in humanoid.bones]:
        raise RigError(f"{take.title}: there is no joint for {', '.join(missing)}.")
    roles = [role for role in ROLE_ABOVE if role in humanoid.bones and not role.endswith("Eye")]  # gaze is no bone's
    joints = [humanoid.bones[role] for role in roles]
    to_front = quaternions.about(UP, -reference_facing(humanoid))
    t_positions, t_rotations = _t_pose(humanoid, to_front)
    skeleton = _bones_alone(humanoid, roles, t_positions, t_rotations)

    positions, rotations = take.world(joints)
    positions = quaternions.rotate(to_front, positions)
    rotations = quaternions.multiply(
        quaternions.multiply(to_front, rotations), quaternions.inverse(t_rotations[joints])
    )
    rotations[:, 1:] = quaternions.multiply(quaternions.inverse(rotations[:, skeleton.parents[1:]]), rotations[:, 1:])
    translations = np.tile(skeleton.rest.translations, (take.frames, 1, 1))
    made = Take(skeleton, take.fps, rotations, translations, curves=take.curves, name=take.name, origin=take.origin)
    # It is the point between the hip joints that is placed, so that the feet land where they did.
    thighs = [roles.index(f"{side}UpperLeg") for side in SIDES]
    made = made.moved(0, (positions[:, thighs] - made.world(thighs)[0]).mean(axis=1))
    notes = [*humanoid.notes, *[_REFERENCE_GUESSED] * (humanoid.character.reference_source is ReferenceSource.MOTION)]
    return made, notes + _losses(take, joints, length(made.world()[0] - positions).max(axis=0))


def _t_pose(humanoid: Humanoid, to_front: Floats) -> tuple[Floats, Floats]:
    """Every joint's world position and rotation. A file that declares its bones and has level arms rests in one."""
    skeleton, reference = humanoid.skeleton, humanoid.character.reference_pose
    arms = np.diff(
        humanoid.positions[[[humanoid.bones[side + part] for part in ("UpperArm", "Hand")] for side in SIDES]], axis=1
    )
    is_declared = humanoid.bones.items() <= skeleton.roles.humanoid.items()
    if skeleton.reference_pose is None and is_declared and abs(unit(arms)[..., 1]).max() < _LEVEL:
        positions, rotations = skeleton.world(skeleton.rest)
        return quaternions.rotate(to_front, positions), quaternions.multiply(to_front, rotations)
    t_posed = find_humanoid(mannequin())
    rotations = align_reference_poses(Pairing(t_posed, humanoid, {}, {}, None), t_posed.poses).target
    rotations = _with_straight_fingers(humanoid, rotations)
    positions = _positions(skeleton, rotations, reference.translations)
    ankles = [leg.ankle for leg in humanoid.character.legs]
    lift = (humanoid.positions[ankles] - positions[ankles]).mean(axis=0) * UP
    return positions + lift - positions[humanoid.bones["hips"]] * HORIZONTAL, rotations


def _positions(skeleton: Skeleton, world_rotations: Floats, translations: Floats) -> Floats:
    positions = np.zeros((len(skeleton), 3))
    for joint, parent in enumerate(skeleton.parents):
        if parent >= 0:
            positions[joint] = positions[parent] + quaternions.rotate(world_rotations[parent], translations[joint])
    return positions


def _with_straight_fingers(humanoid: Humanoid, world_rotations: Floats) -> Floats:
    """The four fingers of each hand point along the arm. A last bone with no known end follows the one before."""
    skeleton, rotations = humanoid.skeleton, world_rotations.copy()
    for side, outwards in zip(SIDES, np.outer([1.0, -1.0], [1.0, 0.0, 0.0]), strict=True):
        for role in (role for finger in FINGERS[1:] for role in finger_roles(side, finger) if role in humanoid.bones):
            joint = humanoid.bones[role]
            if (end := _end(humanoid, joint)) is not None:
                below = [joint, *skeleton.descendants(joint)]
                swing = quaternions.between(quaternions.rotate(rotations[joint], end), outwards)
                rotations[below] = quaternions.multiply(swing, rotations[below])
    return rotations


def _end(humanoid: Humanoid, joint: int) -> Floats | None:
    """Where a bone ends, in its joint's frame: at the next bone, at its only child, or at its tip."""
    children = humanoid.skeleton.children[joint]
    ends = [child for child in children if child in humanoid.bones.values()] or children
    return (
        humanoid.character.reference_pose.translations[ends[0]] if len(ends) == 1 else humanoid.skeleton.tips.get(joint)
    )


def _bones_alone(humanoid: Humanoid, roles: list[str], positions: Floats, rotations: Floats) -> Skeleton:
    """A skeleton of these roles, hips first, that rests unrotated where a world pose of the character has them."""
    joints, bones = [humanoid.bones[role] for role in roles], {role: bone for bone, role in enumerate(roles)}
    parents = [bones.get(nearest_above(role, bones), -1) for role in roles]
    offsets = positions[joints] - np.vstack([positions[joints], np.zeros(3)])[parents]
    tips = {
        bone: quaternions.rotate(rotations[joint], end)
        for bone, joint in enumerate(joints)
        if bone not in parents and (end := _end(humanoid, joint)) is not None
    }
    names = tuple(humanoid.skeleton.names[joint] or role for role, joint in zip(roles, joints, strict=True))
    rest = Pose(quaternions.identity(len(roles)), offsets)
    return Skeleton(names, tuple(parents), rest, tips=tips, roles=Roles(humanoid=bones))


def _losses(take: Take, joints: Sequence[int], misses_cm: Floats) -> list[Note]:
    skeleton, notes = take.skeleton, []
    kept = {node for joint in joints for node in (joint, *skeleton.ancestors(joint))}
    if lost := [joint for joint in moving_joints(take.rotations, take.translations) if joint not in kept]:
        names = ", ".join(map(skeleton.label, lost[:_NAMES_SHOWN])) + ", ..." * (len(lost) > _NAMES_SHOWN)
        message = f"A .vrma holds only a humanoid's bones. Dropped: the motion of {len(lost)} other joints ({names})."
        notes.append(Note("dropped", message))
    if (worst := float(misses_cm.max())) > _UNSEEN_CM:
        message = (
            "A .vrma has no joints between its bones, and only its hips can translate. Every bone keeps its rotation, "
            f"but {skeleton.label(joints[int(misses_cm.argmax())])} is up to {worst:.1f} cm from where it was."
        )
        notes.append(Note("dropped", message, value=worst))
    return notes
