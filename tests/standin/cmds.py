"""maya.cmds, with long flags only. Values are in the interface's units, and an empty answer is None."""

import math
from functools import wraps

import numpy as np

from tests.standin.graph import is_locked, plain, redo_all, scene, undo_all
from tests.standin.schema import Attribute

CM_PER_UNIT = {"mm": 0.1, "cm": 1.0, "m": 100.0, "in": 2.54, "ft": 30.48, "yd": 91.44, "km": 1e5, "mi": 160934.4}
RADIANS_PER_UNIT = {"deg": math.pi / 180, "rad": 1.0}
FPS = {"film": 24.0, "pal": 25.0, "ntsc": 30.0, "ntscf": 60.0, "120fps": 120.0, "23.976fps": 24000 / 1001}
FPS |= {"game": 15.0, "show": 48.0, "palf": 50.0, "29.97fps": 30000 / 1001, "59.94fps": 60000 / 1001, "100fps": 100.0}
FPS |= {"millisec": 1000.0, "sec": 1.0}
KIND_OF_TYPE = {"doubleAngle": "angle", "doubleLinear": "linear"}
NUMBERS = ("double", "angle", "linear", "bool", "enum", "int")
TIME_SLIDER = "timeControl1"

COMMANDS = {}


def command(function):
    """Declare a command. Whatever it changes is one entry of the undo queue."""

    @wraps(function)
    def run(*arguments, **flags):
        if scene.replaying and scene.journal is None:
            raise AssertionError(f"cmds.{function.__name__} ran during undo or redo, which corrupts Maya's queue")
        assert scene.context is None, f"cmds.{function.__name__} ran in another time's context"
        if scene.journal is not None:
            return function(*arguments, **flags)
        with scene.recording([]) as steps:
            try:
                return function(*arguments, **flags)
            finally:
                scene.queue(steps)

    COMMANDS[function.__name__] = run
    return run


def find(name):
    if name not in COMMANDS:
        raise AttributeError(f"module 'maya.cmds' has no attribute {name!r}")
    return COMMANDS[name]


def fps():
    return FPS[scene.units["time"]]


def require_interface():
    if not scene.interactive:
        raise RuntimeError("There is no interface in batch mode")


def _unit_of(node, key):
    sizes = {"linear": CM_PER_UNIT[scene.units["linear"]], "angle": RADIANS_PER_UNIT[scene.units["angle"]]}
    return sizes.get(node.attribute(key).kind, 1)


def _name(node, long=False):
    return node.path if long else scene.short_name(node)


@command
def createNode(type_name, *, name=None, parent=None, skipSelect=False):
    node = scene.create(type_name, name, parent and scene.find(parent))
    if not skipSelect:
        scene.selection = [node]
    return _name(node)


@command
def parent(name, new_parent, *, relative):
    scene.reparent(scene.find(name), scene.find(new_parent))
    return [_name(scene.find(name))]


@command
def namespace(*, addNamespace=None, exists=None, setNamespace=None):
    if setNamespace:
        scene.namespace = setNamespace.strip(":")  # which only new layers heed
    return addNamespace or any(node.name.startswith(f"{exists}:") for node in scene.nodes)


@command
def addAttr(
    name,
    *,
    longName,
    dataType=None,
    attributeType=None,
    enumName=None,
    keyable=False,
    defaultValue=0.0,
    minValue=-math.inf,
    maxValue=math.inf,
):
    node, kind = scene.find(name), dataType or KIND_OF_TYPE.get(attributeType, attributeType)
    if node.attribute(longName):
        raise RuntimeError(f"Found no valid items to add the attribute to: {longName} exists")
    default = defaultValue if kind in NUMBERS else None
    added = Attribute(longName, kind, default, keyable=keyable, bounds=(minValue, maxValue), fields=enumName or "")
    scene.assign(node.extra, longName, added)


@command
def listAttr(name, *, userDefined=False, keyable=False, scalar=False):
    if not (userDefined or keyable):
        raise NotImplementedError("the stand-in does not know all of a node's attributes")
    node = scene.find(name)
    own = {} if userDefined else {each.name: each for each in node.type.attributes.values()}
    return [
        key
        for key, each in (own | node.extra).items()
        if node.is_keyable(key) >= keyable and (each.kind in NUMBERS) >= scalar
    ] or None


@command
def setAttr(name, *values, type=None, lock=None, keyable=None):
    node, key = scene.find_plug(name)
    attribute = node.attribute(key)
    if lock is not None or keyable is not None:
        if lock is not None:
            scene.assign(node.locks, key, lock or None)
        if keyable is not None:
            scene.assign(node.keyable, key, keyable)
    elif attribute.kind in ("string", "matrix"):
        if type != attribute.kind:
            raise RuntimeError(f"setAttr: {name} needs -type {attribute.kind}")
        scene.set_value(node, key, plain(values[0], str) if type == "string" else np.reshape(values, (4, 4)))
    else:
        for part, value in zip(node.child_keys(key) or [key], values, strict=True):
            least, most = node.attribute(part).bounds
            if not least <= plain(value, float, int, bool) * _unit_of(node, part) <= most:
                raise RuntimeError(f"setAttr: Cannot set the attribute '{name}' past its min or max.")
            scene.set_value(node, part, value * _unit_of(node, part))


