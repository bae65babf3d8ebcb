"""Finding a rig's controls by nudging them: what is found, what it costs, and that it leaves no trace."""

import subprocess
import sys
from pathlib import Path

import pytest

from takeforge_maya.host.character import find_character
from takeforge_maya.host.controls.survey import survey
from takeforge_maya.maya_data.flags import ReadingOptions
from tests.host import production_rigs, shots
from tests.host.rig_parts import control, position, skeleton, utility
from tests.host.scenes import build, plug, run, slider, snapshot
from tests.standin.fixtures import one_reading, only_stand_in
from tests.standin.graph import scene

pytestmark = one_reading


@pytest.fixture
def walking(maya, request):
    rig = shots.open_rig("advanced_skeleton", request)
    shots.walk(rig)
    return rig


def found_for(node, named=None):
    parts = survey(find_character([node]), named, ReadingOptions()).nodes
    return {part: [each.name for each in nodes] for part, nodes in parts.items()}


def test_every_transform_of_a_rig_leads_to_its_skinned_skeleton(maya):
    production_rigs.two_target_pelvis()
    maya.createNode("nurbsCurve", parent=maya.createNode("joint", name="idle_ctl"))
    names = (
        "root_ctl",
        "idle_ctl",
        "anim_rig",
        "proxy_LeftFoot",
        "LeftKnee_ctl",
        "human",
        "skin",
        "proxy_LeftFoot_handle",
    )
    assert {find_character([name]).name for name in names} == {"skin_Hips"}


def test_a_bare_skeleton_beside_a_rig_is_a_character_of_its_own(maya):
    production_rigs.mgear()
    build(slider(0.2), prefix="mocap_")
    assert [find_character([name]).name for name in ("mocap_Head", "world_ctl")] == ["mocap_Hips", "hips_C0_0_jnt"]


def test_joints_that_skin_only_a_curve_do_not_make_a_rigs_inner_skeleton_the_character(maya):
    production_rigs.two_target_pelvis()
    maya.skinCluster(
        "proxy_Hips", "proxy_Spine", maya.curve(point=[(0, 0, 0), (0, 9, 0)], degree=1), toSelectedBones=True
    )
    assert [find_character([name]).name for name in ("LeftFoot_ctl", "proxy_Hips")] == ["skin_Hips"] * 2


def test_of_three_whole_skeletons_without_skin_the_one_that_blends_the_others_is_the_character(maya):
    top = control("world_ctl", None, (0, 0, 0))
    chains = [skeleton(lambda role, kind=kind: kind + role, top) for kind in ("ik", "fk", "bind")]
    for role in chains[0]:
        maya.orientConstraint(*(chain[role] for chain in chains))
    assert find_character([top]).name == "bindHips"


def test_each_limb_gets_the_controls_of_the_mode_that_it_is_in(maya):
    production_rigs.advanced_skeleton()
    maya.setAttr("FKIKLeg_R.FKIKBlend", 0)
    assert found_for("Main") == {
        "body": ["RootX_M"],
        "left": ["IKLeg_L"],
        "right": ["FKHip_R", "FKKnee_R", "FKAnkle_R"],
        "left_arm": ["IKArm_L"],
        "right_arm": ["FKShoulder_R", "FKElbow_R", "FKWrist_R"],
    }
    assert found_for("Main", {"version": 1, "controls": ["RollHeel_L"]})["left"] == ["RollHeel_L"]


def test_an_offset_control_above_the_foot_control_is_passed_over(maya):
    production_rigs.mgear()
    assert found_for("world_ctl")["left"] == ["leg_L0_ik_ctl"]


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_pose_that_is_not_keyed_outlasts_probing(maya, walking, dry_run):
    maya.currentTime(7)
    plug("IKLeg_L.translateY").setDouble(25.0)
    plug("FKHead_M.rotateX").setDouble(0.3)
    before, ankle = snapshot(), position("Ankle_L")
    run("takeForgeFootLock", "IKLeg_L", dryRun=True) if dry_run else found_for("IKLeg_L")
    assert snapshot() == before and position("Ankle_L") == pytest.approx(ankle)


