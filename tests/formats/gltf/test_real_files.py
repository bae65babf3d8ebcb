import numpy as np
import pytest

from takeforge_maya import check_take, foot_lock, load, save


@pytest.mark.parametrize(
    ("name", "clip"),
    [("threejs_soldier.glb", "Walk"), ("cesium_man_walk.gltf", None), ("quaternius_robot.glb", "Robot_Walking")],
)
def test_a_locked_walk_is_still_locked_when_read_again(shared, tmp_path, name, clip):
    result = foot_lock(load(shared / "takes" / "gltf" / name, take=clip))
    save(result.take, tmp_path / name)
    again = load(tmp_path / name, take=clip)
    np.testing.assert_allclose(again.world()[0], result.take.world()[0], atol=1e-3)
    assert check_take(again).report.before.slide_cm_s < result.report.before.slide_cm_s / 2
