"""Euler angles to and from quaternions. Angles are stored as x, y, z; `first`, `middle` and `last` are their order."""

from libc.math cimport M_PI, atan2, cos, fabs, rint, sin, sqrt

from geometry cimport load_quat, same_rotation


cdef inline double handedness(int first, int middle) noexcept nogil:
    """1 for xyz, yzx and zxy; -1 for the other orders."""
    return 1 if middle == (first + 1) % 3 else -1


cdef inline void compose_euler(const double* angles, int first, int middle, int last, double* q) noexcept nogil:
    cdef double a = angles[first] / 2, b = angles[middle] / 2, c = angles[last] / 2
    cdef double sin_a = sin(a), cos_a = cos(a), sin_b = sin(b), cos_b = cos(b), sin_c = sin(c), cos_c = cos(c)
    cdef double hand = handedness(first, middle)
    q[first] = sin_a * cos_b * cos_c - hand * cos_a * sin_b * sin_c
    q[middle] = cos_a * sin_b * cos_c + hand * sin_a * cos_b * sin_c
    q[last] = cos_a * cos_b * sin_c - hand * sin_a * sin_b * cos_c
    q[3] = cos_a * cos_b * cos_c + hand * sin_a * sin_b * sin_c


cdef inline double nearest_turn(double angle, double near) noexcept nogil:
    return angle + 2 * M_PI * rint((near - angle) * (0.5 / M_PI))


cdef inline void decompose_euler(const double* q, int first, int middle, int last, double* angles) noexcept nogil:
    """Replace `angles` with the nearest ones that give the rotation q.

    With a, b, c the three angles and h the handedness, compose_euler's terms pair up as
        (w + q_middle, q_first - h q_last) = (cos b/2 + sin b/2) (cos, sin) (a - h c)/2
        (w - q_middle, q_first + h q_last) = (cos b/2 - sin b/2) (cos, sin) (a + h c)/2
    which stays accurate at gimbal lock, where one pair vanishes and its angle is free.
    """
    cdef double hand = handedness(first, middle)
    cdef double gap_x = q[3] + q[middle], gap_y = q[first] - hand * q[last]
    cdef double sum_x = q[3] - q[middle], sum_y = q[first] + hand * q[last]
    cdef double gap_size = sqrt(gap_x * gap_x + gap_y * gap_y), sum_size = sqrt(sum_x * sum_x + sum_y * sum_y)
    cdef double half_gap = atan2(gap_y, gap_x) if gap_size > 1e-9 else (angles[first] - hand * angles[last]) / 2
    cdef double half_sum = atan2(sum_y, sum_x) if sum_size > 1e-9 else (angles[first] + hand * angles[last]) / 2
    cdef double a = nearest_turn(half_sum + half_gap, angles[first])
    cdef double b = nearest_turn(2 * atan2(gap_size, sum_size) - M_PI / 2, angles[middle])
    cdef double c = nearest_turn(hand * (half_sum - half_gap), angles[last])
    cdef double miss = fabs(a - angles[first]) + fabs(b - angles[middle]) + fabs(c - angles[last])
    cdef double twin_a, twin_b, twin_c
    if miss > M_PI:  # the twin solution is half a turn away in a and in c, so it cannot beat a smaller miss
        twin_a, twin_c = nearest_turn(a + M_PI, angles[first]), nearest_turn(c + M_PI, angles[last])
        twin_b = nearest_turn(M_PI - b, angles[middle])
        if fabs(twin_a - angles[first]) + fabs(twin_b - angles[middle]) + fabs(twin_c - angles[last]) < miss:
            a, b, c = twin_a, twin_b, twin_c
    angles[first], angles[middle], angles[last] = a, b, c


def quaternions_from_euler(const double[:, ::1] angles, int first, int middle, int last, double[:, ::1] out):
    cdef Py_ssize_t row
    with nogil:
        for row in range(out.shape[0]):
            compose_euler(&angles[row, 0], first, middle, last, &out[row, 0])


def continuous_euler(const double[:, ::1] track, int first, int middle, int last, double[:, ::1] angles):
    """Each frame's angles nearest to the frame before; the first nearest to what `angles` holds there."""
    cdef Py_ssize_t frame, axis
    with nogil:
        for frame in range(track.shape[0]):
            if frame:
                for axis in range(3):
                    angles[frame, axis] = angles[frame - 1, axis]
            decompose_euler(&track[frame, 0], first, middle, last, &angles[frame, 0])


def patch_euler(const double[:, ::1] track, int first, int middle, int last, double[:, ::1] angles):
    """Change `angles` in the frames where they do not give the track, carrying each change on to the next frame."""
    cdef Py_ssize_t frame, axis
    cdef double original[3]
    cdef double change[3]
    cdef double shown[4]
    change[:] = [0, 0, 0]
    with nogil:
        for frame in range(track.shape[0]):
            for axis in range(3):
                original[axis] = angles[frame, axis]
            compose_euler(original, first, middle, last, shown)
            if not same_rotation(load_quat(shown), load_quat(&track[frame, 0])):
                for axis in range(3):
                    angles[frame, axis] += change[axis]
                decompose_euler(&track[frame, 0], first, middle, last, &angles[frame, 0])
            for axis in range(3):
                change[axis] = angles[frame, axis] - original[axis]
