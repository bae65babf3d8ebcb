"""When a character is in the air, which takes more than having no foot planted."""

from __future__ import annotations

import math

import numpy as np

from takeforge_maya.contacts.support import GRAVITY_CM_S2, SKIMMING_LEGS, lowest_soles, natural_s
from takeforge_maya.maths import kinematics
from takeforge_maya.maths.arrays import Bools, Floats
from takeforge_maya.maths.runs import Runs
from takeforge_maya.motion.motion import Motion

_HOP = 0.85  # natural times: a flight this short needs little proof, and may run off the take's end
_RUNNING_FROUDE = 0.3  # speed^2 / (g x leg length): 1.6 m/s for a person, under the slowest jog
_LEAST_LIFT = 0.02  # of the lowest sole in a slower hop, in leg lengths
_AROUND_A_GAP = 0.15  # natural times, over which the root's acceleration is fitted
_CLEAR_PUSH = 0.1  # upwards, in g
_NEAR_GROUND = 0.15  # in leg lengths: a hand or a back this low may be bearing the weight
_LEAST_ARC = 0.02  # the mean height of a jump over the line from take-off to landing
_TAKE_OFF = 0.2  # of a flight: the longest that the feet are that low at either end


def find_flights(motion: Motion, off_feet: Bools, speed: Floats, longest_s: float, detected: bool) -> Bools:
    """Of the frames with no foot down, those in which nothing else can be holding the body up.

    If the contacts were `detected`, and not given, a gap between them must also look like a flight. For a short one,
    a runner's `speed` over the ground is enough, or else a lift of the feet: a spin or a shuffle has neither.
    """
    soles, leg_cm = lowest_soles(motion.tracks), motion.character.size_cm
    near = _NEAR_GROUND * leg_cm
    body = _lowest_of_body(motion, soles + near, ~off_feet)
    flight, hop = np.zeros_like(off_feet), _HOP * natural_s(motion.tracks) * motion.fps
    for start, stop in Runs.of(off_feet):
        edges = [frame for frame in (start - 1, stop) if 0 <= frame < len(flight)]
        ground = soles[edges].min(initial=np.inf)
        longest = longest_s * motion.fps if len(edges) == 2 else hop
        if stop - start > longest or body[start:stop].min() <= ground + near:
            continue
        if detected and stop - start > hop:
            flight[start:stop] = _looks_airborne(
                (soles[start:stop] - ground) / leg_cm, motion.tracks.root[start:stop, 1] / leg_cm
            )
        elif not detected:
            flight[start:stop] = True
        elif (
            is_running(motion, speed[start:stop]) or soles[start:stop].max() - soles[edges].max() > _LEAST_LIFT * leg_cm
        ):
            flight[start:stop] = not _is_pushed_up(motion, start, stop)
    return flight


def is_running(motion: Motion, speed: Floats) -> bool:
    return bool(speed.mean() ** 2 > _RUNNING_FROUDE * GRAVITY_CM_S2 * motion.character.size_cm)


def _is_pushed_up(motion: Motion, start: int, stop: int) -> bool:
    """Whether the root is in a dip there, as a brisk walker's is between plants that were found too short."""
    margin = math.ceil(_AROUND_A_GAP * natural_s(motion.tracks) * motion.fps)
    heights = motion.tracks.root[max(start - margin, 0) : stop + margin, 1]
    if len(heights) < 3:
        return False
    return bool(2 * np.polyfit(np.arange(len(heights)) / motion.fps, heights, 2)[0] > _CLEAR_PUSH * GRAVITY_CM_S2)


def _lowest_of_body(motion: Motion, low: Floats, on_feet: Bools) -> Floats:
    """The lowest joint but for the legs, and for any that is `low` even on foot, as a tail or a marker is."""
    take, character = motion.take, motion.character
    poses = motion.timeline.lay_out_poses(take.skeleton.parents, take.rotations, take.translations)
    legs = {joint for leg in character.legs for joint in (leg.hip, *take.skeleton.descendants(leg.hip))}
    body = [character.root, *(set(take.skeleton.descendants(character.root)) - legs)]
    heights = kinematics.forward(take.skeleton.parents, *poses, body)[0][..., 1]
    return heights[:, np.median((heights - low[:, None])[on_feet], axis=0) > 0].min(axis=1, initial=np.inf)


def _looks_airborne(clearance: Floats, root: Floats) -> Bools:
    """A foot that skids or spins makes no plant, but stays low; and a body that hangs by its hands makes no arc."""
    clear = clearance > SKIMMING_LEGS
    for start, stop in Runs.of(~clear):
        clear[start:stop] = (start == 0 or stop == len(clear)) and stop - start < _TAKE_OFF * len(clear)
    for start, stop in Runs.of(clear):
        clear[start:stop] = root[start:stop].mean() - (root[start] + root[stop - 1]) / 2 > _LEAST_ARC
    return clear
