"""The scene: nodes, connections, evaluation and the undo queue. Inside, units are cm, radians and seconds.

A plug is a node and a key such as "rotateX", "worldMatrix[0]" or "target[1].targetWeight".
"""

import re
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

from tests.standin.schema import TYPES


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
    def __init__(self, type_name, name):
        if type_name not in TYPES:
            raise NotImplementedError(f"the stand-in has no node type {type_name}")
        self.type_name, self.type, self.name = type_name, TYPES[type_name], name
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
        return self.type.attributes.get(name) or self.extra.get(name)

    @property
    def path(self):
        return f"{self.parent.path if self.parent else ''}|{self.name}" if self.is_a("dagNode") else self.name

    def source(self, key):
        """What feeds a plug, or the matching part of what feeds its compound."""
        if key in self.inputs:
            return self.inputs[key]
        attribute = self.attribute(key)
        if attribute.parent and attribute.parent.name in self.inputs:
            node, compound = self.inputs[attribute.parent.name]
            return node, node.attribute(compound).children[attribute.parent.children.index(attribute)].name
        return None

    def get(self, key, time):
        known = scene.cache.get((self, key, time))
        if known is None:
            known = scene.cache[self, key, time] = self._compute(key, time)
        return known

    def vector(self, name, time):
        """Plain values, which most are, skip the cache."""
        inputs, computed, values = self.inputs, self.type.outputs, self.values
        return [
            self.get(child.name, time)
            if name in inputs or child.name in inputs or child.name in computed
            else values.get(child.name, child.default)
            for child in self.type.attributes[name].children
        ]

    def stored(self, key):
        return self.values.get(key, self.attribute(key).default)

    def _compute(self, key, time):
        if source := self.inputs and self.source(key):
            return source[0].get(source[1], time)
        compute = self.type.outputs.get(attribute_name(key))
        return compute(self, key, time) if compute else self.stored(key)


@cache
def attribute_name(key):
    return key.rpartition(".")[2].partition("[")[0]


class Scene:
    def __init__(self):
        self.readings = READINGS["likely"]
        self.clear()

    def clear(self):
        self.nodes, self.selection, self.cache = [], [], {}
        self.time, self.context, self.namespace = 1 / 24, None, ""
        self.units, self.up = {"time": "film", "linear": "cm", "angle": "deg"}, "y"
        self.playback = {"minTime": 1 / 24, "maxTime": 5.0}
        self.auto_key, self.interactive, self.highlighted = False, False, None
        self.progress_window = None  # its flags, while it is open
        self.done, self.undone = [], []  # each entry is a list of (undo, redo)
        self.journal, self.open_chunks, self.replaying = None, [], False
        self.calls = Counter()

    # Every edit goes through `change`, which can take it back.

    def change(self, undo, redo):
        def cleared(action):
            return lambda: (action(), self.cache.clear())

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

    def assign(self, mapping, key, value):
        """Set an entry of a dict; None removes it."""

        def put(new):
            return lambda: mapping.pop(key, None) if new is None else mapping.__setitem__(key, new)

        self.change(put(mapping.get(key)), put(value))

    def set_field(self, node, name, value):
        old = getattr(node, name)
        self.change(lambda: setattr(node, name, old), lambda: setattr(node, name, value))

    def create(self, type_name, name=None, parent=None):
        return self.add(Node(type_name, name or f"{type_name}1"), parent)

    def add(self, node, parent=None):
        self.change(lambda: self.nodes.remove(node), lambda: self.nodes.append(node))
        self.set_field(node, "alive", True)
        self.reparent(node, parent)
        return node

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
        self.assign(require_alive(node).values, key, value)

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
        own = name.rpartition("|")[2]
        return [
            node for node in self.nodes if node.name == own and (node.path == name or node.path.endswith(f"|{name}"))
        ]

    def find(self, name):
        found = self.matches(name)
        if len(found) != 1:
            raise ValueError(f"{'More than one object matches' if found else 'No object matches'} name: {name}")
        return found[0]

    def find_plug(self, name):
        node_name, _, key = name.partition(".")
        node = self.find(node_name)
        if node.attribute(key) is None:
            raise ValueError(f"No object matches name: {name}")
        return node, key

    def short_name(self, node):
        parts = node.path.split("|")
        tails = ("|".join(parts[-count:]) for count in range(1, len(parts) + 1))
        return next(tail for tail in tails if len(self.matches(tail)) == 1)

    def set_time(self, seconds):
        self.time = seconds
        self.cache.clear()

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
    parent = node.attribute(key).parent
    return bool(node.locks.get(key) or (parent and node.locks.get(parent.name)))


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
