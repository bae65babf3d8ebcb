"""The pivot method: the least and smoothest change that holds the weight-bearing point still."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from takeforge_maya.contacts.features import NOISE_S
from takeforge_maya.contacts.measures import pivot_slips
from takeforge_maya.contacts.tracks import ANKLE, LimbTrack, Tracks
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Bools, Floats, Ints, dot, length
from takeforge_maya.maths.core import kernels
from takeforge_maya.maths.filters import fit_curve, gaussian
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.character import BALL, HEEL, LimbKind
from takeforge_maya.model.contact import held_phases, is_at_rest, is_flat
from takeforge_maya.planting.clamp import clamped
from takeforge_maya.planting.level_soles import at_plant_heights, levelled
from takeforge_maya.planting.reach import Reach, lift_heel, pelvis_drop, pose_softly
from takeforge_maya.planting.settings import FootTarget, LockPlan, LockSolution, PosedLeg

# Time constants. A correction has all but gone after four of them.
_TRAVEL_FADE_S = 0.1
_HEIGHT_FADE_S = 0.04
_TURN_FADE_S = 0.04
_GRIP_S = 3e-6  # so short that a held point creeps only over minutes
_MOST_CONTRAST = 1e13  # between the grip and the weight on size; beyond it, rounding swamps the fit
_TREND_S = 0.035  # slips quicker than this are cancelled without carrying on into the swing
_ROLL_LEFT = 0.3  # a foot rocks on its own length even while flat, so this share of that is left
_IS_HELD_WHOLE: dict[str, Callable[[Ints], Bools]] = {
    "world": is_at_rest,
    "roll": is_flat,
    "animated": lambda held: np.zeros(len(held), dtype=bool),
}
HELD_LEGS_PER_S = 0.008  # a plant that is slower than this,
_HELD_SHARE = 0.2  # for this share of its time, is held already
SETTLED_LEGS = 0.018  # it is left alone if it slips no further than this in all,
_CREEP_LEGS = 0.0012  # and than this while it is that slow
_FLAT_HEIGHT_WEIGHT = 30.0  # a plant keeps the height that it has while flat
_FROZEN_WEIGHT = 1e16


def lock_pivots(tracks: Tracks, plan: LockPlan) -> LockSolution:
    """Aim each foot so that its pivot stays still, and get there by heel, pelvis and knee in turn."""
    return reach_targets([_aim(track, plan) for track in tracks], plan)


def reach_targets(targets: Sequence[FootTarget], plan: LockPlan) -> LockSolution:
    """Take each foot to its target, as far as the clamp allows."""
    targets = [clamped(target, plan.settings.max_correction_cm) for target in targets]
    reaches = {target: Reach(target, plan) for target in targets if target.is_a_change}
    for reach in reaches.values():
        lift_heel(reach, plan)
    drop = pelvis_drop(list(reaches.values()), plan)
    if drop.any():  # even a leg that is left to slide must then bend, or its foot would sink
        reaches = {target: reaches.get(target) or Reach(target, plan) for target in targets}
        for reach in reaches.values():
            reach.lower(drop)
    return LockSolution(
        drop, [pose_softly(reaches[each], plan) if each in reaches else PosedLeg(each, {}) for each in targets]
    )


def holding_offsets(slips: Floats, held: Bools, plan: LockPlan) -> Floats:
    """(rows, 3): the least and smoothest moves that cancel a point's slips in the steps in which it is held."""
    return _SlipFit.of(slips, held, plan).offsets(_TRAVEL_FADE_S)


def _aim(track: LimbTrack, plan: LockPlan) -> FootTarget:
    phases, locked = plan.contacts.phases(track.limb.name), plan.locked_phases(track.limb.name)
    settings, to_turn = plan.settings, locked
    if settings.foot_rotation != "world":
        keyed, settled = _already_held(track, locked, plan)
        to_turn, locked = locked * ~keyed, locked * ~(settled & settings.spares_settled)
    locks = locked.any()
    turn = _held_turn(track, to_turn, plan) if to_turn.any() else quaternions.identity(len(phases))
    is_leg = track.limb.kind is LimbKind.LEG  # a hand may rest on a rail or a wall, so it keeps its tilt and height
    if settings.level_soles and is_leg:
        turn = levelled(track, phases, turn, plan)
    offset = _held_offset(track, locked, turn, plan) if locks else np.zeros((len(phases), 3))
    target = FootTarget(track, phases, offset, turn)
    return (
        at_plant_heights(target, plan) if is_leg and (settings.level_soles or settings.ground is not None) else target
    )


