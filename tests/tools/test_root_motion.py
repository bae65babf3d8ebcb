from dataclasses import replace

import numpy as np
import pytest

from takeforge_maya import TakeForgeError, check_take, load, root_motion, save
from takeforge_maya.model.skeleton import Pose, Roles, Skeleton
from takeforge_maya.model.take import Space, Take
from takeforge_maya.model.units import to_file_space
from tests.clips import about, after_a_t_pose, arc, tail, times, with_restless_arm, with_rotation
from tests.figures import sliding_walk, stand, walk, with_random_axes, with_root_path, world


def swaying_walk():
    """3 cm of sway and 6 degrees of hip yaw, ending mid-stride."""
    take = with_root_path(walk(seconds=4.4)[0], lambda path: path * [3, 1, 1])
    return with_rotation(take, "Hips", about("y", 6 * np.sin(2 * np.pi * times(take) + 1)))


def root_yaw(take):
    return np.degrees(np.unwrap(world(take)[1][0].as_euler("YXZ")[:, 0]))


def test_in_place_keeps_sway_and_bob_and_changes_nothing_else():
    take = swaying_walk()
    made = root_motion(take).take
    np.testing.assert_allclose(made.translations[:, 0], take.translations[:, 0] * [1, 1, 0], atol=0.05)
    np.testing.assert_array_equal(made.rotations, take.rotations)


def test_without_sway_the_hips_are_zeroed():
    assert np.abs(root_motion(swaying_walk(), keep_sway=False).take.translations[:, 0, [0, 2]]).max() < 1e-9


def test_in_place_can_stay_where_it_began_and_leaves_a_t_pose_alone():
    take = after_a_t_pose(with_root_path(swaying_walk(), lambda path: path + np.array([200, 0, 0])))
    made = root_motion(take, centre=False).take
    assert np.abs(made.translations[1:, 0, 0] - 200).max() < 3.1
    np.testing.assert_array_equal(made.translations[0], take.translations[0])


def test_a_t_pose_comes_to_the_origin_with_the_motion():
    assert np.abs(root_motion(after_a_t_pose(swaying_walk())).take.translations[:, 0, [0, 2]]).max() < 3.1


def test_in_place_says_when_sliding_feet_depict_another_speed():
    assert not root_motion(walk(seconds=4.4)[0]).report.warnings
    (note,) = root_motion(sliding_walk(1.1, seconds=4.4)[0]).report.warnings
    assert (note.code, note.value) == ("speed-changed", pytest.approx(110, abs=1))


def test_travel_finds_steps_too_slow_to_prove_a_take_in_place():
    take = with_root_path(walk(seconds=6.4, speed=12, period=2)[0], lambda path: path * [1, 1, 0])
    assert root_motion(take, "travel").report.facts["travel_cm"] == pytest.approx(12 * take.seconds, rel=0.02)


def test_a_turning_loop_closes_on_its_root():
    made = root_motion(arc(31), "extract").take
    assert root_yaw(made)[-1] == pytest.approx(40)
    np.testing.assert_allclose(made.translations[-1, 1:], made.translations[0, 1:], atol=1e-6)
    np.testing.assert_allclose(made.rotations[-1, 1:], made.rotations[0, 1:], atol=1e-6)


def test_a_turn_on_the_spot_is_stripped_from_the_root_that_has_it():
    take = with_rotation(stand(frames=90), "Hips", about("y", np.clip(np.arange(90) - 20, 0, 45) * 2))
    rooted = root_motion(take, "extract").take
    made = root_motion(rooted, turn="yes").take
    assert np.abs(root_yaw(made)).max() < 1e-6
    np.testing.assert_array_equal(made.rotations[:, 1:], rooted.rotations[:, 1:])


def test_zeroing_the_hips_leaves_a_floor_root_still():
    positions = world(root_motion(root_motion(swaying_walk(), "extract").take, keep_sway=False).take)[0]
    assert np.abs(positions[:, :2, [0, 2]]).max() < 1e-6


def test_a_foot_that_is_keyed_beside_the_body_is_not_taken_for_it():
    offsets = np.array([[0.0, 0, 0], [40, 50, 0], [0, 30, 0], [50, 0, 0]])
    skeleton = Skeleton(("top", "body", "head", "foot"), (-1, 0, 1, 0), Pose(np.tile([0.0, 0, 0, 1], (4, 1)), offsets))
    swing = np.sin(np.arange(31) * np.pi / 15)[:, None, None] * np.array([[0, 0, 0], [0, 3, 0], [0, 0, 0], [0, 0, 20]])
    take = Take(skeleton, 30.0, np.tile(skeleton.rest.rotations, (31, 1, 1)), offsets + swing)
    moves = world(root_motion(take).take)[0] - world(take)[0]
    np.testing.assert_allclose(moves[:, 1:], np.tile([-40, 0, 0], (31, 3, 1)), atol=1e-6)


