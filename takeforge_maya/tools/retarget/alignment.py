"""Posing the target as the source stands, so that a turn away from one stance means the same as from the other.

Limbs and fingers take the source's directions. The spine, head and clavicles stay, and the feet only turn about the
vertical, because their angles are anatomy: that is how a figure in heels keeps its pitch.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from takeforge_maya.anatomy.humanoid import Humanoid
from takeforge_maya.anatomy.legs import SIDES
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, Ints, cross, dot, length, unit
from takeforge_maya.model.roles import FINGERS, arm_roles, finger_roles, leg_roles
from takeforge_maya.tools.retarget.pairing import Pairing

_CLEAR_BEND = np.sin(np.radians(15.0))
_WIDEST_BOW = np.sin(np.radians(35.0))
_NEAR_THE_USUAL = np.cos(np.radians(30.0))
_SAME_PLACE = 2e-4  # leg lengths
_TRUSTED_STANCES = ("rest pose", "given")


@dataclass(frozen=True, eq=False)
class Alignment:
    """World rotations, (joints, 4), at which the two skeletons are in the same pose."""

    source: Floats
    target: Floats
    exact: bool = False  # they are one figure, so every joint can land where its twin is


def align_facing(pairing: Pairing) -> Alignment:
    """The stances as they are, but for the way they face."""
    return Alignment(pairing.source.rotations, quaternions.multiply(_facing_turn(pairing), pairing.target.rotations))


def align_reference_poses(pairing: Pairing) -> Alignment:
    source, target = pairing.source, pairing.target
    stances = (source.rig.reference_source, target.rig.reference_source)
    if pairing.twin_scale and "given" not in stances and (same := _rest_on_rest(pairing, pairing.twin_scale)):
        return same
    own, others = _limb_frames(target), _limb_frames(source)
    shared = [role for role in own if role in others]
    frames = [_frames(np.array([each[role] for role in shared])) for each in (others, own)]
    limb_turns = quaternions.from_matrix(frames[0] @ frames[1].swapaxes(1, 2))
    turns = dict(zip((target.bones[role] for role in shared), limb_turns, strict=True))
    turns |= _finger_turns(source, target, turns)
    turn_of = [_facing_turn(pairing)] * (len(target.skeleton) + 1)
    for joint, parent in enumerate(target.skeleton.parents):
        turn_of[joint] = turns.get(joint, turn_of[parent])
    aligned = quaternions.multiply(np.array(turn_of[:-1]), target.rotations)
    if pairing.twin_scale and not set(stances) <= set(_TRUSTED_STANCES):
        return Alignment(source.rotations, _fitted_to_twins(pairing, aligned), exact=True)
    return Alignment(source.rotations, aligned)


def _facing_turn(pairing: Pairing) -> Floats:
    start, end = pairing.target.left, pairing.source.left
    return quaternions.about(UP, np.arctan2(cross(start, end)[1], start @ end))


def _limb_frames(figure: Humanoid) -> dict[str, tuple[Floats, Floats]]:
    """For each bone of a limb, in the stance: its direction, and a second one that settles its roll."""
    legs, sides = figure.rig.legs, [side for side in SIDES if f"{side}Hand" in figure.bones]
    toes = quaternions.rotate(
        figure.rotations[[leg.ankle for leg in legs]], np.array([leg.sole.forward for leg in legs])
    )
    limbs = [*map(leg_roles, SIDES), *map(arm_roles, sides)]
    joints = np.array([[figure.bones[role] for role in roles] for roles in limbs])
    bones = unit(figure.positions[joints[:, 1:]] - figure.positions[joints[:, :-1]])
    # An arm is taken to have swung the shortest way from a T-pose in which its thumb pointed forwards.
    outwards = np.outer([1 if side == "left" else -1 for side in sides], figure.left)
    thumbs = quaternions.rotate(quaternions.between(outwards, bones[2:, 0]), figure.forward)
    fingerless = zip(
        bones[2:, 1], quaternions.rotate(quaternions.between(bones[2:, 0], bones[2:, 1]), thumbs), strict=True
    )
    hands = [_hand_frame(figure, side) or straight for side, straight in zip(sides, fingerless, strict=True)]
    hinges = _hinges(figure, joints, bones, np.array([[*-toes, *thumbs], [*-toes, *(thumb for _, thumb in hands)]]))
    hinges[:2] *= np.where(dot(hinges[:2], cross(UP, toes)) < 0, -1, 1)[:, None]  # a bird's knee bends the other way
    ends = [*((UP, toe) for toe in toes), *hands]
    return {
        role: frame
        for roles, (upper, lower), hinge, end in zip(limbs, bones, hinges, ends, strict=True)
        for role, frame in zip(roles, ((upper, hinge), (lower, hinge), end), strict=True)
    }


def _hinges(figure: Humanoid, joints: Ints, bones: Floats, folds_towards: Floats) -> Floats:
    """The axis of each knee or elbow in the stance: as that and the motion show it, or else as limbs usually fold.

    `folds_towards` is (2, limbs, 3): the way each would fold judging by the body, and by its hand or foot.
    """
    points, uppers = figure.poses.positions[:, joints], joints[:, 0]
    moving = unit(points[:, :, 1:] - points[:, :, :-1])
    to_stance = quaternions.multiply(figure.rotations[uppers], quaternions.inverse(figure.poses.rotations[:, uppers]))
    bends = quaternions.rotate(to_stance, cross(moving[:, :, 0], moving[:, :, 1]))
    bends = np.concatenate([bends, cross(bones[None, :, 0], bones[None, :, 1])])
    sizes, usual = length(bends), unit(cross(bones[:, 0], folds_towards))
    # A slight, fixed bend across the usual hinge is a bow leg or an elbow's carrying angle, and no hinge.
    is_usual = abs(dot(bends, usual[:, None])).max(axis=0) > _NEAR_THE_USUAL * sizes
    least = np.where(is_usual | (np.ptp(sizes, axis=0) > _CLEAR_BEND / 2), _CLEAR_BEND, _WIDEST_BOW)
    shown = unit((sizes[..., None] * bends).sum(axis=0))
    return np.where((sizes - least).max(axis=0)[:, None] > 0, shown, usual[0])


def _hand_frame(figure: Humanoid, side: str) -> tuple[Floats, Floats] | None:
    """Along the hand and towards its thumb, if it has the knuckles to show that."""
    roles = (f"{side}{finger}Proximal" for finger in FINGERS[1:])
    knuckles = figure.positions[[figure.bones[role] for role in roles if role in figure.bones]]
    if len(knuckles) < 2:
        return None
    return knuckles.mean(axis=0) - figure.positions[figure.bones[f"{side}Hand"]], knuckles[0] - knuckles[-1]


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
    own, others = (np.array([_finger_bones(figure, roles) for roles, _ in fingers]) for figure in (target, source))
    turns = np.array([turn for _, turn in fingers])
    found: dict[int, Floats] = {}
    for link in range(3):
        swings = quaternions.between(quaternions.rotate(turns, own[:, link]), others[:, link])
        turns = quaternions.multiply(swings, turns)
        found |= {target.bones.get(roles[link], -1): turn for (roles, _), turn in zip(fingers, turns, strict=True)}
    return found


def _finger_bones(figure: Humanoid, roles: tuple[str, ...]) -> Floats:
    """(3, 3): a finger's bones in the stance; zero where one is missing or has no known end."""
    skeleton, bones = figure.skeleton, np.zeros((3, 3))
    for link, joint in enumerate(figure.bones.get(role, -1) for role in roles):
        if joint >= 0 and skeleton.children[joint]:
            end = figure.bones.get(roles[link + 1]) if link < 2 else None
            bones[link] = figure.positions[end or skeleton.children[joint][0]] - figure.positions[joint]
        elif joint in skeleton.tips:
            bones[link] = quaternions.rotate(figure.rotations[joint], skeleton.tips[joint])
    return bones


def _rest_on_rest(pairing: Pairing, scale: float) -> Alignment | None:
    """Twins whose rest poses have one shape need no stance, however collapsed that shape is."""
    hips = pairing.target.bones["hips"]
    joints = [hips, *(joint for joint in pairing.target.skeleton.descendants(hips) if joint in pairing.drives)]
    joints = [joint for joint in joints if joint not in pairing.extras]
    (own, rotations), (others, other_rotations) = (
        figure.skeleton.world(figure.skeleton.rest) for figure in (pairing.target, pairing.source)
    )
    own, others = own[joints], scale * others[[pairing.drives[joint].first for joint in joints]]
    turn = _best_turn(own - own[0], others - others[0])
    misses = length(quaternions.rotate(turn, own - own[0]) - (others - others[0]))
    if misses.max() > _SAME_PLACE * pairing.target.rig.size_cm:
        return None
    return Alignment(other_rotations, quaternions.multiply(turn, rotations), exact=True)


def _fitted_to_twins(pairing: Pairing, aligned: Floats) -> Floats:
    """Where a twin's stance is only a guess, each joint turns until its bones lie on its twin's."""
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
