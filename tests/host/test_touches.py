"""Retarget's touches in a scene."""

import numpy as np

import takeforge_maya
from tests.host import shots
from tests.host.scenes import positions, run
from tests.tools.test_retarget_touch import broadened, gesture


def test_the_hands_of_a_control_rig_meet(maya, request, tmp_path):
    clap = broadened(gesture({"Arm": (0, -80, 0), "ForeArm": (0, -22, 0)}), -11).pick(np.full(6, 50))
    takeforge_maya.save(clap, tmp_path / "clap.bvh")
    rig = shots.open_rig("advanced_skeleton", request)
    report = run("takeForgeRetarget", rig.feet[0], source=str(tmp_path / "clap.bvh"))
    ((left, right),) = positions(rig.hands, [report["scene"]["start"] + 3])
    assert np.linalg.norm(left - right) * 85 / rig.leg < 16, "with -keep feet, the wrists are over 25 cm apart"
    assert all(map(shots.is_animators, report["scene"]["keyed"]))
    assert report["facts"]["scene_touches"][0]["start"] == report["scene"]["start"]
