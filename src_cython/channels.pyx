"""Poses to and from a table of channels, which joints differ between two takes, and whether all numbers are sound."""

from libc.math cimport M_PI, fabs, rint
from libc.stdint cimport uint64_t
from libc.string cimport memcmp, memcpy

from geometry cimport load_quat, same_rotation


def poses_from_channels(
    const double[:, ::1] values,
    const int[:, ::1] columns,
    const int[:, ::1] orders,
    const double[:, ::1] offsets,
    double[:, :, ::1] rotations,
    double[:, :, ::1] translations,
):
    """columns[joint] says where its x, y, z position and x, y, z degrees are; -1 stands for its offset, or no turn."""
    cdef Py_ssize_t frame, joint, axis, column, width = values.shape[1], joints = columns.shape[0]
    cdef const double* row
    cdef double angles[3]
    cdef bint turns
    with nogil:
        for frame in range(values.shape[0]):
            row = &values[frame, 0]
            memcpy(&translations[frame, 0, 0], &offsets[0, 0], joints * 3 * sizeof(double))
            for joint in range(joints):
                turns = frame == 0  # fingers and helpers often never do, and then keep their last rotation
                for axis in range(3):
                    if columns[joint, axis] >= 0:
                        translations[frame, joint, axis] = row[columns[joint, axis]]
                    column = columns[joint, 3 + axis]
                    angles[axis] = row[column] * (M_PI / 180) if column >= 0 else 0
                    turns = turns or (column >= 0 and row[column] != row[column - width])
                if turns:
                    compose_euler(
                        angles, orders[joint, 0], orders[joint, 1], orders[joint, 2], &rotations[frame, joint, 0]
                    )
                else:
                    memcpy(&rotations[frame, joint, 0], &rotations[frame - 1, joint, 0], 4 * sizeof(double))


def update_channels(const double[:, ::1] wanted, const int[::1] columns, double steps_per_unit, double[:, ::1] values):
    """Round each axis of `wanted` into its column, if it has one, where that differs by more than rounding."""
    cdef Py_ssize_t frame, axis
    with nogil:
        for frame in range(values.shape[0]):
            for axis in range(3):
                if columns[axis] >= 0 and fabs(values[frame, columns[axis]] - wanted[frame, axis]) > 1e-8:
                    values[frame, columns[axis]] = rint(wanted[frame, axis] * steps_per_unit) / steps_per_unit


def mark_turned(const double[:, :, ::1] before, const double[:, :, ::1] after, unsigned char[::1] turned):
    """Flag the joints whose rotation differs in any frame. A single frame of `before` stands for all."""
    cdef Py_ssize_t frame, joint, step = before.shape[0] > 1
    cdef const double* old
    cdef const double* now
    with nogil:
        for frame in range(after.shape[0]):
            for joint in range(after.shape[1]):
                old, now = &before[frame * step, joint, 0], &after[frame, joint, 0]
                if not turned[joint] and memcmp(old, now, 4 * sizeof(double)):
                    turned[joint] = not same_rotation(load_quat(old), load_quat(now))


def mark_moved(const double[:, :, ::1] before, const double[:, :, ::1] after, unsigned char[:, ::1] moved):
    """Flag each joint's axes whose translation differs in any frame. A single frame of `before` stands for all."""
    cdef Py_ssize_t frame, joint, axis, step = before.shape[0] > 1
    with nogil:
        for frame in range(after.shape[0]):
            for joint in range(after.shape[1]):
                for axis in range(3):
                    if fabs(before[frame * step, joint, axis] - after[frame, joint, axis]) > 1e-8:
                        moved[joint, axis] = True


def all_finite(const double[::1] values):
    """A number's exponent bits are all set just when it is not finite. Adding one to them then carries to the top."""
    cdef const uint64_t* bits = <const uint64_t*>&values[0]
    cdef uint64_t carries = 0
    cdef Py_ssize_t index
    with nogil:
        for index in range(values.shape[0]):
            carries |= (bits[index] & 0x7FF0000000000000ULL) + 0x0010000000000000ULL
    return not carries >> 63
