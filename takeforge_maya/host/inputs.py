"""A command's values as its tool wants them: scene frames as rows, and things in the scene as takes and documents."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from takeforge_maya.errors import OptionError
from takeforge_maya.host.character import find_character
from takeforge_maya.host.clock import highlighted_range, playback_range
from takeforge_maya.host.nodes import find_node
from takeforge_maya.host.read.gait_inputs import footholds_of_locators, path_of_curve
from takeforge_maya.host.read.meshes import mesh_of_nodes
from takeforge_maya.host.read.reading import Reading, read_character
from takeforge_maya.host.stored import ATTRIBUTE_OF_KIND, read_stored
from takeforge_maya.io import load, load_ground
from takeforge_maya.maya_data.flags import TARGET, ReadingOptions, SourceOptions, has_target
from takeforge_maya.maya_data.frames import contacts_within, covers
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.options import Option, Options, describe
from takeforge_maya.tools.base import Tool

_OptionsT = TypeVar("_OptionsT", bound=Options)

_STORED_OPTIONS = ATTRIBUTE_OF_KIND.keys() - {"profile"}  # that one is applied when a character is read
_DOCUMENT_OF_NODE = {"path": path_of_curve, "footholds": footholds_of_locators}


def pick(options: type[_OptionsT], values: Mapping[str, Any]) -> _OptionsT:
    return options(**{each.name: values[each.name] for each in describe(options) if each.name in values})


def frames_for(tool: Tool, options: ReadingOptions) -> tuple[range, range | None]:
    """The frames to sample, and those of them that the user chose.

    A tool that can confine itself to a range sees the whole playback range, and so both ends of each plant.
    """
    chosen, playback = range(*options.scene_range) if options.scene_range else highlighted_range(), playback_range()
    confines = any(each.flag == "range" for each in describe(tool.options)) and not tool.cuts_to_range
    if chosen is None or (confines and chosen[0] in playback and chosen[-1] in playback):
        return playback, chosen
    return chosen, chosen


def tool_inputs(
    tool: Tool, values: Mapping[str, Any], reading: Reading, chosen: range | None
) -> tuple[Take, Options, list[Note]]:
    """The take that goes in and the tool's options, with a note for each stored document among them."""
    reading_options = pick(ReadingOptions, values)
    own: dict[str, Any] = {}
    notes = []
    for declared in describe(tool.options):
        value = values.get(declared.name)
        if declared.flag == "range" and chosen:
            own[declared.name] = chosen.start - reading.frames.start, chosen.stop - reading.frames.start
        elif value is not None:
            own[declared.name] = _converted(declared, value, reading)
        elif declared.kind == "file" and declared.flag in _STORED_OPTIONS and reading_options.use_stored:
            stored = read_stored(reading.character, declared.flag)
            if stored is not None:
                own[declared.name] = _converted(declared, stored, reading)
                notes.append(_stored_note(declared.flag, stored, reading))
    if not has_target(tool):
        return reading.take, tool.options.from_mapping(own), notes
    source = _source(pick(SourceOptions, values), reading, reading_options)
    return source, tool.options.from_mapping(own | {TARGET: reading.take}), notes


def _converted(declared: Option, value: Any, reading: Reading) -> Any:
    if declared.kind == "mesh":
        return (
            mesh_of_nodes([find_node(name) for name in value.replace(",", " ").split()])
            if _names_a_node(value)
            else load_ground(value)
        )
    if declared.flag in _DOCUMENT_OF_NODE and _names_a_node(value):
        return _DOCUMENT_OF_NODE[declared.flag](value, reading.take.space)
    if declared.name == "at_frame":
        if value not in reading.frames:
            raise OptionError(
                f"At must be a whole frame from {reading.frames[0]} to {reading.frames[-1]}, not {value:g}."
            )
        return value - reading.frames.start
    if declared.flag == "contacts" and isinstance(value, Mapping):
        return contacts_within(value, reading.frames)
    return value


def _names_a_node(value: Any) -> bool:
    """A file has a suffix, and no node's name has a dot."""
    return isinstance(value, str) and "." not in value


def _source(options: SourceOptions, target: Reading, reading_options: ReadingOptions) -> Take:
    """A file is read by TakeForge itself, so nothing is imported into the scene."""
    if not _names_a_node(options.source):
        return load(options.source, take=options.source_take)
    character = find_character([options.source])
    if character.top == target.character.top:
        raise OptionError(f"{character.name} is both the source and the target. Select the character to be animated.")
    return read_character(
        character, target.frames, replace(reading_options, rig_file=None, profile_file=None, rest_frame=None)
    ).take


def _stored_note(kind: str, document: Mapping[str, Any], reading: Reading) -> Note:
    message = f"Used the {kind} stored on {reading.character.name}."
    if not covers(document, reading.frames):
        message += " They were made for another range, and the frames outside that have none."
    return Note(f"stored-{kind}", message)
