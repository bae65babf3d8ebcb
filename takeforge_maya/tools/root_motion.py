"""Root Motion: take travel out of a clip, put it back, or hand it to a root bone."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.errors import OptionError, TakeError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Floats, length, unit
from takeforge_maya.model.character import Character
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.model.units import axis_vector, turn_upright
from takeforge_maya.motion.motion import Motion
from takeforge_maya.motion.result import Result, result_of
from takeforge_maya.motion.root_path import RootPath, find_root_path
from takeforge_maya.options import Options, option
from takeforge_maya.posing.carry import placed_alone, shifted, yawed
from takeforge_maya.posing.root_bone import find_root_bone, with_root_bone, with_root_on_path
from takeforge_maya.tools.base import Tool, as_function
from takeforge_maya.tools.shared_options import (
    contacts_option,
    doubt_unit,
    foot_option,
    in_place_option,
    read_any_motion,
)

_SUFFIX_OF_MODE = {"in-place": "_InPlace", "travel": "_Travel", "extract": "_Root"}
_SPEED_TOLERANCE = 0.05  # a given speed further than this from the feet's own makes them slide visibly
_SPEED_KEPT = 0.02
_ON_THE_SPOT = 0.75  # leg lengths: how far the hips of an in-place take can swing


@dataclass(frozen=True)
class RootMotionOptions(Options):
    mode: str = option(
        "in-place",
        "Strip the travel, put it back into an in-place clip, or move it to a root bone.",
        short="m",
        choices=tuple(_SUFFIX_OF_MODE),
    )
    axes: str = option(
        "ground",
        "Which of the file's or scene's axes to strip or extract; ground is the two level ones.",
        short="ax",
        choices=("ground", "xyz", "x", "y", "z", "xy", "xz", "yz", "none"),
    )
    turn: str = option(
        "auto",
        "Whether to strip or extract the heading too. Auto extracts it, but leaves it in an in-place clip.",
        short="tu",
        choices=("auto", "yes", "no"),
    )
    keep_sway: bool = option(True, "Follow a smooth path. Off, follow the hips, zeroing their position.", short="ks")
    window_s: float | None = option(
        None,
        "The time over which the path is averaged, if not one stride.",
        short="win",
        kind="float",
        flag="window",
        unit="s",
        low=0,
        high=60,
    )
    centre: bool = option(True, "For in-place: stand over the origin, rather than where the take began.", short="ce")
    speed_cm_s: float | None = option(
        None,
        "For travel: the speed, if not that of the feet.",
        short="sp",
        kind="float",
        flag="speed",
        unit="cm/s",
        low=0,
        high=1e5,
    )
    direction_degrees: float | None = option(
        None,
        "For travel: the direction, as reports give it, if not that of the feet.",
        short="dir",
        kind="float",
        flag="direction",
        unit="degrees",
        low=-360,
        high=360,
    )
    root_name: str = option("root", "For extract: the name of the root bone, if one has to be added.", short="rn")
    contacts: DocumentLike | None = contacts_option()
    in_place: str = in_place_option()
    left_foot: str | None = foot_option("left")
    right_foot: str | None = foot_option("right")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.mode != "travel" and (self.speed_cm_s is not None or self.direction_degrees is not None):
            raise OptionError("Speed and Direction are for the travel mode. To change a clip's speed, use retime.")
        if not self.root_name.strip():
            raise OptionError("Root Name (root_name) must not be empty.")


def _run(take: Take, options: RootMotionOptions, earlier: Motion | None = None) -> Result:
    """Strip a take's travel, put travel into an in-place take, or move travel and heading to a root bone."""
    needs_legs = options.mode == "travel" and options.speed_cm_s is None
    motion = read_any_motion(take, options, earlier, needs_legs=needs_legs, moves_root=True)
    if options.mode == "travel" and options.in_place == "auto" and _steps_on_the_spot(motion):
        motion = replace(motion, given_in_place=True)
    mode = {"in-place": _in_place, "travel": _travel, "extract": _extract}[options.mode]
    take, character, facts, notes = mode(motion, options)
    made = Motion.of(take, character)
    if options.mode == "in-place":
        notes += _speed_change(motion, made)
    elif options.mode == "travel":
        notes += doubt_unit(options.speed_cm_s)
    return result_of("root_motion", motion, made, {"mode": options.mode, **facts}, notes)


_Made = tuple[Take, Character, dict[str, Any], list[Note]]


def _in_place(motion: Motion, options: RootMotionOptions) -> _Made:
    root_bone = find_root_bone(motion)
    if root_bone is None or root_bone not in motion.carriers.own:
        path = _path(motion, options)
        return _stripped(motion, path, options), motion.character, _path_facts(path), []
    path = _path_of_joint(motion, root_bone)  # root motion that someone has authored comes out exactly
    made = _stripped(motion, path, options)
    if not options.keep_sway or options.window_s is not None:  # the body follows its own path, over that still root
        path = _path(motion, options)
        made = placed_alone(
            _stripped(motion, path, options), root_bone, *(each[:, 0] for each in made.world([root_bone]))
        )
    return made, motion.character, _path_facts(path), []


def _stripped(motion: Motion, path: RootPath, options: RootMotionOptions) -> Take:
    take, anchor = motion.take, path.positions[0] * (UP if options.centre else 1.0)
    made = yawed(take, motion.carriers.own, -path.headings * (options.turn == "yes"), path.positions)
    offsets, first = anchor - path.positions, motion.first_frame
    if first and options.centre:  # a leading T-pose is off the path, and goes to the origin by a way of its own
        offsets[:first] = -take.pick(slice(first)).world(motion.carriers.own[:1])[0][:, 0] * HORIZONTAL
    return shifted(made, motion.carriers.own, offsets * _axes(take, options.axes))


