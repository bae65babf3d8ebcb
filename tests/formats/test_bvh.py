from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from takeforge_maya import TakeForgeError, foot_lock, load, save
from takeforge_maya.errors import FileError
from takeforge_maya.maths.core import kernels
from takeforge_maya.model.units import to_file_space
from tests import figures

SAMPLE = """HIERARCHY
ROOT a:Hips
{
  OFFSET 1 2 3
  CHANNELS 6 Xposition Yposition Zposition Zrotation Yrotation Xrotation
  JOINT Bip01 L Thigh {
    OFFSET 0 -40 0
    CHANNELS 6 Zrotation Xrotation Yrotation Xposition Yposition Zposition
    JOINT Épaule_End.001
    {
      OFFSET 0 -30 0
      CHANNELS 1 Xrotation
      End Site
      {
        OFFSET 0 0 10
      }
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.0333333
0 90 0 10 20 30 40 50 60 0 -40 0 15
0.123456789 90 4E-7 370 0 0 0 0 0 0 -40 0 -7.5
"""


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "in.bvh").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(tmp_path / "in.bvh")

    return read


def rows(path):
    return np.array(
        [line.split() for line in path.read_text(encoding="utf-8").split("Frame Time:")[1].splitlines()[1:] if line],
        float,
    )


def test_names_are_whole_each_joint_has_its_own_order_and_positions_replace_offsets(read):
    take = read(SAMPLE)
    assert take.skeleton.names == ("a:Hips", "Bip01 L Thigh", "Épaule_End.001")
    assert take.fps == 30
    assert take.translations[0].tolist() == [[0, 90, 0], [0, -40, 0], [0, -30, 0]]
    for joint, (order, angles) in enumerate([("ZYX", [10, 20, 30]), ("ZXY", [40, 50, 60]), ("XYZ", [15, 0, 0])]):
        assert take.rotations[0, joint] == pytest.approx(Rotation.from_euler(order, angles, degrees=True).as_quat())


