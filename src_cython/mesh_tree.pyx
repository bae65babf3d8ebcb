"""Building a tree of boxes over triangles.

Node 0 is the root. A node's `links` are (first triangle, count) in a leaf, and else (second child, 0): its first child
is the next node. Its `boxes` row is the least corner and then the greatest.
"""

from libc.math cimport INFINITY


cdef enum:
    LEAF_TRIANGLES = 6
    DEEPEST_MIDDLE_SPLIT = 48  # below this depth runs are halved, so that no tree is deeper than TREE_STACK
    TREE_STACK = 96


cdef struct Centre:
    float[3] at  # precision decides only how well the tree is balanced
    int triangle


cdef struct Growing:
    const double* vertices
    const int* triangles
    Centre* centres
    int* ordered
    int* links
    double* boxes
    int nodes


def grow_tree(
    const double[:, ::1] vertices,
    const int[:, ::1] triangles,
    int[:, ::1] scratch,
    int[:, ::1] ordered,
    int[:, ::1] links,
    double[:, ::1] boxes,
):
    """Returns the number of nodes, at most twice the triangles. `scratch` is (triangles, 4).

    `ordered` gets the triangles in the order of the leaves.
    """
    cdef Growing tree
    cdef int index, axis, corner, count = <int>triangles.shape[0]
    cdef double total
    tree.vertices, tree.triangles, tree.centres = &vertices[0, 0], &triangles[0, 0], <Centre*>&scratch[0, 0]
    tree.ordered, tree.links, tree.boxes, tree.nodes = &ordered[0, 0], &links[0, 0], &boxes[0, 0], 0
    with nogil:
        for index in range(count):
            tree.centres[index].triangle = index
            for axis in range(3):
                total = 0
                for corner in range(3):
                    total += vertices[triangles[index, corner], axis] - vertices[0, axis]
                tree.centres[index].at[axis] = <float>total
        grow_node(&tree, 0, count, 0)
    return tree.nodes


cdef Py_ssize_t grow_node(Growing* tree, int start, int stop, int depth) noexcept nogil:
    cdef Py_ssize_t node = tree.nodes, second
    cdef int axis, middle
    cdef double* box = tree.boxes + 6 * node
    tree.nodes += 1
    if stop - start <= LEAF_TRIANGLES:
        tree.links[2 * node], tree.links[2 * node + 1] = start, stop - start
        fill_leaf(tree, start, stop, box)
        return node
    middle = split_centres(tree.centres, start, stop) if depth < DEEPEST_MIDDLE_SPLIT else start
    if middle == start or middle == stop:
        middle = (start + stop) // 2
    grow_node(tree, start, middle, depth + 1)
    second = grow_node(tree, middle, stop, depth + 1)
    tree.links[2 * node], tree.links[2 * node + 1] = <int>second, 0
    for axis in range(3):
        box[axis] = min(box[6 + axis], tree.boxes[6 * second + axis])
        box[3 + axis] = max(box[9 + axis], tree.boxes[6 * second + 3 + axis])
    return node


cdef inline void fill_leaf(Growing* tree, int start, int stop, double* box) noexcept nogil:
    cdef Py_ssize_t index, corner, axis, vertex
    for axis in range(3):
        box[axis], box[3 + axis] = INFINITY, -INFINITY
    for index in range(start, stop):
        for corner in range(3):
            vertex = tree.triangles[3 * tree.centres[index].triangle + corner]
            tree.ordered[3 * index + corner] = <int>vertex
            for axis in range(3):
                box[axis] = min(box[axis], tree.vertices[3 * vertex + axis])
                box[3 + axis] = max(box[3 + axis], tree.vertices[3 * vertex + axis])


cdef inline int split_centres(Centre* centres, int start, int stop) noexcept nogil:
    """Part the centres at the middle of their widest axis. Returns where the upper ones begin."""
    cdef float[3] low
    cdef float[3] high
    cdef int index, axis, widest = 0, lower = start
    cdef float middle
    cdef Centre centre
    for axis in range(3):
        low[axis] = high[axis] = centres[start].at[axis]
    for index in range(start, stop):
        for axis in range(3):
            low[axis], high[axis] = min(low[axis], centres[index].at[axis]), max(high[axis], centres[index].at[axis])
    for axis in range(1, 3):
        if high[axis] - low[axis] > high[widest] - low[widest]:
            widest = axis
    middle = (low[widest] + high[widest]) / 2
    for index in range(start, stop):
        centre = centres[index]
        centres[index] = centres[lower]
        centres[lower] = centre
        lower += centre.at[widest] < middle
    return lower
