"""Arrays of numbers out of a glTF's buffers: interleaved, normalised or sparse."""

from __future__ import annotations

from typing import Any

import numpy as np

from takeforge_maya.formats.gltf.document import GltfDocument
from takeforge_maya.formats.gltf.entries import LARGEST_NUMBER, GltfEntry
from takeforge_maya.maths.arrays import Floats, Ints

FLOAT = 5126
TYPE_OF_WIDTH = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", FLOAT: "<f4"}
_UNCOMPRESS = "Export it without compression, or unpack it with 'gltf-transform copy'."
_MOST_UNSTORED_ROWS = 1 << 16


def read_accessor(document: GltfDocument, index: int, width: int, rows: int | None = None) -> Floats:
    """(rows, width) finite numbers. `rows`, if it is given, is how many there must be."""
    accessor, values = document.accessors[index], _as_stored(document, index, width, rows)
    with np.errstate(invalid="ignore"):  # a signalling NaN
        numbers = values.astype(float)
    if not -LARGEST_NUMBER < numbers.min() <= numbers.max() < LARGEST_NUMBER:
        accessor.refuse(f"element {np.argwhere(~(np.abs(numbers) < LARGEST_NUMBER))[0, 0]} is not a usable number")
    if accessor.values.get("normalized") and values.dtype.kind != "f":
        return np.maximum(numbers / np.iinfo(values.dtype).max, -1.0)
    return numbers


def read_integers(document: GltfDocument, index: int, width: int, rows: int | None = None) -> Ints:
    """Like `read_accessor`, for the indices of vertices and joints."""
    values = _as_stored(document, index, width, rows)
    if values.dtype.kind == "f":
        document.accessors[index].refuse("it must hold whole numbers")
    return values


def _as_stored(document: GltfDocument, index: int, width: int, rows: int | None) -> Floats:
    accessor = document.accessors[index]
    count, component = accessor.integer("count"), _component(accessor)
    if accessor.text("type") != TYPE_OF_WIDTH[width]:
        accessor.refuse(f"its type must be {TYPE_OF_WIDTH[width]}")
    if count == 0 or rows not in (None, count):
        accessor.refuse(f"it has {count} elements where {rows or 'some'} are needed")
    if "bufferView" in accessor:
        values = _stored(document, accessor, component, count, width)
    elif "sparse" not in accessor and (extensions := accessor.child("extensions").values):
        accessor.refuse(f"its data is compressed with {', '.join(extensions)}", _UNCOMPRESS)
    elif count > most_rows(document):
        accessor.refuse(f"it claims {count} elements, but stores none")
    else:
        values = np.zeros((count, width), component)
    return _with_sparse_rows(document, accessor.child("sparse"), values) if "sparse" in accessor else values


def is_compressed(document: GltfDocument, index: int) -> bool:
    """Whether an accessor's numbers are stored only in a form that an extension would have to unpack."""
    accessor = document.accessors[index]
    if "bufferView" not in accessor:
        return "sparse" not in accessor and bool(accessor.child("extensions").values)
    view = document.views[accessor.index("bufferView", document.views)]
    return document.buffers[view.index("buffer", document.buffers)] is None and bool(view.child("extensions").values)


def most_rows(document: GltfDocument) -> int:
    """What a file of this size may ask for. Zeros and shared data take no room in it, but they would in memory."""
    return _MOST_UNSTORED_ROWS + sum(len(buffer or b"") for buffer in document.buffers)


def _component(entry: GltfEntry) -> np.dtype[Any]:
    code = entry.integer("componentType")
    if code not in _COMPONENTS:
        entry.refuse(f"there is no component type {code}")
    return np.dtype(_COMPONENTS[code])


def _stored(document: GltfDocument, entry: GltfEntry, component: np.dtype[Any], count: int, width: int) -> Floats:
    view = document.views[entry.index("bufferView", document.views)]
    buffer = document.buffers[view.index("buffer", document.buffers)]
    if buffer is None:
        if extensions := view.child("extensions").values:
            view.refuse(f"the animation or skin is compressed with {', '.join(extensions)}", _UNCOMPRESS)
        view.refuse("its buffer has no data")
    row_bytes = width * component.itemsize
    stride = view.integer("byteStride", 0) or row_bytes
    view_start, view_bytes = view.integer("byteOffset", 0), view.integer("byteLength")
    start = entry.integer("byteOffset", 0)
    if view_start + view_bytes > len(buffer):
        view.refuse("it runs past the end of its buffer")
    if stride < row_bytes or start + (count - 1) * stride + row_bytes > view_bytes:
        entry.refuse(f"{count} elements do not fit in its buffer view")
    return np.ndarray((count, width), component, buffer, view_start + start, (stride, component.itemsize))


def _with_sparse_rows(document: GltfDocument, sparse: GltfEntry, values: Floats) -> Floats:
    count, places = sparse.integer("count"), sparse.child("indices")
    if count == 0:
        return values
    rows = _stored(document, places, _component(places), count, 1)[:, 0]
    if rows.dtype.kind != "u" or rows.max() >= len(values):
        places.refuse(f"they must be unsigned, and below {len(values)}")
    patched = values.copy()
    patched[rows] = _stored(document, sparse.child("values"), values.dtype, count, values.shape[1])
    return patched
