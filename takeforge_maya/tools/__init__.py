"""One module or package per tool: its options, its function, and the `Tool` from which every interface is derived."""

from __future__ import annotations

from importlib import import_module

from takeforge_maya.errors import OptionError, did_you_mean
from takeforge_maya.tools.base import Tool

# Where each is defined, in the order in which interfaces list them. A module is imported only when it is needed.
TOOL_OF_COMMAND = {
    "clean": "clean.tool.CLEAN",
    "footlock": "foot_lock.tool.FOOT_LOCK",
    "pin": "pin.PIN",
    "check": "check.tool.CHECK",
    "loop": "loop.tool.LOOP",
    "rootmotion": "root_motion.ROOT_MOTION",
    "retime": "retime.tool.RETIME",
    "smooth": "smooth.tool.SMOOTH",
    "trim": "trim.TRIM",
    "mirror": "mirror.MIRROR",
    "markers": "markers.MARKERS",
    "retarget": "retarget.tool.RETARGET",
    "gait": "gait.tool.GAIT",
    "terrain": "terrain.tool.TERRAIN",
    "ballistic": "ballistic.tool.BALLISTIC",
}


def find_tool(command: str) -> Tool:
    if command not in TOOL_OF_COMMAND:
        raise OptionError(f"There is no tool '{command}'.{did_you_mean(command, TOOL_OF_COMMAND)}")
    module, _, name = TOOL_OF_COMMAND[command].rpartition(".")
    return getattr(import_module(f"{__name__}.{module}"), name)


def all_tools() -> list[Tool]:
    return [find_tool(command) for command in TOOL_OF_COMMAND]
