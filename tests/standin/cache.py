"""Values that were computed, and which plugs each one read, so that an edit dirties only what lies downstream."""

from collections import defaultdict

CLOCK = (None, "time")
_UNKNOWN, _UNDER_WAY = object(), object()


class Cache:
    def __init__(self):
        self._reader = None
        self.computed = 0
        self.cycles = set()  # plugs that were asked for while they were being computed
        self.clear()

    def clear(self):
        self._now, self._other_times, self._readers = {}, {}, defaultdict(set)
        self._steady = set()  # plugs that nothing feeds or computes, and so are the same at any time
        self.named, self.methods = {}, {}

    def note(self, plug):
        """The value that is being computed depends on this plug."""
        if self._reader:
            self._readers[plug].add(self._reader)

    def keep_steady(self, plug):
        self._steady.add(plug)

    def get(self, node, key, time, is_now, compute):
        plug, outer = (node, key), self._reader
        is_now = is_now or plug in self._steady
        known, entry = (self._now, plug) if is_now else (self._other_times, (node, key, time))
        if outer:
            self._readers[plug].add(outer)
        value = known.get(entry, _UNKNOWN)
        if value is _UNDER_WAY:  # Maya, too, breaks a cycle with the value that the plug last held
            self.cycles.add(plug)
            return node.saved(key)
        if value is _UNKNOWN:
            known[entry], self._reader = _UNDER_WAY, plug if is_now else None
            self.computed += 1
            try:
                value = known[entry] = compute(node, key, time)
            except BaseException:
                del known[entry]
                raise
            finally:
                self._reader = outer
        return value

    def dirty(self, plug):
        self._other_times.clear()
        waiting = [plug]
        while waiting:
            plug = waiting.pop()
            self._now.pop(plug, None)
            waiting += self._readers.pop(plug, ())
