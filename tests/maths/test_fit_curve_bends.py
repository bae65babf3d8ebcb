import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from takeforge_maya.maths.filters import fit_curve


@given(frames=st.integers(1, 30), seed=st.integers(0, 1000))
def test_bends_and_a_stiffness_per_frame_give_the_dense_least_squares_answer(frames, seed):
    random = np.random.default_rng(seed)
    values, bends = random.normal(size=(2, frames, 2))
    weights, stiffness = random.uniform(0.1, 5.0, (2, frames))
    rows = np.vstack([np.eye(frames), np.diff(np.eye(frames), 2, axis=0)])
    scales = np.sqrt(np.r_[weights, stiffness[1:-1]])[:, None]
    expected = np.linalg.lstsq(rows * scales, np.vstack([values, bends[1:-1]]) * scales, rcond=None)[0]
    np.testing.assert_allclose(fit_curve(values, weights, bends=bends, stiffness=stiffness), expected, atol=1e-9)
