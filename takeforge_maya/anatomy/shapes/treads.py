"""The points of each foot's skin that can be its lowest."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from takeforge_maya.anatomy.shapes.worn import WornSkin
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats
from takeforge_maya.model.character import Character, FloorSource, Limb

_DIRECTIONS = 120  # in which the outermost vertex of each bone is kept
_CUFF_LEGS = 0.26  # over the ankle. Skin that is higher, as a kneeling knee's, is not the foot's to move
_DIGITS = 5  # of a centimetre, so that rounding errors do not choose between twin points


class Tread(NamedTuple):
    joints: list[int]  # those that the points follow
    places: Floats  # (joints, 4, points): each point in each joint's frame and then a 1, times its weight

    def lowest(self, positions: Floats, rotations: Floats) -> Floats:
        """(frames,): the height of the lowest skin, given the (frames, joints, n) world transforms of `joints`."""
        ups = np.concatenate([quaternions.rotate(quaternions.inverse(rotations), UP), positions[..., 1:2]], axis=-1)
        return (self.places.reshape(-1, self.places.shape[-1]).T @ ups.reshape(len(ups), -1).T).min(axis=0)


@lru_cache(maxsize=4)
def treads_of(character: Character) -> tuple[Tread, ...]:
    """One for each leg; or none, unless the character's soles came from its skin."""
    if character.floor_source is not FloorSource.SKIN:
        return ()
    skin = WornSkin.of(character.skeleton, *character.skeleton.world(character.reference_pose))
    return tuple(_tread(skin, character, leg) for leg in character.legs) if skin else ()


def _tread(skin: WornSkin, character: Character, leg: Limb) -> Tread:
    # A spiral out from straight down, closest there, since a flat sole is where a small tilt changes the lowest point.
    tilts, yaws = np.linspace(0, np.pi / 2, _DIRECTIONS), np.arange(_DIRECTIONS) * np.pi * (3 - np.sqrt(5))
    directions = np.column_stack([np.sin(tilts) * np.cos(yaws), -np.cos(tilts), np.sin(tilts) * np.sin(yaws)])
    carriers, kept = skin.bind_joints[skin.main_binds], []
    is_low = skin.points[:, 1] < leg.sole.ankle_height_cm + _CUFF_LEGS * leg.length_cm
    for joint in (leg.chain[-2], leg.ankle, *character.skeleton.descendants(leg.ankle)):
        if len(own := np.flatnonzero((carriers == joint) & is_low)):
            kept.append(own[(directions @ skin.points[own].T).round(_DIGITS).argmax(axis=1)])
    corners = np.unique(kept)[:, None].repeat(3, axis=1)
    points = skin.following(corners, np.full(corners.shape, 1 / 3), skin.bind_joints >= 0)
    joints = np.unique(points.joints[points.weights > 0])
    weighted = np.dstack([points.places, np.ones(points.weights.shape)]) * points.weights[..., None]
    return Tread(joints.tolist(), np.einsum("pkj,pkx->jxp", points.joints[..., None] == joints, weighted))
