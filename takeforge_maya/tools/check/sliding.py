"""Feet that slide, and a root that travels at another speed than its feet show."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from takeforge_maya.contacts.measures import steps_within
from takeforge_maya.maths.arrays import HORIZONTAL, length, unit
from takeforge_maya.maths.filters import gaussian
from takeforge_maya.model.character import limb_label
from takeforge_maya.model.contact import Contact
from takeforge_maya.model.note import Finding
from takeforge_maya.motion.motion import Motion

_SWAY_S = 0.15  # the body's velocity is blurred over this
_WALKING = 1.2  # leg lengths a second. A faster body hides, and its capture has, more slide in proportion
_TRAVELLING = 0.5  # leg lengths a second, under which a plant says nothing of the root's speed
_CREEP = 2.5  # times the skid limit, from which a plant has gone too far however slowly
_BEYOND_THE_LEGS = 0.7  # leg lengths: a plant that slides further cannot be held without a new path
_AGREEING = 0.75  # the share of the plants that must slip the same way


class Plant(NamedTuple):
    contact: Contact
    frame: int  # its middle
    seconds: float
    slide_cm_s: float
    skid_cm: float  # the furthest that its stillest point's steps add up to, so that jitter does not count
    creep_cm: float  # the same without the first and last steps, which may be partly flight
    slip_ahead: float  # its median velocity along the body's travel
    body_speed: float


def plants_of(motion: Motion) -> list[Plant]:
    """Each contact that is meant to hold and has a step between frames to measure."""
    fps, plants = motion.fps, []
    body = gaussian((np.diff(motion.tracks.root, axis=0) - motion.ground_steps) * (HORIZONTAL * fps), _SWAY_S * fps)
    for contact, slide in zip(motion.contacts, motion.slides_cm_s, strict=True):
        steps = steps_within(contact, motion.timeline)
        slips = motion.slide_velocities[contact.limb][steps]
        if contact.intended_slide or not len(slips):
            continue
        start, stop = max(motion.contacts.windows(contact), key=lambda window: window[1] - window[0])
        travel = body[steps].mean(axis=0)
        skid, creep = (length(np.cumsum(part, axis=0)).max(initial=0.0) / fps for part in (slips, slips[1:-1]))
        metrics = slide, skid, creep, np.median(slips @ unit(travel)), length(travel)
        plants.append(Plant(contact, (start + stop - 1) // 2, len(slips) / fps, *map(float, metrics)))
    return plants


def slides(plants: list[Plant], leg_cm: float, max_slide_cm_s: float, max_skid_cm: float) -> list[Finding]:
    """Every plant that is too fast, if the take as a whole is. Otherwise those that also skid, or that creep far."""
    limits = [max_slide_cm_s * max(1.0, plant.body_speed / (_WALKING * leg_cm)) for plant in plants]
    habitual = sum((plant.slide_cm_s - limit) * plant.seconds for plant, limit in zip(plants, limits, strict=True)) > 0
    findings = []
    for plant, limit in zip(plants, limits, strict=True):
        leg, speed, skid = plant.contact.limb, plant.slide_cm_s, plant.skid_cm
        too_fast = speed / limit * (habitual or skid > max_skid_cm)
        too_far = plant.creep_cm / (_CREEP * max_skid_cm)
        severity = max(too_fast, too_far)
        if severity > 1:
            pace = f" at {speed:.1f} cm/s" if speed > limit else ""  # a low median would belie a sudden skid
            message = f"The {limb_label(leg)} foot slides{pace} around frame {plant.frame}, by {skid:.1f} cm."
            passed = (limit, "cm/s") if too_fast >= too_far else (_CREEP * max_skid_cm, "cm")
            fix = "clean" if skid > _BEYOND_THE_LEGS * leg_cm else "footlock"
            findings.append(Finding("slide", message, leg, plant.frame, speed, severity, fix, *passed))
    return findings


def root_speed(plants: list[Plant], leg_cm: float, max_mismatch_percent: float) -> list[Finding]:
    """Plants that all slip with the travel, or all against it, as after a retarget that did not scale it."""
    moving = [plant for plant in plants if plant.body_speed > _TRAVELLING * leg_cm]
    if len(moving) < 2:
        return []
    shares = np.array([plant.slip_ahead / plant.body_speed for plant in moving])
    share = float(np.median(shares))
    percent = 100 * share / max(1 - share, 0.01)
    if abs(percent) <= max_mismatch_percent or (shares * share > 0).mean() < _AGREEING:
        return []
    message = f"The root travels {abs(percent):.0f}% {'faster' if percent > 0 else 'slower'} than the feet walk."
    frame = moving[int(np.argmin(abs(shares - share)))].frame
    severity = abs(percent) / max_mismatch_percent
    return [Finding("root-speed", message, None, frame, percent, severity, "footlock", max_mismatch_percent, "%")]
