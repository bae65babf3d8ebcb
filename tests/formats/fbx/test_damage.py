import struct
import zlib
from dataclasses import replace

import numpy as np
import pytest

from takeforge_maya import load, save
from takeforge_maya.errors import FileError, TakeForgeError
from takeforge_maya.formats.fbx import binary, records
from takeforge_maya.formats.fbx.records import Record
from tests.formats.fbx import scenes
from tests.formats.fbx.scenes import Builder, R, T, limb

both_encodings = pytest.mark.parametrize("encoding", ["binary", "text"])
AWKWARD = (
    b"\0",
    b"\xff\xff\xff\x7f",
    b"\xff" * 8,
    b"-1",
    b"nan",
    b"1e308",
    b"9" * 30,
    b'"',
    b"{",
    b"}",
    b",",
    b"*",
    b"S",
)


def small_file(encoding):
    scene, (hip, _, foot) = limb(frames=4)
    scene.key(scene.layer(Weight=50.0), hip, R, [0, 0.07], [[0, 0, 0], [9, 8, 7]], flags=scenes.AUTO, after=("M", 2))
    scene.connect(foot, scene.add("Constraint", "hero", "Character"), "HipsLink")
    return scene.encode(encoding)


def survives(path):
    """Whether it loads and can be written with a change. Anything but our own error is a failure."""
    try:
        take = load(path)
        save(replace(take, fps=24.0, curves={"mark": np.arange(take.frames)}), path)
    except TakeForgeError as error:
        assert path.name in str(error)
        return False
    return True


def mutated(data, random):
    data = bytearray(data)
    for at in random.integers(len(data), size=random.integers(1, 4)):
        patch = (AWKWARD[random.integers(len(AWKWARD))], random.bytes(1), b"%d" % random.integers(10))[
            random.integers(3)
        ]
        data[at : at + len(patch)] = patch
    return bytes(data)


@both_encodings
def test_a_file_cut_anywhere_before_its_end_is_refused(tmp_path, encoding):
    data, path = small_file(encoding), tmp_path / "cut.fbx"
    footer = 176 if encoding == "binary" else 2
    for size in [*range(40), *np.random.default_rng(0).integers(len(data) - footer, size=200)]:
        path.write_bytes(data[:size])
        with pytest.raises(FileError, match=r"cut\.fbx"):
            load(path)


@both_encodings
def test_mutations_give_a_take_or_our_own_error(tmp_path, encoding):
    data, path, random = small_file(encoding), tmp_path / "mutant.fbx", np.random.default_rng(0)
    outcomes = set()
    for _ in range(200):
        path.write_bytes(mutated(data, random))
        outcomes.add(survives(path))
    assert outcomes == {True, False}


def nested(depth):
    record = Record("Deep", children=())
    for _ in range(depth):
        record = Record("Deep", children=[record])
    scene, _ = limb()
    scene.objects.append(record)
    return scene


def keyed(seconds, values):
    scene = Builder()
    scene.drive(scene.take("take"), scene.joint("hip"), T, {"X": scene.curve(seconds, values)})
    return scene


def looped():
    scene = Builder()
    first = scene.joint("first", 1001)
    scene.joint("second", first)
    return scene


def with_text_for_a_number():
    scene = Builder()
    scene.joint("hip", RotationOrder="xyz")
    return scene


@both_encodings
@pytest.mark.parametrize(
    ("scene", "message"),
    [
        (Builder(version=6100), "FBX 6100.*Export it again"),
        (Builder(), "no skeleton"),
        (nested(40), "32 levels of nesting"),
        (looped(), "loop of parents"),
        (with_text_for_a_number(), "RotationOrder of 'hip'"),
        (keyed([0, 2, 1], [0, 0, 0]), "not in order of time"),
        (keyed([0, 1], [0, np.nan]), "nan at 1.000 s"),
        (keyed([0, 1e6], [0, 1]), "stray key"),
    ],
)
def test_the_error_names_the_cause(tmp_path, encoding, scene, message):
    with pytest.raises(FileError, match=r"scene\.fbx.*" + message):
        load(scene.save(tmp_path, encoding))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b"HIERARCHY\nROOT Hips", "not an FBX file"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (binary.MAGIC + b"\1" + bytes(40), "big-endian"),
    ],
)
def test_other_files_are_told_apart(tmp_path, data, message):
    (tmp_path / "other.fbx").write_bytes(data)
    with pytest.raises(FileError, match=message):
        load(tmp_path / "other.fbx")


@both_encodings
def test_too_many_records_are_refused(tmp_path, encoding, monkeypatch):
    monkeypatch.setattr(records, "MAX_RECORDS", 50)
    with pytest.raises(FileError, match="limit of 50 records"):
        load(limb()[0].save(tmp_path, encoding))


@pytest.mark.parametrize(("count", "message"), [(2**32 - 1, "past the limit"), (5, "does not hold the 5 numbers")])
def test_an_array_is_not_inflated_past_what_it_declares_or_past_the_limit(tmp_path, count, message):
    frames = 100_000
    packed = zlib.compress(bytes(8 * frames), 1)
    header = struct.pack("<III", frames, 1, len(packed))
    data = keyed(np.zeros(frames), np.zeros(frames)).encode()
    assert data.count(header) == 1
    (tmp_path / "bomb.fbx").write_bytes(data.replace(header, struct.pack("<III", count, 1, len(packed))))
    with pytest.raises(FileError, match=message):
        load(tmp_path / "bomb.fbx", take="take")


def test_too_many_frames_of_too_many_joints_are_refused(tmp_path):
    scene = keyed(np.linspace(0, 30_000, 10_001), np.zeros(10_001))
    for number in range(200):
        scene.joint(f"joint{number}")
    with pytest.raises(TakeForgeError, match="frames x joints"):
        load(scene.save(tmp_path))
