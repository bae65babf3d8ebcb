import pickle
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import takeforge_maya as tf
from takeforge_maya.model.mesh import Mesh
from tests import creatures, figures, sets
from tests.characters import place, with_joints
from tests.clips import after_a_t_pose, ball_slide
from tests.contacts.test_body import on_all_fours

WALK, PLANTS = figures.walk(seconds=4.0)
SHAPES = {
    "uphill": lambda x, z: 0.25 * z,
    "downhill": lambda x, z: -0.25 * z,
    "sidehill": lambda x, z: 0.25 * x,
    "hill": sets.hill,
    "high up": lambda x, z: 300 + 0 * z,
}
GROUNDS = {name: (sets.field(height), height) for name, height in SHAPES.items()} | {
    "steps up": sets.stairs(14, 47),
    "steps down": sets.stairs(-14, 47),
}


def codes(result):
    return [note.code for note in result.report.warnings]


def hips(take):
    return figures.world(take)[0][:, 0]


def assert_stands_on(take, height, plants=PLANTS, within=0.6):
    for side, gaps in sets.clearances(take, height).items():
        flat = (plants[side] > figures.HEEL_UNTIL + 0.05) & (plants[side] < figures.FLAT_UNTIL - 0.05)
        assert abs(gaps[flat]).max() < within
        assert gaps.min() > -within


@pytest.mark.parametrize("name", GROUNDS)
def test_soles_lie_on_the_ground_and_stay_there_and_swings_clear_it(name):
    ground, height = GROUNDS[name]
    result = tf.fit_to_ground(WALK, ground)
    assert codes(result) == ["pop"] * (name == "steps down")  # the hips drop past a tread that is skipped
    assert_stands_on(result.take, height)
    plants = {side.title(): through for side, through in PLANTS.items()}
    assert ball_slide(WALK.skeleton, figures.world(result.take)[0], plants, WALK.fps) < 0.4
    assert abs(np.diff(hips(result.take) - hips(WALK), 2, axis=0)).max() < (
        3.5 if "steps" in name else 1.2
    )  # a tread is skipped
    np.testing.assert_array_equal(result.take.rotations[:, 0], WALK.rotations[:, 0])
    assert tf.check_take(result.take, ground=ground, ignore="knee-pop").report.findings == ()


@pytest.mark.parametrize("fps", [30, 120])
def test_a_knee_that_the_slope_bends_does_not_magnify_a_twitch_of_the_thigh(fps):
    walk = figures.walk(3.0, fps=fps)[0]
    hip, knee, ankle = (walk.skeleton.index(f"Left{bone}") for bone in ("UpLeg", "Leg", "Foot"))
    (positions, turns), rotations, step = figures.world(walk), walk.rotations.copy(), fps // 30
    legs = turns[hip].inv().apply(positions[:, ankle] - positions[:, hip])
    twitch = 0.06 * np.sin(np.arange(walk.frames) * np.pi / (2 * step)) / np.linalg.norm(legs, axis=1)
    twisted = Rotation.from_quat(rotations[:, hip].copy()) * Rotation.from_rotvec(legs * twitch[:, None])
    rotations[:, hip] = twisted.as_quat()
    walk = replace(walk, rotations=rotations)

    def sideways_kink(take):
        return abs(np.diff(figures.world(take)[0][::step, knee, 0], 2)).max()

    assert sideways_kink(tf.fit_to_ground(walk, sets.field(lambda x, z: 0.4 * z)).take) < sideways_kink(walk) + 0.4


def test_heel_and_toe_roll_survive_on_steps():
    made = tf.fit_to_ground(WALK, GROUNDS["steps up"][0]).take
    ankle = WALK.skeleton.index("LeftFoot")
    assert (figures.world(made)[1][ankle] * figures.world(WALK)[1][ankle].inv()).magnitude().max() < 1e-6


def test_on_a_level_mesh_a_level_take_is_returned_as_it_is():
    take = after_a_t_pose(figures.sliding_walk()[0])
    assert tf.fit_to_ground(take, sets.floor()).take is take


def test_a_take_that_was_pickled_is_not_changed_by_the_fit():
    take = pickle.loads(pickle.dumps(WALK))
    tf.fit_to_ground(take, GROUNDS["hill"][0])
    np.testing.assert_array_equal(take.translations, WALK.translations)
    np.testing.assert_array_equal(take.rotations, WALK.rotations)


def test_only_footholds_near_an_edge_are_shifted():
    ground, _ = sets.stairs(12, 50, first=92, count=1)
    result = tf.fit_to_ground(WALK, ground)
    assert 0 < result.report.facts["footholds_shifted"] <= 5 < result.report.facts["footholds"]
    assert hips(result.take)[-10:, 2] == pytest.approx(hips(WALK)[-10:, 2], abs=0.1)


