"""A foot from frame to frame: rolling over its pivots while planted, and on a spline from one foothold to the next.

Its pose is that of a flat foot, and on top of that a roll: how far the ankle is ahead and up, how far the foot is
pitched toes down, and how far the toes are bent back.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, Ints, dot, length, unit
from takeforge_maya.maths.splines import Spline
from takeforge_maya.model.contact import Phase
from takeforge_maya.tools.gait.build import LEFT, GaitLeg
from takeforge_maya.tools.gait.clock import StepCycle
from takeforge_maya.tools.gait.footholds import Footholds
from takeforge_maya.tools.gait.travel import Travel

_AHEAD, _RISE, _PITCH, _BEND = range(4)  # the columns of a roll
_SWING_KEYS = np.array([0.0, 0.2, 0.5, 0.8, 1.0])  # shares of the transfer
_HEEL_SHARE, _TOE_SHARE = 0.16, 0.07  # of a plant
_LOWEST_STEP = 0.35  # of the full lift, for the shortest step
_LEAVING_SPEED, _LANDING_SPEED = 0.2, 0.55  # of the body's: a foot that eased to nothing would have to overreach
_RATE_S = 1e-5


@dataclass(frozen=True)
class SwingShape:
    """What a user can change about the swing."""

    height: float = 1.0  # times the usual lift
    tension: float = 0.0
    continuity: float = 0.0
    bias: float = 0.0


@dataclass(frozen=True, eq=False)
class _Style:
    """Each has a row for a walk and one for a run. Rows of three are at the swing's inner keys."""

    full_stride: float  # in longest strokes: from this on a foot rolls and lifts fully
    strike: Floats  # degrees of toes up on landing
    push: Floats  # degrees of heel up on leaving
    push_share: Floats  # of a plant
    toe_roll: float  # the share of the push that is over the tip of the toe
    progress: Floats  # next to the body, in strokes
    rise: Floats  # of the ankle, in hip heights
    pitch: Floats  # degrees


_BIPED = _Style(
    full_stride=1.28,
    strike=np.array([16.0, 0.0]),
    push=np.array([60.0, 58.0]),
    push_share=np.array([0.5, 0.55]),
    toe_roll=0.2,
    progress=np.array([[0.05, 0.5, 0.93], [-0.07, 0.42, 0.99]]),
    rise=np.array([[0.175, 0.1, 0.042], [0.33, 0.33, 0.12]]),
    pitch=np.array([[58.0, 17.0, -9.0], [90.0, 65.0, 6.0]]),
)
_ANIMAL = _Style(
    full_stride=0.8,
    strike=np.zeros(2),
    push=np.array([30.0, 40.0]),
    push_share=np.array([0.4, 0.5]),
    toe_roll=0.0,
    progress=np.array([[0.08, 0.52, 0.94], [-0.02, 0.47, 1.0]]),
    rise=np.array([[0.08, 0.12, 0.07], [0.19, 0.21, 0.15]]),
    pitch=np.array([[55.0, 42.0, 4.0], [80.0, 60.0, 0.0]]),
)
_STUMP = replace(_ANIMAL, push=np.zeros(2))  # a paw or a point with no toe joint to roll over


@dataclass(frozen=True, eq=False)
class FootPath:
    """A value per frame, in the world."""

    ankle: Floats
    rotation: Floats  # of the ankle joint
    pitch: Floats  # toes down, against the ground
    toe_bend: Floats
    phases: Ints


