"""The lock for the whole body: the seat and back by the root, hands and feet by their limbs, then knees and elbows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from takeforge_maya.contacts.tracks import ANKLE, HIP, KNEE, LimbTrack
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Bools, Floats, cross, length, unit
from takeforge_maya.maths.filters import gaussian
from takeforge_maya.model.character import BALL, HEEL, LimbKind, SupportKind
from takeforge_maya.model.contact import Contacts, Phase, contacts_from_phases, held_phases, is_down
from takeforge_maya.model.note import Note
from takeforge_maya.motion.motion import Motion
from takeforge_maya.planting.lock import plant_feet
from takeforge_maya.planting.pivot_method import holding_offsets, lock_pivots
from takeforge_maya.planting.settings import LockMethod, LockPlan, LockSettings
from takeforge_maya.posing.buffer import PoseBuffer
from takeforge_maya.posing.limb_ik import LimbIk
from takeforge_maya.posing.two_bone import LocalTurns

_BLUR_S = 0.03
_FLAT_HAND = 0.5  # radians a second: a hand that swings faster is rolling on its wrist or its knuckles
_ROLLING_LEGS_PER_S = 0.25  # a trunk that moves faster on the ground is rolling, not sliding
_ANKLE_GIVES = np.radians(20.0)  # to keep the toes of a kneeling leg in place


def plant_body(
    poses: PoseBuffer, motion: Motion, settings: LockSettings, method: LockMethod = lock_pivots
) -> list[Note]:
    """Hold all the motion's contacts still. Returns a note on each target that was not met."""
    character, supports = motion.whole_character, motion.body_contacts.to_hold
    if not supports:
        return plant_feet(poses, motion.contacts, motion.floor, settings, method)
    plan = LockPlan.of(poses.tracks, supports, motion.floor, settings)
    poses.move_root(_trunk_offsets(poses, motion, plan))
    arms = [track for track in motion.body_tracks.arms if supports.of_limb(track.limb.name)]
    hands = [
        contact
        for track in arms
        for contact in contacts_from_phases(
            track.limb.name, _hand_phases(track, plan), supports.timeline, supports.of_limb(track.limb.name)
        )
    ]
    contacts = Contacts(supports.timeline, (*motion.contacts, *hands))
    limbs = [*character.legs, *(track.limb for track in arms)]
    notes = plant_feet(poses, contacts, motion.floor, settings, method, limbs)
    hold_knees_and_elbows(poses, motion, settings, {})
    return notes


def hold_knees_and_elbows(
    poses: PoseBuffer, motion: Motion, settings: LockSettings, lifts: Mapping[str, Floats]
) -> None:
    """`lifts` also raises some of them, by name, by (rows,) centimetres."""
    character, supports = motion.whole_character, motion.body_contacts.to_hold
    plan = LockPlan.of(poses.tracks, supports, motion.floor, settings)
    for support in character.supports:
        held = _held(supports, support.name)
        if (
            support.kind in (SupportKind.KNEE, SupportKind.ELBOW)
            and held.any()
            and support.limb not in settings.unlocked
        ):
            track = poses.tracks_of([limb for limb in character.limbs if limb.name == support.limb])[0]
            _hold_middle(poses, track, held, lifts.get(support.name, 0.0), plan)


def _held(contacts: Contacts, name: str) -> Bools:
    return is_down(held_phases(contacts.phases(name)))


def _trunk_offsets(poses: PoseBuffer, motion: Motion, plan: LockPlan) -> Floats:
    """(rows, 3): moves of the root that hold the seat and the back, as far as they agree and lie still."""
    slips, votes = np.zeros(plan.ground_steps.shape), np.zeros(len(plan.ground_steps))
    for name, track in motion.edited(poses.peek(), poses.timeline).body_tracks.supports.items():
        if track.support.limb is None:
            moves = np.diff(track.points.mean(axis=0), axis=0) - plan.ground_steps
            speed = length(gaussian(moves, _BLUR_S * plan.fps)) * plan.fps / motion.character.size_cm
            held = _held(plan.contacts, name) & (speed < _ROLLING_LEGS_PER_S)
            slips += moves * held[:, None]
            votes += held
    return _clamped(holding_offsets(slips * HORIZONTAL / np.maximum(votes, 1)[:, None], votes > 0, plan), plan)


