"""An FBX file's meshes as a ground, where their nodes stand without any animation."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from takeforge_maya import files
from takeforge_maya.formats.fbx.geometry import default_worlds, geometric_matrix, read_surface
from takeforge_maya.formats.fbx.hierarchy import all_models
from takeforge_maya.formats.fbx.reader import declared_space
from takeforge_maya.formats.fbx.records import naming
from takeforge_maya.formats.fbx.scene import FbxScene
from takeforge_maya.maths.arrays import Floats, Ints
from takeforge_maya.model.mesh import Mesh


def read_fbx_ground(path: Path) -> Mesh:
    with naming(path):
        scene = FbxScene.parse(files.read_bytes(path))
        space = declared_space(scene)[0]
        return Mesh.joined(_pieces(scene), str(path), space if space.unit_source == "declared" else None)


def _pieces(scene: FbxScene) -> Iterator[tuple[Floats, Ints, Floats]]:
    """A skinned mesh is a character, and no ground."""
    models, parents = all_models(scene)
    for model, world in zip(models, default_worlds(models, parents) if models else (), strict=True):
        for geometry, _ in scene.children(model.id, "Geometry")[:1]:
            is_skinned = any(deformer.subkind == "Skin" for deformer, _ in scene.children(geometry.id, "Deformer"))
            if geometry.record.rows("PolygonVertexIndex") and not is_skinned:
                yield *read_surface(geometry), world @ geometric_matrix(model)
