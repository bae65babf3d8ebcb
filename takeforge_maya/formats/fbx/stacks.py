"""A take is an AnimationStack: layers of curve nodes, each of which drives one property with a curve per component."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from takeforge_maya.formats.fbx.curves import Curve
from takeforge_maya.formats.fbx.records import past_limit
from takeforge_maya.formats.fbx.scene import Element, FbxScene
from takeforge_maya.maths import euler, quaternions
from takeforge_maya.maths.arrays import Floats, Ints

TRANSLATION, ROTATION, SCALING = TRANSFORM = "Lcl Translation", "Lcl Rotation", "Lcl Scaling"
AXES = ("d|X", "d|Y", "d|Z")
MAX_KEYS = 500_000_000  # in one take
MAX_LAYERS = 256  # in one take

_ADDITIVE, _OVERRIDE = 0, 1  # the third blend mode lets the layers below pass through

Plug = tuple[int, str]  # an element's id and one of its properties


class Driver(NamedTuple):
    node: Element  # the AnimationCurveNode, whose own values stand in for missing curves
    curves: dict[str, Curve]  # by component

    def sample(self, times: Ints, components: tuple[str, ...], fallback: Floats) -> Floats:
        values = np.empty((len(times), len(components)))
        for index, component in enumerate(components):
            curve = self.curves.get(component)
            values[:, index] = curve.sample(times) if curve else self.node.number(component, fallback[index])
        return values


@dataclass(frozen=True, eq=False)
class Layer:
    element: Element
    drivers: dict[Plug, Driver]

    def is_set(self, name: str) -> bool:
        return bool(self.element.number(name, 0))


class Stack:
    def __init__(self, scene: FbxScene, element: Element) -> None:
        self.scene, self.element, self.name = scene, element, element.name
        self._curves: dict[int, Curve] = {}
        self._known_ticks: dict[tuple[int, bytes], Ints] = {}

    @cached_property
    def layers(self) -> list[Layer]:
        """From the base up."""
        elements = self.scene.children(self.element.id, "AnimationLayer")
        if len(elements) > MAX_LAYERS:
            raise past_limit("layers in a take", MAX_LAYERS)
        layers = [Layer(element, dict(self._drivers(element))) for element, _ in elements]
        if sum(curve.count for curve in self._curves.values()) > MAX_KEYS:
            raise past_limit("keys in a take", MAX_KEYS)
        return layers

    @cached_property
    def playing(self) -> list[Layer]:
        """The base, and the layers that are neither muted nor silenced by a solo."""
        upper = [layer for layer in self.layers[1:] if not layer.is_set("Mute")]
        if any(layer.is_set("Solo") for layer in self.layers):
            upper = [layer for layer in upper if layer.is_set("Solo")]
        return self.layers[:1] + upper

    @cached_property
    def plugs(self) -> dict[Plug, None]:
        """All that it drives, in the file's order."""
        return dict.fromkeys(plug for layer in self.playing for plug in layer.drivers)

    def curves_moving(self, nodes: Collection[int]) -> list[Curve]:
        """Its curves on the transforms of these elements."""
        return [
            curve
            for layer in self.playing
            for (node, name), driver in layer.drivers.items()
            if name in TRANSFORM and node in nodes
            for curve in driver.curves.values()
        ]

    def sample(self, plug: Plug, times: Ints, default: Floats) -> Floats:
        """(frames, components): a property with all layers blended. A rotation is in degrees."""
        values = default[None].repeat(len(times), axis=0)
        for layer in self.playing:
            driver = layer.drivers.get(plug)
            if driver is None:
                continue
            components = AXES if len(default) == len(AXES) else (component_of(driver, plug[1]),)
            if layer is self.layers[0]:
                values = driver.sample(times, components, default)
            else:
                own = driver.sample(times, components, np.full_like(default, plug[1] == SCALING))
                values = _blend(layer, plug[1], values, own, self._weights(layer, times))
        return values

    def sample_number(self, plug: Plug, times: Ints) -> Floats:
        """(frames,): a property that is one number."""
        return self.sample(plug, times, np.zeros(1))[:, 0]

    def _weights(self, layer: Layer, times: Ints) -> Floats:
        """(frames or 1, 1), from 0 to 1."""
        percent = np.array([layer.element.number("Weight", 100.0)])
        for holder in self.layers:
            if driver := holder.drivers.get((layer.element.id, "Weight")):
                return np.clip(driver.sample(times, (component_of(driver, "Weight"),), percent) / 100, 0, 1)
        return np.clip(percent[None] / 100, 0, 1)

    def _drivers(self, layer: Element) -> Iterator[tuple[Plug, Driver]]:
        for node, _ in self.scene.children(layer.id, "AnimationCurveNode"):
            curves = {link.property: self._curve(each) for each, link in self.scene.children(node.id, "AnimationCurve")}
            driver = Driver(node, {component: curve for component, curve in curves.items() if curve.count})
            for link in self.scene.links_from[node.id]:
                if link.property:
                    yield (link.parent, link.property), driver

    def _curve(self, element: Element) -> Curve:
        if element.id not in self._curves:
            self._curves[element.id] = Curve(element.record, self.scene.ticks_per_second, self._known_ticks)
        return self._curves[element.id]


def stacks_of(scene: FbxScene) -> dict[str, Stack]:
    """Every take by name. Repeated names are numbered."""
    stacks: dict[str, Stack] = {}
    for number, element in enumerate(scene.all("AnimationStack"), start=1):
        stack = Stack(scene, element)
        while not stack.name or stack.name in stacks:
            stack.name = f"{stack.name} #{number}".strip()
        stacks[stack.name] = stack
    return stacks


def active_names(scene: FbxScene) -> list[str]:
    """The take that the file opens with, from each place that names it."""
    names = [Element(each).value("ActiveAnimStackName", str) for each in scene.root.all("Documents", "Document")]
    return [name for name in names + [record.text() for record in scene.root.all("Takes", "Current")] if name]


def component_of(driver: Driver, name: str) -> str:
    """What a driver of a single number calls it."""
    return next(iter(driver.curves), f"d|{name}")


def _blend(layer: Layer, name: str, below: Floats, own: Floats, weights: Floats) -> Floats:
    mode = layer.element.number("BlendMode", _ADDITIVE)
    if mode == _OVERRIDE:
        return own
    kept = 1.0 if mode == _ADDITIVE else 1 - weights
    if name == SCALING and not layer.is_set("ScaleAccumulationMode"):
        return _signed_power(below, kept) * _signed_power(own, weights)
    if name != ROTATION or layer.is_set("RotationAccumulationMode"):
        return below * kept + own * weights
    # Maya's own output shows it blending these angles as XYZ, whatever order the node then applies them in.
    lower, upper = (euler.to_quaternions(np.radians(angles), "xyz") for angles in (below, own))
    target = quaternions.multiply(lower, upper) if mode == _ADDITIVE else upper
    blended = quaternions.slerp(lower, target, weights[:, 0])
    return np.degrees(euler.from_quaternions(blended, "xyz", start=np.radians(below[0])))


def _signed_power(values: Floats, exponents: Floats | float) -> Floats:
    return np.where(np.greater(exponents, 0), np.sign(values) * np.abs(values) ** exponents, 1.0)
