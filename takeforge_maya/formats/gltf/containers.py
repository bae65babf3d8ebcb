"""Saving a document as one binary file or as JSON, so that its buffers and images resolve from the new place."""

from __future__ import annotations

import base64
import hashlib
import json
import os
from pathlib import Path
from urllib.parse import quote

from takeforge_maya import files
from takeforge_maya.errors import FileError
from takeforge_maya.formats.gltf.document import (
    BINARY_CHUNK,
    CHUNK_HEADER,
    GLB_HEADER,
    GLB_MAGIC,
    JSON_CHUNK,
    GltfDocument,
    embedded_data,
    file_within,
    is_embedded,
    relative_path,
)
from takeforge_maya.formats.gltf.draft import append
from takeforge_maya.formats.gltf.entries import GltfEntry
from takeforge_maya.model.note import Note

_IMAGE_TYPES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"RIFF": "image/webp", b"\xabKTX": "image/ktx2"}
_ALIGNMENT = 4


def save_as_json(document: GltfDocument, path: Path) -> tuple[Note, ...]:
    """Files beside the original are copied beside the new one. All other data is embedded. Edits the document."""
    for entry, data in zip(document.root.children("buffers"), document.buffers, strict=True):
        if data is not None and "uri" not in entry:
            entry.values["uri"] = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
        elif data is not None and not is_embedded(entry.text("uri")):
            _copy_beside(document, entry, path, data)
    found, notes = _images_at_hand(document, path)
    for image, source in found:
        _copy_beside(document, image, path, files.read_bytes(source))
    files.write_text(path, json.dumps(document.root.values, indent=2, ensure_ascii=False) + "\n")
    return notes + _dropped_chunks(document)


def save_as_binary(document: GltfDocument, path: Path) -> tuple[Note, ...]:
    """All buffers, and the images beside the original, go into the one binary chunk. Edits the document."""
    binary = _merge_buffers(document)
    found, notes = _images_at_hand(document, path)
    for image in document.root.children("images"):
        if is_embedded(image.text("uri")):
            _store_image(document, image, embedded_data(image), binary)
    for image, source in found:
        if not _store_image(document, image, data := files.read_bytes(source), binary):
            _copy_beside(document, image, path, data)
    if binary:
        document.root.values["buffers"][0]["byteLength"] = len(binary)
    text = json.dumps(document.root.values, separators=(",", ":"), ensure_ascii=False).encode(errors="backslashreplace")
    chunks = [(JSON_CHUNK, text), *([(BINARY_CHUNK, bytes(binary))] if binary else []), *document.other_chunks]
    sizes = [len(content) + -len(content) % _ALIGNMENT for _, content in chunks]
    total = GLB_HEADER.size + CHUNK_HEADER.size * len(chunks) + sum(sizes)
    if total > files.MAX_FILE_BYTES:
        raise FileError(f"{path}: it would be past the limit of {files.MAX_FILE_BYTES >> 20} MB. Use a shorter take.")
    with files.atomic_write(path) as file:
        file.write(GLB_HEADER.pack(GLB_MAGIC, 2, total))
        for (kind, content), size in zip(chunks, sizes, strict=True):
            file.write(CHUNK_HEADER.pack(size, kind))
            file.write(content.ljust(size, b" " if kind == JSON_CHUNK else b"\0"))
    return notes


def _merge_buffers(document: GltfDocument) -> bytearray:
    """Buffer 0 takes in all that have data. The stand-ins of compressed buffers follow it."""
    binary = bytearray()
    first, stand_ins = None, []
    places = []  # for each buffer, its new index and where it starts in that
    for entry, data in zip(document.root.children("buffers"), document.buffers, strict=True):
        if data is None:
            stand_ins.append(entry.values)
            places.append((len(stand_ins), 0))
        else:
            first = first or {key: value for key, value in entry.values.items() if key != "uri"}
            places.append((0, _extend(binary, data)))
    if first is None:
        return binary
    document.root.values["buffers"] = [first, *stand_ins]
    for view in document.root.children("bufferViews"):
        compressed = [view.child("extensions", name) for name in view.child("extensions").values if "meshopt" in name]
        for user in (view, *compressed):
            user.values["buffer"], start = places[user.index("buffer", places)]
            if start:
                user.values["byteOffset"] = start + user.integer("byteOffset", 0)
    return binary


def _store_image(document: GltfDocument, image: GltfEntry, data: bytes, binary: bytearray) -> bool:
    """Move an image into the binary chunk, if there is one and the image is of a type that glTF can name."""
    mime = next((mime for mark, mime in _IMAGE_TYPES.items() if data.startswith(mark)), None)
    if not mime or not binary:
        return False
    view = {"buffer": 0, "byteOffset": _extend(binary, data), "byteLength": len(data)}
    image.values.update(bufferView=append(document.root, "bufferViews", view), mimeType=mime)
    del image.values["uri"]
    return True


def _extend(binary: bytearray, data: bytes) -> int:
    """Append data, aligned, and return where it starts."""
    binary += bytes(-len(binary) % _ALIGNMENT)
    binary += data
    return len(binary) - len(data)


def _images_at_hand(document: GltfDocument, path: Path) -> tuple[list[tuple[GltfEntry, Path]], tuple[Note, ...]]:
    """The images in the original's folder. Those elsewhere are never read: their paths are made to start at `path`."""
    found, missing = [], []
    for image in document.root.children("images"):
        if "uri" not in image or is_embedded(uri := image.text("uri")) or not (relative := relative_path(uri)):
            continue
        source = file_within(document.path.parent, uri)
        if source and os.path.isfile(source):  # noqa: PTH113 (Path.is_file raises on an overlong name)
            found.append((image, source))
        else:
            missing += [relative] if source else []
            image.values["uri"] = _uri_from(path.parent, document.path.parent / relative)
    message = f"These images were not found beside {document.path.name}: {', '.join(missing)}."
    return found, (Note("missing-images", message),) if missing else ()


def _uri_from(folder: Path, target: Path) -> str:
    try:
        return quote(Path(os.path.relpath(target, folder)).as_posix())
    except ValueError:  # on another Windows drive
        return target.as_uri()


def _copy_beside(document: GltfDocument, entry: GltfEntry, path: Path, data: bytes) -> None:
    """No file is ever replaced: where another has the name, the copy is named after its content."""
    if os.path.realpath(path.parent) == os.path.realpath(document.path.parent):
        return
    wanted = file_within(path.parent, entry.text("uri"))
    target = wanted or path.parent / Path(relative_path(entry.text("uri")) or "").name
    while os.path.lexists(target) and not (target.is_file() and files.read_bytes(target) == data):
        target = target.with_stem(f"{target.stem}-{hashlib.sha256(data).hexdigest()[:10]}")
    if not target.exists():
        with files.atomic_write(target) as file:
            file.write(data)
    if target != wanted:
        entry.values["uri"] = _uri_from(Path(os.path.realpath(path.parent)), Path(os.path.realpath(target)))


def _dropped_chunks(document: GltfDocument) -> tuple[Note, ...]:
    message = f"A .gltf has no place for the {len(document.other_chunks)} extra chunks of {document.path.name}."
    return (Note("dropped", message),) if document.other_chunks else ()
