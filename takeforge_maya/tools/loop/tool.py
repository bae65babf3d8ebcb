"""Loop: cut the best cycle from a take, and close its seam."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.errors import TakeError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, length
from takeforge_maya.model.diff import moving_joints
from takeforge_maya.model.loop import Loop
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion
from takeforge_maya.motion.result import Result, result_of
from takeforge_maya.motion.strides import foot_events
from takeforge_maya.options import Options, option
from takeforge_maya.posing.carry import laps_of, moved_by_laps, shifted, with_leading_frames, with_others_from
from takeforge_maya.tools.base import Tool, as_function
from takeforge_maya.tools.loop.close import SHORTEST_CYCLE, without_jump
from takeforge_maya.tools.loop.cycle import (
    SEAMLESS_CM,
    Cycle,
    cut_cycle,
    motion_of_cycle,
    own_cycle,
    planted_cycle,
    with_plants_of,
)
from takeforge_maya.tools.loop.search import Jump, best_gait_window, best_idle_window, closing_jump
from takeforge_maya.tools.shared_options import contacts_option, foot_option, in_place_option, read_any_motion

_WIDE_SEAM_DEGREES = 8.0  # the mean over the moving bones, past which spreading it shows
_NEARLY_MEETS = 0.3  # the widest gap between the ends, over the widest swing of any joint between them

_ALL_OF_IT = Note("whole-take", "The take is too short to choose a window from, so all of it was looped.")
_OTHERS_CUT = Note("other-characters", "Only the named character loops. The others were just cut to the same frames.")
_NOT_PHASED = Note("not-phased", "Start On had no effect: that foot never lands in the loop.")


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


def _run(take: Take, options: LoopOptions, earlier: Motion | None = None) -> Result:
    """Make a clip that repeats without a pop, a doubled frame or a sliding foot."""
    needs_legs = options.window == "cycle" or options.cycles > 1 or options.start_on != "any"
    motion = read_any_motion(take, options, earlier, needs_legs=needs_legs, moves_root=True)
    if not motion.carriers.others:
        return _looped(motion, options)
    others_still = with_others_from(motion, take, np.full(take.frames, motion.first_frame))
    result = _looped(read_any_motion(others_still, options, motion), options)
    start = result.report.facts["source_frames"][0] + result.report.facts["phase_frames"]
    made = with_others_from(motion, result.take, start + np.arange(result.take.frames))
    return Result(made, replace(result.report, warnings=(*result.report.warnings, _OTHERS_CUT)), motion=result.motion)


def _looped(motion: Motion, options: LoopOptions) -> Result:
    take = motion.take
    frames = _frames(motion, options)
    take.require_editable(moving_joints(take.rotations, take.translations))
    is_whole = frames == (motion.first_frame, take.frames)
    as_it_is = options.window == "whole" or (options.window == "auto" and options.cycles == 1)
    if is_whole and (jump := closing_jump(motion)):
        return _mended_loop(motion, jump, replace(options, window="whole") if as_it_is else options)
    return _loop_within(motion, options, frames, as_it_is)


def _mended_loop(motion: Motion, jump: Jump, options: LoopOptions) -> Result:
    take = motion.take
    mended = motion.afresh(without_jump(take, jump, motion.first_frame))
    if options.contacts is not None:
        mended = with_plants_of(mended, motion)
    result = _loop_within(mended, options, (mended.first_frame, mended.take.frames), options.window == "whole")
    added = mended.take.frames - take.frames
    remedy = f"{added} frame(s) were put in to cover it" if added else "that key was replaced"
    message = f"{take.skeleton.label(jump.joint)} jumped by {jump.distance_cm:.1f} cm into the last key, so {remedy}."
    warnings = (Note("jump-mended", message, None, take.frames - 1, jump.distance_cm), *result.report.warnings)
    return replace(result, report=replace(result.report, before=motion.measures, warnings=warnings))


def _loop_within(motion: Motion, options: LoopOptions, frames: tuple[int, int], as_it_is: bool) -> Result:
    """`as_it_is` says that a take which loops already is not to be searched."""
    take = motion.take
    moving = moving_joints(take.rotations, take.translations)
    loop = motion.loop if frames == (motion.first_frame, take.frames) else None
    if loop and loop.lap.yaw and as_it_is:
        return _turning_loop(motion, loop, options)
    if loop and as_it_is:
        kind, cycle, notes = "whole", own_cycle(motion, loop, always_close=options.window == "whole"), list[Note]()
        if abs(gap := float(loop.lap.travel[1] - cycle.loop.lap.travel[1])) > SEAMLESS_CM:
            message = f"The hips ended {abs(gap):.1f} cm {'higher' if gap > 0 else 'lower'}, and that was evened out."
            notes.append(Note("jump-mended", message, None, take.frames - 1, abs(gap)))
    else:
        if loop and loop.stop == take.frames:  # the search must see the frame that closes the last cycle
            keyed = with_leading_frames(motion, laps_of(take, loop, motion.carriers.own, np.arange(loop.period + 1)))
            lapped = motion.afresh(keyed)
            motion, frames = with_plants_of(lapped, motion) if motion.given else lapped, (frames[0], keyed.frames)
        kind, cycle, notes = _best_cycle(motion, options, frames)
    made, cycled = cycle.take, motion_of_cycle(cycle, motion)
    if motion.character.legs and options.lock_feet and not cycle.untouched:
        made, lock_notes = planted_cycle(cycled, cycle, motion)
        notes += lock_notes
    # The landing to start on is the one that the finished cycle shows, as it will to Sync Markers.
    finished = cycled if motion.given else Motion(made, cycled.character, cycled.timeline, {}, cycled.in_place)
    phase, phase_notes = _phase(finished, options.start_on, cycle.loop.period)
    notes += phase_notes
    made = _played(motion, replace(cycle, take=made), phase, options.closing_key)
    facts = _facts(take, kind, cycle, phase, moving)
    if (mean := facts["mean_residual_degrees"]) > _WIDE_SEAM_DEGREES:
        message = f"The ends were {mean:.0f} degrees a bone apart, so closing them shows. Try another Range."
        notes.append(Note("wide-seam", message, value=mean))
    return result_of("make_loop", motion, cycled.afresh(made), facts, notes)


def _played(motion: Motion, cycle: Cycle, phase: int, closing_key: bool) -> Take:
    """One lap, from `phase` frames into the cycle, setting out from where the take did."""
    loop, hips = cycle.loop, motion.hips_world[0]
    lap = laps_of(cycle.take, loop, motion.carriers.own, phase + np.arange(loop.period + closing_key))
    back = (hips[motion.first_frame] - hips[cycle.source_start]) * (1.0 if loop.lap.travel[1] else HORIZONTAL)
    lap = moved_by_laps(lap, loop, motion.carriers.own, np.full(lap.frames, -phase / loop.period))
    return shifted(lap, motion.carriers.own, back)


def _frames(motion: Motion, options: LoopOptions) -> tuple[int, int]:
    """The half-open range to search."""
    take, (start, stop) = motion.take, options.frame_range or (None, None)
    frames = max(start or 0, motion.first_frame), min(take.frames, take.frames if stop is None else stop)
    if frames[1] - frames[0] <= SHORTEST_CYCLE:
        raise TakeError(
            f"{take.title}: a loop needs at least {SHORTEST_CYCLE + 1} frames of motion, and the take has frames 0 to "
            f"{take.frames - 1}. Use a longer take or Range."
        )
    return frames


def _best_cycle(motion: Motion, options: LoopOptions, frames: tuple[int, int]) -> tuple[str, Cycle, list[Note]]:
    """The kind of window that was taken, its cycle, and a note if that kind is a second choice."""
    take, has_legs, kind = motion.take, bool(motion.character.legs), options.window
    if kind == "auto":
        kind = "cycle" if motion.goes_along or options.cycles > 1 else "idle"
    found = None
    if kind == "cycle" and has_legs:
        found = best_gait_window(motion, frames, options.cycles)
    elif kind == "idle":
        shortest = max(SHORTEST_CYCLE, math.ceil(options.min_length_s * take.fps - 1e-6))
        longest = round(options.max_length_s * take.fps)
        found = best_idle_window(motion, frames, shortest, longest if longest >= shortest else 2 * shortest)
    all_of_it = frames[0], frames[1] - 1
    cycle = cut_cycle(motion, found or all_of_it, travels=kind == "cycle" or not found)
    # A take of about one cycle leaves no room to search. Two thirds of a stride can hold every landing and lift-off
    # too, so only ends that nearly meet prove it whole.
    if kind == "cycle" and found in (None, all_of_it):
        swing = quaternions.angle_between(take.rotations[frames[0]], take.rotations[slice(*frames)]).max()
        if (options.cycles > 1 and not found) or cycle.residuals.max() > _NEARLY_MEETS * math.degrees(swing):
            raise TakeError(
                f"{take.title}: no stretch holds {options.cycles} whole gait cycle(s), with a step by every foot. "
                "Use a longer take, correct its contacts, or choose another Window (--window idle or whole)."
            )
    return (kind, cycle, []) if found or kind == "whole" else ("whole", cycle, [_ALL_OF_IT])


def _turning_loop(motion: Motion, loop: Loop, options: LoopOptions) -> Result:
    """It repeats under root motion as it is, and straightening it would undo its purpose."""
    take, turn = motion.take, math.degrees(loop.lap.yaw)
    two_laps = laps_of(take, loop, motion.carriers.own, np.arange(2 * loop.period))  # so a landing on the seam is seen
    phase, notes = _phase(motion.afresh(two_laps), options.start_on, loop.period)
    cycle = Cycle(two_laps, replace(loop, start=0, stop=loop.period), loop.start, np.zeros(1))
    made = _played(motion, cycle, phase, options.closing_key)
    message = f"The take already loops, turning {turn:.0f} degrees. The turn was kept."
    warnings = (Note("turning-loop", message, value=turn), *notes)
    chord = np.diff(two_laps.world([motion.character.pelvis])[0][[0, loop.period], 0], axis=0)[0]
    facts = _facts(take, "whole", cycle, phase, []) | {"travel_cm": round(float(length(chord)), 3)}
    return result_of("make_loop", motion, motion.afresh(made), facts, warnings)


def _phase(motion: Motion, side: str, period: int) -> tuple[int, list[Note]]:
    """How far into the cycle a foot of this side first lands; 0, with a note, if none does."""
    if not motion.character.legs or side == "any":
        return 0, []
    legs = (index for index, leg in enumerate(motion.character.legs) if leg.side == side)
    landing = next((int(frame) for leg in legs for frame in foot_events(motion, leg)[0]), None)
    return (0, [_NOT_PHASED]) if landing is None else (landing % period, [])


def _facts(take: Take, kind: str, cycle: Cycle, phase: int, moving: list[int]) -> dict[str, Any]:
    residuals = cycle.residuals.round(3).tolist()
    return {
        "window": kind,
        "source_frames": [cycle.source_start, cycle.source_start + cycle.loop.period],
        "phase_frames": phase,
        "period_s": round(cycle.loop.period / take.fps, 6),
        "travel_cm": round(float(length(cycle.loop.lap.travel)), 3),
        "mean_residual_degrees": round(sum(residuals) / max(len(moving), 1), 3),
        "max_residual_degrees": max(residuals),
        "residual_degrees": {take.skeleton.label(joint): residuals[joint] for joint in moving},
    }


make_loop = as_function("make_loop", LoopOptions, _run)

LOOP = Tool(
    name="make_loop",
    command="loop",
    maya_command="takeForgeLoop",
    title="Loop",
    summary="Cut the best cycle from a take, and close its seam.",
    options=LoopOptions,
    run=_run,
    suffix=lambda _: "_Loop",
    changes_timing=True,
    cuts_to_range=True,
)
