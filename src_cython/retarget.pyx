"""Carrying rotations from one skeleton over to another."""

from libc.math cimport atan2

from geometry cimport Quat, Vec, about, conjugate, dot, load_quat, load_vec, mul, normalised, quat, store_quat, vec


cdef inline Quat in_hemisphere_of(Quat q, Quat other) noexcept nogil:
    if q.x * other.x + q.y * other.y + q.z * other.z + q.w * other.w < 0:
        return quat(-q.x, -q.y, -q.z, -q.w)
    return q


cdef inline Quat mixed_rotation(Quat a, Quat b, double share) noexcept nogil:
    """A normalised blend: within 0.1 degrees of slerp for the 40 degrees that may lie between two vertebrae."""
    b = in_hemisphere_of(b, a)
    return normalised(quat(
        a.x + share * (b.x - a.x), a.y + share * (b.y - a.y), a.z + share * (b.z - a.z), a.w + share * (b.w - a.w)
    ))


def carry_rotations(
    const double[:, :, ::1] source,
    const int[::1] drivers,
    const double[:, :, ::1] matrices,
    const double[:, ::1] rest,
    double[:, :, ::1] out,
):
    """Make each joint's local rotation its driver's times a 4 x 4 matrix; or its `rest`, if the driver is -1."""
    cdef Py_ssize_t frame, joint, k
    cdef const double* q
    cdef const double* m
    cdef double[4] product
    cdef Quat before
    with nogil:
        for frame in range(source.shape[0]):
            for joint in range(drivers.shape[0]):
                if drivers[joint] < 0:
                    store_quat(&out[frame, joint, 0], load_quat(&rest[joint, 0]))
                    continue
                q = &source[frame, drivers[joint], 0]
                m = &matrices[joint, 0, 0]
                for k in range(4):
                    product[k] = q[0] * m[k] + q[1] * m[4 + k] + q[2] * m[8 + k] + q[3] * m[12 + k]
                before = load_quat(&out[frame - 1, joint, 0]) if frame else load_quat(&rest[joint, 0])
                store_quat(&out[frame, joint, 0], in_hemisphere_of(load_quat(product), before))


def transfer_rotations(
    const int[::1] source_parents,
    const int[::1] needed,
    const double[:, :, ::1] source,
    const double[::1] facing,
    const int[::1] parents,
    const int[::1] wanted,
    const int[:, ::1] drivers,
    const double[::1] blends,
    const double[:, :, ::1] offsets,
    const double[:, ::1] rest,
    double[:, ::1] source_world,
    double[:, ::1] world,
    double[:, :, ::1] out,
):
    """Give each `wanted` joint the world rotation `facing * driver * offset`, and store it relative to its parent.

    A joint has two drivers, mixed by its blend, and keeps its `rest` if the first is -1. `needed` lists the drivers and
    their ancestors. `source_world` and `world` are scratch. Each track stays in one hemisphere.
    """
    cdef Py_ssize_t frame, slot, joint, parent
    cdef Quat above, rotation, local
    with nogil:
        for frame in range(source.shape[0]):
            for slot in range(needed.shape[0]):
                joint = needed[slot]
                parent = source_parents[joint]
                above = load_quat(&source_world[parent, 0]) if parent >= 0 else load_quat(&facing[0])
                store_quat(&source_world[joint, 0], mul(above, load_quat(&source[frame, joint, 0])))
            for slot in range(wanted.shape[0]):
                joint = wanted[slot]
                above = load_quat(&world[parents[joint], 0]) if parents[joint] >= 0 else quat(0, 0, 0, 1)
                if drivers[joint, 0] < 0:
                    local = load_quat(&rest[joint, 0])
                    rotation = mul(above, local)
                else:
                    rotation = mul(load_quat(&source_world[drivers[joint, 0], 0]), load_quat(&offsets[joint, 0, 0]))
                    if blends[joint] > 0:
                        rotation = mixed_rotation(
                            rotation,
                            mul(load_quat(&source_world[drivers[joint, 1], 0]), load_quat(&offsets[joint, 1, 0])),
                            blends[joint],
                        )
                    local = in_hemisphere_of(
                        mul(conjugate(above), rotation),
                        load_quat(&out[frame - 1, joint, 0]) if frame else load_quat(&rest[joint, 0]),
                    )
                store_quat(&world[joint, 0], rotation)
                store_quat(&out[frame, joint, 0], local)


cdef inline double roll_from(Quat rest, Quat rotation, Vec axis) noexcept nogil:
    """The part of a joint's turn away from its rest that is about an axis of its own, from -pi to pi."""
    cdef Quat away = in_hemisphere_of(mul(conjugate(rest), rotation), quat(0, 0, 0, 1))
    return 2 * atan2(dot(vec(away.x, away.y, away.z), axis), away.w)


def share_roll(
    double[:, :, ::1] rotations,
    const int[::1] joints,
    const int[::1] above,
    const double[:, ::1] axes,
    const double[:, ::1] rest,
    const double[:, ::1] weights,
    double[:, ::1] rolls,
):
    """Roll a bone's `joints` about its length, each without disturbing those below it.

    The first is the bone and the last the joint at its end. Each rolls by its two `weights` times the rolls of those
    two. `above` gives each one's parent among them, `axes` the bone in its frame, and `rolls` is scratch.
    """
    cdef Py_ssize_t frame, slot, last = joints.shape[0] - 1
    cdef double own, end = 0, angle
    cdef bint follows_end = False
    cdef Quat roll, local
    for slot in range(last):
        follows_end |= weights[slot, 1] != 0
    with nogil:
        for frame in range(rotations.shape[0]):
            own = roll_from(load_quat(&rest[0, 0]), load_quat(&rotations[frame, joints[0], 0]), load_vec(&axes[0, 0]))
            if follows_end:
                local = load_quat(&rotations[frame, joints[last], 0])
                end = roll_from(load_quat(&rest[last, 0]), local, load_vec(&axes[last, 0]))
            for slot in range(last + 1):
                angle = weights[slot, 0] * own + weights[slot, 1] * end
                roll = about(load_vec(&axes[slot, 0]), angle) if angle else quat(0, 0, 0, 1)
                store_quat(&rolls[slot, 0], roll)
                local = mul(load_quat(&rotations[frame, joints[slot], 0]), roll)
                if slot:
                    local = mul(conjugate(load_quat(&rolls[above[slot], 0])), local)
                if frame:
                    local = in_hemisphere_of(local, load_quat(&rotations[frame - 1, joints[slot], 0]))
                store_quat(&rotations[frame, joints[slot], 0], local)
