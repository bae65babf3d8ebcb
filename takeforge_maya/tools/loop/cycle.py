"""From a window of a take to one closed cycle, with its feet planted across the seam."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from takeforge_maya.contacts.detect import Detection
from takeforge_maya.contacts.floor import TRUST_IN_HEIGHT
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Bools, Floats, floats, length
from takeforge_maya.maths.filters import fit_curve
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.contact import Contact, is_down
from takeforge_maya.model.loop import Lap, Loop
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.model.timeline import Timeline
from takeforge_maya.motion.motion import Motion
from takeforge_maya.planting.lock import plant_feet
from takeforge_maya.planting.settings import LockSettings
from takeforge_maya.posing.buffer import PoseBuffer
from takeforge_maya.posing.carry import laps_of
from takeforge_maya.tools.loop.close import closed, residual_degrees, straightened
from takeforge_maya.tools.loop.search import Window

SEAMLESS_CM = 0.5  # a smaller gap in height is left

_SEAMLESS_DEGREES = 0.1
_ASTRAY_LEGS = 0.01  # plants that are further from their old heights, on average, are put back one by one
_LIFT_S = 0.06  # the body follows the plants' heights from step to step, but not from frame to frame
_TRAVELS = 0.2  # leg lengths a cycle: less is wander, and is closed like any other gap


@dataclass(frozen=True, eq=False)
class Cycle:
    take: Take  # without a closing key
    loop: Loop
    source_start: int
    residuals: Floats  # (joints,): the degrees that closing it has spread
    untouched: bool = False


def own_cycle(motion: Motion, loop: Loop, *, always_close: bool) -> Cycle:
    """The cycle of a take that already loops. If its ends meet exactly, a kink there is as likely a heel strike."""
    take = motion.take
    if loop.stop < take.frames:
        window = take.pick(slice(loop.start, None))
    else:
        window = laps_of(take, loop, motion.carriers.own, np.arange(loop.period + 1))
    residuals = residual_degrees(window)
    travel = _without_gap_in_height(motion, loop.lap.travel)
    if always_close or residuals.max() > _SEAMLESS_DEGREES or length(loop.lap.travel - travel) > SEAMLESS_CM:
        return _close(motion, window, loop.start, travel)
    return Cycle(window.pick(slice(loop.period)), Loop(0, loop.period, loop.lap), loop.start, residuals, True)


def cut_cycle(motion: Motion, frames: Window, *, travels: bool) -> Cycle:
    """A window as a cycle. One that travels is made to go straight, and any other to end where it began."""
    start, stop = frames
    window = motion.take.pick(slice(start, stop + 1))
    if not travels:
        return _close(motion, window, start, np.zeros(3))
    window = straightened(
        window, motion.carriers.own, motion.hips_world[0][start : stop + 1], _turn_over(motion, frames)
    )
    first, last = window.pick(np.array([0, -1])).world([motion.character.pelvis])[0][:, 0]
    travel = _without_gap_in_height(motion, last - first)
    return _close(motion, window, start, travel * (length(travel) > _TRAVELS * motion.character.size_cm))


def _without_gap_in_height(motion: Motion, travel: Floats) -> Floats:
    return travel if motion.is_climb(travel[1]) else travel * HORIZONTAL


def _turn_over(motion: Motion, frames: Window) -> float:
    """The change of heading from one frame to another, the short way round."""
    first, last = motion.headings[np.subtract(frames, motion.first_frame)]
    return math.remainder(last - first, math.tau)


def motion_of_cycle(cycle: Cycle, source: Motion) -> Motion:
    """The cycle with its feet down when the source's were, on a floor that keeps the speed which they depict."""
    period = cycle.loop.period
    motion = Motion(cycle.take, source.character, Timeline(period, source.fps, 0, cycle.loop))
    motion = _down_in(motion, source.down[:, cycle.source_start : cycle.source_start + period], source)
    floor = replace(motion.floor, velocity=motion.ground_velocity) if motion.in_place else motion.floor
    return replace(motion, known=Detection(motion.contacts, floor))


def planted_cycle(motion: Motion, cycle: Cycle, source: Motion) -> tuple[Take, list[Note]]:
    """The cycle's take with its plants held, and back at the height from which closing the seam has moved them."""
    poses, timeline = PoseBuffer.of(motion), motion.timeline
    if not motion.contacts:
        return cycle.take, []
    rows = source.timeline.rows_of(cycle.source_start, cycle.source_start + cycle.loop.period)
    was = np.array([track.sole_heights[rows] for track in source.tracks])
    phases = np.array([motion.contacts.phases_by_frame(leg.name) for leg in motion.character.legs])
    down = is_down(phases)

    def sunk() -> Floats:
        return was - np.array([track.sole_heights[timeline.own] for track in poses.tracks])

    notes = plant_feet(poses, motion.contacts, motion.floor, LockSettings())
    poses.move_root(np.average(sunk(), weights=TRUST_IN_HEIGHT.take(phases) * down) * UP)
    if np.abs(sunk()[down]).mean() > _ASTRAY_LEGS * motion.character.size_cm:
        # The plants have not all moved alike, so the body rises and falls to suit each, and they are held again.
        lifts: Floats = (sunk() * down).sum(axis=0) / np.maximum(down.sum(axis=0), 1)
        weights = timeline.lay_out(floats(down.any(axis=0)))
        lift = fit_curve(timeline.lay_out(lifts), weights, stiffness=(_LIFT_S * motion.fps) ** 4)
        poses.move_root(np.outer(lift, UP))
        again = plant_feet(poses, motion.contacts, motion.floor, LockSettings())
        notes = notes or again
    return poses.to_take(), notes


def with_plants_of(motion: Motion, source: Motion) -> Motion:
    """A motion that has gained frames before its last, with its feet down when they are in the source."""
    gained = motion.take.frames - source.take.frames
    down = np.insert(source.down, [-1] * gained, source.down[:, -2:].all(axis=1, keepdims=True), axis=1)
    return _down_in(motion, down, source)


def _down_in(motion: Motion, down: Bools, source: Motion) -> Motion:
    """With contacts where (legs, frames) `down` says, on the source's kind of floor."""
    given = {
        leg.name: [Contact(leg.name, *plant) for plant in Runs.of(frames)]
        for leg, frames in zip(source.character.legs, down, strict=True)
    }
    return replace(motion, given=given, given_in_place=source.in_place)


def _close(motion: Motion, window: Take, start: int, travel: Floats) -> Cycle:
    period = window.frames - 1
    take = closed(window, motion.carriers.own, travel).pick(slice(period))
    return Cycle(take, Loop(0, period, Lap(travel)), start, residual_degrees(window))
