"""What a lock is asked to do, and what its stages hand to each other."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from takeforge_maya.contacts.repeated_frames import ground_steps
from takeforge_maya.contacts.tracks import ANKLE, LimbTrack, Tracks
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Bools, Floats, Ints, floats
from takeforge_maya.maths.filters import smoothstep
from takeforge_maya.model.character import BALL
from takeforge_maya.model.contact import Contacts, is_at_rest
from takeforge_maya.model.ground import Floor, Ground
from takeforge_maya.posing.two_bone import LocalTurns

_RANGE_FADE_S = 0.15


@dataclass(frozen=True)
class LockSettings:
    unlocked: frozenset[str] = frozenset()  # legs, by name, that are left to slide
    blend_frames: float = 3.0
    max_correction_cm: float = 30.0
    ground: Ground | None = None  # on which each plant is put; with None it keeps its height
    level_soles: bool = False
    lower_pelvis: bool = True
    frames: tuple[int, int] | None = None  # the only ones that may change
    knee_only: bool = False  # in a leg of more than two bones, bend only the knee
    foot_rotation: str = "roll"  # in a plant: held while flat; "world": held throughout; "animated": never held
    spares_settled: bool = True  # leave alone a plant that was keyed or locked already, and hardly slips
    softens_pops: bool = False  # give up some slide where holding a foot would make a joint pop


class LockPlan(NamedTuple):
    """The settings and the contacts, laid out along a take's timeline."""

    settings: LockSettings
    fps: float
    contacts: Contacts
    ground_steps: Floats  # (rows - 1, 3)
    freedom: Floats  # (rows,): 0 where nothing may change, easing up to 1 inside the range

    @classmethod
    def of(cls, tracks: Tracks, contacts: Contacts, floor: Floor, settings: LockSettings) -> LockPlan:
        timeline = tracks.timeline
        freedom = np.ones(timeline.rows)
        if settings.frames is not None:
            frames = np.arange(timeline.frames)
            inside = (settings.frames[0] <= frames) & (frames < settings.frames[1])
            if (loop := timeline.loop) and loop.stop < timeline.frames:  # a closing key and its twin change together
                inside[[loop.start, loop.stop]] = inside[loop.start] & inside[loop.stop]
            freedom = eased(timeline.lay_out(inside), max(settings.blend_frames, _RANGE_FADE_S * timeline.fps))
        return cls(settings, timeline.fps, contacts, ground_steps(tracks, floor), freedom)

    def locked_phases(self, limb: str) -> Ints:
        """(rows,): those of the limb's phases that are to be held."""
        phases = self.contacts.to_hold.phases(limb)
        return np.zeros_like(phases) if limb in self.settings.unlocked else phases

    def unless_frozen(self, weights: Floats | float, frozen: float) -> Floats | float:
        """The weights, with `frozen` in the rows that may not change."""
        return weights if self.settings.frames is None else np.where(self.freedom > 0, weights, frozen)

    def on_ground(self, path: Floats) -> Floats:
        """A (rows, 3) path in the world, as the treadmill of an in-place take sees it."""
        return path - np.cumsum(np.vstack([np.zeros(3), self.ground_steps]), axis=0)


@dataclass(frozen=True, eq=False)
class FootTarget:
    """Where a foot should be in each row, as a change from where it is."""

    track: LimbTrack
    phases: Ints
    offset: Floats  # (rows, 3): of the ball
    turn: Floats  # (rows, 4): a rotation in the world, about the ball
    excess: Floats | float = 0.0  # (rows,): how much further Max Correction kept it from going

    def __post_init__(self) -> None:
        rows = self.track.points.shape[1]
        object.__setattr__(self, "offset", floats(self.offset).reshape(rows, 3))
        object.__setattr__(self, "turn", floats(self.turn).reshape(rows, 4))

    @cached_property
    def planted(self) -> Bools:
        return is_at_rest(self.phases)

    @property
    def is_a_change(self) -> bool:
        return bool(self.offset.any() or self.turn[:, :3].any())

    @property
    def arm(self) -> Floats:
        """(rows, 3): from the ball to the ankle."""
        return quaternions.rotate(self.turn, self.track.positions[ANKLE] - self.track.points[BALL])


class PosedLeg(NamedTuple):
    target: FootTarget
    turns: LocalTurns  # none for a leg that stays as it is
    miss: Floats | float = 0.0  # (rows,): how far the ankle ends from where it should be


class LockSolution(NamedTuple):
    drop: Floats  # (rows,): of the pelvis
    legs: Sequence[PosedLeg]


LockMethod = Callable[[Tracks, LockPlan], LockSolution]


def eased(mask: Bools, fade_frames: float) -> Floats:
    """1 inside each run and 0 outside, easing over its first and last rows, but not at the timeline's ends."""
    rows = np.arange(len(mask), dtype=np.float64)
    since = rows - np.maximum.accumulate(np.where(mask, -np.inf, rows))
    until = np.minimum.accumulate(np.where(mask, np.inf, rows)[::-1])[::-1] - rows
    return smoothstep(np.minimum(since, until) / (fade_frames + 1))
