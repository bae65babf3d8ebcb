"""argparse, with errors of one line that suggest the nearest flag."""

from __future__ import annotations

import argparse
import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NoReturn

from takeforge_maya.cli.console import show
from takeforge_maya.errors import OptionError, did_you_mean

EXIT_CODES = "Exit codes: 0 done; 1 a check found defects; 2 could not do it, for any one file."


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, summary: str) -> None:
        # Abbreviations would break scripts whenever a flag is added.
        super().__init__(
            f"takeforge {command}", description=summary, epilog=EXIT_CODES, formatter_class=_Layout, allow_abbrev=False
        )

    def read(self, words: Sequence[str]) -> argparse.Namespace:
        """Inputs may stand before, between and after the flags."""
        parse = self.parse_known_args if "--" in words else self.parse_known_intermixed_args
        arguments, unknown = parse(words)
        if unknown:
            word = unknown[0].partition("=")[0]
            raise OptionError(
                f"'{word}' is not understood here.{did_you_mean(word, self._option_string_actions)} "
                f"See '{self.prog} --help'."
            )
        return arguments

    def error(self, message: str) -> NoReturn:
        raise OptionError(f"{message[:1].upper()}{message[1:]}. See '{self.prog} --help'.")

    def print_help(self, file: Any = None) -> None:
        show(self.format_help().rstrip())


class _Layout(argparse.HelpFormatter):
    def __init__(self, prog: str) -> None:
        columns = 100  # stated, because argparse would import shutil to find it, on every start
        with suppress(OSError, ValueError):
            columns = min(max(os.get_terminal_size().columns - 2, 60), 120)
        super().__init__(prog, max_help_position=32, width=columns)

    def add_usage(self, usage: Any, actions: Any, groups: Any, prefix: str | None = None) -> None:
        """Only what must be given: the list of flags follows anyway."""
        needed = [action for action in actions if action.required or not action.option_strings]
        words = (_usage_of(action) for action in sorted(needed, key=lambda action: bool(action.option_strings)))
        super().add_usage(usage or " ".join(["%(prog)s", *words, "[options]"]), [], [], prefix)


def _usage_of(action: argparse.Action) -> str:
    return " ".join([*action.option_strings[:1], f"{action.metavar or action.dest}{'...' * (action.nargs == '+')}"])
