"""takeforge bonemap: which joint would drive which in a retarget."""

from __future__ import annotations

import argparse

from takeforge_maya.anatomy.linkage import linked
from takeforge_maya.anatomy.samples import sample_poses
from takeforge_maya.batch.inputs import typed_path
from takeforge_maya.cli import flags
from takeforge_maya.cli.commands import Command
from takeforge_maya.cli.console import in_ascii, show_result, tell
from takeforge_maya.documents.base import document_text, save_document
from takeforge_maya.host.batch.choose import find_backend
from takeforge_maya.report.text import printable
from takeforge_maya.tools.retarget.pairing import JointSource, Pairing
from takeforge_maya.tools.retarget.tool import map_document, pair_takes

_SUMMARY = "Show which joint would drive which in a retarget, and save that as a map to edit."


def _add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="The take that has the motion.")
    parser.add_argument("--to", metavar="RIG", required=True, help="The rig that would get it.")
    parser.add_argument("--map", metavar="FILE", help="A bone map to check, in place of the roles found.")
    parser.add_argument("--save-map", metavar="FILE", type=flags.named(".json"), help="Write the map, to edit.")
    parser.add_argument("--json", action="store_true", help="Print the map as it would be saved.")
    flags.add_target_flags(parser, "to", "to")
    flags.add_reading_flags(parser, all_takes=None)


def _run(arguments: argparse.Namespace) -> int:
    backend = find_backend()
    source = backend.load(typed_path(arguments.source), **flags.given_reading(arguments))
    target = backend.load(typed_path(arguments.to), **flags.given_reading(arguments, "to_"))
    pairing = pair_takes(sample_poses(linked(source)), target, arguments.map)
    for note in (*pairing.source.notes, *pairing.target.notes):
        tell(printable(note.message))
    if arguments.save_map:
        save_document(map_document(pairing), arguments.save_map)
    show_result(in_ascii(document_text(map_document(pairing)).rstrip()) if arguments.json else _table(pairing))
    return 0


def _table(pairing: Pairing) -> str:
    target = pairing.target
    role_of = {joint: role for role, joint in target.bones.items()}
    rows = [("Role", "Target", "Source")] + [
        (role_of.get(joint, ""), printable(target.skeleton.label(joint)), _driver(pairing, pairing.drives.get(joint)))
        for joint in sorted({*role_of, *pairing.drives})
    ]
    widths = [max(len(row[column]) for row in rows) for column in (0, 1)]
    return "\n".join(f"{role:{widths[0]}}  {joint:{widths[1]}}  {printable(driver)}" for role, joint, driver in rows)


def _driver(pairing: Pairing, drive: JointSource | None) -> str:
    if drive is None:
        return "(keeps its rest)"
    first, second = map(pairing.source.skeleton.label, drive[:2])
    return f"{1 - drive.blend:.0%} {first}, {drive.blend:.0%} {second}" if drive.blend else first


BONEMAP_COMMAND = Command(_SUMMARY, _add_flags, _run)
