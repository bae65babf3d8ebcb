"""Paths, and writing a file whole or not at all."""

import os

import pytest

import takeforge_maya
from takeforge_maya import files
from takeforge_maya.errors import FileError, OptionError


@pytest.mark.parametrize("name", ["wa\0lk.bvh", "wa\ud800lk.bvh"][: 1 if os.name == "nt" else 2], ids=ascii)
def test_a_path_that_no_file_can_have_is_refused(name):
    for use in (takeforge_maya.load, takeforge_maya.take_names, lambda path: files.write_text(path, "text")):
        with pytest.raises(OptionError, match=r"no path can hold: 'wa\\"):
            use(name)


@pytest.mark.parametrize("reason", ["mode", "access"])
def test_a_read_only_file_is_not_replaced(tmp_path, monkeypatch, reason):
    path = tmp_path / "walk.json"
    files.write_text(path, "first")
    files.write_text(path, "kept")
    if reason == "mode":
        path.chmod(0o444)
    else:
        monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(FileError, match=r"walk\.json: is read-only.*Check it out"):
        files.write_text(path, "lost")
    assert path.read_text() == "kept"
    assert list(tmp_path.iterdir()) == [path]
