"""IK for a ball joint followed by any number of hinges. Equation numbers are Girard and Maciejewski's (1985)."""

from libc.math cimport M_PI, atan2, fabs

from geometry cimport (
    Quat, Vec, about, add, clamp, conjugate, cross, dot, load_quat, load_vec, mul, norm, quat, reject, rotate,
    seen_from, shortest_arc, store_quat, sub
)


cdef struct Link:
    # A bone and the hinge at its upper end, which the first bone lacks. Vectors are in the world, as tracked.
    Vec bone
    Vec axis
    Vec posed_bone  # under the folds so far
    Vec posed_axis
    double bend  # from straight, as tracked
    double fold  # beyond the tracked pose
    double least, most
    double centre, ease  # ease is 1 / gain
    double slope  # its entry of the Jacobian


LINK_DOUBLES = sizeof(Link) // sizeof(double)

cdef int MOST_ITERATIONS = 150
cdef int PULLING_ITERATIONS = 5  # by then the pull has done its work, and without it the rest is Newton's method
cdef double LONGEST_STEP = 0.35  # radians; further, the linear model of eq 1 is not to be trusted
cdef double OPENING_BEND = 0.1  # a straight hinge has no slope, so one that must shorten the leg starts from here
cdef double TIGHTEST_BEND = 0.95 * M_PI
cdef double FADING_PULL = 0.8  # per iteration: near a straight leg a full pull overshoots, and the target must win
cdef double DAMPING = 0.2  # of the leg's length: about how sharply distance curves with a hinge's angle
cdef double LAST_STEP = 1e-6  # radians; the miss that it leaves is about its square
cdef double TOLERANCE = 1e-7  # of the leg's length


cdef inline Quat fold_links(Link* links, Py_ssize_t count) noexcept nogil:
    """Pose the bones by their folds. Returns the turn that those give the last one."""
    cdef Quat turn = quat(0, 0, 0, 1)
    cdef Py_ssize_t index
    links[0].posed_bone = links[0].bone
    for index in range(1, count):
        turn = mul(turn, about(links[index].axis, links[index].fold))
        links[index].posed_bone = rotate(turn, links[index].bone)
        links[index].posed_axis = rotate(turn, links[index].axis)
    return turn


cdef inline Vec chain_end(const Link* links, Py_ssize_t count) noexcept nogil:
    cdef Vec end = links[0].posed_bone
    cdef Py_ssize_t index
    for index in range(1, count):
        end = add(end, links[index].posed_bone)
    return end


cdef inline void find_slopes(Link* links, Py_ssize_t count, Vec end) noexcept nogil:
    """Eq 3: a hinge moves the end by axis x (end - hinge). Only the part along the leg changes its length."""
    cdef Vec lever = end
    cdef Py_ssize_t index
    for index in range(1, count):
        lever = sub(lever, links[index - 1].posed_bone)
        links[index].slope = dot(cross(links[index].posed_axis, lever), end) / (norm(end) + 1e-300)


cdef inline double step_folds(Link* links, Py_ssize_t count, double miss, double urge, double reach) noexcept nogil:
    """Eq 6: step = J+ miss + (I - J+ J) pull = pull + J+ (miss - J pull). Returns the largest step.

    J+ = G J' / (J G J' + damping) is the pseudoinverse of eqs 4 and 5, weighted by the hinges' ease G. With that
    weighting, centre - fold is the whole Newton step on H, and the pull is the share `urge` of it.
    The damping grows with the miss, so it calms a leg that cannot reach and costs no accuracy in one that can.
    """
    cdef Py_ssize_t index, trial
    cdef double rest, size, share = 0, step, largest = 0
    cdef Link* link
    for trial in range(2):  # the second leaves out the hinges that the first pressed on their limits
        rest, size = miss, 1e-12 * reach * reach
        for index in range(1, count):
            link = &links[index]
            if trial == 0 or fold_step(link, urge, share) != 0:
                rest -= link.slope * urge * (link.centre - link.fold)
                size += link.ease * (link.slope * link.slope + DAMPING * reach * fabs(miss))
        share = rest / size
    for index in range(1, count):
        largest = max(largest, fabs(fold_step(&links[index], urge, share)))
    step = LONGEST_STEP / max(largest, LONGEST_STEP)
    for index in range(1, count):
        links[index].fold += step * fold_step(&links[index], urge, share)
    return largest


