"""Which of a scene's models make the skeleton, and what HumanIK says about them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from takeforge_maya.formats.fbx.records import FbxError, past_limit
from takeforge_maya.formats.fbx.scene import ROOT_ID, Element, FbxScene, Link
from takeforge_maya.model.humanik import roles_of_slots
from takeforge_maya.model.skeleton import MAX_JOINTS

JOINT_KINDS = ("LimbNode", "Limb", "Root")
_GROUPS = ("Null", "")


@dataclass(frozen=True, eq=False)
class Hierarchy:
    models: list[Element]  # parents first
    parents: list[int]
    groups: frozenset[int]

    @cached_property
    def index(self) -> Mapping[int, int]:
        """Each model's place, by its id."""
        return {model.id: node for node, model in enumerate(self.models)}


def find_hierarchy(scene: FbxScene) -> Hierarchy:
    """The joints, all above them, and the locators below them. In a scene without joints, every model."""
    models, parents = all_models(scene)
    skinned = {
        bone.id for cluster in scene.all("Deformer", "Cluster") for bone, _ in scene.children(cluster.id, "Model")
    }
    joints = {node for node, model in enumerate(models) if model.subkind in JOINT_KINDS or model.id in skinned}
    joints = joints or set(range(len(models)))
    kept = set(joints)
    for node, parent in enumerate(parents):
        if parent in kept and models[node].subkind in _GROUPS:
            kept.add(node)
    for node in reversed(range(len(models))):
        if node in kept and parents[node] >= 0:
            kept.add(parents[node])
    if not kept:
        raise FbxError("there is no skeleton in it", "Export it again with its joints selected.")
    if len(kept) > MAX_JOINTS:
        raise past_limit("joints", MAX_JOINTS)
    order = sorted(kept)
    place = {node: index for index, node in enumerate(order)} | {-1: -1}
    groups = frozenset(place[node] for node in kept - joints)
    return Hierarchy([models[node] for node in order], [place[parents[node]] for node in order], groups)


def parent_link(scene: FbxScene, model: Element) -> Link | None:
    """The connection that hangs a model under another, or else under the scene's root."""
    links = [link for link in scene.links_from[model.id] if not link.property]
    under_model = (
        link for link in links if link.parent in scene.elements and scene.elements[link.parent].kind == "Model"
    )
    return next(under_model, None) or next((link for link in links if link.parent == ROOT_ID), None)


def all_models(scene: FbxScene) -> tuple[list[Element], list[int]]:
    """Depth first, and the place of each one's parent."""
    everything = scene.all("Model")
    below: dict[int, list[Element]] = {}
    for model in everything:
        link = parent_link(scene, model)
        below.setdefault(link.parent if link else ROOT_ID, []).append(model)
    models, parents = list[Element](), list[int]()
    pending = [(model, -1) for model in reversed(below.pop(ROOT_ID, []))]
    while pending:
        model, parent = pending.pop()
        pending += [(child, len(models)) for child in reversed(below.pop(model.id, []))]
        models.append(model)
        parents.append(parent)
    for orphans in below.values():
        raise FbxError(f"{orphans[0].name!r} hangs in a loop of parents")
    return models, parents


def humanoid_roles(scene: FbxScene, hierarchy: Hierarchy) -> dict[str, int]:
    """Joints by VRM bone name, from the file's HumanIK character. With none, or with several, nothing."""
    characters = [
        {
            link.property.removesuffix("Link"): hierarchy.index[model.id]
            for model, link in scene.children(character.id, "Model")
            if model.id in hierarchy.index
        }
        for character in scene.all("Constraint", "Character")
    ]
    characters = [slots for slots in characters if "Hips" in slots]
    if len({slots["Hips"] for slots in characters}) != 1:
        return {}
    return roles_of_slots(characters[0])
