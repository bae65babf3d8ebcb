"""The kernels' own sine and arctangent, seen through their callers."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from takeforge_maya.maths import euler
from takeforge_maya.solve.two_bone import Knee


@given(st.integers(0, 10**6), st.sampled_from([1e-9, 0.1, 7.0, 1e4]))
def test_sines_and_cosines_are_exact_but_for_the_angle_s_own_rounding(seed, size):
    angles = np.random.default_rng(seed).uniform(-size, size, 500)
    turns = euler.to_quaternions(np.outer(2 * angles, [1, 0, 0]), "xyz")
    assert np.abs(turns[:, 0] - np.sin(angles)).max() < 1.5e-15 * size
    assert np.abs(turns[:, 3] - np.cos(angles)).max() < 1.5e-15 * max(size, 1)


def test_arctangents_are_exact_in_every_octant():
    angles = np.linspace(-3.14, 3.14, 20_001)
    turns = np.outer(np.sin(angles / 2), [1, 0, 0, 0]) + np.outer(np.cos(angles / 2), [0, 0, 0, 1])
    assert np.abs(euler.from_quaternions(turns, "xyz", start=[-3.14, 0, 0])[:, 0] - angles).max() < 3e-15


def test_what_is_not_a_number_stays_so():
    knee = Knee(np.zeros(2), np.full(2, 2.0), np.full(2, 2.0))
    assert np.isnan(knee.angle_for(np.full(2, np.nan))).all()
    assert np.isnan(euler.to_quaternions(np.array([[np.inf, 0, 0], [np.nan, 0, 0]]), "xyz")).all()
