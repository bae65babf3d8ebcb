import base64
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import takeforge_maya as tf
from takeforge_maya.formats.fbx.records import Record
from takeforge_maya.model import mesh as mesh_module
from tests.formats.fbx.scenes import Builder

SQUARE = "# a floor\nmtllib a.mtl\no floor\nv 0 0 0\nv 2 0 0\nv 2 1 3\nv 0 1 3\nvt 0 0\nvn 0 1 0\ns off\nf 1 2 3 4\n"
CORNERS = np.array([[0.0, 0, 0], [2, 0, 0], [2, 1, 3], [0, 1, 3]])


def read(tmp_path, content, name="set.obj"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return tf.load_ground(tmp_path / name)


@pytest.mark.parametrize(
    "content",
    [
        SQUARE,
        SQUARE.replace("\n", "\r\n").encode("utf-8-sig"),
        SQUARE.replace("\n", "\r").rstrip(),
        SQUARE.encode("utf-16"),
        SQUARE.replace("floor", "床").encode("cp932"),
        SQUARE.replace("f 1 2 3 4", "f -4/1/1 -3//1 -2/1 -1 # last"),
        SQUARE.replace("f 1 2 3 4", "\tf  1 2 \\\r\n 3\t4"),
        SQUARE.replace("v 2 1 3", "v +2.0 1e0 .3E1 0.5 0.5 0.5"),
        "f 1 2 3 4\n" + SQUARE.replace("f 1 2 3 4", "l 1 2"),
    ],
)
def test_an_obj_reads_the_same_however_it_was_saved(content, tmp_path):
    mesh = read(tmp_path, content)
    assert mesh.vertices.tolist() == CORNERS.tolist()
    assert mesh.triangles.tolist() == [[0, 1, 2], [0, 2, 3]] and mesh.space is None


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("v 2 1 3", "v 2,5 1 3", "line 6: a vertex needs three numbers"),
        ("v 2 1 3", "v 2 nan 3", "line 6"),
        ("v 2 1 3", "v 2 1", "line 6"),
        ("f 1 2 3 4", "f 1 2 5", "line 11: the face uses a vertex"),
        ("f 1 2 3 4", "f 0 1 2", "line 11"),
        ("f 1 2 3 4", "f 1 2", "line 11: a face needs"),
        ("f 1 2 3 4", "", "no vertices with faces"),
        ("f 1 2 3 4", "f" + " 1 2 3" * 700, "past the limit of 2,000"),
    ],
)
def test_a_faulty_obj_is_refused_with_its_line(old, new, complaint, tmp_path):
    with pytest.raises(tf.TakeForgeError, match=rf"set\.obj.*{complaint}"):
        read(tmp_path, SQUARE.replace(old, new))


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.integers(0, len(SQUARE)), st.integers(0, 4), st.text("vf \\/#-0159e.\n\r\0", max_size=5))
def test_a_damaged_obj_is_a_mesh_or_our_own_error(tmp_path_factory, at, cut, put):
    try:
        mesh = read(tmp_path_factory.getbasetemp(), SQUARE[:at] + put + SQUARE[at + cut :])
    except tf.TakeForgeError:
        return
    assert np.isfinite(mesh.vertices[mesh.triangles]).all()


def test_too_many_triangles_and_other_formats_are_refused(tmp_path, monkeypatch):
    with pytest.raises(tf.TakeForgeError, match=r"must be one of \.obj"):
        read(tmp_path, SQUARE, "set.stl")
    monkeypatch.setattr(mesh_module, "MAX_GROUND_TRIANGLES", 1)
    with pytest.raises(tf.TakeForgeError, match="past the limit of 1 triangles"):
        read(tmp_path, SQUARE)


@pytest.mark.parametrize("encoding", ["binary", "text"])
def test_fbx_meshes_stand_where_their_nodes_put_them_and_skins_are_left_out(encoding, tmp_path):
    scene = Builder(UnitScaleFactor=100.0)
    records = [Record("Vertices", CORNERS.ravel()), Record("PolygonVertexIndex", np.int32([0, 1, 2, -4]))]
    geometry, group = (
        scene.add("Geometry", "tile", "Mesh", records),
        scene.joint("set", kind="Null", T=(0, 5, 0), S=(2, 3, 2)),
    )
    for settings_of_model in ({}, {"R": (0, 90, 0), "GeometricTranslation": (0.0, 0.0, 1.0)}):
        scene.connect(geometry, scene.joint("tile", group, kind="Mesh", **settings_of_model))
    scene.skin({scene.joint("hips"): (0, 0, 0)})
    mesh = tf.load_ground(scene.save(tmp_path, encoding))
    turned = (CORNERS + np.array([0, 0, 1]))[:, ::-1] * [1, 1, -1]
    np.testing.assert_allclose(mesh.vertices, np.r_[CORNERS, turned] * [2, 3, 2] + [0, 5, 0], atol=1e-9)
    assert len(mesh.triangles) == 4 and mesh.space.cm_per_unit == 100


def test_gltf_meshes_of_the_shown_scene_stand_where_their_nodes_put_them(tmp_path):
    data = CORNERS.astype("<f4").tobytes()
    document = {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": len(data), "uri": "data:;base64," + base64.b64encode(data).decode()}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": mode} for mode in (6, 1)]}],
        "nodes": [
            {"children": [1, 2], "scale": [2, 2, 2]},
            {"mesh": 0, "translation": [0, 1, 0]},
            {"mesh": 0, "skin": 0},
            {"mesh": 0},
        ],
        "scenes": [{"nodes": [3]}, {"nodes": [0]}],
        "scene": 1,
    }
    mesh = read(tmp_path, json.dumps(document), "set.gltf")
    np.testing.assert_allclose(mesh.vertices, 2 * CORNERS + [0, 2, 0])
    assert mesh.triangles.tolist() == [[0, 1, 2], [0, 2, 3]] and mesh.space.cm_per_unit == 100


@pytest.mark.parametrize("name", ["maya_pivots", "maya_post_rotate_order", "maya_rotation_order"])
def test_an_fbx_ground_is_where_maya_exported_it_as_obj(shared, name):
    obj, fbx = (tf.load_ground(shared / "maya-oracles" / (name + end)) for end in (".obj", "_7500_ascii.fbx"))
    assert len(fbx.triangles) == len(obj.triangles)
    assert np.linalg.norm(fbx.vertices[:, None] - obj.vertices, axis=-1).min(axis=0).max() < 1e-5
