"""Carrying rotations from one skeleton over to another."""

from libc.math cimport atan2, sqrt

from geometry cimport (
    Quat,
    Vec,
    about,
    add,
    clamp,
    conjugate,
    cross,
    dot,
    load_quat,
    load_vec,
    mul,
    normalised,
    quat,
    rotate,
    scale,
    seen_from,
    store_quat,
    store_vec,
    sub,
    unrotate,
    vec,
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


cdef inline double roll_from(Quat rest, Quat rotation, Vec axis) noexcept nogil:
    """The part of a joint's turn away from its rest that is about an axis of its own, from -pi to pi."""
    cdef Quat away = in_hemisphere_of(mul(conjugate(rest), rotation), quat(0, 0, 0, 1))
    return 2 * atan2(dot(vec(away.x, away.y, away.z), axis), away.w)


def share_rolls(
    double[:, :, ::1] rotations,
    const int[::1] starts,
    const int[::1] joints,
    const int[::1] above,
    const double[:, ::1] axes,
    const double[:, ::1] rest,
    const double[:, ::1] weights,
    double[:, ::1] rolls,
):
    """Roll each bone's `joints` about its length, each without disturbing those below it.

    A bone has the rows from its place in `starts` to the next: first itself, and last the joint at its end. Each rolls
    by its two `weights` times the rolls of those two. `above` gives each one's parent among its bone's rows, `axes` the
    bone in its frame, and `rolls` is scratch.
    """
    cdef Py_ssize_t frame, bone, first, last, row
    cdef double own, end, angle
    cdef Quat roll, local
    with nogil:
        for frame in range(rotations.shape[0]):
            for bone in range(starts.shape[0] - 1):
                first, last = starts[bone], starts[bone + 1] - 1
                local = load_quat(&rotations[frame, joints[first], 0])
                own = roll_from(load_quat(&rest[first, 0]), local, load_vec(&axes[first, 0]))
                local = load_quat(&rotations[frame, joints[last], 0])
                end = roll_from(load_quat(&rest[last, 0]), local, load_vec(&axes[last, 0]))
                for row in range(first, last + 1):
                    angle = weights[row, 0] * own + weights[row, 1] * end
                    roll = about(load_vec(&axes[row, 0]), angle) if angle else quat(0, 0, 0, 1)
                    store_quat(&rolls[row, 0], roll)
                    local = mul(load_quat(&rotations[frame, joints[row], 0]), roll)
                    if row > first:
                        local = mul(conjugate(load_quat(&rolls[first + above[row], 0])), local)
                    if frame:
                        local = in_hemisphere_of(local, load_quat(&rotations[frame - 1, joints[row], 0]))
                    store_quat(&rotations[frame, joints[row], 0], local)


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


def bend_toes(
    const double[::1] depths,
    const double[:, ::1] ankle_rotations,
    const double[::1] side,
    const double[:, ::1] balls,
    double[:, ::1] tips,
    double[:, ::1] toe_rotations,
    double[:, ::1] bends,
):
    """Lift each tip by its depth, if positive, with a turn about the foot's `side` axis.

    `bends` gets those turns in the toe's own frame. Toes that point backwards leave the floor backwards, and keep to
    one way for as long as they are in it.
    """
    cdef Py_ssize_t start = 0, stop, frame
    cdef double forwards
    cdef Vec axis, toes
    cdef Quat turn, before
    with nogil:
        while start < depths.shape[0]:
            stop, forwards = start, 0
            while stop < depths.shape[0] and depths[stop] > 0:
                axis = rotate(load_quat(&ankle_rotations[stop, 0]), load_vec(&side[0]))
                forwards += cross(axis, sub(load_vec(&tips[stop, 0]), load_vec(&balls[stop, 0]))).y
                stop += 1
            for frame in range(start, stop):
                axis = rotate(load_quat(&ankle_rotations[frame, 0]), load_vec(&side[0]))
                toes = sub(load_vec(&tips[frame, 0]), load_vec(&balls[frame, 0]))
                turn = lifting_turn(toes, axis, depths[frame], 1 if forwards >= 0 else -1)
                before = load_quat(&toe_rotations[frame, 0])
                store_quat(&bends[frame, 0], seen_from(before, turn))
                store_quat(&toe_rotations[frame, 0], mul(turn, before))
                store_vec(&tips[frame, 0], add(load_vec(&balls[frame, 0]), rotate(turn, toes)))
            if stop < depths.shape[0]:
                store_quat(&bends[stop, 0], quat(0, 0, 0, 1))
            start = stop + 1


cdef inline Quat lifting_turn(Vec arm, Vec axis, double lift, double way) noexcept nogil:
    """A turn by t puts the arm's end at a height of a cos t + b sin t over the centre of its circle.

    Of the two turns that raise it by `lift`, a `way` of 1 picks the one at which it is still rising.
    """
    cdef double a = arm.y - dot(arm, axis) * axis.y, b = cross(axis, arm).y
    cdef double radius = sqrt(a * a + b * b)
    if radius == 0:
        return quat(0, 0, 0, 1)
    cdef double up = clamp((a + lift) / radius, -1, 1), out = way * sqrt(1 - up * up)
    cdef Vec sine = scale(axis, b * up - a * out)
    return normalised(quat(sine.x, sine.y, sine.z, radius * (1 + 1e-12) + a * up + b * out))
