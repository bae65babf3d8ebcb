"""Getting legs to their targets without a pop: lift the heel, then lower the pelvis, then give way softly."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from takeforge_maya.analysis.tracks import ANKLE, BALL, HIP
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, cross, dot, length
from takeforge_maya.maths.filters import fit_curve, gaussian, running_max, smoothstep
from takeforge_maya.model.contact import Pivot
from takeforge_maya.solve.plan import FootTarget, LockSettings
from takeforge_maya.solve.two_bone import Knee, LocalTurns, pose_leg


@dataclass(frozen=True, eq=False)
class Reached:
    turns: LocalTurns
    pelvis_drop: Floats  # (frames,)
    misses: list[Floats]  # per target, (frames,): how far the ankle ends from where it should be


def reach_softly(targets: list[FootTarget], fps: float, settings: LockSettings, freedom: Floats) -> Reached:
    drop, legs = np.zeros(len(freedom)), []
    for target in targets:
        track, knee = target.track, Knee.of(target.track)
        ball = track.points[BALL] + target.offset - track.positions[HIP]
        arm = quaternions.rotate(target.turn, track.positions[ANKLE] - track.points[BALL])
        limit = knee.distance_at(np.minimum(abs(knee.angle), np.radians(10)))
        sole = track.leg.sole
        axis = quaternions.rotate(
            quaternions.multiply(target.turn, track.rotations[ANKLE]), cross(sole.up, sole.forward)
        )
        lift = (
            np.clip(_roll(ball, arm, axis, limit), 0, 0.35)
            * (length(ball + arm) > limit)
            * (target.pivots >= Pivot.TOE)
        )
        lift = gaussian(lift, 0.04 * fps) * freedom
        arm = quaternions.rotate(quaternions.about(axis, lift), arm)
        x, y, z = (ball + arm).T
        needed = -y - np.sqrt(np.maximum(limit**2 - x**2 - z**2, (limit / 2) ** 2))
        drop = np.maximum(drop, needed * (target.pivots > 0) * settings.lower_pelvis)
        legs.append((target, knee, ball, arm, limit, axis, lift))
    drop = gaussian(running_max(drop, round(0.08 * fps)), 0.08 * fps) * freedom
    turns: LocalTurns = {}
    misses = []
    for target, knee, ball, arm, limit, axis, lift in legs:
        ball = ball + drop[:, None] * UP
        distance = np.minimum(length(ball + arm), limit)
        wanted, size = knee.angle_for(distance), abs(knee.angle)
        back = np.where(
            wanted < size, -wanted, wanted - 2 * size * (1 - smoothstep((wanted - size) / (2 * size + 1e-9)))
        )
        wanted = np.where(knee.angle >= 0, wanted, back)
        gain = (2 * knee.swing * np.sin(np.maximum(abs(wanted), 0.03)) / distance / target.track.leg.length_cm) ** 2
        weights = gain * (0.1 + gaussian(target.weight, 0.02 * fps))
        bend = fit_curve(wanted - knee.angle, weights, stiffness=(0.02 * fps) ** 4) * freedom
        reach = knee.distance_at(knee.angle + bend)
        roll = np.clip(_roll(ball, arm, axis, reach), -0.15, 0.25) * gaussian(
            (target.pivots >= Pivot.TOE) * 1.0, 0.02 * fps
        )
        aim = ball + quaternions.rotate(quaternions.about(axis, roll), arm)
        turns |= pose_leg(
            target.track, bend, aim, quaternions.multiply(quaternions.about(axis, roll + lift), target.turn)
        )
        misses.append(abs(length(aim) - reach))
    return Reached(turns, drop, misses)


def reach_exactly(targets: list[FootTarget], frames: int) -> Reached:
    """Plain two-bone IK: on target wherever the leg is long enough."""
    turns: LocalTurns = {}
    misses = []
    for target in targets:
        track, knee = target.track, Knee.of(target.track)
        arm = quaternions.rotate(target.turn, track.positions[ANKLE] - track.points[BALL])
        aim = track.points[BALL] + target.offset + arm - track.positions[HIP]
        # A hyperextended knee comes forward as the lock fades in, since shortening it backwards would flip it.
        angle = knee.angle_for(length(aim)) + 2 * np.minimum(knee.angle, 0) * (1 - target.weight)
        turns |= pose_leg(track, angle - knee.angle, aim, target.turn)
        misses.append(abs(length(aim) - knee.distance_at(angle)))
    return Reached(turns, np.zeros(frames), misses)


def _roll(ball: Floats, arm: Floats, axis: Floats, distance: Floats) -> Floats:
    now = length(ball + arm)
    lever = dot(ball + arm, cross(axis, arm)) / now
    return (distance - now) * lever / (lever * lever + 9.0)
