"""Foot Lock, judged by the figures' known plants and plain kinematics, never by its own detector."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import maximum_filter1d
from scipy.spatial.transform import Rotation

from takeforge_maya import foot_lock, load
from takeforge_maya.errors import OptionError, TakeError
from takeforge_maya.report.summary import summarise
from tests import clips, figures

LEG = ("UpLeg", "Leg", "Foot", "ToeBase")


def path(take, name):
    return figures.world(take)[0][:, take.skeleton.index(name)]


def speeds(points, down, fps, ground=0.0):
    return np.linalg.norm(np.diff(points, axis=0) * fps - ground, axis=1)[down[1:] & down[:-1]]


def ball_slide(take, plants, side="Left", ground=0.0):
    """The figure's feet leave the ground at full speed, which no filter resolves, so the last instant is left out."""
    down = (plants[side.lower()] > figures.HEEL_UNTIL) & (plants[side.lower()] < 0.95)
    return speeds(path(take, f"{side}ToeBase"), down, take.fps, ground).mean()


def pitch_degrees(take, side="Left"):
    return np.degrees(np.arcsin(-figures.world(take)[1][take.skeleton.index(f"{side}Foot")].apply([0, 0, 1.0])[:, 1]))


def knee_forward(take):
    return path(take, "LeftLeg")[:, 2] - (path(take, "LeftUpLeg")[:, 2] + path(take, "LeftFoot")[:, 2]) / 2


def windows(take, **legs):
    return {"version": 1, "legs": {"left": [[0, take.frames]], "right": [[0, take.frames]], **legs}}


@pytest.mark.parametrize("fps", [24, 30, 60, 120, 240])
@pytest.mark.parametrize("travel", [0.85, 1.15])
def test_a_sliding_walk_comes_out_planted(fps, travel):
    take, plants = figures.sliding_walk(travel, seconds=3.3, fps=fps)
    locked = foot_lock(take).take
    for side in figures.SIDES:
        assert ball_slide(take, plants, side) > 15
        assert ball_slide(locked, plants, side) < 0.3


@pytest.mark.parametrize(("fps", "hold"), [(24, 2), (24, 3), (120, 2)])
def test_a_walk_on_twos_is_planted_and_stays_on_twos(fps, hold):
    take, plants = figures.sliding_walk(seconds=4.3, fps=fps)
    keys = np.arange(take.frames) // hold * hold
    stepped = take.pick(keys)
    before, after = (figures.world(each)[0] for each in (stepped, foot_lock(stepped).take))
    assert after == pytest.approx(after[keys], abs=1e-9)
    ball, flat = take.skeleton.index("LeftToeBase"), (plants["left"][keys] > 0.2) & (plants["left"][keys] < 0.8)
    assert np.abs(np.diff(after[:, ball], axis=0))[flat[1:] & flat[:-1]].max() < 0.1
    assert np.abs(after - before).max() < 10


