"""Opening Maya ASCII text that the tests write, and evaluating its nodes against answers worked out by hand."""

import pytest

from takeforge_maya.host.clock import scene_fps
from tests.standin import fidelity
from tests.standin.fixtures import one_reading
from tests.standin.graph import scene

pytestmark = one_reading

RIG = """currentUnit -l meter -a degree -t pal;
createNode transform -n "ctl";
    addAttr -ci true -k true -sn "rl" -ln "roll" -min 0 -max 10 -at "double";
    setAttr -l on -k off ".sx";
    setAttr ".t" -type "double3" 1 2 3 ;
    setAttr ".mxtl" -type "double3" 1 2.5 1 ;
    setAttr ".xtye" yes;
createNode joint -n "bone" -p "ctl";
    setAttr ".ty" 0.5; // a comment; with a "quote
createNode vendorSolver -n "solver";
    setAttr ".note" -type "string" ("a;" + "b");
createNode animCurveUA -n "driven";
    setAttr ".tan" 2;
    setAttr -s 2 ".ktv[0:1]" 0 0 10 90;
vendorCommand -x 1;
connectAttr "solver.out" "bone.ty";
connectAttr "ctl.rl" "driven.i";
connectAttr "driven.o" "bone.rz";
"""
SHOT = """file -r -ns "a" -dr 1 -rfn "aRN" -typ "mayaAscii" "C:/gone/rig.ma";
file -r -ns "b" -rfn "bRN" "missing.ma";
currentUnit -l centimeter -a degree -t film;
createNode reference -n "aRN";
    setAttr ".ed" -type "dataReferenceEdits"
        "aRN"
        "aRN" 2
        2 "|a:ctl" "roll" " -k 1 5"
        5 4 "aRN" "|a:ctl.translateX" "aRN.placeHolderList[1]" "";
createNode animCurveTL -n "slide";
    setAttr ".tan" 2;
    setAttr -s 2 ".ktv[0:1]" 0 0 10 20;
    setAttr ".pst" 4;
connectAttr "slide.o" "aRN.phl[1]";
"""


@pytest.fixture
def opened(maya, tmp_path):
    def write_and_open(text):
        for name, body in (("rig.ma", RIG), ("scene.ma", text)):
            (tmp_path / name).write_text(f"//Maya ASCII 2024 scene\n{body}")
        maya.file(str(tmp_path / "scene.ma"), open=True, force=True)

    return write_and_open


def test_units_flags_limits_and_what_is_not_modelled(maya, opened):
    opened(RIG)
    assert maya.getAttr("bone.wm[0]")[12:15] == [100, 250, 300]
    assert maya.getAttr("ctl.scaleX", lock=True) and not maya.getAttr("ctl.sx", keyable=True)
    maya.setAttr("ctl.ty", 9)
    assert maya.getAttr("ctl.translateY") == 2.5
    with pytest.raises(RuntimeError, match="past its min or max"):
        maya.setAttr("ctl.roll", 11)
    assert fidelity.unmodelled_nodes() == {"solver": "vendorSolver"}
    assert fidelity.held_plugs() == {"bone.translateY": "solver.out"}
    assert [statement for statement, _ in scene.skipped] == ["vendorCommand -x 1"]


def test_a_reference_takes_its_edits_and_a_missing_one_is_listed(maya, opened):
    opened(SHOT)
    assert maya.getAttr("a:bone.rotateZ") == pytest.approx(45)
    maya.currentTime(25)
    assert maya.getAttr("a:ctl.translate") == [pytest.approx((50, 200, 300))]
    assert any("missing.ma" in reason for _, reason in scene.skipped)


def test_a_value_set_on_a_keyed_channel_lasts_until_the_time_changes(maya, opened):
    opened(SHOT)
    maya.setAttr("a:ctl.translateX", 7)
    assert maya.getAttr("a:bone.worldMatrix[0]")[12] == 7
    maya.currentTime(5)
    assert maya.getAttr("a:bone.worldMatrix[0]")[12] == pytest.approx(10)


@pytest.mark.parametrize(
    ("kind", "inputs", "result", "expected"),
    [
        ("multiplyDivide", {"op": "3", "i1x": "9", "i2x": "0.5"}, "ox", 3),
        ("plusMinusAverage", {"op": "2", "i3[0]": "5 6 7", "i3[3].i3y": "2"}, "o3y", 4),
        ("condition", {"op": "2", "ft": "1", "ctr": "8"}, "ocr", 8),
        ("setRange", {"vx": "5", "omx": "10", "nx": "2", "mx": "4"}, "ox", 3),
        ("remapValue", {"i": "0.75", "vl[0:2]": "0 0 1 0.5 1 1 1 0 1", "omx": "10"}, "ov", 5),
        ("blendTwoAttr", {"i[0:1]": "2 6", "ab": "0.25"}, "o", 3),
        ("blendWeighted", {"i[0:1]": "2 6", "w[1]": "0.5"}, "o", 5),
        ("pairBlend", {"ir2": "0 0 80", "w": "0.25", "ri": "1"}, "orz", 20),
        ("vectorProduct", {"op": "2", "i1": "2 0 0", "i2": "0 3 0"}, "oz", 6),
        ("angleBetween", {"v1": "1 0 0", "v2": "1 1 0"}, "a", 45),
        ("quatToEuler", {"iq": "0 1 0 1"}, "ory", 90),
        ("aimConstraint", {"tg[0].tt": "0 0 -4"}, "cry", 90),
        ("orientConstraint", {"tg[0].tr": "0 0 80", "tg[1].tw": "3"}, "crz", 20),
    ],
)
def test_a_node_gives_the_answer_worked_out_by_hand(maya, opened, kind, inputs, result, expected):
    opened(f'createNode {kind} -n "n";' + "".join(f'setAttr ".{name}" {value};' for name, value in inputs.items()))
    assert maya.getAttr(f"n.{result}") == pytest.approx(expected)


