"""When limbs rest on something."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

import numpy as np

from takeforge_maya.maths.arrays import Bools, Floats, Ints, read_only
from takeforge_maya.model.timeline import Timeline

DOUBTFUL = 0.7  # a contact of less confidence is worth a look


class Phase(IntEnum):
    """What bears the weight, and so stays still. From one frame to the next, the lesser of their two phases holds.

    Ask `is_down`, `is_at_rest` and the like, rather than comparing by this order.
    """

    NONE = 0
    SKIM = 1  # touching, but not yet or no longer at rest
    HEEL = 2
    TOE = 3
    BALL = 4
    FLAT = 5


def is_down(phases: Ints) -> Bools:
    return phases > Phase.NONE.value


def is_at_rest(phases: Ints) -> Bools:
    """Whether some part of the limb is still."""
    return phases > Phase.SKIM.value


def is_on_forefoot(phases: Ints) -> Bools:
    """Whether the ball or the toes bear weight, with or without the heel."""
    return phases > Phase.HEEL.value


def is_on_ball(phases: Ints) -> Bools:
    return phases >= Phase.BALL.value


def is_flat(phases: Ints) -> Bools:
    return phases == Phase.FLAT.value


def held_phases(phases: Ints) -> Ints:
    """(rows - 1,): the phase that is at rest from each row to the next, or NONE."""
    held = np.minimum(phases[1:], phases[:-1])
    return held * is_at_rest(held)


@dataclass(frozen=True)
class Contact:
    """A limb at rest, from touch-down to lift-off. Across a loop's seam, `stop` runs on past the loop's end."""

    limb: str  # the name of a leg, or of a `Support`
    start: int
    stop: int
    phases: tuple[tuple[int, Phase], ...] = ()  # each with the frame at which it takes over; flat if there are none
    intended_slide: bool = False  # the limb is down but is not to be locked
    confidence: float = field(default=1.0, compare=False)  # from 0.5 for a toss-up, to 1 for one that is sure or given


@dataclass(frozen=True, eq=False)
class Contacts:
    """All those of a take, by limb and then in time."""

    timeline: Timeline
    listed: tuple[Contact, ...] = ()

    def __iter__(self) -> Iterator[Contact]:
        return iter(self.listed)

    def __len__(self) -> int:
        return len(self.listed)

    def of_limb(self, limb: str) -> list[Contact]:
        return [contact for contact in self.listed if contact.limb == limb]

    def windows(self, contact: Contact) -> list[tuple[int, int]]:
        """The contact as half-open ranges of the take's own frames: two, if it crosses the seam."""
        return self.timeline.windows(contact.start, contact.stop)

    def phases(self, limb: str) -> Ints:
        """(rows,): the limb's `Phase` along the timeline."""
        if limb not in self._phases:
            self._phases[limb] = read_only(self.timeline.lay_out(self.phases_by_frame(limb)), np.uint8)
        return self._phases[limb]

    def phases_by_frame(self, limb: str) -> Ints:
        """(frames,): the same in the take's own frames."""
        frames, loop = self.timeline.frames, self.timeline.loop
        marks: list[tuple[int, Phase]] = []
        for contact in sorted(self.of_limb(limb), key=lambda contact: contact.start):
            marks += contact.phases or [(contact.start, Phase.FLAT)]
            marks.append((contact.stop, Phase.NONE))
        starts, kinds = zip((0, Phase.NONE), *marks, (2 * frames, Phase.NONE), strict=True)
        # A phase ends at the next mark, or at a later mark that lies earlier, as the stop of a shortened contact may.
        bounds = np.maximum(np.minimum.accumulate(np.array(starts[::-1]))[::-1], 0)
        phases = np.frombuffer(bytes(kinds[:-1]), dtype=np.uint8).repeat(bounds[1:] - bounds[:-1])
        if loop:
            cycle = phases[loop.start : loop.stop]
            np.maximum(cycle, phases[loop.stop : loop.stop + loop.period], out=cycle)
            phases[loop.stop] = cycle[0]
        return phases[:frames]

    def overlaps(self, contact: Contact) -> bool:
        """Whether its limb is down here in any of the frames of a contact from elsewhere."""
        return bool(self.phases(contact.limb)[self.timeline.rows_of(contact.start, contact.stop)].any())

    @property
    def to_hold(self) -> Contacts:
        """Without the intended slides."""
        kept = tuple(contact for contact in self.listed if not contact.intended_slide)
        return self if len(kept) == len(self.listed) else Contacts(self.timeline, kept)

    @cached_property
    def _phases(self) -> dict[str, Ints]:
        return {}


def contacts_from_phases(limb: str, phases: Ints, timeline: Timeline, windows: Sequence[Contact]) -> list[Contact]:
    """The windows, each with its part of (rows,) phases. Where those have none, the limb counts as flat."""
    by_frame = timeline.gather(phases)
    if loop := timeline.loop:
        by_frame = np.concatenate([by_frame[: loop.stop], by_frame[loop.start : loop.stop]])
    changes = (by_frame[1:] != by_frame[:-1]).nonzero()[0] + 1
    marks = list(zip(changes.tolist(), map(_PHASE_OF_VALUE.__getitem__, by_frame[changes].tolist()), strict=True))
    bounds = changes.searchsorted([(window.start + 1, window.stop) for window in windows]).tolist()
    return [
        Contact(
            limb,
            window.start,
            window.stop,
            ((window.start, _PHASE_OF_VALUE[by_frame[window.start]]), *marks[first:last]),
            window.intended_slide,
            window.confidence,
        )
        for window, (first, last) in zip(windows, bounds, strict=True)
    ]


def contacts_where(limb: str, down: Bools, timeline: Timeline, confidence: Floats | None = None) -> list[Contact]:
    """A contact without phases for each stretch of rows in which the limb is down. `confidence` is by row or step."""
    return [
        Contact(
            limb,
            start,
            stop,
            confidence=1.0 if confidence is None else float(confidence[timeline.rows_of(start, stop)].max(initial=0.5)),
        )
        for start, stop in timeline.runs(down)
    ]


_PHASE_OF_VALUE = tuple(phase or Phase.FLAT for phase in Phase)
