"""The docked panel over the stand-in's scene, worked by mouse and keyboard."""

import json

import numpy as np
import pytest
from maya import cmds

from takeforge_maya import save
from takeforge_maya.host import desktop, panel_scene
from takeforge_maya.host.commands import offered_tools
from takeforge_maya.maya_data.flags import command_options
from takeforge_maya.ui.fields import field_for
from takeforge_maya.ui.qt import Qt, QtCore, QtGui, QtWidgets
from tests import figures
from tests.host import rigs, scenes
from tests.ui.hands import NO_KEY, QTest, at, click, drag, open_panel, said, settle, type_into, wheel

START = 101


@pytest.fixture
def panel(interface):
    take = figures.with_root_path(scenes.slider(travel=1.15), lambda path: path + np.array([0, 3, 0]))
    cmds.select(scenes.build(take, start=START, prefix="hero:")[0])
    return open_panel()


def tab_of(panel, command):
    panel.show_tab(command)
    settle(panel)
    return panel.current


def stored(attribute):
    return json.loads(cmds.getAttr(f"hero:Hips.{attribute}") or "null")


def ball_travel(plant):
    """How far the left ball moves in the middle of a plant, measured without the product."""
    path = scenes.positions(["hero:LeftToeBase"], range(START + plant.start + 4, START + plant.stop - 2))[:, 0]
    return np.linalg.norm(np.ptp(path[:, [0, 2]], axis=0))


def test_every_tool_has_a_tab_with_a_described_field_for_each_option(panel):
    assert list(panel.tabs) == [tool.command for tool in offered_tools()]
    for tab in panel.tabs.values():
        for option in command_options(tab.tool):
            if option.name != "dry_run":
                field = tab.form.fields[option.name].widget
                assert tab.isAncestorOf(field) and option.unit in field.toolTip() and field.toolTip()
        if not any(option.required for option in tab.form.options.values()):
            assert tab.values() == {}


def test_the_foot_lock_tab_has_every_row_of_the_spec_and_reads_the_selection(panel):
    tab = panel.current
    shown = {label.text() for label in tab.findChildren(QtWidgets.QLabel) if label.isVisible()}
    rows = "Detected, Lock Left, Lock Right, Blend Frames, Max Correction, Measured, Ground Snap, Ground Offset"
    assert shown >= {*rows.split(", "), "Level Soles", "Result"}
    assert tab.detected.text().startswith("2 left, 2 right; slide 1")
    assert tab.measured.text().startswith("3.0 cm above the floor")


def test_a_run_plants_the_feet_echoes_its_command_and_is_one_undo(panel, interface):
    tab, before = panel.current, scenes.snapshot()
    plant = tab.timeline.plants.of_leg("left")[0]
    assert ball_travel(plant) > 4
    type_into(tab.form.fields["max_correction_cm"].box, "20,5")
    QTest.keyClick(tab.form.fields["ground_snap"].box, Qt.Key.Key_Down)
    click(tab.button)
    settle(panel)
    assert ball_travel(plant) < 0.2 and tab.measured.text().startswith("On the floor")
    assert interface.history == ['takeForgeFootLock -maxCorrection 20.5 -groundSnap "take";']
    assert panel.outcome.command.text() == interface.history[0] and said(panel).startswith("Keyed")
    cmds.undo()
    interface.fire("Undo")
    settle(panel)
    assert scenes.snapshot() == before and tab.measured.text().startswith("3.0 cm above")


def test_a_referenced_rig_is_read_edited_and_locked_from_one_of_its_controls(interface, tmp_path):
    rigs.referenced_rig(scenes.slider(1.0, travel=1.15), tmp_path)
    cmds.select(f"{rigs.NS}Left_foot_ctl")
    panel = open_panel()
    tab = panel.current
    click(panel.refresh)
    plant = tab.timeline.plants.of_leg("left")[0]
    drag(tab.timeline, at(tab.timeline, "left", plant.stop), at(tab.timeline, "left", plant.stop - 2))
    click(tab.button)
    settle(panel)
    edited = tab.timeline.plants.of_leg("left")[0]
    assert "on the layer" in said(panel) and edited.stop == plant.stop - 2 and edited.slide_cm_s < 1 < plant.slide_cm_s


def test_timeline_edits_are_stored_and_an_intended_slide_is_not_locked(panel):
    tab = panel.current
    first, second = tab.timeline.plants.of_leg("left")
    drag(tab.timeline, at(tab.timeline, "left", second.start), at(tab.timeline, "left", second.start + 3))
    click(tab.timeline, at(tab.timeline, "left", 8.5))
    assert cmds.currentTime(query=True) == START + 8
    click(tab.intended)
    intended = {"start": first.start, "stop": first.stop, "intended_slide": True}
    assert stored("takeForgeContacts")["legs"] == {"left": [intended, [second.start + 3, second.stop]]}
    assert tab.detected.text().endswith("(edited)")
    click(tab.button)
    assert ball_travel(first) > 4
    click(tab.delete)
    assert len(stored("takeForgeContacts")["legs"]["left"]) == 1
    click(tab.redetect)
    assert stored("takeForgeContacts") is None and len(tab.timeline.plants.of_leg("left")) == 2