def _hand_phases(track: LimbTrack, plan: LockPlan) -> np.ndarray:
    """(rows,): flat while the hand does not swing, and otherwise on the stiller of its wrist and its knuckles."""
    steps = np.vstack([plan.ground_steps, plan.ground_steps[-1:]])
    wrist, knuckles = (gaussian(np.gradient(path, axis=0) - steps, _BLUR_S * plan.fps) for path in track.points[:2])
    swing = length(wrist - knuckles) * plan.fps / length(track.points[BALL, 0] - track.points[HEEL, 0])
    rolling = np.where(length(knuckles) < length(wrist) / 2, Phase.BALL, Phase.HEEL)
    return np.where(swing < _FLAT_HAND, Phase.FLAT, rolling).astype(np.uint8)


def _hold_middle(poses: PoseBuffer, track: LimbTrack, held: Bools, lift: Floats | float, plan: LockPlan) -> None:
    """Swing the upper bone until the knee or elbow is still, and bring the limb's end back to where it was."""
    slips = (np.diff(track.positions[KNEE], axis=0) - plan.ground_steps) * HORIZONTAL * held[:, None]
    upper = track.positions[KNEE] - track.positions[HIP]
    swing = quaternions.between(upper, upper + _clamped(holding_offsets(slips, held, plan), plan) + np.outer(lift, UP))
    poses.rotate({track.limb.hip: _in_own_frame(swing, track.rotations[HIP])}, plan.settings.frames)
    moved = poses.tracks_of([track.limb])[0]
    kneels = track.limb.kind is LimbKind.LEG and len(track.limb.chain) == 3
    poses.rotate((_toes_back if kneels else _end_back)(moved, track), plan.settings.frames)


def _end_back(moved: LimbTrack, was: LimbTrack) -> LocalTurns:
    middle = moved.positions[KNEE]
    swing = quaternions.between(moved.positions[ANKLE] - middle, was.positions[ANKLE] - middle)
    ends = quaternions.multiply(swing, moved.rotations[ANKLE])
    return {
        moved.limb.knee: _in_own_frame(swing, moved.rotations[KNEE]),
        moved.limb.ankle: quaternions.multiply(quaternions.inverse(ends), was.rotations[ANKLE]),
    }


def _toes_back(moved: LimbTrack, was: LimbTrack) -> LocalTurns:
    """Under a knee that is held, shin and foot are a limb of two bones with the ankle as its hinge."""
    leg = moved.limb
    hinge = unit(cross(leg.sole.forward, leg.sole.up))[None]
    lower = replace(leg, chain=(leg.knee, leg.ankle, -1 if leg.toe is None else leg.toe), toe=None, hinges=hinge)
    positions = np.concatenate([moved.positions[KNEE:], moved.points[[BALL]]])
    rotations = np.concatenate([moved.rotations[KNEE:], moved.end_rotations[None]])
    ik = LimbIk(LimbTrack(lower, positions, rotations, moved.points, moved.end_rotations))
    aim = was.points[BALL] - moved.positions[KNEE]
    # A pointed foot gains little length by bending, so the bend is damped there.
    rate = -ik.knee.swing * np.sin(ik.knee.angle) / 2 / ik.knee.distance_at(ik.knee.angle)
    lack, foot_cm = length(aim) - ik.knee.distance_at(ik.knee.angle), length(leg.sole.ball)
    bend = (lack * rate / (rate**2 + (0.1 * foot_cm) ** 2)).clip(-_ANKLE_GIVES, _ANKLE_GIVES)
    turns = ik.pose(
        ik.knee.angle + bend, aim, quaternions.multiply(was.end_rotations, quaternions.inverse(moved.end_rotations))
    )
    turns.pop(-1, None)
    return turns


def _in_own_frame(turn: Floats, rotation: Floats) -> Floats:
    """A rotation in the world, as one that follows a joint's own."""
    return quaternions.multiply(quaternions.inverse(rotation), quaternions.multiply(turn, rotation))


def _clamped(offsets: Floats, plan: LockPlan) -> Floats:
    return offsets * np.minimum(plan.settings.max_correction_cm / (length(offsets) + 1e-300), 1.0)[:, None]
