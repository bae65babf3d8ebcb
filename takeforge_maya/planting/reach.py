"""Getting legs to their targets without a pop: lift the heel, then lower the pelvis, then give way softly."""

from __future__ import annotations

import numpy as np

from takeforge_maya.contacts.tracks import ANKLE, HIP
from takeforge_maya.maths.arrays import Floats, cross, length
from takeforge_maya.maths.core import kernels
from takeforge_maya.maths.filters import fit_curve, gaussian, running_max
from takeforge_maya.model.character import BALL
from takeforge_maya.model.contact import is_flat, is_on_forefoot
from takeforge_maya.planting.settings import FootTarget, LockPlan, PosedLeg
from takeforge_maya.posing.limb_ik import LEAST_BEND, LimbIk

_MOST_HEEL_LIFT = np.radians(20.0)
_HEEL_LIFT_S = 0.06
_MOST_ROLL = np.radians([-8.0, 14.0])
_SHORT_LEVER = 0.06  # leg lengths
_PELVIS_S = 0.08
_KNEE_S = 0.022
_SWING_WEIGHT = 0.05  # of a planted foot's, on meeting the target
_KNEE_RELUCTANCE = 0.03  # a swinging leg that is nearly straight would rather miss than bend
_STRAIGHTEST = 0.03  # radians: a straight knee counts as bent this far, or its bend would weigh nothing
_FROZEN_WEIGHT = 1e12


class Reach:
    """A leg on its way to a target. Rolling its foot about the ball, and lowering its hip, change it in place."""

    def __init__(self, target: FootTarget, plan: LockPlan) -> None:
        track, frames = target.track, len(target.phases)
        self.target, self.ik = target, LimbIk(track, knee_only=plan.settings.knee_only)
        self.knee = self.ik.knee
        # From hip to ankle. A knee is never made straighter than the least bend, or than it was.
        self.longest = self.knee.distance_at(np.minimum(abs(self.knee.angle), LEAST_BEND))
        self.damping = _SHORT_LEVER * track.limb.length_cm
        self.rolls = np.zeros(frames)
        # From the hip to the ball; on to the ankle; and the axis about which a positive roll lifts the heel.
        self.ball, self.arm, self.axis = self.foot = np.empty((3, frames, 3))
        kernels.aim_foot(
            track.positions[HIP],
            track.positions[ANKLE],
            track.points[BALL],
            track.rotations[ANKLE],
            cross(track.limb.sole.up, track.limb.sole.forward),
            target.offset,
            target.turn,
            self.foot,
        )

    def roll(self, rolls: Floats) -> None:
        kernels.roll_arms(self.foot, rolls)
        self.rolls += rolls

    def lower(self, drop: Floats) -> None:
        self.ball[:, 1] += drop


def lift_heel(reach: Reach, plan: LockPlan) -> None:
    """Roll the foot up on to its ball, by at most 20 degrees, in rows where the leg cannot reach the ankle's target.

    This changes `reach` in place. It runs before the pelvis is lowered, since a raised heel shows less than a dip.
    """
    settings, lift = plan.settings, np.empty(len(reach.rolls))
    ball_down = is_on_forefoot(reach.target.phases).view(np.uint8)
    kernels.heel_lifts(reach.foot, reach.longest, ball_down, reach.damping, _MOST_HEEL_LIFT, lift)
    lift = gaussian(lift, _HEEL_LIFT_S * plan.fps) * plan.freedom
    # A foot that was asked to lie on the floor stays flat, as long as the pelvis can come down instead.
    if settings.level_soles or (settings.ground is not None and settings.lower_pelvis):
        lift *= _away_from_flat(reach, plan)
    reach.roll(lift)


def pelvis_drop(reaches: list[Reach], plan: LockPlan) -> Floats:
    """(rows,): how far to lower the pelvis, smoothly, so that every planted leg reaches its target."""
    drop = np.zeros(len(plan.freedom))
    for reach in reaches if plan.settings.lower_pelvis else ():
        kernels.deepen_drops(reach.foot, reach.longest, reach.target.planted.view(np.uint8), drop)
    if drop.max() < 1e-6:
        return np.zeros(len(drop))
    drop = gaussian(running_max(drop, round(_PELVIS_S * plan.fps)), _PELVIS_S * plan.fps)
    return np.minimum(drop, plan.settings.max_correction_cm) * plan.freedom


def pose_softly(reach: Reach, plan: LockPlan) -> PosedLeg:
    """Smooth the change in the knee's angle, and let a roll of the heel make up the difference."""
    track, phases = reach.target.track, reach.target.phases
    angle = reach.knee.angle + _smooth_bend(reach, plan)
    distance = reach.knee.distance_at(angle)
    can_roll, rolls = gaussian(is_on_forefoot(phases), _KNEE_S * plan.fps) * plan.freedom, np.empty(len(phases))
    if plan.settings.level_soles:
        can_roll *= _away_from_flat(reach, plan)
    kernels.rolls_to_reach(reach.foot, distance, can_roll, reach.damping, rolls)
    reach.roll(rolls.clip(*_MOST_ROLL) * can_roll)
    aim, (foot_turn, toe_turn) = reach.ball + reach.arm, np.empty((2, len(phases), 4))
    kernels.roll_turns(reach.target.turn, track.end_rotations, reach.axis, reach.rolls, foot_turn, toe_turn)
    turns = reach.ik.pose(angle, aim, foot_turn)
    if track.limb.toe is not None:
        turns[track.limb.toe] = toe_turn
    return PosedLeg(reach.target, turns, abs(length(aim) - distance))


def _smooth_bend(reach: Reach, plan: LockPlan) -> Floats:
    """Near full reach a millimetre is worth degrees of knee. So the fit weighs misses in length, not in angle."""
    knee, distance = reach.knee, np.minimum(length(reach.ball + reach.arm), reach.longest)
    angle = reach.ik.angle_to_reach(distance)
    bends = angle - knee.angle
    gains = 2 * knee.swing * np.sin(np.maximum(abs(angle), _STRAIGHTEST)) / np.maximum(distance, 1e-9)  # cm a radian
    planted = gaussian(reach.target.planted, _KNEE_S * plan.fps)
    weights = (gains / reach.target.track.limb.length_cm) ** 2 * (_SWING_WEIGHT + planted)
    total = plan.unless_frozen(weights + _KNEE_RELUCTANCE * (1 - planted) + 1e-6, _FROZEN_WEIGHT)
    return fit_curve(bends * weights / total, total, stiffness=(_KNEE_S * plan.fps) ** 4)


def _away_from_flat(reach: Reach, plan: LockPlan) -> Floats:
    """(frames,): 0 while the foot is flat, easing up to 1."""
    flat = running_max(is_flat(reach.target.phases), round(2 * _KNEE_S * plan.fps))
    return np.minimum(1 - gaussian(flat, _KNEE_S * plan.fps), ~is_flat(reach.target.phases))
