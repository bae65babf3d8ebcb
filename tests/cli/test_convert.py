import json
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from takeforge_maya import load, save
from takeforge_maya.cli.main import main
from tests import figures
from tests.formats.gltf.scenes import character


@pytest.mark.parametrize(("first", "second"), list(permutations(["bvh", "fbx", "glb"], 2)))
def test_the_motion_survives_every_pair_of_formats(tmp_path, first, second):
    take = figures.with_random_axes(figures.walk(seconds=1)[0])
    save(take, tmp_path / f"walk.{first}")
    assert main(["convert", str(tmp_path / f"walk.{first}"), "--format", second]) == 0
    converted = load(tmp_path / f"walk.{second}")
    joints = [converted.skeleton.index(name) for name in take.skeleton.names]
    assert converted.fps == take.fps
    np.testing.assert_allclose(converted.world(joints)[0], take.world()[0], atol=2e-3)


@pytest.mark.parametrize(("suffix", "dropped"), [("bvh", ["1 mesh, 1 material, 1 skin, 1 other take."]), ("gltf", [])])
def test_it_says_what_it_drops(tmp_path, capsys, suffix, dropped):
    source = character().save(tmp_path / "hero.glb")
    main(["convert", str(source), "--take", "Idle", "-o", str(tmp_path / f"idle.{suffix}"), "--json"])
    (summary,) = json.loads(capsys.readouterr().out)
    assert [note["message"].partition("Dropped: ")[2] for note in summary["warnings"]] == dropped


def test_bvh_reports_changed_names_and_a_lost_start_time(tmp_path):
    take = figures.stand(frames=2)
    spaced = replace(take.skeleton, names=("Bip01 Pelvis", *take.skeleton.names[1:]))
    start, names = save(replace(take, skeleton=spaced, start_s=2.5), tmp_path / "a.bvh")
    assert "2.5 s" in start.message and "'Bip01 Pelvis' is now 'Bip01_Pelvis'" in names.message


def test_all_takes_go_to_files_of_their_own(tmp_path):
    main(["convert", str(character().save(tmp_path / "hero.glb")), "--all-takes", "--format", "fbx"])
    assert {path.name: load(path).frames for path in tmp_path.glob("*.fbx")} == {
        "hero_Walk.fbx": 60,
        "hero_Idle.fbx": 10,
    }


def test_it_asks_what_to_convert_to(tmp_path, capsys):
    assert main(["convert", str(tmp_path / "a.bvh"), str(tmp_path / "b.fbx")]) == 2
    assert "-o walk.glb" in capsys.readouterr().err
