"""Which joints are legs. Names propose and shape confirms; where names say nothing, shape decides alone."""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

import numpy as np

from takeforge_maya.anatomy import names
from takeforge_maya.anatomy.limbs import Path, are_alike, are_hinges, bending_joints, last_in_place, mirrored_limbs
from takeforge_maya.anatomy.many_legs import (
    Pair,
    are_on_two_bodies,
    hind_first,
    may_have_more_legs,
    prefixes,
    share_a_pelvis,
    sprawled_up,
    stand_together,
)
from takeforge_maya.anatomy.samples import PoseSamples, rest_sample
from takeforge_maya.errors import RigError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, cross, dot, length, unit
from takeforge_maya.model.roles import SIDES
from takeforge_maya.model.skeleton import Skeleton

_REMEDY = (
    "Name the feet with the Left Foot and Right Foot options, or the legs in a rig file (--rig). "
    "Retarget and Gait need the file (--to-rig for a target), which Check can write from the feet (--save-rig)."
)
_LEAST_BONE_SHARE = 0.35  # of a leg's longest bone; a shorter first bone belongs to the pelvis
_TOE_BONE_SHARE = 0.2  # and shorter last bones to the foot, however straight they run on
_LEAST_FOOT_SHARE = 0.09  # of the leg, from ankle to toe joint; a nearer joint is the heel or the arch
_LEAST_EVIDENCE = 0.02  # of a leg's length, that toes and knees lie ahead of it
_LEAST_HIP_WIDTH = 0.04  # of the leg; joints that lie on their twins are the pelvis
_COPY_GAP = 0.05  # of the leg, between the joints of two copies of it
_COLLAPSED = 0.8  # of all bones' lengths, along one axis
_MOST_FEET = 8  # of one side that are tried


class LegJoints(NamedTuple):
    name: str
    chain: tuple[int, ...]  # hip to ankle
    toe: int | None


def find_legs(poses: PoseSamples) -> list[LegJoints]:
    """The legs, hind to front and left before right. Needs neither the unit nor the up axis."""
    roles = poses.skeleton.roles
    if roles.legs:
        return [
            LegJoints(name, chain, roles.toes.get(name, find_toe(poses, chain))) for name, chain in roles.legs.items()
        ]
    mapped = _from_humanoid_map(poses.skeleton)
    pairs = [mapped] if mapped else _standing_pairs(poses, candidate_pairs(poses))
    return [
        _leg(poses, prefix + side, chain)
        for prefix, pair in zip(prefixes(len(pairs)), pairs, strict=True)
        for side, chain in zip(SIDES, pair, strict=True)
    ]


def _leg(poses: PoseSamples, name: str, chain: tuple[int, ...]) -> LegJoints:
    """Where several joints lie at the ankle, one below another, the last of them turns the foot."""
    toe = find_toe(poses, chain)
    if toe is not None and poses.skeleton.parents[toe] != chain[-1]:
        foot = [chain[-1], *poses.skeleton.line(chain[-1], toe)]
        chain = (*chain[:-1], last_in_place(poses, foot, poses.bone_lengths(chain).sum()))
    return LegJoints(name, chain, toe)


def candidate_pairs(poses: PoseSamples) -> list[Pair]:
    """Every pair of limbs that could be legs, of whichever character. Raises RigError if there is none."""
    return _from_names(poses) or _from_shape(poses)


def chains_above(poses: PoseSamples, ankles: tuple[int, int]) -> Pair:
    """The two legs that end in a pair of ankles; or none, if what lies above them is not a pair of legs."""
    skeleton = poses.skeleton
    fork = skeleton.common_ancestor(ankles)
    paths = [[joint for joint in [ankle, *skeleton.ancestors(ankle)] if joint > fork][::-1] for ankle in ankles]
    if min(map(len, paths)) < 3:
        return []
    chains = [_from_hip(poses, path, other) for path, other in (paths, paths[::-1])]
    if min(map(len, chains)) < 3:
        return []
    lengths = [poses.bone_lengths(chain) for chain in chains]
    sound = all(bones.min() > 0 for bones in lengths) and are_alike(lengths[0].sum(), lengths[1].sum())
    return [tuple(chain) for chain in chains] if sound else []


