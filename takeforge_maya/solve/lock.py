"""Planting feet: from a take's footing to a take whose feet hold it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from takeforge_maya.analysis.tracks import LegMotion
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, length
from takeforge_maya.model.contact import Footing
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.solve.ankle_targets import ankle_target
from takeforge_maya.solve.body import move_joint
from takeforge_maya.solve.pivot_targets import pivot_target
from takeforge_maya.solve.plan import LockSettings
from takeforge_maya.solve.reach import reach_exactly, reach_softly


def plant_feet(motion: LegMotion, footing: Footing, settings: LockSettings) -> tuple[Take, list[Note]]:
    """The take with its feet held through the footing's contacts, and a note on each target that was not met.

    The footing may come from another take of the same length, as in retargeting: give it this take's rig, ground
    velocity and loop travel, and get the motion from `observe_as`.
    """
    timeline, take = motion.timeline, motion.take
    ground_steps = timeline.lay_out(footing.ground_velocity)[:-1] / motion.fps
    frozen, targets = np.zeros(len(motion.root), dtype=bool), []
    for track in motion.tracks:
        pivots = timeline.lay_out(footing.pivots(track.leg.name, intended_slides=False))
        if settings.method == "ankle":
            target = ankle_target(track, pivots, ground_steps, settings.blend_frames)
        else:
            target = pivot_target(track, pivots, ground_steps, motion.fps, settings.blend_frames, frozen)
        rail = np.minimum(1.0, settings.max_correction_cm / np.maximum(length(target.offset), 1e-12))
        targets.append(replace(target, offset=target.offset * rail[:, None]))
    if settings.method == "ankle":
        reached = reach_exactly(targets, len(frozen))
    else:
        reached = reach_softly(targets, motion.fps, settings, 1.0 - frozen)
    take.require_editable(reached.turns)
    rotations = take.rotations.copy()
    for joint, turns in reached.turns.items():
        moving = rotations[timeline.first_frame :, joint]
        moving[:] = quaternions.multiply(moving, turns[timeline.own])
    drop = timeline.gather(reached.pelvis_drop)
    return move_joint(replace(take, rotations=rotations), motion.rig.root, -drop[:, None] * UP), []
