"""From a change of world pose to translate and rotate values.

Maya builds a joint's matrix as  S RA R JO IS T,  and a transform's as  (scale and shear) RP^-1 RA R RP RT T.
Whatever stands left of R is the same before and after a change, so only the terms to its right are needed.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from takeforge_maya.errors import SceneError
from takeforge_maya.maths import euler, quaternions
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.maya_data.matrices import rotations_of

_MOST_SKEW = 1e-3
_LEAST_VOLUME = 1e-18


@dataclass(frozen=True, eq=False)
class Channels:
    """One node over some frames, in centimetres and radians."""

    name: str
    order: str
    joint_orient: Floats  # (3,)
    pivot: Floats  # (3,): rotatePivot + rotatePivotTranslate
    translate: Floats  # (frames, 3)
    rotate: Floats  # (frames, 3)
    inverse_scale: Floats  # (frames, 3): ones, unless the joint compensates for its parent's scale
    matrix: Floats  # (frames, 4, 4)
    world: Floats  # (frames, 4, 4)

    def parent_scale(self) -> float:
        """How many centimetres of the world one of translate is. Raises SceneError if it is scaled to nothing."""
        if not (np.abs(np.linalg.det(self.world)) > _LEAST_VOLUME).all():
            raise SceneError(f"{self.name} is scaled to nothing, so it cannot be posed. Give it a scale.")
        return float(np.cbrt(np.abs(np.linalg.det(self.world) / np.linalg.det(self.matrix)).max()))

    def world_pivot(self) -> Floats:
        """(frames, 3)."""
        parent = np.linalg.pinv(self.matrix) @ self.world
        return np.einsum("fi,fij->fj", self.translate + self.pivot, parent[:, :3, :3]) + parent[:, 3, :3]

    @property
    def after_rotate(self) -> Floats:
        """(frames, 3, 3): JO IS."""
        return _turn(self.joint_orient, "xyz") / self.inverse_scale[:, None, :]

    def local_change(self, correction: Floats, parent_correction: Floats) -> Floats:
        """D such that `matrix @ D` gives `world @ correction`, under a parent that has its own correction."""
        parent = np.linalg.inv(self.matrix) @ self.world  # with any offsetParentMatrix
        return parent @ correction @ np.linalg.inv(parent @ parent_correction)

    def translate_after(self, change: Floats) -> Floats:
        pivots = self.translate + self.pivot
        return np.einsum("fi,fij->fj", pivots, change[:, :3, :3]) + change[:, 3, :3] - self.pivot

    def rotate_after(self, change: Floats) -> Floats:
        """Continuous curves, which keep the old values wherever the change is none."""
        frame = self.after_rotate
        turns = _turn(self.rotate, self.order) @ frame @ change[:, :3, :3] @ np.linalg.inv(frame)
        if np.abs(turns @ turns.swapaxes(1, 2) - np.eye(3)).max() > _MOST_SKEW:
            raise SceneError(
                f"{self.name} lies under a non-uniform scale, which would shear it as it turns. "
                "Make that scale uniform, or use -output copy."
            )
        return euler.patch(self.rotate, rotations_of(turns), self.order)

    def unrotated_world(self) -> Floats:
        """(frames, 4, 4): a joint's world matrix if its rotate channels were zero."""
        frame, matrix = self.after_rotate, self.matrix.copy()
        matrix[:, :3, :3] = matrix[:, :3, :3] @ np.linalg.inv(_turn(self.rotate, self.order) @ frame) @ frame
        return matrix @ np.linalg.inv(self.matrix) @ self.world


def _turn(angles: Floats, order: str) -> Floats:
    return quaternions.to_matrix(euler.to_quaternions(angles, order)).swapaxes(-1, -2)
