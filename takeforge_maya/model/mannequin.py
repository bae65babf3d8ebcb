"""A built-in character, so that the demo and the examples need no file."""

from __future__ import annotations

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.model.skeleton import Pose, Skeleton
from takeforge_maya.model.take import Take

# Each joint with its parent and its offset from that, in centimetres. Limbs are the left ones.
_TRUNK = (
    ("Hips", "", (0, 98, 0)),
    ("Spine", "Hips", (0, 11, -1)),
    ("Chest", "Spine", (0, 17, 0)),
    ("Neck", "Chest", (0, 22, -1)),
    ("Head", "Neck", (0, 9, 2)),
)
_LIMBS = (
    ("Shoulder", "Chest", (3, 16, -1)),
    ("Arm", "Shoulder", (15, 0, 0)),
    ("ForeArm", "Arm", (29, 0, 0)),
    ("Hand", "ForeArm", (26, 0, 0)),
    ("UpLeg", "Hips", (9, -6, 0)),
    ("Leg", "UpLeg", (0, -43, 0)),
    ("Foot", "Leg", (0, -41, 0)),
    ("Toe", "Foot", (0, -8, 14)),
)
_TIPS = {"Head": (0, 18, 0), "Hand": (14, 0, 0), "Toe": (0, 0, 6)}


def mannequin(fps: float = 30.0) -> Take:
    """One frame of a person 175 cm tall, who stands on the floor in a T-pose and faces +Z."""
    joints = list(_TRUNK)
    tips = {"Head": _TIPS["Head"]}
    for side, sign in (("Left", 1), ("Right", -1)):
        for name, parent, (x, y, z) in _LIMBS:
            joints.append((side + name, parent if parent in ("Hips", "Chest") else side + parent, (sign * x, y, z)))
        tips |= {side + name: (sign * x, y, z) for name, (x, y, z) in _TIPS.items() if name != "Head"}
    names = tuple(name for name, _, _ in joints)
    rest = Pose(quaternions.identity(len(names)), np.array([offset for _, _, offset in joints], dtype=float))
    skeleton = Skeleton(
        names,
        tuple(names.index(parent) if parent else -1 for _, parent, _ in joints),
        rest,
        tips={names.index(name): np.array(tip, dtype=float) for name, tip in tips.items()},
    )
    return Take(skeleton, fps, rest.rotations[None], rest.translations[None], name="mannequin")