def test_an_in_place_walk_on_twos_has_a_ground_on_twos():
    take = figures.with_root_path(figures.walk(seconds=4.3, fps=24)[0], lambda hips: hips * [1, 1, 0])
    report = foot_lock(take.pick(np.arange(take.frames) // 2 * 2)).report
    assert report.before.motion.floor.velocity[0] == pytest.approx([0, 0, -110], abs=2)
    assert report.after.slide_cm_s < 1


@pytest.mark.parametrize("fps", [24, 30, 120])
def test_a_plant_is_held_through_a_spike_and_ends_at_a_cut(fps):
    take, frame = figures.stand(2 * fps, fps, crouch=8), np.arange(2 * fps)
    spiked = figures.with_root_path(take, lambda hips: hips + np.outer(frame == fps, [4.0, 0, 0]))
    assert np.ptp(path(foot_lock(spiked).take, "LeftToeBase"), axis=0).max() < 0.05
    cut = figures.with_root_path(take, lambda hips: hips + np.outer(frame >= fps, [200.0, 0, 0]))
    assert path(foot_lock(cut).take, "LeftToeBase") == pytest.approx(path(cut, "LeftToeBase"), abs=0.05)


def test_joint_axes_make_no_difference():
    take, _ = figures.sliding_walk(seconds=2.3)
    turned = foot_lock(figures.with_random_axes(take)).take
    assert figures.world(turned)[0] == pytest.approx(figures.world(foot_lock(take).take)[0], abs=1e-6)


def test_the_heel_is_held_at_heel_strike_and_the_roll_survives():
    take, plants = figures.sliding_walk(seconds=3.3, fps=120)
    locked = foot_lock(take).take
    heel = path(locked, "LeftFoot") + figures.world(locked)[1][take.skeleton.index("LeftFoot")].apply(figures.HEEL)
    on_heel, leaving = (plants["left"] > 0.07) & (plants["left"] < 0.11), plants["left"] > 0.97
    assert speeds(heel, on_heel, 120).mean() < 3  # from 16.5
    assert pitch_degrees(locked)[on_heel] == pytest.approx(pitch_degrees(take)[on_heel], abs=2)
    assert pitch_degrees(locked)[leaving].min() > 25


def test_a_turn_on_the_ball_survives():
    take = figures.stand(90, crouch=5)
    yaw = Rotation.from_rotvec(np.outer(np.radians(np.interp(np.arange(90), [20, 70], [0, 40])), [0, 1, 0]))
    ankle = path(take, "LeftToeBase") - yaw.apply(figures.BALL)
    feet = {"Left": (ankle, yaw), "Right": (path(take, "RightFoot"), Rotation.identity(90))}
    turning = figures.posed(take.translations[:, 0] + np.outer(np.arange(90) / 30, [1.0, 0, 0]), feet)
    locked = foot_lock(
        figures.with_root_path(turning, lambda hips: hips + np.outer(np.arange(90) / 30, [0, 0, 2.0]))
    ).take
    foot = figures.world(locked)[1][take.skeleton.index("LeftFoot")]
    assert np.degrees((foot[-1] * foot[0].inv()).magnitude()) == pytest.approx(40, abs=3)
    assert np.ptp(path(locked, "LeftToeBase"), axis=0).max() < 0.1


def test_nothing_changes_but_the_legs_rotations_and_the_roots_height():
    take, _ = figures.sliding_walk(seconds=2.3)
    locked = foot_lock(take).take
    legs = [take.skeleton.index(side + part) for side in figures.SIDES for part in LEG]
    assert np.array_equal(np.delete(locked.rotations, legs, axis=1), np.delete(take.rotations, legs, axis=1))
    assert np.array_equal(locked.translations[:, 1:], take.translations[:, 1:])
    assert np.array_equal(locked.translations[:, 0, [0, 2]], take.translations[:, 0, [0, 2]])


def test_a_clean_take_changes_little_and_a_second_run_next_to_nothing():
    clean, _ = figures.walk(seconds=3.3)
    assert np.abs(figures.world(foot_lock(clean).take)[0] - figures.world(clean)[0]).mean() < 0.05
    once = foot_lock(figures.sliding_walk(seconds=3.3)[0]).take
    assert np.abs(figures.world(foot_lock(once).take)[0] - figures.world(once)[0]).mean() < 0.03


@pytest.mark.parametrize("name", ["cmu_02_03_run", "smpl_momask_floating_dance", "dme_styletransfer_3d_1_raw"])
def test_a_capture_that_was_locked_is_left_as_it_is(shared, name):
    once = foot_lock(load(next(shared.glob(f"takes/*/{name}.bvh"))))
    again = foot_lock(once.take)
    assert (once.report.facts["held_already"], again.report.facts["held_already"]) == (False, True)
    assert np.abs(figures.world(again.take)[0] - figures.world(once.take)[0]).max() < 1e-6


@pytest.mark.parametrize(("cm", "frames"), [(3, 1), (6, 8), (4, 40), (0.5, 80)])
def test_a_keyed_stand_whose_root_slips_once_is_not_taken_for_held(cm, frames):
    slip = cm * np.clip((np.arange(120) - 20) / frames, 0, 1)
    take = figures.with_root_path(figures.stand(120), lambda hips: hips + np.outer(slip, [1, 0, 0]))
    result = foot_lock(take)
    assert not result.report.facts["held_already"]
    assert np.ptp(path(result.take, "LeftToeBase")[:, 0]) < 0.05 * cm


@pytest.mark.parametrize("method", ["pivot", "ankle"])
def test_an_unlocked_leg_is_left_alone(method):
    take, _ = figures.sliding_walk(seconds=2.3)
    locked = foot_lock(take, lock_right=False, lower_pelvis=False, method=method).take
    left, right = ([take.skeleton.index(side + part) for part in LEG] for side in figures.SIDES)
    assert np.array_equal(locked.rotations[:, right], take.rotations[:, right])
    assert not np.allclose(locked.rotations[:, left], take.rotations[:, left])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "ankle"},
        {"ground_snap": "contact", "level_soles": True},
        {"ground_snap": "take", "ground_offset_cm": 2},
    ],
)
def test_a_range_changes_nothing_outside_it(options):
    take, _ = figures.sliding_walk(seconds=4.3)
    locked = foot_lock(take, frame_range=(38, 100), **options).take
    outside = np.r_[0:38, 100 : take.frames]
    assert np.array_equal(locked.rotations[outside], take.rotations[outside])
    assert np.array_equal(locked.translations[outside], take.translations[outside])
    assert not np.allclose(locked.rotations, take.rotations)


