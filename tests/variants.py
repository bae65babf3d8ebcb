"""One figure, rebuilt in the ways that rigs differ. The joints that all of them share move alike in the world."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from takeforge_maya.model.skeleton import Pose, Skeleton
from takeforge_maya.model.take import Take
from tests import figures


@dataclass
class Node:
    """A joint by its world poses. Row 0 is the rest pose, and the frames follow."""

    parent: str | None
    positions: np.ndarray
    rotations: Rotation


def nodes_of(take):
    rest, names = take.skeleton.rest, take.skeleton.names
    rows = (
        np.concatenate([one[None], many])
        for one, many in ((rest.rotations, take.rotations), (rest.translations, take.translations))
    )
    positions, rotations = figures.world(Take(take.skeleton, take.fps, *rows))
    return {
        name: Node(names[parent] if parent >= 0 else None, positions[:, joint], rotations[joint])
        for joint, (name, parent) in enumerate(zip(names, take.skeleton.parents, strict=True))
    }


def take_from(nodes, like):
    """Joints come level by level, so a foot under the root comes before its shin."""
    names = [name for name, node in nodes.items() if node.parent is None]
    for name in names:
        names += [child for child, node in nodes.items() if node.parent == name]
    rotations, translations = [], []
    for node in map(nodes.get, names):
        above = nodes.get(node.parent) or _still(node)
        rotations.append((above.rotations.inv() * node.rotations).as_quat())
        translations.append(above.rotations.inv().apply(node.positions - above.positions))
    rotations, translations = np.stack(rotations, axis=1), np.stack(translations, axis=1)
    parents = [names.index(nodes[name].parent) if nodes[name].parent else -1 for name in names]
    tips = {names.index(like.skeleton.names[joint]): tip for joint, tip in like.skeleton.tips.items()}
    skeleton = Skeleton(tuple(names), tuple(parents), Pose(rotations[0], translations[0]), "bind pose", tips=tips)
    return Take(skeleton, like.fps, rotations[1:], translations[1:], name=like.name)


def rebuilt(take, changes, seed=0):
    """The take with a root bone, and each of the named CHANGES."""
    nodes, random = nodes_of(take), np.random.default_rng(seed)
    nodes["root"], nodes["Hips"].parent = _still(nodes["Hips"]), "root"
    for name, change in CHANGES.items():
        if name in changes:
            change(nodes, random)
    return take_from(nodes, take)


def _still(like):
    return Node(None, np.zeros_like(like.positions), Rotation.identity(len(like.positions)))


def _hand_over(nodes, name, new, children, random):
    """A new joint on the same spot takes over the rotation, and the old one wanders."""
    old = nodes[name]
    nodes[new] = Node(name, old.positions, old.rotations)
    for child in children:
        nodes[child].parent = new
    wave = np.sin(np.arange(len(old.positions)) / 7)  # 0 in the rest pose
    old.rotations = old.rotations * Rotation.from_rotvec(np.outer(wave, random.uniform(-0.6, 0.6, 3)))


def _pelvis_bone(nodes, random):
    _hand_over(nodes, "Hips", "Pelvis", ["LeftUpLeg", "RightUpLeg"], random)
    nodes["SpineRoll"] = Node("Hips", nodes["Pelvis"].positions, nodes["Pelvis"].rotations)
    nodes["Spine"].parent = "SpineRoll"


def _finger_bases(nodes, random):
    for side in figures.SIDES:
        fingers = [name for name, node in nodes.items() if node.parent == f"{side}Hand"]
        _hand_over(nodes, f"{side}Hand", f"{side}FingerBase", fingers, random)


def _twist_bones(nodes, _):
    for side in figures.SIDES:
        for bone, end in (("Arm", "ForeArm"), ("ForeArm", "Hand"), ("UpLeg", "Leg")):
            above, below = nodes[side + bone], nodes[side + end]
            nodes[f"{side}{bone}Twist"] = Node(side + bone, (above.positions + below.positions) / 2, above.rotations)
            below.parent = f"{side}{bone}Twist"


def _clavicles_under_the_neck(nodes, _):
    for side in figures.SIDES:
        nodes[f"{side}Shoulder"].parent = "Neck"


def _doubled_legs(nodes, _):
    for side in figures.SIDES:
        parent = nodes[f"{side}UpLeg"].parent
        for part in ("UpLeg", "Leg", "Foot", "ToeBase"):
            nodes[f"{side}{part}_D"] = Node(parent, nodes[side + part].positions, nodes[side + part].rotations)
            parent = f"{side}{part}_D"


def _feet_under_controls(nodes, _):
    for side in figures.SIDES:
        foot = nodes[f"{side}Foot"]
        nodes[f"{side}Foot_ctrl"], foot.parent = Node("root", foot.positions, foot.rotations), f"{side}Foot_ctrl"


def _loose_arms(nodes, _):
    for side in figures.SIDES:
        nodes[f"{side}Shoulder"].parent = nodes[f"{side}Arm"].parent = "root"


def _flat(nodes, _):
    for name, node in nodes.items():
        node.parent = None if name == "root" else "root"


CHANGES = {
    "pelvis bone": _pelvis_bone,
    "finger bases": _finger_bases,
    "twist bones": _twist_bones,
    "clavicles under the neck": _clavicles_under_the_neck,
    "doubled legs": _doubled_legs,
    "feet under controls": _feet_under_controls,
    "loose arms": _loose_arms,
    "flat": _flat,
}
