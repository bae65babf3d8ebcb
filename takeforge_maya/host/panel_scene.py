"""The open scene, as the panel sees it."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

from maya import cmds
from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma

from takeforge_maya.batch_api import run_recipe
from takeforge_maya.errors import OptionError, SceneError, TakeForgeError
from takeforge_maya.host.character import SceneCharacter, find_character
from takeforge_maya.host.clock import time_of
from takeforge_maya.host.commands import ToolCommand
from takeforge_maya.host.desktop import load_plugin
from takeforge_maya.host.edit import Edit
from takeforge_maya.host.nodes import find_node, matching
from takeforge_maya.host.progress import CancelledError, reporting_to
from takeforge_maya.host.run import run_tool
from takeforge_maya.host.stored import read_stored, write_stored
from takeforge_maya.io import load
from takeforge_maya.maya_data.echo import mel_command
from takeforge_maya.maya_data.flags import command_keywords, command_options
from takeforge_maya.options import Option
from takeforge_maya.report.summary import Summary
from takeforge_maya.tools.base import Tool
from takeforge_maya.ui.host_protocol import StageProgress, StoredDocument

_SETTINGS = "takeForgePanel"


class PanelScene:
    def __init__(self) -> None:
        self._last_path = ""

    def options(self, tool: Tool) -> Sequence[Option]:
        return command_options(tool)

    def character(self) -> str:
        return self._character().name

    def selection(self) -> list[str]:
        paths = cmds.ls(selection=True, long=True, objectsOnly=True) or []
        return [find_node(path).name for path in sorted(paths, key=lambda path: path.count("|"))]

    def joints(self, skeleton: str) -> list[str]:
        if "." in skeleton:  # no node's name has one
            return list(load(skeleton).skeleton.names)
        character = find_character([skeleton])
        return [character.nodes[joint].own_name for joint in character.joints]

    def preview(self, tool: Tool, values: Mapping[str, Any], progress: StageProgress) -> Summary:
        values = {**values, "dry_run": True}
        if ends := _whole_range(values):
            values["scene_range"] = ends[0], ends[1] + 1
        with _reporting(progress):  # not through the command, which would repeat its warnings at every reading
            return run_tool(tool, self._character(), values, Edit())

    def run(self, tool: Tool, values: Mapping[str, Any], progress: StageProgress) -> tuple[Summary, str]:
        _whole_range(values)
        path, keywords = self._character().top.path, command_keywords(tool, values)
        command = mel_command(tool.maya_command, keywords)
        load_plugin()
        om.MGlobal.displayInfo(command)
        ToolCommand.refusal = None
        cmds.undoInfo(openChunk=True, chunkName=tool.maya_command)  # by which the panel knows its own undo steps
        try:
            with _reporting(progress):
                result = getattr(cmds, tool.maya_command)(path, **keywords)
        except RuntimeError as error:
            raise ToolCommand.refusal or SceneError(f"Maya failed: {str(error).strip()}") from None
        finally:
            cmds.undoInfo(closeChunk=True)
        return json.loads(result if isinstance(result, str) else result[0]), command

    def run_over_files(self, recipe: str, inputs: str, output: str, progress: StageProgress) -> list[Summary]:
        def advance(_: object, done: int, total: int) -> None:
            if done < total and not progress(f"{done} of {total} files", done / total):
                raise TakeForgeError(f"Stopped after {done} of {total} files. Run again to do the rest.")

        progress("Starting", 0.0)
        return run_recipe(recipe, inputs, output, progress=advance)

    def stored(self, kind: str) -> StoredDocument | None:
        return read_stored(self._character(), kind)

    def store(self, kind: str, document: StoredDocument | None) -> None:
        write_stored(self._character(), kind, document)

    def go_to(self, frame: float) -> None:
        oma.MAnimControl.setCurrentTime(time_of(frame))

    def settings(self) -> str:
        return str(cmds.optionVar(query=_SETTINGS)) if cmds.optionVar(exists=_SETTINGS) else ""

    def keep_settings(self, text: str) -> None:
        om.MGlobal.setOptionVarValue(_SETTINGS, text)  # the command would be an undo step

    def _character(self) -> SceneCharacter:
        """With nothing selected, or a prop, the last character stays: animators click about all the time."""
        try:
            character = find_character()
        except SceneError:
            if not (self._last_path and matching(self._last_path)):
                raise
            return find_character([self._last_path])
        self._last_path = character.top.path
        return character


def _whole_range(values: Mapping[str, Any]) -> tuple[int, int] | None:
    ends = values.get("scene_range")
    if ends and None in ends:
        raise OptionError("Range needs both its first and its last frame, as in 10:48.")
    return ends


def _reporting(progress: StageProgress) -> AbstractContextManager[None]:
    def listen(stage: str, share: float) -> None:
        if not progress(stage, share):
            raise CancelledError

    return reporting_to(listen)
