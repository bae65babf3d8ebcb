"""Keeping forearms and hands out of the body. Lengths are for a body of typical height."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from takeforge_maya.anatomy.humanoid import Humanoid
from takeforge_maya.maths.arrays import Floats, length
from takeforge_maya.maths.filters import smoothstep
from takeforge_maya.model.shapes import HEAD, TRUNK, Gaps, Shapes, World
from takeforge_maya.posing.buffer import PoseBuffer
from takeforge_maya.posing.freedoms import shoulder_freedoms
from takeforge_maya.posing.nudges import Nudges, solved_rows

PartPair = tuple[str, str]  # a part, and the part or the floor that it may come near

SOLID_PARTS = (TRUNK, HEAD, "left thigh", "right thigh", "left shin", "right shin", "left foot", "right foot")
WATCHED_CM = 3.0  # a part that is this near to another is held back from it, so that no step undoes the last

_WEIGHT = 50.0
_DEEP_CM = 3.0  # deeper parts are pushed no harder, or one that cannot get out would bend all else
_STEPS = 6
_FOREVER_S = 1e3


def arm_pairs(shapes: Shapes) -> list[PartPair]:
    """Each hand and forearm, with each part that it must stay out of."""
    pairs = [
        (f"{side} {bone}", other) for side in shapes.palms for bone in ("hand", "forearm") for other in SOLID_PARTS
    ]
    return [pair for pair in pairs if set(pair) <= shapes.parts.keys()]


def spread_arms(poses: PoseBuffer, humanoid: Humanoid, margin_cm: float) -> None:
    """Hold each arm out at the shoulder, by the same amount throughout, so that it stays a margin clear of the body."""
    shapes, rows = humanoid.shapes, solved_rows(poses.timeline)
    pairs, margin = arm_pairs(shapes), margin_cm * shapes.scale
    if not pairs:
        return
    nudges = Nudges(poses, rows, shoulder_freedoms(humanoid), _FOREVER_S)
    for _ in range(_STEPS):
        gaps = shapes.gaps(nudges.world, pairs, margin + WATCHED_CM * shapes.scale)
        push_gaps(nudges, shapes, pairs, gaps, *clearing(gaps.cm - margin, shapes))
        nudges.step()
    nudges.amounts[:] = nudges.amounts.mean(axis=0)
    nudges.apply()


def clearing(room: Floats, shapes: Shapes) -> tuple[Floats, Floats]:
    """The misses and weights that open gaps, given how much wider than the least each one is."""
    cm = room / shapes.scale
    weights = _WEIGHT * smoothstep(1 - cm / WATCHED_CM) ** 2 * _DEEP_CM / np.maximum(-cm, _DEEP_CM)
    return np.maximum(-room, 0.0), weights


def push_gaps(
    nudges: Nudges, shapes: Shapes, pairs: Sequence[PartPair], gaps: Gaps, misses: Floats, weights: Floats
) -> None:
    """Demand that gaps widen by their (rows, pairs) misses."""
    joints = np.column_stack(
        [_carriers(shapes, pair[0], nudges.world, gaps.points[:, at]) for at, pair in enumerate(pairs)]
    )
    wanted = np.nonzero(weights > 0)
    both = np.column_stack([joints[wanted], gaps.carriers[wanted]])
    nudges.push(
        wanted[0], both, gaps.points[wanted], gaps.normals[wanted], misses[wanted], weights[wanted] / shapes.scale**2
    )


def _carriers(shapes: Shapes, part: str, world: World, points: Floats) -> Floats:
    carriers = np.array(shapes.parts[part].carriers)
    if len(carriers) == 1:
        return carriers.repeat(len(points))
    return carriers[length(world[0][:, carriers] - points[:, None]).argmin(axis=1)]