def test_clicking_about_and_posing_read_nothing(panel, interface, monkeypatch):
    other = scenes.build(scenes.slider(), start=START, prefix="extra:")[0]
    readings, run_tool = [], panel_scene.run_tool
    monkeypatch.setattr(panel_scene, "run_tool", lambda *given: readings.append(given[1].name) or run_tool(*given))
    for selection in (["hero:LeftFoot"], [], [other]):
        cmds.select(selection)
        interface.fire("SelectionChanged")
        settle(panel)
    assert readings == ["extra:Hips"] and panel.character.text() == "Character: extra:Hips"
    cmds.setAttr("extra:Head.rotateX", 20)
    cmds.undo()
    interface.fire("Undo")  # of the user's own posing
    settle(panel)
    click(panel.live)
    interface.fire("playbackRangeChanged")
    settle(panel)
    assert len(readings) == 1
    click(panel.refresh)
    assert len(readings) == 2


def test_with_nothing_selected_the_panel_says_what_to_do(interface):
    panel = open_panel()
    click(panel.current.button)
    assert said(panel) == panel.character.text() == "Select a joint, a control or the group of a character."


def test_a_refusal_shows_in_plain_words(panel):
    cmds.setAttr("hero:LeftLeg.rotateX", lock=True)
    before = scenes.snapshot()
    click(panel.current.button)
    assert "hero:LeftLeg.rotateX is locked" in said(panel) and "Error" not in said(panel)
    assert scenes.snapshot() == before


@pytest.mark.parametrize(("typed", "message"), [("<b>", "not '<b>'"), ("110:", "both its first and its last")])
def test_a_bad_value_is_named_as_it_was_typed(panel, typed, message):
    type_into(panel.current.form.fields["scene_range"].box, typed)
    click(panel.current.button)
    assert message in said(panel)


def test_a_range_includes_its_last_frame(panel, interface):
    type_into(panel.current.form.fields["scene_range"].box, "105:130")
    click(panel.current.button)
    assert interface.history == ["takeForgeFootLock -range 105 130;"] and said(panel).startswith("Keyed")


def test_the_mirror_and_trim_tabs_change_the_scene(panel):
    old = scenes.positions(["hero:RightFoot"], range(105, 121))
    click(tab_of(panel, "mirror").button)
    tab = tab_of(panel, "trim")
    type_into(tab.form.fields["scene_range"].box, "105:120")
    click(tab.button)
    assert scenes.positions(["hero:LeftFoot"], range(START, START + 16)) == pytest.approx(old * [-1, 1, 1], abs=1e-3)


def test_cancel_leaves_the_scene_as_it_was(panel, monkeypatch):
    before, label = scenes.snapshot(), QtWidgets.QProgressDialog.setLabelText

    def press_cancel_when_checking(dialog, stage):
        label(dialog, stage)
        if stage == "Checking":  # so the keys are written already
            dialog.show()
            click(dialog.findChild(QtWidgets.QPushButton))

    monkeypatch.setattr(QtWidgets.QProgressDialog, "setLabelText", press_cancel_when_checking)
    click(panel.current.button)
    assert said(panel).startswith("Cancelled") and scenes.snapshot() == before


@pytest.mark.parametrize("deferred", [False, True])
def test_settings_come_back_but_not_those_of_one_shot(panel, interface, deferred):
    fields = panel.current.form.fields
    type_into(fields["scene_range"].box, "105:130")
    click(fields["lock_left"].box)
    type_into(fields["blend_frames"].box, "5")
    cmds.deleteUI(desktop.PANEL_CONTROL)
    interface.defers_ui_script = deferred
    again = open_panel()
    assert again is not panel and again.isVisible() and open_panel() is again
    assert again.current.values() == {"lock_left": False, "blend_frames": 5.0}


@pytest.mark.parametrize("text", ["{", "[]", '{"live": 1, "tab": "gone", "forms": {"footlock": {"method": "old"}}}'])
def test_damaged_settings_are_ignored(interface, text):
    interface.option_vars["takeForgePanel"] = text
    assert open_panel("").current.values() == {}


def test_scrolling_changes_no_setting(interface):
    for option in command_options(offered_tools()[0]):
        field = field_for(option, str)
        field.set_value(option.default)
        wheel(field.widget, QtCore.QPoint(3, 3), -1)
        assert field.value() == option.default


def test_the_delete_key_never_reaches_the_scene(panel):
    for key, kept in ((Qt.Key.Key_Delete, True), (Qt.Key.Key_Z, False)):
        event = QtGui.QKeyEvent(QtCore.QEvent.Type.KeyPress, key, NO_KEY)
        panel.keyPressEvent(event)
        assert event.isAccepted() == kept


