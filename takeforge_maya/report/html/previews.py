"""What the page draws of a take: poses, foot tracks and plants, as plain JSON values of bounded size."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from takeforge_maya.anatomy.samples import world_at
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, Ints, length
from takeforge_maya.model.contact import is_at_rest
from takeforge_maya.model.skeleton import Skeleton
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Measures, measure_take
from takeforge_maya.motion.result import Result
from takeforge_maya.report.html.excerpts import choose_excerpts, choose_joints, with_moments
from takeforge_maya.report.html.ground_grid import ground_grid
from takeforge_maya.report.html.notes import listed_notes
from takeforge_maya.report.html.packing import pack
from takeforge_maya.report.summary import Summary

Preview = dict[str, Any]

# Samples a second: the higher rate for a short take, down to the lower for a long one. The page interpolates.
_POSE_RATES, _FOOT_RATES = (15.0, 30.0), (30.0, 120.0)
_LOWER_RATE_FROM_S = 30.0
_MOST_PLANTS = 500  # in an excerpt
_OVERVIEW_BINS = 240
_KINDS_THAT_NAME_A_JOINT = ("spike", "seam")
_POSE_PRECISION = 1 / 800  # of the character's size: 2 mm of a person
_FOOT_PRECISION = 0.05  # cm and cm/s


def preview(take: Take, result: Result) -> Preview:
    """The views of the take that came out ("after") and, if a tool changed it, of `take`, which went in ("before")."""
    made, report = result.take, result.report
    changed = made is not take
    before = report.before or measure_take(take)
    after = (report.after or measure_take(made)) if changed else before
    kinds = (report.findings, (*take.notes, *report.warnings, *report.side_effects))
    notes = [
        note for kind in kinds for note in listed_notes([asdict(note) for note in kind]) if note["frame"] is not None
    ]
    excerpts = _excerpts(made, after, notes)
    if not changed or take.frames == 1:  # a rig's one pose is no motion to compare with
        return {"after": _view(made, after, excerpts, notes)}
    in_step = abs(take.seconds - made.seconds) < 1 / min(take.fps, made.fps)
    if in_step:
        ratio = take.fps / made.fps
        lasts = [min(round((stop - 1) * ratio), take.frames - 1) for _, stop in excerpts]
        own = [(min(round(start * ratio), last), last + 1) for (start, _), last in zip(excerpts, lasts, strict=True)]
    else:
        own = _excerpts(take, before, ())
    return {"after": _view(made, after, excerpts, notes), "before": _view(take, before, own), "in_step": in_step}


def _excerpts(take: Take, measures: Measures | None, notes: Sequence[Summary]) -> list[tuple[int, int]]:
    """Long excerpts go to the worst note of each kind, then to the plants that slide most. Other notes get a moment."""
    worst: dict[str, int] = {}
    for note in notes:
        worst.setdefault(note["code"], note["frame"])
    frames = list(worst.values())
    if measures:
        plants = zip(measures.contact_slides_cm_s, measures.motion.contacts, strict=True)
        frames += [contact.start for _, contact in sorted(plants, key=lambda plant: -plant[0])]
    span = (measures.motion.first_frame if measures else 0, take.frames, take.fps)
    return with_moments(choose_excerpts(*span, frames), *span, [note["frame"] for note in notes])


def _view(
    take: Take, measures: Measures | None, excerpts: list[tuple[int, int]], notes: Sequence[Summary] = ()
) -> Preview:
    if measures and measures.motion.take.skeleton.parents != take.skeleton.parents:
        take = measures.motion.take  # with detached bones on their limbs
    character = measures.motion.character if measures else None
    pose = world_at(take, [excerpts[0][0]])[0][0]
    leg_of = {joint: index for index, leg in enumerate(character.legs if character else ()) for joint in leg.joints}
    joints = choose_joints(take.skeleton, pose, character)
    size_cm = float(length(np.ptp(pose[joints], axis=0))) or 100.0
    soles, feet, travel = _feet(take, measures)
    mesh = measures.motion.mesh if measures else None
    tipped = [joint for joint in joints if joint in take.skeleton.tips and joint not in leg_of]
    tips = np.reshape([take.skeleton.tips[joint] for joint in tipped], (-1, 3))
    shown_s = sum(stop - start for start, stop in excerpts) / take.fps
    pose_stride, foot_stride = (_stride(take.fps, shown_s, *rates) for rates in (_POSE_RATES, _FOOT_RATES))

    def excerpt(start: int, stop: int, plants: list[Preview]) -> Preview:
        frames = _every(pose_stride, start, stop)
        positions, rotations = world_at(take, frames)
        ends = positions[:, tipped] + quaternions.rotate(rotations[:, tipped], tips)
        points = np.hstack([positions[:, joints], ends, soles[frames]]) + travel[frames, None]
        return {
            "start": start,
            "stop": stop,
            "poses": pack(points.reshape(len(frames), -1), start, pose_stride, size_cm * _POSE_PRECISION),
            "feet": pack(feet[_every(foot_stride, start, stop)], start, foot_stride, _FOOT_PRECISION),
            "plants": plants,
        } | ({"ground": ground_grid(mesh, soles[frames].mean(axis=1), size_cm)} if mesh else {})

    plants = _plants(measures, excerpts) if measures else [[] for _ in excerpts]
    legs = [
        {"name": leg.name, "knee": joints.index(leg.knee), "ankle": joints.index(leg.ankle)}
        for leg in (character.legs if character else ())
    ]
    return {
        "frames": take.frames,
        "fps": float(take.fps),
        "size_cm": round(size_cm, 3),
        "in_place": bool(measures and measures.motion.in_place),
        "legs": legs,
        "root": joints.index(character.root) if character else 0,
        "parents": _drawn_parents(take.skeleton, joints) + [joints.index(joint) for joint in tipped],
        "leg_of_joint": [_leg_holding(take.skeleton, joint, leg_of) for joint in joints + tipped],
        "excerpts": [excerpt(*frames, own) for frames, own in zip(excerpts, plants, strict=True)],
        "named_joints": _named_joints(take.skeleton, joints, notes),
        "overview": _overview(measures) if measures and len(excerpts) > 1 else [],
    }


def _stride(fps: float, shown_s: float, lower: float, higher: float) -> int:
    rate = min(lower * max(_LOWER_RATE_FROM_S / shown_s, 1.0), higher)
    return max(round(fps / rate), 1)


def _every(stride: int, start: int, stop: int) -> Ints:
    """Frames from `start`, ending with the last one even where the stride would skip it."""
    return np.minimum(np.arange(start, stop + stride - 1, stride), stop - 1)


def _drawn_parents(skeleton: Skeleton, joints: list[int]) -> list[int]:
    place = {joint: index for index, joint in enumerate(joints)}
    return [next((place[above] for above in skeleton.ancestors(joint) if above in place), -1) for joint in joints]


def _named_joints(skeleton: Skeleton, joints: list[int], notes: Sequence[Summary]) -> list[Preview]:
    """For each note that names a joint: that joint's place among those drawn, or that of the nearest above it."""
    naming = [note for note in notes if note["code"] in _KINDS_THAT_NAME_A_JOINT]
    labels = [skeleton.label(joint) for joint in range(len(skeleton))] if naming else []
    marks = []
    for note in naming:
        named = [joint for joint, label in enumerate(labels) if f" {label} " in f" {note['message']}"]
        for joint in sorted(named, key=lambda joint: len(labels[joint]))[-1:]:  # "Left Hand", and not "Hand"
            drawn = next((joints.index(each) for each in (joint, *skeleton.ancestors(joint)) if each in joints), 0)
            marks.append({"code": note["code"], "frame": note["frame"], "joint": drawn})
    return marks


