from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import takeforge_maya
from takeforge_maya import retarget
from takeforge_maya.anatomy.guess_units import settle
from takeforge_maya.errors import OptionError, TakeError
from takeforge_maya.model.skeleton import Pose
from takeforge_maya.model.take import Space
from takeforge_maya.model.units import transformed
from tests import figures
from tests.characters import (
    character,
    degrees_apart,
    performance,
    performing,
    place,
    rebound,
    turn,
    turning,
    with_joint_above,
    with_joints,
    with_offsets,
    without,
)

SOURCE, _ = performance()
SHORT = character(thigh=30, shin=38, spine=5, arm=20, foot=(6, 11))
SHORT_RATIO = 74 / 93
A_POSE = rebound(SHORT, LeftArm=(0, 0, -45), RightArm=(0, 0, 45), LeftForeArm=(0, -30, 0), RightForeArm=(0, 30, 0))
ARM_BONES = [
    (f"{side}{a}", f"{side}{b}") for side in figures.SIDES for a, b in (("Arm", "ForeArm"), ("ForeArm", "Hand"))
]


def degrees(rotation):
    return np.degrees(rotation.magnitude())


def codes(result):
    return [note.code for note in result.report.warnings]


def test_the_result_is_the_targets_at_the_sources_rate_and_length():
    target = replace(SHORT, source=object(), space=Space(100.0, "z"), curves={"blink": np.zeros(1)})
    made = retarget(replace(SOURCE, start_s=2.0), target).take
    assert (made.skeleton, made.source, made.space) == (target.skeleton, target.source, target.space)
    assert (made.frames, made.fps, made.start_s, made.name) == (SOURCE.frames, 30.0, 2.0, "performance")
    assert not made.curves
    assert np.array_equal(made.translations[:, 1:], np.repeat(target.translations[:, 1:], made.frames, axis=0))


@pytest.mark.parametrize(
    ("name", "expected"),
    [("mixamo.com", "Sad Walk"), ("Take 001", "Sad Walk"), ("Armature|mixamo.com|Layer0", "Sad Walk"), ("jog", "jog")],
)
def test_a_stock_take_name_gives_way_to_the_files(name, expected):
    assert retarget(replace(SOURCE, name=name, origin="clips/Sad Walk.fbx"), SHORT, lock=False).take.name == expected


@settings(max_examples=8)
@given(st.integers(0, 10_000), st.sampled_from([("m", 0.01), ("inch", 1 / 2.54), ("mm", 10.0)]))
def test_a_take_comes_back_from_its_own_skeleton_in_any_axes_and_unit(seed, unit):
    z_up = Rotation.from_euler("x", 90, degrees=True).as_quat()
    in_file = transformed(figures.with_random_axes(character(), seed), z_up, unit[1])
    made = retarget(SOURCE, settle(in_file, unit[0], "z"), lock=False).take
    assert np.abs(figures.world(made)[0] - figures.world(SOURCE)[0]).max() < 1e-6


def test_it_comes_back_from_a_twin_whose_zero_pose_is_a_tangle():
    twin = figures.with_random_axes(SOURCE).pick(slice(10, 30))
    zero = Pose(character().skeleton.rest.rotations, twin.skeleton.rest.translations)
    twin = replace(twin, skeleton=replace(twin.skeleton, rest=zero, rest_source="zero rotation"))
    result = retarget(SOURCE, twin, lock=False)
    assert result.report.facts["target_stance"] == "motion"
    assert np.abs(figures.world(result.take)[0] - figures.world(SOURCE)[0]).max() < 1e-6


@pytest.mark.parametrize("method", ["aligned", "delta"])
def test_yawing_hips_do_not_hunch_or_twist_the_back(method):
    source = turning(performing(character(), figures.stand()), Hips=np.outer(np.linspace(0, 170, 60), [0, 1, 0]))
    made = retarget(source, figures.with_random_axes(SHORT), method=method, lock=False).take
    for joint in ("Spine", "Spine4", "Neck", "Head"):
        assert degrees(turn(made, joint) * turn(source, "Hips").inv()).max() < 1e-6


