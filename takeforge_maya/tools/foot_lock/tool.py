"""Foot Lock and Ground Snap."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from takeforge_maya.contacts.detect import lowest_windows
from takeforge_maya.contacts.floor import UNEVEN_LEGS, contact_heights, is_gentle, standing_level
from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.documents.contacts import contacts_document
from takeforge_maya.errors import OptionError, TakeError
from takeforge_maya.maths.arrays import UP, Bools, Floats
from takeforge_maya.model.contact import Contacts
from takeforge_maya.model.ground import Floor, GroundKind
from takeforge_maya.model.mesh import MeshLike
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion, lowest_floor
from takeforge_maya.motion.result import Result, result_of
from takeforge_maya.options import Options, option
from takeforge_maya.planting.ankle_method import lock_ankles
from takeforge_maya.planting.body import plant_body
from takeforge_maya.planting.clearance import clear_ground
from takeforge_maya.planting.lock import plant_feet
from takeforge_maya.planting.pinned_root import is_pinned
from takeforge_maya.planting.pivot_method import lock_pivots
from takeforge_maya.planting.root import common_gap, level_floor
from takeforge_maya.planting.settings import LockSettings
from takeforge_maya.planting.treads import stand_on_skin
from takeforge_maya.posing.buffer import PoseBuffer
from takeforge_maya.tools.base import Tool, as_function
from takeforge_maya.tools.foot_lock.held import is_held_already
from takeforge_maya.tools.ground_options import ground_option, ground_unit_option, ground_up_option, on_given_ground
from takeforge_maya.tools.shared_options import NO_CONTACTS, contacts_option, foot_option, in_place_option, read_motion

_METHODS = {"pivot": lock_pivots, "ankle": lock_ankles}

_NO_MOTION = Note("no-contacts", "There is only one frame, so there are no contacts to lock. Choose an animated take.")
_PINNED = Note("root-pinned", "The hips never move, so the legs take up all the motion. Clean gives them a path.")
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
        "The height at which the snap puts the floor. It is absolute, not added to the take's.",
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
    limbs: str = option(
        "feet", "Hold only the feet, or also hands, knees, elbows, seat and back.", short="lms", choices=("feet", "all")
    )
    ground: MeshLike | None = ground_option("A set to put each plant on, in place of the floor")
    ground_unit: str | None = ground_unit_option()
    ground_up: str | None = ground_up_option()


def _run(take: Take, options: FootLockOptions, earlier: Motion | None = None) -> Result:
    """Hold each foot still while it is planted, and put the plants on the floor if asked."""
    frames, source = _frames(take, options), read_motion(take, options, earlier)
    source, notes = on_given_ground(source, options)
    if options.method == "ankle":
        source = replace(source, given={**lowest_windows(source.tracks, options.contact_height), **source.given})
    contacts, floor = source.contacts, source.floor
    in_range = _in_range(contacts, frames)
    whole_body = options.limbs == "all"
    if whole_body:
        source = source.with_body_contacts_kept()
    documents = {"contacts": contacts_document(source.character, contacts, source.body_contacts if whole_body else ())}
    if not in_range.any() and not (whole_body and source.body_contacts):
        return result_of("foot_lock", source, source, {}, [NO_CONTACTS if take.frames > 1 else _NO_MOTION], documents)
    if not in_range.any():  # there are no plants to snap
        options = replace(options, ground_snap="off", ground_offset_cm=0.0)
    if source.mesh and in_range.any():
        _require_near_mesh(source, in_range, options)
    elif options.ground_snap != "off":
        notes += _check_snap(source, source.heights_cm[in_range], options, frames)

    is_held = _only_holds(options) and is_held_already(source)
    poses, settings = PoseBuffer.of(source), _settings(source, options, frames)
    if is_held:
        settings = replace(settings, unlocked=frozenset(leg.name for leg in source.character.legs))
    if options.ground_snap == "drift":
        level_floor(poses, contacts, options.ground_offset_cm)
    elif options.ground_snap == "contact" and options.lower_pelvis and not frames:
        poses.move_root(-common_gap(poses.tracks, contacts, source.mesh or Floor(options.ground_offset_cm)) * UP)
    if whole_body:
        notes += plant_body(poses, source, settings, _METHODS[options.method])
    else:
        start = poses.tracks
        notes += plant_feet(poses, contacts, floor, settings, _METHODS[options.method])
        if options.method == "pivot":  # the ankle method pins the ankle, whatever the skin does
            stand_on_skin(poses, contacts, floor, settings, start)
    if options.ground_snap == "take":
        level = standing_level(poses.tracks, contacts, contact_heights(poses.tracks, contacts, source.mesh), in_range)
        notes += _shift(poses, options.ground_offset_cm - level, frames)
    if options.clear_floor:
        floor_cm = 0.0 if options.ground_snap == "off" else options.ground_offset_cm
        clear_ground(
            poses,
            contacts,
            source.mesh or lowest_floor(source.edited(poses.peek(), poses.timeline), floor_cm),
            settings,
        )

    if is_pinned(source):
        notes.append(_PINNED)
    if options.ground_snap == "off" and options.ground_offset_cm:
        notes.append(_OFFSET_UNUSED)
    facts = {"method": options.method, "ground_snap": options.ground_snap, "held_already": is_held}
    made = source.edited(poses.to_take(), poses.timeline)
    return result_of("foot_lock", source, made, facts, notes, documents, whole_body, locks=True)


def _only_holds(options: FootLockOptions) -> bool:
    """Whether the plants are only to be held as they are found, so that those which are still need nothing."""
    reshapes = options.level_soles or options.ground is not None or options.ground_snap in ("contact", "drift")
    insists = options.method == "ankle" or options.foot_rotation == "world" or options.contacts is not None
    return options.limbs == "feet" and not (reshapes or insists)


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


def _in_range(contacts: Contacts, frames: tuple[int, int] | None) -> Bools:
    """For each contact, whether it has a frame that may change."""
    if frames is None:
        return np.ones(len(contacts), dtype=bool)
    windows = map(contacts.windows, contacts)
    return np.array(
        [any(start < frames[1] and frames[0] < stop for start, stop in each) for each in windows], dtype=bool
    )


def _check_snap(
    motion: Motion, heights: Floats, options: FootLockOptions, frames: tuple[int, int] | None
) -> list[Note]:
    """Refuse a snap that would flatten stairs or bend the legs too far, and warn of one that flattens a lower step."""
    title, snap = motion.take.title, options.ground_snap
    if snap == "drift" and frames:
        raise OptionError(f"{title}: Drift levels a whole take. Leave out the Range, or use another snap.")
    if snap == "take":
        return []
    spread, limit = float(np.ptp(heights)), UNEVEN_LEGS * motion.character.size_cm
    span = f"{title}: the plants span {spread:.0f} cm in height. Over {limit:.0f} cm"
    is_terrain = motion.ground.kind is GroundKind.TERRAIN
    if spread > limit and not is_terrain and snap == "contact":
        raise TakeError(
            f"{span} Per contact would bend the legs too far. The floor drifts, so use Drift (--ground-snap drift)."
        )
    # Asking for Drift says that a gentle slope is not meant.
    if spread > limit and is_terrain and not (snap == "drift" and is_gentle(motion.tracks, motion.contacts)):
        raise TakeError(
            f"{span} that is stairs or a slope, which this snap would flatten. "
            "Use Whole take (--ground-snap take) instead."
        )
    message = f"The plants span {spread:.0f} cm in height, as on a step or a slope, and the snap has flattened that."
    return [Note("flattened", message, value=spread)] if is_terrain and spread > limit / 3 else []


def _require_near_mesh(motion: Motion, in_range: Bools, options: FootLockOptions) -> None:
    """The lock mends a take that was made on this set. It chooses no footholds."""
    if options.ground_snap == "drift" or options.ground_offset_cm:
        raise OptionError("A Ground has its own heights, so it takes neither Ground Offset nor the Drift snap.")
    heights = motion.heights_cm
    misses = abs(heights - np.median(heights[in_range]) * (options.ground_snap == "take")) * in_range
    if misses.max() > UNEVEN_LEGS * motion.character.size_cm:
        plant = motion.contacts.listed[int(misses.argmax())]
        raise TakeError(
            f"{motion.take.title}: at frame {plant.start} a plant is {misses.max():.0f} cm from the ground, which is "
            "too far for the legs alone. Fit the take to the ground with 'terrain'."
        )


def _settings(motion: Motion, options: FootLockOptions, frames: tuple[int, int] | None) -> LockSettings:
    locked = {"left": options.lock_left, "right": options.lock_right}
    # After the root has taken out the drift, legs that are locked anyway take up what is left.
    by_leg = options.ground_snap == "contact" or (options.ground_snap == "drift" and any(locked.values()))
    on_mesh = motion.mesh if options.ground_snap != "take" else None
    return LockSettings(
        unlocked=frozenset(leg.name for leg in motion.character.legs if not locked[leg.side]),
        blend_frames=options.blend_frames,
        max_correction_cm=options.max_correction_cm,
        ground=on_mesh or (Floor(options.ground_offset_cm) if by_leg else None),
        level_soles=options.level_soles,
        lower_pelvis=options.lower_pelvis,
        frames=frames,
        knee_only=options.leg_solver == "knee-plane",
        foot_rotation=options.foot_rotation,
        softens_pops=options.method == "pivot",
    )


def _shift(poses: PoseBuffer, height_cm: float, frames: tuple[int, int] | None) -> list[Note]:
    """Raise the whole body, in the range if there is one."""
    inside = np.zeros(poses.timeline.frames)
    inside[slice(*frames or (None,))] = 1.0
    poses.move_root(np.outer(poses.timeline.lay_out(inside), height_cm * UP))
    message = f"Only the range was shifted, so its ends step by {abs(height_cm):.1f} cm."
    return [Note("range-step", message, value=height_cm)] if frames and abs(height_cm) > 0.01 else []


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
    reads_only_legs=lambda values: values.get("limbs") in (None, "feet"),
    locks_feet=True,
)
