"""What a skeleton's joints did when one control was nudged."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from takeforge_maya.maths.arrays import Bools, Floats, length, unit
from takeforge_maya.maya_data.matrices import positions_of, turns_between

NUDGE_CM = 2.0
NUDGE_TURN = np.radians([0, 0, 0, 2.0, 1.3, 1.7])
# The corners of a tetrahedron, so that one leads into a straight limb, whichever way that points.
NUDGE_DIRECTIONS = unit(np.array([(1.0, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)]))
FOLLOWS = 0.55  # the largest misfit of a joint that follows, as it does half-way through an IK/FK blend

_EXACT = 0.02
_OTHER_AXES = 0.1  # added for a joint that goes as far but another way, as when channels are wired straight across
_NOTHING = 1e-9


@dataclass(frozen=True, eq=False)
class Response:
    """A misfit is a share of the nudge: 0 for a joint that went with the control one for one, 1 if it stayed."""

    shift_misfit: Floats  # (joints,): in the direction or plane that it followed best
    turn_misfit: Floats  # (joints,)
    carried: Bools  # (joints,): which went along in every direction
    travel: Floats  # (joints,): the furthest that each was moved by a shift, as a share of that
    bends: Floats  # (joints, 3): the largest turn that a shift gave each, as a rotation vector

    @classmethod
    def observed(
        cls, rest: Floats, shifts: Sequence[tuple[Floats, Floats]], turn: tuple[Floats, Floats, Floats] | None
    ) -> Response:
        """From world matrices. Each shift is the control's step and the joints after it; `turn` is the control before
        and after, and the joints after."""
        stayed, joints = np.ones(len(rest)), np.arange(len(rest))
        turn_misfit = stayed
        if turn is not None and length(own := turns_between(turn[0], turn[1])) > _NOTHING:
            turn_misfit = _misfits(own[None], turns_between(rest, turn[2])[None]).min(axis=0)
        shifts = [shift for shift in shifts if length(shift[0]) > _NOTHING]
        if not shifts:
            return cls(stayed, turn_misfit, stayed < 0, 0 * stayed, np.zeros((len(rest), 3)))
        steps, worlds = (np.array(part) for part in zip(*shifts, strict=True))
        moves, bends = positions_of(worlds) - positions_of(rest), turns_between(rest, worlds)
        misfits = _misfits(steps, moves)
        travel = (length(moves) / length(steps)[:, None]).max(axis=0)
        largest = bends[length(bends).argmax(axis=0), joints]
        best = np.minimum(misfits.min(axis=0), _misfit_in_a_plane(steps, moves))
        return cls(best, turn_misfit, misfits.max(axis=0) < _OTHER_AXES + _EXACT, travel, largest)

    @staticmethod
    def is_rigid(rest: Floats, step: Floats, worlds: Floats) -> bool:
        """Whether a shift turned no joint, and each either went along or stayed."""
        moves = positions_of(worlds) - positions_of(rest)
        off = np.minimum(length(moves), length(moves - step))
        return bool(np.allclose(worlds[:, :3], rest[:, :3], atol=1e-5) and off.max() <= _EXACT * length(step))

    def misfit(self, group: str) -> Floats:
        return self.shift_misfit if group == "translate" else self.turn_misfit

    def follows(self, joint: int, groups: Collection[str]) -> bool:
        return all(self.misfit(group)[joint] < FOLLOWS for group in groups)


def _misfits(nudges: Floats, responses: Floats) -> Floats:
    """(nudges, joints), from (nudges, 3) and (nudges, joints, 3)."""
    sizes = length(nudges)[:, None]
    as_far = (np.abs(length(responses) - sizes) / sizes).max(axis=0) + _OTHER_AXES
    return np.minimum(length(responses - nudges[:, None]) / sizes, np.where(as_far < 2 * _OTHER_AXES, as_far, 1.0))


def _misfit_in_a_plane(nudges: Floats, responses: Floats) -> Floats:
    """The end of a limb at full stretch follows only across the limb. That is the middle singular value."""
    if np.linalg.matrix_rank(nudges) < 3:
        return np.ones(responses.shape[1])
    gains = np.einsum("an,njb->jab", np.linalg.pinv(nudges), responses)
    return np.linalg.svd(gains - np.eye(3), compute_uv=False)[:, 1]
