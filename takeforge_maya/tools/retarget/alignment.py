"""Posing the target as the source stands, so that a turn away from one reference pose means the same as from the other.

Limbs and fingers take the source's directions. The spine, head and clavicles stay, and the feet only turn about the
vertical, because their angles are anatomy: that is how a character in heels keeps its pitch. So do legs that stand
deeply bent, as a digitigrade's do.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from takeforge_maya.anatomy.humanoid import Humanoid
from takeforge_maya.anatomy.samples import PoseSamples
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, Ints, cross, dot, length, unit
from takeforge_maya.model.character import ReferenceSource
from takeforge_maya.model.roles import FINGERS, SIDES, arm_roles, finger_roles, leg_roles
from takeforge_maya.tools.retarget.body_parts import carriers_of
from takeforge_maya.tools.retarget.pairing import Pairing

_CLEAR_BEND = np.sin(np.radians(15.0))
_WIDEST_BOW = np.sin(np.radians(35.0))
_NEAR_THE_USUAL = np.cos(np.radians(30.0))
# A knee that stands bent by this much more than the source's is built so. Less is a relaxed bind pose.
_STANDING_BEND = np.radians(50.0)
_DIGITIGRADE_BEND = np.radians(20.0)  # the same, over a raised hock:
_HOCK_HEIGHT_LEGS = 0.28
_SAME_PLACE = 2e-4  # leg lengths
_AUTHORED = (ReferenceSource.REST_POSE, ReferenceSource.GIVEN)


@dataclass(frozen=True, eq=False)
class Alignment:
    """World rotations, (joints, 4), at which the two skeletons are in the same pose."""

    source: Floats
    target: Floats
    exact: bool = False  # they are one character, so every joint can land where its twin is
    keeps_bend: bool = False  # the target's legs are built bent, and were not straightened


def align_facing(pairing: Pairing) -> Alignment:
    """The reference poses as they are, but for the way they face."""
    return Alignment(pairing.source.rotations, quaternions.multiply(_facing_turn(pairing), pairing.target.rotations))


def align_reference_poses(pairing: Pairing, clip: PoseSamples) -> Alignment:
    """`clip` shows which way the source's knees and elbows fold. All else is worked out once for the pair."""
    source, target = pairing.source, pairing.target
    origins = (source.character.reference_source, target.character.reference_source)
    if (
        pairing.twin_scale
        and ReferenceSource.GIVEN not in origins
        and (same := _rest_on_rest(pairing, pairing.twin_scale))
    ):
        return same
    turns = _end_turns(pairing) | _turns_between(target, _own_bone_frames(target), _bone_frames(source, clip))
    turns |= _bent_leg_turns(pairing)
    turn_of = [turns[-1]] * (len(target.skeleton) + 1)
    for joint, parent in enumerate(target.skeleton.parents):
        turn_of[joint] = turns.get(joint, turn_of[parent])
    aligned = quaternions.multiply(np.array(turn_of[:-1]), target.rotations)
    if pairing.twin_scale and not set(origins) <= set(_AUTHORED):
        return Alignment(source.rotations, _fitted_to_twins(pairing, aligned), exact=True)
    return Alignment(source.rotations, aligned, keeps_bend=bool(_bent_leg_turns(pairing)))


@lru_cache(maxsize=4)
def _end_turns(pairing: Pairing) -> dict[int, Floats]:
    """By target joint, the rotations of feet, hands and fingers; under -1, that of everything else."""
    turns = _turns_between(pairing.target, _limb_shapes(pairing.target).ends, _limb_shapes(pairing.source).ends)
    return turns | _finger_turns(pairing.source, pairing.target, turns) | {-1: _facing_turn(pairing)}