def test_a_dog_that_breaks_into_a_gallop_gets_its_distance_back(shared):
    take = load(shared / "takes" / "bvh" / "dog_walkrun_007.bvh")
    stripped = root_motion(take)
    travel = root_motion(stripped.take, "travel").report.facts["travel_cm"]
    assert travel == pytest.approx(stripped.report.facts["travel_cm"], rel=0.1)


def test_an_idle_has_no_travel_to_strip():
    take = with_root_path(stand(frames=150), lambda path: path + np.outer(np.sin(np.arange(150) / 20), [2, 0, 0]))
    assert np.ptp(root_motion(take).take.translations - take.translations, axis=0).max() < 1e-6


@pytest.mark.parametrize("seconds", [1.0, 31 / 30, 4.4])
def test_travel_undoes_in_place(seconds):
    take = walk(seconds=seconds)[0]
    back = root_motion(root_motion(take).take, "travel").take
    np.testing.assert_allclose(
        np.ptp(back.translations[:, 0], axis=0), np.ptp(take.translations[:, 0], axis=0), rtol=0.01
    )


def test_an_in_place_run_depicts_its_speed():
    run = with_root_path(walk(seconds=1, speed=300, period=0.5, duty=0.3)[0], lambda path: path * [1, 1, 0])
    assert check_take(run).report.before.depicted_speed_cm_s == pytest.approx(300, rel=0.01)


def test_travel_at_a_given_speed_warns_when_the_feet_disagree():
    result = root_motion(root_motion(swaying_walk()).take, "travel", speed_cm_s=200, direction_degrees=90)
    assert result.take.translations[30, 0, 0] - result.take.translations[0, 0, 0] == pytest.approx(200, abs=1)
    assert [note.code for note in result.report.warnings] == ["speed-mismatch"]


def test_travel_says_when_there_is_nothing_to_go_by():
    assert [note.code for note in root_motion(swaying_walk(), "travel").report.warnings] == ["not-in-place"]
    with pytest.raises(TakeForgeError, match="Give a Direction"):
        root_motion(stand(), "travel", speed_cm_s=100)
    with pytest.raises(TakeForgeError, match="travel mode"):
        root_motion(stand(), "extract", speed_cm_s=100)


def test_extract_adds_a_straight_root_and_moves_no_joint():
    take = with_random_axes(swaying_walk())
    made = root_motion(take, "extract").take
    assert made.skeleton.names[:2] == ("root", "Hips") and made.skeleton.source_nodes[:2] == (-1, 0)
    np.testing.assert_allclose(world(made)[0][:, 1:], world(take)[0], atol=1e-9)
    np.testing.assert_allclose(made.translations[:, 0], np.outer(times(take), [0, 0, 110]), atol=0.05)
    assert np.abs(root_yaw(made)).max() < 0.1


def test_every_index_of_the_skeleton_follows_the_new_root():
    take = swaying_walk()
    old = take.skeleton
    legs = {s: tuple(old.index(s + part) for part in ("UpLeg", "Leg", "Foot")) for s in ("left", "right")}
    roles = Roles(legs, {"left": old.index("LeftToeBase")}, 0, {"head": 4})
    old = replace(old, roles=roles, fixed={4: "it is scaled"}, groups=frozenset({3}), reference_pose=old.rest)
    new = root_motion(replace(take, skeleton=old), "extract").take.skeleton
    joints = [*new.roles.legs["left"], new.roles.toes["left"], new.roles.root, new.roles.humanoid["head"]]
    names = "LeftUpLeg LeftLeg LeftFoot LeftToeBase Hips Head Head Neck LeftToeBase RightToeBase"
    assert [new.names[joint] for joint in (*joints, *new.fixed, *new.groups, *new.tips)] == names.split()
    np.testing.assert_allclose(new.world(new.reference_pose)[0][1:], old.world(old.rest)[0])


def test_an_existing_root_is_used_and_in_place_then_stills_it():
    rooted = root_motion(swaying_walk(), "extract").take
    again, in_place = root_motion(rooted, "extract"), root_motion(rooted).take
    assert not again.report.facts["root_added"] and len(again.take.skeleton) == len(rooted.skeleton)
    assert np.abs(in_place.translations[:, 0]).max() < 1e-9
    np.testing.assert_array_equal(in_place.translations[:, 1:], rooted.translations[:, 1:])


def test_travel_on_a_group_moves_to_a_root_under_it():
    rooted = root_motion(swaying_walk(), "extract", root_name="Armature").take
    take = replace(rooted, skeleton=replace(rooted.skeleton, groups=frozenset({0})))
    made = root_motion(take, "extract").take
    positions = world(made)[0]
    assert made.skeleton.names[:3] == ("Armature", "root", "Hips")
    np.testing.assert_allclose(positions[:, 2:], world(take)[0][:, 1:], atol=1e-9)
    assert np.abs(made.translations[:, 0] - made.translations[0, 0]).max() < 1e-9
    assert positions[-1, 1, 2] == pytest.approx(110 * take.seconds, abs=0.1)


