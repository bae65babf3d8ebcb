"""Vector and quaternion algebra over rows.

In a function of two arrays, a single row is paired with every row of the other.
"""

from geometry cimport (
    dot, from_rotvec, load_quat, load_vec, mul, rotate, shortest_arc, store_quat, store_vec, to_rotvec
)


def dot_vectors(const double[:, ::1] a, const double[:, ::1] b, double[::1] out):
    cdef Py_ssize_t row
    with nogil:
        for row in range(out.shape[0]):
            out[row] = dot(load_vec(&a[row, 0]), load_vec(&b[row, 0]))


def multiply_quaternions(const double[:, ::1] a, const double[:, ::1] b, double[:, ::1] out):
    cdef Py_ssize_t row, a_step = a.shape[0] > 1, b_step = b.shape[0] > 1
    with nogil:
        for row in range(out.shape[0]):
            store_quat(&out[row, 0], mul(load_quat(&a[row * a_step, 0]), load_quat(&b[row * b_step, 0])))


def rotate_vectors(const double[:, ::1] a, const double[:, ::1] b, double[:, ::1] out):
    cdef Py_ssize_t row, a_step = a.shape[0] > 1, b_step = b.shape[0] > 1
    with nogil:
        for row in range(out.shape[0]):
            store_vec(&out[row, 0], rotate(load_quat(&a[row * a_step, 0]), load_vec(&b[row * b_step, 0])))


def shortest_arcs(const double[:, ::1] a, const double[:, ::1] b, double[:, ::1] out):
    cdef Py_ssize_t row, a_step = a.shape[0] > 1, b_step = b.shape[0] > 1
    with nogil:
        for row in range(out.shape[0]):
            store_quat(&out[row, 0], shortest_arc(load_vec(&a[row * a_step, 0]), load_vec(&b[row * b_step, 0])))


def quaternions_from_rotvecs(const double[:, ::1] rotvecs, double[:, ::1] out):
    cdef Py_ssize_t row
    with nogil:
        for row in range(out.shape[0]):
            store_quat(&out[row, 0], from_rotvec(load_vec(&rotvecs[row, 0])))


def rotvecs_from_quaternions(const double[:, ::1] rotations, double[:, ::1] out):
    cdef Py_ssize_t row
    with nogil:
        for row in range(out.shape[0]):
            store_vec(&out[row, 0], to_rotvec(load_quat(&rotations[row, 0])))
