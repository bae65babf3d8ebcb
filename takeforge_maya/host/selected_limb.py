"""Which limb a selection means, for a tool that works on one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from maya import cmds

from takeforge_maya.errors import SceneError
from takeforge_maya.host.character import SceneCharacter
from takeforge_maya.host.controls.survey import BODY, survey
from takeforge_maya.host.inputs import pick
from takeforge_maya.host.nodes import Node, find_node
from takeforge_maya.host.stored import controls_for
from takeforge_maya.maya_data.flags import ReadingOptions
from takeforge_maya.options import describe
from takeforge_maya.tools.base import Tool


def limb_among(
    nodes: Sequence[Node], character: SceneCharacter, tool: Tool, values: Mapping[str, Any]
) -> dict[str, str]:
    """The value of the tool's Limb option, if it has one that was not given.

    The panel names only the character, so where the command's own nodes show no limb, the scene's selection counts.
    """
    if values.get("limb") or not any(declared.name == "limb" for declared in describe(tool.options)):
        return {}
    named = [node for node in nodes if node != character.top]
    named = named or [find_node(name) for name in cmds.ls(selection=True, long=True, objectsOnly=True) or []]
    if len(named) == 1 and named[0].is_joint and named[0] in character.nodes:
        return {"limb": named[0].bare_name}
    found = survey(character, values.get("controls") or controls_for(character), pick(ReadingOptions, values))
    limbs = [
        limb
        for limb, controls in found.nodes.items()
        if limb != BODY and any(node in controls or node == found.poles.get(limb) for node in named)
    ]
    if len(limbs) != 1:
        raise SceneError(f"Select the control or a joint of one hand or foot of {character.name}, or name the Limb.")
    return {"limb": limbs[0].replace("_arm", "_hand")}
