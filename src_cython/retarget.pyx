"""Carrying rotations from one skeleton over to another."""

from libc.math cimport atan2, cos, sin

from geometry cimport (
    Quat, Vec, conjugate, dot, load_quat, load_vec, mul, normalised, quat, scale, store_quat, store_vec, sub, unrotate,
    vec
)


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


def measure_roll(
    const double[:, :, ::1] rotations,
    Py_ssize_t joint,
    const double[::1] rest,
    const double[::1] axis,
    double[::1] angles,
):
    """The part of a joint's turn away from its rest that is about an axis of its own, from -pi to pi."""
    cdef Py_ssize_t frame
    cdef Quat away, undo = conjugate(load_quat(&rest[0]))
    with nogil:
        for frame in range(rotations.shape[0]):
            away = in_hemisphere_of(mul(undo, load_quat(&rotations[frame, joint, 0])), quat(0, 0, 0, 1))
            angles[frame] = 2 * atan2(dot(vec(away.x, away.y, away.z), load_vec(&axis[0])), away.w)


def rolls_about(const double[::1] axis, const double[::1] angles, double[:, ::1] rolls):
    cdef Py_ssize_t frame
    with nogil:
        for frame in range(angles.shape[0]):
            store_vec(&rolls[frame, 0], scale(load_vec(&axis[0]), sin(angles[frame] / 2)))
            rolls[frame, 3] = cos(angles[frame] / 2)


def roll_joint(
    double[:, :, ::1] rotations, Py_ssize_t joint, const double[:, ::1] rolls, const double[:, ::1] parent_rolls
):
    """Roll a joint in its own frame, and take its parent's roll back off it. Its track stays in one hemisphere."""
    cdef Py_ssize_t frame
    cdef Quat rolled, local = load_quat(&rotations[0, joint, 0])
    with nogil:
        for frame in range(rotations.shape[0]):
            rolled = mul(load_quat(&rotations[frame, joint, 0]), load_quat(&rolls[frame, 0]))
            local = in_hemisphere_of(mul(conjugate(load_quat(&parent_rolls[frame, 0])), rolled), local)
            store_quat(&rotations[frame, joint, 0], local)


def place_joint(
    double[:, :, ::1] rotations,
    double[:, :, ::1] translations,
    Py_ssize_t joint,
    const double[:, ::1] parent_positions,
    const double[:, ::1] parent_rotations,
    const double[:, ::1] positions,
    const double[:, ::1] world_rotations,
):
    """Give one joint the local poses that put it at these world poses. Its track stays in one hemisphere."""
    cdef Py_ssize_t frame
    cdef Quat above, local = load_quat(&rotations[0, joint, 0])
    cdef Vec offset
    with nogil:
        for frame in range(rotations.shape[0]):
            above = load_quat(&parent_rotations[frame, 0])
            local = in_hemisphere_of(mul(conjugate(above), load_quat(&world_rotations[frame, 0])), local)
            offset = sub(load_vec(&positions[frame, 0]), load_vec(&parent_positions[frame, 0]))
            store_quat(&rotations[frame, joint, 0], local)
            store_vec(&translations[frame, joint, 0], unrotate(above, offset))
