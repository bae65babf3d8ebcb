"""Trim: cut a clip out of a take, and put its start where an engine expects it."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from takeforge_maya.anatomy.symmetry import leftward
from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.errors import TakeError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Floats, length
from takeforge_maya.model.character import ReferenceSource
from takeforge_maya.model.diff import moving_joints
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion
from takeforge_maya.motion.result import Result, result_of
from takeforge_maya.options import Options, option
from takeforge_maya.posing.carry import placed_alone, shifted, yawed
from takeforge_maya.tools.base import Tool, as_function
from takeforge_maya.tools.shared_options import contacts_option, foot_option, in_place_option, read_any_motion

_OPENING_S = 1.0  # the hips' sway evens out over this long, which is about a stride
_SWAY = math.radians(30.0)  # hips that swing further than this from where they began are turning
_ALONG_AN_AXIS = math.radians(15.0)  # straight travel this close to ahead, behind or sideways is meant to be so
_AT_ORIGIN_CM = 0.01
_QUARTER = math.pi / 2


@dataclass(frozen=True)
class TrimOptions(Options):
    frame_range: tuple[int | None, int | None] | None = option(
        None,
        "Keep frames A up to, but not including, B. A leading T-pose goes in any case.",
        short="fr",
        kind="range",
        flag="range",
        unit="frames",
        low=0,
    )
    origin: bool = option(False, "Start over the world's origin.", short="og")
    face: str = option(
        "keep",
        "Start facing forward, which is +Z, or as the rest pose does.",
        short="fc",
        choices=("keep", "forward", "rest"),
    )
    contacts: DocumentLike | None = contacts_option()
    in_place: str = in_place_option()
    left_foot: str | None = foot_option("left")
    right_foot: str | None = foot_option("right")


def _run(take: Take, options: TrimOptions, earlier: Motion | None = None) -> Result:
    """Keep a range of frames, without a leading T-pose; and if asked, start at the origin and face forward."""
    motion = read_any_motion(take, options, earlier, moves_root=options.origin or options.face != "keep")
    start, stop = _frames(motion, options)
    made, notes = take.pick(slice(start, stop)), list[Note]()
    if made.frames < take.frames:
        take.require_editable(moving_joints(take.rotations, take.translations))
    if motion.character.reference_source is ReferenceSource.T_POSE_FRAME:  # for the steps that follow
        made = replace(made, skeleton=replace(made.skeleton, reference_pose=motion.character.reference_pose))
    yaw = 0.0 if options.face == "keep" else _yaw_to_face(motion.afresh(made), options.face)
    made, shift = _set_out(motion, made, yaw, options.origin) if yaw or options.origin else (made, np.zeros(3))
    if made.frames == take.frames and not options.origin and options.face == "keep":
        notes.append(Note("unchanged", "No frame was dropped, as there is no leading T-pose. Give a shorter Range."))
    facts = {
        "source_frames": [start, stop],
        "t_pose_frames": motion.first_frame,
        "yaw_degrees": round(math.degrees(yaw), 3),
        "shift_cm": (shift.round(3) + 0.0).tolist(),
    }
    return result_of("trim", motion, motion.afresh(made), facts, notes)


def _frames(motion: Motion, options: TrimOptions) -> tuple[int, int]:
    take, (start, stop) = motion.take, options.frame_range or (None, None)
    frames = max(start or 0, motion.first_frame), min(take.frames, take.frames if stop is None else stop)
    if frames[0] >= frames[1]:
        raise TakeError(
            f"{take.title}: the Range leaves nothing, as the motion is in frames {motion.first_frame} to "
            f"{take.frames - 1}. Count frames from 0."
        )
    return frames


def _yaw_to_face(motion: Motion, face: str) -> float:
    """The hips show the facing, so that a strafe stays one. Straight travel, if there is any, makes it exact."""
    character, pose = motion.character, motion.character.reference_pose
    left = leftward(character, pose)
    in_hips = quaternions.rotate(quaternions.inverse(character.skeleton.world(pose)[1][character.pelvis]), left)
    facings = np.unwrap(_facing(quaternions.rotate(motion.hips_world[1], in_hips)))
    opening = facings[: max(round(_OPENING_S * motion.fps), 1)]
    facing = float(opening.mean() if np.abs(opening - opening[0]).max() < _SWAY else opening[0])
    heading = motion.travel[1] if motion.goes_along else None
    if heading is not None and np.abs(facings - facing).max() < _SWAY:
        off = math.remainder(math.radians(heading) - facing, _QUARTER)
        facing += off if abs(off) < _ALONG_AN_AXIS else 0.0
    wanted = round(float(_facing(left)) / _QUARTER) * _QUARTER if face == "rest" else 0.0
    return math.remainder(wanted - facing, math.tau)


def _facing(lefts: Floats) -> Floats:
    """Radians from +Z towards +X, of a body whose left is that way."""
    return np.arctan2(-lefts[..., 2], lefts[..., 0])


def _set_out(motion: Motion, take: Take, yaw: float, to_origin: bool) -> tuple[Take, Floats]:
    """The take swung about its start, and how far it was then shifted. A root bone that carries it is its start."""
    character, carriers = motion.character, motion.carriers.own
    root_bone = next((node for node in take.skeleton.ancestors(character.root) if node in carriers), None)
    start = take.pick(slice(1)).world([character.pelvis if root_bone is None else root_bone])[0][0, 0]
    shift = -start * HORIZONTAL * to_origin
    take = shifted(yawed(take, carriers, np.full(take.frames, yaw), start), carriers, shift)
    if root_bone is None and to_origin:
        take = _with_still_root_at_origin(motion, take)
    if root_bone is None or not yaw:
        return take, shift
    # An engine plays a clip from its root bone's first pose, which therefore has to face as it does at rest.
    positions, rotations = (each[:, 0] for each in take.world([root_bone]))
    at_rest = take.skeleton.world(take.skeleton.rest)[1][root_bone]
    twist = quaternions.twist_angle(quaternions.multiply(rotations[0], quaternions.inverse(at_rest)), UP)
    return placed_alone(
        take, root_bone, positions, quaternions.multiply(quaternions.about(UP, -twist), rotations)
    ), shift


def _with_still_root_at_origin(motion: Motion, take: Take) -> Take:
    """The root bone of an in-place clip carries nothing, but an engine still puts the character where it is."""
    skeleton = take.skeleton
    bones = {*skeleton.ancestors(motion.character.root)} - {*skeleton.groups} - motion.carriers.shared
    if not bones:
        return take
    positions, rotations = (each[:, 0] for each in take.world([min(bones)]))
    offset = positions[0] * HORIZONTAL
    return placed_alone(take, min(bones), positions - offset, rotations) if length(offset) > _AT_ORIGIN_CM else take


trim = as_function("trim", TrimOptions, _run)

TRIM = Tool(
    name="trim",
    command="trim",
    maya_command="takeForgeTrim",
    title="Trim",
    summary="Keep a range of frames, drop a leading T-pose, and start at the origin facing forward.",
    options=TrimOptions,
    run=_run,
    suffix=lambda _: "_Trimmed",
    changes_timing=True,
)
