"""The MEL of a Maya ASCII file: statements, their words, and their flags."""

import math
import re

_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_PIECE = re.compile(rf"{_STRING}|//[^\n]*|;", re.DOTALL)
_WORD = re.compile(rf'{_STRING}|[^\s"(){{}},]+', re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_TRUTHS = {"yes": 1.0, "on": 1.0, "true": 1.0, "no": 0.0, "off": 0.0, "false": 0.0}


class Text(str):
    """A word that stood in quotes, and so is neither a flag nor a number."""

    __slots__ = ()


def statements(source):
    start = 0
    for piece in _PIECE.finditer(source):
        if piece[0] == ";":
            yield source[start : piece.start()].strip()
            start = piece.end()
        elif piece[0][0] == "/" and not source[start : piece.start()].strip():
            start = piece.end()


def words(statement):
    found, joins = [], False
    for word in _WORD.findall(statement):
        if word[0] == '"':
            text = re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), word[1:-1])
            found.append(Text(found.pop() + text if joins else text))
        elif word != "+":
            found.append(word)
        joins = word == "+"
    return found


def split_flags(given, switches=()):
    """Flags by name, and the other words. A flag takes one value unless it is among the switches."""
    flags, rest, given = {}, [], iter(given)
    for word in given:
        if word[:1] == "-" and word[1:2].isalpha() and not isinstance(word, Text):
            flags[word[1:]] = "yes" if word[1:] in switches else next(given, "")
        else:
            rest.append(word)
    return flags, rest


def number(word):
    value = _TRUTHS[word] if word in _TRUTHS else float(word)
    if not math.isfinite(value):
        raise ValueError(f"{word} is no finite number")
    return value
