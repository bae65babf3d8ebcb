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
from takeforge_maya.maths.arrays import Floats

Target = tuple[int, str]  # a node, and which of its properties


def put_tracks(draft: GltfDraft, clip: GltfEntry, tracks: Mapping[Target, Floats], grid: FrameGrid) -> None:
    """Key (frames, n) tracks, in place of any channels that their targets have. A constant one gets two keys."""
    if not tracks:
        return
    times = grid.times[:, None]
    if (np.diff(times.astype(np.float32), axis=0) <= 0).any():
        raise TakeError(
            f"{clip.file}: glTF's times cannot tell these frames apart. Use a shorter take or a lower rate."
        )
    every_frame, ends_only = draft.add_accessor(times, bounded=True), None
    if isinstance(extras := clip.values.setdefault("extras", {}), dict):
        extras[RATE_MARK] = float(grid.fps)
    # Only its keys tell other programs a clip's rate, so the first track has them all.
    constant = {target for target, track in list(tracks.items())[1:] if len(track) > 2 and (track == track[0]).all()}
    if constant:
        ends_only = draft.add_accessor(times[[0, -1]], bounded=True)
    channels = {channel_target(draft.original, channel): channel for channel in clip.children("channels")}
    for (node, path), track in tracks.items():
        if path != "weights" and "matrix" in draft.nodes[node]:
            set_node_transform(draft.nodes[node], node_transform(draft.nodes[node]))
        values = quaternions.continuous(track) if path == "rotation" else track
        values, keys = (values[[0, -1]], ends_only) if (node, path) in constant else (values, every_frame)
        output = draft.add_accessor(values.reshape(-1, WIDTH_OF_PATH[path]))
        sampler = append(clip, "samplers", {"input": keys, "interpolation": "LINEAR", "output": output})
        if (node, path) in channels:
            channels[node, path].values["sampler"] = sampler
        else:
            append(clip, "channels", {"sampler": sampler, "target": {"node": node, "path": path}})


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
