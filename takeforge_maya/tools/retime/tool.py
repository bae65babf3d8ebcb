"""Retime: another speed, a speed ramp, another frame rate, or a target speed over the ground."""

from __future__ import annotations

from dataclasses import dataclass

from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.errors import OptionError, TakeError
from takeforge_maya.model.diff import moving_joints
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import MAX_FPS, MIN_FPS, Take
from takeforge_maya.motion.motion import Motion
from takeforge_maya.motion.result import Result, result_of
from takeforge_maya.options import Options, option
from takeforge_maya.tools.base import Tool, as_function
from takeforge_maya.tools.retime.stride_length import with_strides_scaled
from takeforge_maya.tools.retime.time_warp import warped
from takeforge_maya.tools.shared_options import (
    contacts_option,
    doubt_unit,
    foot_option,
    in_place_option,
    read_any_motion,
)

_SLOWEST, _FASTEST = 0.01, 100.0
_STRIDE_SCALES = (0.4, 1.5)  # beyond these, legs cross or cannot reach
_STANDING = 0.1  # leg lengths a second, under which a take has no speed to scale
_CLOSE_ENOUGH = 0.002  # a change of stride that is not worth moving the feet for
_MISSED = 0.05  # of the speed that was asked for


@dataclass(frozen=True)
class RetimeOptions(Options):
    factor: float = option(1.0, "Play this many times as fast.", short="fa", low=_SLOWEST, high=_FASTEST)
    ramp: tuple[float, ...] | None = option(
        None,
        "Factors spread evenly from the first frame to the last, such as 1, 0.25, 1.",
        short="ra",
        kind="numbers",
        low=_SLOWEST,
        high=_FASTEST,
    )
    fps: float | None = option(
        None, "A new frame rate.", short="fps", kind="float", unit="fps", low=MIN_FPS, high=MAX_FPS
    )
    speed_cm_s: float | None = option(
        None,
        "A speed over the ground to reach.",
        short="sp",
        kind="float",
        flag="speed",
        unit="cm/s",
        low=0.1,
        high=1e5,
    )
    method: str = option(
        "cadence",
        "Reach the speed by quicker steps, or by longer ones.",
        short="m",
        choices=("cadence", "stride"),
    )
    contacts: DocumentLike | None = contacts_option()
    in_place: str = in_place_option()
    left_foot: str | None = foot_option("left")
    right_foot: str | None = foot_option("right")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.speed_cm_s is not None and (self.ramp or (self.factor != 1 and self.method == "cadence")):
            raise OptionError("Speed sets the timing itself. Leave out Ramp, and Factor unless the Method is stride.")
        if self.speed_cm_s is None and self.method == "stride":
            raise OptionError("The stride method needs a Speed (--speed) to reach.")


def _run(take: Take, options: RetimeOptions, earlier: Motion | None = None) -> Result:
    """Change a take's timing or rate, or bring it to a speed over the ground with its feet planted."""
    motion = read_any_motion(take, options, earlier, needs_legs=options.speed_cm_s is not None)
    speed_up = _speed_up(motion, options)
    factor = speed_up if speed_up and options.method == "cadence" else options.factor
    speeds, fps = [factor * part for part in options.ramp or (1.0,)], options.fps or take.fps
    made, notes = take, list[Note]()
    if fps != take.fps or any(speed != 1 for speed in speeds):
        take.require_editable(moving_joints(take.rotations, take.translations))
        made, factor = warped(motion, speeds, fps)
    elif speed_up is None and options.fps is None:
        notes.append(Note("unchanged", "Nothing was asked for. Give a Factor, Ramp, Fps or Speed."))
    # By cadence too, the strides make up what rounding a straight loop to whole frames has left.
    is_straight_loop = motion.loop is not None and not motion.loop.lap.yaw
    stride = speed_up / factor if speed_up and (is_straight_loop or options.method == "stride") else 1.0
    if abs(stride - 1) > _CLOSE_ENOUGH:
        made, notes = _with_strides(motion, made, stride)
    else:
        stride = 1.0
    facts = {"factor": round(factor, 6), "stride_scale": round(stride, 6), "seconds": round(made.seconds, 6)}
    retimed = motion.afresh(made)
    after = retimed.measures
    if after and options.speed_cm_s and abs(after.depicted_speed_cm_s / options.speed_cm_s - 1) > _MISSED:
        message = f"The result depicts {after.depicted_speed_cm_s:.0f} cm/s, as its feet or its path show no one speed."
        notes.append(Note("speed-missed", message, value=after.depicted_speed_cm_s))
    return result_of("retime", motion, retimed, facts, [*doubt_unit(options.speed_cm_s), *notes])


def _speed_up(motion: Motion, options: RetimeOptions) -> float | None:
    """The wanted speed over the depicted one."""
    if options.speed_cm_s is None or motion.measures is None:
        return None
    depicted = motion.measures.depicted_speed_cm_s
    if depicted < _STANDING * motion.character.size_cm:
        raise TakeError(f"{motion.take.title}: the character goes nowhere, so it has no speed to change. Use a Factor.")
    return options.speed_cm_s / depicted


def _with_strides(source: Motion, take: Take, scale: float) -> tuple[Take, list[Note]]:
    low, high = _STRIDE_SCALES
    if not low <= scale <= high:
        raise TakeError(
            f"{take.title}: that speed needs strides {scale:.2f} times as long, and the limits are {low} to {high}. "
            "Use the cadence method, or add a Factor to share the change."
        )
    return with_strides_scaled(source if take is source.take else source.afresh(take), scale)


retime = as_function("retime", RetimeOptions, _run)

RETIME = Tool(
    name="retime",
    command="retime",
    maya_command="takeForgeRetime",
    title="Retime",
    summary="Change a take's speed or frame rate, or bring it to a speed over the ground.",
    options=RetimeOptions,
    run=_run,
    suffix=lambda _: "_Retimed",
    changes_timing=True,
)
