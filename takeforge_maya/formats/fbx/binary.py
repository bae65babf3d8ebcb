"""Binary FBX, whose layout src_cython/fbx.pyx describes. Only the records that are asked for become objects."""

from __future__ import annotations

import struct
import zlib
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from takeforge_maya import files
from takeforge_maya.formats.fbx import records
from takeforge_maya.formats.fbx.records import Bits, FbxDocument, FbxError, Label, Long, PackedArray, Record, Row
from takeforge_maya.formats.fbx.strings import Strings
from takeforge_maya.maths.core import kernels

MAGIC = b"Kaydara FBX Binary  \0\x1a"
_FIRST_RECORD = len(MAGIC) + 5  # after the byte order and the version
_CLASS_MARK = "\0\1"
_FOOTER_ID_BYTES, _FOOTER_TAIL_BYTES, _FOOTER_ALIGNMENT = 16, 144, 16
_FOOTER_MAGIC = bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")
_SMALLEST_DEFLATED = 256  # bytes

_CUT_SHORT, _BAD_LENGTH, _TOO_DEEP, _TOO_MANY = range(1, 5)  # as in fbx.pyx

_WORD, _ARRAY_HEADER = struct.Struct("<I"), struct.Struct("<III")
_ARRAYS = dict(zip(b"bcilfd", map(np.dtype, ("u1", "u1", "<i4", "<i8", "<f4", "<f8")), strict=True))
_ARRAY_CODES = {dtype: bytes([code]) for code, dtype in _ARRAYS.items()}


class _Array(PackedArray):
    __slots__ = ("deflated", "dtype")

    def __init__(self, data: bytes, code: int, count: int, deflated: bool, start: int, end: int) -> None:
        self.dtype, self.count, self.deflated = _ARRAYS[code], count, deflated
        self.data, self.start, self.end = data, start, end

    def numbers(self, dtype: type) -> Any:
        return self._stored().astype(dtype)

    def bits(self) -> Any:
        return self._stored().astype(np.float32, copy=False).view(np.uint32)

    def _stored(self) -> Any:
        size = self.count * self.dtype.itemsize
        content = self.payload if size else b""
        if self.deflated and size:
            try:
                content = zlib.decompressobj().decompress(content, size + 1)
            except zlib.error:
                content = b""
        if len(content) != size:
            raise FbxError(f"the array at byte {self.start} does not hold the {self.count} numbers that it declares")
        return np.frombuffer(content, self.dtype)


class _Stored(Record):
    """Its values lie from `start` to `middle`, and its children from there to `end`."""

    __slots__ = ("count", "decoder", "end", "middle", "start")

    def __init__(self, decoder: kernels.FbxDecoder, name: str, count: int, start: int, middle: int, end: int) -> None:
        self.decoder, self.name, self.count = decoder, name, count
        self.start, self.middle, self.end = start, middle, end
        self._children = self._values = None
        self.edited = False

    @property
    def place(self) -> str:
        return f"record {self.name!r} at byte {self.start}"

    def rows(self, *path: str) -> list[Row]:
        if self._children is not None:
            return super().rows(*path)
        try:
            return self.decoder.rows(self.middle, self.end, path)
        except ValueError as error:
            raise _senseless(error) from None

    def _decode(self) -> Row:
        try:
            return self.decoder.values(self.start, self.middle, self.count)
        except ValueError as error:
            raise _senseless(error) from None

    def _read_children(self) -> list[Record] | None:
        if self.middle == self.end:
            return None
        return [_Stored(self.decoder, *entry) for entry in self.decoder.block(self.middle, self.end)]


@dataclass(frozen=True, eq=False)
class BinaryDocument(FbxDocument):
    footer: bytes  # all after the records, which starts with an id that the SDK checks against CreationTime
    strings: Strings = field(default_factory=Strings)

    def name_in(self, label: str) -> str:
        return label.partition(_CLASS_MARK)[0]

    def encode(self) -> list[bytes | memoryview]:
        pieces: list[bytes | memoryview] = [MAGIC, b"\0", _WORD.pack(self.version)]
        end = _encode_block(self.root.children or [], _FIRST_RECORD, _header_of(self.version), self.strings, pieces)
        if not self.footer.endswith(_FOOTER_MAGIC) or len(self.footer) < _FOOTER_ID_BYTES + _FOOTER_TAIL_BYTES:
            return [*pieces, self.footer]
        padding = bytes(_FOOTER_ALIGNMENT - (end + _FOOTER_ID_BYTES) % _FOOTER_ALIGNMENT)
        return [*pieces, self.footer[:_FOOTER_ID_BYTES], padding, self.footer[-_FOOTER_TAIL_BYTES:]]


