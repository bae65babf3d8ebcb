"""From a take to its Rig: the legs with their hinges and soles, and the floor that they stand on."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from takeforge_maya.analysis import names
from takeforge_maya.analysis.legs import LegJoints, find_legs
from takeforge_maya.analysis.stance import find_stance
from takeforge_maya.analysis.survey import Survey, survey
from takeforge_maya.errors import RigError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Floats, cross, length, unit
from takeforge_maya.model.rig import Leg, Rig, Sole
from takeforge_maya.model.skeleton import Pose
from takeforge_maya.model.take import Take

# A foot's proportions where the skeleton does not show them, in leg lengths.
_ANKLE_HEIGHT = 0.09
_BALL_AHEAD = 0.15
# And in lengths from ankle to ball, along the ground.
_HEEL_BEHIND = 0.3
_TOE_AHEAD = 1.4

_ON_THE_GROUND = (-0.02, 0.06)  # the lowest foot joint's height, in leg lengths: joints lie a little inside the shoe
_CLEAR_BEND = np.sin(np.radians(12.0))
_ROOT_REACH = 0.4  # leg lengths from the pelvis; a node further off is a floor root
_ROOT_MOVES = 0.01


@dataclass(frozen=True, eq=False)
class _Foot:
    """A foot in the stance, in the world."""

    ankle: Floats
    rotation: Floats
    toe_rotation: Floats
    ball: Floats | None
    tip: Floats | None
    leg_cm: float

    @property
    def lowest(self) -> float:
        """The height of its underside, as far as its own shape tells."""
        heights = [point[1] for point in (self.ball, self.tip) if point is not None]
        if heights:
            return float(min(*heights, self.ankle[1]))
        # A leg that ends in a point near the floor, as an insect's does, stands on that point.
        on_point = _ON_THE_GROUND[0] < self.ankle[1] / self.leg_cm < _ANKLE_HEIGHT
        return float(min(self.ankle[1], 0.0) if on_point else self.ankle[1] - _ANKLE_HEIGHT * self.leg_cm)


def find_rig(take: Take) -> Rig:
    """Raises RigError, with the candidates, when it is unsure of the legs."""
    return rig_of(survey(take))


def rig_of(poses: Survey) -> Rig:
    skeleton = poses.skeleton
    joints = find_legs(poses)
    pelvis = skeleton.common_ancestor([leg.chain[0] for leg in joints[:2]])
    body = skeleton.common_ancestor([skeleton.parents[leg.chain[0]] for leg in joints])
    if body < 0:
        raise RigError(f"{poses.take.title}: the legs have no joint above them in common. Parent them to one pelvis.")
    stance, stance_source = find_stance(poses, joints)
    positions, rotations = skeleton.world(stance)
    feet = [_foot(poses, leg, positions, rotations) for leg in joints]
    low, high = _ON_THE_GROUND
    grounded = stance_source in ("rest pose", "given") and all(low < foot.lowest / foot.leg_cm < high for foot in feet)
    facing = unit(cross((feet[0].ankle - feet[-1].ankle) * HORIZONTAL, UP)) if len(feet) > 1 else np.eye(3)[2]
    legs = []
    for leg, foot in zip(joints, feet, strict=True):
        sole = _sole(foot, 0.0 if grounded else foot.lowest, facing)
        left = cross(UP, quaternions.rotate(foot.rotation, sole.forward))
        legs.append(Leg(leg.name, leg.chain, leg.toe, _hinges(poses, leg.chain, rotations, left), sole, foot.leg_cm))
    if not grounded:
        stance = _raised(poses, stance, -min(foot.lowest for foot in feet))
    root = _root(poses, body, feet[0].leg_cm)
    floor_source = "reference pose" if grounded else "foot shape"
    return Rig(root, max(pelvis, body) if len(legs) > 1 else body, tuple(legs), stance, stance_source, floor_source)


def _foot(poses: Survey, leg: LegJoints, positions: Floats, rotations: Floats) -> _Foot:
    skeleton, ankle = poses.skeleton, leg.chain[-1]
    last = ankle if leg.toe is None else leg.toe
    leg_cm = float(poses.bone_lengths(leg.chain).sum())
    if not leg_cm > 0:
        raise RigError(f"{poses.take.title}: the {leg.name} leg has no length. Check its joints.")
    below = [joint for joint in [last, *skeleton.descendants(last)] if not names.is_helper(skeleton.names[joint])]
    ends = [positions[joint] for joint in below]
    ends += [
        positions[at] + quaternions.rotate(rotations[at], skeleton.tips[at]) for at in below if at in skeleton.tips
    ]
    tip = max(ends, key=lambda end: float(length(end - positions[ankle])), default=None)
    if tip is not None and length(tip - positions[ankle]) <= length(positions[last] - positions[ankle]) + 0.01 * leg_cm:
        tip = None
    ball = None if leg.toe is None else positions[last]
    return _Foot(positions[ankle], rotations[ankle], rotations[last], ball, tip, leg_cm)


def _sole(foot: _Foot, ground: float, facing: Floats) -> Sole:
    height = float(foot.ankle[1] - ground)
    down = -height * UP
    if foot.ball is not None:
        ball = foot.ball - foot.ankle
    elif foot.tip is not None and length((foot.tip - foot.ankle) * HORIZONTAL) > 0.3 * _BALL_AHEAD * foot.leg_cm:
        ball = foot.tip - foot.ankle
    else:
        ball = down + _BALL_AHEAD * foot.leg_cm * facing
    ahead = ball * HORIZONTAL
    forward = unit(ahead) if length(ahead) > 0.2 * length(ball) else facing
    toe = _TOE_AHEAD * ahead if foot.tip is None else (foot.tip - foot.ankle) * HORIZONTAL
    toe = quaternions.rotate(quaternions.inverse(foot.toe_rotation), down + toe - ball)
    points = np.array([UP, forward, down - _HEEL_BEHIND * ahead, ball])
    up, forward, heel, ball = quaternions.rotate(quaternions.inverse(foot.rotation), points)
    return Sole(up, forward, heel, ball, toe, height)


def _hinges(poses: Survey, chain: tuple[int, ...], stance_rotations: Floats, left: Floats) -> Floats:
    """Each inner joint's axis as the motion shows it. A joint that never clearly bends is taken to bend forwards."""
    inner = list(chain[1:-1])
    bones = unit(poses.bones(chain))
    bends = quaternions.rotate(quaternions.inverse(poses.rotations[:, inner]), cross(bones[:, :-1], bones[:, 1:]))
    sizes = length(bends)
    shown = unit((bends * sizes[..., None]).sum(axis=0))
    assumed = quaternions.rotate(quaternions.inverse(stance_rotations[inner]), left)
    return np.where(sizes.max(axis=0)[:, None] > _CLEAR_BEND, shown, assumed)


def _raised(poses: Survey, pose: Pose, height: float) -> Pose:
    tops = np.array(poses.skeleton.parents)[:, None] < 0
    return replace(pose, translations=pose.translations + tops * (height * UP))


def _root(poses: Survey, body: int, leg_cm: float) -> int:
    """From where the legs meet, up to the joint that travels, but not out of the body."""
    skeleton, root = poses.skeleton, body
    if skeleton.roles.root is not None:
        return skeleton.roles.root
    for above in skeleton.ancestors(body):
        travels = np.ptp(poses.take.translations[poses.frames, root], axis=0).max() > _ROOT_MOVES * leg_cm
        if travels or above in skeleton.groups or poses.distance(above, body) > _ROOT_REACH * leg_cm:
            break
        root = above
    return root
