"""A body part's rotation comes from where its joints are, whichever joint carries it."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from takeforge_maya.anatomy import names
from takeforge_maya.anatomy.humanoid import Humanoid
from takeforge_maya.anatomy.limbs import last_in_place
from takeforge_maya.anatomy.samples import PoseSamples
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, copied, cross, length, unit
from takeforge_maya.model.roles import SIDES, arm_roles, leg_roles
from takeforge_maya.model.skeleton import Pose
from takeforge_maya.model.take import Take
from takeforge_maya.posing.buffer import PoseBuffer

_UNSEEN = np.radians(0.5)
_ROUNDING = 1e-4
_WELL_SPREAD = 0.15  # of a girdle's width: a fork that lies this far off its line shows its pitch too
_SAME_SPOT_LEGS = 0.003


class _Girdle(NamedTuple):
    """The pelvis or the chest, where other joints than its own can move the limbs' first joints."""

    joint: int
    carrier: int  # the joint that it turns with, as far as the positions leave that open
    ends: tuple[int, int]  # where the limbs start: left, right
    is_triangle: bool  # whether the carrier and the ends lie far enough out of line to settle it alone


@lru_cache(maxsize=8)
def carriers_of(humanoid: Humanoid) -> dict[str, int]:
    """The joint that turns each role's bone. Of several on one spot, as at a CMU wrist, that is the last."""
    skeleton, bones, found = humanoid.skeleton, humanoid.bones, dict(humanoid.bones)
    limbs = [roles(side) for side in SIDES for roles in (arm_roles, leg_roles) if roles(side)[0] in bones]
    lines = {role: skeleton.line(bones[role], bones[end])[:-1] for limb in limbs for role, end in pairwise(limb)}
    lines |= {role: _stem(humanoid, bones[role]) for role in ("leftHand", "rightHand") if role in bones}
    for role, line in lines.items():
        if line:
            found[role] = last_in_place(humanoid.poses, [bones[role], *line], humanoid.character.size_cm)
    return found


def _stem(humanoid: Humanoid, joint: int) -> list[int]:
    """The joints below a hand that all of it but the thumb hangs from."""
    skeleton, line = humanoid.skeleton, [joint]
    while True:
        children = [child for child in skeleton.children[line[-1]] if "thumb" not in names.words(skeleton.names[child])]
        if len(children) != 1 or children[0] in humanoid.bones.values() or not names.is_bone(skeleton, children[0]):
            return line[1:]
        line += children


def with_true_girdles(take: Take, humanoid: Humanoid, clip: PoseSamples) -> Take:
    """The take with its hips and chest joints turned as the pelvis and chest really are. Nothing moves in the world."""
    for girdle in _girdles(humanoid):
        if _is_rigid(take, clip, girdle, humanoid.character.reference_pose):
            continue
        joints = [girdle.joint, girdle.carrier, *girdle.ends]
        sampled = _corrections(humanoid, girdle, clip.positions[:, joints], clip.rotations[:, joints])
        if quaternions.angle_between(sampled, quaternions.IDENTITY).max() > _UNSEEN:
            take = _turned_alone(take, girdle.joint, _corrections(humanoid, girdle, *take.world(joints)))
    return take


def _is_rigid(take: Take, clip: PoseSamples, girdle: _Girdle, reference: Pose) -> bool:
    """A quick test that spares most clips the fit: all from the joint to the limbs stays as in the reference pose."""
    links = [joint for end in girdle.ends for joint in take.skeleton.line(girdle.joint, end)]
    inner, frames = [joint for joint in links if joint not in girdle.ends], clip.frames[:, None]
    turned = np.abs(take.rotations[frames, inner] - reference.rotations[inner]).max(initial=0.0)
    return bool(max(turned, np.abs(take.translations[frames, links] - reference.translations[links]).max()) < _ROUNDING)


