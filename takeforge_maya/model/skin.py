"""The mesh that a skeleton carries. Readers hand it over unread, since most of a file's bytes are in it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from takeforge_maya.errors import TakeError, TakeForgeError
from takeforge_maya.maths.arrays import Floats, Ints, floats, indices
from takeforge_maya.model.note import Note

MAX_VERTICES = 2_000_000
MAX_TRIANGLES = 2 * MAX_VERTICES
INFLUENCES = 4  # kept for each vertex

_FURTHEST = 1e12


@dataclass(frozen=True, eq=False)
class SkinMesh:
    """Triangles whose corners follow joints by linear blend skinning. A bind is one mesh's tie to one joint."""

    points: Floats  # (vertices, 3), each in its own mesh's space
    triangles: Ints  # (triangles, 3)
    binds: Ints  # (vertices, INFLUENCES)
    weights: Floats  # (vertices, INFLUENCES), of any sum. A vertex with none follows no joint, and is left out
    bind_nodes: Ints  # (binds,): the joint's index when the take was read, as in `Skeleton.source_nodes`
    bind_matrices: Floats  # (binds, 3, 4): from the mesh's space to the joint's unscaled frame
    bind_meshes: tuple[str, ...]  # the name of each one's mesh

    @classmethod
    def of(
        cls, name: str, points: Floats, triangles: Ints, ties: tuple[Ints, Floats], nodes: Sequence[int], into: Floats
    ) -> SkinMesh:
        """One mesh, checked. `ties` are its binds and weights, and `into` is a (4, 4) matrix for each of `nodes`."""
        binds, weights = ties
        if len(binds) != len(points) or not _are_within(binds, len(nodes)) or not _are_within(triangles, len(points)):
            raise TakeError(f"Mesh '{name}' refers to vertices or joints that it does not have.")
        if not all(
            -_FURTHEST < each.min(initial=0) <= each.max(initial=0) < _FURTHEST for each in (points, weights, into)
        ):
            raise TakeError(f"Mesh '{name}' holds numbers that are not finite.")
        return cls(
            floats(points),
            indices(triangles),
            indices(binds),
            np.maximum(weights, 0.0),
            indices(nodes),
            floats(into[:, :3]),
            (name,) * len(nodes),
        )

    @classmethod
    def rigid(cls, name: str, points: Floats, triangles: Ints, node: int, into: Floats) -> SkinMesh:
        """A mesh that is parented to a joint."""
        ties = strongest_ties(len(points), [(np.arange(len(points)), np.ones(len(points)))])
        return cls.of(name, points, triangles, ties, [node], into[None])

    @classmethod
    def joined(cls, meshes: Sequence[SkinMesh]) -> SkinMesh:
        if len(meshes) == 1:
            return meshes[0]
        first_points = np.cumsum([0, *(len(mesh.points) for mesh in meshes)]).tolist()
        first_binds = np.cumsum([0, *(len(mesh.bind_nodes) for mesh in meshes)]).tolist()
        return cls(
            np.concatenate([mesh.points for mesh in meshes]),
            np.concatenate([mesh.triangles + first for mesh, first in zip(meshes, first_points, strict=False)]),
            np.concatenate([mesh.binds + first for mesh, first in zip(meshes, first_binds, strict=False)]),
            np.concatenate([mesh.weights for mesh in meshes]),
            np.concatenate([mesh.bind_nodes for mesh in meshes]),
            np.concatenate([mesh.bind_matrices for mesh in meshes]),
            tuple(name for mesh in meshes for name in mesh.bind_meshes),
        )


class MeshBudget:
    """Counts what a reader is about to unpack, and refuses it past the limits."""

    def __init__(self) -> None:
        self._vertices = self._triangles = 0

    def spend(self, vertices: int, triangles: int) -> None:
        self._vertices += vertices
        self._triangles += triangles
        if self._vertices > MAX_VERTICES or self._triangles > MAX_TRIANGLES:
            raise TakeError(
                f"The meshes are past the limit of {MAX_VERTICES:,} vertices or {MAX_TRIANGLES:,} triangles. "
                "Use a lighter level of detail."
            )


class MeshReading:
    """Runs a reader once, when first asked, for every copy of its skeleton."""

    def __init__(self, read: Callable[[], Sequence[SkinMesh]]) -> None:
        self._read = read
        self.fault = ""  # what stopped it, in whole sentences

    @cached_property
    def mesh(self) -> SkinMesh | None:
        try:
            with np.errstate(all="ignore"):
                meshes = [mesh for mesh in self._read() if len(mesh.triangles)]
        except TakeForgeError as error:
            self.fault = str(error)
            return None
        return SkinMesh.joined(meshes) if meshes else None


@dataclass(frozen=True, eq=False)
class Skin:
    reading: MeshReading
    scale: float = 1.0  # from the lengths that were read to the skeleton's present ones

    @classmethod
    def read_by(cls, read: Callable[[], Sequence[SkinMesh]]) -> Skin:
        return cls(MeshReading(read))

    def scaled(self, scale: float) -> Skin:
        return replace(self, scale=self.scale * scale)

    @cached_property
    def mesh(self) -> SkinMesh | None:
        """All meshes as one. None if there are none, or if they are unusable."""
        mesh = self.reading.mesh
        return mesh and replace(mesh, bind_matrices=mesh.bind_matrices * self.scale)

    @property
    def notes(self) -> tuple[Note, ...]:
        """A warning, if the meshes were asked for and cannot be used."""
        message = f"The mesh was not used, so soles and body shapes are estimated. {self.reading.fault}"
        return (Note("skin", message),) if self.reading.fault else ()


def strongest_ties(vertices: int, painted: Iterable[tuple[Ints, Floats]]) -> tuple[Ints, Floats]:
    """Each vertex's binds and weights, from the vertices and the weights of each bind in turn."""
    binds, weights = np.zeros((vertices, INFLUENCES), dtype=np.intc), np.zeros((vertices, INFLUENCES))
    for bind, (rows, shares) in enumerate(painted):
        if len(rows) != len(shares) or not _are_within(rows, vertices):
            raise TakeError("The skin has weights for vertices that its mesh does not have.")
        slots = rows * INFLUENCES + weights.take(rows, axis=0).argmin(axis=1)
        stronger = shares > weights.take(slots)
        binds.put(slots[stronger], bind)
        weights.put(slots[stronger], shares[stronger])
    return binds, weights


def _are_within(values: Ints, stop: int) -> bool:
    return not values.size or bool(values.min() >= 0 and values.max() < stop)
