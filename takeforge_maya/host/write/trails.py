"""The feet's paths and plants in the viewport: plain curves and locators under one group."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from maya.api import OpenMaya as om

from takeforge_maya.host.edit import Edit
from takeforge_maya.host.nodes import Node, all_of_type, unused_name
from takeforge_maya.host.write import structure
from takeforge_maya.maths.arrays import Floats

_GROUP = "takeForgeTrails"  # its name, and the attribute by which it is known under any other
_COLOUR_OF_PATH = {"before": 13, "after": 14}  # red and green, in Maya's index of colours
_PLANT_COLOUR = 17  # yellow
_PLANT_CM = 6.0


def trail_groups() -> list[Node]:
    return [node for node in all_of_type("transform") if node.has(_GROUP) and not node.is_referenced]


def draw_trails(
    edit: Edit, paths: Mapping[tuple[str, str], Floats], plants: Mapping[str, Sequence[Floats]], scale: float
) -> str:
    """In place of any earlier ones. `paths` go by limb and "before" or "after". Returns the group's name."""
    for old in trail_groups():
        edit.execute(f'delete "{old.path}"')
    group = structure.create_node(edit, "transform", unused_name(_GROUP), None)
    structure.add_number(edit, group, _GROUP)
    for (limb, when), points in paths.items():
        if len(points) > 1:
            shape = _coloured(edit, group, "nurbsCurve", f"{limb}_{when}_trail", _COLOUR_OF_PATH[when])
            modifier = om.MDGModifier()
            modifier.newPlugValue(shape.plug("cached"), _line_through(points))
            edit.apply(modifier)
    for limb, places in plants.items():
        for number, place in enumerate(places, start=1):
            shape = _coloured(edit, group, "locator", f"{limb}_plant{number}", _PLANT_COLOUR)
            plugs = shape.axes("localPosition") + shape.axes("localScale")
            edit.set_values(plugs, [*place, *[_PLANT_CM * scale] * 3])
    return group.name


def _coloured(edit: Edit, group: Node, shape_type: str, name: str, colour: int) -> Node:
    shape = structure.create_node(
        edit, shape_type, f"{name}Shape", structure.create_node(edit, "transform", name, group)
    )
    modifier = om.MDGModifier()
    modifier.newPlugValueBool(shape.plug("overrideEnabled"), True)
    modifier.newPlugValueInt(shape.plug("overrideColor"), colour)
    edit.apply(modifier)
    return shape


def _line_through(points: Floats) -> om.MObject:
    """A curve of degree 1 has a knot for each point."""
    data = om.MFnNurbsCurveData().create()
    vertices, knots = [om.MPoint(*point) for point in points.tolist()], np.arange(float(len(points))).tolist()
    om.MFnNurbsCurve().create(vertices, knots, 1, om.MFnNurbsCurve.kOpen, False, False, data)
    return data
