"""A take of which only some joints are sampled in every frame."""

from __future__ import annotations

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, Ints

_OPENING, _CLOSING, _SPREAD = 9, 2, 6


def telling_rows(frames: int) -> Ints:
    """The few rows in which analysis looks at the whole body: for a leading T-pose, a loop's seam and the legs."""
    spread = np.linspace(0, frames - 1, _SPREAD + 2).astype(int)
    return np.unique(np.r_[: min(_OPENING, frames), spread, max(frames - _CLOSING, 0) : frames])


def fill_between(rows: Ints, rotations: Floats, translations: Floats) -> tuple[Floats, Floats]:
    """Local poses for every row up to the last of `rows`, eased from each sampled one to the next."""
    places = np.interp(np.arange(rows[-1] + 1), rows, np.arange(len(rows)))
    earlier = places.astype(int)
    later, shares = np.minimum(earlier + 1, len(rows) - 1), (places - earlier)[:, None]
    return (
        quaternions.slerp(rotations[earlier], rotations[later], shares),
        translations[earlier] + shares[..., None] * (translations[later] - translations[earlier]),
    )
