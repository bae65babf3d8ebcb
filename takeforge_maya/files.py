"""Reading files as people save them, and writing them whole or not at all."""

from __future__ import annotations

import codecs
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from takeforge_maya.errors import FileError, OptionError, shown

PathLike = str | os.PathLike[str]

MAX_FILE_BYTES = 2 << 30
DRAFT_PATTERN = ".takeforge-*.part"  # a file that is still being written

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_MARKED_ENCODINGS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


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


def ascii_compatible(data: bytes) -> bytes:
    """Text without its byte order mark, and with UTF-16 or UTF-32 turned into UTF-8."""
    for mark, encoding in _MARKED_ENCODINGS:
        if data.startswith(mark):
            return data.decode(encoding, errors="replace").encode()
    for zeros, encoding in ((data[1:8:2], "utf-16-le"), (data[0:8:2], "utf-16-be")):
        if zeros == bytes(4):
            return data.decode(encoding, errors="replace").encode()
    return data.removeprefix(codecs.BOM_UTF8)


def decode(data: bytes) -> str:
    """UTF-8, or failing that what older Windows editors save."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def read_text(path: PathLike, max_bytes: int = 64 << 20) -> str:
    """A text file in any common encoding, with every kind of line end as a line feed."""
    return decode(ascii_compatible(read_bytes(path, max_bytes))).replace("\r\n", "\n").replace("\r", "\n")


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


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes `path`'s place only once the block has ended well. Missing folders are made."""
    target = Path(os.path.realpath(as_path(path, "The file to write")))
    require_writable(path)
    draft = target.with_name(DRAFT_PATTERN.replace("*", os.urandom(6).hex()))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            yield file
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise FileError(f"{path}: cannot be written ({error.strerror}). Check the folder and its space.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8, atomically."""
    with atomic_write(path) as file:
        file.write(text.encode(errors="backslashreplace"))
