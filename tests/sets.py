"""Grounds to stand on, each with its height as a formula, and how far soles are from them."""

import numpy as np

from takeforge_maya.model.mesh import Mesh
from tests import figures

_BOX_FACES = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]


def of_quads(vertices, quads):
    quads = np.array(quads)
    return Mesh(np.array(vertices, dtype=float), np.r_[quads[:, :3], quads[:, [0, 2, 3]]], "set")


def field(height, x=(-150, 150), z=(-150, 700), cell=10):
    """A sheet at height(x, z)."""
    xs, zs = np.meshgrid(np.arange(x[0], x[1] + 1, cell), np.arange(z[0], z[1] + 1, cell), indexing="ij")
    index = np.arange(xs.size).reshape(xs.shape)
    quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=-1).reshape(-1, 4)
    return of_quads(np.stack([xs, height(xs, zs) + 0 * xs, zs], axis=-1).reshape(-1, 3), quads)


def box(y, z, x=(-150, 150)):
    return of_quads([(a, b, c) for a in x for b in y for c in z], _BOX_FACES)


def together(*meshes):
    return Mesh.joined([(mesh.vertices, mesh.triangles, np.eye(4)) for mesh in meshes], "set")


def floor(z=(-150, 700), height=0):
    return field(lambda x, z: height, z=z, cell=50)


def stairs(rise, tread, first=100.0, count=12, x=(-150, 150)):
    """Closed boxes on a floor that runs on beneath them, as modellers build them; and the height of it all."""
    low = min(rise * count, 0)
    edges = [-150, *(first + tread * np.arange(count)), first + tread * count + 600]
    steps = [box((low - 1, rise * index), edges[index : index + 2], x) for index in range(count + 1)]
    under = floor(height=low - 1)
    return together(under, *steps), lambda x, z: rise * np.clip((z - first) // tread + 1, 0, count)


def hill(x, z):
    return 45 * np.sin(z / 170) + 0.1 * x


def write_obj(path, mesh, matrix=None):
    vertices = mesh.vertices if matrix is None else mesh.vertices @ np.transpose(matrix)
    lines = ["v {:.6f} {:.6f} {:.6f}".format(*vertex) for vertex in vertices]
    path.write_text("\n".join(lines + ["f {} {} {}".format(*face) for face in mesh.triangles + 1]))
    return path


def soles(take):
    """By side, (frames, 2, 3): the test figure's heel, and the sole under its ball."""
    positions, rotations = figures.world(take)
    found = {}
    for side in figures.SIDES:
        ankle, ball = (take.skeleton.index(side + part) for part in ("Foot", "ToeBase"))
        under_ball = positions[:, ball] - [0, figures.ANKLE_HEIGHT + figures.BALL[1], 0]
        found[side.lower()] = np.stack([positions[:, ankle] + rotations[ankle].apply(figures.HEEL), under_ball], axis=1)
    return found


def clearances(take, height):
    return {side: points[..., 1] - height(points[..., 0], points[..., 2]) for side, points in soles(take).items()}
