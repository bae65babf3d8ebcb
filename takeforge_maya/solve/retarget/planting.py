"""The source's contacts, held on the target."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from takeforge_maya.analysis.measures import measure
from takeforge_maya.analysis.tracks import LegMotion, observe_as
from takeforge_maya.maths.arrays import UP
from takeforge_maya.model.contact import Footing
from takeforge_maya.model.note import Note
from takeforge_maya.model.rig import Rig
from takeforge_maya.model.take import Take
from takeforge_maya.solve.body import move_joint
from takeforge_maya.solve.lock import plant_feet
from takeforge_maya.solve.plan import LockSettings
from takeforge_maya.solve.retarget.transfer import Reframing


def footing_on(rig: Rig, footing: Footing, reframing: Reframing) -> Footing:
    """The same contacts for another rig, with the ground's motion turned and scaled as the hips' is."""
    loop = footing.loop and replace(footing.loop, travel=reframing.vectors(footing.loop.travel))
    return replace(footing, rig=rig, ground_velocity=reframing.vectors(footing.ground_velocity), loop=loop)


def plant_on_floor(motion: LegMotion, footing: Footing, level: bool) -> tuple[Take, list[Note]]:
    heights = [contact.height_cm for contact in measure(motion, footing).footing.contacts]
    offsets = np.zeros((motion.take.frames, 3))
    offsets[footing.first_frame :] = -(np.median(heights) if level else min(heights)) * UP
    lowered = observe_as(move_joint(motion.take, footing.rig.root, offsets), footing)
    return plant_feet(lowered, footing, LockSettings(plant_height_cm=0.0 if level else None))
