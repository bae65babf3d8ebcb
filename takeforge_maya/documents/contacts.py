"""The contacts file, in which a user corrects the windows that were detected."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from takeforge_maya.documents.base import DocumentLike, Entry, open_document
from takeforge_maya.model.character import SUPPORT_NAMES, Character
from takeforge_maya.model.contact import Contact, Contacts
from takeforge_maya.model.loop import Loop

CONTACTS_VERSION = 1


def contacts_document(character: Character, contacts: Contacts, body: Iterable[Contact] = ()) -> dict[str, Any]:
    """Every leg, and each support that has one of the `body`'s contacts."""
    listed = {leg.name: contacts.of_limb(leg.name) for leg in character.legs}
    for contact in body:
        listed.setdefault(contact.limb, []).append(contact)
    return windows_document(contacts.timeline.frames, listed)


def windows_document(frames: int, contacts_of_limb: Mapping[str, Sequence[Contact]]) -> dict[str, Any]:
    """Each window as [start, stop], or as an object if it is an intended slide."""
    legs = {
        limb: [
            {"start": contact.start, "stop": contact.stop, "intended_slide": True}
            if contact.intended_slide
            else [contact.start, contact.stop]
            for contact in contacts
        ]
        for limb, contacts in contacts_of_limb.items()
    }
    supports = {name: legs.pop(name) for name in SUPPORT_NAMES if name in legs}
    return {"version": CONTACTS_VERSION, "frames": frames, "legs": legs} | ({"supports": supports} if supports else {})


def read_contacts(
    source: DocumentLike, character: Character, frames: int, loop: Loop | None
) -> dict[str, list[Contact]]:
    """The windows of each leg and support that the file lists."""
    document = open_document(
        source, "contacts file", CONTACTS_VERSION, required=["legs"], optional=["frames", "supports"]
    )
    if "frames" in document and document["frames"].whole_number() != frames:
        document["frames"].fail(f"is {document['frames'].value}, but the take has {frames}. Is it for another take?")
    listed = document["legs"].fields(optional=[leg.name for leg in character.legs])
    if "supports" in document:
        listed |= document["supports"].fields(optional=SUPPORT_NAMES)
    found = {}
    for leg, windows in listed.items():
        contacts = sorted((_contact(leg, entry, frames, loop) for entry in windows.elements()), key=lambda c: c.start)
        for earlier, later in pairwise(contacts):
            if later.start < earlier.stop:
                windows.fail(f"has windows that overlap at frame {later.start}. Join or shorten them.")
        found[leg] = contacts
    return found


def _contact(leg: str, entry: Entry, frames: int, loop: Loop | None) -> Contact:
    if isinstance(entry.value, list | tuple):
        fields = dict(zip(("start", "stop"), entry.elements(2), strict=True))
    else:
        fields = entry.fields(["start", "stop"], ["intended_slide"])
    start, stop = fields["start"].whole_number(), fields["stop"].whole_number()
    last_stop = max(frames, start + loop.period) if loop else frames
    if not (0 <= start < frames and start < stop <= last_stop):
        entry.fail(f"is {start} to {stop}, but needs 0 <= start < stop <= {frames}, with frames counted from 0.")
    return Contact(leg, start, stop, intended_slide="intended_slide" in fields and fields["intended_slide"].truth())
