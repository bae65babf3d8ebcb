"""Reading one take for a batch."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from takeforge_maya import io
from takeforge_maya.errors import FileError
from takeforge_maya.model.take import Take


class Loader:
    """All that a step needs of a `Backend`, to read a take that its options name."""

    def load(self, path: Path, **reading: Any) -> Take:
        """One take. The keywords are those of `takeforge_maya.load`."""
        return io.load(existing(path), **reading)


def stamp(path: Path) -> object:
    """What changes when a file is written again."""
    try:
        stat = path.stat()
    except (OSError, ValueError):
        return None
    return stat.st_dev, stat.st_ino, stat.st_size, stat.st_mtime_ns


def existing(path: Path) -> Path:
    """A mistyped folder is to be called missing, not a file of an unknown format."""
    if not path.suffix and not path.exists():
        raise FileError(f"{path}: no such file or folder. Check the path.")
    return path
