"""Forward kinematics."""

from geometry cimport Quat, Vec, add, load_quat, load_vec, mul, rotate, store_quat, store_vec


def forward_kinematics(
    const int[::1] parents,
    const int[::1] needed,
    const int[::1] wanted,
    const double[:, :, ::1] rotations,
    const double[:, :, ::1] translations,
    double[:, ::1] pose,
    double[:, :, ::1] positions_out,
    double[:, :, ::1] rotations_out,
):
    """Evaluate the `needed` joints, parents first, and keep the `wanted` ones, a track each.

    `pose` is (joints, 7) of scratch.
    """
    cdef Py_ssize_t frame, slot, joint, parent
    cdef Quat rotation, above
    cdef Vec position
    with nogil:
        for frame in range(rotations.shape[0]):
            for slot in range(needed.shape[0]):
                joint = needed[slot]
                parent = parents[joint]
                rotation = load_quat(&rotations[frame, joint, 0])
                position = load_vec(&translations[frame, joint, 0])
                if parent >= 0:
                    above = load_quat(&pose[parent, 0])
                    position = add(load_vec(&pose[parent, 4]), rotate(above, position))
                    rotation = mul(above, rotation)
                store_quat(&pose[joint, 0], rotation)
                store_vec(&pose[joint, 4], position)
            for slot in range(wanted.shape[0]):
                store_quat(&rotations_out[slot, frame, 0], load_quat(&pose[wanted[slot], 0]))
                store_vec(&positions_out[slot, frame, 0], load_vec(&pose[wanted[slot], 4]))


def turn_joint(double[:, :, ::1] rotations, Py_ssize_t joint, const double[:, ::1] turns):
    """Follow one joint's rotation, in each frame, with a turn in its own frame."""
    cdef Py_ssize_t frame
    cdef double* rotation
    with nogil:
        for frame in range(rotations.shape[0]):
            rotation = &rotations[frame, joint, 0]
            store_quat(rotation, mul(load_quat(rotation), load_quat(&turns[frame, 0])))
