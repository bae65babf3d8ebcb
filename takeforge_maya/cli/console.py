"""The terminal: results to stdout, progress and errors to stderr, whatever state those are in."""

from __future__ import annotations

import json
import os
import re
import sys
from contextlib import suppress
from typing import Any, TextIO

from takeforge_maya.errors import FileError


def tolerate_any_encoding() -> None:
    """A name that the console's code page lacks is to be escaped, not to end the run."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError, OSError, ValueError):
            stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]


def in_ascii(json_text: str) -> str:
    """The same JSON in a form that survives any console's encoding."""
    return re.sub(r"[^\x00-\x7f]+", lambda match: json.dumps(match[0])[1:-1], json_text)


def show_result(text: str) -> None:
    """Print a result. A reader that has gone, as `head` does, is no failure; a full disk is."""
    error = _write(sys.stdout, text)
    # Windows reports a closed pipe as an invalid argument.
    if error and not isinstance(error, BrokenPipeError) and (os.name, error.errno) != ("nt", 22):
        raise FileError(f"The results cannot be printed ({error.strerror}).")


def tell(text: str) -> None:
    """Print progress or an error."""
    _write(sys.stderr, text)


def _write(stream: TextIO | None, text: str) -> OSError | None:
    try:
        if stream:
            stream.write(text + "\n")
            stream.flush()
    except OSError as error:
        with suppress(OSError, ValueError):  # or Python would fail again at exit, flushing what is left
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # type: ignore[union-attr]
        return error
    return None


class ProgressBar:
    """A bar on a terminal that has tqdm, else a line for each file. Errors are told as they happen."""

    def __init__(self, *, quiet: bool) -> None:
        self._quiet = quiet
        self._bar: Any = None

    def __enter__(self) -> ProgressBar:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def advance(self, name: str, errors: list[str], done: int, total: int) -> None:
        shown = total > 1 and not self._quiet
        if shown and done == 1 and sys.stderr and sys.stderr.isatty():
            with suppress(ImportError):
                from tqdm import tqdm

                self._bar = tqdm(total=total, unit="file", leave=False, dynamic_ncols=True)
        if self._bar is not None:
            self._bar.clear()
        elif shown:
            tell(f"[{done}/{total}] {name}")
        for error in errors:
            tell(f"takeforge: {error}")
        if self._bar is not None:
            self._bar.update()
            self._bar.refresh()
