"""Takes that stand over or under the floor, and feet that pass through it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from takeforge_maya.contacts.floor import UNEVEN_LEGS, is_gentle
from takeforge_maya.contacts.support import LEVEL_SOLE
from takeforge_maya.contacts.tilt import find_tilt
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.character import SHOE_LEGS, FloorSource, limb_label
from takeforge_maya.model.contact import is_down
from takeforge_maya.model.ground import GroundKind, Steps
from takeforge_maya.model.note import Finding, Note
from takeforge_maya.motion.motion import Motion, lowest_floor

_SNAP = "footlock --ground-snap take"
_CLEAR = "footlock --clear-floor"
_ONE_PLANT = 2.0
_TILT_DEGREES = 2.0  # the least that is ever found


def floating(motion: Motion, max_float_cm: float) -> list[Note]:
    """A finding if the plants are off the floor, and warnings on what keeps that from being known."""
    if not motion.contacts:
        return []
    if motion.mesh:
        return _off_the_set(motion, max_float_cm)
    if motion.ground.kind is GroundKind.DRIFTING:
        return [_drift(motion)]
    if motion.ground.kind is GroundKind.LEVEL:
        return _off_the_floor(motion, max_float_cm)
    spread = float(np.ptp(motion.heights_cm))
    message = f"The plants span {spread:.0f} cm in height, as on stairs or a slope"
    if not is_floor_unknown(motion):
        return [Note("terrain", f"{message}.", value=spread), *_off_the_floor(motion, max_float_cm)]
    remedy = " If it should be level, use --ground-snap drift." * is_gentle(motion.tracks, motion.contacts)
    return [Note("terrain", f"{message}, so the floor was not judged.{remedy}", value=spread)]


def is_floor_unknown(motion: Motion) -> bool:
    """Whether the plants are on stairs or a slope that only they show. A low step leaves a floor to judge."""
    return isinstance(motion.ground, Steps) and np.ptp(motion.heights_cm) > UNEVEN_LEGS * motion.character.size_cm


def _off_the_floor(motion: Motion, max_float_cm: float) -> list[Note]:
    level, limit = motion.level_cm, max_float_cm
    if level > 0 and motion.character.floor_source is FloorSource.FOOT_SHAPE:  # the sole may really be lower
        limit += SHOE_LEGS * motion.character.size_cm
    if level > limit and _rests_lower(motion, level - limit):
        return []
    typical = motion.contacts.listed[int(abs(motion.heights_cm - level).argmin())]
    if abs(level) > limit:
        code, where = ("float", "over") if level > 0 else ("sink", "under")
        message = f"The planted feet are {abs(level):.1f} cm {where} the floor."
        return [Finding(code, message, typical.limb, typical.start, level, abs(level) / limit, _SNAP, limit, "cm")]
    if level > max_float_cm:
        message = (
            f"The planted feet's joints are {level:.1f} cm over the floor, which may be the thickness of the shoe. "
            "Give a rest pose that stands on the floor (--rest) to know."
        )
        return [Note("floor-unsure", message, value=level)]
    return []


def _off_the_set(motion: Motion, max_float_cm: float) -> list[Note]:
    """A set can be missed in just one place, so each plant is judged, with more leeway than their median."""
    heights, limit = motion.heights_cm, _ONE_PLANT * max_float_cm
    shoe = SHOE_LEGS * motion.character.size_cm * (motion.character.floor_source is FloorSource.FOOT_SHAPE)
    severities = abs(heights) / (limit + shoe * (heights > 0))
    if severities.max() <= 1:
        whole = _off_the_floor(motion, max_float_cm)
        return [replace(note, fix=None) if isinstance(note, Finding) else note for note in whole]
    worst, severity = int(severities.argmax()), float(severities.max())
    plant, height = motion.contacts.listed[worst], float(heights[worst])
    code, where = ("float", "over") if height > 0 else ("sink", "under")
    message = (
        f"The {limb_label(plant.limb)} foot is planted {abs(height):.1f} cm {where} the ground at frame {plant.start}, "
        f"and {np.count_nonzero(severities > 1)} of {len(heights)} plants miss it. Fit the take with 'terrain'."
    )
    return [Finding(code, message, plant.limb, plant.start, height, severity, None, abs(height) / severity, "cm")]


def _rests_lower(motion: Motion, height_cm: float) -> bool:
    """Whether a body that never stands on a flat foot has another part under this height, which a snap would bury."""
    stands = any(
        (track.sole_ups[is_down(motion.contacts.phases(track.limb.name)), 1] > LEVEL_SOLE).any()
        for track in motion.tracks
    )
    return not stands and min(motion.body_heights_cm, default=np.inf) < height_cm


def _drift(motion: Motion) -> Finding:
    if (up := find_tilt(motion.tracks, motion.contacts)) is not None:
        degrees = float(np.degrees(np.arccos(up[1])))
        message = f"The world is tilted by {degrees:.0f} degrees, body and floor alike."
        return Finding(
            "drift", message, None, None, degrees, max(degrees / _TILT_DEGREES, 1.0), "clean", _TILT_DEGREES, "degrees"
        )
    spread, leg_cm = float(np.ptp(motion.heights_cm)), motion.character.size_cm
    worst = motion.contacts.listed[int(abs(motion.heights_cm).argmax())]
    message = f"The ground under the feet drifts by {spread:.0f} cm, and is furthest off at frame {worst.start}."
    limit, fix = UNEVEN_LEGS * leg_cm, "footlock --ground-snap drift"
    return Finding("drift", message, worst.limb, worst.start, spread, spread / limit, fix, limit, "cm")


def penetrations(motion: Motion, max_depth_cm: float) -> list[Finding]:
    """Soles that dip under the floor; or under the plants' own level, so that a sunken take is reported once."""
    if not (motion.contacts or motion.mesh):  # a body in the air may be anywhere
        return []
    floor, fix = (motion.mesh, None) if motion.mesh else (lowest_floor(motion), _CLEAR)
    findings = []
    for track in motion.tracks:
        leg, depths = track.limb.name, motion.timeline.gather(-track.clearance(floor))
        for start, stop in Runs.of(depths > max_depth_cm / 2):  # so that a dip near the limit is not cut in pieces
            frame = start + int(depths[start:stop].argmax())
            depth = float(depths[frame])
            if depth > max_depth_cm:
                message = f"The {limb_label(leg)} foot is {depth:.1f} cm into the ground at frame {frame}."
                severity = depth / max_depth_cm
                findings.append(Finding("penetration", message, leg, frame, depth, severity, fix, max_depth_cm, "cm"))
    return findings
