"""From the files, folders and wildcards that a user names to the files of a library."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from takeforge_maya.errors import FileError
from takeforge_maya.files import PathLike, real_path
from takeforge_maya.formats import NEEDS_MAYAPY, SCENE_SUFFIXES


class Input(NamedTuple):
    path: Path
    relative: Path  # to the folder that it was found in: outputs mirror it
    named: bool  # by itself, and not through a folder or a wildcard
    root: Path | None = None  # the folder that was searched for it


class Found(NamedTuple):
    inputs: list[Input]
    links: list[tuple[Path, Path]]  # each link that was passed over, and the input or folder that it leads to


def find_inputs(words: Iterable[PathLike], suffixes: Collection[str], avoid: Path | None = None) -> Found:
    """Each file once, in the order given, and within a folder in the same order on every system.

    Folders are searched through, but for hidden entries and for the folder `avoid`. A missing file is passed on,
    to fail by itself.
    """
    search = _Search(suffixes, avoid and file_identity(avoid), [])
    found: dict[object, Input] = {}
    for item in (item for word in words for item in _expand(typed_path(word), search)):
        kept = found.setdefault(key := file_identity(item.path), item)
        if os.path.islink(kept.path) and not os.path.islink(item.path):  # noqa: PTH114 never raises
            found[key], kept, item = item, item, kept
        if _place_of(kept.path) != _place_of(item.path):
            search.links.append((item.path, kept.path))
    return Found(list(found.values()), list(dict.fromkeys(search.links)))


class _Search(NamedTuple):
    suffixes: Collection[str]
    avoid: object  # the identity of a folder
    links: list[tuple[Path, Path]]  # which it adds to


def _place_of(path: Path) -> str:
    """Equal for two spellings of one path, but not for a link and its target."""
    return os.path.normcase(os.path.abspath(path))  # noqa: PTH100 also takes out ".."


def typed_path(word: PathLike) -> Path:
    """Windows shells leave ~ alone, and turn the end of "C:\\clips\\" into a quote."""
    text = os.fspath(word)
    if not text:  # as from a variable that is not set. It would mean the whole working folder
        raise FileError("A path is empty. Write . for the working folder.")
    return Path(os.path.expanduser(text.removesuffix('"') if os.name == "nt" else text))  # noqa: PTH111 never raises


def file_identity(path: Path) -> object:
    """Equal for two paths to one file, through links or in another letter case."""
    try:
        stat = path.stat()
    except (OSError, ValueError):
        return os.path.normcase(path.absolute())
    return (stat.st_dev, stat.st_ino) if stat.st_ino else os.path.normcase(path.resolve())


def _expand(path: Path, search: _Search) -> list[Input]:
    if os.path.isdir(path):  # noqa: PTH112 never raises
        root, paths = path, list(_walk(path, search))
    elif is_wild(str(path).removeprefix("\\\\?\\")) and not os.path.lexists(path):
        root = next(parent for parent in path.parents if not is_wild(parent.name) and not _below_wild(parent))
        paths = list(_matches(root, path.relative_to(root), search))
    else:
        return [Input(path, Path(path.name), named=True)]
    if not paths:
        if os.path.isdir(path) and any(_walk(path, search._replace(suffixes=SCENE_SUFFIXES))):  # noqa: PTH112 never raises
            raise FileError(f"{path}: {NEEDS_MAYAPY}")
        raise FileError(f"{path}: no file of a known format ({', '.join(search.suffixes)}) was found. Check the path.")
    paths.sort(key=lambda found: (found.as_posix().casefold(), found.as_posix()))
    return [Input(found, found.relative_to(root), named=False, root=root) for found in paths]


def is_wild(text: str) -> bool:
    return "*" in text or "?" in text


def _below_wild(path: Path) -> bool:
    return any(is_wild(parent.name) for parent in path.parents)


def _matches(root: Path, pattern: Path, search: _Search) -> Iterator[Path]:
    import glob

    # Only * and ? are wild, since brackets are common in names.
    for match in glob.iglob(str(pattern).replace("[", "[[]"), root_dir=root, recursive=True):  # noqa: PTH207
        path = root / match
        if any(file_identity(root / folder) == search.avoid for folder in (Path(match), *Path(match).parents[:-1])):
            continue
        if path.is_dir():
            yield from _walk(path, search)
        elif path.suffix.lower() in search.suffixes:
            yield path


def _walk(root: Path, search: _Search) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise FileError(f"{error.filename}: cannot be searched ({error.strerror}). Leave that folder out.")

    seen = {file_identity(root): root}  # also stops a link that leads back up
    inside = real_path(root)
    for folder, folders, files in os.walk(root, onerror=refuse, followlinks=True):
        fresh = []
        for path in (Path(folder, name) for name in sorted(folders) if not name.startswith(".")):
            if file_identity(path) == search.avoid:
                continue
            if path.is_symlink() and _is_searched(real_path(path), inside):
                search.links.append((path, root / real_path(path).relative_to(inside)))
            elif (first := seen.setdefault(file_identity(path), path)) != path:
                search.links.append((path, first))
            else:
                fresh.append(path.name)
        folders[:] = fresh
        paths = (Path(folder, name) for name in files if not name.startswith("."))
        yield from (path for path in paths if path.suffix.lower() in search.suffixes)


def _is_searched(folder: Path, root: Path) -> bool:
    return folder.is_relative_to(root) and not any(name.startswith(".") for name in folder.relative_to(root).parts)
