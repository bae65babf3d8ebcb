"""Reading files as people save them, and writing them whole or not at all."""

from __future__ import annotations

import codecs
import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from takeforge_maya.errors import FileError, OptionError, shown

PathLike = str | os.PathLike[str]

MAX_FILE_BYTES = 2 << 30
DRAFT_PATTERN = ".takeforge-*.part"  # a file that is still being written

WRONG_ENCODING_REMEDY = "Name another with --encoding, or leave that out to have it detected."

# A few names are too little to tell more code pages apart: each one added takes some Western files for its own.
_DETECTED = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "utf-32-le",
    "utf-32-be",
    "cp1252",
    "cp932",
)
_KEYWORDS = 'ROOT {"Frames": 0.5}\n'  # parsers need a code page to spell such things as ASCII does
_NUMBERS_AS_LETTERS = bytes.maketrans(b"0123456789+-.,:[]", b"e" * 17)
_PADDING = b"\0\x1a"  # with the end-of-file mark of DOS
_SAMPLE_BLOCK_BYTES, _MAX_SAMPLE_BYTES = 1 << 10, 1 << 18


def as_path(value: object, role: str) -> Path:
    """A path that a script passed as `role`, such as "The file to load"."""
    if not isinstance(value, str | os.PathLike):
        raise OptionError(f"{role} must be a path, not {shown(value)}.")
    try:
        possible = b"\0" not in os.fsencode(value)
    except UnicodeEncodeError:
        possible = False
    if not possible:
        raise OptionError(f"{role} holds a character that no path can hold: {os.fspath(value)!a}. Check the path.")
    return Path(value)


def listed_paths(value: PathLike | Iterable[PathLike], role: str) -> list[PathLike]:
    """One path or several, each as it was written."""
    paths = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    for path in paths:
        as_path(path, role)
    return paths


def require_file(path: PathLike) -> None:
    try:
        mode = Path(path).stat().st_mode
    except PermissionError as error:
        raise FileError(f"{path}: cannot be read ({error.strerror}).") from error
    except (OSError, ValueError):
        raise FileError(f"{path}: no such file. Check the path.") from None
    if not stat.S_ISREG(mode):
        raise FileError(f"{path}: is {'a folder, ' * stat.S_ISDIR(mode)}not a file. Check the path.")


