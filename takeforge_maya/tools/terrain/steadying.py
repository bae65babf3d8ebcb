"""Taking out the kinks that a fit adds to the path of an ankle and of a knee.

A smooth ankle is not enough. A knee that is nearly straight moves many times as far as its ankle, and one that is more
bent than in the take magnifies every twitch of the thigh's twist.
"""

from __future__ import annotations

import numpy as np

from takeforge_maya.contacts.tracks import ANKLE, HIP, KNEE
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, cross, dot, length, unit
from takeforge_maya.maths.filters import fit_curve, running_max, smoothstep
from takeforge_maya.motion.pops import KINK_HZ, new_kinks
from takeforge_maya.posing.limb_ik import LimbIk
from takeforge_maya.posing.two_bone import LocalTurns
from takeforge_maya.tools.terrain.swings import AT_REST, Passage

_SPREAD_S = 0.07  # over which a kink is rounded off
_GRAZING_S = 0.022  # the same, where that would cost the foot its clearance
_UNSEEN_LEGS = 0.01  # a smaller kink is left alone
_MOST_LEGS = 0.07  # a kink of twice this is a flip or a stumble, which small moves of the foot only make worse
_AROUND_S = 0.1
_STRAIGHT_LEGS = 0.025  # a knee this near to the line from hip to ankle gains little by swivelling


def steady_pose(
    ik: LimbIk, passage: Passage, hips: Floats, aims: Floats, foot_turn: Floats, fps: float
) -> tuple[LocalTurns, Floats]:
    """Rotations that put the ankle at `aims` from the hip, or in a swing near there; and each row's miss."""
    own, leg_cm = passage.pad.track.positions, ik.track.limb.length_cm
    if (bends := _unkinking(hips + aims, own[ANKLE], fps, leg_cm)) is not None:
        aims = aims + _in_swings(bends, passage, hips + aims, fps)
    angle = ik.angle_to_reach(length(aims))
    turns = ik.pose(angle, aims, foot_turn)
    hip, thigh_frame = ik.track.limb.hip, ik.track.rotations[HIP]
    thighs = quaternions.rotate(quaternions.inverse(thigh_frame), ik.track.positions[KNEE] - ik.track.positions[HIP])
    thighs = quaternions.rotate(quaternions.multiply(thigh_frame, turns[hip]), thighs)
    is_two_bones = len(ik.track.limb.hinges) == 1  # with a hock, the knee does not simply follow the ankle
    if is_two_bones and (bends := _unkinking(hips + thighs, own[KNEE], fps, leg_cm)) is not None:
        # The knee swivels about the leg, which it may do at rest too. In a swing it also takes the ankle along.
        sideways, wishes = cross(unit(aims), thighs), fit_curve(0 * bends, _weight(fps), bends=bends, stiffness=1.0)
        swivels = np.arctan(dot(wishes, sideways) / (dot(sideways, sideways) + (_STRAIGHT_LEGS * leg_cm) ** 2))
        aims = aims + _in_swings(bends, passage, hips + aims, fps)
        angle, swivel = ik.angle_to_reach(length(aims)), unit(aims) * swivels[:, None]
        turns = ik.pose(angle, aims, quaternions.multiply(quaternions.from_rotvec(-swivel), foot_turn))
        in_thigh = quaternions.from_rotvec(quaternions.rotate(quaternions.inverse(thigh_frame), swivel))
        turns[hip] = quaternions.multiply(in_thigh, turns[hip])
    return turns, abs(ik.knee.distance_at(angle) - length(aims))


def _unkinking(path: Floats, own: Floats, fps: float, leg_cm: float) -> Floats | None:
    """(rows, 3): the second differences that would cancel a path's new kinks, if any shows."""
    sizes, kinks = (each[:, 0] for each in new_kinks(own[:, None], path[:, None], fps))
    if sizes.max() < _UNSEEN_LEGS * leg_cm:
        return None
    shares = smoothstep(2 - running_max(sizes, round(_AROUND_S * fps)) / (_MOST_LEGS * leg_cm))
    return unit(kinks) * (sizes.clip(0.0) * shares * -((KINK_HZ / fps) ** 2))[:, None]


def _in_swings(bends: Floats, passage: Passage, ankles: Floats, fps: float) -> Floats:
    """(rows, 3): small moves of the ankle that have these second differences, and are zero at rest."""
    weights = np.where(passage.pad.resting, AT_REST, _weight(fps))
    moves = fit_curve(0 * bends, weights, bends=bends, stiffness=1.0)
    grazes = ~passage.pad.resting & ((ankles + moves - passage.ankles)[:, 1] < passage.needs) & (moves[:, 1] < 0)
    if not grazes.any():
        return moves
    return fit_curve(0 * bends, np.where(grazes, (_GRAZING_S * fps) ** -4, weights), bends=bends, stiffness=1.0)


def _weight(fps: float) -> float:
    return float((_SPREAD_S * fps) ** -4)
