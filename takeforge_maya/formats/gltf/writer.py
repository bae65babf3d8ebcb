"""Writing glTF: into the file that a take came from where possible, so that only what changed is replaced."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from takeforge_maya.errors import FileError
from takeforge_maya.formats.gltf.channels import Target, drop_unused_samplers, put_tracks, stretch_channels
from takeforge_maya.formats.gltf.clips import WIDTH_OF_PATH, clip_names
from takeforge_maya.formats.gltf.containers import save_as_binary, save_as_json
from takeforge_maya.formats.gltf.curves import curve_tracks
from takeforge_maya.formats.gltf.draft import GltfDraft, blank_draft
from takeforge_maya.formats.gltf.entries import GltfEntry
from takeforge_maya.formats.gltf.joints import add_new_joints, add_skeleton
from takeforge_maya.formats.gltf.reader import GLTF_SPACE, GltfSource
from takeforge_maya.formats.gltf.reducing import reduced_tracks
from takeforge_maya.formats.gltf.stripping import finished_without_old_keys, skeleton_alone
from takeforge_maya.formats.gltf.transforms import node_transform
from takeforge_maya.formats.gltf.tree import TRANSFORM_PATHS, channel_target
from takeforge_maya.formats.gltf.vrm import CLIP_IN_AN_AVATAR, declare_animation, is_avatar
from takeforge_maya.formats.key_times import FrameGrid
from takeforge_maya.formats.outgoing import Keep, Outgoing
from takeforge_maya.formats.scale import NO_SCALE, is_steady, unfold_scales, without_noise
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.model.diff import moved_axes, turned_joints
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.model.units import to_file_space, transformed

_UNNAMED_CLIP = "take"


def write_gltf(takes: Sequence[Outgoing], path: Path, keep: Keep) -> tuple[Note, ...]:
    """Write takes, in their glTF source's unit and axes if they have one, else in metres and Y up.

    For a .vrma, the take must be one that `fits_its_vrma`, or hold only a humanoid's bones, in VRM's T-pose at rest.
    """
    first, suffix = takes[0].take, path.suffix.lower()
    source = first.source if isinstance(first.source, GltfSource) else None
    if suffix == ".vrm" and (
        keep is Keep.SKELETON or not (source and source.tree.humanoid and is_avatar(source.document))
    ):
        raise FileError(
            f"{path}: a VRM needs an avatar's mesh and humanoid map. Write .vrma or .glb, or retarget onto a VRM."
        )
    takes = [each._replace(take=_from_zero(each.take)) for each in takes]
    notes: tuple[Note, ...] = ()
    if source:
        takes = [each._replace(take=to_file_space(each.take)) for each in takes]
        draft, notes = _patched(takes, source, Keep.EVERYTHING if suffix == ".vrma" else keep)
    else:
        draft = _created([each._replace(take=_in_metres(each.take)) for each in takes], path)
    if suffix == ".vrm" and draft.root.items("animations"):
        notes += (CLIP_IN_AN_AVATAR,)
    is_to_shrink = keep is Keep.CHARACTER or any(each.reduction for each in takes)
    document = finished_without_old_keys(draft) if is_to_shrink else draft.finished()
    return notes + (save_as_json if suffix == ".gltf" else save_as_binary)(document, path)


def _from_zero(take: Take) -> Take:
    """Players start at 0, and would hold the first pose until a later key. Only a file's own clip keeps its start."""
    source = take.source
    is_own = isinstance(source, GltfSource) and source.clip is not None and take.name == source.read.name
    return take if is_own and not take.is_new_clip else replace(take, start_s=0.0)


def _in_metres(take: Take) -> Take:
    return replace(transformed(take, quaternions.IDENTITY, 1 / GLTF_SPACE.cm_per_unit), space=GLTF_SPACE)


def _created(takes: Sequence[Outgoing], path: Path) -> GltfDraft:
    draft = blank_draft(path)
    nodes = add_skeleton(draft, takes[0].take.skeleton)
    scales = [NO_SCALE] * len(nodes)
    all_tracks = [_joint_tracks(take, nodes, scales) for take, _ in takes]
    needed = _needed(draft, all_tracks)
    for (take, reduction), tracks in zip(takes, all_tracks, strict=True):
        few = reduced_tracks(reduction, take, nodes, tracks, scales) if reduction else None
        curves = curve_tracks(draft, take.curves)
        if path.suffix.lower() == ".vrma":
            travel = nodes[take.skeleton.roles.humanoid["hips"]], "translation"
            needed = {target for target in tracks if target[1] == "rotation" or target == travel}
            declare_animation(draft, take, nodes)
        put_tracks(draft, _new_clip(draft, take.name), _only(needed, tracks) | curves, _grid(take), few)
    return draft


