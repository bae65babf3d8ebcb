"""argparse, with errors of one line that suggest the nearest flag."""

from __future__ import annotations

import argparse
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import Any, NoReturn

from takeforge_maya.cli.console import show_result
from takeforge_maya.errors import OptionError, did_you_mean
from takeforge_maya.options import TRUTH_OF_WORD

EXIT_CODES = "Exit codes: 0 done; 1 a check found defects; 2 could not do it, for any one file."

_DASHES = "-\N{EN DASH}\N{EM DASH}"  # mail and chat programs turn two hyphens into a long dash
_MISDASHED = re.compile(rf"(?!--)[{_DASHES}]+([a-z][a-z-]{{2,}})")


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, summary: str) -> None:
        # Abbreviations would break scripts whenever a flag is added.
        super().__init__(
            f"takeforge {command}", description=summary, epilog=EXIT_CODES, formatter_class=_Layout, allow_abbrev=False
        )

    def read(self, words: Sequence[str]) -> argparse.Namespace:
        """Inputs may stand before, between and after the flags."""
        self._refuse_lookalikes(words[: words.index("--")] if "--" in words else words)
        parse = self.parse_known_args if "--" in words else self.parse_known_intermixed_args
        arguments, unknown = parse(words)
        if unknown:
            self._refuse_unknown(unknown[0].partition("=")[0])
        return arguments

    def _refuse_lookalikes(self, words: Sequence[str]) -> None:
        """Slips that argparse would act on: `-overwrite` as `-o verwrite`, and `--overwrite no` as a yes."""
        flags = self._option_string_actions
        for word, following in zip_longest(words, words[1:], fillvalue=""):
            if word in flags:
                if flags[word].nargs == 0 and following.lower() in TRUTH_OF_WORD and not os.path.lexists(following):
                    opposite = f"--no-{word[2:]}"
                    remedy = f"Write {word} or {opposite}" if opposite in flags else "Write it alone, or leave it out"
                    self.error(f"'{word}' takes no value. {remedy}")
            elif dashed := _MISDASHED.match(word):
                meant = f"--{dashed[1]}"
                if any(flag.startswith(meant) for flag in flags) and not os.path.lexists(word):
                    self._refuse_unknown(word.partition("=")[0])

    def _refuse_unknown(self, word: str) -> NoReturn:
        bare = word.lstrip(_DASHES)
        flags = [flag for flag in self._option_string_actions if flag.startswith("--")]
        related = [flag for flag in flags if bare in flag.split("-")]
        hint = did_you_mean(f"--{bare}", related or flags) if len(bare) > 1 else ""
        self.error(f"'{word}' is not understood here.{hint}")

    def error(self, message: str) -> NoReturn:
        end = "" if message.endswith((".", "?")) else "."
        raise OptionError(f"{message[:1].upper()}{message[1:]}{end} See '{self.prog} --help'.")

    def print_help(self, file: Any = None) -> None:
        show_result(self.format_help().rstrip())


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
