"""Pin takes the selected control and the highlighted range."""

import numpy as np
import pytest

from tests.host import shots
from tests.host.scenes import build, positions, run, slider, snapshot
from tests.standin.fixtures import only_stand_in
from tests.standin.graph import scene


@only_stand_in
def test_it_holds_the_selected_joint_in_the_highlighted_range_where_it_is_at_a_scene_frame(maya):
    build(slider(1.2), start=5)
    was = positions(["LeftFoot"], range(5, 41))[:, 0]
    maya.select("LeftFoot")
    scene.interactive, scene.highlighted = True, (11, 17)
    run("takeForgePin", atFrame=13)
    now = positions(["LeftFoot"], range(5, 41))[:, 0]
    assert abs(now[6:12] - was[8]).max() < 0.05 < np.ptp(was[6:12], axis=0).max() / 10
    assert now[25:] == pytest.approx(was[25:], abs=1e-4)


@pytest.mark.parametrize("name", ["advanced_skeleton", "red9_metarig.ma"])
def test_it_holds_the_limb_of_the_selected_control(maya, request, name):
    rig = shots.open_rig(name, request)
    shots.walk(rig)
    was = positions(rig.ankles, range(4, 10))
    maya.select(rig.feet[0])
    report = run("takeForgePin", range=(4, 9))
    now = positions(rig.ankles, range(4, 10))
    assert report["facts"]["limb"] == "left_foot"
    assert np.ptp(now[:, 0], axis=0).max() < 0.1 * np.ptp(was[:, 0], axis=0).max()
    assert now[:, 1] == pytest.approx(was[:, 1], abs=0.01)


def test_a_selection_that_is_no_limb_is_refused(maya):
    build(slider(1.2))
    maya.select("Hips")
    before = snapshot()
    with pytest.raises(RuntimeError, match="no arm or leg"):
        run("takeForgePin")
    assert snapshot() == before
