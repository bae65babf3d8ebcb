"""An FBX animation curve between its keys. Times are whole ticks, and slopes are per second.

Each key has flags and four numbers: its outgoing slope, the next key's incoming slope, both their weights packed
as ten-thousandths, and velocities that play no part. An automatic key holds a bias in percent in place of each
slope, and a TCB key its tension, continuity and bias.
"""

from libc.math cimport copysign, fabs, fmax, fmin
from libc.stdint cimport int64_t, uint32_t

cdef enum:
    KEY_STEP = 0x2
    KEY_CUBIC = 0x8
    KEY_STEP_NEXT = 0x100
    KEY_TCB = 0x200
    KEY_USER = 0x400
    KEY_CLAMP = 0x1000
    KEY_TIME_INDEPENDENT = 0x2000
    KEY_CLAMP_PROGRESSIVE = 0x4000
    KEY_WEIGHTED_OUT = 0x1000000
    KEY_WEIGHTED_IN = 0x2000000
    BEZIER_BISECTIONS = 40

cdef union KeyNumber:
    uint32_t bits
    float value

cdef struct Keys:
    Py_ssize_t count
    const int64_t* ticks
    const double* values
    const int64_t* flags
    const KeyNumber* numbers
    double ticks_per_second


cdef inline bint key_is_cubic(const Keys* keys, Py_ssize_t key) noexcept nogil:
    return keys.flags[key] & (KEY_CUBIC | KEY_STEP) == KEY_CUBIC


cdef inline double span_seconds(const Keys* keys, Py_ssize_t span) noexcept nogil:
    return fmax((keys.ticks[span + 1] - keys.ticks[span]) / keys.ticks_per_second, 1e-12)


cdef inline double span_chord(const Keys* keys, Py_ssize_t span) noexcept nogil:
    return (keys.values[span + 1] - keys.values[span]) / span_seconds(keys, span)


cdef inline double span_weight(const Keys* keys, Py_ssize_t span, bint at_end) noexcept nogil:
    """The length of a span's first or last handle, as a fraction of the span."""
    if not keys.flags[span] & (KEY_WEIGHTED_IN if at_end else KEY_WEIGHTED_OUT):
        return 1.0 / 3
    return (keys.numbers[4 * span + 2].bits >> (16 * at_end) & 0xFFFF) * 1e-4


cdef double automatic_slope(const Keys* keys, Py_ssize_t key, double bias_percent) noexcept nogil:
    """From the chords on both sides of a key, of which an end key has the same one twice."""
    cdef Py_ssize_t left = max(key - 1, 0), right = min(key, keys.count - 2)
    cdef double before = span_chord(keys, left), after = span_chord(keys, right), slope = (before + after) / 2
    cdef double share, sign, room, pull, excess
    if keys.flags[key] & KEY_CLAMP and (before == 0 or after == 0):
        return 0
    if keys.flags[key] & KEY_TIME_INDEPENDENT:
        share = span_seconds(keys, left) / (span_seconds(keys, left) + span_seconds(keys, right))
        slope = before * share + after * (1 - share)
    else:
        pull = (after if bias_percent > 0 else before) - slope
        # Past 500, a bias steepens the slope by its square, even where the chords are alike.
        excess = fmax(fabs(bias_percent) / 100 - 5, 0)
        slope += pull * fabs(bias_percent) / 100
        slope += copysign(40 * excess * excess, pull if fabs(pull) > 1e-5 else bias_percent)
    if not keys.flags[key] & KEY_CLAMP_PROGRESSIVE:
        return slope
    # No handle may pass the value of the neighbour that it points to.
    sign = copysign(1, slope)
    room = fmin(sign * before / span_weight(keys, left, True), sign * after / span_weight(keys, right, False))
    return 0 if left == right else sign * fmin(fabs(slope), fmax(room, 0))