def _speed_change(before: Motion, after: Motion) -> list[Note]:
    """An in-place clip holds no speed but that of its feet, which is not the take's if they slid."""
    if not after.in_place:
        return []
    was, now = before.travel[0], after.travel[0]
    if abs(now - was) <= _SPEED_KEPT * was:
        return []
    message = f"The take went at {was:.0f} cm/s, but its feet depict {now:.0f}. If they slide, run Foot Lock first."
    return [Note("speed-changed", message, value=now)]


def _steps_on_the_spot(motion: Motion) -> bool:
    """A few steps, or slow ones, do not prove a take to be in place, but asking for their travel does."""
    hips = motion.hips_world[0][motion.first_frame :] * HORIZONTAL
    if motion.in_place or motion.down[:, motion.first_frame :].all():
        return False
    return bool(length(np.ptp(hips, axis=0)) < _ON_THE_SPOT * motion.character.size_cm)


def _extract(motion: Motion, options: RootMotionOptions) -> _Made:
    take, character = motion.take, motion.character
    path, root = _path(motion, options), find_root_bone(motion)
    if root is None:
        take, character, root = with_root_bone(motion, options.root_name.strip())
    positions = path.positions * _axes(take, options.axes)
    made = with_root_on_path(take, root, positions, path.headings * (options.turn != "no"))
    facts = {"root": made.skeleton.label(root), "root_added": take is not motion.take, **_path_facts(path)}
    notes = []
    if motion.in_place:
        notes.append(Note("in-place", "The take is in place, so its root stays put. Run the travel mode first."))
    return made, character, facts, notes


def _travel(motion: Motion, options: RootMotionOptions) -> _Made:
    take, first = motion.take, motion.first_frame
    added = -motion.ground_velocity[motion.timeline.own]
    notes = []
    if options.speed_cm_s is not None or options.direction_degrees is not None:
        own = _mean_velocity(motion)
        depicted = own + added.mean(axis=0)
        wanted = _wanted_velocity(motion, options, depicted)
        added = np.broadcast_to(wanted - own, added.shape)
        if motion.character.legs and (miss := float(length(wanted - depicted))) > _SPEED_TOLERANCE * length(wanted):
            message = f"The feet will slide at {miss:.0f} cm/s. Use retime to match the speed, or run Foot Lock."
            notes.append(Note("speed-mismatch", message, value=miss))
    elif not added.any():
        notes.append(Note("not-in-place", "The feet show no moving ground, so no travel was added. Give a Speed."))
    offsets = np.zeros((take.frames, 3))
    offsets[first + 1 :] = np.cumsum(added[:-1], axis=0) / take.fps
    root_bone = find_root_bone(motion)
    made = shifted(take, motion.carriers.own if root_bone is None else [root_bone], offsets)
    return made, motion.character, {"travel_cm": round(float(length(offsets[-1])), 3)}, notes


def _mean_velocity(motion: Motion) -> Floats:
    hips, loop = motion.hips_world[0][motion.first_frame :], motion.loop
    per_frame = (
        loop.lap.travel / loop.period if loop and not loop.lap.yaw else (hips[-1] - hips[0]) / max(len(hips) - 1, 1)
    )
    return per_frame * motion.take.fps * HORIZONTAL


def _wanted_velocity(motion: Motion, options: RootMotionOptions, depicted: Floats) -> Floats:
    speed = float(length(depicted)) if options.speed_cm_s is None else options.speed_cm_s
    if options.direction_degrees is not None:
        angle = math.radians(options.direction_degrees)
        return speed * np.array([math.sin(angle), 0.0, math.cos(angle)])
    if motion.measures is None or motion.measures.heading_degrees is None:
        raise TakeError(f"{motion.take.title}: the feet show no direction of travel. Give a Direction (--direction).")
    return speed * unit(depicted)


def _path(motion: Motion, options: RootMotionOptions) -> RootPath:
    path = find_root_path(motion, options.window_s)
    if options.keep_sway:
        return path
    return RootPath(motion.hips_world[0] * HORIZONTAL + path.positions * UP, path.headings)


def _path_of_joint(motion: Motion, joint: int) -> RootPath:
    frames = np.maximum(np.arange(motion.take.frames), motion.first_frame)
    positions, rotations = (values[frames, 0] for values in motion.take.world([joint]))
    turns = quaternions.multiply(rotations, quaternions.inverse(rotations[0]))
    return RootPath(positions, np.unwrap(quaternions.twist_angle(turns, UP)))


def _axes(take: Take, choice: str) -> Floats:
    """1 for each of the engine's axes that the user chose by its name in the file."""
    if choice == "ground":
        return HORIZONTAL
    chosen = sum((axis_vector(axis) for axis in "xyz" if axis in choice), np.zeros(3))
    return np.abs(quaternions.rotate(turn_upright(take.space.up), chosen)).round()


def _path_facts(path: RootPath) -> dict[str, Any]:
    return {
        "travel_cm": round(float(length(np.diff(path.positions, axis=0) * HORIZONTAL).sum()), 3),
        "turn_degrees": round(math.degrees(path.headings[-1]), 3) + 0.0,
    }


root_motion = as_function("root_motion", RootMotionOptions, _run)

ROOT_MOTION = Tool(
    name="root_motion",
    command="rootmotion",
    maya_command="takeForgeRootMotion",
    title="Root Motion",
    summary="Strip a clip's travel, put it back, or move it to a root bone.",
    options=RootMotionOptions,
    run=_run,
    suffix=lambda options: _SUFFIX_OF_MODE[options.mode],
    moves_plants=lambda options: options.mode == "in-place" or options.speed_cm_s is not None,
)
