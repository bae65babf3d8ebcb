import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import CubicHermiteSpline

from takeforge_maya.maths.cubic_keys import KeyGoal, extremes, fit_cubic_keys, samples_of


def fitted(values, tolerance, keyed=(), held=None):
    samples = samples_of(values)
    required = np.isin(np.arange(len(values)), keyed)
    return fit_cubic_keys(
        KeyGoal(
            samples, lambda fit: np.abs(fit - samples).max(axis=1) / tolerance, np.ones(len(samples)), required, held
        )
    )


def played(keys, times):
    """By SciPy, a span at a time."""
    spans = (np.searchsorted(keys.frames, times, side="right") - 1).clip(0, len(keys.frames) - 2)
    return np.array(
        [
            CubicHermiteSpline(keys.frames[i : i + 2], keys.values[i : i + 2], [keys.leaving[i], keys.arriving[i + 1]])(
                t
            )
            for i, t in zip(spans, times, strict=True)
        ]
    )


@given(st.integers(0, 10_000), st.integers(2, 60), st.sampled_from([1e-4, 0.1, 2.0]), st.sampled_from([0.0, 0.3, 30.0]))
def test_any_channels_are_met_within_the_tolerance_and_at_both_ends(seed, frames, tolerance, noise):
    random = np.random.default_rng(seed)
    values = random.normal(size=(frames, 3)).cumsum(axis=0) + noise * random.normal(size=(frames, 3))
    keys = fitted(values, tolerance, keyed=[frames // 2])
    assert np.abs(played(keys, np.arange(3 * frames - 2) / 3) - samples_of(values)).max() <= tolerance + 1e-9
    assert {0, frames // 2, frames - 1} <= set(keys.frames)
    np.testing.assert_array_equal(keys.values[[0, -1]], values[[0, -1]])


def test_a_sine_needs_about_two_smooth_keys_a_period():
    keys = fitted(10 * np.sin(np.arange(301) * 2 * np.pi / 30)[:, None], 0.5)
    assert len(keys.frames) <= 27
    np.testing.assert_array_equal(keys.arriving, keys.leaving)


def test_a_flat_stretch_costs_two_keys():
    values = np.r_[np.linspace(-3, 0, 10) ** 2, np.zeros(20), np.linspace(0, 3, 10) ** 2][:, None]
    keys = fitted(values, 0.05, keyed=[15], held=np.diff(values[:, 0]) == 0)
    assert [frame for frame in keys.frames if 9 <= frame <= 30] == [9, 30]
    assert not played(keys, np.linspace(9, 30, 50)).any()


def test_extremes_are_those_of_the_liveliest_channel_and_not_its_noise():
    time = np.arange(100)
    lively = 10 * np.cos(time * np.pi / 25) + 0.001 * (-1) ** time
    channels = np.c_[3 * np.sin(time), lively, 50 * time]
    assert np.flatnonzero(extremes(channels, 8.0)).tolist() == [25, 50, 75]