def test_a_plant_that_crosses_the_ranges_edge_is_held_from_there_without_a_jump():
    take, plants = figures.sliding_walk(seconds=4.3)
    locked = foot_lock(take, frame_range=(38, 100)).take
    plants["left"][np.r_[0:38, 100 : take.frames]] = np.nan
    assert ball_slide(locked, plants) < 1.0
    assert np.linalg.norm(path(locked, "LeftToeBase")[38] - path(take, "LeftToeBase")[38]) < 0.7


@pytest.mark.parametrize("frames", [(0, 15), (10, 31)])
def test_a_range_at_one_end_of_a_loop_keeps_it_closed(frames):
    cycle, _ = figures.sliding_walk(seconds=31 / 30, start=0.3)
    locked = foot_lock(cycle, frame_range=frames).take
    assert not np.allclose(locked.rotations, cycle.rotations)
    assert locked.rotations[-1] == pytest.approx(locked.rotations[0], abs=1e-6)


def test_a_range_past_the_take_is_refused():
    with pytest.raises(OptionError, match="0 to 59"):
        foot_lock(figures.stand(), frame_range="80:90")


@pytest.mark.parametrize("method", ["pivot", "ankle"])
def test_max_correction_is_a_rail_and_is_reported(method):
    take, _ = figures.sliding_walk(1.3, seconds=2.3)
    result = foot_lock(take, max_correction_cm=1.0, method=method)
    assert np.linalg.norm(path(result.take, "LeftToeBase") - path(take, "LeftToeBase"), axis=1).max() < 1.2
    assert "clamped" in [note.code for note in result.report.warnings]


def test_the_rail_also_limits_how_far_a_turn_of_the_foot_moves_the_ankle():
    take = figures.stand(crouch=8)
    tiptoe = figures.pitched(np.full(take.frames, np.radians(25)))
    feet = {side: (path(take, f"{side}ToeBase") - tiptoe.apply(figures.BALL), tiptoe) for side in figures.SIDES}
    take = figures.posed(take.translations[:, 0], feet)
    result = foot_lock(take, max_correction_cm=2.0, level_soles=True)
    moved = np.linalg.norm(path(result.take, "LeftFoot") - path(take, "LeftFoot"), axis=1)
    assert moved == pytest.approx(2, abs=0.1)
    assert "clamped" in [note.code for note in result.report.warnings]


