"""Vectors and unit quaternions as small values, for every kernel."""

from libc.math cimport atan2, cos, fabs, sin, sqrt


cdef struct Vec:
    double x, y, z


cdef struct Quat:
    double x, y, z, w


cdef inline double clamp(double value, double low, double high) noexcept nogil:
    return low if value < low else high if value > high else value


cdef inline Vec vec(double x, double y, double z) noexcept nogil:
    cdef Vec v
    v.x, v.y, v.z = x, y, z
    return v


cdef inline Vec load_vec(const double* p) noexcept nogil:
    return vec(p[0], p[1], p[2])


cdef inline void store_vec(double* p, Vec v) noexcept nogil:
    p[0], p[1], p[2] = v.x, v.y, v.z


cdef inline Vec add(Vec a, Vec b) noexcept nogil:
    return vec(a.x + b.x, a.y + b.y, a.z + b.z)


cdef inline Vec sub(Vec a, Vec b) noexcept nogil:
    return vec(a.x - b.x, a.y - b.y, a.z - b.z)


cdef inline Vec scale(Vec v, double factor) noexcept nogil:
    return vec(v.x * factor, v.y * factor, v.z * factor)


cdef inline double dot(Vec a, Vec b) noexcept nogil:
    return a.x * b.x + a.y * b.y + a.z * b.z


cdef inline Vec cross(Vec a, Vec b) noexcept nogil:
    return vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


cdef inline double norm(Vec v) noexcept nogil:
    return sqrt(dot(v, v))


cdef inline Vec unit(Vec v) noexcept nogil:
    """A zero vector stays zero."""
    cdef double size = norm(v)
    return scale(v, 1 / size) if size > 0 else v


cdef inline Vec reject(Vec v, Vec axis) noexcept nogil:
    """The part of v that is perpendicular to a unit axis."""
    return sub(v, scale(axis, dot(v, axis)))


cdef inline Quat quat(double x, double y, double z, double w) noexcept nogil:
    cdef Quat q
    q.x, q.y, q.z, q.w = x, y, z, w
    return q


cdef inline Quat load_quat(const double* p) noexcept nogil:
    return quat(p[0], p[1], p[2], p[3])


cdef inline void store_quat(double* p, Quat q) noexcept nogil:
    p[0], p[1], p[2], p[3] = q.x, q.y, q.z, q.w


cdef inline Quat conjugate(Quat q) noexcept nogil:
    return quat(-q.x, -q.y, -q.z, q.w)


cdef inline Quat normalised(Quat q) noexcept nogil:
    cdef double factor = 1 / sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w)
    return quat(q.x * factor, q.y * factor, q.z * factor, q.w * factor)


cdef inline Quat mul(Quat a, Quat b) noexcept nogil:
    """b, then a."""
    return quat(
        a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
        a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
        a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
        a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
    )


cdef inline Vec rotate(Quat q, Vec v) noexcept nogil:
    cdef Vec axis = vec(q.x, q.y, q.z)
    cdef Vec twice = scale(cross(axis, v), 2)
    return add(add(v, scale(twice, q.w)), cross(axis, twice))


cdef inline Vec unrotate(Quat q, Vec v) noexcept nogil:
    return rotate(conjugate(q), v)


cdef inline Quat seen_from(Quat frame, Quat turn) noexcept nogil:
    """A world turn, in the axes of `frame`."""
    cdef Vec axis = unrotate(frame, vec(turn.x, turn.y, turn.z))
    return quat(axis.x, axis.y, axis.z, turn.w)


cdef inline Quat from_rotvec(Vec v) noexcept nogil:
    """Most corrections are a few degrees, where a short series is exact to rounding and far quicker than libm."""
    cdef double h = dot(v, v) / 4  # the half angle, squared
    cdef double factor, cosine
    if h < 0.01:
        factor = 0.5 + h * (-1.0 / 12 + h * (1.0 / 240 + h * (-1.0 / 10080 + h * (1.0 / 725760))))
        cosine = 1 + h * (-1.0 / 2 + h * (1.0 / 24 + h * (-1.0 / 720 + h * (1.0 / 40320))))
    else:
        factor, cosine = sin(sqrt(h)) / (2 * sqrt(h)), cos(sqrt(h))
    return quat(v.x * factor, v.y * factor, v.z * factor, cosine)


cdef inline Quat about(Vec axis, double angle) noexcept nogil:
    """A turn about a unit axis."""
    return from_rotvec(scale(axis, angle))


cdef inline Vec to_rotvec(Quat q) noexcept nogil:
    """The short way round. Small turns, as from one frame to the next, go by the arcsine's series."""
    cdef Vec axis = vec(q.x, q.y, q.z)
    cdef double s = dot(axis, axis)  # the half angle's sine, squared
    cdef double factor
    if s < 0.002:
        factor = 2 + s * (1.0 / 3 + s * (3.0 / 20 + s * (5.0 / 56 + s * (35.0 / 576))))
    else:
        factor = 2 * atan2(sqrt(s), fabs(q.w)) / sqrt(s)
    return scale(axis, factor if q.w >= 0 else -factor)


cdef inline Quat shortest_arc(Vec start, Vec end) noexcept nogil:
    """The least turn from one direction to another. No turn if either is zero."""
    cdef double lengths = sqrt(dot(start, start) * dot(end, end))
    cdef double w = lengths + dot(start, end)
    cdef Vec axis = cross(start, end)
    if lengths == 0:
        return quat(0, 0, 0, 1)
    if w < 1e-14 * lengths:
        axis = vec(-start.y, start.x, 0) if fabs(start.x) > fabs(start.z) else vec(0, -start.z, start.y)
        w = 0
    return normalised(quat(axis.x, axis.y, axis.z, w))


cdef inline bint same_rotation(Quat a, Quat b) noexcept nogil:
    """Equal but for rounding and sign."""
    cdef Quat gap = mul(conjugate(a), b)
    return gap.x * gap.x + gap.y * gap.y + gap.z * gap.z < 1e-20
