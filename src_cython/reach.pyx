"""Rolling a foot about its ball. `balls` run from the hip to the ball, and `arms` on from there to the ankle."""

from geometry cimport Vec, about, add, cross, dot, load_vec, norm, rotate, store_vec


def rolls_to_reach(
    const double[:, ::1] balls,
    const double[:, ::1] arms,
    const double[:, ::1] axes,
    const double[::1] distances,
    double damping,
    double[::1] rolls,
):
    """One damped Newton step towards the roll that puts the ankle at a distance from the hip.

    The lever is how much the distance changes per radian. Where it is short, rolling is no use, and is not tried.
    """
    cdef Py_ssize_t frame
    cdef Vec arm, ankle
    cdef double distance, lever
    with nogil:
        for frame in range(rolls.shape[0]):
            arm = load_vec(&arms[frame, 0])
            ankle = add(load_vec(&balls[frame, 0]), arm)
            distance = norm(ankle) + 1e-300
            lever = dot(ankle, cross(load_vec(&axes[frame, 0]), arm)) / distance
            rolls[frame] = (distances[frame] - distance) * lever / (lever * lever + damping * damping)


def roll_arms(const double[:, ::1] arms, const double[:, ::1] axes, const double[::1] rolls, double[:, ::1] out):
    cdef Py_ssize_t frame
    cdef Vec arm
    with nogil:
        for frame in range(rolls.shape[0]):
            arm = load_vec(&arms[frame, 0])
            if rolls[frame] != 0:
                arm = rotate(about(load_vec(&axes[frame, 0]), rolls[frame]), arm)
            store_vec(&out[frame, 0], arm)
