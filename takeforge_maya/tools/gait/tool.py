"""Generate Gait: any legged skeleton walks along a path, with no capture."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from takeforge_maya.anatomy.detect import character_of
from takeforge_maya.contacts.detect import Detection
from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.documents.contacts import contacts_document
from takeforge_maya.documents.footholds import footholds_document, read_footholds
from takeforge_maya.documents.path import read_path
from takeforge_maya.errors import OptionError, did_you_mean
from takeforge_maya.model.ground import Floor
from takeforge_maya.model.mesh import MeshLike
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion
from takeforge_maya.motion.result import Result, result_of
from takeforge_maya.options import Options, option
from takeforge_maya.posing.buffer import PoseBuffer, move_joint
from takeforge_maya.tools.base import Tool, as_function
from takeforge_maya.tools.gait.build import Build, build_of
from takeforge_maya.tools.gait.feet import SwingShape
from takeforge_maya.tools.gait.game_joints import drive_helpers
from takeforge_maya.tools.gait.generate import Walked, generate
from takeforge_maya.tools.gait.presets import GAITS, Gait, Wish, gait_for
from takeforge_maya.tools.gait.route import Route
from takeforge_maya.tools.gait.schedule import Schedule
from takeforge_maya.tools.ground_options import (
    ground_option,
    ground_unit_option,
    ground_up_option,
    require_ground_for_its_options,
)
from takeforge_maya.tools.shared_options import doubt_unit
from takeforge_maya.tools.terrain.tool import put_on_ground

MAX_SECONDS = 3600.0
MAX_CHANGES = 500

_USUAL_SECONDS = 4.0
_FEWEST_FRAMES, _MOST_FRAMES = 4, 1500  # to a period
_STAND = "stand"
_CHANGE = re.compile(r"(?P<time>\d*\.?\d+)(?::(?P<gait>[a-z]+))?(?::(?P<speed>\d*\.?\d+))?")


def _spline_option(name: str, short: str, effect: str) -> Any:
    return option(0.0, f"The swing spline's {name}: {effect}.", short=short, low=-1, high=1)


@dataclass(frozen=True)
class GaitOptions(Options):
    gait: str = option("walk", "The order and timing of the footfalls.", short="g", choices=GAITS)
    speed: float | None = option(
        None,
        "Over the ground. By default, the gait's usual speed at this size.",
        short="sp",
        kind="float",
        unit="cm/s",
        low=0,
        high=1e6,
    )
    seconds: float | None = option(
        None,
        "The take's length. By default 4, or as long as the path takes.",
        short="sec",
        kind="float",
        unit="s",
        low=0,
        high=MAX_SECONDS,
    )
    fps: float | None = option(
        None, "The take's rate. By default, the rig's.", short="fps", kind="float", low=1, high=1000
    )
    path: DocumentLike | None = option(
        None, "A path file to follow, in place of a straight line.", short="p", kind="file"
    )
    heading: float | None = option(
        None,
        "The straight line's direction, from +Z towards +X. By default, the way the rig faces.",
        short="hd",
        kind="float",
        unit="degrees",
    )
    cycle: bool = option(False, "Make one exact loop, with a closing key.", short="cy")
    from_stand: bool = option(False, "Start from a stand, not in full stride.", short="fs")
    to_stand: bool = option(False, "Come to a stand by the end.", short="ts")
    changes: str | None = option(
        None,
        "Changes on the way, as seconds:gait:speed. For example 2:run:350,5:250,8:stand.",
        short="chg",
        kind="text",
    )
    phases: tuple[float, ...] | None = option(
        None,
        "When each leg lands, as shares of the period, in the order of the rig's legs.",
        short="ph",
        kind="numbers",
        low=0,
        high=1,
    )
    duty: float | None = option(
        None, "The share of the period for which a foot is down.", short="du", kind="float", low=0.1, high=0.9
    )
    period: float | None = option(
        None,
        "The time of one stride. By default it follows from speed and size.",
        short="per",
        kind="float",
        unit="s",
        low=0.01,
        high=60,
    )
    step_height: float = option(
        1.0, "How high the feet lift, as a multiple of the usual.", short="sh", low=0.25, high=3
    )
    tension: float = _spline_option("tension", "ten", "over 0 is tighter at its keys")
    continuity: float = _spline_option("continuity", "cnt", "away from 0 it has corners")
    bias: float = _spline_option("bias", "bi", "over 0 it carries on past its keys")
    footholds: DocumentLike | None = option(
        None, "A footholds file, saved with the same options and then edited.", short="fh", kind="file"
    )
    root_motion: bool = option(True, "Carry the rig's root bone, if it has one, along with the body.", short="rm")
    ground: MeshLike | None = ground_option("A set to walk over, in place of a level floor")
    ground_unit: str | None = ground_unit_option()
    ground_up: str | None = ground_up_option()


def _run(take: Take, options: GaitOptions, earlier: Motion | None = None) -> Result:
    """A new take in which the skeleton walks, runs or gallops. Of the take that goes in, only the skeleton is used."""
    _require_consistent(options)
    require_ground_for_its_options(options)
    take = replace(take, skeleton=take.skeleton.for_new_clip())
    build, fps = build_of(take, character_of(take), options.root_motion), options.fps or take.fps
    wish = Wish(0.0, options.gait, options.speed, options.phases, options.duty, options.period)
    first = gait_for(wish, build)
    if options.cycle:
        first = replace(first, period_s=_whole_frames(first, build, fps) / fps)
    changes = _changes(options.changes or "", wish)
    later = [(change.time_s, gait_for(change, build)) for change in changes]
    _require_rate(take, fps, [first, *(gait for _, gait in later)])
    route = _route(build, options)
    schedule, seconds = _timed(Schedule.of(first, later, options.from_stand), route, options)
    if seconds > MAX_SECONDS:
        raise OptionError(f"{take.title}: that takes {seconds:,.0f} s, past the limit of {MAX_SECONDS:g}. Set Seconds.")
    legs = [limb.leg.name for limb in build.limbs]
    given = {} if options.footholds is None else read_footholds(options.footholds, legs)
    shape = SwingShape(options.step_height, options.tension, options.continuity, options.bias)
    walked = generate(build, route, schedule, round(seconds * fps) + 1, fps, shape, given)
    made = _closed(walked.take, build, route, walked.distance_cm) if options.cycle else walked.take
    poses = PoseBuffer(made, build.character, walked.contacts.timeline)
    drive_helpers(poses, build)
    made = replace(poses.to_take(), name=f"{options.gait}_Gait", start_s=0.0)
    motion = Motion(made, build.character, walked.contacts.timeline, known=Detection(walked.contacts, Floor()))
    facts = _facts(options.gait, first, legs, walked)
    documents = {
        "footholds": footholds_document(walked.footholds),
        "contacts": contacts_document(build.character, walked.contacts),
    }
    notes = (*doubt_unit(options.speed), *_too_late(changes, seconds))
    if options.ground is not None:
        motion, facts["terrain"], on_the_way = put_on_ground(motion, options)
        notes += tuple(on_the_way)
    return result_of("generate_gait", None, motion, facts, notes, documents)


def _require_consistent(options: GaitOptions) -> None:
    if options.path is not None and options.heading is not None:
        raise OptionError("Give a Path or a Heading, not both: a path has directions of its own.")
    uneven = options.path, options.changes, options.footholds, options.from_stand, options.to_stand, options.ground
    if options.cycle and any(uneven):
        raise OptionError(
            "A Cycle is one steady stride on a line: it takes no path, changes, footholds, stands or ground."
        )


def _changes(text: str, wish: Wish) -> list[Wish]:
    """A change that names no gait keeps the one in force, with any phases and duty of the user's own."""
    wishes = [wish]
    for item in re.sub(r"\s*:\s*", ":", text.lower()).replace(",", " ").replace(";", " ").split():
        match = _CHANGE.fullmatch(item)
        if not match or not (match["gait"] or match["speed"]) or (match["gait"] == _STAND and match["speed"]):
            raise OptionError(
                f"Changes: '{item}' must be seconds:gait:speed, seconds:gait, seconds:speed or seconds:stand."
            )
        time_s, gait, speed = float(match["time"]), match["gait"], match["speed"] and float(match["speed"])
        if gait not in (None, _STAND, *GAITS):
            raise OptionError(f"Changes: there is no gait '{gait}'.{did_you_mean(gait, (_STAND, *GAITS))}")
        if not wishes[-1].time_s <= time_s <= MAX_SECONDS or len(wishes) > MAX_CHANGES:
            raise OptionError(
                f"Changes must be at most {MAX_CHANGES}, in order, within {MAX_SECONDS:g} s: '{item}' is not."
            )
        if gait in (None, _STAND):
            wishes.append(replace(wishes[-1], time_s=time_s, speed_cm_s=0.0 if gait else float(speed)))
        else:
            wishes.append(Wish(time_s, gait, None if speed is None else float(speed)))
    return wishes[1:]


