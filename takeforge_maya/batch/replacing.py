"""The one rule for writing. An existing file is replaced only if

1. the user named that very file as the output; or
2. it is an input, replaced by its own result under --overwrite; or
3. it is an earlier output: it has the tool's default suffix, lies in an output folder apart from the inputs, or is
   proved ours by a record.

Links are followed, so the rule is about the file that would really be replaced.
"""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from takeforge_maya.batch.inputs import file_identity
from takeforge_maya.batch.provenance import folded, is_our_output, record_output
from takeforge_maya.errors import FileError, OptionError
from takeforge_maya.files import real_path, require_writable

_MOST_NAMED = 5


class Task(NamedTuple):
    """The files of one piece of work."""

    source: Path | None
    reads: Sequence[Path]  # the source too
    writes: Sequence[Path]


class Rule(NamedTuple):
    """What a command has been allowed."""

    named: Collection[Path] = ()  # the files that the user named as outputs
    overwrite: bool = False
    suffixes: tuple[str, ...] = ()  # the tool's defaults, which end a name before its format: "_Loop", ".markers"
    folders: Collection[Path] = ()  # for outputs, and apart from the inputs

    def needs_record(self, path: Path) -> bool:
        """Whether only a record could tell an output at this path from a user's own file."""
        real = real_path(path)
        return not (
            self._is_named(path)
            or folded(real.stem).endswith(tuple(map(folded, self.suffixes)))
            or any(real.is_relative_to(real_path(folder)) for folder in self.folders)
        )

    def may_replace(self, path: Path) -> bool:
        """For a file that is no input."""
        return not self.needs_record(path) or is_our_output(path)

    def enforce(self, tasks: Sequence[Task]) -> None:
        """Refuse, by name, every write that would break the rule."""
        refusals = list(dict.fromkeys(self._refusals(tasks)))
        if refusals:
            more = f"\nAnd {len(refusals) - _MOST_NAMED} more." * (len(refusals) > _MOST_NAMED)
            raise OptionError("\n".join(refusals[:_MOST_NAMED]) + more)

    def _refusals(self, tasks: Sequence[Task]) -> Iterator[str]:
        readers: dict[object, list[Task]] = defaultdict(list)
        for task in tasks:
            for key in set(map(file_identity, task.reads)):
                readers[key].append(task)
        written = set()
        for task, path in ((each, path) for each in tasks for path in each.writes):
            if (real := real_path(path)) in written:
                yield f"{path}: two results cannot go to one file. Name another."
            written.add(real)
            if not os.path.exists(path):  # noqa: PTH110 never raises
                continue
            try:
                if file_identity(path) in readers:
                    self._require_own_input(path, task, readers[file_identity(path)])
                elif not self.may_replace(path):
                    raise _not_ours(path)
                require_writable(path)
            except (FileError, OptionError) as refusal:
                yield str(refusal)

    def _require_own_input(self, path: Path, task: Task, readers: Sequence[Task]) -> None:
        is_source = task.source is not None and file_identity(path) == file_identity(task.source)
        if any(reader is not task for reader in readers):
            result = f"the result of {task.source}" if task.source else "another result"
            raise OptionError(
                f"{path} is an input, and would be replaced by {result}. "
                "Leave it out, or choose another folder with -o."
            )
        if not (is_source or self._is_named(path)):
            raise OptionError(f"{path}: that would replace an input that is not the source. Choose another output.")
        if not self.overwrite:
            raise OptionError(f"{path}: that would replace an input. Add --overwrite, or choose another output.")

    def _is_named(self, path: Path) -> bool:
        return path in self.named


def folders_apart(folders: Iterable[Path], inputs: Iterable[Path], searched: Iterable[Path]) -> list[Path]:
    """The folders that hold none of the input files, and lie in none of the folders that were searched for them."""
    holders = {parent for path in inputs for parent in (real_path(path.parent), real_path(path).parent)}
    holding = {file_identity(above) for holder in holders for above in (holder, *holder.parents)}
    roots = set(map(file_identity, searched))
    return [
        folder
        for folder in folders
        if file_identity(folder) not in holding and roots.isdisjoint(map(file_identity, real_path(folder).parents))
    ]


def claim(drafts: Mapping[Path, Path], paths: Iterable[Path]) -> None:
    """Record these outputs as ours, just before their drafts take their places."""
    for path in paths:
        if os.path.exists(path) and not is_our_output(path):  # noqa: PTH110 it has appeared since the work began
            raise _not_ours(path)
        record_output(path, drafts[path])


def _not_ours(path: Path) -> FileError:
    target = f" (a link to {real_path(path)})" * path.is_symlink()
    return FileError(
        f"{path}{target} is kept: it is no earlier output of TakeForge, or has been changed since. "
        "Move or delete it, or write elsewhere with -o."
    )
