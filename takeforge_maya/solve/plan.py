"""What a lock is asked to do, and what it aims each foot at."""

from __future__ import annotations

from dataclasses import dataclass

from takeforge_maya.analysis.tracks import LegTrack
from takeforge_maya.maths.arrays import Floats, Ints


@dataclass(frozen=True)
class LockSettings:
    unlocked: frozenset[str] = frozenset()  # legs, by name, that are left to slide
    method: str = "pivot"  # or "ankle"
    blend_frames: float = 3.0
    max_correction_cm: float = 30.0
    plant_height_cm: float | None = None  # where each plant's sole is put, if anywhere
    level_soles: bool = False
    lower_pelvis: bool = True
    frames: tuple[int, int] | None = None  # the only ones that may change


@dataclass(frozen=True, eq=False)
class FootTarget:
    """Where a foot should be in each frame of the timeline, as a change from where it is."""

    track: LegTrack
    pivots: Ints
    offset: Floats  # (frames, 3): of the ball
    turn: Floats  # (frames, 4): in the world, about the ball
    weight: Floats  # (frames,): 1 where the foot is held, down to 0 where it is free
