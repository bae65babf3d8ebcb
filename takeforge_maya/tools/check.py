"""Check Take: what is wrong with a take, without changing it."""

from __future__ import annotations

from dataclasses import dataclass

from takeforge_maya.analysis.measures import measure
from takeforge_maya.model.contacts_file import contacts_document
from takeforge_maya.model.documents import DocumentLike
from takeforge_maya.model.note import Note
from takeforge_maya.model.report import Report, Result
from takeforge_maya.model.rig_file import rig_document
from takeforge_maya.model.take import Take
from takeforge_maya.options import Options, option
from takeforge_maya.tools.feet import NO_CONTACTS, contacts_option, foot_option, in_place_option, read_feet
from takeforge_maya.tools.tool import Tool, as_function


@dataclass(frozen=True)
class CheckOptions(Options):
    max_slide_cm_s: float = option(
        10.0, "The most that a plant may slide.", short="ms", flag="max-slide", unit="cm/s", low=0
    )
    contacts: DocumentLike | None = contacts_option()
    in_place: str = in_place_option()
    left_foot: str | None = foot_option("left")
    right_foot: str | None = foot_option("right")


def run(take: Take, options: CheckOptions) -> Result:
    """Measure a take and list its defects. The take comes back as it is."""
    motion, footing = read_feet(take, options)
    measures = measure(motion, footing)
    findings = [
        Note("slide", f"The {contact.leg} foot slides at {slide:.1f} cm/s.", contact.leg, contact.start, slide)
        for contact, slide in zip(footing.contacts, measures.contact_slides_cm_s, strict=True)
        if slide > options.max_slide_cm_s and not contact.intended_slide
    ]
    report = Report("check_take", measures, findings=tuple(findings) if footing.contacts else (NO_CONTACTS,))
    return Result(
        take, report, {"contacts": contacts_document(footing), "rig": rig_document(take.skeleton, motion.rig)}
    )


check_take = as_function("check_take", CheckOptions, run)

TOOL = Tool(
    name="check_take",
    command="check",
    maya_command="takeForgeCheck",
    title="Check Take",
    summary="Find sliding, floating and other defects, and change nothing.",
    options=CheckOptions,
    run=run,
    documents=("contacts", "rig"),
)