@only_stand_in
def test_a_lock_on_controls_takes_three_passes_with_the_viewport_paused(maya, walking):
    scene.interactive = True
    scene.calls.clear()
    run("takeForgeFootLock", "IKLeg_L", groundSnap="take", groundOffset=-2.0)
    assert scene.calls["setCurrentTime"] == 3 * (len(shots.FRAMES) + 1)  # each pass ends by putting the time back
    assert (scene.calls["redraw"], scene.is_paused) == (0, False)


@only_stand_in
def test_a_lock_on_joints_that_need_stepping_takes_two_passes(maya):
    build(slider(1.0))
    maya.connectAttr(utility("multiplyDivide", "size", input1X=1.0) + ".outputX", "Hips.scaleX")
    scene.calls.clear()
    assert run("takeForgeFootLock", "Hips", groundSnap="take", groundOffset=-2.0)["scene"]["keyed"]
    assert scene.calls["setCurrentTime"] == 2 * (30 + 1)


def blend_with_constraint(maya, node, weight):
    """As Maya does when a keyed control is constrained."""
    blend = maya.createNode("pairBlend", name="footBlend")
    maya.setAttr(f"{blend}.weight", weight)
    for axis in "XYZ":
        (curve,) = maya.listConnections(f"{node}.translate{axis}", source=True, destination=False, plugs=True)
        maya.disconnectAttr(curve, f"{node}.translate{axis}")
        maya.connectAttr(curve, f"{blend}.inTranslate{axis}1")
        maya.connectAttr(f"{blend}.outTranslate{axis}", f"{node}.translate{axis}")


def test_keys_behind_a_constraint_that_is_off_are_keyed(maya, walking):
    blend_with_constraint(maya, "IKLeg_L", 0.0)
    slide = shots.slide_and_height(walking)[0]
    assert run("takeForgeFootLock", "IKLeg_L")["scene"]["keyed"] == ["IKLeg_L", "IKLeg_R"]
    assert shots.slide_and_height(walking)[0] < 0.1 * slide


def test_a_foot_control_that_is_not_free_is_named_and_no_master_takes_its_place(maya, request):
    rig = shots.open_rig("two_target_pelvis", request)
    shots.walk(rig)
    maya.setAttr("LeftFoot_ctl.translate", lock=True)
    before = snapshot()
    with pytest.raises(RuntimeError, match=r"skin_LeftFoot is .* No free control .*LeftFoot_ctl\.translateX is locked"):
        run("takeForgeFootLock", "LeftFoot_ctl")
    assert snapshot() == before


def test_a_limit_on_a_foot_control_is_refused_by_that_controls_name(maya, walking):
    maya.setAttr("IKLeg_L.minTransYLimit", 0)
    maya.setAttr("IKLeg_L.minTransYLimitEnable", True)
    before = snapshot()
    with pytest.raises(RuntimeError, match=r"Ankle_L is 4\.\d+ cm .* limits.* IKLeg_L"):
        run("takeForgeFootLock", "IKLeg_L", groundSnap="take", groundOffset=-4.0)
    assert snapshot() == before


@pytest.mark.parametrize("scale", [0.02, 30.0])
def test_tolerances_follow_the_characters_size(maya, request, scale):
    rig = shots.open_rig("advanced_skeleton", request)
    maya.setAttr("Group.scale", scale, scale, scale)
    shots.walk(rig)
    slide = shots.slide_and_height(rig)[0]
    run("takeForgeFootLock", "IKLeg_L")
    assert shots.slide_and_height(rig)[0] < 0.01 * slide


@only_stand_in
@pytest.mark.parametrize(
    ("edit", "code", "words"),
    [
        ("", 0, "left: L_Foot_Ctrl"),
        ('setAttr -l on "L_Foot_Ctrl.t";', 1, "left: NO CONTROL"),
        ('setAttr "ikHandle5.ikb" 0;', 1, "left: Character1_LeftUpLeg"),
    ],
)
def test_the_stand_in_reports_on_a_scene_file(maya, shared, tmp_path, edit, code, words):
    text = (shared / "maya-rigs" / "red9_metarig.ma").read_bytes() + f"\n{edit}\n".encode()
    (tmp_path / "rig.ma").write_bytes(text)
    command = [sys.executable, "-m", "tests.standin", str(tmp_path / "rig.ma")]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == code and words in done.stdout and "R_Knee_Ctrl -> Character1_Pelvis" in done.stdout
