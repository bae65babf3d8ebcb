"""Getting legs to their targets without a pop: lift the heel, then lower the pelvis, then give way softly."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from takeforge_maya.contacts.tracks import ANKLE, BALL, HIP, LimbTrack
from takeforge_maya.maths.arrays import UP, Floats, cross, length, unit
from takeforge_maya.maths.core import kernels
from takeforge_maya.maths.filters import fit_curve, gaussian, running_max
from takeforge_maya.model.contact import Phase
from takeforge_maya.planting.ankle_method import window_weights
from takeforge_maya.planting.settings import FootTarget, LockPlan
from takeforge_maya.posing.chain import equivalent_knee, pose_chain
from takeforge_maya.posing.two_bone import Knee, LocalTurns, pose_leg

_LEAST_BEND = np.radians(10.0)  # a knee is never made straighter than this, or than it was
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


@dataclass(frozen=True, eq=False)
class PosedLeg:
    turns: LocalTurns
    miss: Floats  # (frames,): how far the ankle ends from where it should be


class Reach:
    """A leg on its way to a target. Rolling its foot about the ball, and lowering its hip, change it in place."""

    def __init__(self, target: FootTarget, plan: LockPlan) -> None:
        track, frames = target.track, len(target.pivots)
        self.target, self.knee = target, _knee(track, plan)
        self.longest = self.knee.distance_at(np.minimum(abs(self.knee.angle), _LEAST_BEND))  # from hip to ankle
        self.damping = _SHORT_LEVER * track.leg.length_cm
        self.rolls = np.zeros(frames)
        # From the hip to the ball; on to the ankle; and the axis about which a positive roll lifts the heel.
        self.ball, self.arm, self.axis = self.foot = np.empty((3, frames, 3))
        kernels.aim_foot(
            track.positions[HIP],
            track.positions[ANKLE],
            track.points[BALL],
            track.rotations[ANKLE],
            cross(track.leg.sole.up, track.leg.sole.forward),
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
    """Where the ball is down and the ankle out of reach."""
    settings, lift = plan.settings, np.empty(len(reach.rolls))
    ball_down = (reach.target.pivots >= Phase.TOE).view(np.uint8)
    kernels.heel_lifts(reach.foot, reach.longest, ball_down, reach.damping, _MOST_HEEL_LIFT, lift)
    lift = gaussian(lift, _HEEL_LIFT_S * plan.fps) * plan.freedom
    # A foot that was asked to lie on the floor stays flat, as long as the pelvis can come down instead.
    if settings.level_soles or (settings.plant_height_cm is not None and settings.lower_pelvis):
        lift *= _away_from_flat(reach, plan)
    reach.roll(lift)


def pelvis_drop(reaches: list[Reach], plan: LockPlan) -> Floats:
    """(frames,): a smooth curve over what the planted legs need."""
    drop = np.zeros(len(plan.freedom))
    for reach in reaches if plan.settings.lower_pelvis else ():
        kernels.deepen_drops(reach.foot, reach.longest, reach.target.planted.view(np.uint8), drop)
    if drop.max() < 1e-6:
        return np.zeros(len(drop))
    drop = gaussian(running_max(drop, round(_PELVIS_S * plan.fps)), _PELVIS_S * plan.fps)
    return np.minimum(drop, plan.settings.max_correction_cm) * plan.freedom


def pose_softly(reach: Reach, plan: LockPlan) -> PosedLeg:
    """Smooth the change in the knee's angle, and let a roll of the heel make up the difference."""
    track, pivots = reach.target.track, reach.target.pivots
    bend = _smooth_bend(reach, plan)
    distance = reach.knee.distance_at(reach.knee.angle + bend)
    can_roll, rolls = gaussian(pivots >= Phase.TOE, _KNEE_S * plan.fps) * plan.freedom, np.empty(len(pivots))
    if plan.settings.level_soles:
        can_roll *= _away_from_flat(reach, plan)
    kernels.rolls_to_reach(reach.foot, distance, can_roll, reach.damping, rolls)
    reach.roll(rolls.clip(*_MOST_ROLL) * can_roll)
    aim, (foot_turn, toe_turn) = reach.ball + reach.arm, np.empty((2, len(pivots), 4))
    kernels.roll_turns(reach.target.turn, track.end_rotations, reach.axis, reach.rolls, foot_turn, toe_turn)
    turns = _pose(track, bend, distance, aim, foot_turn, plan)
    if track.leg.toe is not None:
        turns[track.leg.toe] = toe_turn
    return PosedLeg(turns, abs(length(aim) - distance))


def pose_exactly(target: FootTarget, drop: Floats, plan: LockPlan) -> PosedLeg:
    """Plain IK: on target wherever the leg is long enough, from a hip lowered by `drop`."""
    track, knee = target.track, _knee(target.track, plan)
    aim = track.points[BALL] + target.offset + target.arm - track.positions[HIP] + np.outer(drop, UP)
    angle = knee.angle_for(length(aim))
    # A hyperextended knee comes forward as the lock fades in: shortening it backwards would flip it.
    weight = window_weights(target.pivots, plan)
    angle = weight * angle + (1 - weight) * knee.on_its_own_side(angle)
    distance = knee.distance_at(angle)
    return PosedLeg(_pose(track, angle - knee.angle, distance, aim, target.turn, plan), abs(length(aim) - distance))


def _uses_null_space(track: LimbTrack, plan: LockPlan) -> bool:
    return len(track.leg.hinges) > 1 and plan.settings.leg_solver == "null-space"


def _knee(track: LimbTrack, plan: LockPlan) -> Knee:
    return equivalent_knee(track) if _uses_null_space(track, plan) else Knee.of(track)


def _pose(
    track: LimbTrack, bend: Floats, distance: Floats, aim: Floats, foot_turn: Floats, plan: LockPlan
) -> LocalTurns:
    """`bend` and `distance` say the same, each in the form that one solver takes."""
    if _uses_null_space(track, plan):
        return pose_chain(track, unit(aim) * distance[:, None], foot_turn)
    return pose_leg(track, bend, aim, foot_turn)


def _smooth_bend(reach: Reach, plan: LockPlan) -> Floats:
    """Near full reach a millimetre is worth degrees of knee. So the fit weighs misses in length, not in angle."""
    knee, distance = reach.knee, np.minimum(length(reach.ball + reach.arm), reach.longest)
    angle = knee.on_its_own_side(knee.angle_for(distance))
    bends = angle - knee.angle
    gains = 2 * knee.swing * np.sin(np.maximum(abs(angle), _STRAIGHTEST)) / np.maximum(distance, 1e-9)  # cm a radian
    planted = gaussian(reach.target.planted, _KNEE_S * plan.fps)
    weights = (gains / reach.target.track.leg.length_cm) ** 2 * (_SWING_WEIGHT + planted)
    total = plan.unless_frozen(weights + _KNEE_RELUCTANCE * (1 - planted) + 1e-6, _FROZEN_WEIGHT)
    return fit_curve(bends * weights / total, total, stiffness=(_KNEE_S * plan.fps) ** 4)


def _away_from_flat(reach: Reach, plan: LockPlan) -> Floats:
    """(frames,): 0 while the foot is flat, easing up to 1."""
    flat = running_max(reach.target.pivots == Phase.FLAT, round(2 * _KNEE_S * plan.fps))
    return np.minimum(1 - gaussian(flat, _KNEE_S * plan.fps), reach.target.pivots != Phase.FLAT)