@dataclass(frozen=True, eq=False)
class _Stepping:
    """One leg's steps, with the manner of each."""

    limb: GaitLeg
    steps: StepCycle
    style: _Style
    running: Floats
    size: Floats  # 1 for a full stride

    @classmethod
    def of(cls, travel: Travel, limb: GaitLeg, steps: StepCycle, holds: Footholds) -> _Stepping:
        build = travel.build
        style = _BIPED if build.is_biped else _STUMP if limb.leg.toe is None else _ANIMAL
        size = length(np.diff(holds.positions, axis=0)) / (style.full_stride * build.longest_stroke_cm)
        return cls(limb, steps, style, travel.at((steps.lift + steps.land) / 2, travel.running), np.minimum(size, 1.0))

    def mix(self, rows: Floats) -> Floats:
        """(steps,) or (3, steps)."""
        return rows[0][..., None] + (rows[1] - rows[0])[..., None] * self.running

    @cached_property
    def angle_scale(self) -> Floats:
        """To radians. A foot rolls less on a short step, and not at all if it points sideways."""
        return np.radians(self.size * max(self.limb.toes[2], 0.0) ** 2)

    def landing(self, times: Floats, step: Ints) -> Floats:
        """The roll down from the heel after these steps."""
        land = self.steps.land[step]
        left = np.maximum(1 - (times - land) / (2 * _HEEL_SHARE * (self.steps.mid_after[step] - land)), 0.0)
        pitch = -(self.mix(self.style.strike) * self.angle_scale)[step] * left * left * (2 - left)
        return np.column_stack([*_about(self.limb, self.limb.heel, pitch), pitch, np.zeros_like(pitch)])

    def leaving(self, times: Floats, step: Ints) -> Floats:
        """The roll up on to the ball before these steps, and at the last on to the tip of a jointed toe."""
        limb, lift = self.limb, self.steps.lift[step]
        remaining = (lift - times) / (2 * (lift - self.steps.mid_before[step]))
        push = (self.mix(self.style.push) * self.angle_scale)[step]
        pitch = push * np.maximum(1 - remaining / self.mix(self.style.push_share)[step], 0.0) ** 2
        if limb.leg.toe is None:
            return np.column_stack([*_about(limb, limb.front, pitch), pitch, np.zeros_like(pitch)])
        on_tip = self.style.toe_roll * push * np.maximum(1 - remaining / _TOE_SHARE, 0.0) ** 2
        ahead, rise = _about(limb, limb.ball, pitch) + _about(limb, limb.tip - limb.ball, on_tip)
        return np.column_stack([ahead, rise, pitch, pitch - on_tip])


def move_foot(travel: Travel, limb: GaitLeg, steps: StepCycle, holds: Footholds, shape: SwingShape) -> FootPath:
    times = travel.times
    plant, swinging = steps.plant_at(times), ~steps.is_down(times)
    # Eq 10: a planted foot keeps its place in the world, and the leg is solved from wherever the hip has gone.
    ground, raised = holds.positions[plant], holds.raised[plant]
    heading, slope = holds.headings[plant], holds.pitches[plant]
    roll = np.zeros((len(times), 4))
    if len(steps.lift):
        stepping = _Stepping.of(travel, limb, steps, holds)
        landed, leaving = ~swinging & (plant > 0), ~swinging & (plant < len(steps.lift))
        roll[landed] = stepping.landing(times[landed], plant[landed] - 1)
        roll[leaving] += stepping.leaving(times[leaving], plant[leaving])
        step = plant[swinging]
        swing = _swings(travel, stepping, shape).at(
            (times[swinging] - steps.lift[step]) / (steps.land - steps.lift)[step], step
        )
        progress, roll[swinging] = swing[:, 0], swing[:, 1:]
        ground[swinging] = _warped(travel, steps, holds, step, progress)
        for values, of_plants in ((heading, holds.headings), (slope, holds.pitches), (raised, holds.raised)):
            values[swinging] += np.diff(of_plants)[step] * progress
    flat = quaternions.multiply(quaternions.about(UP, heading), quaternions.about(LEFT, slope))
    offset = roll[:, _AHEAD, None] * limb.toes + (roll[:, _RISE, None] + limb.ankle_height_cm) * UP
    ankle = ground + quaternions.rotate(flat, offset)
    turn = quaternions.multiply(flat, quaternions.about(limb.axis, roll[:, _PITCH]))
    sunk = _depth(travel, limb, ankle, turn, roll[:, _BEND]) + raised + limb.sole_lift_cm
    ankle[:, 1] += np.maximum(sunk, 0.0) * swinging
    rotation = quaternions.multiply(turn, limb.rotation)
    return FootPath(ankle, rotation, roll[:, _PITCH], roll[:, _BEND], _pivots(limb, roll) * ~swinging)


