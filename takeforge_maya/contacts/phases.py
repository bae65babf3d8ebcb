"""Which part of each foot stands still, frame by frame. Heights are in leg lengths, speeds in those a second."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from takeforge_maya.contacts.features import FootMotion
from takeforge_maya.contacts.parameters import FITTED, ContactModel
from takeforge_maya.contacts.plants import find_plants
from takeforge_maya.contacts.stillness import Stillness, judge_stillness, noise_of, speed_limits
from takeforge_maya.contacts.support import find_glides
from takeforge_maya.contacts.tracks import Tracks
from takeforge_maya.contacts.treadmill import find_treadmill, typical_velocity
from takeforge_maya.maths.arrays import Bools, Floats, Ints, length
from takeforge_maya.maths.core import kernels
from takeforge_maya.maths.filters import running_max, widened
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.character import BALL
from takeforge_maya.model.contact import Phase, held_phases, is_on_ball

_BALL_AT_REST = 0.5  # of the limit for standing still: a faster ball is the pivot only if heel and tip are faster yet
_CUT = 0.15  # a foot that moves this far between two planted frames was put there by an edit

# A foot is flat while it swings under this many radians a second, plus some for each unit of the body's speed.
_FLAT = 0.75
_FLAT_SHARE = 0.15
_SHORTEST_FLAT_S = 0.05
_SLOW_TURN = np.radians(12.0)  # unless, for all its slowness, it turns this far
_SLOW_TURN_S = 0.4  # within this long on either side
_NOT_TURNING = 0.3

# A foot lands before it has stopped, and leaves after it has started.
_SKIM_S = 0.035
_SKIM_HEIGHT = 0.035
_SKIM_SHARE = 0.75  # of the body's speed

_HEEL, _BALL, _TOE = np.array([Phase.HEEL, Phase.BALL, Phase.TOE], dtype=np.uint8)


class Phases(NamedTuple):
    of_legs: list[Ints]  # each (rows,)
    confidences: list[Floats]  # each (rows - 1,)
    glides: list[Bools]  # each (rows - 1,): in a plant that slides on purpose
    treadmill: Floats | None  # (rows, 3) in cm/s
    never_still: bool = False  # the feet are too noisy for their speed to tell a plant from a swing


def find_phases(
    tracks: Tracks, in_place: bool | None, given: Mapping[str, Bools], model: ContactModel = FITTED
) -> Phases:
    """Each leg's `Phase` in each row. `given` holds, for some legs, the rows in which they are known to be down."""
    if tracks.timeline.rows < 2:
        return Phases(
            [np.zeros(tracks.timeline.rows, np.uint8)] * len(tracks),
            [np.zeros(0)] * len(tracks),
            [np.zeros(0, bool)] * len(tracks),
            None,
        )
    feet = FootMotion.of(tracks)
    treadmill = find_treadmill(feet, in_place)
    if treadmill is not None:
        feet = feet.over(treadmill)
    stillness, found, confidences, glides = judge_stillness(tracks, feet), [], [], []
    body_speed, noise = stillness[0].body_speed, noise_of(stillness, feet.floor)
    limits = speed_limits(body_speed, noise, model)
    # Noise must not decide which part of a foot is the stillest, so the ball is allowed all of it.
    pivot_limit = np.maximum(limits[0], model.per_noise * noise / _BALL_AT_REST)
    for leg, (track, foot) in enumerate(zip(tracks, stillness, strict=True)):
        down, confidence = find_plants(tracks, feet, leg, foot, limits, model)
        slips = foot.slips(pivot_limit, model)
        if (known := given.get(track.limb.name)) is not None:
            held = _phases(foot, slips, _without_skims(foot, down, known[1:] & known[:-1]))
            found.append(np.maximum(_on_frames(held), known * np.uint8(Phase.SKIM)))
        else:
            steps = np.maximum(_phases(foot, slips, down), _skims(foot, down) * np.uint8(Phase.SKIM))
            found.append(_on_frames(_parted_at_cuts(foot, steps)))
        plants = Runs.of(down)
        confidences.append(confidence)
        glides.append(plants.spread(find_glides(feet, leg, plants, body_speed) & (treadmill is None)))
    velocity = None if treadmill is None else _refined(treadmill, feet, found) * tracks.character.size_cm
    return Phases(found, confidences, glides, velocity, bool(limits[1].max() < model.per_noise * noise))


def _parted_at_cuts(foot: Stillness, steps: Ints) -> Ints:
    """A gap of one step leaves no frame free, so a cut would be held like any slip. It gets a second step."""
    lone = np.flatnonzero((steps[1:-1] == 0) & (steps[:-2] > 0) & (steps[2:] > 0)) + 1
    steps[lone[length(foot.ball_velocity[lone]) > _CUT * foot.fps] + 1] = 0
    return steps


def _phases(foot: Stillness, slips: Floats, down: Bools) -> Ints:
    """Per step. The ball is given the benefit of the doubt, since skeletons show where it is."""
    heel, ball, toe = slips
    on_ball = ball < np.maximum(_BALL_AT_REST, np.minimum(heel, toe))
    phases = np.where(on_ball, _BALL, np.where(heel <= toe, _HEEL, _TOE))
    phases[_flat_steps(foot, down & on_ball)] = Phase.FLAT
    return phases * down


def _flat_steps(foot: Stillness, on_ball: Bools) -> Bools:
    flat = on_ball & (foot.spin < _FLAT + _FLAT_SHARE * foot.body_speed)
    moving, reach = (foot.spin > _NOT_TURNING).view(np.uint8), round(_SLOW_TURN_S * foot.fps)
    edges = Runs.of(flat).edges
    kernels.clear_slow_turns(edges, moving, foot.rotations, reach, np.cos(_SLOW_TURN / 2), flat.view(np.uint8))
    flats = Runs.of(flat)
    return flats.spread(flats.lengths >= _SHORTEST_FLAT_S * foot.fps)


def _skims(foot: Stillness, down: Bools) -> Bools:
    """The steps just outside a plant in which the foot is at its height already, or still."""
    sole, reach = foot.heights.min(axis=0), int(_SKIM_S * foot.fps)
    plant_height = running_max(np.where(down, sole, -np.inf), reach)
    return (sole < plant_height + _SKIM_HEIGHT) & (foot.speeds[BALL] < _SKIM_SHARE * foot.body_speed)


def _without_skims(foot: Stillness, found: Bools, down: Bools) -> Bools:
    """Given windows, less the steps at their ends in which a foot that does come to rest has not yet."""
    still, reach = down & found, int(_SKIM_S * foot.fps)
    return down & (still | ~widened(~down, reach) | ~widened(still, 2 * reach))


def _on_frames(steps: Ints) -> Ints:
    """Each frame takes the firmer pivot of the steps on its two sides."""
    frames = np.append(steps, np.uint8(0))
    np.maximum(frames[1:], steps, out=frames[1:])
    return frames


def _refined(treadmill: Floats, feet: FootMotion, phases: list[Ints]) -> Floats:
    """The treadmill per frame. A steady one is put right by the planted balls, now that they are known."""
    planted = [feet.velocities[leg, BALL][is_on_ball(held_phases(of))] for leg, of in enumerate(phases)]
    if sum(map(len, planted)) and (treadmill == treadmill[0]).all():
        return np.tile(typical_velocity(np.concatenate(planted) + treadmill[0]), (len(treadmill) + 1, 1))
    return np.vstack([treadmill, treadmill[-1]])
