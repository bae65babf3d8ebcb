"""Filters along time, on (frames, columns) arrays."""


def convolve_symmetric(const double[:, ::1] values, const double[::1] taps, double[:, ::1] out):
    """taps[k] weighs the frames k before and k after. The ends are held."""
    cdef Py_ssize_t frames = values.shape[0], width = values.shape[1], reach = taps.shape[0] - 1
    cdef Py_ssize_t frame = 0, tap, index, count
    cdef const double* before
    cdef const double* after
    cdef double* total
    cdef double weight
    with nogil:
        while frame < frames:
            # Away from the ends, a block of frames is one flat run of numbers, which the compiler vectorises.
            count = max(1, min(frames - reach - frame, 512 // width)) if frame >= reach else 1
            total, before, weight = &out[frame, 0], &values[frame, 0], taps[0]
            for index in range(count * width):
                total[index] = weight * before[index]
            for tap in range(1, reach + 1):
                before, after = &values[max(frame - tap, 0), 0], &values[min(frame + tap, frames - 1), 0]
                weight = taps[tap]
                for index in range(count * width):
                    total[index] += weight * (before[index] + after[index])
            frame += count


def lower_to_envelope(const double[::1] slopes, double[::1] values):
    """Lower values until no two neighbours differ by more than the larger of their slopes."""
    cdef Py_ssize_t frame
    with nogil:
        for frame in range(1, values.shape[0]):
            values[frame] = min(values[frame], values[frame - 1] + max(slopes[frame], slopes[frame - 1]))
        for frame in range(values.shape[0] - 2, -1, -1):
            values[frame] = min(values[frame], values[frame + 1] + max(slopes[frame], slopes[frame + 1]))


def fit_banded(
    const double[:, ::1] values,
    const double[::1] value_weights,
    const double[:, ::1] steps,
    const double[::1] step_weights,
    const double[:, ::1] bends,
    const double[::1] stiffness,
    double[:, ::1] upper,
    double[:, ::1] curve,
):
    """Solve the normal equations of maths.filters.fit_curve, which are pentadiagonal, as A = U' D U.

    `upper` is (frames, 2) of scratch for U's two superdiagonals. The forward sweep factors and substitutes together.
    """
    cdef Py_ssize_t frame, column, last = values.shape[0] - 1
    cdef double pull_in, pull_out, bend_before, bend_here, bend_after, pivot, inverse, total
    # Column `frame` of D U, one and two rows above the diagonal; and the next column, two rows above.
    cdef double near = 0, far = 0, next_far = 0
    with nogil:
        for frame in range(last + 1):
            pull_in = step_weights[frame - 1] if frame > 0 else 0
            pull_out = step_weights[frame] if frame < last else 0
            bend_before = stiffness[frame - 1] if frame > 1 else 0
            bend_here = stiffness[frame] if 0 < frame < last else 0
            bend_after = stiffness[frame + 1] if frame < last - 1 else 0
            pivot = value_weights[frame] + pull_in + pull_out + bend_before + 4 * bend_here + bend_after
            if frame > 0:
                pivot -= near * upper[frame - 1, 0]
            if frame > 1:
                pivot -= far * upper[frame - 2, 1]
            inverse = 1 / pivot
            for column in range(values.shape[1]):
                total = value_weights[frame] * values[frame, column] - 2 * bend_here * bends[frame, column]
                if frame < last:
                    total += bend_after * bends[frame + 1, column] - pull_out * steps[frame, column]
                if frame > 0:
                    total += pull_in * steps[frame - 1, column] - near * curve[frame - 1, column]
                if frame > 1:
                    total += bend_before * bends[frame - 1, column] - far * curve[frame - 2, column]
                curve[frame, column] = total * inverse
            near = -pull_out - 2 * bend_here - 2 * bend_after - (next_far * upper[frame - 1, 0] if frame > 0 else 0)
            far, next_far = next_far, bend_after
            upper[frame, 0], upper[frame, 1] = near * inverse, next_far * inverse
        for frame in range(last - 1, -1, -1):
            for column in range(values.shape[1]):
                curve[frame, column] -= upper[frame, 0] * curve[frame + 1, column]
                if frame < last - 1:
                    curve[frame, column] -= upper[frame, 1] * curve[frame + 2, column]
