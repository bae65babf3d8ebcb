"""What the target's profile adds to the transferred motion: arm spread and joint offsets."""

from __future__ import annotations

import math

import numpy as np

from takeforge_maya.anatomy.humanoid import Humanoid
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import cross, unit
from takeforge_maya.model.roles import SIDES
from takeforge_maya.posing.buffer import PoseBuffer


def adjust_to_profile(poses: PoseBuffer, target: Humanoid) -> None:
    """Whatever hangs from an adjusted joint goes along."""
    roles = target.skeleton.roles
    for side, outwards in zip(SIDES, (target.left, -target.left), strict=True):
        if roles.arm_spread_degrees and f"{side}UpperArm" in target.bones:
            chest, arm = target.spine[-1], target.bones[f"{side}UpperArm"]
            positions, rotations = poses.world([chest, arm, target.bones[f"{side}LowerArm"]])
            chest_turns = quaternions.multiply(rotations[:, 0], quaternions.inverse(target.rotations[chest]))
            # The axis shrinks as the arm comes to point outwards, and so does the spread.
            axes = cross(unit(positions[:, 2] - positions[:, 1]), quaternions.rotate(chest_turns, outwards))
            axes = quaternions.rotate(quaternions.inverse(rotations[:, 1]), axes)
            spread = quaternions.from_rotvec(axes * math.radians(roles.arm_spread_degrees))
            poses.rotations[:, arm] = quaternions.multiply(poses.rotations[:, arm], spread)
    target.take.require_editable(roles.offsets_degrees)
    for joint, degrees in roles.offsets_degrees.items():
        x, y, z = quaternions.from_rotvec(np.diag(np.radians(degrees)))
        offset = quaternions.multiply(z, quaternions.multiply(y, x))
        poses.rotations[:, joint] = quaternions.multiply(poses.rotations[:, joint], offset)