def test_travel_bob_and_depicted_speed_scale_with_the_hips_height():
    result = retarget(SOURCE, SHORT, lock=False)
    middle, source_middle = ((place(t, "LeftUpLeg") + place(t, "RightUpLeg")) / 2 for t in (result.take, SOURCE))
    assert middle == pytest.approx(SHORT_RATIO * source_middle)
    assert result.report.after.depicted_speed_cm_s == pytest.approx(110 * SHORT_RATIO, rel=0.01)
    assert np.ptp(place(retarget(SOURCE, SHORT, hip_scale=2, lock=False).take, "Hips")[:, 2]) == pytest.approx(
        2 * np.ptp(place(SOURCE, "Hips")[:, 2])
    )


def test_travel_on_a_group_above_still_hips_is_kept():
    source = performing(with_joint_above(character(), "Hips", "Armature", 0.0), figures.walk(2.6)[0])
    translations = source.translations.copy()
    translations[:, 0, 2], translations[:, 1, 2] = source.translations[:, 1, 2], 0
    source = replace(source, translations=translations, skeleton=replace(source.skeleton, groups=frozenset({0})))
    assert place(retarget(source, SHORT).take, "Hips")[:, 2] == pytest.approx(SHORT_RATIO * translations[:, 0, 2])


def test_the_facing_is_measured_and_can_be_overridden():
    target = rebound(SHORT, Hips=(0, 90, 0))
    for options, facing, direction in (({}, 90, [1, 0]), ({"facing_degrees": 180}, 180, [0, -1])):
        result = retarget(SOURCE, target, **options)
        travel = np.diff(place(result.take, "Hips")[[0, 60]], axis=0)[0, ::2]
        toes = (place(result.take, "LeftToeBase") - place(result.take, "LeftFoot"))[10, ::2]
        assert result.report.facts["facing_degrees"] == facing
        assert travel / np.linalg.norm(travel) == pytest.approx(direction, abs=1e-6)
        assert toes / np.linalg.norm(toes) == pytest.approx(direction, abs=0.01)


def test_a_character_bound_away_from_the_origin_sets_off_from_there():
    moved = SHORT.translations + np.outer(np.arange(len(SHORT.skeleton)) == 0, [200, 0, 0])
    target = replace(
        SHORT, translations=moved, skeleton=replace(SHORT.skeleton, rest=Pose(SHORT.rotations[0], moved[0]))
    )
    assert place(retarget(SOURCE, target).take, "Hips")[0, 0] == pytest.approx(200)


@pytest.mark.parametrize("droop", [45, 90])
def test_limbs_and_fingers_point_as_the_sources_whatever_the_bind_pose(droop):
    target = rebound(
        A_POSE, LeftArm=(0, 0, -droop), LeftUpLeg=(0, 0, 12), LeftFoot=(0, 0, -12), LeftHandIndex1=(0, 0, -40)
    )
    made = retarget(SOURCE, figures.with_random_axes(target), lock=False).take
    for bone in (*ARM_BONES, ("LeftUpLeg", "LeftLeg"), ("LeftLeg", "LeftFoot"), ("LeftHandIndex1", "LeftHandIndex2")):
        assert degrees_apart(made, SOURCE, *bone) < 0.01
    assert degrees_apart(made, SOURCE, "LeftHandIndex1", "LeftHandPinky1") < 0.01


def test_a_straight_arm_bound_pointing_forwards_still_has_a_hinge():
    target = rebound(character(arm=20, fingers=False), LeftArm=(0, -90, 0), RightArm=(0, 90, 0))
    made = retarget(SOURCE, figures.with_random_axes(target)).take
    swung_back = turn(made, "LeftHand") * Rotation.from_euler("y", -90, degrees=True)
    assert degrees(swung_back * turn(SOURCE, "LeftHand").inv()).max() < 6  # the knuckles are not quite in line