@pytest.mark.parametrize(
    "saved",
    [
        SAMPLE.encode("utf-8-sig"),
        SAMPLE.encode("utf-16"),
        SAMPLE.encode("utf-16-be"),
        SAMPLE.encode("cp1252"),
        SAMPLE.replace("\n", "\r\n"),
        SAMPLE.replace("\n", "\r"),
        SAMPLE.replace("\n", " \n\n"),
        SAMPLE.rstrip(),
        SAMPLE + "\x1a",
        SAMPLE + "\0\0\0",
        SAMPLE.replace("0 -7.5", "0-7.5").replace("0 90 0", "0\t+90.\t.0"),
        SAMPLE.replace("MOTION", "Motion")
        .replace("Frames:", "frames :")
        .replace("JOINT", "Joint")
        .replace("rotation", "ROTATION"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, saved):
    clean, take = read(SAMPLE), read(saved)
    assert take.skeleton.names == clean.skeleton.names
    assert np.array_equal(take.rotations, clean.rotations)
    assert np.array_equal(take.translations, clean.translations)


def test_a_named_end_site_and_a_frame_time_ending_in_its_point_are_read(read):
    take = read(SAMPLE.replace("End Site", "End Site toe tip").replace("0.0333333", "1."))
    assert take.fps == 1
    assert take.skeleton.tips[2] == pytest.approx(read(SAMPLE).skeleton.tips[2])


@pytest.mark.parametrize("declared", [0, 1, 3, 10**11])
def test_a_wrong_frame_count_is_a_warning(read, declared):
    take = read(SAMPLE.replace("Frames: 2", f"Frames: {declared}"))
    assert (take.frames, [note.code for note in take.notes]) == (2, ["frame-count"])


@pytest.mark.parametrize(
    ("broken", "complaint"),
    [
        (SAMPLE.replace("370", "nan"), "line 24: frame 1 has 'nan'"),
        (SAMPLE.replace("370", "1e999"), "line 24: frame 1 has '1e999'"),
        (SAMPLE.replace("370", "\f" * 50), "line 24: frame 1 has '.x0c"),
        pytest.param(SAMPLE.replace("1 Xrotation", "1 Xrotation\nJOINT a" + " " * 10**6 + "b"), "line 1.", id="blanks"),
        (SAMPLE.replace("-7.5", "-7,5"), "line 24.*decimal points"),
        (SAMPLE[:-12], "line 24: frame 1 has 10 numbers.*cut short"),
        (SAMPLE.replace(" 15", " 15 16"), "line 23: frame 0 has 14 numbers"),
        (SAMPLE.replace("0 -30 0", "0 x 0"), "line 11: OFFSET needs three numbers"),
        (SAMPLE.replace("1 Xrotation", "1 Xrot"), "line 12.*Did you mean 'Xrotation'"),
        (SAMPLE.replace("0.0333333", "0"), "line 20.*Frame Time"),
        (SAMPLE.split("0 90 0 10")[0], "no rows of motion"),
        (SAMPLE[:150], "line 7"),
        ("", "line 1: expected 'HIERARCHY'"),
    ],
)
def test_a_broken_file_is_refused_with_its_line(read, broken, complaint):
    with pytest.raises(FileError, match=r"in\.bvh, .*" + complaint):
        read(broken)


def test_seeded_damage_gives_a_take_or_our_own_error(read):
    random, data = np.random.default_rng(0), SAMPLE.encode()
    takes = 0
    for trial in range(600):
        damaged = bytearray(data[: random.integers(len(data))] if trial % 3 == 0 else data)
        for place in random.integers(0, len(damaged) or 1, 2 * bool(damaged)):
            damaged[place] = random.choice([*b"{}\n\0 -.9e", random.integers(256)])
        with suppress(TakeForgeError):
            takes += np.isfinite(read(bytes(damaged)).world()[0]).all()
    assert 0 < takes < 600


def test_untouched_channels_keep_their_values(read, tmp_path):
    take = read(SAMPLE)
    rotations = take.rotations.copy()
    rotations[0, 1] = Rotation.from_euler("ZXY", [41, 50, 60], degrees=True).as_quat()
    save(replace(take, rotations=rotations), tmp_path / "out.bvh")
    expected = rows(tmp_path / "in.bvh")
    expected[0, 6] = 41
    assert np.array_equal(rows(tmp_path / "out.bvh"), expected)
    assert (tmp_path / "out.bvh").read_text(encoding="utf-8").startswith(SAMPLE.split("MOTION")[0])


def test_a_joint_gets_the_channels_that_its_new_motion_needs(read, tmp_path):
    take = read(SAMPLE)
    take = replace(
        take,
        rotations=Rotation.random(6, random_state=0).as_quat().reshape(2, 3, 4),
        translations=take.translations + 1,
    )
    save(take, tmp_path / "out.bvh")
    assert load(tmp_path / "out.bvh").world()[0] == pytest.approx(take.world()[0], abs=1e-4)


def test_a_take_from_elsewhere_keeps_its_motion_and_its_rest_pose(tmp_path):
    plain, _ = figures.walk(seconds=1)
    save(figures.with_random_axes(plain), tmp_path / "out.bvh")
    loaded = load(tmp_path / "out.bvh")
    assert loaded.world()[0] == pytest.approx(figures.world(plain)[0], abs=1e-4)
    assert loaded.skeleton.rest.translations == pytest.approx(plain.skeleton.rest.translations, abs=1e-5)


@given(st.lists(st.decimals(-(10**6), 10**6, places=8).map(float), min_size=1, max_size=20))
def test_numbers_are_written_and_read_back_exactly(numbers):
    text, back = bytearray(27 * len(numbers)), np.empty((1, len(numbers)))
    used = kernels.format_rows(np.array([numbers]), text)
    written = bytes(text[:used])
    kernels.parse_rows(written, 0, back)
    assert [float(word) for word in written.split()] == back[0].tolist() == numbers


def test_every_real_file_reads_as_an_independent_reader_has_it_and_locks(shared, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(shared / "score")
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    import bvhfile

    paths = sorted((shared / "takes/bvh").glob("*.bvh"))
    assert paths
    for path in paths:
        take, theirs = load(path), bvhfile.read(path)
        sample = theirs.with_values(theirs.values[::25])
        assert np.allclose(to_file_space(take).world()[0][::25], sample.world()[0], atol=1e-8), path.name
        result = foot_lock(take)
        assert result.report.after.slide_cm_s < 0.5 * result.report.before.slide_cm_s + 0.1, path.name
        save(take, tmp_path / "same.bvh")
        assert np.allclose(bvhfile.read(tmp_path / "same.bvh").values, theirs.values, rtol=1e-15, atol=1e-20), path.name


def test_a_roots_offset_is_kept_and_zeroing_it_for_three_js_changes_no_frame(read, tmp_path):
    take = read(SAMPLE)
    save(replace(take, source=None), tmp_path / "new.bvh")
    lines = (tmp_path / "new.bvh").read_text(encoding="utf-8").splitlines()
    offset = [float(word) for word in lines[3].split()[1:]]
    assert offset == pytest.approx(take.skeleton.rest.translations[0], abs=1e-5) and any(offset)
    (tmp_path / "zeroed.bvh").write_text("\n".join([*lines[:3], "OFFSET 0 0 0", *lines[4:]]), encoding="utf-8")
    zeroed = load(tmp_path / "zeroed.bvh", unit="cm", up="y")
    np.testing.assert_allclose(zeroed.world()[0], take.world()[0], atol=1e-4)
