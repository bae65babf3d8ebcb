"""maya.api.OpenMaya. As in Maya, values are in centimetres and radians, and properties are not methods."""

from typing import ClassVar

import numpy as np

from tests.standin import mel
from tests.standin.cmds import FPS
from tests.standin.geometry import Geometry, Polygons
from tests.standin.graph import Node, plain, redo_all, scene, undo_all
from tests.standin.handles import MDagPath, MFn, MFnDependencyNode, MObject, MObjectHandle, MPlug, MSelectionList
from tests.standin.plugins import MArgDatabase, MArgList, MFnPlugin, MPxCommand, MSyntax
from tests.standin.schema import Attribute
from tests.standin.transforms import point_by, world

__all__ = [
    "MArgDatabase",
    "MArgList",
    "MDagPath",
    "MFn",
    "MFnDependencyNode",
    "MFnPlugin",
    "MObjectHandle",
    "MPlug",
    "MPxCommand",
    "MSyntax",
]

_NO_CURVE = object()
_TICKS_A_SECOND = 141_120_000


class MTime:
    kSeconds, kFilm, kPALFrame, kNTSCFrame, kNTSCField, k120FPS, k23_976FPS = 3, 6, 7, 8, 11, 26, 43
    _NAMES: ClassVar = {6: "film", 7: "pal", 8: "ntsc", 11: "ntscf", 26: "120fps", 43: "23.976fps"}

    def __init__(self, value=0.0, unit=kFilm):
        self._seconds = round(plain(value) / self._rate(unit) * _TICKS_A_SECOND) / _TICKS_A_SECOND

    @classmethod
    def _rate(cls, unit):
        return 1.0 if unit == cls.kSeconds else FPS[cls._NAMES.get(unit, unit)]

    @classmethod
    def uiUnit(cls):
        """A rate whose constant the stand-in lacks goes by its name."""
        return next((unit for unit, name in cls._NAMES.items() if name == scene.units["time"]), scene.units["time"])

    def asUnits(self, unit):
        return self._seconds * self._rate(unit)


class MTimeArray(list):
    def __init__(self, times):
        super().__init__(plain(time, MTime) for time in plain(times, list, tuple))


class MDoubleArray(list):
    def __init__(self, values):
        super().__init__(map(plain, plain(values, list, tuple)))


class MMatrix:
    def __init__(self, values):
        self._values = np.reshape([plain(value) for value in values], (4, 4))

    def __getitem__(self, index):
        return float(self._values.flat[index])

    def __iter__(self):
        return iter(self._values.ravel().tolist())


class MFnMatrixData:
    def __init__(self, data=None):
        self._data = data

    def create(self, matrix):
        return MObject(matrix._values)

    def matrix(self):
        matrix = MMatrix.__new__(MMatrix)
        matrix._values = self._data._target
        return matrix


class MDGContext:
    def __init__(self, time=None):
        self._seconds = time and time._seconds

    def makeCurrent(self):
        previous = MDGContext()
        previous._seconds, scene.context = scene.context, self._seconds
        return previous


class MGlobal:
    @staticmethod
    def getActiveSelectionList():
        return MSelectionList._of(scene.selection)

    @staticmethod
    def setActiveSelectionList(selection):
        scene.selection = list(selection._valid())


class MFnAttribute:
    def __init__(self, attribute):
        self._attribute = attribute._target

    name = property(lambda self: self._attribute.name)


class MFnUnitAttribute(MFnAttribute):
    kAngle, kDistance = 1, 2

    def unitType(self):
        return {"angle": self.kAngle, "linear": self.kDistance}[self._attribute.kind]


class MAngle:
    kRadians = 1

    def __init__(self, value, unit):
        self._value = {self.kRadians: plain(value)}[unit]


class MDistance:
    kCentimeters = 6

    def __init__(self, value, unit):
        self._value = {self.kCentimeters: plain(value)}[unit]


class MFnNumericData:
    kDouble = 14


class MFnNumericAttribute:
    __slots__ = ("_attribute",)

    def create(self, long, short, kind, default=0.0):
        assert kind == MFnNumericData.kDouble
        self._attribute = Attribute(long, "double", plain(default))
        return MObject(self._attribute)

    keyable = property(
        lambda self: self._attribute.keyable, lambda self, keyable: setattr(self._attribute, "keyable", keyable)
    )


class MSpace:
    kObject, kWorld = 2, 4


class MPoint:
    def __init__(self, x=0.0, y=0.0, z=0.0):
        self.x, self.y, self.z = x, y, z


class MFnNurbsCurveData:
    def create(self):
        return MObject(_NO_CURVE)


class MFnNurbsCurve:
    kOpen = 1

    def create(self, points, knots, degree, form, is_flat, is_rational, data):
        assert form == self.kOpen and len(knots) == len(points) + degree - 1 and data._target is _NO_CURVE
        places = np.array([[plain(value) for value in (point.x, point.y, point.z)] for point in points])
        data._target = Geometry(places, (np.r_[knots[0], knots, knots[-1]],), (degree,))
        return data

    def __init__(self, path=None):
        if path is None:
            return
        self._node = plain(path, MDagPath)._valid()
        assert self._node.is_a("nurbsCurve")
        self._spline = self._node.get("local", scene.time).spline()

    knotDomain = property(lambda self: tuple(self._spline.t[[0, -1]].tolist()))
    numSpans = property(lambda self: len(self._spline.c) - self._spline.k)

    def getPointAtParam(self, parameter, space=MSpace.kObject):
        point = np.r_[self._spline(plain(parameter)), 1]
        return MPoint(*(point @ world(self._node, scene.time) if space == MSpace.kWorld else point)[:3].tolist())