def test_the_delta_method_keeps_the_difference_between_the_stances():
    made = retarget(SOURCE, A_POSE, method="delta").take
    assert degrees(turn(made, "LeftArm") * turn(SOURCE, "LeftArm").inv()).max() < 1e-6
    assert degrees_apart(made, SOURCE, "LeftArm", "LeftForeArm") == pytest.approx(45)
    assert degrees(turn(made, "LeftLeg") * turn(SOURCE, "LeftLeg").inv()).max() < 1e-6  # and does not lock


def test_an_elbow_bound_with_a_roll_still_bends_about_its_own_hinge():
    made = retarget(SOURCE, rebound(A_POSE, LeftArm=(70, 0, -45))).take
    elbow = Rotation.from_quat(made.rotations[:, made.skeleton.index("LeftForeArm")].copy()).as_rotvec(degrees=True)
    assert np.abs(elbow[:, [0, 2]]).max() < 0.01
    assert (elbow[:, 1].min(), elbow[:, 1].max()) == pytest.approx((-60, -20), abs=0.2)


@pytest.mark.parametrize(
    ("target", "bone"),
    [
        (with_offsets(character(), LeftLeg=(8, -43, 0), LeftFoot=(-8, -42, 0)), "LeftFoot"),
        (rebound(character(), LeftForeArm=(0, 0, -20)), "LeftHand"),
    ],
    ids=["bow leg", "carrying angle"],
)
def test_a_sideways_bend_in_the_bind_pose_is_not_taken_for_the_hinge(target, bone):
    made = retarget(SOURCE, target, lock=False).take
    own, wanted = (Rotation.from_quat(take.rotations[:, take.skeleton.index(bone)].copy()) for take in (made, SOURCE))
    assert np.degrees((own.inv() * wanted).magnitude()).max() < 12  # the shin leans by 11


@pytest.mark.parametrize(("source_joints", "target_joints"), [(3, 5), (5, 2), (1, 4)])
def test_spines_of_different_lengths_share_the_bend(source_joints, target_joints):
    def back(count):
        return ["Spine", *(f"Spine{index}" for index in range(1, count))]

    source = performing(character(spine=source_joints), figures.stand(5))
    source = turning(source, **dict.fromkeys(back(source_joints), (45 / source_joints, 0, 0)))
    made = retarget(source, character(spine=target_joints), lock=False).take
    leans = [degrees(turn(made, joint))[0] for joint in back(target_joints)]
    assert leans[-1] == pytest.approx(45)
    assert np.diff([0, *leans]) == pytest.approx(45 / target_joints, abs=0.5)


def test_a_socket_keeps_its_rest_and_a_prop_slides():
    weapon = ("Weapon", "RightHand", (-8, -2, 0))
    source = performance(with_joints(character(), weapon))[0]
    translations = source.translations.copy()
    translations[:, -1, 2] = np.linspace(0, 20, source.frames)
    target = rebound(with_joints(character(arm=20), weapon, ("Socket", "RightHand", (-5, 0, 0))), Socket=(0, 30, 0))
    made = retarget(replace(source, translations=translations), figures.with_random_axes(target)).take
    in_hand = turn(made, "RightHand").inv().apply(place(made, "Weapon") - place(made, "RightHand"))
    assert in_hand == pytest.approx(translations[:, -1])
    assert (made.rotations[:, -1] == made.skeleton.rest.rotations[-1]).all()


def test_a_limb_that_the_source_lacks_keeps_its_rest_with_a_warning():
    source = performance(without(character(), "Shoulder", "Arm", "Hand"))[0]
    result = retarget(source, A_POSE)
    arm = A_POSE.skeleton.index("LeftArm")
    assert (result.take.rotations[:, arm] == A_POSE.rotations[0, arm]).all()
    assert codes(result).count("missing-limb") == 2
    assert codes(retarget(SOURCE, source)).count("unused-limb") == 2


