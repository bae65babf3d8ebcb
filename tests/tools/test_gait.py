import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import takeforge_maya
from takeforge_maya import generate_gait
from takeforge_maya.errors import TakeError, TakeForgeError
from takeforge_maya.model.take import Space
from takeforge_maya.tools.gait.route import Route
from tests import characters, creatures, figures
from tests.gait_judge import GRAVITY, judge, s_curve

FIGURES = {2: creatures.standing(figures.biped()), 4: creatures.quadruped(), 6: creatures.hexapod()}
PRESETS = [(2, "walk"), (2, "run"), (6, "tripod"), (6, "wave"), (6, "walk")]
PRESETS += [(4, gait) for gait in ("walk", "trot", "pace", "bound", "gallop")]
FLYING = ("run", "bound", "gallop")


def read_back(take, path):
    """The take with the poses that its file gives, which may list the joints in another order."""
    takeforge_maya.save(take, path)
    name = take.name if take.name in takeforge_maya.take_names(path) else None
    read = takeforge_maya.load(path, take=name, unit=take.space.cm_per_unit, up=take.space.up)
    order = [read.skeleton.names.index(name) for name in take.skeleton.names]
    return replace(take, fps=read.fps, rotations=read.rotations[:, order], translations=read.translations[:, order])


def assert_sound(result, take=None):
    """No slide, no foot under the floor, no knee bent backwards or spun round, and gravity in flight."""
    motion = result.report.after.motion
    judged = judge(take or result.take, motion.character)
    assert judged.slide(motion) < 0.1
    assert judged.lowest > -0.2
    assert judged.folds.min() > 0
    assert judged.hinge_steps.max() * judged.fps < 20
    np.testing.assert_allclose(judged.falls, GRAVITY, rtol=0.02)
    return judged


def assert_as_asked(result, judged):
    facts = result.report.facts
    assert judged.speed(facts["period_s"]) == pytest.approx(facts["speed_cm_s"], rel=0.02)
    assert max(judged.timing_errors(facts["period_s"], facts["phases"], facts["duty"])) < 1.001
    assert len(judged.falls) > 0 or facts["gait"] not in FLYING


@pytest.mark.parametrize("path", [None, s_curve(2)], ids=["line", "curve"])
@pytest.mark.parametrize(("legs", "gait"), PRESETS)
def test_each_preset_is_sound_and_as_asked_in_the_written_file(legs, gait, path, tmp_path):
    result = generate_gait(FIGURES[legs], gait, seconds=4, fps=60, path=path)
    assert_as_asked(result, assert_sound(result, read_back(result.take, tmp_path / "gait.bvh")))


@pytest.mark.parametrize("path", [None, s_curve(2)], ids=["line", "curve"])
@pytest.mark.parametrize(
    ("file", "gaits"),
    [
        ("fbx/mixamo_ybot_skinned.fbx", ["walk", "run"]),
        ("bvh/cmu_02_01_walk.bvh", ["walk", "run"]),
        ("gltf/khronos_fox.glb", ["walk", "trot", "pace", "bound", "gallop"]),
        ("bvh/dog_walkrun_007.bvh", ["walk", "gallop"]),
    ],
)
def test_real_rigs_are_sound_and_as_asked_in_the_written_file(shared, file, gaits, path, tmp_path):
    rig = takeforge_maya.load(shared / "takes" / file)
    output = (tmp_path / "gait").with_suffix(file[-4:])
    for gait in gaits:
        result = generate_gait(rig, gait, seconds=3, fps=60, path=path)
        assert_as_asked(result, assert_sound(result, read_back(result.take, output)))


def root_of(result):
    return figures.world(result.take)[0][:, result.report.after.motion.character.root]


def joint_path(take, name):
    return figures.world(take)[0][:, take.skeleton.index(name)]


@pytest.mark.parametrize(("duty", "bob_cm"), [(0.6, 4.95), (0.5, 0.0)])
def test_each_leg_pushes_its_share_of_the_weight(duty, bob_cm):
    """With a = g (1 - 1 / 2 duty) on one leg for (1 - duty) P, the bob is a (1 - duty) P^2 / 16."""
    result = generate_gait(FIGURES[2], "walk", 125, 3, fps=120, duty=duty, period=1.1)
    assert np.ptp(root_of(result)[:, 1]) == pytest.approx(bob_cm, abs=0.1)


