"""What addAttr and setAttr statements of a file do to a node. `sizes` gives the file's unit for each kind of value."""

import re

import numpy as np

from tests.standin import curves
from tests.standin import transforms as tr
from tests.standin.ascii_syntax import Text, number, split_flags
from tests.standin.geometry import Geometry
from tests.standin.schema import Attribute, adopt

_KINDS = {"doubleAngle": "angle", "doubleLinear": "linear", "floatAngle": "angle", "floatLinear": "linear"}
_KINDS |= {kind: kind for kind in ("double", "bool", "enum", "string", "matrix", "message", "compound")}
_KINDS |= {"float": "double", "time": "double", "fltMatrix": "matrix"} | dict.fromkeys(("long", "short", "byte"), "int")
_CASTS = {"int": int, "enum": int, "bool": bool, "double": float, "angle": float, "linear": float}
_TANGENTS = {1: curves.FIXED, 2: curves.LINEAR, 3: curves.FLAT, 4: curves.SMOOTH, 5: curves.STEP, 9: curves.SMOOTH}
_TANGENTS |= {10: curves.CLAMPED, 16: curves.PLATEAU, 17: curves.STEP_NEXT}
_KEY_LISTS = ("ktv", "kit", "kot", "kix", "kiy", "kox", "koy", "ktl")
_RANGE = re.compile(r"\[(\d+):(\d+)\]")


def plug_key(node, text):
    """An attribute that the node's type does not model is taken on trust, and holds whatever it is given."""
    for part in text.split("."):
        if not node.attribute(part):
            name = part.partition("[")[0]
            node.aliases[name] = Attribute(name, "generic", None, is_array="[" in part)
    return node.key_of(text)


def add_attribute(node, given):
    flags, _ = split_flags(given, ("m", "uac", "uaf", "uap"))
    name = flags.get("ln") or flags["sn"]
    kind = _KINDS.get(flags.get("dt") or flags.get("at", "double"), "generic")
    default = _CASTS[kind](number(flags.get("dv", "0"))) if kind in _CASTS else None
    added = node.extra[name] = node.aliases[flags.get("sn", name)] = Attribute(
        name,
        "compound" if "nc" in flags else kind,
        tr.IDENTITY if kind == "matrix" else default,
        is_array="m" in flags,
        keyable=bool(number(flags.get("k", "no"))),
        bounds=(float(flags.get("min", "-inf")), float(flags.get("max", "inf"))),
        fields=str(flags.get("en", "")),
    )
    if "p" in flags:
        adopt(node.attribute(flags["p"]), added)


def set_attribute(node, given, sizes):
    flags, (text, *values) = split_flags(given, ("av",))
    text = text.partition(".")[2]
    span = _RANGE.search(text)
    indices = range(int(span[1]), int(span[2]) + 1) if span else [0]
    first = plug_key(node, _RANGE.sub(r"[\1]", text))
    for flag, table in (("l", node.locks), ("k", node.keyable)):
        if flag in flags:
            table[first] = bool(number(flags[flag]))
    if not values or (node.is_a("mesh") and (span or "type" in flags)):
        return
    if node.is_a("animCurve") and text.partition("[")[0] in _KEY_LISTS:
        start, width = int(re.search(r"\d+", text)[0]), 1 + text.startswith("ktv")
        rows = np.reshape([number(word) for word in values], (-1, width)).tolist()
        node.data.setdefault(text[:3], {}).update(enumerate(rows, start))
        return
    keys = [node.key_of(_RANGE.sub(f"[{index}]", text)) for index in indices]
    if node.is_a("skinCluster") and first.endswith(".weights"):
        _set_sparse(node, keys, iter(values))
        return
    width = len(values) // len(keys)
    for index, key in enumerate(keys):
        _set(node, key, values[index * width : (index + 1) * width], flags.get("type"), sizes)


def _set_sparse(node, keys, values):
    for key in keys:
        for _ in range(int(next(values))):
            index = next(values)
            node.values[f"{key}[{index}]"] = float(next(values))


def _leaves(node, key):
    return [leaf for child in node.child_keys(key) for leaf in _leaves(node, child)] or [key]


def _set(node, key, values, data_type, sizes):
    if data_type in ("nurbsCurve", "nurbsSurface"):
        node.values[key] = _nurbs(iter(values), 1 + (data_type == "nurbsSurface"), sizes["linear"])
    elif data_type == "matrix":
        numbers = [number(word) for word in values if word != "xform"]
        node.values[key] = _xform(numbers) if values[0] == "xform" else np.reshape(numbers, (4, 4))
    elif data_type == "string":
        node.values[key] = str(values[0])
    elif node.attribute(key).kind != "generic":
        for leaf, word in zip(_leaves(node, key), values, strict=False):
            kind = node.attribute(leaf).kind
            node.values[leaf] = _CASTS.get(kind, float)(number(word) * sizes.get(kind, 1))
    elif len(values) <= 4 and not any(isinstance(word, Text) for word in values):
        node.values[key] = tuple(map(number, values)) if values[1:] else number(values[0])


def _xform(n):
    skew = tr.IDENTITY.copy()
    skew[[1, 2, 2], [0, 0, 1]] = n[10:13]
    scaled = (
        tr.translation(np.negative(n[13:16])) @ tr.scaling(n[:3]) @ skew @ tr.translation(np.add(n[13:16], n[16:19]))
    )
    turn = tr.from_quaternion(n[25:29]) @ tr.rotation(n[3:6], tr.ORDERS[int(n[6])]) @ tr.from_quaternion(n[29:33])
    turned = tr.translation(np.negative(n[19:22])) @ turn @ tr.translation(np.add(n[19:22], n[22:25]))
    return scaled @ turned @ tr.scaling(n[33:36] if n[36] else (1, 1, 1)) @ tr.translation(n[7:10])


def _nurbs(values, directions, size):
    def take(count):
        return [number(next(values)) for _ in range(int(count))]

    head = take(5)
    is_rational, dimensions = (head[3], int(head[4])) if directions == 1 else (head[4], 3)
    knots = [take(*take(1)) for _ in range(directions)]
    count = int(next(word for word in values if not isinstance(word, Text)))
    points = np.zeros((count, 3))
    points[:, :dimensions] = np.reshape(take(count * (dimensions + is_rational)), (count, -1))[:, :dimensions]
    padded = tuple(np.r_[each[0], each, each[-1]] for each in knots)  # Maya leaves out the two that have no effect
    return Geometry(points * size, padded, tuple(map(int, head[:directions])))


def finish_curve(curve, sizes):
    """Turn the lists that a file set into keys."""
    lists = {name: curve.data.pop(name, {}) for name in _KEY_LISTS}
    seconds = sizes["time"] if curve.type_name.startswith("animCurveT") else 1
    size, usual, keys = sizes.get(curve.attribute("output").kind, 1), curve.values.get("tan", 4), []
    for index, (time, value) in sorted(lists["ktv"].items()):
        row = {name: entries[index][0] for name, entries in lists.items() if index in entries}
        types = tuple(_TANGENTS.get(row.get(f"k{side}t", usual), curves.AUTO) for side in "io")
        slopes = tuple(row.get(f"k{side}y", 0) / (row.get(f"k{side}x") or 1) for side in "io")
        keys.append(curves.Key(time * seconds, value * size, types, slopes, bool(row.get("ktl", True))))
    curve.keys = tuple(keys) or curve.keys
    curve.data |= {
        end: int(curve.values[name]) for end, name in (("pre", "pre"), ("post", "pst")) if name in curve.values
    }
