"""What a take's contacts ask of a fit of few keys."""

from __future__ import annotations

import numpy as np

from takeforge_maya.anatomy.detect import legless_character
from takeforge_maya.errors import RigError
from takeforge_maya.maths.arrays import Bools
from takeforge_maya.maths.world_fit import WatchedPoint
from takeforge_maya.model.contact import is_down
from takeforge_maya.model.reduction import Reduction
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion


def any_motion(take: Take) -> Motion:
    """With legs if they can be found."""
    try:
        return Motion.of(take)
    except RigError:
        return Motion.of(take, legless_character(take))


def reduction_of(motion: Motion, tolerance_cm: float) -> Reduction:
    """A foot, hand or knee is planted through its contacts, and its joints get keys where they begin and end."""
    character = motion.whole_character
    chains = {limb.name: limb.joints for limb in character.limbs}
    parts = [(motion.contacts, leg.name, leg.probes, leg.joints) for leg in character.legs]
    parts += [
        (motion.body_contacts, each.name, each.probes, chains.get(each.limb or "", ())) for each in character.supports
    ]
    watched: list[WatchedPoint] = []
    key_frames: dict[int, Bools] = {}
    for contacts, name, probes, joints in parts:
        down = is_down(contacts.phases_by_frame(name))
        if down.any():
            watched += [WatchedPoint(probe.joint, probe.offset, down) for probe in probes]
            changes = down & ~(np.append(True, down[:-1]) & np.append(down[1:], True))
            key_frames |= {joint: changes | key_frames.get(joint, False) for joint in joints}
    return Reduction(tolerance_cm, motion.character.size_cm, watched, key_frames)
