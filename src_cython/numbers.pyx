"""Tables of decimal numbers to and from text, whatever the process's locale."""

from libc.math cimport fabs, pow
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy


cdef enum:
    ROW_OK = 0
    ROW_NOT_A_NUMBER = 1
    ROW_WRONG_LENGTH = 2

cdef double LARGEST_NUMBER = 1e12
cdef double[23] POWERS_OF_TEN = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
]
# For each of 0 to 999: its three digits, then how many are left without the trailing zeros.
cdef bytes three_digits = b"".join([b"%03d%c" % (n, len((b"%03d" % n).rstrip(b"0"))) for n in range(1000)] + [b"    "])
cdef const unsigned char* THREE_DIGITS = three_digits


cdef inline bint is_digit(unsigned char letter) noexcept nogil:
    return c'0' <= letter <= c'9'


cdef inline bint is_blank(unsigned char letter) noexcept nogil:
    return letter == c' ' or letter == c'\t'


cdef inline bint is_line_end(unsigned char letter) noexcept nogil:
    return letter == c'\n' or letter == c'\r' or letter == 0


cdef inline const unsigned char* parse_exponent(const unsigned char* text, int* exponent) noexcept nogil:
    cdef int sign = -1 if text[0] == c'-' else 1, power = 0
    text += text[0] == c'-' or text[0] == c'+'
    if not is_digit(text[0]):
        return NULL
    while is_digit(text[0]):
        power = min(power * 10 + (text[0] - c'0'), 9999)
        text += 1
    exponent[0] += sign * power
    return text


cdef inline const unsigned char* parse_number(const unsigned char* text, double* number) noexcept nogil:
    """Where the number at `text` ends, or NULL if there is none. Correctly rounded up to 15 digits."""
    cdef bint negative = text[0] == c'-'
    cdef uint64_t digits = 0
    cdef int exponent = 0
    cdef double value
    text += negative or text[0] == c'+'
    if not (is_digit(text[0]) or (text[0] == c'.' and is_digit(text[1]))):
        return NULL
    while is_digit(text[0]):
        if digits < 100000000000000000ULL:
            digits = digits * 10 + (text[0] - c'0')
        else:
            exponent += exponent < 9999
        text += 1
    if text[0] == c'.':
        text += 1
        while is_digit(text[0]):
            if digits < 100000000000000000ULL and exponent > -9999:
                digits = digits * 10 + (text[0] - c'0')
                exponent -= 1
            text += 1
    if text[0] == c'e' or text[0] == c'E':
        text = parse_exponent(text + 1, &exponent)
    value = <double>digits / POWERS_OF_TEN[-exponent] if -22 <= exponent <= 0 else <double>digits * pow(10, exponent)
    number[0] = -value if negative else value
    return text if value < LARGEST_NUMBER else NULL


def parse_rows(bytes text, Py_ssize_t start, double[:, ::1] rows):
    """Fill `rows` from the lines of `text` after `start`, until either ends. Blank lines are passed over.

    Returns (rows filled, offset reached, ROW_ status). A minus sign also separates, as fixed-width writers assume.
    """
    cdef const unsigned char* begin = text  # bytes end in a zero, which stops every scan
    cdef const unsigned char* at = begin + start
    cdef const unsigned char* after
    cdef Py_ssize_t row = 0, column = 0
    cdef int status = ROW_OK
    cdef double number
    with nogil:
        while row < rows.shape[0]:
            while is_blank(at[0]):
                at += 1
            if is_line_end(at[0]):
                if 0 < column != rows.shape[1]:
                    status = ROW_WRONG_LENGTH
                    break
                row += column > 0
                column = 0
                if at[0] == 0:
                    break
                at += 1
                continue
            after = parse_number(at, &number)
            if after == NULL or not (is_blank(after[0]) or is_line_end(after[0]) or after[0] == c'-'):
                status = ROW_NOT_A_NUMBER
                break
            if column < rows.shape[1]:
                rows[row, column] = number
            column += 1
            at = after
    return row, at - begin, status


cdef inline unsigned char* format_short(uint32_t millionths, unsigned char* text) noexcept nogil:
    """A number under 1000 with at most six decimals, as nearly all are. Branches would cost more than the digits."""
    cdef uint32_t whole = millionths // 1000000, upper = millionths // 1000 % 1000, lower = millionths % 1000
    cdef int skipped = (whole < 100) + (whole < 10)
    memcpy(text, THREE_DIGITS + 4 * whole + skipped, 4)
    text += 3 - skipped
    text[0] = c'.'
    memcpy(text + 1, THREE_DIGITS + 4 * upper, 4)
    memcpy(text + 4, THREE_DIGITS + 4 * lower, 4)
    cdef int decimals = 3 + THREE_DIGITS[4 * lower + 3] if lower else THREE_DIGITS[4 * upper + 3]
    return text + decimals + (decimals > 0)


cdef inline unsigned char* format_long(double size, unsigned char* text) noexcept nogil:
    """The shortest decimal that reads back as `size`, or its first 17 digits."""
    cdef int decimals = 0, count = 0
    cdef uint64_t digits = <uint64_t>(size + 0.5)
    cdef unsigned char backwards[24]
    while <double>digits / POWERS_OF_TEN[decimals] != size and digits < 10000000000000000ULL and decimals < 22:
        decimals += 1
        digits = <uint64_t>(size * POWERS_OF_TEN[decimals] + 0.5)
    while digits or count <= decimals:
        backwards[count] = c'0' + digits % 10
        digits //= 10
        count += 1
    while count:
        if count == decimals:
            text[0] = c'.'
            text += 1
        count -= 1
        text[0] = backwards[count]
        text += 1
    return text


cdef inline unsigned char* format_number(double number, unsigned char* text) noexcept nogil:
    """At most 26 letters."""
    cdef double size = min(fabs(number), LARGEST_NUMBER)
    cdef uint32_t millionths = <uint32_t>(min(size, 999.0) * 1e6 + 0.5)
    text[0] = c'-'
    text += number < 0
    return format_short(millionths, text) if millionths / 1e6 == size else format_long(size, text)


def format_rows(const double[:, ::1] rows, unsigned char[::1] text):
    """Write a line per row into `text`, which holds 27 letters a number. Returns how many letters were used."""
    cdef unsigned char* at = &text[0]
    cdef Py_ssize_t row, column
    with nogil:
        for row in range(rows.shape[0]):
            for column in range(rows.shape[1]):
                at = format_number(rows[row, column], at)
                at[0] = c' ' if column < rows.shape[1] - 1 else c'\n'
                at += 1
    return at - &text[0]
