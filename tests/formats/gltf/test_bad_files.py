import json
import random
import struct
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from takeforge_maya import load, save
from takeforge_maya.errors import FileError, TakeForgeError
from tests.formats.gltf.scenes import arm, turn

ODD_VALUES = (
    None,
    -1,
    0,
    1,
    3,
    2.5,
    10**9,
    10**30,
    1e308,
    float("nan"),
    True,
    "",
    "x\0",
    "\ud800",
    [],
    [[]],
    [0, 0],
    {},
)


def small():
    """A little of everything that the reader and the writer look at."""
    scene = arm()
    scene.json["nodes"][1]["scale"] = [1, 2, 1]
    scene.add(
        "skins", joints=[1, 2], inverseBindMatrices=scene.accessor(np.linalg.inv(scene.world()[1:3]).swapaxes(1, 2))
    )
    scene.node("face", mesh=scene.add("meshes", primitives=[{"targets": [{}]}], extras={"targetNames": ["a"]}), skin=0)
    scene.node("curve", extras={"takeforge_curve": True})
    scene.node("tip", 3, extras={"takeforge_tip": True}, matrix=np.eye(4).ravel().tolist())
    scene.add("images", uri="skin.png")
    scene.key("A", 1, "rotation", [0, 0.5], [turn("x", 0), turn("x", 90)])
    scene.key("A", 2, "translation", [0, 0.2], np.ones((6, 3)), "CUBICSPLINE")
    scene.key("A", 4, "weights", [0, 0.4], [0.0, 1.0], "STEP")
    scene.key("A", 5, "translation", [0, 0.4], np.eye(3)[:2])
    scene.key("B", 0, "scale", [0, 1], [[1, 1, 1], [2, 2, 2]])
    places = {"bufferView": scene.view(bytes([1])), "componentType": 5121}
    scene.json["accessors"][1]["sparse"] = {"count": 1, "indices": places, "values": {"bufferView": 1}}
    return scene


def load_and_save(path):
    """Whether it loads. Anything but our own error fails the test."""
    try:
        take = load(path)
    except TakeForgeError as error:
        assert str(path) in str(error)
        return False
    with suppress(TakeForgeError):
        save(replace(take, translations=take.translations + 1), path.with_name("out.gltf"))
        save(replace(take, fps=take.fps / 2), path.with_name("out.glb"))
    return True


