"""maya.api.OpenMayaAnim."""

from tests.standin import curves
from tests.standin import open_maya as om
from tests.standin.curves import Key
from tests.standin.graph import plain, redo_all, require_alive, scene, undo_all


def _time(seconds):
    return om.MTime(seconds, om.MTime.kSeconds)


class MAnimControl:
    minTime = staticmethod(lambda: _time(scene.playback["minTime"]))
    maxTime = staticmethod(lambda: _time(scene.playback["maxTime"]))
    currentTime = staticmethod(lambda: _time(scene.time))
    autoKeyMode = staticmethod(lambda: scene.auto_key)

    @staticmethod
    def setCurrentTime(time):
        scene.calls["setCurrentTime"] += 1
        scene.calls["redraw"] += scene.interactive and not scene.is_paused
        scene.set_time(time._seconds)

    @staticmethod
    def setAutoKeyMode(mode):
        scene.auto_key = plain(mode, bool)


class MAnimCurveChange:
    def __init__(self):
        self._steps = []

    def undoIt(self):
        undo_all(self._steps)

    def redoIt(self):
        redo_all(self._steps)


class MFnAnimCurve(om.MFnDependencyNode):
    kTangentGlobal, kTangentFixed, kTangentLinear, kTangentFlat, kTangentSmooth, kTangentStep = range(6)
    kTangentClamped, kTangentPlateau, kTangentAuto = curves.CLAMPED, curves.PLATEAU, curves.AUTO
    kTangentStepNext, kTangentAutoEase = curves.STEP_NEXT, curves.AUTO_EASE
    kConstant, kCycle, kCycleRelative = curves.CONSTANT, curves.CYCLE, curves.CYCLE_WITH_OFFSET

    def __init__(self, handle):
        assert plain(handle, om.MObject).hasFn(om.MFn.kAnimCurve)
        super().__init__(handle)

    numKeys = property(lambda self: len(self._node.keys))
    preInfinityType = property(lambda self: self._node.data.get("pre", curves.CONSTANT))
    postInfinityType = property(lambda self: self._node.data.get("post", curves.CONSTANT))

    def setPreInfinityType(self, kind, change=None, /):
        with scene.recording(change and change._steps):
            scene.assign(self._node.data, "pre", kind)

    def setPostInfinityType(self, kind, change=None, /):
        with scene.recording(change and change._steps):
            scene.assign(self._node.data, "post", kind)

    def _key(self, index):
        if not 0 <= plain(index, int) < self.numKeys:
            raise IndexError("key index out of range")
        return self._node.keys[index]

    def input(self, index):
        return _time(self._key(index).time)

    def value(self, index):
        return self._key(index).value

    def inTangentType(self, index):
        return self._key(index).types[0]

    def outTangentType(self, index):
        return self._key(index).types[1]

    def evaluate(self, time):
        return curves.value_at(self._node, time._seconds)

    def findClosest(self, time):
        return min(range(self.numKeys), key=lambda index: abs(self._node.keys[index].time - time._seconds))

    def find(self, time):
        index = self.findClosest(time) if self.numKeys else None
        return index if self.numKeys and abs(self._key(index).time - time._seconds) < curves.SAME_TIME else None

    def _set_keys(self, keys, change):
        """Without a change record, the edit cannot be undone."""
        if self._node.stored("rotationInterpolation") != 1:
            raise NotImplementedError(
                "the stand-in does not know what editing a curve does to its synchronised siblings"
            )
        if require_alive(self._node).referenced or self._node.locks.get("keyTimeValue"):
            raise RuntimeError("(kFailure): the curve is referenced or locked")
        with scene.recording(change and change._steps):
            scene.set_field(self._node, "keys", keys)

    def _new_key(self, time, value, *types):
        types = tuple(kind or curves.STEP for kind in types)  # the user's preference may be stepped keys
        return Key(time._seconds, float(plain(value)), types)

    def addKey(self, time, value, tangent_in=kTangentGlobal, tangent_out=kTangentGlobal, change=None, /):
        scene.calls["addKey"] += 1
        self._set_keys(curves.with_key(self._node.keys, self._new_key(time, value, tangent_in, tangent_out)), change)
        return curves.index_at(self._node.keys, time._seconds)

    def addKeys(self, times, values, tangent_in=0, tangent_out=0, keep_existing=False, change=None, /):
        scene.calls["addKeys"] += 1
        if not 0 < len(times) == len(values):
            raise RuntimeError("(kInvalidParameter): times and values differ in length, or are empty")
        old = self._node.keys if keep_existing or scene.readings.add_keys_merges else ()
        new = [self._new_key(time, value, tangent_in, tangent_out) for time, value in zip(times, values, strict=True)]
        keys = {key.time: key for key in (*old, *new)}
        self._set_keys(tuple(sorted(keys.values())), change if scene.readings.add_keys_undoes else None)
        return self

    def insertKey(self, time, breakdown=False, change=None, /):
        self._set_keys(curves.with_inserted(self._node, time._seconds), change)
        return curves.index_at(self._node.keys, time._seconds)

    def remove(self, index, change=None, /):
        self._key(index)
        self._set_keys(self._node.keys[:index] + self._node.keys[index + 1 :], change)

    def _fix(self, index, side, kind, change):
        if kind != curves.FIXED and self._key(index).locked:
            raise NotImplementedError("the stand-in does not know how a locked tangent turns its twin")
        self._set_keys(curves.with_tangent(self._node.keys, index, side, kind), change)

    def setTangentsLocked(self, index, locked, change=None, /):
        self._set_keys(curves.with_key(self._node.keys, self._key(index)._replace(locked=plain(locked, bool))), change)

    def tangentsLocked(self, index):
        return self._key(index).locked

    def setTangent(self, index, x, y, is_in, /, change=None, convertUnits=True):
        key, side = self._key(index), int(not plain(is_in, bool))
        if key.locked or convertUnits:
            raise NotImplementedError("the stand-in sets only broken tangents, in seconds and internal units")
        types, slopes = list(key.types), list(key.slopes)
        types[side], slopes[side] = curves.FIXED, plain(y, float) / plain(x, float)
        self._set_keys(curves.with_key(self._node.keys, key._replace(types=tuple(types), slopes=tuple(slopes))), change)

    def setInTangentType(self, index, kind, change=None, /):
        self._fix(index, 0, kind, change)

    def setOutTangentType(self, index, kind, change=None, /):
        self._fix(index, 1, kind, change)
