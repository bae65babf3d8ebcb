"""From a take to its Humanoid: which joint has which role, and how the character stands."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from takeforge_maya.anatomy import names
from takeforge_maya.anatomy.arms import find_arms, find_fingers, has_named_arm, topmost_named
from takeforge_maya.anatomy.borrowed_pose import with_reference_pose_from
from takeforge_maya.anatomy.detect import Standing, character_from, known_from_skeleton
from takeforge_maya.anatomy.names import HIPS_NAME, is_bone
from takeforge_maya.anatomy.samples import PoseSamples, sample_poses
from takeforge_maya.anatomy.shapes.fit import shapes_of
from takeforge_maya.errors import RigError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Floats, cross, length, unit
from takeforge_maya.model.character import Character, ReferenceSource
from takeforge_maya.model.note import Note
from takeforge_maya.model.roles import ROLE_ABOVE, SIDES, SPINE, Bones, arm_roles, fault_in, leg_roles, mirrored
from takeforge_maya.model.shapes import Shapes
from takeforge_maya.model.skeleton import Skeleton
from takeforge_maya.model.take import Take

_NECK = re.compile(r"neck")
_HEAD = re.compile(r"\bhead\b|skull")
_JAW = re.compile(r"\bjaw\b")
_EYE = re.compile(r"\beye( [a-z]+)?( \d+)?$")
_LEAST_UPRIGHT = 0.5  # the cosine of the trunk's lean in the reference pose; past it the character is on all fours
_PELVIS_SIZE = 0.4  # leg lengths; a joint named as the hips that lies further off is a root bone
_NO_LENGTH = 1e-3  # of the neck and head
_NO_TURN = 0.02  # radians
_BACKWARDS = -0.5  # the cosine between the toes and the way that the names make the character face
_SAME_BONE = 0.03  # leg lengths between two bones, each in its parent's axes; some rigs let a bone slide
_REMEDY = "Name the joints in a bone map (--map)."


@dataclass(frozen=True, eq=False)
class Humanoid:
    poses: PoseSamples
    character: Character  # its root is at or above the hips
    bones: Bones
    positions: Floats  # (joints, 3): the reference pose, in the world
    rotations: Floats  # (joints, 4)
    notes: tuple[Note, ...] = ()

    @property
    def take(self) -> Take:
        return self.poses.take

    @property
    def skeleton(self) -> Skeleton:
        return self.poses.skeleton

    @property
    def hip_joints(self) -> list[int]:
        """Where the legs start: left, right."""
        return [self.bones[f"{side}UpperLeg"] for side in SIDES]

    @cached_property
    def left(self) -> Floats:
        """The level direction to the character's left, in the reference pose."""
        left, right = self.positions[self.hip_joints]
        return unit((left - right) * HORIZONTAL)

    @cached_property
    def forward(self) -> Floats:
        return cross(self.left, UP)

    @cached_property
    def shapes(self) -> Shapes:
        return shapes_of(self.character, self.bones)

    @cached_property
    def spine(self) -> list[int]:
        """From the hips to the top of the chest, with any joints between that have no role."""
        top = next((self.bones[role] for role in SPINE[::-1] if role in self.bones), self.bones["hips"])
        return [self.bones["hips"], *_spine_joints(self.skeleton, self.bones, top)]

    @cached_property
    def neck(self) -> list[int]:
        """From the top of the chest to the head."""
        top = self.bones.get("head", self.bones.get("neck", self.spine[-1]))
        return [self.spine[-1], *_neck_joints(self.skeleton, self.spine[-1], top)]


def find_humanoid(take: Take, given: Bones | None = None) -> Humanoid:
    """The roles that are `given`, or that the file declares, or else those that names and shape show.

    Raises RigError if they are doubtful. Where the names of the sides contradict the shape, the shape wins.
    """
    poses = sample_poses(take if given is None else _with_legs(take, given))
    return _humanoid_from(poses, character_from(poses), given)


