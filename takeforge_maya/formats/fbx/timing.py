"""A take's frames. Files often declare a wrong rate or span, so both are checked against the keys."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from takeforge_maya.formats.fbx.curves import MAX_TICKS, Curve
from takeforge_maya.formats.fbx.records import past_limit
from takeforge_maya.formats.fbx.scene import FbxScene
from takeforge_maya.formats.fbx.stacks import Stack
from takeforge_maya.formats.key_times import DEFAULT_FPS, FrameGrid, grid_for_keys, require_enough_keys
from takeforge_maya.maths.arrays import Floats, Ints
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import MAX_FPS, MIN_FPS, Take, require_size

CUSTOM_MODE = 14
TAKE_RATE = "takeforge_fps"  # a take's own property: a file has one rate, and a few keys do not tell another
_NTSC = 1000 / 1001
RATE_OF_MODE = {6: 30.0, 11: 24.0, 10: 25.0, 3: 60.0, 4: 50.0, 5: 48.0, 1: 120.0, 2: 100.0, 15: 96.0, 16: 72.0} | {
    9: 30 * _NTSC, 13: 24 * _NTSC, 17: 60 * _NTSC, 18: 120 * _NTSC, 12: 1000.0, 7: 30.0, 8: 30 * _NTSC,
}  # fmt: skip

_FEWEST_BAKED_KEYS = 5
_MOST_FRAMES_PER_BAKED_KEY = 2


@dataclass(frozen=True, eq=False)
class Timing:
    fps: float
    ticks: Ints  # of each frame
    notes: tuple[Note, ...] = ()


def declared_rate(scene: FbxScene) -> float | None:
    mode = scene.settings.number("TimeMode", 0)
    rate = scene.settings.number("CustomFrameRate", 0) if mode == CUSTOM_MODE else RATE_OF_MODE.get(int(mode), 0)
    return rate if MIN_FPS <= rate <= MAX_FPS else None


def still(scene: FbxScene) -> Timing:
    """The one frame of a rig that has no keys."""
    return Timing(declared_rate(scene) or DEFAULT_FPS, np.zeros(1, np.int64))


def ticks_of(scene: FbxScene, take: Take) -> Ints:
    """For new keys. They go on whole frames, since that is where Maya shows a take and game engines sample it."""
    start_s = float(np.rint(take.start_s * take.fps)) / take.fps
    return _frame_ticks(scene, start_s * scene.ticks_per_second, take.frames, take.fps)


def _frame_ticks(scene: FbxScene, start: float, frames: int, fps: float) -> Ints:
    if not abs(start) + frames * scene.ticks_per_second / fps <= MAX_TICKS:
        raise past_limit("seconds from time zero", MAX_TICKS // scene.ticks_per_second)
    return round(start) + np.rint(np.arange(frames) * (scene.ticks_per_second / fps)).astype(np.int64)


def find_timing(stack: Stack, others: Iterable[Stack], nodes: Collection[int], tracks: int, title: str) -> Timing:
    """The frames of a take with keys on these nodes. `tracks` is how many joints and curves are to be sampled."""
    scene = stack.scene
    curves, own_rate = stack.curves_moving(nodes), stack.element.number(TAKE_RATE, 0)
    declared = own_rate if MIN_FPS <= own_rate <= MAX_FPS else declared_rate(scene)
    typical = _typical_ticks(curves, declared, scene.ticks_per_second)
    keyed = _keyed_span(stack, nodes)
    start, stop = _trimmed(keyed, stack, others, nodes)
    inside = typical[(typical >= start) & (typical <= stop)]
    inside = inside if len(inside) > 1 else np.array([start, stop])
    fps, notes = _rate(declared, (inside - inside[0]) / scene.ticks_per_second, title)
    ticks_per_frame = scene.ticks_per_second / fps
    if left_out := round((keyed[1] - keyed[0] - (stop - start)) / ticks_per_frame):
        message = f"There are keys up to {left_out} frames outside the span that the take declares. They were not read."
        notes += (Note("span", message, value=left_out),)
    grid = FrameGrid(0.0, fps, round((stop - start) / ticks_per_frame) + 1)
    require_enough_keys(grid.frames, max(curve.count for curve in curves), grid.frames / fps, title)
    require_size(grid.frames, tracks, title)
    ticks = _frame_ticks(scene, start, grid.frames, fps)
    # Exporters round their times, so baked keys are themselves the frames.
    is_baked = len(typical) == grid.frames and np.abs(typical - ticks).max() < grid.tolerance_s * scene.ticks_per_second
    return Timing(fps, typical if is_baked else ticks, notes)


def key_ticks(stack: Stack, nodes: Collection[int]) -> Ints:
    """Every time at which one of these nodes has a key."""
    return np.unique(np.concatenate(list({id(each.ticks): each.ticks for each in stack.curves_moving(nodes)}.values())))


def _typical_ticks(curves: Sequence[Curve], declared: float | None, ticks_per_second: int) -> Ints:
    """The key times that show the rate: the densest curve's, unless it is one of a few with keys between frames.

    Exporters add such keys where a rotation nears gimbal lock.
    """

    def is_on_frames(ticks: Ints) -> bool:
        if declared is None:
            return False
        return FrameGrid(0.0, declared, len(ticks)).holds((ticks - ticks[0]) / ticks_per_second)

    densest = max(curves, key=lambda curve: curve.count).ticks
    if is_on_frames(densest):
        return densest
    moving = [curve.ticks for curve in curves if curve.count >= _FEWEST_BAKED_KEYS and curve.varies]
    on_frames = [ticks for ticks in moving if is_on_frames(ticks)]
    if 2 * len(on_frames) > len(moving):
        return max(on_frames, key=len)
    sharing = Counter(map(id, moving))  # curves with the same times share one array
    return next((ticks for ticks in moving if 2 * sharing[id(ticks)] > len(moving)), densest)


def _rate(declared: float | None, seconds: Floats, title: str) -> tuple[float, tuple[Note, ...]]:
    """The declared rate, unless keys at these times were baked at another."""
    if declared and (len(seconds) < _FEWEST_BAKED_KEYS or FrameGrid(0.0, declared, len(seconds)).holds(seconds)):
        return declared, ()
    grid = grid_for_keys(np.unique(seconds), title)
    if declared and not (grid.holds(seconds) and grid.frames <= _MOST_FRAMES_PER_BAKED_KEY * len(seconds)):
        return declared, ()
    fps = _standard_rate(grid, declared)
    if fps == declared:
        return fps, ()
    claim = f"{declared:.5g} fps" if declared else "no frame rate"
    message = f"The file declares {claim}. It was read at {fps:.5g} fps, which suits its keys."
    return fps, (Note("frame-rate", message, value=fps),)


def _standard_rate(grid: FrameGrid, declared: float | None) -> float:
    """The rate that baked keys stand for. Unreal spreads 30 keys over a second at 30 fps, which is one key short."""
    rates = [declared or DEFAULT_FPS, *RATE_OF_MODE.values()]
    span_s = np.array([(grid.frames - 1) / grid.fps])
    if grid.fps in rates:
        return grid.fps
    one_more = (rate for rate in rates if round(span_s[0] * rate) == grid.frames)
    return next((rate for rate in one_more if FrameGrid(0.0, rate, grid.frames + 1).holds(span_s)), grid.fps)


def _keyed_span(stack: Stack, nodes: Collection[int]) -> tuple[int, int]:
    """A lone key holds its value for ever, so it says nothing about the span if there are other curves."""
    curves = stack.curves_moving(nodes)
    moving = {id(curve.ticks): curve.ticks for curve in [curve for curve in curves if curve.count > 1] or curves[:1]}
    return int(min(ticks[0] for ticks in moving.values())), int(max(ticks[-1] for ticks in moving.values()))


def _declared_span(stack: Stack) -> tuple[int, int]:
    return stack.element.value("LocalStart", int) or 0, stack.element.value("LocalStop", int) or 0


def _trimmed(keyed: tuple[int, int], stack: Stack, others: Iterable[Stack], nodes: Collection[int]) -> tuple[int, int]:
    """The keyed span within the declared one, unless that is plainly just the scene's, given to unlike takes."""
    declared = _declared_span(stack)
    start, stop = max(keyed[0], declared[0]), min(keyed[1], declared[1])
    if start >= stop or (start, stop) == keyed:
        return keyed
    twins = (other for other in others if other is not stack and _declared_span(other) == declared)
    return keyed if any(twin.curves_moving(nodes) for twin in twins) else (start, stop)
