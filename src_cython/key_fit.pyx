"""Few cubic keys in place of one on every frame. Samples lie on the frames and at the thirds between them."""

from libc.math cimport sqrt
from libc.stdint cimport uint8_t

from geometry cimport Quat, Vec, add, conjugate, dot, load_quat, load_vec, mul, rotate, scale, sub

cdef enum:
    SAMPLES_PER_FRAME = 3

cdef double PINNED = 1e12  # the weight of a value that has to be met
cdef double SLOPE_WEIGHT = 1e-3  # decides the slopes that the samples leave open


cdef inline void hermite_basis(double along, double frames, double* basis) noexcept nogil:
    """What a span's first value, first slope, last value and last slope each count for."""
    cdef double rest = 1 - along
    basis[2] = along * along * (3 - 2 * along)
    basis[0] = 1 - basis[2]
    basis[1], basis[3] = frames * along * rest * rest, -frames * along * along * rest


def fit_keys(
    const double[:, ::1] samples,
    const double[::1] weights,
    const int[::1] frames,
    const uint8_t[::1] pinned,
    const uint8_t[::1] straight,
    double[:, ::1] band,
    double[:, ::1] solved,
):
    """Least squares for each key's value and slope, which alternate in the rows of `solved`.

    Straight spans are left out. `band` is the (2 keys, 4) upper half of the normal equations. Both start as zeros.
    """
    cdef Py_ssize_t keys = frames.shape[0], width = samples.shape[1], last = samples.shape[0] - 1
    cdef Py_ssize_t key, sample, row, other, column, first, before, after, steps
    cdef double basis[4]
    cdef double weight
    with nogil:
        for key in range(keys):
            first = SAMPLES_PER_FRAME * frames[key]
            before, after = max(first - 1, 0), min(first + 1, last)
            weight = PINNED if pinned[key] else weights[first]
            band[2 * key, 0] += weight
            band[2 * key + 1, 0] += SLOPE_WEIGHT * weights[first]
            for column in range(width):
                solved[2 * key, column] += weight * samples[first, column]
                solved[2 * key + 1, column] += (
                    SLOPE_WEIGHT * weights[first] * (samples[after, column] - samples[before, column])
                    * SAMPLES_PER_FRAME / (after - before)
                )
            steps = 0 if key == keys - 1 or straight[key] else SAMPLES_PER_FRAME * frames[key + 1] - first
            for sample in range(first + 1, first + steps):
                hermite_basis(<double>(sample - first) / steps, frames[key + 1] - frames[key], basis)
                for row in range(4):
                    weight = weights[sample] * basis[row]
                    for other in range(row, 4):
                        band[2 * key + row, other - row] += weight * basis[other]
                    for column in range(width):
                        solved[2 * key + row, column] += weight * samples[sample, column]
        solve_symmetric_band(&band[0, 0], &solved[0, 0], 2 * keys, width)


cdef void solve_symmetric_band(double* band, double* solved, Py_ssize_t rows, Py_ssize_t width) noexcept nogil:
    """Gaussian elimination in place, on three diagonals above the main one."""
    cdef Py_ssize_t row, below, other, column
    cdef double factor
    for row in range(rows):
        for below in range(1, min(4, rows - row)):
            factor = band[4 * row + below] / band[4 * row]
            for other in range(below, 4):
                band[4 * (row + below) + other - below] -= factor * band[4 * row + other]
            for column in range(width):
                solved[width * (row + below) + column] -= factor * solved[width * row + column]
    for row in range(rows - 1, -1, -1):
        for column in range(width):
            for below in range(1, min(4, rows - row)):
                solved[width * row + column] -= band[4 * row + below] * solved[width * (row + below) + column]
            solved[width * row + column] /= band[4 * row]


def sample_keys(
    const int[::1] frames,
    const double[:, ::1] values,
    const double[:, ::1] arriving,
    const double[:, ::1] leaving,
    double[:, ::1] samples,
):
    cdef Py_ssize_t key, step, steps, column, last = frames.shape[0] - 1
    cdef double basis[4]
    with nogil:
        for key in range(last):
            steps = SAMPLES_PER_FRAME * (frames[key + 1] - frames[key])
            for step in range(steps):
                hermite_basis(<double>step / steps, frames[key + 1] - frames[key], basis)
                for column in range(values.shape[1]):
                    samples[SAMPLES_PER_FRAME * frames[key] + step, column] = (
                        basis[0] * values[key, column] + basis[1] * leaving[key, column]
                        + basis[2] * values[key + 1, column] + basis[3] * arriving[key + 1, column]
                    )
        for column in range(values.shape[1]):
            samples[SAMPLES_PER_FRAME * frames[last], column] = values[last, column]


