"""The lock's first stage: putting the root at the height that its plants ask for."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from takeforge_maya.contacts.floor import slow_floor
from takeforge_maya.contacts.tilt import find_tilt
from takeforge_maya.contacts.tracks import Tracks
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Floats
from takeforge_maya.model.contact import Contacts
from takeforge_maya.model.ground import Ground
from takeforge_maya.posing.buffer import PoseBuffer


def level_floor(poses: PoseBuffer, contacts: Contacts, height_cm: float) -> None:
    """Right a tilted world, take the floor's slow rise and fall out of the root's height, and put it at this height."""
    if (up := find_tilt(poses.tracks, contacts)) is not None:
        _right(poses, quaternions.between(up, UP))
    poses.move_root(np.outer(height_cm - slow_floor(poses.tracks, contacts), UP))
    poses.timeline = poses.timeline.with_lap(lambda lap: replace(lap, travel=lap.travel * HORIZONTAL))


def _right(poses: PoseBuffer, rotation: Floats) -> None:
    """Rotate the body and its path about where it starts. A leading T-pose stays."""
    root, first = poses.character.root, poses.timeline.first_frame
    positions, rotations = (each.copy() for each in poses.world_of(root))
    positions[first:] = positions[first] + quaternions.rotate(rotation, positions[first:] - positions[first])
    rotations[first:] = quaternions.multiply(rotation, rotations[first:])
    poses.place({root: (positions, rotations)})
    poses.timeline = poses.timeline.with_lap(lambda lap: replace(lap, travel=quaternions.rotate(rotation, lap.travel)))


def common_gap(tracks: Tracks, contacts: Contacts, ground: Ground) -> float:
    """How far over a ground the firmest plants typically stand. The body takes this, and the legs only the rest."""
    phases = np.array([contacts.phases(track.limb.name) for track in tracks])
    gaps = np.array([track.clearance(ground.under(track.limb.name)) for track in tracks])
    return float(np.median(gaps[phases == phases.max()]))