def test_flipped_faces_and_a_bridge_overhead_change_nothing():
    ground, _ = GROUNDS["steps up"]
    flipped = np.where(np.arange(len(ground.triangles))[:, None] % 3, ground.triangles, ground.triangles[:, ::-1])
    other = sets.together(Mesh(ground.vertices, flipped), sets.box((330, 350), (-100, 400)))
    np.testing.assert_allclose(
        hips(tf.fit_to_ground(WALK, other).take), hips(tf.fit_to_ground(WALK, ground).take), atol=1e-6
    )


def test_a_take_stays_on_its_bridge_and_start_height_chooses_it():
    ground = sets.together(sets.floor(height=-100), sets.box((280, 300), (-150, 700)))
    low, high = tf.fit_to_ground(WALK, ground), tf.fit_to_ground(WALK, ground, start_height_cm=310)
    assert (codes(low), codes(high)) == (["ground-layers"], [])
    assert_stands_on(low.take, lambda x, z: -100)
    assert_stands_on(high.take, lambda x, z: 300)


def test_a_foot_does_not_land_in_a_hole_or_on_the_floor_far_under_it():
    ground = sets.together(sets.box((-5, 0), (-150, 140)), sets.box((-5, 0), (158, 700)), sets.floor(height=-400))
    result = tf.fit_to_ground(WALK, ground)
    assert codes(result) == [] and result.report.facts["footholds_shifted"]
    assert_stands_on(result.take, lambda x, z: np.where((z > 140) & (z < 158), -400, 0))


def test_a_climb_goes_onto_other_stairs_and_onto_a_level_floor():
    climb, plants = figures.walk(seconds=5, speed=56, rise=30)
    ground, height = sets.stairs(18, 33, first=5, count=16)
    result = tf.fit_to_ground(climb, ground)
    assert (codes(result), result.report.facts["own_ground"]) == ([], "terrain")
    balls = sets.soles(result.take)["left"][plants["left"] > 0.5, 1][::1]
    assert balls[:, 1] == pytest.approx(height(0, balls[:, 2]), abs=0.6)
    assert set(np.diff(np.unique(np.round(balls[:, 1] / 18)))) == {2}
    assert_stands_on(tf.fit_to_ground(climb, sets.floor()).take, lambda x, z: 0, plants)


@pytest.mark.parametrize(("slope", "lean"), [(0.3, 0.5), (-0.3, 1.0)])
def test_lean_is_a_share_of_the_slope(slope, lean):
    made = tf.fit_to_ground(WALK, sets.field(lambda x, z: slope * z), lean=lean).take
    assert figures.world(made)[1][0][60].as_rotvec() == pytest.approx([lean * np.arctan(slope), 0, 0], abs=0.02)
    assert_stands_on(made, lambda x, z: slope * z)


def test_an_animal_pitches_with_the_slope():
    level, sloped = (
        tf.generate_gait(creatures.quadruped(), "trot", seconds=2, **more)
        for more in ({}, {"ground": GROUNDS["uphill"][0]})
    )
    turn = figures.world(sloped.take)[1][0][30] * figures.world(level.take)[1][0][30].inv()
    assert turn.as_rotvec() == pytest.approx([-np.arctan(0.25), 0, 0], abs=0.04)
    assert codes(sloped) == [] and sloped.report.after.slide_cm_s < 0.5
    assert abs(sloped.report.after.motion.heights_cm).max() < 0.3


def test_a_run_keeps_gravity_in_its_flights():
    run = tf.generate_gait(WALK, "run", seconds=1.5, fps=120, duty=0.25)
    made = tf.fit_to_ground(run.take, GROUNDS["hill"][0]).take
    down = run.motion.down.any(axis=0)
    flying = np.convolve(down, np.ones(9), "same")[1:-1] == 0
    added = np.diff(hips(made) - hips(run.take), 2, axis=0) * 120**2
    assert flying.sum() > 20 and abs(added[flying]).max() < 10


@pytest.mark.parametrize(
    "height", [lambda x, z: 40 + 0.25 * z - 0.15 * x, lambda x, z: 6 * np.sin(z / 30) + 3 * np.cos(x / 25)]
)
def test_hands_and_knees_are_placed_too(height):
    take = on_all_fours()
    result = tf.fit_to_ground(take, sets.field(height, z=(-150, 150), cell=5))
    assert codes(result) == []
    for joint in ("LeftHand", "RightHand", "LeftLeg", "RightLeg"):
        x, y, z = place(result.take, joint).T
        assert y - height(x, z) == pytest.approx(place(take, joint)[:, 1], abs=1.0)
    assert tf.fit_to_ground(take, sets.floor()).take is take


