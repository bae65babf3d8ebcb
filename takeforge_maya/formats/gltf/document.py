"""A glTF file as its JSON and its buffers, whichever container they came in."""

from __future__ import annotations

import base64
import json
import os
import re
import struct
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from takeforge_maya import files
from takeforge_maya.errors import FileError
from takeforge_maya.formats.gltf.entries import GltfEntry

MAX_NESTING = 100

GLB_HEADER = struct.Struct("<4sII")  # magic, version, length of the file
CHUNK_HEADER = struct.Struct("<I4s")  # length of the content, kind
GLB_MAGIC, JSON_CHUNK, BINARY_CHUNK = b"glTF", b"JSON", b"BIN\0"

_ABSOLUTE = re.compile(r"[a-z][a-z0-9+.-]*:|[/\\]", re.IGNORECASE)  # a scheme, a drive or a root
_UNNAMEABLE = re.compile(r"[\x00-\x1f\ud800-\udfff]")  # control characters, and halves of surrogate pairs


@dataclass(frozen=True, eq=False)
class GltfDocument:
    path: Path  # absolute
    root: GltfEntry
    buffers: tuple[bytes | None, ...]  # None for the stand-in of a compressed buffer
    other_chunks: tuple[tuple[bytes, bytes], ...] = ()  # a GLB's chunks of unknown kinds
    encoding: str = "utf-8"  # that its JSON was read in

    @cached_property
    def nodes(self) -> list[GltfEntry]:
        return self.root.children("nodes")

    @cached_property
    def accessors(self) -> list[GltfEntry]:
        return self.root.children("accessors")

    @cached_property
    def meshes(self) -> list[GltfEntry]:
        return self.root.children("meshes")

    @cached_property
    def views(self) -> list[GltfEntry]:
        return self.root.children("bufferViews")


def read_document(path: Path, encoding: str | None = None) -> GltfDocument:
    """The container is told by its content, since files are often given the wrong suffix."""
    data = files.read_bytes(path)
    chunks = _chunks(data, path) if data.startswith(GLB_MAGIC) else [(JSON_CHUNK, data)]
    text, used = files.decode(chunks[0][1], files.detect_encoding(chunks[0][1]), encoding, path)
    root = _parse(text, path)
    binary = next((content for kind, content in chunks if kind == BINARY_CHUNK), None)
    buffers = _buffers(root, binary, path.parent)
    others = tuple(chunk for chunk in chunks[1:] if chunk[0] != BINARY_CHUNK)
    return GltfDocument(path.absolute(), root, buffers, others, used)


def is_embedded(uri: str) -> bool:
    return uri[:5].lower() == "data:"


def embedded_data(entry: GltfEntry) -> bytes:
    """What a buffer or an image holds in its URI."""
    try:
        return base64.b64decode(entry.text("uri").partition(",")[2] + "==")
    except ValueError:
        entry.refuse("the embedded data is not base64")


def relative_path(uri: str) -> str | None:
    """The path that a URI spells, or None if it is a URL or is absolute."""
    path = unquote(uri).replace("\\", "/")
    return None if _ABSOLUTE.match(path) or _UNNAMEABLE.search(path) else path


def file_within(folder: Path, uri: str) -> Path | None:
    """The file that a URI names, unless it lies outside the folder, be it by way of a link."""
    path = relative_path(uri)
    if path is None:
        return None
    found = Path(os.path.realpath(folder / path))
    return found if found.is_relative_to(os.path.realpath(folder)) else None


def _chunks(data: bytes, path: Path) -> list[tuple[bytes, bytes]]:
    cut_short = FileError(f"{path}: the file is cut short at byte {len(data)}. Copy or export it again.")
    if len(data) < GLB_HEADER.size:
        raise cut_short
    _, version, size = GLB_HEADER.unpack_from(data)
    if version != 2:
        raise FileError(f"{path}: this is binary glTF version {version}. Export it as glTF 2.0.")
    if size > len(data):
        raise cut_short
    chunks, start = [], GLB_HEADER.size
    while start + CHUNK_HEADER.size <= size:
        length, kind = CHUNK_HEADER.unpack_from(data, start)
        if length == 0 and kind == bytes(4):  # padding
            break
        start += CHUNK_HEADER.size + length
        if start > size:
            raise cut_short
        chunks.append((kind, data[start - length : start]))
    if not chunks or chunks[0][0] != JSON_CHUNK:
        raise FileError(f"{path}: the first chunk is not JSON. Export the file again.")
    return chunks


def _parse(text: str, path: Path) -> GltfEntry:
    too_deep = FileError(f"{path}: the JSON is nested past the limit of {MAX_NESTING} levels. Export the file again.")
    if text.startswith("version https://git-lfs"):
        raise FileError(f"{path}: this is a Git LFS pointer, not the file itself. Run 'git lfs pull'.")
    try:
        values = json.loads(text.rstrip("\0\x1a \t\r\n"))
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise FileError(f"{path}: neither binary glTF nor JSON ({error}). Copy or export the file again.") from None
    if not isinstance(values, dict) or "asset" not in values:
        raise FileError(f"{path}: this is JSON, but not glTF: it has no 'asset'. Export it as glTF 2.0.")
    level: list[Any] = [values]
    for _ in range(MAX_NESTING):
        inner = (item.values() if isinstance(item, dict) else item for item in level)
        level = [value for group in inner for value in group if isinstance(value, (dict, list))]
    if level:
        raise too_deep
    root = GltfEntry(values, str(path))
    version = str(root.child("asset").values.get("version"))
    if not version.startswith("2"):
        root.refuse(f"this is glTF version {version:.20}", "Export it as glTF 2.0.")
    return root


def _buffers(root: GltfEntry, binary: bytes | None, folder: Path) -> tuple[bytes | None, ...]:
    entries = root.children("buffers")
    if sum(entry.integer("byteLength") for entry in entries) > files.MAX_FILE_BYTES:
        root.refuse(f"its buffers are past the limit of {files.MAX_FILE_BYTES >> 20} MB", "Split the file.")
    buffers = []
    for index, entry in enumerate(entries):
        data = _content(entry, folder) if "uri" in entry else binary if index == 0 else None
        size = entry.integer("byteLength")
        if data is not None and len(data) < size:
            entry.refuse(f"the buffer has {len(data)} of its {size} bytes", "Copy or export it again.")
        buffers.append(data and data[:size])
    return tuple(buffers)


def _content(buffer: GltfEntry, folder: Path) -> bytes:
    uri = buffer.text("uri")
    if is_embedded(uri):
        return embedded_data(buffer)
    path = file_within(folder, uri)
    if path is None:
        buffer.refuse(f"{uri!r:.200} is a URL or leaves the file's folder", "Put the buffer beside the file.")
    try:
        return files.read_bytes(path)
    except FileError as error:
        buffer.refuse(f"its data is in another file, which must be kept with it: {error}".rstrip("."), "")
