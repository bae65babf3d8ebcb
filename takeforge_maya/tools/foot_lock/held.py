"""Telling a take that was locked before, or keyed as still, from one that needs a lock.

A lock also slows a foot just before and after each plant. The detector then finds longer plants, and joins those that
have only a shuffle between them, so that each further lock would eat further into the steps.

Lengths are in leg lengths, and speeds in those a second.
"""

from __future__ import annotations

import math

import numpy as np

from takeforge_maya.contacts.tracks import LimbTrack
from takeforge_maya.maths.arrays import HORIZONTAL, Bools, Floats, Ints, dot, length
from takeforge_maya.maths.filters import widened
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.contact import held_phases
from takeforge_maya.motion.motion import Motion
from takeforge_maya.planting.pivot_method import HELD_LEGS_PER_S, SETTLED_LEGS

_STILL = 0.003  # a foot that is held is slower than this,
_STILL_PER_BODY_SPEED = 0.002  # plus this share of the body's speed,
_STILL_SHARE = 0.25  # for this share of its plants' time, which a captured one is not
_SAMPLES = 100  # are enough to show that
_MOST_SKID = 0.04  # a plant's slide times its length
_MOST_CREEP = 0.0025  # of a plant, while it is as slow as one that is held
_STEPPING = 0.2  # a move that is faster may be a step
_LONGEST_STEP = 0.12
_SHORTEST_STEP_S = 0.04


def is_held_already(motion: Motion) -> bool:
    """Whether the plants are still, but for short, quick steps by one foot at a time."""
    holding, stepping = [], []
    for track in motion.tracks:
        held = held_phases(motion.contacts.to_hold.phases(track.limb.name)) > 0
        rows, slips = np.flatnonzero(held), np.zeros((len(held), 3))
        if not _is_often_still(motion, track, rows[:: 1 + len(rows) // _SAMPLES]):
            return False
        slips[rows] = _slips(motion, track, rows)
        speeds = length(slips) * motion.fps
        steps, plants = _steps(slips, speeds, held, motion.fps), Runs.of(held)
        if (
            _stray(plants, slips, ~steps) > SETTLED_LEGS
            or _stray(plants, slips, speeds < HELD_LEGS_PER_S) > _MOST_CREEP
        ):
            return False
        holding.append(held)
        stepping.append(steps)
    feet_stepping = np.sum(stepping, axis=0)
    pushes = Runs.of((feet_stepping > 1) & (feet_stepping == np.sum(holding, axis=0)))
    is_pushed = (pushes.lengths > _SHORTEST_STEP_S * motion.fps).any()
    return not is_pushed and not _skids(motion)


def _skids(motion: Motion) -> bool:
    """Whether some plant moves for most of its length, and gets far."""
    return any(
        slide * (plant.stop - plant.start - 1) / motion.fps > _MOST_SKID * motion.character.size_cm
        for plant, slide in zip(motion.contacts, motion.slides_cm_s, strict=True)
        if not plant.intended_slide
    )


def _slips(motion: Motion, track: LimbTrack, rows: Ints) -> Floats:
    """The move of the foot's stillest point from each of these rows, since which one is the pivot may be in doubt."""
    moves = track.points.take(rows + 1, axis=1) - track.points.take(rows, axis=1) - motion.ground_steps[rows]
    return moves[dot(moves, moves).argmin(axis=0), np.arange(len(rows))] / track.limb.length_cm


def _is_often_still(motion: Motion, track: LimbTrack, rows: Ints) -> bool:
    root = motion.tracks.root
    travels = length(root[rows + 1] - root[rows] - motion.ground_steps[rows]) / track.limb.length_cm
    still = length(_slips(motion, track, rows) * HORIZONTAL) < _STILL / motion.fps + _STILL_PER_BODY_SPEED * travels
    return bool(np.count_nonzero(still) >= _STILL_SHARE * len(rows))


def _steps(slips: Floats, speeds: Floats, holding: Bools, fps: float) -> Bools:
    """The moves that are no slips: a landing, a lift or a shuffle, but not a spike, a cut or a long skid."""
    moves = Runs.of(speeds > _STEPPING)
    at_an_end = moves.max(widened(~np.pad(holding, 1), math.ceil(_SHORTEST_STEP_S * fps))[1:-1] * 1.0) > 0
    reach = length(moves.sum(slips))
    is_shuffle = (moves.lengths > _SHORTEST_STEP_S * fps) & (reach * fps > moves.sum(speeds) / 4)
    return moves.spread((at_an_end | is_shuffle) & (reach < _LONGEST_STEP))


def _stray(plants: Runs, slips: Floats, counted: Bools) -> float:
    """The furthest that the counted slips take any plant from where it began."""
    slips = slips * counted[:, None]
    path = np.cumsum(slips, axis=0)
    return float(plants.max(length(path - plants.spread((path - slips)[plants.starts]))).max(initial=0.0))
