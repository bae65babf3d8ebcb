"""From an FBX file to every joint's world position in every frame, beside ufbx.

ufbx is given its two quickest routes, and its local poses go through our own forward kinematics.
"""

from __future__ import annotations

import ctypes
import os
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import ufbx
from timing import best_seconds, shared_takes

import takeforge_maya
from takeforge_maya.maths import kinematics
from takeforge_maya.maths.arrays import unit
from takeforge_maya.model.take import Take


def kept(item: Any) -> Any:
    """The binding hands out its objects one reference short, and crashes if it frees one."""
    for _ in range(2):
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(item))
    return item


def ours(path: Path) -> np.ndarray:
    return takeforge_maya.load(path).world()[0]


def opened(path: Path, take: Take) -> tuple[Any, Any, list[Any]]:
    scene = kept(ufbx.load_file(str(path)))
    nodes = [kept(scene.find_node(name)) for name in take.skeleton.names]
    return scene, kept(kept(scene.find_anim_stack(take.name)).anim), nodes


def by_evaluating(path: Path, take: Take) -> np.ndarray:
    _, anim, nodes = opened(path, take)
    poses = [ufbx.evaluate_transform(anim, node, frame / take.fps) for frame in range(take.frames) for node in nodes]
    rows = np.array([(*pose.rotation, *pose.translation) for pose in poses]).reshape(take.frames, len(nodes), 7)
    return kinematics.forward(take.skeleton.parents, rows[..., :4], rows[..., 4:])[0]


def by_baking(path: Path, take: Take) -> np.ndarray:
    scene, anim, nodes = opened(path, take)
    baked = {each.typed_id: each for each in kept(ufbx.bake_anim(scene, anim, resample_rate=take.fps)).nodes}
    rotations, translations = np.empty_like(take.rotations), np.empty_like(take.translations)
    for joint, node in enumerate(nodes):
        if keys := baked.get(node.typed_id):
            rotations[:, joint] = on_frames(keys.rotation_keys, take)
            translations[:, joint] = on_frames(keys.translation_keys, take)
        else:
            rotations[:, joint], translations[:, joint] = (
                node.local_transform.rotation,
                node.local_transform.translation,
            )
    return kinematics.forward(take.skeleton.parents, unit(rotations), translations)[0]


def on_frames(keys: Any, take: Take) -> np.ndarray:
    times, *columns = np.array([(key.time, *key.value) for key in keys]).T
    return np.column_stack([np.interp(np.arange(take.frames) / take.fps, times, column) for column in columns])


def main() -> None:
    for path in sorted((shared_takes() / "fbx").glob("mixamo_*.fbx")):
        take = takeforge_maya.load(path)
        if not np.allclose([tuple(node.local_transform.scale) for node in opened(path, take)[2]], 1.0, atol=1e-3):
            continue  # ufbx's routes here leave scale out, so they would do another job
        routes = [partial(ours, path), partial(by_evaluating, path, take), partial(by_baking, path, take)]
        apart_cm = max(np.abs(route() - ours(path)).max() for route in routes[1:])
        our_ms, *peer_ms = (1000 * seconds for seconds in best_seconds(*routes))
        print(
            f"{path.name}, {take.frames} frames x {len(take.skeleton)} joints: {our_ms:.1f} ms; "
            f"ufbx evaluating {peer_ms[0]:.1f} ms, baking {peer_ms[1]:.1f} ms; "
            f"{min(peer_ms) / our_ms:.1f}x, and {apart_cm:.4f} cm apart"
        )
    sys.stdout.flush()
    os._exit(0)  # before the binding tears its scenes down


if __name__ == "__main__":
    main()