def test_a_z_up_root_has_no_hidden_rotation_and_axes_are_the_files():
    take = replace(swaying_walk(), space=Space(up="z"))
    made = to_file_space(root_motion(take, "extract", axes="y").take)
    np.testing.assert_allclose(made.rotations[0, 0], [0, 0, 0, 1], atol=1e-9)
    assert np.abs(made.translations[-1, 0]).round().tolist() == [0, round(110 * take.seconds), 0]


def test_the_root_climbs_stairs_only_on_request():
    take = walk(seconds=4.4, speed=60, rise=30)[0]
    assert not root_motion(take, "extract").take.translations[:, 0, 1].any()
    assert np.ptp(root_motion(take, "extract", axes="xyz").take.translations[:, 0, 1]) == pytest.approx(131, abs=2)


def test_the_root_turns_with_a_turn_on_the_spot():
    take = with_rotation(stand(frames=90), "Hips", about("y", np.clip(np.arange(90) - 20, 0, 45) * 2))
    made = root_motion(take, "extract").take
    assert root_yaw(made)[-1] == pytest.approx(90, abs=0.5)
    assert abs(made.rotations[-1, 1, 3]) == pytest.approx(1, abs=1e-4)
    assert not root_yaw(root_motion(take, "extract", turn="no").take).any()
    assert np.abs(root_yaw(root_motion(take, turn="yes").take)).max() < 12


@pytest.mark.parametrize("axis", "xz")
def test_the_heading_is_steady_through_a_roll_or_a_cartwheel(axis):
    wobble = about("y", 3 * np.sin(np.arange(120))) * about("z" if axis == "x" else "x", 4 * np.cos(np.arange(120)))
    take = with_rotation(stand(frames=120), "Hips", about(axis, np.clip(np.arange(120) - 40, 0, 40) * 9) * wobble)
    made = root_motion(take, "extract").take
    assert np.abs(root_yaw(made)).max() < 4 and not made.rotations[:, 0, [0, 2]].any()


def test_a_name_that_is_taken_is_refused():
    with pytest.raises(TakeForgeError, match="Set Root Name"):
        root_motion(swaying_walk(), "extract", root_name="Head")


def test_a_take_without_legs_goes_in_place():
    assert np.abs(root_motion(tail()).take.translations[:, 0]).max() < 1e-6


@pytest.mark.parametrize("suffix", [".bvh", ".fbx", ".glb"])
def test_the_added_root_survives_a_file(tmp_path, suffix):
    save(with_restless_arm(swaying_walk()), tmp_path / f"walk{suffix}")
    take = load(tmp_path / f"walk{suffix}")
    save(root_motion(take, "extract").take, tmp_path / f"rooted{suffix}")
    made = load(tmp_path / f"rooted{suffix}")
    joints = [made.skeleton.index(name) for name in take.skeleton.names]
    np.testing.assert_allclose(world(made)[0][:, joints], world(take)[0], atol=0.01)
    assert world(made)[0][-1, made.skeleton.index("root"), 2] == pytest.approx(110 * take.seconds, abs=0.1)


@pytest.mark.parametrize("name", ["bvh/mass_cartwheel.bvh", "fbx/cmu_49_08_cartwheels.fbx"])
def test_the_root_does_not_spin_on_real_cartwheels(shared, name):
    result = root_motion(load(shared / "takes" / name), "extract")
    root = world(result.take)[1][result.take.skeleton.index("root")]
    assert np.degrees((root * root[0].inv()).magnitude()).max() < 45


@pytest.mark.parametrize(
    "name", ["cmu_12_01_walk", "mixamo_beta_walk", "opensim_s01_walk_overground", "bandai_walk_normal"]
)
def test_real_walks_get_their_speed_back(shared, name):
    take = load(shared / "takes" / "bvh" / f"{name}.bvh")
    stripped = root_motion(take)
    back = root_motion(stripped.take, "travel").report.after
    assert not back.motion.in_place
    assert back.depicted_speed_cm_s == pytest.approx(stripped.report.before.depicted_speed_cm_s, rel=0.02)


@pytest.mark.parametrize(("name", "belt_cm_s"), [("s01_walk", 113.2), ("s02_run", 399.5)])
def test_treadmill_takes_depict_their_belts(shared, name, belt_cm_s):
    take = load(shared / "takes" / "bvh" / f"opensim_{name}_treadmill.bvh")
    assert check_take(take).report.before.depicted_speed_cm_s == pytest.approx(belt_cm_s, rel=0.03)
