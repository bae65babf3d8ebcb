"""The roles of a humanoid's joints, under the bone names of VRM 1.0."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise

from takeforge_maya.model.skeleton import Skeleton

Bones = Mapping[str, int]  # role: joint

SPINE = ("spine", "chest", "upperChest")
FINGERS = ("Thumb", "Index", "Middle", "Ring", "Little")
SIDES = ("left", "right")


def arm_roles(side: str) -> tuple[str, str, str]:
    return f"{side}UpperArm", f"{side}LowerArm", f"{side}Hand"


def leg_roles(side: str) -> tuple[str, str, str]:
    return f"{side}UpperLeg", f"{side}LowerLeg", f"{side}Foot"


def finger_roles(side: str, finger: str) -> tuple[str, ...]:
    links = ("Metacarpal", "Proximal", "Distal") if finger == "Thumb" else ("Proximal", "Intermediate", "Distal")
    return tuple(side + finger + link for link in links)


def _hierarchy() -> dict[str, str]:
    lines: list[tuple[str, ...]] = [("", "hips", *SPINE, "neck", "head", "jaw")]
    for side in SIDES:
        lines += [("head", f"{side}Eye"), ("hips", *leg_roles(side), f"{side}Toes")]
        lines += [("upperChest", f"{side}Shoulder", *arm_roles(side))]
        lines += [(f"{side}Hand", *finger_roles(side, finger)) for finger in FINGERS]
    return {role: above for line in lines for above, role in pairwise(line)}


ROLE_ABOVE = _hierarchy()  # every role, parents first
REQUIRED = ("hips", *leg_roles("left"), *leg_roles("right"))
REQUIRED_BY_VRM = (*REQUIRED, "spine", "head", *arm_roles("left"), *arm_roles("right"))


def mirrored(role: str) -> str:
    """The same role on the other side."""
    return role.replace("left", "right") if role.startswith("left") else role.replace("right", "left")


def nearest_above(role: str, bones: Bones) -> str:
    """The nearest role above this one that has a joint; empty if there is none."""
    above = ROLE_ABOVE[role]
    while above and above not in bones:
        above = ROLE_ABOVE[above]
    return above


def fault_in(skeleton: Skeleton, bones: Bones) -> str | None:
    """Why these roles cannot be those of a humanoid, if they cannot."""
    arms = [role for side in SIDES if not bones.keys().isdisjoint(arm_roles(side)) for role in arm_roles(side)]
    if missing := [role for role in (*REQUIRED, *arms) if role not in bones]:
        return f"has no joint for {', '.join(missing)}"
    role_of: dict[int, str] = {}
    for role, joint in bones.items():
        if role_of.setdefault(joint, role) != role:
            return f"has {skeleton.label(joint)} as both {role_of[joint]} and {role}"
        above = nearest_above(role, bones)
        if above and bones[above] not in skeleton.ancestors(joint):
            return (
                f"has {role} ({skeleton.label(joint)}) where it is not below {above} ({skeleton.label(bones[above])})"
            )
    return None