def test_the_users_own_phases_and_duty_are_kept():
    result = generate_gait(FIGURES[4], speed=70, phases="0, 0.4, 0.15, 0.65", duty=0.64)
    judged = assert_sound(result)
    phases = {"left": 0, "right": 0.4, "front_left": 0.15, "front_right": 0.65}
    assert max(judged.timing_errors(result.report.facts["period_s"], phases, 0.64)) < 1.001


def test_a_leg_passes_its_standing_place_at_mid_stance():
    result = generate_gait(FIGURES[6], "tripod", 50, 2, fps=100, period=0.6, duty=0.6)
    middle = round(100 * 0.6 * (1 + 0.3))
    standing = joint_path(FIGURES[6], "left_2")[0]
    np.testing.assert_allclose(
        joint_path(result.take, "left_2")[middle], np.add(standing, [0, 0, 50 * middle / 100]), atol=1e-6
    )


def test_a_walking_foot_rolls_from_heel_to_toe():
    contact = generate_gait(FIGURES[2], fps=60).report.after.motion.contacts.of_limb("left")[1]
    assert [pivot.name for _, pivot in contact.phases] == ["HEEL", "FLAT", "BALL", "TOE"]


def test_joint_axes_do_not_change_the_gait():
    plain, odd = (
        generate_gait(rig, "run", path=s_curve()) for rig in (FIGURES[2], figures.with_random_axes(FIGURES[2]))
    )
    np.testing.assert_allclose(figures.world(odd.take)[0], figures.world(plain.take)[0], atol=1e-6)


def test_toes_that_are_turned_in_or_far_out_stay_still():
    skeleton = figures.biped()
    offsets = skeleton.rest.translations.copy()
    offsets[skeleton.index("LeftToeBase"), 0], offsets[skeleton.index("RightToeBase"), 0] = -3, -9
    assert_sound(
        generate_gait(creatures.standing(replace(skeleton, rest=replace(skeleton.rest, translations=offsets))))
    )


def test_arms_hang_and_swing_against_the_legs_while_the_pelvis_sways_over_the_planted_foot():
    result = generate_gait(FIGURES[2])
    root = root_of(result)
    hand, foot = (joint_path(result.take, name) - root for name in ("LeftHand", "LeftFoot"))
    assert hand[:, 1].max() < 10 and np.ptp(hand[:, 2]) > 25
    assert np.corrcoef(hand[:, 2], foot[:, 2])[0, 1] < -0.9
    motion = result.report.after.motion
    assert (
        root[motion.contacts.phases_by_frame("right") == 0, 0].mean()
        > 0.5
        > -0.5
        > root[motion.contacts.phases_by_frame("left") == 0, 0].mean()
    )


def test_a_galloping_animal_steadies_its_head_and_trails_its_tail():
    take = generate_gait(FIGURES[4], "gallop", fps=60).take

    def slant(start, end):
        _, rise, ahead = (joint_path(take, end) - joint_path(take, start)).T
        return np.arctan2(rise, np.abs(ahead))

    back = slant("pelvis", "chest")
    assert np.ptp(slant("neck", "head")) < 0.5 * np.ptp(back)
    assert np.ptp(slant("tail1", "tail2") + back) > 0.1


def test_a_runners_fingers_close():
    rig = characters.character()
    made = generate_gait(rig, "run", seconds=0).take
    for side in figures.SIDES:
        fingers = [name for name in rig.skeleton.names if name.startswith(f"{side}HandMiddle")]
        before, after = (
            np.linalg.norm(joint_path(take, fingers[-1]) - joint_path(take, f"{side}Hand")) for take in (rig, made)
        )
        assert after < 0.9 * before


@pytest.mark.parametrize(("legs", "gait"), [(2, "walk"), (2, "run"), (4, "gallop"), (6, "wave")])
def test_a_cycle_is_one_stride_that_repeats_exactly(legs, gait):
    cycle = generate_gait(FIGURES[legs], gait, cycle=True)
    facts, frames = cycle.report.facts, cycle.take.frames - 1
    assert frames == pytest.approx(facts["period_s"] * 30, abs=0.01)
    positions = figures.world(cycle.take)[0]
    np.testing.assert_allclose(positions[-1] - positions[0] - [0, 0, facts["speed_cm_s"] * frames / 30], 0, atol=1e-4)
    np.testing.assert_array_equal(cycle.take.rotations[-1], cycle.take.rotations[0])
    assert_sound(cycle)


