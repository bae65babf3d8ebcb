"""The target's pose that best keeps all touches at once. Weights are per square centimetre of a typical body."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from takeforge_maya.anatomy.humanoid import Humanoid
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Bools, Floats, length
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.shapes import FLOOR, Gaps, Shapes, ShapeSource, World
from takeforge_maya.posing.body_clearance import clearing, push_gaps
from takeforge_maya.posing.nudges import WORLD, Nudges
from takeforge_maya.tools.retarget.touch.finding import FOOT_PAIR, HAND_PAIR, NEAR_CM, STANDING_CM, Nearness, ramped
from takeforge_maya.tools.retarget.touch.hands import Places, PosedBody, hand_goals, leaning_shares, palm_in

_STEPS = 9
_GUIDED_STEPS = 2  # first, hands only go to their places, so that each is pushed out on the right side of the body
_FREE_STEPS = 5  # before supports are planted where they have come to lie
_BLUR_S, _LAST_BLUR_S = 0.07, 0.035
_LINGER_S = 0.15  # a change has died away within five times this of its cause
_SETTLED = 0.002  # radians

_GAP_WEIGHT = 8.0
_PRIORITIES = {
    "hand": 3.5,
    "foot": 2.0,
    "shin": 4.0,
    "forearm": 0.2,
    "thigh": 0.2,
    "head": 0.1,
}  # of a part's touches, times that
_FLOOR_WEIGHT = 3.5  # of staying out of it, times that of staying out of the body
_PLACE_WEIGHT = 0.5
_GRIP_WEIGHT = 6.0
_PLANT_WEIGHT = 60.0
_SWING_WEIGHT = 0.05
_HAND_LEVER_CM = 35.0
_FOOT_LEVER_CM = 100.0
_LEANING = 6.0  # times as firmly as one that only touches it, a hand that is leant on lies on the floor
_HOPELESS_CM = 3.0  # a wider miss pulls no harder
_SOLE_SLACK_CM = 0.15
_GUESS_SLACK_CM = 1.5


@dataclass(frozen=True, eq=False)
class PlantedPoint:
    """A point of a hand or a knee, and the solved rows in which it bears weight."""

    joint: int
    offset: Floats
    bears: Bools
    path: Floats  # (rows, 3): how it is to move while it does, such as with a treadmill


def solve_touches(
    nudges: Nudges,
    source: PosedBody,
    target: Humanoid,
    nearness: Nearness,
    gripping: Bools,
    planted: Bools,
    supports: list[PlantedPoint],
    rate_hz: float,
) -> None:
    """Step the nudges to the solution. `planted` is (legs, solved rows)."""
    shapes, start, pairs = target.shapes, nudges.world, nearness.pairs
    places, rotations = hand_goals(source, PosedBody(shapes, start), nearness, gripping, rate_hz)
    down = np.array([ramped(each, rate_hz) for each in planted])
    gaps = _measured(shapes, start, nearness)
    standing = down * [_is_standing(shapes, nearness, foot, rate_hz) for foot in FOOT_PAIR]
    least, wanted, shares = _gap_goals(shapes, nearness, gaps.cm, down, standing)
    is_floor = np.array([other == FLOOR for _, other in pairs])
    keen = np.array([_PRIORITIES.get(part.split()[-1], 1.0) for part, _ in pairs]) * shares**2
    firm = {side: 1 + (_LEANING - 1) * leaning_shares(nearness, side, rate_hz) for side in rotations}
    for side in (side for side in firm if (f"{side} hand", FLOOR) in pairs):
        keen[:, nearness.column((f"{side} hand", FLOOR))] *= firm[side]
    is_busy = np.any([nearness.shares.any(axis=1), *(share > 0 for _, share in rotations.values())], axis=0)
    for step in range(_STEPS):
        for each in places:
            _place_hand(nudges, shapes, each)
        for side, (rotation, share) in rotations.items():
            _hold_rotation(nudges, shapes.palms[side].joint, rotation, (_HAND_LEVER_CM * share) ** 2 * firm[side])
        for leg, share, on_floor in zip(target.character.legs, down, standing, strict=True):
            _hold_foot(nudges, shapes, leg.ankle, start, share, on_floor)
        for support in supports if step >= _FREE_STEPS else ():
            _plant(nudges, shapes, support)
        misses, weights = _gap_demands(shapes, gaps.cm - least, wanted - gaps.cm, keen, is_floor)
        push_gaps(nudges, shapes, pairs, gaps, misses, weights * (is_floor | (step >= _GUIDED_STEPS)))
        is_busy |= ((np.abs(misses) > _SOLE_SLACK_CM * shapes.scale / 2) & (weights > 0)).any(axis=1)
        change = nudges.step(
            _BLUR_S if step < _FREE_STEPS else _LAST_BLUR_S, within=ramped(is_busy, rate_hz, _LINGER_S)
        )
        if step == _STEPS - 1 or (change < _SETTLED and step >= _FREE_STEPS):
            break
        gaps = _measured(shapes, nudges.world, nearness)


def _measured(shapes: Shapes, world: World, nearness: Nearness) -> Gaps:
    """However far the target has a touch from being made, its gap is known."""
    return shapes.gaps(world, nearness.pairs, np.where(nearness.shares > 0, np.inf, NEAR_CM / 4 * shapes.scale))


def _is_standing(shapes: Shapes, nearness: Nearness, foot: str, rate_hz: float) -> Floats:
    """How far a plant of this foot is one on the floor, whose height the target's skin then settles."""
    if (foot, FLOOR) not in nearness.pairs or shapes.source is not ShapeSource.SKIN:
        return np.zeros(len(nearness.shares))
    return 1 - ramped(nearness.measured_cm[:, nearness.column((foot, FLOOR))] > STANDING_CM, rate_hz / 2)


