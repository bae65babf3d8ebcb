"""Opening a Maya ASCII scene with its references. What cannot be followed goes into `scene.skipped`."""

import math
import os
import re
from dataclasses import replace
from itertools import chain
from pathlib import PureWindowsPath

from tests.standin import cmds
from tests.standin.ascii_syntax import split_flags, statements, words
from tests.standin.ascii_values import add_attribute, finish_curve, plug_key, set_attribute
from tests.standin.cache import FAULTS
from tests.standin.graph import Node, scene
from tests.standin.schema import TYPES

_UNITS = {"millimeter": "mm", "centimeter": "cm", "meter": "m", "kilometer": "km", "inch": "in", "foot": "ft"}
_UNITS |= {"yard": "yd", "mile": "mi", "degree": "deg", "radian": "rad"}
_DEFORMERS = ("cluster", "blendShape", "ffd", "wire", "nonLinear", "deltaMush", "wrap", "sculpt", "softMod", "tension")
_BULK_CHARACTERS = 2000  # such a statement holds points, faces or the like, which are most of a file
_WITHOUT_EFFECT = ("requires", "fileInfo", "rename", "lockNode", "relationship", "dataStructure", "applyMetadata")


def open_scene(path, run_scripts=True):
    scene.clear()
    scene.cache.faults = {}
    top = _File(path, "", (), {})
    top.load()
    scene.units = top.units
    for node in scene.nodes:
        if node.is_a("camera") and node.parent and node.parent.name == "top" and not node.parent.referenced:
            scene.up = "z" if node.parent.stored("translateZ") > node.parent.stored("translateY") else "y"
        text = node.values.get("before") or "" if node.is_a("script") and run_scripts and not node.referenced else ""
        if ends := re.match(r"playbackOptions -min (\S+) -max (\S+)", text):
            scene.playback = {"minTime": float(ends[1]) / cmds.fps(), "maxTime": float(ends[2]) / cmds.fps()}
    clock = scene.matches("time1")
    scene.time = (clock[0].values.get("outTime", 1) if clock else 1) / cmds.fps()
    scene.cache.clear()


def reference(path, namespace):
    named = {}
    for node in scene.nodes:
        named.setdefault(node.name, []).append(node)
    _File(path, _prefix("", namespace or path.stem), (None,), named).load()
    scene.cache.clear()


def _prefix(outer, namespace):
    return outer + f"{namespace.strip(':')}:".lstrip(":")


def _unmodelled(type_name, base):
    return replace(TYPES[base], families=TYPES[base].families | {type_name}, is_modelled=False)


def _link(source, destination):
    _unlink(destination)
    destination[0].inputs[destination[1]] = source
    source[0].outputs[source[1]] = (*source[0].outputs.get(source[1], ()), destination)


def _unlink(destination):
    if destination[1] in destination[0].inputs:
        scene.disconnect(destination)


