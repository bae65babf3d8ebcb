"""The vertices and faces of a Wavefront OBJ. It uses the scanners of numbers.pyx."""


cdef enum:
    OBJ_OK = 0
    OBJ_BAD_VERTEX = 1
    OBJ_BAD_FACE = 2
    OBJ_NO_SUCH_VERTEX = 3


cdef inline const unsigned char* next_word(const unsigned char* at) noexcept nogil:
    """Past blanks, and past a line's end after a backslash."""
    while True:
        if is_blank(at[0]):
            at += 1
        elif at[0] == c'\\' and (at[1] == c'\n' or at[1] == c'\r'):
            at += 3 if at[1] == c'\r' and at[2] == c'\n' else 2
        else:
            return at


cdef inline bint ends_statement(unsigned char letter) noexcept nogil:
    return is_line_end(letter) or letter == c'#' or letter == 0x1a


cdef inline bint ends_word(unsigned char letter) noexcept nogil:
    return is_blank(letter) or ends_statement(letter) or letter == c'\\'


def scan_obj(bytes text, double[:, ::1] vertices, int[::1] corners, int[::1] sizes):
    """Returns (OBJ_ status, offset reached, vertices, corners, faces). Given empty arrays, it only counts."""
    cdef const unsigned char* begin = text  # bytes end in a zero, which stops every scan
    cdef const unsigned char* end = begin + len(text)
    cdef const unsigned char* at = begin
    cdef const unsigned char* after
    cdef Py_ssize_t axis, first, vertex = 0, corner = 0, face = 0
    cdef bint fills = vertices.shape[0] > 0
    cdef int status = OBJ_OK
    cdef double number
    with nogil:
        while at < end and status == OBJ_OK:
            at = next_word(at)
            if at[0] == c'v' and ends_word(at[1]):
                at += 1
                for axis in range(3 * fills):
                    after = parse_number(next_word(at), &vertices[vertex, axis])
                    if after == NULL or not ends_word(after[0]):
                        status = OBJ_BAD_VERTEX
                        break
                    at = after
                vertex += 1
            elif at[0] == c'f' and ends_word(at[1]):
                at, first = next_word(at + 1), corner
                while not ends_statement(at[0]):
                    after = parse_number(at, &number)
                    if after == NULL or number != <long long>number or not (ends_word(after[0]) or after[0] == c'/'):
                        status = OBJ_BAD_FACE
                        break
                    if fills:
                        number += vertex if number < 0 else -1
                        if not 0 <= number < vertices.shape[0]:
                            status = OBJ_NO_SUCH_VERTEX
                            break
                        corners[corner] = <int>number
                    while not ends_word(after[0]):  # its texture point and normal
                        after += 1
                    at, corner = next_word(after), corner + 1
                if status == OBJ_OK and corner - first < 3:
                    status = OBJ_BAD_FACE
                if fills:
                    sizes[face] = <int>(corner - first)
                face += 1
            if status == OBJ_OK:
                while not is_line_end(at[0]):
                    at += 1
                at += 1
    return status, at - begin, vertex, corner, face
