"""Which control to key for each joint, judged by what nudging each control did."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from takeforge_maya.maths.arrays import Floats, length, unit
from takeforge_maya.maya_data.body import Body
from takeforge_maya.maya_data.response import FOLLOWS, Response

AXES_OF_GROUP = {"translate": (0, 1, 2), "rotate": (3, 4, 5)}

_ALIKE = 0.05  # of misfits
_LAGS = 0.2  # a parent's misfit is at least this much more than its child's, if the control is the child's
_AT_JOINT_CM = 3.0
_LEAST_BEND = np.radians(0.1)
_STAYS = 0.1  # of a nudge
_ALONG = 0.9  # the cosine between a swivel's axis and its limb
_NEAR_CM = 40.0  # a body control's pivot is at most this far from the hips


class Suitability(IntEnum):
    """How surely a node is meant for keys."""

    NAMED = 0
    CONTROL = 1  # a curve, an effector, or anything with keys
    SHAPE = 2  # a locator, surface or mesh
    BARE = 3  # the joint itself, or an IK handle that nothing carries


@dataclass(frozen=True, eq=False)
class Candidate:
    response: Response
    suitability: Suitability
    named_for: int | None
    joint: int | None  # if it is itself one of the skeleton's, whose translation is the length of a bone
    free_axes: tuple[int, ...]
    moving_keys: frozenset[str]  # translate, rotate or both
    is_keyed: bool
    is_visible: bool
    is_selected: bool
    attributes: int  # the rigger's own, such as foot roll, which mark a limb's main control
    depth: int
    pivot: Floats

    def habit(self, group: str) -> tuple[int, ...]:
        """Least for the one that the animator would reach for, of several that do the same."""
        locked = len({*AXES_OF_GROUP[group]} - {*self.free_axes})
        signs = group in self.moving_keys, self.is_keyed, self.is_visible, self.is_selected
        return locked, *(not sign for sign in signs), -len(self.free_axes), -self.attributes, self.depth


@dataclass(frozen=True)
class Drive:
    """A control, by its place among the candidates, and the joint that it is to bring to its goal."""

    control: int
    joint: int
    groups: tuple[str, ...]  # translate, rotate or both
    limb_root: int | None = None  # for an IK control or a pole
    pole_of: int | None = None  # for a pole: the knee or elbow


def choose_drives(
    body: Body,
    candidates: Sequence[Candidate],
    places: Floats,
    joints: Collection[int],
    changes: Mapping[int, Collection[str]],
) -> list[Drive]:
    """For some `joints`, which stand at `places`, in the order in which to pose them.

    `changes` has the groups of each joint's own channels that the result changes.
    """
    chooser = _Chooser(body, candidates, places)
    for chain in body.limbs.values():
        chooser.choose_ik(chain)
    if body.hips is not None:
        chooser.choose_hips(body.hips)
    for joint in sorted({*joints} - body.riders - chooser.solved - {body.hips}):
        chooser.choose_own(joint, changes.get(joint, ()))
    drives = (drive for drive in chooser.drives if drive.joint in joints)
    return sorted(drives, key=lambda drive: (drive.joint, "translate" not in drive.groups, drive.pole_of is not None))


class _Chooser:
    def __init__(self, body: Body, candidates: Sequence[Candidate], places: Floats) -> None:
        self.drives: list[Drive] = []
        self.solved: set[int] = set()  # by IK
        self._body, self._candidates, self._places = body, candidates, places
        self._held: list[int] = []  # the ends of IK limbs
        self._carried = np.ones(len(places), dtype=bool)  # by the hips' control

    def choose_ik(self, chain: Sequence[int]) -> None:
        """An IK control moves the limb's end one for one by bending the limb, and moves no other end."""
        root, middle, end = chain[0], chain[1], chain[-1]
        others = [other for other in self._body.ends if other != end]

        def places_end(candidate: Candidate) -> bool:
            response = candidate.response
            bends = length(response.bends[root]) > _LEAST_BEND and response.travel[root] < FOLLOWS
            is_apart = candidate.joint not in chain and not response.carried[others].any()
            return response.follows(end, ["translate"]) and bool(bends) and is_apart

        def swivels(candidate: Candidate) -> bool:
            bend, line = candidate.response.bends[root], unit(self._places[end] - self._places[root])
            is_about_limb = length(bend) > _LEAST_BEND and abs(unit(bend) @ line) > _ALONG
            stays = candidate.response.travel[[root, end]].max() < _STAYS
            return bool(is_about_limb and stays and candidate.joint not in chain)

        def rank(candidate: Candidate) -> tuple[float, ...]:
            disturbs = candidate.response.travel[others].max(initial=0) > _STAYS
            locked, is_still, *habit = candidate.habit("translate")
            return disturbs, locked, is_still, not candidate.response.follows(end, ["rotate"]), *habit

        if (control := self._best(end, places_end, rank)) is None:
            return
        control = self._without_offset(control, places_end, rank)
        turns = self._candidates[control].response.follows(end, ["rotate"])
        self.drives.append(Drive(control, end, ("translate", "rotate") if turns else ("translate",), root))
        self.solved.update(chain[1:] if turns else chain[1:-1], [root])
        self._held.append(end)
        if (pole := self._best(None, swivels, lambda candidate: candidate.habit("translate"))) is not None:
            self.drives.append(Drive(pole, end, ("translate",), root, middle))

    def _without_offset(
        self, control: int, fits: Callable[[Candidate], bool], rank: Callable[[Candidate], tuple[float, ...]]
    ) -> int:
        """Of equals the outermost carries the foot, and the inner ones roll it. But if the next has the same pivot,
        the outer one is there to offset or constrain it."""
        outer = self._candidates[control]
        equals = [
            index
            for index, each in enumerate(self._candidates)
            if each.suitability == outer.suitability
            and each.depth > outer.depth
            and fits(each)
            and rank(each)[:-1] == rank(outer)[:-1]
        ]
        inner = min(equals, key=lambda index: self._candidates[index].depth, default=control)
        is_offset = length(self._candidates[inner].pivot - outer.pivot) < _ALIKE * self._body.scale
        return inner if is_offset and outer.named_for is None else control

    def choose_hips(self, hips: int) -> None:
        """The body control carries the hips and as much else as it can, but not the IK feet nor the root bone."""
        above = list(self._body.skeleton.ancestors(hips))
        below = [joint for joint in self._body.skeleton.descendants(hips) if joint not in self._body.riders]

        def is_far(candidate: Candidate) -> bool:
            return bool(length(candidate.pivot - self._places[hips]) > _NEAR_CM * self._body.scale)

        def is_master(candidate: Candidate) -> bool:
            carries_limbs = self._held and candidate.response.carried[self._held].all()
            return bool(carries_limbs) and is_far(candidate) and candidate.suitability != Suitability.NAMED

        for group in AXES_OF_GROUP:

            def rank(candidate: Candidate, group: str = group) -> tuple[float, ...]:
                response = candidate.response
                faults = response.misfit(group)[hips] > _ALIKE, is_far(candidate), bool(response.carried[above].any())
                held = response.carried[self._held].sum()
                return *faults, held, -response.carried[below].sum(), *candidate.habit(group)

            def fits(candidate: Candidate, group: str = group) -> bool:
                return candidate.response.follows(hips, [group]) and not is_master(candidate)

            control = self._add(hips, group, fits, rank)
            if group == "translate" and control is not None:
                self._carried = self._candidates[control].response.carried

    def choose_own(self, joint: int, changes: Collection[str]) -> None:
        """A joint's own control moves it as no joint follows better, and leaves its parent behind."""
        parent, ancestors = self._body.skeleton.parents[joint], self._body.skeleton.ancestors(joint)
        # Toes and fingers that the rigger gave no control are not the animator's to key.
        is_beyond_rig = any(end in ancestors for end in self._held)
        hips = self._body.hips
        is_trunk = hips in ancestors and not is_beyond_rig

        def leads(candidate: Candidate, group: str) -> bool:
            misfit = candidate.response.misfit(group)
            is_spared = candidate.suitability == Suitability.BARE and (is_beyond_rig or not changes)
            is_the_bodys = hips is not None and hips in ancestors and candidate.response.carried[hips]
            if misfit[joint] >= FOLLOWS or is_spared or is_the_bodys:
                return False
            leads_parent = parent < 0 or misfit[parent] > misfit[joint] + _LAGS
            return bool(candidate.named_for == joint or (misfit[joint] <= misfit.min() + _ALIKE and leads_parent))

        def places(candidate: Candidate) -> bool:
            is_ik = length(candidate.response.bends[parent]) > _LEAST_BEND
            is_left_behind = not self._carried[joint] and self._carried[parent]
            is_needed = "translate" in changes or (is_trunk and candidate.joint != joint and (is_ik or is_left_behind))
            return bool(is_needed) and leads(candidate, "translate")

        def rank(candidate: Candidate, group: str) -> tuple[float, ...]:
            response = candidate.response
            drags_body = hips is not None and hips not in ancestors and response.follows(hips, [group])
            is_elsewhere = length(candidate.pivot - self._places[joint]) > _AT_JOINT_CM * self._body.scale
            return response.misfit(group)[joint] > _ALIKE, drags_body, bool(is_elsewhere), *candidate.habit(group)

        self._add(joint, "rotate", lambda each: leads(each, "rotate"), lambda each: rank(each, "rotate"))
        if joint not in self._held:
            self._add(joint, "translate", places, lambda each: rank(each, "translate"))

    def _add(
        self, joint: int, group: str, fits: Callable[[Candidate], bool], rank: Callable[[Candidate], tuple[float, ...]]
    ) -> int | None:
        """To the control that the joint has already, if that will do."""
        for index, drive in enumerate(self.drives):
            if drive.joint == joint and drive.limb_root is None and fits(self._candidates[drive.control]):
                self.drives[index] = replace(drive, groups=tuple(AXES_OF_GROUP))
                return drive.control
        if (control := self._best(joint, fits, rank)) is not None:
            self.drives.append(Drive(control, joint, (group,)))
        return control

    def _best(
        self, joint: int | None, fits: Callable[[Candidate], bool], rank: Callable[[Candidate], tuple[float, ...]]
    ) -> int | None:
        taken = {drive.control for drive in self.drives}
        ranks = {
            index: (candidate.named_for is None, candidate.suitability, *rank(candidate))
            for index, candidate in enumerate(self._candidates)
            if index not in taken and candidate.named_for in (None, joint) and fits(candidate)
        }
        return min(ranks, key=lambda index: ranks[index], default=None)
