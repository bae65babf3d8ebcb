"""What the tools that look at feet share: finding the legs and their footing under the user's overrides."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Protocol

from takeforge_maya.anatomy.detect import find_character_of
from takeforge_maya.anatomy.legs import SIDES, ankle_meant_by, chains_above
from takeforge_maya.anatomy.samples import sample_poses
from takeforge_maya.contacts.detect import detect_footing, lowest_frames
from takeforge_maya.contacts.tracks import LegMotion, observe
from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.documents.contacts import read_contacts
from takeforge_maya.errors import OptionError, RigError
from takeforge_maya.model.character import Character
from takeforge_maya.model.contact import Footing
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.options import option

NO_CONTACTS = Note(
    "no-contacts",
    "No foot contacts were found. If the feet do stand, check the unit and up axis, or give a contacts file.",
)

_IN_PLACE = {"auto": None, "yes": True, "no": False}


class FootingOptions(Protocol):
    @property
    def contacts(self) -> DocumentLike | None: ...
    @property
    def in_place(self) -> str: ...
    @property
    def left_foot(self) -> str | None: ...
    @property
    def right_foot(self) -> str | None: ...


def contacts_option() -> Any:
    return option(None, "A contacts file with corrected windows, in place of detection.", short="con", kind="file")


def in_place_option() -> Any:
    return option(
        "auto", "Whether the ground moves under the figure, as on a treadmill.", short="ip", choices=tuple(_IN_PLACE)
    )


def foot_option(side: str) -> Any:
    return option(None, f"The {side} ankle joint, if it is not found by itself.", short=f"{side[0]}f", kind="text")


def read_feet(take: Take, options: FootingOptions) -> tuple[LegMotion, Footing]:
    motion = read_legs(take, options)
    return motion, read_footing(motion, options.contacts, options.in_place)


def read_legs(take: Take, options: FootingOptions) -> LegMotion:
    return observe(take, _rig_with_feet(take, options.left_foot, options.right_foot))


def read_footing(
    motion: LegMotion, contacts: DocumentLike | None, in_place: str, height_fraction: float | None = None
) -> Footing:
    """With a `height_fraction`, windows come from the ankles' heights alone."""
    given = {} if height_fraction is None else lowest_frames(motion, height_fraction)
    if contacts is not None:
        given |= read_contacts(contacts, motion.rig, motion.take.frames, motion.timeline.loop)
    return detect_footing(motion, given, _IN_PLACE[in_place])


def _rig_with_feet(take: Take, left: str | None, right: str | None) -> Character | None:
    if not left and not right:
        return None
    if not left or not right:
        raise OptionError("Name both Left Foot and Right Foot, or neither.")
    skeleton = take.skeleton
    try:
        ankles = ankle_meant_by(skeleton, skeleton.index(left)), ankle_meant_by(skeleton, skeleton.index(right))
    except RigError as error:
        raise RigError(f"{take.title}: {error}") from None
    chains = chains_above(sample_poses(take), ankles)
    if not chains:
        raise RigError(
            f"{take.title}: {left} and {right} do not end a pair of legs. Name the ankles, or use a rig file."
        )
    roles = replace(skeleton.roles, legs=dict(zip(SIDES, chains, strict=True)), toes={})
    return find_character_of(replace(take, skeleton=replace(skeleton, roles=roles)))
