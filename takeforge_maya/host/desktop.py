"""Putting TakeForge into a running Maya, and taking it out. Importing this needs neither NumPy nor Qt."""

from __future__ import annotations

import os
import sys
from importlib.util import find_spec
from pathlib import Path

from maya import cmds

from takeforge_maya.errors import BuildError
from takeforge_maya.files import write_text
from takeforge_maya.ui import icons
from takeforge_maya.version import __version__

PLUGIN = "takeforge"
PANEL_CONTROL = "takeForgePanelControl"

_PACKAGE = Path(__file__).resolve().parents[1]


def plugin_file() -> Path:
    """Inside the package; in a source folder, beside it."""
    folder = _PACKAGE / "plug-ins"
    return (folder if folder.exists() else _PACKAGE.parent / folder.name) / f"{PLUGIN}.py"


def load_plugin() -> None:
    if not cmds.pluginInfo(PLUGIN, query=True, loaded=True):
        cmds.loadPlugin(plugin_file().as_posix(), quiet=True)


def require_numpy() -> None:
    if find_spec("numpy") is None:
        raise BuildError(
            "TakeForge needs NumPy, which this Maya lacks. Drop TakeForge's installer to see how to add it."
        )


def set_up() -> None:
    """Load the plug-in, now and at every start, and add the shelf. No restart is needed."""
    require_numpy()
    from takeforge_maya.host import shelf

    _extend_path("MAYA_PLUG_IN_PATH", plugin_file().parent.as_posix())
    _extend_path("XBMLANGPATH", icons.ICONS_FOLDER.as_posix() + "/%B" * (sys.platform == "linux"))
    load_plugin()
    cmds.pluginInfo(PLUGIN, edit=True, autoload=True)
    shelf.add_shelf()


def take_down() -> None:
    """The commands stay until Maya closes: unloading them would cost the user's undo queue."""
    from takeforge_maya.host import shelf

    if cmds.workspaceControl(PANEL_CONTROL, exists=True):
        cmds.deleteUI(PANEL_CONTROL)
    if cmds.pluginInfo(PLUGIN, query=True, loaded=True):
        cmds.pluginInfo(PLUGIN, edit=True, autoload=False)
    shelf.remove_menu()
    shelf.remove_shelf()


def register() -> None:
    """After `pip install`: write a module file by which this Maya finds the plug-in and its icons, and set up."""
    maya = cmds.about(majorVersion=True)
    plugins = Path(os.path.relpath(plugin_file().parent, _PACKAGE)).as_posix()
    header = f"+ MAYAVERSION:{maya} TakeForge {__version__} {_PACKAGE.as_posix()}"
    write_text(_pip_module_file(), f"{header}\nplug-ins: {plugins}\nicons: ui/icons\n")
    set_up()


def unregister() -> None:
    """Before `pip uninstall`."""
    take_down()
    _pip_module_file().unlink(missing_ok=True)


def _pip_module_file() -> Path:
    return Path(cmds.internalVar(userAppDir=True), str(cmds.about(majorVersion=True)), "modules", "TakeForge.mod")


def _extend_path(variable: str, entry: str) -> None:
    entries = list(filter(None, os.environ.get(variable, "").split(os.pathsep)))
    os.environ[variable] = os.pathsep.join(dict.fromkeys([*entries, entry]))
