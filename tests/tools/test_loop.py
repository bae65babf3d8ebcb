from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest

from takeforge_maya import TakeForgeError, check_take, load, make_loop, root_motion, save, sync_markers
from tests.clips import (
    about,
    after_a_t_pose,
    arc,
    ball_slide,
    body_pose,
    seam_over_elsewhere,
    tail,
    three_laps,
    times,
    with_restless_arm,
    with_rotation,
)
from tests.figures import sliding_walk, stand, walk, with_random_axes, with_root_path, world


def one_cycle(**options):
    """30 frames and a closing key."""
    return walk(seconds=31 / 30, **options)[0]


def test_a_doubled_frame_is_dropped_and_nothing_else_changes():
    take = one_cycle()
    looped = make_loop(take).take
    assert looped.frames == 30
    np.testing.assert_allclose(world(looped)[0], world(take)[0][:30], atol=1e-9)


@pytest.mark.parametrize("frames", [30, 31])
@pytest.mark.parametrize("closing_key", [False, True])
def test_the_period_is_one_second_with_or_without_a_closing_key(frames, closing_key):
    result = make_loop(one_cycle().pick(slice(frames)), closing_key=closing_key)
    assert (result.take.frames, result.report.facts["period_s"]) == (30 + closing_key, 1.0)
    np.testing.assert_allclose(world(result.take)[0], world(one_cycle())[0][: 30 + closing_key], atol=0.05)


@pytest.mark.parametrize("fps", [24, 30, 120])
def test_a_whole_cycle_is_cut_from_a_long_walk_and_its_feet_hold_across_the_seam(fps):
    take, plants = sliding_walk(travel=1.1, seconds=4.4, fps=fps)
    result = make_loop(with_random_axes(with_restless_arm(take)), closing_key=True)
    start, stop = result.report.facts["source_frames"]
    positions = three_laps(result.take)
    assert stop - start == fps
    assert max(seam_over_elsewhere(positions)) <= 1.02
    assert ball_slide(take.skeleton, positions, {s: np.tile(p[start:stop], 3) for s, p in plants.items()}, fps) < 1


def test_the_residual_is_reported_by_bone_and_spread_in_pose_and_velocity():
    take = with_rotation(one_cycle(), "Head", about("y", 10 * np.linspace(0, 1, 31) ** 2))
    result = make_loop(take, window="whole", closing_key=True)
    head = np.degrees(world(result.take)[1][take.skeleton.index("Head")].as_rotvec()[:, 1])
    assert result.report.facts["residual_degrees"]["Head"] == pytest.approx(10)
    assert head[-1] == pytest.approx(head[0])
    assert head[1] - head[0] == pytest.approx(head[-1] - head[-2], abs=0.25)  # they were 0.65 apart


@pytest.mark.parametrize("seconds", [0.2, 0.6, 0.7, 0.8])
@pytest.mark.parametrize("start", [0.0, 0.4, 0.45, 0.9])
def test_part_of_a_stride_is_never_a_loop(seconds, start):
    with pytest.raises(TakeForgeError, match="whole gait cycle"):
        make_loop(walk(seconds=seconds, start=start)[0])


def test_a_single_cycle_whose_ends_nearly_meet_is_looped_whole():
    take = with_rotation(one_cycle(start=0.2), "Spine", about("x", np.linspace(0, 8, 31)))
    assert make_loop(take).take.frames == 30


def test_several_cycles_on_request():
    assert make_loop(with_restless_arm(walk(seconds=4.4)[0]), cycles=2).take.frames == 60


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("start", [0.1, 0.7])
def test_start_on_phases_clips_alike_and_keeps_their_start(side, start):
    take = with_restless_arm(walk(seconds=3.4, start=start)[0])
    looped = make_loop(take, start_on=side).take
    landing = next(m for m in sync_markers(looped).documents["markers"]["markers"] if m["name"] == f"{side}_down")
    assert landing["frame"] == 0
    assert np.linalg.norm(looped.translations[0, 0] - take.translations[0, 0]) < 4


def test_an_idle_gets_the_window_in_which_it_repeats():
    take = stand(frames=300)
    time = times(take)
    take = with_rotation(take, "Spine", about("x", 8 * np.sin(2 * np.pi * time / 2.5) + 6 * np.maximum(4 - time, 0)))
    facts = make_loop(take).report.facts
    start, stop = facts["source_frames"]
    assert facts["window"] == "idle" and start >= 120 and (stop - start) % 75 == 0
    assert make_loop(take, min_length_s=4).take.frames == 150


def test_an_idle_shorter_than_the_minimum_is_looped_whole():
    take = with_rotation(stand(frames=40), "Spine", about("x", np.linspace(0, 6, 40)))
    result = make_loop(take)
    assert result.take.frames == 39 and [note.code for note in result.report.warnings] == ["whole-take"]


def test_an_in_place_walk_stays_in_place_and_stairs_keep_their_climb():
    take = with_restless_arm(walk(seconds=3.4)[0])
    in_place = make_loop(with_root_path(take, lambda path: path * [1, 1, 0]), closing_key=True).take
    stairs = make_loop(with_restless_arm(walk(seconds=3.4, speed=60, rise=30)[0]), closing_key=True).take
    np.testing.assert_allclose(in_place.translations[-1], in_place.translations[0], atol=1e-9)
    assert check_take(in_place).report.before.depicted_speed_cm_s == pytest.approx(110, rel=0.02)
    np.testing.assert_allclose(stairs.translations[-1, 0] - stairs.translations[0, 0], [0, 30, 60], atol=0.01)


