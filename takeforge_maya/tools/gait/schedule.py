"""Speed and timing from moment to moment: steady gaits, and the blends that lead from one to the next."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from takeforge_maya.contacts.support import GRAVITY_CM_S2
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.maths.filters import smoothstep
from takeforge_maya.tools.gait.presets import Gait

_EASY_ACCELERATION = 0.2 * GRAVITY_CM_S2  # on average over a change of speed
_PERIODS_PER_PHASE = 4.0  # to shift a leg by half a period takes two, so that no step is much quicker than the last
_STANDING_DUTY = 0.65  # at least: a runner walks its first and last steps
_SETTLING_PERIODS = 1.25  # after the body stops, until the last foot is down
_WAITING_PERIODS = 0.75  # before it starts, while the first foot lifts
_SEARCH_SAMPLES, _FADE_SAMPLES = 2048, 17


@dataclass(frozen=True)
class GaitChange:
    time_s: float  # when it starts
    gait: Gait
    blend_s: float = 0.0


@dataclass(frozen=True, eq=False)
class Pacing:
    """A value for each of some evenly spaced times, which include 0."""

    times: Floats
    speed: Floats
    frequency: Floats
    duty: Floats
    phases: Floats  # (times, legs)

    def integral(self, rate: Floats, since_s: float = 0.0) -> Floats:
        total = np.append(0.0, np.cumsum((rate[1:] + rate[:-1]) / 2 * np.diff(self.times)))
        return total - np.interp(since_s, self.times, total)


@dataclass(frozen=True)
class Schedule:
    changes: tuple[GaitChange, ...]  # the first has always been in force

    @classmethod
    def of(cls, first: Gait, later: Sequence[tuple[float, Gait]], from_stand: bool) -> Schedule:
        if first.speed_cm_s == 0:
            first = _standing(next((gait for _, gait in later if gait.speed_cm_s), first))
        elif from_stand:
            first, later = _standing(first), [(0.0, first), *later]
        schedule = cls((GaitChange(0.0, first),))
        for time_s, gait in later:
            schedule = schedule.then(time_s, gait)
        return schedule

    @property
    def last(self) -> GaitChange:
        return self.changes[-1]

    @property
    def settled_s(self) -> float:
        """When the last change is over, and if it is a stop, the feet have come to rest."""
        return self.last.time_s + self.last.blend_s + _SETTLING_PERIODS * self.last.gait.period_s

    def then(self, time_s: float, gait: Gait) -> Schedule:
        """With one more change. At a speed of 0 the character stands."""
        before = self.last.gait
        if gait.speed_cm_s == 0:
            gait = _standing(before)
        elif before.speed_cm_s == 0:
            time_s += _WAITING_PERIODS * before.period_s
        shifts = _hurried(before, gait)
        periods = max(1.0, _PERIODS_PER_PHASE * float(np.abs(shifts).max()))
        blend_s = max(
            periods * max(gait.period_s, before.period_s), abs(gait.speed_cm_s - before.speed_cm_s) / _EASY_ACCELERATION
        )
        gait = replace(gait, phases=tuple(before.phases + shifts))
        return Schedule((*self.changes, GaitChange(time_s, gait, blend_s)))

    def stopping_at(self, time_s: float) -> Schedule:
        """With a stop that starts then, and overrules every change that is not over."""
        return self.then(time_s, _standing(self.last.gait))

    def time_to_cover(self, distance_cm: float, stopping: bool) -> float:
        """When the character has gone so far; or if it is stopping, when it must start to, so as to stand there."""
        times, covered = self._covered(stopping)
        if distance_cm > covered[-1]:
            return self.settled_s + (distance_cm - covered[-1]) / self.last.gait.speed_cm_s
        return float(np.interp(distance_cm, covered, times))

    @property
    def shortest_stop_cm(self) -> float:
        """How far the character goes if it starts to stop at once."""
        return float(self._covered(stopping=True)[1][0])

    def _covered(self, stopping: bool) -> tuple[Floats, Floats]:
        """Times until it has settled, and the distance by each; or by the end of a stop that starts at each.

        A stop fades the speed out, so it ends at the mean of the distances without it, weighted by the fade's rate.
        """
        braking_s = self.stopping_at(0.0).last.blend_s * stopping
        pacing = self.sample(np.linspace(0.0, self.settled_s + braking_s, _SEARCH_SAMPLES))
        times, shares = np.linspace(0.0, self.settled_s, _SEARCH_SAMPLES), np.linspace(0.0, 1.0, _FADE_SAMPLES)
        during = times[:, None] + braking_s * (shares[1:] + shares[:-1]) / 2
        return times, np.interp(during, pacing.times, pacing.integral(pacing.speed)) @ np.diff(smoothstep(shares))

    def sample(self, times: Floats) -> Pacing:
        rows = [
            [gait.speed_cm_s, 1 / gait.period_s, gait.duty, *gait.phases]
            for gait in (change.gait for change in self.changes)
        ]
        values = np.tile(rows[0], (len(times), 1))
        for change, row in zip(self.changes[1:], rows[1:], strict=True):
            weight = smoothstep((times - change.time_s) / change.blend_s)[:, None]
            values = (1 - weight) * values + weight * row
        speed, frequency, duty = values[:, :3].T
        longest = max(change.gait.stroke_cm for change in self.changes)
        # Eq 7. Half way from a walk to a run, speed x duty is more than in either, so the steps there must be quicker.
        return Pacing(times, speed, np.maximum(frequency, speed * duty / max(longest, 1e-9)), duty, values[:, 3:])


def _hurried(before: Gait, after: Gait) -> Floats:
    """The least shifts of phase between two gaits in which legs only hurry. One that lingered would overreach."""
    moves = np.round(np.subtract(after.phases, before.phases), 9)
    choices = (moves[:, None] - moves) % 1  # each row keeps one leg as it is
    return -choices[choices.max(axis=1).argmin()] - max(after.duty - before.duty, 0.0)


def _standing(gait: Gait) -> Gait:
    """The clock runs on in a stand, but a step that would go nowhere is not taken."""
    return replace(gait, speed_cm_s=0.0, duty=max(gait.duty, _STANDING_DUTY))
