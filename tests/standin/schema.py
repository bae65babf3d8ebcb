"""Types of node, and their attributes."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(eq=False)
class Attribute:
    name: str
    kind: str  # double, linear, angle, int, bool, string, matrix, message or compound
    default: object = 0.0
    children: tuple = ()
    is_array: bool = False
    keyable: bool = False
    parent: "Attribute | None" = None

    def __post_init__(self):
        for child in self.children:
            child.parent = self


@dataclass
class NodeType:
    families: frozenset  # its own name and those of its bases
    attributes: dict
    outputs: dict = field(default_factory=dict)  # attribute name: function of (node, plug key, time)


TYPES = {}


def define(name, base, *attributes):
    inherited = TYPES[base] if base else NodeType(frozenset(), {})
    own = {each.name: each for attribute in attributes for each in (attribute, *attribute.children)}
    TYPES[name] = NodeType(inherited.families | {name}, inherited.attributes | own)


def output(type_name, *names):
    """Declare the function that computes some attributes of a type, and of the types derived from it."""

    def declare(compute):
        for node_type in TYPES.values():
            if type_name in node_type.families:
                node_type.outputs.update(dict.fromkeys(names, compute))
        return compute

    return declare


def triple(name, kind, default=0.0, axes="XYZ"):
    return Attribute(name, "compound", children=tuple(Attribute(name + axis, kind, default) for axis in axes))


def matrix(name, is_array=False, default=None):
    return Attribute(name, "matrix", default, is_array=is_array)


def message(name, is_array=False):
    return Attribute(name, "message", None, is_array=is_array)


define("node", None, message("message"))
define("dagNode", "node", matrix("matrix"), matrix("worldMatrix", True), matrix("parentMatrix", True))
define(
    "transform",
    "dagNode",
    *(triple(name, "linear") for name in ("translate", "rotatePivot", "rotatePivotTranslate")),
    *(triple(name, "linear") for name in ("scalePivot", "scalePivotTranslate")),
    *(triple(name, "angle") for name in ("rotate", "rotateAxis")),
    triple("scale", "double", 1.0),
    triple("shear", "double", axes=("XY", "XZ", "YZ")),
    Attribute("rotateOrder", "int", 0),
    Attribute("inheritsTransform", "bool", True),
    matrix("offsetParentMatrix", default=np.eye(4)),
)
define(
    "joint",
    "transform",
    *(triple(name, "angle") for name in ("jointOrient", "preferredAngle")),
    triple("inverseScale", "double", 1.0),
    Attribute("segmentScaleCompensate", "bool", True),
    Attribute("radius", "double", 1.0),
    matrix("bindPose"),
)
define("shape", "dagNode", Attribute("intermediateObject", "bool", False))
define("locator", "shape", triple("localScale", "linear", 1.0))
define("nurbsCurve", "shape")
define("ikEffector", "transform", message("handlePath", True))
define(
    "ikHandle",
    "transform",
    *map(message, ("startJoint", "endEffector", "inCurve")),
    triple("poleVector", "double"),
    Attribute("ikBlend", "double", 1.0),
)
define(
    "constraint",
    "transform",
    Attribute(
        "target", "compound", None, (matrix("targetParentMatrix"), Attribute("targetWeight", "double", 1.0)), True
    ),
    triple("constraintTranslate", "linear"),
    triple("constraintRotate", "angle"),
)
for _kind in ("point", "orient", "parent", "poleVector"):
    define(f"{_kind}Constraint", "constraint")
define(
    "animCurve",
    "node",
    Attribute("input", "double"),
    message("keyTimeValue"),
    Attribute("rotationInterpolation", "int", 1),
)
for _letters, _kind in (("TL", "linear"), ("TA", "angle"), ("TU", "double"), ("TT", "double"), ("UA", "angle")):
    define(f"animCurve{_letters}", "animCurve", Attribute("output", _kind))
define(
    "animLayer",
    "node",
    Attribute("weight", "double", 1.0),
    *(Attribute(name, "bool", False) for name in ("mute", "lock", "override")),
    *(Attribute(name, "double") for name in ("foregroundWeight", "backgroundWeight")),
    Attribute("rotationAccumulationMode", "int", 0),
    message("blendNodes", True),
)
define("animBlendNodeBase", "node", Attribute("weightA", "double", 1.0), Attribute("weightB", "double", 1.0))
for _name, _kind in (("AdditiveDL", "linear"), ("AdditiveDA", "angle"), ("Additive", "double")):
    define(
        f"animBlendNode{_name}",
        "animBlendNodeBase",
        *(Attribute(name, _kind) for name in ("inputA", "inputB", "output")),
    )
define(
    "animBlendNodeAdditiveRotation",
    "animBlendNodeBase",
    *(triple(name, "angle") for name in ("inputA", "inputB", "output")),
)
define("blendColors", "node", triple("color1", "double", axes="RGB"), triple("output", "double", axes="RGB"))
define(
    "character",
    "node",
    *(Attribute(f"{name}Values", kind, is_array=True) for name, kind in (("linear", "linear"), ("angular", "angle"))),
)
define("dagPose", "node", message("members", True), matrix("worldMatrix", True), Attribute("bindPose", "bool", False))
define("skinCluster", "node", matrix("matrix", True), matrix("bindPreMatrix", True, np.eye(4)))
define(
    "HIKCharacterNode",
    "node",
    *map(message, ("Hips", "Spine", "Spine1", "Neck", "Head")),
    *(
        message(side + slot)
        for side in ("Left", "Right")
        for slot in ("UpLeg", "Leg", "Foot", "ToeBase", "Shoulder", "Arm", "ForeArm", "Hand")
    ),
)
