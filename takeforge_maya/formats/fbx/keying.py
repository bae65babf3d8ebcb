"""Putting keys on a take's properties, in the curves that it has where that disturbs nothing else."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from takeforge_maya.formats.fbx.curves import Curve, Keys
from takeforge_maya.formats.fbx.editing import CHANNEL, Editor, mark_animated, set_property
from takeforge_maya.formats.fbx.records import Bits, FbxError, Record
from takeforge_maya.formats.fbx.scene import Element
from takeforge_maya.formats.fbx.stacks import (
    AXES,
    ROTATION,
    SCALING,
    TRANSFORM,
    TRANSLATION,
    Layer,
    Plug,
    Stack,
    component_of,
)
from takeforge_maya.maths.arrays import Floats, Ints
from takeforge_maya.maths.cubic_keys import CubicKeys

_NODE_NAMES = {TRANSLATION: "T", ROTATION: "R", SCALING: "S"}
_KEY_VERSION = 4008
_CONSTANT = 1e-9
_STEPPED, _LINEAR, _CUBIC, _BROKEN = 0x2, 0x104, 0x408, 0x800
_THIRD_WEIGHTS = 3333 << 16 | 3333  # both handles, in ten-thousandths


class Keyer:
    """Writes to the base layer. The layers above lose their say over a property that is keyed."""

    def __init__(self, editor: Editor, stack: Stack, ticks: Ints, rekey: bool) -> None:
        """`rekey` says that the stack's present keys do not belong to these frames."""
        self.editor, self.scene, self.stack, self.ticks, self.rekey = editor, editor.scene, stack, ticks, rekey
        self.base, *self.upper = stack.playing
        self.keyed: set[Plug] = set()
        self.flattened: set[Plug] = set()
        drivers = [driver for layer in stack.layers for driver in layer.drivers.values()] if rekey else []
        curves = (curve for driver in drivers for curve in driver.curves.values())
        self.constants = {curve: curve.keys() for curve in curves if not curve.varies}  # as they were before rekeying

    def key(self, plug: Plug, values: Floats, changed: Sequence[bool], few: CubicKeys | None = None) -> None:
        """Key (frames, components) values, on every frame or by a `few` keys.

        Components that have not changed keep their curves where they can.
        """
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
        # Two keys do for a constant, but only for all components at once: some readers pair their keys up by index.
        frames = [0, -1] if len(values) > 2 and np.ptp(values, axis=0).max() < _CONSTANT else slice(None)
        for column, (component, is_changed) in enumerate(zip(components, changed, strict=True)):
            if is_changed or not keep_unchanged:
                keys = (
                    self._cubic_keys(few, column) if few else _linear_keys(self.ticks[frames], values[frames, column])
                )
                if not self.rekey and driver and component in driver.curves:
                    keys = self._spliced(keys, driver.curves[component])
                _store(keys, self._own_curve(node, component).record)

    def fit_constants(self) -> None:
        """Move the keys of every other constant curve to the ends of the take, since the SDK plays to the last key."""
        ends = np.unique(self.ticks[[0, -1]])
        for layer in self.stack.layers:
            for plug, driver in layer.drivers.items():
                if plug in self.keyed and any(layer is each for each in self.stack.playing):
                    continue
                for component, curve in driver.curves.items():
                    span = ends[: curve.count]  # a lone key stays one
                    old = self.constants.get(curve)
                    if old and not np.array_equal(old.ticks[[0, -1]], span[[0, -1]]):
                        keys = _linear_keys(span, np.full(len(span), old.values[0]))
                        if old.flags[0] & _STEPPED:  # as a switch has to be
                            keys = keys._replace(flags=np.full(len(span), _STEPPED))
                        _store(keys, self._own_curve(driver.node, component).record)

    def _cubic_keys(self, few: CubicKeys, column: int) -> Keys:
        """A key holds its own outgoing slope and the next key's incoming one, both per second."""
        fps = self.scene.ticks_per_second * (len(self.ticks) - 1) / int(self.ticks[-1] - self.ticks[0])
        keys = _linear_keys(self.ticks[few.frames], few.values[:, column])
        arriving, leaving = ((fps * slopes[:, column]).astype(np.float32) for slopes in (few.arriving, few.leaving))
        keys.bits[:, 0], keys.bits[:-1, 1] = leaving.view(np.uint32), arriving[1:].view(np.uint32)
        return keys._replace(flags=np.where(arriving == leaving, _CUBIC, _CUBIC | _BROKEN))

    def _spliced(self, keys: Keys, curve: Curve) -> Keys:
        """New keys, between those that the curve has outside the take's frames. A lone key only held a value."""
        margin = (self.ticks[:2][-1] - self.ticks[0]) // 2
        before, after = curve.ticks < self.ticks[0] - margin, curve.ticks > self.ticks[-1] + margin
        if curve.count == 1 or not (before | after).any():
            return keys
        pairs = zip(curve.keys(), keys, strict=True)
        return Keys(*(np.concatenate([old[before], new, old[after]]) for old, new in pairs))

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
        target, name = self.scene.elements[plug[0]], plug[1]
        if name in TRANSFORM and name not in target.properties:
            set_property(target, name, (name, "", "A"), *[float(name == SCALING)] * len(AXES))
        if name in TRANSFORM or target.properties.get(name, ())[1:2] == CHANNEL[:1]:
            mark_animated(target, name)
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


def _linear_keys(ticks: Ints, values: Floats) -> Keys:
    bits = np.tile(np.array([0, 0, _THIRD_WEIGHTS, 0], np.uint32), (len(ticks), 1))
    return Keys(ticks, values, np.full(len(ticks), _LINEAR), bits)


def _store(keys: Keys, curve: Record) -> None:
    """Keys in a row that have the same flags and tangents share them."""
    differs = (keys.flags[1:] != keys.flags[:-1]) | (keys.bits[1:] != keys.bits[:-1]).any(axis=1)
    firsts = np.flatnonzero(np.append(True, differs))
    curve.put(Record("KeyTime", keys.ticks))
    curve.put(Record("KeyValueFloat", keys.values.astype(np.float32)))
    curve.put(Record("KeyAttrFlags", keys.flags[firsts].astype(np.int32)))
    curve.put(Record("KeyAttrDataFloat", Bits(keys.bits[firsts].ravel())))
    curve.put(Record("KeyAttrRefCount", np.diff(firsts, append=len(keys.ticks)).astype(np.int32)))