cdef double tcb_slope(const Keys* keys, Py_ssize_t key, bint arriving) noexcept nogil:
    """Kochanek and Bartels. An end key has all its slope from its one chord."""
    cdef const KeyNumber* numbers = keys.numbers + 4 * key
    cdef double tension = numbers[0].value, bias = numbers[2].value
    cdef double continuity = -numbers[1].value if arriving else numbers[1].value
    cdef double before = span_chord(keys, key - 1) if key > 0 else 0
    cdef double after = span_chord(keys, key) if key < keys.count - 1 else 0
    cdef double total = (1 + bias) * (1 + continuity) * before + (1 - bias) * (1 - continuity) * after
    return (1 - tension) * total / (2 if 0 < key < keys.count - 1 else 1)


cdef double span_slope(const Keys* keys, Py_ssize_t span, bint at_end) noexcept nogil:
    """As a span leaves its first key, or arrives at its last."""
    cdef Py_ssize_t key = span + at_end
    cdef double stored = 0 if keys.flags[span] & KEY_TCB else keys.numbers[4 * span + at_end].value
    if not key_is_cubic(keys, span):
        return 0 if keys.flags[span] & KEY_STEP else span_chord(keys, span)
    if key_is_cubic(keys, key) and keys.flags[key] & KEY_TCB:
        return tcb_slope(keys, key, at_end)
    if key_is_cubic(keys, key) and not keys.flags[key] & KEY_USER:
        return automatic_slope(keys, key, -stored if at_end else stored)
    return stored


cdef inline double bezier_at(double first, double leaving, double arriving, double last, double along) noexcept nogil:
    cdef double rest = 1 - along
    return rest * rest * (rest * first + 3 * along * leaving) + along * along * (3 * rest * arriving + along * last)


cdef double span_value(const Keys* keys, Py_ssize_t span, double fraction) noexcept nogil:
    cdef double first = keys.values[span], last = keys.values[span + 1], seconds = span_seconds(keys, span)
    cdef double leaving = span_weight(keys, span, False), arriving = span_weight(keys, span, True)
    cdef double along = fraction, step = 0.25
    cdef int _halving
    if keys.flags[span] & KEY_STEP:
        return last if keys.flags[span] & KEY_STEP_NEXT else first
    if keys.flags[span] & (KEY_WEIGHTED_OUT | KEY_WEIGHTED_IN):  # then time is a Bezier too, and has to be inverted
        along = 0.5
        for _halving in range(BEZIER_BISECTIONS):
            along += step if bezier_at(0, leaving, 1 - arriving, 1, along) < fraction else -step
            step /= 2
    leaving *= seconds * span_slope(keys, span, False)
    arriving *= seconds * span_slope(keys, span, True)
    return bezier_at(first, first + leaving, last - arriving, last, along)


cdef inline Py_ssize_t key_at_or_before(const Keys* keys, int64_t time) noexcept nogil:
    cdef Py_ssize_t low = 0, high = keys.count, middle
    while high - low > 1:
        middle = (low + high) // 2
        if keys.ticks[middle] <= time:
            low = middle
        else:
            high = middle
    return low


def sample_fbx_keys(
    const int64_t[::1] ticks,
    const double[::1] values,
    const int64_t[::1] flags,
    const uint32_t[:, ::1] numbers,
    double ticks_per_second,
    const int64_t[::1] times,
    double[::1] out,
):
    """A curve of two or more keys at any times. Beyond its ends it carries on in a straight line."""
    cdef Keys keys = Keys(
        ticks.shape[0], &ticks[0], &values[0], &flags[0], <const KeyNumber*>&numbers[0, 0], ticks_per_second
    )
    cdef Py_ssize_t index, key
    cdef double seconds
    with nogil:
        for index in range(times.shape[0]):
            key = key_at_or_before(&keys, times[index])
            seconds = (times[index] - ticks[key]) / ticks_per_second
            if seconds == 0:
                out[index] = values[key]
            elif seconds < 0 or key == keys.count - 1:
                out[index] = values[key] + seconds * span_slope(&keys, max(key - 1, 0), key > 0)
            else:
                out[index] = span_value(&keys, key, seconds / span_seconds(&keys, key))