class MFnMesh:
    """Only a mesh that `create` made or `meshes.shape` filled has points, and no deformer moves them."""

    def __init__(self, mesh=None):
        by_path = isinstance(mesh, MDagPath)
        self._node = mesh and (mesh._valid() if by_path else plain(mesh, MObject)._target)
        if mesh and (not self._node.is_a("mesh") or (by_path and not self.numPolygons)):
            raise RuntimeError("(kInvalidParameter): Object is incompatible with this method")

    _surface = property(lambda self: self._node.get("cachedInMesh", scene.time) or Polygons(np.empty((0, 3)), []))
    numVertices = property(lambda self: len(self._surface.points))
    numPolygons = property(lambda self: len(self._surface.faces))

    def create(self, vertices, polygonCounts, polygonConnects, parent):
        points = np.array([(point.x, point.y, point.z) for point in vertices])
        corners = iter([plain(corner, int) for corner in polygonConnects])
        faces = [[next(corners) for _ in range(count)] for count in polygonCounts]
        self._node = scene.create("mesh", "polySurfaceShape1", parent._target)
        scene.set_value(self._node, "cachedInMesh", Polygons(points, faces))
        return MObject(self._node)

    def getPoints(self, space=MSpace.kObject):
        points = self._surface.points
        points = point_by(points, world(self._node, scene.time)) if space == MSpace.kWorld else points
        return [MPoint(*point) for point in points.tolist()]

    def getTriangles(self):
        """As fans, which is right for convex faces."""
        faces = self._surface.faces
        corners = [face[at] for face in faces for last in range(2, len(face)) for at in (0, last - 1, last)]
        return [len(face) - 2 for face in faces], corners


class MDGModifier:
    def __init__(self):
        self._operations, self._records, self._undone, self._failed = [], [], False, False

    def _queue(self, operation, is_command=False):
        self._operations.append((operation, is_command))
        return self

    def createNode(self, type_name):
        node = Node(type_name, f"{type_name}1")
        if node.is_a("dagNode"):
            raise TypeError("invalid node type")
        self._queue(lambda: scene.add(node))
        return MObject(node)

    def renameNode(self, handle, name):
        return self._queue(lambda: scene.rename(handle._target, plain(name, str)))

    def connect(self, source, destination):
        return self._queue(lambda: scene.connect((source._node, source._key), (destination._node, destination._key)))

    def addAttribute(self, handle, attribute):
        return self._queue(lambda: scene.assign(handle._target.extra, attribute._target.name, attribute._target))

    def _set(self, plug, value):
        return self._queue(lambda: scene.set_value(plug._node, plug._key, value))

    def newPlugValue(self, plug, data):
        return self._set(plug, data._target)

    def newPlugValueDouble(self, plug, value):
        assert not plug.attribute().hasFn(MFn.kUnitAttribute), "the unit of a bare number is not documented"
        return self._set(plug, plain(value))

    def newPlugValueMAngle(self, plug, angle):
        assert plug.attribute()._target.kind == "angle"
        return self._set(plug, plain(angle, MAngle)._value)

    def newPlugValueMDistance(self, plug, distance):
        assert plug.attribute()._target.kind == "linear"
        return self._set(plug, plain(distance, MDistance)._value)

    def newPlugValueBool(self, plug, value):
        return self._set(plug, plain(value, bool))

    def newPlugValueInt(self, plug, value):
        return self._set(plug, plain(value, int))

    def commandToExecute(self, text):
        return self._queue(lambda: mel.evaluate(text), is_command=True)

    def doIt(self):
        """Runs what was queued since the last call; after an undo, everything."""
        scene.calls["doIt"] += 1
        self._failed = True
        for index, (operation, is_command) in enumerate(self._operations):
            is_new = index == len(self._records)
            if is_new or (self._undone and is_command and scene.readings.redo_reruns_commands):
                self._records[index : index + 1] = [[]]
                with scene.recording(self._records[index]):
                    operation()
                if is_command and not self._records[index]:
                    raise RuntimeError("(kFailure): the command has no undoable portion")
            elif self._undone:
                redo_all(self._records[index])
        self._undone = self._failed = False
        return self

    def undoIt(self):
        assert not self._undone
        undo_all([step for record in self._records for step in record])
        self._undone = True
        if self._failed:  # Maya reports an operation that it cannot undo, such as one that never ran
            raise RuntimeError("(kFailure): Unexpected Internal Failure")
        return self


class MDagModifier(MDGModifier):
    def createNode(self, type_name, parent=MObject.kNullObj):
        node = Node(type_name, f"{type_name}1")
        if not node.is_a("dagNode"):
            raise TypeError("invalid node type")
        if node.is_a("shape") and parent.isNull():
            raise NotImplementedError("the stand-in needs a shape's transform to be made first")
        self._queue(lambda: scene.add(node, parent._target))
        return MObject(node)

    def reparentNode(self, handle, parent=MObject.kNullObj):
        return self._queue(lambda: scene.reparent(handle._target, parent._target))
