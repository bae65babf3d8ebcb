"""A glTF animation, sampled at a steady rate."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from takeforge_maya.formats.gltf.accessors import most_rows, read_accessor
from takeforge_maya.formats.gltf.curves import morph_curves
from takeforge_maya.formats.gltf.document import GltfDocument
from takeforge_maya.formats.gltf.entries import GltfEntry
from takeforge_maya.formats.gltf.transforms import unit_rotations
from takeforge_maya.formats.gltf.tree import TRANSFORM_PATHS, Tree, channel_target, curve_nodes
from takeforge_maya.formats.key_times import DEFAULT_FPS, FrameGrid, grid_for_keys, require_enough_keys
from takeforge_maya.maths import kinematics, quaternions
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.model.take import MAX_FPS, MIN_FPS, require_size

WIDTH_OF_PATH = {"translation": 3, "rotation": 4, "scale": 3, "weights": 1}
RATE_MARK = "takeforge_fps"  # in a clip's extras: glTF has no frame rate, and a few keys do not tell it

_FEWEST_BAKED_KEYS = 6  # fewer even keys are poses, to be interpolated
_ROWS_PER_KEY = {"LINEAR": 1, "STEP": 1, "CUBICSPLINE": 3}  # a cubic key is in-tangent, value, out-tangent


@dataclass(frozen=True, eq=False)
class Samples:
    """Local transforms as the file has them, scale and all."""

    grid: FrameGrid
    rotations: Floats  # (frames, joints, 4)
    translations: Floats  # (frames, joints, 3)
    scales: list[Floats]  # per joint, (frames, 3) or (1, 3)
    curves: dict[str, Floats]


def clip_names(document: GltfDocument) -> tuple[str, ...]:
    """A different name for each animation. One without a name of its own is called by its index."""
    names: dict[str, None] = {}
    for index, clip in enumerate(document.root.children("animations")):
        name = clip.text("name") or f"animation_{index}"
        while name in names:
            name += f"_{index}"
        names[name] = None
    return tuple(names)


def skeletal_clip_names(document: GltfDocument, tree: Tree) -> tuple[str, ...]:
    """The clips that move the skeleton, and not just a camera or a face. If none does, all."""
    joints = [joint for joint in range(len(tree.nodes)) if joint not in tree.groups]
    movers = {tree.nodes[joint] for joint in kinematics.with_ancestors(tree.parents, joints)}

    def moves(clip: GltfEntry) -> bool:
        targets = (channel_target(document, channel) for channel in clip.children("channels"))
        return any(node in movers and path in TRANSFORM_PATHS for node, path in targets)

    names, clips = clip_names(document), document.root.children("animations")
    return tuple(name for name, clip in zip(names, clips, strict=True) if moves(clip)) or names


def sample_clip(document: GltfDocument, tree: Tree, index: int) -> Samples:
    clip = document.root.children("animations")[index]
    morphs, carriers = morph_curves(document), curve_nodes(document.root)
    samplers = {
        (node, path): sampler
        for (node, path), sampler in _samplers_by_target(document, clip).items()
        if path != "weights" or node in morphs
    }
    inputs = {sampler.index("input", document.accessors) for sampler in clip.children("samplers")}
    if (keys := sum(document.accessors[accessor].integer("count") for accessor in inputs)) > most_rows(document):
        clip.refuse(f"it claims {keys} key times, which is more than the file could store")
    times = {accessor: key_times(document, accessor) for accessor in inputs}
    title = f"{clip.file}, {clip.place}"
    grid = FrameGrid(0.0, DEFAULT_FPS, 1)
    if times:
        grid = _grid(clip, [(sampler, times[sampler.values["input"]]) for sampler in samplers.values()], times, title)
    require_size(grid.frames, len(tree.nodes) + len(carriers) + sum(map(len, morphs.values())), title)
    rotations = np.tile([default.rotation for default in tree.defaults], (grid.frames, 1, 1))
    translations = np.tile([default.translation for default in tree.defaults], (grid.frames, 1, 1))
    scales = [default.scale[None] for default in tree.defaults]
    curves: dict[str, Floats] = {}
    for (node, path), sampler in samplers.items():
        columns = len(morphs[node]) if path == "weights" else WIDTH_OF_PATH[path]
        track = _sample(document, sampler, times[sampler.values["input"]], path, columns, grid)
        joint = tree.joint_of_node.get(node)
        if path == "weights":
            curves |= zip(morphs[node], track.T, strict=True)
        elif joint is not None and path == "scale":
            scales[joint] = track
        elif joint is not None:
            (rotations if path == "rotation" else translations)[:, joint] = track
        elif node in carriers and path == "translation":
            curves[carriers[node]] = track[:, 0]
    return Samples(grid, rotations, translations, scales, curves)


def _grid(clip: GltfEntry, tracks: list[tuple[GltfEntry, Floats]], times: dict[int, Floats], title: str) -> FrameGrid:
    """At the rate that the clip was written or baked at, if its keys bear that out; else one that suits them."""
    keys = np.unique(np.concatenate(list(times.values())))
    start, span, written = float(keys[0]), float(keys[-1] - keys[0]), clip.extra(RATE_MARK)
    if isinstance(written, int | float) and MIN_FPS <= written <= MAX_FPS:
        grid = FrameGrid(start, float(written), round(span * written) + 1)
        if all(grid.holds(each) for each in (keys[[0, -1]], *(own for _, own in tracks))):
            require_enough_keys(grid.frames, len(keys), span, title)
            return grid
    grid = grid_for_keys(keys, title)
    on_every_key = all(
        len(own) <= 2 or (len(own) == len(keys) and sampler.text("interpolation") != "CUBICSPLINE")
        for sampler, own in tracks
    )
    if on_every_key and _FEWEST_BAKED_KEYS <= len(keys) < grid.frames:
        baked = FrameGrid(start, float(f"{(len(keys) - 1) / span:.5g}"), len(keys))
        if baked.fps >= MIN_FPS and np.abs(baked.times - keys).max() <= grid.tolerance_s:
            return baked
    return grid


def _samplers_by_target(document: GltfDocument, clip: GltfEntry) -> dict[tuple[int, str], GltfEntry]:
    """The sampler of each node's property that a clip drives."""
    samplers = clip.children("samplers")
    return {
        target: samplers[channel.index("sampler", samplers)]
        for channel in clip.children("channels")
        if (target := channel_target(document, channel))[1] in WIDTH_OF_PATH
    }