@pytest.mark.parametrize(("legs", "gait"), [(2, "walk"), (2, "run"), (4, "trot"), (4, "gallop"), (6, "wave")])
def test_a_start_and_a_stop_are_stands_at_the_ends_of_the_path(legs, gait):
    result = generate_gait(
        FIGURES[legs], gait, path={"version": 1, "points": [[0, 0], [0, 900]]}, from_stand=True, to_stand=True
    )
    assert_sound(result)
    positions, rig = figures.world(result.take)[0], result.report.after.motion.character
    ankles = [leg.ankle for leg in rig.legs]
    standing = figures.world(FIGURES[legs])[0][0, ankles]
    standing -= figures.world(FIGURES[legs])[0][0, [leg.hip for leg in rig.legs]].mean(axis=0) * [1, 0, 1]
    np.testing.assert_allclose(positions[0, ankles], standing, atol=0.1)
    np.testing.assert_allclose(positions[-1, ankles], np.add(standing, [0, 0, 900]), atol=0.5)
    assert np.abs(positions[[1, -1]] - positions[[0, -2]]).max() * 30 < 3


@pytest.mark.parametrize(
    ("legs", "changes", "speeds"),
    [
        (2, "2:run:350, 6:walk:120", (350, 120)),
        (4, "1:gallop:400; 6:pace:180", (400, 180)),
        (6, "1:tripod:60 6:stand", (60, 0)),
    ],
)
def test_gait_and_speed_change_on_the_way_without_a_jump(legs, changes, speeds):
    result = generate_gait(FIGURES[legs], changes=changes, seconds=10, fps=60)
    root = assert_sound(result).root
    assert [root[stop, 2] - root[stop - 60, 2] for stop in (360, 600)] == pytest.approx(speeds, rel=0.02, abs=0.1)
    assert np.abs(np.diff(root, 2, axis=0)).max() * 60**2 < 2.5 * GRAVITY
    assert np.ptp(root[:, 1]) < 0.2 * root[0, 1]


@pytest.mark.parametrize(("gait", "length_cm"), [("walk", 30), ("walk", 150), ("run", 200), ("run", 450)])
def test_a_path_too_short_to_reach_full_speed_still_ends_on_its_last_point(gait, length_cm):
    result = generate_gait(FIGURES[2], gait, path=line([0, 0], [0, length_cm]), from_stand=True, to_stand=True)
    assert assert_sound(result).root[-1, 2] == pytest.approx(length_cm, abs=0.5)


def test_a_change_after_the_end_is_reported():
    warnings = generate_gait(FIGURES[2], seconds=2, changes="1:90,5:run").report.warnings
    assert [(note.code, note.value) for note in warnings] == [("change-after-end", 5)]


def test_a_speed_of_zero_stands_still():
    result = generate_gait(FIGURES[2], speed=0, seconds=1)
    assert np.ptp(figures.world(result.take)[0], axis=0).max() < 1e-6
    assert [(contact.start, contact.stop) for contact in result.report.after.motion.contacts] == [(0, 31)] * 2


def test_a_runner_banks_into_a_turn_and_goes_round_a_closed_path_again():
    angles = np.linspace(0, 2 * np.pi, 25)
    circle = {"version": 1, "points": (500 * np.c_[np.cos(angles), np.sin(angles)]).tolist()}
    result = generate_gait(FIGURES[2], "run", 350, 14, path=circle)
    root = assert_sound(result).root
    np.testing.assert_allclose(np.hypot(root[:, 0], root[:, 2]), 500, atol=5)
    trunk = joint_path(result.take, "Neck") - root
    inward = -(trunk * root)[:, [0, 2]].sum(axis=1) / 500
    assert np.arctan2(inward, trunk[:, 1]).mean() == pytest.approx(np.arctan(350**2 / 500 / GRAVITY), rel=0.15)


def test_the_body_faces_along_the_path_at_each_mid_stance():
    result = generate_gait(FIGURES[6], "tripod", 60, fps=60, period=0.6, duty=0.5, path=s_curve(0.5))
    root = root_of(result)[9::18]
    ahead = (joint_path(result.take, "head") - joint_path(result.take, "abdomen"))[9::18]
    wanted = np.arctan(35 * 2 * np.pi / 400 * np.cos(2 * np.pi * root[:, 2] / 400))
    np.testing.assert_allclose(np.arctan2(ahead[:, 0], ahead[:, 2]), wanted, atol=0.04)


