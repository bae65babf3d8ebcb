"""Files that Maya, MotionBuilder, Mixamo, Unreal and Blender wrote."""

from dataclasses import replace

import numpy as np
import pytest

import takeforge_maya
from takeforge_maya.formats.fbx.hierarchy import find_hierarchy
from takeforge_maya.formats.fbx.reader import fbx_take_names, read_fbx
from takeforge_maya.formats.fbx.scene import FbxScene
from takeforge_maya.formats.fbx.stacks import stacks_of
from takeforge_maya.formats.fbx.transforms import Transforms
from takeforge_maya.maths import kinematics, quaternions
from takeforge_maya.model.units import to_file_space
from tests.formats.fbx.scenes import seen_by_ufbx, ticks

TOLERANCE_CM = 0.01


@pytest.fixture(scope="module")
def paths(shared):
    found = sorted([*shared.glob("takes/fbx/*.fbx"), *shared.glob("maya-oracles/*.fbx")])
    assert found
    return found


def thinned(take):
    """About a dozen of its frames, since ufbx is slow to hand them over."""
    step = take.frames // 12 + 1
    return replace(take.pick(slice(None, None, step)), fps=take.fps / step)


def test_world_positions_are_those_of_ufbx(paths):
    takes = [(path, thinned(read_fbx(path, name))) for path in paths for name in fbx_take_names(path)]
    for (path, take), seen in zip(takes, seen_by_ufbx(*takes), strict=True):
        assert np.abs(take.world()[0] - seen["positions"]).max() < TOLERANCE_CM, path.name
        rest = take.skeleton.world(take.skeleton.rest)[0]
        for name, position in seen["bound_at"].items():
            assert np.abs(rest[take.skeleton.index(name)] - position).max() < TOLERANCE_CM, path.name


def test_parsing_and_encoding_keeps_every_byte(paths):
    for path in paths:
        data = path.read_bytes()
        document = FbxScene.parse(data).document
        records = len(data) - len(getattr(document, "footer", b""))  # Blender pads its footer in a way of its own
        assert b"".join(document.encode())[: records if b"Blender" in data[:999] else None] in (data, data[:records]), (
            path.name
        )


def test_ufbx_sees_each_locked_take_and_all_else_as_it_was(paths, tmp_path):
    takes = [(path, takeforge_maya.load(path)) for path in paths if path.parent.name == "fbx"]
    for path, take in ((path, take) for path, take in takes if take.frames > 10):
        locked = takeforge_maya.foot_lock(take).take
        takeforge_maya.save(locked, tmp_path / "locked.fbx")
        locked = thinned(to_file_space(locked))
        before, after = seen_by_ufbx((path, locked.pick(slice(1))), (tmp_path / "locked.fbx", locked))
        assert np.abs(locked.world()[0] - after["positions"]).max() * take.space.cm_per_unit < TOLERANCE_CM, path.name
        for key in ("names", "takes", "fps", "vertices", "skins", "materials", "bound_at", "warnings"):
            assert before[key] == after[key], path.name


def test_every_file_can_be_given_new_frames(paths, tmp_path):
    for path in paths:
        take = thinned(takeforge_maya.load(path))
        takeforge_maya.save(replace(take, fps=48.0), tmp_path / "retimed.fbx")
        back = takeforge_maya.load(tmp_path / "retimed.fbx", take=take.name)
        assert (back.frames, back.fps) == (take.frames, 48), path.name
        assert np.abs(back.world()[0] - take.world()[0]).max() < TOLERANCE_CM, path.name


def world_matrices(scene, seconds):
    """By model id, with the scale that a take leaves out."""
    hierarchy = find_hierarchy(scene)
    transforms = Transforms.of(hierarchy.models, hierarchy.parents)
    channels = transforms.sample(next(iter(stacks_of(scene).values())), ticks([seconds]))
    rotations, translations, stretches, *_ = transforms.posed(channels)
    positions, turns = kinematics.forward(hierarchy.parents, rotations, translations)
    matrices = np.tile(np.eye(4), (len(stretches), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = quaternions.to_matrix(turns[0]) @ np.concatenate(stretches), positions[0]
    return dict(zip(hierarchy.index, matrices, strict=True))


def world_vertices(scene, seconds):
    matrices, found = world_matrices(scene, seconds), []
    for mesh in scene.all("Geometry"):
        points = np.insert(mesh.record.array("Vertices").numbers(np.float64).reshape(-1, 3), 3, 1, axis=1)
        clusters = [
            each for skin, _ in scene.children(mesh.id, "Deformer") for each, _ in scene.children(skin.id, "Deformer")
        ]
        placed = np.zeros_like(points) if clusters else points @ matrices[scene.links_from[mesh.id][0].parent].T
        for cluster in (cluster for cluster in clusters if cluster.record.find("Indexes")):
            indexes = cluster.record.array("Indexes").numbers(np.int64)
            weights, to_bone = (cluster.record.array(name).numbers(np.float64) for name in ("Weights", "Transform"))
            bone = matrices[scene.children(cluster.id, "Model")[0][0].id]
            placed[indexes] += weights[:, None] * (points[indexes] @ to_bone.reshape(4, 4) @ bone.T)
        found.append(placed[:, :3])
    return np.concatenate(found)


def test_vertices_are_where_maya_put_them(shared):
    exports = sorted(shared.glob("maya-oracles/*.obj"))
    assert exports
    for export in exports:
        stem, _, frame = export.stem.rpartition("_")
        stem, frame = (stem, int(frame)) if frame.isdigit() else (export.stem, 0)
        scene = FbxScene.parse(next(export.parent.glob(stem + "_7*.fbx")).read_bytes())
        theirs = np.array([line.split()[1:] for line in export.read_text().splitlines() if line[:2] == "v "], float)
        ours = world_vertices(scene, frame / 24)
        distances = np.linalg.norm(ours[:, None] - theirs, axis=2)
        assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < TOLERANCE_CM, export.name