def _too_late(changes: list[Wish], seconds: float) -> tuple[Note, ...]:
    late = [change.time_s for change in changes if change.time_s >= seconds]
    if not late:
        return ()
    message = f"The take ends at {seconds:.1f} s, before the change at {late[0]:g} s. Raise Seconds to see it."
    return (Note("change-after-end", message, value=late[0]),)


def _whole_frames(gait: Gait, build: Build, fps: float) -> int:
    """The period in frames: the nearest number that does not overstretch the stroke."""
    frames = round(gait.period_s * fps)
    return max(1, frames - (gait.stroke_cm * frames / (gait.period_s * fps) > build.longest_stroke_cm))


def _require_rate(take: Take, fps: float, gaits: list[Gait]) -> None:
    for period_s in (gait.period_s for gait in gaits):
        if not _FEWEST_FRAMES <= round(period_s * fps, 6) <= _MOST_FRAMES:
            raise OptionError(
                f"{take.title}: at {fps:g} fps a stride of {period_s:.2f} s is outside the limits of {_FEWEST_FRAMES} "
                f"to {_MOST_FRAMES} frames. Set Fps from {math.ceil(_FEWEST_FRAMES / period_s)} to "
                f"{math.floor(_MOST_FRAMES / period_s)}."
            )


def _route(build: Build, options: GaitOptions) -> Route:
    if options.path is not None:
        return Route.through(read_path(options.path))
    return Route.straight(build.origin, build.heading if options.heading is None else math.radians(options.heading))


