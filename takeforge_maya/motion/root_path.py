"""Where a character goes and which way it faces, without the sway of each stride."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from takeforge_maya.contacts.support import lowest_soles
from takeforge_maya.maths.arrays import HORIZONTAL, Bools, Floats, length
from takeforge_maya.maths.filters import gaussian
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.loop import Loop
from takeforge_maya.motion.motion import Motion
from takeforge_maya.motion.strides import SHORTEST_STAND_S, stride_frames

_USUAL_STRIDE_S = 1.0  # for a take that shows none
_ROUNDING = 1 / 8  # of a stride: a blur that takes the corners off the mean over one
_STEADY = 0.35  # an end is mid-gait if its stride is within this share of the length of the next
_STAND_WANDER = 0.1  # leg lengths: feet that move further are shuffling or pivoting


@dataclass(frozen=True, eq=False)
class RootPath:
    """A value per frame of the take. Any leading reference frames repeat the first frame of motion."""

    positions: Floats  # (frames, 3): under the hips, at the height of the lowest sole
    headings: Floats  # (frames,): radians about the vertical since the first frame, unwrapped


def find_root_path(motion: Motion, window_s: float | None = None) -> RootPath:
    """The mean over one stride, or over `window_s`, which cancels all that repeats with the stride."""
    take, first, loop, has_legs = motion.take, motion.first_frame, motion.loop, bool(motion.character.legs)
    track = np.column_stack([motion.hips_world[0][first:], motion.headings])
    if has_legs:
        track[:, 1] = lowest_soles(motion.tracks)[motion.timeline.own]
    if window_s is None:
        window = (stride_frames(motion) if has_legs else None) or _USUAL_STRIDE_S * take.fps
    else:
        window = window_s * take.fps
    window = min(window, loop.period if loop else len(track) - 1)
    standing = _standing(motion) if has_legs else np.zeros(len(track), dtype=bool)
    if window > 1:
        margin = (loop.period if loop else math.ceil(window)) + 1
        if loop:
            padded = _laps_of_track(track, loop, standing, margin)
        else:
            track = _held(track, standing)
            padded = np.vstack([_lead_in(track, window, margin), track, _lead_in(track[::-1], window, margin)[::-1]])
        track = gaussian(_moving_mean(padded, window), _ROUNDING * window)[margin:-margin]
    track = np.pad(track, ((first, 0), (0, 0)), mode="edge")
    return RootPath(track[:, :3], track[:, 3] - track[0, 3])


def _laps_of_track(track: Floats, loop: Loop, standing: Bools, margin: int) -> Floats:
    """The track of a loop, held through its stands, with `margin` frames of other laps before and after."""
    laps, rows = np.divmod(np.arange(-margin, len(track) + margin), loop.period)
    positions = loop.lap.carry(track[rows, :3], laps)
    turn = loop.lap.yaw or math.tau * round((track[-1, 3] - track[0, 3]) / math.tau)  # a pirouette ends as it began
    return _held(np.column_stack([positions, track[rows, 3] + laps * turn]), standing[rows])


def _lead_in(track: Floats, window: float, frames: int) -> Floats:
    """Frames to go before a track: its first stride over again if it opens mid-gait, else its mirror image."""
    stride = round(window)
    strides = (track[stride : 2 * stride] - track[: len(track) - stride][:stride])[:, :3] * HORIZONTAL
    if length(strides - strides[0]).max() * stride < _STEADY * len(strides) * length(strides[0]):
        lap = track[stride] - track[0]
        laps, rows = np.divmod(np.arange(-frames, 0), stride)
        return track[rows] + laps[:, None] * lap
    return np.pad(track, ((frames, 0), (0, 0)), mode="reflect", reflect_type="odd")[:frames]


def _moving_mean(track: Floats, window: float) -> Floats:
    """Over a window of any width, whole or not. The ends are not usable."""
    edges, middles = np.arange(len(track) + 1.0), np.arange(len(track)) + 0.5
    totals = np.cumsum(np.vstack([np.zeros(track.shape[1]), track]), axis=0)
    sums = [np.interp(middles + window / 2, edges, t) - np.interp(middles - window / 2, edges, t) for t in totals.T]
    return np.column_stack(sums) / window


def _standing(motion: Motion) -> Bools:
    """The frames of motion in which every foot stays where it is."""
    standing = np.logical_and.reduce(motion.down[:, motion.first_frame :])
    points = np.concatenate([track.points[:2, motion.timeline.own] for track in motion.tracks]) * HORIZONTAL
    for start, stop in Runs.of(standing):
        standing[start:stop] = (
            stop - start >= min(SHORTEST_STAND_S * motion.fps, len(standing))
            and length(np.ptp(points[:, start:stop], axis=1)).max() < _STAND_WANDER * motion.character.size_cm
        )
    return standing


def _held(track: Floats, standing: Bools) -> Floats:
    """The track, at its median through each stand: hips that shift over still feet are not travelling."""
    held = track.copy()
    for start, stop in Runs.of(standing):
        held[start:stop] = np.median(track[start:stop], axis=0)
    return held