@lru_cache(maxsize=4)
def _bent_leg_turns(pairing: Pairing) -> dict[int, Floats]:
    """Legs that are built bent turn with their feet, as one piece, and take only the source's sideways splay."""
    source, target = pairing.source, pairing.target
    own, others = (_limb_shapes(humanoid) for humanoid in (target, source))
    bends = [np.arccos(np.clip(dot(each.bones[:2, 0], each.bones[:2, 1]), -1, 1)).min() for each in (own, others)]
    has_hocks = all(
        leg.sole.ankle_height_cm > _HOCK_HEIGHT_LEGS * leg.length_cm or len(leg.chain) > 3
        for leg in target.character.legs
    )
    is_built_bent = (
        bends[0] - bends[1] >= (_DIGITIGRADE_BEND if has_hocks else _STANDING_BEND)
        and target.character.reference_source is not ReferenceSource.MOTION
    )
    if not (is_built_bent if (given := target.skeleton.roles.keeps_leg_bend) is None else given):
        return {}
    turns = {}
    for (hip, knee, ankle), (other_hip, _, other_ankle) in zip(own.joints[:2].tolist(), others.joints[:2], strict=True):
        yaw = _end_turns(pairing)[ankle]
        legs = np.array(
            [
                quaternions.rotate(yaw, target.positions[ankle] - target.positions[hip]),
                source.positions[other_ankle] - source.positions[other_hip],
            ]
        )
        splay = quaternions.between(*(legs - np.outer(legs @ source.forward, source.forward)))
        turns[hip] = turns[knee] = quaternions.multiply(splay, yaw)
    return turns


def _turns_between(target: Humanoid, own: Mapping[str, Floats], others: Mapping[str, Floats]) -> dict[int, Floats]:
    """For each role in both, the rotation that lays the target's (3, 3) frame on the source's."""
    shared = [role for role in own if role in others]
    start, end = (np.array([each[role] for role in shared]) for each in (own, others))
    return dict(
        zip((target.bones[role] for role in shared), quaternions.from_matrix(end @ start.swapaxes(1, 2)), strict=True)
    )


def _facing_turn(pairing: Pairing) -> Floats:
    start, end = pairing.target.left, pairing.source.left
    return quaternions.about(UP, np.arctan2(cross(start, end)[1], start @ end))


class _LimbShapes(NamedTuple):
    """The legs and then the arms, in the reference pose."""

    roles: list[tuple[str, str, str]]
    joints: Ints  # (limbs, 3)
    bones: Floats  # (limbs, 2, 3): their directions
    usual_hinges: Floats  # (2, limbs, 3): the axes that they would fold about, judging by the body and by their ends
    ends: Mapping[str, Floats]  # the (3, 3) frame of each foot and hand


@lru_cache(maxsize=8)
def _limb_shapes(humanoid: Humanoid) -> _LimbShapes:
    legs, sides = humanoid.character.legs, [side for side in SIDES if f"{side}Hand" in humanoid.bones]
    toes = quaternions.rotate(
        humanoid.rotations[[leg.ankle for leg in legs]], np.array([leg.sole.forward for leg in legs])
    )
    limbs = [*map(leg_roles, SIDES), *map(arm_roles, sides)]
    joints = np.array([[humanoid.bones[role] for role in roles] for roles in limbs])
    bones = unit(humanoid.positions[joints[:, 1:]] - humanoid.positions[joints[:, :-1]])
    # An arm is taken to have swung the shortest way from a T-pose in which its thumb pointed forwards.
    outwards = np.outer([1 if side == "left" else -1 for side in sides], humanoid.left)
    thumbs = quaternions.rotate(quaternions.between(outwards, bones[2:, 0]), humanoid.forward)
    fingerless = zip(
        bones[2:, 1], quaternions.rotate(quaternions.between(bones[2:, 0], bones[2:, 1]), thumbs), strict=True
    )
    hands = [_hand_frame(humanoid, side) or straight for side, straight in zip(sides, fingerless, strict=True)]
    folds_towards = np.array([[*-toes, *thumbs], [*-toes, *(thumb for _, thumb in hands)]])
    ends = _frames(np.array([*((UP, toe) for toe in toes), *hands]))
    usual = unit(cross(bones[:, 0], folds_towards))
    return _LimbShapes(limbs, joints, bones, usual, dict(zip((roles[2] for roles in limbs), ends, strict=True)))