@command
def getAttr(name, *, lock=False, type=False, keyable=False):
    node, key = scene.find_plug(name)
    attribute = node.attribute(key)
    if type:
        return {kind: word for word, kind in KIND_OF_TYPE.items()}.get(attribute.kind, attribute.kind)
    if keyable:
        return node.is_keyable(key)
    if lock:
        return is_locked(node, key)
    if attribute.children:
        return [tuple(node.get(part, scene.time) / _unit_of(node, part) for part in node.child_keys(key))]
    value = node.get(key, scene.time)
    if attribute.kind == "matrix":
        return value.ravel().tolist()
    return value / _unit_of(node, key) if attribute.kind in ("linear", "angle") else value


@command
def connectAttr(source, destination):
    """As in Maya, a plain number stands for an angle or a length in the interface's units."""
    source, destination = scene.find_plug(source), scene.find_plug(destination)
    given, taken = (_unit_of(node, (node.child_keys(key) or [key])[0]) for node, key in (source, destination))
    if given != taken and not source[0].is_a("animCurve"):
        conversion = scene.create("unitConversion")
        scene.set_value(conversion, "conversionFactor", taken / given)
        scene.connect(source, (conversion, "input"))
        source = (conversion, "output")
    scene.connect(source, destination)


@command
def disconnectAttr(source, destination):
    assert scene.find_plug(destination)[0].inputs[scene.find_plug(destination)[1]] == scene.find_plug(source)
    scene.disconnect(scene.find_plug(destination))


@command
def listConnections(name, *, source, destination, plugs=False, connections=False):
    if not source or destination:
        raise NotImplementedError("the stand-in lists inputs only")
    node, key = scene.find_plug(name) if "." in name else (scene.find(name), None)
    found = []
    for own, (giver, given) in sorted(node.inputs.items()):
        if key in (None, own):
            found += [f"{_name(node)}.{own}"] * connections + [_name(giver) + f".{given}" * plugs]
    return found or None


@command
def ls(*names, selection=False, type=None, long=False, objectsOnly=False):
    nodes = scene.selection if selection else [node for name in names for node in scene.matches(name)]
    nodes = nodes if selection or names else scene.nodes
    return [_name(node, long) for node in nodes if type is None or node.is_a(type)]


@command
def listRelatives(name, *, parent=False, children=False, fullPath=False):
    node = scene.find(name)
    return [_name(each, fullPath) for each in ([node.parent] if parent else node.children) if each] or None


@command
def nodeType(name):
    return scene.find(name).type_name


@command
def objExists(name):
    node_name, _, key = name.partition(".")
    return any(not key or node.key_of(key) for node in scene.matches(node_name))


@command
def select(*names, clear=False, replace=True):
    flat = [name for given in names for name in ([given] if isinstance(given, str) else given)]
    scene.set_field(scene, "selection", [scene.find(name) for name in flat])


@command
def upAxis(*, query=False, axis):
    if query:
        return scene.up
    scene.up = axis
    return None


@command
def currentUnit(*, time=None, linear=None, angle=None):
    scene.units |= {kind: unit for kind, unit in (("time", time), ("linear", linear), ("angle", angle)) if unit}


@command
def currentTime(frame=None, *, query=False):
    if not query:
        scene.set_time(plain(frame) / fps())
    return round(scene.time * fps(), 6)


@command
def playbackOptions(*, query=False, minTime=None, maxTime=None):
    given = {flag: value for flag, value in (("minTime", minTime), ("maxTime", maxTime)) if value is not None}
    if query:
        (flag,) = given
        return round(scene.playback[flag] * fps(), 6)
    scene.playback |= {flag: plain(frame) / fps() for flag, frame in given.items()}
    return None


@command
def autoKeyframe(*, query=False, state):
    if not query:
        scene.auto_key = state
    return scene.auto_key


@command
def about(*, batch=False, version=False):
    return "stand-in" if version else not scene.interactive


@command
def timeControl(name, *, query, rangeVisible=False, rangeArray=False):
    require_interface()
    assert name == TIME_SLIDER
    now = scene.time * fps()
    return (
        scene.highlighted is not None if rangeVisible else [float(end) for end in scene.highlighted or (now, now + 1)]
    )


@command
def progressWindow(*, edit=False, query=False, endProgress=False, isCancelled=False, **shown):
    require_interface()
    assert shown.keys() <= {"title", "status", "progress", "isInterruptable"}
    plain(shown.get("progress", 0), int)
    if query:
        return scene.progress_window.get("cancelled", False)
    if scene.progress_window and not (edit or endProgress):
        return False
    scene.progress_window = None if endProgress else (scene.progress_window if edit else {}) | shown
    return True


def undoInfo(*, state=None, infinity=None, openChunk=False, closeChunk=False, chunkName=None):
    if openChunk:
        scene.open_chunks.append([])
    if closeChunk:
        scene.queue(scene.open_chunks.pop())


def flushUndo():
    scene.done.clear()
    scene.undone.clear()


def _replay(source, target, action):
    if not source:
        raise RuntimeError("There are no more commands to undo or redo.")
    target.append(source.pop())
    scene.replaying = True
    try:
        action(target[-1])
    finally:
        scene.replaying = False


def undo():
    _replay(scene.done, scene.undone, undo_all)


def redo():
    _replay(scene.undone, scene.done, redo_all)


COMMANDS.update({function.__name__: function for function in (undoInfo, flushUndo, undo, redo)})