def test_an_in_place_take_is_given_its_travel():
    in_place = figures.with_root_path(WALK, lambda path: path * [1, 1, 0])
    result = tf.fit_to_ground(in_place, GROUNDS["uphill"][0])
    assert codes(result) == ["given-travel"]
    assert_stands_on(result.take, SHAPES["uphill"])
    assert hips(result.take)[-1, 2] == pytest.approx(hips(WALK)[-1, 2], rel=0.02)
    with pytest.raises(tf.TakeForgeError, match="in place"):
        tf.check_take(in_place, ground=sets.floor())


def test_an_ik_helper_stays_on_its_ankle():
    ankle, (positions, rotations) = WALK.skeleton.index("LeftFoot"), figures.world(WALK)
    skeleton = with_joints(WALK, ("ik_foot_l", None, (9, 8, 0))).skeleton
    helper = skeleton.index("ik_foot_l")
    take = replace(
        WALK,
        skeleton=skeleton,
        rotations=np.insert(WALK.rotations, helper, rotations[ankle].as_quat(), axis=1),
        translations=np.insert(WALK.translations, helper, positions[:, ankle], axis=1),
    )
    made = figures.world(tf.fit_to_ground(take, GROUNDS["hill"][0]).take)[0]
    np.testing.assert_allclose(made[:, helper], made[:, skeleton.index("LeftFoot")], atol=1e-6)


@pytest.mark.parametrize(
    ("ground", "code"),
    [
        (sets.floor((-150, 300)), "off-ground"),
        (sets.together(sets.floor(), sets.box((0, 250), (300, 310))), "wall"),
        (sets.together(sets.floor(), sets.box((0, 70), (300, 700))), "wall"),
        (sets.together(sets.box((-200, 0), (-150, 300)), sets.floor(height=-200)), "step-too-high"),
    ],
)
def test_what_cannot_be_walked_is_named_with_its_frame(ground, code):
    (note,) = tf.fit_to_ground(WALK, ground).report.warnings
    assert note.code == code and f"frame {note.frame} " in note.message
    assert hips(WALK)[note.frame, 2] == pytest.approx(300, abs=60)


@pytest.mark.parametrize(("heights", "bone"), [((70, 75), "UpLeg"), ((115, 125), "Spine"), ((162, 190), "Head")])
def test_a_table_or_a_beam_that_the_body_passes_through_is_named_with_its_frame(heights, bone):
    (note,) = tf.fit_to_ground(WALK, sets.together(sets.floor(), sets.box(heights, (300, 340)))).report.warnings
    assert note.code == "through-set" and bone in note.message
    assert hips(WALK)[note.frame, 2] == pytest.approx(300, abs=25)


def test_a_pop_that_the_ground_forces_is_named_with_its_frame():
    result = tf.fit_to_ground(WALK, sets.together(sets.floor(), sets.box((0, 45), (270, 272))))
    (note,) = (note for note in result.report.warnings if note.code == "pop")
    kinks = np.linalg.norm(np.diff(figures.world(result.take)[0], 2, axis=0), axis=-1).max(axis=1)
    assert kinks[note.frame - 1] > note.value > 5
    assert hips(WALK)[note.frame, 2] == pytest.approx(270, abs=70)


def test_max_step_lets_a_higher_step_be_taken():
    ground, height = sets.stairs(55, 50, first=280, count=1)
    assert "step-too-high" in codes(tf.fit_to_ground(WALK, ground))
    result = tf.fit_to_ground(WALK, ground, max_step_cm=60)
    assert codes(result) == ["through-set", "pop"]  # the shin cuts the edge of so high a step
    assert_stands_on(result.take, height)


@pytest.mark.parametrize(
    ("matrix", "flags", "options"),
    [
        (np.eye(3) / 100, "--ground-unit m,", {"ground_unit": "m"}),
        ([[1, 0, 0], [0, 0, -1], [0, 1, 0]], "give --ground-up z,", {"ground_up": "z"}),
        (
            np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]) / 100,
            "--ground-unit m --ground-up z",
            {"ground_unit": "m", "ground_up": "z"},
        ),
    ],
)
def test_another_unit_or_axis_is_recognised_and_its_flag_works(matrix, flags, options, tmp_path):
    path = sets.write_obj(tmp_path / "hill.obj", GROUNDS["hill"][0], matrix)
    with pytest.raises(tf.TakeForgeError, match=rf"at frame \d+ .*{flags}"):
        tf.fit_to_ground(WALK, path)
    assert_stands_on(tf.fit_to_ground(WALK, path, **options).take, sets.hill)


