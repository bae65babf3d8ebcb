"""One tool on one character: sample, solve, check, write, and look again."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any, TypeVar

from takeforge_maya.analysis.rig import find_rig
from takeforge_maya.errors import OptionError, RigError
from takeforge_maya.host import progress
from takeforge_maya.host.character import Character, find_character
from takeforge_maya.host.clock import highlighted_range, playback_range, scene_fps
from takeforge_maya.host.edit import Edit
from takeforge_maya.host.reading import Reading, read_character
from takeforge_maya.host.stored import ATTRIBUTE_OF_KIND, read_stored
from takeforge_maya.host.verifying import verify
from takeforge_maya.host.writing import Writer, Written
from takeforge_maya.model.note import Note
from takeforge_maya.model.report import Result
from takeforge_maya.model.rig import Rig
from takeforge_maya.model.take import Take
from takeforge_maya.options import Option, Options, describe
from takeforge_maya.report.summary import Summary, summarise
from takeforge_maya.scene.flags import TARGET, ReadingOptions, SourceOptions, WritingOptions, has_target, maya_flag
from takeforge_maya.scene.frames import START_KEY, contacts_within, frames_of, plain_frame, with_scene_frames
from takeforge_maya.storage import load
from takeforge_maya.tools.tool import Tool

_OptionsT = TypeVar("_OptionsT", bound=Options)

_LEGS_ONLY = ("foot_lock", "check_take", "measure_ground_contact")
_CUT_FROM_RANGE = ("make_loop",)  # their result replaces all that they were given


def run_tool(tool: Tool, character: Character, values: Mapping[str, Any], edit: Edit) -> Summary:
    """`values` go by the names of `command_options`, with ranges as half-open pairs of scene frames.

    Whatever is written is recorded in `edit`. After any failure, the scene is as it was.
    """
    reading_options, writing = _pick(ReadingOptions, values), _pick(WritingOptions, values)
    frames, chosen = _frames(tool, reading_options)
    own, notes = _own_values(tool, character, values, frames, reading_options.use_stored)
    own |= {each.name: _rows(chosen, frames) for each in describe(tool.options) if each.flag == "range" and chosen}
    if writing.controls is None and reading_options.use_stored:
        writing = replace(writing, controls=read_stored(character, "controls"))
    feet = tuple(own[name] for name in ("left_foot", "right_foot") if own.get(name))
    legs_only = tool.name in _LEGS_ONLY and writing.output != "copy"
    with edit.all_or_nothing():
        reading = read_character(character, frames, reading_options, legs_only, feet)
        take = reading.take
        if has_target(tool):
            own[TARGET], take = take, _source(_pick(SourceOptions, values), reading, reading_options)
        options = tool.options.from_mapping(own)
        progress.report("Solving")
        result = tool.run(take, options)
        written = None
        if result.take is not take:
            suffix = tool.suffix(options) if tool.suffix else f"_{tool.title.replace(' ', '')}"
            result, written = write_result(edit, reading, result, writing, suffix)
        result = replace(result, report=replace(result.report, warnings=(*notes, *result.report.warnings)))
        return _summary(reading, take, result, written, writing.dry_run)


def _pick(options: type[_OptionsT], values: Mapping[str, Any]) -> _OptionsT:
    return options(**{each.name: values[each.name] for each in describe(options) if each.name in values})


def _frames(tool: Tool, options: ReadingOptions) -> tuple[range, range | None]:
    """The frames to sample, and those of them that the user chose.

    A tool that can confine itself to a range sees the whole playback range, and so both ends of each plant.
    """
    chosen, playback = range(*options.scene_range) if options.scene_range else highlighted_range(), playback_range()
    has_range = any(each.flag == "range" for each in describe(tool.options)) and tool.name not in _CUT_FROM_RANGE
    if chosen is None or (has_range and chosen[0] in playback and chosen[-1] in playback):
        return playback, chosen
    return chosen, chosen


def _rows(chosen: range, frames: range) -> tuple[int, int]:
    return chosen.start - frames.start, chosen.stop - frames.start


def _own_values(
    tool: Tool, character: Character, values: Mapping[str, Any], frames: range, use_stored: bool
) -> tuple[dict[str, Any], list[Note]]:
    """The tool's own options, with stored documents filled in and scene frames turned into rows."""
    own, notes = {}, []
    for declared in describe(tool.options):
        value = values.get(declared.name)
        if value is None and use_stored and declared.kind == "file" and declared.flag in ATTRIBUTE_OF_KIND:
            value = read_stored(character, declared.flag)
            message = f"The {declared.flag} stored on {character.name} took the place of detection."
            notes += [Note(f"stored-{declared.flag}", message)] * (value is not None)
        if value is not None:
            own[declared.name] = _in_rows(declared, value, frames)
    return own, notes


def _source(options: SourceOptions, target: Reading, reading_options: ReadingOptions) -> Take:
    """A file is read by TakeForge itself, so nothing is imported into the scene."""
    if "." in options.source:  # no node's name has one
        return load(options.source, take=options.source_take)
    character = find_character([options.source])
    if character.top == target.character.top:
        raise OptionError(f"{character.name} is both the source and the target. Select the character to be animated.")
    return read_character(character, target.frames, replace(reading_options, rig_file=None, rest_frame=None)).take


def _in_rows(declared: Option, value: Any, frames: range) -> Any:
    if declared.kind == "take":
        return load(value)
    if declared.kind == "range":
        chosen = range(*value)
        if chosen[0] not in frames or chosen[-1] not in frames:
            raise OptionError(f"-{maya_flag(declared)} must lie within frames {frames[0]} to {frames[-1]}.")
        return _rows(chosen, frames)
    return contacts_within(value, frames) if declared.flag == "contacts" and isinstance(value, Mapping) else value


def write_result(
    edit: Edit, reading: Reading, result: Result, options: WritingOptions, suffix: str
) -> tuple[Result, Written]:
    result = replace(result, take=replace(result.take, space=reading.take.space))
    rig = _rig_of(result)
    writer = Writer(reading, result.take, rig, options, suffix)
    if options.dry_run:
        writer.rehearse()
    else:
        writer.write(edit)
        result = verify(writer, reading, result, rig, options.key_tolerance or 0.0)
    report = replace(result.report, warnings=(*result.report.warnings, *writer.notes))
    return replace(result, report=report), writer.written


def _rig_of(result: Result) -> Rig | None:
    if result.report.after:
        return result.report.after.footing.rig
    with suppress(RigError):
        return find_rig(result.take)
    return None


def _summary(reading: Reading, take: Take, result: Result, written: Written | None, dry_run: bool) -> Summary:
    start, fps = reading.frames.start, scene_fps()
    scene = {
        "character": reading.character.name,
        "start": start,
        "end": plain_frame(frames_of(result.take, start, fps)[-1]),
        "fps": fps,
        "rest_source": reading.take.skeleton.rest_source,
        "dry_run": dry_run,
    }
    scene |= asdict(written) if written else asdict(Written("")) | {"output": None}
    documents = {
        kind: {**document, START_KEY: start} if kind == "contacts" else document
        for kind, document in result.documents.items()
    }
    summary = with_scene_frames(summarise(take, result), start, fps / result.take.fps)
    return summary | {"scene": scene, "documents": documents}
