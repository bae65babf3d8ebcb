"""Each tool in a scene ends where its Python function does."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

import takeforge_maya
from takeforge_maya.host.character import find_character
from takeforge_maya.host.commands import command_tools
from takeforge_maya.host.read.reading import read_character
from takeforge_maya.host.read.sampling import sample
from takeforge_maya.host.stored import read_stored, write_stored
from takeforge_maya.maya_data.flags import ReadingOptions, command_keywords, command_options, maya_flag, short_flag
from takeforge_maya.maya_data.frames import with_scene_frames
from tests import figures
from tests.host import scenes
from tests.host.scenes import build, codes, frames_of, keys_on, matrix, positions, run, set_vector, slider, snapshot
from tests.standin.fixtures import IN_MAYA, PLUGIN


def assert_shows(joints, take, start=1, step=1.0, tolerance=1e-3):
    shown = positions(joints, start + step * np.arange(take.frames))
    assert np.abs(shown - figures.world(take)[0]).max() < tolerance


def short_legged(take):
    rest = replace(take.skeleton.rest, translations=take.skeleton.rest.translations * 0.8)
    skeleton = replace(take.skeleton, rest=rest)
    return replace(take, skeleton=skeleton, rotations=rest.rotations[None], translations=rest.translations[None])


def test_every_tool_has_a_command_with_a_flag_for_every_option(maya):
    maya.flushUndo()
    maya.unloadPlugin(PLUGIN.stem)
    with pytest.raises((AttributeError, RuntimeError), match="takeForgeCheck"):
        maya.takeForgeCheck()
    maya.loadPlugin(str(PLUGIN))
    for tool in command_tools():
        options = command_options(tool)
        assert hasattr(maya, tool.maya_command)
        assert len({each.name for each in options}) == len({short_flag(each) for each in options}) == len(options)
        assert "dryRun" in map(maya_flag, options)


def test_values_by_option_name_become_keywords(maya):
    build(slider())
    tool = next(tool for tool in command_tools() if tool.name == "retime")
    keywords = command_keywords(tool, {"ramp": (1.0, 0.5), "fps": 60, "scene_range": (1, 40), "speed_cm_s": None})
    assert keywords == {"ramp": "1.0, 0.5", "frameRate": 60, "range": (1, 40)}
    assert run(tool.maya_command, "Hips", dryRun=True, **keywords)["fps"] == 60


@pytest.mark.parametrize(
    ("command", "function", "options"),
    [
        ("takeForgeClean", "clean_take", {}),
        ("takeForgeSmooth", "smooth", {}),
        ("takeForgeBallistic", "rebuild_vertical", {}),
        ("takeForgeRootMotion", "root_motion", {"mode": "in-place"}),
        ("takeForgeLoop", "make_loop", {}),
        ("takeForgeRetime", "retime", {"factor": 1.5}),
        ("takeForgeRetime", "retime", {"factor": 0.8}),
    ],
)
@pytest.mark.parametrize("output", ["joints", "layer"])
def test_a_tool_in_the_scene(maya, command, function, options, output):
    take = slider(2.4 if function == "make_loop" else 1.2)
    take = figures.with_root_path(take, lambda path: path - np.linspace(0, 1.5, len(path))[:, None] ** 3 * [0, 1, 0])
    joints = build(take, seed=1, start=5)
    before = snapshot()
    report = run(command, "Hips", output=output, keyTolerance=0.0, **options)
    expected = getattr(takeforge_maya, function)(take, **options).take
    assert_shows(joints, expected, start=5)
    assert report["scene"]["end"] == 4 + expected.frames
    if output == "joints" and expected.frames != take.frames:
        assert keys_on("Hips.translateZ")[-1][0] == keys_on("LeftLeg.rotateX")[-1][0] == 4 + expected.frames
        assert "new-range" in codes(report)
    maya.undo()
    assert snapshot() == before


def test_another_rate_keeps_its_timing_on_keys_between_frames(maya):
    take = slider(0.7)
    joints = build(take)
    report = run("takeForgeRetime", "Hips", frameRate=60)
    assert_shows(joints, takeforge_maya.retime(take, fps=60).take, step=0.5)
    assert "sub-frames" in codes(report)


@pytest.mark.parametrize("output", ["joints", "layer", "copy"])
def test_extracting_root_motion_adds_a_root_joint(maya, output):
    take = slider()
    build(take, seed=2, parent=maya.createNode("transform", name="hero"))
    maya.select("Hips")
    before = snapshot()
    run("takeForgeRootMotion", mode="extract", output=output, keyTolerance=0.0)
    assert maya.ls(selection=True, long=True) == ["|hero|Hips" if output == "copy" else "|hero|root|Hips"]
    top = "|hero_Root" if output == "copy" else "|hero"
    names = [f"{top}|root", f"{top}|root|Hips", f"{top}|root|Hips|LeftUpLeg|LeftLeg|LeftFoot"]
    expected = takeforge_maya.root_motion(take, mode="extract").take
    places = figures.world(expected)[0][:, [expected.skeleton.index(name.split("|")[-1]) for name in names]]
    assert positions(names, frames_of(take)) == pytest.approx(places, abs=1e-3)
    after = snapshot()
    maya.undo()
    assert snapshot() == before
    maya.redo()
    assert snapshot() == after


def test_markers_are_keyed_attributes_that_keep_time_with_a_retime(maya):
    take = slider(2.0)
    build(take, start=11)
    report = run("takeForgeMarkers", "Hips")
    expected = takeforge_maya.sync_markers(take)
    assert report["documents"]["markers"]["markers"] == expected.documents["markers"]["markers"]

    def shown(name, count):
        return np.interp(11 + np.arange(count), *np.transpose(keys_on(f"Hips.{name}")))

    for name, values in expected.take.curves.items():
        assert shown(name, take.frames) == pytest.approx(values, abs=1e-6)
    write_stored(find_character(["Hips"]), "contacts", run("takeForgeCheck", "Hips")["documents"]["contacts"])
    assert "stale-contacts" in codes(run("takeForgeRetime", "Hips", factor=2.0))
    faster = takeforge_maya.retime(expected.take, factor=2.0).take
    assert shown("contact_left", faster.frames) == pytest.approx(faster.curves["contact_left"], abs=1e-6)


def values_of(name, frames):
    return sample(frames, numbers=[scenes.plug(name)])[1][:, 0]


def test_markers_and_stored_documents_stay_in_use_under_an_added_root(maya):
    build(slider(2.0))
    rig = run("takeForgeMeasureGround", "Hips")["documents"]["rig"]
    write_stored(find_character(["Hips"]), "rig", rig)
    run("takeForgeMarkers", "Hips")
    phases = values_of("Hips.gait_phase", range(1, 60, 2))
    run("takeForgeRootMotion", "Hips", mode="extract")
    assert read_stored(find_character(["Hips"]), "rig") == rig
    run("takeForgeRetime", "Hips", factor=2.0, range=(1, 59))
    assert values_of("Hips.gait_phase", range(1, 31)) == pytest.approx(phases, abs=1e-6)
    assert not maya.listAttr("root", userDefined=True)


def test_markers_that_are_layered_already_get_a_new_layer(maya):
    build(slider(2.0))
    run("takeForgeMarkers", "Hips")
    run("takeForgeRetime", "Hips", factor=0.8, output="layer")
    contacts = json.dumps({"version": 1, "legs": {"left": [[10, 20]]}})
    assert "layer" in codes(run("takeForgeMarkers", "Hips", contacts=contacts))
    assert np.flatnonzero(values_of("Hips.contact_left", range(1, 61)) > 0.5).tolist() == list(range(10, 20))


@pytest.mark.parametrize("dry", [True, False])
def test_a_locked_marker_is_refused_by_name(maya, dry):
    build(slider())
    maya.addAttr("Hips", longName="gait_phase", attributeType="double", keyable=True)
    maya.setAttr("Hips.gait_phase", lock=True)
    before = snapshot()
    with pytest.raises(RuntimeError, match=r"Hips\.gait_phase is locked"):
        run("takeForgeMarkers", "Hips", dryRun=dry)
    assert snapshot() == before


def test_on_a_layer_a_users_angle_or_distance_keeps_time_and_a_switch_is_left_alone(maya):
    build(slider(0.7))
    kinds = {"lean": "doubleAngle", "reach": "doubleLinear", "armed": "bool"}
    for name, kind in kinds.items():
        maya.addAttr("Hips", longName=name, attributeType=kind, keyable=True)
        scenes.key(f"Hips.{name}", [1, 21], [0, 1])
    report = run("takeForgeRetime", "Hips", factor=2.0, output="layer")
    for name in ("lean", "reach"):
        assert values_of(f"Hips.{name}", range(1, 12)) == pytest.approx(np.linspace(0, 1, 11), abs=1e-6)
    (note,) = (note for note in report["warnings"] if note["code"] == "not-keyed")
    assert "Hips.armed" in note["message"] and keys_on("Hips.armed") == [(1, 0), (21, 1)]


def test_messages_and_a_loops_source_are_in_scene_frames():
    notes = [{"frame": 4, "message": "None in frames 4 to 19, by 4 cm."}, {"frame": 4, "message": "At frame 4."}]
    shown = with_scene_frames({"warnings": notes, "findings": [], "facts": {"source_frames": [3, 33]}}, 101, 1.0)
    assert [note["message"] for note in shown["warnings"]] == ["None in frames 105 to 120, by 4 cm.", "At frame 105."]
    assert shown["facts"]["scene_source_frames"] == [104, 134]


def test_retarget_from_a_skeleton_in_the_scene(maya):
    take = slider(1.2, travel=1.0)
    target = figures.with_random_axes(short_legged(take))
    source = build(take, prefix="mocap:")
    joints = build(target.pick(np.zeros(take.frames, int)), prefix="hero:", keyed=False, seed=3, bound=False)
    old = positions(source, frames_of(take))
    expected = takeforge_maya.retarget(take, target).take
    for rest_source in ("current pose", "bind pose"):  # a second run must not take the first one's keys for the rest
        report = run("takeForgeRetarget", "hero:Hips", source="mocap:Hips")
        assert report["scene"]["rest_source"] == rest_source
        assert_shows(joints, expected)
    assert positions(source, frames_of(take)) == pytest.approx(old)
    with pytest.raises(RuntimeError, match="both the source and the target"):
        run("takeForgeRetarget", "hero:Hips", source="hero:Head")
    with pytest.raises(RuntimeError, match="Source"):
        run("takeForgeRetarget", "hero:Hips")


def test_retarget_from_a_file_on_to_a_humanik_character_imports_nothing(maya, tmp_path):
    take = slider(1.0, travel=1.0, fps=60.0)
    takeforge_maya.save(take, tmp_path / "walk.bvh")
    target = short_legged(take)
    nameless = replace(target.skeleton, names=tuple(f"bone{index}" for index in range(len(target.skeleton))))
    joints = build(replace(target, skeleton=nameless), keyed=False)
    if IN_MAYA:
        maya.loadPlugin("mayaHIK", quiet=True)
    definition = maya.createNode("HIKCharacterNode")
    for joint, slot in zip(joints, take.skeleton.names, strict=True):
        maya.addAttr(joint, longName="Character", attributeType="message")
        maya.connectAttr(f"{joint}.Character", f"{definition}.{slot}")
    bones = read_character(find_character(["bone0"]), range(1, 2), ReadingOptions()).take.skeleton.roles.humanoid
    assert (bones["leftLowerArm"], bones["chest"], len(bones)) == (take.skeleton.index("LeftForeArm"), 2, len(joints))
    transforms = maya.ls(type="transform")
    run("takeForgeRetarget", "bone0", source=str(tmp_path / "walk.bvh"))
    expected = takeforge_maya.retarget(takeforge_maya.load(tmp_path / "walk.bvh"), target).take
    assert_shows(joints, expected, step=0.5)
    assert maya.ls(type="transform") == transforms


@pytest.mark.parametrize("up", ["y", "z"])
def test_a_gait_follows_a_curve_and_steps_on_locators_that_were_moved(maya, up):
    maya.upAxis(axis=up)
    stage = maya.createNode("transform", name="stage")
    set_vector("stage.rotate", [np.pi / 2 * (up == "z"), 0, 0])
    build(slider(0.2), keyed=False, parent=stage)
    to_y_up = np.linalg.inv(matrix(stage))[:3, :3]
    points = np.array([(0, 0, 0), (0, 0, 70), (30, 0, 140), (90, 0, 190)]) @ to_y_up.T
    curve = maya.curve(point=[tuple(point) for point in points.tolist()], name="route")
    first = run("takeForgeGait", "Hips", path=curve, locators=True)
    end = positions(["Hips"], [first["scene"]["end"]])[0, 0] @ to_y_up
    assert end[[0, 2]] == pytest.approx([90, 190], abs=6)
    assert first["scene"]["locators"] == "Hips_Footholds"

    locator = "Hips_Footholds|left|left_2"
    frame = round(1 + 30 * maya.getAttr(f"{locator}.takeForgeSeconds"))
    old = positions(["LeftFoot"], [frame])[0, 0]
    assert ((old - matrix(locator)[3, :3]) @ to_y_up)[[0, 2]] == pytest.approx([0, 0], abs=0.5)
    unmoved = run("takeForgeGait", "Hips", path=curve, footholds="Hips_Footholds", dryRun=True)
    for leg, footholds in first["documents"]["footholds"]["legs"].items():
        again = unmoved["documents"]["footholds"]["legs"][leg]
        assert [each["heading_degrees"] for each in again] == pytest.approx(
            [each["heading_degrees"] for each in footholds], abs=1e-3
        )
    scenes.plug(f"{locator}.translateX").setDouble(float(matrix(locator)[3, 0] + 6))
    run("takeForgeGait", "Hips", path=curve, footholds="Hips_Footholds")
    assert positions(["LeftFoot"], [frame])[0, 0] - old == pytest.approx([6, 0, 0], abs=0.05)


@pytest.mark.parametrize("up", ["y", "z"])
@pytest.mark.parametrize(
    ("command", "flags"), [("takeForgeGait", {"seconds": 0.5}), ("takeForgeRetarget", {"source": "mocap:Hips"})]
)
def test_new_motion_starts_where_the_group_has_been_put_since_binding(maya, up, command, flags):
    maya.upAxis(axis=up)
    take = slider(0.5, travel=1.0)
    for name in ("hero", "source"):
        set_vector(f"{maya.createNode('transform', name=name)}.rotate", [np.pi / 2 * (up == "z"), 0, 0])
    build(take, prefix="mocap:", parent="source")
    joints = build(take, keyed=False, parent="hero")
    maya.dagPose("Hips", save=True, bindPose=True)
    run(command, "Hips", **flags)
    unmoved, bound = positions(joints, frames_of(take)), matrix("hero")
    maya.undo()
    set_vector("hero.translate", [200, 0, -50] if up == "y" else [200, -50, 0])
    scenes.plug(f"hero.rotate{up.upper()}").setDouble(1.0)
    move = np.linalg.inv(bound) @ matrix("hero")
    for _ in range(2):
        run(command, "Hips", **flags)
        assert positions(joints, frames_of(take)) == pytest.approx(unmoved @ move[:3, :3] + move[3, :3], abs=0.05)


def test_a_gaits_path_may_be_json_and_must_otherwise_be_a_curve(maya):
    build(slider(0.2), keyed=False)
    path = json.dumps({"version": 1, "points": [[0, 0], [0, 100]]})
    assert run("takeForgeGait", "Hips", path=path, dryRun=True)["facts"]["distance_cm"] == pytest.approx(100, abs=4)
    with pytest.raises(RuntimeError, match="Head is not a NURBS curve"):
        run("takeForgeGait", "Hips", path="Head")
    with pytest.raises(RuntimeError, match="Head holds no footholds"):
        run("takeForgeGait", "Hips", footholds="Head")


def test_the_manuals_examples_run(maya):
    build(slider())
    manual = (PLUGIN.parents[1] / "docs" / "maya-commands.md").read_text(encoding="utf-8")
    exec("".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), {})
    assert maya.objExists("Hips_FootLocked") and maya.objExists("Hips_Footholds|left|left_1")
    assert all(f"`{tool.maya_command}`" in manual for tool in command_tools())
