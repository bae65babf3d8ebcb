"""Rolling a foot about its ball. `balls` run from the hip to the ball, and `arms` on from there to the ankle."""

from geometry cimport (
    Quat, Vec, about, add, conjugate, cross, dot, load_quat, load_vec, mul, norm, rotate, seen_from, store_quat,
    store_vec, sub
)


def aim_foot(
    const double[:, ::1] hips,
    const double[:, ::1] ankles,
    const double[:, ::1] balls,
    const double[:, ::1] rotations,
    const double[::1] left,
    const double[:, ::1] offsets,
    const double[:, ::1] turns,
    double[:, :, ::1] out,
):
    """From a foot's world track and its target: its balls, its arms, and the axes that point to its left."""
    cdef Py_ssize_t frame
    cdef Vec ball
    cdef Quat turn
    with nogil:
        for frame in range(hips.shape[0]):
            ball, turn = load_vec(&balls[frame, 0]), load_quat(&turns[frame, 0])
            store_vec(&out[0, frame, 0], sub(add(ball, load_vec(&offsets[frame, 0])), load_vec(&hips[frame, 0])))
            store_vec(&out[1, frame, 0], rotate(turn, sub(load_vec(&ankles[frame, 0]), ball)))
            store_vec(&out[2, frame, 0], rotate(mul(turn, load_quat(&rotations[frame, 0])), load_vec(&left[0])))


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


def roll_turns(
    const double[:, ::1] turns,
    const double[:, ::1] toe_rotations,
    const double[:, ::1] axes,
    const double[::1] rolls,
    double[:, ::1] feet,
    double[:, ::1] toes,
):
    """The foot's world turn with its roll added, and the toe's own turn that undoes the roll to keep the toes down."""
    cdef Py_ssize_t frame
    cdef Quat turn, roll
    with nogil:
        for frame in range(rolls.shape[0]):
            turn, roll = load_quat(&turns[frame, 0]), about(load_vec(&axes[frame, 0]), rolls[frame])
            store_quat(&feet[frame, 0], mul(roll, turn))
            store_quat(&toes[frame, 0], seen_from(mul(turn, load_quat(&toe_rotations[frame, 0])), conjugate(roll)))
