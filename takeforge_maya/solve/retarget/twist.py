"""Twist joints share out a bone's roll, so that the skin does not wring at the shoulder, hip, wrist or ankle."""

from __future__ import annotations

import numpy as np

from takeforge_maya.analysis import names
from takeforge_maya.analysis.humanoid import Humanoid
from takeforge_maya.analysis.legs import SIDES
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, cross, length, unit
from takeforge_maya.model.humanoid import arm_roles, leg_roles
from takeforge_maya.solve.retarget.pairing import Pairing

_ON_THE_BONE = 0.005  # of its length: a joint within the chain that lies further off would move the limb by rolling


def shared_rolls(rotations: Floats, pairing: Pairing) -> dict[int, Floats]:
    """New local tracks that roll each undriven twist joint by its share. No limb moves, and no hand or foot turns.

    An upper bone's twist joints lead from no roll at its start to the bone's own. A lower bone's lead from a plain
    hinge to the roll of the hand or foot.
    """
    figure = pairing.target
    tracks: dict[int, Floats] = {}
    for roles in (roles(side) for side in SIDES for roles in (arm_roles, leg_roles)):
        upper, lower, tip = (figure.bones.get(role, -1) for role in roles)
        for bone, end in ((upper, lower), (lower, tip)) if upper in pairing.drives else ():
            if shares := _twist_joints(pairing, bone, end):
                now = {joint: tracks.get(joint, rotations[:, joint]) for joint in (bone, *shares, end)}
                tracks |= _rolled(figure, now, bone, end, shares, is_lower=bone == lower)
    return tracks


def _twist_joints(pairing: Pairing, bone: int, end: int) -> dict[int, float]:
    """Those within the chain, whatever their names, and those so named beside it; each with how far along it lies."""
    skeleton, positions = pairing.target.skeleton, pairing.target.positions
    within = skeleton.line(bone, end)[:-1]
    joints = [bone, *within]
    for joint in joints:
        joints += [
            child
            for child in skeleton.children[joint]
            if child not in (*within, end) and names.is_twist(skeleton.names[child])
        ]
    joints = [joint for joint in joints[1:] if joint not in pairing.drives and joint not in skeleton.fixed]
    if not joints or not set(within) <= set(joints):
        return {}
    span = positions[end] - positions[bone]
    offsets = (positions[joints] - positions[bone]) / (span @ span)
    if (length(cross(offsets[: len(within)], span)) > _ON_THE_BONE).any():
        return {}
    return dict(zip(joints, np.clip(offsets @ span, 0.0, 1.0).tolist(), strict=True))


def _rolled(
    figure: Humanoid, now: dict[int, Floats], bone: int, end: int, shares: dict[int, float], is_lower: bool
) -> dict[int, Floats]:
    """The tracks that change, of a bone, its twist joints and the joint at its end."""
    parents, stance = figure.skeleton.parents, figure.rig.stance.rotations
    along = unit(figure.positions[end] - figure.positions[bone])
    axes = dict(zip(now, quaternions.rotate(quaternions.inverse(figure.rotations[list(now)]), along), strict=True))

    def roll(joint: int) -> Floats:
        return quaternions.twist_angle(
            quaternions.multiply(quaternions.inverse(stance[joint]), now[joint]), axes[joint]
        )

    own = roll(bone)
    total = own + roll(end) if is_lower else own
    changes = {joint: share * total - own for joint, share in shares.items()}
    if is_lower or parents[end] != bone:
        changes[bone] = -own
    rolls = {joint: quaternions.about(axes[joint], change) for joint, change in changes.items()}
    tracks = {}
    for joint, track in now.items():
        if joint in rolls:
            track = quaternions.multiply(track, rolls[joint])
        if parents[joint] in rolls:
            track = quaternions.multiply(quaternions.inverse(rolls[parents[joint]]), track)
        if track is not now[joint]:
            tracks[joint] = quaternions.continuous(track)
    return tracks
