"""takeforge pack, and --reduce and --animation-only on the other subcommands and in recipes."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from takeforge_maya import load, run_recipe, save, take_names
from takeforge_maya.batch.backend import Backend
from takeforge_maya.batch.job import Job
from takeforge_maya.batch.provenance import text_digest
from takeforge_maya.version import __version__
from tests import clips, figures
from tests.formats.gltf.scenes import Scene, character

RECIPE = 'version = 1\n[write]\nformat = "glb"\nreduce = 1\npack = "set.glb"\n[[step]]\ntool = "footlock"\n'


@pytest.fixture(autouse=True)
def library(takeforge):
    save(figures.sliding_walk(seconds=2)[0], "clips/walk.bvh")
    save(replace(figures.walk(seconds=2, speed=60)[0], name="Take 001"), "clips/slow/stroll.fbx")
    character().save(Path("hero.glb"))
    Path("recipe.toml").write_text(RECIPE)


def is_reduced(path):
    return any(
        sampler["interpolation"] == "CUBICSPLINE"
        for clip in Scene.open(Path(path)).json["animations"]
        for sampler in clip["samplers"]
    )


def test_clips_go_by_their_files_names_on_to_the_character(takeforge):
    done = takeforge("pack", "clips", "-o", "set.glb", "--character", "hero.glb", "--json")
    assert [each["output_take"] for each in json.loads(done.out)] == ["stroll", "walk"]
    assert take_names("set.glb") == ("stroll", "walk")
    assert "meshes" in Scene.open(Path("set.glb")).json
    assert takeforge("pack", "clips", "hero.glb", "-o", "all.glb", "--animation-only", "--reduce", 1).code == 0
    assert set(take_names("all.glb")) == {"stroll", "walk", "hero_Walk", "Idle"}
    assert "meshes" not in Scene.open(Path("all.glb")).json


def test_another_skeleton_stops_the_pack_and_is_named(takeforge):
    save(clips.tail(), "clips/tail.bvh")
    done = takeforge("pack", "clips", "-o", "set.fbx")
    assert (done.code, Path("set.fbx").exists()) == (2, False)
    assert "tail.bvh has another skeleton" in done.err


def test_a_pack_inside_its_folder_is_not_packed_again_and_an_input_is_not_replaced(takeforge):
    for _ in range(2):
        assert takeforge("pack", "clips", "-o", "clips/set.fbx").code == 0
        assert take_names("clips/set.fbx") == ("stroll", "walk")
    before = Path("clips/slow/stroll.fbx").read_bytes()
    assert "would replace an input" in takeforge("pack", "clips", "-o", "clips/slow/stroll.fbx").err
    assert Path("clips/slow/stroll.fbx").read_bytes() == before


@pytest.mark.parametrize("command", ["footlock", "convert", "fix", "markers", "trim", "mirror"])
def test_every_command_that_writes_a_take_can_reduce_and_strip_it(takeforge, command):
    assert takeforge(command, "hero.glb", "--take", "Walk", "-o", "out.glb", "--reduce", 1, "--animation-only").code < 2
    assert is_reduced("out.glb")
    assert take_names("out.glb") == ("Walk",)
    assert "meshes" not in Scene.open(Path("out.glb")).json


def test_a_bad_tolerance_is_refused_before_any_work(takeforge):
    done = takeforge("footlock", "clips", "-o", "done", "--reduce", "0")
    assert (done.code, Path("done").exists()) == (2, False)


def test_resuming_notices_the_writing_options_and_other_jobs_keep_their_digest(takeforge):
    def resumed(*flags):
        words = ("footlock", "clips/walk.bvh", "-o", "done/", "--format", "glb", "--resume", "--json", *flags)
        return json.loads(takeforge(*words).out)[0].get("resumed", False)

    runs = [(), (), ("--reduce", 1), ("--reduce", "1.0"), ("--reduce", 2), ("--reduce", 2, "--animation-only")]
    assert [resumed(*flags) for flags in runs] == [False, True, False, True, False, False]
    assert Job(Path("walk.bvh"), (), Backend()).orders == text_digest(json.dumps([__version__, [], {}, False]))


def test_in_place_a_file_is_locked_once_and_reduced_once(takeforge):
    words = ("footlock", "hero.glb", "--take", "Walk", "--overwrite")
    takeforge(*words)
    assert takeforge(*words, "--reduce", 1).code == 0
    assert is_reduced("hero.glb")
    once = Path("hero.glb").read_bytes()
    assert "in place" in takeforge(*words, "--reduce", 1).out
    assert Path("hero.glb").read_bytes() == once


def test_a_recipe_packs_its_results_and_allows_the_error_only_once(takeforge):
    for _ in range(2):
        assert "packed 2 clips" in takeforge("run", "recipe.toml", "clips", "-o", "done").err
    assert (is_reduced("done/set.glb"), is_reduced("done/walk.glb")) == (True, False)
    packed, whole = load("done/set.glb", take="walk"), load("done/walk.glb")
    joints = [packed.skeleton.index(name) for name in whole.skeleton.names]
    assert np.linalg.norm(packed.world(joints)[0] - whole.world()[0], axis=-1).max() <= 1
    summaries = run_recipe("recipe.toml", "clips", "done", settings={"write.reduce": "false"})
    assert [(each["resumed"], each["pack"]) for each in summaries] == [(True, str(Path("done/set.glb")))] * 2
    assert not is_reduced("done/set.glb")


def test_a_recipe_says_what_its_pack_lacks_or_why_there_is_none(takeforge):
    Path("clips/broken.bvh").write_text("HIERARCHY")
    done = takeforge("run", "recipe.toml", "clips", "-o", "done", "--details")
    assert done.code == 2
    assert "lacks the 1 of 3 clips that failed" in " ".join(done.out.split())
    assert "A shard does not write" in takeforge("run", "recipe.toml", "clips", "-o", "part", "--shard", "1/2").err
    save(figures.with_random_axes(figures.walk()[0]), "clips/other.glb")
    assert "set.glb was not written" in takeforge("run", "recipe.toml", "clips", "-o", "mixed").err


def test_a_recipes_pack_does_not_replace_a_users_file(takeforge):
    Path("set.glb").write_bytes(b"mine")
    assert "set.glb is kept" in takeforge("run", "recipe.toml", "clips", "-o", ".").err
    assert Path("set.glb").read_bytes() == b"mine"


def test_a_pack_can_add_to_an_input_but_not_take_anything_from_it(takeforge):
    before = Path("hero.glb").read_bytes()
    for words in (
        ["--character", "hero.glb"],
        ["hero.glb", "--take", "Walk"],
        ["hero.glb", "--character", "clips/walk.bvh"],
    ):
        done = takeforge("pack", "clips/walk.bvh", *words, "-o", "hero.glb", "--overwrite")
        assert "would lose its own takes or mesh" in done.err
    assert Path("hero.glb").read_bytes() == before
    assert takeforge("pack", "clips/slow", "hero.glb", "-o", "hero.glb", "--overwrite").code == 0
    assert set(take_names("hero.glb")) == {"stroll", "Walk", "Idle"}
    assert "meshes" in Scene.open(Path("hero.glb")).json
    once = Path("hero.glb").read_bytes()
    assert "its take 'stroll'" in takeforge("pack", "clips/slow", "hero.glb", "-o", "hero.glb", "--overwrite").err
    assert Path("hero.glb").read_bytes() == once


def test_stripping_in_place_does_not_delete_takes_that_were_never_mentioned(takeforge):
    done = takeforge("convert", "hero.glb", "--overwrite", "--animation-only")
    assert (done.code, set(take_names("hero.glb"))) == (2, {"Walk", "Idle"})
    assert takeforge("convert", "hero.glb", "--overwrite", "--animation-only", "--take", "Idle").code == 0
    assert take_names("hero.glb") == ("Idle",)


def test_a_character_whose_mesh_cannot_be_written_is_refused(takeforge):
    words = ("pack", "clips", "-o", "set.fbx", "--character", "hero.glb")
    assert "meshes are not converted" in takeforge(*words).err
    assert not Path("set.fbx").exists()
    assert takeforge(*words, "--animation-only").code == 0
    assert "other take" not in takeforge("pack", "hero.glb", "-o", "own.fbx", "--details").out
