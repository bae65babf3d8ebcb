"""What the pivot method has to cancel in each step from one frame to the next."""

from geometry cimport (
    Vec, add, conjugate, dot, load_quat, load_vec, mul, rotate, scale, store_vec, sub, to_rotvec, vec
)


def foot_spins(const double[:, ::1] rotations, double[:, ::1] spins):
    """The world turn in each step, as axis times angle."""
    cdef Py_ssize_t step
    with nogil:
        for step in range(spins.shape[0]):
            store_vec(
                &spins[step, 0],
                to_rotvec(mul(load_quat(&rotations[step + 1, 0]), conjugate(load_quat(&rotations[step, 0])))),
            )


def sort_spins(
    const double[:, ::1] spins,
    const double[:, ::1] blurred,
    const double[:, :, ::1] points,
    const unsigned char[::1] down,
    const unsigned char[::1] whole,
    double roll_left,
    double[:, ::1] held,
    double[:, ::1] tremble,
):
    """Where the foot is held `whole`, its spin but for a share of the roll about heel-to-ball goes into `held`.

    Where it is only `down`, what a blur removes from its spin goes into `tremble`.
    """
    cdef Py_ssize_t step
    cdef Vec spin, along
    with nogil:
        for step in range(spins.shape[0]):
            spin = load_vec(&spins[step, 0])
            along = sub(load_vec(&points[1, step + 1, 0]), load_vec(&points[0, step + 1, 0]))
            along = scale(along, roll_left * dot(spin, along) / (dot(along, along) + 1e-300))
            store_vec(&held[step, 0], scale(sub(spin, along), whole[step]))
            store_vec(&tremble[step, 0], scale(sub(spin, load_vec(&blurred[step, 0])), down[step] and not whole[step]))


def turn_about_ball(const double[:, :, ::1] points, const double[:, ::1] turns, double[:, :, ::1] out):
    cdef Py_ssize_t frame, point
    cdef Vec ball, arm
    with nogil:
        for frame in range(turns.shape[0]):
            ball = load_vec(&points[1, frame, 0])
            for point in range(3):
                arm = sub(load_vec(&points[point, frame, 0]), ball)
                store_vec(&out[point, frame, 0], add(ball, rotate(load_quat(&turns[frame, 0]), arm)))


def split_slips(
    const double[:, ::1] slips,
    const double[:, ::1] blurred,
    const double[::1] coverage,
    const unsigned char[::1] held,
    double[:, ::1] trend,
    double[:, ::1] offsets,
):
    """The trend is the blur of the held steps alone. `offsets` sums up what cancels all the rest of the slips."""
    cdef Py_ssize_t step
    cdef Vec smooth, total = vec(0, 0, 0)
    with nogil:
        store_vec(&offsets[0, 0], total)
        for step in range(slips.shape[0]):
            smooth = scale(load_vec(&blurred[step, 0]), 1 / coverage[step] if held[step] else 0)
            total = add(total, sub(smooth, load_vec(&slips[step, 0])))
            store_vec(&trend[step, 0], smooth)
            store_vec(&offsets[step + 1, 0], total)
