"""What touches or nearly touches in the source. Lengths are for a body of typical height."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from takeforge_maya.maths.arrays import Bools, Floats, Ints, dot, length
from takeforge_maya.maths.filters import gaussian, smoothstep, widened
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.shapes import FLOOR, TRUNK, Shapes, ShapeSource, World
from takeforge_maya.motion.motion import Motion
from takeforge_maya.posing.body_clearance import PartPair, arm_pairs

HAND_PAIR, FOOT_PAIR = ("left hand", "right hand"), ("left foot", "right foot")
GRIP = ("left hand", "grip")  # no gap to close, but a place to keep against the right hand, as on a prop
TOUCH_CM = 2.0
STANDING_CM = 6.0  # a planted foot this near to the floor is meant to be on it
NEAR_CM = 14.0  # from here in, a touch begins to count

_NEAR_FOOT_CM = 6.0  # feet pass close by each other in every step
_PASSING_CM_S = 50.0  # a foot that goes by the other, and never more slowly than this, only brushes it
_GUESS_CM = 2.0  # estimated shapes may be this much too thin
_SUPPORT_CM = 12.0  # a part that bears weight, and seems to be this near to the floor, is on it
_FALLEN_CM = 25.0
_RAMP_S = 0.1
_PART_OF_SUPPORT = {"hand": "hand", "knee": "shin", "elbow": "forearm", "seat": TRUNK, "back": TRUNK}


@dataclass(frozen=True, eq=False)
class Nearness:
    """Each array is (solved rows, pairs)."""

    pairs: list[PartPair]
    measured_cm: Floats  # the source's own gaps, negative where it has a part inside another
    gaps_cm: Floats  # those to keep, in which a touch is closed
    shares: Floats  # how far each is kept: 1 in a touch, and 0 far from one
    touching: Bools
    bearing: Bools  # the part bears weight, though a skeleton without skin may not show it on the floor
    is_off_floor: Bools  # (solved rows,): the source is far under its floor, as in a fall from a ledge

    def column(self, pair: PartPair) -> int:
        return self.pairs.index(pair)


def pairs_of(source: Shapes, target: Shapes, has_floor: bool) -> list[PartPair]:
    """All that may touch or collide on both bodies."""
    pairs = [*arm_pairs(target), HAND_PAIR, FOOT_PAIR]
    for side, other in (("left", "right"), ("right", "left")):
        pairs += [(f"{side} hand", f"{other} {bone}") for bone in ("forearm", "upper arm")]
    pairs += [(part, FLOOR) for part in target.parts if has_floor]
    return [pair for pair in pairs if set(pair) <= {FLOOR, *(source.parts.keys() & target.parts.keys())}]


def find_nearness(source: Motion, shapes: Shapes, world: World, rows: Ints, pairs: list[PartPair]) -> Nearness:
    """`world` is the source in these rows, over a floor at 0."""
    measured = shapes.gaps(world, pairs, NEAR_CM * shapes.scale).cm / shapes.scale
    gaps = np.maximum(measured - _GUESS_CM * (shapes.source is ShapeSource.PROPORTIONS), 0.0)
    near = np.array([_NEAR_FOOT_CM if pair == FOOT_PAIR else NEAR_CM - _GUESS_CM for pair in pairs])
    is_kept = np.array([can_touch(pair) for pair in pairs])
    nearing = smoothstep((near - gaps) / (near - TOUCH_CM))
    shares = nearing * is_kept
    touching, is_floor = (gaps < TOUCH_CM) & is_kept, np.array([other == FLOOR for _, other in pairs])
    # A planted ankle or wrist is near the floor too, but its bone lies there only with the knee or the elbow.
    for side, (lower, upper) in product(("left", "right"), (("shin", "thigh"), ("forearm", "upper arm"))):
        if {(f"{side} {lower}", FLOOR), (f"{side} {upper}", FLOOR)} <= set(pairs):
            column, above = (pairs.index((f"{side} {bone}", FLOOR)) for bone in (lower, upper))
            shares[:, column] *= smoothstep(2 * nearing[:, above])
            touching[:, column] &= nearing[:, above] > 0.5
    rate_hz = source.fps * len(rows) / source.timeline.rows
    if FOOT_PAIR in pairs:
        column, (left, right) = pairs.index(FOOT_PAIR), (world[0][:, shapes.parts[foot].joint] for foot in FOOT_PAIR)
        touching[:, column] &= ~_passing(touching[:, column], (left - right) / shapes.scale, rate_hz)
    is_off_floor = measured[:, is_floor].min(axis=1, initial=0.0) < -_FALLEN_CM
    shares[:, is_floor] *= 1 - ramped(is_off_floor, rate_hz)[:, None]
    touching[:, is_floor] &= ~is_off_floor[:, None]
    bearing = np.zeros(touching.shape, dtype=bool)
    for contact in source.body_contacts:
        side, _, kind = contact.limb.rpartition("_")
        if (pair := (f"{side} {_PART_OF_SUPPORT[kind]}".strip(), FLOOR)) in pairs:
            column, bears = pairs.index(pair), source.timeline.in_window(contact.start, contact.stop)[rows]
            if bears.any() and measured[bears, column].min() < _SUPPORT_CM and shapes.source is ShapeSource.PROPORTIONS:
                bearing[:, column] |= bears
    closed = gaps * smoothstep(gaps / (3 * TOUCH_CM))
    supported = {pairs[column]: (touching | bearing)[:, column] for column in np.flatnonzero(bearing.any(axis=0))}
    return with_touches(Nearness(pairs, measured, closed, shares, touching, bearing, is_off_floor), supported, rate_hz)


def _passing(touching: Bools, apart: Floats, rate_hz: float) -> Bools:
    """The touches in which one part neither stops at the other nor turns back from it."""
    if len(apart) < 2:
        return np.zeros(len(apart), dtype=bool)
    runs, velocities = Runs.of(touching), np.gradient(apart, axis=0) * rate_hz
    steps = np.diff(apart, axis=0, prepend=apart[:1], append=apart[-1:])
    goes_on = dot(steps[runs.starts], steps[runs.stops]) >= 0
    return runs.spread(goes_on & (runs.min(length(velocities)) > _PASSING_CM_S))


def can_touch(pair: PartPair) -> bool:
    """Whether a pair's nearness is kept. Others are only kept apart, and feet on the floor are the contacts' work."""
    part, other = pair
    return pair == FOOT_PAIR or part.endswith("hand") or (other == FLOOR and not part.endswith(("foot", "upper arm")))


def with_touches(nearness: Nearness, given: Mapping[PartPair, Bools], rate_hz: float) -> Nearness:
    """With the rows in which these pairs touch, in place of those found. What is added or taken away is eased."""
    gaps, shares, touching = nearness.gaps_cm.copy(), nearness.shares.copy(), nearness.touching.copy()
    for pair, wanted in given.items():
        column = nearness.column(pair)
        added, removed = (
            ramped(mask, rate_hz) for mask in (wanted & ~touching[:, column], touching[:, column] & ~wanted)
        )
        approaches = Runs.of(shares[:, column] > 0)
        shares[approaches.spread(approaches.max(touching[:, column]) & ~approaches.max(wanted)), column] = 0.0
        gaps[:, column] *= 1 - added
        shares[:, column] = np.maximum(shares[:, column] * (1 - removed * ~wanted), added)
        touching[:, column] = wanted
    return replace(nearness, gaps_cm=gaps, shares=shares, touching=touching)


def ramped(mask: Bools, rate_hz: float, ramp_s: float = _RAMP_S) -> Floats:
    """1 where a mask of solved rows is true, and falling smoothly to 0 around that."""
    sigma = ramp_s * rate_hz
    return np.maximum(gaussian(widened(mask, round(2 * sigma)).astype(float), sigma), mask)
