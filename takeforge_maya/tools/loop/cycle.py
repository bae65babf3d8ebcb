"""From a window of a take to one closed cycle, with its feet planted across the seam."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from takeforge_maya.contacts.detect import detect_footing
from takeforge_maya.contacts.tracks import LegMotion, observe_as
from takeforge_maya.contacts.treadmill_speed import true_ground_velocity
from takeforge_maya.maths.arrays import HORIZONTAL, Bools, Floats, length
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.contact import Contact, Footing, Loop
from takeforge_maya.model.take import Take
from takeforge_maya.motion.heading import headings
from takeforge_maya.motion.motion import Feet, Figure
from takeforge_maya.posing.carry import laps_of
from takeforge_maya.tools.loop.close import closed, residual_degrees, straightened
from takeforge_maya.tools.loop.search import Window

_SEAMLESS_DEGREES = 0.1
_TRAVELS = 0.2  # leg lengths a cycle: less is wander, and is closed like any other gap
_CLIMBS = 0.1  # and less than this upwards is an uneven floor


@dataclass(frozen=True, eq=False)
class Cycle:
    take: Take  # without a closing key
    loop: Loop
    source_start: int
    residuals: Floats  # (joints,): the degrees that closing it has spread
    untouched: bool = False


def own_cycle(figure: Figure, loop: Loop, *, always_close: bool) -> Cycle:
    """The cycle of a take that already loops. If its ends meet exactly, a kink there is as likely a heel strike."""
    take = figure.take
    if loop.stop < take.frames:
        window = take.pick(slice(loop.start, None))
    else:
        window = laps_of(take, loop, figure.carriers, np.arange(loop.period + 1))
    residuals = residual_degrees(window)
    if always_close or residuals.max() > _SEAMLESS_DEGREES:
        return _close(figure, window, loop.start, loop.travel)
    return Cycle(window.pick(slice(loop.period)), Loop(0, loop.period, loop.travel), loop.start, residuals, True)


def cut_cycle(figure: Figure, frames: Window, *, travels: bool) -> Cycle:
    """A window as a cycle. One that travels is made to go straight, and any other to end where it began."""
    start, stop = frames
    window = figure.take.pick(slice(start, stop + 1))
    if not travels:
        return _close(figure, window, start, np.zeros(3))
    window = straightened(window, figure.carriers, figure.hips_world[0][start : stop + 1], _turn_over(figure, frames))
    first, last = window.pick(np.array([0, -1])).world([figure.hips])[0][:, 0]
    travel = (last - first) * (1.0 if abs(last[1] - first[1]) > _CLIMBS * figure.size_cm else HORIZONTAL)
    return _close(figure, window, start, travel * (length(travel) > _TRAVELS * figure.size_cm))


def _turn_over(figure: Figure, frames: Window) -> float:
    """The change of heading from one frame to another, the short way round."""
    first, last = headings(figure)[np.subtract(frames, figure.first_frame)]
    return math.remainder(last - first, math.tau)


def feet_of_cycle(cycle: Cycle, source: Feet) -> Feet:
    """The cycle's feet, down in the frames in which the source's were, on ground that keeps its depicted speed."""
    rig, frames = source.footing.rig, slice(cycle.source_start, cycle.source_start + cycle.loop.period)
    motion = observe_as(cycle.take, Footing(rig, (), np.zeros((cycle.loop.period, 3)), 0, cycle.loop))
    footing = _footing_as(motion, source.down[:, frames], source)
    return Feet(motion, replace(footing, ground_velocity=true_ground_velocity(motion, footing)))


def with_plants_of(feet: Feet, source: Feet) -> Feet:
    """The feet of a take that has gained frames before its last, down when they are in the source."""
    gained = feet.motion.take.frames - source.motion.take.frames
    down = np.insert(source.down, [-1] * gained, source.down[:, -2:].all(axis=1, keepdims=True), axis=1)
    return Feet(feet.motion, _footing_as(feet.motion, down, source))


def _footing_as(motion: LegMotion, down: Bools, source: Feet) -> Footing:
    """With contacts where (legs, frames) `down` says, on the source's kind of ground."""
    given = {
        leg.name: [Contact(leg.name, *plant) for plant in Runs.of(frames)]
        for leg, frames in zip(source.footing.rig.legs, down, strict=True)
    }
    return detect_footing(motion, given, source.footing.in_place)


def _close(figure: Figure, window: Take, start: int, travel: Floats) -> Cycle:
    period = window.frames - 1
    take = closed(window, figure.carriers, travel).pick(slice(period))
    return Cycle(take, Loop(0, period, travel), start, residual_degrees(window))
