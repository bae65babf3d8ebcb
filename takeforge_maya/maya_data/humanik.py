"""HumanIK's slots, as the humanoid bone names of `Roles`."""

from __future__ import annotations

_CENTRE = {"Hips": "hips", "Spine": "spine", "Spine1": "chest", "Spine2": "upperChest", "Neck": "neck", "Head": "head"}
_LIMBS = {
    "UpLeg": "UpperLeg",
    "Leg": "LowerLeg",
    "Foot": "Foot",
    "ToeBase": "Toes",
    "Shoulder": "Shoulder",
    "Arm": "UpperArm",
    "ForeArm": "LowerArm",
    "Hand": "Hand",
}
_THUMB = {
    f"HandThumb{number}": f"Thumb{part}" for number, part in enumerate(("Metacarpal", "Proximal", "Distal"), start=1)
}
_FINGERS = {
    f"Hand{slot}{number}": f"{finger}{part}"
    for slot, finger in (("Index", "Index"), ("Middle", "Middle"), ("Ring", "Ring"), ("Pinky", "Little"))
    for number, part in enumerate(("Proximal", "Intermediate", "Distal"), start=1)
}

BONE_OF_SLOT = _CENTRE | {
    side + slot: side.lower() + bone
    for side in ("Left", "Right")
    for slot, bone in (_LIMBS | _THUMB | _FINGERS).items()
}
