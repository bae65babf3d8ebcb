"""A clip that is meant to loop, but jumps where it repeats."""

from __future__ import annotations

import re
from pathlib import PurePath

import numpy as np

from takeforge_maya.anatomy.samples import world_at
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, Floats, length
from takeforge_maya.model.note import Finding
from takeforge_maya.motion.loops import SHORTEST_LOOP_FRAMES
from takeforge_maya.motion.motion import Motion
from takeforge_maya.tools.check.jolts import body_joints
from takeforge_maya.tools.loop.search import closing_jump

_NAMED_A_LOOP = re.compile(r"(?<![A-Za-z])(?i:loop|cycle)(?![a-z])|(?<=[a-z])(Loop|Cycle)(?![a-z])")
_OVER_ORDINARY = 1.25  # times the largest jump within the clip
_NEARLY_CLOSED = 2.0  # steps between frames


def seam(motion: Motion, max_seam_cm: float, loops: bool | None) -> list[Finding]:
    """The joint furthest from carrying on. With `loops` None, only a clip that seems meant to loop is judged."""
    take, first = motion.take, motion.first_frame
    if take.frames - first < SHORTEST_LOOP_FRAMES:
        return []
    ends = _poses(motion, [take.frames - 2, take.frames - 1, first, first + 1])
    steps = length(np.diff(ends, axis=0))
    if not (_is_meant_to_loop(motion, steps) if loops is None else loops):
        return []
    if (jump := closing_jump(motion)) and jump.distance_cm > max_seam_cm:
        joint, gap = take.skeleton.label(jump.joint), jump.distance_cm
        message = f"The ends meet, but {joint} jumps by {gap:.1f} cm into the last key."
        return [
            Finding(
                "seam", message, None, take.frames - 1, gap, gap / max_seam_cm, "loop --window whole", max_seam_cm, "cm"
            )
        ]
    # The last frame either repeats the first, or leads into it with no more of a jump than the clip has elsewhere.
    ordinary, (jumps,) = _jumps(_poses(motion, slice(first, None))).max(), _jumps(ends)
    gaps = min(steps[1], jumps * (jumps > _OVER_ORDINARY * ordinary), key=np.max)
    gap = float(gaps.max())
    if gap <= max_seam_cm:
        return []
    joint = take.skeleton.label(body_joints(motion)[int(gaps.argmax())])
    message = f"{joint} jumps by {gap:.1f} cm where the clip repeats."
    return [
        Finding(
            "seam", message, None, take.frames - 1, gap, gap / max_seam_cm, "loop --window whole", max_seam_cm, "cm"
        )
    ]


def _jumps(poses: Floats) -> Floats:
    """How far each inner step is from the nearer of its neighbours. A footfall, which cycles begin on, is from one."""
    kinks = length(np.diff(poses, 2, axis=0))
    return np.minimum(kinks[:-1], kinks[1:])


def _is_meant_to_loop(motion: Motion, steps: Floats) -> bool:
    """`steps` holds each joint's steps before, across and after the seam."""
    named = _NAMED_A_LOOP.search(f"{PurePath(motion.take.origin).stem} {motion.take.name}")
    nearly_closed = steps[1].mean() < _NEARLY_CLOSED * steps[::2].mean()
    return bool(motion.loop or named or (motion.in_place and nearly_closed))


def _poses(motion: Motion, frames: list[int] | slice) -> Floats:
    """(frames, joints, 3): the body's joints without its travel, its climb, or the yaw of a turning loop."""
    positions = world_at(motion.take, frames)[0][:, body_joints(motion)]
    heights = motion.tracks.root[motion.timeline.own, 1]
    poses = positions - positions[:, :1] * (1.0 if motion.is_climb(heights[-1] - heights[0]) else HORIZONTAL)
    if motion.loop is None:
        return poses
    laps = (np.arange(motion.take.frames)[frames] - motion.loop.start) / motion.loop.period
    return quaternions.rotate(motion.loop.lap.rotations(-laps)[:, None], poses)
