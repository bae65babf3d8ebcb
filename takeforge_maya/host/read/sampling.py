"""Reading plugs over many frames."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import TypeAlias

import numpy as np
from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma

from takeforge_maya.errors import SceneError
from takeforge_maya.host import progress
from takeforge_maya.host.clock import time_of
from takeforge_maya.host.nodes import Node, destinations
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.maths.euler import ORDERS
from takeforge_maya.maya_data.channels import Channels

Frames: TypeAlias = "Sequence[float] | Floats"

# Nodes that are known to give the right value when they are asked about another time.
_TIMELESS_TYPES = ("transform", "joint", "time", "animLayer", "displayLayer", "character", "unitConversion")
_TIMELESS_FAMILIES = ("animCurve", "animBlendNode")
_REPORTS = 50  # in one pass over the frames


def sample(
    frames: Frames, matrices: Sequence[om.MPlug] = (), numbers: Sequence[om.MPlug] = (), stage: str = "Sampling"
) -> tuple[Floats, Floats]:
    """(frames, matrices, 4, 4) and (frames, numbers), in centimetres and radians, as the whole scene gives them."""
    matrix_rows, number_rows = np.empty((len(frames), len(matrices), 16)), np.empty((len(frames), len(numbers)))
    stepping = needs_stepping(Node(plug.node()) for plug in (*matrices, *numbers))
    with _time_restored() if stepping else nullcontext():
        for row, frame in enumerate(frames):
            if row % (len(frames) // _REPORTS + 1) == 0:
                progress.report(stage, row / len(frames))
            with (_stepped_to if stepping else _asking_about)(time_of(frame)):
                for column, plug in enumerate(matrices):
                    matrix_rows[row, column] = read_matrix(plug)
                number_rows[row] = [plug.asDouble() for plug in numbers]
    for row, column, _ in np.argwhere(~np.isfinite(matrix_rows))[:1]:
        name = Node(matrices[column].node()).name
        raise SceneError(f"{name} has no finite position at frame {frames[row]:g}. Mend its keys there.")
    return matrix_rows.reshape(len(frames), len(matrices), 4, 4), number_rows


def sample_worlds(nodes: Sequence[Node], frames: Frames, stage: str = "Sampling") -> Floats:
    return sample(frames, [node.world_plug for node in nodes], stage=stage)[0]


def sample_channels(nodes: Sequence[Node], frames: Frames) -> list[Channels]:
    matrices = [plug for node in nodes for plug in (node.plug("matrix"), node.world_plug)]
    groups = [["translate", "rotate", *["inverseScale"] * _compensates(node)] for node in nodes]
    numbers = [plug for node, own in zip(nodes, groups, strict=True) for group in own for plug in node.axes(group)]
    sampled, values = sample(frames, matrices, numbers, "Reading channels")
    vectors = iter(values.reshape(len(frames), len(numbers) // 3, 3).swapaxes(0, 1))
    return [
        Channels(
            name=node.name,
            order=ORDERS[node.plug("rotateOrder").asInt()],
            joint_orient=np.array(node.vector("jointOrient") if node.is_joint else [0.0] * 3),
            pivot=_pivot(node),
            translate=next(vectors),
            rotate=next(vectors),
            inverse_scale=next(vectors) if _compensates(node) else np.ones((len(frames), 3)),
            matrix=sampled[:, 2 * index],
            world=sampled[:, 2 * index + 1],
        )
        for index, node in enumerate(nodes)
    ]


def read_matrix(plug: om.MPlug) -> tuple[float, ...]:
    data = plug.asMObject()  # must outlive the matrix
    return tuple(om.MFnMatrixData(data).matrix())


def needs_stepping(nodes: Iterable[Node]) -> bool:
    """Whether anything upstream could be stale in another time's context: IK, HumanIK, expressions and the unknown."""
    waiting = list(dict.fromkeys(nodes))
    seen = set(waiting)
    for node in waiting:
        if not (node.type in _TIMELESS_TYPES or node.type.startswith(_TIMELESS_FAMILIES)):
            return True
        if node.is_joint and destinations(node.plug("message"), "ikHandle"):
            return True
        # What feeds a layer or a set is its members, which do not bear on this node.
        inputs = [] if node.type in ("animLayer", "displayLayer") else node.inputs()
        for upstream in [*inputs, node.parent if node.is_dag else None]:
            if upstream and upstream not in seen:
                seen.add(upstream)
                waiting.append(upstream)
    return False


def _pivot(node: Node) -> Floats:
    return np.zeros(3) if node.is_joint else np.add(node.vector("rotatePivot"), node.vector("rotatePivotTranslate"))


def _compensates(node: Node) -> bool:
    return node.is_joint and bool(node.plug("segmentScaleCompensate").asBool())


@contextmanager
def _time_restored() -> Iterator[None]:
    now = oma.MAnimControl.currentTime()
    try:
        yield
    finally:
        oma.MAnimControl.setCurrentTime(now)


@contextmanager
def _stepped_to(time: om.MTime) -> Iterator[None]:
    oma.MAnimControl.setCurrentTime(time)
    yield


@contextmanager
def _asking_about(time: om.MTime) -> Iterator[None]:
    """Evaluate at another time without moving the time slider. Nothing else, such as a redraw, may run meanwhile."""
    context = om.MDGContext(time)  # in a variable, since Maya does not keep it alive
    previous = context.makeCurrent()
    try:
        yield
    finally:
        previous.makeCurrent()
