"""The selected layer, a tool's last layer, curves that cycle, and trails in the viewport."""

import numpy as np
import pytest
from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma

import takeforge_maya
from tests import figures
from tests.host import shots
from tests.host.rigs import FEET, NS, rigged
from tests.host.scenes import build, codes, frames_of, handle, positions, run, slider, snapshot
from tests.standin.fixtures import one_reading


def snapped(take, offset):
    locked = takeforge_maya.foot_lock(take, ground_snap="take", ground_offset_cm=offset).take
    return figures.world(locked)[0][:, list(map(take.skeleton.index, FEET))]


def lock(offset, **flags):
    return run("takeForgeFootLock", f"{NS}Hips", groundSnap="take", groundOffset=offset, **flags)


def test_a_run_replaces_its_own_last_layer_and_no_other(maya):
    take = slider(1.0)
    rigged(take)
    maya.animLayer("Hips_FootLocked")  # the user's own
    first = lock(5.0, output="replace-layer")["scene"]["layer"]
    before = snapshot()
    lock(-2.0, output="replace-layer", dryRun=True)
    assert snapshot() == before
    assert lock(-2.0, output="replace-layer")["scene"]["layer"] == first == "Hips_FootLocked2"
    assert len(maya.ls(type="animLayer")) == 3
    assert positions(FEET, frames_of(take)) == pytest.approx(snapped(take, -2.0), abs=0.08)
    maya.undo()
    assert snapshot() == before


def test_a_run_adds_to_the_selected_layer_at_its_weight(maya):
    take = slider(1.0)
    rigged(take)
    layer = maya.animLayer("Polish")
    with pytest.raises(RuntimeError, match="Select one animation layer"):
        maya.animLayer(layer, edit=True, selected=False)
        lock(0.0, output="selected-layer")
    maya.animLayer(layer, edit=True, selected=True)
    maya.setAttr("Polish.weight", 0.5)
    lock(3.0, output="selected-layer")
    before = snapshot()
    assert lock(-2.0, output="selected-layer")["scene"]["layer"] == layer and len(maya.ls(type="animLayer")) == 2
    assert positions(FEET, frames_of(take)) == pytest.approx(snapped(take, -2.0), abs=0.3)
    maya.undo()
    assert snapshot() == before
    maya.setAttr("Polish.override", True)
    with pytest.raises(RuntimeError, match="Polish is an override layer"):
        lock(0.0, output="selected-layer")


def cycled_walk(maya, request, last):
    """One stride of keys, which goes on without end."""
    rig = shots.open_rig("two_target_pelvis", request)
    shots.walk(rig)
    for name in maya.ls(type="animCurve"):
        curve = oma.MFnAnimCurve(handle(name))
        for index in reversed(range(21, curve.numKeys)):
            curve.remove(index)
        curve.setPreInfinityType(curve.kCycleRelative)
        curve.setPostInfinityType(curve.kCycleRelative)
    maya.playbackOptions(maxTime=last)
    return rig


@one_reading
@pytest.mark.parametrize("last", [21, 50])
def test_the_lock_of_a_cycle_holds_in_every_lap(maya, request, last):
    rig = cycled_walk(maya, request, last)
    report = run("takeForgeFootLock", rig.feet[0])
    assert report["scene"]["output"] == "layer" and "not-cycled" not in codes(report)
    for start in (-38, 2, 202):
        assert np.ptp(positions(rig.ankles[:1], range(start, start + 10)), axis=0).max() < 0.1


@one_reading
def test_a_change_to_part_of_a_cycle_says_that_it_does_not_repeat(maya, request):
    rig = cycled_walk(maya, request, 50)
    later = positions(rig.ankles, range(40, 60))
    assert "not-cycled" in codes(run("takeForgeFootLock", rig.feet[0], range=(15, 36)))
    assert positions(rig.ankles, range(40, 60)) == pytest.approx(later)


def points_of(name):
    curve = om.MFnNurbsCurve(om.MDagPath.getAPathTo(handle(name)))
    points = (curve.getPointAtParam(float(index), om.MSpace.kWorld) for index in range(curve.numSpans + 1))
    return np.array([(point.x, point.y, point.z) for point in points])


def test_trails_show_the_feet_before_and_after_under_one_group(maya):
    take = slider(1.0, travel=1.15)
    build(take)
    empty, old = snapshot(), positions(["LeftFoot"], frames_of(take))[:, 0]
    run("takeForgeFootLock", "Hips", trails=True, dryRun=True)
    report = run("takeForgeFootLock", "Hips", trails=True)
    assert report["scene"]["trails"] == "takeForgeTrails" and len(maya.ls(type="nurbsCurve")) == 4
    assert points_of("left_before_trailShape") == pytest.approx(old, abs=1e-4)
    assert points_of("left_after_trailShape") == pytest.approx(positions(["LeftFoot"], frames_of(take))[:, 0], abs=1e-4)
    assert len(maya.ls(type="locator")) == sum(len(leg["plants"]) for leg in report["legs"])
    maya.undo()
    maya.undo()
    assert snapshot() == empty
