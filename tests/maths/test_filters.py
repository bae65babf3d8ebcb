import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from takeforge_maya.maths import filters
from takeforge_maya.maths.runs import Runs

seeds = st.integers(0, 10**6)


@given(seeds, st.integers(1, 30), st.integers(1, 4))
def test_the_banded_fit_is_the_dense_least_squares_solution(seed, frames, width):
    random = np.random.default_rng(seed)
    values, steps = random.normal(size=(frames, width)), random.normal(size=(frames - 1, width))
    weights, step_weights, stiffness = (
        random.uniform(0.01, 2, frames),
        random.uniform(0, 9, frames - 1),
        random.uniform(0, 9),
    )
    first, second = (np.diff(np.eye(frames), order, axis=0) for order in (1, 2))
    normal = np.diag(weights) + first.T @ (step_weights[:, None] * first) + stiffness * second.T @ second
    expected = np.linalg.solve(normal, weights[:, None] * values + first.T @ (step_weights[:, None] * steps))
    assert filters.fit_curve(
        values, weights, steps=steps, step_weights=step_weights, stiffness=stiffness
    ) == pytest.approx(expected)


@given(seeds, st.integers(1, 700), st.floats(0.3, 12))
def test_the_blur_agrees_with_scipy(seed, frames, sigma):
    values = np.random.default_rng(seed).normal(size=(frames, 3))
    expected = ndimage.gaussian_filter1d(values, sigma, axis=0, mode="nearest", radius=math.ceil(3 * sigma))
    assert np.allclose(filters.gaussian(values, sigma), expected)


@given(seeds, st.integers(1, 40), st.integers(0, 50))
def test_running_max_and_lower_envelope_agree_with_their_definitions(seed, frames, reach):
    values = np.random.default_rng(seed).normal(size=frames)
    apart = np.abs(np.arange(frames) - np.arange(frames)[:, None])
    assert np.array_equal(filters.running_max(values, reach), np.where(apart <= reach, values, -np.inf).max(axis=1))
    assert np.array_equal(filters.widened(values > 1, reach), ((apart <= reach) & (values > 1)).any(axis=1))
    assert filters.lower_envelope(values, 0.2) == pytest.approx((values + 0.2 * apart).min(axis=1))


@given(st.lists(st.booleans(), min_size=1, max_size=30))
def test_runs_reduce_and_spread_like_slices(mask):
    values, runs = np.sin(np.arange(len(mask))), Runs.of(np.array(mask))
    assert runs.spread(np.ones(len(runs.starts), bool)).tolist() == mask
    assert runs.max(values).tolist() == [
        values[start:stop].max() for start, stop in zip(runs.starts, runs.stops, strict=True)
    ]
