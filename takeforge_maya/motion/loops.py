"""The one test for a loop, straight or turning."""

from __future__ import annotations

import math

import numpy as np

from takeforge_maya.anatomy.samples import world_at
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Floats, length
from takeforge_maya.model.character import Character
from takeforge_maya.model.loop import Lap, Loop
from takeforge_maya.model.take import Take
from takeforge_maya.motion.heading import headings

SHORTEST_LOOP_FRAMES = 6

_SEAM_TOLERANCE = 0.35  # of an ordinary step between frames
_STEP_TOLERANCE = 0.45  # and how much the step from the last frame to the first may differ from one
_SAME_POSE_LEGS = 1e-4
_LEAST_YAW = math.radians(15.0)  # a lap that yaws less was meant to go straight, unless its path bends as well
_FASTEST_JOINT_PER_S = 20.0  # radians: ends further apart than a frame of this need no closer look
_END_FRAMES = np.array([0, 1, -2, -1])


def find_loop(take: Take, character: Character, first_frame: int) -> Loop | None:
    """The loop, if the take's last frame repeats its first or leads smoothly into it, whichever way they face."""
    if take.frames - first_frame < SHORTEST_LOOP_FRAMES:
        return None
    positions, rotations = world_at(take, first_frame + _END_FRAMES % (take.frames - first_frame))
    roots = positions[:, character.root]
    body = positions[:, [character.root, *take.skeleton.descendants(character.root)]] - roots[:, None]
    if (lacks_key := _closing(body, character.size_cm)) is not None:
        return Loop(first_frame, take.frames - 1 + lacks_key, Lap(_over_a_lap(roots, lacks_key)))
    if _legs_end_apart(take, character, first_frame):
        return None
    attitudes = rotations[:, character.pelvis]
    yaws = quaternions.twist_angle(quaternions.multiply(attitudes, quaternions.inverse(attitudes[0])), UP)
    lacks_key = _closing(quaternions.rotate(quaternions.about(UP, -yaws)[:, None], body), character.size_cm)
    if lacks_key is None:
        return None
    yaw = float(_over_a_lap(headings(take, character.pelvis, first_frame)[_END_FRAMES], lacks_key))
    hips = positions[:, character.pelvis]
    leaving, arriving = quaternions.rotate(quaternions.about(UP, np.array(yaw)), hips[1] - hips[0]), hips[-1] - hips[-2]
    with_yaw, without = length((arriving - np.array([leaving, hips[1] - hips[0]])) * HORIZONTAL)
    if abs(math.remainder(yaw, math.tau)) < _LEAST_YAW and with_yaw >= without / 2:
        return None
    chord = hips[-1] - hips[0] + lacks_key * (leaving + arriving) / 2
    centre = hips[0] + (chord * HORIZONTAL + np.cross(UP, chord) / math.tan(yaw / 2)) / 2
    return Loop(first_frame, take.frames - 1 + lacks_key, Lap(chord * UP, yaw, centre))


def _closing(ends: Floats, size_cm: float) -> bool | None:
    """From the (4, joints, 3) poses at the ends: False if the last repeats the first, True if it leads into it."""
    first, second, last_but_one, last = ends
    leaving, arriving, rounding = second - first, last - last_but_one, _SAME_POSE_LEGS * size_cm
    step = (leaving + arriving) / 2
    # A foot that lands at the seam crosses it at the speed of one side or the other, not at their mean.
    distances = length(np.array([first - last - each for each in (step, leaving, arriving)]))
    gap, usual, out, back = length(np.array([first - last, step, leaving, arriving])).mean(axis=1)
    miss = distances.min(axis=0).mean()
    # In a quiet idle a whole step is within the rounding, and only its likeness to the others tells it from none.
    if gap < _SEAM_TOLERANCE * usual + rounding and miss >= _STEP_TOLERANCE * gap:
        return False
    return True if miss < _STEP_TOLERANCE * (out + back) / 2 + rounding else None


def _over_a_lap(ends: Floats, lacks_key: bool) -> Floats:
    """Without a closing key, a lap ends one step after the last frame: the mean of the steps on either side of that."""
    return ends[-1] - ends[0] + lacks_key * (ends[1] - ends[0] + ends[-1] - ends[-2]) / 2


def _legs_end_apart(take: Take, character: Character, first_frame: int) -> bool:
    joints = [joint for leg in character.legs for joint in leg.chain]
    gaps = quaternions.angle_between(take.rotations[first_frame, joints], take.rotations[-1, joints])
    return bool(gaps.max(initial=0.0) > _FASTEST_JOINT_PER_S / take.fps)
