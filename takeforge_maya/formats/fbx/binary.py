"""Binary FBX.

A record is its end offset, the number and byte length of its values, its name, the values, and then maybe child
records closed by a null header. The three numbers have 32 bits, or 64 from version 7500. Offsets are absolute.
"""

from __future__ import annotations

import struct
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from takeforge_maya import files
from takeforge_maya.formats.fbx import records
from takeforge_maya.formats.fbx.records import Bits, Document, FbxError, Label, Long, PackedArray, Record

MAGIC = b"Kaydara FBX Binary  \0\x1a"
_FIRST_RECORD = len(MAGIC) + 5  # after the byte order and the version
_CLASS_MARK = "\0\1"
_FOOTER_ID_BYTES, _FOOTER_TAIL_BYTES, _FOOTER_ALIGNMENT = 16, 144, 16
_FOOTER_MAGIC = bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")
_SMALLEST_DEFLATED = 256  # bytes

_WORD, _ARRAY_HEADER = struct.Struct("<I"), struct.Struct("<III")
_SCALARS = {ord(code): struct.Struct("<" + layout) for code, layout in zip("BCZYILFD", "BBbhiqfd", strict=True)}
_ARRAYS = {
    ord(code): np.dtype(layout) for code, layout in zip("bcilfd", ("u1", "u1", "<i4", "<i8", "<f4", "<f8"), strict=True)
}
_ARRAY_CODES = {dtype: bytes([code]) for code, dtype in _ARRAYS.items()}
_STRING, _BLOB, _LONG = b"SRL"


class _Array(PackedArray):
    __slots__ = ("deflated", "dtype", "owner")

    def __init__(self, owner: int, dtype: Any, count: int, deflated: bool, payload: memoryview) -> None:
        self.owner, self.dtype, self.count, self.deflated, self.payload = owner, dtype, count, deflated, payload

    def numbers(self, dtype: type) -> Any:
        return self._stored().astype(dtype)

    def bits(self) -> Any:
        return self._stored().astype(np.float32, copy=False).view(np.uint32)

    def _stored(self) -> Any:
        size, content = self.count * self.dtype.itemsize, self.payload
        if self.deflated and size:
            try:
                content = memoryview(zlib.decompressobj().decompress(content, size + 1))
            except zlib.error:
                content = content[:0]
        if size and len(content) != size:
            raise FbxError(f"the array at byte {self.owner} does not hold the {self.count} numbers that it declares")
        return np.frombuffer(content[:size], self.dtype)


class _Stored(Record):
    __slots__ = ("count", "data", "end", "start")

    def __init__(self, name: str, data: bytes, start: int, end: int, count: int) -> None:
        self.name, self.data, self.start, self.end, self.count = name, data, start, end, count
        self.children, self._values, self.edited = None, None, False

    @property
    def place(self) -> str:
        return f"record {self.name!r} at byte {self.start}"

    def _decode(self) -> tuple[Any, ...]:
        if self.count > records.MAX_VALUES:
            raise records.past_limit("values in a record", records.MAX_VALUES)
        data, at, values = self.data, self.start, list[Any]()
        try:
            for _ in range(self.count):
                code = data[at]
                if code in (_STRING, _BLOB):
                    start = at + 1 + _WORD.size
                    at = start + _WORD.unpack_from(data, at + 1)[0]
                    if at <= self.end:
                        values.append(files.decode(data[start:at]) if code == _STRING else data[start:at])
                elif code in _SCALARS:
                    (value,) = _SCALARS[code].unpack_from(data, at + 1)
                    values.append(Long(value) if code == _LONG else value)
                    at += 1 + _SCALARS[code].size
                else:
                    count, encoding, size = _ARRAY_HEADER.unpack_from(data, at + 1)
                    at += 1 + _ARRAY_HEADER.size + size
                    values.append(
                        _Array(self.start, _ARRAYS[code], count, encoding != 0, memoryview(data)[at - size : at])
                    )
        except (IndexError, KeyError, struct.error):
            at = self.end + 1
        if at > self.end:
            raise FbxError(f"the values of {self.place} make no sense")
        return tuple(values)


