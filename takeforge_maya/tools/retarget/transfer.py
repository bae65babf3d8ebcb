"""The transfer: each joint turns away from its reference pose as its driver does, and the hips travel to scale."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from takeforge_maya.anatomy.humanoid import Humanoid
from takeforge_maya.maths import kinematics, quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Floats, indices
from takeforge_maya.maths.core import kernels
from takeforge_maya.model.character import ReferenceSource
from takeforge_maya.model.diff import moved_axes
from takeforge_maya.model.loop import Lap
from takeforge_maya.model.skeleton import Pose, RestSource
from takeforge_maya.model.take import Take
from takeforge_maya.posing.buffer import PoseBuffer
from takeforge_maya.tools.retarget.alignment import Alignment
from takeforge_maya.tools.retarget.pairing import Pairing

_NEAR_AN_AXIS = math.radians(10.0)  # a character that faces this close to an axis was meant to face along it
_DEEPEST_STAND = 0.9  # of the height on straight legs: a reference pose with its hips any lower is a crouch


@dataclass(frozen=True, eq=False)
class Reframing:
    """From the source's world to the target's."""

    facing: float  # radians about the up axis
    scale: float
    source_home: Floats  # the spot on each floor from which travel is measured
    target_home: Floats
    rise: float = 0.0  # what the hips need beyond the scale, if the two reference poses bend their knees differently

    @property
    def turn(self) -> Floats:
        return quaternions.about(UP, self.facing)

    def vectors(self, vectors: Floats) -> Floats:
        return quaternions.rotate(self.turn, vectors * self.scale)

    def points(self, points: Floats) -> Floats:
        return self.vectors(points - self.source_home) + self.target_home

    def lap(self, lap: Lap) -> Lap:
        return Lap(self.vectors(lap.travel), lap.yaw, self.points(lap.centre))


def measure_reframing(pairing: Pairing, alignment: Alignment) -> Reframing:
    """The difference in facing, and the ratio of the hip joints' heights in the reference poses."""
    source, target = pairing.source, pairing.target
    facing = math.remainder(reference_facing(target) - reference_facing(source), math.tau)
    homes = [_home(source), _home(target)]
    if alignment.exact and pairing.twin_scale:
        scale, rise = pairing.twin_scale, 0.0
        # What is unknown of one twin's world is taken to be as in the other's.
        homes = [None, None] if any(home is None for home in homes) else homes
        facing *= ReferenceSource.MOTION not in (source.character.reference_source, target.character.reference_source)
    else:
        scale = _hip_height(target) / _hip_height(source)
        rise = _posed_height(target, alignment.target) - scale * _posed_height(source, alignment.source)
    source_home, target_home = (np.zeros(3) if home is None else home for home in homes)
    return Reframing(facing, scale, source_home, target_home, rise)


def transfer(source: Take, pairing: Pairing, alignment: Alignment, reframing: Reframing, poses: PoseBuffer) -> None:
    """Fill a buffer of the target's skeleton with the source's motion."""
    target = pairing.target.take
    target.require_editable(pairing.drives)
    rest = idle_pose(pairing.target)
    translations, rotations = kinematics.empty_poses(source.frames, len(target.skeleton))
    translations[:] = rest.translations
    _fill_rotations(source, pairing, alignment, reframing, rest, rotations)
    poses.fill(rotations, translations)
    for joint, track in _slides(source, pairing, alignment, reframing.scale, rest).items():
        poses.translations[:, joint] = track

    # Twins share any roots above the hips too. Otherwise it is the point between the hip joints that is placed.
    root, parents = pairing.target.character.root, target.skeleton.parents
    tops = [joint for joint in target.skeleton.line(-1, root)[:-1] if joint in pairing.drives]
    anchors = [(joint, [joint] * 2, [pairing.drives[joint].first] * 2) for joint in tops]
    for joint, own, others in [*anchors, (root, pairing.target.hip_joints, pairing.source.hip_joints)]:
        (positions, turns), wanted = poses.world([*own, max(parents[joint], 0)]), source.world(others)[0]
        miss = reframing.points((wanted[:, 0] + wanted[:, 1]) / 2) - (positions[:, 0] + positions[:, 1]) / 2
        miss[:, 1] += reframing.rise * (joint == root)
        if parents[joint] >= 0:
            miss = quaternions.rotate(quaternions.inverse(turns[:, -1]), miss)
        poses.translations[:, joint] += miss


def idle_pose(humanoid: Humanoid) -> Pose:
    """What a joint keeps if nothing drives it: its rest, or its reference pose if the rest pose is not upright."""
    skeleton, reference = humanoid.skeleton, humanoid.character.reference_pose
    if humanoid.character.reference_source is ReferenceSource.REST_POSE:
        return skeleton.rest
    in_body = np.zeros((len(skeleton), 1), dtype=bool)
    in_body[skeleton.descendants(humanoid.character.root)] = True
    return Pose(
        np.where(in_body, reference.rotations, skeleton.rest.rotations),
        np.where(in_body, reference.translations, skeleton.rest.translations),
    )


