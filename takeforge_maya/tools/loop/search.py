"""The search for a loop: the two frames that are most alike, in pose and in velocity. And a loop's hidden jump."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from takeforge_maya.maths import kinematics
from takeforge_maya.maths.arrays import Floats, Ints, dot, length
from takeforge_maya.motion.motion import Motion
from takeforge_maya.motion.strides import STRIDE_LIMITS_S, foot_events

Window = tuple[int, int]  # its first frame, and the frame that is most like it: one past its last
_Scale = Callable[[Ints, Ints], Floats]  # of the seam between starts and stops; infinite where it is no candidate

_SEARCH_FPS = 30.0  # faster takes are searched at about this rate, and the best window is then refined
_VELOCITY_S = 0.1  # a difference in velocity counts as the distance that it makes in this time
_BLOCK = 256  # starts that are compared at once
_JOLT_WEIGHT = 0.5  # keeps the seam off a heel strike, whose kink would be taken for the seam's
_HASTE_WEIGHT = 0.0005  # and, all else being equal, off the frames in which a foot swings fastest
_JUMP_OVER_STEPS = 1.7  # times the steps beside it; one dropped frame makes it twice
_LEAST_JUMP = 0.02  # leg lengths


@dataclass(frozen=True, eq=False)
class Jump:
    """A last step that is far longer than those beside it, because the last key is only a copy of the first."""

    steps: float  # how many ordinary steps long it is
    joint: int  # which jumps furthest
    distance_cm: float


@dataclass(frozen=True, eq=False)
class _Moments:
    """Frames as points of a space in which the seam between two is |a - b|^2 = |a|^2 + |b|^2 - 2 a.b."""

    frames: Ints
    features: Floats  # (frames, n): joint positions and velocities
    own_costs: Floats  # (frames,): |a|^2, and the costs of a jolt or of haste

    def part(self, start: int, count: int) -> _Moments:
        rows = slice(start, start + count)
        return _Moments(self.frames[rows], self.features[rows], self.own_costs[rows])


def closing_jump(motion: Motion) -> Jump | None:
    """The jump into the last key of a take whose ends meet. One out of the first key is as likely meant: a recoil."""
    take, loop = motion.take, motion.loop
    if loop is None or loop.stop == take.frames or loop.lap.yaw:
        return None
    body = [motion.character.root, *take.skeleton.descendants(motion.character.root)]
    ends = take.pick(np.array([-3, -2, -1, loop.start, loop.start + 1])).world(body)[0]
    before, last, _, after = length(np.diff(ends - ends[:, :1], axis=0))
    steps = float(last.mean() / max((before + after).mean() / 2, 1e-9))
    excess = last - np.maximum(before, after)
    if steps < _JUMP_OVER_STEPS or excess.max() < _LEAST_JUMP * motion.character.size_cm:
        return None
    column = int(excess.argmax())
    return Jump(steps, body[column], float(last[column]))


def best_idle_window(motion: Motion, frames: Window, shortest: int, longest: int) -> Window | None:
    """The window within `frames` with the least seam. Where the body stands counts as part of its pose."""
    return _search(motion, frames, shortest, longest, lambda start, stop: np.ones(1), anchored=True)


def best_gait_window(motion: Motion, frames: Window, cycles: int) -> Window | None:
    """The window with the least seam in which every foot lands and lifts exactly `cycles` times."""
    take = motion.take
    every = np.arange(take.frames)
    counts = [
        np.searchsorted(events, every, side="right")
        for leg in range(len(motion.down))
        for events in foot_events(motion, leg)
    ]
    reaches = np.array([track.positions[-1] - track.positions[0] for track in motion.tracks])
    swings = length(np.diff(reaches, axis=1, prepend=reaches[:, :1])).sum(axis=0)
    swung = np.cumsum(motion.timeline.gather(swings))

    def scale(start: Ints, stop: Ints) -> Floats:
        whole = np.logical_and.reduce([count[stop] - count[start] == cycles for count in counts])
        # Relative to how fast the feet swing, or a shuffle on the spot would always win.
        return np.where(whole, ((stop - start) / np.maximum(swung[stop] - swung[start], 1e-9)) ** 2, np.inf)

    shortest, longest = (cycles * seconds * take.fps for seconds in STRIDE_LIMITS_S)
    return _search(motion, frames, math.ceil(shortest), math.floor(longest), scale, anchored=False)


def _search(
    motion: Motion, frames: Window, shortest: int, longest: int, scale: _Scale, *, anchored: bool
) -> Window | None:
    """Time grows with the frames times the longest window."""
    step = max(1, round(motion.take.fps / _SEARCH_FPS))

    def best(starts: _Moments, stops: _Moments) -> tuple[float, Window]:
        seams = starts.own_costs[:, None] + stops.own_costs - 2 * starts.features @ stops.features.T
        spans = stops.frames - starts.frames[:, None]
        costs = (np.maximum(seams, 0.0) + 1e-9) * scale(starts.frames[:, None], stops.frames[None, :])
        costs[(spans < shortest) | (spans > longest)] = np.inf
        row, column = np.unravel_index(np.argmin(costs), costs.shape)
        return float(costs[row, column]), (int(starts.frames[row]), int(stops.frames[column]))

    coarse = _moments(motion, np.unique(np.append(np.arange(*frames, step), frames[1] - 1)), step, anchored)
    cost, window = min(
        best(coarse.part(at, _BLOCK), coarse.part(at, _BLOCK + longest // step + 1))
        for at in range(0, len(coarse.frames), _BLOCK)
    )
    if math.isinf(cost):
        return None
    nearby = (np.arange(max(end - step, frames[0]), min(end + step + 1, frames[1])) for end in window)
    return best(*(_moments(motion, ends, step, anchored) for ends in nearby))[1]


def _moments(motion: Motion, frames: Ints, step: int, anchored: bool) -> _Moments:
    """Joints are weighted by bone length so that fingers do not outvote legs."""
    take = motion.take
    body = [motion.character.root, *take.skeleton.descendants(motion.character.root)]
    bones = length(take.translations[motion.first_frame, body])
    bones[0] = motion.character.size_cm
    weights = np.sqrt(bones / bones.sum())[:, None]
    earlier, later = np.maximum(frames - step, motion.first_frame), np.minimum(frames + step, take.frames - 1)
    needed, rows = np.unique(np.concatenate([earlier, frames, later]), return_inverse=True)
    positions = kinematics.forward(take.skeleton.parents, take.rotations[needed], take.translations[needed], body)[0]
    before, now, after = (positions[part] for part in rows.reshape(3, -1))
    velocities = (after - before) * (_VELOCITY_S * take.fps / np.maximum(later - earlier, 1))[:, None, None]
    poses = now - (motion.hips_world[0][motion.first_frame] if anchored else now[:, :1])
    features = np.concatenate([poses * weights, velocities * weights], axis=1).reshape(len(frames), -1)
    inside = later - earlier == 2 * step
    jolts = ((before - 2 * now + after) * weights).reshape(len(frames), -1) * inside[:, None]
    haste = dot(velocities, velocities).max(axis=1)
    costs = dot(features, features) + _JOLT_WEIGHT * dot(jolts, jolts) + _HASTE_WEIGHT * haste
    return _Moments(frames, features, costs)
