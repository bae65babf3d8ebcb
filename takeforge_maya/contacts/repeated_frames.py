"""Frames that only repeat the one before, as in animation on twos, or in a capture that dropped some."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from takeforge_maya.contacts.tracks import Tracks
from takeforge_maya.maths.arrays import Floats, Ints
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.character import BALL
from takeforge_maya.model.ground import Ground

_LONGEST_HOLD_S = 0.15  # a pose that stays longer is really standing still


class RepeatedFrames(NamedTuple):
    frames: int  # of the timeline
    keys: Ints  # the frames that are no repeats

    def bridged(self, path: Floats) -> Floats:
        """A (frames, 3) path that moves on evenly from key to key."""
        return np.column_stack([np.interp(np.arange(self.frames), self.keys, axis) for axis in path[self.keys].T])

    def kept(self, values: Floats) -> Floats:
        """A value per frame, with each key's lasting through its repeats."""
        return np.repeat(values[self.keys], np.diff(self.keys, append=self.frames), axis=0)


def find_repeated_frames(tracks: Tracks) -> RepeatedFrames | None:
    """None if the legs never freeze for a moment."""
    repeats = np.diff(tracks[0].points[BALL, :, 0]) == 0
    if not repeats.any():
        return None
    for track in tracks:
        for paths in (track.positions, track.points):
            repeats &= (paths[:, 1:] == paths[:, :-1]).all(axis=(0, 2))
    frozen = Runs.of(repeats)
    repeats = frozen.spread(frozen.lengths <= _LONGEST_HOLD_S * tracks.fps)
    return RepeatedFrames(len(repeats) + 1, np.flatnonzero(np.append(True, ~repeats))) if repeats.any() else None


def ground_steps(tracks: Tracks, floor: Ground) -> Floats:
    """(rows - 1, 3): how far the floor moves by each next row. A treadmill waits through repeats, as the feet do."""
    if floor.velocity is None:
        return np.zeros((tracks.timeline.rows - 1, 3))
    steps = floor.velocity[:-1] / tracks.fps
    if repeats := find_repeated_frames(tracks):
        return np.diff(repeats.kept(np.cumsum(np.vstack([np.zeros(3), steps]), axis=0)), axis=0)
    return steps