@pytest.mark.parametrize("legs", [2, 4])
def test_feet_lie_on_a_ramp_and_clear_its_creases(legs):
    along, heights = [0, 150, 450, 600, 900, 1000], [0, 0, 80, 80, 0, 0]
    result = generate_gait(FIGURES[legs], path={"version": 1, "points": np.c_[np.zeros(6), heights, along].tolist()})
    judged = assert_sound(result)
    for leg, points in judged.soles.items():
        over = points[..., 1] - np.interp(points[..., 2], along, heights)
        assert over.min() > -0.2
        assert np.median(over.min(axis=0)[judged.down(leg)]) < 0.05
    if legs == 4:
        back = (joint_path(result.take, "chest") - judged.root)[np.abs(judged.root[:, 2] - 280).argmin()]
        assert back[1] / back[2] == pytest.approx(80 / 300, abs=0.04)


def test_a_heading_turns_the_line():
    travel = np.diff(root_of(generate_gait(FIGURES[6], speed=40, seconds=2, heading=90))[[0, -1]], axis=0)[0]
    np.testing.assert_allclose(travel, [80, 0, 0], atol=1)


def test_footholds_given_back_unchanged_change_nothing():
    options = {"path": s_curve(), "from_stand": True, "to_stand": True}
    first = generate_gait(FIGURES[2], **options)
    again = generate_gait(FIGURES[2], **options, footholds=first.documents["footholds"])
    np.testing.assert_allclose(figures.world(again.take)[0], figures.world(first.take)[0], atol=0.01)


def test_an_edited_foothold_is_stepped_on():
    foothold = generate_gait(FIGURES[2]).documents["footholds"]["legs"]["left"][2]
    moved = {
        "time_s": foothold["time_s"],
        "position": np.add(foothold["position"], [8, 15, -6]).tolist(),
        "heading_degrees": 380,
    }
    result = generate_gait(FIGURES[2], footholds={"version": 1, "legs": {"left": [moved]}})
    assert_sound(result)
    ankle, toe = (
        joint_path(result.take, name)[round(30 * moved["time_s"]) - 3] for name in ("LeftFoot", "LeftToeBase")
    )
    np.testing.assert_allclose(ankle, np.add(moved["position"], [0, figures.ANKLE_HEIGHT, 0]), atol=1e-6)
    assert np.degrees(np.arctan2(*(toe - ankle)[[0, 2]])) == pytest.approx(20)


def test_the_swing_follows_its_options_and_the_plants_do_not():
    usual = generate_gait(FIGURES[6], "tripod")
    down = usual.report.after.motion.contacts.phases_by_frame("left") > 0
    for options in ({"step_height": 2}, {"tension": 0.8}, {"continuity": -0.8}, {"bias": 0.8}):
        change = joint_path(generate_gait(FIGURES[6], "tripod", **options).take, "left_2") - joint_path(
            usual.take, "left_2"
        )
        assert np.abs(change[down]).max() < 1e-6 < 0.2 < np.abs(change[~down]).max()


def test_the_take_keeps_the_rigs_skeleton_source_and_space_under_a_name_of_its_own():
    rig = replace(figures.walk()[0], source=object(), space=Space(100.0, "z"), curves={"blink": np.zeros(120)})
    made = generate_gait(rig, seconds=1).take
    assert (made.skeleton, made.source, made.space) == (rig.skeleton, rig.source, rig.space)
    assert (made.name, made.frames, made.curves) == ("walk_Gait", 31, {})


@pytest.mark.parametrize(("legs", "gait"), PRESETS)
def test_the_top_speed_that_the_error_names_can_be_walked(legs, gait):
    with pytest.raises(TakeError, match=r"the limit is \d+ cm/s") as refusal:
        generate_gait(FIGURES[legs], gait, 5000)
    top = float(re.search(r"limit is (\d+)", str(refusal.value))[1])
    assert_sound(generate_gait(FIGURES[legs], gait, top, 1, fps=120))


def line(*points):
    return {"version": 1, "points": list(points)}


