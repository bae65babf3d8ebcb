"""The flags that subcommands share, and those derived from a tool's options."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from takeforge_maya.batch.inputs import typed_path
from takeforge_maya.batch.steps import READING as READING
from takeforge_maya.model.reduction import parse_reduction
from takeforge_maya.options import Option, describe
from takeforge_maya.tools.base import Tool

_READING_HELP = {
    "take": ("NAME", "Which take, in a file that has several."),
    "rig": ("FILE", "A rig file that names the legs."),
    "profile": ("FILE", "A character profile: corrected legs, bones, reference pose and sole height."),
    "rest": ("FILE|FRAME", "The reference pose, in which the character stands with flat feet."),
    "unit": ("U", "The file's unit: mm, cm, dm, m, inch, foot, or centimetres per unit."),
    "up": ("y|z", "The file's up axis."),
    "encoding": ("NAME", "The code page of a file that is not Unicode, such as cp1251 or cp932."),
}
_METAVAR_OF_KIND = {"range": "A:B", "take": "FILE", "mesh": "MESH", "int": "N", "float": "X", "numbers": "X,Y,..."}


def add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="IN", help="Files, folders (searched through) or wildcards.")


def add_output_flags(parser: argparse.ArgumentParser, default: str) -> None:
    group = parser.add_argument_group("writing")
    group.add_argument(
        "-o", "--output", metavar="OUT", help=f"A file, whose suffix picks the format, or a folder. Default: {default}."
    )
    group.add_argument("--overwrite", action="store_true", help="Allow an input to be replaced; without -o, do so.")
    group.add_argument("--format", metavar="EXT", default="", help="The format of outputs that -o does not name.")
    group.add_argument("--suffix", metavar="TEXT", help="What to add to their names, in place of the tool's own.")
    group.add_argument(
        "--resume", action="store_const", const=True, help="Skip what an earlier --resume did, unless it has changed."
    )
    add_writing_flags(group)


def add_writing_flags(group: argparse._ActionsContainer) -> None:
    words = "Write few smooth keys, which keep every joint within this many centimetres and the contacts planted."
    group.add_argument("--reduce", metavar="CM", help=words)
    words = "Write the skeleton and the clip, without the mesh or the file's other takes."
    group.add_argument("--animation-only", action="store_true", help=words)


def add_option_flags(parser: argparse.ArgumentParser, tool: Tool, *, documents: bool = True) -> None:
    group = parser.add_argument_group(tool.title.lower())
    options = describe(tool.options)
    for option in options:
        shared: dict[str, Any] = {"dest": f"option_{option.name}", "help": _help(option)}
        if option.kind == "bool":
            group.add_argument(f"--{option.flag}", action=argparse.BooleanOptionalAction, **shared)
        else:
            metavar = "|".join(option.choices) or _METAVAR_OF_KIND.get(option.kind, option.kind.upper())
            group.add_argument(f"--{option.flag}", metavar=metavar, required=option.required, **shared)
    for target in (option for option in options if option.kind == "take" and option.required):
        add_target_flags(group, target.flag, target.name, taken=[option.flag for option in options])
    for kind in tool.documents if documents else ():
        words = f"Write the {kind} as JSON, to a file or into a folder."
        group.add_argument(f"--save-{kind}", dest=f"save_{kind}", metavar="OUT", help=words)


def add_target_flags(group: argparse._ActionsContainer, flag: str, name: str, taken: Collection[str] = ()) -> None:
    """The reading flags for the file of `--flag`, but those that the command has already."""
    for key, (metavar, _) in _READING_HELP.items():
        if f"{flag}-{key}" not in taken:
            words = f"As --{key}, for the file of --{flag}."
            group.add_argument(f"--{flag}-{key}", dest=f"{name}_{key}", metavar=metavar, help=words)


def add_reading_flags(
    parser: argparse.ArgumentParser, *, all_takes: bool | None = False, taken: Collection[str] = ()
) -> None:
    """With `all_takes`, every take of a file is read by default. With None, only ever one is.

    A flag that is `taken` by one of the command's options gets "source-" before it.
    """
    group = parser.add_argument_group("reading (each overrides a guess)")
    for key, (metavar, words) in _READING_HELP.items():
        flag = f"source-{key}" if key in taken else key
        group.add_argument(
            f"--{flag}", dest=key, metavar=metavar, help=words + " Default: all." * bool(all_takes and key == "take")
        )
    words = "The true rate of a file that states a wrong one."
    group.add_argument("--source-fps", dest="fps", metavar="FPS", type=float, help=words)
    if all_takes:
        parser.set_defaults(all_takes=True)
    elif all_takes is not None:
        group.add_argument("--all-takes", action="store_true", help="Do every take of a file, each to its own output.")


def add_report_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reports")
    group.add_argument("--json", action="store_true", help="Print the results as JSON.")
    group.add_argument("--details", action="store_true", help="Print each take in full, and not as a line of a table.")
    group.add_argument("--report", metavar="FILE", type=named(".json"), help="Write the JSON to a file.")
    group.add_argument("--csv", metavar="FILE", type=named(".csv"), help="Write a row for each take.")
    group.add_argument("--html", metavar="FILE", type=named(".html"), help="Write a page with plots and a player.")


def add_batch_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("many files")
    words = "Work on N files at once; without N, on one for each core."
    group.add_argument("-j", "--jobs", metavar="N", type=_jobs, nargs="?", const=0, default=1, help=words)
    group.add_argument("--shard", metavar="K/N", type=_shard, help="Do only the Kth of N parts, counted from 1.")
    group.add_argument("-q", "--quiet", action="store_true", help="Show no progress.")
    words = "Under mayapy: read and write FBX files with Maya's own importer and exporter."
    group.add_argument("--maya-fbx", action="store_true", help=words)
    words = "Under mayapy: key a scene's joints or controls, a new layer, or a copy of the skeleton. Default: joints."
    group.add_argument("--maya-output", choices=("joints", "layer", "copy"), help=words)


def given_options(arguments: argparse.Namespace, tool: Tool) -> dict[str, Any]:
    """The tool's options that were typed, as the values of a `Step`."""
    values = {}
    for option in describe(tool.options):
        value = getattr(arguments, f"option_{option.name}")
        if value is not None and option.kind == "take":
            value = {"file": value, **given_reading(arguments, f"{option.name}_")}
        if value is not None:
            values[option.name] = value
    return values


