"""What a joint's name says about it, in the conventions of the common rigs."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from takeforge_maya.model.skeleton import Skeleton

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SIDE_OF_WORD = {
    **dict.fromkeys(("left", "l", "lf", "lft"), "left"),
    **dict.fromkeys(("right", "r", "rt", "rgt"), "right"),
}
_RUN_TOGETHER = re.compile(r"(left|right|[lr](?=femur|tibia|foot|toe|thigh|shin|calf|knee|ankle|hip|hand|wrist))(.+)")

HIPS_NAME = re.compile(r"\bhips?\b|pelvis")
_HELPERS = frozenset({"ik", "fk", "pole", "pv", "target", "ctrl", "ctl", "control", "effector", "mch", "footsteps"})
_TWISTS = frozenset({"twist", "roll", "twst"})
_ENDS = frozenset({"end", "nub", "tip", "site"})
_TRAILING = frozenset({"cape", "cloak", "cloth", "coat", "dress", "hair", "robe", "skirt", "tail"})
_WINGS = frozenset({"wing", "wings", "feather", "fin", "antenna", "tentacle"})
_LEG_PARTS = (
    ("toe", re.compile(r"toe|\bball\b|fore ?foot")),
    ("ankle", re.compile(r"foot|ankle|talus|\bpaw\b|\bhoof\b")),
    ("hip", re.compile(r"thigh|femur|\bup(per)? ?leg|\bleg up")),
    ("knee", re.compile(r"knee|shin|calf|tibia|\blow(er)? ?leg|\bleg low")),
)
HAND = re.compile(r"hand\b|wrist")
PALM = re.compile(r"\bpalm\b")
ELBOW = re.compile(r"fore ?arm|\blow(er)? ?arm|\barm low|elbow|ulna")
UPPER_ARM = re.compile(r"\bup(per)? ?arm|humerus|shldr|\barm\b")
_ARM_PARTS = (
    (None, re.compile(r"thumb|index|middle|\bring|pink|little|finger")),
    ("hand", HAND),
    ("elbow", ELBOW),
    ("upper arm", UPPER_ARM),
    ("clavicle", re.compile(r"clav|collar|shoulder")),
)
# MikuMikuDance's standard bones, in English. Of two that start alike, the longer comes first.
_JAPANESE = {
    "左": "left", "右": "right", "全ての親": "root", "センター": "center", "グルーブ": "groove",
    "腰キャンセル": "cancel", "腰": "hips", "下半身": "pelvis", "上半身": "spine", "頭": "head", "目": "eye",
    "足首": "ankle", "足先": "toe", "つま先": "toe", "足IK": "foot ik", "足": "thigh", "ひざ": "knee", "膝": "knee",
    "肩": "shoulder", "腕": "arm", "ひじ": "elbow", "肘": "elbow", "手首": "wrist", "手捩": "forearm twist",
    "捩": "twist", "首": "neck", "親指": "thumb", "人差指": "index", "人指": "index", "中指": "middle", "薬指": "ring",
    "小指": "little", "先": "end", "髪": "hair", "スカート": "skirt",
}  # fmt: skip
_JAPANESE_WORD = re.compile("|".join(_JAPANESE))


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """Lower-case words and numbers, without the namespace: "rig:LeftUpLeg_01" gives left, up, leg, 01."""
    found: list[str] = []
    name = _JAPANESE_WORD.sub(lambda match: f" {_JAPANESE[match[0]]} ", unicodedata.normalize("NFKC", name))
    for word in map(str.lower, _WORD.findall(name.rpartition("|")[2].rpartition(":")[2])):
        joined = _RUN_TOGETHER.fullmatch(word)
        found += joined.groups() if joined else [word]
    return tuple(found)


def side_of(name: str) -> str | None:
    """left, right or None."""
    return next((_SIDE_OF_WORD[word] for word in words(name) if word in _SIDE_OF_WORD), None)


def sideless(name: str) -> tuple[str, ...]:
    """The words that a joint shares with its twin on the other side."""
    return tuple(word for word in words(name) if word not in _SIDE_OF_WORD)


def is_helper(name: str) -> bool:
    """An IK target, control or other node that only serves the rig."""
    return not _HELPERS.isdisjoint(words(name))


def is_twist(name: str) -> bool:
    """A joint that only shares out a bone's roll."""
    return not _TWISTS.isdisjoint(words(name))


def is_end(name: str) -> bool:
    """A marker for where the last bone of a chain ends."""
    return not _ENDS.isdisjoint(words(name))


def is_trailing(name: str) -> bool:
    """Clothing, hair, a tail or a wing, which can come in pairs like arms and legs."""
    return not (_TRAILING.isdisjoint(words(name)) and _WINGS.isdisjoint(words(name)))


def is_bone(skeleton: Skeleton, joint: int) -> bool:
    """A joint that could have a role: no group, helper, twist joint or end marker."""
    name = skeleton.names[joint]
    return not (joint in skeleton.groups or is_helper(name) or is_twist(name) or is_end(name))


def body_below(skeleton: Skeleton, joint: int) -> list[int]:
    """All below the joint, nearest first, but helpers and whatever they carry."""
    found = [joint]
    for above in found:
        found += [child for child in skeleton.children[above] if not is_helper(skeleton.names[child])]
    return found[1:]


def arm_part(name: str) -> str | None:
    """clavicle, upper arm, elbow, hand or None."""
    text = " ".join(words(name))
    return next((part for part, pattern in _ARM_PARTS if pattern.search(text)), None)


@lru_cache(maxsize=4096)
def leg_part(name: str) -> str | None:
    """hip, knee, ankle, toe or None. "Leg" and "Hip" alone say nothing: rigs disagree on what they mean."""
    if is_helper(name) or is_twist(name) or is_end(name):
        return None
    text = " ".join(words(name))
    return next((part for part, pattern in _LEG_PARTS if pattern.search(text)), None)
