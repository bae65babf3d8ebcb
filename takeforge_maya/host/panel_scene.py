"""The open scene, as the panel sees it."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from maya import cmds
from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma

from takeforge_maya.batch_api import run_recipe
from takeforge_maya.documents.base import require_document
from takeforge_maya.documents.controls import CONTROLS_VERSION
from takeforge_maya.errors import OptionError, SceneError, TakeForgeError
from takeforge_maya.host.character import SceneCharacter, find_character
from takeforge_maya.host.clock import time_of
from takeforge_maya.host.commands import ToolCommand
from takeforge_maya.host.controls.survey import survey
from takeforge_maya.host.desktop import load_plugin
from takeforge_maya.host.edit import Edit
from takeforge_maya.host.nodes import find_node, matching
from takeforge_maya.host.progress import CancelledError, reporting_to
from takeforge_maya.host.read.meshes import without_scenery
from takeforge_maya.host.read.reading import read_current_pose
from takeforge_maya.host.read.stepping import never_stepping
from takeforge_maya.host.run import run_tool
from takeforge_maya.host.stored import controls_for, read_stored, save_controls_for_rig, write_stored
from takeforge_maya.host.write.trails import trail_groups
from takeforge_maya.io import load
from takeforge_maya.maya_data.echo import mel_command
from takeforge_maya.maya_data.flags import ReadingOptions, command_keywords, command_options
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

    def preview(self, tool: Tool, values: Mapping[str, Any], progress: StageProgress, *, asked: bool = True) -> Summary:
        values = {**values, "dry_run": True, "trails": False}
        if ends := _whole_range(values):
            values["scene_range"] = ends[0], ends[1] + 1
        # Not through the command, which would repeat its warnings at every reading.
        with _reporting(progress), nullcontext() if asked else never_stepping():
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

    def keyed_nodes(self) -> dict[str, list[str]]:
        character = self._character()
        return _names_by_part(character, controls_for(character))

    def use_selected_controls(self) -> None:
        character, chosen = self._character(), self.selection()
        if not chosen:
            raise SceneError("Select the controls to be keyed first, such as the feet and the body.")
        document = {"version": CONTROLS_VERSION, "controls": chosen}
        used = survey(character, document, ReadingOptions()).used
        if idle := [name for name in chosen if find_node(name) not in used]:
            raise SceneError(
                f"{', '.join(idle)} cannot be keyed to pose {character.name} at this frame. Nothing was stored."
            )
        write_stored(character, "controls", document)

    def save_controls_for_rig(self) -> None:
        character = self._character()
        save_controls_for_rig(character, read_stored(character, "controls"))

    def store_profile(self, path: str | None) -> None:
        character = self._character()
        document = None if path is None else require_document(path)
        if document is not None:  # one that does not fit would fail every later run
            read_current_pose(character, ReadingOptions(profile_file=path))
        write_stored(character, "profile", document)

    def select(self, names: Sequence[str]) -> None:
        cmds.select(*(find_node(name).path for name in names), replace=True)

    def remove_trails(self) -> None:
        if groups := trail_groups():
            cmds.delete(*(group.path for group in groups))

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
            character = find_character(without_scenery(list(map(find_node, self.selection()))))
        except SceneError:
            if not (self._last_path and matching(self._last_path)):
                raise
            return find_character([self._last_path])
        self._last_path = character.top.path
        return character


def _names_by_part(character: SceneCharacter, named: StoredDocument | None) -> dict[str, list[str]]:
    found = survey(character, named, ReadingOptions())
    poles = {part: [pole] for part, pole in found.poles.items()}
    return {
        part + "_leg" * (part in found.legs): [node.name for node in nodes + poles.get(part, [])]
        for part, nodes in found.nodes.items()
    }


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
