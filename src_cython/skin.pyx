"""Skinning, and the gaps between the parts of model.shapes."""

from libc.math cimport INFINITY, M_PI, fabs, sqrt

from geometry cimport (
    Quat, Vec, add, clamp, cross, dot, load_quat, load_vec, mul, norm, rotate, scale, store_vec, sub, unit, vec,
)


def skin_vertices(
    const double[:, ::1] points,
    const int[:, ::1] binds,
    const double[:, ::1] weights,
    const double[:, :, ::1] matrices,
    double[:, ::1] posed,
    int[::1] strongest,
):
    """`strongest` gets each vertex's main bind, or -1 if it has no weights."""
    cdef Py_ssize_t vertex, slot
    cdef double weight, total, most
    cdef const double* rows
    cdef Vec point, moved, blend
    with nogil:
        for vertex in range(points.shape[0]):
            point, blend, total, most = load_vec(&points[vertex, 0]), vec(0, 0, 0), 0, 0
            strongest[vertex] = -1
            for slot in range(binds.shape[1]):
                weight = weights[vertex, slot]
                if weight > 0:
                    rows = &matrices[binds[vertex, slot], 0, 0]
                    moved.x = dot(load_vec(rows), point) + rows[3]
                    moved.y = dot(load_vec(rows + 4), point) + rows[7]
                    moved.z = dot(load_vec(rows + 8), point) + rows[11]
                    blend = add(blend, scale(moved, weight))
                    total += weight
                if weight > most:
                    most, strongest[vertex] = weight, binds[vertex, slot]
            store_vec(&posed[vertex, 0], scale(blend, 1 / total) if total > 0 else blend)


def triangle_areas(const double[:, ::1] points, const int[:, ::1] triangles, const int[::1] owners, double[::1] areas):
    """Zero for a triangle with a corner whose owner is -1."""
    cdef Py_ssize_t row
    cdef int a, b, c
    cdef Vec first
    with nogil:
        for row in range(triangles.shape[0]):
            a, b, c = triangles[row, 0], triangles[row, 1], triangles[row, 2]
            first = load_vec(&points[a, 0])
            areas[row] = norm(cross(sub(load_vec(&points[b, 0]), first), sub(load_vec(&points[c, 0]), first))) / 2
            if owners[a] < 0 or owners[b] < 0 or owners[c] < 0:
                areas[row] = 0


cdef enum:
    MOST_CARRIERS = 8


cdef struct Frame:
    Vec x, y, z, origin


cdef inline Frame frame_of(Quat turn, Vec origin) noexcept nogil:
    """Moves a point in half the time that a quaternion takes."""
    return Frame(rotate(turn, vec(1, 0, 0)), rotate(turn, vec(0, 1, 0)), rotate(turn, vec(0, 0, 1)), origin)


cdef inline Vec out_of(const Frame* frame, Vec direction) noexcept nogil:
    return add(add(scale(frame.x, direction.x), scale(frame.y, direction.y)), scale(frame.z, direction.z))


cdef inline Vec point_in(const Frame* frame, Vec point) noexcept nogil:
    point = sub(point, frame.origin)
    return vec(dot(point, frame.x), dot(point, frame.y), dot(point, frame.z))


cdef struct PosedSurface:
    int carriers, rows, columns
    double axis
    const double* table
    Frame frames[MOST_CARRIERS]
    double stations[MOST_CARRIERS]


cdef inline double rough_angle(double y, double x) noexcept nogil:
    """atan2 to within 0.002, a hundredth of a surface's cell, in a tenth of the time."""
    cdef double ratio = min(fabs(x), fabs(y)) / (max(fabs(x), fabs(y)) + 1e-300)
    cdef double angle = ratio * (M_PI / 4 + (1 - ratio) * (0.2447 + 0.0663 * ratio))
    angle = M_PI / 2 - angle if fabs(y) > fabs(x) else angle
    angle = M_PI - angle if x < 0 else angle
    return -angle if y < 0 else angle


