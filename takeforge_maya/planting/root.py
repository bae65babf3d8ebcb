"""The lock's first stage: putting the root at the height that its plants ask for."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from takeforge_maya.contacts.floor import slow_floor
from takeforge_maya.contacts.tracks import Tracks
from takeforge_maya.maths.arrays import HORIZONTAL, UP
from takeforge_maya.model.contact import Contacts
from takeforge_maya.model.ground import Ground
from takeforge_maya.posing.buffer import PoseBuffer


def level_floor(poses: PoseBuffer, contacts: Contacts, height_cm: float) -> None:
    """Take the slow rise and fall of the floor out of the root's height, and put that floor at this height."""
    poses.move_root(np.outer(height_cm - slow_floor(poses.tracks, contacts), UP))
    poses.timeline = poses.timeline.with_lap(lambda lap: replace(lap, travel=lap.travel * HORIZONTAL))


def common_gap(tracks: Tracks, contacts: Contacts, ground: Ground) -> float:
    """How far over a ground the firmest plants typically stand. The body takes this, and the legs only the rest."""
    phases = np.array([contacts.phases(track.limb.name) for track in tracks])
    gaps = np.array([track.clearance(ground.under(track.limb.name)) for track in tracks])
    return float(np.median(gaps[phases == phases.max()]))
