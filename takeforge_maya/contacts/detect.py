"""The one contact detector: when each limb is down, on what part, and how the floor moves under it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from takeforge_maya.contacts.keyed_cycles import steps_by_height
from takeforge_maya.contacts.measures import steps_within
from takeforge_maya.contacts.parameters import FITTED, ContactModel
from takeforge_maya.contacts.phases import find_phases
from takeforge_maya.contacts.support import find_hovers
from takeforge_maya.contacts.tracks import ANKLE, Tracks
from takeforge_maya.model.contact import Contact, Contacts, Phase, contacts_from_phases, contacts_where, is_down
from takeforge_maya.model.ground import Floor


class Detection(NamedTuple):
    contacts: Contacts
    floor: Floor  # at a height of 0, and a treadmill if the take is in place


def detect_contacts(
    tracks: Tracks, given: Mapping[str, Sequence[Contact]], in_place: bool | None, model: ContactModel = FITTED
) -> Detection:
    """A limb in `given` keeps those windows, and only their phases are found. `in_place` overrides that guess."""
    timeline = tracks.timeline
    down = {limb: is_down(Contacts(timeline, tuple(windows)).phases(limb)) for limb, windows in given.items()}
    found, confidences, glides, treadmill, never_still = find_phases(tracks, in_place, down, model)
    has_failed = never_still or not all(phases.any() for phases in found)
    if has_failed and not given and treadmill is not None and (stepping := steps_by_height(tracks)):
        down, sweep = stepping
        found = [
            np.maximum(phases, rows * np.uint8(Phase.BALL))
            for phases, rows in zip(find_phases(tracks, True, down, model)[0], down.values(), strict=True)
        ]
        treadmill = np.tile(sweep, (timeline.rows, 1))
        confidences = [np.full(timeline.rows, 0.5)] * len(tracks)
    standing = True if down else ~find_hovers(tracks, np.any(found, axis=0))
    contacts: list[Contact] = []
    for track, phases, confidence, gliding in zip(tracks, found, confidences, glides, strict=True):
        limb, phases = track.limb.name, phases * standing
        windows = given[limb] if limb in given else contacts_where(limb, is_down(phases), timeline, confidence)
        if limb not in given and gliding.any():
            windows = [
                replace(each, intended_slide=bool(gliding[steps_within(each, timeline)].any())) for each in windows
            ]
        contacts += contacts_from_phases(limb, phases, timeline, windows)
    # Every lap of a loop gets the same velocity, as it gets the same contacts.
    velocity = (
        None if treadmill is None or not treadmill.any() else timeline.lay_out_vectors(timeline.gather(treadmill))
    )
    return Detection(Contacts(timeline, tuple(contacts)), Floor(velocity=velocity))


def lowest_windows(tracks: Tracks, fraction: float) -> dict[str, list[Contact]]:
    """Windows by height alone: wherever an ankle is within the lowest `fraction` of its own vertical range."""
    found = {}
    for track in tracks:
        heights = track.positions[ANKLE, :, 1]
        own = heights[tracks.timeline.own]
        low = heights <= own.min() + fraction * np.ptp(own) + 1e-9
        found[track.limb.name] = contacts_where(track.limb.name, low, tracks.timeline)
    return found
