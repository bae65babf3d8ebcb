import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import takeforge_maya
from takeforge_maya.anatomy.humanoid import find_humanoid
from takeforge_maya.errors import RigError
from takeforge_maya.model.skeleton import Roles
from tests import figures
from tests.characters import (
    character,
    performance,
    rebound,
    renamed,
    with_joint_above,
    with_joints,
    with_offsets,
    without,
)

FIGURE = character(spine=3)
BONES = find_humanoid(FIGURE).bones
# What other rigs call the joints that Mixamo calls Shoulder, Arm, ForeArm, Hand, UpLeg, Leg, Foot and ToeBase.
CONVENTIONS = {
    "{part}_{s}": "clavicle upperarm lowerarm hand thigh calf foot ball",
    "Bip01 {S} {part}": "Clavicle UpperArm Forearm Hand Thigh Calf Foot Toe0",
    "{s}{part}": "Collar Shldr ForeArm Hand Thigh Shin Foot Toe",
    "{side}{part}": "Collar Shoulder Elbow Wrist Hip Knee Ankle Toe",
    "DEF-{part}.{S}": "shoulder upper_arm forearm hand thigh shin foot toe",
    "J_Bip_{S}_{part}": "Shoulder UpperArm LowerArm Hand UpperLeg LowerLeg Foot ToeBase",
}


def named(take, bones):
    return {role: take.skeleton.names[joint] for role, joint in bones.items()}


def swapped(name):
    return re.sub("Left|Right", lambda match: "Left" if match[0] == "Right" else "Right", name)


def test_every_role_of_a_mixamo_skeleton_is_found():
    found = named(FIGURE, BONES)
    assert len(found) == len(FIGURE.skeleton)
    assert [found[role] for role in ("hips", "spine", "chest", "upperChest", "neck", "head")] == [
        *("Hips", "Spine", "Spine1", "Spine2", "Neck", "Head")
    ]
    assert [
        found[f"right{role}"] for role in ("Shoulder", "UpperArm", "LowerLeg", "ThumbMetacarpal", "LittleDistal")
    ] == [*("RightShoulder", "RightArm", "RightLeg", "RightHandThumb1", "RightHandPinky3")]


@pytest.mark.parametrize(("pattern", "parts"), CONVENTIONS.items())
def test_other_conventions_give_the_same_roles(pattern, parts):
    mixamo = ("Shoulder", "Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot", "ToeBase")
    new = {
        side + old: pattern.format(part=part, side=side, S=side[0], s=side[0].lower())
        for side in figures.SIDES
        for old, part in zip(mixamo, parts.split(), strict=True)
    }
    assert find_humanoid(renamed(FIGURE, lambda name: new.get(name, name))).bones == BONES


@settings(max_examples=15)
@given(st.floats(25, 55), st.floats(22, 36), st.integers(1, 6), st.booleans(), st.floats(0, 80), st.integers(0, 999))
def test_shape_alone_gives_the_same_roles(thigh, arm, spine, fingers, droop, seed):
    figure = character(thigh=thigh, arm=arm, spine=spine, fingers=fingers)
    figure = figures.with_random_axes(rebound(figure, LeftArm=(0, 0, -droop), RightArm=(0, 0, droop)), seed)
    assert find_humanoid(renamed(figure, lambda _: "joint")).bones == find_humanoid(figure).bones


def nameless_roles(take):
    return named(take, find_humanoid(renamed(take, lambda _: "")).bones)


@pytest.mark.parametrize("moving", [False, True])
def test_a_nameless_clavicle_is_not_added_to_a_short_upper_arm(moving):
    figure = with_offsets(character(arm=17), LeftShoulder=(7, 15, 0), RightShoulder=(-7, 15, 0))
    roles = nameless_roles(performance(figure)[0] if moving else figure)
    assert (roles["leftShoulder"], roles["leftUpperArm"]) == ("LeftShoulder", "LeftArm")


