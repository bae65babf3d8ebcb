"""HumanIK's slots, as the roles of a humanoid. A definition means the same in a scene as in an FBX."""

from __future__ import annotations

from takeforge_maya.model.roles import FINGERS, SPINE, Bones, finger_roles

_SPINE_SLOTS = ("Spine", *(f"Spine{number}" for number in range(1, 10)))
_LIMB_SLOTS = {
    "UpLeg": "UpperLeg",
    "Leg": "LowerLeg",
    "Foot": "Foot",
    "ToeBase": "Toes",
    "Shoulder": "Shoulder",
    "Arm": "UpperArm",
    "ForeArm": "LowerArm",
    "Hand": "Hand",
} | {
    f"Hand{finger.replace('Little', 'Pinky')}{number}": role
    for finger in FINGERS
    for number, role in enumerate(finger_roles("", finger), start=1)
}
_ROLE_OF_SLOT = {"Hips": "hips", "Neck": "neck", "Head": "head"} | {
    side + slot: side.lower() + role for side in ("Left", "Right") for slot, role in _LIMB_SLOTS.items()
}


def roles_of_slots(slots: Bones) -> dict[str, int]:
    """Joints by role, from joints by slot. Of a long spine, the first, middle and last joints get the three roles."""
    spine = [slots[slot] for slot in _SPINE_SLOTS if slot in slots]
    if len(spine) > len(SPINE):
        spine = [spine[0], spine[len(spine) // 2], spine[-1]]
    roles = {role: slots[slot] for slot, role in _ROLE_OF_SLOT.items() if slot in slots}
    return roles | dict(zip(SPINE, spine, strict=False))
