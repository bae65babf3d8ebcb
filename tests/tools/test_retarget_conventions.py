"""The rigs of the common character tools, as targets and as sources, with no options."""

import numpy as np
import pytest

from takeforge_maya import retarget
from takeforge_maya.anatomy.humanoid import find_humanoid
from tests import figures
from tests.characters import character, performance, performing, place, rebound, renamed, turn, turning
from tests.conventions import LAYOUTS, conventional

SOURCE, _ = performance()
PLACES = {
    "head": "head",
    "neck": "neck",
    "leftShoulder": "clavicle",
    "leftUpperArm": "arm",
    "leftLowerArm": "elbow",
    "leftHand": "wrist",
    "leftThumbMetacarpal": "f01",
    "leftIndexProximal": "f11",
    "rightLittleDistal": "f43",
    "rightUpperLeg": "thigh",
    "rightLowerLeg": "knee",
    "rightFoot": "ankle",
    "rightToes": "ball",
}


def names_of(take):
    return {role: take.skeleton.names[joint] for role, joint in find_humanoid(take).bones.items()}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_role_is_found(layout):
    take, places = conventional(layout)
    names = names_of(take)
    assert {role: places[names[role]] for role in PLACES} == PLACES


def test_a_nameless_head_is_not_the_root_of_its_face():
    take, _ = conventional("metahuman")
    nameless = renamed(take, lambda name: f"j{take.skeleton.index(name)}")
    assert find_humanoid(nameless).bones["head"] == take.skeleton.index("head")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_walk_goes_onto_an_a_pose_that_faces_aside_and_comes_back(layout):
    take, _ = conventional(layout)
    names = names_of(take)
    turns = {take.skeleton.names[0]: (0, 90, 0), names["leftUpperArm"]: (0, 0, -45), names["rightUpperArm"]: (0, 0, 45)}
    there = retarget(SOURCE, figures.with_random_axes(rebound(take, **turns)), lock=False)
    back = retarget(there.take, character(), lock=False).take
    assert not there.report.warnings
    for joint in ("LeftToeBase", "RightLeg", "LeftHand", "RightHandIndex3", "Head"):
        assert np.abs(place(back, joint) - place(SOURCE, joint)).max() < 1.5


def test_a_bipeds_twist_joints_follow_the_bones_that_they_hang_beside():
    target = figures.with_random_axes(conventional("biped")[0])
    made = retarget(SOURCE, target).take
    for twist, start, end in (("LUpArmTwist1", "L UpperArm", "L Forearm"), ("L ForeTwist1", "L Forearm", "L Hand")):
        middle = (place(made, f"Bip01 {start}") + place(made, f"Bip01 {end}")) / 2
        assert place(made, f"Bip01 {twist}") == pytest.approx(middle)
    made = retarget(turning(performing(character(), figures.stand(5)), LeftHand=(80, 0, 0)), target).take
    rolls = [np.degrees(turn(made, f"Bip01 L {joint}").magnitude()[0]) for joint in ("ForeTwist", "ForeTwist1")]
    assert rolls == pytest.approx([0, 40], abs=3)
