"""One tool on one character: sample, solve, check, write, and look again."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from takeforge_maya.anatomy.detect import character_of
from takeforge_maya.errors import RigError
from takeforge_maya.host import progress
from takeforge_maya.host.character import SceneCharacter
from takeforge_maya.host.clock import scene_fps
from takeforge_maya.host.edit import Edit
from takeforge_maya.host.inputs import frames_for, pick, tool_inputs
from takeforge_maya.host.read.gait_inputs import make_locators
from takeforge_maya.host.read.reading import Reading, read_character, with_rig_attributes
from takeforge_maya.host.stored import controls_for, read_stored
from takeforge_maya.host.write.cycles import one_cycle_of
from takeforge_maya.host.write.layers import remove_last_layer
from takeforge_maya.host.write.trails import draw_trails
from takeforge_maya.host.write.verifying import verify
from takeforge_maya.host.write.writing import Origin, Writer, Written
from takeforge_maya.maya_data.body import body_of
from takeforge_maya.maya_data.flags import LocatorOptions, ReadingOptions, WritingOptions
from takeforge_maya.maya_data.frames import START_KEY, frames_of, plain_frame, with_scene_frames
from takeforge_maya.maya_data.matrices import positions_of, worlds_of
from takeforge_maya.model.character import Character
from takeforge_maya.model.diff import moved_axes, turned_joints
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.motion.result import Result
from takeforge_maya.report.summary import Summary, summarise
from takeforge_maya.tools.base import Tool

_STALE_CONTACTS = Note("stale-contacts", "The stored contacts belong to the old motion. Detect or forget them.")


def run_tool(tool: Tool, character: SceneCharacter, values: Mapping[str, Any], edit: Edit) -> Summary:
    """`values` go by the names of `command_options`, with the range as a half-open pair of scene frames.

    Whatever is written is recorded in `edit`. After any failure, the scene is as it was.
    """
    reading_options, writing = pick(ReadingOptions, values), pick(WritingOptions, values)
    if writing.controls is None and reading_options.use_stored:
        writing = replace(writing, controls=controls_for(character))
    frames, chosen = frames_for(tool, reading_options)
    if tool.locks_feet and chosen is None:  # as a loop, it gets a lock that holds in every lap
        frames = one_cycle_of(character.nodes, frames)
    feet = tuple(values[name] for name in ("left_foot", "right_foot") if values.get(name))
    mark, to_key = f"{tool.name} {character.top.path}", tool.suffix is not None and writing.output != "copy"
    with edit.all_or_nothing():
        if writing.output == "replace-layer":
            remove_last_layer(edit, mark)
        legs_only = tool.reads_only_legs(values) and writing.output != "copy"
        for sparse in (legs_only, False):
            reading = read_character(character, frames, reading_options, sparse, feet, to_key=to_key)
            if to_key and not sparse:
                reading = with_rig_attributes(reading)
            take, options, notes = tool_inputs(tool, values, reading, chosen)
            progress.report("Solving")
            result, written = tool.run(take, options), Written()
            if not (sparse and _changes_unsampled(reading, result.take)):
                break
        if tool.suffix and result.take is not take:
            origin = Origin(tool.suffix(options), mark, is_partial=chosen not in (None, frames))
            result, written = write_result(edit, reading, result, writing, origin)
        if writing.dry_run:
            edit.take_back()
        if writing.trails:
            written.trails = _show_trails(edit, reading, result)
        if pick(LocatorOptions, values).locators and not writing.dry_run:
            name = f"{character.top.bare_name}_Footholds"
            written.locators = make_locators(edit, name, result.documents["footholds"], reading.take.space)
        new_timing = tool.changes_timing or result.take.frames != take.frames
        if new_timing and written.output in ("joints", "layer") and read_stored(character, "contacts"):
            notes.append(_STALE_CONTACTS)
        return _summary(reading, take, _with_warnings(result, notes), written, writing.dry_run)


def _changes_unsampled(reading: Reading, made: Take) -> bool:
    """Whether a tool that should need only the legs has changed a joint whose poses were mere estimates."""
    take = reading.take
    changed = turned_joints(take.rotations, made.rotations) | moved_axes(take.translations, made.translations).any(1)
    return not reading.sampled.issuperset(np.flatnonzero(changed).tolist())


def write_result(
    edit: Edit, reading: Reading, result: Result, options: WritingOptions, origin: Origin
) -> tuple[Result, Written]:
    result = replace(result, take=replace(result.take, space=reading.take.space))
    rig = _rig_of(result)
    writer = Writer(reading, result, rig, options, origin)
    if not options.dry_run:
        writer.write(edit)
        result = verify(writer, reading, result)
    elif writer.may_not_follow:
        trial = Edit()
        with trial.all_or_nothing():
            writer.write(trial)
            verify(writer, reading, result)
        trial.take_back()
        writer.written.keys = 0
    else:
        writer.rehearse()
    return _with_warnings(result, writer.notes), writer.written


def _rig_of(result: Result) -> Character | None:
    if result.motion:
        return result.motion.character if result.motion.character.legs else None
    with suppress(RigError):
        return character_of(result.take)
    return None


def _show_trails(edit: Edit, reading: Reading, result: Result) -> str | None:
    """Of the ankles. The plants are those of the result."""
    character, made = _rig_of(result), replace(result.take, space=reading.take.space)
    if character is None:
        return None
    before, after = (positions_of(worlds_of(take)) for take in (reading.take, made))
    contacts = result.motion.contacts if result.motion else ()
    paths, plants = {}, {}
    for leg in character.legs:
        paths[leg.name, "before"] = before[:, made.skeleton.source_nodes[leg.ankle]]
        path = paths[leg.name, "after"] = after[:, leg.ankle]
        plants[leg.name] = [
            np.median(path[each.start : each.stop], axis=0) for each in contacts if each.limb == leg.name
        ]
    return draw_trails(edit, paths, plants, body_of(made, character, with_arms=False).scale)


def _with_warnings(result: Result, notes: list[Note]) -> Result:
    return replace(result, report=replace(result.report, warnings=(*result.report.warnings, *notes)))


def _summary(reading: Reading, take: Take, result: Result, written: Written, dry_run: bool) -> Summary:
    start, fps = reading.frames.start, scene_fps()
    scene = {
        "character": reading.character.name,
        "start": start,
        "end": plain_frame(frames_of(result.take, start, fps)[-1]),
        "fps": fps,
        "rest_source": reading.take.skeleton.rest_source.value,
        "dry_run": dry_run,
    }
    documents = {
        kind: {**document, START_KEY: start} if kind == "contacts" else document
        for kind, document in result.documents.items()
    }
    summary = with_scene_frames(summarise(take, result), start, fps / result.take.fps)
    return summary | {"scene": scene | asdict(written), "documents": documents}
