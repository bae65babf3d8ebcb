"""The rigs that other tests rely on do what their controls say."""

import numpy as np
import pytest

from tests import figures
from tests.host import production_rigs
from tests.host.rig_parts import position, rest
from tests.standin.fixtures import one_reading

pytestmark = one_reading


def shift(maya, node, offset):
    """Through the character set, where one stands in between."""
    for axis, step in zip("XYZ", offset, strict=True):
        plug = f"{node}.translate{axis}"
        (plug,) = maya.listConnections(plug, source=True, destination=False, plugs=True) or [plug]
        maya.setAttr(plug, maya.getAttr(plug) + step)


@pytest.mark.parametrize("build", production_rigs.BUILDERS)
def test_controls_move_the_skinned_joints(maya, build):
    rig = build()

    def moved(role):
        return position(rig.joints[role]) - rest(role)

    assert max(np.abs(moved(role)).max() for role in rig.joints) < 0.01
    shift(maya, rig.body, (0, -10, 2))
    shift(maya, rig.feet["Left"], (3, 6, 12))
    for role, expected in (("Head", (0, -10, 2)), ("LeftToeBase", (3, 6, 12)), ("RightFoot", (0, 0, 0))):
        assert moved(role) == pytest.approx(expected, abs=0.01)
    hip, knee = (position(rig.joints[role]) for role in ("RightUpLeg", "RightLeg"))
    assert np.linalg.norm(knee - hip) == pytest.approx(figures.THIGH, abs=0.01) and moved("RightLeg")[2] > 15
    shift(maya, rig.poles["Right"], (-40, 0, 0))
    assert moved("RightLeg")[0] < -5 and moved("RightFoot") == pytest.approx([0, 0, 0], abs=0.01)
    neck = f"{rig.fk['Neck']}.rotateX"
    maya.setAttr((maya.listConnections(neck, source=True, destination=False, plugs=True) or [neck])[0], 90)
    _, up, ahead = rest("Head") - rest("Neck")
    assert moved("Head") == pytest.approx([0, -10 - up - ahead, 2 + up - ahead], abs=0.01)


def test_a_leg_switched_to_fk_follows_its_fk_controls(maya):
    rig = production_rigs.advanced_skeleton()
    maya.setAttr(f"{rig.fk['LeftUpLeg']}.rotateX", -90)
    assert position("Ankle_L") == pytest.approx(rest("LeftFoot"), abs=0.01)
    maya.setAttr("FKIKLeg_L.FKIKBlend", 0)
    assert position("Ankle_L") - rest("LeftUpLeg") == pytest.approx([0, 0, figures.THIGH + figures.SHIN], abs=0.01)


def test_one_of_two_pelvis_controls_moves_the_hips_by_half(maya):
    rig = production_rigs.two_target_pelvis()
    shift(maya, "hips_ctl", (0, -8, 0))
    assert position(rig.joints["Hips"]) - rest("Hips") == pytest.approx([0, -4, 0], abs=1e-6)
