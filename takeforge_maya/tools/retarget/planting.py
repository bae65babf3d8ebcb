"""The source's contacts, held on the target's own floor and soles."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from takeforge_maya.anatomy.humanoid import Humanoid
from takeforge_maya.contacts.terrain import ground_heights
from takeforge_maya.contacts.tracks import LegMotion
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, unit
from takeforge_maya.model.character import Character
from takeforge_maya.model.contact import Footing, Phase
from takeforge_maya.model.note import Note
from takeforge_maya.planting.clearance import clear_of_floor, with_toes_bent
from takeforge_maya.planting.lock import plant_feet
from takeforge_maya.planting.settings import LockSettings
from takeforge_maya.posing.body import move_joint
from takeforge_maya.tools.retarget.alignment import Alignment
from takeforge_maya.tools.retarget.transfer import Reframing

_MEANT_TILT = np.cos(np.radians(25.0))  # a still foot that tilts further is on its toes or its edge
_SAMPLES = 64


def footing_on(rig: Character, footing: Footing, reframing: Reframing) -> Footing:
    """The same contacts for another rig, with the ground's motion turned and scaled as the hips' is."""
    loop = footing.loop and replace(footing.loop, travel=reframing.vectors(footing.loop.travel))
    return replace(footing, rig=rig, ground_velocity=reframing.vectors(footing.ground_velocity), loop=loop)


def with_flat_feet(alignment: Alignment, source: Humanoid, footing: Footing) -> Alignment:
    """Take the source's feet and toes to be flat as they lie in its plants.

    A capture's skeleton is fitted to markers, and its zero pose can have the feet tilted by 20 degrees. A skeleton that
    was built standing on the floor is believed.
    """
    if alignment.exact or source.rig.floor_source != "foot shape":
        return alignment
    rotations = alignment.source.copy()
    for leg in source.rig.legs:
        frames = np.flatnonzero(footing.pivots(leg.name) == Phase.FLAT)
        if not len(frames):
            continue
        joints = list(leg.joints[len(leg.chain) - 1 :])
        planted = source.take.pick(frames[:: len(frames) // _SAMPLES + 1]).world(joints)[1]
        ups = quaternions.rotate(quaternions.multiply(rotations[joints], quaternions.inverse(planted)), UP)
        flat = ups[:, 0, 1] > _MEANT_TILT
        if flat.any():
            levelling = quaternions.between(unit(np.median(ups[flat], axis=0)), UP)
            rotations[joints] = quaternions.multiply(levelling, rotations[joints])
    return replace(alignment, source=rotations)


def plant_on_floor(
    motion: LegMotion, footing: Footing, source: LegMotion, scale: float
) -> tuple[LegMotion, list[Note]]:
    """Hold the feet through the source's contacts: on the floor, or on terrain at the source's heights to scale."""
    wanted = scale * ground_heights(source, footing)
    pivots = np.array([motion.timeline.lay_out(footing.pivots(leg.name)) for leg in footing.rig.legs])
    gaps = wanted - np.array([track.sole_heights for track in motion.tracks])
    # The body takes what the plants have in common, so that the legs only have to make up the differences.
    shift = float(np.median(gaps[pivots == pivots.max()]))
    heights = {leg.name: row - shift for leg, row in zip(footing.rig.legs, wanted, strict=True)}
    # Toes bend before the lock, which may have to hold a tip where it lies, and again for what the lock has moved.
    floor = float(wanted.min())
    planted, notes = plant_feet(with_toes_bent(motion, floor - shift), footing, LockSettings(plant_height_cm=heights))
    offsets = np.outer(np.arange(planted.frames) >= footing.first_frame, shift * UP)
    motion = motion.of(move_joint(planted, footing.rig.root, offsets))
    on_terrain = wanted.any()  # whose height between plants is unknown
    return with_toes_bent(motion, floor) if on_terrain else clear_of_floor(motion, footing, floor), notes
