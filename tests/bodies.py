"""Skins of ellipsoids for the biped of tests.figures, whose true surfaces are known."""

import numpy as np

from takeforge_maya import load, save
from tests import figures
from tests.formats.gltf.scenes import Scene


def usual_blobs(belly=11.0, head=10.0, sole=0.0):
    """By joint: an ellipsoid's centre, from that joint, and its half sizes."""
    blobs = {
        "Hips": ((0, 0, 0), (16, 16, 11)),
        "Spine": ((0, 8, 0), (max(belly, 15), 24, belly)),
        "Spine1": ((0, 6, 0), (16, 15, 11)),
        "Head": ((0, head - 2, 0), (head, head, head)),
    }
    for side, x in figures.SIDES.items():
        blobs |= {
            f"{side}Arm": ((14 * x, 0, 0), (17, 4.5, 4.5)),
            f"{side}ForeArm": ((13 * x, 0, 0), (16, 3.5, 3.5)),
            f"{side}Hand": ((9 * x, 0, 0), (9, 1.5, 4)),
            f"{side}UpLeg": ((0, -20, 0), (7.5, 27, 7.5)),
            f"{side}Leg": ((0, -19, 0), (5, 25, 5)),
            f"{side}Foot": ((0, -4 - sole, 7), (4.5, 4, 14)),
        }
    return blobs


def ellipsoid(centre, halves, rings=13):
    """Points and triangles."""
    down, around = np.meshgrid(np.linspace(0, np.pi, rings), np.linspace(0, 2 * np.pi, 2 * rings - 1), indexing="ij")
    points = np.stack([np.sin(down) * np.cos(around), np.cos(down), np.sin(down) * np.sin(around)], axis=-1)
    grid = np.arange(down.size).reshape(down.shape)
    a, b, c, d = (each.ravel() for each in (grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]))
    return points.reshape(-1, 3) * halves + centre, np.r_[np.c_[a, b, c], np.c_[a, c, d]]


def add_mesh(scene, name, joint, blob, rigid=False):
    """An ellipsoid that is weighted to a joint, or else parented to it. Returns its primitive."""
    node, (points, triangles) = scene.named(joint), ellipsoid(*blob)
    attributes = {"POSITION": scene.accessor(points / 100 + (0 if rigid else scene.world()[node, :3, 3]))}
    if not rigid:
        row = scene.json["skins"][0]["joints"].index(node)
        attributes["JOINTS_0"] = scene.accessor([[row, 0, 0, 0]] * len(points), 5121)
        attributes["WEIGHTS_0"] = scene.accessor([[1, 0, 0, 0]] * len(points))
    primitive = {"attributes": attributes, "indices": scene.accessor(triangles.ravel(), 5123)}
    mesh = scene.add("meshes", primitives=[primitive])
    scene.node(name, node, mesh=mesh) if rigid else scene.node(name, mesh=mesh, skin=0)
    return primitive


def dressed_scene(path, blobs, take=None, rigid=False):
    save(take or figures.stand(2), path)
    scene = Scene.open(path)
    scene.buffers[0] = bytearray(scene.buffers[0])
    for joint, blob in blobs.items():
        add_mesh(scene, f"{joint}Mesh", joint, blob, rigid)
    return scene


def dressed(path, take=None, rigid=False, **build):
    """The take, or a stand, read back from a .glb in which it has a skin."""
    return load(dressed_scene(path, usual_blobs(**build), take, rigid).save(path))
