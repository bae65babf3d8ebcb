"""The characters of a whole scene and their frames, for when nobody is there to select them."""

from __future__ import annotations

import math
from collections.abc import Iterable

from maya import cmds
from maya.api import OpenMayaAnim as oma

from takeforge_maya.anatomy.detect import character_of
from takeforge_maya.errors import TakeForgeError
from takeforge_maya.host.character import FEWEST_JOINTS, SceneCharacter, all_skeletons
from takeforge_maya.host.clock import frame_of, playback_range
from takeforge_maya.host.graph import skin_a_mesh
from takeforge_maya.host.nodes import Node, find_node, source_node
from takeforge_maya.host.read.reading import read_character
from takeforge_maya.maya_data.flags import ReadingOptions

_MOTION_CURVES = ("animCurveTL", "animCurveTA")


def find_cast() -> tuple[list[SceneCharacter], list[str]]:
    """The characters, and the names of the skeletons that are large enough to be one but have no legs that show.

    If none has legs, all count: the tool then says what it misses.
    """
    skeletons = [SceneCharacter.under(top) for top in all_skeletons()]
    large = [each for each in skeletons if len(each.joints) >= FEWEST_JOINTS] or skeletons
    skinned_rigs = {_rig_of(each) for each in large if _is_skinned(each)}
    # Beside a skinned skeleton, the others of its rig are the chains that drive it.
    candidates = [each for each in large if _is_skinned(each) or _rig_of(each) not in skinned_rigs]
    cast = (len(candidates) > 1 and [each for each in candidates if _has_legs(each)]) or candidates
    return cast, [each.name for each in candidates if each not in cast]


def keyed_frames(character: SceneCharacter) -> range:
    """From the first key to the last: on its own joints, or for a rig on anything. Else the time slider's."""
    plugs = (plug for node in character.nodes for group in ("translate", "rotate") for plug in node.axes(group))
    own = (node for plug in plugs if (node := source_node(plug)) and not node.is_referenced)
    everything = (find_node(name) for kind in _MOTION_CURVES for name in cmds.ls(type=kind) or [])
    return _span(own) or _span(everything) or playback_range()


def _span(nodes: Iterable[Node]) -> range:
    curves = (oma.MFnAnimCurve(node.handle) for node in nodes if node.type in _MOTION_CURVES)
    ends = [frame_of(curve.input(key)) for curve in curves if curve.numKeys > 1 for key in (0, curve.numKeys - 1)]
    return range(math.ceil(min(ends)), math.floor(max(ends)) + 1) if ends else range(0)


def _rig_of(character: SceneCharacter) -> tuple[Node, str]:
    return character.nodes[0], character.top.functions.namespace


def _is_skinned(character: SceneCharacter) -> bool:
    return skin_a_mesh(character.nodes[joint] for joint in character.joints)


def _has_legs(character: SceneCharacter) -> bool:
    frames = keyed_frames(character)
    try:
        character_of(read_character(character, frames, ReadingOptions(), legs_only=True, guess_up=True).take)
    except TakeForgeError:
        return False
    return True
