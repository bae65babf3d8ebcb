"""The ankle method: each window pins the ankle to its mean position, fading in and out inside the window."""

from __future__ import annotations

import numpy as np

from takeforge_maya.contacts.tracks import ANKLE, HIP, LimbTrack, Tracks
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, Ints, length
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.character import BALL, LimbKind
from takeforge_maya.model.contact import is_down
from takeforge_maya.planting.clamp import clamped
from takeforge_maya.planting.level_soles import at_plant_heights, levelling_tilts
from takeforge_maya.planting.reach import Reach, pelvis_drop
from takeforge_maya.planting.settings import FootTarget, LockPlan, LockSolution, PosedLeg, eased
from takeforge_maya.posing.limb_ik import LimbIk


def lock_ankles(tracks: Tracks, plan: LockPlan) -> LockSolution:
    """Aim each ankle at its mean, and meet that by plain IK."""
    targets = [clamped(_aim(track, plan), plan.settings.max_correction_cm) for track in tracks]
    # This lock leaves the pelvis alone, but no leg can reach a floor that its body floats over.
    snapping = [target for target in targets if target.is_a_change and plan.settings.ground is not None]
    drop = pelvis_drop([Reach(target, plan) for target in snapping], plan)
    legs = [
        _posed(target, drop, plan) if drop.any() or target.is_a_change else PosedLeg(target, {}) for target in targets
    ]
    return LockSolution(drop, legs)


def _aim(track: LimbTrack, plan: LockPlan) -> FootTarget:
    phases = plan.contacts.phases(track.limb.name)
    turn = quaternions.identity(len(phases))
    is_leg = track.limb.kind is LimbKind.LEG
    if plan.settings.level_soles and is_leg:
        turn = quaternions.from_rotvec(levelling_tilts(track, phases, turn, plan) * _faded_in(phases, plan)[:, None])
    to_ball = track.points[BALL] - track.positions[ANKLE]  # the foot rotates about its ankle, which carries the ball
    offset = _pinned_offset(track, plan) + (quaternions.rotate(turn, to_ball) - to_ball)
    target = FootTarget(track, phases, offset, turn)
    return target if plan.settings.ground is None or not is_leg else at_plant_heights(target, plan)


def _pinned_offset(track: LimbTrack, plan: LockPlan) -> Floats:
    """(rows, 3): the ankle's moves. On an in-place take the mean is taken on the treadmill."""
    phases, on_ground = plan.locked_phases(track.limb.name), plan.on_ground(track.positions[ANKLE])
    windows, evenly = Runs.of(is_down(phases) & (plan.freedom > 0)), np.ones(len(phases))
    means = windows.spread(windows.mean(on_ground, evenly[:, None]))
    return (means - on_ground) * _faded_in(phases, plan)[:, None]


def _faded_in(phases: Ints, plan: LockPlan) -> Floats:
    """(rows,): from 0 outside a window to 1 well inside it."""
    return eased(is_down(phases) & (plan.freedom > 0), plan.settings.blend_frames)


def _posed(target: FootTarget, drop: Floats, plan: LockPlan) -> PosedLeg:
    """On target wherever the leg is long enough, from a hip lowered by `drop`."""
    track = target.track
    ik = LimbIk(track, knee_only=plan.settings.knee_only)
    aim = track.points[BALL] + target.offset + target.arm - track.positions[HIP] + np.outer(drop, UP)
    # A hyperextended knee comes forward as the lock fades in: shortening it backwards would flip it.
    weight, distance = _faded_in(target.phases, plan), length(aim)
    angle = weight * ik.knee.angle_for(distance) + (1 - weight) * ik.angle_to_reach(distance)
    return PosedLeg(target, ik.pose(angle, aim, target.turn), abs(distance - ik.knee.distance_at(angle)))
