"""A take's frames. Files often declare a wrong rate or span, so both are checked against the keys."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from takeforge_maya.formats.fbx.curves import MAX_TICKS
from takeforge_maya.formats.fbx.records import past_limit
from takeforge_maya.formats.fbx.scene import FIRST_VALUE, Scene
from takeforge_maya.formats.fbx.stacks import Stack
from takeforge_maya.maths.arrays import Ints
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import MAX_FPS, MIN_FPS, require_size

CUSTOM_MODE = 14
_NTSC = 1000 / 1001
RATE_OF_MODE = {6: 30.0, 11: 24.0, 10: 25.0, 3: 60.0, 4: 50.0, 5: 48.0, 1: 120.0, 2: 100.0, 15: 96.0, 16: 72.0} | {
    9: 30 * _NTSC, 13: 24 * _NTSC, 17: 60 * _NTSC, 18: 120 * _NTSC, 12: 1000.0, 7: 30.0, 8: 30 * _NTSC,
}  # fmt: skip

_USUAL_FPS = 30.0
_ON_A_FRAME = 0.02  # frames: exporters round times through floats of 32 bits
_FEWEST_BAKED_KEYS = 5
_SLOWEST_BAKED_FPS = 10.0  # even keys that are further apart were set by hand


@dataclass(frozen=True, eq=False)
class Timing:
    fps: float
    ticks: Ints  # of each frame
    notes: tuple[Note, ...] = ()


def declared_rate(scene: Scene) -> float | None:
    mode = scene.settings.number("TimeMode", 0)
    rate = scene.settings.number("CustomFrameRate", 0) if mode == CUSTOM_MODE else RATE_OF_MODE.get(int(mode), 0)
    return rate if MIN_FPS <= rate <= MAX_FPS else None


def still(scene: Scene) -> Timing:
    """The one frame of a rig that has no keys."""
    return Timing(declared_rate(scene) or _USUAL_FPS, np.zeros(1, np.int64))


def frame_ticks(scene: Scene, start: float, frames: int, fps: float) -> Ints:
    if not abs(start) + frames * scene.ticks_per_second / fps <= MAX_TICKS:
        raise past_limit("seconds from time zero", MAX_TICKS // scene.ticks_per_second)
    return round(start) + np.rint(np.arange(frames) * (scene.ticks_per_second / fps)).astype(np.int64)


def find_timing(stack: Stack, others: Iterable[Stack], nodes: Collection[int], tracks: int, title: str) -> Timing:
    """The frames of a take with keys on these nodes. `tracks` is how many joints and curves are to be sampled."""
    scene = stack.scene
    densest = max(stack.curves_moving(nodes), key=lambda curve: curve.count).ticks
    fps, notes = _rate(declared_rate(scene), (densest - densest[0]) / scene.ticks_per_second)
    ticks_per_frame = scene.ticks_per_second / fps
    keyed = _keyed_span(stack, nodes)
    start, stop = _trimmed(keyed, stack, others, nodes)
    left_out = round((keyed[1] - keyed[0] - (stop - start)) / ticks_per_frame)
    if left_out:
        message = f"There are keys on {left_out} frames outside the span that the take declares. They were not read."
        notes += (Note("span", message, value=left_out),)
    frames = round((stop - start) / ticks_per_frame) + 1
    require_size(frames, tracks, title)
    ticks = frame_ticks(scene, start, frames, fps)
    is_baked = len(densest) == frames and np.abs(densest - ticks).max() < _ON_A_FRAME * ticks_per_frame
    return Timing(fps, densest if is_baked else ticks, notes)


def _rate(declared: float | None, seconds: Ints) -> tuple[float, tuple[Note, ...]]:
    """The declared rate, unless the keys were baked at another."""
    if declared and _fit(seconds, declared):
        return declared, ()
    baked = _baked_rate(seconds)
    if declared and not baked:
        return declared, ()
    fps = baked or next((rate for rate in RATE_OF_MODE.values() if rate < 1000 and _fit(seconds, rate)), _USUAL_FPS)
    claim = f"{declared:.5g} fps" if declared else "no frame rate"
    finding = f"Its keys fall at {fps:.5g} fps, so that" if _fit(seconds, fps) else f"A rate of {fps:.5g} fps"
    return fps, (Note("frame-rate", f"The file declares {claim}. {finding} was used.", value=fps),)


def _fit(seconds: Ints, fps: float) -> bool:
    frames = seconds * fps
    return bool(np.abs(frames - np.rint(frames)).max() < _ON_A_FRAME)


def _baked_rate(seconds: Ints) -> float | None:
    """The rate of evenly spaced keys: a standard or a whole one, where that fits."""
    if len(seconds) < _FEWEST_BAKED_KEYS or seconds[-1] == 0:
        return None
    rate = float((len(seconds) - 1) / seconds[-1])
    standard = min((float(round(rate)), *RATE_OF_MODE.values()), key=lambda each: abs(each - rate))
    for candidate in (standard, rate):
        is_even = np.abs(seconds * candidate - np.arange(len(seconds))).max() < _ON_A_FRAME
        if is_even and _SLOWEST_BAKED_FPS <= candidate <= MAX_FPS:
            return candidate
    return None


def _keyed_span(stack: Stack, nodes: Collection[int]) -> tuple[int, int]:
    """A lone key holds its value for ever, so it says nothing about the span if there are other curves."""
    curves = stack.curves_moving(nodes)
    moving = [curve for curve in curves if curve.count > 1] or curves[:1]
    return int(min(curve.ticks[0] for curve in moving)), int(max(curve.ticks[-1] for curve in moving))


def _declared_span(stack: Stack) -> tuple[int, int]:
    start, stop = (stack.element.find(name) for name in ("LocalStart", "LocalStop"))
    return start.integer(FIRST_VALUE) if start else 0, stop.integer(FIRST_VALUE) if stop else 0


def _trimmed(keyed: tuple[int, int], stack: Stack, others: Iterable[Stack], nodes: Collection[int]) -> tuple[int, int]:
    """The keyed span within the declared one, unless that is plainly just the scene's, given to unlike takes."""
    declared = _declared_span(stack)
    start, stop = max(keyed[0], declared[0]), min(keyed[1], declared[1])
    if start >= stop or (start, stop) == keyed:
        return keyed
    twins = (other for other in others if other is not stack and _declared_span(other) == declared)
    return keyed if any(twin.curves_moving(nodes) for twin in twins) else (start, stop)
