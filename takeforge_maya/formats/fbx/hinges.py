"""Posing a limb on the one axis that its knee's or elbow's limits leave free, as on a 3ds Max Biped.

A bend off that axis is the same as a bend about it after a roll of the upper bone, and a twist of the lower bone can be
left to the joints below. So only those two bones roll, and every joint stays where it is.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from takeforge_maya.formats.choosing import listed
from takeforge_maya.formats.fbx.limits import Limits
from takeforge_maya.formats.fbx.transforms import FbxChannels, Transforms
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, cross, dot, length, unit
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take

_LOCKED_DEGREES = 0.01  # an axis with less play than this is locked
_ON_AXIS = np.radians(0.002)
_SAME_PLACE = 1e-4  # of the lower bone's length
# A nearly straight limb would have to spin to turn a slight sideways bend into a forward one.
_MOST_ROLL = np.radians(45.0)
_FASTEST_ROLL_PER_S = np.radians(300.0)


class _Hinge(NamedTuple):
    joint: int
    zero: Floats  # the joint's rotation with its free channel at 0
    axis: Floats  # in the joint's own frame


def on_hinges(take: Take, transforms: Transforms, limits: Limits) -> tuple[Take, tuple[Note, ...]]:
    """The take with each hinge turning about its free axis alone, where that moves no joint and spins no bone."""
    fitted = []
    for hinge in _hinges(transforms, limits):
        if found := _fitted(take, hinge):
            take = found
            fitted.append(take.skeleton.label(hinge.joint))
    message = (
        f"Limits let {listed(fitted)} bend about one axis only, so the bones on either side were rolled to suit. "
        "No joint has moved."
    )
    return take, (Note("hinged", message),) if fitted else ()


def _hinges(transforms: Transforms, limits: Limits) -> Iterator[_Hinge]:
    low, high = limits.degrees
    locked = high - low < _LOCKED_DEGREES
    for joint in np.flatnonzero(locked.sum(axis=1) == 2).tolist():
        parent = transforms.parents[joint]  # which has to be free to roll
        if parent < 0 or locked[parent].any() or joint in limits.spaces:
            continue
        probe = FbxChannels(*(np.repeat(values, 2, axis=0) for values in transforms.defaults))
        probe.degrees[:, joint] = np.where(locked[joint], low[joint], [[0.0], [90.0]])
        zero, bent = transforms.posed(probe).rotations[:, joint]
        yield _Hinge(joint, zero, unit(quaternions.to_rotvec(quaternions.multiply(quaternions.inverse(zero), bent))))


def _fitted(take: Take, hinge: _Hinge) -> Take | None:
    """None if the joint keeps to its axis already, or cannot be made to."""
    skeleton, joint = take.skeleton, hinge.joint
    parent, children, wanted = skeleton.parents[joint], skeleton.children[joint], take.rotations[:, joint]
    if not children or skeleton.fixed.keys() & {parent, *skeleton.children[parent], *children}:
        return None
    angles = quaternions.twist_angle(quaternions.multiply(quaternions.inverse(hinge.zero), wanted), hinge.axis)
    if quaternions.angle_between(wanted, _bent(hinge, angles)).max() < _ON_AXIS:
        return None
    end = max(children, key=lambda child: (len(skeleton.descendants(child)), length(take.translations[0, child])))
    upper, lower = take.translations[:, joint], take.translations[:, end]
    if not (length(upper).all() and length(lower).all()):
        return None
    upper, aim = unit(upper), quaternions.rotate(wanted, lower)
    bent = _bent(hinge, _angles_for(hinge, upper, lower, dot(upper, aim), angles))
    shown = quaternions.rotate(bent, lower)
    rolls = np.arctan2(dot(upper, cross(shown, aim)), dot(cross(upper, shown), cross(upper, aim)))
    roll = quaternions.from_rotvec(upper * rolls[:, None])
    misses = length(quaternions.rotate(roll, shown) - aim) / length(lower)
    spins = np.abs(rolls).max() > _MOST_ROLL or (np.abs(np.diff(rolls)) * take.fps > _FASTEST_ROLL_PER_S).any()
    if spins or misses.max() > _SAME_PLACE:
        return None
    rotations, translations = take.rotations.copy(), take.translations.copy()

    def turn_alone(node: int, turn: Floats) -> None:
        """Turn a node in its own frame, and leave all below it as it is in the world."""
        rotations[:, node] = quaternions.multiply(rotations[:, node], turn)
        back = quaternions.inverse(turn)
        for child in skeleton.children[node]:
            rotations[:, child] = quaternions.multiply(back, rotations[:, child])
            if child not in (joint, end):  # which lie on the axes of the rolls
                translations[:, child] = quaternions.rotate(back, translations[:, child])

    turn_alone(parent, roll)
    turn_alone(joint, quaternions.multiply(quaternions.inverse(rotations[:, joint]), bent))
    return replace(take, rotations=rotations, translations=translations)


def _bent(hinge: _Hinge, angles: Floats) -> Floats:
    return quaternions.multiply(hinge.zero, quaternions.about(hinge.axis, angles))


def _angles_for(hinge: _Hinge, upper: Floats, lower: Floats, along: Floats, near: Floats) -> Floats:
    """The angles at which the lower bone reaches this far along the upper one: of the two, those closer to `near`."""
    upper = quaternions.rotate(quaternions.inverse(hinge.zero), upper)
    # along = fixed + a cos(angle) + b sin(angle), by Rodrigues' formula.
    fixed = dot(upper, hinge.axis) * dot(lower, hinge.axis)
    a, b = dot(upper, lower) - fixed, dot(upper, cross(hinge.axis, lower))
    straight = np.arctan2(b, a)
    bend = np.arccos(np.clip((along - fixed) / np.maximum(np.hypot(a, b), 1e-12), -1.0, 1.0))
    return straight + np.copysign(bend, np.sin(near - straight))
