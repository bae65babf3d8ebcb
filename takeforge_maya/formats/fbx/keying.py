"""Putting keys on a take's properties, in the curves that it has where that disturbs nothing else."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from takeforge_maya.formats.fbx.editing import CHANNEL, Editor, set_property
from takeforge_maya.formats.fbx.records import Bits, FbxError, Record
from takeforge_maya.formats.fbx.scene import Element
from takeforge_maya.formats.fbx.stacks import AXES, ROTATION, SCALING, TRANSLATION, Layer, Plug, Stack, component_of
from takeforge_maya.maths.arrays import Floats, Ints

_NODE_NAMES = {TRANSLATION: "T", ROTATION: "R", SCALING: "S"}
_KEY_VERSION = 4008
_LINEAR = 0x104
_THIRD_WEIGHTS = 3333 << 16 | 3333  # both handles, in ten-thousandths


class Keyer:
    """Writes to the base layer. The layers above lose their say over a property that is keyed."""

    def __init__(self, editor: Editor, stack: Stack, ticks: Ints, rekey: bool) -> None:
        """`rekey` says that the stack's present keys do not belong to these frames."""
        self.editor, self.scene, self.stack, self.ticks, self.rekey = editor, editor.scene, stack, ticks, rekey
        self.base, *self.upper = stack.playing
        self.keyed: set[Plug] = set()
        self.flattened: set[Plug] = set()

    def key(self, plug: Plug, values: Floats, changed: Sequence[bool]) -> None:
        """Key (frames, components) values. Components that have not changed keep their curves where they can."""
        self.keyed.add(plug)
        for layer in self.upper:
            if plug in layer.drivers:
                self._detach(layer, plug)
                self.flattened.add(plug)
        driver = self.base.drivers.get(plug)
        components: tuple[str, ...] = AXES
        if values.shape[1] == 1:
            components = (component_of(driver, plug[1]) if driver else f"d|{plug[1]}",)
        if driver and self._is_private(driver.node):
            node, keep_unchanged = driver.node, plug not in self.flattened
        else:
            if driver:
                self._detach(self.base, plug)
            node, keep_unchanged = self._new_node(plug, components, values[0]), False
        for component, track, is_changed in zip(components, values.T, changed, strict=True):
            if is_changed or not keep_unchanged:
                self._set_keys(self._own_curve(node, component).record, track)

    def _is_private(self, node: Element) -> bool:
        """Whether a curve node serves one property in one layer."""
        return len(self.scene.links_from[node.id]) <= 2

    def _detach(self, layer: Layer, plug: Plug) -> None:
        node = layer.drivers[plug].node
        links = self.scene.links_from[node.id]
        to_plug = [link for link in links if (link.parent, link.property) == plug]
        to_layer = [link for link in links if link.parent == layer.element.id and not link.property]
        if not to_plug:  # it was shared with another layer, and has gone already
            return
        if self._is_private(node):
            self.editor.remove(node)
        elif sum(bool(link.property) for link in links) == 1:
            self.editor.disconnect(to_layer[0])
        elif sum(not link.property for link in links) == 1:
            self.editor.disconnect(to_plug[0])
        else:
            fault = f"{node.record.place} drives several properties in several layers"
            raise FbxError(fault, "Bake the animation and export it again.")

    def _new_node(self, plug: Plug, components: Sequence[str], first: Floats) -> Element:
        node = self.editor.create("AnimationCurveNode", _NODE_NAMES.get(plug[1], plug[1]))
        for component, value in zip(components, first.tolist(), strict=True):
            set_property(node, component, CHANNEL, value)
        self.editor.connect(node.id, self.base.element.id)
        self.editor.connect(node.id, *plug)
        return node

    def _own_curve(self, node: Element, component: str) -> Element:
        """The component's curve, which is a new one if it had none or shared it."""
        found = [pair for pair in self.scene.children(node.id, "AnimationCurve") if pair[1].property == component]
        if len(found) == 1 and len(self.scene.links_from[found[0][0].id]) == 1:
            return found[0][0]
        for _, link in found:
            self.editor.disconnect(link)
        header = [Record("Default", 0.0), Record("KeyVer", _KEY_VERSION)]
        curve = self.editor.create("AnimationCurve", "", children=header)
        self.editor.connect(curve.id, node.id, component)
        return curve

    def _set_keys(self, curve: Record, track: Floats) -> None:
        """Linear keys: one a frame, or just the two ends of a constant track."""
        ticks, values = self.ticks, track.astype(np.float32)
        if len(values) > 2 and np.ptp(values) < 1e-9:
            ticks, values = ticks[[0, -1]], values[[0, -1]]
        curve.put(Record("KeyTime", ticks))
        curve.put(Record("KeyValueFloat", values))
        curve.put(Record("KeyAttrFlags", np.array([_LINEAR], np.int32)))
        curve.put(Record("KeyAttrDataFloat", Bits(np.array([0, 0, _THIRD_WEIGHTS, 0], np.uint32))))
        curve.put(Record("KeyAttrRefCount", np.array([len(values)], np.int32)))
