"""Putting sampled tracks into a glTF animation."""

from __future__ import annotations

from collections.abc import Collection, Mapping

import numpy as np

from takeforge_maya.errors import TakeError
from takeforge_maya.formats.gltf.clips import RATE_MARK, WIDTH_OF_PATH, key_times
from takeforge_maya.formats.gltf.draft import GltfDraft, append
from takeforge_maya.formats.gltf.entries import GltfEntry
from takeforge_maya.formats.gltf.transforms import node_transform, set_node_transform
from takeforge_maya.formats.gltf.tree import channel_target
from takeforge_maya.formats.key_times import FrameGrid
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, Ints
from takeforge_maya.maths.cubic_keys import CubicKeys

Target = tuple[int, str]  # a node, and which of its properties


def put_tracks(
    draft: GltfDraft,
    clip: GltfEntry,
    tracks: Mapping[Target, Floats],
    grid: FrameGrid,
    few: Mapping[Target, CubicKeys] | None = None,
) -> None:
    """Key (frames, n) tracks, in place of any channels that their targets have.

    A track gets its `few` keys if it has such, two if it is constant, and else one on every frame.
    """
    if not tracks:
        return
    times = grid.times[:, None]
    if (np.diff(times.astype(np.float32), axis=0) <= 0).any():
        raise TakeError(
            f"{clip.file}: glTF's times cannot tell these frames apart. Use a shorter take or a lower rate."
        )
    if isinstance(extras := clip.values.setdefault("extras", {}), dict):
        extras[RATE_MARK] = float(grid.fps)
    channels = {channel_target(draft.original, channel): channel for channel in clip.children("channels")}
    inputs: dict[bytes, int] = {}  # the accessor of each set of key frames
    for place, ((node, path), track) in enumerate(tracks.items()):
        if path != "weights" and "matrix" in draft.nodes[node]:
            set_node_transform(draft.nodes[node], node_transform(draft.nodes[node]))
        if few and (node, path) in few:
            frames, values, interpolation = _few_keys(few[node, path], grid.fps)
        else:
            # Only its keys tell other programs a clip's rate, so the first track has them all.
            is_constant = (place > 0 or few) and len(track) > 2 and (track == track[0]).all()
            frames = np.array([0, len(track) - 1]) if is_constant else np.arange(len(track))
            values, interpolation = (quaternions.continuous(track) if path == "rotation" else track)[frames], "LINEAR"
        if frames.tobytes() not in inputs:
            inputs[frames.tobytes()] = draft.add_accessor(times[frames], bounded=True)
        keys, output = inputs[frames.tobytes()], draft.add_accessor(values.reshape(-1, WIDTH_OF_PATH[path]))
        sampler = append(clip, "samplers", {"input": keys, "interpolation": interpolation, "output": output})
        if (node, path) in channels:
            channels[node, path].values["sampler"] = sampler
        else:
            append(clip, "channels", {"sampler": sampler, "target": {"node": node, "path": path}})


def _few_keys(keys: CubicKeys, fps: float) -> tuple[Ints, Floats, str]:
    """Their frames, rows and interpolation. A cubic key is three rows: slope in, value, slope out, per second."""
    if len(keys.frames) == 2 and not (keys.leaving.any() or np.ptp(keys.values, axis=0).any()):
        return keys.frames, keys.values, "LINEAR"
    return keys.frames, np.stack([fps * keys.arriving, keys.values, fps * keys.leaving], axis=1), "CUBICSPLINE"


def stretch_channels(
    draft: GltfDraft, clip: GltfEntry, channels: Collection[GltfEntry], old: FrameGrid, new: FrameGrid
) -> None:
    """Fit the key times of some channels to a clip's new length."""
    samplers = clip.children("samplers")
    factor = (new.frames - 1) / new.fps / ((old.frames - 1) / old.fps) if min(old.frames, new.frames) > 1 else 1.0
    for channel in channels:
        sampler = samplers[channel.index("sampler", samplers)]
        times = key_times(draft.original, sampler.index("input", draft.original.accessors))
        stretched = new.start_s + (times - old.start_s) * factor
        keys = draft.add_accessor(stretched[:, None], bounded=True)
        channel.values["sampler"] = append(clip, "samplers", sampler.values | {"input": keys})


def drop_unused_samplers(clip: GltfEntry) -> None:
    samplers, channels = clip.items("samplers"), clip.children("channels")
    used = sorted({channel.index("sampler", samplers) for channel in channels})
    place = {old: new for new, old in enumerate(used)}
    clip.values["samplers"] = [samplers[old] for old in used]
    for channel in channels:
        channel.values["sampler"] = place[channel.values["sampler"]]
