"""A gait's path and footholds as things in the scene: a NURBS curve, and a group of locators."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from maya.api import OpenMaya as om

from takeforge_maya.documents.footholds import Foothold, footholds_document, read_footholds
from takeforge_maya.documents.path import path_document
from takeforge_maya.errors import SceneError
from takeforge_maya.host.edit import Edit
from takeforge_maya.host.nodes import Node, find_node, unused_name
from takeforge_maya.host.read.sampling import read_matrix
from takeforge_maya.host.write import structure
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, length
from takeforge_maya.maya_data.matrices import positions_of, rotations_of
from takeforge_maya.model.take import Space
from takeforge_maya.model.units import axis_vector, turn_upright

TIME_ATTRIBUTE = "takeForgeSeconds"  # on a locator: a moment of its plant, from the gait's first frame

_POINTS_A_SPAN = 24
_PATH_STEP_CM = 10.0
_MOST_PATH_POINTS = 20_000
_LOCATOR_CM = 6.0


def path_of_curve(name: str, space: Space) -> dict[str, Any]:
    """A path document of evenly spaced points on a curve, from its start."""
    node = find_node(name)
    shapes = [shape for shape in (node, *(node.children() if node.is_dag else ())) if shape.type == "nurbsCurve"]
    shapes = [shape for shape in shapes if not shape.plug("intermediateObject").asBool()]
    if not shapes:
        raise SceneError(f"{node.name} is not a NURBS curve. Give a curve, a path file or JSON text as -path.")
    curve = om.MFnNurbsCurve(shapes[0].dag_path)
    start, end = curve.knotDomain
    parameters = np.linspace(start, end, _POINTS_A_SPAN * curve.numSpans + 1).tolist()
    in_world = (curve.getPointAtParam(parameter, om.MSpace.kWorld) for parameter in parameters)
    points = _to_engine(np.array([(point.x, point.y, point.z) for point in in_world]), space)
    along = np.r_[0.0, np.cumsum(length(np.diff(points, axis=0)))]
    marks = np.linspace(0.0, along[-1], min(math.ceil(along[-1] / _PATH_STEP_CM) + 2, _MOST_PATH_POINTS))
    return path_document(np.column_stack([np.interp(marks, along, axis) for axis in points.T]))


def footholds_of_locators(name: str, space: Space) -> dict[str, Any]:
    """A footholds document from a group that `make_locators` made, as the user has since arranged it."""
    group = find_node(name)
    legs = {
        leg.bare_name: [_foothold(locator, space) for locator in leg.children() if locator.has(TIME_ATTRIBUTE)]
        for leg in (group.children() if group.is_dag else ())
    }
    if not any(legs.values()):
        raise SceneError(f"{group.name} holds no footholds. Make them with -locators true, and name their top group.")
    return footholds_document({leg: own for leg, own in legs.items() if own})


def make_locators(edit: Edit, name: str, document: Mapping[str, Any], space: Space) -> str:
    """A group with a group per leg and a locator per foothold. Returns its name."""
    group = structure.create_node(edit, "transform", unused_name(name), None)
    to_scene = quaternions.inverse(turn_upright(space.up))
    for leg, footholds in read_footholds(document, document["legs"]).items():
        leg_group = structure.create_node(edit, "transform", leg, group)
        for number, foothold in enumerate(footholds, start=1):
            locator = structure.create_node(edit, "transform", f"{leg}_{number}", leg_group)
            shape = structure.create_node(edit, "locator", f"{leg}_{number}Shape", locator)
            structure.add_number(edit, locator, TIME_ATTRIBUTE)
            place = quaternions.rotate(to_scene, np.array(foothold.position)) / space.cm_per_unit
            turn = axis_vector(space.up) * (foothold.heading or 0.0)
            plugs = [*locator.axes("translate"), *locator.axes("rotate"), *shape.axes("localScale")]
            values = [*place, *turn, *[_LOCATOR_CM / space.cm_per_unit] * 3]
            edit.set_values([*plugs, locator.plug(TIME_ATTRIBUTE)], [*values, foothold.time_s])
    return group.name


def _foothold(locator: Node, space: Space) -> Foothold:
    world = np.reshape(read_matrix(locator.world_plug), (4, 4))
    upright = turn_upright(space.up)
    turn = quaternions.multiply(quaternions.multiply(upright, rotations_of(world)), quaternions.inverse(upright))
    position = tuple(_to_engine(positions_of(world), space).tolist())
    return Foothold(locator.plug(TIME_ATTRIBUTE).asDouble(), position, float(quaternions.twist_angle(turn, UP)))


def _to_engine(points: Floats, space: Space) -> Floats:
    return quaternions.rotate(turn_upright(space.up), points) * space.cm_per_unit