def _patched(takes: Sequence[Outgoing], source: GltfSource, keep: Keep) -> tuple[GltfDraft, tuple[Note, ...]]:
    """Each take replaces the clip of its name, or else becomes a new one."""
    first = takes[0].take
    host = skeleton_alone(source) if keep is Keep.SKELETON else source
    draft = GltfDraft(host.document)
    nodes = add_new_joints(draft, host.tree, first.skeleton, _per_joint(first, source.steady_scales))
    old_clips = dict(zip(clip_names(host.document), draft.root.children("animations"), strict=True))
    if keep is Keep.CHARACTER:
        old_clips = {name: clip for name, clip in old_clips.items() if any(name == take.name for take, _ in takes)}
        draft.root.values["animations"] = [clip.values for clip in old_clips.values()]
    all_tracks = [_joint_tracks(each.take, nodes, _scales(each)) for each in takes]
    needed = _needed(draft, all_tracks)
    notes = [
        note
        for each, tracks in zip(takes, all_tracks, strict=True)
        for note in _patch(draft, old_clips.get(each.take.name), each, nodes, tracks, needed, keep is Keep.CHARACTER)
    ]
    return draft, tuple(dict.fromkeys(notes))


def _source_of(take: Take) -> GltfSource:
    assert isinstance(take.source, GltfSource)
    return take.source


def _is_guest(take: Take) -> bool:
    """A clip from elsewhere owes nothing to the one that happened to be read with its character."""
    return take.is_new_clip and take.name != _source_of(take).read.name


def _scales(outgoing: Outgoing) -> list[Floats]:
    take, source = outgoing.take, _source_of(outgoing.take)
    scales = source.scales if _grid(take) == _grid(source.read) and not _is_guest(take) else source.steady_scales
    return _per_joint(take, [*map(without_noise, scales)] if outgoing.reduction else scales)


def _patch(
    draft: GltfDraft,
    clip: GltfEntry | None,
    outgoing: Outgoing,
    nodes: list[int],
    tracks: Mapping[Target, Floats],
    needed: Collection[Target],
    is_packed: bool,
) -> tuple[Note, ...]:
    (take, reduction), source = outgoing, _source_of(outgoing.take)
    same_frames, is_own = _grid(take) == _grid(source.read), take.name == source.read.name
    few = reduced_tracks(reduction, take, nodes, tracks, _scales(outgoing)) if reduction else None
    if same_frames and is_own and (clip or source.clip is None):
        changed = _only(needed if reduction or is_packed else _changed(take, source, nodes), tracks)
        changed |= curve_tracks(draft, take.curves, source.read.curves)
        if not changed:
            return ()
        if clip:
            put_tracks(draft, clip, changed, _grid(take), few)
            drop_unused_samplers(clip)
            return ()
    notes = _clear(draft, clip, take, source if is_own else None) if clip else ()
    clip = clip or _new_clip(draft, take.name)
    put_tracks(draft, clip, _only(needed, tracks) | curve_tracks(draft, take.curves), _grid(take), few)
    drop_unused_samplers(clip)
    if not same_frames and not _is_guest(take) and not all(map(is_steady, source.scales)):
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


def _needed(draft: GltfDraft, all_tracks: Sequence[Mapping[Target, Floats]]) -> set[Target]:
    """The targets that leave their node's own value, or that another clip keys: some players keep its last pose."""
    clips = draft.root.children("animations")
    needed = {channel_target(draft.original, channel) for clip in clips for channel in clip.children("channels")}
    needed &= all_tracks[0].keys()
    for node, path in all_tracks[0].keys() - needed:
        own = getattr(node_transform(draft.nodes[node]), path)
        if any(np.abs(tracks[node, path] - own).max() > 1e-9 for tracks in all_tracks):
            needed.add((node, path))
    return needed or {next(iter(all_tracks[0]))}  # a clip cannot be empty


def _only(targets: Collection[Target], tracks: Mapping[Target, Floats]) -> dict[Target, Floats]:
    return {target: track for target, track in tracks.items() if target in targets}


def _clear(draft: GltfDraft, clip: GltfEntry, take: Take, source: GltfSource | None) -> tuple[Note, ...]:
    """Empty a clip. If the take was read from it, what a take cannot hold (lights, materials) stays and is retimed."""
    channels = clip.children("channels") if source else []
    kept = [channel for channel in channels if channel_target(draft.original, channel)[1] not in WIDTH_OF_PATH]
    clip.values["channels"] = [channel.values for channel in kept]
    if not (source and kept):
        return ()
    stretch_channels(draft, clip, kept, _grid(source.read), _grid(take))
    return (Note("stretched", f"{len(kept)} channels that drive no node were stretched evenly to the new length."),)