cdef inline double fold_step(const Link* link, double urge, double share) noexcept nogil:
    cdef double step = urge * (link.centre - link.fold) + link.ease * link.slope * share
    return clamp(step, link.least - link.fold, link.most - link.fold)


cdef inline void limit_hinge(Link* link, Vec bone_above) noexcept nogil:
    """A hinge may straighten, but never pass straight: that would invert a knee or a hock."""
    cdef Vec above = reject(bone_above, link.axis), below = reject(link.bone, link.axis)
    link.bend = atan2(dot(cross(above, below), link.axis), dot(above, below))
    link.least, link.most = min(-link.bend, 0.0), max(TIGHTEST_BEND - link.bend, 0.0)


cdef inline Quat converge(Link* links, Py_ssize_t count, double distance, double urge, double reach) noexcept nogil:
    cdef Py_ssize_t iteration
    cdef Vec end
    for iteration in range(MOST_ITERATIONS):
        fold_links(links, count)
        end = chain_end(links, count)
        find_slopes(links, count, end)
        if step_folds(links, count, distance - norm(end), urge, reach) < LAST_STEP:
            break
        urge *= FADING_PULL if iteration < PULLING_ITERATIONS else 0
    return fold_links(links, count)


cdef inline Quat solve_folds(Link* links, Py_ssize_t count, double distance) noexcept nogil:
    """From the centre angles; and if those leave the leg stuck straight, again from a little bend, with no pull."""
    cdef double reach = norm(links[0].bone)
    cdef Py_ssize_t index
    cdef Quat turn
    for index in range(1, count):
        reach += norm(links[index].bone)
        limit_hinge(&links[index], links[index - 1].bone)
        links[index].fold = clamp(links[index].centre, links[index].least, links[index].most)
    turn = converge(links, count, distance, 1, reach)
    if norm(chain_end(links, count)) - distance < TOLERANCE * reach:
        return turn
    for index in range(1, count):
        links[index].fold = max(OPENING_BEND - links[index].bend, 0.0)
    return converge(links, count, distance, 0, reach)


def pose_chain(
    const double[:, :, ::1] positions,
    const double[:, :, ::1] rotations,
    const double[:, ::1] hinges,
    const double[::1] gains,
    const double[:, ::1] centres,
    const double[:, ::1] aims,
    const double[:, ::1] foot_turns,
    double[:, ::1] scratch,
    double[:, :, ::1] turns,
):
    """Each joint's turn in its own frame, as pose_two_bones gives. `scratch` holds a Link per bone."""
    cdef Link* links = <Link*>&scratch[0, 0]
    cdef Py_ssize_t frame, index, count = scratch.shape[0]
    cdef Quat folded, swing, foot
    cdef Link* link
    with nogil:
        for frame in range(aims.shape[0]):
            for index in range(count):
                link = &links[index]
                link.bone = sub(load_vec(&positions[index + 1, frame, 0]), load_vec(&positions[index, frame, 0]))
                if index:
                    link.axis = rotate(load_quat(&rotations[index, frame, 0]), load_vec(&hinges[index - 1, 0]))
                    link.centre, link.ease = centres[frame, index - 1], 1 / gains[index - 1]
            folded = solve_folds(links, count, norm(load_vec(&aims[frame, 0])))
            swing = shortest_arc(chain_end(links, count), load_vec(&aims[frame, 0]))
            foot = mul(conjugate(mul(swing, folded)), load_quat(&foot_turns[frame, 0]))
            store_quat(&turns[0, frame, 0], seen_from(load_quat(&rotations[0, frame, 0]), swing))
            for index in range(1, count):
                store_quat(&turns[index, frame, 0], about(load_vec(&hinges[index - 1, 0]), links[index].fold))
            store_quat(&turns[count, frame, 0], seen_from(load_quat(&rotations[count, frame, 0]), foot))
