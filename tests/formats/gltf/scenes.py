"""Small glTF files, and a slow, plain evaluator of the format that shares no code with the product."""

import base64
import json
import struct
from urllib.parse import unquote

import numpy as np
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation, Slerp

from tests import figures

TYPES = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}
COMPONENTS = {5121: "u1", 5122: "<i2", 5123: "<u2", 5126: "<f4"}
PNG = b"\x89PNG\r\n\x1a\n and so on"


class Scene:
    def __init__(self, tree=None, buffers=None):
        self.json = tree or {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}], "nodes": []}
        self.buffers = buffers or [bytearray()]

    @classmethod
    def open(cls, path):
        data = path.read_bytes()
        size = struct.unpack_from("<I", data, 12)[0] if data[:4] == b"glTF" else None
        tree = json.loads(data[20 : 20 + size] if size else data)

        def content(buffer):
            if "uri" not in buffer:
                return data[28 + size :]
            kind, _, text = buffer["uri"].partition("base64,")
            return base64.b64decode(text) if text else (path.parent / unquote(kind)).read_bytes()

        return cls(tree, [content(buffer) for buffer in tree.get("buffers", [])])

    def save(self, path, buffer_file=None):
        data = bytes(self.buffers[0])
        buffer = {"byteLength": len(data)}
        tree = self.json | {"buffers": [buffer, *self.json.get("buffers", [])[1:]]}
        path.parent.mkdir(exist_ok=True)
        if path.suffix != ".gltf":
            text = json.dumps(tree).encode()
            text += b" " * (-len(text) % 4)
            body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN\0") + data
            path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
            return path
        buffer["uri"] = buffer_file or "data:application/octet-stream;base64," + base64.b64encode(data).decode()
        if buffer_file:
            (path.parent / unquote(buffer_file)).write_bytes(data)
        path.write_text(json.dumps(tree, indent=1))
        return path

    def add(self, kind, **values):
        self.json.setdefault(kind, []).append(values)
        return len(self.json[kind]) - 1

    def node(self, name, parent=None, **values):
        index = self.add("nodes", **({"name": name} if name else {}), **values)
        owner = self.json["scenes"][0] if parent is None else self.json["nodes"][parent]
        owner.setdefault("nodes" if parent is None else "children", []).append(index)
        return index

    def named(self, name):
        return [node.get("name") for node in self.json["nodes"]].index(name)

    def view(self, data, **values):
        start = len(self.buffers[0])
        self.buffers[0] += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data), **values)

    def accessor(self, rows, component=5126, **values):
        rows = np.asarray(rows).reshape(len(rows), -1).astype(COMPONENTS[component])
        kind = {width: name for name, width in TYPES.items()}[rows.shape[1]]
        view = self.view(rows.tobytes())
        return self.add("accessors", bufferView=view, componentType=component, count=len(rows), type=kind, **values)

    def key(self, clip, node, path, times, values, interpolation="LINEAR"):
        """`values` are rows, or the index of an accessor."""
        clips = self.json.setdefault("animations", [])
        if all(each["name"] != clip for each in clips):
            clips.append({"name": clip, "channels": [], "samplers": []})
        clip = self.clip(clip)
        output = values if isinstance(values, int) else self.accessor(values)
        clip["channels"].append({"sampler": len(clip["samplers"]), "target": {"node": node, "path": path}})
        clip["samplers"].append({"input": self.accessor(times), "output": output, "interpolation": interpolation})

    def clip(self, name):
        return next(clip for clip in self.json["animations"] if clip.get("name") == name)

    def rows(self, index):
        accessor = self.json["accessors"][index]
        view = self.json["bufferViews"][accessor["bufferView"]]
        start, width = view.get("byteOffset", 0) + accessor.get("byteOffset", 0), TYPES[accessor["type"]]
        values = np.frombuffer(
            bytes(self.buffers[view["buffer"]]), COMPONENTS[accessor["componentType"]], accessor["count"] * width, start
        )
        return values.reshape(-1, width).astype(float)

    def world(self, clip=None, time=0.0):
        """(nodes, 4, 4)."""
        nodes = [dict(node) for node in self.json["nodes"]]
        for channel in self.clip(clip)["channels"] if clip else ():
            if "node" in (target := channel["target"]):
                sampler = self.clip(clip)["samplers"][channel["sampler"]]
                nodes[target["node"]][target["path"]] = self._value(sampler, target["path"], time)
        matrices = np.zeros((len(nodes), 4, 4))
        pending = [(top, np.eye(4)) for top in self.json["scenes"][0]["nodes"]]
        for index, above in pending:
            matrices[index] = above @ _local(nodes[index])
            pending += [(child, matrices[index]) for child in nodes[index].get("children", ())]
        return matrices

    def positions_cm(self, names, clip, times):
        """(times, names, 3)."""
        return np.array([self.world(clip, time)[[*map(self.named, names)], :3, 3] for time in times]) * 100

    def skinning(self, clip=None, time=0.0):
        """What each joint of the first skin does to the mesh."""
        skin = self.json["skins"][0]
        inverse_binds = self.rows(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
        return self.world(clip, time)[skin["joints"]] @ inverse_binds

    def _value(self, sampler, path, time):
        times = self.rows(sampler["input"])[:, 0]
        values, time = self.rows(sampler["output"]), np.clip(time, times[0], times[-1])
        if sampler["interpolation"] == "CUBICSPLINE":
            key, values = min(np.searchsorted(times, time, "right"), len(times) - 1), values.reshape(len(times), 3, -1)
            slopes = [values[key - 1, 2], values[key, 0]]
            return CubicHermiteSpline(times[key - 1 : key + 1], values[key - 1 : key + 1, 1], slopes)(time)
        values = values.reshape(len(times), -1)
        if sampler["interpolation"] == "STEP" or len(times) == 1:
            return values[np.searchsorted(times, time + 1e-6) - 1]
        if path == "rotation":
            return Slerp(times, Rotation.from_quat(values))(time).as_quat()
        return [np.interp(time, times, column) for column in values.T]


def _local(node):
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_quat(node.get("rotation", [0, 0, 0, 1])).as_matrix() * node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


def turn(axis, degrees):
    return Rotation.from_euler(axis, degrees, degrees=True).as_quat().tolist()


def arm():
    """Nodes 0 to 3, each a metre from the last and turned a little."""
    scene = Scene()
    for index, name in enumerate(("base", "upper", "lower", "end")):
        scene.node(name, index - 1 if index else None, translation=[0.2, 1, 0.1], rotation=turn("zx", [20, 10]))
    return scene


def character(clips=("Walk", "Idle")):
    """The test biped as Mixamo exports it: in centimetres and Z up, under a group that scales and turns it."""
    motions = {"Walk": figures.sliding_walk(seconds=2)[0], "Idle": figures.stand(frames=10)}
    scene, skeleton = Scene(), figures.biped()
    to_z_up = Rotation.from_euler("x", 90, degrees=True)
    scene.node("Armature", rotation=turn("x", -90), scale=[0.01] * 3)
    for name, parent, offset in zip(skeleton.names, skeleton.parents, skeleton.rest.translations, strict=True):
        scene.node(name, parent + 1, translation=offset.tolist())
    hips = scene.json["nodes"][1]
    hips.update(translation=to_z_up.apply(hips["translation"]).tolist(), rotation=turn("x", 90))
    joints = list(range(1, len(skeleton) + 1))
    inverse_binds = np.linalg.inv(scene.world()[joints]).swapaxes(1, 2)
    scene.add("skins", joints=joints, skeleton=1, inverseBindMatrices=scene.accessor(inverse_binds))
    corners = scene.accessor(np.eye(3))
    primitive = {"attributes": {"POSITION": corners}, "targets": [{"POSITION": corners}] * 2, "material": 0}
    mesh = scene.add("meshes", primitives=[primitive], extras={"targetNames": ["smile", "blink"]})
    scene.node("Body", mesh=mesh, skin=0)
    scene.add("materials", name="Skin", extensions={"STUDIO_shading": {"gloss": 0.25, "note": None}})
    for clip in clips:
        take = motions[clip]
        times = np.arange(take.frames) / take.fps
        scene.key(clip, 1, "translation", times, to_z_up.apply(take.translations[:, 0].copy()))
        scene.key(clip, 1, "rotation", times, (to_z_up * Rotation.from_quat(take.rotations[:, 0].copy())).as_quat())
        for joint in range(1, len(skeleton)):
            scene.key(clip, joint + 1, "rotation", times, take.rotations[:, joint])
    return scene


def assert_shows(scene, take, clip=None, frames=(0, 1, -1)):
    """The file's clip puts every joint where the take has it."""
    frames = np.arange(take.frames)[list(frames)]
    shown = scene.positions_cm(take.skeleton.names, clip or take.name, take.start_s + frames / take.fps)
    np.testing.assert_allclose(shown, take.world()[0][frames], atol=2e-3)