def test_ik_blend_mixes_the_solution_with_the_joints_own_rotation_and_twist_turns_the_plane(maya):
    above = None
    for name in ("hip", "knee", "ankle"):
        above = maya.createNode("joint", name=name, parent=above)
        maya.setAttr(f"{name}.translateY", -10 * (name != "hip"))
    maya.setAttr("knee.preferredAngleX", 10)
    maya.ikHandle(startJoint="hip", endEffector="ankle", solver="ikRPsolver", name="goal")
    maya.setAttr("goal.translateY", -10)
    assert maya.getAttr("knee.rotateX") == pytest.approx(120)
    maya.setAttr("goal.twist", 90)
    assert maya.getAttr("knee.worldMatrix[0]")[12:15] == pytest.approx([-(75**0.5), -5, 0])
    maya.setAttr("goal.ikBlend", 0.25)
    assert maya.getAttr("knee.rotateX") == pytest.approx(30)


def at(x, y, z):
    return f'-type "matrix" 1 0 0 0 0 1 0 0 0 0 1 0 {x} {y} {z} 1'


def test_an_mgear_limb_bends_towards_its_pole_and_carries_a_joint(maya, opened):
    opened(f"""createNode mgear_ikfk2Bone -n "leg"; setAttr ".b" 1; setAttr ".lA" 5; setAttr ".lB" 5;
        setAttr ".ikref" {at(0, -8, 0)}; setAttr ".upv" {at(0, 0, 9)};
        createNode mgear_matrixConstraint -n "follow"; createNode joint -n "knee";
        connectAttr "leg.outB" "follow.driverMatrix"; connectAttr "follow.translate" "knee.t";
        connectAttr "follow.rotate" "knee.r";""")
    knee = maya.getAttr("knee.worldMatrix[0]")
    assert knee[12:15] == pytest.approx([0, -4, 3]) and knee[:3] == pytest.approx([0, -0.8, -0.6])


def test_an_mgear_division_lies_evenly_along_its_spline(maya, opened):
    ends = "".join(
        f'setAttr ".{name}[0]" {at(0, 0, 0)}; setAttr ".{name}[1]" {at(40, 0, 0)};' for name in ("in", "ctlp")
    )
    opened(f"""createNode mgear_rollSplineKine -n "n"; {ends}
        setAttr ".inr[0:1]" 0 120; setAttr ".u" 0.25; setAttr ".re" yes;""")
    frame = maya.getAttr("n.output")
    assert frame[12:15] == pytest.approx([10, 0, 0], abs=0.01) and frame[6] == pytest.approx(0.5)


def test_matrix_nodes_take_apart_what_they_put_together_and_blend_it(maya, opened):
    opened("""createNode composeMatrix -n "whole"; setAttr ".it" 2 4 6; setAttr ".ir" 0 0 80; setAttr ".is" 3 1 1;
        createNode blendMatrix -n "half"; setAttr ".tgt[0].wgt" 0.5; createNode decomposeMatrix -n "parts";
        connectAttr "whole.omat" "half.tgt[0].tmat"; connectAttr "half.omat" "parts.imat";""")
    for name, expected in (("ot", (1, 2, 3)), ("or", (0, 0, 40)), ("os", (2, 1, 1))):
        assert maya.getAttr(f"parts.{name}") == [pytest.approx(expected)]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (".O[0] = 1 - .I[0] / 10;", 0.6),
        (".O[0]=1/2 + -.I[0]*2.5e-1 // a half of whole numbers is 0", -1),
        ("float $a = .I[0], $b; if ($a > 3 && !$b) { $b += pow($a, 2); } else $b = 1; .O[0] = $b;", 16),
        ("int $n = 2.9; .O[0] = $n == 2 ? clamp(0, 3, .I[0]) + linstep(0, 8, .I[0]) : 0;", 3.5),
        (".O[0] = frame;", 1),
        (".O[0] = `getAttr a.tx`;", 7),
        (".O[0] = sqrt(-.I[0]);", 7),
    ],
)
def test_an_expression_is_evaluated_or_else_leaves_the_saved_value(maya, opened, text, answer):
    opened(f"""createNode transform -n "a"; setAttr ".t" -type "double3" 4 7 0;
        createNode expression -n "sum"; setAttr ".ixp" -type "string" "{text}";
        connectAttr "a.tx" "sum.in[0]"; connectAttr "sum.out[0]" "a.ty";""")
    assert maya.getAttr("a.ty") == pytest.approx(answer)
    assert [node.name for node in scene.cache.faults] == ["sum"] * (answer == 7)


def test_a_node_that_cannot_be_evaluated_and_a_number_that_is_none_leave_the_rest_usable(maya, opened):
    opened("""createNode transform -n "a"; setAttr ".t" -type "double3" 4 7 0; setAttr ".tz" nan;
        createNode multiplyDivide -n "odd"; setAttr ".op" 9; connectAttr "odd.ox" "a.ty";""")
    assert maya.getAttr("a.wm[0]")[12:15] == [4, 7, 0]
    assert fidelity.held_plugs() == {"a.translateY": "odd.outputX"} and len(scene.skipped) == 1


def test_an_old_reference_with_a_prefix_and_another_case_in_a_scene_of_any_rate(maya, opened):
    opened("""file -r -rpr "hero" -gr -rfn "heroRN" "$RIGS/RIG.MA"; currentUnit -l centimeter -a degree -t 90fps;""")
    assert maya.objExists("hero_bone") and scene_fps() == pytest.approx(90)
