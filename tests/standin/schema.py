"""Types of node, and their attributes."""

import inspect
import re
from dataclasses import dataclass, field

import numpy as np


@dataclass(eq=False)
class Attribute:
    name: str
    kind: str  # double, linear, angle, int, bool, string, matrix, message, generic or compound
    default: object = 0.0
    children: tuple = ()
    is_array: bool = False
    keyable: bool = False
    parent: "Attribute | None" = None
    short: str = ""
    bounds: tuple = (-np.inf, np.inf)
    fields: str = ""  # of an enum

    def __post_init__(self):
        for child in self.children:
            child.parent = self


@dataclass
class NodeType:
    families: frozenset  # its own name and those of its bases
    attributes: dict
    outputs: dict = field(default_factory=dict)  # attribute name: function of (node, plug key, time)
    overrides: dict = field(default_factory=dict)  # the same, but asked even when the plug has an input
    is_modelled: bool = True


TYPES = {}
_SPEC = re.compile(r"(\w+)(?:/(\w+))?(\[\])?(?::(\w+))?(?:\*([\w,]+))?(?:=([-\d.,]+))?(\()?|\)")
_DEFAULTS = {"matrix": np.eye(4), "int": 0, "bool": False, "string": None, "message": None, "generic": None}


def attributes(spec):
    """Read `long/short[]:kind*XYZ=default` and `long/short(children)`. All but `long` is optional."""
    levels = [[]]
    for match in _SPEC.finditer(spec):
        name, short, array, kind, axes, default, opens = match.groups("")
        if not name:
            children = levels.pop()
            adopt(levels[-1][-1], *children)
            continue
        kind = "compound" if opens else kind or "double"
        cast = {"int": int, "bool": bool}.get(kind, float)
        defaults = [cast(float(word)) for word in default.split(",")] if default else [_DEFAULTS.get(kind, 0.0)]
        own = Attribute(name, "compound" if axes else kind, defaults[0], is_array=bool(array), short=short)
        for index, axis in enumerate(axes.split(",") if "," in axes else axes):
            adopt(own, Attribute(name + axis, kind, defaults[index % len(defaults)], short=short + axis.lower()))
        levels[-1].append(own)
        if opens:
            levels.append([])
    return levels[0]


def adopt(compound, *children):
    compound.children += children
    for child in children:
        child.parent = compound


def family_of(attribute):
    return [attribute, *(each for child in attribute.children for each in family_of(child))]


def define(name, base, *given):
    """Attributes are objects, or text for `attributes`."""
    inherited = TYPES[base] if base else NodeType(frozenset(), {})
    tops = [top for each in given for top in (attributes(each) if isinstance(each, str) else [each])]
    own = {word: each for top in tops for each in family_of(top) for word in (each.short, each.name) if word}
    TYPES[name] = NodeType(
        inherited.families | {name},
        inherited.attributes | own,
        dict(inherited.outputs),
        dict(inherited.overrides),
    )


def output(type_name, *names, overrides=False):
    """Declare the function that computes some attributes of a type, and of the types derived from it."""

    def declare(compute):
        for node_type in TYPES.values():
            if type_name in node_type.families:
                (node_type.overrides if overrides else node_type.outputs).update(dict.fromkeys(names, compute))
        return compute

    return declare


def formulas(type_name, spec, base="node", **functions):
    """Define a type whose outputs are functions of the attributes that their parameters name."""
    define(type_name, base, spec)
    for name, function in functions.items():
        needs = tuple(inspect.signature(function).parameters)

        def compute(node, _, time, function=function, needs=needs):
            return function(*[node.read(each, time) for each in needs])

        output(type_name, name)(compute)


def message(name, is_array=False):
    return Attribute(name, "message", None, is_array=is_array)


def _limits(channel, letter, kind, size):
    spec = ""
    for end, short, sign in (("min", "m", "-"), ("max", "x", "")):
        for word, last, value in (("Limit", "l", f"{kind}={sign}{size}"), ("LimitEnable", "e", "bool")):
            parts = " ".join(
                f"{end}{channel}{axis}{word}/{short}{letter}{axis.lower()}{last}:{value}" for axis in "XYZ"
            )
            spec += f" {end}{channel}{word}/m{end[-1]}{letter}{last}({parts})"
    return spec


