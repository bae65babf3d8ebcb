"""Which nodes could bear on which. What they really do to each other is found by probing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from takeforge_maya.host.nodes import Node, destinations, source_node

# What feeds one of these is its members, which do not bear on each other.
_COLLECTIONS = ("animLayer", "displayLayer", "renderLayer", "objectSet", "shadingEngine", "dagPose")


def upstream(nodes: Iterable[Node]) -> Iterator[Node]:
    """The nodes themselves and then, nearest first, their inputs, parents and IK handles, and theirs."""
    waiting = list(dict.fromkeys(nodes))
    seen = set(waiting)
    for node in waiting:
        yield node
        if node.type in _COLLECTIONS:
            continue
        for above in [*node.inputs(), node.parent if node.is_dag else None, *_handles_from(node)]:
            if above and above not in seen:
                seen.add(above)
                waiting.append(above)


def is_solved_by_ik(joint: Node) -> bool:
    """Whether a handle that may be on spans this joint. Its rotate channels show no input then."""
    for handle in (handle for start in (joint, *joint.ancestors()) for handle in _handles_from(start)):
        effector, blend = source_node(handle.plug("endEffector")), handle.plug("ikBlend")
        if effector and joint in effector.ancestors() and (blend.isDestination or blend.asDouble() > 0):
            return True
    return False


def skin_a_mesh(joints: Iterable[Node]) -> bool:
    """Whether any of them does. A rig's inner joints are often skinned too, but to its curves and ribbons."""
    waiting = list({Node(fed.node()) for joint in joints for fed in destinations(joint.world_plug, "skinCluster")})
    seen = set(waiting)
    for node in waiting:
        takers = {Node(fed.node()) for plug in node.connected_plugs() for fed in destinations(plug)} - seen
        if any(taker.type == "mesh" for taker in takers):
            return True
        seen |= takers
        waiting += [taker for taker in takers if not (taker.is_dag or taker.type in _COLLECTIONS)]
    return False


def skinning_joints(mesh: Node) -> list[Node]:
    """The joints that a shape's deformers read."""
    waiting, joints = [mesh], []
    for node in waiting:
        inputs = list(dict.fromkeys(node.inputs()))
        joints += [each for each in inputs if each.is_joint]
        waiting += [each for each in inputs if not (each.is_dag or each.type in _COLLECTIONS or each in waiting)]
    return joints


def _handles_from(node: Node) -> list[Node]:
    return [Node(fed.node()) for fed in destinations(node.plug("message"), "ikHandle")] if node.is_joint else []
