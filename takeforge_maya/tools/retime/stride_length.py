"""Longer or shorter strides at the same cadence."""

from __future__ import annotations

from takeforge_maya.maths.arrays import HORIZONTAL
from takeforge_maya.model.ground import Floor
from takeforge_maya.model.loop import Lap
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion
from takeforge_maya.motion.root_path import find_root_path
from takeforge_maya.planting.lock import plant_feet
from takeforge_maya.planting.settings import LockSettings
from takeforge_maya.posing.buffer import PoseBuffer


def with_strides_scaled(motion: Motion, scale: float) -> tuple[Take, list[Note]]:
    """The body covers `scale` times the ground, with its sway as it was, and the feet are planted to suit."""
    path, stretch = find_root_path(motion).positions, (scale - 1) * HORIZONTAL
    poses = PoseBuffer.of(motion)
    for carrier in motion.carriers.own:
        poses.move(carrier, (path - path[0]) * stretch)
    poses.timeline = motion.timeline.with_lap(
        lambda lap: Lap(lap.travel * (1 + stretch), lap.yaw, lap.centre + (lap.centre - path[0]) * stretch)
    )
    floor = Floor(velocity=motion.ground_velocity * scale if motion.in_place else None)
    notes = plant_feet(poses, motion.contacts, floor, LockSettings(max_correction_cm=motion.character.size_cm))
    return poses.to_take(), notes