def _leg_holding(skeleton: Skeleton, joint: int, leg_of: dict[int, int]) -> int:
    """A twist joint has the colour of its leg."""
    return next((leg_of[each] for each in (joint, *skeleton.ancestors(joint)) if each in leg_of), -1)


def _feet(take: Take, measures: Measures | None) -> tuple[Floats, Floats, Floats]:
    """Per frame: each leg's heel, ball and toe; each leg's height and speed; and the travel over a treadmill.

    A foot's speed is its slide, as contacts/measures.py defines that.
    """
    if measures is None:
        return np.zeros((take.frames, 0, 3)), np.zeros((take.frames, 0)), np.zeros((take.frames, 3))
    motion, soles, columns = measures.motion, [], []
    timeline = motion.timeline
    for track in motion.tracks:
        speeds = length(motion.slide_velocities[track.limb.name])
        speeds = np.append(speeds, speeds[-1] if len(speeds) else 0.0)
        soles.append(timeline.gather(track.points.swapaxes(0, 1)))
        columns += [
            timeline.gather(track.clearance(motion.mesh) if motion.mesh else track.sole_heights),
            timeline.gather(speeds),
        ]
    steps = timeline.gather(np.vstack([motion.ground_steps, np.zeros(3)]))
    return np.hstack(soles), np.column_stack(columns), steps - np.cumsum(steps, axis=0)


def _plants(measures: Measures, excerpts: list[tuple[int, int]]) -> list[list[Preview]]:
    """The plants of each excerpt. "held" is the first and last frame at rest, without the skims at a plant's ends."""
    motion = measures.motion
    legs = [leg.name for leg in motion.character.legs]
    at_rest = {leg: is_at_rest(motion.contacts.phases_by_frame(leg)) for leg in legs}
    windows = [
        (int(first), int(last), contact, slide)
        for contact, slide in zip(motion.contacts, measures.contact_slides_cm_s, strict=True)
        for first, last in motion.contacts.windows(contact)
    ]

    def within(start: int, stop: int) -> list[Preview]:
        plants: list[Preview] = []
        for first, last, contact, slide in (window for window in windows if window[0] < stop and start < window[1]):
            first, last = max(first, start), min(last, stop)
            held = (first + np.flatnonzero(at_rest[contact.limb][first:last])).tolist()
            plant = {"leg": legs.index(contact.limb), "start": first, "stop": last, "held": held[:1] + held[-1:]}
            plants.append(plant | {"slide": round(slide, 2), "intended": bool(contact.intended_slide)})
        return sorted(plants, key=lambda plant: plant["start"])[:_MOST_PLANTS]

    return [within(*frames) for frames in excerpts]


def _overview(measures: Measures) -> list[float]:
    """The worst slide in each stretch of the whole take."""
    worst = np.zeros(_OVERVIEW_BINS)
    per_frame = _OVERVIEW_BINS / measures.motion.take.frames
    for contact, slide in zip(measures.motion.contacts, measures.contact_slides_cm_s, strict=True):
        stretch = worst[int(contact.start * per_frame) : math.ceil(contact.stop * per_frame)]
        np.maximum(stretch, slide, out=stretch)
    return [round(slide, 1) for slide in worst.tolist()]
