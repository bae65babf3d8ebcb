"""Between a take's rows, which count from 0, and the frames of a scene's time slider."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from takeforge_maya.documents.base import Entry
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.model.take import Take
from takeforge_maya.report.summary import Summary

START_KEY = "start_frame"  # in a contacts document: the scene frame of its frame 0

_LIMBS = ("legs", "supports")  # the keys under which summaries and contacts documents have windows
_SAME_RATE = 1e-4  # files round their rates: 0.033333 s a frame is 30 fps


def frames_of(take: Take, start: int, scene_fps: float) -> Floats:
    """The scene frame of each row. A take of another rate keeps its timing, and so falls between frames."""
    step = scene_fps / take.fps
    return start + np.arange(take.frames) * (1.0 if abs(step - 1) < _SAME_RATE else step)


def contacts_within(document: Mapping[str, Any], frames: range) -> Mapping[str, Any]:
    """A contacts document that has a `start_frame`, as one for these scene frames."""
    if START_KEY not in document:
        return document
    entries = Entry(document, "The contacts").fields(["version", "legs", START_KEY], ["frames", "supports"])
    shift = entries[START_KEY].whole_number() - frames.start
    same_frames = shift == 0 and document.get("frames") == len(frames)

    def moved(window: Entry) -> dict[str, Any]:
        if isinstance(window.value, Mapping):
            fields = window.fields(["start", "stop"], ["intended_slide"])
        else:
            fields = dict(zip(("start", "stop"), window.elements(2), strict=True))
        start, stop = fields["start"].whole_number() + shift, fields["stop"].whole_number() + shift
        ends = {"start": max(start, 0), "stop": stop if same_frames else min(stop, len(frames))}
        return {key: entry.value for key, entry in fields.items()} | ends

    def within(limbs: Entry) -> dict[str, Any]:
        return {
            limb: [window for window in map(moved, windows.elements()) if window["start"] < window["stop"]]
            for limb, windows in limbs.items().items()
        }

    return {"version": document["version"]} | {key: within(entries[key]) for key in _LIMBS if key in entries}


def covers(document: Mapping[str, Any], frames: range) -> bool:
    """False for a valid contacts document that says nothing about some of these scene frames."""
    if START_KEY not in document or not isinstance(document.get("frames"), int):
        return True
    return bool(document[START_KEY] <= frames.start and frames.stop <= document[START_KEY] + document["frames"])


def with_scene_frames(summary: Summary, start: int, step: float) -> Summary:
    """The summary with a scene frame beside each row that it names. Scene ranges include their last frame."""

    def at(row: int | None) -> float | None:
        return None if row is None else plain_frame(start + row * step)

    def leg_in_scene(leg: Summary) -> Summary:
        plants = [
            plant | {"scene_start": at(plant["start"]), "scene_end": at(plant["stop"] - 1)} for plant in leg["plants"]
        ]
        windows = [[at(first), at(stop - 1)] for first, stop in leg["contacts"]]
        return leg | {"plants": plants, "scene_contacts": windows}

    def note_in_scene(note: Summary) -> Summary:
        named = rf"\bframe {note['frame']}\b(?!\.\d)|\bframes {note['frame']} to \d+"
        return note | {"scene_frame": at(note["frame"]), "message": re.sub(named, words_in_scene, note["message"])}

    def words_in_scene(words: re.Match[str]) -> str:
        return re.sub(r"\d+", lambda row: str(at(int(row[0]))), words[0])

    notes = {key: [note_in_scene(note) for note in summary[key]] for key in ("warnings", "findings")}
    legs = {key: [leg_in_scene(leg) for leg in summary[key]] for key in _LIMBS if key in summary}
    facts = summary["facts"]
    if "source_frames" in facts:
        facts = facts | {"scene_source_frames": [start + row for row in facts["source_frames"]]}
    if "touches" in facts:
        touches = [each | {"start": at(each["start"]), "stop": at(each["stop"])} for each in facts["touches"]]
        facts = facts | {"scene_touches": touches}
    return summary | notes | legs | {"facts": facts}


def plain_frame(frame: float) -> float:
    """For JSON and messages: 12 rather than 12.0."""
    rounded = round(float(frame), 4)
    return int(rounded) if rounded.is_integer() else rounded
