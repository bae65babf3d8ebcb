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
from takeforge_maya.host.clock import frame_of, time_of
from takeforge_maya.host.graph import upstream
from takeforge_maya.host.nodes import Node
from takeforge_maya.host.read.stepping import time_restored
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
    is_now = list(frames) == [frame_of(oma.MAnimControl.currentTime())]
    steps = not is_now and needs_stepping(Node(plug.node()) for plug in (*matrices, *numbers))
    with stepping_through(frames, stage) if steps else nullcontext(_reported(frames, stage)) as rows:
        for row in rows:
            with nullcontext() if steps or is_now else _asking_about(time_of(frames[row])):
                for column, plug in enumerate(matrices):
                    matrix_rows[row, column] = read_matrix(plug)
                number_rows[row] = [plug.asDouble() for plug in numbers]
    for row, column, _ in np.argwhere(~np.isfinite(matrix_rows))[:1]:
        name = Node(matrices[column].node()).name
        raise SceneError(f"{name} has no finite position at frame {frames[row]:g}. Mend its keys there.")
    return matrix_rows.reshape(len(frames), len(matrices), 4, 4), number_rows


def sample_keyed(frames: Frames, plugs: Sequence[om.MPlug]) -> Floats:
    """(frames, plugs), of numbers that only keys and layers feed. No time is stepped, whatever drives their nodes."""
    values = np.empty((len(frames), len(plugs)))
    for row, frame in enumerate(frames if plugs else ()):
        with _asking_about(time_of(frame)):
            values[row] = [plug.asDouble() for plug in plugs]
    return values


def sample_worlds(nodes: Sequence[Node], frames: Frames, stage: str = "Sampling") -> Floats:
    return sample(frames, [node.world_plug for node in nodes], stage=stage)[0]


def sample_channels(nodes: Sequence[Node], frames: Frames, stage: str = "Reading channels") -> list[Channels]:
    return sample_with_channels((), nodes, frames, stage)[1]


def sample_with_channels(
    nodes: Sequence[Node], keyed: Sequence[Node], frames: Frames, stage: str = "Sampling"
) -> tuple[Floats, list[Channels]]:
    """In one pass, the world matrices of some nodes and the channels of those that may be keyed."""
    readers, everyone = list(map(ChannelPlugs, keyed)), list(dict.fromkeys([*nodes, *keyed]))
    plugs = [*(node.world_plug for node in everyone), *(reader.matrix for reader in readers)]
    matrices, values = sample(frames, plugs, [plug for reader in readers for plug in reader.numbers], stage)
    numbers = np.split(values, np.cumsum([len(reader.numbers) for reader in readers]), axis=1)
    column = {node: index for index, node in enumerate(everyone)}
    channels = [
        reader.channels(matrices[:, len(everyone) + index], matrices[:, column[keyed[index]]], numbers[index])
        for index, reader in enumerate(readers)
    ]
    return matrices[:, : len(nodes)], channels


class ChannelPlugs:
    """What has to be read of a node, to turn a change of its pose into values."""

    def __init__(self, node: Node) -> None:
        self.matrix, self._world = node.plug("matrix"), node.world_plug
        self.numbers = node.channels() + (node.axes("inverseScale") if _compensates(node) else [])
        self._name, self._order, self._pivot = node.name, ORDERS[node.plug("rotateOrder").asInt()], _pivot(node)
        has_orient = node.is_joint or node.type == "hikIKEffector"
        self._orient = np.array(node.vector("jointOrient") if has_orient else [0.0] * 3)

    def channels(self, matrix: Floats, world: Floats, numbers: Floats) -> Channels:
        translate, rotate, *scale = np.split(numbers, numbers.shape[1] // 3, axis=1)
        inverse_scale = scale[0] if scale else np.ones_like(rotate)
        return Channels(
            self._name, self._order, self._orient, self._pivot, translate, rotate, inverse_scale, matrix, world
        )

    def now(self) -> Channels:
        matrix, world = world_now([self.matrix, self._world])[:, None]
        return self.channels(matrix, world, np.array([[plug.asDouble() for plug in self.numbers]]))


def world_now(plugs: Sequence[om.MPlug]) -> Floats:
    """(plugs, 4, 4), as the scene is at this moment."""
    return np.reshape([read_matrix(plug) for plug in plugs], (-1, 4, 4))


def read_matrix(plug: om.MPlug) -> tuple[float, ...]:
    data = plug.asMObject()  # must outlive the matrix
    return tuple(om.MFnMatrixData(data).matrix())


def needs_stepping(nodes: Iterable[Node]) -> bool:
    """Whether anything upstream could be stale in another time's context: IK, HumanIK, expressions and the unknown."""
    return not all(node.type in _TIMELESS_TYPES or node.type.startswith(_TIMELESS_FAMILIES) for node in upstream(nodes))


@contextmanager
def stepping_through(frames: Frames, stage: str) -> Iterator[Iterator[int]]:
    """Gives the rows, and shows each one's frame in the scene."""

    def rows() -> Iterator[int]:
        for row in _reported(frames, stage):
            oma.MAnimControl.setCurrentTime(time_of(frames[row]))
            yield row

    with time_restored():
        yield rows()


def _reported(frames: Frames, stage: str) -> Iterator[int]:
    for row in range(len(frames)):
        if row % (len(frames) // _REPORTS + 1) == 0:
            progress.report(stage, row / len(frames))
        yield row


def _pivot(node: Node) -> Floats:
    return np.zeros(3) if node.is_joint else np.add(node.vector("rotatePivot"), node.vector("rotatePivotTranslate"))


def _compensates(node: Node) -> bool:
    return node.is_joint and bool(node.plug("segmentScaleCompensate").asBool())


@contextmanager
def _asking_about(time: om.MTime) -> Iterator[None]:
    """Evaluate at another time without moving the time slider. Nothing else, such as a redraw, may run meanwhile."""
    context = om.MDGContext(time)  # in a variable, since Maya does not keep it alive
    previous = context.makeCurrent()
    try:
        yield
    finally:
        previous.makeCurrent()
