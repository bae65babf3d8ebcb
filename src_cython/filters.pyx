"""Filters along time, on (frames, columns) arrays."""

from geometry cimport Vec, load_vec


def convolve_symmetric(const double[:, ::1] values, const double[::1] taps, double[:, ::1] out):
    """taps[k] weighs the frames k before and k after. The ends are held. Past the centre, taps come in threes."""
    cdef Py_ssize_t frames = values.shape[0], width = values.shape[1], reach = taps.shape[0] - 1
    cdef Py_ssize_t frame = 0, tap, index, count, k
    cdef const double* before[3]
    cdef const double* after[3]
    cdef double* total
    with nogil:
        while frame < frames:
            # Away from the ends, a block of frames is one flat run of numbers, which the compiler vectorises.
            count = max(1, min(frames - reach - frame, 512 // width)) if frame >= reach else 1
            total, before[0] = &out[frame, 0], &values[frame, 0]
            for index in range(count * width):
                total[index] = taps[0] * before[0][index]
            for tap in range(1, reach + 1, 3):
                for k in range(3):
                    before[k] = &values[max(frame - tap - k, 0), 0]
                    after[k] = &values[min(frame + tap + k, frames - 1), 0]
                add_taps(before, after, load_vec(&taps[tap]), count * width, total)
            frame += count


cdef inline void add_taps(
    const double** before, const double** after, Vec weights, Py_ssize_t count, double* total
) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(count):
        total[index] += (
            weights.x * (before[0][index] + after[0][index])
            + weights.y * (before[1][index] + after[1][index])
            + weights.z * (before[2][index] + after[2][index])
        )


def lower_to_envelope(const double[::1] slopes, double[::1] values):
    """Lower values until no two neighbours differ by more than the larger of their slopes, or than the only one."""
    cdef Py_ssize_t frame, step = slopes.shape[0] > 1
    cdef double slope
    with nogil:
        for frame in range(1, values.shape[0]):
            slope = max(slopes[frame * step], slopes[(frame - 1) * step])
            values[frame] = min(values[frame], values[frame - 1] + slope)
        for frame in range(values.shape[0] - 2, -1, -1):
            slope = max(slopes[frame * step], slopes[(frame + 1) * step])
            values[frame] = min(values[frame], values[frame + 1] + slope)
