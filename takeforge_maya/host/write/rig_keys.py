"""The keys that make a control rig show a result."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from maya.api import OpenMaya as om

from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.host.controls.candidates import is_drawn_as_control
from takeforge_maya.host.controls.connections import obstacle
from takeforge_maya.host.controls.control import Dial
from takeforge_maya.host.controls.posing import Poser
from takeforge_maya.host.controls.probing import Prober
from takeforge_maya.host.graph import upstream
from takeforge_maya.host.nodes import Node, plug_name
from takeforge_maya.host.write.channel_values import control_tracks, keyable_part
from takeforge_maya.host.write.keys import NO_CHANGE, Track
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.maya_data.body import Body
from takeforge_maya.maya_data.change import SceneChange
from takeforge_maya.maya_data.drives import AXES_OF_GROUP
from takeforge_maya.maya_data.matrices import LEVER_CM

_NAMING = "Select the right control and click Use selected controls, or name it (-controls)."
_MOST_OBSTACLES = 2


class RigKeys:
    """Poses the rig on construction, in one pass over the frames that leaves the scene as it was."""

    def __init__(
        self,
        body: Body,
        nodes: Sequence[Node],
        change: SceneChange,
        named: DocumentLike | None,
        attributes: Sequence[tuple[om.MPlug, Floats]],
    ) -> None:
        joints = {joint for each in change.concerned_joints() for joint in body.chain_to(each)}
        self._prober = Prober(body, nodes, joints, named)
        poser = Poser(self._prober, change)
        self._posed, old = poser.pose([(Dial(plug), values) for plug, values in attributes])
        self._drives = poser.drives
        self._attributes = [
            Track([plug], old[:, [column]], values[:, None], NO_CHANGE)
            for column, (plug, values) in enumerate(attributes)
        ]

    @property
    def posed_joints(self) -> set[int]:
        """Those with a control of their own, or in an IK limb."""
        chain_to = self._prober.body.chain_to
        chains = (chain_to(drive.joint) if drive.limb_root is not None else (drive.joint,) for drive in self._drives)
        return {joint for chain in chains for joint in chain}

    def carried(self) -> dict[Node, set[int]]:
        """The joints that each control moves. An IK control keeps its limb's end from all but the controls above it."""
        skeleton, controls = self._prober.body.skeleton, self._prober.controls
        anchors = {
            controls[drive.control].node: {drive.joint, *skeleton.descendants(drive.joint)}
            for drive in self._drives
            if drive.limb_root is not None and drive.pole_of is None
        }
        carried: dict[Node, set[int]] = {}
        for drive in self._drives:
            node = controls[drive.control].node
            joints = {drive.joint, *skeleton.descendants(drive.joint)} if drive.pole_of is None else {drive.pole_of}
            for anchor, held in anchors.items():
                if drive.joint not in held and node not in anchor.ancestors():
                    joints -= held
            carried[node] = joints | carried.get(node, set())
        return carried

    def tracks(self, tolerance_cm: float, retimed: bool) -> list[Track]:
        controls, lever = self._prober.controls, LEVER_CM * self._prober.body.scale
        tracks = []
        for posed in self._posed:
            groups = [
                each for drive in self._drives if controls[drive.control] is posed.control for each in drive.groups
            ]
            tracks += control_tracks(posed, groups, tolerance_cm, lever, retimed)
        return tracks + [part for track in self._attributes for part in keyable_part(track, retimed)[0]]

    def remedy_for(self, joint: int) -> str:
        """Which controls did not bring the hips or a limb's end to its goal, and what may have kept them from it."""
        chain = self._prober.body.chain_to(joint)
        drives = [drive for drive in self._drives if drive.joint in chain and drive.pole_of is None]
        controls = [self._prober.controls[drive.control] for drive in drives]
        if any(drive.joint != joint or "translate" in drive.groups for drive in drives):
            axes = ([axis for group in drive.groups for axis in AXES_OF_GROUP[group]] for drive in drives)
            plugs = [control.plugs[axis] for control, own in zip(controls, axes, strict=True) for axis in own]
            cause = (
                f"Look for limits, soloed layers or a goal out of reach of {', '.join(c.node.name for c in controls)}."
            )
        else:
            nearest = (node for node in upstream([self._prober.nodes[joint]]) if node.is_transform)
            plugs = [node.plug("translateX") for node in nearest if is_drawn_as_control(node)]
            plugs.sort(key=lambda plug: obstacle(plug) == "is locked")  # riggers lock much, on purpose
            cause = "No free control moves it one for one."
        obstacles = (f"{plug_name(plug)} {reason}." for plug in plugs if (reason := obstacle(plug)))
        return " ".join([cause, *islice(obstacles, _MOST_OBSTACLES), _NAMING])
