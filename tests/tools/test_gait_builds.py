"""Legs and bodies of other builds than a person's or a dog's."""

import numpy as np
import pytest

from takeforge_maya import generate_gait
from tests import creatures, figures
from tests.characters import character, place, turn, with_joints
from tests.tools.test_gait import assert_sound


def bends(take, leg, joints):
    """(frames, joints): in degrees, seen from the side. Positive swings the lower bone forwards, as a hock does."""
    bones = np.diff([place(take, f"{leg}_{link}") for link in range(joints + 2)], axis=0)
    return np.diff(np.degrees(np.unwrap(np.arctan2(bones[..., 2], -bones[..., 1]))), axis=0).T


@pytest.mark.parametrize("gait", ["walk", "run"])
def test_a_hock_given_as_the_ankle_never_inverts_and_folds_with_the_knee(gait):
    result = generate_gait(creatures.ostrich(), gait, fps=60)
    assert_sound(result)
    knee, hock = bends(result.take, "left", 2).T
    assert hock.min() > 15 and knee.max() < -15
    assert np.ptp(hock) == pytest.approx(np.ptp(knee), rel=0.2)


def test_joint_axes_do_not_change_how_a_hock_moves():
    plain, turned = creatures.ostrich(), figures.with_random_axes(creatures.ostrich())
    assert place(generate_gait(turned).take, "left_2") == pytest.approx(place(generate_gait(plain).take, "left_2"))


def test_a_high_heel_is_no_hock():
    rig = generate_gait(character(foot=(17, 9))).report.after.motion.character
    assert [len(leg.chain) for leg in rig.legs] == [3, 3]


@pytest.mark.parametrize("gait", ["walk", "trot", "gallop"])
def test_a_horses_front_knee_bears_weight_straight_and_folds_back_in_the_swing(gait):
    result = generate_gait(creatures.horse(), gait, fps=60)
    _, knee, fetlock = bends(result.take, "front_left", 3).T
    middles = [(c.start + c.stop) // 2 for c in result.report.after.motion.contacts if c.limb == "front_left"]
    assert knee.max() < 1e-6 and knee.min() < -40
    assert knee[middles[1:-1]].min() > -5
    assert -1e-6 < fetlock.min() < fetlock.max() < 50


def test_a_bipeds_tail_trails_and_its_scabbard_does_not():
    tail = [("Tail1", "Hips", (0, 0, -10)), ("Tail2", "Tail1", (0, -5, -25)), ("Tail3", "Tail2", (0, -5, -25))]
    scabbard = [("Scabbard", "Hips", (15, 0, 0)), ("ScabbardEnd", "Scabbard", (0, -30, -50))]
    made = generate_gait(with_joints(character(fingers=False), *tail, *scabbard), "run").take
    swings = {name: np.ptp((turn(made, "Hips").inv() * turn(made, name)).magnitude()) for name in ("Tail2", "Scabbard")}
    assert swings["Tail2"] > 0.02 and swings["Scabbard"] < 1e-9