def ankle_meant_by(skeleton: Skeleton, joint: int) -> int:
    """The joint, unless it is named as a toe: then the ankle of its foot."""
    if names.leg_part(skeleton.names[joint]) != "toe":
        return joint
    return next(
        (above for above in skeleton.ancestors(joint) if names.leg_part(skeleton.names[above]) == "ankle"), joint
    )


def find_toe(poses: PoseSamples, chain: tuple[int, ...]) -> int | None:
    """The joint at the ball of the foot: the first one named so, else the first one well clear of the ankle."""
    skeleton, ankle = poses.skeleton, chain[-1]
    least = _LEAST_FOOT_SHARE * poses.bone_lengths(chain).sum()
    below = [
        joint
        for joint in names.body_below(skeleton, ankle)
        if names.is_bone(skeleton, joint) and "heel" not in names.words(skeleton.names[joint])
    ]
    clear = {joint: reach for joint in below if (reach := poses.distance(joint, ankle)) > least}
    named = [joint for joint in clear if names.leg_part(skeleton.names[joint]) == "toe"]
    firsts = [joint for joint in clear if skeleton.parents[joint] not in clear]
    if named:  # skinning helpers beside the toe joint share its name, but carry nothing
        siblings = [joint for joint in named if skeleton.parents[joint] == skeleton.parents[named[0]]]
        return _likeliest_first(skeleton, siblings)[0]
    return max(firsts, key=clear.__getitem__, default=None)


def _from_humanoid_map(skeleton: Skeleton) -> Pair:
    slots = [[side + part for part in ("UpperLeg", "LowerLeg", "Foot")] for side in SIDES]
    if not all(slot in skeleton.roles.humanoid for leg in slots for slot in leg):
        return []
    chains = [tuple(skeleton.roles.humanoid[slot] for slot in leg) for leg in slots]
    linked = all(hip in skeleton.ancestors(knee) and knee in skeleton.ancestors(ankle) for hip, knee, ankle in chains)
    return chains if linked else []


def _standing_pairs(poses: PoseSamples, candidates: list[Pair]) -> list[Pair]:
    """The candidates, if they carry one body together, and any other limbs that help them to."""
    first, *others = candidates
    # A clip may rear, fly or lie down. The pose that a skin was bound in shows what the character stands on.
    standing = rest_sample(poses.skeleton, poses.take.title) if was_bound_standing(poses.skeleton) else poses
    has_more = bool(others) or may_have_more_legs(standing, first)
    pairs = _sprawled_pairs(rest_sample(poses.skeleton)) if has_more else []
    if not pairs:
        if not all(stand_together(standing, first, other) for other in others):
            raise _unsure(poses, "several pairs of limbs could be the legs", candidates)
        pairs = list(candidates)
        for pair in _mirrored_pairs(standing) if has_more else ():
            if all(stand_together(standing, known, pair) for known in pairs):
                pairs.append(pair)
    if len(pairs) == 1:
        return [_left_first(poses, first, pairs)]
    pairs = hind_first(standing, pairs)
    return [_left_first(standing, pair, pairs) for pair in pairs]


def was_bound_standing(skeleton: Skeleton) -> bool:
    """A converted capture can have a skin on a collapsed pose, in which all bones lie along one axis."""
    if not skeleton.rest_source.is_bound:
        return False
    positions, parents = skeleton.world(skeleton.rest)[0], np.array(skeleton.parents)
    bones = (positions - positions[parents])[parents >= 0]
    bones = bones[np.argsort(length(bones))[:-1]]  # the longest may be the root bone
    spreads = np.linalg.eigvalsh(unit(bones).T @ bones)
    return bool(spreads[-1] < _COLLAPSED * spreads.sum())


def _sprawled_pairs(rest: PoseSamples) -> list[Pair]:
    """The legs of an insect or a spider: three or more pairs, on one body, that stand on their tips."""
    limbs = [pair for pair in mirrored_limbs(rest) if not names.is_trailing(rest.skeleton.names[pair[0][0]])]
    limbs = [
        pair for pair in limbs if not any(names.arm_part(rest.skeleton.names[joint]) == "hand" for joint in pair[0])
    ]
    reach = max((rest.bone_lengths(limb).sum() for limb, _ in limbs), default=0.0)
    tips = [[_last_long_bone(rest, limb) for limb in pair] for pair in limbs]
    pairs = [chains for one, other in tips if (chains := chains_above(rest, (one[-1], other[-1])))]
    pairs = [pair for pair in pairs if rest.bone_lengths(pair[0]).sum() > reach / 2]  # palps and fangs are shorter
    hips, feet = (rest.positions[0, [chain[end] for pair in pairs for chain in pair]] for end in (0, -1))
    if sprawled_up(hips, feet) is None or any(are_on_two_bodies(rest, pairs[0], pair) for pair in pairs[1:]):
        return []
    return pairs


