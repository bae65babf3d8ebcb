"""When a written clip starts, and at what rate a clip is read."""

from dataclasses import replace

import numpy as np
import pytest

from takeforge_maya import load, make_loop, retarget, save
from tests import figures
from tests.formats.gltf.scenes import Scene, arm, assert_shows, character, turn


def first_key(path, clip):
    scene = Scene.open(path)
    return min(scene.rows(sampler["input"]).min() for sampler in scene.clip(clip)["samplers"])


@pytest.fixture
def late_walk(tmp_path):
    save(replace(figures.sliding_walk()[0], start_s=3600.0, name="Walk"), tmp_path / "late.fbx")
    take = load(tmp_path / "late.fbx")
    assert take.start_s == 3600
    return take


def test_a_new_file_starts_at_zero(late_walk, tmp_path):
    take = make_loop(late_walk).take
    save(take, tmp_path / "a.glb")
    assert first_key(tmp_path / "a.glb", "Walk") == 0
    assert_shows(Scene.open(tmp_path / "a.glb"), replace(take, start_s=0.0))


@pytest.mark.parametrize("clips", [(), ("Idle",), ("Walk",), ("Idle", "Walk")])
def test_a_retargeted_clip_starts_at_zero_whichever_it_replaces(late_walk, tmp_path, clips):
    take = retarget(late_walk, load(character(clips).save(tmp_path / "hero.glb"))).take
    save(take, tmp_path / "a.glb")
    assert first_key(tmp_path / "a.glb", "Walk") == 0


@pytest.mark.parametrize("frames", [1, 2, 9])
@pytest.mark.parametrize("fps", [0.1, 1.0, 7.5, 8.0, 29.95, 30_000 / 1001, 240.0])
def test_a_written_rate_is_read_again(tmp_path, fps, frames):
    save(replace(figures.sliding_walk()[0].pick(slice(frames)), fps=fps), tmp_path / "a.glb")
    again = load(tmp_path / "a.glb")
    assert (again.fps, again.frames) == (fps, frames)


def waving(times, **extras):
    scene = arm()
    scene.key("Wave", 1, "rotation", times, [turn("x", 7 * key) for key in range(len(times))])
    scene.key("Wave", 2, "translation", [times[0], times[-1]], np.ones((2, 3)))
    scene.clip("Wave")["extras"] = extras
    return scene


@pytest.mark.parametrize("fps", [2.0, 5.0, 7.5, 8.0, 9.0])
def test_slow_baked_keys_of_another_writer_tell_their_rate(tmp_path, fps):
    take = load(waving(np.arange(9) / fps).save(tmp_path / "a.glb"))
    assert (take.fps, take.frames) == (fps, 9)


@pytest.mark.parametrize("times", [[0, 0.5, 1], [0, 0.2, 0.3, 0.5, 0.7, 0.8, 1]])
def test_a_few_or_uneven_keys_are_poses(tmp_path, times):
    assert load(waving(times).save(tmp_path / "a.glb")).frames >= 11


@pytest.mark.parametrize("written", [8, -1, "fast", 1e300])
def test_a_written_rate_that_the_keys_belie_is_ignored(tmp_path, written):
    assert load(waving(np.arange(20) / 30, takeforge_fps=written).save(tmp_path / "a.glb")).fps == 30
