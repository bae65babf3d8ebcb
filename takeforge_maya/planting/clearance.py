"""Keeping feet out of the ground, into which a longer foot, stiff toes or a noisy source would take them."""

from __future__ import annotations

import numpy as np

from takeforge_maya.contacts.tracks import ANKLE, HIP, LimbTrack
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Bools, Floats, cross, floats, length, unit
from takeforge_maya.maths.core import kernels
from takeforge_maya.maths.filters import lower_envelope, smoothstep
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.character import BALL, TOE
from takeforge_maya.model.contact import Contacts, is_on_forefoot
from takeforge_maya.model.ground import Ground
from takeforge_maya.planting.settings import LockSettings
from takeforge_maya.planting.softening import soften_pops
from takeforge_maya.posing.buffer import PoseBuffer
from takeforge_maya.posing.limb_ik import LimbIk
from takeforge_maya.posing.two_bone import LocalTurns

_SLACK_LEGS = 1e-3  # under the ground, which no skin shows
_SOLE_GIVES_LEGS = 0.005
_HELD_SOLE_GIVES_LEGS = 0.012  # more in a plant, which lifting would spoil
_KNEE_SPEED = np.radians(120.0)  # a second, at which a lift comes and goes
_LYING_S = 0.3  # a foot that is upside down for less is only swinging through
_SLANT = np.sin(np.radians(45.0))
_MEANT_DIP_LEGS = 0.25  # a foot that goes deeper, and deeper than it is long, has left the floor, as over a ledge


def clear_ground(poses: PoseBuffer, contacts: Contacts, ground: Ground, settings: LockSettings) -> None:
    """Lift soles, and then toes, out of the ground."""
    lift_feet(poses, contacts, ground, settings)
    bend_toes(poses, ground)


def lift_feet(poses: PoseBuffer, contacts: Contacts, ground: Ground, settings: LockSettings) -> None:
    """Bend each knee where its sole would go through the ground. A planted foot swings off from as deep as it stood."""
    turns: LocalTurns = {}
    before = poses.tracks
    for track in before:
        limb, stands = track.limb, is_on_forefoot(contacts.phases(track.limb.name))
        depths = -track.clearance(ground) - _SOLE_GIVES_LEGS * limb.length_cm
        if (depths[stands] > 0).any():
            allowed = depths[stands].clip(0, _HELD_SOLE_GIVES_LEGS * limb.length_cm)
            depths -= np.interp(np.arange(len(depths)), np.flatnonzero(stands), allowed)
        if depths.max() <= 0:
            continue
        dips = Runs.of(depths > 0)
        deepest = max(_MEANT_DIP_LEGS * limb.length_cm, float(length(limb.sole.ball)))
        lifts = np.minimum(depths, settings.max_correction_cm) * dips.spread(dips.max(depths) < deepest)
        if lifts.any():
            turns |= _lifting_turns(track, lifts, stands, _KNEE_SPEED / poses.timeline.fps, settings.knee_only)
    poses.rotate(turns)
    if settings.softens_pops:
        soften_pops(poses, before, turns)


def _lifting_turns(track: LimbTrack, lifts: Floats, stands: Bools, bend_step: float, knee_only: bool) -> LocalTurns:
    """The knee's bend for each lift is eased in and out through the swing, so that a brief dip makes no pop."""
    bends, dipping = np.zeros(len(lifts)), np.flatnonzero(lifts)
    ik = LimbIk(track.in_rows(dipping), knee_only=knee_only)
    bends[dipping] = ik.angle_to_reach(length(_aims(ik.track, lifts[dipping]))) - ik.knee.angle
    eased = lower_envelope(np.where(stands, 0.0, -lower_envelope(-bends, bend_step)), bend_step)
    bends = np.where(eased > 0, np.maximum(bends, eased), bends)
    rows = np.flatnonzero(bends)
    ik, turns = LimbIk(track.in_rows(rows), knee_only=knee_only), {}
    posed = ik.pose(ik.knee.angle + bends[rows], _aims(ik.track, lifts[rows]), quaternions.identity(len(rows)))
    for joint, turn in posed.items():
        turns[joint] = quaternions.identity(len(lifts))
        turns[joint][rows] = turn
    return turns


def _aims(track: LimbTrack, lifts: Floats) -> Floats:
    return track.positions[ANKLE] - track.positions[HIP] + np.outer(lifts, UP)


def bend_toes(poses: PoseBuffer, ground: Ground) -> None:
    """Bend each toe joint until its tip is out of the ground."""
    turns: LocalTurns = {}
    for track in poses.tracks:
        toe, sole = track.limb.toe, track.limb.sole
        ball, tip = ground.closest(track.points[BALL:])[0]
        # Under a ball that has sunk too, the toes only come level.
        depths = np.minimum(ball - track.limb.probes[BALL].radius_cm, 0.0) - _SLACK_LEGS * track.limb.length_cm - tip
        if toe is None or toe in poses.skeleton.fixed or depths.max() <= 0:
            continue
        turns[toe] = np.empty((len(depths), 4))
        ankles, side = floats(track.rotations[ANKLE]), cross(sole.forward, sole.up)
        tips, ends = track.points[TOE].copy(), track.end_rotations.copy()
        ahead = cross(quaternions.rotate(ankles, side), unit(tips - track.points[BALL]))[:, 1]
        depths = _without_flips(depths, ahead, track.sole_ups[:, 1], poses.timeline.fps)
        kernels.bend_toes(depths, ankles, side, track.points[BALL], tips, ends, turns[toe])
    poses.rotate(turns)


def _without_flips(depths: Floats, ahead: Floats, uprights: Floats, fps: float) -> Floats:
    """The depths, with a dip split where the toes point straight down, if the foot both lies and stands in it.

    Toes keep to one way out for a whole dip, which would then fold them under the foot, to snap back as the dip ends.
    `ahead` is 1 for toes that point forwards and -1 for backwards, and `uprights` is 1 for a flat foot.
    """
    dips = Runs.of(depths > 0)
    turns_over = (dips.sum((uprights < 0) / fps) > _LYING_S) & (dips.max(uprights) > _SLANT)
    if not turns_over.any():
        return depths
    shares = smoothstep(abs(ahead) / _SLANT) * np.append(True, ahead[1:] * ahead[:-1] > 0)
    return np.where(dips.spread(turns_over), depths * shares, depths)
