"""Questions to the tree of mesh_tree.pyx. None depends on which way a triangle faces."""

from libc.math cimport INFINITY, NAN

from geometry cimport Vec, clamp, cross, dot, load_vec, scale, store_vec, sub, unit, vec


cdef double ON_EDGE = 1e-9  # of a triangle's size: a ray along an edge meets both neighbours, and never neither


cdef struct Tree:
    const double* vertices
    const int* triangles
    const int* links
    const double* boxes


cdef struct Triangle:
    Vec corner, first, second  # and its two edges from there


cdef Tree tree_of(arrays) except *:
    """From (vertices, ordered triangles, links, boxes), which the caller keeps alive."""
    cdef const double[:, ::1] vertices = arrays[0], boxes = arrays[3]
    cdef const int[:, ::1] triangles = arrays[1], links = arrays[2]
    return Tree(&vertices[0, 0], &triangles[0, 0], &links[0, 0], &boxes[0, 0])


cdef inline Triangle triangle_at(const Tree* tree, Py_ssize_t index) noexcept nogil:
    cdef Triangle found
    found.corner = load_vec(tree.vertices + 3 * <Py_ssize_t>tree.triangles[3 * index])
    found.first = sub(load_vec(tree.vertices + 3 * <Py_ssize_t>tree.triangles[3 * index + 1]), found.corner)
    found.second = sub(load_vec(tree.vertices + 3 * <Py_ssize_t>tree.triangles[3 * index + 2]), found.corner)
    return found


cdef inline Vec upward_normal(const Tree* tree, Py_ssize_t index) noexcept nogil:
    """Straight up for triangle -1, which is none."""
    if index < 0:
        return vec(0, 1, 0)
    cdef Triangle triangle = triangle_at(tree, index)
    cdef Vec normal = unit(cross(triangle.first, triangle.second))
    return normal if normal.y >= 0 else scale(normal, -1)


cdef inline double height_in(Triangle triangle, double x, double z) noexcept nogil:
    """Minus infinity beside the triangle."""
    cdef double area = triangle.first.x * triangle.second.z - triangle.first.z * triangle.second.x
    cdef double u = (x - triangle.corner.x) * triangle.second.z - (z - triangle.corner.z) * triangle.second.x
    cdef double v = (z - triangle.corner.z) * triangle.first.x - (x - triangle.corner.x) * triangle.first.z
    if area < 0:
        area, u, v = -area, -u, -v
    if area == 0 or u < -ON_EDGE * area or v < -ON_EDGE * area or u + v > area + ON_EDGE * area:
        return -INFINITY
    return triangle.corner.y + (u * triangle.first.y + v * triangle.second.y) / area


cdef inline double drop_from(const Tree* tree, Vec point, Py_ssize_t* met) noexcept nogil:
    """The height of the first surface under a point, or minus infinity."""
    cdef int[TREE_STACK] pending
    cdef Py_ssize_t node, index, waiting = 1
    cdef double height, best = -INFINITY
    cdef const double* box
    pending[0], met[0] = 0, -1
    while waiting:
        waiting -= 1
        node = pending[waiting]
        while True:
            box = tree.boxes + 6 * node
            if not (
                (box[0] <= point.x) & (point.x <= box[3]) & (box[2] <= point.z) & (point.z <= box[5])
                & (box[1] <= point.y) & (box[4] > best)
            ):
                break
            if tree.links[2 * node + 1]:
                for index in range(tree.links[2 * node], tree.links[2 * node] + tree.links[2 * node + 1]):
                    height = height_in(triangle_at(tree, index), point.x, point.z)
                    if best < height <= point.y:
                        best, met[0] = height, index
                break
            pending[waiting] = tree.links[2 * node]
            waiting += 1
            node += 1
    return best


def drop_points(arrays, const double[:, ::1] points, double[::1] heights, double[:, ::1] normals):
    """The first surface under each point. NaN and straight up where there is none."""
    cdef Tree tree = tree_of(arrays)
    cdef Py_ssize_t row, met
    cdef double height
    with nogil:
        for row in range(points.shape[0]):
            height = drop_from(&tree, load_vec(&points[row, 0]), &met)
            heights[row] = height if met >= 0 else NAN
            store_vec(&normals[row, 0], upward_normal(&tree, met))


def follow_surface(arrays, const double[:, ::1] path, double height, double step, double[::1] heights):
    """Walk along a path from a height, up or down by at most `step` at a time. Over anything else, keep the height."""
    cdef Tree tree = tree_of(arrays)
    cdef Py_ssize_t row, met
    cdef double found
    with nogil:
        for row in range(path.shape[0]):
            found = drop_from(&tree, vec(path[row, 0], height + step, path[row, 2]), &met)
            if found >= height - step:
                height = found
            heights[row] = height


cdef inline bint crosses_box(const double* box, const double* start, const double* span, double most) noexcept nogil:
    cdef double near, far, enter = 0, leave = most
    cdef int axis
    for axis in range(3):
        if span[axis] != 0:
            near, far = (box[axis] - start[axis]) / span[axis], (box[3 + axis] - start[axis]) / span[axis]
            enter, leave = max(enter, min(near, far)), min(leave, max(near, far))
        elif not box[axis] <= start[axis] <= box[3 + axis]:
            return False
    return enter <= leave + ON_EDGE


