"""The part of OpenMaya that points at things: objects, paths, plugs and selections."""

from typing import ClassVar

import numpy as np

from tests.standin.graph import plain, require_alive, scene


class MFn:
    kDagNode, kTransform, kJoint, kAnimCurve, kUnitAttribute = 107, 110, 121, 7, 573
    kMeshVertComponent = 554


class MObject:
    """Like Maya's, it can be compared but not hashed."""

    _FAMILIES: ClassVar = {107: "dagNode", 110: "transform", 121: "joint", 7: "animCurve"}
    __hash__ = None

    def __init__(self, target=None):
        self._target = target._target if isinstance(target, MObject) else target

    def __eq__(self, other):
        return self._target is other._target

    def hasFn(self, kind):
        if kind == MFn.kUnitAttribute:
            return self._target.kind in ("angle", "linear")
        return self._target.is_a(self._FAMILIES[kind])

    def isNull(self):
        return self._target is None


MObject.kNullObj = MObject()


class MObjectHandle:
    def __init__(self, handle):
        self._target = handle._target

    def hashCode(self):
        return id(self._target)


class MDagPath:
    def __init__(self, other=None):
        if other is not None:
            self._node, self._name = plain(other, MDagPath)._valid(), other._name

    @staticmethod
    def getAPathTo(handle):
        assert handle.hasFn(MFn.kDagNode)
        path = MDagPath()
        path._node, path._name = require_alive(handle._target), handle._target.path
        return path

    def _valid(self):
        assert self._node.path == self._name, "a path does not survive a change of parent"
        return self._node

    def node(self):
        return MObject(self._valid())

    def fullPathName(self):
        return self._valid().path

    def partialPathName(self):
        return scene.short_name(self._valid())

    def length(self):
        return self._valid().path.count("|")

    def instanceNumber(self):
        return 0

    def childCount(self):
        return len(self._valid().children)

    def child(self, index):
        return MObject(self._valid().children[index])

    def push(self, child):
        assert child._target.parent is self._valid()
        self._node, self._name = child._target, child._target.path
        return self

    def pop(self):
        self._node = self._valid().parent
        self._name = self._node.path
        return self


class MPlug:
    __slots__ = ("_key", "_node")
    __hash__ = None

    def __init__(self, node=None, key=None):
        self._node, self._key = (node._node, node._key) if isinstance(node, MPlug) else (node, key)

    isNull = property(lambda self: self._node is None)
    isChild = property(lambda self: self._node.attribute(self._key).parent is not None)
    isLocked = property(lambda self: bool(self._node.locks.get(self._key)))
    isKeyable = property(lambda self: self._node.is_keyable(self._key))
    isDestination = property(lambda self: self._key in self._node.inputs)

    def node(self):
        return MObject(self._node)

    def attribute(self):
        return MObject(self._node.attribute(self._key))

    def parent(self):
        return MPlug(self._node, self._node.parent_key(self._key))

    def child(self, attribute):
        assert attribute._target.parent is self._node.attribute(self._key)
        return MPlug(self._node, self._node.key_of(f"{self._key}.{attribute._target.name}"))

    def elementByLogicalIndex(self, index):
        assert self._node.attribute(self._key).is_array
        return MPlug(self._node, f"{self._key}[{plain(index, int)}]")

    def logicalIndex(self):
        return int(self._key.rpartition("[")[2].removesuffix("]"))

    def getExistingArrayAttributeIndices(self):
        return list(self._node.indices(self._key))

    def source(self):
        return MPlug(*self._node.inputs.get(self._key, ()))

    def destinations(self):
        return [MPlug(*fed) for fed in self._node.outputs.get(self._key, ())]

    def _read(self, *kinds):
        attribute = require_alive(self._node).attribute(self._key)
        if attribute.kind not in kinds or (attribute.is_array and not self._key.endswith("]")):
            raise RuntimeError(f"(kFailure): {self._key} is not a single {kinds[0]}")
        scene.calls["read"] += 1
        return self._node.get(self._key, scene.time if scene.context is None else scene.context)

    def asDouble(self):
        return float(self._read("double", "linear", "angle", "int", "bool", "enum"))

    def asInt(self):
        return int(self._read("int", "enum"))

    def asBool(self):
        return bool(self._read("bool"))

    def asString(self):
        return self._read("string") or ""

    def asMObject(self):
        matrix = self._read("matrix")
        if matrix is None and scene.readings.unset_matrix_raises:
            raise RuntimeError("(kFailure): Unexpected Internal Failure")
        return MObject(np.eye(4) if matrix is None else matrix)

    def setDouble(self, value):
        """No undo step. A command may borrow a value in this way, but has to give it back."""
        if scene.borrowed is not None:
            scene.borrowed.setdefault((self._node, self._key), self._node.stored(self._key))
        with scene.recording(None):
            scene.set_value(self._node, self._key, plain(value))


class MSelectionList:
    def __init__(self):
        self._nodes, self._paths = [], []

    @classmethod
    def _of(cls, nodes):
        selection = cls()
        selection._nodes, selection._paths = list(nodes), [node.path for node in nodes]
        return selection

    def _valid(self):
        assert self._paths == [node.path for node in self._nodes], "a path does not survive a change of parent"
        return self._nodes

    def add(self, pattern):
        found = scene.matches(plain(pattern, str))
        if not found or (len(found) > 1 and scene.readings.shared_name_raises):
            raise RuntimeError("(kInvalidParameter): Object does not exist")
        self._nodes += found
        self._paths += [node.path for node in found]
        return self

    def length(self):
        return len(self._nodes)

    def getSelectionStrings(self):
        return tuple(node.path for node in self._valid())

    def getDependNode(self, index):
        return MObject(self._nodes[index])


class MFnDependencyNode:
    def __init__(self, handle):
        self._node = handle._target

    typeName = property(lambda self: self._node.type_name)
    namespace = property(lambda self: self._node.name.rpartition(":")[0])
    isFromReferencedFile = property(lambda self: self._node.referenced)
    isLocked = property(lambda self: False)

    def name(self):
        return self._node.name

    def hasAttribute(self, name):
        return self._node.attribute(name) is not None

    def attribute(self, name):
        return MObject(self._node.attribute(name))

    def findPlug(self, name, want_networked):
        if want_networked or not self.hasAttribute(name):
            raise RuntimeError(f"(kInvalidParameter): Cannot find the plug {name}")
        return MPlug(self._node, self._node.attribute(name).name)

    def getConnections(self):
        return [MPlug(self._node, key) for key in {**self._node.inputs, **self._node.outputs}]
