"""The triangles of a set, as a file or a scene has them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from takeforge_maya.errors import FileError
from takeforge_maya.files import PathLike
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, Ints, read_only
from takeforge_maya.maths.triangles import MAX_POLYGON_CORNERS, TriangleTree
from takeforge_maya.model.take import Space
from takeforge_maya.model.units import turn_upright

MAX_GROUND_TRIANGLES = 20_000_000

_FURTHEST = 1e12


def require_ground_size(origin: str, triangles: int, corners: int = 3) -> None:
    """Readers call this with their running count, before they make the triangles. `corners` is of one polygon."""
    if triangles > MAX_GROUND_TRIANGLES:
        raise FileError(
            f"{origin}: the ground is past the limit of {MAX_GROUND_TRIANGLES:,} triangles. "
            "Give only the part that is walked on."
        )
    if corners > MAX_POLYGON_CORNERS:
        raise FileError(
            f"{origin}: a face has {corners:,} corners, past the limit of {MAX_POLYGON_CORNERS:,}. Triangulate it."
        )


@dataclass(frozen=True, eq=False)
class Mesh:
    """Any number of pieces, open or closed, facing either way."""

    vertices: Floats  # (vertices, 3), in the numbers of the file or scene
    triangles: Ints  # (triangles, 3)
    origin: str = "the ground"  # for messages
    space: Space | None = None  # what those numbers mean; None if they mean the same as the take's
    _trees: dict[tuple[float, str], TriangleTree] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        vertices, triangles = np.asarray(self.vertices, dtype=float), np.asarray(self.triangles)
        if not triangles.size:
            raise FileError(f"{self.origin}: there are no faces to stand on. Export the set as polygons.")
        if vertices.shape[1:] != (3,) or triangles.shape[1:] != (3,) or triangles.dtype.kind not in "iu":
            raise FileError(f"{self.origin}: a mesh needs (n, 3) vertices, and (n, 3) whole numbers as its triangles.")
        require_ground_size(self.origin, len(triangles))
        if not 0 <= triangles.min() <= triangles.max() < len(vertices):
            raise FileError(f"{self.origin}: a face uses a vertex that is not there. Export the set again.")
        if not -_FURTHEST < vertices.min() <= vertices.max() < _FURTHEST:
            raise FileError(f"{self.origin}: a vertex is not at a usable place. Export the set again.")
        object.__setattr__(self, "vertices", read_only(vertices))
        object.__setattr__(self, "triangles", read_only(triangles, np.intc))

    @classmethod
    def joined(cls, pieces: Iterable[tuple[Floats, Ints, Floats]], origin: str, space: Space | None = None) -> Mesh:
        """From each piece's vertices, triangles and (4, 4) world matrix, which is for column vectors."""
        vertices, triangles = [np.empty((0, 3))], [np.empty((0, 3), np.intc)]
        first = count = 0
        for points, faces, matrix in pieces:
            require_ground_size(origin, count := count + len(faces))
            if len(faces) and not 0 <= faces.min() <= faces.max() < len(points):
                raise FileError(f"{origin}: a face uses a vertex that is not there. Export the set again.")
            vertices.append(points @ matrix[:3, :3].T + matrix[:3, 3])
            triangles.append(faces.astype(np.intc) + np.intc(first))
            first += len(points)
        return cls(np.concatenate(vertices), np.concatenate(triangles), origin, space)

    def tree(self, space: Space) -> TriangleTree:
        """In centimetres and Y up, if its numbers are in this space. The latest is kept, to serve many takes."""
        key = space.cm_per_unit, space.up
        if key not in self._trees:
            to_engine = quaternions.to_matrix(turn_upright(space.up)).round() * space.cm_per_unit
            self._trees.clear()
            self._trees[key] = TriangleTree.over(self.vertices @ to_engine.T, self.triangles)
        return self._trees[key]


MeshLike = Mesh | PathLike  # the value of an option, whose interface reads a file before the tool runs
