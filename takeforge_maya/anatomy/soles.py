"""A foot's underside, from its skin, or else from the little that a skeleton shows of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from takeforge_maya.anatomy import names
from takeforge_maya.anatomy.legs import LegJoints
from takeforge_maya.anatomy.samples import PoseSamples
from takeforge_maya.anatomy.shapes.worn import WornSkin
from takeforge_maya.errors import RigError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Floats, length, unit
from takeforge_maya.model.character import Sole
from takeforge_maya.model.skeleton import Skeleton

# Proportions, in leg lengths, for what the skeleton does not show.
_ANKLE_HEIGHT = 0.09
_BALL_AHEAD = 0.15
_PAW_LENGTH = 0.04  # on either side of its ball
_LONGEST_TOES = 0.12
# And in lengths from ankle to ball, along the ground.
_HEEL_BEHIND = 0.3
_TOE_AHEAD = 0.4

_TREAD = 0.025  # skin this near to the foot's lowest, in leg lengths, is part of the underside
_SHORTEST_TREAD = 0.02  # on either side of the ball
_THICKEST_SOLE = 0.6  # under the foot's lowest joint; skin that ends further off was not bound to this pose
_HIGHEST_SOLE = 0.25  # over it, as where a leg's last bone sticks out of the skin
_ON_THE_FLOOR = (-0.02, 0.06)  # the lowest foot joint's height, in leg lengths: joints lie a little inside the shoe
_HIGHEST_LONE_ANKLE = 0.2
_DIGITIGRADE = np.tan(np.radians(58.0))  # a foot bone this steep has its heel in the air, as a hock


class StandingFoot(NamedTuple):
    """A foot in the reference pose, in the world."""

    ankle: Floats
    rotation: Floats
    toe_rotation: Floats
    ball: Floats | None  # the toe joint
    tip: Floats | None  # the furthest end beyond that
    leg_cm: float

    @classmethod
    def of(cls, poses: PoseSamples, leg: LegJoints, positions: Floats, rotations: Floats) -> StandingFoot:
        skeleton, ankle = poses.skeleton, leg.chain[-1]
        last = ankle if leg.toe is None else leg.toe
        leg_cm = float(poses.bone_lengths(leg.chain).sum())
        if not leg_cm > 0:
            raise RigError(f"{poses.take.title}: the {leg.name} leg has no length. Check its joints.")
        below = names.body_below(skeleton, last)
        ends = [positions[joint] for joint in (last, *below)]
        tipped = [joint for joint in (last, *below) if joint in skeleton.tips]
        ends += [positions[joint] + quaternions.rotate(rotations[joint], skeleton.tips[joint]) for joint in tipped]
        reaches = length(np.array(ends) - positions[ankle])
        tip = ends[reaches.argmax()] if reaches.max() > reaches[0] + 0.01 * leg_cm else None
        ball = None if leg.toe is None else positions[last]
        if ball is not None and tip is not None:
            tip = ball + (tip - ball) * min(1.0, _LONGEST_TOES * leg_cm / float(length(tip - ball)))
        return cls(positions[ankle], rotations[ankle], rotations[last], ball, tip, leg_cm)

    @property
    def lowest(self) -> float:
        """The height of its underside, as far as its own shape tells."""
        heights = [point[1] for point in (self.ball, self.tip) if point is not None]
        return float(min(*heights, self.ankle[1]) if heights else self.ankle[1] - _ANKLE_HEIGHT * self.leg_cm)

    @property
    def is_on_the_floor(self) -> bool:
        low, high = _ON_THE_FLOOR
        if self.ball is None and self.tip is None:
            return bool(low < self.ankle[1] / self.leg_cm < _HIGHEST_LONE_ANKLE)
        return low < self.lowest / self.leg_cm < high

    def sole(self, ground: float, facing: Floats, is_paw: bool) -> Sole:
        """The sole, for a ground at this height. A paw with no bone in it touches down right under its ankle."""
        height = float(self.ankle[1] - ground)
        down = -height * UP
        ball = self._ball(down, facing, is_paw)
        ahead = ball * HORIZONTAL
        if max(-ball[1], _PAW_LENGTH * self.leg_cm) > _DIGITIGRADE * length(ahead):
            forward, paw = facing, _PAW_LENGTH * self.leg_cm * facing
            heel, toe = ahead - paw, ahead + paw
        else:
            forward, heel, toe = unit(ahead), -_HEEL_BEHIND * ahead, (1 + _TOE_AHEAD) * ahead
        if self.tip is not None:
            toe = (self.tip - self.ankle) * HORIZONTAL
        toe = quaternions.rotate(quaternions.inverse(self.toe_rotation), down + toe - ball)
        up, forward, heel, ball = quaternions.rotate(
            quaternions.inverse(self.rotation), np.array([UP, forward, down + heel, ball])
        )
        return Sole(up, forward, heel, ball, toe, height)

    def shod(self, sole: Sole, shoe: Floats) -> Sole:
        """The sole with its heel and toe at the ends of the tread, given the (n, 3) skin of the foot."""
        forward, ball = quaternions.rotate(self.rotation, np.array([sole.forward, sole.ball]))
        down = -sole.ankle_height_cm * UP
        tread = (shoe[shoe[:, 1] < shoe[:, 1].min() + _TREAD * self.leg_cm] - self.ankle) @ forward
        under_ball, least = ball @ forward, _SHORTEST_TREAD * self.leg_cm
        middle = down + ball * HORIZONTAL - under_ball * forward
        heel = middle + min(tread.min(), under_ball - least) * forward
        toe = middle + max(tread.max(), under_ball + least) * forward
        return replace(
            sole,
            heel=quaternions.rotate(quaternions.inverse(self.rotation), heel),
            toe=quaternions.rotate(quaternions.inverse(self.toe_rotation), toe - ball),
        )

    def _ball(self, down: Floats, facing: Floats, is_paw: bool) -> Floats:
        """From the ankle."""
        if self.ball is not None:
            return self.ball - self.ankle
        if self.tip is not None and (
            is_paw or length((self.tip - self.ankle) * HORIZONTAL) > _PAW_LENGTH * self.leg_cm
        ):
            return self.tip - self.ankle
        is_peg = is_paw or length(down) < _PAW_LENGTH * self.leg_cm
        return down if is_peg else down + _BALL_AHEAD * self.leg_cm * facing


def shoes_of(skeleton: Skeleton, legs: Sequence[LegJoints], positions: Floats, rotations: Floats) -> list[Floats]:
    """Each leg's (n, 3) skin from its last bone down, at these world transforms. Empty unless all have some."""
    if not (skin := WornSkin.of(skeleton, positions, rotations)):
        return []
    shoes = []
    for leg in legs:
        foot = [leg.chain[-1], *skeleton.descendants(leg.chain[-1])]
        shoe = skin.points_of([leg.chain[-2], *foot])
        leg_cm = length(np.diff(positions[list(leg.chain)], axis=0)).sum()
        thickness = positions[foot, 1].min() - shoe[:, 1].min(initial=np.inf)
        if not -_HIGHEST_SOLE * leg_cm < thickness < _THICKEST_SOLE * leg_cm:
            return []
        shoes.append(shoe)
    return shoes