@lru_cache(maxsize=8)
def _girdles(humanoid: Humanoid) -> tuple[_Girdle, ...]:
    skeleton, bones, positions = humanoid.skeleton, humanoid.bones, humanoid.positions
    left, right = humanoid.hip_joints
    fork, found = skeleton.common_ancestor([left, right]), []
    if {skeleton.parents[left], skeleton.parents[right]} != {bones["hips"]}:
        # A 3ds Max Biped's thighs hang from its spine, but do not bend with it.
        line = [
            joint for joint in skeleton.line(bones["hips"], fork) if "spine" not in names.words(skeleton.names[joint])
        ]
        found.append((bones["hips"], [bones["hips"], *line][-1], (left, right)))
    if len(humanoid.spine) > 1 and all(f"{side}Shoulder" in bones and f"{side}UpperArm" in bones for side in SIDES):
        chest, clavicles = humanoid.spine[-1], [bones[f"{side}Shoulder"] for side in SIDES]
        if length(positions[clavicles] - positions[chest]).max() < _SAME_SPOT_LEGS * humanoid.character.size_cm:
            found.append((chest, chest, (bones["leftUpperArm"], bones["rightUpperArm"])))
    girdles = []
    for joint, carrier, (left, right) in found:
        across, off = positions[left] - positions[right], positions[carrier] - positions[left]
        is_split = skeleton.parents[left] != skeleton.parents[right]
        is_spread = length(cross(unit(across), off)) > _WELL_SPREAD * length(across)
        girdles.append(_Girdle(joint, carrier, (left, right), is_split and bool(is_spread)))
    return tuple(girdles)


def _corrections(humanoid: Humanoid, girdle: _Girdle, positions: Floats, rotations: Floats) -> Floats:
    """(frames, 4), in the joint's own frame, from world poses of the joint, the carrier and the two ends."""
    _, fork, left, right = humanoid.positions[[girdle.joint, girdle.carrier, *girdle.ends]]
    turns = quaternions.multiply(rotations[:, 1], quaternions.inverse(humanoid.rotations[girdle.carrier]))
    across = unit(positions[:, 2] - positions[:, 3])
    turns = quaternions.multiply(quaternions.between(quaternions.rotate(turns, left - right), across), turns)
    if girdle.is_triangle:
        normals = (
            quaternions.rotate(turns, cross(left - right, fork - left)),
            cross(across, positions[:, 1] - positions[:, 2]),
        )
        pitch = np.arctan2((cross(*normals) * across).sum(axis=1), (normals[0] * normals[1]).sum(axis=1))
        turns = quaternions.multiply(quaternions.from_rotvec(across * pitch[:, None]), turns)
    wanted = quaternions.multiply(turns, humanoid.rotations[girdle.joint])
    return quaternions.multiply(quaternions.inverse(rotations[:, 0]), wanted)


def _turned_alone(take: Take, joint: int, turns: Floats) -> Take:
    rotations, translations = copied(take.rotations), copied(take.translations)
    children, undo = list(take.skeleton.children[joint]), quaternions.inverse(turns)[:, None]
    rotations[:, joint] = quaternions.multiply(rotations[:, joint], turns)
    rotations[:, children] = quaternions.multiply(undo, rotations[:, children])
    translations[:, children] = quaternions.rotate(undo, translations[:, children])
    return replace(take, rotations=rotations, translations=translations)


def keep_shoulders_on_chest(poses: PoseBuffer, target: Humanoid) -> None:
    """Clavicles that hang from the neck, as a 3ds Max Biped's do, stay where the chest carries them."""
    skeleton, chest = target.skeleton, target.spine[-1]
    arms = [target.bones.get(f"{side}Shoulder", target.bones.get(f"{side}UpperArm")) for side in SIDES]
    tops = [top for top in arms if top is not None and skeleton.parents[top] in target.neck[1:]]
    if tops and skeleton.fixed.keys().isdisjoint(tops):
        positions, rotations = poses.world([chest, *tops])
        turns = quaternions.multiply(rotations[:, 0], quaternions.inverse(target.rotations[chest]))
        for column, top in enumerate(tops, start=1):
            wanted = positions[:, 0] + quaternions.rotate(turns, target.positions[top] - target.positions[chest])
            poses.move(top, wanted - positions[:, column])