def given_reading(arguments: argparse.Namespace, prefix: str = "") -> dict[str, Any]:
    return {key: value for key in READING if (value := getattr(arguments, prefix + key, None)) is not None}


def given_writing(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keywords of `save` that were typed."""
    writing: dict[str, Any] = {"animation_only": True} if getattr(arguments, "animation_only", False) else {}
    reduce = getattr(arguments, "reduce", None)
    return writing if reduce is None else writing | {"reduce": parse_reduction(reduce)}


def _help(option: Option) -> str:
    default = option.default
    if isinstance(default, bool):
        default = "on" if default else "off"
    elif isinstance(default, float):
        default = f"{default:g}"
    if default in (None, "", ()):
        return (option.help + f" In {option.unit}." * bool(option.unit)).replace("%", "%%")
    return f"{option.help} Default: {f'{default} {option.unit}'.rstrip()}.".replace("%", "%%")


def named(suffix: str) -> Callable[[str], Path]:
    """Insisting on the suffix keeps `--csv *.bvh` from replacing the first take."""

    def check(word: str) -> Path:
        path = typed_path(word)
        if path.suffix.lower() != suffix or path.is_dir():
            raise argparse.ArgumentTypeError(f"needs the name of a {suffix} file, not '{word}'")
        return path

    return check


def _jobs(word: str) -> int:
    if not word.isdecimal():
        raise argparse.ArgumentTypeError(f"needs a number, or else to stand after the inputs; not '{word}'")
    return int(word)


def _shard(word: str) -> tuple[int, int]:
    index, _, count = word.partition("/")
    if not (index.isdecimal() and count.isdecimal() and 1 <= int(index) <= int(count)):
        raise argparse.ArgumentTypeError(f"needs K/N with K from 1 to N, as in 2/8, not '{word}'")
    return int(index), int(count)
