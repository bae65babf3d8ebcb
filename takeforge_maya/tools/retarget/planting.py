"""The source's contacts, held on the target's own floor and soles."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from takeforge_maya.contacts.floor import LOWEST_STEP_LEGS, UNEVEN_LEGS
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, unit
from takeforge_maya.model.character import TYPICAL_LEG_CM, Character, FloorSource
from takeforge_maya.model.contact import is_flat
from takeforge_maya.model.ground import Floor, Ground, GroundKind, Steps
from takeforge_maya.model.note import Note
from takeforge_maya.motion.motion import Motion
from takeforge_maya.planting.clearance import bend_toes, lift_feet
from takeforge_maya.planting.lock import plant_feet
from takeforge_maya.planting.root import common_gap, level_floor
from takeforge_maya.planting.settings import LockSettings
from takeforge_maya.planting.treads import stand_on_skin
from takeforge_maya.posing.buffer import PoseBuffer
from takeforge_maya.tools.retarget.alignment import Alignment

_MEANT_TILT = np.cos(np.radians(25.0))  # a still foot that tilts further is on its toes or its edge
_SAMPLES = 64
_ON_THE_FLOOR_LEGS = 0.04


@lru_cache(maxsize=1)
def with_stiff_shoes(character: Character) -> Character:
    """A shoe without a toe joint cannot bend as the source's does. It rolls over its tip: that is its ball."""
    if character.floor_source is not FloorSource.SKIN or all(leg.toe is not None for leg in character.legs):
        return character
    legs = [
        replace(leg, sole=replace(leg.sole, ball=leg.sole.ball + leg.sole.toe, toe=np.zeros(3)))
        if leg.toe is None
        else leg
        for leg in character.legs
    ]
    return replace(character, limbs=tuple(legs))


def with_flat_feet(alignment: Alignment, source: Motion) -> Alignment:
    """Take the source's feet and toes to be flat as they lie in its plants.

    A capture's skeleton is fitted to markers, and its zero pose can have the feet tilted by 20 degrees. A skeleton that
    was built standing on the floor is believed.
    """
    if alignment.exact or source.character.floor_source is not FloorSource.FOOT_SHAPE:
        return alignment
    rotations = alignment.source.copy()
    for leg in source.character.legs:
        frames = np.flatnonzero(is_flat(source.contacts.phases_by_frame(leg.name)))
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


def plant_on_ground(poses: PoseBuffer, source: Motion, floor: Floor, scale: float) -> list[Note]:
    """Hold the feet through the source's contacts: on the floor, or on terrain at the source's heights to scale."""
    contacts, notes = source.contacts, []
    ground = _scaled_terrain(source, source.ground, scale) if isinstance(source.ground, Steps) else floor
    if source.ground.kind is GroundKind.DRIFTING:
        level_floor(poses, contacts, 0.0)
        spread = float(np.ptp(source.heights_cm))
        notes.append(
            Note("drift-levelled", f"The source's floor drifts by {spread:.0f} cm, and was levelled.", value=spread)
        )
    poses.move_root(-common_gap(poses.tracks, contacts, ground) * UP)
    # Toes bend before the lock, which may have to hold a tip where it lies, and again for what the lock has moved.
    bend_toes(poses, ground)
    notes += plant_feet(poses, contacts, floor, _settings(poses, ground))
    if ground is floor:  # the height of terrain is unknown between plants
        lift_feet(poses, contacts, floor, LockSettings(max_correction_cm=math.inf))
    bend_toes(poses, ground)
    stand_on_skin(poses, contacts, floor, _settings(poses, ground), clears=True)
    return notes


def replant(poses: PoseBuffer, source: Motion, floor: Floor) -> None:
    """Put the soles back on the floor, after touches have moved the body. The hips stay, since they may lie on it."""
    if not isinstance(source.ground, Steps):
        stand_on_skin(poses, source.contacts, floor, replace(_settings(poses, floor), lower_pelvis=False))


def _settings(poses: PoseBuffer, ground: Ground) -> LockSettings:
    """Retarget has no Max Correction to set, so the usual one grows with a long leg. No slip is the animator's own."""
    growth = max(poses.character.size_cm / TYPICAL_LEG_CM, 1.0)
    return LockSettings(ground=ground, max_correction_cm=LockSettings.max_correction_cm * growth, spares_settled=False)


def _scaled_terrain(source: Motion, steps: Steps, scale: float) -> Steps:
    """The steps, measured from the level of the floor among them."""
    heights, size_cm = source.heights_cm, source.character.size_cm
    nearest = heights[np.abs(heights).argmin()]
    # A climb that never comes near the floor began further up. A low step floats with its floor, as a flat take may.
    is_aloft = min(abs(nearest), np.ptp(heights)) > UNEVEN_LEGS * size_cm
    base = 0.0 if is_aloft else np.median(heights[abs(heights - nearest) < LOWEST_STEP_LEGS * size_cm])
    levels = {limb: rows - base for limb, rows in steps.heights_cm.items()}
    scaled = {limb: scale * rows * (abs(rows) > _ON_THE_FLOOR_LEGS * size_cm) for limb, rows in levels.items()}
    return Steps(scaled, kind=steps.kind)
