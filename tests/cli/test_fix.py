import json
import os
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import takeforge_maya as tf
from tests import figures
from tests.library import files_in

pytestmark = pytest.mark.skipif(os.name == "nt", reason="splits the command as a POSIX shell does")


def sliding():
    return figures.sliding_walk(seconds=2.3)[0]


def floating(take):
    return figures.with_root_path(take, lambda root: np.add(root, [0, 12, 0]))


def the_command(takeforge, *words):
    summaries = json.loads(takeforge("check", *words, "--json").out)
    (command,) = {note["command"] for summary in summaries for note in summary["findings"]}
    return shlex.split(command)[1:]


def test_fixes_of_one_tool_are_one_call_of_it(takeforge):
    tf.save(floating(sliding()), "a.bvh")
    words = the_command(takeforge, "a.bvh")
    assert words == ["footlock", "a.bvh", "--ground-snap", "take"]
    takeforge(*words)
    assert takeforge("check", "a_FootLocked.bvh").code == 0


def test_fixes_of_several_tools_are_made_together_under_the_checks_limits(takeforge):
    tf.save(floating(sliding()), "a.bvh")
    assert takeforge(*the_command(takeforge, "a.bvh", "--rates", "24,25")).code == 0
    assert takeforge("check", "a_Fixed.bvh", "--rates", "25").code == 0


@pytest.mark.parametrize("name", ["hero.glb", "hero.gltf", "hero.fbx"])
def test_all_takes_of_a_file_are_fixed_into_one_file(takeforge, monkeypatch, name):
    Path("clips").mkdir()
    monkeypatch.chdir("clips")
    clean = figures.walk(seconds=2.3)[0]
    tf.save(replace(clean, name="clean"), name)
    for title, take in (("slides", sliding()), ("floats", floating(clean))):
        tf.save(take, f"../{name}")
        tf.save(replace(tf.load(f"../{name}"), name=title, source=tf.load(name).source), name)
    assert takeforge(*the_command(takeforge, name)).code == 0
    fixed = name.replace(".", "_Fixed.")
    assert files_in(".") == [name, fixed]
    assert [summary["verdict"] for summary in tf.check_files(fixed)] == ["pass"] * 3
    np.testing.assert_array_equal(*(tf.load(file, take="clean").rotations for file in (name, fixed)))
