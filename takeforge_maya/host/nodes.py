"""Nodes and plugs. A `Node` stays valid when it is renamed or given another parent."""

from __future__ import annotations

from maya import cmds
from maya.api import OpenMaya as om

from takeforge_maya.errors import SceneError


class Node:
    def __init__(self, handle: om.MObject) -> None:
        self.handle = handle
        self.functions = om.MFnDependencyNode(handle)
        self.type: str = self.functions.typeName

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and self.handle == other.handle

    def __hash__(self) -> int:
        return int(om.MObjectHandle(self.handle).hashCode())

    @property
    def is_dag(self) -> bool:
        return bool(self.handle.hasFn(om.MFn.kDagNode))

    @property
    def is_joint(self) -> bool:
        return bool(self.handle.hasFn(om.MFn.kJoint))

    @property
    def is_transform(self) -> bool:
        return bool(self.handle.hasFn(om.MFn.kTransform))

    @property
    def is_referenced(self) -> bool:
        return bool(self.functions.isFromReferencedFile)

    @property
    def dag_path(self) -> om.MDagPath:
        return om.MDagPath.getAPathTo(self.handle)

    @property
    def path(self) -> str:
        """What to call it in a command."""
        return self.dag_path.fullPathName() if self.is_dag else self.functions.name()

    @property
    def name(self) -> str:
        """What to call it in a message: the shortest name that is unique."""
        return self.dag_path.partialPathName() if self.is_dag else self.functions.name()

    @property
    def own_name(self) -> str:
        """With its namespace, but without its parents."""
        return self.functions.name()

    @property
    def bare_name(self) -> str:
        return self.own_name.rpartition(":")[2]

    @property
    def parent(self) -> Node | None:
        path = self.dag_path
        return Node(path.pop().node()) if path.length() > 1 else None

    def ancestors(self) -> list[Node]:
        """From its parent up."""
        parent = self.parent
        return [parent, *parent.ancestors()] if parent else []

    def children(self) -> list[Node]:
        path = self.dag_path
        return [Node(path.child(index)) for index in range(path.childCount())]

    def has(self, attribute: str) -> bool:
        return bool(self.functions.hasAttribute(attribute))

    def plug(self, attribute: str) -> om.MPlug:
        return self.functions.findPlug(attribute, False)

    def axes(self, attribute: str) -> list[om.MPlug]:
        """The X, Y and Z plugs of translate, rotate and their like."""
        return [self.plug(attribute + axis) for axis in "XYZ"]

    def channels(self) -> list[om.MPlug]:
        """Translate and then rotate."""
        return self.axes("translate") + self.axes("rotate")

    def vector(self, attribute: str) -> list[float]:
        """At the current time, in centimetres or radians."""
        return [plug.asDouble() for plug in self.axes(attribute)]

    @property
    def world_plug(self) -> om.MPlug:
        return self.plug("worldMatrix").elementByLogicalIndex(self.dag_path.instanceNumber())

    def connected_plugs(self) -> list[om.MPlug]:
        return _copies(self.functions.getConnections())

    def inputs(self) -> list[Node]:
        """Every node that feeds one of its plugs."""
        sources = (plug.source() for plug in self.connected_plugs())
        return [Node(source.node()) for source in sources if not source.isNull]


def find_node(name: str) -> Node:
    """The one node that answers to a name."""
    matches = matching(name)
    if not matches:
        raise SceneError(f"There is no '{name}' in the scene.")
    if len(matches) > 1:
        raise SceneError(f"Several nodes answer to '{name}'. Name one of: {', '.join(node.path for node in matches)}.")
    return matches[0]


def matching(pattern: str) -> list[Node]:
    """By way of full paths, since a selection list may refuse a name that several nodes have."""
    try:
        return _nodes_at(cmds.ls(pattern, long=True) or [])
    except RuntimeError:  # text that cannot be a name
        return []


def _nodes_at(paths: list[str]) -> list[Node]:
    selection = om.MSelectionList()
    for path in paths:
        selection.add(path)
    return nodes_in(selection)


def all_of_type(node_type: str) -> list[Node]:
    return _nodes_at(cmds.ls(type=node_type, long=True) or [])


def nodes_in(selection: om.MSelectionList) -> list[Node]:
    return [Node(selection.getDependNode(index)) for index in range(selection.length())]


def unused_name(name: str) -> str:
    """The name, numbered if the scene has it already."""
    candidate, number = name, 1
    while cmds.objExists(candidate):
        number += 1
        candidate = f"{name}{number}"
    return candidate


def source_of(plug: om.MPlug) -> om.MPlug | None:
    """What feeds a plug, or the compound that it is part of."""
    source = plug.source()
    if source.isNull and plug.isChild:
        source = plug.parent().source()
    return None if source.isNull else source


def source_node(plug: om.MPlug) -> Node | None:
    source = source_of(plug)
    return None if source is None else Node(source.node())


def destinations(plug: om.MPlug, node_type: str | None = None) -> list[om.MPlug]:
    """The plugs that it feeds, on nodes of one type or of any."""
    return [fed for fed in _copies(plug.destinations()) if node_type in (None, Node(fed.node()).type)]


def _copies(plugs: om.MPlugArray) -> list[om.MPlug]:
    """An array's own elements may not outlive it."""
    return [om.MPlug(plugs[index]) for index in range(len(plugs))]


def unit_of(plug: om.MPlug) -> int | None:
    """One of MFnUnitAttribute's constants, for an angle, a distance or a time."""
    attribute = plug.attribute()
    return om.MFnUnitAttribute(attribute).unitType() if attribute.hasFn(om.MFn.kUnitAttribute) else None


def is_switch(plug: om.MPlug) -> bool:
    """A boolean or an enum. A layer replaces its value, where it adds to any other."""
    kind: object = cmds.getAttr(plug_name(plug), type=True)
    return kind in ("bool", "enum")


def attribute_name(plug: om.MPlug) -> str:
    return om.MFnAttribute(plug.attribute()).name


def plug_name(plug: om.MPlug) -> str:
    """Unique in the scene, which `MPlug.name` is not."""
    return f"{Node(plug.node()).name}.{attribute_name(plug)}"
