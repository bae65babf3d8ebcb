"""A clip that is meant to loop, but jumps where it repeats."""

from __future__ import annotations

import re
from pathlib import PurePath

import numpy as np

from takeforge_maya.analysis.defects.jolts import body_joints
from takeforge_maya.analysis.survey import world_at
from takeforge_maya.analysis.tracks import LegMotion
from takeforge_maya.maths.arrays import HORIZONTAL, length
from takeforge_maya.model.contact import Footing
from takeforge_maya.model.note import Finding

_NAMED_A_LOOP = re.compile(r"(?<![A-Za-z])(?i:loop|cycle)(?![a-z])|(?<=[a-z])(Loop|Cycle)(?![a-z])")
_END = 4  # frames on either side of the seam, which show how the joints ordinarily move there
_NEARLY_CLOSED = 2.0  # steps between frames
_CLIMBS = 0.1  # leg lengths a cycle: less is a gap in height, more is stairs


def seam(motion: LegMotion, footing: Footing, max_seam_cm: float, loops: bool | None) -> list[Finding]:
    """The joint furthest from carrying on. With `loops` None, only a clip that seems meant to loop is judged."""
    take, first, joints = motion.take, footing.first_frame, body_joints(motion)
    if loops is False or take.frames - first < 2 * _END:
        return []
    ends = world_at(take, [*range(take.frames - _END, take.frames), *range(first, first + _END)])[0][:, joints]
    climbs = abs(ends[_END, 0, 1] - ends[_END - 1, 0, 1]) > _CLIMBS * motion.rig.leg_length_cm
    ends = ends - ends[:, :1] * (1.0 if climbs else HORIZONTAL)
    steps, kinks = length(np.diff(ends, axis=0)), length(np.diff(ends, 2, axis=0))
    # Either the last frame repeats the first, or it leads into it with no more of a kink than its neighbours have.
    across = [_END - 2, _END - 1]
    leading = kinks[across].max(axis=0) - 2 * np.delete(kinks, across, axis=0).max(axis=0)
    gaps = min(steps[_END - 1], leading, key=np.max)
    if loops is None:
        nearly_closed = steps[_END - 1].mean() < _NEARLY_CLOSED * steps[[_END - 2, _END]].mean()
        named = _NAMED_A_LOOP.search(f"{PurePath(take.origin).stem} {take.name}")
        loops = bool(footing.loop or named or (footing.in_place and nearly_closed))
    gap = float(gaps.max())
    if not loops or gap <= max_seam_cm:
        return []
    message = f"{take.skeleton.label(joints[int(gaps.argmax())])} jumps by {gap:.1f} cm where the clip repeats."
    return [Finding("seam", message, None, take.frames - 1, gap, gap / max_seam_cm, "loop --window whole")]
