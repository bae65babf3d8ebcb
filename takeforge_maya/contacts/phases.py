"""Which part of each foot stands still, frame by frame. Heights are in leg lengths, speeds in those a second."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from takeforge_maya.contacts.features import FootMotion
from takeforge_maya.contacts.stillness import Stillness, judge_stillness
from takeforge_maya.contacts.support import bearing_weight
from takeforge_maya.contacts.tracks import Tracks
from takeforge_maya.contacts.treadmill import find_treadmill, typical_velocity
from takeforge_maya.maths.arrays import Bools, Floats, Ints, length
from takeforge_maya.maths.core import kernels
from takeforge_maya.maths.filters import lower_envelope, running_max, widened
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.character import BALL
from takeforge_maya.model.contact import Phase, held_phases, is_on_ball

_UNSURE_S = 0.1  # how far a plant reaches from a moment at which the foot is surely still
_BALL_AT_REST = 0.5  # of the limit for standing still: a faster ball is the pivot only if heel and tip are faster yet
_PLANT_DEPTH = 0.06  # how far a foot can rise within one plant,
_PLANT_SLOPE = 0.05  # besides drifting at this speed
_LONGEST_GAP_S = 0.05
_LONGEST_SPIKE_S = 0.09  # no foot steps away and comes back so soon
_CUT = 0.15  # a foot that moves this far between two planted frames was put there by an edit
_SHORTEST_PLANT_S = 0.04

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


def find_phases(tracks: Tracks, in_place: bool | None, given: Mapping[str, Bools]) -> tuple[list[Ints], Floats | None]:
    """Each leg's `Phase` in each row, and the (rows, 3) velocity in cm/s of the treadmill, if there is one.

    `given` holds, for some legs, the rows in which they are known to be down.
    """
    if tracks.timeline.rows < 2:
        return [np.zeros(tracks.timeline.rows, np.uint8) for _ in tracks], None
    feet = FootMotion.of(tracks)
    treadmill = find_treadmill(feet, in_place)
    if treadmill is not None:
        feet = feet.over(treadmill)
    found = []
    for leg, (track, foot) in enumerate(zip(tracks, judge_stillness(tracks, feet), strict=True)):
        if (known := given.get(track.limb.name)) is not None:
            held = _phases(foot, _without_skims(foot, known[1:] & known[:-1]))
            found.append(np.maximum(_on_frames(held), known * np.uint8(Phase.SKIM)))
            continue
        stills = Runs.of(_still_steps(foot))
        lasting = stills.lengths >= min(_SHORTEST_PLANT_S * feet.fps, stills.size)
        plants = lasting & bearing_weight(tracks, feet, leg, stills)
        down = stills.spread(plants & stills.max(foot.sure))
        steps = np.maximum(_phases(foot, down), _skims(foot, down) * np.uint8(Phase.SKIM))
        found.append(_on_frames(_parted_at_cuts(foot, steps)))
    return found, None if treadmill is None else _refined(treadmill, feet, found) * tracks.character.size_cm


def _still_steps(foot: Stillness) -> Bools:
    slip, sole = foot.least_slip, foot.sole
    still = (slip < 1) & widened(foot.sure, max(1, round(_UNSURE_S * foot.fps)))
    # A foot that is lifted slowly stays still all the way up. The steep slope between runs keeps them apart.
    still &= sole < lower_envelope(sole, np.where(still, _PLANT_SLOPE / foot.fps, 1.0)) + _PLANT_DEPTH * foot.roughness
    gaps = Runs.of(~still)
    inner = (gaps.starts > 0) & (gaps.stops < gaps.size)
    wobble = (gaps.lengths <= _LONGEST_GAP_S * foot.fps) & (gaps.max(slip) < 2)
    return still | gaps.spread(inner & (wobble | _are_spikes(foot, gaps)))


def _are_spikes(foot: Stillness, gaps: Runs) -> Bools:
    brief = gaps.lengths <= _LONGEST_SPIKE_S * foot.fps
    if not brief.any():
        return brief
    comes_back = length(gaps.sum(foot.ball_velocity)) < gaps.sum(foot.limit)
    return brief & comes_back & (gaps.max(foot.least_slip) >= 1)


def _parted_at_cuts(foot: Stillness, steps: Ints) -> Ints:
    """A gap of one step leaves no frame free, so a cut would be held like any slip. It gets a second step."""
    lone = np.flatnonzero((steps[1:-1] == 0) & (steps[:-2] > 0) & (steps[2:] > 0)) + 1
    steps[lone[length(foot.ball_velocity[lone]) > _CUT * foot.fps] + 1] = 0
    return steps


def _phases(foot: Stillness, down: Bools) -> Ints:
    """Per step. The ball is given the benefit of the doubt, since skeletons show where it is."""
    heel, ball, toe = foot.slips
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
    speed = foot.slips[BALL] * foot.limit
    return (sole < plant_height + _SKIM_HEIGHT) & (speed < _SKIM_SHARE * foot.body_speed)


def _without_skims(foot: Stillness, down: Bools) -> Bools:
    """Given windows, less the steps at their ends in which a foot that does come to rest has not yet."""
    still, reach = down & _still_steps(foot), int(_SKIM_S * foot.fps)
    return down & (still | ~widened(~down, reach) | ~widened(still, reach))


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
