"""Opening a hand that is leant on, so that it rests on its palm and not on its thumb."""

from __future__ import annotations

from takeforge_maya.anatomy.humanoid import Humanoid
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.model.roles import FINGERS, finger_roles
from takeforge_maya.posing.buffer import PoseBuffer


def open_hand(poses: PoseBuffer, humanoid: Humanoid, side: str, shares: Floats) -> None:
    """Bring the fingers into the plane of the palm, by a share in each row."""
    turns = {}
    for joint, flat in _flat_fingers(humanoid, side).items():
        now = poses.timeline.lay_out(poses.peek().rotations[:, joint])
        whole = quaternions.to_rotvec(quaternions.multiply(quaternions.inverse(now), flat))
        turns[joint] = quaternions.from_rotvec(whole * shares[:, None])
    poses.rotate(turns)


def _flat_fingers(humanoid: Humanoid, side: str) -> dict[int, Floats]:
    """Each joint's local rotation: that of the reference pose, with its bone laid level with the palm."""
    skeleton, palm, positions = humanoid.skeleton, humanoid.shapes.palms[side], humanoid.positions
    normal, flat = quaternions.rotate(humanoid.rotations[palm.joint], palm.normal), {}
    for finger in FINGERS:
        joints = [humanoid.bones[role] for role in finger_roles(side, finger) if role in humanoid.bones]
        above = quaternions.IDENTITY
        for joint in joints if skeleton.fixed.keys().isdisjoint(joints) else ():
            bone = positions[(skeleton.children[joint] or [joint])[0]] - positions[joint]
            own = quaternions.between(bone, bone - (bone @ normal) * normal) if bone.any() else above
            parent = quaternions.multiply(above, humanoid.rotations[skeleton.parents[joint]])
            rotation = quaternions.multiply(own, humanoid.rotations[joint])
            flat[joint], above = quaternions.multiply(quaternions.inverse(parent), rotation), own
    return flat
