"""Takes that stand over or under the floor, and feet that pass through it."""

from __future__ import annotations

from takeforge_maya.contacts.floor import looks_like_drift
from takeforge_maya.contacts.measures import UNEVEN, floor_under, is_uneven
from takeforge_maya.contacts.tracks import LegMotion
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.note import Finding, Note
from takeforge_maya.model.report import Measures

_SNAP = "footlock --ground-snap take"
_CLEAR = "footlock --clear-floor"
_SHOE = 0.06  # leg lengths: how far over the sole a foot's lowest joint may lie


def floating(motion: LegMotion, measures: Measures, max_float_cm: float) -> list[Note]:
    """A finding if the plants are off the floor, and warnings on what keeps that from being known."""
    rig, contacts, level = measures.footing.rig, measures.footing.contacts, measures.ground_offset_cm
    if level is None:
        return []
    if is_uneven(measures):
        return [_drift_or_terrain(motion, measures)]
    # Without a reference pose on the floor, the sole is put at the lowest joint, and may really be lower.
    limit = max_float_cm + _SHOE * rig.size_cm * (level > 0 and rig.floor_source != "reference pose")
    typical = min(contacts, key=lambda contact: abs(contact.height_cm - level))
    if abs(level) > limit:
        code, where = ("float", "over") if level > 0 else ("sink", "under")
        message = f"The planted feet are {abs(level):.1f} cm {where} the floor."
        return [Finding(code, message, typical.leg, typical.start, level, abs(level) / limit, _SNAP, limit, "cm")]
    if level > max_float_cm:
        message = (
            f"The planted feet's joints are {level:.1f} cm over the floor, which may be the thickness of the shoe. "
            "Give a rest pose that stands on the floor (--rest) to know."
        )
        return [Note("floor-unsure", message, value=level)]
    return []


def _drift_or_terrain(motion: LegMotion, measures: Measures) -> Note:
    """By the test that the drift snap applies, so that the fix offered is never refused."""
    contacts, leg_cm = measures.footing.contacts, measures.footing.rig.size_cm
    spread = measures.ground_spread_cm or 0.0
    if not looks_like_drift(motion, measures.footing):
        message = f"The plants span {spread:.0f} cm in height, as on stairs or a slope, so the floor was not judged."
        return Note("terrain", message, value=spread)
    worst = max(contacts, key=lambda contact: abs(contact.height_cm))
    message = f"The ground under the feet drifts by {spread:.0f} cm, and is furthest off at frame {worst.start}."
    limit, fix = UNEVEN * leg_cm, "footlock --ground-snap drift"
    return Finding("drift", message, worst.leg, worst.start, spread, spread / limit, fix, limit, "cm")


def penetrations(motion: LegMotion, measures: Measures, max_depth_cm: float) -> list[Finding]:
    """Soles that dip under the floor; or under the plants' own level, so that a sunken take is reported once."""
    floor, findings = floor_under(measures), []
    for track in motion.tracks:
        leg, depths = track.leg.name, motion.timeline.gather(floor - track.sole_heights)
        for start, stop in Runs.of(
            depths > max_depth_cm / 2
        ):  # half, so that a dip near the limit is not cut in pieces
            frame = start + int(depths[start:stop].argmax())
            depth = float(depths[frame])
            if depth > max_depth_cm:
                message = f"The {leg.replace('_', ' ')} foot is {depth:.1f} cm into the ground at frame {frame}."
                severity = depth / max_depth_cm
                findings.append(
                    Finding("penetration", message, leg, frame, depth, severity, _CLEAR, max_depth_cm, "cm")
                )
    return findings
