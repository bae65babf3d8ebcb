"""What a character stands on. Every tool asks it the same question: how far is this point from you?"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

import numpy as np

from takeforge_maya.maths.arrays import UP, Floats, Ints


class GroundKind(Enum):
    LEVEL = "level"
    DRIFTING = "drifting"  # one floor, which wanders up and down under the feet as it should not
    TERRAIN = "terrain"  # steps or slopes, which are meant


@dataclass(frozen=True, eq=False, kw_only=True)
class Ground(ABC):
    kind: GroundKind = GroundKind.LEVEL
    velocity: Floats | None = None  # (rows, 3) in cm/s, for the treadmill under an in-place take

    @abstractmethod
    def closest(self, points: Floats, rows: slice | Ints = slice(None)) -> tuple[Floats, Floats]:
        """For a world point in each of these rows of the timeline: its distance from the surface, which is negative
        under it, and the surface's normal there. The points are (..., rows, 3), and the normals broadcast to that.
        """

    def under(self, limb: str) -> Ground:
        """The surface that this limb meets, where that is not the same for all."""
        return self


@dataclass(frozen=True, eq=False)
class Floor(Ground):
    """A level plane: at one height, or at one for each row."""

    height_cm: Floats | float = 0.0

    def closest(self, points: Floats, rows: slice | Ints = slice(None)) -> tuple[Floats, Floats]:
        height = self.height_cm[rows] if isinstance(self.height_cm, np.ndarray) else self.height_cm
        return points[..., 1] - height, UP


@dataclass(frozen=True, eq=False)
class Steps(Ground):
    """Terrain that is known only where the limbs rest on it. Between its plants, a limb's floor is the lowest one."""

    heights_cm: Mapping[str, Floats]  # by limb: (rows,)

    @property
    def lowest_cm(self) -> float:
        return min(float(heights.min()) for heights in self.heights_cm.values())

    def closest(self, points: Floats, rows: slice | Ints = slice(None)) -> tuple[Floats, Floats]:
        return points[..., 1] - self.lowest_cm, UP

    def under(self, limb: str) -> Ground:
        return Floor(self.heights_cm[limb], kind=self.kind, velocity=self.velocity) if limb in self.heights_cm else self
