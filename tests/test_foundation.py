"""Options, atomic writes, the take's own checks and the package's imports."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import takeforge_maya
from takeforge_maya.errors import FileError, OptionError, TakeError
from takeforge_maya.files import atomic_write, read_bytes
from takeforge_maya.tools.foot_lock.tool import FootLockOptions
from tests import figures


def test_options_take_what_users_type():
    options = FootLockOptions(lock_left="Off", blend_frames=" 4", ground_snap="Contact", frame_range="10:")
    assert (options.lock_left, options.blend_frames, options.ground_snap, options.frame_range) == (
        False,
        4,
        "contact",
        (10, None),
    )


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"blend_frames": -1}, "Blend Frames .* from 0"),
        ({"max_correction_cm": float("nan")}, "Max Correction"),
        ({"ground_snap": "contacts"}, "Did you mean 'contact'"),
        ({"ground_snap": 9}, "one of off, take, contact"),
        ({"frame_range": "20:10"}, "A before B"),
        ({"lock_left": "maybe"}, "true or false"),
    ],
)
def test_a_wrong_option_says_what_it_must_be(values, complaint):
    with pytest.raises(OptionError, match=complaint):
        FootLockOptions(**values)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    with pytest.raises(FileError, match="No space"), atomic_write(tmp_path / "a") as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("a", b"old")]


def test_a_file_past_the_limit_is_refused(tmp_path):
    (tmp_path / "a").write_bytes(b"12345")
    with pytest.raises(FileError, match="past the limit"):
        read_bytes(tmp_path / "a", max_bytes=4)


def test_a_take_cannot_be_changed_and_names_a_pose_that_is_not_finite():
    take = figures.stand()
    with pytest.raises(ValueError, match="read-only"):
        take.rotations[0] = 0
    translations = take.translations.copy()
    translations[7, 1, 2] = np.nan
    with pytest.raises(TakeError, match="Spine is not finite at frame 7"):
        replace(take, translations=translations)


def test_every_public_name_exists_and_none_loads_maya_or_qt():
    assert "foot_lock" in dir(takeforge_maya)
    code = "import sys, takeforge_maya as t; [getattr(t, name) for name in dir(t)]; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not [name for name in modules if name.startswith(("maya", "PySide"))]