@dataclass(frozen=True, eq=False)
class BinaryDocument(Document):
    footer: bytes  # all after the records, which starts with an id that the SDK checks against CreationTime

    def name_in(self, label: str) -> str:
        return label.partition(_CLASS_MARK)[0]

    def encode(self) -> list[bytes | memoryview]:
        pieces: list[bytes | memoryview] = [MAGIC, b"\0", _WORD.pack(self.version)]
        end = _encode_block(self.root.children or [], _FIRST_RECORD, _header_of(self.version), pieces)
        if not self.footer.endswith(_FOOTER_MAGIC) or len(self.footer) < _FOOTER_ID_BYTES + _FOOTER_TAIL_BYTES:
            return [*pieces, self.footer]
        padding = bytes(_FOOTER_ALIGNMENT - (end + _FOOTER_ID_BYTES) % _FOOTER_ALIGNMENT)
        return [*pieces, self.footer[:_FOOTER_ID_BYTES], padding, self.footer[-_FOOTER_TAIL_BYTES:]]


def new_footer(footer_id: bytes, version: int) -> bytes:
    return footer_id + bytes(4) + _WORD.pack(version) + bytes(120) + _FOOTER_MAGIC


def parse(data: bytes) -> BinaryDocument:
    """The record tree. Values stay packed."""
    if len(data) < _FIRST_RECORD:
        raise _cut_short(len(data))
    if data[len(MAGIC)]:
        raise FbxError("this is big-endian FBX", "Export it again on a current machine.")
    (version,) = _WORD.unpack_from(data, len(MAGIC) + 1)
    records.require_version(version)
    header, root = _header_of(version), Record("", children=())
    open_blocks, block, limit = list[tuple[list[Record], int]](), list[Record](), len(data)
    root.children, at = block, _FIRST_RECORD
    for _ in range(records.MAX_RECORDS):
        if open_blocks and at + header.size > limit:
            at = limit
            block, limit = open_blocks.pop()
            continue
        if at + header.size > limit:
            raise _cut_short(len(data))
        end, count, size, name_size = header.unpack_from(data, at)
        start = at + header.size + name_size
        if end == name_size == 0:
            if not open_blocks:
                return BinaryDocument(root, version, data[start:])
            if start != limit:
                raise FbxError(f"the block that should end at byte {limit} ends at {start}")
            at = start
            block, limit = open_blocks.pop()
            continue
        if not start + size <= end <= limit:
            raise (
                _cut_short(limit)
                if end > limit and not open_blocks
                else FbxError(f"the record at byte {at} has an impossible length")
            )
        at = start + size
        record = _Stored(data[start - name_size : start].decode("latin-1"), data, start, at, count)
        block.append(record)
        if at < end:
            open_blocks.append((block, limit))
            if len(open_blocks) > records.MAX_DEPTH:
                raise records.past_limit("levels of nesting", records.MAX_DEPTH)
            block, limit = [], end
            record.children = block
    raise records.past_limit("records", records.MAX_RECORDS)


def _cut_short(size: int) -> FbxError:
    return FbxError(
        f"it ends at byte {size}, before its last record", "The file is cut short: copy or export it again."
    )


def _header_of(version: int) -> struct.Struct:
    return struct.Struct("<QQQB" if version >= 7500 else "<IIIB")


def _encode_block(block: list[Record], at: int, header: struct.Struct, pieces: list[bytes | memoryview]) -> int:
    """Append the pieces of records that start at an offset, and their null header. Return the offset after them."""
    for record in block:
        content: bytes | memoryview
        if isinstance(record, _Stored) and not record.edited:
            count, content = record.count, memoryview(record.data)[record.start : record.end]
        else:
            count, content = len(record.values), b"".join(map(_encode_value, record.values))
        name, slot = record.name.encode("latin-1"), len(pieces)
        pieces += (b"", content)
        at += header.size + len(name) + len(content)
        if record.children is not None:
            at = _encode_block(record.children, at, header, pieces)
        if at > files.MAX_FILE_BYTES:
            raise records.past_limit("bytes", files.MAX_FILE_BYTES)
        pieces[slot] = header.pack(at, count, len(content), len(name)) + name
    pieces.append(bytes(header.size))
    return at + header.size


def _encode_value(value: Any) -> bytes:
    if isinstance(value, Label):
        value = _CLASS_MARK.join((value.name.replace("\0", " "), value.kind))
    if isinstance(value, str):
        content = value.encode(errors="backslashreplace")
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
    code = b"L" if isinstance(value, Long) else b"I" if isinstance(value, int) else b"D"
    return code + _SCALARS[code[0]].pack(value)
