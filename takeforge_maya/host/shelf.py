"""The shelf, the menu and the hotkey commands. They hold plain text and no path, so they outlive updates."""

from __future__ import annotations

from typing import Any, cast

from maya import cmds, mel

from takeforge_maya.host.clock import is_interactive
from takeforge_maya.host.commands import offered_tools
from takeforge_maya.tools.base import Tool
from takeforge_maya.ui.icons import ICONS_FOLDER, icon_name

SHELF = "TakeForge"
MENU = "takeForgeMenu"


def add_shelf() -> None:
    """Make the shelf, or add the buttons that it lacks. The user's own buttons on it stay."""
    is_new = not cmds.shelfLayout(SHELF, exists=True)
    if is_new:
        mel.eval(f'addNewShelfTab "{SHELF}"')
    children = cast("list[str] | None", cmds.shelfLayout(SHELF, query=True, childArray=True)) or []
    if not (is_new or children):
        return  # Maya loads a saved shelf when it is first shown, and would not if it already had buttons
    buttons = [child for child in children if cmds.shelfButton(child, exists=True)]
    present = {cmds.shelfButton(button, query=True, command=True): button for button in buttons}
    for tool in offered_tools():
        if _running(tool) in present:
            continue
        if _opening(tool) in present:  # a button of an earlier release, which only opens the panel
            cmds.shelfButton(present[_opening(tool)], edit=True, sourceType="python", **_clicks(tool))
        else:
            cmds.shelfButton(
                parent=SHELF,
                label=tool.title,
                image=icon_name(tool.command),
                sourceType="python",
                **_clicks(tool),
            )


def remove_shelf() -> None:
    if cmds.shelfLayout(SHELF, exists=True):
        mel.eval(f'deleteShelfTab "{SHELF}"')  # Maya asks first, and keeps a copy of the shelf's file


def add_menu() -> None:
    if not is_interactive():
        return
    remove_menu()
    window = mel.eval("global string $gMainWindow; $takeForgeWindow = $gMainWindow")
    cmds.menu(MENU, label="TakeForge", parent=window, tearOff=True)
    for tool in offered_tools():
        image = (ICONS_FOLDER / icon_name(tool.command)).as_posix()
        _add_item(tool.title, tool.summary, _running(tool), image=image)
        _add_item(f"{tool.title} Options", tool.summary, _opening(tool), optionBox=True)
    cmds.menuItem(parent=MENU, divider=True)
    _add_item(
        "Restore Shelf", "Add the TakeForge shelf, or the buttons that it lacks.", _calling("shelf", "add_shelf()")
    )


def add_hotkey_commands() -> None:
    """For the Hotkey Editor. They stay until Maya closes, and as default commands are not saved in the preferences."""
    for tool in offered_tools() if is_interactive() else ():
        name = tool.maya_command[0].upper() + tool.maya_command[1:]
        for own_name, script in ((name, _running(tool)), (f"{name}Options", _opening(tool))):
            if not cmds.runTimeCommand(own_name, exists=True):
                cmds.runTimeCommand(
                    own_name,
                    annotation=tool.summary,
                    category=SHELF,
                    command=script,
                    commandLanguage="python",
                    default=True,
                )


def remove_menu() -> None:
    if is_interactive() and cmds.menu(MENU, exists=True):
        cmds.deleteUI(MENU, menu=True)


def _add_item(label: str, annotation: str, script: Any, **more: Any) -> None:
    cmds.menuItem(parent=MENU, label=label, annotation=annotation, command=script, sourceType="python", **more)


def _clicks(tool: Tool) -> dict[str, Any]:
    annotation = f"{tool.title}: {tool.summary} Double-click for the options."
    return {"annotation": annotation, "command": _running(tool), "doubleClickCommand": _opening(tool)}


def _running(tool: Tool) -> Any:
    return _calling("panel", f"run({tool.command!r})")


def _opening(tool: Tool) -> Any:
    return _calling("panel", f"show({tool.command!r})")


def _calling(module: str, call: str) -> Any:
    """Python as text, where the stubs know only callables."""
    return f"import {__package__}.{module}; {__package__}.{module}.{call}"
