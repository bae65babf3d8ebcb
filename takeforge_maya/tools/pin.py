"""Pin: hold one hand or foot where it is, over a range of frames."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from takeforge_maya.contacts.tracks import ANKLE, HIP, LimbTrack, Tracks
from takeforge_maya.errors import OptionError, did_you_mean
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, length, unit
from takeforge_maya.maths.filters import smoothstep
from takeforge_maya.model.character import BALL, Character, Limb, LimbKind
from takeforge_maya.model.contact import Contacts, Phase
from takeforge_maya.model.ground import Floor
from takeforge_maya.model.take import Take
from takeforge_maya.model.timeline import Timeline
from takeforge_maya.motion.motion import Motion
from takeforge_maya.motion.result import Result, result_of
from takeforge_maya.options import Options, option
from takeforge_maya.planting.lock import plant_feet
from takeforge_maya.planting.settings import FootTarget, LockPlan, LockSettings, LockSolution, PosedLeg
from takeforge_maya.posing.buffer import PoseBuffer
from takeforge_maya.posing.limb_ik import LimbIk
from takeforge_maya.tools.base import Tool, as_function
from takeforge_maya.tools.shared_options import foot_option, read_motion


@dataclass(frozen=True)
class PinOptions(Options):
    limb: str | None = option(
        None, "Which to hold: left_hand, right_foot and so on, or any joint of that limb.", short="lmb", kind="text"
    )
    frame_range: tuple[int | None, int | None] | None = option(
        None,
        "Hold it in frames A up to, but not including, B.",
        short="fr",
        kind="range",
        flag="range",
        unit="frames",
        low=0,
    )
    at_frame: int | None = option(
        None,
        "Hold it where it is in this frame, not at its mean.",
        short="at",
        kind="int",
        flag="at",
        unit="frames",
        low=0,
    )
    fade_s: float = option(
        0.2,
        "How long it takes to get there before the range, and back after it.",
        short="fd",
        flag="fade",
        unit="s",
        low=0,
        high=60,
    )
    hold_rotation: bool = option(True, "Hold the hand's or foot's rotation as well as its position.", short="hr")
    left_foot: str | None = foot_option("left")
    right_foot: str | None = foot_option("right")

    contacts = None  # a pin needs neither
    in_place = "auto"


def _run(take: Take, options: PinOptions, earlier: Motion | None = None) -> Result:
    """Hold a hand or a foot in the world, where it is in one frame or at its mean, and fade in and out of that."""
    source = read_motion(take, options, earlier)
    limb, timeline = _limb(take, source.whole_character, options.limb), source.timeline
    start, stop = options.frame_range or (None, None)
    start, stop = max(start or 0, timeline.first_frame), min(take.frames if stop is None else stop, take.frames)
    frames = f"the take's frames, {timeline.first_frame} to {take.frames - 1}"
    if start >= stop:
        raise OptionError(f"{take.title}: the range holds none of {frames}.")
    if options.at_frame is not None and not timeline.first_frame <= options.at_frame < take.frames:
        raise OptionError(f"{take.title}: At must be one of {frames}.")
    if source.loop and stop - start >= source.loop.period:  # no frame is left in which to reach the next lap's place
        timeline = replace(timeline, loop=None)
    poses, rows = PoseBuffer(take, source.character, timeline), timeline.rows_of(start, stop)
    model = rows if options.at_frame is None else timeline.rows_of(options.at_frame, options.at_frame + 1)
    before = poses.tracks_of([limb])[0].positions[ANKLE]
    method = partial(_pinned, rows=rows, model=model, options=options)
    notes = plant_feet(poses, Contacts(timeline), Floor(), LockSettings(), method, [limb])
    after = poses.tracks_of([limb])[0].positions[ANKLE]
    facts = {
        "limb": _name(limb),
        "strayed_cm": round(float(length(before[rows] - before[model].mean(axis=0)).max()), 3),
        "miss_cm": round(float(length(after[rows] - before[model].mean(axis=0)).max()), 3),
    }
    return result_of("pin", source, source.afresh(poses.to_take()), facts, notes)


def _name(limb: Limb) -> str:
    return f"{limb.name}_foot" if limb.kind is LimbKind.LEG else limb.name


def _limb(take: Take, character: Character, wanted: str | None) -> Limb:
    names = {_name(limb): limb for limb in character.limbs}
    choices = f"Give one of {', '.join(names)}, or a joint of that limb."
    if not wanted:
        raise OptionError(f"{take.title}: name the Limb to pin. {choices}")
    if limb := (names | {limb.name: limb for limb in character.limbs}).get(wanted.replace("-", "_")):
        return limb
    skeleton = take.skeleton
    for limb in character.limbs:
        joints = (limb.hip, *skeleton.descendants(limb.hip))
        if any(wanted in (skeleton.names[joint], skeleton.names[joint].rpartition(":")[2]) for joint in joints):
            return limb
    raise OptionError(f"{take.title}: '{wanted}' is no arm or leg.{did_you_mean(wanted, names)} {choices}")


def _pinned(tracks: Tracks, plan: LockPlan, rows: slice, model: slice, options: PinOptions) -> LockSolution:
    """The lock's method. Outside the rows, the change that was needed at their nearer end fades away."""
    track, every = tracks[0], np.arange(tracks.timeline.rows)
    end, fade = track.positions[ANKLE], options.fade_s * plan.fps + 1
    spins = quaternions.to_rotvec(_to_mean(track, model)[rows]) * options.hold_rotation
    offset, spin = (_faded(each, rows, fade, tracks.timeline) for each in (end[model].mean(axis=0) - end[rows], spins))
    turn = quaternions.from_rotvec(spin)
    ik = LimbIk(track)
    # It may be as straight as it was, or as it is in the frames that it is held at.
    lengths = length(end - track.positions[HIP])
    turns, miss = ik.place(end + offset, turn, np.maximum(ik.reach, np.maximum(lengths, lengths[model].max())))
    for each in turns.values():
        each[~(offset.any(axis=1) | spin.any(axis=1))] = quaternions.IDENTITY
    to_ball = track.points[BALL] - end
    phases = np.where((rows.start <= every) & (every < rows.stop), Phase.FLAT, Phase.NONE).astype(np.uint8)
    target = FootTarget(track, phases, offset + quaternions.rotate(turn, to_ball) - to_ball, turn)
    return LockSolution(np.zeros(len(every)), [PosedLeg(target, turns, miss)])


