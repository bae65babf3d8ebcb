"""Longer or shorter strides at the same cadence."""

from __future__ import annotations

from dataclasses import replace

from takeforge_maya.contacts.tracks import observe_as
from takeforge_maya.contacts.treadmill_speed import true_ground_velocity
from takeforge_maya.maths.arrays import HORIZONTAL
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Feet, Figure
from takeforge_maya.motion.root_path import find_root_path
from takeforge_maya.planting.lock import plant_feet
from takeforge_maya.planting.settings import LockSettings
from takeforge_maya.posing.carry import shifted


def with_strides_scaled(feet: Feet, scale: float) -> tuple[Take, list[Note]]:
    """The body covers `scale` times the ground, with its sway as it was, and the feet are planted to suit."""
    figure = Figure.on_feet(feet.motion, feet.footing)
    path, footing = find_root_path(figure).positions, feet.footing
    moved = shifted(figure.take, figure.carriers, (scale - 1) * (path - path[0]) * HORIZONTAL)
    loop = footing.loop and replace(footing.loop, travel=footing.loop.travel * (1 + (scale - 1) * HORIZONTAL))
    footing = replace(footing, ground_velocity=true_ground_velocity(feet.motion, footing) * scale, loop=loop)
    return plant_feet(observe_as(moved, footing), footing, LockSettings(max_correction_cm=figure.size_cm))
