"""A command as the MEL that a user can paste into a shelf button."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

_BARE_FLAG = "dryRun"  # MEL would take a value after it for an object
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def mel_text(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'


def mel_command(command: str, keywords: Mapping[str, Any]) -> str:
    """From the keywords of `maya.cmds`. It names no object, and so works on whichever character is selected."""
    flags = [f"-{flag} {_argument(value)}" for flag, value in keywords.items() if flag != _BARE_FLAG]
    return " ".join([command, *[f"-{_BARE_FLAG}"] * bool(keywords.get(_BARE_FLAG)), *flags]) + ";"


def _argument(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple):
        return " ".join(map(_argument, value))
    return mel_text(value) if isinstance(value, str) else f"{value:.10g}"
