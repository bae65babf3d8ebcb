"""Shapes, skinning, and the nodes that ride on curves and surfaces. A mesh has points only if a test made it."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.interpolate import BSpline

from tests.standin import transforms as tr
from tests.standin.schema import define, formulas, output

_SAMPLES_A_SPAN = 64
_AXES = np.vstack([np.eye(3), -np.eye(3), np.zeros(3)])


@dataclass(frozen=True, eq=False)
class Geometry:
    """A NURBS curve or surface, with knots and a degree for each direction."""

    points: np.ndarray
    knots: tuple
    degrees: tuple
    matrix: np.ndarray = field(default_factory=lambda: tr.IDENTITY)

    def spline(self):
        """Along the first direction. On a surface it gives the points of a curve along the second."""
        counts = [len(knots) - degree - 1 for knots, degree in zip(self.knots, self.degrees, strict=True)]
        return BSpline(self.knots[0], tr.point_by(self.points, self.matrix).reshape(*counts, 3), self.degrees[0])

    def parameter(self, share, direction=0):
        knots, degree = self.knots[direction], self.degrees[direction]
        return knots[degree] + share * (knots[-degree - 1] - knots[degree])

    def polyline(self):
        spans = len(self.points) - self.degrees[0]
        return self.spline()(self.parameter(np.linspace(0, 1, spans * _SAMPLES_A_SPAN + 1)))

    def on_surface(self, u, v, are_shares):
        """A point, and the unit tangents along u and v."""
        u, v = (self.parameter(u), self.parameter(v, 1)) if are_shares else (u, v)
        rows = self.spline()
        across, slope = (BSpline(self.knots[1], rows(u, order), self.degrees[1]) for order in (0, 1))
        return across(v), tr.unit(slope(v)), tr.unit(across(v, 1))


@dataclass(frozen=True, eq=False)
class Polygons:
    points: np.ndarray
    faces: list


define("mesh", "shape", "inMesh/i:generic cachedInMesh/ci:generic outMesh/o:generic worldMesh/w[]:generic")
for _name in ("nurbsCurve", "nurbsSurface"):
    define(
        _name,
        "shape",
        """create/cr:generic cached/cc:generic local/l:generic worldSpace/ws[]:generic
        controlPoints/cp[](xValue/xv:linear yValue/yv:linear zValue/zv:linear)""",
    )
define(
    "geometryFilter",
    "node",
    """input/ip[](inputGeometry/ig:generic groupId/gi:int) outputGeometry/og[]:generic envelope/en=1
    originalGeometry/orggeom[]:generic""",
)
define("tweak", "geometryFilter")
define(
    "skinCluster",
    "geometryFilter",
    "matrix/ma[]:matrix bindPreMatrix/pm[]:matrix geomMatrix/gm:matrix bindPose/bp:message",
    "weightList/wl[](weights/w[])",
)
formulas(
    "groupParts",
    "inputGeometry/ig:generic outputGeometry/og:generic",
    outputGeometry=lambda inputGeometry: inputGeometry,
)


@output("nurbsCurve", "local")
@output("nurbsSurface", "local")
def _local(shape, _, time):
    """With history, control points are offsets; without, places."""
    made = shape.get("create", time)
    if not (geometry := made or shape.get("cached", time)):
        return None
    points = geometry.points.copy()
    for index in shape.indices("controlPoints"):
        if index < len(points):
            points[index] = points[index] * bool(made) + shape.get(f"controlPoints[{index}]", time)
    return replace(geometry, points=points, matrix=tr.IDENTITY)


@output("nurbsCurve", "worldSpace")
@output("nurbsSurface", "worldSpace")
def _world_space(shape, _, time):
    geometry = shape.get("local", time)
    return geometry and replace(geometry, matrix=tr.world(shape, time))


@output("geometryFilter", "outputGeometry")
def _undeformed(deformer, key, time):
    return deformer.get(f"{key.replace('outputGeometry', 'input')}.inputGeometry", time)


@output("skinCluster", "outputGeometry")
def _skinned(skin, key, time):
    if not (geometry := _undeformed(skin, key, time)):
        return None
    influences, bound = skin.indices("matrix"), skin.get("geomMatrix", time)

    def table(*_):
        rows = range(len(geometry.points))
        return np.array([[skin.stored(f"weightList[{row}].weights[{each}]") for each in influences] for row in rows])

    weights, rest = skin.get("table", time, table), tr.point_by(geometry.points, bound)
    moves = [skin.get(f"bindPreMatrix[{each}]", time) @ skin.get(f"matrix[{each}]", time) for each in influences]
    shift = sum(
        column[:, None] * (tr.point_by(rest, move) - rest) for column, move in zip(weights.T, moves, strict=True)
    )
    return replace(geometry, points=tr.point_by(rest + skin.get("envelope", time) * shift, tr.inverse(bound)))


def _arc_length(inputCurve):
    return inputCurve and float(np.linalg.norm(np.diff(inputCurve.polyline(), axis=0), axis=1).sum())


def _on_curve(order, shape=np.asarray):
    def compute(inputCurve, parameter, turnOnPercentage):
        at = inputCurve.parameter(parameter) if inputCurve and turnOnPercentage else parameter
        return inputCurve and tuple(shape(inputCurve.spline()(at, order)).tolist())

    return compute


def _on_surface(pick):
    def compute(inputSurface, parameterU, parameterV, turnOnPercentage):
        return inputSurface and tuple(pick(*inputSurface.on_surface(parameterU, parameterV, turnOnPercentage)).tolist())

    return compute


def _follicle(pick):
    def compute(inputSurface, inputWorldMatrix, parameterU, parameterV):
        surface = inputSurface and replace(inputSurface, matrix=inputWorldMatrix)
        return surface and tuple(pick(*surface.on_surface(parameterU, parameterV, True)))

    return compute


formulas("curveInfo", "inputCurve/ic:generic arcLength/al:linear", arcLength=_arc_length)
formulas(
    "pointOnCurveInfo",
    """inputCurve/ic:generic parameter/pr turnOnPercentage/top:bool position/p:linear*XYZ tangent/t:linear*XYZ
    normalizedTangent/nt:linear*XYZ""",
    position=_on_curve(0),
    tangent=_on_curve(1),
    normalizedTangent=_on_curve(1, tr.unit),
)
formulas(
    "pointOnSurfaceInfo",
    """inputSurface/is:generic parameterU/u parameterV/v turnOnPercentage/top:bool position/p:linear*XYZ
    normalizedNormal/nn:linear*XYZ normalizedTangentU/nu:linear*XYZ normalizedTangentV/nv:linear*XYZ""",
    position=_on_surface(lambda point, u, v: point),
    normalizedNormal=_on_surface(lambda point, u, v: tr.unit(tr.cross(u, v))),
    normalizedTangentU=_on_surface(lambda point, u, v: u),
    normalizedTangentV=_on_surface(lambda point, u, v: v),
)
formulas(
    "follicle",
    """inputSurface/is:generic inputWorldMatrix/iwm:matrix parameterU/pu parameterV/pv outTranslate/ot:linear*XYZ
    outRotate/or:angle*XYZ""",
    base="shape",
    outTranslate=_follicle(lambda point, u, v: point.tolist()),
    outRotate=_follicle(lambda point, u, v: tr.angles_of(tr.aiming(_AXES[2], tr.cross(u, v), _AXES[0], u), "xyz")),
)
define(
    "uvPin",
    "node",
    """deformedGeometry/curgeom:generic originalGeometry/orggeom:generic
    coordinate/coord[](coordinateU/cu coordinateV/cv)
    normalAxis/nrm:int=1 tangentAxis/tng:int normalizedIsoParms/nrmip:bool=1 outputMatrix/omat[]:matrix""",
)


@output("uvPin", "outputMatrix")
def _pinned(pin, key, time):
    if not (surface := pin.get("deformedGeometry", time)):
        return None
    at = pin.get(key.replace("outputMatrix", "coordinate"), time)
    point, u, v = surface.on_surface(*at, pin.get("normalizedIsoParms", time))
    normal, tangent = (_AXES[int(pin.get(name, time))] for name in ("normalAxis", "tangentAxis"))
    return tr.aiming(normal, tr.cross(u, v), tangent, u) @ tr.translation(point)
