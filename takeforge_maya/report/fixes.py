"""Each finding's fix as a whole command, ready to paste into this system's shell."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Any

from takeforge_maya.report.summary import Summary

_FLAG_OF_KEY = {"fps": "source-fps"}


def with_commands(summary: Summary, given: Mapping[str, Any]) -> Summary:
    """The summary with a "command" in each finding. `given` holds keywords and options that it is to repeat."""
    file = str(summary.get("output", summary["file"]))
    file = f".{os.sep}{file}" if file.startswith("-") else file

    def command(fix: str | None) -> str | None:
        if not fix:
            return None
        tool, *flags = fix.split()
        for key, value in given.items():
            if (flag := f"--{_FLAG_OF_KEY.get(key, key.replace('_', '-'))}") not in flags:
                flags += [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
        return " ".join(map(_quoted, ["takeforge", tool, file, *flags]))

    return summary | {"findings": [note | {"command": command(note.get("fix"))} for note in summary["findings"]]}


def _quoted(word: str) -> str:
    if os.name == "nt":
        return word if re.fullmatch(r"[\w./\\:=+-]+", word) else '"' + word.replace('"', '""') + '"'
    return word if re.fullmatch(r"[\w./:=+-]+", word) else "'" + word.replace("'", "'\\''") + "'"
