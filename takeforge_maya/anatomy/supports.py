"""The rest of the body that can bear weight: arms as limbs, and the probes of hands, knees, elbows, seat and back."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from takeforge_maya.anatomy.detect import shown_hinges
from takeforge_maya.anatomy.humanoid import Humanoid, humanoid_of_character
from takeforge_maya.anatomy.legs import SIDES
from takeforge_maya.anatomy.samples import PoseSamples
from takeforge_maya.errors import RigError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, cross, length, unit
from takeforge_maya.model.character import Character, Limb, LimbKind, Probe, Sole, Support, SupportKind
from takeforge_maya.model.roles import arm_roles

# An adult's proportions, in leg lengths: from a joint to the skin.
_WRIST_RADIUS = 0.04
_ELBOW_RADIUS = 0.05
_KNEE_RADIUS = 0.065
_TRUNK_RADIUS = 0.12
# And in lengths of the forearm.
_PALM_LENGTH = 0.35
_FINGER_LENGTH = 0.3


def with_supports(character: Character, poses: PoseSamples) -> Character:
    """The character with its arms among its limbs, and its `supports`. Only a humanoid has any."""
    try:
        humanoid = humanoid_of_character(poses, character)
    except RigError:
        return character
    size = character.size_cm
    arms = [_arm(humanoid, side) for side in SIDES if arm_roles(side)[0] in humanoid.bones]
    arms = [replace(arm, hinges=shown_hinges(arm, poses)) for arm in arms]
    supports = [Support(arm.name, SupportKind.HAND, arm.probes[:2], arm.name) for arm in arms]
    for kind, limbs, radius in (
        (SupportKind.KNEE, character.legs, _KNEE_RADIUS),
        (SupportKind.ELBOW, arms, _ELBOW_RADIUS),
    ):
        for limb in limbs:
            probe = Probe(kind.value, limb.chain[1], np.zeros(3), radius * size)
            supports.append(Support(f"{limb.side}_{kind.value}", kind, (probe,), limb.name))
    trunk = ((SupportKind.SEAT, humanoid.hip_joints), (SupportKind.BACK, humanoid.spine[1:][-2:]))
    for kind, joints in trunk:
        probes = tuple(Probe(kind.value, joint, np.zeros(3), _TRUNK_RADIUS * size) for joint in joints)
        supports += [Support(kind.value, kind, probes)] if probes else []
    return replace(character, limbs=(*character.legs, *arms), supports=tuple(supports))


def _arm(humanoid: Humanoid, side: str) -> Limb:
    """Its sole is the palm, which faces down from an arm that is held out, and inwards from one that hangs."""
    chain = tuple(humanoid.bones[role] for role in arm_roles(side))
    shoulder, elbow, wrist = humanoid.positions[list(chain)]
    forearm_cm = float(length(wrist - elbow))
    along = unit(_to_knuckles(humanoid, side, wrist - elbow))
    outwards = humanoid.left * (1 if side == "left" else -1)
    back = unit(cross(cross(along, UP + outwards), along))
    radius = _WRIST_RADIUS * humanoid.character.size_cm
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
