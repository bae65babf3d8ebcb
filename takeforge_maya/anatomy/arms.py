"""Which joints are arms and fingers. As with legs, names propose and shape decides where they say nothing."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from itertools import combinations, pairwise

import numpy as np

from takeforge_maya.anatomy import names
from takeforge_maya.anatomy.limbs import Path, mirrored_limbs
from takeforge_maya.anatomy.names import is_bone
from takeforge_maya.anatomy.samples import PoseSamples
from takeforge_maya.errors import RigError
from takeforge_maya.model.roles import FINGERS, SIDES, arm_roles, finger_roles
from takeforge_maya.model.skeleton import Skeleton

# In the order tried: a "RingPinky" is a little finger.
_FINGER_NAMES = {
    "Thumb": re.compile(r"thumb"),
    "Little": re.compile(r"pink|little|small"),
    "Index": re.compile(r"index|point|fore ?finger"),
    "Middle": re.compile(r"\bmid"),
    "Ring": re.compile(r"\bring"),
}
_LEAST_SHOULDER_WIDTH = 0.55  # of the upper arm; a bone that starts nearer to its twin is a clavicle
_STIFFNESS = 8  # the power of straightness in an arm's merit: a bone that bends by 45 degrees counts for half
_LEAST_ARM_SHARE = 0.25  # of the leg
_NO_LENGTH = 1e-3  # leg lengths


def find_arms(poses: PoseSamples, body: Collection[int], leg_cm: float) -> list[dict[str, int]]:
    """The upper arm, lower arm and hand of each arm among the joints of the upper `body`, as if it were the left."""
    skeleton = poses.skeleton
    hands = [_named_hands(skeleton, body, side) for side in SIDES]
    if max(map(len, hands)) == 1:
        paths = [[*skeleton.ancestors(hand)[::-1], hand] for found in hands for hand in found]
        paths = [[joint for joint in path if joint in body] for path in paths]
    else:
        # A limb that ends at its elbow has no hand, and its clavicle must not pass for an upper arm.
        paths = [
            path for path in _paths_by_shape(poses, body, leg_cm) if not names.ELBOW.search(_text(skeleton, path[-1]))
        ]
    if len(paths) == 2:
        fork = skeleton.common_ancestor([path[-1] for path in paths])
        paths = [[joint for joint in path if joint > fork] for path in paths]
    arms = [_arm(poses, path, twin) for path, twin in zip(paths, paths[::-1], strict=True) if len(path) >= 3]
    return [dict(zip(arm_roles("left"), arm, strict=True)) for arm in arms]


def find_fingers(poses: PoseSamples, hand: int, side: str) -> dict[str, int]:
    """The roles of a hand's fingers. A lone joint is a marker or a mitten, not a finger."""
    skeleton = poses.skeleton
    joints = [joint for joint in skeleton.descendants(hand) if is_bone(skeleton, joint)]
    named: dict[str, Path] = {}
    for joint in joints:
        text = _text(skeleton, joint)
        if finger := next((finger for finger, pattern in _FINGER_NAMES.items() if pattern.search(text)), None):
            line = named.setdefault(finger, [])
            if not line or skeleton.parents[joint] == line[-1]:
                line.append(joint)
    bones: dict[str, int] = {}
    for finger, line in (named or _fingers_by_shape(poses, hand, joints)).items():
        line = line if finger == "Thumb" else _from_knuckle(poses, hand, line)
        if len(line) > 1:
            bones |= zip(finger_roles(side, finger), line, strict=False)
    return bones


def has_named_arm(skeleton: Skeleton, arm: Sequence[int]) -> bool:
    """Whether an upper arm, lower arm and hand are all there, and are called so."""
    patterns = names.UPPER_ARM, names.ELBOW, names.HAND
    return min(arm) >= 0 and all(each.search(_text(skeleton, joint)) for joint, each in zip(arm, patterns, strict=True))


def topmost_named(skeleton: Skeleton, joints: Collection[int], pattern: re.Pattern[str]) -> list[int]:
    """Those of the joints with such a name that have no other above them."""
    found = {joint for joint in joints if pattern.search(_text(skeleton, joint)) and is_bone(skeleton, joint)}
    return sorted(
        joint for joint in found if skeleton.parents[joint] not in found and found.isdisjoint(skeleton.ancestors(joint))
    )


def _text(skeleton: Skeleton, joint: int) -> str:
    return " ".join(names.words(skeleton.names[joint]))


def _named_hands(skeleton: Skeleton, body: Collection[int], side: str) -> list[int]:
    joints = [joint for joint in body if names.side_of(skeleton.names[joint]) == side]
    return topmost_named(skeleton, joints, names.HAND) or topmost_named(skeleton, joints, names.PALM)