def read_bytes(path: PathLike, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    """A file's content. One past `max_bytes` is refused unread."""
    path = Path(path)
    try:
        require_file(path)
        size = path.stat().st_size
        if size > max_bytes:
            raise FileError(f"{path}: {size >> 20} MB is past the limit of {max_bytes >> 20} MB. Split the file.")
        return path.read_bytes()
    except OSError as error:
        raise FileError(f"{path}: cannot be read ({error.strerror}).") from error


def parse_encoding(name: object) -> str:
    """Python's name for an encoding that a user gave."""
    try:
        encoding = codecs.lookup(str(name)).name
        usable = _KEYWORDS.encode(encoding) == _KEYWORDS.encode() or is_unicode(encoding)
    except (LookupError, ValueError):
        usable = False
    if not usable:
        raise OptionError(
            f"{shown(name)} is not an encoding that a take can have. "
            "Use a name such as utf-8, cp1252, cp1251, cp932, gbk or cp949."
        )
    return encoding


def is_unicode(encoding: str) -> bool:
    return encoding.startswith(("utf-8", "utf-16", "utf-32"))


def detect_encoding(data: bytes) -> str:
    from chardet import detect  # slow to import, and binary files seldom need it

    found = detect(_sample(data), max_bytes=_MAX_SAMPLE_BYTES, include_encodings=_DETECTED, compat_names=False)
    return found["encoding"] or "cp1252"  # it has no answer for control characters; the parser judges those


def _sample(data: bytes) -> bytes:
    """The stretches that are more than plain ASCII, since a name can lie among megabytes of numbers.

    Each comes with the block after it, so that no character is cut in two. Padding at the end is left out.
    Numbers become letters, since chardet knows prose: among bare numbers it takes Western accents for Japanese, and
    UTF-16 for Chinese in the other byte order.
    """
    end = (len(data.rstrip(_PADDING)) + 3) // 4 * 4  # whole characters, even in UTF-32
    sample, follows = bytearray(), False
    for start in range(0, end, _SAMPLE_BLOCK_BYTES):
        block = data[start : min(start + _SAMPLE_BLOCK_BYTES, end)]
        telling = not block.isascii() or b"\0" in block.rstrip(_PADDING)
        if telling or follows:
            sample += block
        if len(sample) > _MAX_SAMPLE_BYTES:
            break
        follows = telling
    return bytes(sample).translate(_NUMBERS_AS_LETTERS)


def decode(data: bytes, detected: str, named: str | None, path: PathLike) -> tuple[str, str]:
    """The text and the encoding that was used.

    A `named` one is for text that is not Unicode, so that one name serves a folder that holds both.
    """
    if named is None or is_unicode(detected):
        return data.decode(detected, "replace"), detected
    try:
        return data.decode(named), named
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise FileError(f"{path}, line {line}: this is not {named} text. {WRONG_ENCODING_REMEDY}") from None


def ascii_compatible(data: bytes, encoding: str) -> bytes:
    """Text for a parser of bytes: any Unicode becomes plain UTF-8, and a code page stays as it is."""
    if encoding == "utf-8" or not is_unicode(encoding):
        return data
    return data.decode(encoding, "replace").encode(errors="replace")


def read_text(path: PathLike, max_bytes: int = 64 << 20) -> str:
    """A text file in its detected encoding, with every kind of line end as a line feed."""
    data = read_bytes(path, max_bytes)
    return data.decode(detect_encoding(data), "replace").replace("\r\n", "\n").replace("\r", "\n")


def require_writable(path: PathLike) -> None:
    """Refuse a file that is there and read-only, even for an administrator, who could replace it."""
    try:
        mode = Path(path).stat().st_mode
    except OSError:
        return
    if not mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) or not os.access(path, os.W_OK):
        raise FileError(
            f"{path}: is read-only, so it is not replaced. Check it out (as under Perforce), "
            "make it writable, or write to another file."
        )


def real_path(path: PathLike) -> Path:
    """Absolute, with every link followed. The file need not exist."""
    return Path(os.path.realpath(path))


# Within `written_together`: the paths that wait for each other, and the drafts that have been written for them.
_waiting: ContextVar[tuple[Sequence[Path], dict[Path, Path]] | None] = ContextVar("waiting", default=None)


@contextmanager
def written_together(paths: Sequence[Path]) -> Iterator[dict[Path, Path]]:
    """Writes to these paths take effect, in this order, only once the block has ended well.

    Until then they are hidden drafts, which the dictionary gives by path.
    """
    drafts: dict[Path, Path] = {}
    token = _waiting.set((paths, drafts))
    try:
        yield drafts
        for path in (path for path in paths if path in drafts):
            with _blaming(path):
                target = real_path(path)
                if target.exists():
                    drafts[path].chmod(target.stat().st_mode)
                drafts[path].replace(target)
    finally:
        _waiting.reset(token)
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes `path`'s place only once the block has ended well. Missing folders are made."""
    path = as_path(path, "The file to write")
    require_writable(path)
    waiting = _waiting.get()
    with nullcontext(waiting[1]) if waiting and path in waiting[0] else written_together([path]) as drafts:
        drafts[path] = real_path(path).with_name(DRAFT_PATTERN.replace("*", os.urandom(6).hex()))
        with _blaming(path):
            drafts[path].parent.mkdir(parents=True, exist_ok=True)
            with drafts[path].open("xb") as file:
                yield file


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError(f"{path}: cannot be written ({error.strerror}). Check the folder and its space.") from error


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8, atomically."""
    with atomic_write(path) as file:
        file.write(text.encode(errors="backslashreplace"))
