import numpy as np
import pytest

from takeforge_maya import retarget, root_motion
from tests import figures
from tests.characters import character, performance, performing, place, turn, turning, with_joint_above, with_joints

SOURCE, _ = performance()
STAND = performing(character(), figures.stand(5))
PLAIN = character(thigh=36, arm=24)


def game_rig():
    return with_joints(
        with_joint_above(PLAIN, "Hips", "root", 0.0),
        ("ik_foot_root", "root", (0, 0, 0)),
        ("ik_foot_l", "ik_foot_root", (9, 8, 0)),
        ("ik_hand_gun", "root", (-67, 138, 0)),
        ("ik_hand_l", "ik_hand_gun", (134, 0, 0)),
    )


def roll(take, joint):
    """In degrees about X, along which the left arm lies."""
    return turn(take, joint).as_rotvec(degrees=True)[0, 0]


@pytest.mark.parametrize("rolled", ["LeftForeArm", "LeftHand"])
@pytest.mark.parametrize("in_chain", [True, False])
def test_twist_joints_share_the_roll_of_a_forearm(rolled, in_chain):
    if in_chain:
        target = with_joint_above(with_joint_above(PLAIN, "LeftHand", "a", 1 / 3), "LeftHand", "b", 1 / 2)
        names = ["a", "b"]
    else:
        names = ["LeftForeArmTwist1", "LeftForeArmTwist2"]
        twists = [(names[0], "LeftForeArm", (26 / 3, 0, 0)), (names[1], names[0], (26 / 3, 0, 0))]
        target = with_joints(PLAIN, *twists)
    made = retarget(turning(STAND, **{rolled: (90, 0, 0)}), figures.with_random_axes(target)).take
    assert [roll(made, joint) for joint in ("LeftForeArm", *names, "LeftHand")] == pytest.approx(
        [0, 30, 60, 90], abs=1e-6
    )


def test_a_twist_joint_at_the_shoulder_takes_back_the_arms_roll():
    target = with_joints(PLAIN, ("LeftArmTwist", "LeftArm", (6, 0, 0)))
    made = retarget(turning(STAND, LeftArm=(80, 0, 0)), target).take
    assert [roll(made, joint) for joint in ("LeftArmTwist", "LeftArm", "LeftHand")] == pytest.approx([20, 80, 80])


def test_twist_joints_within_the_limbs_move_nothing():
    target = PLAIN
    for joint in ("LeftLeg", "RightLeg", "LeftFoot", "RightFoot", "LeftForeArm", "LeftHand"):
        target = with_joint_above(target, joint, f"{joint}AboveRoll", 0.5)
    made, plain = retarget(SOURCE, figures.with_random_axes(target)).take, retarget(SOURCE, PLAIN).take
    for joint in ("LeftLeg", "LeftToeBase", "LeftForeArm", "LeftHandIndex3"):
        assert place(made, joint) == pytest.approx(place(plain, joint), abs=1e-6)


def test_ik_helpers_follow_their_limbs():
    made = retarget(SOURCE, figures.with_random_axes(game_rig())).take
    for helper, limb in (("ik_foot_l", "LeftFoot"), ("ik_hand_l", "LeftHand"), ("ik_hand_gun", "RightHand")):
        assert place(made, helper) == pytest.approx(place(made, limb))
        assert (turn(made, helper) * turn(made, limb).inv()).magnitude().max() < 1e-6


def test_a_floor_root_travels_on_the_floor_without_the_sway():
    target = figures.with_random_axes(game_rig())
    made, still = retarget(SOURCE, target).take, retarget(SOURCE, target, root_motion=False).take
    root, hips = place(made, "root"), place(made, "Hips")
    assert np.ptp(hips[:, 0]) > 1.5
    assert np.abs(root[:, :2]).max() < 0.1
    assert root[:, 2] == pytest.approx(hips[:, 2], abs=0.2)
    assert turn(made, "root").magnitude().max() < 1e-6
    assert not place(still, "root").any()
    assert place(still, "LeftToeBase") == pytest.approx(place(made, "LeftToeBase"))


def test_a_sources_own_root_motion_is_carried_over_to_scale():
    source = root_motion(SOURCE, mode="extract", keep_sway=False).take
    assert np.ptp(place(source, "root")[:, 0]) > 1.5
    assert place(retarget(source, game_rig()).take, "root") == pytest.approx(place(source, "root") * 86 / 93)
