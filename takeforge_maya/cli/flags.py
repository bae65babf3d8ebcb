"""Command-line flags, derived from a tool's options."""

from __future__ import annotations

import argparse
from typing import Any

from takeforge_maya.options import describe
from takeforge_maya.tools.tool import Tool

READING = ("take", "rig", "rest", "unit", "up", "fps")


def add_tool_flags(parser: argparse.ArgumentParser, tool: Tool) -> None:
    parser.add_argument("inputs", nargs="+", metavar="IN", help="takes to read")
    if tool.suffix:
        parser.add_argument("-o", "--output", metavar="OUT", help="a file, whose suffix picks the format, or a folder")
        parser.add_argument("--overwrite", action="store_true", help="replace the input")
    for option in describe(tool.options):
        default = "" if option.default is None else f" Default: {option.default} {option.unit}".rstrip() + "."
        shared: dict[str, Any] = {"dest": f"option_{option.name}", "help": (option.help + default).replace("%", "%%")}
        if option.kind == "bool":
            parser.add_argument(f"--{option.flag}", action=argparse.BooleanOptionalAction, **shared)
        else:
            metavar = "|".join(option.choices) or {"range": "A:B", "take": "FILE"}.get(option.kind, option.kind.upper())
            parser.add_argument(f"--{option.flag}", metavar=metavar, required=option.required, **shared)
    for kind in tool.documents:
        parser.add_argument(f"--save-{kind}", metavar="FILE", help=f"write the {kind} as JSON, to edit and give back")
    add_reading_flags(parser)


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument("--take", metavar="NAME", help="which take, in a file that has several")
    group.add_argument("--rig", metavar="FILE", help="a rig file that names the legs")
    group.add_argument("--rest", metavar="FILE|FRAME", help="where the figure stands with flat feet")
    group.add_argument("--unit", metavar="U", help="mm, cm, dm, m, inch, foot, or centimetres per unit")
    group.add_argument("--up", metavar="y|z", help="the file's up axis")
    group.add_argument("--source-fps", dest="fps", type=float, help="the true rate of a file that states a wrong one")
    parser.add_argument("--json", action="store_true", help="print the results as JSON")


def given_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The tool's options that were typed."""
    return {
        name.removeprefix("option_"): value
        for name, value in vars(arguments).items()
        if name.startswith("option_") and value is not None
    }
