"""Writing glTF: into the file that a take came from where possible, so that only what changed is replaced."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from takeforge_maya.errors import FileError
from takeforge_maya.formats.gltf.channels import Target, drop_unused_samplers, put_tracks, stretch_channels
from takeforge_maya.formats.gltf.clips import WIDTH_OF_PATH, clip_names
from takeforge_maya.formats.gltf.containers import save_as_binary, save_as_json
from takeforge_maya.formats.gltf.curves import curve_tracks
from takeforge_maya.formats.gltf.document import GltfDocument
from takeforge_maya.formats.gltf.draft import GltfDraft
from takeforge_maya.formats.gltf.entries import GltfEntry
from takeforge_maya.formats.gltf.joints import add_new_joints, add_skeleton
from takeforge_maya.formats.gltf.reader import GLTF_SPACE, GltfSource
from takeforge_maya.formats.gltf.transforms import node_transform
from takeforge_maya.formats.gltf.tree import TRANSFORM_PATHS, channel_target
from takeforge_maya.formats.gltf.vrm import CLIP_IN_AN_AVATAR, declare_animation, is_avatar
from takeforge_maya.formats.key_times import FrameGrid
from takeforge_maya.formats.scale import NO_SCALE, is_steady, unfold_scales
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.model.diff import moved_axes, turned_joints
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.model.units import to_file_space, transformed

_UNNAMED_CLIP = "take"


def write_gltf(take: Take, path: Path) -> tuple[Note, ...]:
    """Write a take, in its glTF source's unit and axes if it has one, else in metres and Y up.

    For a .vrma, the take must be one that `fits_its_vrma`, or hold only a humanoid's bones, resting in VRM's T-pose.
    """
    source = take.source if isinstance(take.source, GltfSource) else None
    suffix = path.suffix.lower()
    if suffix == ".vrm" and not (source and source.tree.humanoid and is_avatar(source.document)):
        raise FileError(
            f"{path}: a VRM needs an avatar's mesh and humanoid map. Write .vrma or .glb, or retarget onto a VRM."
        )
    if not source or source.clip is None or take.is_new_clip or take.name != source.read.name:
        take = replace(take, start_s=0.0)  # players start at 0, and would hold the first pose until a later key
    notes: tuple[Note, ...] = ()
    if source:
        draft = GltfDraft(source.document)
        notes = _patch(draft, to_file_space(take), source)
    else:
        draft = _create(transformed(take, quaternions.IDENTITY, 1 / GLTF_SPACE.cm_per_unit), path)
    if suffix == ".vrm" and draft.root.items("animations"):
        notes += (CLIP_IN_AN_AVATAR,)
    return notes + (save_as_json if suffix == ".gltf" else save_as_binary)(draft.finished(), path)


def _create(take: Take, path: Path) -> GltfDraft:
    blank = {"asset": {"version": "2.0", "generator": "TakeForge"}, "scene": 0, "scenes": [{}]}
    draft = GltfDraft(GltfDocument(path.absolute(), GltfEntry(blank, str(path)), ()))
    nodes = add_skeleton(draft, take.skeleton)
    tracks, curves = _joint_tracks(take, nodes, [NO_SCALE] * len(nodes)), curve_tracks(draft, take.curves)
    if path.suffix.lower() == ".vrma":
        travel = nodes[take.skeleton.roles.humanoid["hips"]], "translation"
        tracks = {target: track for target, track in tracks.items() if target[1] == "rotation" or target == travel}
        declare_animation(draft, take, nodes)
    else:
        tracks = _needed(draft, tracks)
    put_tracks(draft, _new_clip(draft, take.name), tracks | curves, _grid(take))
    return draft


def _patch(draft: GltfDraft, take: Take, source: GltfSource) -> tuple[Note, ...]:
    """The take replaces the clip of its name, or else becomes a new one."""
    same_frames = _grid(take) == _grid(source.read)
    steady = _per_joint(take, source.steady_scales)
    nodes = add_new_joints(draft, source.tree, take.skeleton, steady)
    tracks = _joint_tracks(take, nodes, _per_joint(take, source.scales) if same_frames else steady)
    names = clip_names(source.document)
    index = names.index(take.name) if take.name in names else None
    if same_frames and take.name == source.read.name:
        changed = {target: tracks[target] for target in _changed(take, source, nodes)}
        changed |= curve_tracks(draft, take.curves, source.read.curves)
        if not changed:
            return ()
        if index is not None:
            clip = draft.root.children("animations")[index]
            put_tracks(draft, clip, changed, _grid(take))
            drop_unused_samplers(clip)
            return ()
    clip = _new_clip(draft, take.name) if index is None else draft.root.children("animations")[index]
    notes = _clear(draft, clip, take, source if index == source.clip else None)
    put_tracks(draft, clip, _needed(draft, tracks) | curve_tracks(draft, take.curves), _grid(take))
    drop_unused_samplers(clip)
    if not same_frames and not all(map(is_steady, source.scales)):
        message = "The clip's animated scale could not follow its new timing, and was dropped. Joints keep their paths."
        notes += (Note("dropped", message),)
    return notes


def _grid(take: Take) -> FrameGrid:
    """glTF has no time before 0."""
    return FrameGrid(max(take.start_s, 0.0), take.fps, take.frames)


def _new_clip(draft: GltfDraft, name: str) -> GltfEntry:
    index = draft.add("animations", {"name": name or _UNNAMED_CLIP, "channels": [], "samplers": []})
    return draft.root.children("animations")[index]


def _per_joint(take: Take, scales: list[Floats]) -> list[Floats]:
    return [scales[old] if old >= 0 else NO_SCALE for old in take.skeleton.source_nodes]


def _joint_tracks(take: Take, nodes: list[int], scales: list[Floats]) -> dict[Target, Floats]:
    rotations, translations = unfold_scales(take.skeleton.parents, take.rotations, take.translations, scales)
    tracks: dict[Target, Floats] = {}
    for joint, node in enumerate(nodes):
        parts = (translations[:, joint], rotations[:, joint], np.broadcast_to(scales[joint], (take.frames, 3)))
        tracks |= {(node, path): part for path, part in zip(TRANSFORM_PATHS, parts, strict=True)}
    return tracks


def _changed(take: Take, source: GltfSource, nodes: list[int]) -> list[Target]:
    """Of a take with the frames that it was read with. A new joint and those right under it count as changed."""
    olds = np.array(take.skeleton.source_nodes)
    new = (olds < 0) | np.append(olds < 0, False)[list(take.skeleton.parents)]
    turned = new | turned_joints(source.read.rotations[:, olds], take.rotations)
    moved = new | moved_axes(source.read.translations[:, olds], take.translations).any(axis=1)
    return [
        (nodes[joint], path)
        for path, flags in (("translation", moved), ("rotation", turned))
        for joint in np.flatnonzero(flags)
    ]


def _needed(draft: GltfDraft, tracks: Mapping[Target, Floats]) -> dict[Target, Floats]:
    """The tracks that leave their node's own value, or that another clip keys: some players keep its last pose."""
    clips = draft.original.root.children("animations")
    keyed = {channel_target(draft.original, channel) for clip in clips for channel in clip.children("channels")}
    needed = {
        (node, path): track
        for (node, path), track in tracks.items()
        if (node, path) in keyed or np.abs(track - getattr(node_transform(draft.nodes[node]), path)).max() > 1e-9
    }
    return needed or dict([next(iter(tracks.items()))])  # a clip cannot be empty


def _clear(draft: GltfDraft, clip: GltfEntry, take: Take, source: GltfSource | None) -> tuple[Note, ...]:
    """Empty a clip. If the take was read from it, what a take cannot hold (lights, materials) stays and is retimed."""
    channels = clip.children("channels") if source else []
    kept = [channel for channel in channels if channel_target(draft.original, channel)[1] not in WIDTH_OF_PATH]
    clip.values["channels"] = [channel.values for channel in kept]
    if not (source and kept):
        return ()
    stretch_channels(draft, clip, kept, _grid(source.read), _grid(take))
    return (Note("stretched", f"{len(kept)} channels that drive no node were stretched evenly to the new length."),)
