import os
import re
from pathlib import Path

import pytest
from maya import cmds

from takeforge_maya.host import desktop, shelf
from takeforge_maya.host.commands import offered_tools
from takeforge_maya.maya_data.echo import mel_command
from takeforge_maya.ui.icons import ICONS_FOLDER
from tests.standin import interface
from tests.standin.fixtures import only_stand_in
from tests.standin.graph import scene

pytestmark = only_stand_in


@pytest.fixture
def ui(maya, monkeypatch, tmp_path):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    interface.desktop.reset()
    interface.desktop.user_folder = tmp_path
    scene.interactive = True
    cmds.unloadPlugin(desktop.PLUGIN)
    return interface.desktop


def test_each_tool_gets_a_button_and_a_menu_item_with_an_icon_of_its_own(ui):
    desktop.set_up()
    commands = [tool.command for tool in offered_tools()]
    buttons, items = ui.shelves[shelf.SHELF], ui.menus[shelf.MENU]
    assert [button["image"] for button in buttons] == [f"takeforge_{command}.png" for command in commands]
    assert [re.search(r"run\('(\w+)'\)", button["command"])[1] for button in buttons] == commands
    scripts = [button[click] for button in buttons for click in ("command", "doubleClickCommand")]
    assert [item["command"] for item in items[: len(scripts)]] == scripts
    assert [flags["command"] for flags in ui.hotkey_commands.values()] == scripts
    assert ui.hotkey_commands.keys() > {"TakeForgeFootLock", "TakeForgeFootLockOptions"}
    assert ICONS_FOLDER.as_posix() in os.environ["XBMLANGPATH"] and ui.autoloaded == {"takeforge"}


def test_restoring_the_shelf_adds_what_is_missing_and_keeps_the_users_own(ui):
    desktop.set_up()
    own = [{"command": "takeForgeFootLock -levelSoles true;"}, {"separator": True}]
    whole = ui.shelves[shelf.SHELF]
    ui.shelves[shelf.SHELF] = [*whole[1:], *own]
    exec(ui.menus[shelf.MENU][-1]["command"], {})
    assert ui.shelves[shelf.SHELF] == [*whole[1:], *own, whole[0]]


def test_the_buttons_of_the_first_release_are_brought_up_to_date_in_place(ui):
    old = "import takeforge_maya.host.panel; takeforge_maya.host.panel.show('footlock')"
    ui.shelves[shelf.SHELF] = [{"command": old, "image": "mine.png"}]
    desktop.set_up()
    first, *others = ui.shelves[shelf.SHELF]
    assert (first["doubleClickCommand"], first["image"], len(others)) == (old, "mine.png", len(offered_tools()) - 1)


def test_a_saved_shelf_that_maya_has_yet_to_load_is_left_alone(ui):
    ui.shelves[shelf.SHELF] = []
    desktop.set_up()
    assert ui.shelves[shelf.SHELF] == []


def test_unloading_the_plug_in_removes_the_menu(ui):
    desktop.load_plugin()
    assert shelf.MENU in ui.menus
    cmds.unloadPlugin(desktop.PLUGIN)
    assert not ui.menus


def test_without_numpy_the_plug_in_says_so(ui, monkeypatch):
    monkeypatch.setattr(desktop, "find_spec", lambda name: None)
    with pytest.raises(ImportError, match="needs NumPy"):
        desktop.load_plugin()


def test_a_pip_install_is_registered_by_a_module_file_and_leaves_nothing_behind(ui, tmp_path):
    desktop.register()
    header, plugins, icons = (tmp_path / "2026/modules/TakeForge.mod").read_text().splitlines()
    root = Path(header.split(" ", 4)[4])
    assert (root / plugins.removeprefix("plug-ins: ") / "takeforge.py").is_file()
    assert (root / icons.removeprefix("icons: ") / "takeforge_footlock.png").is_file()
    desktop.unregister()
    assert not (ui.shelves or ui.menus or ui.autoloaded or list(tmp_path.rglob("*.mod")))


def test_echoed_text_stays_text(maya):
    keywords = {"source": 'C:\\new "takes"\n`x`.fbx', "lock": False, "range": (-5, 48), "hipScale": 0.5}
    expected = r'cmd -source "C:\\new \"takes\"\n`x`.fbx" -lock false -range -5 48 -hipScale 0.5;'
    assert mel_command("cmd", keywords) == expected
