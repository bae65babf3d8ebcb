"""Bending toes out of the floor."""

from libc.math cimport sqrt

from geometry cimport (
    Quat, Vec, add, clamp, cross, dot, load_quat, load_vec, mul, normalised, quat, rotate, scale, seen_from, store_quat,
    store_vec, sub
)


cdef inline Quat lifting_turn(Vec arm, Vec axis, double lift, double way) noexcept nogil:
    """A turn by t puts the arm's end at a height of a cos t + b sin t over the centre of its circle.

    Of the two turns that raise it by `lift`, a `way` of 1 picks the one at which it is still rising.
    """
    cdef double a = arm.y - dot(arm, axis) * axis.y, b = cross(axis, arm).y
    cdef double radius = sqrt(a * a + b * b)
    if radius == 0:
        return quat(0, 0, 0, 1)
    cdef double up = clamp((a + lift) / radius, -1, 1), out = way * sqrt(1 - up * up)
    cdef Vec sine = scale(axis, b * up - a * out)
    return normalised(quat(sine.x, sine.y, sine.z, radius * (1 + 1e-12) + a * up + b * out))


def bend_toes(
    const double[::1] depths,
    const double[:, ::1] ankle_rotations,
    const double[::1] side,
    const double[:, ::1] balls,
    double[:, ::1] tips,
    double[:, ::1] toe_rotations,
    double[:, ::1] bends,
):
    """Lift each tip by its depth, if positive, with a turn about the foot's `side` axis.

    `bends` gets those turns in the toe's own frame. Toes that point backwards leave the floor backwards, and keep to
    one way for as long as they are in it.
    """
    cdef Py_ssize_t start = 0, stop, frame
    cdef double forwards
    cdef Vec axis, toes
    cdef Quat turn, before
    with nogil:
        while start < depths.shape[0]:
            stop, forwards = start, 0
            while stop < depths.shape[0] and depths[stop] > 0:
                axis = rotate(load_quat(&ankle_rotations[stop, 0]), load_vec(&side[0]))
                forwards += cross(axis, sub(load_vec(&tips[stop, 0]), load_vec(&balls[stop, 0]))).y
                stop += 1
            for frame in range(start, stop):
                axis = rotate(load_quat(&ankle_rotations[frame, 0]), load_vec(&side[0]))
                toes = sub(load_vec(&tips[frame, 0]), load_vec(&balls[frame, 0]))
                turn = lifting_turn(toes, axis, depths[frame], 1 if forwards >= 0 else -1)
                before = load_quat(&toe_rotations[frame, 0])
                store_quat(&bends[frame, 0], seen_from(before, turn))
                store_quat(&toe_rotations[frame, 0], mul(turn, before))
                store_vec(&tips[frame, 0], add(load_vec(&balls[frame, 0]), rotate(turn, toes)))
            if stop < depths.shape[0]:
                store_quat(&bends[stop, 0], quat(0, 0, 0, 1))
            start = stop + 1
