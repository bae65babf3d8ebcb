"""A take that repeats."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, Ints, read_only

_NOWHERE: Floats = read_only(np.zeros(3))


@dataclass(frozen=True, eq=False)
class Lap:
    """How each repeat lies against the one before: swung about a vertical axis, and then moved.

    A straight loop has no yaw. A turning one travels only by what it climbs.
    """

    travel: Floats  # (3,)
    yaw: float = 0.0
    centre: Floats = field(default_factory=lambda: _NOWHERE)  # (3,): a point of that axis

    def __post_init__(self) -> None:
        object.__setattr__(self, "travel", read_only(self.travel))

    def rotations(self, laps: Floats | Ints) -> Floats:
        """(n, 4): the yaw of (n,) laps, whole or not."""
        return quaternions.about(UP, laps * self.yaw)

    def carry(self, points: Floats, laps: Floats | Ints) -> Floats:
        """(n, 3) points, each as many laps further on."""
        if self.yaw:
            points = self.centre + quaternions.rotate(self.rotations(laps), points - self.centre)
        return points + laps[:, None] * self.travel


@dataclass(frozen=True, eq=False)
class Loop:
    """The frames `start` to `stop` repeat. Frame `stop`, if the take has it, is a closing key."""

    start: int
    stop: int
    lap: Lap

    @property
    def period(self) -> int:
        return self.stop - self.start
