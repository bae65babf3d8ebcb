"""Animated numbers that travel with a take as its extra curves: joints' custom attributes, and blend shape weights."""

from __future__ import annotations

from takeforge_maya.formats.fbx.hierarchy import Hierarchy
from takeforge_maya.formats.fbx.scene import FIRST_VALUE, FLAGS, Element
from takeforge_maya.formats.fbx.stacks import Plug, Stack

SHAPE_WEIGHT = "DeformPercent"


def extra_plugs(stack: Stack, hierarchy: Hierarchy) -> dict[str, Plug]:
    """By curve name, which is the attribute's or the blend shape's. A repeat is called "joint.attribute"."""
    plugs: dict[str, Plug] = {}
    keyed = dict.fromkeys(plug for layer in stack.playing for plug, driver in layer.drivers.items() if driver.curves)
    for plug in sorted(keyed, key=lambda plug: hierarchy.index.get(plug[0], len(hierarchy.models))):
        element, name = stack.scene.elements.get(plug[0]), plug[1]
        if element and element.id in hierarchy.index and is_custom_number(element, name):
            plugs.setdefault(f"{element.name}.{name}" if name in plugs else name, plug)
        elif element and element.kind == "Deformer" and name == SHAPE_WEIGHT:
            plugs.setdefault(element.name, plug)
    return plugs


def is_custom_number(element: Element, name: str) -> bool:
    row = element.properties.get(name)
    if row is None or "U" not in str(row[FLAGS]) or str(row[1]).startswith(("Vector", "Color")):
        return False
    return element.value(name, str) is None and len(row) > FIRST_VALUE
