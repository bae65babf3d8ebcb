"""What ufbx sees in an FBX file. Run as a child process only: its binding crashes when it frees anything.

Reads a pickled list of (path, take name, seconds), and answers with a pickled list of dictionaries.
"""

import ctypes
import os
import pickle
import sys

import ufbx


def kept(item):
    """The binding hands out elements one reference short."""
    for _ in range(2):
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(item))
    return item


def world_matrices(scene, stack, seconds):
    posed = kept(scene.evaluate(kept(stack.anim), seconds)) if stack else scene
    matrices = (kept(node).node_to_world for node in posed.nodes)
    return [[tuple(column) for column in (m.c0, m.c1, m.c2, m.c3)] for m in matrices]


def probe(path, take, times):
    scene = kept(ufbx.load_file(path))
    stacks = {kept(stack).name: stack for stack in scene.anim_stacks}
    nodes = [kept(node) for node in scene.nodes]
    clusters = [kept(cluster) for cluster in scene.skin_clusters]
    return {
        "names": [node.name for node in nodes],
        "columns": [world_matrices(scene, stacks.get(take), seconds) for seconds in times],
        "takes": {name: (stack.time_begin, stack.time_end) for name, stack in stacks.items()},
        "fps": scene.settings.frames_per_second,
        "vertices": [kept(mesh).num_vertices for mesh in scene.meshes],
        "skins": len(scene.skin_deformers),
        "materials": len(scene.materials),
        "bound_at": {kept(cluster.bone_node).name: tuple(cluster.bind_to_world.c3) for cluster in clusters},
        "warnings": [warning.description for warning in scene.metadata.warnings],
    }


if __name__ == "__main__":
    sys.stdout.buffer.write(pickle.dumps([probe(*request) for request in pickle.load(sys.stdin.buffer)]))
    sys.stdout.flush()
    os._exit(0)