def test_named_joints_and_controls_are_stored_on_the_character(panel):
    legs = panel.current.legs
    click(legs.heading)
    cmds.select(["hero:LeftFoot", "hero:LeftToeBase", "hero:LeftUpLeg", "hero:LeftLeg"])
    click(legs.lines["left", "chain"].widget.findChild(QtWidgets.QToolButton))
    settle(panel)
    assert stored("takeForgeRig")["legs"] == {
        side.lower(): {
            "chain": [f"hero:{side}{part}" for part in ("UpLeg", "Leg", "Foot")],
            "toe": f"hero:{side}ToeBase",
        }
        for side in ("Left", "Right")
    }
    type_into(legs.lines["right", "feet"].box, "foot_ctl")
    type_into(legs.lines["right", "toe"].box, "hero:RightToeBse")
    settle(panel)
    assert stored("takeForgeControls")["feet"] == {"right": "foot_ctl"}
    assert "RightToeBase" in panel.current.detected.text()  # the error offers the right name


def test_a_click_on_a_finding_goes_to_its_frame(panel):
    tab = tab_of(panel, "check")
    click(tab.button)
    settle(panel)
    finding = tab.findings.topLevelItem(0)
    click(tab.findings.viewport(), tab.findings.visualItemRect(finding).center())
    assert START < cmds.currentTime(query=True) == float(finding.text(0))
    assert f"frame {finding.text(0)}," in finding.text(2)


def test_the_bone_map_is_found_edited_and_obeyed(panel):
    scenes.build(scenes.slider(), start=START, prefix="mocap:")
    tab = tab_of(panel, "retarget")
    type_into(tab.form.fields["source"].box, "mocap:Hips")
    click(tab.find_map)
    (head,) = tab.bones.findItems("head", Qt.MatchFlag.MatchExactly)
    assert (head.text(1), head.text(2)) == ("mocap:Head", "hero:Head")
    (neck,) = tab.bones.findItems("neck", Qt.MatchFlag.MatchExactly)
    tab.bones.editItem(neck, 2)
    editor = tab.bones.findChild(QtWidgets.QLineEdit)
    assert "hero:Neck" in editor.completer().model().stringList()
    type_into(editor, "")
    settle(panel)
    kept = stored("takeForgeBoneMap")
    assert "source" not in kept and (kept["target"]["neck"], kept["target"]["head"]) == (None, "hero:Head")
    click(tab.button)
    assert said(panel).startswith("Keyed") and neck.text(2) == ""


def test_a_recipe_runs_on_the_character_as_one_undo_and_over_files(panel, tmp_path):
    recipe = tmp_path / "clean up.toml"
    recipe.write_text('version = 1\n[[step]]\ntool = "smooth"\n[[step]]\ntool = "footlock"\n')
    plant, before = panel.current.timeline.plants.of_leg("left")[0], scenes.snapshot()
    tab = tab_of(panel, "recipe")
    type_into(tab.form.fields["recipe"].box, f'"{recipe}"')
    click(tab.button)
    assert ball_travel(plant) < 0.3, said(panel)
    cmds.undo()
    assert scenes.snapshot() == before

    save(scenes.slider(), tmp_path / "clips" / "walk.bvh")
    (tmp_path / "clips" / "broken.bvh").write_text("HIERARCHY")
    type_into(tab.inputs.box, str(tmp_path / "clips"))
    type_into(tab.output.box, str(tmp_path / "done"))
    click(tab.files_button)
    assert [tab.results.topLevelItem(row).text(0) for row in range(2)] == ["broken.bvh", "walk.bvh"]
    assert [path.name for path in (tmp_path / "done").glob("*.bvh")] == ["walk.bvh"] and scenes.snapshot() == before


def test_a_recipe_obeys_the_timeline_and_refuses_to_retarget_the_character_away(panel, tmp_path):
    lock = panel.current
    plant = lock.timeline.plants.of_leg("left")[0]
    click(lock.timeline, at(lock.timeline, "left", 8.5))
    click(lock.intended)
    tab = tab_of(panel, "recipe")
    click(tab.button)
    assert said(panel).startswith("Fill in Recipe first.")
    recipe = tmp_path / "recipe.toml"
    type_into(tab.form.fields["recipe"].box, str(recipe))
    recipe.write_text('version = 1\n[[step]]\ntool = "footlock"\n')
    click(tab.button)
    assert said(panel).startswith("Keyed") and ball_travel(plant) > 4
    save(scenes.slider(), tmp_path / "rig.bvh")
    recipe.write_text('version = 1\n[[step]]\ntool = "retarget"\nto = "rig.bvh"\n')
    click(tab.button)
    assert "Run it over files" in said(panel)