def test_travel_stays_on_the_floor_root():
    rooted = root_motion(with_restless_arm(walk(seconds=3.4)[0]), "extract").take
    change = np.diff(make_loop(rooted, closing_key=True).take.translations[[0, -1]], axis=0)[0]
    assert change[0, 2] == pytest.approx(110, abs=0.1) and np.abs(change[1:]).max() < 1e-9


@pytest.mark.parametrize("frames", [30, 31])
@pytest.mark.parametrize("closing_key", [False, True])
def test_a_turning_loop_keeps_its_turn_and_its_period(frames, closing_key):
    result = make_loop(arc(frames), closing_key=closing_key)
    np.testing.assert_allclose(world(result.take)[0], world(arc(30 + closing_key))[0], atol=0.1)
    assert [(note.code, round(note.value)) for note in result.report.warnings] == [("turning-loop", 40)]


def test_a_turning_loop_is_phased_and_sets_out_as_it_did():
    take = arc(31)
    result = make_loop(take, start_on="right", closing_key=True)
    phase, hips = result.report.facts["phase_frames"], world(result.take)[1][0]
    assert phase == pytest.approx(9, abs=1)
    np.testing.assert_allclose(body_pose(result.take, 0), body_pose(take, phase), atol=1e-6)
    assert np.degrees((hips[-1] * hips[0].inv()).as_rotvec()) == pytest.approx([0, 40, 0], abs=1e-6)
    assert np.linalg.norm(result.take.translations[:, 0] - take.translations[:, 0], axis=1).max() < 3


def test_a_quiet_idle_keeps_its_length_when_looped_again():
    take = stand(frames=120, fps=60)
    take = with_rotation(take, "Spine", about("x", 0.1 * np.sin(np.pi * times(take))))
    assert make_loop(take).take.frames == 120


@pytest.mark.parametrize("window", ["cycle", "idle"])
def test_a_loop_too_short_to_search_loses_no_frame(window):
    assert make_loop(one_cycle(start=0.2).pick(slice(30)), window=window).take.frames == 30


def test_cycles_are_counted_in_a_take_that_already_loops():
    assert make_loop(walk(seconds=4, start=0.2)[0], cycles=2).take.frames == 60
    with pytest.raises(TakeForgeError, match="2 whole gait cycle"):
        make_loop(one_cycle(), cycles=2)


def test_a_treadmill_loop_keeps_the_speed_of_its_belt(shared):
    result = make_loop(load(shared / "takes" / "bvh" / "opensim_s02_run_treadmill.bvh"))
    assert result.report.after.depicted_speed_cm_s == pytest.approx(399.5, rel=0.03)


def test_a_t_pose_frame_is_left_out_and_curves_are_cut_too():
    take = after_a_t_pose(with_restless_arm(walk(seconds=3.4)[0]))
    result = make_loop(replace(take, curves={"row": np.arange(take.frames)}), frame_range=(0, 50))
    start, stop = result.report.facts["source_frames"]
    assert start >= 1 and stop < 50 and result.take.curves["row"].tolist() == list(range(start, stop))


def test_a_take_without_legs_loops_too():
    result = make_loop(tail())
    assert result.take.frames == 90 and result.report.facts["travel_cm"] == 150


@pytest.mark.parametrize("options", [{"frame_range": (2, 5)}, {"frame_range": (500, None)}])
def test_too_few_frames_are_refused(options):
    with pytest.raises(TakeForgeError, match="at least 5 frames"):
        make_loop(one_cycle(), **options)


@pytest.mark.parametrize("name", ["bvh/cmu_12_01_walk.bvh", "bvh/cmu_02_03_run.bvh", "fbx/mixamo_idle.fbx"])
def test_real_captures_loop_without_a_step_or_a_kink(shared, name):
    result = make_loop(load(shared / "takes" / name), closing_key=True)
    assert max(seam_over_elsewhere(three_laps(result.take))) <= 1
    assert result.report.facts["mean_residual_degrees"] < 5


@pytest.mark.parametrize("name", ["bvh/cmu_12_01_walk.bvh", "bvh/cmu_02_03_run.bvh", "fbx/mixamo_idle.fbx"])
def test_real_loops_do_not_slide_by_an_independent_measure(shared, name, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(shared / "score")
    bvhfile, score = import_module("bvhfile"), import_module("measures")
    take = load(shared / "takes" / name)
    result = make_loop(take, closing_key=True)
    save(take, tmp_path / "source.bvh")
    save(result.take, tmp_path / "loop.bvh")
    source, loop = bvhfile.read(tmp_path / "source.bvh"), bvhfile.read(tmp_path / "loop.bvh")
    legs = score.legs_of(source, ["LeftToeBase", "RightToeBase"])
    plants = np.tile(score.planted(source, legs)[slice(*result.report.facts["source_frames"])], (3, 1))
    lap = loop.values[-1] - loop.values[0]
    played = loop.with_values(np.vstack([loop.values[:-1] + count * lap for count in range(3)]))
    assert score.slide_cm_s(played, legs, plants) < 1