cdef inline double surface_distance(const PosedSurface* surface, Vec point, double* found) noexcept nogil:
    """To first order, which is exact on the surface. `found` gets the normal in the surface's space, of any length,
    and then the carrier's row.
    """
    cdef Vec seen, local = point_in(&surface.frames[0], point)
    cdef int row, column, corner, carrier = 0
    cdef double share, radius = 0
    for row in range(1, surface.carriers):
        if local.z > surface.stations[row - 1]:
            seen, share = point_in(&surface.frames[row], point), 1
            if local.z < surface.stations[row]:
                share = (local.z - surface.stations[row - 1]) / (surface.stations[row] - surface.stations[row - 1])
                seen = add(local, scale(sub(seen, local), share))
            local = seen
            carrier = row if share > 0.5 else carrier
    cdef double along = clamp(local.z, 0, surface.axis)
    cdef Vec ray = vec(local.x, local.y, local.z - along), normal = vec(0, 0, 0)
    cdef double latitude = rough_angle(ray.z, sqrt(ray.x * ray.x + ray.y * ray.y)) if ray.z else 0
    cdef double up = (surface.rows - 1) * (0.25 + along / surface.axis / 2 + latitude / (2 * M_PI))
    cdef double across = surface.columns * (1 + rough_angle(ray.y, ray.x) / (2 * M_PI))
    cdef const double* node
    row, column = <int>clamp(up, 0, surface.rows - 2), <int>across
    up, across, column = up - row, across - column, column - surface.columns if column >= surface.columns else column
    cdef int next_column = 0 if column + 1 == surface.columns else column + 1
    for corner in range(4):
        share = (up if corner & 1 else 1 - up) * (across if corner & 2 else 1 - across)
        node = surface.table + 4 * ((row + (corner & 1)) * surface.columns + (next_column if corner & 2 else column))
        radius, normal = radius + share * node[0], add(normal, scale(load_vec(node + 1), share))
    store_vec(found, normal)
    found[3] = carrier
    return (norm(ray) - radius) * clamp(dot(normal, ray) / sqrt(dot(normal, normal) * dot(ray, ray) + 1e-300), 0.6, 1)


cdef inline double cloud_distance(const double* cloud, Py_ssize_t count, Vec point, double* found) noexcept nogil:
    """Like surface_distance, to the nearest of some points."""
    cdef Py_ssize_t row, nearest = 0
    cdef double least = INFINITY
    cdef Vec away
    for row in range(count):
        away = sub(point, load_vec(cloud + 3 * row))
        if dot(away, away) < least:
            least, nearest = dot(away, away), row
    store_vec(found, sub(point, load_vec(cloud + 3 * nearest)))
    found[3] = 0
    return sqrt(least)


cdef inline double skin_offset(
    const PosedSurface* surface, const double* cloud, Py_ssize_t count, Vec point
) noexcept nogil:
    """How far outside a rigid surface its own skin has moved near a point, going by the three nearest of its points."""
    cdef Py_ssize_t row, slot
    cdef Py_ssize_t nearest[3]
    cdef double squares[3]
    cdef double unused[4]
    cdef double square, offset = 0, total = 0
    cdef Vec away
    for slot in range(3):
        nearest[slot], squares[slot] = 0, INFINITY
    for row in range(count):
        away = sub(point, load_vec(cloud + 3 * row))
        square, slot = dot(away, away) + 1e-9, 2
        if square < squares[2]:
            while slot and square < squares[slot - 1]:
                nearest[slot], squares[slot] = nearest[slot - 1], squares[slot - 1]
                slot -= 1
            nearest[slot], squares[slot] = row, square
    for slot in range(3):
        offset += surface_distance(surface, load_vec(cloud + 3 * nearest[slot]), unused) / squares[slot]
        total += 1 / squares[slot]
    return offset / total


cdef inline void bound_cloud(const double* cloud, Py_ssize_t count, double* sphere) noexcept nogil:
    cdef Py_ssize_t row
    cdef Vec centre = vec(0, 0, 0), away
    cdef double furthest = 0
    for row in range(count):
        centre = add(centre, load_vec(cloud + 3 * row))
    centre = scale(centre, 1.0 / count)
    for row in range(count):
        away = sub(load_vec(cloud + 3 * row), centre)
        furthest = max(furthest, dot(away, away))
    store_vec(sphere, centre)
    sphere[3] = sqrt(furthest)


