"""Small FBX files to order, and what ufbx sees in a file."""

import pickle
import subprocess
import sys
from itertools import count
from pathlib import Path

import numpy as np

from takeforge_maya.formats.fbx import binary, text
from takeforge_maya.formats.fbx.editing import BOOLEAN, VECTOR, Editor, set_property
from takeforge_maya.formats.fbx.keying import Keyer
from takeforge_maya.formats.fbx.records import Bits, Label, Long, Record
from takeforge_maya.formats.fbx.scene import FbxScene
from takeforge_maya.formats.fbx.stacks import stacks_of

TICKS = 46_186_158_000
STEP, STEP_NEXT, LINEAR, AUTO, TCB, USER = 0x2, 0x102, 0x4, 0x108, 0x208, 0x408
WEIGHTED = 0x3000000
T, R, S = "Lcl Translation", "Lcl Rotation", "Lcl Scaling"
_LONG_NAMES = {"T": T, "R": R, "S": S}


def properties(settings):
    rows = []
    for name, value in settings.items():
        name = _LONG_NAMES.get(name, name)
        held = [float(number) for number in value] if isinstance(value, (tuple, list, np.ndarray)) else [value]
        kind = "Vector3D" if len(held) == 3 else {int: "int", Long: "KTime", str: "KString"}.get(type(value), "Number")
        rows.append(Record("P", name, kind, "", "A+U" if name.islower() else "A", *held))
    return Record("Properties70", children=rows)


def ticks(seconds, per_second=TICKS):
    return np.rint(np.multiply(seconds, per_second)).astype(np.int64)


class Builder:
    """A scene at 30 fps, in centimetres and Y up, unless the settings say otherwise."""

    def __init__(self, version=7400, time_code=None, **settings):
        self.version, self.time_code, self.active = version, time_code, ""
        self.per_second = 141_120_000 if time_code == 0 else TICKS
        axes = {"UpAxis": 1, "FrontAxis": 2, "CoordAxis": 0}
        self.settings = axes | {name + "Sign": 1 for name in axes} | {"UnitScaleFactor": 1.0, "TimeMode": 6} | settings
        self.objects, self.connections, self.ids = [], [], count(1000)

    def add(self, kind, name, subkind="", children=(), **settings):
        id = next(self.ids)
        children = [*children, properties(settings)] if settings else children
        self.objects.append(Record(kind, Long(id), Label(name, kind), subkind, children=children))
        return id

    def connect(self, child, parent, property=None):
        kind, extra = ("OP", [property]) if property else ("OO", [])
        self.connections.append(Record("C", kind, Long(child), Long(parent), *extra))

    def joint(self, name, parent=0, kind="LimbNode", **settings):
        id = self.add("Model", name, kind, **{"RotationActive": 1, "InheritType": 1} | settings)
        self.connect(id, parent)
        return id

    def take(self, name, span=None):
        """Add a take, and return its base layer."""
        declared = {} if span is None else dict(zip(("LocalStart", "LocalStop"), map(Long, ticks(span)), strict=True))
        self.stack = self.add("AnimationStack", name, **declared)
        return self.layer()

    def layer(self, **settings):
        id = self.add("AnimationLayer", "layer", **settings)
        self.connect(id, self.stack)
        return id

    def curve(self, seconds, values, flags=LINEAR, data=(0, 0, 0, 0), weights=None, before=None, after=None):
        flags = np.broadcast_to(np.int32(flags), len(seconds)).copy()
        bits = np.broadcast_to(np.float32(data), (len(seconds), 4)).copy().view(np.uint32)
        if weights:
            bits[:, 2] = round(weights[0] * 1e4) | round(weights[1] * 1e4) << 16
        children = [
            Record("KeyTime", ticks(seconds, self.per_second)),
            Record("KeyValueFloat", np.float32(values)),
            Record("KeyAttrFlags", flags),
            Record("KeyAttrDataFloat", Bits(bits.ravel())),
            Record("KeyAttrRefCount", np.ones(len(seconds), np.int32)),
        ]
        for name, how in (("Pre-Extrapolation", before), ("Post-Extrapolation", after)):
            if how:
                children.append(Record(name, children=[Record("Type", ord(how[0])), Record("Repetition", how[1])]))
        return self.add("AnimationCurve", "", children=children)

    def drive(self, layer, target, property, curves):
        """Connect curves, by component, to a property. Return their curve node."""
        node = self.add(
            "AnimationCurveNode",
            property,
            **{f"d|{name}": 0.0 for name in ("XYZ" if property in (T, R, S) else curves)},
        )
        self.connect(node, layer)
        self.connect(node, target, property)
        for component, curve in curves.items():
            self.connect(curve, node, f"d|{component}")
        return node

    def key(self, layer, target, property, seconds, values, **style):
        values = np.asarray(values, dtype=float)
        tracks = zip("XYZ", values.T, strict=True) if values.ndim == 2 else [(property, values)]
        return self.drive(
            layer, target, property, {name: self.curve(seconds, track, **style) for name, track in tracks}
        )

    def skin(self, bound_at, posed_at=None):
        """A triangle bound to joints at these world positions, and a bind pose that also has others."""
        corners = [Record("Vertices", np.eye(3).ravel()), Record("PolygonVertexIndex", np.int32([0, 1, -3]))]
        mesh, skin = self.add("Geometry", "body", "Mesh", corners), self.add("Deformer", "skin", "Skin")
        self.connect(mesh, self.joint("body", kind="Mesh"))
        self.connect(skin, mesh)
        for joint, position in bound_at.items():
            weights = [Record("Indexes", np.int32([0, 1, 2])), Record("Weights", np.ones(3))]
            matrices = [
                Record("Transform", matrix_at(-np.array(position))),
                Record("TransformLink", matrix_at(position)),
            ]
            cluster = self.add("Deformer", "", "Cluster", weights + matrices)
            self.connect(cluster, skin)
            self.connect(joint, cluster)
        entries = [
            Record("PoseNode", children=[Record("Node", Long(joint)), Record("Matrix", matrix_at(position))])
            for joint, position in (bound_at | (posed_at or {})).items()
        ]
        self.add("Pose", "bind", "BindPose", [Record("NbPoseNodes", len(entries)), *entries])
        return mesh

    def encode(self, encoding="binary"):
        header = [Record("FBXHeaderVersion", 1003 + (self.time_code is not None)), Record("FBXVersion", self.version)]
        if self.time_code is not None:
            header.append(Record("OtherFlags", children=[Record("TCDefinition", self.time_code)]))
        document = Record("Document", Long(1), "", "Scene", children=[properties({"ActiveAnimStackName": self.active})])
        sections = {
            "FBXHeaderExtension": header,
            "GlobalSettings": [properties(self.settings)],
            "Documents": [document],
            "Definitions": [Record("Count", 0)],
            "Unheard": [Record("Of", "kept; as {it} is", 1.5)],
            "Objects": self.objects,
            "Connections": self.connections,
        }
        root = Record("", children=[Record(name, children=children) for name, children in sections.items()])
        if encoding == "binary":
            footer = binary.new_footer(bytes(range(16)), self.version)
            return b"".join(binary.BinaryDocument(root, self.version, footer).encode())
        title = f"; FBX {self.version // 1000}.{self.version // 100 % 10}.0 project file\n".encode()
        return title + b"".join(text.TextDocument(root, self.version, b"\n", b"\n").encode())

    def save(self, folder, encoding="binary", name="scene.fbx"):
        path = folder / name
        path.write_bytes(self.encode(encoding))
        return path


