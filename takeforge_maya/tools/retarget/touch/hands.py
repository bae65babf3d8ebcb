"""Where the target's hands belong: at the matching place on its own body, on each other, and flat on the floor."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Bools, Floats, Ints, length
from takeforge_maya.maths.filters import gaussian, smoothstep
from takeforge_maya.maths.radial import radial_coordinates, radial_points
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.shapes import FLOOR, BodyPart, Palm, Shapes, World
from takeforge_maya.tools.retarget.touch.finding import HAND_PAIR, NEAR_CM, TOUCH_CM, Nearness, ramped

_MOST_TILT = np.radians(40.0)  # by which a hand follows another slope of the body
_FLAT = np.radians([25.0, 50.0])  # a palm within the first of facing the floor lies flat on it; past the second, not
_WIDEST_GRIP_CM = 45.0
_GRIP_DRIFT_CM_S = 4.0  # of one hand, as the other sees it
_GRIP_CARRIED_CM_S = 12.0  # of the hands against the chest: arms that only hang still hold nothing
_SHORTEST_GRIP_S = 0.7
_BLUR_S = 0.1


@dataclass(frozen=True, eq=False)
class PosedBody:
    """A character in the solved rows. The source is turned to face as the target does."""

    shapes: Shapes
    world: World

    def palm(self, side: str) -> tuple[Floats, Floats]:
        """Its centre and its rotation."""
        return palm_in(self.shapes.palms[side], self.world)


class Places(NamedTuple):
    """In some solved rows, where a palm's centre belongs."""

    side: str
    at: Ints
    carriers: Ints
    offsets: Floats  # in each carrier's frame
    shares: Floats


def palm_in(palm: Palm, world: World) -> tuple[Floats, Floats]:
    rotations = world[1][:, palm.joint]
    return world[0][:, palm.joint] + quaternions.rotate(rotations, palm.centre), rotations


def hand_goals(
    source: PosedBody, target: PosedBody, nearness: Nearness, gripping: Bools, rate_hz: float
) -> tuple[list[Places], dict[str, tuple[Floats, Floats]]]:
    """The places, and by side the hand's world rotation in each row with the share in which that counts."""
    places, rotations = [], {}
    grip = _grip_shares(nearness, gripping, rate_hz) if HAND_PAIR in nearness.pairs else np.zeros(len(gripping))
    for side in sorted(target.shapes.palms.keys() & source.shapes.palms.keys()):
        on_body = []
        tilts, total = np.zeros((len(grip), 3)), np.zeros(len(grip))
        for column, (part, other) in enumerate(nearness.pairs):
            at = np.flatnonzero(nearness.shares[:, column])
            if part == f"{side} hand" and other != FLOOR and (part, other) != HAND_PAIR and len(at):
                shares = nearness.shares[at, column]
                closer_cm = np.maximum(nearness.measured_cm[at, column] - nearness.gaps_cm[at, column], 0.0)
                goals, carriers, tilt = _matching_places(
                    source, target, side, other, at, closer_cm, nearness.gaps_cm[at, column]
                )
                on_body.append(_places(target, side, at, carriers, goals, shares))
                # Where a touch was added from afar, the source does not show how the hand should lie.
                shares = shares * smoothstep((NEAR_CM - nearness.measured_cm[at, column]) / TOUCH_CM)
                tilts[at] += shares[:, None] * tilt
                total[at] += shares
        if on_body:
            places.append(Places(side, *map(np.concatenate, zip(*(each[1:] for each in on_body), strict=True))))
        tilts *= ((1 - grip) / np.maximum(total, 1.0))[:, None]
        tilted = quaternions.multiply(quaternions.from_rotvec(tilts), target.palm(side)[1])
        rotations[side] = _laid_flat(target, side, nearness, tilted, np.maximum(np.minimum(total, 1.0), grip), rate_hz)
    if grip.any():
        places.append(held_together(source, target, nearness, grip))
    return places, rotations


def _matching_places(
    source: PosedBody, target: PosedBody, side: str, part: str, at: Ints, closer_cm: Floats, gaps_cm: Floats
) -> tuple[Floats, Ints, Floats]:
    """The palm's centre over the target's part as it is over the source's, its carriers, and the change of slope."""
    old, new = (body.shapes.parts[part] for body in (source, target))
    old_palm, new_palm = (body.shapes.palms[side] for body in (source, target))
    rows, columns, radii = radial_coordinates(
        old.from_world(source.palm(side)[0], source.world)[at], old.surface.axis_cm
    )
    (old_radii, old_normals), (new_radii, new_normals) = (each.surface.at(rows, columns) for each in (old, new))
    lift = np.maximum(
        (radii - old_radii) / source.shapes.scale - closer_cm, old_palm.radius_cm / source.shapes.scale / 2
    )
    lift = np.minimum(lift, gaps_cm + old_palm.length_cm / source.shapes.scale)  # a user may add a touch from afar
    # Near the skin it is the hand's own size that keeps its centre off.
    heights = lift * np.sqrt(target.shapes.scale * source.shapes.scale * new_palm.length_cm / old_palm.length_cm)
    local = radial_points(rows, columns, new_radii + heights, new.surface.axis_cm)
    goals, axes, carriers = new.to_world(local, (target.world[0][at], target.world[1][at]))
    tilts = quaternions.rotate(axes, quaternions.to_rotvec(quaternions.between(old_normals, new_normals)))
    return goals, carriers, tilts * (_MOST_TILT / np.maximum(length(tilts), _MOST_TILT))[:, None]


