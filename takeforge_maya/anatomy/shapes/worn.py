"""A skeleton's meshes in one pose, without what it only carries: hair, capes and props."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from takeforge_maya.anatomy import names
from takeforge_maya.maths import kinematics
from takeforge_maya.maths.arrays import Bools, Floats, Ints, floats, indices
from takeforge_maya.maths.core import kernels
from takeforge_maya.model.shapes import SkinPoints
from takeforge_maya.model.skeleton import Skeleton
from takeforge_maya.model.skin import INFLUENCES, SkinMesh

_SEQUENCE = np.array([0.7548776662, 0.5698402910])  # steps that fill a square evenly, from the plastic number
_LOOSE = frozenset({"cape", "cloak", "ponytail", "scarf", "wing", "wings"})
_PROPS = frozenset({"prop", "weapon", "sword", "shield", "gun", "rifle", "staff", "spear", "axe", "quiver"})


@dataclass(frozen=True, eq=False)
class WornSkin:
    mesh: SkinMesh
    points: Floats  # (vertices, 3), in the world
    main_binds: Ints  # (vertices,); -1 for one without weights
    bind_joints: Ints  # (binds + 1,); -1 for a bind that is no part of the body, and in the last row

    @classmethod
    def of(cls, skeleton: Skeleton, positions: Floats, rotations: Floats) -> WornSkin | None:
        """In a pose of these world transforms. None without a mesh."""
        mesh = skeleton.skin and skeleton.skin.mesh
        if not mesh:
            return None
        joint_of = {node: joint for joint, node in enumerate(skeleton.source_nodes)}
        joints = np.array([joint_of.get(node, -1) for node in mesh.bind_nodes.tolist()])
        frames = kinematics.matrices(positions[joints], rotations[joints])
        matrices = frames[:, :3, :3] @ mesh.bind_matrices
        matrices[:, :, 3] += frames[:, :3, 3]
        points, main_binds = np.empty(mesh.points.shape), np.empty(len(mesh.points), dtype=np.intc)
        kernels.skin_vertices(mesh.points, mesh.binds, mesh.weights, floats(matrices), points, main_binds)
        carried = [
            _is_carried(name) or _is_carried(skeleton.names[joint])
            for name, joint in zip(mesh.bind_meshes, joints, strict=True)
        ]
        return cls(mesh, points, main_binds, np.append(np.where(carried, -1, joints), -1))

    def points_of(self, joints: list[int]) -> Floats:
        """The vertices that mainly follow these joints."""
        return self.points[np.isin(self.bind_joints, joints)[self.main_binds]]

    def scattered(self, count: int, is_wanted: Bools) -> tuple[Ints, Floats]:
        """Places spread evenly over the triangles of the wanted binds: (count, 3) corners, and each corner's share."""
        areas, owners = np.empty(len(self.mesh.triangles)), indices(np.where(is_wanted, 0, -1)[self.main_binds])
        kernels.triangle_areas(self.points, self.mesh.triangles, owners, areas)
        totals = np.cumsum(areas)
        steps = np.arange(count if totals[-1] > 0 else 0) + 0.5
        spread, across = (steps[:, None] * _SEQUENCE % 1).T
        root = np.sqrt(spread)
        corners = self.mesh.triangles[totals.searchsorted(steps * (totals[-1] / count))]
        return corners, np.column_stack([1 - root, root * (1 - across), root * across])

    def following(self, corners: Ints, shares: Floats, is_wanted: Bools) -> SkinPoints:
        """Some places on triangles, as points that move with the wanted binds."""
        mesh, rows = self.mesh, np.arange(len(corners))[:, None]
        painted, weights = np.zeros((len(corners), len(mesh.bind_nodes))), mesh.weights[corners]
        weights *= (shares / weights.sum(axis=2))[..., None]
        np.add.at(painted, (rows[..., None], mesh.binds[corners]), weights)
        painted *= is_wanted[:-1]
        binds = np.argsort(-painted, axis=1)[:, np.arange(INFLUENCES) % painted.shape[1]]
        weights = painted[rows, binds] * (np.arange(INFLUENCES) < painted.shape[1])
        points = np.column_stack([(mesh.points[corners] * shares[..., None]).sum(axis=1), np.ones(len(corners))])
        places = np.einsum("pkij,pj->pki", mesh.bind_matrices[binds], points)
        return SkinPoints(np.maximum(self.bind_joints[binds], 0), places, weights / weights.sum(axis=1, keepdims=True))


def _is_carried(name: str) -> bool:
    return not (_LOOSE | _PROPS).isdisjoint(names.words(name))
