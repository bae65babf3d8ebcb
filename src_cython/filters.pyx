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

    A single weight stands for all frames, and `steps` and `bends` without rows for zeros. `curve` has two rows of
    zeros beyond each end, and `upper` is (frames, 2) of scratch for U's superdiagonals.
    """
    cdef Py_ssize_t frame, column, width = values.shape[1], last = values.shape[0] - 1
    cdef Py_ssize_t weight_step = value_weights.shape[0] > 1, pull_step = step_weights.shape[0] > 1
    cdef Py_ssize_t bend_step = stiffness.shape[0] > 1
    cdef double weight, pull_in, pull_out = 0, bend_before, bend_here = 0, bend_after = 0, inverse = 0, total
    # Column `frame` of D U, one and two rows above the diagonal, and U's own entries there and in the next column.
    cdef double near = 0, far = 0, far_upper = 0, next_far = 0, next_far_upper = 0, near_upper
    cdef double* row
    with nogil:
        for frame in range(last + 1):
            weight = value_weights[frame * weight_step]
            pull_in, bend_before, bend_here = pull_out, bend_here, bend_after
            pull_out = step_weights[frame * pull_step] if frame < last else 0
            bend_after = stiffness[(frame + 1) * bend_step] if frame < last - 1 else 0
            total = weight + pull_in + pull_out + bend_before + 4 * bend_here + bend_after - far * far_upper
            near_upper = near * inverse
            inverse = 1 / (total - near * near * inverse)
            row = &curve[frame + 2, 0]
            for column in range(width):
                total = weight * values[frame, column]
                if steps.shape[0]:
                    total += pull_in * steps[max(frame - 1, 0), column] - pull_out * steps[min(frame, last - 1), column]
                if bends.shape[0]:
                    total += bend_before * bends[max(frame - 1, 0), column] - 2 * bend_here * bends[frame, column]
                    total += bend_after * bends[min(frame + 1, last), column]
                row[column] = (total - far * row[column - 2 * width] - near * row[column - width]) * inverse
            near = -pull_out - 2 * bend_here - 2 * bend_after - next_far * near_upper
            far, far_upper, next_far, next_far_upper = next_far, next_far_upper, bend_after, bend_after * inverse
            upper[frame, 0], upper[frame, 1] = near * inverse, next_far_upper
        for frame in range(last - 1, -1, -1):
            row = &curve[frame + 2, 0]
            for column in range(width):
                total = row[column] - upper[frame, 1] * row[column + 2 * width]
                row[column] = total - upper[frame, 0] * row[column + width]