class _File:
    def __init__(self, path, prefix, above, named):
        self.path, self.prefix, self.above, self.named = path, prefix, above, named
        self.units = {"time": "film", "linear": "cm", "angle": "deg"}
        self.sizes = {"time": 1 / 24, "linear": 1.0, "angle": math.pi / 180}
        self.node, self.curves, self.unloaded, self.placeholders, self.edits = None, [], set(), {}, []
        self.parents = set()

    def load(self):
        source = self.path.read_text("utf-8-sig", "replace")
        self.parents = {
            name.rpartition("|")[2] for name in re.findall(r'^createNode .* -p "(.*?)"', source, re.MULTILINE)
        }
        with scene.recording(None):
            for statement in statements(source):
                if self.edits and statement.startswith("connectAttr"):
                    self._apply_edits()
                self._attempt(self._run, statement)
            self._apply_edits()
        for curve in self.curves:
            finish_curve(curve, self.sizes)

    def _attempt(self, action, statement):
        try:
            action(statement)
        except (*FAULTS, OSError) as error:
            scene.skipped.append((statement[:200], f"{type(error).__name__}: {error}"))

    def _run(self, statement):
        if not statement or statement.startswith(_WITHOUT_EFFECT):
            return
        if statement.startswith('setAttr ".ed" -type "dataReferenceEdits"'):
            self.edits += re.split(r"\n\s*(?=\d+ )", statement)[1:]
            return
        is_unused = self.node and (self.node.is_a("mesh") or not self.node.type.is_modelled)
        if is_unused and len(statement) > _BULK_CHARACTERS and statement.startswith("setAttr"):
            return
        command, *given = words(statement)
        getattr(self, f"_{command}")(given)

    def _find(self, name):
        parts = [part[1:] if part[0] == ":" else self.prefix + part for part in name.split("|") if part]
        tail = "|" + "|".join(parts)
        found = self.named.get(parts[-1]) or self.named.get(name)  # a shared node has no namespace
        if not found and name[0] == ":":  # every scene has it
            type_name = parts[0].removesuffix("1")
            return self._add(parts[0], type_name if type_name in TYPES else "defaultNode", None, "node")
        if found and len(found) > 1:
            found = [node for node in found if node.path == tail] or [
                node for node in found if node.path.endswith(tail)
            ]
        if not found:
            raise LookupError(f"no node is called {name}")
        return found[-1]

    def _plug(self, name):
        node_name, _, text = self.placeholders.get(name, name).partition(".")
        node = self._find(node_name)
        return node, plug_key(node, text)

    def _add(self, name, type_name, parent, base):
        node = Node(type_name, name, TYPES.get(type_name) or _unmodelled(type_name, base))
        node.alive, node.parent = True, parent
        if parent:
            parent.children.append(node)
        scene.nodes.append(node)
        self.named.setdefault(name, []).append(node)
        return node

    def _createNode(self, given):
        self.node = None
        flags, (type_name,) = split_flags(given, ("s", "ss"))
        name, parent = flags.get("n", f"{type_name}1"), self._find(flags["p"]) if "p" in flags else None
        if "s" in flags and name in self.named:
            self.node = Node(type_name, name, self.named[name][0].type) if self.above else self.named[name][0]
            return
        if name in self.parents or (type_name.endswith(("Constraint", "Transform")) and parent):
            base = "transform"
        else:
            base = "shape" if parent else "geometryFilter" if type_name in _DEFORMERS else "node"
        self.node = self._add(("" if "s" in flags else self.prefix) + name, type_name, parent, base)
        self.node.referenced = bool(self.above) and "s" not in flags
        if self.node.is_a("animCurve"):
            self.curves.append(self.node)

    def _select(self, given):
        self.node = None
        node = self._find(given[-1])
        self.node = Node(node.type_name, node.name, node.type) if self.above and given[-1][0] == ":" else node

    def _addAttr(self, given):
        add_attribute(self.node, given)

    def _setAttr(self, given):
        owner = split_flags(given[:12], ("av",))[1][0].partition(".")[0]
        set_attribute(self._find(owner) if owner else self.node, given, self.sizes)

    def _connectAttr(self, given):
        flags, names = split_flags(given, ("na", "f"))
        source, (node, key) = map(self._plug, names)
        if "na" in flags and not key.endswith("]"):
            key += f"[{sum(each.startswith(f'{key}[') for each in node.inputs)}]"
        _link(source, (node, key))
        if flags.get("l") == "on":
            node.locks[key] = True

    def _disconnectAttr(self, given):
        _unlink(self._plug(split_flags(given, ("na",))[1][1]))

    def _parent(self, given):
        flags, (name, *above) = split_flags(given, ("s", "nc", "r", "add", "w", "a"))
        node, parent = self._find(name), self._find(above[0]) if above and above[0] else None
        if "add" in flags and (node.is_a("transform") or node.is_a("mesh")):
            raise ValueError("instances are not modelled, except of a control's shape")
        if parent and f"{parent.path}|".startswith(f"{node.path}|"):
            raise ValueError("a node cannot go below itself")
        if "add" not in flags:
            if node.parent:
                node.parent.children.remove(node)
            node.parent = parent
        if parent:
            parent.children.append(node)

    def _currentUnit(self, given):
        flags, _ = split_flags(given)
        given = {kind: flags.get(kind[0], flags.get(kind, unit)) for kind, unit in self.units.items()}
        time, linear, angle = (_UNITS.get(unit, unit) for unit in given.values())
        if time not in cmds.FPS:
            cmds.FPS[time] = float(time.removesuffix("fps").removesuffix("df"))
        self.sizes = {
            "time": 1 / cmds.FPS[time],
            "linear": cmds.CM_PER_UNIT[linear],
            "angle": cmds.RADIANS_PER_UNIT[angle],
        }
        self.units = {"time": time, "linear": linear, "angle": angle}

    def _file(self, given):
        """The -rdi line says whether a reference is loaded, and the -r line loads it."""
        (flags, _), written = split_flags(given[:-1], ("r", "gr", "lck")), given[-1]
        if "rdi" in flags and flags.get("dr") == "1":
            self.unloaded.add(flags.get("rfn"))
        if "r" not in flags or flags.get("rfn") in self.unloaded:
            return
        parts = PureWindowsPath(re.sub(r"\{\d+\}$", "", written)).parts
        folders = list(self.path.resolve().parents)[:3]  # the project's root is seldom where it was
        places = (folder.joinpath(*parts[start:]) for start in range(len(parts)) for folder in folders)
        beside = (each for each in sorted(folders[0].iterdir()) if each.name.lower() == parts[-1].lower())
        path = next(filter(os.path.isfile, chain([self.path.parent / written], places, beside)), None)
        if path is None or path.suffix.lower() != ".ma" or path.resolve() in self.above:
            raise OSError(f"the reference {written} is missing, is not Maya ASCII or refers to itself")
        prefix = f"{self.prefix}{flags['rpr']}_" if "rpr" in flags else _prefix(self.prefix, flags.get("ns", ""))
        _File(path, prefix, (*self.above, self.path.resolve()), self.named).load()

    def _apply_edits(self):
        while self.edits:
            self._attempt(self._edit, self.edits.pop(0))

    def _edit(self, entry):
        code, *given = words(entry)
        if code == "0":
            self._parent([*given[:2], *words(given[2])])
        elif code == "1":
            add_attribute(self._find(given[0]), ["-ln", given[1], "-sn", given[2], *words(given[3])])
        elif code == "2":
            set_attribute(self._find(given[0]), [f".{given[1]}", *words(given[2])], self.sizes)
        elif code == "3":
            self._disconnectAttr(given[:2])
        elif code == "5":
            stands = [word.replace(".placeHolderList[", ".phl[") for word in given if ".placeHolderList[" in word]
            plugs = [word for word in given[2:] if "." in word and ".placeHolderList[" not in word]
            self.placeholders.update(zip(stands, plugs, strict=False))
            if given[0] not in ("3", "4"):
                self._connectAttr(plugs[:2])
        else:
            raise ValueError("this kind of reference edit is not modelled")
