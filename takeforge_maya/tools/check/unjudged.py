"""What a check could not judge. No verdict covers it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from takeforge_maya.contacts.support import SKIMMING_LEGS, natural_s
from takeforge_maya.model.character import limb_label
from takeforge_maya.model.contact import is_down
from takeforge_maya.model.note import Note
from takeforge_maya.motion.motion import Motion
from takeforge_maya.tools.check.floor import is_floor_unknown

_LONGEST_UNSUPPORTED = 2.5  # natural times: 0.75 s for a person


class Unjudged(NamedTuple):
    what: str  # for people: "the floor, under stairs or a slope"
    findings: tuple[str, ...] = ()  # those that could not be looked for at all. Unless ignored, they rule out a pass


def unjudged_in(motion: Motion, warnings: Collection[Note]) -> Iterator[Unjudged]:
    if not motion.contacts:
        yield Unjudged("the feet's slide and the floor, for want of a plant")
        return
    if is_floor_unknown(motion):
        yield Unjudged("the floor, under stairs or a slope", ("float", "sink"))
    if motion.mesh and motion.take.skeleton.skin:
        yield Unjudged("the skin against the set: only joints were")
    if any(note.code == "floor-unsure" for note in warnings):
        yield Unjudged("floating by less than a shoe's thickness")
    if motion.floor.velocity is not None and np.ptp(motion.floor.velocity, axis=0).any():
        yield Unjudged("slide that all planted feet share, which was taken for a treadmill that changes speed")
    for start, stop in _skating(motion):
        yield Unjudged(f"slide in frames {start} to {stop - 1}, where the feet are down but never at rest", ("slide",))
    for contact in (*motion.contacts, *motion.body_contacts):
        if contact.intended_slide:
            yield Unjudged(f"an intended slide ({limb_label(contact.limb)}, from frame {contact.start})")
    if len(motion.character.legs) == 2 and not motion.whole_character.supports:
        yield Unjudged("hands, knees, seat and back, whose joints were not found")


def _skating(motion: Motion) -> list[tuple[int, int]]:
    """The ranges of frames in which a foot is at the ground, and nothing bears weight, for longer than a flight."""
    tracks, borne = motion.tracks, np.zeros(motion.timeline.rows, dtype=bool)
    for contacts in (motion.contacts, motion.body_contacts):
        for limb in {contact.limb for contact in contacts}:
            borne |= is_down(contacts.phases(limb))
    low = (
        np.min([track.clearance(motion.ground) for track in tracks], axis=0) < SKIMMING_LEGS * tracks.character.size_cm
    )
    longest = _LONGEST_UNSUPPORTED * natural_s(tracks) * motion.fps
    return [(start, stop) for start, stop in motion.timeline.runs(low & ~borne) if stop - start > longest]
