"""Getting legs to their targets without a pop: lift the heel, then lower the pelvis, then give way softly."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from takeforge_maya.analysis.tracks import ANKLE, BALL, HIP, LegTrack
from takeforge_maya.maths.arrays import UP, Floats, cross, length, unit
from takeforge_maya.maths.core import kernels
from takeforge_maya.maths.filters import fit_curve, gaussian, running_max
from takeforge_maya.model.contact import Pivot
from takeforge_maya.solve.ankle_targets import window_weights
from takeforge_maya.solve.chain import equivalent_knee, pose_chain
from takeforge_maya.solve.plan import FootTarget, Plan
from takeforge_maya.solve.two_bone import Knee, LocalTurns, pose_leg

_LEAST_BEND = np.radians(10.0)  # a knee is never made straighter than this, or than it was
_MOST_HEEL_LIFT = np.radians(20.0)
_HEEL_LIFT_S = 0.06
_MOST_ROLL = np.radians([-8.0, 14.0])
_SHORT_LEVER = 0.06  # leg lengths
_PELVIS_S = 0.08
_KNEE_S = 0.022
_SWING_WEIGHT = 0.05  # of a planted foot's, on meeting the target
_KNEE_RELUCTANCE = 0.03  # a swinging leg that is nearly straight would rather miss than bend
_FROZEN_WEIGHT = 1e12


@dataclass(frozen=True, eq=False)
class PosedLeg:
    turns: LocalTurns
    miss: Floats  # (frames,): how far the ankle ends from where it should be


@dataclass(frozen=True, eq=False)
class Reach:
    """A leg on its way to a target. The foot can still roll about its ball."""

    target: FootTarget
    knee: Knee
    longest: Floats  # (frames,): the furthest that the ankle may be from the hip
    ball: Floats  # (frames, 3): from the hip
    arm: Floats  # (frames, 3): from the ball to the ankle
    axis: Floats  # (frames, 3): a positive roll about it lifts the heel
    roll: Floats  # (frames,): so far

    @classmethod
    def of(cls, target: FootTarget, plan: Plan) -> Reach:
        track, knee = target.track, _knee(target.track, plan)
        ball, arm, axis = vectors = np.empty((3, len(target.pivots), 3))
        hips, ankles, left = (
            track.positions[HIP],
            track.positions[ANKLE],
            cross(track.leg.sole.up, track.leg.sole.forward),
        )
        kernels.aim_foot(
            hips, ankles, track.points[BALL], track.rotations[ANKLE], left, target.offset, target.turn, vectors
        )
        longest = knee.distance_at(np.minimum(abs(knee.angle), _LEAST_BEND))
        return cls(target, knee, longest, ball, arm, axis, roll=np.zeros(len(ball)))

    def roll_for(self, distance: Floats) -> Floats:
        """The further roll that would put the ankle at a distance from the hip."""
        rolls, damping = np.empty(len(distance)), _SHORT_LEVER * self.target.track.leg.length_cm
        kernels.rolls_to_reach(self.ball, self.arm, self.axis, distance, damping, rolls)
        return rolls

    def rolled(self, roll: Floats) -> Reach:
        arm = np.empty_like(self.arm)
        kernels.roll_arms(self.arm, self.axis, roll, arm)
        return replace(self, arm=arm, roll=self.roll + roll)

    def lowered(self, drop: Floats) -> Reach:
        ball = self.ball.copy()
        ball[:, 1] += drop
        return replace(self, ball=ball)


def with_heel_lifted(reach: Reach, plan: Plan) -> Reach:
    """Where the ball is down and the ankle out of reach."""
    settings = plan.settings
    # A foot that was asked to lie on the floor stays flat, as long as the pelvis can come down instead.
    keep_flat = settings.level_soles or (settings.plant_height_cm is not None and settings.lower_pelvis)
    short = length(reach.ball + reach.arm) > reach.longest
    lift = np.clip(reach.roll_for(reach.longest), 0, _MOST_HEEL_LIFT) * (short & (reach.target.pivots >= Pivot.TOE))
    lift = gaussian(lift, _HEEL_LIFT_S * plan.fps) * plan.freedom
    if keep_flat:
        lift *= _away_from_flat(reach, plan)
    return reach.rolled(lift)


def pelvis_drop(reaches: list[Reach], plan: Plan) -> Floats:
    """(frames,): a smooth curve over what the planted legs need."""
    drop = np.zeros(len(plan.freedom))
    for reach in reaches if plan.settings.lower_pelvis else ():
        x, y, z = (reach.ball + reach.arm).T
        # Under a leg that leans far out, lowering the pelvis gains little, so it is not pursued.
        highest = np.sqrt(np.maximum(reach.longest**2 - x * x - z * z, np.minimum(reach.longest / 2, -y) ** 2))
        drop = np.maximum(drop, (-y - highest) * (reach.target.pivots > Pivot.SKIM))
    if drop.max() < 1e-6:
        return np.zeros(len(drop))
    drop = gaussian(running_max(drop, round(_PELVIS_S * plan.fps)), _PELVIS_S * plan.fps)
    return np.minimum(drop, plan.settings.max_correction_cm) * plan.freedom


def pose_softly(reach: Reach, plan: Plan) -> PosedLeg:
    """Smooth the change in the knee's angle, and let a roll of the heel make up the difference."""
    track, pivots = reach.target.track, reach.target.pivots
    bend = _smooth_bend(reach, plan)
    distance = reach.knee.distance_at(reach.knee.angle + bend)
    can_roll = gaussian((pivots >= Pivot.TOE) * 1.0, _KNEE_S * plan.fps) * plan.freedom
    if plan.settings.level_soles:
        can_roll *= _away_from_flat(reach, plan)
    reach = reach.rolled(np.clip(reach.roll_for(distance), *_MOST_ROLL) * can_roll)
    aim, (foot_turn, toe_turn) = reach.ball + reach.arm, np.empty((2, len(pivots), 4))
    kernels.roll_turns(reach.target.turn, track.end_rotations, reach.axis, reach.roll, foot_turn, toe_turn)
    turns = _pose(track, bend, distance, aim, foot_turn, plan)
    if track.leg.toe is not None:
        turns[track.leg.toe] = toe_turn
    return PosedLeg(turns, abs(length(aim) - distance))


