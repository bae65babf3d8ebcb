import json
from pathlib import Path

import numpy as np
import pytest

import takeforge_maya as tf
from takeforge_maya.cli.main import main
from takeforge_maya.formats.fbx.records import Record
from tests import figures, sets
from tests.formats.fbx.scenes import Builder


@pytest.fixture(autouse=True)
def shot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tf.save(figures.walk()[0], "walk.bvh")
    sets.write_obj(Path("hill.obj"), sets.field(sets.hill))


def lowest_gap(path):
    return min(gaps.min() for gaps in sets.clearances(tf.load(path), sets.hill).values())


def test_terrain_writes_a_take_that_passes_a_check_on_the_same_ground(capsys):
    assert main(["check", "walk.bvh", "--ground", "hill.obj"]) == 1
    assert main(["terrain", "walk.bvh", "--ground", "hill.obj"]) == 0
    assert abs(lowest_gap("walk_OnGround.bvh")) < 0.5
    capsys.readouterr()
    assert main(["check", "walk_OnGround.bvh", "--ground", "hill.obj", "--json"]) == 0
    assert '"pass"' in json.dumps(json.loads(capsys.readouterr().out))


def test_a_recipe_finds_its_ground_beside_itself_and_resume_notices_a_new_one():
    Path("shot").mkdir()
    sets.write_obj(Path("shot/set.obj"), sets.floor())
    Path("shot/fit.toml").write_text('version = 1\n[[step]]\ntool = "terrain"\nground = "set.obj"\n')
    words = ["run", "shot/fit.toml", "walk.bvh", "-o", "done"]
    assert main(words) == 0
    sets.write_obj(Path("shot/set.obj"), sets.field(sets.hill))
    assert main(words) == 0
    assert abs(lowest_gap(next(Path("done").glob("*.bvh")))) < 0.5


def test_the_ground_is_never_written_over(capsys):
    scene, floor = Builder(UnitScaleFactor=1.0), sets.floor(height=20)
    records = [
        Record("Vertices", floor.vertices.ravel()),
        Record("PolygonVertexIndex", np.int32(floor.triangles ^ [0, 0, -1]).ravel()),
    ]
    scene.connect(scene.add("Geometry", "floor", "Mesh", records), scene.joint("floor", kind="Mesh"))
    before = scene.save(Path(), name="set.fbx").read_bytes()
    assert main(["terrain", "walk.bvh", "--ground", "set.fbx", "-o", "set.fbx"]) == 2
    assert Path("set.fbx").read_bytes() == before and "set.fbx" in capsys.readouterr().err
    assert main(["terrain", "walk.bvh", "--ground", "set.fbx"]) == 0
