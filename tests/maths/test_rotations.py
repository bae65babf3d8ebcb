import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from takeforge_maya.maths import euler, kinematics, quaternions
from tests import figures

seeds, orders = st.integers(0, 10**6), st.sampled_from(euler.ORDERS)


def apart(quats, rotations):
    return (Rotation.from_quat(quats) * rotations.inv()).magnitude().max()


@given(seeds)
def test_quaternion_algebra_agrees_with_scipy(seed):
    a, b = Rotation.random(9, random_state=seed), Rotation.random(9, random_state=seed + 1)
    p, q, vectors = a.as_quat(), b.as_quat(), b.as_rotvec()
    assert apart(quaternions.multiply(p, q), a * b) < 1e-12
    assert apart(quaternions.multiply(p[0], q), a[0] * b) < 1e-12
    assert apart(quaternions.from_rotvec(vectors), b) < 1e-12
    assert apart(quaternions.from_matrix(a.as_matrix()), a) < 1e-12
    assert apart(quaternions.slerp(p, q, 0.3), a * Rotation.from_rotvec(0.3 * (a.inv() * b).as_rotvec())) < 1e-12
    assert quaternions.rotate(p, vectors) == pytest.approx(a.apply(vectors))
    assert quaternions.to_rotvec(-q) == pytest.approx(vectors)
    assert quaternions.to_matrix(p) == pytest.approx(a.as_matrix())


@given(seeds, st.sampled_from([1.0, -1.0, 0.0]))
def test_between_turns_one_direction_into_another_even_if_opposed(seed, alike):
    start, other = Rotation.random(2, random_state=seed).apply([1.0, 0, 0])
    end = alike * start if alike else other
    assert quaternions.rotate(quaternions.between(start, 3 * end), start) == pytest.approx(end, abs=1e-7)


def test_rows_of_the_wrong_width_never_reach_a_kernel():
    with pytest.raises(ValueError, match="rows of"):
        quaternions.multiply(np.zeros((5, 3)), np.zeros((5, 4)))


@given(seeds, orders, st.sampled_from([None, np.pi / 2, -np.pi / 2]))
def test_euler_angles_go_both_ways_in_every_order_and_at_gimbal_lock(seed, order, middle):
    angles = np.random.default_rng(seed).uniform(-4, 4, (9, 3))
    axes = list(euler.axes_of(order))
    if middle:
        angles[:, axes[1]] = middle
    rotations = Rotation.from_euler(order, angles[:, axes])
    assert apart(euler.to_quaternions(angles, order), rotations) < 1e-12
    assert apart(euler.to_quaternions(euler.from_quaternions(rotations.as_quat(), order), order), rotations) < 1e-8


@given(orders)
def test_euler_curves_run_on_past_half_turns(order):
    curves = np.outer(np.linspace(0, 1, 200), [9.0, 7.0, -8.0]) + 6.5
    assert euler.from_quaternions(euler.to_quaternions(curves, order), order, curves[0]) == pytest.approx(
        curves, abs=1e-7
    )


def test_patching_keeps_untouched_frames_and_joins_them():
    original = np.tile([4.0, 2.0, -7.0], (9, 1))
    wanted = original.copy()
    wanted[3:6] += 0.1
    patched = euler.patch(original, euler.to_quaternions(wanted, "zxy"), "zxy")
    assert patched == pytest.approx(wanted)
    assert np.array_equal(patched[6:], original[6:])


@given(seeds)
def test_forward_kinematics_agrees_with_the_plain_version(seed):
    take = figures.with_random_axes(figures.walk(seconds=0.2)[0], seed)
    positions, rotations = figures.world(take)
    assert take.world()[0] == pytest.approx(positions)
    assert apart(take.world([16, 3])[1][:, 0], rotations[16]) < 1e-12


def test_a_joint_that_does_not_exist_never_reaches_the_kernel():
    with pytest.raises(IndexError):
        kinematics.forward([-1], np.zeros((2, 1, 4)), np.zeros((2, 1, 3)), [1])
