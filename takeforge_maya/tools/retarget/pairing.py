"""Which of the source's joints drives each of the target's."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from takeforge_maya.anatomy import names
from takeforge_maya.anatomy.humanoid import Humanoid
from takeforge_maya.errors import RigError
from takeforge_maya.maths.arrays import Floats, length
from takeforge_maya.tools.retarget.body_parts import carriers_of

_SAME_LENGTH = 1e-4  # leg lengths


class JointSource(NamedTuple):
    """A joint turns as one source joint does, or as a mix of two."""

    first: int
    second: int
    blend: float = 0.0


@dataclass(frozen=True, eq=False)
class Pairing:
    source: Humanoid
    target: Humanoid
    drives: Mapping[int, JointSource]  # by target joint
    extras: Mapping[int, int]  # those of them that are paired outside the roles, with their source joints
    twin_scale: float | None  # the target's size over the source's, if they are one skeleton but for that


def pair_joints(source: Humanoid, target: Humanoid, extras: Mapping[int, int] | None = None) -> Pairing:
    """Pair roles with roles and share out the spine and neck. `extras` replaces the search for further pairs.

    Two humanoids are paired once, however many clips follow.
    """
    return _paired(source, target, None if extras is None else tuple(extras.items()))


@lru_cache(maxsize=4)
def _paired(source: Humanoid, target: Humanoid, given_extras: tuple[tuple[int, int], ...] | None) -> Pairing:
    extras = None if given_extras is None else dict(given_extras)
    pairs = {joint: source.bones[role] for role, joint in target.bones.items() if role in source.bones}
    twins, twin_scale = _as_twins(source, target, pairs)
    if not twins:
        carriers = carriers_of(source)
        pairs = {joint: carriers[role] for role, joint in target.bones.items() if role in carriers}
    drives = {joint: JointSource(driver, driver) for joint, driver in (twins or pairs).items()}
    if not twins:
        # Whatever lies between the hips and the joint that carries them turns with them, as one piece.
        drives[target.character.root] = drives[target.bones["hips"]]
        drives |= _trunk_without_spine(source, target)
        drives |= _shared_bend(source, source.spine, target, target.spine)
        drives |= _shared_bend(source, source.neck, target, target.neck)
    if extras is None:
        paired = {joint: drive.first for joint, drive in drives.items() if drive.blend == 0}
        extras = _further_pairs(source, target, paired | pairs, set(drives), twin_scale)
    for joint in extras.keys() & target.bones.values():
        name = target.skeleton.label(joint)
        raise RigError(f"{target.take.title}: {name} is among the extras, but it has a role. Remove one of the two.")
    drives |= {joint: JointSource(driver, driver) for joint, driver in extras.items()}
    return Pairing(source, target, drives, extras, twin_scale)


def _as_twins(source: Humanoid, target: Humanoid, pairs: dict[int, int]) -> tuple[dict[int, int], float | None]:
    """If the roles are joined by the same bones in both skeletons, each joint's twin and the ratio of their sizes."""
    twins = dict(pairs)
    hips, its_hips = target.bones["hips"], source.bones["hips"]
    for joint, twin in pairs.items():
        while joint != hips:
            joint, twin = target.skeleton.parents[joint], source.skeleton.parents[twin]
            if twin < its_hips or (joint == hips) != (twin == its_hips) or twins.get(joint, twin) != twin:
                return {}, None
            if joint in twins:
                break
            twins[joint] = twin
    below = [joint for joint in twins if joint != hips]
    own, others = _lengths(target)[below], _lengths(source)[[twins[joint] for joint in below]]
    scale = float(own.sum() / max(others.sum(), 1e-12))
    if not scale or np.abs(own - scale * others).max() > _SAME_LENGTH * target.character.size_cm:
        return {}, None
    above = zip(target.skeleton.ancestors(hips), source.skeleton.ancestors(its_hips), strict=False)
    return twins | dict(takewhile(lambda pair: pair[0] not in target.skeleton.groups, above)), scale


def _trunk_without_spine(source: Humanoid, target: Humanoid) -> dict[int, JointSource]:
    """Where one bone carries the arms and head, and a pelvis bone hangs from it, the first is the chest."""
    torso, pelvis = target.bones["hips"], target.character.pelvis
    if len(target.spine) > 1 or pelvis <= torso:
        return {}
    return {
        torso: JointSource(source.spine[-1], source.spine[-1]),
        pelvis: JointSource(source.spine[0], source.spine[0]),
    }


def _lengths(humanoid: Humanoid) -> Floats:
    return length(humanoid.skeleton.rest.translations)


def _shared_bend(source: Humanoid, drivers: list[int], target: Humanoid, chain: list[int]) -> dict[int, JointSource]:
    """Each joint of a chain but the first turns as the source's chain does at the same share of its length."""
    if len(drivers) == len(chain) or len(chain) == 1:
        places = np.arange(len(chain), dtype=float)
    else:
        places = np.interp(_shares(target, chain), _shares(source, drivers), np.arange(len(drivers)))
    return {
        joint: JointSource(drivers[int(place)], drivers[min(int(place) + 1, len(drivers) - 1)], place % 1)
        for joint, place in zip(chain[1:], places[1:].tolist(), strict=True)
    }


def _shares(humanoid: Humanoid, chain: list[int]) -> Floats:
    """How far along a chain each joint's bone ends, from 0 for the first to 1. The last counts as an average one."""
    bones = length(np.diff(humanoid.positions[chain[1:]], axis=0)) + 1e-9
    ends = np.cumsum([0.0, *bones, bones.mean() if len(bones) else 1.0])
    return ends[: len(chain)] / ends[-1]


def _further_pairs(
    source: Humanoid, target: Humanoid, paired: dict[int, int], driven: set[int], twin_scale: float | None
) -> dict[int, int]:
    """Props, hair and the like: joints of one name under paired parents, or in twins of one length."""
    skeleton, other = target.skeleton, source.skeleton
    own_lengths, other_lengths = _lengths(target), _lengths(source) * (twin_scale or np.nan)
    tolerance = _SAME_LENGTH * target.character.size_cm
    paired, found = dict(paired), {}
    taken = {*source.bones.values(), *source.spine, *source.neck, *paired.values()}
    left_out = driven | skeleton.groups | skeleton.fixed.keys() | set(target.bones.values())
    for joint, (name, parent) in enumerate(zip(skeleton.names, skeleton.parents, strict=True)):
        if joint in left_out or parent not in paired or (names.is_twist(name) and not twin_scale):
            continue
        free = [child for child in other.children[paired[parent]] if child not in taken]
        matches = [child for child in free if name and names.words(other.names[child]) == names.words(name)]
        matches += [child for child in free if abs(other_lengths[child] - own_lengths[joint]) < tolerance]
        if matches:
            found[joint] = paired[joint] = matches[0]
            taken.add(matches[0])
    return found
