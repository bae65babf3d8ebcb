"""The frames that count as motion. A loop is laid out several times over, so that its seam is nothing special.

A take has frames, and its timeline has rows. Detection and solvers work on rows; only this class converts.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Bools, Floats, Ints
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.loop import Lap, Loop

_Values = TypeVar("_Values", Floats, Ints, Bools)

_LEAD_S = 3.0  # of repeats on either side: longer than any correction takes to die away


@dataclass(frozen=True, eq=False)
class Timeline:
    frames: int  # of the take
    fps: float
    first_frame: int = 0  # those before it are a leading T-pose, not motion
    loop: Loop | None = None

    @cached_property
    def own(self) -> slice:
        """The rows of the take's own frames, from `first_frame` on."""
        start = self._laps * self.loop.period if self.loop else 0
        return slice(start, start + self.frames - self.first_frame)

    @property
    def rows(self) -> int:
        return (2 * self._laps + 1) * self.loop.period if self.loop else self.frames - self.first_frame

    def with_lap(self, change: Callable[[Lap], Lap]) -> Timeline:
        """The timeline of the same frames, after an edit that changes where each repeat ends."""
        return replace(self, loop=replace(self.loop, lap=change(self.loop.lap))) if self.loop else self

    def rows_of(self, start: int, stop: int) -> slice:
        """The rows of a range of frames, which may run on past a loop's seam."""
        shift = self.own.start - self.first_frame
        return slice(max(start + shift, 0), max(stop + shift, 0))

    def in_window(self, start: int, stop: int) -> Bools:
        """A mask of the rows that show a range of frames, in every repeat of a loop."""
        frames: Bools = np.zeros(self.frames, dtype=bool)
        for first, last in self.windows(start, stop):
            frames[first:last] = True
        return frames[self._frame_of_row]

    def lay_out(self, values: _Values) -> _Values:
        """A value per frame, as a value per row."""
        return values[self._frame_of_row]

    def lay_out_vectors(self, vectors: Floats) -> Floats:
        """A world direction per frame, as one per row: each repeat of a turning loop yaws it further."""
        vectors, loop = self.lay_out(vectors), self.loop
        return quaternions.rotate(loop.lap.rotations(self._lap_of_row(loop)), vectors) if loop else vectors

    def lay_out_poses(self, parents: Sequence[int], rotations: Floats, translations: Floats) -> tuple[Floats, Floats]:
        """Local poses per row, each repeat carrying on from where the last one ended."""
        rotations, translations = self.lay_out(rotations), self.lay_out(translations)
        if self.loop is None:
            return rotations, translations
        lap, laps = self.loop.lap, self._lap_of_row(self.loop)
        for top in (joint for joint, parent in enumerate(parents) if parent < 0):
            translations[:, top] = lap.carry(translations[:, top], laps)
            if lap.yaw:
                rotations[:, top] = quaternions.multiply(lap.rotations(laps), rotations[:, top])
        return rotations, translations

    def gather(self, values: _Values) -> _Values:
        """A value per row, as a value per frame: zero before `first_frame`."""
        gathered = np.zeros((self.frames, *values.shape[1:]), values.dtype)
        gathered[self.first_frame :] = values[self.own]
        return gathered

    def greatest(self, values: Floats) -> tuple[int, float]:
        """The frame in which a value per row is greatest, and that value."""
        row = int(values[self.own].argmax())
        return self.first_frame + row, float(values[self.own][row])

    def runs(self, mask: Bools) -> list[tuple[int, int]]:
        """The half-open ranges of frames in which a mask of rows is true. One across a loop's seam runs on past it."""
        loop = self.loop
        runs = list(Runs.of(self.gather(mask)[: loop.stop if loop else None]))
        if loop and len(runs) > 1 and runs[0][0] == loop.start and runs[-1][1] == loop.stop:
            return [*runs[1:-1], (runs[-1][0], runs[0][1] + loop.period)]
        return runs

    def windows(self, start: int, stop: int) -> list[tuple[int, int]]:
        """Such a range as half-open ranges of the take's own frames: two, if it crosses the seam."""
        windows = [(start, min(stop, self.frames))]
        if self.loop and stop > self.loop.stop:
            windows.append((self.loop.start, stop - self.loop.period))
        elif self.loop and start == self.loop.start and self.frames > self.loop.stop:
            windows.append((self.loop.stop, self.frames))
        windows.sort()
        return [(windows[0][0], self.frames)] if len(windows) == 2 and windows[0][1] >= windows[1][0] else windows

    @property
    def _laps(self) -> int:
        """How many repeats lie on either side of a loop."""
        return math.ceil(_LEAD_S * self.fps / self.loop.period) if self.loop else 0

    def _lap_of_row(self, loop: Loop) -> Ints:
        """Counted from the take's own."""
        return (np.arange(self.rows) - self.own.start + self.first_frame - self._frame_of_row) // loop.period

    @cached_property
    def _frame_of_row(self) -> slice | Ints:
        if self.loop is None:
            return slice(self.first_frame, None)
        frames = np.tile(np.arange(self.loop.start, self.loop.stop), 2 * self._laps + 1)
        frames[self.own] = np.arange(self.first_frame, self.frames)  # a closing key stands in for the frame it repeats
        return frames
