"""Keeping feet out of the floor, into which a longer foot, stiff toes or a noisy source would take them."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from takeforge_maya.contacts.tracks import ANKLE, BALL, HIP, TOE, LegMotion, LimbTrack
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Bools, Floats, Ints, cross, floats, length
from takeforge_maya.maths.core import kernels
from takeforge_maya.maths.filters import lower_envelope
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.contact import Footing, Phase
from takeforge_maya.model.take import Take
from takeforge_maya.posing.two_bone import Knee, LocalTurns, pose_leg

_SLACK = 1e-3  # leg lengths under the floor, which no skin shows
_SOLE_GIVES = 0.005  # leg lengths,
_HELD_SOLE_GIVES = 0.012  # and this much more in a plant, which lifting would spoil
_KNEE_SPEED = np.radians(120.0)  # a second, at which a lift comes and goes
_MEANT_DIP = 0.25  # a foot that goes deeper, and deeper than it is long, has left the floor, as over a ledge


def clear_of_floor(motion: LegMotion, footing: Footing, floor: float, most_cm: float = math.inf) -> LegMotion:
    """The legs, and their take, with soles and then toes out of a floor at this height."""
    held = np.array([motion.timeline.lay_out(footing.pivots(leg.name)) > Phase.HEEL for leg in motion.rig.legs])
    return with_toes_bent(with_feet_lifted(motion, held, floor, most_cm), floor)


def with_feet_lifted(motion: LegMotion, held: Bools, floor: float, most_cm: float = math.inf) -> LegMotion:
    """The legs, and their take, with each knee bent where its sole would go through a floor at this height.

    `held` is (legs, frames of the timeline). A held foot swings off from as deep as it stood.
    """
    turns: dict[int, Floats] = {}
    for track, stands in zip(motion.tracks, held, strict=True):
        depths = floor - _SOLE_GIVES * track.leg.length_cm - track.sole_heights
        if (depths[stands] > 0).any():
            allowed = depths[stands].clip(0, _HELD_SOLE_GIVES * track.leg.length_cm)
            depths -= np.interp(np.arange(len(depths)), np.flatnonzero(stands), allowed)
        dips = Runs.of(depths > 0)
        deepest = max(_MEANT_DIP * track.leg.length_cm, float(length(track.leg.sole.ball)))
        lifts = np.minimum(depths, most_cm) * dips.spread(dips.max(depths) < deepest)
        if lifts.any():
            turns |= _lifting_turns(track, lifts, stands, _KNEE_SPEED / motion.fps)
    return motion.of(_turned(motion, turns)) if turns else motion


def _lifting_turns(track: LimbTrack, lifts: Floats, stands: Bools, bend_step: float) -> LocalTurns:
    """The knee's bend for each lift is eased in and out through the swing, so that a brief dip makes no pop."""
    bends, dipping = np.zeros(len(lifts)), np.flatnonzero(lifts)
    sunk = _in_frames(track, dipping)
    knee = Knee.of(sunk)
    bends[dipping] = knee.on_its_own_side(knee.angle_for(length(_aims(sunk, lifts[dipping])))) - knee.angle
    eased = lower_envelope(np.where(stands, 0.0, -lower_envelope(-bends, bend_step)), bend_step)
    bends = np.where(eased > 0, np.maximum(bends, eased), bends)
    frames = np.flatnonzero(bends)
    sunk, turns = _in_frames(track, frames), {}
    for joint, turn in pose_leg(
        sunk, bends[frames], _aims(sunk, lifts[frames]), quaternions.identity(len(frames))
    ).items():
        turns[joint] = quaternions.identity(len(lifts))
        turns[joint][frames] = turn
    return turns


def _aims(track: LimbTrack, lifts: Floats) -> Floats:
    return track.positions[ANKLE] - track.positions[HIP] + np.outer(lifts, UP)


def with_toes_bent(motion: LegMotion, floor: float) -> LegMotion:
    """The legs, and their take, with no toe's tip under a floor at this height."""
    turns: dict[int, Floats] = {}
    tracks = list(motion.tracks)
    for index, track in enumerate(motion.tracks):
        toe, sole = track.leg.toe, track.leg.sole
        # Under a ball that has sunk too, the toes only come level.
        ground = np.minimum(track.points[BALL, :, 1] - sole.ball_height_cm, floor) - _SLACK * track.leg.length_cm
        depths = ground - track.points[TOE, :, 1]
        if toe is None or toe in motion.take.skeleton.fixed or depths.max() <= 0:
            continue
        ends, points, bends = track.end_rotations.copy(), track.points.copy(), np.empty((len(depths), 4))
        side = cross(sole.forward, sole.up)
        kernels.bend_toes(depths, floats(track.rotations[ANKLE]), side, points[BALL], points[TOE], ends, bends)
        tracks[index] = replace(track, points=points, end_rotations=ends)
        turns[toe] = bends
    return replace(motion, take=_turned(motion, turns), tracks=tuple(tracks)) if turns else motion


def _in_frames(track: LimbTrack, frames: Ints) -> LimbTrack:
    positions, rotations, points = (
        each.take(frames, axis=1) for each in (track.positions, track.rotations, track.points)
    )
    return LimbTrack(track.leg, positions, rotations, points, track.end_rotations[frames])


def _turned(motion: LegMotion, turns: dict[int, Floats]) -> Take:
    """The take with turns, in each joint's own frame, for each frame of the timeline."""
    timeline = motion.timeline
    return motion.take.turned({joint: turn[timeline.own] for joint, turn in turns.items()}, timeline.first_frame)
