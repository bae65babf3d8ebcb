"""What a lock would key, as the rig is switched at the current time. Finding that out steps no time."""

from __future__ import annotations

from dataclasses import dataclass

from takeforge_maya.anatomy.detect import character_of
from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.host.character import SceneCharacter
from takeforge_maya.host.controls.candidates import has_controls
from takeforge_maya.host.controls.probing import Prober
from takeforge_maya.host.edit import without_auto_key
from takeforge_maya.host.nodes import Node
from takeforge_maya.host.read.reading import read_current_pose
from takeforge_maya.host.read.stepping import pose_kept
from takeforge_maya.maya_data.body import body_of
from takeforge_maya.maya_data.flags import ReadingOptions

BODY = "body"


@dataclass(frozen=True)
class Survey:
    """By the name of each limb, and `BODY` for the hips. A part that nothing can pose has no nodes."""

    nodes: dict[str, list[Node]]
    poles: dict[str, Node]
    legs: tuple[str, ...]
    used: frozenset[Node] = frozenset()  # all controls that pose anything, spine and fingers included


def survey(
    character: SceneCharacter, named: DocumentLike | None, options: ReadingOptions, guess_up: bool = False
) -> Survey:
    take = read_current_pose(character, options, guess_up=guess_up)
    found, joints = character_of(take), range(len(character.nodes))
    body, legs = body_of(take, found), tuple(leg.name for leg in found.legs)
    parts = {BODY: (found.root,), **body.limbs}
    if not (named or has_controls(character.nodes, joints)):
        return Survey({part: [character.nodes[joint] for joint in chain] for part, chain in parts.items()}, {}, legs)
    with without_auto_key(), pose_kept():
        prober = Prober(body, character.nodes, joints, named)
        drives = prober.probe(
            {joint: ["rotate"] for chain in parts.values() for joint in chain} | {found.root: ["translate"]}
        )
    nodes, poles = {}, {}
    for part, chain in parts.items():
        own = [drive for drive in drives if drive.joint in chain]
        posing = [drive for drive in own if drive.pole_of is None]
        turned = {drive.joint for drive in posing if "rotate" in drive.groups}
        is_placed = any(drive.joint == chain[-1] and "translate" in drive.groups for drive in posing)
        can_follow = is_placed or (len(chain) > 1 and turned.issuperset(chain[:-1]))
        nodes[part] = [prober.controls[drive.control].node for drive in posing if can_follow]
        if pole := next((drive for drive in own if drive.pole_of is not None), None):
            poles[part] = prober.controls[pole.control].node
    return Survey(nodes, poles, legs, frozenset(prober.controls[drive.control].node for drive in drives))