def places_in(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places_in(value[key])


@pytest.mark.parametrize("name", ["a.glb", "a.gltf"])
def test_a_file_cut_short_is_refused(tmp_path, name):
    path = small().save(tmp_path / name)
    data = path.read_bytes()
    assert load_and_save(path)
    for size in (*range(30), *random.Random(0).sample(range(len(data)), 60)):
        path.write_bytes(data[:size])
        assert not load_and_save(path)


def test_changed_bytes_give_a_take_or_our_own_error(tmp_path):
    scene, chance, path = small(), random.Random(1), tmp_path / "a.glb"
    data = scene.save(path).read_bytes()
    loaded = 0
    for _ in range(150):
        changed = bytearray(data)
        start = chance.choice([0, len(data) - len(scene.buffers[0])])
        for _ in range(2):
            changed[chance.randrange(start, len(data))] = chance.randrange(256)
        path.write_bytes(changed)
        loaded += load_and_save(path)
    assert 20 < loaded < 130


def test_changed_json_values_give_a_take_or_our_own_error(tmp_path):
    chance, path = random.Random(2), tmp_path / "a.gltf"
    text = small().save(path).read_text()
    loaded = 0
    for _ in range(300):
        tree = json.loads(text)
        owner, key = chance.choice(list(places_in(tree)))
        owner[key] = chance.choice(ODD_VALUES)
        path.write_text(json.dumps(tree))
        loaded += load_and_save(path)
    assert 30 < loaded < 270


@pytest.mark.parametrize(
    "uri", ["../a.bin", "%2e%2e/a.bin", "..\\a.bin", "C:/a.bin", "https://example.org/a.bin", "link.bin"]
)
def test_a_buffer_outside_the_folder_is_refused(tmp_path, uri):
    path = small().save(tmp_path / "in" / "a.gltf", "../a.bin")
    if uri == "link.bin":
        (path.parent / uri).symlink_to(tmp_path / "a.bin")
        if not (path.parent / uri).is_symlink():
            pytest.skip("wine makes no links, and does not say so")
    path.write_text(path.read_text().replace('"../a.bin"', json.dumps(uri)))
    with pytest.raises(FileError, match="is a URL or leaves the file's folder"):
        load(path)


def test_a_missing_buffer_is_named(tmp_path):
    path = small().save(tmp_path / "a.gltf", "data.bin")
    (tmp_path / "data.bin").unlink()
    with pytest.raises(FileError, match=r"data\.bin: no such file"):
        load(path)


def compress(scene):
    scene.json["buffers"] = [{}, {"byteLength": 32}]
    scene.json["bufferViews"][1].update(buffer=1, extensions={"EXT_meshopt_compression": {"buffer": 0}})


def stray_key(scene):
    scene.key("A", 3, "translation", [0, 1e6], np.ones((2, 3)))


def unstored_keys(scene):
    scene.clip("A")["samplers"][0]["input"] = scene.add("accessors", componentType=5126, type="SCALAR", count=10**9)


def towering_scale(scene):
    for index in range(60):
        scene.node("", 3 if index == 0 else len(scene.json["nodes"]) - 1, scale=[1e11] * 3, translation=[1, 1, 1])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (compress, "compressed with EXT_meshopt_compression"),
        (stray_key, "keys are spread over"),
        (unstored_keys, "more than the file could store"),
        (towering_scale, "scales multiply"),
        (lambda scene: scene.json["accessors"][2].update(count=1000), "/accessors/2: 1000 elements do not fit"),
        (lambda scene: scene.json["nodes"][3]["children"].append(0), "form a loop"),
        (lambda scene: scene.json["nodes"][0]["children"].append(2), "/nodes/2: the node has two parents"),
        (lambda scene: scene.key("A", 3, "scale", [1, 0], np.ones((2, 3))), "key 1 comes before"),
        (lambda scene: scene.key("A", 3, "scale", [0, 1], np.full((2, 3), np.nan)), "not a usable number"),
        (lambda scene: scene.json["asset"].update(version="1.0"), "version 1.0"),
        (lambda scene: scene.json.update(extras=json.loads("[" * 150 + "]" * 150)), "limit of 100 levels"),
        (lambda scene: scene.json.update(buffers=[{}, {"byteLength": 1 << 32}]), "limit of 2048 MB"),
        (lambda scene: [scene.node("", 3) for _ in range(10_000)], "limit of 10000"),
    ],
)
def test_each_fault_is_named(tmp_path, spoil, message):
    scene = small()
    spoil(scene)
    with pytest.raises(FileError, match=message):
        load(scene.save(tmp_path / "a.glb"))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (struct.pack("<4sII", b"glTF", 1, 12), "version 1"),
        (b"version https://git-lfs", "Git LFS pointer"),
        (b"[" * 100_000, "nested"),
        (b'{"bones": []}', "not glTF"),
    ],
    ids=["old", "pointer", "deep", "other"],
)
def test_what_is_not_gltf_2_is_told_apart(tmp_path, data, message):
    (tmp_path / "a.glb").write_bytes(data)
    with pytest.raises(FileError, match=message):
        load(tmp_path / "a.glb")


@pytest.mark.parametrize("suffix", ["bvh", "fbx", "gltf"])
def test_half_a_surrogate_pair_in_a_name_can_be_saved(tmp_path, suffix):
    scene = small()
    scene.json["nodes"][3]["name"] = "a\ud800"
    save(load(scene.save(tmp_path / "a.glb")), tmp_path / f"b.{suffix}")
    assert "a?" in load(tmp_path / f"b.{suffix}").skeleton.names
