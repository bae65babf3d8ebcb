import numpy as np
import pytest

from takeforge_maya import check_take, foot_lock, load, save
from takeforge_maya.errors import RigError


@pytest.mark.parametrize(("name", "clip"), [("threejs_soldier.glb", "Walk"), ("cesium_man_walk.gltf", None)])
def test_a_locked_walk_is_still_locked_when_read_again(shared, tmp_path, name, clip):
    result = foot_lock(load(shared / "takes" / "gltf" / name, take=clip))
    save(result.take, tmp_path / name)
    again = load(tmp_path / name, take=clip)
    np.testing.assert_allclose(again.world()[0], result.take.world()[0], atol=1e-3)
    assert check_take(again).report.before.slide_cm_s < result.report.before.slide_cm_s / 2


def test_feet_that_are_not_under_their_shins_are_refused(shared):
    with pytest.raises(RigError, match="not under the shins"):
        foot_lock(load(shared / "takes" / "gltf" / "quaternius_robot.glb"))
