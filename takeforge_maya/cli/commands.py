"""The subcommands that are not tools. Each is a module of this package with the three names of `Command`."""

from __future__ import annotations

import argparse
from importlib import import_module
from typing import Protocol, cast

# Each has the name of its module, and is listed after the tools. It is imported only when needed.
COMMANDS = ("fix", "convert", "bonemap", "run", "merge", "demo")


class Command(Protocol):
    SUMMARY: str  # one sentence, for --help

    def add_flags(self, parser: argparse.ArgumentParser) -> None: ...

    def run(self, arguments: argparse.Namespace) -> int:
        """The exit code. A TakeForgeError is shown by the caller, and exits with 2."""


def find_command(name: str) -> Command:
    return cast(Command, import_module(f"{__package__}.{name}"))
