"""The versioned JSON files that users keep and edit: rig roles, contacts, bone maps, markers and paths."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from takeforge_maya.errors import FileError, did_you_mean
from takeforge_maya.files import PathLike, as_path, read_text, write_text

DocumentLike = PathLike | Mapping[str, Any]

_FLAT_LIST = re.compile(r"\[\n[^\[\]{}]*?\n *\]")


@dataclass(frozen=True)
class Entry:
    """A value in a document that knows where it stands, so that every complaint can name the place."""

    value: Any
    file: str
    place: str = ""

    def __post_init__(self) -> None:
        if isinstance(self.value, np.ndarray | np.generic):  # in a document that a script has built
            object.__setattr__(self, "value", self.value.tolist())

    def fail(self, complaint: str) -> NoReturn:
        raise FileError(f"{self.file}: {self.place or 'the document'} {complaint}")

    def items(self) -> dict[str, Entry]:
        """An object whose keys the user chooses."""
        if not isinstance(self.value, Mapping):
            self.fail("must be an object in { }.")
        prefix = f"{self.place}." if self.place else ""
        return {key: Entry(value, self.file, f"{prefix}{key}") for key, value in self.value.items()}

    def fields(self, required: Collection[str] = (), optional: Collection[str] = ()) -> dict[str, Entry]:
        """An object with known keys. An optional key that is null counts as absent."""
        entries, known = self.items(), [*required, *optional]
        for key in entries:
            if key not in known:
                self.fail(f"has an unknown key '{key}'.{did_you_mean(key, known) or ' Known: ' + ', '.join(known)}")
        for key in required:
            if key not in entries:
                self.fail(f"needs the key '{key}'.")
        return {key: entry for key, entry in entries.items() if entry.value is not None or key in required}

    def elements(self, count: int | None = None) -> list[Entry]:
        if not isinstance(self.value, list | tuple) or count not in (None, len(self.value)):
            self.fail(f"must be a list{'' if count is None else f' of {count}'} in [ ].")
        return [Entry(value, self.file, f"{self.place}[{index}]") for index, value in enumerate(self.value)]

    def text(self) -> str:
        if not isinstance(self.value, str):
            self.fail(f"must be text in quotes, not {self.value!r}.")
        return self.value

    def truth(self) -> bool:
        if not isinstance(self.value, bool):
            self.fail(f"must be true or false, not {self.value!r}.")
        return self.value

    def number(self) -> float:
        if isinstance(self.value, bool) or not isinstance(self.value, int | float) or not abs(self.value) < 1e15:
            self.fail(f"must be a number, without quotes and with a decimal point, not {self.value!r}.")
        return float(self.value)

    def whole_number(self) -> int:
        if self.number() != math.floor(self.value):
            self.fail(f"must be a whole number, not {self.value!r}.")
        return int(self.value)


def open_document(
    source: DocumentLike, kind: str, version: int, required: Collection[str] = (), optional: Collection[str] = ()
) -> dict[str, Entry]:
    """The top-level entries of a JSON file, or of one already parsed, written by this release or an earlier one."""
    if isinstance(source, Mapping):
        root = Entry(source, f"The {kind}")
    else:
        root = Entry(_parse(as_path(source, f"The {kind}")), str(source))
    stated = root.items().get("version")
    if stated is None:
        root.fail(f'needs "version": {version}.')
    if not 1 <= stated.whole_number() <= version:
        stated.fail(f"is {stated.value}, but this release reads a {kind} up to version {version}. Update TakeForge.")
    return root.fields(["version", *required], optional)


def require_document(path: PathLike) -> Mapping[str, Any]:
    """A file's contents, refusing what can be told of it without a take to fit it to."""
    root = Entry(_parse(path), str(path))
    if "version" not in root.items():
        root.fail('needs a "version", as in "version": 1.')
    return root.value


def document_text(document: Any) -> str:
    """JSON laid out for editing: indented, with each innermost list on one line."""
    text = json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False)
    # JSON escapes line breaks within strings, so every real one is layout.
    return _FLAT_LIST.sub(lambda match: re.sub(r"\n *", "", re.sub(r",\n *", ", ", match[0])), text) + "\n"


def save_document(document: Mapping[str, Any], path: PathLike) -> None:
    write_text(path, document_text(document))


def _parse(path: PathLike) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                raise FileError(f"{path}: the key '{key}' stands twice in one object. Remove one.")
            found[key] = value
        return found

    try:
        return json.loads(read_text(path), object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        raise FileError(
            f"{path}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg}). "
            "JSON has straight double quotes, decimal points, no comments and no comma before a closing bracket."
        ) from None
    except (RecursionError, ValueError):
        raise FileError(f"{path}: not usable JSON: it nests too deeply or holds an absurd number.") from None
