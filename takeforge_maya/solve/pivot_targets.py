"""The pivot method: the least and smoothest change that holds the weight-bearing point still."""

from __future__ import annotations

import numpy as np

from takeforge_maya.analysis.measures import held_pivots, pivot_steps
from takeforge_maya.analysis.tracks import ANKLE, BALL, LegTrack
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Bools, Floats, Ints
from takeforge_maya.maths.filters import fit_curve
from takeforge_maya.model.contact import Pivot
from takeforge_maya.solve.plan import FootTarget

_FADE_S = 0.1
_TURN_FADE_S = 0.08
_GRIP_S = 0.001


def pivot_target(
    track: LegTrack, pivots: Ints, ground_steps: Floats, fps: float, blend_frames: float, frozen: Bools
) -> FootTarget:
    held, rotations, ball = held_pivots(pivots), track.rotations[ANKLE], track.points[BALL]
    spins = quaternions.to_rotvec(quaternions.multiply(rotations[:-1], quaternions.inverse(rotations[1:])))
    turn = quaternions.from_rotvec(
        _cancel(spins, held == Pivot.FLAT, frozen, fps, max(_TURN_FADE_S * fps, blend_frames / 3))
    )
    slips = ground_steps - pivot_steps(ball + quaternions.rotate(turn, track.points - ball), held)
    offset = _cancel(slips, held > 0, frozen, fps, max(_FADE_S * fps, blend_frames / 3))
    return FootTarget(track, pivots, offset, turn, (pivots > 0) * 1.0)


def _cancel(steps: Floats, held: Bools, frozen: Bools, fps: float, fade_frames: float) -> Floats:
    grip, drag = held / (fps * _GRIP_S) ** 2, 2 / fade_frames**2
    return fit_curve(
        np.zeros((len(frozen), 3)),
        np.where(frozen, 1e9, fade_frames**-4),
        steps=steps * (grip / (grip + drag))[:, None],
        step_weights=grip + drag,
        stiffness=1.0,
    )
