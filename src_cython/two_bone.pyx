"""Two-bone IK. A leg is (joints, frames, ...) from hip to ankle in the world; its hinge is in the knee's frame."""

from libc.math cimport atan2, sqrt

from geometry cimport (
    Quat, Vec, about, add, conjugate, cross, dot, load_quat, load_vec, mul, rotate, seen_from, shortest_arc,
    store_quat, store_vec, sub
)


def knee_terms(
    const double[:, :, ::1] positions, const double[:, ::1] knee_rotations, const double[::1] hinge, double[:, ::1] out
):
    """Rows of `out`: the knee's angle, and the terms of (hip to ankle)^2 = base + swing cos angle.

    Only the bones' parts across the hinge turn against each other; their parts along it go into `base`.
    """
    cdef Py_ssize_t frame, ankle = positions.shape[0] - 1
    cdef Vec axis, thigh, shin
    cdef double along, cosine, sine
    with nogil:
        for frame in range(out.shape[1]):
            axis = rotate(load_quat(&knee_rotations[frame, 0]), load_vec(&hinge[0]))
            thigh = sub(load_vec(&positions[1, frame, 0]), load_vec(&positions[0, frame, 0]))
            shin = sub(load_vec(&positions[ankle, frame, 0]), load_vec(&positions[1, frame, 0]))
            along = dot(thigh, axis) * dot(shin, axis)
            cosine, sine = dot(thigh, shin) - along, dot(cross(thigh, shin), axis)
            out[1, frame] = dot(thigh, thigh) + dot(shin, shin) + 2 * along
            out[0, frame], out[2, frame] = atan2(sine, cosine), 2 * sqrt(sine * sine + cosine * cosine)


def pose_two_bones(
    const double[:, :, ::1] positions,
    const double[:, :, ::1] rotations,
    const double[::1] hinge,
    const double[::1] bends,
    const double[:, ::1] aims,
    const double[:, ::1] foot_turns,
    double[:, :, ::1] turns,
):
    """Each joint's turn in its own frame. The foot's undoes the other two, and adds the world turn asked for.

    Short passes let the processor overlap frames. Between them, `turns` holds the hip's and knee's world turns.
    """
    cdef Py_ssize_t frame, ankle = positions.shape[0] - 1
    cdef Vec thigh, shin, axis = load_vec(&hinge[0])
    cdef Quat bend, swing, foot
    with nogil:
        for frame in range(bends.shape[0]):
            bend = about(axis, bends[frame])
            store_quat(&turns[1, frame, 0], bend)
            store_quat(&turns[2, frame, 0], seen_from(conjugate(load_quat(&rotations[1, frame, 0])), bend))
        for frame in range(bends.shape[0]):
            thigh = sub(load_vec(&positions[1, frame, 0]), load_vec(&positions[0, frame, 0]))
            shin = sub(load_vec(&positions[ankle, frame, 0]), load_vec(&positions[1, frame, 0]))
            store_vec(&turns[0, frame, 0], add(thigh, rotate(load_quat(&turns[2, frame, 0]), shin)))
        for frame in range(bends.shape[0]):
            store_quat(&turns[0, frame, 0], shortest_arc(load_vec(&turns[0, frame, 0]), load_vec(&aims[frame, 0])))
        for frame in range(bends.shape[0]):
            swing, bend = load_quat(&turns[0, frame, 0]), load_quat(&turns[2, frame, 0])
            foot = mul(conjugate(mul(swing, bend)), load_quat(&foot_turns[frame, 0]))
            store_quat(&turns[0, frame, 0], seen_from(load_quat(&rotations[0, frame, 0]), swing))
            store_quat(&turns[2, frame, 0], seen_from(load_quat(&rotations[ankle, frame, 0]), foot))
