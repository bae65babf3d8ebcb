"""The normal equations of maths.filters.fit_curve, which are pentadiagonal, solved as A = U' D U."""


cdef struct Weights:
    const double* first
    Py_ssize_t step  # 0 where one weight stands for all frames


cdef struct Fit:
    Py_ssize_t last  # frame
    const double* values
    const double* steps  # or NULL, for zeros
    const double* bends  # likewise
    Weights value_weights, step_weights, stiffness


cdef inline const double* rows_of(const double[:, ::1] values) noexcept nogil:
    return &values[0, 0] if values.shape[0] else NULL


cdef inline Weights weights_of(const double[::1] weights) noexcept nogil:
    cdef Weights found
    found.first = &weights[0] if weights.shape[0] else NULL
    found.step = weights.shape[0] > 1
    return found


cdef inline double weight_at(Weights weights, Py_ssize_t frame) noexcept nogil:
    return weights.first[frame * weights.step]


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
    """`curve` has two rows of zeros beyond each end, and `upper` is (frames, 2) of scratch for U's superdiagonals."""
    cdef Fit fit
    fit.last, fit.values, fit.steps, fit.bends = values.shape[0] - 1, &values[0, 0], rows_of(steps), rows_of(bends)
    fit.value_weights, fit.step_weights = weights_of(value_weights), weights_of(step_weights)
    fit.stiffness = weights_of(stiffness)
    with nogil:  # given the usual widths as constants, the compiler unrolls the loops over columns
        if values.shape[1] == 1:
            solve_banded(fit, 1, &upper[0, 0], &curve[2, 0])
        elif values.shape[1] == 3:
            solve_banded(fit, 3, &upper[0, 0], &curve[2, 0])
        else:
            solve_banded(fit, values.shape[1], &upper[0, 0], &curve[2, 0])


cdef inline void solve_banded(Fit fit, Py_ssize_t width, double* upper, double* curve) noexcept nogil:
    """The forward sweep factors and substitutes together."""
    cdef Py_ssize_t frame, column, at, before, after, last = fit.last
    cdef double weight, pull_in, pull_out = 0, bend_before, bend_here = 0, bend_after = 0, inverse = 0, total
    # Column `frame` of D U, one and two rows above the diagonal, and U's own entries there and in the next column.
    cdef double near = 0, far = 0, next_far = 0, near_upper, far_upper = 0, next_far_upper = 0
    for frame in range(last + 1):
        weight = weight_at(fit.value_weights, frame)
        pull_in, bend_before, bend_here = pull_out, bend_here, bend_after
        pull_out = weight_at(fit.step_weights, frame) if frame < last else 0
        bend_after = weight_at(fit.stiffness, frame + 1) if frame < last - 1 else 0
        total = weight + pull_in + pull_out + bend_before + 4 * bend_here + bend_after - far * far_upper
        near_upper = near * inverse
        inverse = 1 / (total - near * near * inverse)
        before, after = width * (frame > 0), width * (frame < last)  # past an end the weight is 0, so any row will do
        for column in range(width):
            at = frame * width + column
            total = weight * fit.values[at]
            if fit.steps:
                total += pull_in * fit.steps[at - before] - pull_out * fit.steps[at - width + after]
            if fit.bends:
                total += bend_before * fit.bends[at - before] - 2 * bend_here * fit.bends[at]
                total += bend_after * fit.bends[at + after]
            curve[at] = (total - far * curve[at - 2 * width] - near * curve[at - width]) * inverse
        near = -pull_out - 2 * bend_here - 2 * bend_after - next_far * near_upper
        far, far_upper, next_far, next_far_upper = next_far, next_far_upper, bend_after, bend_after * inverse
        upper[2 * frame], upper[2 * frame + 1] = near * inverse, next_far_upper
    for frame in range(last - 1, -1, -1):
        near, far = upper[2 * frame], upper[2 * frame + 1]
        for column in range(width):
            at = frame * width + column
            curve[at] = curve[at] - far * curve[at + 2 * width] - near * curve[at + width]
