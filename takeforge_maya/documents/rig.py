"""The rig file, in which a user says which joints are legs."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise
from typing import Any

from takeforge_maya.documents.base import DocumentLike, Entry, open_document
from takeforge_maya.errors import RigError
from takeforge_maya.model.character import Character
from takeforge_maya.model.skeleton import Skeleton

RIG_VERSION = 1


def rig_document(character: Character) -> dict[str, Any]:
    skeleton = character.skeleton
    legs = {
        leg.name: {
            "chain": [skeleton.label(joint) for joint in leg.chain],
            "toe": None if leg.toe is None else skeleton.label(leg.toe),
        }
        for leg in character.legs
    }
    return {"version": RIG_VERSION, "root": skeleton.label(character.root), "legs": legs}


def with_rig_file(skeleton: Skeleton, source: DocumentLike) -> Skeleton:
    """The skeleton with the roles that a rig file gives it."""
    return with_legs_of(skeleton, open_document(source, "rig file", RIG_VERSION, required=["legs"], optional=["root"]))


def with_legs_of(skeleton: Skeleton, document: dict[str, Entry]) -> Skeleton:
    """The skeleton with a document's "legs" and "root"."""
    chains, toes = {}, {}
    for name, leg in document["legs"].items().items():
        if name.lower().rpartition("_")[2] not in ("left", "right"):
            leg.fail("must be called left or right, or end in _left or _right, as in front_left.")
        fields = leg.fields(["chain"], ["toe"])
        line = [joint_named(skeleton, entry) for entry in fields["chain"].elements()]
        if len(line) < 3:
            fields["chain"].fail("needs at least three joints: hip, knee and ankle.")
        chains[name.lower()] = tuple(line)
        if "toe" in fields:
            toes[name.lower()] = joint_named(skeleton, fields["toe"])
            line.append(toes[name.lower()])
        for upper, lower in pairwise(line):
            is_loose_foot = lower == chains[name.lower()][-1] and _is_loose(skeleton, upper, lower)
            if upper not in skeleton.ancestors(lower) and not is_loose_foot:
                leg.fail(f"lists {skeleton.label(lower)} after {skeleton.label(upper)}, but it is not below it.")
    joints = [joint for chain in chains.values() for joint in chain]
    if not joints or len(set(joints)) < len(joints):
        document["legs"].fail("needs at least one leg, and no joint can be in two.")
    root = joint_named(skeleton, document["root"]) if "root" in document else None
    if root is not None and not all(root in skeleton.ancestors(chain[0]) for chain in chains.values()):
        document["root"].fail("must be a joint above every leg.")
    ordered = dict(sorted(chains.items(), key=lambda leg: ("_" in leg[0], leg[0].startswith("front"), leg[0])))
    return replace(skeleton, roles=replace(skeleton.roles, legs=ordered, toes=toes, root=root))


def _is_loose(skeleton: Skeleton, shin: int, foot: int) -> bool:
    """Whether a shin ends in nothing but a marker, and the foot hangs from no leg but from a control or the root."""
    fork = skeleton.common_ancestor([shin, foot])
    return fork not in (shin, foot) and len(skeleton.descendants(shin)) <= 1 and len(skeleton.line(fork, foot)) < 3


def joint_named(skeleton: Skeleton, entry: Entry) -> int:
    try:
        return skeleton.index(entry.text())
    except RigError as error:
        entry.fail(f"does not fit this skeleton. {error}")
