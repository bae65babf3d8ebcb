"""What few keys have to keep of a take."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from takeforge_maya.errors import OptionError, shown
from takeforge_maya.maths.arrays import Bools
from takeforge_maya.maths.cubic_keys import CubicKeys
from takeforge_maya.maths.world_fit import JointChannels, WatchedPoint, WorldBound, fit_hierarchy
from takeforge_maya.model.take import Take

FINEST_REDUCTION_CM, COARSEST_REDUCTION_CM = 0.001, 100.0

_SKIN_LEVER_SIZES = 0.2  # skin this far from a joint keeps the bound too, which limits the joint's error in angle
_PLANTED_SHARE = 0.3  # of the bound, for a planted point
_MOST_SLIDE_CM_PER_S = 3.0  # added in the worst frame of a contact. The mean is about a third of it
_MOST_DEGREES = 10.0


def parse_reduction(tolerance_cm: str | float) -> float:
    with suppress(TypeError, ValueError):
        if not isinstance(tolerance_cm, bool) and FINEST_REDUCTION_CM <= float(tolerance_cm) <= COARSEST_REDUCTION_CM:
            return float(tolerance_cm)
    raise OptionError(
        f"Reduce needs the error to allow, from {FINEST_REDUCTION_CM:g} to {COARSEST_REDUCTION_CM:g} cm, "
        f"not {shown(tolerance_cm)}."
    )


@dataclass(frozen=True, eq=False)
class Reduction:
    tolerance_cm: float  # how far any joint may be from where keys on every frame would put it
    size_cm: float  # the character's
    probes: Sequence[WatchedPoint] = ()  # what touches the ground, and when; offsets in centimetres
    key_frames: Mapping[int, Bools] = field(default_factory=dict)  # by joint, (frames,): where its contacts change

    def bound(self, fps: float, cm_per_unit: float = 1.0) -> WorldBound:
        distance = self.tolerance_cm / cm_per_unit
        radians = min(self.tolerance_cm / (_SKIN_LEVER_SIZES * self.size_cm), math.radians(_MOST_DEGREES))
        return WorldBound(distance, radians, _PLANTED_SHARE * distance, _MOST_SLIDE_CM_PER_S / cm_per_unit / fps)

    def fit(
        self, take: Take, joints: Sequence[JointChannels], cm_per_unit: float, longest_span: int
    ) -> list[CubicKeys | None]:
        """Keys for the channels of a take that is in a file's own numbers, at most `longest_span` frames apart."""
        watched = [point._replace(offset=point.offset / cm_per_unit) for point in self.probes]
        watched += [WatchedPoint(joint, tip) for joint, tip in take.skeleton.tips.items()]
        keyed = np.zeros((len(joints), take.frames), bool)
        for joint, frames in self.key_frames.items():
            keyed[joint] = frames
        keyed[:, ::longest_span] = True
        return fit_hierarchy(take.skeleton.parents, joints, watched, self.bound(take.fps, cm_per_unit), keyed)
