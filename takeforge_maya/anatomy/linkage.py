"""The body's own hierarchy, where a file's differs: feet under IK controls, loose deform bones, doubled limbs.

Tools work on the linked take, in which each bone hangs from the one that carries it. The result goes back on the
file's hierarchy, where a detached bone then has the keys that make it follow its limb.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import combinations, pairwise

import numpy as np

from takeforge_maya.anatomy import names
from takeforge_maya.maths.arrays import dot, length
from takeforge_maya.model.hierarchy import Rehanging
from takeforge_maya.model.skeleton import Fingerprint, Skeleton
from takeforge_maya.model.take import Take

_LEG = ("hip", "knee", "ankle", "toe")
_ARM = ("clavicle", "upper arm", "elbow", "hand")
_TRUNK = re.compile(r"spine|chest|torso|abdomen|waist|back\b|neck|\bhead\b|\bhips?\b|pelvis")
_NECK = re.compile(r"neck|\bhead\b")
_FOOT_CONTROL = re.compile(r"foot|\bleg\b")
_SAME_SPOT = 0.002  # of the skeleton's size
_NEAR_THE_BODY = 0.15  # of its size: a loose joint further from every bone is a prop or a camera
_MUCH_NEARER = 0.5


def linked(take: Take) -> Take:
    """The same motion on the body's own hierarchy. Most takes have that already, and are returned as they are."""
    rehanging = linkage_of(take.skeleton)
    return rehanging.of(take) if rehanging else take


def unlinked(made: Take, skeleton: Skeleton) -> Take:
    """A take that a tool has made of a linked one, on the hierarchy of the file's skeleton again."""
    rehanging = linkage_of(skeleton)
    if rehanging is None:
        return made
    # A tool may have added a root bone. It stays above the joint that it was put over, which keeps its place.
    own = made.skeleton
    known = set(rehanging.skeleton.names)
    added = [joint for joint, name in enumerate(own.names) if name not in known]
    kept = [joint for joint in range(len(own)) if joint not in added]
    place = dict(zip(rehanging.order, kept, strict=True)) | {-1: -1}
    parents, order = list(own.parents), []
    for joint, parent in enumerate(skeleton.parents):
        above = own.parents[place[joint]]
        order += [above] * (above in added) + [place[joint]]
        parents[above if above in added else place[joint]] = place[parent]
    restored = Rehanging(own, parents, order).of(made)
    return restored if added else replace(restored, skeleton=skeleton)


def linkage_of(skeleton: Skeleton) -> Rehanging | None:
    """None if every bone hangs where it belongs. Only names and the rest pose decide, so all clips get one answer."""
    return _linkage(skeleton.fingerprint)


@lru_cache(maxsize=8)
def _linkage(fingerprint: Fingerprint) -> Rehanging | None:
    body = _Body(fingerprint.skeleton)
    for joint, carrier in fingerprint.skeleton.roles.follows.items():
        body.parents[joint] = carrier
    loose = body.children_of_flat_nodes()
    body.join_numbered(loose)
    body.join_trunk(loose)
    for chain in fingerprint.skeleton.roles.legs.values():
        for upper, lower in pairwise(chain):
            body.attach(lower, upper)
    for side in ("left", "right"):
        body.join_limbs(side, _LEG)
        body.join_limbs(side, _ARM)
        body.join_palms(side)
    body.join_loose_trunk()
    body.join_limbs_to_trunk()
    body.join_leftovers(loose)
    body.join_copies()
    return None if tuple(body.parents) == body.skeleton.parents else Rehanging(body.skeleton, body.parents)