def _gap_goals(
    shapes: Shapes, nearness: Nearness, gaps: Floats, down: Floats, standing: Floats
) -> tuple[Floats, Floats, Floats]:
    """Each gap's least width, the one that it is drawn to, and the share in which it is."""
    shares, least = nearness.shares.copy(), np.zeros(gaps.shape)
    wanted = gaps + shares * (nearness.gaps_cm * shapes.scale - gaps)
    is_guessed = shapes.source is ShapeSource.PROPORTIONS
    if is_guessed:  # what seems to be inside on the source too is a fault of the guess
        least = (np.minimum(nearness.measured_cm, 0.0) - _GUESS_SLACK_CM) * shapes.scale
    for column, pair in enumerate(nearness.pairs):
        if pair == FOOT_PAIR:  # planted feet stay where they are
            free = 1 - down.min(axis=0)
            shares[:, column] *= free
            least[:, column] += (1 - free) * np.minimum(gaps[:, column], 0.0)
        elif pair == HAND_PAIR:
            least[:, column] = -np.inf
        elif pair[0] in FOOT_PAIR and pair[1] == FLOOR:
            slack = _SOLE_SLACK_CM * shapes.scale
            least[:, column] = np.minimum(gaps[:, column], 0.0) if is_guessed else -slack
            wanted[:, column], shares[:, column] = (
                np.clip(gaps[:, column], -slack, slack),
                standing[FOOT_PAIR.index(pair[0])] ** 4,
            )
    least[np.outer(nearness.is_off_floor, [other == FLOOR for _, other in nearness.pairs])] = -np.inf
    return least, np.maximum(wanted, least), shares


def _gap_demands(shapes: Shapes, room: Floats, pulls: Floats, keen: Floats, is_floor: Bools) -> tuple[Floats, Floats]:
    """Keeping each gap and clearing it, as one demand."""
    pushes, push_weights = clearing(room, shapes)
    # The body can always get out of the floor, so that push never gives up.
    push_weights *= np.where(is_floor, _FLOOR_WEIGHT / _giving_up(pushes, shapes), 1.0)
    pull_weights = _GAP_WEIGHT * keen * _giving_up(np.abs(pulls), shapes)
    push_weights *= np.where(pushes > 0, 1.0, 1 - np.minimum(keen, 1.0))
    weights = push_weights + pull_weights
    return (pushes * push_weights + pulls * pull_weights) / np.maximum(weights, 1e-12), weights


def _giving_up(misses: Floats, shapes: Shapes) -> Floats:
    return _HOPELESS_CM / np.maximum(misses / shapes.scale, _HOPELESS_CM)


def _place_hand(nudges: Nudges, shapes: Shapes, places: Places) -> None:
    palm, at = shapes.palms[places.side], places.at
    positions, rotations = (each[at, places.carriers] for each in nudges.world)
    goals = positions + quaternions.rotate(rotations, places.offsets)
    misses = goals - palm_in(palm, nudges.world)[0][at]
    on_a_hand = places.carriers[0] in {each.joint for each in shapes.palms.values()}
    weights = (_GRIP_WEIGHT if on_a_hand else _PLACE_WEIGHT) * places.shares**2 * _giving_up(length(misses) / 2, shapes)
    joints = np.column_stack([np.full(len(at), palm.joint), places.carriers])
    nudges.move(at, joints, goals - misses / 2, misses, weights[:, None] / shapes.scale**2)


def _hold_rotation(nudges: Nudges, joint: int, rotations: Floats, weights: Floats) -> None:
    at = np.flatnonzero(weights)
    misses = quaternions.multiply(rotations[at], quaternions.inverse(nudges.world[1][at, joint]))
    nudges.rotate(at, np.tile([joint, WORLD], (len(at), 1)), quaternions.to_rotvec(misses), weights[at])


def _hold_foot(nudges: Nudges, shapes: Shapes, ankle: int, start: World, down: Floats, standing: Floats) -> None:
    """Where it was, firmly while it is planted. The height of one that is `standing` is left to its gap."""
    points, firm = nudges.world[0][:, ankle], down[:, None] ** 4 * (1 - standing[:, None] ** 2 * UP) ** 2
    joints, weights = np.tile([ankle, WORLD], (len(down), 1)), _SWING_WEIGHT + _PLANT_WEIGHT * firm
    nudges.move(np.arange(len(down)), joints, points, start[0][:, ankle] - points, weights / shapes.scale**2)
    _hold_rotation(nudges, ankle, start[1][:, ankle], (_FOOT_LEVER_CM * down) ** 2)


def _plant(nudges: Nudges, shapes: Shapes, support: PlantedPoint) -> None:
    positions, rotations = (each[:, support.joint] for each in nudges.world)
    points, runs, at = (
        positions + quaternions.rotate(rotations, support.offset),
        Runs.of(support.bears),
        np.flatnonzero(support.bears),
    )
    strays = points - support.path
    misses = runs.spread(runs.sum(strays) / runs.lengths[:, None]) - strays
    weights = np.tile(_PLANT_WEIGHT * HORIZONTAL / shapes.scale**2, (len(at), 1))
    nudges.move(at, np.tile([support.joint, WORLD], (len(at), 1)), points[at], misses[at], weights)
