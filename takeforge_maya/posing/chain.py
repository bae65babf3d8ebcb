"""IK for legs of any length, after Girard and Maciejewski (1985), whose equation numbers these are.

The hip is a ball joint, so it can always point the leg at the target, and does that in closed form. What is left of
eq 1 is one row of the Jacobian: how each hinge changes the distance from hip to ankle. With two or more hinges many
poses give that distance, and eq 6 picks the one nearest the centre angles.
"""

from __future__ import annotations

import numpy as np

from takeforge_maya.contacts.tracks import LimbTrack
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, floats, length
from takeforge_maya.maths.core import kernels
from takeforge_maya.posing.two_bone import Knee, LocalTurns


def pose_chain(
    track: LimbTrack,
    hip_to_ankle: Floats,
    foot_turn: Floats,
    *,
    gains: Floats | None = None,
    centres: Floats | None = None,
) -> LocalTurns:
    """Turns that put the ankle at `hip_to_ankle`, or as near as the leg reaches, and turn the foot in the world.

    gains     (hinges,): how strongly each hinge keeps to its centre angle; all alike by default
    centres   (hinges,) or (frames, hinges): the centre angles, as radians of fold beyond the tracked pose
    """
    joints, frames, _ = track.positions.shape
    gains = np.ones(joints - 2) if gains is None else floats(gains).reshape(joints - 2)
    if not (gains > 0).all():
        raise ValueError("gains must be positive")
    turns = np.empty((joints, frames, 4))
    kernels.pose_chain(
        track.positions,
        track.rotations,
        floats(track.limb.hinges),
        gains,
        floats(np.broadcast_to(0.0 if centres is None else centres, (frames, joints - 2))),
        floats(hip_to_ankle).reshape(frames, 3),
        floats(foot_turn).reshape(frames, 4),
        np.empty((joints - 1, kernels.LINK_DOUBLES)),
        turns,
    )
    return dict(zip(track.limb.chain, turns, strict=True))


def equivalent_knee(track: LimbTrack) -> Knee:
    """The knee of a leg of two equal bones that reaches as far as the whole chain, and is as folded as it is."""
    bones = track.positions[1:] - track.positions[:-1]
    # Bones cannot straighten out along the hinge axis, so that part of them adds no reach.
    axis = quaternions.rotate(track.rotations[1], track.limb.hinges[0])
    along = (bones * axis).sum(axis=-1)
    across = length(bones - along[..., None] * axis).sum(axis=0)
    knee = Knee(np.zeros(len(across)), across**2 / 2 + along.sum(axis=0) ** 2, across**2 / 2)
    return Knee(knee.angle_for(length(bones.sum(axis=0))), knee.base, knee.swing)
