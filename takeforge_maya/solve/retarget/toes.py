"""Toes bend where they would go through the floor, as they do on a longer foot or under a source with stiff toes."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from takeforge_maya.analysis.tracks import ANKLE, BALL, TOE, LegMotion, LegTrack
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, Ints, cross, dot
from takeforge_maya.model.take import Take

_MOST_BEND = np.radians(70.0)
_SLACK = 1e-3  # leg lengths under the floor, which no skin shows


def with_toes_bent(motion: LegMotion) -> Take:
    """The take with no toe's tip under the floor."""
    take, rotations = motion.take, motion.take.rotations.copy()
    for track in motion.tracks:
        toe = track.leg.toe
        frames = np.flatnonzero(_depths(track)[motion.timeline.own] > 0)
        if toe is not None and toe not in take.skeleton.fixed and len(frames):
            rows = frames + motion.timeline.first_frame
            bends = _bends(track, frames + motion.timeline.own.start)
            rotations[rows, toe] = quaternions.multiply(rotations[rows, toe], bends)
    return replace(take, rotations=rotations)


def _depths(track: LegTrack) -> Floats:
    """How far the tip is under the floor; or under the ball's sole, where that has sunk too."""
    ground = np.minimum(track.points[BALL, :, 1] - track.leg.sole.ball_height_cm, 0.0)
    return ground - _SLACK * track.leg.length_cm - track.points[TOE, :, 1]


def _bends(track: LegTrack, frames: Ints) -> Floats:
    """The turns about the foot's side axis, in the toe's own frame, that lift the tip by its depth."""
    sole = track.leg.sole
    axes = quaternions.rotate(track.rotations[ANKLE, frames], cross(sole.forward, sole.up))
    toes = track.points[TOE, frames] - track.points[BALL, frames]
    # A turn by t puts the tip at a height of (a cos t + b sin t) over the centre of its circle.
    a, b = toes[:, 1] - dot(toes, axes) * axes[:, 1], cross(axes, toes)[:, 1]
    wanted = (a + _depths(track)[frames]) / np.maximum(np.hypot(a, b), 1e-12)
    angles = (np.arctan2(b, a) % (2 * np.pi) - np.arccos(wanted.clip(-1, 1))).clip(0, _MOST_BEND)
    return quaternions.about(quaternions.rotate(quaternions.inverse(track.end_rotations[frames]), axes), angles)
