"""Moving the time slider through some frames, and leaving no sign of it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from maya import cmds
from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma

from takeforge_maya.errors import SceneError
from takeforge_maya.host.clock import is_interactive
from takeforge_maya.host.nodes import Node, all_of_type, destinations

_FEEDERS = ("animCurveTA", "animCurveTL", "animCurveTU", "animBlendNodeBase", "pairBlend", "character")
_SAME_VALUE = 1e-9

_refusing: list[bool] = []


class WouldStepError(SceneError):
    def __init__(self) -> None:
        super().__init__("Click Refresh to read the plants. On a rig, that steps through time.")


@contextmanager
def never_stepping() -> Iterator[None]:
    """For work that nobody asked for. Within this, whatever would move the time slider raises WouldStepError."""
    _refusing.append(True)
    try:
        yield
    finally:
        _refusing.pop()


@contextmanager
def time_restored() -> Iterator[None]:
    """The viewport is paused meanwhile, and a pose that is not keyed comes back with the time."""
    if _refusing:
        raise WouldStepError
    now = oma.MAnimControl.currentTime()
    with _viewport_paused(), pose_kept():
        try:
            yield
        finally:
            oma.MAnimControl.setCurrentTime(now)


@contextmanager
def pose_kept() -> Iterator[None]:
    """Animated channels end with the values that they have now, though these may differ from their keys."""
    pose = list(_animated_values())
    try:
        yield
    finally:
        for plug, value in pose:
            if abs(plug.asDouble() - value) > _SAME_VALUE:
                with suppress(RuntimeError):  # then it was no pose of the user's either
                    plug.setDouble(value)


def _animated_values() -> Iterator[tuple[om.MPlug, float]]:
    for feeder in (node for kind in _FEEDERS for node in all_of_type(kind)):
        for fed in (fed for plug in feeder.connected_plugs() for fed in destinations(plug)):
            node = Node(fed.node())
            if (node.is_transform and fed.isKeyable) or (node.type == "character" and feeder.type != "character"):
                with suppress(RuntimeError):  # it is no single number
                    yield fed, fed.asDouble()


@contextmanager
def _viewport_paused() -> Iterator[None]:
    """`ogs -pause` is a toggle."""
    is_live = is_interactive() and not cmds.ogs(query=True, pause=True)
    if is_live:
        cmds.ogs(pause=True)
    try:
        yield
    finally:
        if is_live:
            cmds.ogs(pause=True)