def pose_exactly(target: FootTarget, drop: Floats, plan: Plan) -> PosedLeg:
    """Plain IK: on target wherever the leg is long enough, from a hip lowered by `drop`."""
    track, knee = target.track, _knee(target.track, plan)
    aim = track.points[BALL] + target.offset + target.arm - track.positions[HIP] + np.outer(drop, UP)
    angle = knee.angle_for(length(aim))
    # A hyperextended knee comes forward as the lock fades in: shortening it backwards would flip it.
    weight = window_weights(target.pivots, plan)
    angle = weight * angle + (1 - weight) * knee.on_its_own_side(angle)
    distance = knee.distance_at(angle)
    return PosedLeg(_pose(track, angle - knee.angle, distance, aim, target.turn, plan), abs(length(aim) - distance))


def _uses_null_space(track: LegTrack, plan: Plan) -> bool:
    return len(track.leg.hinges) > 1 and plan.settings.leg_solver == "null-space"


def _knee(track: LegTrack, plan: Plan) -> Knee:
    return equivalent_knee(track) if _uses_null_space(track, plan) else Knee.of(track)


def _pose(track: LegTrack, bend: Floats, distance: Floats, aim: Floats, foot_turn: Floats, plan: Plan) -> LocalTurns:
    """`bend` and `distance` say the same, each in the form that one solver takes."""
    if _uses_null_space(track, plan):
        return pose_chain(track, unit(aim) * distance[:, None], foot_turn)
    return pose_leg(track, bend, aim, foot_turn)


def _smooth_bend(reach: Reach, plan: Plan) -> Floats:
    """Near full reach a millimetre is worth degrees of knee. So the fit weighs misses in length, not in angle."""
    knee, leg_cm = reach.knee, reach.target.track.leg.length_cm
    distance = np.minimum(length(reach.ball + reach.arm), reach.longest)
    angle = knee.on_its_own_side(knee.angle_for(distance))
    gain = 2 * knee.swing * np.sin(np.maximum(abs(angle), 0.03)) / np.maximum(distance, 1e-9) / leg_cm
    planted = gaussian((reach.target.pivots > Pivot.SKIM) * 1.0, _KNEE_S * plan.fps)
    weights = gain * gain * (_SWING_WEIGHT + planted)
    total = np.where(plan.freedom > 0, weights + _KNEE_RELUCTANCE * (1 - planted) + 1e-6, _FROZEN_WEIGHT)
    return fit_curve((angle - knee.angle) * weights / total, total, stiffness=(_KNEE_S * plan.fps) ** 4)


def _away_from_flat(reach: Reach, plan: Plan) -> Floats:
    """(frames,): 0 while the foot is flat, easing up to 1."""
    flat = running_max(reach.target.pivots == Pivot.FLAT, round(2 * _KNEE_S * plan.fps))
    return np.minimum(1 - gaussian(flat, _KNEE_S * plan.fps), reach.target.pivots != Pivot.FLAT)