@pytest.mark.parametrize("heading", [0, 90, 215])
def test_an_in_place_walk_is_locked_to_its_moving_ground(heading):
    take, plants = figures.walk(seconds=3.3)
    wander = np.outer(np.sin(np.arange(take.frames) / 4), [1.5, 0, 1.5])
    take = figures.with_root_path(take, lambda hips: hips * [1, 1, 0] + wander)
    turn = Rotation.from_euler("y", heading, degrees=True)
    rotations = take.rotations.copy()
    rotations[:, 0] = turn.as_quat()
    take = figures.with_root_path(replace(take, rotations=rotations), lambda hips: turn.apply(hips))
    result = foot_lock(take)
    treadmill = result.report.before.motion.floor.velocity[0]
    assert treadmill == pytest.approx(turn.apply([0, 0, -110]), abs=4)
    assert ball_slide(take, plants, ground=treadmill) > 5
    assert ball_slide(result.take, plants, ground=treadmill) < 0.3


@pytest.mark.parametrize("closing_key", [False, True])
def test_a_loop_still_loops_and_a_plant_across_the_seam_is_one_plant(closing_key):
    cycle, _ = figures.sliding_walk(seconds=(30 + closing_key) / 30, start=0.3)
    long, _ = figures.sliding_walk(seconds=7.2, start=-2.7)
    result = foot_lock(cycle)
    assert len(result.report.before.motion.contacts.of_limb("left")) == 1
    assert figures.world(result.take)[0] == pytest.approx(
        figures.world(foot_lock(long).take)[0][90 : 90 + cycle.frames], abs=0.05
    )
    if closing_key:
        assert result.take.rotations[-1] == pytest.approx(result.take.rotations[0], abs=1e-5)


def test_a_loop_that_turns_still_loops():
    locked = foot_lock(clips.arc(31)).take
    assert clips.body_pose(locked, 30) == pytest.approx(clips.body_pose(locked, 0), abs=1e-3)
    assert not np.allclose(locked.rotations, clips.arc(31).rotations, atol=1e-3)


def test_detected_contacts_given_back_lock_alike():
    take, _ = figures.sliding_walk(1.08, seconds=3.3, fps=60)
    detected = foot_lock(take)
    assert foot_lock(take, contacts=detected.documents["contacts"]).take.rotations == pytest.approx(
        detected.take.rotations, abs=2e-3
    )


@pytest.mark.parametrize(
    ("in_the_swing", "method", "code"), [([22, 29], "ankle", "pop"), ([0, 30], "pivot", "slide-added")]
)
def test_a_lock_that_makes_a_take_worse_says_so(in_the_swing, method, code):
    take = figures.walk(seconds=3.3)[0]
    assert not foot_lock(take).report.side_effects
    wrong = windows(take, left=[in_the_swing], right=[])
    result = foot_lock(take, contacts=wrong, blend_frames=0, max_correction_cm=100, method=method)
    assert code in [note["code"] for note in summarise(take, result)["warnings"]]


def test_stairs_are_locked_and_kept():
    take, plants = figures.sliding_walk(seconds=4.3, speed=55, rise=34)
    locked = foot_lock(take).take
    assert ball_slide(locked, plants) < 0.3
    down = plants["left"] > figures.HEEL_UNTIL
    assert path(locked, "LeftToeBase")[down, 1] == pytest.approx(path(take, "LeftToeBase")[down, 1], abs=0.3)


def test_a_leading_t_pose_is_kept_as_it_is():
    walk, plants = figures.sliding_walk(seconds=2.3)
    rest = walk.skeleton.rest
    take = replace(
        walk,
        rotations=np.concatenate([rest.rotations[None], walk.rotations]),
        translations=np.concatenate(
            [rest.translations[None] + [[50, 0, 0]] * (np.arange(len(walk.skeleton)) == 0)[:, None], walk.translations]
        ),
    )
    locked = foot_lock(take, ground_snap="take", ground_offset_cm=-4).take
    assert np.array_equal(locked.rotations[0], take.rotations[0])
    assert np.array_equal(locked.translations[0], take.translations[0])
    assert ball_slide(locked.pick(slice(1, None)), plants) < 0.3