@lru_cache(maxsize=4)
def _own_bone_frames(humanoid: Humanoid) -> dict[str, Floats]:
    return _bone_frames(humanoid, humanoid.poses)


def _bone_frames(humanoid: Humanoid, clip: PoseSamples) -> dict[str, Floats]:
    """For each upper and lower bone of a limb, a (3, 3) frame: along it, and about its knee or elbow."""
    shapes = _limb_shapes(humanoid)
    hinges = _hinges(humanoid, shapes, clip)
    toes = shapes.ends["leftFoot"], shapes.ends["rightFoot"]  # whose second axes point left
    hinges[:2] *= np.where(dot(hinges[:2], np.array(toes)[..., 1]) < 0, -1, 1)[:, None]  # a bird's knee bends backwards
    frames = _frames(np.stack([shapes.bones.reshape(-1, 3), hinges.repeat(2, axis=0)], axis=1))
    return dict(zip((role for roles in shapes.roles for role in roles[:2]), frames, strict=True))


def _hinges(humanoid: Humanoid, shapes: _LimbShapes, clip: PoseSamples) -> Floats:
    """The axis of each knee or elbow in the reference pose: as that and the clip show it, or as limbs usually fold."""
    points, bones, carriers = clip.positions[:, shapes.joints], shapes.bones, carriers_of(humanoid)
    uppers = [carriers[roles[0]] for roles in shapes.roles]
    moving = unit(points[:, :, 1:] - points[:, :, :-1])
    to_reference = quaternions.multiply(humanoid.rotations[uppers], quaternions.inverse(clip.rotations[:, uppers]))
    bends = quaternions.rotate(to_reference, cross(moving[:, :, 0], moving[:, :, 1]))
    bends = np.concatenate([bends, cross(bones[None, :, 0], bones[None, :, 1])])
    sizes, usual = length(bends), shapes.usual_hinges
    # A slight, fixed bend across the usual hinge is a bow leg or an elbow's carrying angle, and no hinge.
    is_usual = abs(dot(bends, usual[:, None])).max(axis=0) > _NEAR_THE_USUAL * sizes
    least = np.where(is_usual | (np.ptp(sizes, axis=0) > _CLEAR_BEND / 2), _CLEAR_BEND, _WIDEST_BOW)
    shown = unit((sizes[..., None] * bends).sum(axis=0))
    return np.where((sizes - least).max(axis=0)[:, None] > 0, shown, usual[0])


def _hand_frame(humanoid: Humanoid, side: str) -> tuple[Floats, Floats] | None:
    """Along the hand and towards its thumb, if it has the knuckles to show that."""
    roles = (f"{side}{finger}Proximal" for finger in FINGERS[1:])
    knuckles = humanoid.positions[[humanoid.bones[role] for role in roles if role in humanoid.bones]]
    if len(knuckles) < 2:
        return None
    return knuckles.mean(axis=0) - humanoid.positions[humanoid.bones[f"{side}Hand"]], knuckles[0] - knuckles[-1]


def _frames(directions: Floats) -> Floats:
    """(n, 2, 3) pairs of directions as (n, 3, 3) rotations. The first of a pair is kept exactly."""
    along = unit(directions[:, 0])
    normal = unit(cross(along, directions[:, 1]))
    return np.stack([along, normal, cross(along, normal)], axis=-1)


