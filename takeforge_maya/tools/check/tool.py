"""Check Take: what is wrong with a take, without changing it."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from takeforge_maya.anatomy.guess_units import CREDIBLE_LEG_CM
from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.documents.contacts import contacts_document
from takeforge_maya.documents.profile import profile_document
from takeforge_maya.documents.rig import rig_document
from takeforge_maya.errors import OptionError, did_you_mean
from takeforge_maya.model.character import TYPICAL_LEG_CM
from takeforge_maya.model.mesh import MeshLike
from takeforge_maya.model.note import Finding, Note
from takeforge_maya.model.take import MAX_FPS, MIN_FPS, Take
from takeforge_maya.motion.motion import Motion
from takeforge_maya.motion.result import Report, Result
from takeforge_maya.options import Options, option
from takeforge_maya.planting.pinned_root import is_pinned
from takeforge_maya.tools.base import Tool, as_function
from takeforge_maya.tools.check import body, export, floor, inside, jolts, seam, sliding
from takeforge_maya.tools.check.unjudged import unjudged_in
from takeforge_maya.tools.ground_options import ground_option, ground_unit_option, ground_up_option, on_given_ground
from takeforge_maya.tools.shared_options import NO_CONTACTS, contacts_option, foot_option, in_place_option, read_motion

DEFECTS = (
    *("slide", "root-speed", "float", "sink", "drift", "penetration", "inside-body"),
    *("knee-pop", "spike", "teleport", "speed", "seam", "scale", "frame-rate"),
)
# The subcommands that findings advise, each before those whose work it would disturb.
FIXES_IN_ORDER = ("clean", "rootmotion", "smooth", "retime", "loop", "footlock")
_NO_MOTION = Note("no-motion", "Nothing moves in this take. If it should, choose another take or export it again.")
_LOOPS = {"auto": None, "yes": True, "no": False}


def _limit(default: float, help: str, short: str, flag: str, unit: str) -> Any:
    return option(default, help, short=short, flag=flag, unit=unit, low=0.001)


@dataclass(frozen=True)
class CheckOptions(Options):
    """The limits from slide to seam are for a character with an 85 cm leg, and scale with the real one's."""

    max_slide_cm_s: float = _limit(
        8.0, "How fast a planted foot's stillest point may move at a walk.", "ms", "max-slide", "cm/s"
    )
    max_skid_cm: float = _limit(
        5.0, "How far one plant may slide in a take that otherwise holds.", "msk", "max-skid", "cm"
    )
    max_mismatch_percent: float = _limit(
        10.0, "How much the root's speed may differ from what the feet walk.", "mm", "max-mismatch", "%"
    )
    max_float_cm: float = _limit(2.5, "How far over or under the floor the plants may be.", "mf", "max-float", "cm")
    max_penetration_cm: float = _limit(
        4.0, "How deep a foot or the body may dip into the ground.", "mpe", "max-penetration", "cm"
    )
    max_pop_cm: float = _limit(4.0, "How far a knee may snap from one frame to the next.", "mpo", "max-pop", "cm")
    max_spike_cm: float = _limit(5.0, "How far a joint may jump away and straight back.", "msp", "max-spike", "cm")
    max_speed_cm_s: float = _limit(2000.0, "How fast the body may move.", "mv", "max-speed", "cm/s")
    max_seam_cm: float = _limit(2.0, "How far a joint may jump where a loop repeats.", "mse", "max-seam", "cm")
    loops: str = option(
        "auto",
        "Whether the take is meant to loop. Auto goes by its name, and by how nearly it closes.",
        short="lo",
        choices=tuple(_LOOPS),
    )
    min_leg_cm: float = _limit(CREDIBLE_LEG_CM[0], "The shortest leg of a credible scale.", "mnl", "min-leg", "cm")
    max_leg_cm: float = _limit(CREDIBLE_LEG_CM[1], "The longest leg of a credible scale.", "mxl", "max-leg", "cm")
    rates: tuple[float, ...] | None = option(
        None, "The frame rates allowed, if not all of Maya's.", short="ra", kind="numbers", low=MIN_FPS, high=MAX_FPS
    )
    ignore: str = option("", f"Findings to leave out, separated by commas: {', '.join(DEFECTS)}.", short="ig")
    contacts: DocumentLike | None = contacts_option()
    in_place: str = in_place_option()
    left_foot: str | None = foot_option("left")
    right_foot: str | None = foot_option("right")
    ground: MeshLike | None = ground_option("A set to measure against, in place of the floor")
    ground_unit: str | None = ground_unit_option()
    ground_up: str | None = ground_up_option()
    max_inside_cm: float = _limit(
        6.0, "How deep a hand or forearm may go into a skinned body.", "mi", "max-inside", "cm"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if unknown := sorted(self.ignored - set(DEFECTS)):
            raise OptionError(f"There is no finding '{unknown[0]}' to ignore.{did_you_mean(unknown[0], DEFECTS)}")
        if self.min_leg_cm >= self.max_leg_cm:
            raise OptionError("Min Leg (min_leg_cm) must be under Max Leg (max_leg_cm).")

    @property
    def ignored(self) -> set[str]:
        return set(re.findall(r"[^\s,;]+", self.ignore.lower().replace("_", "-")))


def _run(take: Take, options: CheckOptions, earlier: Motion | None = None) -> Result:
    """Measure a take and list its defects, worst first. The take comes back as it is.

    The report's facts hold the verdict: "pass", "fail", or "cannot tell" if a defect could not be looked for. Any
    "not_judged" lists what the verdict does not cover.
    """
    as_read = read_motion(take, options, earlier)
    motion, doubts_of_ground = on_given_ground(as_read, options)
    notes = [
        note for note in (*doubts_of_ground, *_inspect(motion, as_read, options)) if note.code not in options.ignored
    ]
    if is_pinned(motion):
        notes = [_for_pinned_hips(note) for note in notes]
    defects = sorted((_rounded(note) for note in notes if isinstance(note, Finding)), key=lambda note: -note.severity)
    warnings = tuple(note for note in notes if not isinstance(note, Finding))
    doubts = [_NO_MOTION] if _is_still(take) else [] if motion.contacts else [NO_CONTACTS]
    unjudged = list(unjudged_in(motion, warnings))
    is_blind = any(set(each.findings) - options.ignored for each in unjudged)
    facts: dict[str, Any] = {"verdict": "fail" if defects else "cannot tell" if doubts or is_blind else "pass"}
    if unjudged:
        facts["not_judged"] = [each.what for each in unjudged]
    findings = (*defects, *(Finding(doubt.code, doubt.message, severity=0.0) for doubt in doubts))
    report = Report("check_take", motion.measures, None, facts, warnings, findings, whole_body=True)
    documents = {
        "contacts": contacts_document(motion.character, motion.contacts, motion.body_contacts),
        "rig": rig_document(motion.character),
        "profile": profile_document(motion.character, take.skeleton.roles.humanoid),
    }
    return Result(take, report, documents, motion)


def _inspect(motion: Motion, as_read: Motion, options: CheckOptions) -> list[Note]:
    """A take on a given ground is no loop unless it is said to be. Its seam is then judged as it was read."""
    leg_cm = motion.character.size_cm
    size = leg_cm / TYPICAL_LEG_CM
    plants, loops = sliding.plants_of(motion), _LOOPS[options.loops]
    spikes = jolts.spikes(motion, options.max_spike_cm * size)
    too_fast = jolts.absurd_speed(motion, options.max_speed_cm_s * size, spikes)
    return [
        *sliding.slides(plants, leg_cm, options.max_slide_cm_s * size, options.max_skid_cm * size),
        *sliding.root_speed(plants, leg_cm, options.max_mismatch_percent),
        *body.support_slides(motion, options.max_slide_cm_s * size, options.max_skid_cm * size),
        *floor.floating(motion, options.max_float_cm * size),
        *floor.penetrations(motion, options.max_penetration_cm * size),
        *inside.limbs_inside(motion, options.max_inside_cm * size),
        *body.body_penetrations(motion, options.max_penetration_cm * size),
        *spikes,
        *jolts.knee_pops(motion, options.max_pop_cm * size, spikes),
        *too_fast,
        *jolts.teleports(motion, options.max_spike_cm * size, [*spikes, *too_fast]),
        *seam.seam(as_read, options.max_seam_cm * size, bool(loops) if motion.mesh else loops),
        *export.absurd_scale(motion.take, leg_cm, options.min_leg_cm, options.max_leg_cm),
        *export.odd_rate(motion.take, options.rates or export.USUAL_RATES),
    ]


def _for_pinned_hips(note: Note) -> Note:
    """No lock or snap can mend the feet under hips that never move. They need a path."""
    if not (isinstance(note, Finding) and note.fix and note.fix.startswith("footlock")):
        return note
    return replace(note, message=f"{note.message} The hips never move.", fix="clean")


def _rounded(finding: Finding) -> Finding:
    value, limit = (amount and round(amount, 3) for amount in (finding.value, finding.limit))
    return replace(finding, value=value, limit=limit, severity=round(finding.severity, 2))


def _is_still(take: Take) -> bool:
    return all(np.ptp(values, axis=0).max() < 1e-9 for values in (take.rotations, take.translations))


check_take = as_function("check_take", CheckOptions, _run)

CHECK = Tool(
    name="check_take",
    command="check",
    maya_command="takeForgeCheck",
    title="Check Take",
    summary="Find sliding, floating and other defects, and change nothing.",
    options=CheckOptions,
    run=_run,
    documents=("contacts", "rig", "profile"),
    judges=True,
)
