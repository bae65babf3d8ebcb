"""Measure Ground as a tool, since in Maya it is a command of its own. Elsewhere it is part of Check Take."""

from __future__ import annotations

from dataclasses import dataclass

from takeforge_maya.contacts.measures import measure
from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.documents.contacts import contacts_document
from takeforge_maya.documents.rig import rig_document
from takeforge_maya.model.report import Report, Result
from takeforge_maya.model.take import Take
from takeforge_maya.options import Options
from takeforge_maya.tools.base import Tool
from takeforge_maya.tools.foot_lock.measure_ground import GroundContact
from takeforge_maya.tools.shared_options import NO_CONTACTS, contacts_option, foot_option, in_place_option, read_feet


@dataclass(frozen=True)
class GroundOptions(Options):
    contacts: DocumentLike | None = contacts_option()
    in_place: str = in_place_option()
    left_foot: str | None = foot_option("left")
    right_foot: str | None = foot_option("right")


def _run(take: Take, options: GroundOptions) -> Result:
    motion, footing = read_feet(take, options)
    measures = measure(motion, footing)
    facts = GroundContact(measures.ground_offset_cm, measures.ground_spread_cm, len(footing.contacts))._asdict()
    report = Report(MEASURE_GROUND.name, measures, facts=facts, warnings=() if footing.contacts else (NO_CONTACTS,))
    documents = {"contacts": contacts_document(footing), "rig": rig_document(take.skeleton, motion.rig)}
    return Result(take, report, documents)


MEASURE_GROUND = Tool(
    name="measure_ground_contact",
    command="check",
    maya_command="takeForgeMeasureGround",
    title="Measure Ground",
    summary="Tell how far the planted feet are from the floor, and change nothing.",
    options=GroundOptions,
    run=_run,
    documents=("contacts", "rig"),
)
