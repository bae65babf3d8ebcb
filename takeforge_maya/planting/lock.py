"""The lock: one pipeline on one pose buffer, which every tool runs with goals of its own.

place the root      the tool, with `PoseBuffer.move_root`
aim each foot       pivot_method.py or ankle_method.py, then level_soles.py and clamp.py
solve each leg      reach.py
pose                here
soften any pop      softening.py, if the tool wants that
clear the floor     clearance.py, if the tool wants that
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from takeforge_maya.contacts.repeated_frames import find_repeated_frames
from takeforge_maya.contacts.tracks import Tracks
from takeforge_maya.maths.arrays import UP, Floats
from takeforge_maya.model.character import Limb
from takeforge_maya.model.contact import Contacts
from takeforge_maya.model.ground import Floor
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion
from takeforge_maya.planting.pivot_method import lock_pivots
from takeforge_maya.planting.settings import LockMethod, LockPlan, LockSettings, PosedLeg
from takeforge_maya.planting.softening import soften_pops
from takeforge_maya.posing.buffer import PoseBuffer

_WORTH_A_NOTE_LEGS = 0.012
_CLAMPED = "needed {:.1f} cm more than Max Correction allows"
_OUT_OF_REACH = "ends {:.1f} cm short of its place, as the limb cannot reach"


def plant_feet(
    poses: PoseBuffer,
    contacts: Contacts,
    floor: Floor,
    settings: LockSettings,
    method: LockMethod = lock_pivots,
    limbs: Sequence[Limb] | None = None,
) -> list[Note]:
    """Hold the feet still on the floor through their contacts. Returns a note on each target that was not met.

    The contacts may come from another take of the same length, as in retargeting. With `limbs`, those are held in
    place of the legs: a hand is planted as a foot is.
    """
    tracks = poses.tracks if limbs is None else poses.tracks_of(limbs)
    plan = LockPlan.of(tracks, contacts, floor, settings)
    drop, legs = method(tracks, plan)
    turns = {joint: turn for leg in legs for joint, turn in leg.turns.items()}
    if repeats := find_repeated_frames(tracks):
        drop, turns = repeats.kept(drop), {joint: repeats.kept(turn) for joint, turn in turns.items()}
    poses.rotate(turns, settings.frames)
    poses.move_root(np.outer(drop, -UP))
    if settings.softens_pops and not repeats:
        soften_pops(poses, tracks, turns, plan.freedom, settings.frames)
    return [
        *(note for leg in legs for note in _note(tracks, leg, leg.target.excess, "clamped", _CLAMPED)),
        *(
            note
            for leg in legs
            for note in _note(tracks, leg, leg.miss * leg.target.planted, "out-of-reach", _OUT_OF_REACH)
        ),
    ]


def locked(motion: Motion, settings: LockSettings) -> tuple[Take, list[Note]]:
    """The motion's take with its own contacts held, for a tool that has no other stage."""
    poses = PoseBuffer.of(motion)
    notes = plant_feet(poses, motion.contacts, motion.floor, settings)
    return poses.to_take(), notes


def _note(tracks: Tracks, leg: PosedLeg, amounts: Floats | float, code: str, complaint: str) -> list[Note]:
    """A note on the worst frame, if that is worth one."""
    frame, amount = tracks.timeline.greatest(amounts) if isinstance(amounts, np.ndarray) else (0, amounts)
    limb = leg.target.track.limb
    if amount < _WORTH_A_NOTE_LEGS * limb.length_cm:
        return []
    message = f"At frame {frame} the {limb.end_label} {complaint.format(amount)}."
    return [Note(code, message, limb.name, frame, round(amount, 3))]
