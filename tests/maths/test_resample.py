import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import CubicHermiteSpline

from takeforge_maya.maths.resample import cubic


@given(st.integers(2, 40), st.integers(0, 1000))
def test_it_is_the_hermite_curve_with_central_differences(frames, seed):
    random = np.random.default_rng(seed)
    values, at = random.normal(size=(frames, 2, 3)), np.append(random.uniform(0, frames - 1, 30), np.arange(frames))
    reference = CubicHermiteSpline(np.arange(frames), values, np.gradient(values, axis=0))
    np.testing.assert_allclose(cubic(values, at), reference(at), atol=1e-12)
