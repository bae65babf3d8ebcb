"""The scene: nodes, connections, evaluation and the undo queue. Inside, units are cm, radians and seconds.

A plug is a node and a key such as "rotateX", "worldMatrix[0]" or "target[1].targetWeight".
"""

import gc
import re
import sys
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

from tests.standin.cache import CLOCK, Cache
from tests.standin.schema import TYPES

sys.setrecursionlimit(max(sys.getrecursionlimit(), 20_000))  # a plug is pulled through the whole depth of a rig
gc.set_threshold(200_000)  # an evaluation makes millions of small tuples, and looking for cycles among them is slow


@dataclass(frozen=True)
class Readings:
    """Facts about Maya that are unverified or disputed. The product must work whichever way each falls."""

    results_in_lists: bool  # a command's one string reaches the caller as [string]
    add_keys_merges: bool  # addKeys keeps old keys even when told not to
    add_keys_undoes: bool  # MAnimCurveChange records addKeys
    unset_matrix_raises: bool  # reading bindPose on a joint that was never bound; else it is the identity
    redo_reruns_commands: bool  # a modifier runs its MEL afresh on redo, making new nodes
    layered_plug_in_list: bool
    undo_leaves_driven_value: bool  # undoing a connection leaves the channel at the last value that it was fed
    shared_name_raises: bool  # a selection list refuses a name that several nodes have; else it takes them all


READINGS = {
    "likely": Readings(False, False, True, True, False, False, False, False),
    "opposite": Readings(True, True, False, False, True, True, True, True),
}


