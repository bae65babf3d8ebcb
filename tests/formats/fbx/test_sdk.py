"""Each kind of FBX that we write, as Autodesk's SDK plays it."""

from dataclasses import replace

import pytest

import takeforge_maya as forge
from takeforge_maya.formats.fbx import text
from takeforge_maya.formats.fbx.records import Bits, Label, PackedArray, Record
from takeforge_maya.formats.fbx.scene import FbxScene
from tests import characters, figures
from tests.formats.fbx.scenes import with_keys
from tests.formats.fbx.sdk import miss_cm, needs_sdk

pytestmark = needs_sdk

TOOLS = {
    "locked": lambda take: forge.foot_lock(take).take,
    "smoothed": lambda take: forge.smooth(take).take,
    "a new take": lambda take: replace(forge.foot_lock(take).take, name="another"),
    "looped": lambda take: forge.make_loop(take, window="cycle").take,
    "retimed": lambda take: forge.retime(take, fps=24).take,
    "shortened": lambda take: take.pick(slice(20)),
    "moved in time": lambda take: replace(take, start_s=5.0),
    "retargeted": lambda take: forge.retarget(characters.performance(characters.character(thigh=50))[0], take).take,
    "a gait": lambda take: forge.generate_gait(take).take,
    "with marker curves": lambda take: forge.sync_markers(take, curves=True).take,
    "with an added root": lambda take: forge.root_motion(take, mode="extract").take,
    "in place": lambda take: forge.root_motion(take, mode="in-place").take,
}


def sliding():
    take = characters.performance()[0]
    return figures.with_root_path(take, lambda path: path * [1, 1, 1.1])


def as_text(path):
    """The same file as ASCII, which only other programs write from nothing."""

    def unread(record):
        values = [value.numbers(value.dtype) if isinstance(value, PackedArray) else value for value in record.values]
        if record.name == "KeyAttrDataFloat":
            values = [Bits(record.values[0].bits())]
        values = [Label(*each.split("\0\1")) if isinstance(each, str) and "\0\1" in each else each for each in values]
        values = [value.hex() if isinstance(value, bytes) else value for value in values]
        return Record(record.name, *values, children=record.children and list(map(unread, record.children)))

    root = unread(FbxScene.parse(path.read_bytes()).root)
    path.write_bytes(b"; FBX 7.4.0 project file\n" + b"".join(text.TextDocument(root, 7400, b"\n", b"\n").encode()))


def assert_the_sdk_shows(take, folder, tolerance_cm=0.01):
    forge.save(take, folder / "out.fbx")
    assert miss_cm(folder / "out.fbx", take) < tolerance_cm


@pytest.mark.parametrize("suffix", ["bvh", "glb"])
def test_a_new_file(tmp_path, suffix):
    forge.save(figures.with_random_axes(sliding()), tmp_path / f"walk.{suffix}")
    assert_the_sdk_shows(forge.load(tmp_path / f"walk.{suffix}"), tmp_path)


@pytest.mark.parametrize("encoding", ["binary", "text"])
@pytest.mark.parametrize("tool", TOOLS)
def test_a_patched_file(tmp_path, tool, encoding):
    source = tmp_path / "walk.fbx"
    forge.save(sliding(), source)
    with_keys(source, "Head", "Visibility", [0, 77 / 30], [[1], [1]])
    if encoding == "text":
        as_text(source)
    assert_the_sdk_shows(TOOLS[tool](forge.load(source)), tmp_path)
    assert (tmp_path / "out.fbx").read_bytes().startswith(b"; FBX") == (encoding == "text")


@pytest.mark.parametrize(
    ("name", "tool"),
    [
        *(("mixamo_stairs_up_skinned", tool) for tool in ("locked", "a new take", "retimed", "with an added root")),
        *(("maya_humanik_skeleton_ascii", tool) for tool in ("retargeted", "a gait")),
        *(("ozz_pab_multitake_walk_jog_run", tool) for tool in ("locked", "retimed")),
        *(("ue4_mannequin_walk_inplace", tool) for tool in ("locked", "looped", "shortened")),
        ("ue4_mannequin_skinned", "a gait"),
        ("mixamo_clap_subframe_keys", "smoothed"),
    ],
)
def test_a_patched_real_file(shared, tmp_path, name, tool):
    assert_the_sdk_shows(TOOLS[tool](forge.load(shared / f"takes/fbx/{name}.fbx")), tmp_path, 0.05)
