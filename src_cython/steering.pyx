"""A body that follows a path by the force of its planted feet: Girard and Maciejewski's eqs 14 and 15."""

from geometry cimport Vec, add, load_vec, norm, scale, store_vec, sub, vec


def steer(
    const double[:, ::1] path_bends,
    const double[::1] loads,
    const double[::1] limits,
    double gain,
    double[:, ::1] strays,
):
    """How far the body is from its place on the path. Time is in frames, so accelerations are second differences."""
    cdef Py_ssize_t frame
    cdef Vec bend, push, stray = vec(0, 0, 0), drift = vec(0, 0, 0)
    with nogil:
        for frame in range(strays.shape[0]):
            store_vec(&strays[frame, 0], stray)
            bend = load_vec(&path_bends[frame, 0])
            # Eq 14: feedback on the error in velocity, and critically damped, on the error in position.
            push = scale(sub(bend, scale(add(scale(drift, 2), scale(stray, gain)), gain)), loads[frame])
            if norm(push) > limits[frame]:  # eq 15
                push = scale(push, limits[frame] / norm(push))
            drift = add(drift, sub(push, bend))
            stray = add(stray, drift)