class Node:
    def __init__(self, type_name, name, node_type=None):
        if not node_type and type_name not in TYPES:
            raise NotImplementedError(f"the stand-in has no node type {type_name}")
        self.type_name, self.type, self.name = type_name, node_type or TYPES[type_name], name
        self.aliases = {}  # short names of added attributes, and what a file names that the type does not model
        self.keyable = {}  # where it differs from the attribute's own flag
        self.posed = {}  # values set on keyed channels, which last until the time changes
        self.parent, self.children = None, []
        self.values, self.locks, self.extra = {}, {}, {}
        self.inputs, self.outputs = {}, {}  # key: (node, key), and key: tuple of those
        self.keys = ()  # of an animation curve
        self.data = {}  # whatever else its type needs
        self.alive = self.referenced = False

    def is_a(self, family):
        return family in self.type.families

    def attribute(self, key):
        name = attribute_name(key)
        return self.type.attributes.get(name) or self.extra.get(name) or self.aliases.get(name)

    def key_of(self, text):
        """The one spelling of a plug: long names, and no compound above it but array elements. None if unknown."""
        parts = []
        for part in text.split("."):
            if not (attribute := self.attribute(part)):
                return None
            parts.append(attribute.name + "".join(part.partition("[")[1:]))
        if attribute.is_array and self.is_a("dagNode") and parts[-1] in _PER_INSTANCE:
            parts[-1] += "[0]"
        if attribute.parent and attribute.parent.name == "worldPosition" and len(parts) == 1:
            parts.insert(0, "worldPosition[0]")
        return ".".join([*(part for part in parts[:-1] if part.endswith("]")), parts[-1]])

    def parent_key(self, key):
        parent, element = self.attribute(key).parent, key.rpartition(".")[0]
        return parent and (element if parent.is_array else f"{element}.{parent.name}".lstrip("."))

    def child_keys(self, key):
        stem = f"{key}." if key.endswith("]") else key[: key.rfind(".") + 1]
        return [stem + child.name for child in self.attribute(key).children]

    def indices(self, key):
        """Of the elements of an array that are set or fed."""

        def find(*_):
            keys = [each for each in (*self.inputs, *self.values) if each.startswith(f"{key}[")]
            return sorted({int(each[len(key) + 1 : each.index("]", len(key))]) for each in keys})

        return self.get(f"indices of {key}", scene.time, find)

    def is_keyable(self, key):
        return self.keyable.get(key, self.attribute(key).keyable)

    @property
    def path(self):
        return f"{self.parent.path if self.parent else ''}|{self.name}" if self.is_a("dagNode") else self.name

    def source(self, key):
        """What feeds a plug, or the matching part of what feeds its compound."""
        if key in self.inputs:
            return self.inputs[key]
        if (above := self.inputs and self.parent_key(key)) and (source := self.source(above)):
            parts, own = source[0].child_keys(source[1]), self.child_keys(above)
            return (source[0], parts[own.index(key)]) if len(parts) == len(own) else source
        return None

    def get(self, key, time, compute=None):
        """A plug's value, a tuple for a compound. With `compute`, any result that is worth keeping under a label."""
        return scene.cache.get(self, key, time, time == scene.time, compute)

    vector = get

    def read(self, key, time):
        """Like `get`, but a whole array gives the list of its elements."""
        if self.attribute(key).is_array and not key.endswith("]"):
            return [self.get(f"{key}[{index}]", time) for index in self.indices(key)]
        return self.get(key, time)

    def stored(self, key):
        scene.cache.note((self, key))
        return self.values[key] if key in self.values else self.attribute(key).default

    def saved(self, key):
        """What a plug holds when nothing computes it."""
        if not (attribute := self.attribute(key)):
            return None
        return tuple(map(self.saved, self.child_keys(key))) if attribute.children else self.stored(key)

    def must_answer(self, key):
        """Whether a plug is a channel or a DAG matrix. Any other may give None, so that what it feeds holds."""
        attribute = self.attribute(key)
        return bool(attribute) and (attribute.name not in self.type.outputs or attribute.name in _DAG_ATTRIBUTES)

    def fed(self, key, time):
        """What a plug's input gives. An input that is not modelled gives None, so the saved value holds."""
        scene.cache.note(plug := (self, key))
        if key in self.posed and time == scene.time:
            return self.posed[key]
        if (source := scene.cache.sources.get(plug, _UNKNOWN)) is _UNKNOWN:
            source = scene.cache.sources[plug] = self.source(key)
        value = source and scene.cache.get(source[0], source[1], time, time == scene.time)
        if isinstance(value, tuple) and (attribute := self.attribute(key)).kind != "generic":
            parts = attribute.parent.children if attribute.parent else ()
            value = value[parts.index(attribute)] if len(parts) == len(value) else None
        return self.stored(key) if value is None else value

    def _is_plain(self, key):
        """Nothing feeds or computes the plug, so it is the same at any time."""
        attribute, outputs = self.attribute(key), self.type.outputs
        if attribute.name in outputs or attribute.name in self.type.overrides or self.source(key):
            return False
        return not (attribute.parent and attribute.parent.name in outputs) and all(
            map(self._is_plain, self.child_keys(key))
        )

    def method(self, key):
        """The function of (node, key, time) that gives a plug's value, which holds until the graph changes."""
        attribute, outputs = self.attribute(key), self.type.outputs
        if override := self.type.overrides.get(attribute.name):
            return override
        if attribute.name in outputs and key not in self.inputs:
            return outputs[attribute.name]
        if self._is_plain(key):
            scene.cache.keep_steady((self, key))
            return lambda *_: self.saved(key)
        if parts := self.child_keys(key):
            get = scene.cache.get
            return lambda node, _, time: tuple([get(node, part, time, time == scene.time) for part in parts])
        if attribute.parent and attribute.parent.name in outputs:
            whole, index = self.parent_key(key), attribute.parent.children.index(attribute)
            return lambda node, _, time: (values := node.get(whole, time)) and float(values[index])
        return Node.fed


_UNKNOWN = object()
_DAG_ATTRIBUTES = TYPES["transform"].attributes
_PER_INSTANCE = (
    *("worldMatrix", "worldInverseMatrix", "parentMatrix", "parentInverseMatrix"),
    *("worldPosition", "worldSpace", "worldMesh"),
)


