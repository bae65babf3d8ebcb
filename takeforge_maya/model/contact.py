"""When feet are down."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from takeforge_maya.maths.arrays import Floats, Ints, read_only
from takeforge_maya.model.character import Character


class Phase(IntEnum):
    """What bears the weight, and so stays still. From one frame to the next, the lesser of their two pivots holds."""

    NONE = 0
    SKIM = 1  # touching, but not yet or no longer at rest
    HEEL = 2
    TOE = 3
    BALL = 4
    FLAT = 5


@dataclass(frozen=True)
class Contact:
    """One plant, from touch-down to lift-off. Across a loop's seam, `stop` runs on past the loop's end."""

    leg: str
    start: int
    stop: int
    phases: tuple[tuple[int, Phase], ...] = ()  # each pivot with the frame at which it takes over
    height_cm: float = 0.0  # of the sole over the floor
    intended_slide: bool = False  # the foot is down but is not to be locked

    def at_height(self, height_cm: float) -> Contact:
        return Contact(self.leg, self.start, self.stop, self.phases, height_cm, self.intended_slide)


@dataclass(frozen=True, eq=False)
class Loop:
    """The frames `start` to `stop` repeat. Frame `stop`, if the take has it, is a closing key."""

    start: int
    stop: int
    travel: Floats  # (3,): how far the body moves in one cycle

    @property
    def period(self) -> int:
        return self.stop - self.start


@dataclass(frozen=True, eq=False)
class TurningLoop(Loop):
    """Each lap is the one before, swung about a vertical axis. Its `travel` is only what it climbs."""

    turn: float  # radians a lap
    centre: Floats  # (3,): a point of that axis


@dataclass(frozen=True, eq=False)
class Footing:
    """How a take stands on its ground: what the contact detector finds, and what solvers and measures need."""

    rig: Character
    contacts: tuple[Contact, ...]  # by leg, then in time
    ground_velocity: Floats  # (frames, 3) in cm/s: zero, but for the moving ground of an in-place take
    first_frame: int = 0  # those before it are a reference pose, not motion
    loop: Loop | None = None

    @property
    def frames(self) -> int:
        return len(self.ground_velocity)

    @cached_property
    def in_place(self) -> bool:
        return bool(self.ground_velocity.any())

    def of_leg(self, leg: str) -> list[Contact]:
        return [contact for contact in self.contacts if contact.leg == leg]

    def windows(self, contact: Contact) -> list[tuple[int, int]]:
        """A contact as half-open ranges of the take's own frames: two, if it crosses the seam."""
        windows = [(contact.start, min(contact.stop, self.frames))]
        if self.loop and contact.stop > self.loop.stop:
            windows.append((self.loop.start, contact.stop - self.loop.period))
        elif self.loop and contact.start == self.loop.start and self.frames > self.loop.stop:
            windows.append((self.loop.stop, self.frames))
        windows.sort()
        return [(windows[0][0], self.frames)] if len(windows) == 2 and windows[0][1] >= windows[1][0] else windows

    def pivots(self, leg: str, *, intended_slides: bool = True) -> Ints:
        """(frames,): the leg's `Phase` in each frame. A contact without phases is flat throughout."""
        if (leg, intended_slides) not in self._painted:
            self._painted[leg, intended_slides] = read_only(self._paint(leg, intended_slides), np.uint8)
        return self._painted[leg, intended_slides]

    @cached_property
    def _painted(self) -> dict[tuple[str, bool], Ints]:
        return {}

    def _paint(self, leg: str, intended_slides: bool) -> Ints:
        marks: list[tuple[int, Phase]] = []
        for contact in sorted(self.of_leg(leg), key=lambda contact: contact.start):
            if intended_slides or not contact.intended_slide:
                marks += contact.phases or [(contact.start, Phase.FLAT)]
                marks.append((contact.stop, Phase.NONE))
        frames, kinds = zip((0, Phase.NONE), *marks, (2 * self.frames, Phase.NONE), strict=True)
        # A phase ends at the next mark, or at a later mark that lies earlier, as the stop of a shortened contact may.
        bounds = np.minimum.accumulate(np.array(frames[::-1]))[::-1].clip(0)
        pivots = np.frombuffer(bytes(kinds[:-1]), dtype=np.uint8).repeat(bounds[1:] - bounds[:-1])
        if self.loop:
            cycle = pivots[self.loop.start : self.loop.stop]
            np.maximum(cycle, pivots[self.loop.stop : self.loop.stop + self.loop.period], out=cycle)
            pivots[self.loop.stop] = cycle[0]
        return pivots[: self.frames]
