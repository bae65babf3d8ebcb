"""What a lock is asked to do, and what it aims each foot at."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from takeforge_maya.contacts.repeated_frames import moves_of_ground
from takeforge_maya.contacts.tracks import ANKLE, BALL, LegMotion, LimbTrack
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Bools, Floats, Ints, floats
from takeforge_maya.maths.filters import smoothstep
from takeforge_maya.model.contact import Footing, Phase

_RANGE_FADE_S = 0.15


@dataclass(frozen=True)
class LockSettings:
    unlocked: frozenset[str] = frozenset()  # legs, by name, that are left to slide
    method: str = "pivot"  # or "ankle"
    blend_frames: float = 3.0
    max_correction_cm: float = 30.0
    # Where each plant's sole is put, if anywhere: at one height, or per leg at one for each frame of the timeline.
    plant_height_cm: float | Mapping[str, Floats] | None = None
    level_soles: bool = False
    lower_pelvis: bool = True
    frames: tuple[int, int] | None = None  # the only ones that may change
    leg_solver: str = "null-space"  # for legs of more than two bones; or "knee-plane", which bends only the knee
    foot_rotation: str = "roll"  # in a plant: held while flat; "world": held throughout; "animated": never held


class LockPlan(NamedTuple):
    """The settings, laid out along a take's timeline."""

    settings: LockSettings
    fps: float
    ground_steps: Floats  # (frames - 1, 3)
    freedom: Floats  # (frames,): 0 where nothing may change, easing up to 1 inside the range

    @classmethod
    def of(cls, motion: LegMotion, footing: Footing, settings: LockSettings) -> LockPlan:
        timeline = motion.timeline
        freedom = np.ones(len(motion.root))
        if settings.frames is not None:
            frames = np.arange(timeline.frames)
            inside = (settings.frames[0] <= frames) & (frames < settings.frames[1])
            if (loop := timeline.loop) and loop.stop < timeline.frames:  # a closing key and its twin change together
                inside[[loop.start, loop.stop]] = inside[loop.start] & inside[loop.stop]
            freedom = eased(timeline.lay_out(inside), max(settings.blend_frames, _RANGE_FADE_S * motion.fps))
        return cls(settings, motion.fps, moves_of_ground(motion, footing), freedom)

    def unless_frozen(self, weights: Floats | float, frozen: float) -> Floats | float:
        """The weights, with `frozen` in the frames that may not change."""
        return weights if self.settings.frames is None else np.where(self.freedom > 0, weights, frozen)

    def on_ground(self, path: Floats) -> Floats:
        """A (frames, 3) path in the world, as the moving ground of an in-place take sees it."""
        return path - np.cumsum(np.vstack([np.zeros(3), self.ground_steps]), axis=0)


@dataclass(frozen=True, eq=False)
class FootTarget:
    """Where a foot should be in each frame of the timeline, as a change from where it is."""

    track: LimbTrack
    pivots: Ints
    offset: Floats  # (frames, 3): of the ball
    turn: Floats  # (frames, 4): in the world, about the ball

    def __post_init__(self) -> None:
        frames = self.track.points.shape[1]
        object.__setattr__(self, "offset", floats(self.offset).reshape(frames, 3))
        object.__setattr__(self, "turn", floats(self.turn).reshape(frames, 4))

    @cached_property
    def planted(self) -> Bools:
        return self.pivots > Phase.SKIM

    @property
    def arm(self) -> Floats:
        """(frames, 3): from the ball to the ankle."""
        return quaternions.rotate(self.turn, self.track.positions[ANKLE] - self.track.points[BALL])


def eased(mask: Bools, fade_frames: float) -> Floats:
    """1 inside each run and 0 outside, easing over its first and last frames, but not at the timeline's ends."""
    frames = np.arange(len(mask), dtype=np.float64)
    since = frames - np.maximum.accumulate(np.where(mask, -np.inf, frames))
    until = np.minimum.accumulate(np.where(mask, np.inf, frames)[::-1])[::-1] - frames
    return smoothstep(np.minimum(since, until) / (fade_frames + 1))