def test_a_nameless_clavicle_that_starts_far_out_shows_by_the_bend_after_it():
    figure = with_offsets(character(arm=15), LeftShoulder=(12, 15, 0), RightShoulder=(-12, 15, 0))
    assert nameless_roles(performance(figure)[0])["leftUpperArm"] == "LeftArm"


def test_a_nameless_finger_that_starts_at_the_wrist_is_not_the_thumb():
    roles = nameless_roles(with_joint_above(FIGURE, "LeftHandPinky1", "palm", 0.1))
    assert (roles["leftThumbMetacarpal"], roles["leftLittleProximal"]) == ("LeftHandThumb1", "LeftHandPinky1")


def test_a_nameless_head_that_turns_is_not_the_marker_of_its_top():
    figure = with_joint_above(FIGURE, "Head", "Neck1", 0.4)
    assert nameless_roles(performance(figure)[0])["head"] == "Head"


def test_metacarpals_twist_joints_and_ends_get_no_role():
    figure = with_joint_above(with_joint_above(FIGURE, "LeftHandIndex1", "LeftHandIndex0", 0.3), "LeftHand", "x", 0.5)
    figure = with_joints(figure, ("LeftHandRing4", "LeftHandRing3", (2, 0, 0)), ("HeadTop_End", "Head", (0, 20, 0)))
    assert named(figure, find_humanoid(figure).bones) == named(FIGURE, BONES)


def test_a_limb_without_a_hand_is_no_arm():
    assert not any("Arm" in role for role in find_humanoid(without(FIGURE, "Hand")).bones)


def test_a_files_own_map_is_believed():
    declared = {role: joint for role, joint in BONES.items() if "Thumb" not in role}
    figure = replace(FIGURE, skeleton=replace(FIGURE.skeleton, roles=Roles(humanoid=declared)))
    assert find_humanoid(figure).bones == declared


@pytest.mark.parametrize("limbs", ["Shoulder|Arm|Hand", "Leg|Foot|Toe", "."])
def test_sides_go_by_shape_when_the_names_have_them_wrong(limbs):
    figure = find_humanoid(renamed(FIGURE, lambda name: swapped(name) if re.search(limbs, name) else name))
    assert figure.bones == BONES
    assert [note.code for note in figure.notes] == ["sides-swapped"]


def test_two_pairs_of_nameless_arms_are_doubtful():
    more = [
        joint
        for side, x in figures.SIDES.items()
        for joint in (
            (f"{side}a", "Spine", (15 * x, 0, 0)),
            (f"{side}b", f"{side}a", (20 * x, 0, 0)),
            (f"{side}c", f"{side}b", (18 * x, 0, 0)),
        )
    ]
    figure = performance(with_joints(character(fingers=False), *more))[0]
    with pytest.raises(RigError, match=r"several pairs of limbs could be the arms.*--map"):
        find_humanoid(renamed(figure, lambda _: ""))


def test_a_figure_on_all_fours_is_refused():
    with pytest.raises(RigError):
        find_humanoid(rebound(FIGURE, Spine=(85, 0, 0)))


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("bvh/cmu_12_01_walk.bvh", "Hips LowerBack Neck Head LeftShoulder LeftArm LeftForeArm LeftHand"),
        (
            "bvh/smpl_momask_floating_dance.bvh",
            "Pelvis Spine1 Neck Head Left_collar Left_shoulder Left_elbow Left_wrist",
        ),
        ("fbx/ozz_pab_multitake_walk_jog_run.fbx", "Hips Spine1 Neck Head LeftShoulder LeftArm LeftForeArm Lefthand"),
        ("fbx/ue4_mannequin_walk_inplace.fbx", "pelvis spine_01 neck_01 head clavicle_l upperarm_l lowerarm_l hand_l"),
    ],
)
def test_real_rigs_are_mapped(shared, file, expected):
    take = takeforge_maya.load(shared / "takes" / file)
    found = named(take, find_humanoid(take).bones)
    roles = ("hips", "spine", "neck", "head", "leftShoulder", "leftUpperArm", "leftLowerArm", "leftHand")
    assert [found[role] for role in roles] == expected.split()
