"""A Maya command for every tool."""

from __future__ import annotations

import json
from typing import Any, ClassVar

from maya.api import OpenMaya as om

from takeforge_maya.batch import recipe_tool
from takeforge_maya.errors import OptionError, TakeForgeError
from takeforge_maya.host.character import find_character
from takeforge_maya.host.edit import Edit
from takeforge_maya.host.nodes import nodes_in
from takeforge_maya.host.progress import progress_window
from takeforge_maya.host.read.meshes import ground_among
from takeforge_maya.host.run import run_tool
from takeforge_maya.host.selected_limb import limb_among
from takeforge_maya.maya_data import measure_ground
from takeforge_maya.maya_data.flags import command_options, maya_flag, path_or_document, short_flag
from takeforge_maya.options import Option
from takeforge_maya.tools import all_tools
from takeforge_maya.tools.base import Tool
from takeforge_maya.version import __version__


class ToolCommand(om.MPxCommand):
    """Returns one JSON string. It is one undo step if it changed anything, and otherwise none."""

    tool: ClassVar[Tool]
    refusal: ClassVar[TakeForgeError | None] = None  # the latest, since Maya rewords what a command raises

    def __init__(self) -> None:
        super().__init__()
        self._edit = Edit()

    @classmethod
    def create(cls) -> ToolCommand:
        return cls()

    @classmethod
    def create_syntax(cls) -> om.MSyntax:
        syntax = om.MSyntax()
        for declared in command_options(cls.tool):
            syntax.addFlag(f"-{short_flag(declared)}", f"-{maya_flag(declared)}", _argument_types(declared))
        syntax.setObjectType(om.MSyntax.kSelectionList)
        syntax.useSelectionAsDefault(True)
        return syntax

    def doIt(self, arguments: om.MArgList) -> None:
        database = om.MArgDatabase(self.syntax(), arguments)
        try:
            given = [each for each in command_options(self.tool) if database.isFlagSet(f"-{short_flag(each)}")]
            values = {declared.name: _value(database, declared) for declared in given}
            nodes, selected_ground = ground_among(nodes_in(database.getObjectList()), self.tool)
            for name in selected_ground.keys() - values.keys():
                values[name] = selected_ground[name]
                om.MGlobal.displayInfo(f"{self.tool.title} takes {values[name]} as the ground.")
            character = find_character(nodes)
            values |= limb_among(nodes, character, self.tool, values)
            with progress_window(self.tool.title):
                summary = run_tool(self.tool, character, values, self._edit)
        except TakeForgeError as error:
            ToolCommand.refusal = error
            raise RuntimeError(str(error)) from None
        for warning in summary["warnings"]:
            self.displayWarning(warning["message"])
        self.setResult(json.dumps(summary))

    def isUndoable(self) -> bool:
        return bool(self._edit)

    def undoIt(self) -> None:
        self._edit.undo()

    def redoIt(self) -> None:
        self._edit.redo()


def offered_tools() -> list[Tool]:
    """Those with a tab, a shelf button and a menu item."""
    return [*all_tools(), recipe_tool.RECIPE]


def command_tools() -> list[Tool]:
    return [*offered_tools(), measure_ground.MEASURE_GROUND]


def register_commands(plugin: om.MObject) -> None:
    functions = om.MFnPlugin(plugin, "TakeForge", __version__, "Any")
    for tool in command_tools():
        command: Any = type(tool.maya_command, (ToolCommand,), {"tool": tool})
        functions.registerCommand(tool.maya_command, command.create, command.create_syntax)


def deregister(plugin: om.MObject) -> None:
    functions = om.MFnPlugin(plugin)
    for tool in command_tools():
        functions.deregisterCommand(tool.maya_command)


def _argument_types(declared: Option) -> int | tuple[int, int]:
    if declared.name == "dry_run":
        return om.MSyntax.kNoArg
    types: dict[str, int | tuple[int, int]] = {
        "bool": om.MSyntax.kBoolean,
        "int": om.MSyntax.kDouble,  # Maya's queries give frames as floats; the option checks that it is whole
        "float": om.MSyntax.kDouble,
        "range": (om.MSyntax.kDouble, om.MSyntax.kDouble),
    }
    return types.get(declared.kind, om.MSyntax.kString)


def _value(database: om.MArgDatabase, declared: Option) -> Any:
    flag = f"-{short_flag(declared)}"
    if declared.name == "dry_run":
        return True
    if declared.kind == "bool":
        return database.flagArgumentBool(flag, 0)
    if declared.kind in ("int", "float"):
        return database.flagArgumentDouble(flag, 0)
    if declared.kind == "range":
        first, last = (database.flagArgumentDouble(flag, index) for index in (0, 1))
        if not (first.is_integer() and last.is_integer() and first <= last):
            raise OptionError(f"-{maya_flag(declared)} takes a first and a last whole frame, not {first:g} {last:g}.")
        return int(first), int(last) + 1
    text = database.flagArgumentString(flag, 0)
    return path_or_document(text, f"-{maya_flag(declared)}") if declared.kind == "file" else text
