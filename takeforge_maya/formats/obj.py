"""Wavefront OBJ, as a ground: its vertices and faces. It states no unit and no up axis."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from takeforge_maya import files
from takeforge_maya.errors import FileError
from takeforge_maya.maths.arrays import Floats, Ints
from takeforge_maya.maths.core import kernels
from takeforge_maya.maths.triangles import triangulate
from takeforge_maya.model.mesh import Mesh, require_ground_size

_FAULTS = {
    1: "a vertex needs three numbers, with points as their decimal marks",
    2: "a face needs the whole numbers of three vertices or more",
    3: "the face uses a vertex that the file does not have",
}


def read_obj(path: Path) -> Mesh:
    data = files.read_bytes(path)
    text = files.ascii_compatible(data, files.detect_encoding(data))
    vertex_count, corner_count, face_count = _scan(path, text, np.empty((0, 3)), *np.empty((2, 0), np.intc))
    if not vertex_count or not face_count:
        raise FileError(f"{path}: there are no vertices with faces ('v' and 'f' lines). Export the set as polygons.")
    require_ground_size(str(path), corner_count - 2 * face_count)
    vertices, corners, sizes = (
        np.empty((vertex_count, 3)),
        np.empty(corner_count, np.intc),
        np.empty(face_count, np.intc),
    )
    _scan(path, text, vertices, corners, sizes)
    require_ground_size(str(path), 0, sizes.max())
    return Mesh(vertices, triangulate(vertices, corners, sizes), str(path))


def _scan(path: Path, text: bytes, vertices: Floats, corners: Ints, sizes: Ints) -> list[int]:
    fault, at, *counts = kernels.scan_obj(text, vertices, corners, sizes)
    if fault:
        line = max(text.count(b"\n", 0, at), text.count(b"\r", 0, at)) + 1
        raise FileError(f"{path}, line {line}: {_FAULTS[fault]}. Copy or export the file again.")
    return counts
