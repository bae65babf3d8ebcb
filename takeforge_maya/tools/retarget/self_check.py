"""Retarget's check of its own work: do the target's body parts point as the source's do?

It looks only at where joints are, so it does not share the transfer's beliefs about which joint turns what.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from takeforge_maya.anatomy import names
from takeforge_maya.anatomy.game_joints import ik_helpers
from takeforge_maya.anatomy.humanoid import Humanoid
from takeforge_maya.anatomy.samples import PoseSamples
from takeforge_maya.anatomy.shapes.worn import WornSkin
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, Ints, dot, length, unit
from takeforge_maya.model.character import ReferenceSource
from takeforge_maya.model.note import Note
from takeforge_maya.model.roles import SIDES, arm_roles, leg_roles
from takeforge_maya.posing.buffer import PoseBuffer
from takeforge_maya.tools.retarget.alignment import Alignment
from takeforge_maya.tools.retarget.pairing import Pairing

_EVERY = 3  # of the clip's samples
_NAMES_SHOWN = 5
_SHORTEST_LEGS = 0.02  # a shorter part has no direction to speak of
_NEAR_THE_USUAL = np.cos(np.radians(60.0))
# In degrees: what a part may differ by in motion, and the most that two builds explain beyond that.
_LIMITS = {
    "hip line": (5.0, 5.0),
    "shoulder line": (20.0, 10.0),
    "chest": (25.0, 20.0),
    "head": (15.0, 45.0),
    "upper arm": (5.0, 0.0),
    "forearm": (5.0, 0.0),
    "hand": (25.0, 20.0),
    "thigh": (5.0, 90.0),
    "shin": (10.0, 90.0),
}
_MOST_MOVE, _MOST_ARM_MOVE = 45.0, 90.0  # by the stages after the transfer. An arm may have to go round a big head
_ARM_PARTS = ("upper arm", "forearm", "hand")
_GUESSED_LEAN = (15.0, 5.0)  # in place of the chest's limits: a guessed reference pose explains little


class _Line(NamedTuple):
    """From the middle of two joints to the middle of two others. Either two may be one joint."""

    starts: tuple[int, int]
    ends: tuple[int, int]
    part_of: int  # the joint that turns it when the reference poses are aligned
    tip: Floats = np.zeros(3)  # a point beyond the first end, in its frame


class _Lines(NamedTuple):
    joints: Ints  # (4, parts): the starts and the ends
    part_of: Ints
    tips: Floats

    @classmethod
    def of(cls, lines: list[_Line]) -> _Lines:
        starts, ends, part_of, tips = map(np.array, zip(*lines, strict=True))
        return cls(np.hstack([starts, ends]).T, part_of, tips)

    def directions(self, positions: Floats, rotations: Floats) -> Floats:
        """(..., parts, 3) from world poses."""
        spans = np.einsum("e,...epx->...px", [-0.5, -0.5, 0.5, 0.5], positions[..., self.joints, :])
        return unit(spans + quaternions.rotate(rotations[..., self.joints[2], :], self.tips))


class _Parts(NamedTuple):
    names: list[tuple[str, str]]  # side and part
    source: _Lines
    target: _Lines
    limits: Floats  # (parts, 2)


def part_directions(clip: PoseSamples, made: PoseBuffer, pairing: Pairing) -> Floats:
    """(checked frames, parts, 3): how the target's parts point as it is posed now."""
    return _shared_parts(pairing).target.directions(*made.world_at(clip.frames[::_EVERY]))


def check_result(clip: PoseSamples, transferred: Floats, made: PoseBuffer, pairing: Pairing) -> list[Note]:
    """A warning for each part that planting and touches have taken far from its `transferred` directions."""
    moves, notes = _degrees(transferred, part_directions(clip, made, pairing)), []
    for (side, part), degrees, row in zip(_shared_parts(pairing).names, moves.max(0), moves.argmax(0), strict=True):
        if degrees > (_MOST_ARM_MOVE if part in _ARM_PARTS else _MOST_MOVE):
            message = (
                f"The {f'{side} {part}'.strip()} was rotated up to {degrees:.0f} degrees to keep plants and touches. "
                "If that looks wrong, correct those (--contacts, --touches), or do without (--keep feet, --no-lock)."
            )
            notes.append(Note("part-differs", message, frame=int(clip.frames[row * _EVERY]), value=float(degrees)))
    return notes


def check_transfer(
    clip: PoseSamples, transferred: Floats, pairing: Pairing, alignment: Alignment, turn: Floats
) -> list[Note]:
    """A warning for each part that differs by more than the builds explain. `turn` is from world to world."""
    parts, frames, target = _shared_parts(pairing), clip.frames[::_EVERY], pairing.target
    wanted = quaternions.rotate(turn, parts.source.directions(clip.positions[::_EVERY], clip.rotations[::_EVERY]))
    misses = _degrees(wanted, transferred)
    worst = misses.max(axis=0)
    if (worst <= parts.limits[:, 0]).all():
        return []
    builds = _degrees(
        _aligned(parts.source, pairing.source, alignment.source), _aligned(parts.target, target, alignment.target)
    )
    allowed = parts.limits[:, 0] + np.minimum(builds, parts.limits[:, 1])
    return [
        _note(pairing, *parts.names[part], float(worst[part]), int(frames[misses[:, part].argmax()]))
        for part in np.flatnonzero(worst > allowed)
    ]


