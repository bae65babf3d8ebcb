"""takeforge pack: many clips of one skeleton in one file."""

from __future__ import annotations

import argparse

from takeforge_maya.batch.inputs import typed_path
from takeforge_maya.batch.packing import Pack, pack_files
from takeforge_maya.batch.steps import check_reading
from takeforge_maya.cli import flags
from takeforge_maya.cli.commands import Command
from takeforge_maya.cli.results import present, report_paths
from takeforge_maya.host.batch.choose import find_backend

_SUMMARY = "Put many clips of one skeleton into one FBX or glTF, with or without the character."


def _add_flags(parser: argparse.ArgumentParser) -> None:
    flags.add_inputs(parser)
    group = parser.add_argument_group("writing")
    group.add_argument("-o", "--output", metavar="FILE", required=True, help="The .fbx, .glb or .gltf file to write.")
    words = "The file whose mesh the clips go on to. Default: the first input that has one, in the output's format."
    group.add_argument("--character", metavar="FILE", type=typed_path, help=words)
    group.add_argument("--overwrite", action="store_true", help="Allow an input to be replaced.")
    flags.add_writing_flags(group)
    flags.add_reading_flags(parser, all_takes=True)
    flags.add_report_flags(parser)


def _run(arguments: argparse.Namespace) -> int:
    reading = flags.given_reading(arguments)
    check_reading(reading)
    summaries = pack_files(
        arguments.inputs,
        Pack(typed_path(arguments.output), find_backend(), flags.given_writing(arguments)),
        reading,
        character=arguments.character,
        overwrite=arguments.overwrite,
        reports=report_paths(arguments),
    )
    return present(summaries, arguments)


PACK_COMMAND = Command(_SUMMARY, _add_flags, _run)
