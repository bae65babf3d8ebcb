"""The rest of the body that can bear weight: arms as limbs, and the probes of hands, knees, elbows, seat and back."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from takeforge_maya.anatomy.detect import shown_hinges
from takeforge_maya.anatomy.humanoid import Humanoid, humanoid_of_character
from takeforge_maya.anatomy.samples import PoseSamples
from takeforge_maya.anatomy.shapes.fit import shapes_of
from takeforge_maya.errors import RigError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, cross, length, unit
from takeforge_maya.model.character import Character, Limb, LimbKind, Probe, Sole, Support, SupportKind
from takeforge_maya.model.roles import SIDES, Bones, arm_roles
from takeforge_maya.model.shapes import TRUNK, Shapes, ShapeSource

# An adult's proportions, in leg lengths: from a joint to the skin.
_USUAL_RADII = {
    SupportKind.HAND: 0.04,
    SupportKind.ELBOW: 0.05,
    SupportKind.KNEE: 0.065,
    SupportKind.SEAT: 0.12,
    SupportKind.BACK: 0.12,
}
_THICKEST = 2.0  # times that. Any more is a cape or a tail, and a probe so large would touch the floor in a stand
# In lengths of the forearm.
_PALM_LENGTH = 0.35
_FINGER_LENGTH = 0.3
# Where a skin shows a radius instead: the part, which of its carriers, and whether at its front or its back.
_SKIN_OF = {
    SupportKind.ELBOW: ("left forearm", 0, -1),
    SupportKind.KNEE: ("left shin", 0, 1),
    SupportKind.SEAT: (TRUNK, 0, -1),
    SupportKind.BACK: (TRUNK, -1, -1),
}


def with_supports(character: Character, poses: PoseSamples) -> Character:
    """The character with its arms among its limbs, and its `supports`. Only a humanoid has any."""
    try:
        humanoid = humanoid_of_character(poses, character)
    except RigError:
        return character
    radii = _radii_cm(humanoid, skin_shapes(character, humanoid.bones))
    arms = [_arm(humanoid, side, radii[SupportKind.HAND]) for side in SIDES if arm_roles(side)[0] in humanoid.bones]
    arms = [replace(arm, hinges=shown_hinges(arm, poses)) for arm in arms]
    supports = [Support(arm.name, SupportKind.HAND, arm.probes[:2], arm.name) for arm in arms]
    for kind, limbs in ((SupportKind.KNEE, character.legs), (SupportKind.ELBOW, arms)):
        for limb in limbs:
            probe = Probe(kind.value, limb.chain[1], np.zeros(3), radii[kind])
            supports.append(Support(f"{limb.side}_{kind.value}", kind, (probe,), limb.name))
    trunk = ((SupportKind.SEAT, humanoid.hip_joints), (SupportKind.BACK, humanoid.spine[1:][-2:]))
    for kind, joints in trunk:
        probes = tuple(Probe(kind.value, joint, np.zeros(3), radii[kind]) for joint in joints)
        supports += [Support(kind.value, kind, probes)] if probes else []
    return replace(character, limbs=(*character.legs, *arms), supports=tuple(supports))


def skin_shapes(character: Character, bones: Bones | None) -> Shapes | None:
    """The body's parts as its skin shows them. None, and at no cost, for a character without one."""
    if character.skeleton.skin is None or character.skeleton.skin.mesh is None:
        return None
    shapes = shapes_of(character, bones)
    return shapes if shapes.source is ShapeSource.SKIN else None


def _radii_cm(humanoid: Humanoid, shapes: Shapes | None) -> dict[SupportKind, float]:
    """From the joints to the side that rests on things. The left limbs speak for both."""
    radii = {kind: share * humanoid.character.size_cm for kind, share in _USUAL_RADII.items()}
    if shapes is None:
        return radii
    for kind, (part, carrier, ahead) in _SKIN_OF.items():
        if part in shapes.parts:
            joint = shapes.parts[part].carriers[carrier]
            direction = quaternions.rotate(quaternions.inverse(humanoid.rotations[joint]), ahead * humanoid.forward)
            radii[kind] = min(shapes.radius_cm(joint, direction, part), _THICKEST * radii[kind])
    if "left" in shapes.palms:
        radii[SupportKind.HAND] = shapes.palms["left"].radius_cm
    return radii


def _arm(humanoid: Humanoid, side: str, radius: float) -> Limb:
    """Its sole is the palm, which faces down from an arm that is held out, and inwards from one that hangs."""
    chain = tuple(humanoid.bones[role] for role in arm_roles(side))
    shoulder, elbow, wrist = humanoid.positions[list(chain)]
    forearm_cm = float(length(wrist - elbow))
    along = unit(_to_knuckles(humanoid, side, wrist - elbow))
    outwards = humanoid.left * (1 if side == "left" else -1)
    back = unit(cross(cross(along, UP + outwards), along))
    up, forward = quaternions.rotate(quaternions.inverse(humanoid.rotations[chain[-1]]), np.array([back, along]))
    toe = _FINGER_LENGTH * forearm_cm * forward - radius * up
    sole = Sole(up, forward, -radius * up, _PALM_LENGTH * forearm_cm * forward, toe, radius)
    fold = unit(cross(elbow - shoulder, humanoid.forward))  # an elbow folds forwards
    hinges = quaternions.rotate(quaternions.inverse(humanoid.rotations[[chain[1]]]), fold)
    return Limb(
        f"{side}_hand", chain, None, hinges, sole, float(humanoid.poses.bone_lengths(chain).sum()), LimbKind.ARM
    )


def _to_knuckles(humanoid: Humanoid, side: str, forearm: Floats) -> Floats:
    """From the wrist, in the reference pose. A hand without fingers carries on from its forearm."""
    bones = humanoid.bones
    knuckles = [bones[role] for role in (f"{side}MiddleProximal", f"{side}IndexProximal") if role in bones]
    reach = humanoid.positions[knuckles[0]] - humanoid.positions[bones[f"{side}Hand"]] if knuckles else forearm
    return reach if length(reach) > _PALM_LENGTH / 2 * length(forearm) else forearm
