"""Forward kinematics."""

from geometry cimport Quat, Vec, add, load_quat, load_vec, mul, rotate, store_quat, store_vec


def forward_kinematics(
    const int[::1] parents,
    const int[::1] needed,
    const int[::1] wanted,
    const double[:, :, ::1] rotations,
    const double[:, :, ::1] translations,
    double[:, :, ::1] poses,
    double[:, :, ::1] positions_out,
    double[:, :, ::1] rotations_out,
):
    """Evaluate the `needed` joints, parents first, and keep the `wanted` ones, a track each.

    `poses` is (joints, block, 7) of scratch. Within a frame each joint waits for its parent, whereas the frames of a
    block are independent, so the processor can overlap them.
    """
    cdef Py_ssize_t start = 0, count, frame, slot, joint, parent
    cdef Quat rotation, above
    cdef Vec position
    with nogil:
        while start < rotations.shape[0]:
            count = min(poses.shape[1], rotations.shape[0] - start)
            for slot in range(needed.shape[0]):
                joint = needed[slot]
                parent = parents[joint]
                for frame in range(count):
                    rotation = load_quat(&rotations[start + frame, joint, 0])
                    position = load_vec(&translations[start + frame, joint, 0])
                    if parent >= 0:
                        above = load_quat(&poses[parent, frame, 0])
                        position = add(load_vec(&poses[parent, frame, 4]), rotate(above, position))
                        rotation = mul(above, rotation)
                    store_quat(&poses[joint, frame, 0], rotation)
                    store_vec(&poses[joint, frame, 4], position)
            for slot in range(wanted.shape[0]):
                for frame in range(count):
                    store_quat(&rotations_out[slot, start + frame, 0], load_quat(&poses[wanted[slot], frame, 0]))
                    store_vec(&positions_out[slot, start + frame, 0], load_vec(&poses[wanted[slot], frame, 4]))
            start += count


def turn_joint(double[:, :, ::1] rotations, Py_ssize_t joint, const double[:, ::1] turns):
    """Follow one joint's rotation, in each frame, with a turn in its own frame."""
    cdef Py_ssize_t frame
    cdef double* rotation
    with nogil:
        for frame in range(rotations.shape[0]):
            rotation = &rotations[frame, joint, 0]
            store_quat(rotation, mul(load_quat(rotation), load_quat(&turns[frame, 0])))
