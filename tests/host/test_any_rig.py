"""With no set-up, on rigs of eight families. Everything is measured on the skinned joints."""

import pytest

import takeforge_maya
from takeforge_maya.host.character import find_character
from tests.host import shots
from tests.host.scenes import positions, run, snapshot
from tests.standin.fixtures import one_reading

pytestmark = one_reading


@pytest.fixture(params=shots.NAMES)
def rig(maya, request):
    return shots.open_rig(request.param, request)


def test_a_foot_control_a_mesh_and_a_joint_lead_to_the_skinned_skeleton(maya, rig):
    for node in filter(None, (*rig.feet, *rig.body.split(), rig.mesh, rig.ankles[0])):
        assert rig.hips in [each.name for each in find_character([node]).nodes]


def test_a_lock_with_ground_snap_keys_only_the_animators_controls_and_removes_the_slide(maya, rig):
    leg, floor = rig.leg, shots.slide_and_height(rig)[1]
    shots.walk(rig, lift=0.06)
    slide = shots.slide_and_height(rig)[0]
    maya.select(rig.feet[0])
    report = run("takeForgeFootLock", groundSnap="take")
    left, height = shots.slide_and_height(rig)
    assert left < 0.1 * slide
    assert height == pytest.approx(floor, abs=0.025 * leg)  # a rig with no bind pose has its soles guessed
    assert {*rig.feet} <= {*report["scene"]["keyed"]} and all(map(shots.is_animators, report["scene"]["keyed"]))


@pytest.mark.parametrize(
    ("name", "command"),
    [
        *((name, "takeForgeRetarget") for name in shots.NAMES),
        ("advanced_skeleton", "takeForgeGait"),
        ("red9_metarig.ma", "takeForgeGait"),
    ],
)
def test_a_whole_motion_lands_as_it_does_on_bare_joints(maya, request, name, command, tmp_path):
    rig = shots.open_rig(name, request)
    flags = {"seconds": 0.4}
    if command == "takeForgeRetarget":
        takeforge_maya.save(shots.waving_walk(), tmp_path / "walk.bvh")
        flags = {"source": str(tmp_path / "walk.bvh")}
    assert shots.miss_of_bare_joints(rig, command, **flags) < 1


def test_a_referenced_shot_that_someone_animated_is_locked_on_its_foot_controls(maya, shared):
    """It walks in place, on stepped keys."""
    maya.file(str(shared / "maya-rigs" / "walker_walk.ma"), open=True, force=True)
    before = snapshot()
    report = run("takeForgeFootLock", "Ultimate_Walker_IK_v1_0_1:walker_lf_heel_ik_ctrl")
    assert report["slide_cm_s"] < report["before"]["slide_cm_s"]
    assert all(map(shots.is_animators, report["scene"]["keyed"]))
    maya.undo()
    assert snapshot() == before


@pytest.mark.parametrize(
    ("command", "flags"),
    [("takeForgeRootMotion", {"mode": "extract"}), ("takeForgeRetime", {"factor": 1.3})],
)
def test_other_tools_reach_a_rig_through_its_controls(maya, request, command, flags):
    rig = shots.open_rig("two_target_pelvis", request)
    shots.walk(rig)
    bare = run(command, rig.body, output="copy", **flags)["scene"]
    frames = range(1, int(bare["end"]) + 1)
    expected = positions(
        [path for ankle in rig.ankles for path in maya.ls(ankle, long=True) if bare["copy"] in path], frames
    )
    maya.undo()
    run(command, rig.body, **flags)
    assert positions(rig.ankles, frames) == pytest.approx(expected, abs=0.1)