def _from_names(poses: PoseSamples) -> list[Pair]:
    skeleton = poses.skeleton
    lefts, rights = ([_end_of_leg(skeleton, foot) for foot in _named(skeleton, side, "ankle")] for side in SIDES)
    both = product(lefts[:_MOST_FEET], rights[:_MOST_FEET])
    pairs = [chains for ankles in both if (chains := chains_above(poses, ankles))]
    # Each left foot also pairs up with other pairs' right feet, but those are further away, or of another skeleton.
    ranked, pairs = sorted(pairs, key=lambda pair: _remoteness(poses, pair)), []
    for pair in ranked:
        if not any({*pair} & {*nearer} or _is_a_copy(poses, pair, nearer) for nearer in pairs):
            pairs.append(pair)
    shins = _named(skeleton, "left", "knee")
    if not pairs and lefts and shins and not any(lower in skeleton.descendants(shins[0]) for lower in lefts):
        raise RigError(
            f"{poses.take.title}: the feet are not under the shins ({skeleton.label(lefts[0])} is not below "
            f"{skeleton.label(shins[0])}), and could not be made to follow them. "
            "List each leg's joints in a rig file (--rig)."
        )
    return pairs


def _end_of_leg(skeleton: Skeleton, foot: int) -> int:
    """Where a leg's joints are numbered up to an "end", that is the ankle, and the foot's joints start at the ball."""
    parent = skeleton.parents[foot]
    return (
        parent
        if parent >= 0 and names.is_end(skeleton.names[parent]) and "leg" in names.words(skeleton.names[parent])
        else foot
    )


def _remoteness(poses: PoseSamples, pair: Pair) -> tuple[bool, int, float]:
    skeleton, hips = poses.skeleton, (pair[0][0], pair[1][0])
    fork = skeleton.common_ancestor(hips)
    return not skeleton.are_joined(*hips), sum(len(skeleton.line(fork, hip)) for hip in hips), poses.distance(*hips)


def _is_a_copy(poses: PoseSamples, pair: Pair, other: Pair) -> bool:
    """Whether two pairs are the same legs of one body, as in an IK/FK rig."""
    gap = max(poses.distance(pair[0][end], other[0][end]) for end in (0, -1))
    return gap < _COPY_GAP * poses.bone_lengths(pair[0]).sum() and share_a_pelvis(poses.skeleton, pair, other)


def _named(skeleton: Skeleton, side: str, part: str) -> list[int]:
    """The topmost joints with such a name: a foot's own children are often called foot too."""
    found = [
        joint
        for joint, name in enumerate(skeleton.names)
        if names.leg_part(name) == part and names.side_of(name) == side and joint not in skeleton.groups
    ]
    # Rigify keeps several copies of each limb, and the skin follows the one marked DEF.
    found = [joint for joint in found if "def" in names.words(skeleton.names[joint])] or found
    return _likeliest_first(skeleton, [joint for joint in found if set(found).isdisjoint(skeleton.ancestors(joint))])


def _likeliest_first(skeleton: Skeleton, namesakes: list[int]) -> list[int]:
    """Those that carry the most joints, and then those with the plainest name."""
    return sorted(namesakes, key=lambda joint: (-len(skeleton.descendants(joint)), len(skeleton.names[joint])))


def _from_hip(poses: PoseSamples, path: Path, twin: Path) -> Path:
    """The bending joints of a path that ends in an ankle, without the bones that only lead out to the hip."""
    named = [joint for joint in path[:-2] if names.leg_part(poses.skeleton.names[joint]) == "hip"]
    if named:
        return bending_joints(poses, path[path.index(named[0]) :])
    lengths, hinged = poses.bone_lengths(path), are_hinges(poses, path)
    start = 0
    while start < min(len(path), len(twin)) - 3 and (
        (lengths[start] < _LEAST_BONE_SHARE * lengths.max() and hinged[start])
        or poses.distance(path[start], twin[start]) < _LEAST_HIP_WIDTH * lengths.sum()
    ):
        start += 1
    return bending_joints(poses, path[start:])


