"""The search for a loop: the two frames that are most alike, in pose and in velocity."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from takeforge_maya.analysis.figure import Feet, Figure
from takeforge_maya.analysis.strides import STRIDE_LIMITS_S, foot_events
from takeforge_maya.maths import kinematics
from takeforge_maya.maths.arrays import Floats, Ints, dot, length

Window = tuple[int, int]  # its first frame, and the frame that is most like it: one past its last
_Scale = Callable[[Ints, Ints], Floats]  # of the seam between starts and stops; infinite where it is no candidate

_SEARCH_FPS = 30.0  # faster takes are searched at about this rate, and the best window is then refined
_VELOCITY_S = 0.1  # a difference in velocity counts as the distance that it makes in this time
_BLOCK = 256  # starts that are compared at once


def best_idle_window(figure: Figure, frames: Window, shortest: int, longest: int) -> Window | None:
    """The window within `frames` with the least seam. Where the body stands counts as part of its pose."""
    return _search(figure, frames, shortest, longest, lambda start, stop: np.ones(1), anchored=True)


def best_gait_window(figure: Figure, feet: Feet, frames: Window, cycles: int) -> Window | None:
    """The window with the least seam in which every foot lands and lifts exactly `cycles` times."""
    take = figure.take
    every = np.arange(take.frames)
    counts = [
        np.searchsorted(events, every, side="right")
        for leg in range(len(feet.down))
        for events in foot_events(feet, leg)
    ]
    reaches = np.array([track.positions[-1] - track.positions[0] for track in feet.motion.tracks])
    swings = length(np.diff(reaches, axis=1, prepend=reaches[:, :1])).sum(axis=0)
    swung = np.cumsum(feet.motion.timeline.gather(swings))

    def scale(start: Ints, stop: Ints) -> Floats:
        whole = np.logical_and.reduce([count[stop] - count[start] == cycles for count in counts])
        # Relative to how far the feet swing, or a shuffle on the spot would always win.
        return np.where(whole, np.maximum(swung[stop] - swung[start], 1e-9) ** -2.0, np.inf)

    shortest, longest = (cycles * seconds * take.fps for seconds in STRIDE_LIMITS_S)
    return _search(figure, frames, math.ceil(shortest), math.floor(longest), scale, anchored=False)


def _search(
    figure: Figure, frames: Window, shortest: int, longest: int, scale: _Scale, *, anchored: bool
) -> Window | None:
    """Time grows with the frames times the longest window."""
    step = max(1, round(figure.take.fps / _SEARCH_FPS))

    def best(starts: Ints, stops: Ints, at_starts: Floats, at_stops: Floats) -> tuple[float, Window]:
        seams = dot(at_starts, at_starts)[:, None] + dot(at_stops, at_stops) - 2 * at_starts @ at_stops.T
        spans = stops - starts[:, None]
        costs = (np.maximum(seams, 0.0) + 1e-9) * scale(starts[:, None], stops[None, :])
        costs[(spans < shortest) | (spans > longest)] = np.inf
        row, column = np.unravel_index(np.argmin(costs), costs.shape)
        return float(costs[row, column]), (int(starts[row]), int(stops[column]))

    coarse = np.unique(np.append(np.arange(*frames, step), frames[1] - 1))
    features = _features(figure, coarse, step, anchored)
    blocks = [
        (slice(at, at + _BLOCK), slice(at, at + _BLOCK + longest // step + 1)) for at in range(0, len(coarse), _BLOCK)
    ]
    cost, window = min(
        best(coarse[rows], coarse[columns], features[rows], features[columns]) for rows, columns in blocks
    )
    if math.isinf(cost):
        return None
    starts, stops = (np.arange(max(end - step, frames[0]), min(end + step + 1, frames[1])) for end in window)
    return best(starts, stops, _features(figure, starts, step, anchored), _features(figure, stops, step, anchored))[1]


def _features(figure: Figure, frames: Ints, step: int, anchored: bool) -> Floats:
    """(frames, n): joint positions and velocities, weighted by bone length so that fingers do not outvote legs."""
    take = figure.take
    body = [figure.root, *take.skeleton.descendants(figure.root)]
    bones = length(take.translations[figure.first_frame, body])
    bones[0] = figure.size_cm
    weights = np.sqrt(bones / bones.sum())[:, None]
    earlier, later = np.maximum(frames - step, figure.first_frame), np.minimum(frames + step, take.frames - 1)
    needed, rows = np.unique(np.concatenate([earlier, frames, later]), return_inverse=True)
    positions = kinematics.forward(take.skeleton.parents, take.rotations[needed], take.translations[needed], body)[0]
    before, now, after = (positions[part] for part in rows.reshape(3, -1))
    velocities = (after - before) * (_VELOCITY_S * take.fps / np.maximum(later - earlier, 1))[:, None, None]
    poses = now - (figure.hips_world[0][figure.first_frame] if anchored else now[:, :1])
    return np.concatenate([poses * weights, velocities * weights], axis=1).reshape(len(frames), -1)