cdef inline double share_to(Triangle triangle, Vec start, Vec span) noexcept nogil:
    """How many spans from the start a line meets the triangle, by Cramer's rule; infinity if it does not."""
    cdef Vec normal = cross(triangle.first, triangle.second), away = sub(start, triangle.corner)
    cdef Vec swept = cross(away, span)
    cdef double volume = -dot(span, normal)
    if volume == 0:
        return INFINITY
    cdef double u = dot(triangle.second, swept) / volume, v = -dot(triangle.first, swept) / volume
    if u < -ON_EDGE or v < -ON_EDGE or u + v > 1 + ON_EDGE:
        return INFINITY
    return dot(away, normal) / volume


def cast_segments(arrays, const double[:, ::1] starts, const double[:, ::1] spans, double[::1] shares):
    """The share of each span at which it first meets the mesh, or NaN."""
    cdef Tree tree = tree_of(arrays)
    cdef int[TREE_STACK] pending
    cdef Py_ssize_t row, node, index, waiting
    cdef double share, best
    with nogil:
        for row in range(starts.shape[0]):
            pending[0], waiting, best, shares[row] = 0, 1, 1, NAN
            while waiting:
                waiting -= 1
                node = pending[waiting]
                if not crosses_box(tree.boxes + 6 * node, &starts[row, 0], &spans[row, 0], best):
                    continue
                if not tree.links[2 * node + 1]:
                    pending[waiting], pending[waiting + 1] = tree.links[2 * node], <int>node + 1
                    waiting += 2
                for index in range(tree.links[2 * node], tree.links[2 * node] + tree.links[2 * node + 1]):
                    share = share_to(triangle_at(&tree, index), load_vec(&starts[row, 0]), load_vec(&spans[row, 0]))
                    if 0 <= share <= best:
                        shares[row] = best = share


cdef inline double squared_to_box(const double* box, const double* point) noexcept nogil:
    cdef double gap, total = 0
    cdef int axis
    for axis in range(3):
        gap = max(box[axis] - point[axis], point[axis] - box[3 + axis], 0.0)
        total += gap * gap
    return total


cdef inline Vec from_edge(Vec away, Vec edge) noexcept nogil:
    """To a point from the nearest place on an edge, both given from the edge's start."""
    cdef double size = dot(edge, edge)
    return sub(away, scale(edge, clamp(dot(away, edge) / size, 0, 1))) if size > 0 else away


cdef inline Vec shorter(Vec a, Vec b) noexcept nogil:
    return a if dot(a, a) <= dot(b, b) else b


cdef inline Vec from_triangle(Triangle triangle, Vec point) noexcept nogil:
    """To a point from the nearest place on a triangle."""
    cdef Vec away = sub(point, triangle.corner), normal = cross(triangle.first, triangle.second)
    cdef double size = dot(normal, normal)
    cdef double u = dot(cross(away, triangle.second), normal), v = dot(cross(triangle.first, away), normal)
    if size > 0 and u >= 0 and v >= 0 and u + v <= size:
        return scale(normal, dot(away, normal) / size)
    return shorter(
        shorter(from_edge(away, triangle.first), from_edge(away, triangle.second)),
        from_edge(sub(away, triangle.first), sub(triangle.second, triangle.first)),
    )


def nearest_points(arrays, const double[:, ::1] points, const double[::1] floors, double[:, ::1] nearest):
    """The nearest place to each point, on the triangles that reach above its floor. NaN if none does."""
    cdef Tree tree = tree_of(arrays)
    cdef int[TREE_STACK] pending
    cdef Py_ssize_t row, node, near, far, index, waiting
    cdef double best
    cdef const double* point
    cdef Triangle triangle
    cdef Vec away
    with nogil:
        for row in range(points.shape[0]):
            pending[0], waiting, best, point = 0, 1, INFINITY, &points[row, 0]
            store_vec(&nearest[row, 0], vec(NAN, NAN, NAN))
            while waiting:
                waiting -= 1
                node = pending[waiting]
                if tree.boxes[6 * node + 4] <= floors[row] or not squared_to_box(tree.boxes + 6 * node, point) < best:
                    continue
                if not tree.links[2 * node + 1]:
                    near, far = node + 1, tree.links[2 * node]
                    if squared_to_box(tree.boxes + 6 * far, point) < squared_to_box(tree.boxes + 6 * near, point):
                        near, far = far, near
                    pending[waiting], pending[waiting + 1] = <int>far, <int>near
                    waiting += 2
                for index in range(tree.links[2 * node], tree.links[2 * node] + tree.links[2 * node + 1]):
                    triangle = triangle_at(&tree, index)
                    if triangle.corner.y + max(triangle.first.y, triangle.second.y, 0.0) > floors[row]:
                        away = from_triangle(triangle, load_vec(point))
                        if dot(away, away) < best:
                            best = dot(away, away)
                            store_vec(&nearest[row, 0], sub(load_vec(point), away))