def test_a_ground_in_inches_that_carries_part_of_the_path_gets_its_flag(tmp_path):
    short, long = (
        sets.write_obj(tmp_path / f"{end}.obj", sets.field(sets.hill, z=(-150, end)), np.eye(3) / 2.54)
        for end in (480, 900)
    )
    with pytest.raises(tf.TakeForgeError, match=r"give --ground-unit inch, .* So would foot or m"):
        tf.fit_to_ground(WALK, short)
    for notes in (tf.fit_to_ground(WALK, long).report.warnings, tf.check_take(WALK, ground=long).report.warnings):
        (note,) = notes
        assert note.code == "off-ground" and "give --ground-unit inch," in note.message
    assert "--ground-unit" not in tf.fit_to_ground(WALK, long, ground_unit="cm").report.warnings[0].message
    assert_stands_on(tf.fit_to_ground(WALK, long, ground_unit="inch").take, sets.hill)


def test_a_set_in_too_large_a_unit_is_doubted():
    in_metres = replace(WALK, space=replace(WALK.space, cm_per_unit=100.0))
    (note,) = tf.fit_to_ground(in_metres, GROUNDS["steps up"][0]).report.warnings
    assert note.code == "ground-unit" and "--ground-unit cm" in note.message


def test_a_ground_elsewhere_and_a_take_without_plants_are_refused():
    with pytest.raises(tf.TakeForgeError, match="Move the take or the ground"):
        tf.fit_to_ground(WALK, sets.floor((5000, 6000)))
    with pytest.raises(tf.TakeForgeError, match="no foot ever rests"):
        tf.fit_to_ground(WALK, sets.floor(), contacts={"version": 1, "legs": {"left": [], "right": []}})


def test_check_measures_against_the_set():
    ground = sets.together(sets.floor(), sets.box((0, 12), (300, 700)))
    findings = {each.code: each for each in tf.check_take(WALK, ground=ground).report.findings}
    assert findings["sink"].value == pytest.approx(-12, abs=0.1) and hips(WALK)[findings["sink"].frame, 2] > 250
    assert "penetration" in findings
    assert [each.code for each in tf.check_take(WALK, ground=sets.floor(height=-4)).report.findings] == ["float"]
    assert codes(tf.check_take(WALK, ground=sets.floor((-150, 300)))) == ["off-ground"]


def test_a_toe_under_the_nose_of_a_tread_is_not_in_the_ground():
    shelf = sets.together(sets.floor(), sets.box((14, 18), (12, 60)))
    assert tf.check_take(figures.stand(), ground=shelf).report.before.ground_offset_cm == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("snap", ["off", "take"])
def test_foot_lock_puts_plants_on_the_set(snap):
    ground, height = GROUNDS["hill"]
    hovering = figures.with_root_path(tf.fit_to_ground(WALK, ground).take, lambda path: path + np.array([0, 3, 0]))
    assert_stands_on(tf.foot_lock(hovering, ground=ground, ground_snap=snap).take, height, within=1.0)
    with pytest.raises(tf.TakeForgeError, match=r"at frame \d+ .* with 'terrain'"):
        tf.foot_lock(WALK, ground=ground, ground_snap=snap)


def test_clean_ends_on_the_set_and_then_has_nothing_left_to_do():
    ground, height = GROUNDS["hill"]
    result = tf.clean_take(figures.sliding_walk()[0], ground=ground)
    assert codes(result) == [] and result.report.after.slide_cm_s < 1
    assert_stands_on(result.take, height)
    assert tf.clean_take(result.take, ground=ground).report.facts["applied"] == []


def test_a_gait_follows_a_curve_over_the_ground():
    angles = np.linspace(0, 1.2, 12)
    path = {"version": 1, "points": np.c_[110 * np.sin(3 * angles), 0 * angles, 400 * angles].tolist()}
    result = tf.generate_gait(WALK, path=path, ground=GROUNDS["hill"][0])
    gaps, level = (
        sets.clearances(result.take, sets.hill),
        sets.clearances(tf.generate_gait(WALK, path=path).take, lambda x, z: 0),
    )
    for side, down in zip(gaps, result.motion.down, strict=True):
        assert abs(gaps[side] - level[side])[down].max() < 0.8 and gaps[side].min() > -0.6


def test_the_functions_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(tf.foot_lock)) is tf.foot_lock