def key_times(document: GltfDocument, accessor: int) -> Floats:
    times = read_accessor(document, accessor, 1)[:, 0]
    if (backwards := np.flatnonzero(np.diff(times) < 0)).size:
        document.accessors[accessor].refuse(f"key {backwards[0] + 1} comes before the one ahead of it")
    return times


def key_values(document: GltfDocument, sampler: GltfEntry, path: str, columns: int) -> Floats:
    """(keys, 1, columns), or (keys, 3, columns) with a cubic spline's tangents on either side of each value."""
    interpolation = sampler.text("interpolation", "LINEAR")
    if interpolation not in _ROWS_PER_KEY:
        sampler.refuse(f"{interpolation!r:.40} interpolation is not part of glTF 2.0", "Bake the clip.")
    keys = document.accessors[sampler.index("input", document.accessors)].integer("count")
    rows = keys * _ROWS_PER_KEY[interpolation] * columns // WIDTH_OF_PATH[path]
    values = read_accessor(document, sampler.index("output", document.accessors), WIDTH_OF_PATH[path], rows)
    return values.reshape(keys, -1, columns)


def _sample(
    document: GltfDocument, sampler: GltfEntry, times: Floats, path: str, columns: int, grid: FrameGrid
) -> Floats:
    """(frames, columns). The first and last keys hold beyond the ends."""
    keys, frame_times = key_values(document, sampler, path, columns), grid.times
    values = keys[:, keys.shape[1] // 2]
    rounding_s = grid.tolerance_s if grid.holds(times) else 0.0
    latest = np.searchsorted(times, frame_times + rounding_s, side="right") - 1
    track = values[np.maximum(latest, 0)]
    between = (latest >= 0) & (latest < len(times) - 1) & (frame_times - times[latest] > rounding_s)
    if between.any() and sampler.text("interpolation") != "STEP":
        key = latest[between]
        seconds = times[key + 1] - times[key]
        fraction = (frame_times[between] - times[key]) / seconds
        if keys.shape[1] == 3:
            track[between] = _hermite(keys[key], keys[key + 1], seconds[:, None], fraction[:, None])
        elif path == "rotation":
            track[between] = quaternions.slerp(unit_rotations(values[key]), unit_rotations(values[key + 1]), fraction)
        else:
            track[between] += (values[key + 1] - values[key]) * fraction[:, None]
    return unit_rotations(track) if path == "rotation" else track


def _hermite(start: Floats, end: Floats, seconds: Floats, t: Floats) -> Floats:
    """Between two cubic keys, whose tangents are per second."""
    eased = start[:, 1] + (end[:, 1] - start[:, 1]) * t * t * (3 - 2 * t)
    return eased + seconds * t * (1 - t) * ((1 - t) * start[:, 2] - t * end[:, 0])
