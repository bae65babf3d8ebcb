"""What a joint misses of its goal, and closing that gap by trial."""

from __future__ import annotations

from collections.abc import Callable, Collection

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, cross, length, unit
from takeforge_maya.maya_data.matrices import compose, positions_of, rigid, turns_between

_MOST_ROUNDS = 8
_TRIAL_STEPS = 25  # a slope is measured over this many times the miss that counts as none
_WEAKEST_SLOPE = 0.05  # of the steepest: a control is not sent far for what it hardly does
_STRAIGHT_SHARE = 0.01  # of its length: a limb that bends less points the way that its upper bone is twisted


def shift_by(offset: Floats) -> Floats:
    matrix = np.eye(4)
    matrix[3, :3] = offset
    return matrix


def miss_of(now: Floats, goal: Floats, groups: Collection[str], lever_cm: float) -> Floats:
    """From one world matrix to another: (3,) or (6,) in cm. A turn counts as the way that it moves a lever's end."""
    parts = [positions_of(goal) - positions_of(now)] if "translate" in groups else []
    return np.concatenate([*parts, lever_cm * turns_between(now, goal)] if "rotate" in groups else parts)


def descend(miss_at: Callable[[Floats], Floats], count: int, close_cm: float) -> float:
    """Gauss-Newton from `count` zeros, with measured slopes. It ends on the best values, and returns their miss."""
    values, step = np.zeros(count), _TRIAL_STEPS * close_cm
    miss = miss_at(values)
    for _ in range(_MOST_ROUNDS):
        size = length(miss)
        slopes = np.transpose([(miss_at(values + step * axis) - miss) / step for axis in np.eye(count)])
        if np.abs(slopes).max() < _WEAKEST_SLOPE:
            break
        way = np.linalg.lstsq(slopes, -miss, rcond=_WEAKEST_SLOPE)[0]
        if length(miss + slopes @ way) > 0.98 * size:
            break
        for share in (1.0, 0.5, 0.2):
            if length(tried := miss_at(values + share * way)) < 0.98 * size:
                values, miss = values + share * way, tried
                break
        if not close_cm < length(miss) < 0.9 * size:
            break
    return float(length(miss_at(values)))


def swivel_miss(now: Floats, goal: Floats, pole: Floats) -> tuple[float, Floats]:
    """How far a limb must swing about the line through its ends, and that swing as a matrix.

    `now` and `goal` are the world matrices of its root, middle and end; `pole` is a point in front of the goal.
    """
    root, _, end = positions_of(now)
    axis, carried = unit(end - root), np.r_[pole, 1] @ np.linalg.inv(goal[0]) @ rigid(now[0])

    def pointing(places: Floats, front: Floats) -> Floats:
        line = unit(places[2] - places[0])
        lean = _STRAIGHT_SHARE * length(places[2] - places[0]) * unit(cross(line, front - places[0]))
        return cross(line, places[1] - places[0]) + lean

    start, stop = pointing(positions_of(now), carried[:3]), pointing(positions_of(goal), pole)
    angle = float(np.arctan2(cross(start, stop) @ axis, start @ stop))
    return angle, shift_by(-root) @ compose(root, quaternions.about(axis, angle))
