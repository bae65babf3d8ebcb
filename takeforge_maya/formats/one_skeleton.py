"""Takes from many files on the skeleton of one, so that a single file can hold them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from takeforge_maya.errors import TakeError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import length
from takeforge_maya.model.diff import moving_joints
from takeforge_maya.model.skeleton import Skeleton, bare_name
from takeforge_maya.model.take import Take

_SAME_BONE = 0.002  # of the skeleton's extent: bones that differ by less are the same, but for an exporter's rounding


def uniquely_named(takes: Sequence[Take]) -> list[Take]:
    """Takes that share a name, as all of Mixamo's do, go by their files' names."""
    names, per_file = [take.name for take in takes], Counter(take.origin for take in takes)
    for spelling in ("{file}", "{folder}_{file}"):
        counts = Counter(name.casefold() for name in names)
        for index, take in enumerate(takes):
            if take.origin and (counts[names[index].casefold()] > 1 or not names[index]):
                path, is_alone = Path(take.origin), per_file[take.origin] == 1
                names[index] = (spelling if is_alone else f"{spelling}_{{take}}").format(
                    file=path.stem, take=take.name, folder=path.parent.name
                )
    first_called: dict[str, int] = {}
    for index, name in enumerate(names):
        if (first := first_called.setdefault(name.casefold(), index)) != index:
            both = f"{takes[first].title} and {takes[index].title}"
            raise TakeError(f"{both} would both be the clip '{takes[index].name}'. Rename one.")
    return [replace(take, name=name) for take, name in zip(takes, names, strict=True)]


def on_skeleton_of(host: Take, take: Take) -> Take:
    """The take's motion as a new clip of the host's file. Raises TakeError, naming a joint, if the skeletons differ.

    They may differ in namespaces, in the groups above the joints, and in end joints that do not move.
    """
    skeleton = host.skeleton
    partners = _partners(host, take)
    rotations, translations = (
        np.repeat(rest[None], take.frames, axis=0) for rest in (host.rotations[0], host.translations[0])
    )
    for joint, own in partners.items():
        rotations[:, joint], translations[:, joint] = take.rotations[:, own], take.translations[:, own]
    direct = {
        joint
        for joint, own in partners.items()
        if all(above in partners for above in skeleton.ancestors(joint)[:1])
        and partners.get(skeleton.parents[joint], -1) == take.skeleton.parents[own]
    }
    moved = replace(host, rotations=rotations, translations=translations, curves={})
    for joint in sorted(partners.keys() - direct):  # under other groups, so it is placed in the world
        position, rotation = (each[:, 0] for each in take.world([partners[joint]]))
        if (parent := skeleton.parents[joint]) >= 0:
            origin, turn = (each[:, 0] for each in moved.world([parent]))
            position = quaternions.rotate(quaternions.inverse(turn), position - origin)
            rotation = quaternions.multiply(quaternions.inverse(turn), rotation)
        rotations[:, joint], translations[:, joint] = rotation, position
        moved = replace(moved, rotations=rotations, translations=translations)
    _require_same_bones(host, take, {joint: partners[joint] for joint in direct})
    kept = {name: getattr(take, name) for name in ("fps", "start_s", "curves", "name", "origin", "notes")}
    return replace(moved, **kept, is_new_clip=True)


def _partners(host: Take, take: Take) -> dict[int, int]:
    """The take's joint for each of the host's. Groups are left out, since exporters add and drop them."""
    theirs, own = _addresses(host.skeleton), _addresses(take.skeleton)
    moving = moving_joints(take.rotations, take.translations)
    for address, joint in own.items():
        if address not in theirs and (take.skeleton.children[joint] or joint in moving):
            raise _differs(host, take, f"it has a joint {_placed(take.skeleton, joint)}, which the other lacks")
    for address, joint in theirs.items():
        if address not in own and (host.skeleton.children[joint] or len(address) == 1):
            raise _differs(host, take, f"it lacks the joint {_placed(host.skeleton, joint)}")
    return {joint: own[address] for address, joint in theirs.items() if address in own}


def _addresses(skeleton: Skeleton) -> dict[tuple[tuple[str, int], ...], int]:
    """Each joint by the names on the way down to it. Siblings of one name are numbered."""
    address_of: dict[int, tuple[tuple[str, int], ...]] = {-1: ()}
    seen: Counter[object] = Counter()
    for joint, (name, parent) in enumerate(zip(map(bare_name, skeleton.names), skeleton.parents, strict=True)):
        address_of[joint] = above = address_of[parent]
        if joint not in skeleton.groups:
            address_of[joint] = (*above, (name, seen[above, name]))
            seen[above, name] += 1
    return {address: joint for joint, address in address_of.items() if joint >= 0 and joint not in skeleton.groups}


def _require_same_bones(host: Take, take: Take, partners: dict[int, int]) -> None:
    """A bone is the same if it is so at rest or in the first frame. One whose length is animated says nothing."""
    extent = length(np.ptp(host.skeleton.world(host.skeleton.rest)[0], axis=0))
    for joint, own in sorted(partners.items()):
        tracks = host.translations[:, joint], take.translations[:, own]
        gaps = [
            tracks[0][0] - tracks[1][0],
            host.skeleton.rest.translations[joint] - take.skeleton.rest.translations[own],
        ]
        gap = min(map(length, gaps))
        is_animated = any(length(np.ptp(track, axis=0)) > _SAME_BONE * extent for track in tracks)
        if gap > _SAME_BONE * extent and not is_animated and host.skeleton.parents[joint] >= 0:
            raise _differs(host, take, f"its joint {_placed(take.skeleton, own)} lies {gap:.3g} cm from the other's")


def _placed(skeleton: Skeleton, joint: int) -> str:
    above = [each for each in skeleton.ancestors(joint) if each not in skeleton.groups]
    return skeleton.label(joint) + (f" under {skeleton.label(above[0])}" if above else " at the top")


def _differs(host: Take, take: Take, how: str) -> TakeError:
    return TakeError(f"{take.title} has another skeleton than {host.title}: {how}. Retarget it to that one first.")
