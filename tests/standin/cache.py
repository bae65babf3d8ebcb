"""Values that were computed, and which plugs each one read, so that an edit dirties only what lies downstream."""

from collections import defaultdict

CLOCK = (None, "time")
FAULTS = (ArithmeticError, AttributeError, LookupError, NotImplementedError, StopIteration, TypeError, ValueError)
_UNKNOWN, _UNDER_WAY = object(), object()


class Cache:
    def __init__(self):
        self._reader = None
        self.computed = 0
        self.cycles = set()  # plugs that were asked for while they were being computed
        self.faults = None  # in a scene from a file: the error of each node that could not be evaluated
        self.clear()

    def clear(self):
        self._now, self._other_times, self._readers = {}, {}, defaultdict(set)
        self._steady = set()  # plugs that nothing feeds or computes, and so are the same at any time
        self.named, self.sources, self._methods = {}, {}, {}

    def note(self, plug):
        """The value that is being computed depends on this plug."""
        if self._reader:
            self._readers[plug].add(self._reader)

    def keep_steady(self, plug):
        self._steady.add(plug)

    def get(self, node, key, time, is_now, compute=None):
        plug, outer = (node, key), self._reader
        if outer:
            self._readers[plug].add(outer)
        if is_now := is_now or plug in self._steady:
            known, entry = self._now, plug
        else:
            known, entry = self._other_times, (node, key, time)
        value = known.get(entry, _UNKNOWN)
        if value is _UNDER_WAY:  # Maya, too, breaks a cycle with the value that the plug last held
            self.cycles.add(plug)
            return node.saved(key)
        if value is _UNKNOWN:
            compute = compute or self._methods.get(plug) or self._methods.setdefault(plug, node.method(key))
            known[entry], self._reader = _UNDER_WAY, plug if is_now else None
            self.computed += 1
            try:
                value = known[entry] = compute(node, key, time)
            except BaseException as error:
                if self.faults is None or not isinstance(error, FAULTS):
                    del known[entry]
                    raise
                self.faults.setdefault(node, error)
                value = known[entry] = node.saved(key) if node.must_answer(key) else None
            finally:
                self._reader = outer
        return value

    def dirty(self, plug):
        self._other_times.clear()
        waiting, forget, readers_of = [plug], self._now.pop, self._readers.pop
        for plug in waiting:
            forget(plug, None)
            waiting += readers_of(plug, ())
