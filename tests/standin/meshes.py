"""Meshes with points and weights. Only those that `shape` and `paint` have filled have any."""

import numpy as np

from tests.standin.cmds import command
from tests.standin.geometry import Polygons
from tests.standin.graph import plain, scene
from tests.standin.handles import MDagPath, MFn, MObject, MPlug
from tests.standin.open_maya import MFnMesh
from tests.standin.transforms import world


def shape(transform, points, triangles):
    """Give the mesh under a transform its surface, in its own space."""
    surface = Polygons(np.asarray(points, dtype=float), np.asarray(triangles).tolist())
    scene.set_value(scene.find(transform).children[0], "cachedInMesh", surface)


def paint(cluster, transform, weights):
    """Give a cluster (vertices, influences) weights for its mesh, which is bound where it stands."""
    skin, node = scene.find(cluster), scene.find(transform)
    skin.painted = node.children[0], np.asarray(weights)
    scene.set_value(skin, "geomMatrix", world(node, scene.time))


@command
def skinPercent(cluster, transform, *, transformValue):
    """The same weights for every vertex."""
    skin, given = scene.find(cluster), {scene.find(joint): weight for joint, weight in transformValue}
    row = [given.get(skin.inputs[f"matrix[{index}]"][0], 0.0) for index in skin.indices("matrix")]
    paint(cluster, transform, [row] * MFnMesh(MObject(scene.find(transform).children[0])).numVertices)


class MFnSingleIndexedComponent:
    def create(self, kind):
        assert kind == MFn.kMeshVertComponent
        self.count = 0
        return MObject(self)

    def setCompleteData(self, count):
        self.count = plain(count, int)


class MFnSkinCluster:
    def __init__(self, handle):
        self._skin = plain(handle, MObject)._target
        assert self._skin.is_a("skinCluster")
        self._mesh, self._weights = getattr(self._skin, "painted", (None, None))

    def getInputGeometry(self):
        return [MObject(self._mesh)] if self._mesh else []

    def indexForOutputConnection(self, connection):
        return [0][connection]

    def getPathAtIndex(self, index):
        return MDagPath.getAPathTo(self.getInputGeometry()[index])

    def influenceObjects(self):
        return [MDagPath.getAPathTo(node) for node in self._influences().values()]

    def indexForInfluenceObject(self, path):
        return next(index for index, node in self._influences().items() if node == path.node())

    def getWeights(self, path, components):
        assert path.node() == MObject(self._mesh)
        return self._weights[: components._target.count].ravel().tolist(), self._weights.shape[1]

    def _influences(self):
        return {at: MPlug(self._skin, f"matrix[{at}]").source().node() for at in self._skin.indices("matrix")}
