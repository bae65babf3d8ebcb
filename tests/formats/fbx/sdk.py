"""What Autodesk's FBX SDK shows of a file: FBX2glTF bakes it, and the glTF is evaluated here without our readers."""

import json
import platform
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

_FOLDER = {"Windows": "Windows_NT"}.get(platform.system(), platform.system())
_INSTALLED = Path(__file__).parents[3] / ".tools/node_modules/fbx2gltf/bin" / _FOLDER
PROGRAM = shutil.which("FBX2glTF", path=_INSTALLED) or shutil.which("FBX2glTF")

needs_sdk = pytest.mark.skipif(not PROGRAM, reason="FBX2glTF is not installed; .ci/run installs it")


def seen_by_sdk(path, take):
    """(frames, joints, 3): world positions in centimetres and Y up, for a take of 24, 30 or 60 fps."""
    baked = path.with_name(path.stem + "_sdk.glb")
    command = [PROGRAM, "--binary", "--anim-framerate", f"bake{take.fps:.0f}", "--input", path, "--output", baked]
    subprocess.run(command, check=True, capture_output=True, cwd=path.parent)
    data = baked.read_bytes()
    end = 20 + int.from_bytes(data[12:16], "little")
    document, buffer = json.loads(data[20:end]), data[end + 8 :]

    def numbers(index):
        accessor = document["accessors"][index]
        start = document["bufferViews"][accessor["bufferView"]].get("byteOffset", 0) + accessor.get("byteOffset", 0)
        width = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}[accessor["type"]]
        return np.frombuffer(buffer, "<f4", accessor["count"] * width, start).reshape(-1, width).astype(float)

    nodes = [dict(node) for node in document["nodes"]]
    (clip,) = (clip for clip in document["animations"] if clip["name"] == take.name)
    for channel in clip["channels"]:
        nodes[channel["target"]["node"]][channel["target"]["path"]] = numbers(
            clip["samplers"][channel["sampler"]]["output"]
        )
    frames = len(numbers(clip["samplers"][0]["input"]))
    positions = {}

    def place(node, above):
        local = np.tile(np.eye(4), (frames, 1, 1))
        scales = np.reshape(node.get("scale", (1, 1, 1)), (-1, 1, 3))
        local[:, :3, :3] = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix() * scales
        local[:, :3, 3] = node.get("translation", (0, 0, 0))
        world = above @ local
        positions[node["name"]] = 100 * world[:, :3, 3]
        for child in node.get("children", ()):
            place(nodes[child], world)

    for top in document["scenes"][0]["nodes"]:
        place(nodes[top], np.eye(4))
    return np.stack([positions[name] for name in take.skeleton.names], axis=1)


def miss_cm(path, take):
    """How far the SDK shows any joint from where the take has it. It must show as many frames."""
    seen = seen_by_sdk(path, take)
    assert len(seen) == take.frames
    return np.linalg.norm(seen - take.world()[0], axis=-1).max()