def holding(time_s, position):
    return {"version": 1, "legs": {"left": [{"time_s": time_s, "position": position}]}}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gait": "trot"}, "no trot for 2 legs. Choose one of walk, run"),
        (
            {"gait": "run", "speed": 700, "path": s_curve()},
            r"needs [\d.]+ g sideways.*limit for that turn is about \d+",
        ),
        ({"path": line([0, 0], [0, 200], [10, 0])}, "degrees over one planted foot, past the limit of 75"),
        ({"path": line([0, 0, 0], [0, 300, 100])}, r"points\[1\] is reached by a slope of 72 degrees"),
        ({"path": line([0, 0], [0, 0])}, "two different points"),
        ({"path": line()}, "two different points"),
        ({"path": line([0, 0], [1, 5, 0, 2])}, r"points\[1\] must be \[x, y, z\]"),
        ({"path": line([0, 0], [0, 1e9])}, "past the limit of 3600"),
        ({"path": line([0, 0], [0, 100]), "heading": 5}, "not both"),
        ({"cycle": True, "to_stand": True}, "one steady stride"),
        ({"phases": "0"}, "in the order left, right"),
        ({"fps": 2}, "Set Fps from 4 to"),
        ({"fps": 1000, "speed": 1, "period": 60}, "limits of 4 to 1500 frames"),
        ({"changes": "2:rnu"}, "Did you mean 'run'"),
        ({"changes": "2,5:run"}, "'2' must be seconds:gait:speed"),
        ({"changes": "3:run,1:walk"}, "in order"),
        ({"changes": "1:stand:50"}, "seconds:stand"),
        ({"gait": "run", "to_stand": True, "path": line([0, 0], [0, 200])}, r"200 cm long, under the limit of \d+ cm"),
        ({"to_stand": True, "seconds": 1}, "needs at least"),
        ({"footholds": holding(0.8, [0, 0, 0])}, r"legs.left\[0\] is at 0.8 s, when that foot is in the air"),
        ({"footholds": holding(90, [0, 0, 0])}, "outside the take"),
        ({"footholds": holding(1.3, [300, 0, 0])}, "left leg cannot reach its foothold"),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(options, message):
    with pytest.raises(TakeForgeError, match=message):
        generate_gait(FIGURES[2], **options)


@given(
    preset=st.sampled_from(PRESETS),
    speed=st.floats(0, 500),
    duty=st.none() | st.floats(0.1, 0.9),
    seconds=st.floats(0, 3),
    fps=st.sampled_from([12, 23.976, 30, 120]),
    from_stand=st.booleans(),
    curve=st.booleans(),
)
def test_any_request_gives_planted_feet_or_a_refusal(preset, speed, duty, seconds, fps, from_stand, curve):
    try:
        result = generate_gait(
            FIGURES[preset[0]],
            preset[1],
            speed,
            seconds,
            fps,
            s_curve() if curve else None,
            duty=duty,
            from_stand=from_stand,
        )
    except TakeForgeError as error:
        assert "limit" in str(error)
        return
    motion = result.report.after.motion
    judged = judge(result.take, motion.character)
    assert judged.slide(motion) < 0.1 and judged.lowest > -0.2 and judged.folds.min() > 0


@pytest.mark.parametrize(("legs", "gait"), [(2, "walk"), (2, "run"), (4, "walk"), (4, "trot"), (6, "tripod")])
def test_no_knee_snaps_straight(legs, gait):
    result = generate_gait(FIGURES[legs], gait, fps=120, seconds=2)
    assert np.degrees(np.arcsin(judge(result.take, result.report.after.motion.character).folds.min())) > 12


def test_a_short_foot_does_not_make_a_runner_crouch():
    """Its heel hardly lifts the ankle, so a stroke that was set back as for a long foot would be out of reach."""
    long, short = (generate_gait(characters.character(foot=(8, ahead)), "run").take for ahead in (14, 4))
    assert characters.place(short, "Hips")[:, 1].mean() > characters.place(long, "Hips")[:, 1].mean() - 8


def test_a_path_of_very_many_points_is_measured_without_samples_between_them():
    angles = np.linspace(0, np.pi, 200_000)
    route = Route.through(1000 * np.stack([np.sin(angles), 0 * angles, np.cos(angles)], axis=1))
    assert len(route.curve.times) == len(angles)
    assert route.length_cm == pytest.approx(1000 * np.pi)
