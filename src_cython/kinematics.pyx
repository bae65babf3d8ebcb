"""Forward kinematics."""

from geometry cimport Quat, Vec, add, load_quat, load_vec, mul, rotate, store_quat, store_vec


cdef extern from *:
    """
    #ifdef __GNUC__
    #define prefetch(address) __builtin_prefetch(address)
    #else
    #define prefetch(address)
    #endif
    """
    void prefetch(const void* address) noexcept nogil


cdef struct Track:
    double* positions
    double* rotations


def forward_kinematics(
    const int[::1] parents,
    const int[::1] needed,
    const int[::1] slots,
    const double[:, :, ::1] rotations,
    const double[:, :, ::1] translations,
    double[:, :, ::1] scratch,
    double[:, :, ::1] positions_out,
    double[:, :, ::1] rotations_out,
):
    """Evaluate the `needed` joints, parents first, each into the track that `slots` names; -1 stands for none.

    `scratch` is (joints, 7, block). Within a frame each joint waits for its parent, whereas the frames of a block are
    independent, so the processor can overlap them.
    """
    cdef Py_ssize_t frames = rotations.shape[0], joints = rotations.shape[1], block = scratch.shape[2]
    cdef Py_ssize_t start = 0, count, ahead, index, joint
    cdef Track own, above
    with nogil:
        while start < frames:
            count = min(block, frames - start)
            ahead = min(block, frames - start - count)
            for index in range(needed.shape[0]):
                joint = needed[index]
                own = track_of(joint, slots[joint], start, scratch, positions_out, rotations_out)
                above = Track(NULL, NULL)
                if parents[joint] >= 0:
                    above = track_of(
                        parents[joint], slots[parents[joint]], start, scratch, positions_out, rotations_out
                    )
                follow(above, &rotations[start, joint, 0], &translations[start, joint, 0], joints, count, ahead, own)
            start += count


cdef inline Track track_of(
    Py_ssize_t joint,
    Py_ssize_t slot,
    Py_ssize_t start,
    double[:, :, ::1] scratch,
    double[:, :, ::1] positions,
    double[:, :, ::1] rotations,
) noexcept nogil:
    if slot < 0:
        return Track(&scratch[joint, 0, 0], &scratch[joint, 3, 0])
    return Track(&positions[slot, start, 0], &rotations[slot, start, 0])


cdef inline void follow(
    Track above,
    const double* rotations,
    const double* translations,
    Py_ssize_t joints,
    Py_ssize_t count,
    Py_ssize_t ahead,
    Track own,
) noexcept nogil:
    """One joint through a block. Its poses lie too far apart for the processor to fetch the next block's by itself."""
    cdef Py_ssize_t frame
    cdef Quat rotation, turn
    cdef Vec position
    for frame in range(count):
        prefetch(rotations + 4 * joints * (frame + ahead))
        prefetch(translations + 3 * joints * (frame + ahead))
        rotation, position = load_quat(rotations + 4 * joints * frame), load_vec(translations + 3 * joints * frame)
        if above.rotations:
            turn = load_quat(above.rotations + 4 * frame)
            position = add(load_vec(above.positions + 3 * frame), rotate(turn, position))
            rotation = mul(turn, rotation)
        store_quat(own.rotations + 4 * frame, rotation)
        store_vec(own.positions + 3 * frame, position)


def turn_joint(double[:, :, ::1] rotations, Py_ssize_t joint, const double[:, ::1] turns):
    """Follow one joint's rotation, in each frame, with a turn in its own frame."""
    cdef Py_ssize_t frame
    cdef double* rotation
    with nogil:
        for frame in range(rotations.shape[0]):
            rotation = &rotations[frame, joint, 0]
            store_quat(rotation, mul(load_quat(rotation), load_quat(&turns[frame, 0])))
