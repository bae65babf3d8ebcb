"""Planting feet: from a take's footing to a take whose feet hold it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from takeforge_maya.contacts.repeated_frames import find_repeated_frames
from takeforge_maya.contacts.tracks import ANKLE, BALL, LegMotion, LimbTrack
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, Ints, length
from takeforge_maya.model.contact import Footing
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.planting.ankle_method import pinned_offset
from takeforge_maya.planting.level_soles import levelled, plant_lifts
from takeforge_maya.planting.pivot_method import held_offset, held_turn
from takeforge_maya.planting.reach import PosedLeg, Reach, lift_heel, pelvis_drop, pose_exactly, pose_softly
from takeforge_maya.planting.settings import FootTarget, LockPlan, LockSettings
from takeforge_maya.posing.body import move_joint
from takeforge_maya.posing.two_bone import LocalTurns

_WORTH_A_NOTE = 0.012  # leg lengths
_CLAMPED = "needed {:.1f} cm more than Max Correction allows"
_OUT_OF_REACH = "ends {:.1f} cm short of its plant, as its leg cannot reach"


def plant_feet(motion: LegMotion, footing: Footing, settings: LockSettings) -> tuple[Take, list[Note]]:
    """The take with its feet held through the footing's contacts, and a note on each target that was not met.

    The footing may come from another take of the same length, as in retargeting: give it this take's rig, ground
    velocity and loop travel, and get the motion from `observe_as`.
    """
    plan = LockPlan.of(motion, footing, settings)
    targets, notes = [], []
    for track in motion.tracks:
        target, excess = _within_rail(_target(track, *_pivots(motion, footing, track, plan), plan), plan)
        targets.append(target)
        notes += _note(motion, track, excess, "clamped", _CLAMPED)
    drop, posed = _pose(targets, plan)
    for target, leg in posed:
        notes += _note(motion, target.track, leg.miss * target.planted, "out-of-reach", _OUT_OF_REACH)
    turns = {joint: turn for _, leg in posed for joint, turn in leg.turns.items()}
    if holds := find_repeated_frames(motion):
        drop, turns = holds.kept(drop), {joint: holds.kept(turn) for joint, turn in turns.items()}
    turned = _turned(motion, turns, settings)
    return move_joint(turned, motion.rig.root, np.outer(motion.timeline.gather(drop), -UP)), notes


def _pivots(motion: LegMotion, footing: Footing, track: LimbTrack, plan: LockPlan) -> tuple[Ints, Ints]:
    """Along the timeline: the leg's pivots, and those of them that are to be held."""
    leg = track.leg.name
    pivots = motion.timeline.lay_out(footing.pivots(leg))
    if leg in plan.settings.unlocked:
        return pivots, np.zeros_like(pivots)
    if any(contact.intended_slide for contact in footing.contacts):
        return pivots, motion.timeline.lay_out(footing.pivots(leg, intended_slides=False))
    return pivots, pivots


def _target(track: LimbTrack, pivots: Ints, locked: Ints, plan: LockPlan) -> FootTarget:
    settings, frames = plan.settings, len(pivots)
    by_pivot, locks = settings.method == "pivot", locked.any()
    turn = held_turn(track, locked, plan) if by_pivot and locks else quaternions.identity(frames)
    if settings.level_soles:
        turn = levelled(track, pivots, turn, plan)
    if by_pivot:
        offset = held_offset(track, locked, turn, plan) if locks else np.zeros((frames, 3))
    else:  # the foot turns about its ankle, which carries the ball along
        to_ball = track.points[BALL] - track.positions[ANKLE]
        offset = pinned_offset(track, locked, plan) + (quaternions.rotate(turn, to_ball) - to_ball)
    target = FootTarget(track, pivots, offset, turn)
    if settings.plant_height_cm is None and not (settings.level_soles and by_pivot):
        return target
    return replace(target, offset=offset + np.outer(plant_lifts(target, plan), UP))


def _within_rail(target: FootTarget, plan: LockPlan) -> tuple[FootTarget, Floats]:
    """The target with neither ball nor ankle moved beyond Max Correction, and how much was cut off in each frame."""
    size, rail, track = length(target.offset), plan.settings.max_correction_cm, target.track
    # A turn moves the ankle by at most 2 sin(angle / 2) of the foot's length.
    longest_swing = 2 * np.sqrt(max(1 - abs(target.turn[:, 3]).min() ** 2, 0.0)) * length(track.leg.sole.ball)
    if size.max() + longest_swing <= rail:
        return target, np.zeros(len(size))
    size = np.maximum(size, length(track.points[BALL] + target.offset + target.arm - track.positions[ANKLE]))
    excess = np.maximum(size - rail, 0.0)
    kept = 1 - excess / np.maximum(size, 1e-300)
    turn = quaternions.slerp(quaternions.IDENTITY, target.turn, kept)
    return replace(target, offset=target.offset * kept[:, None], turn=turn), excess


def _pose(targets: list[FootTarget], plan: LockPlan) -> tuple[Floats, list[tuple[FootTarget, PosedLeg]]]:
    """The pelvis's drop, and each leg that has to change."""
    changing = [target for target in targets if target.offset.any() or target.turn[:, :3].any()]
    if plan.settings.method == "ankle":
        # This lock leaves the pelvis alone, but no leg can reach a floor that its body floats over.
        snapping = changing if plan.settings.plant_height_cm is not None else []
        drop = pelvis_drop([Reach(target, plan) for target in snapping], plan)
        return drop, [(target, pose_exactly(target, drop, plan)) for target in (targets if drop.any() else changing)]
    reaches = [Reach(target, plan) for target in changing]
    for reach in reaches:
        lift_heel(reach, plan)
    drop = pelvis_drop(reaches, plan)
    if drop.any():  # even a leg that is left to slide must then bend, or its foot would sink
        reaches += [Reach(target, plan) for target in targets if target not in changing]
        for reach in reaches:
            reach.lower(drop)
    return drop, [(reach.target, pose_softly(reach, plan)) for reach in reaches]


def _turned(motion: LegMotion, turns: LocalTurns, settings: LockSettings) -> Take:
    """The take with the legs' turns, in the frames that may change."""
    take, timeline = motion.take, motion.timeline
    start, stop = settings.frames or (0, take.frames)
    start = max(start, timeline.first_frame)
    shift = timeline.own.start - timeline.first_frame
    rows = slice(start + shift, stop + shift)
    return take.turned({joint: turn[rows] for joint, turn in turns.items()}, start)


def _note(motion: LegMotion, track: LimbTrack, amounts: Floats, code: str, complaint: str) -> list[Note]:
    """A note on the worst frame, if that is worth one."""
    amounts = motion.timeline.gather(amounts)
    frame, leg = int(amounts.argmax()), track.leg
    if amounts[frame] < _WORTH_A_NOTE * leg.length_cm:
        return []
    message = f"At frame {frame} the {leg.name.replace('_', ' ')} foot {complaint.format(amounts[frame])}."
    return [Note(code, message, leg.name, frame, round(float(amounts[frame]), 3))]