@cache
def attribute_name(key):
    return key.rpartition(".")[2].partition("[")[0]


class Scene:
    def __init__(self):
        self.readings = READINGS["likely"]
        self.clear()

    def clear(self):
        self.nodes, self.selection, self.cache = [], [], Cache()
        self.posed = set()  # nodes with an unkeyed pose
        self.borrowed = None  # while a command runs: the old value of each plug that it set without a record
        self.skipped = []  # statements of a file that could not be followed, each with the reason
        self.time, self.context, self.namespace = 1 / 24, None, ""
        self.units, self.up = {"time": "film", "linear": "cm", "angle": "deg"}, "y"
        self.playback = {"minTime": 1 / 24, "maxTime": 5.0}
        self.auto_key, self.interactive, self.highlighted = False, False, None
        self.progress_window = None  # its flags, while it is open
        self.done, self.undone = [], []  # each entry is a list of (undo, redo)
        self.journal, self.open_chunks, self.replaying = None, [], False
        self.calls, self.is_paused = Counter(), False

    # Every edit goes through `change`, which can take it back.

    def change(self, undo, redo, plug=None):
        """An edit to one plug's value dirties what read it; any other edit dirties everything."""

        def cleared(action):
            return lambda: (action(), self.cache.dirty(plug) if plug else self.cache.clear())

        cleared(redo)()
        if self.journal is not None:
            self.journal.append((cleared(undo), cleared(redo)))

    @contextmanager
    def recording(self, journal):
        outer, self.journal = self.journal, journal
        try:
            yield journal
        finally:
            self.journal = outer

    def assign(self, mapping, key, value, plug=None):
        """Set an entry of a dict; None removes it."""

        def put(new):
            return lambda: mapping.pop(key, None) if new is None else mapping.__setitem__(key, new)

        self.change(put(mapping.get(key)), put(value), plug)

    def set_field(self, node, name, value):
        old = getattr(node, name)
        plug = {"keys": (node, "output"), "selection": (node, name)}.get(name)
        self.change(lambda: setattr(node, name, old), lambda: setattr(node, name, value), plug)

    def create(self, type_name, name=None, parent=None):
        return self.add(Node(type_name, name or f"{type_name}1"), parent)

    def add(self, node, parent=None):
        self.change(lambda: self.nodes.remove(node), lambda: self.nodes.append(node))
        self.set_field(node, "alive", True)
        self.reparent(node, parent)
        return node

    def remove(self, node):
        for child in list(node.children):
            self.remove(child)
        for fed in [
            *((node, key) for key in node.inputs),
            *(each for all_fed in node.outputs.values() for each in all_fed),
        ]:
            self.disconnect(fed)
        self.reparent(node, None)
        self.set_field(self, "selection", [each for each in self.selection if each is not node])
        self.set_field(node, "alive", False)
        index = self.nodes.index(node)
        self.change(lambda: self.nodes.insert(index, node), lambda: self.nodes.remove(node))

    def reparent(self, node, parent):
        if node.referenced:
            raise RuntimeError(f"Cannot reparent the referenced node {node.name}")
        if node.parent:
            self.set_field(node.parent, "children", [child for child in node.parent.children if child is not node])
        if parent:
            self.set_field(parent, "children", [*require_alive(parent).children, node])
        self.set_field(node, "parent", parent)
        self.rename(node, node.name)

    def rename(self, node, name):
        if not re.fullmatch(r"([A-Za-z_]\w*:)*[A-Za-z_]\w*", name, re.ASCII):
            raise RuntimeError(f"{name!r} is not a valid name")
        dag = node.is_a("dagNode")
        rivals = (other for other in self.nodes if not (dag and other.is_a("dagNode")) or other.parent is node.parent)
        taken, stem, number = {other.name for other in rivals if other is not node}, name.rstrip("0123456789"), 0
        while name in taken:
            number += 1
            name = f"{stem}{number}"
        self.set_field(node, "name", name)

    def set_value(self, node, key, value):
        source = node.source(key)
        if is_locked(node, key) or (source and not source[0].is_a("animCurve")):
            raise RuntimeError(f"The attribute '{node.name}.{key}' is locked or connected and cannot be modified.")
        is_new_element = "[" in key and key not in node.values
        self.assign(require_alive(node).values, key, value, None if is_new_element else (node, key))
        if source:
            self.posed.add(node)
            is_keyed_value = abs(value - source[0].get(source[1], self.time)) < 1e-12
            self.assign(node.posed, key, None if is_keyed_value else value, (node, key))

    def connect(self, source, destination):
        (giver, given), (taker, taken) = source, destination
        if require_alive(taker).source(taken) or is_locked(taker, taken):
            raise RuntimeError(f"{taker.name}.{taken} is locked or already has an input")
        if giver.is_a("animCurve") and _unit(giver.attribute(given)) != _unit(taker.attribute(taken)):
            raise NotImplementedError("the stand-in has no unit conversion, which Maya would put in between")
        self.assign(taker.inputs, taken, source)
        self.assign(require_alive(giver).outputs, given, (*giver.outputs.get(given, ()), destination))
        if self.readings.undo_leaves_driven_value and (giver.is_a("animCurve") or giver.is_a("animBlendNodeBase")):
            self.change(lambda: taker.values.update({taken: giver.get(given, self.time)}), lambda: None)

    def disconnect(self, destination):
        giver, given = destination[0].inputs[destination[1]]
        self.assign(destination[0].inputs, destination[1], None)
        self.assign(giver.outputs, given, tuple(fed for fed in giver.outputs[given] if fed != destination) or None)

    def matches(self, name):
        if "*" in name:
            raise NotImplementedError("the stand-in has no wildcards")
        if not self.cache.named:
            for node in self.nodes:
                self.cache.named.setdefault(node.name, []).append(node)
        found = self.cache.named.get(name.rpartition("|")[2], ())
        return [node for node in found if "|" not in name or node.path == name or node.path.endswith(f"|{name}")]

    def find(self, name):
        found = self.matches(name)
        if len(found) != 1:
            raise ValueError(f"{'More than one object matches' if found else 'No object matches'} name: {name}")
        return found[0]

    def find_plug(self, name):
        node_name, _, key = name.partition(".")
        node = self.find(node_name)
        if (key := node.key_of(key)) is None:
            raise ValueError(f"No object matches name: {name}")
        return node, key

    def short_name(self, node):
        parts = node.path.split("|")
        tails = ("|".join(parts[-count:]) for count in range(1, len(parts) + 1))
        return next(tail for tail in tails if len(self.matches(tail)) == 1)

    def set_time(self, seconds):
        self.time = seconds
        self.cache.dirty(CLOCK)
        while self.posed:
            node = self.posed.pop()
            while node.posed:
                self.cache.dirty((node, node.posed.popitem()[0]))

    def queue(self, steps):
        """Put one command on the undo queue, or into the open chunk."""
        if steps and self.open_chunks:
            self.open_chunks[0].extend(steps)
        elif steps:
            self.done.append(steps)
            self.undone.clear()


def _unit(attribute):
    return attribute.kind if attribute.kind in ("angle", "linear") else None


def is_locked(node, key):
    parent = node.parent_key(key)
    return bool(node.locks.get(key) or (parent and is_locked(node, parent)))


def require_alive(node):
    if not node.alive:
        raise RuntimeError(f"(kInvalidParameter): {node.name} is not in the scene")
    return node


def undo_all(steps):
    for undo, _ in reversed(steps):
        undo()


def redo_all(steps):
    for _, redo in steps:
        redo()


def plain(value, *types):
    """Maya's bindings are not known to take NumPy's scalars, so only Python's own pass."""
    if type(value) not in (types or (float, int)):
        raise TypeError(f"{value!r} is a {type(value).__name__}")
    return value


scene = Scene()
