import numpy as np
import pytest

from takeforge_maya import generate_gait
from tests import creatures
from tests.characters import turn


@pytest.mark.parametrize("side", [1, -1, 0])
def test_a_quadrupeds_back_and_head_bend_into_a_curve(side):
    angles = np.linspace(0, 3, 13)
    points = np.c_[150 * side * (1 - np.cos(angles)), 0 * angles, 150 * (np.sin(angles) if side else angles)]
    take = generate_gait(creatures.quadruped(), "walk", path={"version": 1, "points": points.tolist()}).take
    back, neck = (
        np.degrees((turn(take, behind).inv() * turn(take, ahead)).as_rotvec()[take.frames // 2, 1])
        for behind, ahead in (("pelvis", "chest"), ("chest", "head"))
    )
    if side:
        assert 8 < side * back < 24
        assert side * neck > 2
    else:
        assert (back, neck) == pytest.approx((0, 0), abs=0.1)
