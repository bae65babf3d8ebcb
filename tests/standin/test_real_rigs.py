"""Rigs that other people built, against the values that Maya saved in them."""

import numpy as np
import pytest

from tests.standin import fidelity
from tests.standin.fixtures import one_reading
from tests.standin.graph import scene

pytestmark = one_reading


@pytest.fixture
def opened(maya, shared):
    return lambda name: maya.file(str(shared / "maya-rigs" / name), open=True, force=True)


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("Ultimate_Walker_IK_v1.0.1.ma", {"translate": 12, "constraint": 53, "ik": 2, "utility input": 4}),
        ("nlol_unreal_rig.ma", {"translate": 26, "constraint": 169, "ik": 39, "utility input": 8}),
        ("red9_metarig.ma", {"constraint": 4, "ik": 10}),
        ("single_chain_rig.ma", {"ik": 6, "utility input": 2}),
    ],
)
def test_a_rig_evaluates_to_what_maya_saved(opened, name, counts):
    opened(name)
    found = fidelity.differences()
    for kind, count in counts.items():
        assert len(found[kind]) == count and found[kind][0].size < 0.02, found[kind][0]
    assert not scene.skipped and not scene.cache.cycles and not fidelity.held_plugs()


def test_the_single_chain_rig_stands_as_it_was_bound_once_its_left_foot_is_flat(maya, opened):
    """Its own nodes roll that foot by a degree, which all saved rotations but one constraint's show."""
    opened("single_chain_rig.ma")
    assert maya.getAttr("toeTip_L_Ctrl_ptr1.rotateZ") == pytest.approx(1)
    stale, *others = fidelity.differences()["constraint"]
    assert len(others) == 135 and others[0].size < 0.02
    maya.setAttr("toeTip_L_Ctrl.rotateZ", -1)
    found = fidelity.differences()
    assert all(found[kind][0].size < 0.02 for kind in ("bind place", "bind axes"))
    assert next(each.size for each in found["constraint"] if each.plug == stale.plug) < 0.02


def test_a_shot_animates_its_referenced_rig_and_the_ankle_follows_the_foot(maya, opened):
    opened("walker_walk.ma")
    parts = ("heel_ik_ctrl", "ankle_jnt", "ankle_rev_rig_jnt")
    foot, *ankles = (f"Ultimate_Walker_IK_v1_0_1:walker_lf_{part}" for part in parts)
    assert scene.find(foot).referenced and not scene.skipped
    paths = []
    for frame in range(0, 22, 3):
        maya.currentTime(frame)
        paths.append([maya.getAttr(f"{node}.worldMatrix[0]")[12:15] for node in ankles])
    ankle, goal = np.swapaxes(paths, 0, 1)
    assert np.ptp(ankle[:, 2]) > 2 and ankle[1:6] == pytest.approx(goal[1:6], abs=1e-3)  # the rest are out of reach


def test_a_nudge_computes_only_what_it_moves_and_gives_the_same_as_starting_afresh(maya, opened):
    opened("nlol_unreal_rig.ma")
    joints = maya.ls(type="joint", long=True)

    def pose():
        before = scene.cache.computed
        return np.array([maya.getAttr(f"{joint}.worldMatrix[0]") for joint in joints]), scene.cache.computed - before

    rest, everything = pose()
    maya.setAttr("legFootToeWiggle_left_ctrl.rotateZ", 20)
    maya.setAttr("indexFinger_left_02_ctrl.rotateZ", 20)
    nudged, work = pose()
    scene.cache.clear()
    assert np.array_equal(nudged, pose()[0]) and not np.allclose(nudged, rest) and work < everything / 20
