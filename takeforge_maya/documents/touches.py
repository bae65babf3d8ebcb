"""The touches file, in which a user corrects when one part of the body is on another, or on the floor."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from takeforge_maya.documents.base import DocumentLike, Entry, open_document

TOUCHES_VERSION = 1

_Windows = dict[tuple[str, str], list[tuple[int, int]]]  # by a part and what it is on: half-open ranges of frames


def touches_document(frames: int, windows: Mapping[tuple[str, str], Sequence[tuple[int, int]]]) -> dict[str, Any]:
    """Pairs that never touch are left out."""
    touches = {_key(pair): [list(window) for window in listed] for pair, listed in windows.items() if listed}
    return {"version": TOUCHES_VERSION, "frames": frames, "touches": touches}


def read_touches(source: DocumentLike, pairs: Sequence[tuple[str, str]], frames: int) -> _Windows:
    """The windows of each of these pairs that the file lists."""
    document = open_document(source, "touches file", TOUCHES_VERSION, required=["touches"], optional=["frames"])
    if "frames" in document and document["frames"].whole_number() != frames:
        document["frames"].fail(f"is {document['frames'].value}, but the take has {frames}. Is it for another take?")
    known = {_key(pair): pair for pair in pairs}
    listed = document["touches"].fields(optional=known)
    return {known[key]: [_window(entry, frames) for entry in windows.elements()] for key, windows in listed.items()}


def _key(pair: tuple[str, str]) -> str:
    return " on ".join(pair)


def _window(entry: Entry, frames: int) -> tuple[int, int]:
    start, stop = (each.whole_number() for each in entry.elements(2))
    if not 0 <= start < stop <= frames:
        entry.fail(f"is {start} to {stop}, but needs 0 <= start < stop <= {frames}, with frames counted from 0.")
    return start, stop
