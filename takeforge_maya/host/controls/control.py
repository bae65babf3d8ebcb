"""Moving a control for a moment, as a manipulator does: without a key, and without an undo step."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

import numpy as np
from maya.api import OpenMaya as om

from takeforge_maya.errors import SceneError
from takeforge_maya.host.controls.connections import blend_inputs, keyed_plug, obstacle
from takeforge_maya.host.nodes import Node
from takeforge_maya.host.read.sampling import ChannelPlugs, world_now
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.maya_data.drives import AXES_OF_GROUP


class Dial:
    """One keyable number, at the current time."""

    def __init__(self, plug: om.MPlug) -> None:
        self.plug, self._keyed = plug, keyed_plug(plug)
        self._original: tuple[om.MPlug, float, float] | None = None  # what is set, its gain, its value

    def value(self) -> float:
        return self._keyed.asDouble()

    def set(self, value: float) -> None:
        if step := float(value) - self.value():
            if self._original is None:
                plug, gain = _settable(self._keyed)
                self._original = plug, gain, plug.asDouble()
            plug, gain, _ = self._original
            plug.setDouble(plug.asDouble() + step / gain)

    def put_back(self) -> None:
        if self._original:
            (plug, _, value), self._original = self._original, None
            plug.setDouble(value)


class Control:
    """Its values are translate and then rotate, in centimetres and radians, at the current time."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self.plugs = node.channels()
        self.free = [axis for axis, plug in enumerate(self.plugs) if plug.isKeyable and not obstacle(plug)]
        self._dials = list(map(Dial, self.plugs))
        self._reader = ChannelPlugs(node)

    def free_axes(self, groups: Collection[str]) -> list[int]:
        return [axis for axis in self.free if any(axis in AXES_OF_GROUP[group] for group in groups)]

    def values(self) -> Floats:
        return np.array([dial.value() for dial in self._dials])

    def world(self) -> Floats:
        return world_now([self.node.world_plug])[0]

    def pivot(self) -> Floats:
        """In the world. The matrix of a frozen control says nothing of where it is."""
        return self._reader.now().world_pivot()[0]

    def parent_scale(self) -> float:
        return self._reader.now().parent_scale()

    def set(self, values: Floats) -> None:
        """The free channels only."""
        for axis in self.free:
            self._dials[axis].set(values[axis])

    def move(self, correction: Floats, groups: Collection[str]) -> None:
        """By a motion in the world, as far as the free channels of these groups allow."""
        now, steps = self._reader.now(), np.zeros(6)
        change = now.local_change(correction, np.eye(4))
        if "translate" in groups:
            steps[:3] = (now.translate_after(change) - now.translate)[0]
        if "rotate" in groups:
            with suppress(SceneError):  # under a non-uniform scale there is no formula, but descent finds the angles
                steps[3:] = (now.rotate_after(change) - now.rotate)[0]
        self.set(self.values() + steps)

    def put_back(self) -> None:
        for dial in self._dials:
            dial.put_back()


def _settable(plug: om.MPlug) -> tuple[om.MPlug, float]:
    """The plug to set, and its weight. For a layered channel that is the input of the highest layer that is on."""
    while blend := blend_inputs(plug):
        if blend.own_weight > 0:
            return blend.own, blend.own_weight
        plug = blend.below
    return keyed_plug(plug), 1.0