def _from_shape(poses: PoseSamples) -> list[Pair]:
    """Of the mirrored limbs, legs are those that branch off first: arms hang from further up the spine."""
    skeleton, pairs = poses.skeleton, _mirrored_pairs(poses)
    if not pairs:
        raise RigError(f"{poses.take.title}: no pair of legs was found, by name or by shape. {_REMEDY}")
    depths = [len(skeleton.ancestors(skeleton.common_ancestor([left[0], right[0]]))) for left, right in pairs]
    return [pair for pair, depth in zip(pairs, depths, strict=True) if depth == min(depths)]


def _mirrored_pairs(poses: PoseSamples) -> list[Pair]:
    ankles = [(_ankle_of(poses, one), _ankle_of(poses, other)) for one, other in mirrored_limbs(poses)]
    pairs = [chains for pair in ankles if (chains := chains_above(poses, pair))]
    return [pair for pair in pairs if not names.is_trailing(poses.skeleton.names[pair[0][0]])]


def _last_long_bone(poses: PoseSamples, limb: Path) -> Path:
    """The limb as far as the end of that bone."""
    bones = poses.bone_lengths(limb)
    return limb[: int(np.flatnonzero(bones >= _TOE_BONE_SHARE * bones.max())[-1]) + 2]


def _ankle_of(poses: PoseSamples, limb: Path) -> int:
    """The end of the limb's two longest successive bones."""
    joints = bending_joints(poses, _last_long_bone(poses, limb))
    lengths = poses.bone_lengths(joints)
    if len(lengths) < 2:
        return joints[-1]
    thigh = int(np.argmax(np.minimum(lengths[:-1], lengths[1:])))
    return joints[thigh + 2]


def _left_first(poses: PoseSamples, pair: Pair, hind_to_front: list[Pair]) -> Pair:
    sides = [names.side_of(poses.skeleton.names[chain[-1]]) for chain in pair]
    if set(sides) == set(SIDES):
        return pair if sides[0] == "left" else pair[::-1]
    hips, ankles = (poses.positions[:, [chain[link] for chain in pair]] for link in (0, -1))
    if len(hind_to_front) > 1:
        forward = poses.positions[:, hind_to_front[-1][0][0]] - poses.positions[:, hind_to_front[0][0][0]]
        tops, ends = (poses.positions[0, [leg[end] for each in hind_to_front for leg in each]] for end in (0, -1))
        up = sprawled_up(tops, ends)
        leftward = cross(unit((hips - ankles).sum(axis=1)) if up is None else up, unit(forward))
    else:
        leftward = _leftward(poses, pair[0]) + _leftward(poses, pair[1])
    evidence = dot(leftward, unit(hips[:, 0] - hips[:, 1])).mean()
    if abs(evidence) < _LEAST_EVIDENCE:
        raise _unsure(poses, "nothing shows which leg is the left one", [pair])
    return pair if evidence > 0 else pair[::-1]


def _leftward(poses: PoseSamples, chain: tuple[int, ...]) -> Floats:
    """(samples, 3): up x forward, where toes point forward and so does a bent knee."""
    hip, knee, ankle = (poses.positions[:, joint] for joint in (chain[0], chain[1], chain[-1]))
    skeleton, end = poses.skeleton, find_toe(poses, chain) or [chain[-1], *poses.skeleton.descendants(chain[-1])][-1]
    toes = poses.positions[:, end] + quaternions.rotate(poses.rotations[:, end], skeleton.tips.get(end, np.zeros(3)))
    forward = knee - (hip + ankle) / 2 + toes - ankle
    return cross(unit(hip - ankle), forward) / np.maximum(length(hip - ankle), 1e-12)[:, None]


def _unsure(poses: PoseSamples, cause: str, pairs: list[Pair]) -> RigError:
    label = poses.skeleton.label
    candidates = "; ".join(f"{label(left[-1])} and {label(right[-1])}" for left, right in pairs)
    return RigError(f"{poses.take.title}: unsure of the legs: {cause}. Candidate feet: {candidates}. {_REMEDY}")
