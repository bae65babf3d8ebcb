"""The one contact detector: from a take to its Footing."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from takeforge_maya.contacts.phases import find_stances
from takeforge_maya.contacts.tracks import ANKLE, LegMotion, LimbTrack, observe
from takeforge_maya.maths.arrays import Floats, Ints
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.character import Character
from takeforge_maya.model.contact import Contact, Footing, Phase
from takeforge_maya.model.take import Take
from takeforge_maya.motion.flights import find_hovers

_PHASE_OF_PIVOT = tuple(pivot or Phase.FLAT for pivot in Phase)
# How much a frame says about the ground's height, by its pivot: a flat foot says the most.
TRUST_IN_HEIGHT = np.array([1e-6, 1e-6, 1e-4, 1e-4, 1e-2, 1.0])


def find_footing(take: Take, rig: Character | None = None) -> Footing:
    """When each foot is down, on what part, and how the ground moves."""
    return detect_footing(observe(take, rig))


def detect_footing(
    motion: LegMotion, given: Mapping[str, Sequence[Contact]] | None = None, in_place: bool | None = None
) -> Footing:
    """The footing of legs already observed.

    A leg in `given` keeps those windows, and only their pivots are found. `in_place` overrides that guess.
    """
    timeline, given = motion.timeline, given or {}
    empty = Footing(motion.rig, (), np.zeros((timeline.frames, 3)), timeline.first_frame, timeline.loop)
    known = {leg: replace(empty, contacts=tuple(contacts)) for leg, contacts in given.items()}
    down = {leg: timeline.lay_out(footing.pivots(leg)) > 0 for leg, footing in known.items()}
    stances = find_stances(motion, in_place, down)
    standing = True if given else ~find_hovers(motion, np.any(stances.pivots, axis=0))
    contacts: list[Contact] = []
    for track, pivots in zip(motion.tracks, stances.pivots, strict=True):
        leg, pivots = track.leg.name, timeline.gather(pivots * standing)
        windows = given[leg] if leg in given else _windows(empty, leg, pivots)
        heights = contact_heights(motion, track, empty, windows, pivots)
        contacts += _described(windows, _past_the_seam(empty, pivots), heights)
    return replace(empty, contacts=tuple(contacts), ground_velocity=timeline.gather(stances.ground_velocity))


def lowest_frames(motion: LegMotion, fraction: float) -> dict[str, list[Contact]]:
    """Windows by height alone: wherever an ankle is within the lowest `fraction` of its own vertical range."""
    timeline, found = motion.timeline, {}
    empty = Footing(motion.rig, (), np.zeros((timeline.frames, 3)), timeline.first_frame, timeline.loop)
    for track in motion.tracks:
        heights = track.positions[ANKLE, :, 1]
        own = heights[timeline.own]
        low = timeline.gather(heights <= own.min() + fraction * np.ptp(own) + 1e-9)
        found[track.leg.name] = _windows(empty, track.leg.name, low.view(np.uint8))
    return found


def contact_heights(
    motion: LegMotion, track: LimbTrack, footing: Footing, contacts: Iterable[Contact], pivots: Ints
) -> Floats:
    """The sole's height over the floor in each contact."""
    heights = motion.timeline.gather(track.sole_heights)
    climb = footing.loop.travel[1] if footing.loop else 0.0
    return contact_means(footing, contacts, heights, TRUST_IN_HEIGHT.take(pivots), climb)


def contact_means(
    footing: Footing, contacts: Iterable[Contact], values: Floats, weights: Floats, per_lap: float = 0.0
) -> Floats:
    """The weighted mean, over each contact, of a value per frame; 0 where there is no weight.

    Past a loop's seam the values are greater by `per_lap`, as heights are on stairs.
    """
    ends = np.array([(contact.start, contact.stop) for contact in contacts], dtype=np.intp).reshape(-1)
    if not len(ends):
        return np.zeros(0)
    values, weights = _past_the_seam(footing, values, per_lap), _past_the_seam(footing, weights)
    totals, total_weights = (
        np.add.reduceat(np.append(series, 0.0), ends)[::2] for series in (values * weights, weights)
    )
    return totals / np.maximum(total_weights, 1e-300)


def _past_the_seam(footing: Footing, values: Floats | Ints, per_lap: float = 0) -> Floats:
    """A value per frame, carried on through one more cycle of a loop."""
    loop = footing.loop
    return values if loop is None else np.concatenate([values[: loop.stop], values[loop.start : loop.stop] + per_lap])


def _windows(footing: Footing, leg: str, pivots: Ints) -> list[Contact]:
    loop = footing.loop
    windows = list(Runs.of(pivots[: loop.stop if loop else None] > 0))
    if loop and len(windows) > 1 and windows[0][0] == loop.start and windows[-1][1] == loop.stop:
        windows = [*windows[1:-1], (windows[-1][0], windows[0][1] + loop.period)]
    return [Contact(leg, start, stop, (), 0.0, False) for start, stop in windows]


def _described(windows: Sequence[Contact], pivots: Floats | Ints, heights: Floats) -> list[Contact]:
    """The windows with their phases and heights."""
    changes = np.flatnonzero(pivots[1:] != pivots[:-1]) + 1
    phases = list(zip(changes.tolist(), map(_PHASE_OF_PIVOT.__getitem__, pivots[changes].tolist()), strict=True))
    bounds = np.searchsorted(changes, [(window.start + 1, window.stop) for window in windows]).tolist()
    return [
        Contact(
            window.leg,
            window.start,
            window.stop,
            ((window.start, _PHASE_OF_PIVOT[pivots[window.start]]), *phases[first:last]),
            height,
            window.intended_slide,
        )
        for window, (first, last), height in zip(windows, bounds, heights.tolist(), strict=True)
    ]
