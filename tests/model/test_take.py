from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from takeforge_maya.errors import TakeError
from takeforge_maya.maths.arrays import copied
from takeforge_maya.model.skeleton import Pose, Skeleton
from takeforge_maya.model.take import Take


def random_take(seed, frames, joints=6):
    random = np.random.default_rng(seed)
    rotations = Rotation.random(frames * joints, random_state=seed).as_quat().reshape(frames, joints, 4)
    translations = random.normal(size=(frames, joints, 3))
    parents = [int(random.integers(-1, joint)) for joint in range(joints)]
    skeleton = Skeleton([f"j{joint}" for joint in range(joints)], parents, Pose(rotations[0], translations[0]))
    return Take(skeleton, 30.0, rotations, translations)


def plain_world(take, joint):
    turn, position = Rotation.from_quat(take.rotations[:, joint].copy()), take.translations[:, joint].copy()
    if (parent := take.skeleton.parents[joint]) < 0:
        return position, turn
    origin, above = plain_world(take, parent)
    return origin + above.apply(position), above * turn


@given(st.integers(0, 10**6), st.integers(1, 100), st.lists(st.integers(0, 5), max_size=8))
def test_any_joints_in_any_order_even_twice_are_placed_as_by_plain_kinematics(seed, frames, joints):
    take = random_take(seed, frames)
    positions, rotations = take.world(joints)
    assert positions.shape == (frames, len(joints), 3)
    for slot, joint in enumerate(joints):
        position, turn = plain_world(take, joint)
        assert np.allclose(positions[:, slot], position)
        assert (Rotation.from_quat(rotations[:, slot]).inv() * turn).magnitude().max() < 1e-12


def test_turning_and_moving_change_only_their_joint_and_frames():
    take, turns = random_take(1, 10), Rotation.random(4, random_state=2)
    edited = take.turned({2: turns.as_quat()}, start=3).moved(1, np.array([0.0, 2.0, 0.0]))
    assert np.argwhere((edited.rotations != take.rotations).any(axis=2)).tolist() == [[3, 2], [4, 2], [5, 2], [6, 2]]
    expected = Rotation.from_quat(take.rotations[3:7, 2].copy()) * turns
    assert np.allclose(edited.rotations[3:7, 2], expected.as_quat())
    assert np.allclose((edited.translations - take.translations).sum(axis=(0, 1)), [0, 20, 0])


def test_no_way_of_editing_a_take_lets_in_what_is_not_a_number():
    take = random_take(1, 10)
    with pytest.raises(TakeError, match="j2 at frame 3 has a rotation that is not finite"):
        take.turned({2: np.full((1, 4), np.nan)}, start=3)
    with pytest.raises(TakeError, match="j1 is not finite at frame 0"):
        take.moved(1, np.array([0.0, np.inf, 0.0]))
    with pytest.raises(TakeError, match="j0 is not finite at frame 0"):
        replace(take, translations=take.translations * np.nan)


def test_a_large_copy_is_whole_and_starts_on_a_huge_page():
    values = np.arange(600_000.0).reshape(-1, 3)
    copy = copied(values)
    assert np.array_equal(copy, values)
    assert copy.ctypes.data % (2 << 20) == 0


@given(st.integers(0, 100), st.floats(0.6, 1.9))
def test_quaternions_off_length_give_the_same_pose(seed, size):
    take = random_take(seed, 3)
    rotations = take.rotations.copy()
    rotations[1:, ::2] *= size
    np.testing.assert_allclose(replace(take, rotations=rotations).world()[0], take.world()[0], atol=1e-4)
    pose = Pose(rotations[1], take.translations[1])
    np.testing.assert_allclose(take.skeleton.world(pose)[0], take.world()[0][1], atol=1e-4)
    unturned = take.turned({0: np.tile([0.0, 0.0, 0.0, size], (3, 1))})
    np.testing.assert_allclose(unturned.world()[0], take.world()[0], atol=1e-4)


@pytest.mark.parametrize("size", [0.0, 90.0, 1e200])
def test_numbers_that_are_no_rotation_are_refused_by_place(size):
    take = random_take(0, 3)
    rotations = take.rotations.copy()
    rotations[2, 4] *= size
    with pytest.raises(TakeError, match="joint j4 at frame 2 has a rotation of length"):
        replace(take, rotations=rotations)
    with pytest.raises(TakeError, match="Joint #4"):
        Pose(rotations[2], take.translations[2])
