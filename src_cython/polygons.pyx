"""Polygons into triangles. A fan would cover the notch of a concave floor, so those are cut ear by ear."""

from geometry cimport Vec, add, cross, dot, load_vec, sub, vec


cdef inline Vec corner_at(const double* vertices, const int* ring, Py_ssize_t place) noexcept nogil:
    return load_vec(vertices + 3 * <Py_ssize_t>ring[place])


cdef inline double left_turn(Vec a, Vec b, Vec c, Vec normal) noexcept nogil:
    return dot(cross(sub(b, a), sub(c, a)), normal)


cdef inline bint is_ear(const double* vertices, const int* ring, int size, int tip, Vec normal) noexcept nogil:
    """Whether the corner is convex, and no other lies in the triangle that it makes with its neighbours."""
    cdef Vec a = corner_at(vertices, ring, (tip + size - 1) % size), b = corner_at(vertices, ring, tip)
    cdef Vec c = corner_at(vertices, ring, (tip + 1) % size), other
    cdef double ab, bc, ca
    cdef int step
    if left_turn(a, b, c, normal) < 0:
        return False
    for step in range(2, size - 1):
        other = corner_at(vertices, ring, (tip + step) % size)
        ab, bc, ca = left_turn(a, b, other, normal), left_turn(b, c, other, normal), left_turn(c, a, other, normal)
        if ab > 0 and bc > 0 and ca >= 0:
            return False
    return True


def cut_polygons(
    const double[:, ::1] vertices, const int[::1] corners, const int[::1] sizes, int[::1] ring, int[:, ::1] triangles
):
    """Each polygon has `sizes` of the `corners` in turn, and gives two triangles fewer. `ring` holds the largest."""
    cdef Py_ssize_t polygon, first = 0, made = 0
    cdef int size, place, tip, tried
    cdef const double* points = &vertices[0, 0]
    cdef Vec normal, start
    with nogil:
        for polygon in range(sizes.shape[0]):
            size, tip, normal = sizes[polygon], 1, vec(0, 0, 0)
            for place in range(size):
                ring[place] = corners[first + place]
            first += size
            for place in range(2, size):
                start = corner_at(points, &ring[0], 0)
                normal = add(normal, cross(
                    sub(corner_at(points, &ring[0], place - 1), start), sub(corner_at(points, &ring[0], place), start)
                ))
            tried = 0  # a polygon that crosses itself may have no ear, and is then a fan from there on
            while size >= 3:
                if size > 3 and tried < size and not is_ear(points, &ring[0], size, tip, normal):
                    tip, tried = (tip + 1) % size, tried + 1
                    continue
                for place in range(3):
                    triangles[made, place] = ring[(tip + size - 1 + place) % size]
                made, size, tried = made + 1, size - 1, 0 if tried < size else tried
                for place in range(tip, size):
                    ring[place] = ring[place + 1]
                tip %= size
