"""Records that prove a file to be our own result, and say which steps it has had in place.

A record goes by the file's content, and is written before that content takes the file's place. So it is true after a
kill at any moment, it stops counting once someone edits the file, and shards need no lock to share a folder.
"""

from __future__ import annotations

import hashlib
import json
import os
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from takeforge_maya.errors import FileError
from takeforge_maya.files import read_bytes, real_path, write_text
from takeforge_maya.tools import all_tools

RECORDS_FOLDER = ".takeforge"
_VERSION = 1

_UNREADABLE = (FileError, ValueError, KeyError, TypeError, AttributeError, IndexError, RecursionError)


class Applied(NamedTuple):
    """A step that a take has had in place."""

    command: str
    options: str | None  # their digest; None matches any
    by_recipe: bool


class Past(NamedTuple):
    """What work in place has done to one take."""

    steps: Sequence[Applied] = ()
    documents: Mapping[str, Mapping[str, Any]] = {}  # that those steps gave, by kind


History = Mapping[str, Past]  # by take; "" stands for the one that is read when none is named


def is_our_output(path: Path) -> bool:
    """Whether the file is a result that was made from another file, and has not been changed since."""
    path = real_path(path)
    if not os.path.isdir(path.parent / RECORDS_FOLDER):  # noqa: PTH112 never raises
        return False
    with suppress(*_UNREADABLE):
        if _output_record(path, path).exists():
            return True
        # Resume records list the content of all that a job read, and then of what it wrote.
        files, content = read_resume_record(path)["files"], content_digest(path)
        return bool(content) and files.count(content) == 1 and files[0] != content
    return False


def record_output(path: Path, draft: Path) -> None:
    """Call this before the draft takes the path's place."""
    path = real_path(path)
    write_text(_output_record(path, draft), json.dumps({"version": _VERSION, "output": path.name}))


def history_of(path: Path, orders: str) -> History:
    """What runs that replaced this file by its own result did to it. `orders` are those of the job that asks."""
    path = real_path(path)
    if not os.path.isdir(path.parent / RECORDS_FOLDER):  # noqa: PTH112 never raises
        return {}
    record = _history_record(path, path)
    if not record.exists():
        return _history_from_resume_record(path, orders)
    try:
        takes = json.loads(read_bytes(record))["takes"]
        return {take: Past([Applied(*step) for step in steps], documents) for take, (steps, documents) in takes.items()}
    except _UNREADABLE:
        raise FileError(
            f"{path}: the record of the steps that it has had is damaged. Delete {record} to work on it all the same."
        ) from None


def record_history(path: Path, draft: Path, history: History) -> None:
    """Call this before the draft takes the path's place."""
    path = real_path(path)
    write_text(_history_record(path, draft), json.dumps({"version": _VERSION, "file": path.name, "takes": history}))


def resume_record(output: Path) -> Path:
    return output.parent / RECORDS_FOLDER / f"{text_digest(output.name)}.json"


def read_resume_record(output: Path) -> Any:
    return json.loads(read_bytes(resume_record(output)))


def text_digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:32]


def content_digest(path: Path) -> str:
    """A file's digest, since dates change with every checkout and are kept by some copies. Empty if it is unread."""
    digest = hashlib.sha256()
    try:
        for part in _parts(path):
            digest.update(read_bytes(part))
    except _UNREADABLE:
        return ""
    return digest.hexdigest()


def folded(name: str) -> str:
    """Equal for names that Windows or macOS take for the same."""
    return unicodedata.normalize("NFC", name).casefold()


def _output_record(path: Path, content: Path) -> Path:
    return path.parent / RECORDS_FOLDER / f"output-{text_digest(folded(path.name) + _bytes_digest(content))}.json"


def _history_record(path: Path, content: Path) -> Path:
    """The name plays no part, so that a file which is renamed keeps its history."""
    return path.parent / RECORDS_FOLDER / f"steps-{_bytes_digest(content)}.json"


def _bytes_digest(path: Path) -> str:
    return hashlib.sha256(read_bytes(path)).hexdigest()[:32]


def _history_from_resume_record(path: Path, orders: str) -> History:
    """The first release kept only resume records. They name the tools, and give one digest of all their options."""
    with suppress(*_UNREADABLE):
        record = read_resume_record(path)
        if record["files"][0] == content_digest(path):
            summary = record["summaries"][0]
            by_recipe = summary["tool"] == "run"
            commands = [step["tool"] for step in summary["facts"]["steps"]] if by_recipe else []
            commands += [tool.command for tool in all_tools() if tool.name == summary["tool"]]
            steps = [
                Applied(command, None if record["orders"] == orders else "other", by_recipe) for command in commands
            ]
            return {each["take"]: Past(steps) for each in record["summaries"]}
    return {}


def _parts(path: Path) -> list[Path]:
    """A .gltf file may keep its keys in files beside it."""
    if path.suffix.lower() != ".gltf":
        return [path]
    uris = (buffer.get("uri", ":") for buffer in json.loads(read_bytes(path)).get("buffers", ()))
    return [path, *(path.parent / unquote(uri) for uri in uris if ":" not in uri and ".." not in uri)]