def reference_facing(humanoid: Humanoid) -> float:
    """From +Z towards +X. A reference pose made from the motion says nothing of its world's front, so that is +Z."""
    if humanoid.character.reference_source is ReferenceSource.MOTION:
        return 0.0
    facing = math.atan2(humanoid.forward[0], humanoid.forward[2])
    off_axis = math.remainder(facing, math.pi / 2)
    return facing - off_axis if abs(off_axis) < _NEAR_AN_AXIS else facing


def _home(humanoid: Humanoid) -> Floats | None:
    """Where the character was bound. A BVH's offsets put it nowhere in particular."""
    if (
        humanoid.character.reference_source is not ReferenceSource.REST_POSE
        or humanoid.skeleton.rest_source is RestSource.ZERO_ROTATION
    ):
        return None
    return humanoid.positions[humanoid.hip_joints].mean(axis=0) * HORIZONTAL


@lru_cache(maxsize=8)
def _hip_height(humanoid: Humanoid) -> float:
    """Of the hip joints over the floor, in the reference pose."""
    straight = sum(leg.length_cm + leg.sole.ankle_height_cm for leg in humanoid.character.legs) / len(
        humanoid.character.legs
    )
    return max(float(humanoid.positions[humanoid.hip_joints, 1].mean()), _DEEPEST_STAND * straight)


def _posed_height(humanoid: Humanoid, rotations: Floats) -> float:
    """Of the hip joints over the soles, with the legs at these world rotations."""
    joints = np.array([(leg.hip, leg.knee, leg.ankle) for leg in humanoid.character.legs])
    turns = quaternions.multiply(rotations[joints[:, :2]], quaternions.inverse(humanoid.rotations[joints[:, :2]]))
    drop = -quaternions.rotate(turns, np.diff(humanoid.positions[joints], axis=1))[..., 1].sum()
    return float(drop + sum(leg.sole.ankle_height_cm for leg in humanoid.character.legs)) / len(joints)


def _fill_rotations(
    source: Take, pairing: Pairing, alignment: Alignment, reframing: Reframing, rest: Pose, rotations: Floats
) -> None:
    skeleton = pairing.target.skeleton
    drivers, blends = np.full((len(skeleton), 2), -1, dtype=np.intc), np.zeros(len(skeleton))
    for joint, drive in pairing.drives.items():
        drivers[joint], blends[joint] = drive[:2], drive.blend
    offsets = quaternions.multiply(quaternions.inverse(alignment.source[drivers]), alignment.target[:, None])

    # Where a joint and its parent follow a source joint and its parent, all above them cancels out, and
    # local = parent's offset^-1 * driver's local * offset. That is linear in the driver's local, so one matrix does it.
    parents, source_parents = indices(skeleton.parents), indices(source.skeleton.parents)
    sole_drivers = np.where(blends == 0, drivers[:, 0], -1)
    direct = (sole_drivers >= 0) & (parents >= 0) & (sole_drivers[parents] >= 0)
    direct &= sole_drivers[parents] == source_parents[sole_drivers]
    matrices = quaternions.multiply(
        quaternions.inverse(offsets[parents, :1]), quaternions.multiply(np.eye(4), offsets[:, :1])
    )
    kernels.carry_rotations(
        source.rotations, indices(np.where(direct, sole_drivers, -1)), matrices, rest.rotations, rotations
    )

    others = kinematics.with_ancestors(skeleton.parents, [joint for joint in pairing.drives if not direct[joint]])
    kernels.transfer_rotations(
        source_parents,
        indices(kinematics.with_ancestors(source.skeleton.parents, drivers[others].ravel().tolist())),
        source.rotations,
        reframing.turn,
        parents,
        indices(others),
        drivers,
        blends,
        offsets,
        rest.rotations,
        np.empty((len(source.skeleton), 4)),
        np.empty((len(skeleton), 4)),
        rotations,
    )


def _slides(take: Take, pairing: Pairing, alignment: Alignment, scale: float, rest: Pose) -> dict[int, Floats]:
    """The translations of props whose drivers slide; in a twin, of any joint. Other bones keep their length."""
    source, parents = pairing.source, pairing.target.skeleton.parents
    pairs = {joint: drive.first for joint, drive in pairing.drives.items()} if alignment.exact else pairing.extras
    if not pairs:
        return {}
    still = source.skeleton.rest if alignment.exact else idle_pose(source)
    start = pairing.target.skeleton.rest if alignment.exact else rest
    moved = moved_axes(still.translations, take.translations)
    slides = {}
    for joint, driver in pairs.items():
        above = source.skeleton.parents[driver]
        if moved[driver].any() and above >= 0 and parents[joint] >= 0:
            turn = quaternions.multiply(quaternions.inverse(alignment.target[parents[joint]]), alignment.source[above])
            slide = scale * (take.translations[:, driver] - still.translations[driver])
            slides[joint] = start.translations[joint] + quaternions.rotate(turn, slide)
    return slides