def matrix_at(position):
    return np.array([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, *position, 1], dtype=float)


def limb(takes=("swing",), frames=11, **settings):
    """A skinned chain of three joints under a scaled group, with baked takes. Returns the builder and the joints."""
    scene = Builder(**settings)
    group = scene.joint("group", kind="Null", T=(0, 2, 0), S=(2, 2, 2))
    hip = scene.joint("hip", group, T=(0, 45, 0))
    orient = {"PreRotation": (20, -30, 40), "PostRotation": (5, 0, 9), "RotationOrder": 4}
    knee = scene.joint("knee", hip, T=(0, -20, 0), S=(1.5, 1.5, 1.5), **orient)
    foot = scene.joint("foot", knee, T=(0, -20, 0), InheritType=2)
    scene.skin({hip: (0, 46, 0), knee: (0, 26, 0), foot: (0, 6, 0)})
    seconds = np.arange(frames) / 30
    for number, name in enumerate(takes, start=1):
        scene.base = scene.take(name, span=(0, seconds[-1]))
        scene.key(scene.base, hip, T, seconds, np.outer(seconds, [0, 0, 50 * number]) + np.array([0, 45, 0]))
        scene.key(scene.base, knee, R, seconds, np.outer(np.sin(9 * seconds), [40, 10, -20 * number]))
    return scene, (hip, knee, foot)


def seen_by_ufbx(*requests):
    """For each (path, take), what ufbx sees, with "positions" of that take's joints at its frames."""
    asked = [
        (str(path), take.name, (take.start_s + np.arange(take.frames) / take.fps).tolist()) for path, take in requests
    ]
    command = [sys.executable, str(Path(__file__).with_name("ufbx_probe.py"))]
    answers = pickle.loads(
        subprocess.run(command, input=pickle.dumps(asked), stdout=subprocess.PIPE, check=True).stdout
    )
    for answer, (_, take) in zip(answers, requests, strict=True):
        columns = np.array(answer["columns"])[:, [answer["names"].index(name) for name in take.skeleton.names]]
        answer["positions"], answer["axes"] = columns[:, :, 3], columns[:, :, :3]
    return answers


def objects_of(path):
    """Each object's record, spelled out to the last byte of its arrays, by id."""

    def spelled(record):
        values = [bytes(value.payload) if hasattr(value, "payload") else value for value in record.values]
        return record.name, values, [spelled(child) for child in record.children or ()]

    return {id: spelled(element.record) for id, element in FbxScene.parse(path.read_bytes()).elements.items()}


def with_limits(path, joints, **settings):
    """Set properties such as RotationMinX=1 or RotationMin=(0, 0, -90) on joints of a file."""
    editor = Editor(FbxScene.parse(path.read_bytes()))
    for model in editor.scene.all("Model"):
        for name, value in settings.items() if model.name in joints else ():
            form, values = (VECTOR, map(float, value)) if isinstance(value, tuple) else (BOOLEAN, [value])
            set_property(model, name, form, *values)
    path.write_bytes(b"".join(editor.finish()))
    return path


def with_keys(path, joint, name, seconds, values):
    """Key a joint's property in a file's first take, with (keys, components) values, whatever its span and limits."""
    editor = Editor(FbxScene.parse(path.read_bytes()))
    model = next(model for model in editor.scene.all("Model") if model.name == joint)
    if name not in (T, R, S):
        set_property(model, name, (name, "", "A"), float(values[0][0]))
    keyer = Keyer(editor, next(iter(stacks_of(editor.scene).values())), ticks(seconds), rekey=True)
    keyer.key((model.id, name), np.array(values, float), [True] * len(values[0]))
    path.write_bytes(b"".join(editor.finish()))
    return path