def _paths_by_shape(poses: PoseSamples, body: Collection[int], leg_cm: float) -> list[Path]:
    """The mirrored limbs of the upper body, as far as their hands. Of several pairs, the one with fingers."""
    pairs = [
        [_to_hand(poses, limb, twin, leg_cm) for limb, twin in (pair, pair[::-1])]
        for pair in mirrored_limbs(poses)
        if pair[0][0] in body and poses.bone_lengths(pair[0]).sum() > _LEAST_ARM_SHARE * leg_cm
    ]
    pairs = [pair for pair in pairs if not names.is_trailing(poses.skeleton.names[pair[0][0]])] or pairs
    pairs = [pair for pair in pairs if _has_fingers(poses.skeleton, pair[0][-1])] or pairs
    if len(pairs) > 1:
        label = poses.skeleton.label
        candidates = "; ".join(f"{label(one[-1])} and {label(other[-1])}" for one, other in pairs)
        raise RigError(
            f"{poses.take.title}: several pairs of limbs could be the arms. Candidate hands: {candidates}. "
            "Name the joints in a bone map (--map)."
        )
    return pairs[0] if pairs else []


def _has_fingers(skeleton: Skeleton, joint: int) -> bool:
    return sum(bool(skeleton.children[child]) for child in skeleton.children[joint]) > 2


def _to_hand(poses: PoseSamples, limb: Path, twin: Path, leg_cm: float) -> Path:
    """Up to where the fingers branch, or else to the end of the two longest successive bones."""
    for index, joint in enumerate(limb[2:], start=2):
        if _has_fingers(poses.skeleton, joint):
            return limb[: index + 1]
    lengths = poses.bone_lengths(limb)
    bones = [index for index, bone in enumerate(lengths) if bone > _NO_LENGTH * leg_cm]

    def merit(pair: tuple[int, int]) -> tuple[bool, float]:
        width = poses.distance(limb[pair[0]], twin[pair[0]])
        return width > _LEAST_SHOULDER_WIDTH * lengths[pair[0]], lengths[list(pair)].min()

    _, forearm = max(pairwise(bones), key=merit, default=(0, len(limb) - 2))
    return limb[: forearm + 2]


def _arm(poses: PoseSamples, path: Path, twin: Path) -> tuple[int, int, int]:
    """Of the joints that lead to a hand, the two that start long, even and stiff bones, as far as names allow."""
    skeleton, hand = poses.skeleton, path[-1]
    along = dict(zip(path, [0.0, *np.cumsum(poses.bone_lengths(path)).tolist()], strict=True))
    twins = dict(zip(path[::-1], twin[::-1], strict=False))
    elbows, uppers = (topmost_named(skeleton, path[:-1], pattern) for pattern in (names.ELBOW, names.UPPER_ARM))

    def by_name(upper: int, elbow: int) -> tuple[int, int]:
        return (elbow in elbows) + (upper in uppers), is_bone(skeleton, upper) + is_bone(skeleton, elbow)

    def by_shape(joints: tuple[int, int]) -> tuple[bool, float]:
        upper, elbow = joints
        lengths = along[elbow] - along[upper], along[hand] - along[elbow]
        wide = poses.distance(upper, twins.get(upper, upper)) > _LEAST_SHOULDER_WIDTH * lengths[0]
        spans = poses.distance(upper, elbow) * poses.distance(elbow, hand)
        straightness = spans / max(lengths[0] * lengths[1], 1e-12)
        return wide, straightness**_STIFFNESS * min(lengths) ** 2 / max(*lengths, 1e-12)

    merits = {joints: by_name(*joints) for joints in combinations(path[:-1], 2)}
    best = max(merits.values())
    return *max((joints for joints, merit in merits.items() if merit == best), key=by_shape), hand


def _from_knuckle(poses: PoseSamples, hand: int, line: Path) -> Path:
    """A finger without its metacarpal, which starts nearer to the wrist than it is long."""
    in_palm = len(line) > 2 and poses.distance(hand, line[0]) < poses.distance(line[0], line[1])
    return line[in_palm:]


def _fingers_by_shape(poses: PoseSamples, hand: int, joints: list[int]) -> dict[str, Path]:
    """The thumb's last joints lie nearest to the wrist along the bones, and the others follow in order from it."""
    skeleton, lines = poses.skeleton, []
    for leaf in (joint for joint in joints if set(skeleton.children[joint]).isdisjoint(joints)):
        line = [leaf]
        while (above := skeleton.parents[line[0]]) != hand and len(skeleton.children[above]) == 1:
            line.insert(0, above)
        lines += [line] * (len(line) > 1)
    if len(lines) < 2:
        return {}
    thumb = min(lines, key=lambda line: poses.bone_lengths([hand, *line]).cumsum()[-3:].mean())
    lines.remove(thumb)
    lines.sort(key=lambda line: poses.distance(thumb[1], _from_knuckle(poses, hand, line)[0]))
    return dict(zip(FINGERS, [thumb, *lines], strict=False))
