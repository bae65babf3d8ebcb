"""Reading glTF 2.0 and VRM, which are in metres and Y up by rule."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from takeforge_maya.formats.choosing import take_called
from takeforge_maya.formats.encoding import encoding_notes
from takeforge_maya.formats.gltf.bind_pose import rest_notes, rest_transforms
from takeforge_maya.formats.gltf.clips import Samples, clip_names, sample_clip, skeletal_clip_names
from takeforge_maya.formats.gltf.document import GltfDocument, read_document
from takeforge_maya.formats.gltf.skin import read_gltf_meshes
from takeforge_maya.formats.gltf.transforms import Transform
from takeforge_maya.formats.gltf.tree import Tree, read_tree
from takeforge_maya.formats.key_times import DEFAULT_FPS, FrameGrid
from takeforge_maya.formats.scale import NO_SCALE, fold_scales, is_steady
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.model.skeleton import Pose, RestSource, Roles, Skeleton
from takeforge_maya.model.skin import Skin
from takeforge_maya.model.take import Space, Take

GLTF_SPACE = Space(100.0, "y", "declared", "declared")


@dataclass(frozen=True, eq=False)
class GltfSource:
    """A file as it was read."""

    document: GltfDocument
    tree: Tree
    clip: int | None  # the animation that was read, if there is any
    read: Take  # in the file's numbers, to tell what a tool has changed
    scales: list[Floats]  # the clip's, per joint: (frames, 3) or (1, 3)

    package = "gltf"

    @property
    def identity(self) -> object:
        return self.document.root.values, self.document.buffers

    def contents(self) -> dict[str, int]:
        root = self.document.root
        kinds = {"mesh": "meshes", "material": "materials", "texture": "textures", "camera": "cameras"}
        return {name: len(root.items(key)) for name, key in kinds.items()} | {
            "skin": len({node.integer("skin") for node in self.document.nodes if "skin" in node}),
            "light": len(root.child("extensions", "KHR_lights_punctual").items("lights")),
            "other take": max(len(root.items("animations")) - 1, 0),
        }

    @property
    def steady_scales(self) -> list[Floats]:
        return _steady_scales(self.tree, self.scales)


def gltf_take_names(path: Path, encoding: str | None = None) -> tuple[str, ...]:
    """A file without animation holds one take, its rest pose, which goes by the file's name."""
    document = read_document(path, encoding)
    return skeletal_clip_names(document, read_tree(document)) or (path.stem,)


def read_gltf(path: Path, name: str | None = None, encoding: str | None = None) -> Take:
    """The clip of that name, or the first that moves the skeleton."""
    document = read_document(path, encoding)
    tree = read_tree(document)
    names = clip_names(document)
    clip = names.index(take_called(name or skeletal_clip_names(document, tree)[0], names, path)) if names else None
    with np.errstate(over="raise", invalid="raise"):
        try:
            rest, is_bound = rest_transforms(document, tree)
            samples = _still(tree, rest) if clip is None else sample_clip(document, tree, clip)
            skeleton = _skeleton(document, tree, _still(tree, rest), is_bound, samples.scales)
            folded = fold_scales(tree.parents, samples.rotations, samples.translations, samples.scales)
        except (FloatingPointError, np.linalg.LinAlgError):
            document.root.refuse("the nodes' scales multiply up to more than any scene could hold")
    take = Take(
        skeleton.with_clip_fixing(folded.fixed(tree.names)),
        samples.grid.fps,
        folded.rotations,
        folded.translations,
        start_s=samples.grid.start_s,
        curves=samples.curves,
        name=path.stem if clip is None else names[clip],
        origin=str(path),
        space=GLTF_SPACE,
        notes=rest_notes(document, tree),
    )
    take = replace(take, notes=take.notes + encoding_notes(document.encoding, encoding))
    return replace(take, source=GltfSource(document, tree, clip, take, samples.scales))


def _still(tree: Tree, transforms: Sequence[Transform]) -> Samples:
    return Samples(
        FrameGrid(0.0, DEFAULT_FPS, 1),
        np.array([[transform.rotation for transform in transforms]]),
        np.array([[transform.translation for transform in transforms]]),
        [default.scale[None] for default in tree.defaults],
        {},
    )


def _steady_scales(tree: Tree, scales: list[Floats]) -> list[Floats]:
    """Per joint, (1, 3): the clip's scale if that is constant, else the node's own."""
    pairs = zip(scales, tree.defaults, strict=True)
    return [scale[:1] if is_steady(scale) else default.scale[None] for scale, default in pairs]


def _skeleton(document: GltfDocument, tree: Tree, rest: Samples, is_bound: bool, scales: list[Floats]) -> Skeleton:
    """A tip is folded as one more child of its joint."""
    count, tips = len(tree.nodes), np.reshape(list(tree.tips.values()), (1, -1, 3))
    folded = fold_scales(
        (*tree.parents, *tree.tips),
        np.hstack([rest.rotations, rest.rotations[:, list(tree.tips)]]),
        np.hstack([rest.translations, tips]),
        _steady_scales(tree, scales) + [NO_SCALE] * len(tree.tips),
    )
    pose = Pose(folded.rotations[0, :count], folded.translations[0, :count])
    return Skeleton(
        names=tree.names,
        parents=tree.parents,
        rest=pose,
        rest_source=RestSource.BIND_POSE if is_bound else RestSource.of_unbound(pose),
        tips=dict(zip(tree.tips, folded.translations[0, count:], strict=True)),
        groups=tree.groups,
        fixed={joint: reason for joint, reason in folded.fixed(tree.names).items() if joint < count},
        roles=Roles(humanoid=tree.humanoid),
        skin=Skin.read_by(partial(read_gltf_meshes, document, tree, folded.stretches))
        if "meshes" in document.root
        else None,
    )