@lru_cache(maxsize=4)
def joints_left_behind(pairing: Pairing) -> tuple[Note, ...]:
    """A warning, if some of the target's skin is on joints that neither hang from its body nor are driven."""
    target, skeleton, root = pairing.target, pairing.target.skeleton, pairing.target.character.root
    moving = {root, *pairing.drives, *ik_helpers(target)}
    line = set(skeleton.ancestors(root))
    loose = [
        joint
        for joint in range(len(skeleton))
        if joint not in line
        and skeleton.are_joined(joint, root)
        and moving.isdisjoint([joint, *skeleton.ancestors(joint)])
    ]
    if not loose or not (skin := WornSkin.of(skeleton, target.positions, target.rotations)):
        return ()
    worn = set(skin.bind_joints[np.unique(skin.main_binds)].tolist()).intersection(loose)
    if not (tops := [skeleton.label(joint) for joint in sorted(worn) if worn.isdisjoint(skeleton.ancestors(joint))]):
        return ()
    message = (
        f"The target's skin is weighted to {', '.join(tops[:_NAMES_SHOWN])}{', ...' * (len(tops) > _NAMES_SHOWN)}, "
        "which the body does not carry. Say which joint each follows, under 'follows' in a profile (--profile)."
    )
    return (Note("left-behind", message),)


def _degrees(directions: Floats, others: Floats) -> Floats:
    return np.degrees(np.arccos(np.clip(dot(directions, others), -1, 1)))


def _aligned(lines: _Lines, humanoid: Humanoid, rotations: Floats) -> Floats:
    turns = quaternions.multiply(rotations[lines.part_of], quaternions.inverse(humanoid.rotations[lines.part_of]))
    return quaternions.rotate(turns, lines.directions(humanoid.positions, humanoid.rotations))


@lru_cache(maxsize=4)
def _shared_parts(pairing: Pairing) -> _Parts:
    own, others = (dict(_parts_of(humanoid)) for humanoid in (pairing.source, pairing.target))
    shared = [part for part in own if part in others]
    limits = _LIMITS | ({"chest": _GUESSED_LEAN} if _guessed(pairing) else {})
    source, target = (_Lines.of([each[part] for part in shared]) for each in (own, others))
    return _Parts(shared, source, target, np.array([limits[part] for _, part in shared]))


def _parts_of(humanoid: Humanoid) -> Iterator[tuple[tuple[str, str], _Line]]:
    bones, hips = humanoid.bones, humanoid.bones["hips"]
    thighs = bones["leftUpperLeg"], bones["rightUpperLeg"]
    yield ("", "hip line"), _Line((thighs[0],) * 2, (thighs[1],) * 2, hips)
    if "leftUpperArm" in bones and "rightUpperArm" in bones:
        arms = bones["leftUpperArm"], bones["rightUpperArm"]
        yield ("", "shoulder line"), _Line((arms[0],) * 2, (arms[1],) * 2, hips)
        yield ("", "chest"), _Line(thighs, arms, hips)
    if "head" in bones and (head := _last_bone(humanoid, "head", UP)):
        yield ("", "head"), head
    for side in SIDES:
        for roles, parts in ((leg_roles(side), ("thigh", "shin")), (arm_roles(side), ("upper arm", "forearm"))):
            joints = [bones[role] for role in roles if role in bones]
            for part, (start, end) in zip(parts, pairwise(joints), strict=False):
                yield (side, part), _Line((start, start), (end, end), start)
        if joints and (hand := _last_bone(humanoid, f"{side}Hand", np.diff(humanoid.positions[joints], axis=0)[-1])):
            yield (side, "hand"), hand


def _last_bone(humanoid: Humanoid, role: str, usual: Floats) -> _Line | None:
    """To a hand's middle knuckle; else to the first joint or tip clear of the role's, if just one line leads there.

    One that lies far from the `usual` direction in the reference pose, as a jaw or a misplaced tip does, is no guide.
    """
    skeleton, start, least = humanoid.skeleton, humanoid.bones[role], _SHORTEST_LEGS * humanoid.character.size_cm
    joint = humanoid.bones.get(role.replace("Hand", "MiddleProximal"), start)
    while length(humanoid.positions[joint] - humanoid.positions[start]) < least and skeleton.children[joint]:
        children = [child for child in skeleton.children[joint] if "thumb" not in names.words(skeleton.names[child])]
        if len(children) != 1:
            return None
        joint = children[0]
    line = _Line((start, start), (joint, joint), start, skeleton.tips.get(joint, np.zeros(3)) * (joint == start))
    direction = _Lines.of([line]).directions(humanoid.positions, humanoid.rotations)[0]
    return line if direction @ unit(usual) > _NEAR_THE_USUAL else None


def _guessed(pairing: Pairing) -> list[str]:
    """The flags that would replace each guessed reference pose."""
    sides = (("--rest", pairing.source), ("--to-rest", pairing.target))
    return [flag for flag, humanoid in sides if humanoid.character.reference_source is ReferenceSource.MOTION]


def _note(pairing: Pairing, side: str, part: str, degrees: float, frame: int) -> Note:
    if flags := _guessed(pairing):
        remedy = f"A reference pose was guessed. Name a standing frame or file with {' and '.join(flags)}."
    else:
        remedy = (
            "Check its joints with `takeforge bonemap`, and correct them with --map. If they are right, one of the two "
            "reference poses is not upright: give --rest or --to-rest."
        )
    message = f"The {side}{' ' * bool(side)}{part} points up to {degrees:.0f} degrees away from the source's. {remedy}"
    return Note("part-differs", message, frame=frame, value=degrees)
