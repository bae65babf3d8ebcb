"""The inner loops of contact detection and of measuring slide. A step is the move from one frame to the next."""

from libc.math cimport INFINITY, fabs

from geometry cimport Quat, Vec, add, dot, load_quat, load_vec, rotate, scale, store_vec, sub, vec


def vote_on_drift(
    const double[:, :, ::1] velocities,
    const double[:, ::1] heights,
    const double[::1] ceiling,
    double level_speed,
    const double[:, ::1] drift,
    const double[::1] gate,
    const double[::1] scatter,
    double pull_to_rest,
    double[:, ::1] votes,
    double[::1] weights,
):
    """In each step, of the low and level points, the one nearest the drift so far votes with a Geman-McClure weight.

    A vote for no drift, of weight `pull_to_rest`, is mixed in.
    """
    cdef Py_ssize_t step, point, voter
    cdef Vec velocity, miss, best
    cdef double size, least, weight
    with nogil:
        for step in range(weights.shape[0]):
            least, voter = INFINITY, 0
            for point in range(heights.shape[0]):
                if heights[point, step] < ceiling[step]:
                    velocity = load_vec(&velocities[point, step, 0])
                    miss = sub(velocity, load_vec(&drift[step, 0]))
                    size = dot(miss, miss) if fabs(velocity.y) < level_speed else INFINITY
                    voter = point if size < least else voter
                    least = min(least, size)
            best = vec(velocities[voter, step, 0], 0, velocities[voter, step, 2])
            weight = 1 / (1 + least / (scatter[step] * scatter[step])) if least < gate[step] * gate[step] else 0
            weights[step] = weight * weight + pull_to_rest
            store_vec(&votes[step, 0], scale(best, weight * weight / weights[step]))


def clear_slow_turns(
    const Py_ssize_t[::1] edges,
    const unsigned char[::1] moving,
    const double[:, ::1] rotations,
    Py_ssize_t reach,
    double least_cosine,
    unsigned char[::1] flat,
):
    """Clear the `moving` steps about which the foot turns too far, looking `reach` frames each way within their run."""
    cdef Py_ssize_t run, step, start, stop
    cdef Quat a, b
    with nogil:
        for run in range(edges.shape[0] // 2):
            start, stop = edges[2 * run], edges[2 * run + 1]
            for step in range(start, stop):
                if moving[step]:
                    a = load_quat(&rotations[max(step - reach, start), 0])
                    b = load_quat(&rotations[min(step + reach, stop), 0])
                    flat[step] = fabs(a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w) > least_cosine


def pivot_slips(
    const double[:, :, ::1] points, const signed char[::1] held, const double[:, ::1] ground, double[:, ::1] slips
):
    """How far the point numbered in `held` moves over the ground in each step; zero where that is -1."""
    cdef Py_ssize_t step
    cdef Vec slip
    with nogil:
        for step in range(held.shape[0]):
            slip = vec(0, 0, 0)
            if held[step] >= 0:
                slip = sub(load_vec(&points[held[step], step + 1, 0]), load_vec(&points[held[step], step, 0]))
                slip = sub(slip, load_vec(&ground[step, 0]))
            store_vec(&slips[step, 0], slip)


def turn_about_ball(const double[:, :, ::1] points, const double[:, ::1] turns, double[:, :, ::1] out):
    """A foot's points, turned in the world about its ball."""
    cdef Py_ssize_t frame, point
    cdef Vec ball, arm
    with nogil:
        for frame in range(turns.shape[0]):
            ball = load_vec(&points[1, frame, 0])
            for point in range(3):
                arm = sub(load_vec(&points[point, frame, 0]), ball)
                store_vec(&out[point, frame, 0], add(ball, rotate(load_quat(&turns[frame, 0]), arm)))


def decode_margins(const double[::1] evidence, double switch_cost, double[::1] margins):
    """Two-state Viterbi decoding: by how much the best path that is down in a step beats the best that is up.

    With two states only the difference of their costs matters, and a switch caps what one step hands to the next.
    """
    cdef Py_ssize_t step
    cdef double lead = 0
    with nogil:
        for step in range(evidence.shape[0]):
            margins[step] = lead + evidence[step]
            lead = min(max(margins[step], -switch_cost), switch_cost)
        lead = 0
        for step in range(evidence.shape[0] - 1, -1, -1):
            margins[step] += lead
            lead = min(max(lead + evidence[step], -switch_cost), switch_cost)
