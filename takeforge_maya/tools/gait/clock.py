"""The gait clock: when each foot lifts and lands."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from takeforge_maya.maths.arrays import Bools, Floats, Ints
from takeforge_maya.tools.gait.schedule import Pacing

_NO_TRAVEL_CM = 1e-3
_INSTANT_S = 1e-9  # a foot that lands on a frame, but for rounding, is down in it


@dataclass(frozen=True, eq=False)
class StepCycle:
    """The swings of one leg, in seconds. Plant i comes before step i, and plant i + 1 after it."""

    mid_before: Floats  # mid-plant
    lift: Floats
    land: Floats
    mid_after: Floats

    @property
    def mid_stances(self) -> Floats:
        """Per plant. Through a stand the body is in one place, so any of that plant's mid-plants will do."""
        return np.append(self.mid_before[:1] if len(self.lift) else 0.0, self.mid_after)

    def plant_at(self, times: Floats) -> Ints:
        """The plant that the foot is in, or has just left: which is also the step that it takes next, or is taking."""
        return np.searchsorted(self.land, times + _INSTANT_S)

    def plants_shaping(self, seconds: float) -> range:
        """The plants in a take of this length, and those that its first and last swings join."""
        return range(int(np.searchsorted(self.land, 0.0, side="right")), int(np.searchsorted(self.lift, seconds)) + 1)

    def is_down(self, times: Floats) -> Bools:
        return np.searchsorted(self.lift, times + _INSTANT_S) == self.plant_at(times)

    def share_down(self, times: Floats, fps: float) -> Floats:
        """The share of each frame's interval for which the foot is down, so that no push is rounded to a frame."""
        if not len(self.lift):
            return np.ones(len(times))
        events = np.column_stack([self.lift, self.land]).ravel()
        aloft = np.append(0.0, np.cumsum(np.diff(events) * (np.arange(1, len(events)) % 2)))
        edges = np.append(times, times[-1] + 1 / fps) - 0.5 / fps
        return np.clip(1 - np.diff(np.interp(edges, events, aloft)) * fps, 0.0, 1.0)


def leg_steps(pacing: Pacing, distance: Floats) -> list[StepCycle]:
    """Eq 9: a leg's state is the clock less its phase. It is down while the fraction of that is under the duty."""
    clock = _clock(pacing)
    return [_steps(clock - phase, pacing, distance) for phase in pacing.phases.T]


def _clock(pacing: Pacing) -> Floats:
    """Periods since time 0; but a character that starts from a stand sets off with its last leg at mid-plant."""
    moving = np.flatnonzero(pacing.speed)
    if len(moving) and moving[0] > 0:
        start = moving[0] - 1
        since_start = pacing.integral(pacing.frequency, pacing.times[start])
        return since_start + pacing.phases[start, -1] + pacing.duty[start] / 2
    return pacing.integral(pacing.frequency)


def _steps(state: Floats, pacing: Pacing, distance: Floats) -> StepCycle:
    cycles = np.arange(math.ceil(state[0]), math.floor(state[-1] - pacing.duty[-1]) + 1.0)
    lands, lifts = (np.interp(cycles, np.maximum.accumulate(at), pacing.times) for at in (state, state - pacing.duty))
    mids = (lands + lifts) / 2
    taken = np.diff(np.interp(mids, pacing.times, distance)) > _NO_TRAVEL_CM
    return StepCycle(mids[:-1][taken], lifts[:-1][taken], lands[1:][taken], mids[1:][taken])
