"""The entry point. It imports nothing heavy, so that a broken installation still explains itself."""

from __future__ import annotations

import gc
import signal
import sys
from collections.abc import Sequence

from takeforge_maya.batch.process import tune_process, unwind_when_ended
from takeforge_maya.cli.commands import COMMANDS, Command, find_command
from takeforge_maya.cli.console import show_result, tell, tolerate_any_encoding
from takeforge_maya.cli.parser import EXIT_CODES, Parser
from takeforge_maya.errors import OptionError, did_you_mean, explain
from takeforge_maya.version import __version__

INTERRUPTED = 130  # what a shell reports for Ctrl-C


def start() -> int:
    """The program: `main`, in a process that is set up for it."""
    tune_process()
    unwind_when_ended(signal.default_int_handler)
    tolerate_any_encoding()
    code = main()
    if maya := sys.modules.get("takeforge_maya.host.batch.standalone"):
        maya.leave(code)
    gc.freeze()  # so that the collector does not look through every object at exit
    return code


def main(words: Sequence[str] | None = None) -> int:
    """Run a command line and give its exit code."""
    try:
        return _dispatch(list(sys.argv[1:] if words is None else words))
    except KeyboardInterrupt:
        tell("takeforge: stopped. The files that were finished are whole, and nothing else was written.")
        return INTERRUPTED
    except SystemExit as stop:  # argparse, after --help
        return int(stop.code or 0)
    except Exception as error:
        tell("\n".join(f"takeforge: {line}" for line in explain(error).split("\n")))
        return 2


def _dispatch(words: list[str]) -> int:
    if not words:
        tell(_overview())
        return 2
    name, rest = words[0], words[1:]
    if name == "help" and rest:
        name, rest = rest[0], ["--help"]
    if name in ("-h", "--help", "help", "--version"):
        show_result(f"takeforge {__version__}" if name == "--version" else _overview())
        return 0
    if name not in COMMANDS and name not in _names() and (late := [word for word in rest if word in _names()]):
        raise OptionError(f"The subcommand comes first: takeforge {late[0]} IN... [options]")
    command = _find(name)
    parser = Parser(name, command.summary)
    command.add_flags(parser)
    return command.run(parser.read(rest))


def _names() -> list[str]:
    from takeforge_maya.tools import TOOL_OF_COMMAND

    return [*TOOL_OF_COMMAND, *COMMANDS]


def _find(name: str) -> Command:
    if name in COMMANDS:
        return find_command(name)
    if name not in _names():
        raise OptionError(f"There is no subcommand '{name}'.{did_you_mean(name, _names())} See 'takeforge --help'.")
    from takeforge_maya.cli.tool import ToolSubcommand
    from takeforge_maya.tools import find_tool

    subcommand = ToolSubcommand(tool := find_tool(name))
    return Command(tool.summary, subcommand.add_flags, subcommand.run)


def _overview() -> str:
    commands = "\n".join(f"  {name:11} {_find(name).summary}" for name in _names())
    return f"""usage: takeforge SUBCOMMAND IN... [options]

Plants feet, retargets and loops animation in BVH, FBX and glTF files.

subcommands:
{commands}

examples:
  takeforge check clips --html report.html
  takeforge footlock walk.fbx --ground-snap take
  takeforge run recipe.toml clips -o done --jobs

'takeforge SUBCOMMAND --help' lists its options, and 'takeforge --version' gives the version.
{EXIT_CODES}"""
