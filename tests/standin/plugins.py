"""Plug-ins and their commands: the part of OpenMaya that declares flags, parses them and returns results."""

import keyword
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar

from tests.standin.cmds import COMMANDS, command
from tests.standin.graph import plain, scene
from tests.standin.handles import MSelectionList

LOADED = {}  # name: the plug-in's globals


class MSyntax:
    kNoArg, kBoolean, kLong, kDouble, kString = 1, 2, 3, 4, 5
    kSelectionList = 3

    def __init__(self):
        self._flags, self._takes_objects, self._uses_selection = {}, False, False

    def addFlag(self, short, long, types=kNoArg, /):
        short, long = short.removeprefix("-"), long.removeprefix("-")
        if (
            len(short) > 3
            or len(long) < 4
            or short in ("q", "e")
            or keyword.iskeyword(short)
            or keyword.iskeyword(long)
        ):
            raise RuntimeError(f"(kInvalidParameter): the flag -{short} -{long} is not allowed")
        if short in self._flags or long in self._flags:
            raise RuntimeError(f"(kInvalidParameter): the flag -{short} -{long} is declared twice")
        types = [each for each in ([types] if isinstance(types, int) else types) if each != self.kNoArg]
        self._flags[short] = self._flags[long] = (short, types)
        return self

    def setObjectType(self, kind):
        self._takes_objects = kind == self.kSelectionList
        return self

    def useSelectionAsDefault(self, use):
        self._uses_selection = use
        return self


class MArgList:
    def __init__(self, objects, flags):
        self._objects, self._flags = objects, flags


class MArgDatabase:
    _PYTHON_TYPES: ClassVar = {
        MSyntax.kBoolean: (bool, int),
        MSyntax.kLong: (int,),
        MSyntax.kDouble: (float, int),
        MSyntax.kString: (str, int, float),  # Maya turns numbers into text
    }

    def __init__(self, syntax, arguments):
        self._syntax, self._given = syntax, {}
        for flag, value in arguments._flags.items():
            short, types = syntax._flags[flag]
            values = list(value) if isinstance(value, tuple | list) else [value]
            if types:
                self._given[short] = [plain(v, *self._PYTHON_TYPES[t]) for v, t in zip(values, types, strict=True)]
            elif value:
                self._given[short] = []
        assert syntax._takes_objects or not arguments._objects
        self._objects = [scene.find(name) for name in arguments._objects]

    def isFlagSet(self, flag):
        return self._syntax._flags[flag.removeprefix("-")][0] in self._given

    def _argument(self, flag, index, wanted):
        short, types = self._syntax._flags[flag.removeprefix("-")]
        assert types[index] == wanted
        return self._given[short][index]

    def flagArgumentBool(self, flag, index):
        return bool(self._argument(flag, index, MSyntax.kBoolean))

    def flagArgumentDouble(self, flag, index):
        return float(self._argument(flag, index, MSyntax.kDouble))

    def flagArgumentString(self, flag, index):
        return str(self._argument(flag, index, MSyntax.kString))

    def getObjectList(self):
        return MSelectionList._of(self._objects or (scene.selection if self._syntax._uses_selection else []))


class MPxCommand:
    _result = None

    def syntax(self):
        return self._syntax

    def isUndoable(self):
        return False

    @staticmethod
    def setResult(result):
        MPxCommand._result = plain(result, str, int, float, bool)

    @staticmethod
    def displayWarning(message):
        plain(message, str)


class MFnPlugin:
    def __init__(self, plugin, vendor="Unknown", version="Unknown", api="Any"):
        self._plugin = plugin

    def loadPath(self):
        return self._plugin.parent.as_posix()

    def registerCommand(self, name, creator, create_syntax):
        if name in COMMANDS:
            raise RuntimeError(f"(kFailure): {name} is registered already")
        syntax = create_syntax()
        COMMANDS[name] = lambda *objects, **flags: _run(creator(), syntax, objects, flags)

    def deregisterCommand(self, name):
        del COMMANDS[name]


def _pose():
    return {(node, key): value for node in scene.posed for key, value in node.posed.items()}


@contextmanager
def _values_given_back():
    pose, scene.borrowed = _pose(), {}
    try:
        yield
    finally:
        borrowed, scene.borrowed = scene.borrowed, None
        kept = [key for (node, key), old in borrowed.items() if not node.source(key) and node.stored(key) != old]
        kept += [key for (node, key) in _pose().keys() & borrowed.keys() - pose.keys()]
        assert not kept, f"the command left {kept} changed, without an undo record"


def _run(instance, syntax, objects, flags):
    for flag in flags.keys() - syntax._flags.keys():
        raise TypeError(f"Invalid flag '{flag}'")
    names = [name for given in objects for name in ([given] if isinstance(given, str) else given)]
    instance._syntax, MPxCommand._result = syntax, None
    with scene.recording([]) as unrecorded, _values_given_back():
        try:
            instance.doIt(MArgList(names, flags))
        except AssertionError:
            raise
        except Exception as error:
            # Maya words this by the user's stack trace preference, so a caller cannot pick the message out of it.
            raise RuntimeError(f"RuntimeError: file commands.py line 1: {error}") from error
    assert not unrecorded, "the command changed the scene outside its own undo records"
    if instance.isUndoable():
        scene.queue([(instance.undoIt, instance.redoIt)])
    return [MPxCommand._result] if scene.readings.results_in_lists else MPxCommand._result


@command
def loadPlugin(path, *, quiet=False):
    """Maya executes the file's text, and gives it no __file__."""
    path = Path(path)
    if path.stem in LOADED:
        return None
    names = {"__name__": path.stem}
    exec(compile(path.read_text(encoding="utf-8"), str(path), "exec"), names)
    assert "maya_useNewAPI" in names
    names["initializePlugin"](path)
    LOADED[path.stem] = (path, names)
    return [path.stem]


@command
def unloadPlugin(name):
    path, names = LOADED.pop(Path(name).stem)
    names["uninitializePlugin"](path)


@command
def pluginInfo(name, *, query, loaded=False, path=False):
    return LOADED[Path(name).stem][0].as_posix() if path else Path(name).stem in LOADED
