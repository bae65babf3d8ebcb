"""Measure Ground as a tool, since in Maya it is a command of its own. Elsewhere it is part of Check Take."""

from __future__ import annotations

from dataclasses import dataclass

from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.documents.contacts import contacts_document
from takeforge_maya.documents.rig import rig_document
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion
from takeforge_maya.motion.result import Report, Result
from takeforge_maya.options import Options
from takeforge_maya.tools.base import Tool
from takeforge_maya.tools.foot_lock.measure_ground import ground_contact_of
from takeforge_maya.tools.shared_options import NO_CONTACTS, contacts_option, foot_option, in_place_option, read_motion


@dataclass(frozen=True)
class GroundOptions(Options):
    contacts: DocumentLike | None = contacts_option()
    in_place: str = in_place_option()
    left_foot: str | None = foot_option("left")
    right_foot: str | None = foot_option("right")


def _run(take: Take, options: GroundOptions, earlier: Motion | None = None) -> Result:
    motion = read_motion(take, options, earlier)
    warnings = () if motion.contacts else (NO_CONTACTS,)
    report = Report(MEASURE_GROUND.name, motion.measures, facts=ground_contact_of(motion)._asdict(), warnings=warnings)
    documents = {
        "contacts": contacts_document(motion.character, motion.contacts),
        "rig": rig_document(motion.character),
    }
    return Result(take, report, documents, motion)


MEASURE_GROUND = Tool(
    name="measure_ground_contact",
    command="check",
    maya_command="takeForgeMeasureGround",
    title="Measure Ground",
    summary="Tell how far the planted feet are from the floor, and change nothing.",
    options=GroundOptions,
    run=_run,
    documents=("contacts", "rig"),
    reads_only_legs=lambda _: True,
)
