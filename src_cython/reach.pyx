"""Rolling a foot about its ball. A `foot` is (3, frames, 3), with the rows named below."""

from libc.math cimport sqrt

from geometry cimport (
    Quat, Vec, about, add, clamp, conjugate, cross, dot, load_quat, load_vec, mul, norm, quat, rotate, seen_from,
    store_quat, store_vec, sub
)


cdef enum:
    BALLS = 0  # from the hip to the ball
    ARMS = 1  # on from there to the ankle
    AXES = 2  # to the foot's left


def aim_foot(
    const double[:, ::1] hips,
    const double[:, ::1] ankles,
    const double[:, ::1] balls,
    const double[:, ::1] rotations,
    const double[::1] left,
    const double[:, ::1] offsets,
    const double[:, ::1] turns,
    double[:, :, ::1] foot,
):
    """From a foot's world track and its target."""
    cdef Py_ssize_t frame
    cdef Vec ball
    cdef Quat turn
    with nogil:
        for frame in range(hips.shape[0]):
            ball, turn = load_vec(&balls[frame, 0]), load_quat(&turns[frame, 0])
            store_vec(&foot[BALLS, frame, 0], sub(add(ball, load_vec(&offsets[frame, 0])), load_vec(&hips[frame, 0])))
            store_vec(&foot[ARMS, frame, 0], rotate(turn, sub(load_vec(&ankles[frame, 0]), ball)))
            store_vec(&foot[AXES, frame, 0], rotate(mul(turn, load_quat(&rotations[frame, 0])), load_vec(&left[0])))


cdef inline double roll_to_reach(Vec ball, Vec arm, Vec axis, double wanted, double damping) noexcept nogil:
    """One damped Newton step towards the roll that puts the ankle at a distance from the hip.

    The lever is how much the distance changes per radian. Where it is short, rolling is no use, and is not tried.
    """
    cdef Vec ankle = add(ball, arm)
    cdef double distance = norm(ankle) + 1e-300
    cdef double lever = dot(ankle, cross(axis, arm)) / distance
    return (wanted - distance) * lever / (lever * lever + damping * damping)


def heel_lifts(
    const double[:, :, ::1] foot,
    const double[::1] longest,
    const unsigned char[::1] ball_down,
    double damping,
    double most,
    double[::1] lifts,
):
    """The roll that would bring the ankle within reach, where the ball is down."""
    cdef Py_ssize_t frame
    cdef Vec ball, arm
    with nogil:
        for frame in range(lifts.shape[0]):
            ball, arm, lifts[frame] = load_vec(&foot[BALLS, frame, 0]), load_vec(&foot[ARMS, frame, 0]), 0
            if ball_down[frame] and dot(add(ball, arm), add(ball, arm)) > longest[frame] * longest[frame]:
                lifts[frame] = clamp(
                    roll_to_reach(ball, arm, load_vec(&foot[AXES, frame, 0]), longest[frame], damping), 0, most
                )


def roll_arms(double[:, :, ::1] foot, const double[::1] rolls):
    cdef Py_ssize_t frame
    cdef double* arm
    with nogil:
        for frame in range(rolls.shape[0]):
            if rolls[frame] != 0:
                arm = &foot[ARMS, frame, 0]
                store_vec(arm, rotate(about(load_vec(&foot[AXES, frame, 0]), rolls[frame]), load_vec(arm)))


def deepen_drops(
    const double[:, :, ::1] foot, const double[::1] longest, const unsigned char[::1] planted, double[::1] drops
):
    """Make each of `drops` at least how far the hip must sink for a planted ankle to be in reach.

    Under a leg that leans far out, lowering the pelvis gains little, so it is not pursued.
    """
    cdef Py_ssize_t frame
    cdef Vec ankle
    cdef double room, steep
    with nogil:
        for frame in range(drops.shape[0]):
            if planted[frame]:
                ankle = add(load_vec(&foot[BALLS, frame, 0]), load_vec(&foot[ARMS, frame, 0]))
                room = longest[frame] * longest[frame] - ankle.x * ankle.x - ankle.z * ankle.z
                steep = min(longest[frame] / 2, -ankle.y)
                drops[frame] = max(drops[frame], -ankle.y - sqrt(max(room, steep * steep)))


def rolls_to_reach(
    const double[:, :, ::1] foot,
    const double[::1] distances,
    const double[::1] wanted,
    double damping,
    double[::1] rolls,
):
    """The roll that would put the ankle at a distance from the hip, in the frames where one is `wanted` at all."""
    cdef Py_ssize_t frame
    with nogil:
        for frame in range(rolls.shape[0]):
            rolls[frame] = 0 if wanted[frame] == 0 else roll_to_reach(
                load_vec(&foot[BALLS, frame, 0]),
                load_vec(&foot[ARMS, frame, 0]),
                load_vec(&foot[AXES, frame, 0]),
                distances[frame],
                damping,
            )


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
    cdef Quat turn, roll, undoing
    with nogil:
        for frame in range(rolls.shape[0]):
            turn, undoing = load_quat(&turns[frame, 0]), quat(0, 0, 0, 1)
            if rolls[frame] != 0:
                roll = about(load_vec(&axes[frame, 0]), rolls[frame])
                undoing = seen_from(mul(turn, load_quat(&toe_rotations[frame, 0])), conjugate(roll))
                turn = mul(roll, turn)
            store_quat(&feet[frame, 0], turn)
            store_quat(&toes[frame, 0], undoing)
