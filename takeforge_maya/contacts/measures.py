"""The one measure of slide, and the speed that a take depicts.

A healthy foot rolls, and soft tissue and shoes give, so even the point that bears the weight moves as it lands and
lifts. What tells slide from that is whether some part of the foot is at rest. So a foot's slide in one step is the
level speed of its stillest point over the ground, and a contact's slide is the median of that.
"""

from __future__ import annotations

import math

import numpy as np

from takeforge_maya.contacts.tracks import LimbTrack, SupportTrack, Tracks
from takeforge_maya.maths.arrays import HORIZONTAL, Floats, Ints, dot, floats, length
from takeforge_maya.maths.core import kernels
from takeforge_maya.maths.filters import gaussian
from takeforge_maya.model.character import BALL, HEEL, TOE
from takeforge_maya.model.contact import Contact
from takeforge_maya.model.timeline import Timeline

_POINT_OF_PHASE = np.array([-1, -1, HEEL, TOE, BALL, BALL], dtype=np.int8)
_NOISE_S = 0.012  # velocities are blurred over this, so that marker noise at high rates does not count as slide
_STRIDE_S = 1.0  # travel is summed over chords this long, so that sway does not count and a curve does
_STANDING_LEGS_PER_S = 0.02  # under which travel has no direction


def slide_velocities(track: LimbTrack | SupportTrack, steps: Floats, fps: float) -> Floats:
    """(rows - 1, 3) in cm/s: the level velocity of the limb's stillest point, over a ground that makes these steps."""
    slowest, least = np.empty(steps.shape), np.full(len(steps), np.inf)
    for path in track.points:
        velocities = gaussian((path[1:] - path[:-1] - steps) * (HORIZONTAL * fps), _NOISE_S * fps)
        squares = dot(velocities, velocities)
        np.copyto(slowest, velocities, where=(squares < least)[:, None])
        np.minimum(least, squares, out=least)
    return slowest


def steps_within(contact: Contact, timeline: Timeline) -> slice:
    """The steps between the rows of a contact."""
    return timeline.rows_of(contact.start, contact.stop - 1)


def contact_slide(velocities: Floats) -> float:
    """In cm/s, from the `slide_velocities` within one contact.

    A foot lands and lifts between frames, so the first and last steps are partly flight. Of two, the stiller counts.
    """
    speeds = length(velocities)
    return float(np.median(speeds[1:-1]) if len(speeds) > 2 else min(speeds, default=0.0))


def pivot_slips(points: Floats, held: Ints, steps: Floats) -> Floats:
    """(rows - 1, 3): how far the point that bears the weight moves over the ground by the next row."""
    slips = np.empty((points.shape[1] - 1, 3))
    kernels.pivot_slips(
        floats(points), _POINT_OF_PHASE.take(held).reshape(len(slips)), floats(steps).reshape(-1, 3), slips
    )
    return slips


def depicted_travel(tracks: Tracks, ground_velocity: Floats) -> tuple[float, float | None]:
    """The root's speed over a ground of (rows, 3) velocity, and its overall heading in degrees."""
    own, loop = tracks.timeline.own, tracks.timeline.loop
    last = own.start + loop.period if loop else own.stop - 1
    if last == own.start:
        return 0.0, None
    seconds = (last - own.start) / tracks.fps
    marks = np.linspace(own.start, last, max(1, round(seconds / _STRIDE_S)) + 1).astype(int)
    ground_moves = np.add.reduceat(ground_velocity[:last], marks[:-1]) / tracks.fps
    chords = (np.diff(tracks.root[marks], axis=0) - ground_moves) * HORIZONTAL
    x, _, z = chords.sum(axis=0)
    travels = math.hypot(x, z) / seconds > _STANDING_LEGS_PER_S * tracks.character.size_cm
    return float(length(chords).sum()) / seconds, math.degrees(math.atan2(x, z)) if travels else None
