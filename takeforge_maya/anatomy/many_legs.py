"""Characters with more than two legs: which further limbs stand on the ground, and what each is called."""

from __future__ import annotations

import numpy as np

from takeforge_maya.anatomy import names
from takeforge_maya.anatomy.limbs import mirrored_limbs
from takeforge_maya.anatomy.samples import PoseSamples
from takeforge_maya.maths.arrays import Floats, dot, length, unit
from takeforge_maya.model.skeleton import Skeleton

Pair = list[tuple[int, ...]]  # two chains from hip to ankle, the left one first once that is known

_SAME_LEVEL = 0.35  # leg lengths between the lowest ankles of two pairs that stand on one floor,
_MOSTLY = 0.7  # in this share of the samples
_APART = 0.15  # leg lengths between two pairs' hips; nearer ones are copies of one pair, as in an IK/FK rig
_TRUNK_STRETCH = 0.5  # leg lengths; hips whose distance varies by more are not on one trunk
_FLAT = 0.1  # leg lengths between the feet of a many-legged body and their plane
_CLEAR = 0.02  # and at least this between that plane and each hip
_UPRIGHT = np.cos(np.radians(40.0))
_FRONT_WORDS = frozenset({"front", "fore", "arm", "hand", "frnt"})
_HIND_WORDS = frozenset({"hind", "back", "rear"})


def may_have_more_legs(poses: PoseSamples, pair: Pair) -> bool:
    """A quick test that spares bipeds the search: is any other joint usually as low as these feet?"""
    skeleton = poses.skeleton
    others = set(skeleton.descendants(skeleton.common_ancestor([chain[0] for chain in pair])))
    others -= {joint for chain in pair for joint in (chain[0], *skeleton.descendants(chain[0]))}
    ends = [joint for joint in others if not skeleton.children[joint]]
    return bool(ends) and _is_mostly_low(poses, [pair], ends)


def stand_together(poses: PoseSamples, pair: Pair, other: Pair) -> bool:
    """Whether both pairs carry one body. The arms of a humanoid do not, even while it crawls."""
    skeleton = poses.skeleton
    body = skeleton.common_ancestor([pair[0][0], other[0][0]])
    if body < 0 or body in skeleton.groups or {*pair[0], *pair[1]} & {*other[0], *other[1]}:
        return False
    trunk = _middle(poses.positions, other, 0) - _middle(poses.positions, pair, 0)
    if length(trunk).mean() < _APART * _length(poses, pair) or are_on_two_bodies(poses, pair, other):
        return False
    rest = skeleton.world(skeleton.rest)[0]
    rest_trunk = _middle(rest, other, 0) - _middle(rest, pair, 0)
    is_humanoid = unit(rest_trunk) @ unit(_middle(rest, pair, 0) - _middle(rest, pair, -1)) > _UPRIGHT
    return not is_humanoid and _is_mostly_low(poses, [pair, other], [chain[-1] for chain in other])


def share_a_pelvis(skeleton: Skeleton, pair: Pair, other: Pair) -> bool:
    """Whether one pair hangs, however far down, from the joint where the other meets."""
    hips, other_hips = [leg[0] for leg in pair], [leg[0] for leg in other]
    return skeleton.common_ancestor(hips + other_hips) in map(skeleton.common_ancestor, (hips, other_hips))


def are_on_two_bodies(poses: PoseSamples, pair: Pair, other: Pair) -> bool:
    """Whether no one trunk can hold both: they move apart, or each has a pair of arms above it."""
    skeleton = poses.skeleton
    if share_a_pelvis(skeleton, pair, other):
        return False
    trunk = length(_middle(poses.positions, other, 0) - _middle(poses.positions, pair, 0))
    if not skeleton.are_joined(pair[0][0], other[0][0]) or np.ptp(trunk) > _TRUNK_STRETCH * _length(poses, pair):
        return True
    limbs = [limb for limb, _ in mirrored_limbs(poses)]
    bodies = (set(skeleton.descendants(skeleton.common_ancestor([leg[0] for leg in each]))) for each in (pair, other))
    return all(sum(limb[0] in body for limb in limbs) > 1 for body in bodies)


def sprawled_up(hips: Floats, feet: Floats) -> Floats | None:
    """Which way is up for six or more legs, which may point anywhere: off the plane of their feet, if they have one."""
    if len(feet) < 6:
        return None
    centre, size = feet.mean(axis=0), length(hips - feet).mean()
    normal = np.linalg.svd(feet - centre)[2][-1]
    heights = (hips - centre) @ normal
    is_a_floor = (
        np.abs((feet - centre) @ normal).max() < _FLAT * size and (heights * np.sign(heights[0])).min() > _CLEAR * size
    )
    return normal * np.sign(heights[0]) if is_a_floor else None


def hind_first(poses: PoseSamples, pairs: list[Pair]) -> list[Pair]:
    """The pairs along the body. The front is where names say so, else where the spine leads, else towards +Z."""
    skeleton = poses.skeleton
    places = np.array([_middle(poses.positions[0], pair, 0) for pair in pairs])
    along = unit(places[np.argmax(length(places - places.mean(axis=0)))] - places.mean(axis=0))
    pairs = [pairs[index] for index in np.argsort(places @ along)]

    def frontness(pair: Pair) -> tuple[int, int, float]:
        words = {word for joint in pair[0] for word in names.words(skeleton.names[joint])}
        depth = len(skeleton.ancestors(skeleton.common_ancestor([chain[0] for chain in pair])))
        ahead = _middle(poses.positions[0], pair, 0)[2]
        return bool(words & _FRONT_WORDS) - bool(words & _HIND_WORDS), depth, ahead

    return pairs if frontness(pairs[0]) <= frontness(pairs[-1]) else pairs[::-1]


def prefixes(count: int) -> list[str]:
    """What goes before left and right, from the hind pair to the front one."""
    middles = ["middle_"] if count == 3 else [f"middle{number}_" for number in range(1, count - 1)]
    return ["", *middles, "front_"][:count] if count > 1 else [""]


def _middle(positions: Floats, pair: Pair, link: int) -> Floats:
    return (positions[..., pair[0][link], :] + positions[..., pair[1][link], :]) / 2


def _length(poses: PoseSamples, pair: Pair) -> float:
    return float(poses.bone_lengths(pair[0]).sum())


def _is_mostly_low(poses: PoseSamples, pairs: list[Pair], joints: list[int]) -> bool:
    """Whether the lowest of the joints is usually level with the first pair's lower ankle. The legs point down."""
    legs = [_middle(poses.positions, pair, 0) - _middle(poses.positions, pair, -1) for pair in pairs]
    up, pair = unit(np.sum(legs, axis=(0, 1))), pairs[0]
    own, others = (dot(poses.positions[:, some], up).min(axis=1) for some in ([pair[0][-1], pair[1][-1]], joints))
    return bool(np.mean(others - own < _SAME_LEVEL * _length(poses, pair)) > _MOSTLY)
