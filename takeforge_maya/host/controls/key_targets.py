"""Which nodes to key for a change: the joints themselves, or a rig's controls."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from takeforge_maya.documents.base import Entry
from takeforge_maya.documents.controls import NamedControls
from takeforge_maya.errors import RigError, SceneError
from takeforge_maya.host.controls.connections import driver_of, is_keyed
from takeforge_maya.host.controls.rigging import REMEDY, Handle, Rigging, has_curve_shape, is_free, require_free
from takeforge_maya.host.nodes import Node, matching
from takeforge_maya.maya_data.change import SceneChange
from takeforge_maya.model.character import Character
from takeforge_maya.model.note import Note


@dataclass(frozen=True)
class KeyTarget:
    """A node that is keyed to bring a joint to its new place."""

    joint: int
    node: Node | None  # None for the joint itself, which may not exist yet
    channels: frozenset[str]  # translate, rotate or both
    pole_of: int | None = None  # for a pole control: the hip, with which it moves
    stage: int = 0  # a control may follow earlier ones in any way, so the scene is read again before each stage


@dataclass(frozen=True)
class _Limb:
    solved: tuple[int, ...]  # the joints that IK turns
    handle: Handle | None = None
    foot: Node | None = None  # as the user named them
    pole: Node | None = None


def own_drives(joints: Sequence[int]) -> list[KeyTarget]:
    return [KeyTarget(joint, None, frozenset({"translate", "rotate"})) for joint in joints]


def find_drives(
    change: SceneChange, nodes: Sequence[Node | None], rig: Character | None, named: NamedControls
) -> tuple[list[KeyTarget], list[Note]]:
    """Raises SceneError, naming the driver, for a joint that must change and cannot."""
    finder = _Finder(change, nodes, rig, named)
    for joint in range(len(nodes)):
        finder.visit(joint)
    return _staged(finder.drives, change), finder.notes


class _Finder:
    def __init__(
        self, change: SceneChange, nodes: Sequence[Node | None], rig: Character | None, named: NamedControls
    ) -> None:
        self.drives: list[KeyTarget] = []
        self.notes: list[Note] = []
        self._change, self._nodes, self._skeleton = change, nodes, change.skeleton
        self._rigging = Rigging(change.changed_frames())
        self._named = {self._joint(label, entry): self._node(entry) for label, entry in named.joints.items()}
        if rig and named.body:
            self._named[rig.root] = self._node(named.body)
        self._limbs = self._named_limbs(rig, named)  # by the joint at the end of each
        self._solved = {joint for limb in self._limbs.values() for joint in limb.solved}
        self._toes: set[int] = set()  # what lies below the end of a limb

    def visit(self, joint: int) -> None:
        change = self._change
        wanted = {"translate"} if change.moved[joint] else set()
        wanted |= {"rotate"} if change.turned[joint] else set()
        if self._nodes[joint] is None:
            self.drives += own_drives([joint])
        elif joint not in self._solved and (wanted or change.displaces(joint) or joint in self._limbs):
            try:
                self._drive(joint, wanted)
            except SceneError as error:
                if wanted and joint not in self._toes:
                    raise
                if wanted:
                    message = f"{self._skeleton.label(joint)} was left as it is. {error}"
                    self.notes.append(Note("not-keyed", message))

    def _drive(self, joint: int, wanted: set[str]) -> None:
        if joint in self._limbs:
            self._drive_limb(joint, self._limbs[joint])
        elif joint in self._named:
            self._add(joint, self._named[joint], wanted)
        elif handle := self._handle(joint):
            self._find_limb(joint, handle)
        else:
            for channels in sorted(wanted):
                self._add(joint, self._control(joint, channels), {channels})

    def _control(self, joint: int, channels: str) -> Node | None:
        node = self._existing(joint)
        if any(map(driver_of, node.axes(channels))):
            control = self._rigging.control(node, channels)
            return None if control == node else control
        if (driver := driver_of(node.plug("offsetParentMatrix"))) and not is_keyed(node):
            raise SceneError(f"{node.name}.offsetParentMatrix is driven by {driver.name} ({driver.type}). {REMEDY}")
        parent = node.parent
        # A pelvis that merely hangs under the body control.
        carried = channels == "translate" and parent and not parent.is_joint and not is_keyed(node)
        return parent if carried and parent and has_curve_shape(parent) and is_free(parent, channels) else None

    def _handle(self, joint: int) -> Handle | None:
        return self._rigging.handle_turning(self._rigging.leader(self._existing(joint), "rotate"))

    def _find_limb(self, start: int, handle: Handle) -> None:
        """Follow the skeleton down for as long as one handle solves it, directly or through a chain of its own."""
        if handle.node.plug("inCurve").isDestination:
            raise SceneError(f"{self._skeleton.label(start)} is driven by {handle.node.name} (spline IK). {REMEDY}")
        solved = [start]
        while children := self._skeleton.children[solved[-1]]:
            on_chain = [child for child in children if self._nodes[child] and self._handle(child) == handle]
            if not on_chain:
                ends = [child for child in children if self._nodes[child] == handle.end] or children
                end = max(ends, key=lambda child: len(self._skeleton.descendants(child)))
                self._limbs.setdefault(end, _Limb(tuple(solved), handle))
                break
            solved.append(on_chain[0])
        self._solved.update(solved)

    def _drive_limb(self, end: int, limb: _Limb) -> None:
        if not any(map(self._change.displaces, (*limb.solved, end))):
            return
        self._toes.update(self._skeleton.descendants(end))
        foot = self._rigging.foot(limb.handle) if limb.handle else limb.foot
        if any(drive.node == foot for drive in self.drives):  # the handles of a reverse foot, under the same control
            if self._change.turned[end] and self._turns_freely(end):
                self._add(end, None, {"rotate"})
            return
        free_ankle = self._turns_freely(end)
        self._add(end, foot, {"translate"} if free_ankle else {"translate", "rotate"})
        if pole := limb.pole or (limb.handle and self._rigging.pole(limb.handle)):
            self.drives.append(KeyTarget(end, pole, frozenset({"translate"}), pole_of=limb.solved[0]))
        if free_ankle:
            self._add(end, None, {"rotate"})

    def _turns_freely(self, joint: int) -> bool:
        return not any(map(driver_of, self._existing(joint).axes("rotate"))) and not self._handle(joint)

    def _add(self, joint: int, node: Node | None, channels: set[str]) -> None:
        for each in channels:
            require_free(node or self._existing(joint), each)
        for index, drive in enumerate(self.drives):
            if drive.node == node and drive.joint == joint:
                self.drives[index] = replace(drive, channels=drive.channels | channels)
                return
            if node and drive.node == node:
                first, second = self._skeleton.label(drive.joint), self._skeleton.label(joint)
                raise SceneError(f"{node.name} drives both {first} and {second}, which must move apart. {REMEDY}")
        if channels:
            self.drives.append(KeyTarget(joint, node, frozenset(channels)))

    def _named_limbs(self, rig: Character | None, named: NamedControls) -> dict[int, _Limb]:
        limbs = {}
        for leg in rig.legs if rig else ():
            foot, pole = (self._named_node(entries, leg.name) for entries in (named.feet, named.poles))
            if foot or pole:
                solved = tuple(joint for joint in self._skeleton.ancestors(leg.ankle) if joint >= leg.hip)[::-1]
                handle = None if foot else self._handle(leg.hip)
                if foot or handle:
                    limbs[leg.ankle] = _Limb(solved, handle, foot, pole)
        return limbs

    def _named_node(self, entries: Mapping[str, Entry], key: str) -> Node | None:
        return self._node(entries[key]) if key in entries else None

    def _node(self, entry: Entry) -> Node:
        """A control by name. The character's own namespace is tried first, so that one file serves every copy."""
        name = entry.text()
        namespace = next(node for node in reversed(self._nodes) if node).functions.namespace
        found = (matching(f"{namespace}:{name.rpartition(':')[2]}") if namespace else []) or matching(name)
        if len(found) != 1 or not found[0].is_transform:
            entry.fail(f"is '{name}', which is not the name of one transform in the scene.")
        return found[0]

    def _joint(self, label: str, entry: Entry) -> int:
        try:
            return self._skeleton.index(label)
        except RigError as error:
            entry.fail(f"does not fit this skeleton. {error}")

    def _existing(self, joint: int) -> Node:
        node = self._nodes[joint]
        assert node is not None
        return node


def _staged(drives: list[KeyTarget], change: SceneChange) -> list[KeyTarget]:
    """Joints under joints can be keyed together. Whatever involves a control waits for all that is above it."""
    latest: dict[int, KeyTarget] = {}
    staged = []
    for drive in drives:
        line = (drive.joint, *change.skeleton.ancestors(drive.joint))
        above = next((latest[joint] for joint in line if joint in latest), None)
        stage = above.stage + bool(above.node or drive.node) if above else 0
        latest[drive.joint] = replace(drive, stage=stage)
        staged.append(latest[drive.joint])
    return staged