def test_a_collapsed_rest_pose_gives_way_to_a_t_pose_frame_or_to_the_motion():
    tangled = figures.with_random_axes(SOURCE)
    rest, zero = tangled.skeleton.rest, Pose(character().rotations[0], tangled.skeleton.rest.translations)
    tangled = replace(tangled, skeleton=replace(tangled.skeleton, rest=zero, rest_source="zero rotation"))
    led = replace(
        tangled,
        rotations=np.concatenate([rest.rotations[None], tangled.rotations]),
        translations=np.concatenate([rest.translations[None], tangled.translations]),
    )
    with_frame, without_frame = retarget(led, SHORT), retarget(tangled, SHORT, keep="feet")
    assert with_frame.report.facts["source_stance"] == "T-pose frame"
    assert degrees(turn(with_frame.take, "Spine4")[1:] * turn(SOURCE, "Spine1").inv()).max() < 0.01
    assert without_frame.report.facts["source_stance"] == "motion"
    assert "stance-from-motion" in codes(without_frame)
    assert max(degrees_apart(without_frame.take, SOURCE, *bone) for bone in ARM_BONES) < 0.01
    assert degrees(turn(without_frame.take, "Spine4") * turn(SOURCE, "Spine1").inv()).max() < 8


def test_a_clip_without_a_bind_pose_borrows_that_of_its_own_character():
    clip = replace(SOURCE, skeleton=replace(SOURCE.skeleton, rest=SOURCE.pose(12), rest_source="default pose"))
    result = retarget(clip, character(arm=28.5), lock=False)
    assert result.report.facts["source_stance"] == "target"
    assert degrees(turn(result.take, "Head") * turn(SOURCE, "Head").inv()).max() < 1e-6
    assert retarget(clip, SHORT).report.facts["source_stance"] == "motion"


def test_rotations_stay_in_one_hemisphere_whatever_signs_the_source_has():
    spinning = turning(SOURCE, Hips=np.outer(np.linspace(0, 720, SOURCE.frames), [0, 1, 0]))
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (*spinning.rotations.shape[:2], 1))
    made = retarget(replace(spinning, rotations=spinning.rotations * signs), SHORT).take
    assert (made.rotations[1:] * made.rotations[:-1]).sum(axis=-1).min() > 0.9


def test_a_single_frame_is_a_pose():
    assert (
        degrees_apart(
            retarget(SOURCE.pick(slice(7, 8)), A_POSE, keep="feet").take, SOURCE.pick(slice(7, 8)), *ARM_BONES[0]
        )
        < 0.01
    )


def test_a_joint_that_cannot_be_written_back_is_refused_by_name():
    fixed = {SHORT.skeleton.index("LeftArm"): "it has a scale that is not uniform"}
    with pytest.raises(TakeError, match="LeftArm would have to change"):
        retarget(SOURCE, replace(SHORT, skeleton=replace(SHORT.skeleton, fixed=fixed)))


@pytest.mark.parametrize("arguments", [(), ("rig.fbx",)])
def test_the_target_must_be_a_take(arguments):
    with pytest.raises(OptionError, match="must be a take"):
        retarget(SOURCE, *arguments)


def test_a_source_under_a_small_scale_travels_metres(shared):
    """The soldier is in centimetres under a node that scales it by 0.01, and the avatar is in metres."""
    soldier = takeforge_maya.load(shared / "takes/gltf/threejs_soldier.glb", take="Walk")
    result = retarget(soldier, takeforge_maya.load(shared / "takes/gltf/vrm0_cryptovoxels.vrm"))
    assert result.report.facts["hip_scale"] == pytest.approx(70 / 101, abs=0.02), "hips over the skins' soles"
    assert 80 < result.report.after.depicted_speed_cm_s < 160


@pytest.mark.parametrize(
    "name", ["bvh/mia_stand_to_sit.bvh", "bvh/bandai_walk_normal.bvh", "fbx/ue4_mannequin_walk_inplace.fbx"]
)
def test_real_takes_come_back_from_their_own_skeletons(shared, name):
    take = takeforge_maya.load(shared / "takes" / name)
    made = retarget(take, figures.with_random_axes(take.pick(slice(3))), lock=False).take
    assert np.abs(figures.world(made)[0] - figures.world(take)[0]).max() < 0.01