def _already_held(track: LimbTrack, phases: Ints, plan: LockPlan) -> tuple[Bools, Bools]:
    """The rows of plants that are stiller than any capture's, and of those among them that hardly slip at all.

    They were keyed, or locked before. Their roll is meant, and to hold them again would only make the knees creep.
    """
    held, size = held_phases(phases), track.limb.length_cm
    slips = np.append(length(pivot_slips(track.points, held, plan.ground_steps)), 0.0)
    plants = Runs.of(phases > 0)
    still = np.append(held > 0, False) & (slips < HELD_LEGS_PER_S * size / plan.fps)
    keyed = plants.sum(still * 1.0) > _HELD_SHARE * plants.lengths
    settled = (plants.sum(slips) < SETTLED_LEGS * size) & (plants.sum(slips * still) < _CREEP_LEGS * size)
    return plants.spread(keyed), plants.spread(keyed & settled)


def _held_turn(track: LimbTrack, phases: Ints, plan: LockPlan) -> Floats:
    """(frames, 4): world turns that stop a flat foot from turning, and a rolling one from trembling."""
    held, rotation = held_phases(phases), plan.settings.foot_rotation
    whole = _IS_HELD_WHOLE[rotation](held)
    ankle, roll_left = track.rotations[ANKLE], 0.0 if rotation == "world" else _ROLL_LEFT
    spins = quaternions.to_rotvec(quaternions.multiply(ankle[1:], quaternions.inverse(ankle[:-1])))
    along = track.points[BALL, 1:] - track.points[HEEL, 1:]
    rolls = along * (dot(spins, along) / (dot(along, along) + 1e-300))[:, None]
    to_hold = (spins - roll_left * rolls) * whole[:, None]
    tremble = (spins - gaussian(spins, NOISE_S * plan.fps)) * ((held > 0) & ~whole)[:, None]
    return quaternions.from_rotvec(_SlipFit.of(to_hold, whole, plan, also_cancel=tremble).offsets(_TURN_FADE_S))


def _held_offset(track: LimbTrack, phases: Ints, turn: Floats, plan: LockPlan) -> Floats:
    """(frames, 3): moves of the ball that keep the turned foot's pivot still on the ground."""
    held, points = held_phases(phases), np.empty(track.points.shape)
    kernels.turn_about_ball(track.points, turn, points)
    hold = _SlipFit.of(pivot_slips(points, held, plan.ground_steps), held > 0, plan)
    offset = hold.offsets(_TRAVEL_FADE_S)
    offset[:, 1:2] = hold.offsets(_HEIGHT_FADE_S, slice(1, 2), 1 + _FLAT_HEIGHT_WEIGHT * is_flat(phases))
    return offset


class _SlipFit(NamedTuple):
    """Offsets that cancel slips in the held steps, found for the whole take at once by least squares.

    The offset's size, speed and acceleration are weighted so that, once let go, it dies away like a critically damped
    spring. A spring would carry on whatever speed it is let go with, noise included. So the slips are split:
    only their trend goes through the fit, and the rest is cancelled outright.
    """

    plan: LockPlan
    held: Bools
    trend: Floats  # (steps, 3)
    noise_offset: Floats  # (frames, 3)

    @classmethod
    def of(cls, slips: Floats, held: Bools, plan: LockPlan, also_cancel: Floats | None = None) -> _SlipFit:
        sigma = _TREND_S * plan.fps
        coverage = np.where(held, gaussian(held, sigma), np.inf)  # so that the trend is of the held steps alone
        trend = gaussian(slips, sigma) / coverage[:, None]
        noise_offset = np.zeros((len(held) + 1, 3))
        np.cumsum(trend - (slips if also_cancel is None else slips + also_cancel), axis=0, out=noise_offset[1:])
        return cls(plan, held, trend, noise_offset)

    def offsets(self, fade_s: float, axes: slice = slice(None), size_weights: Floats | float = 1.0) -> Floats:
        fade = max(fade_s * self.plan.fps, self.plan.settings.blend_frames / 4)
        grip = min((_GRIP_S * self.plan.fps) ** -2, _MOST_CONTRAST / fade**4)
        noise_offset = self.noise_offset[:, axes]
        return noise_offset - fit_curve(
            noise_offset,
            self.plan.unless_frozen(size_weights / fade**4, _FROZEN_WEIGHT),
            steps=self.trend[:, axes],
            step_weights=np.where(self.held, grip, 2 / fade**2),
            stiffness=1.0,
        )
