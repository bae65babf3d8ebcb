"""A result as plain JSON values: what --json prints, what Maya commands return, and what the other views show."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from takeforge_maya.model.contact import Contacts
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Measures, Motion
from takeforge_maya.motion.result import Result

Summary = dict[str, Any]

VERDICTS = ("error", "fail", "cannot tell", "pass")  # worst first


def summarise(take: Take, result: Result) -> Summary:
    """The top level describes the take that came out; "before" holds the figures of `take`, which went in."""
    report, made = result.report, result.take
    summary = {
        "file": take.origin,
        "take": take.name,
        "tool": report.tool,
        "frames": made.frames,
        "fps": made.fps,
        "space": asdict(take.space),
    }
    if measures := report.after or report.before:
        summary |= _metrics(measures) | _feet(measures)
        if missed := _missed_plants(measures):
            summary["missed_plants"] = missed
        if report.whole_body:
            summary["supports"] = _supports(measures.motion)
    if report.before and report.after:
        summary["before"] = _metrics(report.before)
    facts = dict(report.facts)
    if "verdict" in facts:
        summary["verdict"] = facts.pop("verdict")
    return summary | {
        "facts": facts,
        "warnings": [asdict(note) for note in (*take.notes, *report.warnings, *report.side_effects)],
        "findings": [asdict(note) for note in report.findings],
    }


def failure(file: str, error: str, take: str | None = None) -> Summary:
    """What stands for a file, or one of its takes, that could not be done."""
    return {"file": file, "take": take, "verdict": "error", "error": error, "warnings": [], "findings": []}


def worst_first(summaries: Iterable[Summary]) -> list[Summary]:
    """Errors, then defects by their severity, then what cannot be told, and at last the rest by their slide."""

    def rank(summary: Summary) -> tuple[Any, ...]:
        verdict = VERDICTS.index(summary.get("verdict", "pass"))
        severity = max((note.get("severity", 1.0) for note in summary["findings"]), default=0.0)
        return verdict, -severity, -(summary.get("slide_cm_s") or 0.0), summary["file"], summary.get("take") or ""

    return sorted(summaries, key=rank)


def without_repeats(summaries: Iterable[Summary]) -> list[Summary]:
    """For a view: the takes of a file that fail for one cause, such as its rig, stand once, with their "count"."""
    groups: dict[object, list[Summary]] = {}
    for index, summary in enumerate(summaries):
        groups.setdefault((summary["file"], summary["error"]) if "error" in summary else index, []).append(summary)
    return [
        first | {"take": f"{first.get('take')} and {len(rest)} more", "count": 1 + len(rest)} if rest else first
        for first, *rest in groups.values()
    ]


def _metrics(measures: Measures) -> Summary:
    metrics = {
        "depicted_speed_cm_s": measures.depicted_speed_cm_s,
        "heading_degrees": measures.heading_degrees,
        "slide_cm_s": measures.slide_cm_s,
        "ground_offset_cm": measures.ground_offset_cm,
        "ground_spread_cm": measures.ground_spread_cm,
    }
    rounded = {key: None if value is None else round(value, 3) + 0.0 for key, value in metrics.items()}
    return {"in_place": measures.motion.in_place, **rounded}


def _feet(measures: Measures) -> Summary:
    motion, character = measures.motion, measures.motion.character
    legs = [
        {
            "name": leg.name,
            "joints": [motion.take.skeleton.label(joint) for joint in leg.joints],
            **_limb_contacts(leg.name, motion.contacts, motion.slides_cm_s, motion.heights_cm),
        }
        for leg in character.legs
    ]
    return {
        "loops": motion.loop is not None,
        "first_frame": motion.first_frame,
        "stance_source": character.reference_source.value,
        "floor_source": character.floor_source.value,
        "ground": motion.ground.kind.value,
        "legs": legs,
    }


def _missed_plants(measures: Measures) -> list[Summary]:
    """Those that a result shows when it is looked at afresh, and that the tool did not know of."""
    seen = measures.seen
    return [
        {"leg": contact.limb, "start": contact.start, "stop": contact.stop, "slide_cm_s": round(slide, 3)}
        for contact, slide in zip(seen.contacts, seen.slides_cm_s, strict=True)
        if seen is not measures.motion and not measures.motion.contacts.overlaps(contact)
    ]


def _supports(motion: Motion) -> list[Summary]:
    """Those that ever bear weight, in the shape of the legs."""
    skeleton, contacts = motion.character.skeleton, motion.body_contacts
    return [
        {
            "name": support.name,
            "joints": list(dict.fromkeys(skeleton.label(probe.joint) for probe in support.probes)),
            **_limb_contacts(support.name, contacts, motion.body_slides_cm_s, motion.body_heights_cm),
        }
        for support in motion.whole_character.supports
        if contacts.of_limb(support.name) or support.name in motion.given_body
    ]


def _limb_contacts(limb: str, contacts: Contacts, slides: Iterable[float], heights: Iterable[float]) -> Summary:
    return {
        "contacts": sorted(list(window) for contact in contacts.of_limb(limb) for window in contacts.windows(contact)),
        "plants": [
            {
                "start": contact.start,
                "stop": contact.stop,
                "slide_cm_s": round(slide, 3),
                "height_cm": round(float(height), 3),
                "intended_slide": contact.intended_slide,
                "confidence": round(contact.confidence, 2),
            }
            for contact, slide, height in zip(contacts, slides, heights, strict=True)
            if contact.limb == limb
        ],
    }
