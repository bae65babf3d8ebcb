"""Foot Lock and Ground Snap."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from takeforge_maya.contacts.floor import looks_like_drift
from takeforge_maya.contacts.measures import floor_under, measure
from takeforge_maya.contacts.tracks import LegMotion
from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.documents.contacts import contacts_document
from takeforge_maya.errors import OptionError, TakeError
from takeforge_maya.maths.arrays import UP
from takeforge_maya.model.contact import Footing
from takeforge_maya.model.note import Note
from takeforge_maya.model.report import Measures, Report, Result
from takeforge_maya.model.take import Take
from takeforge_maya.motion.heading import with_turning_loop
from takeforge_maya.options import Options, option
from takeforge_maya.planting.clearance import clear_of_floor
from takeforge_maya.planting.lock import plant_feet
from takeforge_maya.planting.settings import LockSettings
from takeforge_maya.posing.body import move_joint
from takeforge_maya.tools.base import Tool, as_function
from takeforge_maya.tools.foot_lock.drift import without_drift
from takeforge_maya.tools.shared_options import (
    NO_CONTACTS,
    contacts_option,
    foot_option,
    in_place_option,
    read_footing,
    read_legs,
)

MAX_LEVEL_SPREAD_CM = 15.0  # plants further apart in height are on terrain

_NO_MOTION = Note("no-contacts", "There is only one frame, so there are no contacts to lock. Choose an animated take.")
_OFFSET_UNUSED = Note("unused-option", "Ground Offset did nothing, as Ground Snap is off. Choose a snap to use it.")


@dataclass(frozen=True)
class FootLockOptions(Options):
    lock_left: bool = option(True, "Hold the left foot, or feet, still while planted.", short="ll")
    lock_right: bool = option(True, "Hold the right foot, or feet, still while planted.", short="lr")
    blend_frames: float = option(
        3.0,
        "The shortest fade of a correction; for the ankle method, the fade inside each window.",
        short="bf",
        unit="frames",
        low=0,
        high=1000,
    )
    max_correction_cm: float = option(
        30.0, "The furthest that a foot may be moved.", short="mc", flag="max-correction", unit="cm", low=0
    )
    ground_snap: str = option(
        "off",
        "Put the feet on the floor: by one shift of the whole take, contact by contact, or by removing slow drift.",
        short="gs",
        choices=("off", "take", "contact", "drift"),
    )
    ground_offset_cm: float = option(
        0.0,
        "Where the snap puts the floor. A destination, not a step.",
        short="go",
        flag="ground-offset",
        unit="cm",
        low=-1e6,
        high=1e6,
    )
    level_soles: bool = option(False, "Lay planted soles flat, keeping their heading.", short="ls")
    method: str = option(
        "pivot",
        "Hold whichever point bears the weight, or pin the ankle to its mean position.",
        short="m",
        choices=("pivot", "ankle"),
    )
    contact_height: float = option(
        0.15,
        "For the ankle method: the lowest share of an ankle's vertical range that counts as down.",
        short="ch",
        low=0,
        high=1,
    )
    contacts: DocumentLike | None = contacts_option()
    frame_range: tuple[int | None, int | None] | None = option(
        None,
        "Change only frames A up to, but not including, B.",
        short="fr",
        kind="range",
        flag="range",
        unit="frames",
        low=0,
    )
    lower_pelvis: bool = option(True, "Lower the pelvis where a planted leg cannot reach otherwise.", short="lp")
    foot_rotation: str = option(
        "roll",
        "For the pivot method: hold a planted foot's rotation while it is flat, or throughout, or not at all.",
        short="fro",
        choices=("roll", "world", "animated"),
    )
    leg_solver: str = option(
        "null-space",
        "For legs of more than two bones: share the change among all hinges, or bend the knee alone.",
        short="sol",
        choices=("null-space", "knee-plane"),
    )
    in_place: str = in_place_option()
    left_foot: str | None = foot_option("left")
    right_foot: str | None = foot_option("right")
    clear_floor: bool = option(False, "Bend knees and toes wherever a foot would dip through the floor.", short="cf")


def _run(take: Take, options: FootLockOptions) -> Result:
    """Hold each foot still while it is planted, and put the plants on the floor if asked."""
    frames = _frames(take, options)
    motion = with_turning_loop(read_legs(take, options))
    height_fraction = options.contact_height if options.method == "ankle" else None
    footing = read_footing(motion, options.contacts, options.in_place, height_fraction)
    before = measure(motion, footing)
    documents = {"contacts": contacts_document(footing)}
    heights = _plant_heights(before, frames)
    if not heights:
        note = NO_CONTACTS if take.frames > 1 else _NO_MOTION
        return Result(take, Report("foot_lock", before, before, warnings=(note,)), documents)
    if options.ground_snap == "contact":
        _require_level_ground(motion, footing, heights)
    if options.ground_snap == "drift":
        _require_drift(motion, footing, heights, frames)
        motion, footing = without_drift(motion, footing, options.ground_offset_cm)
    planted, notes = plant_feet(motion, footing, _settings(motion, options, frames))
    after = measure(motion.of(planted), footing)
    facts = {"method": options.method, "ground_snap": options.ground_snap}
    if options.ground_snap == "take":
        shift = options.ground_offset_cm - float(np.median(_plant_heights(after, frames)))
        planted = _shifted(planted, motion, frames, shift)
        after = measure(motion.of(planted), footing)
        if frames and abs(shift) > 0.01:
            notes.append(
                Note("range-step", f"Only the range was shifted, so its ends step by {abs(shift):.1f} cm.", value=shift)
            )
    if options.clear_floor:
        floor = floor_under(after, 0.0 if options.ground_snap == "off" else options.ground_offset_cm)
        cleared = clear_of_floor(motion.of(planted), footing, floor, options.max_correction_cm)
        planted, after = cleared.take, measure(cleared, footing)
    if options.ground_snap == "off" and options.ground_offset_cm:
        notes.append(_OFFSET_UNUSED)
    return Result(planted, Report("foot_lock", before, after, facts, tuple(notes)), documents)


def _frames(take: Take, options: FootLockOptions) -> tuple[int, int] | None:
    """The range, or None if it is the whole take."""
    start, stop = options.frame_range or (None, None)
    frames = start or 0, min(take.frames, take.frames if stop is None else stop)
    if frames[0] >= frames[1]:
        raise OptionError(f"{take.title}: the range holds none of the take's frames, 0 to {take.frames - 1}.")
    if frames == (0, take.frames):
        return None
    if options.clear_floor:
        raise OptionError(f"{take.title}: Clear Floor works on a whole take. Leave out the Range, or Clear Floor.")
    return frames


def _plant_heights(measures: Measures, frames: tuple[int, int] | None) -> list[float]:
    footing = measures.footing
    return [
        contact.height_cm
        for contact in footing.contacts
        if frames is None or any(start < frames[1] and frames[0] < stop for start, stop in footing.windows(contact))
    ]


def _require_level_ground(motion: LegMotion, footing: Footing, heights: list[float]) -> None:
    spread = max(heights) - min(heights)
    if spread > MAX_LEVEL_SPREAD_CM:
        span = f"{motion.take.title}: the plants span {spread:.0f} cm in height. Over {MAX_LEVEL_SPREAD_CM:.0f} cm"
        if looks_like_drift(motion, footing):
            raise TakeError(
                f"{span} Per contact would bend the legs too far. The floor seems to drift, so use Drift "
                "(--ground-snap drift), or Whole take (--ground-snap take) if the slope is real."
            )
        raise TakeError(
            f"{span} that is stairs or a slope, which this snap would flatten. "
            "Use Whole take (--ground-snap take) instead."
        )


def _require_drift(motion: LegMotion, footing: Footing, heights: list[float], frames: tuple[int, int] | None) -> None:
    if frames:
        raise OptionError(f"{motion.take.title}: Drift levels a whole take. Leave out the Range, or use another snap.")
    if not looks_like_drift(motion, footing):
        _require_level_ground(motion, footing, heights)


def _settings(motion: LegMotion, options: FootLockOptions, frames: tuple[int, int] | None) -> LockSettings:
    locked = {"left": options.lock_left, "right": options.lock_right}
    # After the root has taken out the drift, legs that are locked anyway take up what is left.
    by_leg = options.ground_snap == "contact" or (options.ground_snap == "drift" and any(locked.values()))
    return LockSettings(
        unlocked=frozenset(leg.name for leg in motion.rig.legs if not locked[leg.side]),
        method=options.method,
        blend_frames=options.blend_frames,
        max_correction_cm=options.max_correction_cm,
        plant_height_cm=options.ground_offset_cm if by_leg else None,
        level_soles=options.level_soles,
        lower_pelvis=options.lower_pelvis,
        frames=frames,
        leg_solver=options.leg_solver,
        foot_rotation=options.foot_rotation,
    )


def _shifted(take: Take, motion: LegMotion, frames: tuple[int, int] | None, height: float) -> Take:
    offsets = np.zeros((take.frames, 3))
    start, stop = frames or (0, take.frames)
    offsets[max(start, motion.timeline.first_frame) : stop] = height * UP
    return move_joint(take, motion.rig.root, offsets)


foot_lock = as_function("foot_lock", FootLockOptions, _run)

FOOT_LOCK = Tool(
    name="foot_lock",
    command="footlock",
    maya_command="takeForgeFootLock",
    title="Foot Lock",
    summary="Hold planted feet still, and put them on the floor.",
    options=FootLockOptions,
    run=_run,
    suffix=lambda _: "_FootLocked",
    documents=("contacts",),
)
