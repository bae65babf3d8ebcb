"""Toes bend where they would go through the floor, as they do on a longer foot or under a source with stiff toes."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from takeforge_maya.analysis.tracks import ANKLE, BALL, TOE, LegMotion, LegTrack
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, Ints, cross, dot

_MOST_BEND = np.radians(70.0)
_SLACK = 1e-3  # leg lengths under the floor, which no skin shows


def with_toes_bent(motion: LegMotion, floor: float) -> LegMotion:
    """The legs, and their take, with no toe's tip under a floor at this height."""
    take, timeline = motion.take, motion.timeline
    rotations, tracks = take.rotations.copy(), list(motion.tracks)
    for index, track in enumerate(motion.tracks):
        toe, sole = track.leg.toe, track.leg.sole
        # Under a ball that has sunk too, the toes only come level.
        ground = np.minimum(track.points[BALL, :, 1] - sole.ball_height_cm, floor) - _SLACK * track.leg.length_cm
        depths = ground - track.points[TOE, :, 1]
        frames = np.flatnonzero(depths > 0)
        if toe is None or toe in take.skeleton.fixed or not len(frames):
            continue
        bends = _bends(track, frames, depths[frames])
        ends, points = track.end_rotations.copy(), track.points.copy()
        ends[frames] = quaternions.multiply(ends[frames], bends)
        points[TOE, frames] = points[BALL, frames] + quaternions.rotate(ends[frames], sole.toe)
        tracks[index] = replace(track, points=points, end_rotations=ends)
        own = (timeline.own.start <= frames) & (frames < timeline.own.stop)
        rows = frames[own] - timeline.own.start + timeline.first_frame
        rotations[rows, toe] = quaternions.multiply(rotations[rows, toe], bends[own])
    return replace(motion, take=replace(take, rotations=rotations), tracks=tuple(tracks))


def _bends(track: LegTrack, frames: Ints, depths: Floats) -> Floats:
    """The turns about the foot's side axis, in the toe's own frame, that lift the tip by its depth."""
    sole = track.leg.sole
    axes = quaternions.rotate(track.rotations[ANKLE, frames], cross(sole.forward, sole.up))
    toes = track.points[TOE, frames] - track.points[BALL, frames]
    # A turn by t puts the tip at a height of (a cos t + b sin t) over the centre of its circle.
    a, b = toes[:, 1] - dot(toes, axes) * axes[:, 1], cross(axes, toes)[:, 1]
    wanted = (a + depths) / np.maximum(np.hypot(a, b), 1e-12)
    angles = (np.arctan2(b, a) % (2 * np.pi) - np.arccos(wanted.clip(-1, 1))).clip(0, _MOST_BEND)
    return quaternions.about(quaternions.rotate(quaternions.inverse(track.end_rotations[frames]), axes), angles)
