"""The panel, the shelf and the hotkeys on a control rig."""

import json

import pytest
from maya import cmds

from takeforge_maya.host import panel as docked
from takeforge_maya.host.desktop import PANEL_CONTROL
from takeforge_maya.ui.qt import QtWidgets
from tests.host import scenes, shots
from tests.standin.fixtures import new_scene, one_reading
from tests.standin.graph import scene
from tests.ui.hands import click, open_panel, said, settle

pytestmark = one_reading


@pytest.fixture
def rig(interface, request):
    made = shots.open_rig("advanced_skeleton", request)
    shots.walk(made)
    cmds.select("IKLeg_L")
    return made


def test_the_panel_names_what_it_will_key_and_steps_no_time_unasked(rig, interface):
    before = scenes.snapshot()
    scene.calls.clear()
    panel = open_panel()
    for event in ("SelectionChanged", "playbackRangeChanged"):
        interface.fire(event)
        settle(panel)
    assert scene.calls["setCurrentTime"] == 0 and scenes.snapshot() == before
    assert panel.keyed.text.text().startswith("Body: RootX_M\nLeft leg: IKLeg_L, PoleLeg_L\n")
    assert panel.current.detected.text().startswith("Click Refresh")
    click(panel.keyed.select)
    assert {"RootX_M", "IKLeg_R"} < {*cmds.ls(selection=True)}
    click(panel.current.button)
    steps = scene.calls["setCurrentTime"]
    settle(panel)
    assert "slide 0." in panel.current.detected.text() and scene.calls["setCurrentTime"] == steps
    assert [button.text() for button in panel.picker.buttons] == [tab.tool.title for tab in panel.tabs.values()]


def test_selected_controls_are_stored_and_can_be_saved_for_every_copy_of_the_rig(rig):
    panel = open_panel()
    cmds.select("FKIKLeg_L")
    click(panel.keyed.use_selected)
    assert said(panel).startswith("FKIKLeg_L cannot be keyed to pose Root_M")
    cmds.select("RollHeel_L")
    click(panel.keyed.use_selected)
    assert json.loads(cmds.getAttr("Root_M.takeForgeControls"))["controls"] == ["RollHeel_L"]
    assert "Left leg: RollHeel_L" in panel.keyed.text.text()
    click(panel.keyed.save)
    new_scene()
    shots.walk(shots.open_rig("advanced_skeleton", None))
    assert scenes.run("takeForgeFootLock", "Main")["scene"]["keyed"] == ["RollHeel_L", "IKLeg_R"]


def test_a_profile_that_fits_is_stored_on_the_character_and_an_empty_field_forgets_it(interface, tmp_path):
    cmds.select(scenes.build(scenes.slider(0.5))[0])
    profile = scenes.run("takeForgeCheck")["documents"]["profile"] | {"sole_height_cm": 5.0}
    panel, path = open_panel(), tmp_path / "hero.json"

    def store(document):
        path.write_text(json.dumps(document))
        panel.current.form.fields["profile_file"].set_value(document and path)
        panel.current.store_profile.click()

    store(profile | {"sole_height": 1})
    assert "unknown key 'sole_height'" in said(panel) and not cmds.objExists("Hips.takeForgeProfile")
    store(profile)
    assert json.loads(cmds.getAttr("Hips.takeForgeProfile")) == profile and not panel.current.values()
    store(None)
    assert not cmds.getAttr("Hips.takeForgeProfile")


def test_a_preview_names_the_nodes_and_draws_trails_that_one_click_removes(rig):
    panel, before = open_panel(), scenes.snapshot()
    trails = panel.current.form.fields["trails"]
    trails.set_value(True)
    click(panel.current.preview_button)
    assert said(panel).startswith("Would key IKLeg_L, IKLeg_R.") and cmds.objExists("takeForgeTrails")
    click(trails.widget.parent().findChild(QtWidgets.QToolButton))
    assert scenes.snapshot() == before


def test_a_shelf_button_runs_with_the_remembered_options_and_opens_no_panel(rig, interface):
    open_panel().current.form.fields["lock_right"].set_value(False)
    remembered = dict(interface.option_vars)
    cmds.deleteUI(PANEL_CONTROL)
    docked.run("footlock")
    assert interface.history[0] == "takeForgeFootLock -lockRight false;" and interface.history[1].startswith(
        "Keyed IKLeg_L."
    )
    assert not interface.controls and interface.option_vars == remembered
    docked.run("retarget")
    assert PANEL_CONTROL in interface.controls and interface.errors[0].startswith("Fill in Source first")