def _places(target: PosedBody, side: str, at: Ints, carriers: Ints, goals: Floats, shares: Floats) -> Places:
    """Each goal is approached as its share grows."""
    centres = target.palm(side)[0][at]
    goals = centres + shares[:, None] * (goals - centres)
    positions, rotations = (each[at, carriers] for each in target.world)
    return Places(side, at, carriers, quaternions.rotate(quaternions.inverse(rotations), goals - positions), shares)


def find_grips(source: PosedBody, rate_hz: float) -> Bools:
    """The solved rows in which the hands keep their places against each other, and are carried about together."""
    (left, _), (right, rotations) = source.palm("left"), source.palm("right")
    trunk: BodyPart = source.shapes.parts["trunk"]
    apart = quaternions.rotate(quaternions.inverse(rotations), left - right)
    if len(apart) < 2:
        return np.zeros(len(apart), dtype=bool)

    def speeds(path: Floats) -> Floats:
        return length(np.gradient(gaussian(path, _BLUR_S * rate_hz), axis=0)) * rate_hz / source.shapes.scale

    runs = Runs.of((speeds(apart) < _GRIP_DRIFT_CM_S) & (length(apart) < _WIDEST_GRIP_CM * source.shapes.scale))
    carried = runs.max(speeds(trunk.from_world((left + right) / 2, source.world))) > _GRIP_CARRIED_CM_S
    return runs.spread(carried & (runs.lengths > _SHORTEST_GRIP_S * rate_hz))


def _grip_shares(nearness: Nearness, gripping: Bools, rate_hz: float) -> Floats:
    """How far the hands are one rigid pair: near each other, or apart on one prop."""
    shares = nearness.shares[:, nearness.column(HAND_PAIR)]
    shares = np.maximum(shares, gaussian(shares, _BLUR_S * rate_hz))  # quick hands need longer than they are near
    return np.maximum(shares, ramped(gripping, rate_hz))


def held_together(source: PosedBody, target: PosedBody, nearness: Nearness, shares: Floats) -> Places:
    """The left hand against the right. What lies between them scales with the body, and the rest with the hands."""
    at, column = np.flatnonzero(shares), nearness.column(HAND_PAIR)
    old, new = (body.shapes.palms["right"] for body in (source, target))
    apart = (source.palm("left")[0] - source.palm("right")[0])[at]
    distances = np.maximum(length(apart), 1e-9)
    gaps = np.clip(nearness.measured_cm[at, column] * source.shapes.scale, 0.0, distances)
    in_hands = np.minimum(distances - gaps, old.length_cm)
    between = (distances - in_hands - gaps) / source.shapes.scale + nearness.gaps_cm[at, column]
    wanted = in_hands * new.length_cm / old.length_cm + between * target.shapes.scale
    goals = target.palm("right")[0][at] + apart * (wanted / distances)[:, None]
    return _places(target, "left", at, np.full(len(at), new.joint), goals, shares[at])


def leaning_shares(nearness: Nearness, side: str, rate_hz: float) -> Floats:
    """How far the source leans on a hand. Without a skin, that alone shows that the hand is flat on the floor."""
    if (pair := (f"{side} hand", FLOOR)) not in nearness.pairs:
        return np.zeros(len(nearness.shares))
    column = nearness.column(pair)
    return ramped(nearness.bearing[:, column] & nearness.touching[:, column], rate_hz)


def _laid_flat(
    target: PosedBody, side: str, nearness: Nearness, rotations: Floats, shares: Floats, rate_hz: float
) -> tuple[Floats, Floats]:
    """With the palm on the floor, where the source's is."""
    if (pair := (f"{side} hand", FLOOR)) not in nearness.pairs:
        return rotations, shares
    down = nearness.shares[:, nearness.column(pair)]
    normals = quaternions.rotate(rotations, target.shapes.palms[side].normal)
    levelling = quaternions.to_rotvec(quaternions.between(normals, -UP))
    least, most = np.outer(_FLAT, 1 + 2 * leaning_shares(nearness, side, rate_hz))
    flat = down * smoothstep((most - length(levelling)) / (most - least))
    return quaternions.multiply(quaternions.from_rotvec(levelling * flat[:, None]), rotations), np.maximum(shares, down)
