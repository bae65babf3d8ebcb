"""The body's way over the ground, seen from above: its place, heading and bank."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from takeforge_maya.contacts.support import GRAVITY_CM_S2
from takeforge_maya.errors import TakeError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Bools, Floats, dot, floats
from takeforge_maya.maths.core import kernels
from takeforge_maya.maths.filters import fit_curve, gaussian, smoothstep
from takeforge_maya.posing.bounce import accelerations, vigour, weight_carried
from takeforge_maya.tools.gait.build import AHEAD, LEFT, Build
from takeforge_maya.tools.gait.clock import StepCycle, leg_steps
from takeforge_maya.tools.gait.route import Route
from takeforge_maya.tools.gait.schedule import Pacing

_GRIP = 0.8  # the most that a foot can push along the ground, as a share of the weight on it
_MOST_TWIST = math.radians(75.0)  # of the body over a planted foot
_MOST_BANK = math.radians(25.0)
_SETTLING_PERIODS = 0.4
_QUICKEST_FEEDBACK = 0.15  # per frame, for a stable loop
_FIRM = 1e4  # the weight of a condition that a fit has to meet
_WALKING_DUTY, _RUNNING_DUTY = 0.58, 0.38


@dataclass(frozen=True, eq=False)
class Travel:
    """A value per frame, from some periods before the take to some after it."""

    build: Build
    route: Route
    pacing: Pacing
    fps: float
    settle_s: float  # what is quicker than this is left to the dynamics, and what is slower to the route
    steps: list[StepCycle]  # per leg
    loads: Floats  # (frames, legs): each one's push, in body weights
    flight: Bools
    distance: Floats  # along the route
    place: Floats  # (frames, 3), at a height of 0
    heading: Floats
    lean: Floats  # (frames, 3): its acceleration in g, in its own axes

    @property
    def times(self) -> Floats:
        return self.pacing.times

    @cached_property
    def facing(self) -> Floats:
        """(frames, 4): the heading as a rotation."""
        return quaternions.about(UP, self.heading)

    @cached_property
    def bank(self) -> Floats:
        """To the left."""
        return _MOST_BANK * np.tanh(np.arctan(self.lean[:, 0]) / _MOST_BANK)

    @cached_property
    def vigour(self) -> Floats:
        return vigour(self.pacing.speed, self.build.height_cm)

    @cached_property
    def running(self) -> Floats:
        """0 in a walk and 1 in a run."""
        return smoothstep((_WALKING_DUTY - self.pacing.duty) / (_WALKING_DUTY - _RUNNING_DUTY))

    @cached_property
    def slope(self) -> Floats:
        """The ground's rise over its run, about the body."""
        half = self.build.height_cm / 2
        return (self.route.ground(self.distance + half) - self.route.ground(self.distance - half)) / (2 * half)

    def by_gait(self, walking: float, running: float) -> Floats:
        return walking + (running - walking) * self.running

    def at(self, times: Floats, values: Floats) -> Floats:
        """A value, or a row, per frame, between the frames."""
        if values.ndim == 1:
            return np.interp(times, self.times, values)
        return np.column_stack([np.interp(times, self.times, column) for column in values.T])

    def ground_under(self, points: Floats) -> Floats:
        """The route's height beside points near the body, (..., frames, 3)."""
        along = np.einsum("...fi,fi->...f", points - self.place, quaternions.rotate(self.facing, AHEAD))
        return self.route.ground(self.distance + along)


def plan_travel(build: Build, route: Route, pacing: Pacing, fps: float, shown: slice) -> Travel:
    """Raises TakeError if, in the frames that are `shown`, the route turns more sharply than the legs can."""
    times, distance = pacing.times, pacing.integral(pacing.speed)
    settle_s = _SETTLING_PERIODS / float(pacing.frequency.min())
    steps = leg_steps(pacing, distance)
    down = np.column_stack([own.share_down(times, fps) for own in steps])
    flight = down.sum(axis=1) < 1e-6
    loads = weight_carried(down, len(steps) * pacing.duty[:, None])
    wanted_place, wanted_heading = route.places(distance), route.headings(distance)
    wanted_push = accelerations(wanted_place, fps)
    lean = gaussian(
        quaternions.rotate(quaternions.about(UP, -wanted_heading), wanted_push / GRAVITY_CM_S2), settle_s * fps / 2
    )
    _require_turnable(build, pacing, wanted_heading, dot(lean, LEFT), shown)
    place = wanted_place + _strays(wanted_push, loads.sum(axis=1), fps, settle_s)
    heading = _heading(wanted_heading, pacing, steps, flight)
    return Travel(build, route, pacing, fps, settle_s, steps, loads, flight, distance, place, heading, lean)


def _strays(wanted_push: Floats, load: Floats, fps: float, settle_s: float) -> Floats:
    """Eqs 14 and 15: velocity feedback, limited by the force of the feet that are down. In flight there is none."""
    strays = np.empty_like(wanted_push)
    limits = _GRIP * GRAVITY_CM_S2 * load / fps**2
    kernels.steer(
        floats(wanted_push / fps**2), floats(load), limits, min(1 / settle_s / fps, _QUICKEST_FEEDBACK), strays
    )
    return strays


def _heading(wanted: Floats, pacing: Pacing, steps: list[StepCycle], flight: Bools) -> Floats:
    """The least angular acceleration, and none in flight, that gives the route's heading at each mid-plant."""
    pinned = pacing.speed == 0
    pinned[[0, -1]] = True
    for own in steps:
        pinned[np.rint(np.interp(own.mid_stances, pacing.times, np.arange(len(wanted)))).astype(int)] = True
    return fit_curve(wanted, pinned * _FIRM, stiffness=np.where(flight, _FIRM, 1.0))


def _require_turnable(build: Build, pacing: Pacing, heading: Floats, sideways_g: Floats, shown: slice) -> None:
    times, half_support = pacing.times[shown], (pacing.duty / pacing.frequency)[shown] / 2
    ends = (np.interp(times + sign * half_support, pacing.times, heading) for sign in (1, -1))
    twist, force = np.abs(np.subtract(*ends)), np.abs(sideways_g[shown])
    if twist.max() > _MOST_TWIST:
        raise TakeError(
            f"{build.reference.title}: at {times[twist.argmax()]:.1f} s the path turns {math.degrees(twist.max()):.0f} "
            f"degrees over one planted foot, past the limit of {math.degrees(_MOST_TWIST):.0f}. "
            "Widen the turn, or lower the speed or the period."
        )
    if force.max() > _GRIP:
        speed = pacing.speed[shown][force.argmax()]
        raise TakeError(
            f"{build.reference.title}: at {times[force.argmax()]:.1f} s the path's turn needs {force.max():.2f} g "
            f"sideways, past the feet's grip of {_GRIP:g} g. The limit for that turn is about "
            f"{speed * math.sqrt(_GRIP / force.max()):.0f} cm/s. Widen it, or lower the speed."
        )