def _timed(schedule: Schedule, route: Route, options: GaitOptions) -> tuple[Schedule, float]:
    """The schedule with its final stop, if there is one, and the take's length."""
    last = schedule.last.gait
    if options.cycle:
        return schedule, last.period_s
    stopping = options.to_stand and last.speed_cm_s > 0
    if options.seconds is None and options.path is not None and last.speed_cm_s > 0:
        seconds = schedule.time_to_cover(route.length_cm, stopping)
        if not stopping:
            return schedule, seconds
        if (least_cm := schedule.shortest_stop_cm) > route.length_cm:
            raise OptionError(
                f"The path is {route.length_cm:.0f} cm long, under the limit of {math.ceil(least_cm)} cm that it takes "
                "to come to a stand from this speed. Lengthen it, or lower the speed."
            )
        schedule = schedule.stopping_at(seconds)
        return schedule, schedule.settled_s
    stop_s = stopping * schedule.stopping_at(0.0).settled_s
    seconds = max(_USUAL_SECONDS, schedule.settled_s) + stop_s if options.seconds is None else options.seconds
    if not stopping:
        return schedule, seconds
    if seconds < (least_s := schedule.last.time_s + stop_s):
        raise OptionError(f"To come to a stand, this take needs at least {least_s + 0.05:.1f} s. Raise Seconds.")
    return schedule.stopping_at(seconds - stop_s), seconds


def _closed(take: Take, build: Build, route: Route, stride_cm: float) -> Take:
    """The take with its last frame exactly its first, one stride on. They already agree to a few microns."""
    offsets = np.zeros((take.frames, 3))
    offsets[-1:] = np.diff(route.places(np.array([0.0, stride_cm])), axis=0)
    carrier = build.character.root if build.root_bone is None else build.root_bone
    return move_joint(take.pick(np.append(np.arange(take.frames - 1), 0)), carrier, offsets)


def _facts(name: str, gait: Gait, legs: list[str], walked: Walked) -> dict[str, Any]:
    figures = {
        "speed_cm_s": gait.speed_cm_s,
        "period_s": gait.period_s,
        "duty": gait.duty,
        "stroke_cm": gait.stroke_cm,
        "flight_share": walked.flight_share,
        "distance_cm": walked.distance_cm,
    }
    phases = dict(zip(legs, np.round(gait.phases, 6).tolist(), strict=True))
    return {"gait": name, **{key: round(value, 6) for key, value in figures.items()}, "phases": phases}


generate_gait = as_function("generate_gait", GaitOptions, _run)

GAIT = Tool(
    name="generate_gait",
    command="gait",
    maya_command="takeForgeGait",
    title="Gait",
    summary="Walk, run or gallop any legged skeleton along a path.",
    options=GaitOptions,
    run=_run,
    suffix=lambda _: "_Gait",
    changes_timing=True,
    documents=("footholds", "contacts"),
)
