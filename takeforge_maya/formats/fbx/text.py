"""ASCII FBX: `Name: value, value { records }`, with arrays as `*3 { a: 1,2,3 }` and comments after a semicolon."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from takeforge_maya.formats.fbx import records
from takeforge_maya.formats.fbx.records import Bits, FbxDocument, FbxError, Label, PackedArray, Record, Row
from takeforge_maya.formats.fbx.strings import Strings

_FIRST_WITH_BIT_PATTERNS = 7200  # earlier versions print KeyAttrDataFloat as decimals
_NUMBERS_PER_LINE = 100
_ESCAPES = {'"': "&quot;", "\r": "&cr;", "\n": "&lf;"}

_GAP = re.compile(rb"[\s\0\x1a]*(?:;[^\r\n]*\s*){0,1000}")
# Values end with their line, unless a comma carries them on.
_HEAD = re.compile(
    rb'([\w|-]{1,255}):([^"{};,\r\n]*(?:(?:"[^"]*"|,\s*)[^"{};,\r\n]*){0,%d})(\s*\{)?' % (2 * records.MAX_VALUES)
)
_ARRAY_LENGTH = re.compile(rb"\s*\*(\d{1,18})\s*")
_ARRAY_START = re.compile(rb"\s*(?:a:)?")
_VALUE = re.compile(rb'"([^"]*)"|([-+]?\d{1,19})(?![^\s,])|([^\s,"]+)')


class _Array(PackedArray):
    __slots__ = ("owner",)

    def __init__(self, owner: _Stored, count: int, start: int, end: int) -> None:
        self.owner, self.count, self.data, self.start, self.end = owner, count, owner.data, start, end

    def numbers(self, dtype: type) -> Any:
        text = self.payload.strip(b", \t\r\n")
        try:
            if text.count(b",") + bool(text) != self.count:
                raise ValueError
            convert = int if dtype is np.int64 else float
            return np.fromiter(map(convert, text.split(b",")), dtype, self.count)
        except (ValueError, OverflowError):
            raise FbxError(f"{self.owner.place} does not hold the {self.count} numbers that it declares") from None

    def bits(self) -> Any:
        numbers = self.numbers(np.float64)
        if (numbers == np.round(numbers)).all() and _version_in(self.data) >= _FIRST_WITH_BIT_PATTERNS:
            return numbers.astype(np.int64).astype(np.uint32)
        return numbers.astype(np.float32).view(np.uint32)


class _Stored(Record):
    """The space and comments before it start at `gap`. `closing` runs from its last child past its brace."""

    __slots__ = ("closing", "data", "end", "gap", "start", "strings", "values_span")

    def __init__(self, data: bytes, gap: int, head: re.Match[bytes], strings: Strings) -> None:
        self.name, self.data, self.gap, self.strings = head[1].decode(), data, gap, strings
        self.start, self.end, self.values_span, self.closing = head.start(), head.end(), head.span(2), b""
        self._children, self._values, self.edited = None, None, False

    @property
    def place(self) -> str:
        return f"record {self.name!r} on line {_line_of(self.data, self.start)}"

    def _decode(self) -> Row:
        values: list[Any] = []
        for string, whole, word in _VALUE.findall(self.data, *self.values_span):
            values.append(
                int(whole) if whole else _number_or_word(word) if word else _unescaped(self.strings.decode(string))
            )
        return tuple(values)


@dataclass(frozen=True, eq=False)
class TextDocument(FbxDocument):
    ending: bytes  # all after the last record
    newline: bytes
    strings: Strings = field(default_factory=Strings)

    def name_in(self, label: str) -> str:
        return label.split("::", 1)[-1]

    def encode(self) -> list[bytes | memoryview]:
        pieces: list[bytes | memoryview] = []
        self._encode_block(self.root.children or [], self.newline, pieces)
        return [*pieces, self.ending]

    def _encode_block(self, block: list[Record], margin: bytes, pieces: list[bytes | memoryview]) -> None:
        for record in block:
            stored = record if isinstance(record, _Stored) else None
            if stored and not stored.edited:
                pieces.append(memoryview(stored.data)[stored.gap : stored.end])
                if stored.children and not stored.closing:
                    pieces.append(b" {")
            else:
                gap = stored.data[stored.gap : stored.start] if stored else margin
                values = b", ".join(self._encode_value(value, margin) for value in record.values)
                pieces += (gap, record.name.encode(), b": ", values, b" {" * (record.children is not None))
            if record.children is not None:
                self._encode_block(record.children, margin + b"\t", pieces)
                pieces.append((stored and stored.closing) or margin + b"}")

    def _encode_value(self, value: Any, margin: bytes) -> bytes:
        if isinstance(value, Label):
            value = f"{value.kind}::{value.name}"
        if isinstance(value, str):
            return b'"%s"' % self.strings.encode(value.translate(str.maketrans(_ESCAPES)))
        if isinstance(value, Bits):
            value = value.patterns.view(np.int32 if self.version >= _FIRST_WITH_BIT_PATTERNS else np.float32)
        if isinstance(value, np.ndarray):
            words = list(map("{:.9g}".format if value.dtype == np.float32 else repr, value.ravel().tolist()))
            lines = (
                ",".join(words[at : at + _NUMBERS_PER_LINE]).encode() for at in range(0, len(words), _NUMBERS_PER_LINE)
            )
            return b"*%d {%s\ta: %s%s}" % (value.size, margin, (b"," + self.newline).join(lines), margin)
        if isinstance(value, bool):
            return b"T" if value else b"F"
        return repr(int(value) if isinstance(value, int) else float(value)).encode()


def parse_text(data: bytes, encoding: str | None = None) -> TextDocument:
    """The record tree. Values stay text."""
    return _parse(data, Strings(encoding, lambda strings: _parse(data, strings).root))


def _parse(data: bytes, strings: Strings) -> TextDocument:
    version = _version_in(data)
    records.require_version(version)
    root, opened, at = Record("", children=()), list[_Stored](), 0
    for _ in range(records.MAX_RECORDS):
        gap, at = at, _end_of_gap(data, at)
        if at == len(data):
            if opened:
                raise _cut_short(opened[-1])
            newline = re.search(rb"\r\n?|\n", data)
            return TextDocument(root, version, data[gap:], newline[0] if newline else b"\n", strings)
        if opened and data.startswith(b"}", at):
            at += 1
            opened.pop().closing = data[gap:at]
            continue
        head = _HEAD.match(data, at)
        if head is None:
            if opened and data.find(b"}", at) < 0:
                raise _cut_short(opened[-1])
            raise FbxError(
                f"line {_line_of(data, at)} makes no sense at {data[at : at + 30].decode(errors='replace')!r}"
            )
        record = _Stored(data, gap, head, strings)
        (opened[-1] if opened else root).add(record)
        if head[3] and (length := _ARRAY_LENGTH.fullmatch(data, *head.span(2))):
            _skip_array(record, int(length[1]))
        elif head[3]:
            record._children = []
            opened.append(record)
            if len(opened) > records.MAX_DEPTH:
                raise records.past_limit("levels of nesting", records.MAX_DEPTH)
        at = record.end
    raise records.past_limit("records", records.MAX_RECORDS)


def _end_of_gap(data: bytes, at: int) -> int:
    while (gap := _GAP.match(data, at)) and data.startswith(b";", at := gap.end()):
        pass
    return at


def _skip_array(record: _Stored, count: int) -> None:
    start, end = _ARRAY_START.match(record.data, record.end), record.data.find(b"}", record.end)
    if start is None or end < 0:
        raise _cut_short(record)
    record._values, record.end = (_Array(record, count, start.end(), end),), end + 1


def _version_in(data: bytes) -> int:
    beginning = data[: 1 << 16]
    if found := re.search(rb"FBXVersion:\s*(\d{1,9})", beginning):
        return int(found[1])
    if found := re.search(rb"; FBX (\d)\.(\d)", beginning):
        return int(found[1] + found[2] + b"00")
    if beginning.startswith(b"version https://git-lfs"):
        raise FbxError("this is a Git LFS pointer, not the file itself", "Run 'git lfs pull'.")
    raise FbxError("this is not an FBX file" if data else "the file is empty", "Check the path, or export it again.")


def _cut_short(record: _Stored) -> FbxError:
    return FbxError(f"{record.place} never ends", "The file is cut short: copy or export it again.")


def _line_of(data: bytes, offset: int) -> int:
    return (data.count(b"\n", 0, offset) or data.count(b"\r", 0, offset)) + 1


def _number_or_word(word: bytes) -> float | str:
    try:
        return float(word)
    except ValueError:
        return word.decode(errors="replace")


def _unescaped(text: str) -> str:
    if "&" in text:
        for letter, escape in _ESCAPES.items():
            text = text.replace(escape, letter)
    return text
