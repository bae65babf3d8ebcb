"""The one command that makes all the fixes of a file, ready to paste into this system's shell."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from takeforge_maya.report.summary import Summary

_CONVERT = "convert"

Flags = dict[str, str | None]  # a switch has no value


def with_commands(
    summaries: Sequence[Summary], reading: Mapping[str, Any], limits: Mapping[str, Any], has_other_takes: bool
) -> list[Summary]:
    """The summaries of one file's takes, with one and the same "command" in each finding that has a fix.

    reading   by flag: what any command must be told to see the file as the check did
    limits    by flag: what else the check was told
    """
    faulty = [each for each in summaries if any(note.get("fix") for note in each["findings"])]
    if not faulty:
        command = None
    else:
        fixes = [note["fix"] for each in faulty for note in each["findings"] if note.get("fix")]
        advised = flags_by_command([*fixes, *(fix for each in faulty for fix in each.get("further_fixes", ()))])
        flags = _as_flags(reading)
        if len(faulty) == 1 and has_other_takes:
            flags["--take"] = faulty[0].get("output_take", faulty[0]["take"])
        elif len(faulty) > 1 and _CONVERT in advised:  # another format holds one take to a file
            flags["--all-takes"] = None
        if len(advised) == 1 and (len(faulty) == 1 or _CONVERT in advised):
            ((tool, own),) = advised.items()
        else:
            tool, own = "fix", advised.get(_CONVERT, {}) | _as_flags(limits)
        file = str(faulty[0].get("output", faulty[0]["file"]))
        command = _command_line(tool, file, own | {flag: value for flag, value in flags.items() if flag not in own})
    return [
        each | {"findings": [note | {"command": command if note.get("fix") else None} for note in each["findings"]]}
        for each in summaries
    ]


def flags_by_command(fixes: Iterable[str]) -> dict[str, Flags]:
    """Fixes such as "footlock --ground-snap take", gathered by their subcommands."""
    gathered: dict[str, Flags] = {}
    for fix in fixes:
        flags = gathered.setdefault(fix.split()[0], {})
        flags.update((flag, value or None) for flag, value in re.findall(r"(--\S+)(?: (?!--)(\S+))?", fix))
    return gathered


def _as_flags(values: Mapping[str, Any]) -> Flags:
    return {
        f"--{flag}": ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        for flag, value in values.items()
    }


def _command_line(tool: str, file: str, flags: Flags) -> str:
    words = ["takeforge", tool, f".{os.sep}{file}" if file.startswith("-") else file]
    for flag, value in flags.items():
        words += [flag] if value is None else [f"{flag}={value}"] if value.startswith("-") else [flag, value]
    return " ".join(map(_quoted_for_windows if os.name == "nt" else shlex.quote, words))


def _quoted_for_windows(word: str) -> str:
    return word if re.fullmatch(r"[\w./\\:=+-]+", word) else '"' + word.replace('"', '""') + '"'