define("node", None, "message/msg:message nodeState/nds:int")
define(
    "dagNode",
    "node",
    """matrix/m:matrix inverseMatrix/im:matrix worldMatrix/wm[]:matrix worldInverseMatrix/wim[]:matrix
    parentMatrix/pm[]:matrix parentInverseMatrix/pim[]:matrix visibility/v:bool=1 intermediateObject/io:bool
    template/tmp:bool lodVisibility/lodv:bool=1 drawOverride/do(overrideDisplayType/ovdt:int overrideEnabled/ove:bool
    overrideVisibility/ovv:bool=1 overrideColor/ovc:int)""",
)
define(
    "transform",
    "dagNode",
    """translate/t:linear*XYZ rotate/r:angle*XYZ scale/s*XYZ=1 shear/sh*XY,XZ,YZ rotateOrder/ro:int
    rotatePivot/rp:linear*XYZ rotatePivotTranslate/rpt:linear*XYZ scalePivot/sp:linear*XYZ
    scalePivotTranslate/spt:linear*XYZ rotateAxis/ra:angle*XYZ inheritsTransform/it:bool=1
    offsetParentMatrix/opm:matrix xformMatrix/xm:matrix dagLocalMatrix/dlm:matrix displayHandle/dh:bool""",
    _limits("Trans", "t", "linear", 1) + _limits("Rot", "r", "angle", np.pi / 4) + _limits("Scale", "s", "double", 1),
)
for _name in ("visibility", *(group + axis for group in ("translate", "rotate", "scale") for axis in "XYZ")):
    TYPES["transform"].attributes[_name].keyable = True
define(
    "joint",
    "transform",
    """jointOrient/jo:angle*XYZ preferredAngle/pa:angle*XYZ inverseScale/is*XYZ=1 segmentScaleCompensate/ssc:bool=1
    radius/radi=1 side/sd:int type/typ:int otherType/otp:string drawStyle/ds:int""",
    Attribute("bindPose", "matrix", None, short="bps"),
)
define("hikFKJoint", "joint")
define("hikIKEffector", "transform", "jointOrient/jo:angle*XYZ reachTranslation/rt reachRotation/rr pinning/pin:int")
define("shape", "dagNode")
define("locator", "shape", "localScale/los:linear*XYZ=1 localPosition/lp:linear*XYZ worldPosition/wp[]:linear*XYZ")
define(
    "animCurve",
    "node",
    "input/i keyTimeValue/ktv[]:message rotationInterpolation/roti:int=1 weightedTangents/wgt:bool",
)
for _letter, _kind in (("L", "linear"), ("A", "angle"), ("U", "double"), ("T", "double")):
    for _driver in "TU":
        define(f"animCurve{_driver}{_letter}", "animCurve", f"output/o:{_kind}")
define(
    "animLayer",
    "node",
    """weight/wgth=1 mute/mt:bool lock/lo:bool override/ovrd:bool foregroundWeight/fgwt backgroundWeight/bgwt
    selected/sel:bool rotationAccumulationMode/oram:int blendNodes/bnds[]:message""",
)
define("animBlendNodeBase", "node", "weightA/wa=1 weightB/wb=1")
for _name, _kind in (("DL", "linear"), ("DA", "angle"), ("", "double"), ("Rotation", "angle*XYZ")):
    define(
        f"animBlendNodeAdditive{_name}", "animBlendNodeBase", f"inputA/ia:{_kind} inputB/ib:{_kind} output/o:{_kind}"
    )
define(
    "character",
    "node",
    "linearValues/lv[]:linear angularValues/av[]:angle unitlessValues/uv[] dagSetMembers/dsm[]:message",
    "dnSetMembers/dnsm[]:message",
)
define(
    "dagPose",
    "node",
    "members/m[]:message parents/p[]:message world/w:message bindPose/bp:bool xformMatrix/xm[]:generic",
    Attribute("worldMatrix", "matrix", None, is_array=True, short="wm"),
)
define("objectSet", "node", "dagSetMembers/dsm[]:message dnSetMembers/dnsm[]:message")
define("controller", "node", "controllerObject/act:message")
define("network", "node")
define("reference", "node")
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
