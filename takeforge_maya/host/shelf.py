"""The shelf and the menu. Their buttons hold plain text and no path, so Maya can save them and they outlive updates."""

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
    present = {cmds.shelfButton(button, query=True, command=True) for button in buttons}
    for tool in offered_tools():
        if _opening(tool) not in present:
            cmds.shelfButton(
                parent=SHELF,
                label=tool.title,
                annotation=f"{tool.title}: {tool.summary}",
                image=icon_name(tool.command),
                command=_opening(tool),
                sourceType="python",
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
        _add_item(f"{tool.title}...", tool.summary, _opening(tool), image=image)
    cmds.menuItem(parent=MENU, divider=True)
    _add_item(
        "Restore Shelf", "Add the TakeForge shelf, or the buttons that it lacks.", _calling("shelf", "add_shelf()")
    )


def remove_menu() -> None:
    if is_interactive() and cmds.menu(MENU, exists=True):
        cmds.deleteUI(MENU, menu=True)


def _add_item(label: str, annotation: str, script: Any, **more: Any) -> None:
    cmds.menuItem(parent=MENU, label=label, annotation=annotation, command=script, sourceType="python", **more)


def _opening(tool: Tool) -> Any:
    return _calling("panel", f"show({tool.command!r})")


def _calling(module: str, call: str) -> Any:
    """Python as text, where the stubs know only callables."""
    return f"import {__package__}.{module}; {__package__}.{module}.{call}"
