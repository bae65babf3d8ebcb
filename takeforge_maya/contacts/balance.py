"""Whether what a body rests on can hold it up: is the point under its weight within their outline?"""

from __future__ import annotations

import numpy as np

from takeforge_maya.contacts.support import GRAVITY_CM_S2, lowest_soles
from takeforge_maya.contacts.tracks import ANKLE, HIP, KNEE, BodyTracks, Tracks
from takeforge_maya.maths.arrays import Bools, Floats
from takeforge_maya.maths.filters import gaussian
from takeforge_maya.model.contact import Contacts, is_down

# Shares of the body's mass, at the joints between which it lies. Trunk and head are shared by hips and shoulders.
_LEG_MASSES = {HIP: 0.17, KNEE: 0.07, ANKLE: 0.035}
_ARM_MASSES = {HIP: 0.185, KNEE: 0.023, ANKLE: 0.017}
_BLUR_S = 0.1
_FALLING = 0.3  # of gravity
_ANGLES = np.linspace(0.0, 2 * np.pi, 12, endpoint=False)
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.zeros(len(_ANGLES)), np.sin(_ANGLES)])


class Balance:
    """The outline of the planted feet, and of whatever is added. It is kept as its reach in some level directions."""

    def __init__(self, legs: Tracks, body: BodyTracks, plants: Contacts) -> None:
        self._size_cm = legs.character.size_cm
        centre = centre_of_mass(legs, body)
        velocities = gaussian(np.gradient(centre, axis=0), _BLUR_S * legs.fps)
        push = np.gradient(velocities, axis=0) * (legs.fps**2 / GRAVITY_CM_S2)
        self.is_falling: Bools = push[:, 1] < -_FALLING
        # The point that the push comes from, at the height of the lowest sole.
        self._weight = centre - push * (centre[:, 1] - lowest_soles(legs))[:, None]
        self._reach = np.full((len(_DIRECTIONS), legs.timeline.rows), -np.inf)
        for leg in legs:
            self.add(leg.points, is_down(plants.phases(leg.limb.name)))

    @property
    def is_borne(self) -> Bools:
        """(rows,): whether anything at all bears weight."""
        return np.isfinite(self._reach[0])

    def add(self, points: Floats, down: Bools) -> None:
        """Take in (probes, rows, 3) points, in the rows in which they are down."""
        self._reach[:, down] = np.maximum(self._reach[:, down], self._reach_of(points, down))

    def overhang(self) -> Floats:
        """(rows,): how far outside the outline the weight falls, in leg lengths. Infinite if nothing bears it."""
        return np.maximum(-self._reach.min(axis=0), 0.0)

    def is_helped_by(self, points: Floats) -> Bools:
        """(rows,): whether these points would at least halve the overhang."""
        return -np.maximum(self._reach, self._reach_of(points, slice(None))).min(axis=0) < self.overhang() / 2

    def _reach_of(self, points: Floats, rows: Bools | slice) -> Floats:
        return np.max([_DIRECTIONS @ (path[rows] - self._weight[rows]).T for path in points], axis=0) / self._size_cm


def centre_of_mass(legs: Tracks, body: BodyTracks) -> Floats:
    """(rows, 3)."""
    masses = [
        (share, track.positions[joint])
        for tracks, shares in ((legs, _LEG_MASSES), (body.arms, _ARM_MASSES))
        for track in tracks
        for joint, share in shares.items()
    ]
    return np.sum([share * path for share, path in masses], axis=0) / sum(share for share, _ in masses)
