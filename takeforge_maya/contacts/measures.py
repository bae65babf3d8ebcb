"""The one set of measures: slide, height over the floor and depicted speed."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from takeforge_maya.contacts.detect import contact_heights, contact_means, detect_footing
from takeforge_maya.contacts.repeated_frames import moves_of_ground
from takeforge_maya.contacts.tracks import BALL, HEEL, TOE, LegMotion, observe
from takeforge_maya.contacts.treadmill_speed import true_ground_velocity
from takeforge_maya.errors import RigError
from takeforge_maya.maths.arrays import HORIZONTAL, Floats, Ints, floats, length
from takeforge_maya.maths.core import kernels
from takeforge_maya.maths.filters import gaussian
from takeforge_maya.model.contact import Contact, Footing, Phase
from takeforge_maya.model.report import Measures
from takeforge_maya.model.take import Take

UNEVEN = 0.18  # leg lengths: plants further apart in height are on no level floor

_POINT_OF_PIVOT = np.array([-1, -1, HEEL, TOE, BALL, BALL], dtype=np.int8)
_NOISE_S = 0.012  # slips are blurred over this, so that marker noise at high rates does not count as slide
_STRIDE_S = 1.0  # travel is summed over chords this long, so that sway does not count and a curve does
_STANDING = 0.02  # leg lengths a second, under which travel has no direction


def measure_take(take: Take) -> Measures | None:
    """Detect and measure in one go. None for a take without legs."""
    try:
        motion = observe(take)
    except RigError:
        return None
    return measure(motion, detect_footing(motion))


def measure(motion: LegMotion, footing: Footing) -> Measures:
    """Measure over known contacts, which may come from the take as it was before a tool ran."""
    timeline = motion.timeline
    ground_steps = moves_of_ground(motion, footing)
    contacts: list[Contact] = []
    slides: list[float] = []
    total = count = 0.0
    for track in motion.tracks:
        own, pivots = footing.of_leg(track.leg.name), footing.pivots(track.leg.name)
        held = held_pivots(timeline.lay_out(pivots))
        slips = pivot_slips(track.points, held, ground_steps)
        x, z = (gaussian(slips[:, axis], _NOISE_S * motion.fps) for axis in (0, 2))
        speeds = timeline.gather(np.append(np.sqrt(x * x + z * z), 0.0)) * motion.fps
        weights = timeline.gather(np.append(held > 0, False)) * 1.0
        means = contact_means(footing, own, speeds, weights).tolist()
        heights = contact_heights(motion, track, footing, own, pivots).tolist()
        contacts += [contact.at_height(height) for contact, height in zip(own, heights, strict=True)]
        slides += means
        for contact, mean in zip(own, means, strict=True):
            total += mean * (contact.stop - contact.start) * (not contact.intended_slide)
            count += (contact.stop - contact.start) * (not contact.intended_slide)
    levels = sorted(contact.height_cm for contact in contacts)
    speed, heading = _depicted_travel(motion, timeline.lay_out(true_ground_velocity(motion, footing))[:-1] / motion.fps)
    return Measures(
        footing=replace(footing, contacts=tuple(contacts)),
        contact_slides_cm_s=tuple(slides),
        slide_cm_s=total / count if count else None,
        ground_offset_cm=float(np.median(levels)) if levels else None,
        ground_spread_cm=levels[-1] - levels[0] if levels else None,
        depicted_speed_cm_s=speed,
        heading_degrees=heading,
    )


def is_uneven(measures: Measures) -> bool:
    return (measures.ground_spread_cm or 0.0) > UNEVEN * measures.footing.rig.size_cm


def floor_under(measures: Measures, floor_cm: float = 0.0) -> float:
    """The height that no foot should go under: the floor's, or the plants' if they stand lower."""
    if is_uneven(measures):
        return min(floor_cm, *(contact.height_cm for contact in measures.footing.contacts))
    return floor_cm if measures.ground_offset_cm is None else min(floor_cm, measures.ground_offset_cm)


def held_pivots(pivots: Ints) -> Ints:
    """(frames - 1,): the pivot that holds still from each frame to the next, or NONE."""
    held = np.minimum(pivots[1:], pivots[:-1])
    return held * (held > Phase.SKIM.value)


def pivot_slips(points: Floats, held: Ints, ground_steps: Floats) -> Floats:
    """(frames - 1, 3): how far the point that bears the weight moves over the ground by the next frame."""
    slips = np.empty((points.shape[1] - 1, 3))
    kernels.pivot_slips(
        floats(points), _POINT_OF_PIVOT.take(held).reshape(len(slips)), floats(ground_steps).reshape(-1, 3), slips
    )
    return slips


def _depicted_travel(motion: LegMotion, ground_steps: Floats) -> tuple[float, float | None]:
    """The root's speed over the ground, and its overall heading in degrees."""
    own, loop = motion.timeline.own, motion.timeline.loop
    last = own.start + loop.period if loop else own.stop - 1
    if last == own.start:
        return 0.0, None
    seconds = (last - own.start) / motion.fps
    marks = np.linspace(own.start, last, max(1, round(seconds / _STRIDE_S)) + 1).astype(int)
    chords = (np.diff(motion.root[marks], axis=0) - np.add.reduceat(ground_steps[:last], marks[:-1])) * HORIZONTAL
    x, _, z = chords.sum(axis=0)
    travels = math.hypot(x, z) / seconds > _STANDING * motion.rig.size_cm
    return float(length(chords).sum()) / seconds, math.degrees(math.atan2(x, z)) if travels else None