def new_footer(footer_id: bytes, version: int) -> bytes:
    return footer_id + bytes(4) + _WORD.pack(version) + bytes(120) + _FOOTER_MAGIC


def parse_binary(data: bytes, encoding: str | None = None) -> BinaryDocument:
    """The record tree, with every offset in it checked."""
    if len(data) < _FIRST_RECORD:
        raise _cut_short(len(data))
    if data[len(MAGIC)]:
        raise FbxError("this is big-endian FBX", "Export it again on a current machine.")
    (version,) = _WORD.unpack_from(data, len(MAGIC) + 1)
    records.require_version(version)
    word = _header_of(version).size // 3
    fault, at = kernels.check_fbx_block(data, _FIRST_RECORD, word, records.MAX_DEPTH, records.MAX_RECORDS)
    if fault == _CUT_SHORT:
        raise _cut_short(len(data))
    if fault == _BAD_LENGTH:
        raise FbxError(f"the record at byte {at} has an impossible length")
    if fault == _TOO_DEEP:
        raise records.past_limit("levels of nesting", records.MAX_DEPTH)
    if fault == _TOO_MANY:
        raise records.past_limit("records", records.MAX_RECORDS)

    def root(strings: Strings) -> Record:
        decoder = kernels.FbxDecoder(data, word, records.MAX_VALUES, partial(_Array, data), strings.decode)
        return _Stored(decoder, "", 0, _FIRST_RECORD, _FIRST_RECORD, at)

    strings = Strings(encoding, root)
    return BinaryDocument(root(strings), version, data[at:], strings)


def _senseless(error: ValueError) -> FbxError:
    return FbxError(f"the values at byte {error} make no sense, or are more than {records.MAX_VALUES:,}")


def _cut_short(size: int) -> FbxError:
    return FbxError(
        f"it ends at byte {size}, before its last record", "The file is cut short: copy or export it again."
    )


def _header_of(version: int) -> struct.Struct:
    return struct.Struct("<QQQB" if version >= 7500 else "<IIIB")


def _encode_block(
    block: list[Record], at: int, header: struct.Struct, strings: Strings, pieces: list[bytes | memoryview]
) -> int:
    """Append the pieces of records that start at an offset, and their null header. Return the offset after them."""
    for record in block:
        content: bytes | memoryview
        if isinstance(record, _Stored) and not record.edited:
            count, content = record.count, memoryview(record.decoder.content)[record.start : record.middle]
        else:
            count, content = len(record.values), b"".join(_encode_value(value, strings) for value in record.values)
        name, slot = record.name.encode("latin-1"), len(pieces)
        pieces += (b"", content)
        at += header.size + len(name) + len(content)
        if record.children is not None:
            at = _encode_block(record.children, at, header, strings, pieces)
        if at > files.MAX_FILE_BYTES:
            raise records.past_limit("bytes", files.MAX_FILE_BYTES)
        pieces[slot] = header.pack(at, count, len(content), len(name)) + name
    pieces.append(bytes(header.size))
    return at + header.size


def _encode_value(value: Any, strings: Strings) -> bytes:
    if isinstance(value, Label):
        value = _CLASS_MARK.join((value.name.replace("\0", " "), value.kind))
    if isinstance(value, str):
        content = strings.encode(value)
        return b"S" + _WORD.pack(len(content)) + content
    if isinstance(value, bytes):
        return b"R" + _WORD.pack(len(value)) + value
    if isinstance(value, (Bits, np.ndarray)):
        array = value.patterns.view("<f4") if isinstance(value, Bits) else value
        deflate = array.nbytes >= _SMALLEST_DEFLATED
        content = zlib.compress(array.tobytes(), 1) if deflate else array.tobytes()
        return _ARRAY_CODES[array.dtype] + _ARRAY_HEADER.pack(array.size, deflate, len(content)) + content
    if isinstance(value, bool):
        return b"CT" if value else b"CF"
    if isinstance(value, int):
        return struct.pack("<cq", b"L", value) if isinstance(value, Long) else struct.pack("<ci", b"I", value)
    return struct.pack("<cd", b"D", value)
