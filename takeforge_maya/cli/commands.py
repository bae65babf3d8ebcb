"""The subcommands that are not tools. Each is a module of this package that defines its `Command`."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

# Each has the name of its module, and is listed after the tools. It is imported only when needed.
COMMANDS = ("fix", "convert", "pack", "bonemap", "run", "merge", "demo")


@dataclass(frozen=True)
class Command:
    summary: str  # one sentence, for --help
    add_flags: Callable[[argparse.ArgumentParser], None]
    run: Callable[[argparse.Namespace], int]  # gives the exit code. A TakeForgeError is shown by the caller


def find_command(name: str) -> Command:
    return getattr(import_module(f"{__package__}.{name}"), f"{name.upper()}_COMMAND")
