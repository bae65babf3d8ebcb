"""Joints outside the body that game engines read."""

from __future__ import annotations

from functools import lru_cache

from takeforge_maya.anatomy import names
from takeforge_maya.anatomy.humanoid import Humanoid
from takeforge_maya.maths import kinematics


@lru_cache(maxsize=4)
def ik_helpers(humanoid: Humanoid) -> dict[int, int]:
    """Each joint such as Unreal's ik_foot_l, with the hand or foot that it follows. ik_hand_gun is the right hand's."""
    skeleton, found = humanoid.skeleton, {}
    for joint, name in enumerate(skeleton.names):
        words = names.words(name)
        if "ik" in words and joint not in skeleton.fixed and joint not in skeleton.groups:
            side = "right" if "gun" in words else names.side_of(name)
            roles = [f"{side}{part.title()}" for part in ("hand", "foot") if part in words]
            if len(words) == 3 and roles and roles[0] in humanoid.bones:
                found[joint] = humanoid.bones[roles[0]]
    body = kinematics.with_ancestors(skeleton.parents, humanoid.bones.values())
    return {joint: leader for joint, leader in found.items() if joint not in body}