@pytest.mark.parametrize("method", ["pivot", "ankle"])
@pytest.mark.parametrize("hyperextension", [0, 4])
def test_a_straight_knee_goes_forward_when_the_pelvis_comes_down(method, hyperextension):
    take = figures.stand(crouch=0)
    rotations = take.rotations.copy()
    rotations[:, take.skeleton.index("LeftLeg")] = Rotation.from_euler("x", -hyperextension, degrees=True).as_quat()
    sinking = np.outer(np.linspace(0, -10, take.frames), [0, 1, 0])
    take = figures.with_root_path(replace(take, rotations=rotations), lambda hips: hips + sinking)
    forward = knee_forward(foot_lock(take, method=method, contacts=windows(take), lower_pelvis=False).take)
    assert forward[-1] > 10
    assert forward.min() > knee_forward(take).min() - 0.5


def test_out_of_reach_the_heel_lifts_then_the_pelvis_drops_and_what_is_left_is_reported():
    rising = np.outer(np.sin(np.linspace(0, np.pi, 90)) ** 8 * 12, [0, 1, 0])
    take = figures.with_root_path(figures.stand(90, crouch=0.5), lambda hips: hips + rising)
    lowered, capped = (foot_lock(take, contacts=windows(take), lower_pelvis=lower) for lower in (True, False))
    assert pitch_degrees(lowered.take)[45] > 10
    assert 1 < (take.translations - lowered.take.translations)[45, 0, 1] < 8
    assert np.ptp(path(lowered.take, "LeftToeBase"), axis=0).max() < 0.3
    assert not lowered.report.warnings
    assert np.array_equal(capped.take.translations, take.translations)
    assert {note.code for note in capped.report.warnings} == {"out-of-reach"}
    assert np.abs(np.diff(path(capped.take, "LeftLeg"), 2, axis=0)).max() < 1.5


def test_the_ankle_method_holds_the_mean_position_between_its_fades():
    take, _ = figures.sliding_walk(0.9, seconds=3.3, fps=60)
    locked = foot_lock(take, method="ankle", contacts=windows(take, left=[[62, 90]], right=[])).take
    before, after = path(take, "LeftFoot"), path(locked, "LeftFoot")
    assert after[65:87] == pytest.approx(np.tile(before[62:90].mean(axis=0), (22, 1)), abs=1e-6)
    assert np.delete(after, np.s_[62:90], axis=0) == pytest.approx(np.delete(before, np.s_[62:90], axis=0), abs=1e-6)
    assert pitch_degrees(locked) == pytest.approx(pitch_degrees(take), abs=1e-6)


def test_the_ankle_method_takes_its_windows_from_the_contact_height():
    take, _ = figures.walk(seconds=3.3)
    ankle = path(take, "LeftFoot")[:, 1]
    for fraction in (0.15, 0.5):
        motion = foot_lock(take, method="ankle", contact_height=fraction).report.before.motion
        assert np.array_equal(
            motion.contacts.phases_by_frame("left") > 0, ankle <= ankle.min() + fraction * np.ptp(ankle)
        )


def test_an_intended_slide_is_not_locked():
    take, _ = figures.sliding_walk(seconds=2.3)
    contacts = windows(take, left=[{"start": 30, "stop": 48, "intended_slide": True}], right=[])
    assert np.array_equal(foot_lock(take, contacts=contacts).take.rotations, take.rotations)