def _faded(changes: Floats, rows: slice, fade: float, timeline: Timeline) -> Floats:
    """World vectors for these rows, as one for every row, dying away over `fade` rows. A loop has them in every lap."""
    loop, last = timeline.loop, len(changes) - 1
    period = loop.period if loop else timeline.rows + math.ceil(fade)
    laps, since = np.divmod(np.arange(timeline.rows) - rows.start, period)
    fade = min(fade, period - last)
    going = changes[since.clip(max=last)] * smoothstep(1 - (since - last) / fade)[:, None]
    coming = changes[0] * smoothstep(1 - (period - since) / fade)[:, None]
    if loop is None:
        return going + coming
    this_lap, next_lap = loop.lap.rotations(laps), loop.lap.rotations(laps + 1)
    return quaternions.rotate(this_lap, going) + quaternions.rotate(next_lap, coming)


def _to_mean(track: LimbTrack, model: slice) -> Floats:
    """(rows, 4): the rotations in the world that take the limb's end to its mean rotation in these rows."""
    mean = unit(quaternions.continuous(track.rotations[ANKLE, model]).mean(axis=0))
    return quaternions.multiply(mean, quaternions.inverse(track.rotations[ANKLE]))


pin = as_function("pin", PinOptions, _run)

PIN = Tool(
    name="pin",
    command="pin",
    maya_command="takeForgePin",
    title="Pin",
    summary="Hold a hand or a foot where it is, over a range of frames.",
    options=PinOptions,
    run=_run,
    suffix=lambda _: "_Pinned",
)
