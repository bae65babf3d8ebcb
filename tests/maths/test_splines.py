import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import CubicHermiteSpline

from takeforge_maya.maths.splines import Spline

SHAPE = st.floats(-1, 1)


def keys(seed, *shape):
    random = np.random.default_rng(seed)
    return np.cumsum(random.uniform(0.1, 2.0, 6)), random.normal(size=(6, *shape))


@given(seed=st.integers(0, 1000))
def test_with_no_tension_continuity_or_bias_it_is_catmull_rom(seed):
    times, values = keys(seed, 3)
    padded_times, padded = np.pad(times, 1, "edge"), np.pad(values, ((1, 1), (0, 0)), "edge")
    rates = (padded[2:] - padded[:-2]) / (padded_times[2:] - padded_times[:-2])[:, None]
    at = np.linspace(times[0], times[-1], 50)
    np.testing.assert_allclose(
        Spline.through(times, values).at(at), CubicHermiteSpline(times, values, rates)(at), atol=1e-9
    )


@given(seed=st.integers(0, 1000), tension=SHAPE, continuity=SHAPE, bias=SHAPE)
def test_it_passes_its_keys_with_kochanek_and_bartels_tangents(seed, tension, continuity, bias):
    times, values = keys(seed, 2)
    spline = Spline.through(times, values, tension, continuity, bias)
    np.testing.assert_allclose(spline.at(times), values, atol=1e-12)
    back, forward = (1 + bias) * (values[2] - values[1]), (1 - bias) * (values[3] - values[2])
    scale = (1 - tension) / 2 / ((times[3] - times[1]) / 2)
    before, key, after = spline.at(times[2] + np.array([-1e-7, 0, 1e-7]))
    np.testing.assert_allclose(
        (key - before) / 1e-7, scale * ((1 - continuity) * back + (1 + continuity) * forward), atol=1e-3
    )
    np.testing.assert_allclose(
        (after - key) / 1e-7, scale * ((1 + continuity) * back + (1 - continuity) * forward), atol=1e-3
    )


def test_each_time_can_be_on_another_curve_and_the_ends_hold():
    times, values = keys(0, 4, 3)
    at, curves = np.array([-5.0, times[2] + 0.05, 99.0]), np.array([3, 1, 0])
    expected = [values[0, 3], Spline.through(times, values[:, 1]).at(at)[1], values[-1, 0]]
    np.testing.assert_allclose(Spline.through(times, values).at(at, curves), expected)
