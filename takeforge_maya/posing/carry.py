"""Carrying a whole character about: along a path, around the vertical, and on into further laps of a loop."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, Ints
from takeforge_maya.model.diff import moving_joints
from takeforge_maya.model.loop import Loop
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion
from takeforge_maya.posing.buffer import move_joint


def shifted(take: Take, joints: Sequence[int], offsets: Floats) -> Take:
    """The take with these joints, none of them below another, moved by world offsets."""
    for joint in joints:
        take = move_joint(take, joint, offsets)
    return take


def yawed(take: Take, joints: Sequence[int], angles: Floats, centres: Floats) -> Take:
    """The take with these joints swung by (frames,) angles about the verticals through (frames, 3) centres."""
    if not angles.any():
        return take
    positions, rotations = take.world(joints)
    turns, centres = quaternions.about(UP, angles)[:, None], centres[..., None, :]
    return placed(
        take, joints, centres + quaternions.rotate(turns, positions - centres), quaternions.multiply(turns, rotations)
    )


def placed(take: Take, joints: Sequence[int], positions: Floats, rotations: Floats) -> Take:
    """The take with these joints, none of them below another, at world poses of shapes (frames, joints, 3 and 4)."""
    take.require_editable(joints)
    local_rotations, translations = take.rotations.copy(), take.translations.copy()
    for column, joint in enumerate(joints):
        position, rotation, parent = positions[:, column], rotations[:, column], take.skeleton.parents[joint]
        if parent >= 0:
            origin, axes = (values[:, 0] for values in take.world([parent]))
            undo = quaternions.inverse(axes)
            position, rotation = quaternions.rotate(undo, position - origin), quaternions.multiply(undo, rotation)
        translations[:, joint], local_rotations[:, joint] = position, quaternions.continuous(rotation)
    return replace(take, rotations=local_rotations, translations=translations)


def placed_alone(take: Take, joint: int, positions: Floats, rotations: Floats) -> Take:
    """The take with one joint at world poses of shapes (frames, 3 and 4), and every other where it was."""
    children = take.skeleton.children[joint]
    return placed(placed(take, [joint], positions[:, None], rotations[:, None]), children, *take.world(children))


def laps_of(take: Take, loop: Loop, carriers: Sequence[int], frames: Ints) -> Take:
    """Any frames of a loop, counted from its start and on through further laps, each going on from the last."""
    laps, rows = np.divmod(frames, loop.period)
    return moved_by_laps(take.pick(loop.start + rows), loop, carriers, laps)


def moved_by_laps(take: Take, loop: Loop, carriers: Sequence[int], laps: Floats | Ints) -> Take:
    """The take with each frame as far along the loop's way as (frames,) laps, whole or not, would take it."""
    take = yawed(take, carriers, laps * loop.lap.yaw, loop.lap.centre)
    return shifted(take, carriers, laps[:, None] * loop.lap.travel)


def with_leading_frames(source: Motion, made: Take) -> Take:
    """New motion, after the T-pose that the source's take opens with, if it does."""
    if not source.first_frame:
        return made
    lead = source.take.pick(slice(source.first_frame))
    return replace(
        made,
        rotations=np.concatenate([lead.rotations, made.rotations]),
        translations=np.concatenate([lead.translations, made.translations]),
        curves={name: np.concatenate([lead.curves[name], curve]) for name, curve in made.curves.items()},
    )


def with_others_from(motion: Motion, made: Take, frames: Ints) -> Take:
    """A take made from the motion's, with the other characters as they were in these frames of that."""
    source, others = motion.take.pick(np.minimum(frames, motion.take.frames - 1)), sorted(motion.carriers.others)
    rotations, translations = made.rotations.copy(), made.translations.copy()
    rotations[:, others], translations[:, others] = source.rotations[:, others], source.translations[:, others]
    made = replace(made, rotations=rotations, translations=translations)
    if motion.carriers.shared.isdisjoint(moving_joints(motion.take.rotations, motion.take.translations)):
        return made
    tops = [node for node in others if made.skeleton.parents[node] in motion.carriers.shared]
    return placed(made, tops, *source.world(tops))