def _about(limb: GaitLeg, pivot: Floats, pitch: Floats) -> Floats:
    """(2, ...): how far a point moves ahead and up as it pitches about a pivot, which is given from that point."""
    ahead, up, cosine, sine = float(dot(pivot, limb.toes)), pivot[1], np.cos(pitch), np.sin(pitch)
    return np.array([ahead * (1 - cosine) - up * sine, up * (1 - cosine) + ahead * sine])


def _swings(travel: Travel, stepping: _Stepping, shape: SwingShape) -> Spline:
    """For each step, the foot's progress and its roll. The roll carries on from one plant and into the next."""
    steps, style, every = stepping.steps, stepping.style, np.arange(len(stepping.size))
    twice, count = np.tile(every, 2), len(every)
    start, just_before = stepping.leaving(np.append(steps.lift, steps.lift - _RATE_S), twice).reshape(2, count, -1)
    end, just_after = stepping.landing(np.append(steps.land, steps.land + _RATE_S), twice).reshape(2, count, -1)
    inner = _SWING_KEYS[1:-1, None]
    rolls = start + inner[..., None] * (end - start)
    lift = travel.build.height_cm * (_LOWEST_STEP + (1 - _LOWEST_STEP) * stepping.size)
    rolls[..., _RISE] = stepping.mix(style.rise) * lift * shape.height
    rolls[..., _PITCH] = stepping.mix(style.pitch) * stepping.angle_scale
    rolls[..., _BEND] *= np.array([[0.4], [0.0], [0.0]])
    transfer = steps.land - steps.lift
    aloft = transfer / (steps.mid_after - steps.mid_before)
    progress = aloft * inner + (1 - aloft) * stepping.mix(style.progress)
    keys = np.dstack([np.vstack([0 * aloft, progress, 0 * aloft + 1]), np.concatenate([[start], rolls, [end]])])
    spline = Spline.through(_SWING_KEYS, keys, shape.tension, shape.continuity, shape.bias)
    leaving, landing = (rate * transfer[:, None] / _RATE_S for rate in (start - just_before, just_after - end))
    return spline.with_end_rates(
        np.column_stack([_LEAVING_SPEED * aloft, leaving]), np.column_stack([_LANDING_SPEED * aloft, landing])
    )


def _warped(travel: Travel, steps: StepCycle, holds: Footholds, step: Ints, progress: Floats) -> Floats:
    """The ground under a swinging foot: between its footholds, bowed like the body's way round bends and crests."""
    start_s, end_s = steps.mid_before[step], steps.mid_after[step]
    times = np.concatenate([start_s, end_s, start_s + progress * (end_s - start_s)])
    start, end, passed = travel.at(times, holds.references).reshape(3, -1, 3)
    bow, direction = passed - start, unit(end - start)
    bow -= dot(bow, direction)[:, None] * direction
    return holds.positions[step] + progress[:, None] * np.diff(holds.positions, axis=0)[step] + bow


def _depth(travel: Travel, limb: GaitLeg, ankle: Floats, turn: Floats, toe_bend: Floats) -> Floats:
    """How far the deepest of heel, ball and tip is under the route's ground."""
    heel, ball = (ankle + quaternions.rotate(turn, point) for point in (limb.heel, limb.ball))
    toe = quaternions.rotate(quaternions.about(limb.axis, -toe_bend), limb.tip - limb.ball)
    tip = ball + quaternions.rotate(turn, toe)
    points = np.array([heel, ball - limb.leg.sole.ball_height_cm * UP, tip])
    return (travel.ground_under(points) - points[..., 1]).max(axis=0)


def _pivots(limb: GaitLeg, roll: Floats) -> Ints:
    pitch = roll[:, _PITCH]
    on_tip = length(limb.front - limb.ball) > 1e-6 if limb.leg.toe is None else pitch > roll[:, _BEND]
    rising = np.where(on_tip, Phase.TOE, Phase.BALL)
    return np.where(pitch < 0, Phase.HEEL, np.where(pitch > 0, rising, Phase.FLAT))