def mark_extremes(const double[::1] curve, double least_swing, uint8_t[::1] marks):
    """The peaks and troughs that the curve reaches, and then leaves, by at least this much."""
    cdef Py_ssize_t frame, highest = 0, lowest = 0
    cdef int heading = 0
    with nogil:
        for frame in range(curve.shape[0]):
            if curve[frame] > curve[highest]:
                highest = frame
            if curve[frame] < curve[lowest]:
                lowest = frame
            if heading >= 0 and curve[highest] - curve[frame] > least_swing:
                marks[highest] = heading > 0
                heading, lowest = -1, frame
            elif heading <= 0 and curve[frame] - curve[lowest] > least_swing:
                marks[lowest] = heading < 0
                heading, highest = 1, frame


def world_misses(
    const double[:, ::1] true_positions,
    const double[:, ::1] true_rotations,
    const double[:, ::1] positions,
    const double[:, ::1] rotations,
    const double[:, :, ::1] points,
    const uint8_t[:, ::1] planted,
    const int[::1] carried,
    const double[::1] shares,
    double angle_limit,
    double free_limit,
    double planted_limit,
    double slide_limit,
    double[:, :, ::1] shifts,
    double[::1] misses,
):
    """Per sample, how far a joint that is off its true pose puts the points that it carries; 1 is the limit.

    `points` are (all points, samples, 3) and `planted` is (all points, frames). Each carried point may use its share
    of each limit. `slide_limit` is on how far a planted point's error moves in a frame. `shifts` is (samples, 4, 3) of
    scratch, for the error as an affine map.
    """
    cdef Py_ssize_t samples = misses.shape[0], sample, frame, index, point
    cdef Quat turn
    cdef Vec before, early, late, after, step
    cdef double free, held, sliding, between
    cdef const double* track
    cdef const uint8_t* down
    with nogil:
        for sample in range(samples):
            turn = mul(load_quat(&rotations[sample, 0]), conjugate(load_quat(&true_rotations[sample, 0])))
            store_shift(&shifts[sample, 0, 0], turn, &true_positions[sample, 0], &positions[sample, 0])
            misses[sample] = 4 * (turn.x * turn.x + turn.y * turn.y + turn.z * turn.z) / (angle_limit * angle_limit)
        for index in range(carried.shape[0]):
            point = carried[index]
            track, down = &points[point, 0, 0], &planted[point, 0]
            free = 1 / (shares[index] * free_limit) ** 2
            held = 1 / (shares[index] * planted_limit) ** 2
            sliding = 1 / (shares[index] * slide_limit) ** 2
            after = shifted(&shifts[0, 0, 0], track)
            for frame in range(1, planted.shape[1]):
                sample, before = SAMPLES_PER_FRAME * frame, after
                early = shifted(&shifts[sample - 2, 0, 0], track + 3 * (sample - 2))
                late = shifted(&shifts[sample - 1, 0, 0], track + 3 * (sample - 1))
                after = shifted(&shifts[sample, 0, 0], track + 3 * sample)
                between = free * worst_between(before, early, late, after)
                if down[frame] and down[frame - 1]:
                    step = sub(after, before)
                    between = larger(between, sliding * dot(step, step))
                misses[sample - 2] = larger(misses[sample - 2], between)
                misses[sample - 1] = larger(misses[sample - 1], between)
                misses[sample] = larger(misses[sample], (held if down[frame] else free) * dot(after, after))
        for sample in range(samples):
            misses[sample] = sqrt(misses[sample])


cdef inline double larger(double a, double b) noexcept nogil:
    return a if a > b else b


cdef inline void store_shift(double* shift, Quat turn, const double* old, const double* new) noexcept nogil:
    """How far a unit step along each axis is moved, and then the origin."""
    cdef Vec axis, moved
    cdef int row
    for row in range(3):
        axis.x, axis.y, axis.z = row == 0, row == 1, row == 2
        moved = sub(rotate(turn, axis), axis)
        shift[3 * row], shift[3 * row + 1], shift[3 * row + 2] = moved.x, moved.y, moved.z
    moved = sub(load_vec(new), rotate(turn, load_vec(old)))
    shift[9], shift[10], shift[11] = moved.x, moved.y, moved.z


cdef inline Vec shifted(const double* shift, const double* point) noexcept nogil:
    return add(
        add(scale(load_vec(shift), point[0]), scale(load_vec(shift + 3), point[1])),
        add(scale(load_vec(shift + 6), point[2]), load_vec(shift + 9)),
    )


cdef inline double worst_between(Vec before, Vec early, Vec late, Vec after) noexcept nogil:
    """The largest squared error at each sixth of a frame, by the cubic through those at the thirds."""
    cdef Vec first = scale(add(scale(add(sub(before, late), scale(early, 3)), 5), after), 1.0 / 16)
    cdef Vec last = scale(add(scale(add(sub(after, early), scale(late, 3)), 5), before), 1.0 / 16)
    cdef Vec middle = scale(sub(scale(add(early, late), 9), add(before, after)), 1.0 / 16)
    cdef double sampled = larger(dot(early, early), dot(late, late))
    return larger(larger(sampled, dot(middle, middle)), larger(dot(first, first), dot(last, last)))
