"""A character's rest pose, from whatever its scene remembers of one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.maya_data.matrices import compose, local_poses, positions_of, rigid, rotations_of
from takeforge_maya.model.skeleton import Pose
from takeforge_maya.model.units import axis_vector


@dataclass(frozen=True, eq=False)
class GroupMove:
    """The world matrix of a skeleton's group when it was bound, and now."""

    then: Floats
    now: Floats
    up: str

    def along_floor(self, growth: Floats) -> Floats:
        """Without its change of height and its tilt, so that a pose which stood on the floor still does."""
        then, up = rigid(self.then @ growth), axis_vector(self.up)
        heading = quaternions.twist_angle(rotations_of(np.linalg.inv(then) @ rigid(self.now)), up)
        turn = quaternions.about(up, heading)
        shift = positions_of(self.now) - quaternions.rotate(turn, positions_of(then))
        return compose(shift - (shift @ up) * up, turn)


def rest_pose(
    parents: Sequence[int],
    current: Floats,
    unrotated: Mapping[int, Floats],
    bound: Mapping[int, Floats],
    move: GroupMove | None = None,
) -> Pose:
    """Each node where it was bound; else with zero rotation; else as it is now. All arguments are world matrices."""
    worlds = current.copy()
    growth = np.diag([*[_growth(current, bound)] * 3, 1.0])
    since = growth @ move.along_floor(growth) if move else growth
    for node, parent in enumerate(parents):
        worlds[node] = bound[node] @ since if node in bound else unrotated.get(node, current[node])
        if node not in bound and parent >= 0:
            worlds[node] = worlds[node] @ np.linalg.pinv(current[parent]) @ worlds[parent]
    if unrotated and not bound:
        # The height is that of an arbitrary frame. Centred on the origin, the pose cannot pass for one on the floor.
        positions_of(worlds)[:] -= positions_of(worlds)[list(unrotated)].mean(axis=0)
    return Pose(*local_poses(worlds, parents))


def _growth(current: Floats, bound: Mapping[int, Floats]) -> float:
    """How much the character has been scaled since it was bound."""
    volumes = [abs(np.linalg.det(current[node]) / np.linalg.det(matrix)) for node, matrix in bound.items()]
    return float(np.cbrt(np.median(volumes))) if volumes else 1.0
