"""The records of binary FBX. `check_fbx_block` vouches for the offsets that the others follow.

A record is its end offset, the number and byte length of its values, its name, the values, and then maybe child
records closed by a null header. The three numbers have `word` bytes each. Offsets are absolute.
"""

from libc.stdint cimport int16_t, int32_t, int64_t, int8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

cdef enum FbxFault:
    FBX_SOUND, FBX_CUT_SHORT, FBX_BAD_LENGTH, FBX_TOO_DEEP, FBX_TOO_MANY

cdef struct FbxHeader:
    uint64_t end, count, size
    Py_ssize_t name, values  # offsets

cdef union FbxScalar:
    int8_t int8
    int16_t int16
    int32_t int32
    int64_t int64
    float float32
    double float64
    uint32_t words[3]


cdef inline bint load_fbx_header(
    const char* data, Py_ssize_t at, Py_ssize_t limit, int word, FbxHeader* header
) noexcept nogil:
    """False where a block ends: at a null header, or with no room for one."""
    header.end = header.count = header.size = 0
    header.name = header.values = at + 3 * word + 1
    if header.name > limit:
        return False
    memcpy(&header.end, data + at, word)
    memcpy(&header.count, data + at + word, word)
    memcpy(&header.size, data + at + 2 * word, word)
    header.values += <unsigned char>data[header.name - 1]
    return header.end != 0 or header.values != header.name


cdef FbxFault walk_fbx_block(
    const char* data, Py_ssize_t* at, Py_ssize_t limit, int word, bint is_top, int depth, Py_ssize_t* budget
) noexcept nogil:
    cdef FbxHeader header
    cdef FbxFault fault
    while load_fbx_header(data, at[0], limit, word, &header):
        budget[0] -= 1
        if budget[0] < 0:
            return FBX_TOO_MANY
        if header.end > <uint64_t>limit:
            return FBX_CUT_SHORT if is_top else FBX_BAD_LENGTH
        if header.size > header.end or header.values + header.size > header.end or header.count > header.size:
            return FBX_BAD_LENGTH
        at[0] = header.values + <Py_ssize_t>header.size
        if at[0] < <Py_ssize_t>header.end:
            if depth == 0:
                return FBX_TOO_DEEP
            fault = walk_fbx_block(data, at, <Py_ssize_t>header.end, word, False, depth - 1, budget)
            if fault != FBX_SOUND:
                return fault
            at[0] = <Py_ssize_t>header.end
    if is_top:
        at[0] = header.name
        return FBX_CUT_SHORT if header.name > limit else FBX_SOUND
    return FBX_BAD_LENGTH if header.name < limit else FBX_SOUND


def check_fbx_block(bytes content, Py_ssize_t at, int word, int max_depth, Py_ssize_t max_records):
    """Walk a whole file's records. Return an FbxFault, and the offset of that fault or else of the footer."""
    cdef const char* data = content
    cdef Py_ssize_t limit = len(content)
    cdef FbxFault fault
    with nogil:
        fault = walk_fbx_block(data, &at, limit, word, True, max_depth, &max_records)
    return <int>fault, at


cdef class FbxDecoder:
    """Python values from a checked file. An array stays packed, as `packed(code, count, is_deflated, start, end)`."""

    cdef readonly bytes content
    cdef const char* data
    cdef int word
    cdef uint64_t max_values
    cdef object packed, decode_text

    def __init__(self, bytes content, int word, uint64_t max_values, packed, decode_text):
        self.content, self.word, self.max_values = content, word, max_values
        self.data, self.packed, self.decode_text = self.content, packed, decode_text

    def block(self, Py_ssize_t at, Py_ssize_t limit):
        """Per record of a block: its name, its number of values, where those start and end, and where it ends."""
        cdef FbxHeader header
        cdef list found = []
        while load_fbx_header(self.data, at, limit, self.word, &header):
            name = self.data[header.name:header.values].decode("latin-1")
            found.append((name, header.count, header.values, header.values + header.size, header.end))
            at = <Py_ssize_t>header.end
        return found

    def rows(self, Py_ssize_t at, Py_ssize_t limit, tuple path):
        """The values of each record found by following a path of names down from a block. "*" is any name."""
        cdef FbxHeader header
        cdef bytes name = path[0].encode()
        cdef Py_ssize_t size = len(name), end
        cdef bint is_any = name == b"*"
        cdef list found = []
        while load_fbx_header(self.data, at, limit, self.word, &header):
            at, end = <Py_ssize_t>header.end, header.values + <Py_ssize_t>header.size
            if is_any or (
                header.values - header.name == size and memcmp(self.data + header.name, <const char*>name, size) == 0
            ):
                if len(path) > 1:
                    found += self.rows(end, at, path[1:])
                else:
                    found.append(self.values(header.values, end, header.count))
        return found

    cpdef tuple values(self, Py_ssize_t start, Py_ssize_t limit, uint64_t count):
        """A record's values. ValueError(start) if they do not fit in it, or are too many."""
        cdef FbxScalar scalar
        cdef Py_ssize_t at = start, size, end
        cdef char code
        cdef list found = []
        if count > self.max_values:
            raise ValueError(start)
        for _ in range(count):
            code = self.data[at] if at < limit else 0
            size = fbx_value_size(code)
            if size == 0 or at + 1 + size > limit:
                raise ValueError(start)
            memcpy(&scalar, self.data + at + 1, size)
            at += 1 + size
            end = at + (scalar.words[2] if size == 12 else scalar.words[0] if code in b"SR" else 0)
            if end > limit:
                raise ValueError(start)
            if size == 12:
                found.append(self.packed(code, scalar.words[0], scalar.words[1] != 0, at, end))
            elif code == b"S":
                found.append(self.text(at, end))
            elif code == b"R":
                found.append(self.data[at:end])
            else:
                found.append(fbx_number(code, &scalar))
            at = end
        return tuple(found)

    cdef object text(self, Py_ssize_t start, Py_ssize_t end):
        try:
            return self.data[start:end].decode("utf-8")
        except UnicodeDecodeError:
            return self.decode_text(self.data[start:end])


cdef inline Py_ssize_t fbx_value_size(char code) noexcept nogil:
    """The bytes of a number, or of the header of a string or an array; 0 for an unknown code."""
    if code in b"SRIF":
        return 4
    if code in b"LD":
        return 8
    if code in b"bcilfd":
        return 12
    return 2 if code == b"Y" else 1 if code in b"BCZ" else 0


cdef inline object fbx_number(char code, const FbxScalar* scalar):
    if code == b"D":
        return scalar.float64
    if code == b"F":
        return scalar.float32
    if code == b"L":
        return scalar.int64
    return scalar.int32 if code == b"I" else scalar.int16 if code == b"Y" else scalar.int8
