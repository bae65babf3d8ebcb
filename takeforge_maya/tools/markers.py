"""Sync Markers: when each foot lands and lifts, so that a blend space can keep its clips in step."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.model.contact import is_down
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion
from takeforge_maya.motion.result import Report, Result
from takeforge_maya.motion.strides import contact_events, foot_events, gait_phase, stride_frames
from takeforge_maya.options import Options, option
from takeforge_maya.tools.base import Tool, as_function
from takeforge_maya.tools.shared_options import NO_CONTACTS, contacts_option, foot_option, in_place_option, read_motion

MARKERS_VERSION = 1  # of the markers file
PHASE_CURVE = "gait_phase"

_NO_STEPS = Note("no-steps", "The feet never land or lift, so there are no markers.")


@dataclass(frozen=True)
class MarkersOptions(Options):
    curves: bool = option(True, "Also key a contact curve for each leg and support, and the gait's phase.", short="cu")
    contacts: DocumentLike | None = contacts_option()
    in_place: str = in_place_option()
    left_foot: str | None = foot_option("left")
    right_foot: str | None = foot_option("right")


def _run(take: Take, options: MarkersOptions, earlier: Motion | None = None) -> Result:
    """List each foot's landings and lift-offs, as a document and as extra curves. No joint changes."""
    motion = read_motion(take, options, earlier)
    phase = gait_phase(motion)
    document = markers_document(motion)
    made = replace(take, curves={**take.curves, **_curves(motion, phase)}) if options.curves else take
    facts = {"markers": len(document["markers"]), "stride_s": document["stride_s"]}
    notes = () if document["markers"] else (_NO_STEPS if motion.contacts else NO_CONTACTS,)
    report = Report("sync_markers", motion.measures, facts=facts, warnings=notes, whole_body=True)
    return Result(made, report, {"markers": document}, motion.edited(made))


def _curves(motion: Motion, phase: Floats | None) -> dict[str, Floats]:
    curves = {f"contact_{leg.name}": down * 1.0 for leg, down in zip(motion.character.legs, motion.down, strict=True)}
    for name in dict.fromkeys(contact.limb for contact in motion.body_contacts):
        curves[f"contact_{name}"] = is_down(motion.body_contacts.phases_by_frame(name)) * 1.0
    return curves if phase is None else curves | {PHASE_CURVE: phase}


def markers_document(motion: Motion) -> dict[str, Any]:
    take, loop, stride, phase = motion.take, motion.loop, stride_frames(motion), gait_phase(motion)
    markers = [
        {
            "name": f"{leg.name}_{event}",
            "leg": leg.name,
            "event": event,
            "frame": frame,
            "time_s": round(frame / take.fps, 6),
            "phase": None if phase is None else round(float(phase[frame]), 4),
        }
        for index, leg in enumerate(motion.character.legs)
        for event, frames in zip(("down", "up"), foot_events(motion, index), strict=True)
        for frame in frames.tolist()
    ]
    speed, heading = motion.travel
    return {
        "version": MARKERS_VERSION,
        "take": take.name,
        "frames": take.frames,
        "fps": take.fps,
        "start_s": take.start_s,
        "loop_s": round(loop.period / take.fps, 6) if loop else None,
        "stride_s": None if stride is None else round(stride / take.fps, 6),
        "depicted_speed_cm_s": round(speed, 3),
        "heading_degrees": None if heading is None else round(heading, 3),
        "markers": sorted(markers, key=lambda marker: marker["frame"]),
        "support_markers": sorted(_support_markers(motion), key=lambda marker: marker["frame"]),
    }


def _support_markers(motion: Motion) -> Iterator[dict[str, Any]]:
    """They are listed apart, since they are no part of the gait that clips are kept in step by."""
    for name in dict.fromkeys(contact.limb for contact in motion.body_contacts):
        down = is_down(motion.body_contacts.phases_by_frame(name))
        for event, frames in zip(("down", "up"), contact_events(motion, down), strict=True):
            for frame in frames.tolist():
                time_s = round(frame / motion.fps, 6)
                yield {"name": f"{name}_{event}", "support": name, "event": event, "frame": frame, "time_s": time_s}


sync_markers = as_function("sync_markers", MarkersOptions, _run)

MARKERS = Tool(
    name="sync_markers",
    command="markers",
    maya_command="takeForgeMarkers",
    title="Sync Markers",
    summary="List when each foot lands and lifts, as JSON and as curves.",
    options=MarkersOptions,
    run=_run,
    suffix=lambda _: "_Markers",
    documents=("markers",),
    main_document="markers",
)