def test_the_foots_rotation_can_be_held_in_the_world_or_left_as_animated():
    take, plants = figures.sliding_walk(seconds=2.3)
    down = (plants["left"] >= 0) & (np.arange(take.frames) // 30 == 1)
    assert np.ptp(pitch_degrees(foot_lock(take, foot_rotation="world").take)[down]) < 0.25 * np.ptp(
        pitch_degrees(take)[down]
    )
    short, _ = figures.sliding_walk(0.9, seconds=2.3)
    assert pitch_degrees(foot_lock(short, foot_rotation="animated").take) == pytest.approx(pitch_degrees(short), abs=1)


def test_with_no_contacts_it_says_so_and_changes_nothing():
    seconds = np.arange(20) / 30
    flying = figures.with_root_path(
        figures.stand(20), lambda hips: hips + np.outer(900 - 490 * (seconds + 0.3) ** 2, [0, 1, 0])
    )
    result = foot_lock(flying)
    assert result.take is flying
    assert [note.code for note in result.report.warnings] == ["no-contacts"]


@pytest.mark.parametrize("frames", [1, 2, 3, 5])
def test_a_very_short_take_is_no_trouble(frames):
    take = figures.stand(frames)
    assert figures.world(foot_lock(take, ground_snap="contact").take)[0] == pytest.approx(
        figures.world(take)[0], abs=1e-3
    )


@pytest.mark.parametrize("frames", [2, 60, 600])
def test_the_longest_blend_still_holds_an_idle_at_its_mean(frames):
    stand = figures.stand(frames, crouch=6)
    drifting = figures.with_root_path(stand, lambda hips: hips + np.outer(np.linspace(-0.1, 0.1, frames), [1, 0, 0]))
    locked = foot_lock(drifting, blend_frames=1000).take
    assert path(locked, "LeftToeBase") == pytest.approx(path(stand, "LeftToeBase"), abs=0.002)


def test_a_joint_that_cannot_be_written_back_is_refused_by_name():
    take, _ = figures.sliding_walk(seconds=2.3)
    take = replace(take, skeleton=replace(take.skeleton, fixed={take.skeleton.index("LeftLeg"): "it is sheared"}))
    with pytest.raises(TakeError, match="LeftLeg would have to change, but it is sheared"):
        foot_lock(take)


def test_options_go_by_position_as_in_the_specs_call():
    take = figures.with_root_path(figures.stand(), lambda hips: hips + np.array([0, 3, 0]))
    assert path(foot_lock(take, True, True, 3.0, 30.0, ground_snap=1).take, "LeftToeBase")[:, 1] == pytest.approx(
        0, abs=1e-6
    )
    with pytest.raises(OptionError, match="Did you mean 'blend_frames'"):
        foot_lock(take, blend_frame=3)


def test_a_knee_that_is_folded_past_its_thigh_is_not_thrown_round(shared):
    take = load(shared / "takes/creatures/horse.glb", take="lay_to_idle")
    result = foot_lock(take)
    knee = figures.world(result.take)[0][:, result.motion.character.legs[0].knee]
    assert np.linalg.norm(np.diff(knee[15:27], 2, axis=0), axis=1).max() < 8


def test_a_marker_named_tibia_does_not_take_the_foot_from_its_shin(shared):
    take = load(shared / "takes/bvh/mass_kick.bvh")
    result = foot_lock(take)
    assert take.skeleton.names[result.motion.character.legs[0].knee] == "Character1_LeftLeg"
    assert np.array_equal(result.take.translations[:, 1:], take.translations[:, 1:])


@pytest.mark.parametrize(("creature", "clip"), [("horse", "Trot"), ("dinosaur", "Walk")])
def test_a_cycle_that_was_keyed_by_eye_gives_up_some_slide_rather_than_pop(shared, creature, clip):
    take = load(shared / f"takes/creatures/{creature}.glb", take=clip)
    result = foot_lock(take)
    character = result.motion.character
    joints = [joint for leg in character.legs for joint in leg.chain]
    old, new = (
        np.linalg.norm(np.diff(figures.world(each)[0][:, joints], 2, axis=0), axis=-1) for each in (take, result.take)
    )
    assert (new - maximum_filter1d(old, 5, axis=0)).max() < 0.045 * character.size_cm
    assert result.report.after.slide_cm_s < 0.5 * result.report.before.slide_cm_s
