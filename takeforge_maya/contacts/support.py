"""Telling a foot that bears weight from one that is only still: raised, in flight, hanging, or lying."""

from __future__ import annotations

import math

import numpy as np

from takeforge_maya.contacts.features import FootMotion
from takeforge_maya.contacts.tracks import ANKLE, HIP, KNEE, LimbTrack, Tracks
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, Bools, Floats, dot, unit
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.character import BALL

GRAVITY_CM_S2 = 981.0
SKIMMING_LEGS = 0.05  # a sole this low may be bearing weight

_LEAST_PUSH = 0.1  # the upward speed that a real landing gives back, in g x natural times

# Heights are in leg lengths.
_RAISED = 0.08
_ALOFT = 0.2
_DANGLING = 0.15
LOWEST_UPRIGHT_HIP = 0.6
_LOWEST_STANDING_HIP = 0.2  # over the sole
_LOWEST_SITTING_HIP = -0.1
LEVEL_SOLE = np.cos(np.radians(35.0))
_FALLING = 0.5  # of gravity
_SHORTEST_HIGH_PLANT_S = 0.15
_RUNNING = 2.0  # leg lengths a second
_SLOWEST_GLIDE = 0.7
_SHORTEST_GLIDE_S = 0.15  # a foot that lands in the usual way has stopped long before
_LEVEL_SAMPLES = np.linspace(0.0, 1.0, 9)


def bearing_weight(tracks: Tracks, feet: FootMotion, leg: int, stills: Runs) -> Bools:
    """For each run of steps in which the leg's foot is still, whether it stands on something."""
    track, sole = tracks[leg], feet.soles[leg]
    level = _is_ever_level(track, stills)
    hip_height = stills.max((track.positions[HIP, :, 1] - track.sole_heights)[1:]) / tracks.character.size_cm
    lying = hip_height < np.where(level, _LOWEST_SITTING_HIP, _LOWEST_STANDING_HIP)
    # A foot that stays wholly above its own knee bears nothing, as in a crawl with the feet raised.
    over_the_knee = (track.points[..., 1].min(axis=0) - track.positions[KNEE, :, 1])[1:] / tracks.character.size_cm
    lying |= stills.min(over_the_knee) > SKIMMING_LEGS
    hanging = ~level & (stills.min(sole) > _ALOFT + max(0.0, feet.lowest.min() if level.any() else 0.0))
    if not level.any():  # then only the world's floor, or a height that it keeps, shows that it stands on something
        low, high = stills.min(sole), stills.max(sole)
        bobs = (high - low > SKIMMING_LEGS) & (hip_height > LOWEST_UPRIGHT_HIP)
        hanging |= (low > _DANGLING) | (bobs & (abs(low + high) / 2 > SKIMMING_LEGS))
    return ~(
        lying | hanging | _is_in_flight(tracks, feet, sole, stills) | _is_held_up(tracks, feet, leg, stills, level)
    )


def find_glides(feet: FootMotion, leg: int, plants: Runs, body_speed: Floats) -> Bools:
    """For each run of steps in which a foot is down, whether it comes in at a run and skids a long way to a stop.

    A wrong root path makes feet slide too, but from the start of a plant to its end.
    """
    glides = (body_speed[plants.starts] > _RUNNING) & (plants.lengths > _SHORTEST_GLIDE_S * feet.fps)
    if glides.any():
        ahead = dot(feet.velocities[leg, BALL], unit(feet.root_velocity * HORIZONTAL))
        gliding = Runs.of(ahead > _SLOWEST_GLIDE)
        left = gliding.spread(gliding.stops)[plants.starts] - plants.starts
        glides &= (left > _SHORTEST_GLIDE_S * feet.fps) & (plants.min(ahead) < _SLOWEST_GLIDE / 4)
    return glides


def natural_s(tracks: Tracks) -> float:
    """The time scale that gravity gives a character of this size: 0.3 s for a person."""
    return math.sqrt(tracks.character.size_cm / GRAVITY_CM_S2)


def find_hovers(tracks: Tracks, down: Bools) -> Bools:
    """Of the frames with a foot down, those in which the feet only hang still at the top of a floaty jump.

    A landing on something raised would slow the body's fall, and push it off again. A hover does neither.
    """
    soles, hovering, supports = lowest_soles(tracks), np.zeros_like(down), list(Runs.of(down))
    for (_, left), (start, stop), (landed, _) in zip(supports, supports[1:], supports[2:], strict=False):
        if soles[start:stop].min() - max(soles[left - 1], soles[landed]) > SKIMMING_LEGS * tracks.character.size_cm:
            rises = np.diff(tracks.root[start - 1 : stop + 1, 1]) * tracks.fps
            push = (rises - np.minimum.accumulate(rises)).max()
            hovering[start:stop] = push < _LEAST_PUSH * GRAVITY_CM_S2 * natural_s(tracks)
    return hovering


def lowest_soles(tracks: Tracks) -> Floats:
    return np.min([track.sole_heights for track in tracks], axis=0)


def _is_ever_level(track: LimbTrack, stills: Runs) -> Bools:
    frames = (stills.starts[:, None] + _LEVEL_SAMPLES * stills.lengths[:, None]).astype(int)
    return (
        quaternions.rotate(track.rotations[ANKLE].take(frames, axis=0), track.limb.sole.up)[..., 1].max(axis=1)
        > LEVEL_SOLE
    )


def _is_in_flight(tracks: Tracks, feet: FootMotion, sole: Floats, stills: Runs) -> Bools:
    """At the top of a jump everything is slow for a moment."""
    seconds, rise = stills.lengths / feet.fps, feet.root_velocity[:, 1] * tracks.character.size_cm
    falling = rise[stills.starts] - rise[stills.stops - 1] > _FALLING * GRAVITY_CM_S2 * seconds
    height = stills.min(sole - feet.floor)
    return (falling & (height > _RAISED / 2)) | ((seconds < _SHORTEST_HIGH_PLANT_S) & (height > _RAISED))


def _is_held_up(tracks: Tracks, feet: FootMotion, leg: int, stills: Runs, level: Bools) -> Bools:
    """A foot on a stair is the lower of its pair at some point; one that is held up never is."""
    pair = [index for index, other in enumerate(tracks.character.legs) if other.pair == tracks.character.legs[leg].pair]
    above = stills.min(feet.soles[leg] - feet.soles[pair].min(axis=0)) > _RAISED
    # A climb can begin or end with a plant whose turn to be the lower one lies outside the take.
    cut_short = (stills.starts == 0) | (stills.stops == stills.size)
    climbs = abs(feet.lowest[-1] - feet.lowest[0]) > _ALOFT
    return above & ~(cut_short & level & climbs)
