"""The frames that count as motion. A loop is laid out several times over, so that its seam is nothing special."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from takeforge_maya.anatomy.samples import world_at
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Bools, Floats, Ints, length
from takeforge_maya.model.contact import Loop, TurningLoop
from takeforge_maya.model.take import Take

_Values = TypeVar("_Values", Floats, Ints, Bools)

_SHORTEST_LOOP = 6  # frames
_SEAM_TOLERANCE = 0.35  # of an ordinary step between frames
_STEP_TOLERANCE = 0.45  # and how much the step from the last frame to the first may differ from one
_SAME_POSE = 1e-4  # leg lengths
_LEAD_S = 3.0  # of repeats on either side: longer than any correction takes to die away


@dataclass(frozen=True, eq=False)
class Timeline:
    frames: int  # of the take
    first_frame: int
    loop: Loop | None
    laps: int = 0  # repeats on either side of a loop

    @classmethod
    def of(cls, take: Take, first_frame: int, loop: Loop | None) -> Timeline:
        return cls(take.frames, first_frame, loop, math.ceil(_LEAD_S * take.fps / loop.period) if loop else 0)

    @property
    def own(self) -> slice:
        """Where on the timeline the take's own frames are, from `first_frame` on."""
        start = self.laps * self.loop.period if self.loop else 0
        return slice(start, start + self.frames - self.first_frame)

    def lay_out(self, values: _Values) -> _Values:
        """A value per frame of the take, as a value per frame of the timeline."""
        return values[self._rows()]

    def lay_out_take(self, take: Take) -> Take:
        """The take along the timeline, each repeat carrying on from where the last one ended."""
        rotations, translations = self.lay_out_poses(take)
        return replace(take, rotations=rotations, translations=translations, curves={})

    def lay_out_poses(self, take: Take) -> tuple[Floats, Floats]:
        """The rotations and translations of `lay_out_take`."""
        rows = self._rows()
        if self.loop is None:
            return take.rotations[rows], take.translations[rows]
        rotations, translations = take.rotations[rows], take.translations[rows]
        laps = (np.arange(len(translations)) - self.own.start + self.first_frame - rows) // self.loop.period
        for top in (joint for joint, parent in enumerate(take.skeleton.parents) if parent < 0):
            if isinstance(self.loop, TurningLoop):
                turns, centre = quaternions.about(UP, laps * self.loop.turn), self.loop.centre
                rotations[:, top] = quaternions.multiply(turns, rotations[:, top])
                translations[:, top] = centre + quaternions.rotate(turns, translations[:, top] - centre)
            translations[:, top] += laps[:, None] * self.loop.travel
        return rotations, translations

    def gather(self, values: _Values) -> _Values:
        """A value per frame of the timeline, as a value per frame of the take: zero before `first_frame`."""
        gathered = np.zeros((self.frames, *values.shape[1:]), values.dtype)
        gathered[self.first_frame :] = values[self.own]
        return gathered

    def _rows(self) -> slice | Ints:
        if self.loop is None:
            return slice(self.first_frame, None)
        rows = np.tile(np.arange(self.loop.start, self.loop.stop), 2 * self.laps + 1)
        rows[self.own] = np.arange(self.first_frame, self.frames)  # a closing key stands in for the frame it repeats
        return rows


def find_loop(take: Take, root: int, size_cm: float, first_frame: int = 0) -> Loop | None:
    """The loop, if the take's last frame repeats its first or leads smoothly into it."""
    if take.frames - first_frame < _SHORTEST_LOOP:
        return None
    ends = world_at(take, [first_frame, first_frame + 1, take.frames - 2, take.frames - 1])[0]
    roots = ends[:, root]
    body = [root, *take.skeleton.descendants(root)]
    first, second, last_but_one, last = ends[:, body] - roots[:, None]
    leaving, arriving, rounding = second - first, last - last_but_one, _SAME_POSE * size_cm
    step = (leaving + arriving) / 2
    # A foot that lands at the seam crosses it at the speed of one side or the other, not at their mean.
    gap, miss = _size(first - last), length(first - last - np.array([step, leaving, arriving])).min(axis=0).mean()
    # In a quiet idle a whole step is within the rounding, and only its likeness to the others tells it from none.
    if gap < _SEAM_TOLERANCE * _size(step) + rounding and miss >= _STEP_TOLERANCE * gap:
        return Loop(first_frame, take.frames - 1, roots[3] - roots[0])
    if miss < _STEP_TOLERANCE * (_size(leaving) + _size(arriving)) / 2 + rounding:
        return Loop(first_frame, take.frames, roots[3] - roots[0] + (roots[1] - roots[0] + roots[3] - roots[2]) / 2)
    return None


def _size(moves: Floats) -> float:
    return float(length(moves).mean())