def humanoid_of_clip(poses: PoseSamples, given: Bones | None = None) -> Humanoid:
    """As `find_humanoid`, but one and the same for all clips of a skeleton whose names settle it.

    Its own take may then be only the rest pose.
    """
    if given is not None:
        poses = poses._replace(take=_with_legs(poses.take, given))
    standing = known_from_skeleton(poses)
    known = standing and _from_rest_pose(standing, tuple((given or {}).items()))
    return known or _humanoid_from(poses, character_from(poses), given)


def humanoid_of_character(poses: PoseSamples, character: Character) -> Humanoid:
    """The roles on a character whose legs are known. Raises RigError if they are doubtful."""
    return _standing(poses, character, None)


@lru_cache(maxsize=8)
def _from_rest_pose(standing: Standing, given: tuple[tuple[str, int], ...]) -> Humanoid | None:
    with suppress(RigError):
        humanoid = _humanoid_from(standing.poses, standing.character, dict(given) or None)
        if not humanoid.notes and (given or _is_named(humanoid)):
            return humanoid
    return None


def _is_named(humanoid: Humanoid) -> bool:
    """Whether names gave the roles that a motion could otherwise show to be different: the head's and the arms'."""
    skeleton, bones = humanoid.skeleton, humanoid.bones
    arms = (has_named_arm(skeleton, [bones.get(role, -1) for role in arm_roles(side)]) for side in SIDES)
    return "head" in bones and bool(topmost_named(skeleton, [bones["head"]], _HEAD)) and all(arms)


def _humanoid_from(poses: PoseSamples, character: Character, given: Bones | None) -> Humanoid:
    take, humanoid = poses.take, _standing(poses, character, given)
    wrong = _on_the_wrong_side(humanoid)
    if wrong and given is not None:
        raise RigError(f"{take.title}: the bone map has {wrong[0]} on the character's other side. Exchange the sides.")
    if wrong:
        bones = {mirrored(role) if _is_under(role, wrong) else role: joint for role, joint in humanoid.bones.items()}
        message = (
            f"{take.title}: {take.skeleton.label(humanoid.bones[wrong[0]])} is on the other side than its name says. "
            "The sides were taken from the shape."
        )
        humanoid = replace(find_humanoid(take, bones), notes=(Note("sides-swapped", message),))
    trunk = unit(humanoid.positions[humanoid.neck[-1]] - humanoid.positions[humanoid.hip_joints].mean(axis=0))
    if len(humanoid.spine) + len(humanoid.neck) > 2 and trunk[1] < _LEAST_UPRIGHT and given is None:
        raise RigError(
            f"{take.title}: the character does not stand upright in its reference pose. Name a frame or a file in "
            "which it does (--rest, or --to-rest for a target). If it is built that way, name its joints in a bone map "
            "(--map)."
        )
    return humanoid


def with_borrowed_pose(humanoid: Humanoid, other: Humanoid) -> Humanoid:
    """A clip that was exported without its bind pose stands as its character does, if `other` is that character."""
    if (
        humanoid.character.reference_source is not ReferenceSource.MOTION
        or other.character.reference_source is ReferenceSource.MOTION
    ):
        return humanoid
    roles = [role for role in humanoid.bones if role in other.bones and role != "hips"]
    own_names, other_names = (
        [names.words(each.skeleton.names[each.bones[role]]) for role in roles] for each in (humanoid, other)
    )
    own, others = (each.skeleton.rest.translations[[each.bones[role] for role in roles]] for each in (humanoid, other))
    if own_names != other_names or length(own - others).max() > _SAME_BONE * other.character.size_cm:
        return humanoid
    reference = replace(other.take, skeleton=replace(other.skeleton, reference_pose=other.character.reference_pose))
    try:
        poses = sample_poses(with_reference_pose_from(humanoid.take, reference))
        standing = _standing(poses, character_from(poses), humanoid.bones)
    except RigError:  # the names are alike, but not enough so to tell the joints by
        return humanoid
    return replace(
        standing, character=replace(standing.character, reference_source=ReferenceSource.TARGET), notes=humanoid.notes
    )


def _with_legs(take: Take, bones: Bones) -> Take:
    legs = {side: tuple(bones[role] for role in leg_roles(side)) for side in SIDES}
    toes = {side: bones[f"{side}Toes"] for side in SIDES if f"{side}Toes" in bones}
    return replace(take, skeleton=replace(take.skeleton, roles=replace(take.skeleton.roles, legs=legs, toes=toes)))