class _Body:
    """A hierarchy that is being mended."""

    def __init__(self, skeleton: Skeleton) -> None:
        self.skeleton, self.parents = skeleton, list(skeleton.parents)
        self.positions = skeleton.world(skeleton.rest)[0]
        self.size = float(length(np.ptp(self.positions, axis=0)))
        self.texts = [" ".join(names.words(name)) for name in skeleton.names]
        self.sides = [names.side_of(name) for name in skeleton.names]
        bones = [joint for joint in range(len(skeleton)) if names.is_bone(skeleton, joint)]
        # Rigify keeps several copies of the body, and the skin follows the one marked DEF.
        bones = [joint for joint in bones if "def" in names.words(skeleton.names[joint])] or bones
        self.trunk = [joint for joint in bones if not self.sides[joint] and _TRUNK.search(self.texts[joint])]
        self.parts: dict[tuple[str | None, str | None], list[int]] = defaultdict(list)
        for joint in bones:
            name = skeleton.names[joint]
            self.parts[self.sides[joint], names.leg_part(name) or names.arm_part(name)].append(joint)
        for side in ("left", "right"):
            self._read_vague_names(side)

    def _read_vague_names(self, side: str) -> None:
        """A "leg" is whichever of thigh and shin has no other name, and a "shoulder" is an arm if there is no other."""
        parts = self.parts
        legs = [joint for joint in parts[side, None] if "leg" in self.texts[joint].split()]
        if bool(parts[side, "hip"]) != bool(parts[side, "knee"]):
            parts[side, "knee" if parts[side, "hip"] else "hip"] = legs
        else:  # a "tibia" may be only a marker on the shin that carries the foot
            parts[side, "knee"] += [joint for joint in legs if self.parents[joint] in parts[side, "hip"]]
        if not parts[side, "upper arm"]:
            parts[side, "upper arm"] = [joint for joint in parts[side, "clavicle"] if "shoulder" in self.texts[joint]]
            parts[side, "clavicle"] = [each for each in parts[side, "clavicle"] if each not in parts[side, "upper arm"]]
        if not parts[side, "ankle"]:  # whatever a foot's control carries is the foot
            parts[side, "ankle"] = [joint for joint in parts[side, None] if self._is_foot_control(self.parents[joint])]

    def _is_foot_control(self, joint: int) -> bool:
        return (
            joint >= 0 and names.is_helper(self.skeleton.names[joint]) and bool(_FOOT_CONTROL.search(self.texts[joint]))
        )

    def above(self, joint: int) -> Iterator[int]:
        while (joint := self.parents[joint]) >= 0:
            yield joint

    def is_under(self, joint: int, others: Collection[int]) -> bool:
        return any(each in others for each in self.above(joint))

    def gap(self, joint: int, other: int) -> float:
        return float(length(self.positions[joint] - self.positions[other]))

    def attach(self, joint: int, parent: int) -> None:
        """A control that the joint sat on follows the joint from now on, so the rig's own parenting holds too."""
        if (
            joint == parent
            or joint in self.skeleton.fixed
            or joint in self.skeleton.roles.follows
            or self.is_under(joint, [parent])
            or self.is_under(parent, [joint])
        ):
            return
        control, self.parents[joint] = self.parents[joint], parent
        if self._is_foot_control(control) and self.sides[control] and not self.is_under(joint, [control]):
            self.parents[control] = self.parents[control] if control in self.skeleton.fixed else joint

    def children_of_flat_nodes(self) -> list[int]:
        """All that hangs from a node which has a thigh, a shin and a foot side by side."""
        hubs = set.intersection(*({self.parents[joint] for joint in self.parts["left", part]} for part in _LEG[:3]))
        return [joint for joint, parent in enumerate(self.parents) if parent in hubs]

    def join_numbered(self, loose: list[int]) -> None:
        """Spine, Spine1, Spine2, or a finger's joints: names that differ only in a number make a chain."""
        chains = defaultdict(list)
        for joint in loose:
            words = self.texts[joint].split()
            numbers = [int(word) for word in words if word.isdecimal()]
            chains[self.parents[joint], " ".join(word for word in words if not word.isdecimal())].append(
                (numbers, joint)
            )
        for chain in chains.values():
            for (_, upper), (_, lower) in pairwise(sorted(chain)):
                self.attach(lower, upper)

    def join_trunk(self, loose: list[int]) -> None:
        """From the hips upwards."""
        for hub in {self.skeleton.parents[joint] for joint in loose}:
            trunk = [joint for joint in self.trunk if self.skeleton.parents[joint] == hub]
            thighs = [joint for side in ("left", "right") for joint in self.parts[side, "hip"] if joint in loose]
            heights = length(self.positions - self.positions[thighs].mean(axis=0))
            ranks = sorted((not names.HIPS_NAME.search(self.texts[joint]), heights[joint], joint) for joint in trunk)
            for (*_, upper), (*_, lower) in pairwise(ranks):
                self.attach(lower, upper)

    def join_loose_trunk(self) -> None:
        """A spine, neck or head that hangs from above the hips goes on the end of a trunk that stops short of it."""
        thighs = [*self.parts["left", "hip"][:1], *self.parts["right", "hip"][:1]]
        carriers = [joint for thigh in thighs for joint in self.above(thigh) if joint in self.trunk]
        if not carriers:
            return
        hips, heights = min(carriers), length(self.positions - self.positions[thighs].mean(axis=0))
        outside = set(self.above(hips)) - self.skeleton.groups
        for top in sorted(self.trunk, key=heights.__getitem__):
            if self.parents[top] in outside and top != hips and not names.HIPS_NAME.search(self.texts[top]):
                trunk = [joint for joint in self.trunk if joint == hips or self.is_under(joint, [hips])]
                end = max(trunk, key=lambda joint: (heights[joint], joint))
                if heights[end] < heights[top] and self.gap(top, end) < _NEAR_THE_BODY * self.size:
                    self.attach(top, end)

    def join_limbs(self, side: str, limb: tuple[str, ...]) -> None:
        """Where one part ends in nothing and the next hangs from nothing, join them: the nearest first."""
        for index, (upper_part, lower_part) in enumerate(pairwise(limb)):
            uppers, lowers = self.parts[side, upper_part], self.parts[side, lower_part]
            orphans = [joint for joint in lowers if not self.is_under(joint, {*uppers, *lowers})]
            if not orphans:
                continue
            carrying = {above for joint in (*uppers, *lowers) for above in self.above(joint)}
            whole = {above for joint in lowers for above in self.above(joint)}.intersection(uppers)
            stumps = [joint for joint in uppers if joint not in carrying and not self.is_under(joint, whole)]
            # A pole vector is often called a knee or an elbow, but it is on no limb.
            if index and (before := self.parts[side, limb[index - 1]]):
                stumps = [joint for joint in stumps if self.is_under(joint, before)]
            for *_, stump, orphan in sorted(self._rank(stump, orphan) for stump in stumps for orphan in orphans):
                if stump in stumps and orphan in orphans and self.gap(stump, orphan) > _SAME_SPOT * self.size:
                    self.attach(orphan, stump)
                    stumps.remove(stump)
                    orphans.remove(orphan)

    def join_palms(self, side: str) -> None:
        """A hand that is only several palm bones, which start on one spot, turns with the first of them."""
        palms = [joint for joint in self.parts[side, None] if names.PALM.search(self.texts[joint])]
        for palm in () if self.parts[side, "hand"] else palms[1:]:
            if self.parents[palm] == self.parents[palms[0]] and self.gap(palm, palms[0]) < _SAME_SPOT * self.size:
                self.attach(palm, palms[0])

    def _rank(self, joint: int, other: int) -> tuple[int, float, int, int]:
        """Those of one armature come first."""
        return -len(set(self.above(joint)) & set(self.above(other))), self.gap(joint, other), joint, other

    def join_limbs_to_trunk(self) -> None:
        """A limb that hangs from far off, as from the root bone, goes on the trunk's joint that it starts from."""
        trunk = [joint for joint in self.trunk if not _NECK.search(self.texts[joint])]
        for side in ("left", "right") if trunk else ():
            legs, arms = self.parts[side, "hip"], [*self.parts[side, "clavicle"], *self.parts[side, "upper arm"]]
            for top in (joint for joint in (*legs, *arms) if not self.is_under(joint, [*legs, *arms])):
                parent = self.parents[top]
                if top in legs and self.is_under(top, self.trunk):
                    continue
                kin = min(self._rank(joint, top)[0] for joint in trunk) if top in legs else 0
                own = [joint for joint in trunk if self._rank(joint, top)[0] <= kin]
                seat = min(own, key=lambda joint: self.gap(joint, top))
                if top in legs:
                    seat = next(
                        (each for each in self.above(seat) if each in own and names.HIPS_NAME.search(self.texts[each])),
                        seat,
                    )
                elif self.parents[seat] in trunk and self._lies_beyond(seat, top):
                    seat = self.parents[seat]
                is_far = parent < 0 or self.gap(seat, top) < _MUCH_NEARER * self.gap(parent, top)
                if is_far and (top in legs or not self._is_on_the_chest(top, seat)):
                    self.attach(top, seat)

    def _is_on_the_chest(self, arm: int, chest: int) -> bool:
        """Whether a joint between the arm and its fork from the spine, such as a nameless clavicle, starts up there."""
        spine = {chest, *self.above(chest)}
        fork = next((joint for joint in self.above(arm) if joint in spine), -1)
        return fork in self.trunk and not names.HIPS_NAME.search(self.texts[fork]) and self.is_under(fork, self.trunk)

    def _lies_beyond(self, joint: int, top: int) -> bool:
        """Whether a joint of the spine is further along it than a limb starts: it is then the neck."""
        bone = self.positions[joint] - self.positions[self.parents[joint]]
        return bool(bone @ (self.positions[joint] - self.positions[top]) > 0)

    def join_leftovers(self, loose: list[int]) -> None:
        """In a flat hierarchy, fingers, twist joints and the like go on the nearest bone."""
        free = {joint for joint in loose if self.parents[joint] == self.skeleton.parents[joint]}
        bones = [joint for joint in (*self.trunk, *self._limb_joints()) if joint in loose]
        starts = self.positions[bones]
        ends = [next((child for child in bones if self.parents[child] == bone), bone) for bone in bones]
        spans = self.positions[ends] - starts
        for joint in sorted(free - set(bones)):
            if names.is_helper(self.skeleton.names[joint]) or "root" in self.texts[joint].split():
                continue
            offsets = self.positions[joint] - starts
            shares = dot(offsets, spans) / np.maximum(dot(spans, spans), 1e-12)
            # What lies past a bone's end belongs to the next one.
            gaps = np.where(shares < 1 - _SAME_SPOT, length(offsets - np.maximum(shares, 0)[:, None] * spans), np.inf)
            if gaps.min() < _NEAR_THE_BODY * self.size:
                self.attach(joint, bones[int(gaps.argmin())])

    def _limb_joints(self) -> list[int]:
        return [joint for side in ("left", "right") for part in (*_LEG, *_ARM) for joint in self.parts[side, part]]

    def join_copies(self) -> None:
        """Of two limbs that lie on each other, each joint of the copy follows its twin."""
        tops = [
            joint for side in ("left", "right") for part in ("hip", "upper arm") for joint in self.parts[side, part]
        ]
        for pair in combinations(sorted(tops, key=lambda joint: (len(self.texts[joint]), joint)), 2):
            if self.parents[pair[0]] == self.parents[pair[1]] and len(twins := self._twins(*pair)) >= 3:
                for joint, copy in twins:
                    self.parents[copy] = self.parents[copy] if copy in self.skeleton.fixed else joint

    def _twins(self, top: int, copy: int) -> list[tuple[int, int]]:
        children, near = defaultdict(list), _SAME_SPOT * self.size
        for joint, parent in enumerate(self.parents):
            children[parent].append(joint)
            while parent >= 0 and names.is_twist(self.skeleton.names[parent]):  # which only one of the two may have
                children[parent := self.parents[parent]].append(joint)
        twins = [(top, copy)] * (self.gap(top, copy) < near)
        for joint, other in twins:
            for child in children[other]:
                twins += [
                    (twin, child) for twin in children[joint] if self.gap(twin, child) < near < self.gap(twin, joint)
                ][:1]
        return twins
