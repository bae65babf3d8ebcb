"""One Gauss-Newton step of posing.nudges, over a whole take. Its normal equations are block tridiagonal."""

from geometry cimport Vec, dot, load_vec


def gather_demands(
    const double[:, :, ::1] screws,
    const int[::1] freedoms,
    const double[:, ::1] moved_by,
    const int[::1] frames,
    const int[:, ::1] joints,
    const double[:, ::1] wrenches,
    const double[::1] misses,
    const double[::1] weights,
    double[::1] slopes,
    int[::1] used,
    double[:, :, ::1] blocks,
    double[:, ::1] pulls,
):
    """Add each demand to its frame's lower triangle and right-hand side. `slopes` and `used` are scratch.

    A screw is what one joint does per unit of a freedom: a spin, then the velocity at the origin. Those of one
    freedom are adjacent. A wrench is a moment about the origin, then a force. The last row of `moved_by` is the world.
    """
    cdef Py_ssize_t row, screw, frame, one, other, count, first, second
    cdef double share, slope
    cdef Vec moment, force
    with nogil:
        for row in range(frames.shape[0]):
            frame, first, second, count = frames[row], joints[row, 0], joints[row, 1], 0
            moment, force = load_vec(&wrenches[row, 0]), load_vec(&wrenches[row, 3])
            for screw in range(freedoms.shape[0]):
                share = moved_by[first, screw] - moved_by[second, screw]
                if share:
                    slope = dot(load_vec(&screws[frame, screw, 0]), moment)
                    slope += dot(load_vec(&screws[frame, screw, 3]), force)
                    if not count or used[count - 1] != freedoms[screw]:
                        used[count], slopes[count] = freedoms[screw], 0
                        count += 1
                    slopes[count - 1] += share * slope
            for one in range(count):
                slope = weights[row] * slopes[one]
                pulls[frame, used[one]] += slope * misses[row]
                for other in range(one + 1):
                    blocks[frame, used[one], used[other]] += slope * slopes[other]


def solve_chained_blocks(double[:, :, ::1] blocks, const double[::1] ties, double[:, ::1] values, double[::1] scratch):
    """Solve in place. `blocks` are the diagonal's lower triangles, and -diag(ties) joins each frame to the next."""
    cdef Py_ssize_t frame, row, column, size = ties.shape[0]
    with nogil:
        for frame in range(blocks.shape[0]):
            if frame:
                for row in range(size):
                    values[frame, row] += ties[row] * values[frame - 1, row]
                    for column in range(row + 1):
                        blocks[frame, row, column] -= ties[row] * ties[column] * blocks[frame - 1, row, column]
            invert_symmetric(&blocks[frame, 0, 0], size, &scratch[0])
            for row in range(size):
                scratch[row], values[frame, row] = values[frame, row], 0
            add_symmetric_product(&blocks[frame, 0, 0], size, &scratch[0], &values[frame, 0])
        for frame in range(blocks.shape[0] - 2, -1, -1):
            for row in range(size):
                scratch[row] = ties[row] * values[frame + 1, row]
            add_symmetric_product(&blocks[frame, 0, 0], size, &scratch[0], &values[frame, 0])


cdef inline void invert_symmetric(double* lower, Py_ssize_t size, double* line) noexcept nogil:
    """In place, by sweeping each pivot in turn, which leaves the negated inverse of a positive definite matrix."""
    cdef Py_ssize_t pivot, row, column
    cdef double inverse, factor
    for pivot in range(size):
        for row in range(size):
            line[row] = lower[max(row, pivot) * size + min(row, pivot)]
        inverse = 1 / line[pivot]
        for row in range(size):
            factor = line[row] * inverse
            if factor:
                for column in range(row + 1):
                    lower[row * size + column] -= factor * line[column]
        for row in range(size):
            lower[max(row, pivot) * size + min(row, pivot)] = line[row] * inverse
        lower[pivot * size + pivot] = -inverse
    for row in range(size):
        for column in range(row + 1):
            lower[row * size + column] *= -1


cdef inline void add_symmetric_product(
    const double* lower, Py_ssize_t size, const double* vector, double* out
) noexcept nogil:
    cdef Py_ssize_t row, column
    for row in range(size):
        out[row] += lower[row * size + row] * vector[row]
        for column in range(row):
            out[row] += lower[row * size + column] * vector[column]
            out[column] += lower[row * size + column] * vector[row]
