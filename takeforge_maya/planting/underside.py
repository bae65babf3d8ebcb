"""The points of a body that could be bearing its weight, found from its poses alone and so whatever its root does."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from takeforge_maya.contacts.features import NOISE_S
from takeforge_maya.maths.arrays import Bools, Floats
from takeforge_maya.maths.filters import gaussian
from takeforge_maya.model.character import BALL, HEEL, TOE
from takeforge_maya.model.contact import Contacts, held_phases, is_down
from takeforge_maya.motion.motion import Motion

_TOUCHING_LEGS = 0.03  # a point this far over the lowest has a third of its say
_TIPTOE_LEGS = 0.05  # with the heel this far over the ball, the toes take half of the ball's say
_LONG_TOE_LEGS = 0.02  # toe tips are often modelled too long
_GUESSED_POINT = 0.3  # the say of a point whose place is only estimated, where the ball of a foot has 1
_NEVER_DOWN_LEGS = 0.15  # a part that stays this far over the feet is left out


class Underside(NamedTuple):
    """Lengths are in leg lengths. A step is the move from one row to the next."""

    feet: int  # their probes come first
    parts: list[str]  # for each point, the leg or support that it is on
    velocities: Floats  # (points, steps, 3) a second
    heights: Floats  # (points, steps): of the skin under each
    trust: Floats  # (points, 1)

    @classmethod
    def of(cls, motion: Motion) -> Underside:
        size, fps = motion.character.size_cm, motion.fps
        points = [
            (track.limb.name, path, probe.radius_cm - _LONG_TOE_LEGS * size * (index == TOE), index == BALL)
            for track in motion.tracks
            for index, (probe, path) in enumerate(zip(track.limb.probes, track.points, strict=True))
        ]
        soles = np.min([track.sole_heights for track in motion.tracks], axis=0)
        points += [
            (name, path, probe.radius_cm, False)
            for name, track in motion.body_tracks.supports.items()
            for probe, path in zip(track.support.probes, track.points, strict=True)
            if (path[:, 1] - probe.radius_cm - soles).min() < _NEVER_DOWN_LEGS * size
        ]
        return cls(
            len(motion.tracks),
            [part for part, *_ in points],
            np.array([gaussian(np.diff(path, axis=0), NOISE_S * fps) * (fps / size) for _, path, *_ in points]),
            np.array([((path[1:, 1] + path[:-1, 1]) / 2 - radius) / size for _, path, radius, _ in points]),
            np.array([[1.0 if is_ball else _GUESSED_POINT] for *_, is_ball in points]),
        )

    def near_the_lowest(self) -> Floats:
        """(points, steps): each one's say in how the ground moves, if the body is on the ground at all."""
        says = self.trust * np.exp(-(((self.heights - self.heights.min(axis=0)) / _TOUCHING_LEGS) ** 2))
        for foot in range(0, self.feet * (TOE + 1), TOE + 1):
            lift = (np.maximum(self.heights[foot + HEEL] - self.heights[foot + BALL], 0.0) / _TIPTOE_LEGS) ** 4
            rolled = says[foot + BALL] * lift / (1 + lift)
            says[foot + BALL] -= rolled
            says[foot + TOE] += rolled
        return says

    def at_rest(self, contacts: Contacts) -> Bools:
        """(points, steps): whether each is on a part that these contacts have at rest."""
        return np.array([is_down(held_phases(contacts.phases(part))) for part in self.parts])
