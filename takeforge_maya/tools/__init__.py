"""One module per tool: its options, one function, and the `TOOL` from which every door is derived."""

from __future__ import annotations

from importlib import import_module

from takeforge_maya.errors import OptionError, did_you_mean
from takeforge_maya.tools.tool import Tool

# In the order in which doors list them. A module is imported only when needed, to keep start-up short.
MODULE_OF_COMMAND = {
    "footlock": "foot_lock",
    "check": "check",
    "loop": "make_loop",
    "rootmotion": "root_motion",
    "retime": "retime",
    "smooth": "smooth",
    "markers": "sync_markers",
    "retarget": "retarget",
    "gait": "gait",
    "ballistic": "ballistic",
}


def find_tool(command: str) -> Tool:
    if command not in MODULE_OF_COMMAND:
        raise OptionError(f"There is no tool '{command}'.{did_you_mean(command, MODULE_OF_COMMAND)}")
    return import_module(f"{__name__}.{MODULE_OF_COMMAND[command]}").TOOL


def all_tools() -> list[Tool]:
    return [find_tool(command) for command in MODULE_OF_COMMAND]