def measure_gaps(
    const double[:, :, :] positions,
    const double[:, :, :] rotations,
    const int[:, ::1] starts,
    const int[:, ::1] joints,
    const double[:, :, ::1] places,
    const double[:, ::1] weights,
    const int[::1] carriers,
    const double[:, ::1] mounts,
    const double[::1] axes,
    const double[:, :, :, ::1] tables,
    const int[:, ::1] pairs,
    const double[:, ::1] fars,
    double patch,
    double[:, ::1] transforms,
    double[:, ::1] posed,
    double[:, ::1] found,
    double[:, ::1] spheres,
    double[:, ::1] gaps,
    double[:, :, ::1] points,
    double[:, :, ::1] normals,
    int[:, ::1] holders,
):
    """`starts` has each part's first point and first carrier, and `mounts` each carrier's origin, axes and station.

    A part with a negative axis has no surface, and part -1 is the floor. `transforms` to `spheres` are scratch.
    """
    cdef Py_ssize_t frame, pair, part, other, row, slot, joint, first, stop, count, nearest
    cdef double share, total, reach, far, spare
    cdef Vec point, normal, arm, last = vec(0, 0, 0)
    cdef Quat turn
    cdef Frame* frames = <Frame*>&transforms[0, 0]
    cdef PosedSurface surface
    surface.rows, surface.columns = tables.shape[1], tables.shape[2]
    with nogil:
        for frame in range(gaps.shape[0]):
            spheres[:, 3] = -1
            for joint in range(transforms.shape[0]):
                frames[joint] = frame_of(load_quat(&rotations[frame, joint, 0]), load_vec(&positions[frame, joint, 0]))
            for row in range(2 * pairs.shape[0]):
                part = pairs[row // 2, row % 2]
                if part < 0 or spheres[part, 3] >= 0:
                    continue
                for first in range(starts[part, 0], starts[part + 1, 0]):
                    point = vec(0, 0, 0)
                    for slot in range(joints.shape[1]):
                        if weights[first, slot] > 0:
                            joint = joints[first, slot]
                            arm = add(out_of(&frames[joint], load_vec(&places[first, slot, 0])), frames[joint].origin)
                            point = add(point, scale(arm, weights[first, slot]))
                    store_vec(&posed[first, 0], point)
                bound_cloud(&posed[starts[part, 0], 0], starts[part + 1, 0] - starts[part, 0], &spheres[part, 0])

            for pair in range(pairs.shape[0]):
                part, other = pairs[pair, 0], pairs[pair, 1]
                first, stop, point = starts[part, 0], starts[part + 1, 0], load_vec(&spheres[part, 0])
                gaps[frame, pair] = far = fars[frame, pair]
                reach = point.y if other < 0 else norm(sub(point, load_vec(&spheres[other, 0]))) - spheres[other, 3]
                if reach - spheres[part, 3] > far:
                    continue
                if other >= 0 and axes[other] >= 0:
                    surface.carriers, surface.axis = starts[other + 1, 1] - starts[other, 1], axes[other]
                    surface.table = &tables[other, 0, 0, 0]
                    for slot in range(surface.carriers):
                        row = starts[other, 1] + slot
                        joint = carriers[row]
                        turn = mul(load_quat(&rotations[frame, joint, 0]), load_quat(&mounts[row, 3]))
                        arm = out_of(&frames[joint], load_vec(&mounts[row, 0]))
                        surface.frames[slot] = frame_of(turn, add(frames[joint].origin, arm))
                        surface.stations[slot] = mounts[row, 7]
                    if surface_distance(&surface, point, &found[0, 1]) - spheres[part, 3] > far:
                        continue
                nearest, spare = first, 0
                for row in range(first, stop):
                    point = load_vec(&posed[row, 0])
                    # No point is nearer than the last one that was measured by more than the way between the two.
                    if spare > 0 and dot(sub(point, last), sub(point, last)) < spare * spare:
                        found[row, 0] = INFINITY
                        continue
                    if other < 0:
                        found[row, 0] = point.y
                        store_vec(&found[row, 1], vec(0, 1, 0))
                    elif axes[other] >= 0:
                        found[row, 0] = surface_distance(&surface, point, &found[row, 1])
                    else:
                        count = starts[other + 1, 0] - starts[other, 0]
                        found[row, 0] = cloud_distance(&posed[starts[other, 0], 0], count, point, &found[row, 1])
                    nearest = row if found[row, 0] < found[nearest, 0] else nearest
                    last, spare = point, found[row, 0] - min(found[nearest, 0], far + patch) - patch
                point, normal, total = vec(0, 0, 0), vec(0, 0, 0), 0
                for row in range(first, stop):
                    share = 1 - (found[row, 0] - found[nearest, 0]) / patch
                    if share > 0:
                        point = add(point, scale(load_vec(&posed[row, 0]), share))
                        arm = unit(load_vec(&found[row, 1]))
                        if other >= 0 and axes[other] >= 0:
                            arm = out_of(&surface.frames[<int>found[row, 4]], arm)
                        normal, total = add(normal, scale(arm, share)), total + share
                gaps[frame, pair] = found[nearest, 0]
                store_vec(&points[frame, pair, 0], scale(point, 1 / total))
                store_vec(&normals[frame, pair, 0], unit(normal))
                if other >= 0 and axes[other] >= 0:
                    count, point = starts[other + 1, 0] - starts[other, 0], scale(point, 1 / total)
                    point = sub(point, scale(unit(normal), gaps[frame, pair]))
                    gaps[frame, pair] -= skin_offset(&surface, &posed[starts[other, 0], 0], count, point)
                if other >= 0:
                    holders[frame, pair] = carriers[starts[other, 1] + <int>found[nearest, 4]]