def _standing(poses: PoseSamples, character: Character, given: Bones | None) -> Humanoid:
    skeleton = poses.skeleton
    if [leg.name for leg in character.legs] != list(SIDES):
        raise RigError(
            f"{poses.take.title}: a humanoid has two legs, but this character has {len(character.legs)}. {_REMEDY}"
        )
    positions, rotations = skeleton.world(character.reference_pose)
    declared = {role: joint for role, joint in skeleton.roles.humanoid.items() if role in ROLE_ABOVE}
    if given is not None:
        bones = given
    elif declared and not fault_in(skeleton, declared):
        bones = declared
    else:
        bones = _found_bones(poses, character, positions)
        if fault := fault_in(skeleton, bones):
            raise RigError(f"{poses.take.title}: unsure of the joints' roles: the best guess {fault}. {_REMEDY}")
    return Humanoid(poses, replace(character, root=min(character.root, bones["hips"])), bones, positions, rotations)


def _found_bones(poses: PoseSamples, character: Character, positions: Floats) -> dict[str, int]:
    skeleton = poses.skeleton
    bones: dict[str, int] = {}
    for leg in character.legs:
        bones |= zip(leg_roles(leg.name), (leg.hip, leg.knee, leg.ankle), strict=True)
        bones |= {} if leg.toe is None else {f"{leg.name}Toes": leg.toe}
    legs = {joint for leg in character.legs for joint in (*skeleton.ancestors(leg.hip), leg.hip)}
    legs |= {joint for leg in character.legs for joint in skeleton.descendants(leg.hip)}
    body = set(skeleton.descendants(character.root)) - legs
    left = positions[character.legs[0].hip] - positions[character.legs[1].hip]
    for arm in find_arms(poses, body, character.size_cm):
        shoulder, _, hand = arm.values()
        on_the_left = (positions[shoulder] - positions[character.pelvis]) @ left > 0
        side = names.side_of(skeleton.names[hand]) or SIDES[not on_the_left]
        bones |= dict(zip(arm_roles(side), arm.values(), strict=True)) | find_fingers(poses, hand, side)
    return bones | _trunk(poses, character, bones, body, positions)


