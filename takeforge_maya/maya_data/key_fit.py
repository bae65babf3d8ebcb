"""Few keys for the channels of one node of a scene.

What a rig does between a control and its joints is unknown. So a node's error is judged by the joints that it was seen
to carry, and the nodes that carry one joint share the bound.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from takeforge_maya.maths.arrays import Bools, Floats, Ints, length
from takeforge_maya.maths.cubic_keys import (
    SAMPLES_PER_FRAME,
    CubicKeys,
    KeyGoal,
    extremes,
    fit_cubic_keys,
    fit_slopes,
    samples_of,
)
from takeforge_maya.maths.runs import Runs
from takeforge_maya.maths.world_fit import EXTREME_SWING, PLANTED_WEIGHT, WatchedPoint, WorldBound

_Node = TypeVar("_Node", bound=Hashable)

_STILL_SHARE = 0.2  # of a planted point's bound: channels that move by less in a frame may be holding a pose
_LEAST_HELD_STEPS = 2  # unless the pose is repeated exactly, as on twos
_FLAT_SHARE = 0.4  # of a plant: channels that rest for less are only turning round
_BETWEEN_WEIGHT = 0.02  # of a sample between frames, where the result says nothing


@dataclass(frozen=True, eq=False)
class Allowance:
    """What one node may add to the error of the joints that it carries, in the scene's centimetres."""

    reach: float  # to the furthest of them, or of the skin about it
    free: float
    planted: float
    slide_per_frame: float
    is_planted: Bools  # (frames,): whether any of them is


def allowances(
    carried: Mapping[_Node, Collection[int]], positions: Floats, probes: Sequence[WatchedPoint], bound: WorldBound
) -> dict[_Node, Allowance]:
    """`positions` are (frames, joints, 3). The first joint that a node carries is the one that it turns about."""
    planted = np.zeros(positions.shape[:2], bool)
    for probe in probes:
        planted[:, probe.joint] |= False if probe.planted is None else probe.planted
    carriers = Counter(joint for joints in carried.values() for joint in joints)
    found = {}
    for node, own in carried.items():
        joints = sorted(own)
        share = max(carriers[joint] for joint in joints) ** -0.5  # independent errors add as squares do
        reach = max(length(positions[:, joints] - positions[:, joints[:1]]).max(), bound.distance / bound.radians)
        limits = share * bound.distance, share * bound.planted_distance, share * bound.slide_per_frame
        found[node] = Allowance(reach, *limits, np.logical_or.reduce(planted[:, joints], axis=1))
    return found


def fit_channels(values: Floats, cm_per_value: Floats, allowance: Allowance, kept: Bools) -> CubicKeys:
    """For (frames, channels) values. Keys fall on the `kept` frames, on contact changes and on extremes.

    A pose that is held is flat, with a key at each end and none between.
    """
    values, held = _with_holds(values, cm_per_value, allowance)
    down = allowance.is_planted
    changes = down & ~(np.append(True, down[:-1]) & np.append(down[1:], True))
    keyed = kept | changes | extremes(values * cm_per_value, EXTREME_SWING * allowance.free)
    return fit_cubic_keys(_goal(values, cm_per_value, allowance, keyed, held))


def fit_on_frames(
    values: Floats, cm_per_value: Floats, allowance: Allowance, keyed: Bools, stepped: Bools
) -> CubicKeys:
    """Keys on the `keyed` frames alone, with the tangents that come nearest between them. `stepped` keys need none."""
    values, held = _with_holds(values, cm_per_value, allowance)
    starts = np.flatnonzero(keyed)[:-1]
    straight = np.zeros_like(held)
    straight[starts] = np.logical_and.reduceat(held, starts) | stepped[starts]
    return fit_slopes(_goal(values, cm_per_value, allowance, keyed, straight))


def _with_holds(values: Floats, cm_per_value: Floats, allowance: Allowance) -> tuple[Floats, Bools]:
    """The values with each held pose made exactly flat, and the (frames - 1,) steps over which one is held."""
    values, held = values.copy(), np.zeros(len(values) - 1, bool)
    for start, stop in Runs.of(allowance.is_planted):
        flat, pose = _flat_part(values[start:stop] * cm_per_value, min(allowance.free, allowance.slide_per_frame))
        if len(flat) > max(_LEAST_HELD_STEPS, _FLAT_SHARE * (stop - start)):
            values[start + flat], held[start + flat[:-1]] = pose / cm_per_value, True
    still = _STILL_SHARE * min(allowance.planted, allowance.slide_per_frame)
    for start, stop in Runs.of(length(np.diff(values, axis=0) * cm_per_value) < still):
        pose = np.median(values[start : stop + 1], axis=0)
        wander = length((values[start : stop + 1] - pose) * cm_per_value).max()
        if wander < still and (stop - start >= _LEAST_HELD_STEPS or wander == 0):
            values[start : stop + 1], held[start:stop] = pose, True
    return values, held


def _flat_part(plant_cm: Floats, slack_cm: float) -> tuple[Ints, Floats]:
    """The longest stretch of a plant's frames that stays by its median pose, and that pose."""
    pose = np.median(plant_cm, axis=0)
    near = Runs.of(length(plant_cm - pose) < slack_cm)
    return np.arange(*max(near, key=lambda run: run[1] - run[0], default=(0, 0))), pose


def _goal(values: Floats, cm_per_value: Floats, allowance: Allowance, keyed: Bools, held: Bools) -> KeyGoal:
    """Between frames, a curve may run straight or bend as a spline through every frame would."""
    straight, bends = samples_of(values), np.gradient(values, axis=0)
    samples = CubicKeys(np.arange(len(values)), values, bends, bends).samples()
    on_frames, down = slice(None, None, SAMPLES_PER_FRAME), allowance.is_planted
    limits = allowance.free + length((samples - straight) * cm_per_value)
    limits[on_frames][down] = allowance.planted
    weights = np.full(len(samples), _BETWEEN_WEIGHT)
    weights[on_frames] = np.where(down, PLANTED_WEIGHT, 1.0)

    def misses(fitted: Floats) -> Floats:
        errors = (fitted - samples) * cm_per_value
        found = length(errors) / limits
        slides = length(np.diff(errors[on_frames], axis=0)) * (down[1:] & down[:-1]) / allowance.slide_per_frame
        found[1::SAMPLES_PER_FRAME] = np.maximum(found[1::SAMPLES_PER_FRAME], slides)
        return found

    return KeyGoal(samples, misses, weights, keyed, held)
