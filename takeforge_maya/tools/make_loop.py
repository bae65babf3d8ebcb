"""Loop: cut the best cycle from a take, and close its seam."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from takeforge_maya.analysis.contacts import detect_footing
from takeforge_maya.analysis.figure import Feet, Figure
from takeforge_maya.analysis.root_path import headings
from takeforge_maya.analysis.seams import Window, best_gait_window, best_idle_window
from takeforge_maya.analysis.strides import foot_events
from takeforge_maya.analysis.tracks import observe_as
from takeforge_maya.errors import OptionError, TakeError
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Floats, length, runs
from takeforge_maya.model.changes import moved_axes, turned_joints
from takeforge_maya.model.contact import Contact, Footing, Loop
from takeforge_maya.model.documents import DocumentLike
from takeforge_maya.model.note import Note
from takeforge_maya.model.report import Report, Result
from takeforge_maya.model.take import Take
from takeforge_maya.options import Options, option
from takeforge_maya.solve.carry import laps_of, shifted
from takeforge_maya.solve.lock import plant_feet
from takeforge_maya.solve.plan import LockSettings
from takeforge_maya.solve.seam import SHORTEST_CYCLE, closed, residual_degrees, straightened
from takeforge_maya.tools.feet import contacts_option, foot_option, in_place_option
from takeforge_maya.tools.figure import measure_result, read_figure
from takeforge_maya.tools.tool import Tool, as_function

_LOCOMOTION = 0.25  # leg lengths a second, from which a take is searched for a gait cycle
_CLIMBS = 0.1  # leg lengths a cycle: less is an uneven floor, and is closed like any other gap
_TRAVELS = 0.2  # leg lengths a cycle
_SEAMLESS_DEGREES = 0.1
_WIDE_SEAM_DEGREES = 8.0  # the mean over the moving bones, past which spreading it shows


@dataclass(frozen=True)
class LoopOptions(Options):
    window: str = option(
        "auto",
        "What to loop: a gait cycle, the stretch with the least seam, or the whole take.",
        short="win",
        choices=("auto", "cycle", "idle", "whole"),
    )
    closing_key: bool = option(False, "End on a copy of the first frame, for players that want one.", short="ck")
    start_on: str = option(
        "any", "Begin as this foot lands, to phase a set alike.", short="so", choices=("any", "left", "right")
    )
    cycles: int = option(1, "How many gait cycles to cut.", short="cy", low=1, high=100)
    min_length_s: float = option(
        2.0, "The shortest idle loop.", short="mnl", flag="min-length", unit="s", low=0.1, high=600
    )
    max_length_s: float = option(
        10.0,
        "The longest idle loop, if over the shortest.",
        short="mxl",
        flag="max-length",
        unit="s",
        low=0.1,
        high=600,
    )
    frame_range: tuple[int | None, int | None] | None = option(
        None,
        "Use only frames A up to, but not including, B.",
        short="fr",
        kind="range",
        flag="range",
        unit="frames",
        low=0,
    )
    lock_feet: bool = option(True, "Hold the plants still after the seam is closed.", short="lk")
    contacts: DocumentLike | None = contacts_option()
    in_place: str = in_place_option()
    left_foot: str | None = foot_option("left")
    right_foot: str | None = foot_option("right")


def run(take: Take, options: LoopOptions) -> Result:
    """Make a clip that repeats without a pop, a doubled frame or a sliding foot."""
    figure = read_figure(take, options, needs_legs=options.window == "cycle" or options.start_on != "any")
    kind, (start, stop), notes = _choose_window(figure, options)
    window, travel = _cut(figure, kind, start, stop)
    residuals = residual_degrees(window)
    seamless = kind == "loop" and residuals.max() < _SEAMLESS_DEGREES
    loop = Loop(0, stop - start, travel)
    cycle = closed(window, figure.carriers, travel, every_kink=not seamless).pick(slice(loop.period))
    moving = turned_joints(window.rotations[0], window.rotations)
    take.require_editable(np.flatnonzero(moving | moved_axes(window.translations[0], window.translations).any(axis=1)))
    phase = 0
    if figure.feet:
        feet = _feet_of_cycle(figure.feet, cycle, loop, start)
        if options.lock_feet and not seamless:
            cycle, lock_notes = plant_feet(feet.motion, feet.footing, LockSettings())
            notes += lock_notes
        phase = _landing(feet, options.start_on, notes)
    made = laps_of(cycle, loop, figure.carriers, phase + np.arange(loop.period + options.closing_key))
    begins = made.pick(slice(1)).world([figure.hips])[0][0, 0]
    if kind != "loop" or phase:
        back = figure.hips_world[0][figure.first_frame] - begins
        made = shifted(made, figure.carriers, _back_to_the_start(back, travel, phase / loop.period, kind))
    facts = {
        "window": "whole" if kind == "loop" else kind,
        "source_frames": [start, stop],
        "phase_frames": phase,
        "period_s": loop.period / take.fps,
        "closing_key": options.closing_key,
        "travel_cm": round(float(length(travel)), 3),
        **_residual_facts(take, residuals, np.flatnonzero(moving).tolist(), notes),
    }
    after = measure_result(figure, made, figure.feet.footing.in_place if figure.feet else None)
    return Result(made, Report("make_loop", figure.measures, after, facts, tuple(notes)))


def _back_to_the_start(back: Floats, travel: Floats, phase: float, kind: str) -> Floats:
    return -phase * travel if kind == "loop" else back * HORIZONTAL - phase * travel * UP


def _choose_window(figure: Figure, options: LoopOptions) -> tuple[str, Window, list[Note]]:
    """What kind of window it is ("loop" for a take that already loops), and its ends."""
    take, feet, kind = figure.take, figure.feet, options.window
    start, stop = options.frame_range or (None, None)
    frames = max(start or 0, figure.first_frame), min(take.frames, stop or take.frames)
    if frames[1] - frames[0] <= SHORTEST_CYCLE:
        raise (OptionError if options.frame_range else TakeError)(
            f"{take.title}: a loop needs at least {SHORTEST_CYCLE + 1} frames of motion, within 0 to {take.frames - 1}."
        )
    if figure.loop and kind in ("auto", "whole") and frames == (figure.first_frame, take.frames):
        return "loop", (figure.loop.start, figure.loop.stop), []
    if kind == "auto":
        walks = feet and feet.measures.depicted_speed_cm_s > _LOCOMOTION * figure.size_cm
        kind = "cycle" if walks else "idle"
    found = None
    if kind == "cycle" and feet:
        found = best_gait_window(figure, feet, frames, options.cycles)
    elif kind == "idle":
        shortest = max(SHORTEST_CYCLE, math.ceil(options.min_length_s * take.fps - 1e-6))
        longest = round(options.max_length_s * take.fps)
        found = best_idle_window(figure, frames, shortest, longest if longest > shortest else 2 * shortest)
    if found:
        return kind, found, []
    if kind == "cycle":
        raise TakeError(
            f"{take.title}: no stretch was found in which every foot lands and lifts {options.cycles} time(s). "
            "Use a longer take, correct the contacts, or loop all of it with --window whole."
        )
    notes = [Note("short-take", "The take is shorter than Min Length, so all of it was looped.")] * (kind == "idle")
    return "whole", (frames[0], frames[1] - 1), notes


def _cut(figure: Figure, kind: str, start: int, stop: int) -> tuple[Take, Floats]:
    """The frames from start to stop inclusive, going straight; and the travel that a cycle is to keep."""
    take = figure.take
    if figure.loop and kind == "loop":
        lacks_key = figure.loop.stop == take.frames
        whole = laps_of(take, figure.loop, figure.carriers, np.arange(stop - start + 1)) if lacks_key else None
        return whole or take.pick(slice(start, stop + 1)), figure.loop.travel
    heading = headings(figure)[[start - figure.first_frame, stop - figure.first_frame]]
    turn = math.remainder(heading[1] - heading[0], math.tau)
    window = take.pick(slice(start, stop + 1))
    if kind != "idle":
        window = straightened(window, figure.carriers, figure.hips_world[0][start : stop + 1], turn)
    first, last = window.pick(np.array([0, -1])).world([figure.hips])[0][:, 0]
    travel = last - first
    if kind == "idle" or length(travel) < _TRAVELS * figure.size_cm:
        return window, np.zeros(3)
    return window, travel if abs(travel[1]) > _CLIMBS * figure.size_cm else travel * HORIZONTAL


def _feet_of_cycle(source: Feet, cycle: Take, loop: Loop, start: int) -> Feet:
    """The cycle's feet, down in the frames in which the source's were."""
    rig = source.footing.rig
    motion = observe_as(cycle, Footing(rig, (), np.zeros((cycle.frames, 3)), 0, loop))
    given = {
        leg.name: [Contact(leg.name, *plant) for plant in runs(down[start : start + loop.period])]
        for leg, down in zip(rig.legs, source.down, strict=True)
    }
    return Feet(motion, detect_footing(motion, given, source.footing.in_place))


def _landing(feet: Feet, side: str, notes: list[Note]) -> int:
    """The first frame at which a foot of this side lands."""
    if side == "any":
        return 0
    for index, leg in enumerate(feet.footing.rig.legs):
        if leg.side == side and len(landings := foot_events(feet, index)[0]):
            return int(landings[0])
    notes.append(Note("no-landing", f"The {side} foot never lands in the loop, so it was not re-phased."))
    return 0


def _residual_facts(take: Take, residuals: Floats, moving: list[int], notes: list[Note]) -> dict[str, Any]:
    mean = float(residuals[moving].mean()) if moving else 0.0
    if mean > _WIDE_SEAM_DEGREES:
        message = (
            f"The ends were {mean:.0f} degrees a bone apart, so closing them changes the motion. Try another Range."
        )
        notes.append(Note("wide-seam", message, value=mean))
    return {
        "mean_residual_degrees": round(mean, 3),
        "max_residual_degrees": round(float(residuals.max()), 3),
        "residual_degrees": {take.skeleton.label(joint): round(float(residuals[joint]), 3) for joint in moving},
    }


make_loop = as_function("make_loop", LoopOptions, run)

TOOL = Tool(
    name="make_loop",
    command="loop",
    maya_command="takeForgeLoop",
    title="Loop",
    summary="Cut the best cycle from a take, and close its seam.",
    options=LoopOptions,
    run=run,
    suffix=lambda _: "_Loop",
)