def _trunk(poses: PoseSamples, character: Character, limbs: Bones, body: set[int], positions: Floats) -> dict[str, int]:
    """The hips, spine, clavicles, neck and head: whatever joins the limbs."""
    skeleton = poses.skeleton
    arms = {side: limbs[f"{side}UpperArm"] for side in SIDES if f"{side}UpperArm" in limbs}
    body = body - {joint for arm in arms.values() for joint in (arm, *skeleton.descendants(arm))}
    fork = skeleton.common_ancestor(list(arms.values())) if len(arms) == 2 else None
    head = _head(poses, body - {joint for arm in arms.values() for joint in skeleton.ancestors(arm)}, fork, positions)
    meeting = skeleton.common_ancestor([character.pelvis, *arms.values(), *([] if head is None else [head])])
    near = [
        joint
        for joint in skeleton.line(-1, meeting)
        if poses.distance(joint, meeting) < _PELVIS_SIZE * character.size_cm
    ]
    hips = min(topmost_named(skeleton, near, HIPS_NAME), default=meeting)
    bones = {"hips": hips}

    line = [] if head is None else skeleton.line(hips, head)
    if fork is None:
        fork = skeleton.common_ancestor([*arms.values(), *line[-2:]]) if line else hips
    # In a 3ds Max Biped the clavicles hang from the neck.
    chest = min([fork, *(skeleton.parents[neck] for neck in topmost_named(skeleton, line, _NECK))])
    spine = _spine_joints(skeleton, {**limbs, **bones}, chest)
    bones |= zip(SPINE, spine if len(spine) < 3 else (spine[0], spine[len(spine) // 2], spine[-1]), strict=False)
    for side, arm in arms.items():
        clavicles = [joint for joint in skeleton.line(fork, arm)[:-1] if is_bone(skeleton, joint)]
        bones |= zip([f"{side}Shoulder"], clavicles, strict=False)
    if head is not None and head > chest:
        necks = _neck_joints(skeleton, chest, head)[:-1]
        bones |= {"head": head} | dict(zip(["neck"], necks, strict=False)) | _face(skeleton, head)
    return bones


def _spine_joints(skeleton: Skeleton, bones: Bones, top: int) -> list[int]:
    """Those above the hips, up to `top`. One that carries the legs is part of the pelvis, whatever its name."""
    pelvis = skeleton.ancestors(bones["leftUpperLeg"])
    line = skeleton.line(bones["hips"], top)
    return [joint for joint in line if joint not in pelvis and (joint == top or is_bone(skeleton, joint))]


def _neck_joints(skeleton: Skeleton, chest: int, top: int) -> list[int]:
    """Those above the chest, up to `top`. A neck may be all twist joints by name, as Character Creator's is."""
    line = skeleton.line(chest, top)
    bones = [joint for joint in line[:-1] if is_bone(skeleton, joint)]
    return [*(bones or (joint for joint in line[:-1] if names.is_twist(skeleton.names[joint]))), *line[-1:]]


def _head(poses: PoseSamples, joints: set[int], chest: int | None, positions: Floats) -> int | None:
    """The joint so named; else the one where the highest line of bones ends, or branches into a face."""
    skeleton = poses.skeleton
    if chest is not None:
        joints = joints & set(skeleton.descendants(chest))
    if named := topmost_named(skeleton, joints, _HEAD):
        return max(named, key=lambda joint: positions[joint, 1])
    top = max((joint for joint in joints if is_bone(skeleton, joint)), key=lambda j: positions[j, 1], default=None)
    if top is None or chest is None:
        return top
    line = skeleton.line(chest, top)
    lengths = poses.bone_lengths(line)
    crown = len(line) > 2 and lengths.argmax() == len(line) - 2 and _is_a_marker(poses, top)
    head = next((joint for joint in line[1:] if len(skeleton.children[joint]) > 1), line[-1 - crown])
    # A face may hang from a root of its own, which lies on the head.
    return next(joint for joint in line if poses.distance(joint, head) <= _NO_LENGTH * lengths.sum())


def _is_a_marker(poses: PoseSamples, joint: int) -> bool:
    """Whether a joint may only show where a bone ends: nothing lies beyond it, and it never turns."""
    rotations = poses.take.rotations[poses.frames, joint]
    is_last = not poses.skeleton.children[joint] and joint not in poses.skeleton.tips
    return is_last and bool(quaternions.angle_between(rotations[0], rotations).max() < _NO_TURN)


def _face(skeleton: Skeleton, head: int) -> dict[str, int]:
    below = skeleton.descendants(head)
    eyes = [(names.side_of(skeleton.names[eye]), eye) for eye in topmost_named(skeleton, below, _EYE)]
    found = {f"{side}Eye": [eye for its_side, eye in eyes if its_side == side] for side in SIDES}
    found["jaw"] = topmost_named(skeleton, below, _JAW)
    return {role: joints[0] for role, joints in found.items() if len(joints) == 1}


def _on_the_wrong_side(humanoid: Humanoid) -> list[str]:
    """The first role of each limb that is on the other side than it says. The toes show which way is forward."""
    toes = sum(quaternions.rotate(humanoid.rotations[leg.ankle], leg.sole.forward) for leg in humanoid.character.legs)
    backwards = unit(toes * HORIZONTAL) @ humanoid.forward < _BACKWARDS
    wrong = [f"{side}UpperLeg" for side in SIDES] if backwards else []
    if "leftUpperArm" in humanoid.bones and "rightUpperArm" in humanoid.bones:
        left, right = (humanoid.positions[humanoid.bones[f"{side}UpperArm"]] for side in SIDES)
        if ((left - right) @ humanoid.left < 0) != backwards:
            wrong += [side + part for part in ("UpperArm", "Shoulder") for side in SIDES]
    return wrong


def _is_under(role: str, tops: list[str]) -> bool:
    while role and role not in tops:
        role = ROLE_ABOVE[role]
    return bool(role)
