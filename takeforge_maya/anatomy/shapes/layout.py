"""Which parts a body has, where each lies in the reference pose, and which joints' skin belongs to it."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from takeforge_maya.anatomy import names
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Floats, Ints, cross, length, unit
from takeforge_maya.model.character import Character
from takeforge_maya.model.roles import FINGERS, Bones, arm_roles
from takeforge_maya.model.shapes import HEAD, TRUNK

_MOST_CARRIERS = 8  # as the kernel has room for
_HAND_FOREARMS = 0.72  # a hand's length, where only the forearm is known
_HEAD_LEGS = 0.22  # from the head joint to the crown
_STUB_TRUNKS = 0.7  # a tail or a lock of hair that is shorter is part of the body
_SHORTEST_LEGS = 0.02


@dataclass(frozen=True, eq=False)
class Segment:
    """A part as the skeleton shows it, in the world."""

    name: str
    kind: str  # its name without its limb's: thigh, hand, trunk
    carriers: tuple[int, ...]
    start: Floats
    end: Floats
    front: Floats
    is_front_known: bool = True  # a hand without knuckles does not show its palm

    @property
    def length_cm(self) -> float:
        return float(length(self.end - self.start))

    @property
    def axes(self) -> Floats:
        """(3, 3) columns: to the front, across, and along."""
        along = unit(self.end - self.start)
        across = max((cross(along, each) for each in (self.front, 1e-3 * UP, 1e-3 * np.eye(3)[0])), key=length)
        return np.column_stack([cross(unit(across), along), unit(across), along])


def segments_of(character: Character, bones: Bones, positions: Floats, rotations: Floats) -> list[Segment]:
    """The trunk first. Without humanoid `bones`, it is all that is not a leg."""
    legs, size = character.legs, character.size_cm
    hips = positions[[leg.hip for leg in legs]]
    forward = unit(cross((hips[0] - hips[:2][-1]) * HORIZONTAL, UP))
    segments = [_trunk(character, bones, positions, forward)]
    if "head" in bones:
        start = positions[bones["head"]]
        segments.append(Segment(HEAD, HEAD, (bones["head"],), start, start + _HEAD_LEGS * size * UP, forward))

    def add(limb: str, kind: str, joint: int, end: Floats, front: Floats = forward) -> None:
        if length(end - positions[joint]) > _SHORTEST_LEGS * size:
            segments.append(Segment(f"{limb} {kind}", kind, (joint,), positions[joint], end, front))

    for leg in legs:
        for kind, (joint, below) in zip(("thigh", "shin", "cannon"), pairwise(leg.chain), strict=False):
            add(leg.name, kind, joint, positions[below])
        tip = leg.probes[-1]
        add(
            leg.name, "foot", leg.ankle, positions[tip.joint] + quaternions.rotate(rotations[tip.joint], tip.offset), UP
        )
    for side in ("left", "right"):
        if f"{side}Hand" in bones:
            shoulder, elbow, wrist = (bones[role] for role in arm_roles(side))
            add(side, "upper arm", shoulder, positions[elbow])
            add(side, "forearm", elbow, positions[wrist])
            along, palm = _hand_axes(bones, side, positions, forward)
            reach = _HAND_FOREARMS * length(positions[wrist] - positions[elbow])
            start, has_knuckles = positions[wrist], len(_knuckles(bones, side)) > 1
            segments.append(Segment(f"{side} hand", "hand", (wrist,), start, start + reach * along, palm, has_knuckles))
    return segments


def owners_of(character: Character, bones: Bones, segments: list[Segment], positions: Floats) -> Ints:
    """Per joint, the row of the part whose skin it carries; -1 if it trails like hair or a tail, or is another's.

    One more row at the end is -1.
    """
    skeleton = character.skeleton
    tops = {segment.carriers[0]: row for row, segment in enumerate(segments)} | {character.root: 0}
    body = {*bones.values(), *(joint for leg in character.legs for joint in leg.joints)}
    owners = np.full(len(skeleton) + 1, -1)
    for joint, parent in enumerate(skeleton.parents):
        trails = joint not in body and names.is_trailing(skeleton.names[joint])
        if trails:
            reach = length(positions[[joint, *skeleton.descendants(joint)]] - positions[joint]).max()
            trails = bool(reach > _STUB_TRUNKS * segments[0].length_cm)
        owners[joint] = tops.get(joint, -1 if trails else owners[parent])
    return owners


def _trunk(character: Character, bones: Bones, positions: Floats, forward: Floats) -> Segment:
    skeleton, hips = character.skeleton, [leg.hip for leg in character.legs]
    tops = [bones[role] for role in ("leftUpperArm", "rightUpperArm") if role in bones] or hips[2:]
    start = positions[hips[:2]].mean(axis=0)
    end = positions[tops].mean(axis=0) if tops else start
    if length(end - start) < _SHORTEST_LEGS * character.size_cm:
        end = start + 0.5 * character.size_cm * UP
    base = bones.get("hips", character.pelvis)
    chest = next((bones[role] for role in ("upperChest", "chest", "spine") if role in bones), base)
    line = [base, *skeleton.line(base, chest)]
    carriers = tuple(line[row] for row in np.unique(np.linspace(0, len(line) - 1, _MOST_CARRIERS).round().astype(int)))
    return Segment(TRUNK, TRUNK, carriers, start, end, forward)


def _hand_axes(bones: Bones, side: str, positions: Floats, forward: Floats) -> tuple[Floats, Floats]:
    """Along the hand and out of its palm. Without knuckles, the thumb is taken to point as in a T-pose: forwards."""
    _, elbow, wrist = positions[[bones[role] for role in arm_roles(side)]]
    knuckles = positions[_knuckles(bones, side)]
    along, sign = unit(wrist - elbow), 1 if side == "left" else -1
    thumb = quaternions.rotate(quaternions.between(sign * cross(UP, forward), along), forward)
    if len(knuckles) > 1:
        along, thumb = unit(knuckles.mean(axis=0) - wrist), knuckles[0] - knuckles[-1]
    return along, sign * unit(cross(along, thumb))


def _knuckles(bones: Bones, side: str) -> list[int]:
    return [bones[role] for finger in FINGERS[1:] if (role := f"{side}{finger}Proximal") in bones]
