"""Clean on generated takes whose true motion is known."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from takeforge_maya import TakeForgeError, check_take, clean_take, foot_lock, load
from takeforge_maya.model.ground import GroundKind
from takeforge_maya.motion.motion import Motion
from tests import figures
from tests.clips import about, after_a_t_pose, times, with_restless_arm, with_rotation
from tests.contacts.test_body import on_all_fours
from tests.tools.test_foot_lock_floor import lowest_ball, scuffing


def walk(**options):
    return with_restless_arm(figures.walk(**{"seconds": 6.3} | options)[0])


def error_cm(take, truth):
    """The mean distance between their joints, but for one shift."""
    apart = figures.world(take)[0] - figures.world(truth)[0]
    return np.linalg.norm(apart - apart.mean(axis=(0, 1)), axis=-1).mean()


def pinned(take):
    return figures.with_root_path(take, lambda path: path[0] + 0 * path)


def tilted(take, x, z):
    tilt = Rotation.from_euler("xz", [x, z], degrees=True)
    return figures.with_root_path(with_rotation(take, "Hips", Rotation.concatenate([tilt] * take.frames)), tilt.apply)


def shaken(take, degrees):
    noise = np.random.default_rng(1).normal(0, np.radians(degrees), (take.rotations.size // 4, 3))
    turned = Rotation.from_quat(take.rotations.reshape(-1, 4).copy()) * Rotation.from_rotvec(noise)
    return replace(take, rotations=turned.as_quat().reshape(take.rotations.shape))


def on_flat_feet(heights, lifts=0.0, forwards=0.0):
    """The hips at these heights, over feet that are lifted and carried forwards this far."""
    base = np.outer(lifts + 0 * heights, [0, 1, 0]) + np.outer(forwards + 0 * heights, [0, 0, 1])
    flat = Rotation.identity(len(heights))
    feet = {side: (base + np.array([9 * x, figures.ANKLE_HEIGHT, 0]), flat) for side, x in figures.SIDES.items()}
    return figures.posed(base * [1, 0, 1] + np.outer(heights, [0, 1, 0]), feet, 60.0)


def test_a_good_take_comes_back_as_it_is():
    take = walk()
    result = clean_take(take)
    assert result.take is take
    assert result.report.facts["applied"] == []
    assert result.report.warnings == ()


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.sampled_from([0.6, 0.85, 1.12, 1.4]), st.sampled_from([30.0, 60.0]), st.floats(70, 120))
def test_travel_of_the_wrong_length_is_scaled_to_the_stride(travel, fps, speed):
    truth = walk(fps=fps, speed=speed)
    result = clean_take(figures.with_root_path(truth, lambda path: path * [travel, 1, travel]))
    assert error_cm(result.take, truth) < 1.5
    assert "scaled the travel" in result.report.facts["path"]


def test_a_steady_slide_is_taken_out():
    truth = walk()
    sliding = figures.with_root_path(truth, lambda path: path + np.outer(times(truth), [25, 0, 0]))
    assert error_cm(clean_take(sliding).take, truth) < 1.5


def test_a_stand_whose_root_wanders_stands_still():
    truth = with_restless_arm(figures.stand(240))
    noise = gaussian_filter1d(np.random.default_rng(2).normal(size=(240, 3)), 10, axis=0)
    wandering = figures.with_root_path(truth, lambda path: path + noise / noise.std(axis=0) * [5, 0, 5])
    assert error_cm(clean_take(wandering).take, truth) < 1.5 < error_cm(wandering, truth) / 3


def test_hips_that_never_moved_drop_in_a_squat():
    truth = on_flat_feet(90 - 35 * np.sin(np.linspace(0, np.pi, 200)) ** 2)
    made = clean_take(pinned(truth)).take
    assert figures.world(made)[0] == pytest.approx(figures.world(truth)[0], abs=0.3)
    assert "root-pinned" in [note.code for note in foot_lock(pinned(truth)).report.warnings]


def test_hips_that_never_moved_walk_or_stay_in_place_as_asked():
    truth = walk()
    assert error_cm(clean_take(pinned(truth)).take, truth) < 4
    assert np.ptp(clean_take(pinned(truth), in_place="yes").take.translations[:, 0, 2]) < 5


def test_hips_that_never_moved_fly_in_a_jump():
    time, speed, push_s = np.arange(-60, 91) / 60, 981 * 0.25, 0.2
    beyond = np.maximum(-time, time - 0.5).clip(0, push_s)
    arc = np.maximum(speed * time - 981 * time**2 / 2, 0)
    lifts = np.maximum(arc - 12, 0)  # the legs go on straightening once they no longer push
    truth = on_flat_feet(84 + arc - speed * (beyond - beyond**2 / (2 * push_s)), lifts)
    assert clean_take(pinned(truth)).take.translations[:, 0, 1].max() == pytest.approx(84 + arc.max(), abs=8)


@pytest.mark.parametrize(("x", "z"), [(8, 0), (-6, 0), (5, 6), (0, 9)])
def test_a_tilted_world_is_levelled(x, z):
    truth = walk()
    assert Motion.of(tilted(truth, x, z)).ground.kind is GroundKind.DRIFTING
    assert error_cm(clean_take(tilted(truth, x, z)).take, truth) < 2
    assert error_cm(foot_lock(tilted(truth, x, z), ground_snap="drift").take, truth) < 2


def test_a_ramp_on_which_the_body_stays_upright_is_kept():
    take = walk(speed=80, rise=12)
    assert Motion.of(take).ground.kind is GroundKind.TERRAIN
    assert error_cm(clean_take(take).take, take) < 0.1


def test_jitter_goes_and_a_quick_move_stays():
    truth = figures.stand(240, fps=60.0, crouch=8)
    truth = with_rotation(truth, "LeftArm", about("y", 60 * np.exp(-(((times(truth) - 2) / 0.05) ** 2))))
    result = clean_take(shaken(truth, 0.7))
    made, hand = figures.world(result.take)[0], truth.skeleton.index("LeftHand")
    assert np.ptp(made[:, truth.skeleton.index("LeftToeBase")], axis=0).max() < 0.5
    assert np.linalg.norm(made[120, hand] - figures.world(truth)[0][120, hand]) < 6
    assert len(result.motion.contacts) == 2


@pytest.mark.parametrize("frames", [1, 8])
def test_a_spike_or_a_flip_is_bridged_and_no_other_key_changes(frames):
    truth = walk()
    wrong = with_rotation(
        truth, "RightForeArm", about("x", 170.0 * (abs(np.arange(truth.frames) - 49.5 - frames / 2) < frames / 2))
    )
    result = clean_take(wrong)
    assert result.take.rotations == pytest.approx(truth.rotations, abs=1e-6)
    assert result.report.facts["applied"] == ["spikes"]


def test_the_end_goes_where_it_is_asked_to_and_a_t_pose_stays():
    take = after_a_t_pose(walk())
    result = clean_take(take, end_cm="30, 660")
    path = result.take.translations[:, 0]
    assert (path[-1] - path[1])[[0, 2]] == pytest.approx([30, 660])
    assert np.array_equal(path[0], take.translations[0, 0])
    assert result.report.after.slide_cm_s < 0.5
    with pytest.raises(TakeForgeError, match="two numbers"):
        clean_take(take, end_cm=5)


def test_a_stage_that_is_off_does_nothing_and_what_is_left_is_a_warning():
    take = figures.with_root_path(walk(), lambda path: path + np.array([0, 20, 0]))
    assert clean_take(take).report.facts["applied"] == ["floor"]
    result = clean_take(take, floor=False)
    assert result.take is take
    assert result.report.facts["floor"] == "turned off"
    assert [note.code for note in result.report.warnings] == ["not-clean"]


def test_a_second_run_changes_nothing():
    once = clean_take(shaken(figures.with_root_path(walk(), lambda path: path * [1, 1, 1.2]), 0.5)).take
    assert clean_take(once).take is once


def test_all_limbs_holds_hands_and_knees_where_the_default_leaves_them():
    take = on_all_fours()
    take = figures.with_root_path(take, lambda path: path + np.outer(times(take), [1.5, 0, 1.0]))
    joints = [take.skeleton.index(name) for name in ("LeftHand", "RightHand", "LeftLeg", "RightLeg")]

    def slid(**options):
        return np.ptp(figures.world(foot_lock(take, **options).take)[0][:, joints][..., [0, 2]], axis=0).max(axis=1)

    assert slid(limbs="all").max() < 0.4
    assert slid()[:2].min() > 2.5


def test_a_snap_by_contact_keeps_the_height_of_a_jump():
    lifts = np.maximum(30 - 981 * (np.arange(-60, 61) / 60) ** 2 / 2, 0)
    truth = on_flat_feet(94 + lifts, lifts)
    made = foot_lock(figures.with_root_path(truth, lambda path: path + np.array([0, 5, 0])), ground_snap="contact").take
    assert np.ptp(figures.world(made)[0][:, truth.skeleton.index("LeftFoot"), 1]) == pytest.approx(30, abs=0.3)


def test_foot_lock_leaves_its_own_result_alone():
    once = foot_lock(figures.with_root_path(walk(), lambda path: path * [1, 1, 1.08])).take
    again = once
    for _ in range(9):
        again = foot_lock(again).take
    assert abs(figures.world(again)[0] - figures.world(once)[0]).max() < 0.5


@pytest.mark.parametrize("jump", [(30, 0, 0), (0, 10, 0), (-6, 0, 9)])
def test_a_teleport_is_found_and_closed(jump):
    truth = walk()
    broken = figures.with_root_path(truth, lambda path: path + np.outer(np.arange(truth.frames) >= 70, jump))
    (found,) = [note for note in check_take(broken).report.findings if note.code == "teleport"]
    assert (found.frame, found.fix, found.value) == (70, "clean", pytest.approx(np.linalg.norm(jump), abs=0.3))
    assert error_cm(clean_take(broken).take, truth) < 0.3
    assert clean_take(broken, teleports=False).report.facts["teleports"] == "turned off"


def test_hips_that_snap_down_over_planted_feet_are_no_teleport():
    take = on_flat_feet(np.where(np.arange(90) < 40, 92.0, 80.0))
    assert "teleport" not in [note.code for note in check_take(take).report.findings]
    assert clean_take(take).take is take


def test_a_quick_keyed_move_is_not_bridged_in_some_of_its_joints():
    take = on_flat_feet(np.where(np.arange(90) == 40, 88.0, 92.0))  # the knees fold by far more than the thighs
    ball = take.skeleton.index("LeftToeBase")
    assert np.ptp(figures.world(clean_take(take, lock=False).take)[0][:, ball], axis=0).max() < 1


@pytest.mark.parametrize("clip", ["Sprint_Loop", "Roll"])
def test_quick_keyed_clips_have_no_spikes_to_bridge(shared, clip):
    take = load(shared / "takes/bodies/mannequin_clips.glb", take=clip)
    assert abs(figures.world(clean_take(take, lock=False, floor=False).take)[0] - figures.world(take)[0]).max() < 1


def test_feet_that_glide_under_a_dancer_who_stays_put_give_no_travel():
    truth = with_restless_arm(figures.walk(seconds=6.3, speed=20)[0])
    on_the_spot = figures.with_root_path(truth, lambda path: path * [1, 1, 0])
    assert "steady slide" not in clean_take(on_the_spot, in_place="no").report.facts["path"]


def test_a_slide_on_the_floor_keeps_its_path_and_no_hand_is_called_a_foot(shared):
    take = load(shared / "takes/bvh/mixamo_vampire_running_slide.bvh")
    result = clean_take(take)
    assert abs(result.take.translations - take.translations).max() < 5
    assert "lifted" not in result.report.facts["floor"]


def test_a_built_path_is_said_to_be_an_estimate_and_check_offers_it():
    squat = pinned(on_flat_feet(90 - 35 * np.sin(np.linspace(0, np.pi, 200)) ** 2))
    assert [note.code for note in clean_take(squat).report.warnings] == ["path-built"]
    assert {note.fix for note in check_take(squat).report.findings} == {"clean"}


def test_a_cycle_keyed_in_place_stays_there_unless_told():
    cycle = pinned(figures.walk(seconds=2.0)[0])
    assert np.ptp(clean_take(cycle).take.translations[:, 0, 2]) == 0
    assert np.ptp(clean_take(cycle, in_place="no").take.translations[:, 0, 2]) > 200


def test_a_swimmer_gets_no_path(shared):
    take = load(shared / "takes/creatures/dinosaur.glb", take="Swim")
    assert clean_take(take).take is take


def test_a_foot_that_dips_once_the_take_is_lowered_is_lifted_too():
    assert lowest_ball(scuffing()) < -4
    assert lowest_ball(clean_take(scuffing(20), spikes=False).take) > -1


@pytest.mark.parametrize("fps", [120.0, 240.0])
def test_jitter_in_every_frame_of_a_fast_capture_is_not_taken_for_motion(fps):
    truth = walk(seconds=3.3, fps=fps)
    shaky = shaken(truth, 1.2)
    assert error_cm(clean_take(shaky).take, truth) < error_cm(shaky, truth) / 2


def test_a_generated_dance_gets_its_path_corrected_once(shared):
    once = clean_take(load(shared / "takes/bvh/smpl_momask_floating_dance.bvh"))
    assert "wander" in once.report.facts["path"]
    assert clean_take(once.take).take is once.take
