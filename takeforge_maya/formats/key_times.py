"""A steady frame rate for curves that only have key times."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from takeforge_maya.errors import FileError
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.model.take import MAX_FPS

DEFAULT_FPS = 30.0
MAX_FRAMES_PER_KEY = 100
MAX_FRAMES_WITHOUT_KEYS = 36_000

_COMMON_RATES = (30.0, 24.0, 25.0, 60.0, 50.0, 48.0, 120.0, 100.0, 30_000 / 1001, 24_000 / 1001, 60_000 / 1001)
_LOWEST_BAKED_FPS = 10.0  # even keys further apart than this are poses, to be interpolated
_HIGHEST_CHOSEN_FPS = 120.0
_ON_FRAME = 0.02  # frames
_SINGLE_PRECISION = 2.0**-23


@dataclass(frozen=True)
class FrameGrid:
    start_s: float
    fps: float
    frames: int

    @property
    def times(self) -> Floats:
        return self.start_s + np.arange(self.frames) / self.fps

    @property
    def tolerance_s(self) -> float:
        """A key this near to a frame is on it. Files round their times."""
        return _ON_FRAME / self.fps + _SINGLE_PRECISION * (abs(self.start_s) + self.frames / self.fps)

    def holds(self, key_times: Floats) -> bool:
        """Whether every key is on a frame."""
        frames = (key_times - self.start_s) * self.fps
        return bool(np.abs(frames - np.round(frames)).max() <= self.tolerance_s * self.fps)


def grid_for_keys(key_times: Floats, title: str) -> FrameGrid:
    """Frames from the first key to the last, on the keys themselves wherever a rate allows it.

    `key_times` are in seconds, sorted and without repeats.
    """
    start, span = float(key_times[0]), float(key_times[-1] - key_times[0])
    if span < 1 / MAX_FPS:
        return FrameGrid(start, DEFAULT_FPS, 1)
    typical_fps = 1 / float(np.median(np.diff(key_times)))
    even_fps = (len(key_times) - 1) / span
    baked = [rate for rate in (even_fps, typical_fps) if _LOWEST_BAKED_FPS - 0.01 <= rate <= MAX_FPS]
    for fps in (*(tidy for rate in baked for tidy in _tidy_rates(rate)), *_COMMON_RATES):
        grid = FrameGrid(start, fps, round(span * fps) + 1)
        if grid.frames > 1 and grid.holds(key_times):
            break
    else:
        steps = math.ceil(span * min(max(typical_fps, DEFAULT_FPS), _HIGHEST_CHOSEN_FPS))
        grid = FrameGrid(start, steps / span, steps + 1)
    require_enough_keys(grid.frames, len(key_times), span, title)
    return grid


def require_enough_keys(frames: int, keys: int, seconds: float, title: str) -> None:
    """Refuse a vast take that a few keys ask for: one of them has strayed."""
    if frames > MAX_FRAMES_WITHOUT_KEYS + MAX_FRAMES_PER_KEY * keys:
        raise FileError(f"{title}: {keys} keys are spread over {seconds:.6g} s. Delete the stray key.")


def _tidy_rates(fps: float) -> list[float]:
    """The rates that a measured one may stand for, likeliest first."""
    near = sorted({float(round(fps)), *_COMMON_RATES}, key=lambda rate: abs(rate - fps))[0]
    return [near, fps] if abs(near - fps) < 0.002 * fps else [fps]
