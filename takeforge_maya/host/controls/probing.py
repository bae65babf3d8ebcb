"""Finding what poses each joint, by nudging controls and watching the skeleton."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from maya import cmds

from takeforge_maya.documents.base import DocumentLike, Entry
from takeforge_maya.documents.controls import read_controls
from takeforge_maya.errors import RigError, SceneError
from takeforge_maya.host.controls.candidates import find_candidates, is_visible
from takeforge_maya.host.controls.connections import is_animated, is_keyed
from takeforge_maya.host.controls.control import Control
from takeforge_maya.host.nodes import Node, find_node, matching
from takeforge_maya.host.read.sampling import world_now
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.maya_data.body import Body
from takeforge_maya.maya_data.drives import AXES_OF_GROUP, Candidate, Drive, choose_drives
from takeforge_maya.maya_data.matrices import positions_of
from takeforge_maya.maya_data.response import NUDGE_CM, NUDGE_DIRECTIONS, NUDGE_TURN, Response


class Prober:
    """The candidates for posing some joints of a skeleton. The scene's time is left alone, and so is its pose."""

    def __init__(self, body: Body, nodes: Sequence[Node], joints: Collection[int], named: DocumentLike | None) -> None:
        self.body, self.nodes, self._joints = body, nodes, {*joints} - body.riders
        self._plugs = [node.world_plug for node in nodes]
        self._watched = [joint for joint in range(len(nodes)) if joint not in body.riders]
        self._named_for, chosen = _named_nodes(named, body, nodes)
        self._selected = set(map(find_node, cmds.ls(selection=True, long=True, objectsOnly=True) or []))
        own = [nodes[joint] for joint in sorted(self._joints)]
        self._suitabilities = find_candidates(own, set(nodes), [*self._named_for, *chosen], self._selected)
        self.controls = [control for control in map(Control, self._suitabilities) if control.free]

    def worlds(self, joints: Sequence[int] | None = None) -> Floats:
        """By default of all joints. The twist joints and ribbons, which cost the most, then stand at the origin."""
        if joints is not None:
            return world_now([self._plugs[joint] for joint in joints])
        worlds, watched = np.tile(np.eye(4), (len(self._plugs), 1, 1)), self._watched
        worlds[watched] = self.worlds(watched)
        return worlds

    def probe(self, changes: Mapping[int, Collection[str]]) -> list[Drive]:
        """As the rig is switched now. `changes` has the groups of each joint's own channels that are to change."""
        rest = self.worlds()
        candidates = [self._candidate(control, rest) for control in self.controls]
        drives = choose_drives(self.body, candidates, positions_of(rest), self._joints, changes)
        self._require_named(drives)
        return drives

    def response(self, control: Control, rest: Floats) -> Response:
        """Each nudge is taken back before the next."""
        start, place = control.values(), positions_of(control.world())

        def nudged(step: Floats) -> tuple[Floats, Floats]:
            try:
                control.set(start + step)
                return positions_of(control.world()) - place, self.worlds()
            finally:
                control.put_back()

        shifts, turn = [], None
        if control.free_axes(["translate"]):
            size = NUDGE_CM * self.body.scale / control.parent_scale()
            for direction in NUDGE_DIRECTIONS:
                shifts.append(nudged(np.r_[size * direction, 0, 0, 0]))
                if Response.is_rigid(rest, *shifts[0]):  # then every direction tells the same
                    break
        if axes := control.free_axes(["rotate"]):
            before = control.world()
            try:
                control.set(start + NUDGE_TURN * np.isin(np.arange(6), axes))
                turn = before, control.world(), self.worlds()
            finally:
                control.put_back()
        return Response.observed(rest, shifts, turn)

    def _candidate(self, control: Control, rest: Floats) -> Candidate:
        node = control.node
        try:
            response, pivot = self.response(control, rest), control.pivot()
        except SceneError:  # it is scaled to nothing, as a way to hide it
            response, pivot = Response.observed(rest, [], None), np.zeros(3)
        return Candidate(
            response,
            self._suitabilities[node],
            named_for=self._named_for.get(node),
            joint=self.nodes.index(node) if node in self.nodes else None,
            free_axes=tuple(control.free),
            moving_keys=frozenset(group for group in AXES_OF_GROUP if any(map(is_animated, node.axes(group)))),
            is_keyed=is_keyed(node),
            is_visible=is_visible(node),
            is_selected=node in self._selected,
            attributes=len(cmds.listAttr(node.path, userDefined=True, keyable=True) or []),
            depth=len(node.ancestors()),
            pivot=pivot,
        )

    def _require_named(self, drives: Sequence[Drive]) -> None:
        """A named IK control may rest while its limb is in FK. But no other may take its place."""
        used = {self.controls[drive.control].node for drive in drives}
        placed = {drive.joint for drive in drives if "translate" in drive.groups and drive.pole_of is None}
        for node, joint in self._named_for.items():
            if node not in used and joint in placed:
                raise SceneError(
                    f"{node.name} is named as the control of {self.body.skeleton.label(joint)}, but does not move it. "
                    "Name another control, or none."
                )


def _named_nodes(source: DocumentLike | None, body: Body, nodes: Sequence[Node]) -> tuple[dict[Node, int], list[Node]]:
    """The controls that are named for a joint, and those that are chosen for whatever they turn out to move."""
    named = read_controls(source, list(body.limbs))
    namespace = nodes[-1].functions.namespace

    def node_of(entry: Entry) -> Node:
        """The character's own namespace is tried first, so that one file serves every copy of a rig."""
        name = entry.text()
        own = "|".join(f"{namespace}:{part.rpartition(':')[2]}" if part else "" for part in name.split("|"))
        found = (matching(own) if namespace else []) or matching(name)
        if len(found) != 1 or not found[0].is_transform:
            entry.fail(f"is '{name}', which is not the name of one transform in the scene.")
        return found[0]

    def joint_of(label: str, entry: Entry) -> int:
        try:
            return body.skeleton.index(label)
        except RigError as error:
            entry.fail(f"does not fit this skeleton. {error}")

    entries: Mapping[int, Entry] = {
        **{joint_of(label, entry): entry for label, entry in named.joints.items()},
        **{body.limbs[limb][-1]: entry for limb, entry in named.feet.items()},
        **({body.hips: named.body} if named.body and body.hips is not None else {}),
    }
    chosen = [*named.poles.values(), *named.controls]
    return {node_of(entry): joint for joint, entry in entries.items()}, list(map(node_of, chosen))