def _finger_turns(source: Humanoid, target: Humanoid, hand_turns: dict[int, Floats]) -> dict[int, Floats]:
    """Each finger bone swings the shortest way on to its counterpart, from where the one before has left it."""
    fingers = [
        (finger_roles(side, finger), hand_turns[hand])
        for side in SIDES
        if (hand := target.bones.get(f"{side}Hand", -1)) in hand_turns
        for finger in FINGERS
    ]
    if not fingers:
        return {}
    own, others = (np.array([_finger_bones(humanoid, roles) for roles, _ in fingers]) for humanoid in (target, source))
    turns = np.array([turn for _, turn in fingers])
    found: dict[int, Floats] = {}
    for link in range(3):
        swings = quaternions.between(quaternions.rotate(turns, own[:, link]), others[:, link])
        turns = quaternions.multiply(swings, turns)
        found |= {target.bones.get(roles[link], -1): turn for (roles, _), turn in zip(fingers, turns, strict=True)}
    return found


def _finger_bones(humanoid: Humanoid, roles: tuple[str, ...]) -> Floats:
    """(3, 3): a finger's bones in the reference pose; zero where one is missing or has no known end."""
    skeleton, bones = humanoid.skeleton, np.zeros((3, 3))
    for link, joint in enumerate(humanoid.bones.get(role, -1) for role in roles):
        if joint >= 0 and skeleton.children[joint]:
            end = humanoid.bones.get(roles[link + 1]) if link < 2 else None
            bones[link] = humanoid.positions[end or skeleton.children[joint][0]] - humanoid.positions[joint]
        elif joint in skeleton.tips:
            bones[link] = quaternions.rotate(humanoid.rotations[joint], skeleton.tips[joint])
    return bones


@lru_cache(maxsize=4)
def _rest_on_rest(pairing: Pairing, scale: float) -> Alignment | None:
    """Twins whose rest poses have one shape need no reference pose, however collapsed that shape is."""
    hips = pairing.target.bones["hips"]
    joints = [hips, *(joint for joint in pairing.target.skeleton.descendants(hips) if joint in pairing.drives)]
    joints = [joint for joint in joints if joint not in pairing.extras]
    (own, rotations), (others, other_rotations) = (
        humanoid.skeleton.world(humanoid.skeleton.rest) for humanoid in (pairing.target, pairing.source)
    )
    own, others = own[joints], scale * others[[pairing.drives[joint].first for joint in joints]]
    turn = _best_turn(own - own[0], others - others[0])
    misses = length(quaternions.rotate(turn, own - own[0]) - (others - others[0]))
    if misses.max() > _SAME_PLACE * pairing.target.character.size_cm:
        return None
    return Alignment(other_rotations, quaternions.multiply(turn, rotations), exact=True)


def _fitted_to_twins(pairing: Pairing, aligned: Floats) -> Floats:
    """Where a twin's reference pose is only a guess, each joint turns until its bones lie on its twin's."""
    source, target, drives = pairing.source, pairing.target, pairing.drives
    fitted = aligned.copy()
    travellers = set(target.skeleton.line(-1, target.bones["hips"]))
    for joint in drives:
        children = [child for child in target.skeleton.children[joint] if child in drives and child not in travellers]
        if children:
            own = quaternions.rotate(aligned[joint], target.skeleton.rest.translations[children])
            others = source.skeleton.rest.translations[[drives[child].first for child in children]]
            others = quaternions.rotate(source.rotations[drives[joint].first], others)
            fitted[joint] = quaternions.multiply(_best_turn(own, others), aligned[joint])
    return fitted


def _best_turn(vectors: Floats, goals: Floats) -> Floats:
    """The rotation that lays vectors on their goals (Kabsch); the shortest one, if they are all in line."""
    left, sizes, right = np.linalg.svd(goals.T @ vectors)
    if sizes[1] <= 1e-9 * sizes[0]:
        return quaternions.between(right[0] * sizes[0], left[:, 0])
    left[:, 2] *= dot(cross(left[:, 0], left[:, 1]), left[:, 2]) * dot(cross(right[0], right[1]), right[2])
    return quaternions.from_matrix(left @ right)
