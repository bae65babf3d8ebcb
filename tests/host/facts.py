"""Probes for facts about Maya that its documentation leaves open. Each answers yes or no, from an open scene."""

import numpy as np
from maya import cmds
from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma

from tests.host.scenes import SMOOTH, build, handle, key, matrix, plug, set_vector, slider, time

# TakeForge works with either answer to these.


def results_in_lists():
    """A command's one string reaches Python inside a list."""
    return isinstance(cmds.takeForgeCheck(build(slider(0.5), prefix="probe:")[0]), list)


def add_keys_merges():
    """addKeys keeps old keys even when told not to."""
    curve = _curve()
    curve.addKeys([time(0), time(30)], [1.0, 2.0], SMOOTH, SMOOTH, False)
    return curve.numKeys > 2


def add_keys_undoes():
    """MAnimCurveChange takes addKeys back."""
    curve, change = _curve(), oma.MAnimCurveChange()
    curve.addKeys([time(4), time(5)], [1.0, 2.0], SMOOTH, SMOOTH, True, change)
    change.undoIt()
    return curve.numKeys == 3


def unset_matrix_raises():
    """Reading bindPose on a joint that was never bound raises."""
    try:
        data = plug(f"{cmds.createNode('joint')}.bindPose").asMObject()
        om.MFnMatrixData(data).matrix()
    except (RuntimeError, ValueError):
        return True
    return False


def redo_reruns_commands():
    """On redo, a modifier runs its MEL afresh and so makes new nodes."""
    modifier = om.MDGModifier()
    modifier.commandToExecute('animLayer "redone"')
    modifier.doIt()
    first = handle("redone")
    modifier.undoIt()
    modifier.doIt()
    return not first == handle("redone")  # noqa: SIM201


def layered_plug_in_list():
    """animLayer -layeredPlug answers with a list."""
    channel = f"{cmds.createNode('transform')}.translateX"
    layer = cmds.animLayer("asked")
    cmds.animLayer(layer, edit=True, attribute=channel)
    return isinstance(cmds.animLayer(layer, query=True, layeredPlug=channel), list)


def undo_leaves_driven_value():
    """Undoing a connection leaves the channel at the last value that it was fed."""
    channel, modifier = plug(f"{cmds.createNode('transform')}.translateX"), om.MDGModifier()
    modifier.connect(plug(f"{key(cmds.createNode('transform') + '.translateX', [1], [5])}.output"), channel)
    modifier.doIt()
    channel.asDouble()
    modifier.undoIt()
    return channel.asDouble() == 5


def shared_name_raises():
    """A selection list refuses a name that two nodes have."""
    for _ in range(2):
        cmds.createNode("transform", name="twin", parent=cmds.createNode("transform"))
    try:
        om.MSelectionList().add("twin")
    except RuntimeError:
        return True
    return False


def ik_is_stale_in_a_context():
    """Asked about another time, a joint that IK turns gives the current pose."""
    _leg()
    cmds.currentTime(1)
    now, context = plug("knee.rotateX").asDouble(), om.MDGContext(time(10))
    previous = context.makeCurrent()
    later = plug("knee.rotateX").asDouble()
    previous.makeCurrent()
    return abs(later - now) < 1e-6


# TakeForge relies on a yes to these.


def a_new_curve_keeps_its_keys_through_undo_and_redo():
    """A curve that a modifier made comes back on redo with the keys that it was given since."""
    modifier = om.MDGModifier()
    curve = modifier.createNode("animCurveTL")
    modifier.doIt()
    oma.MFnAnimCurve(curve).addKeys([time(1), time(2)], [1.0, 2.0], SMOOTH, SMOOTH)
    modifier.undoIt()
    modifier.doIt()
    return oma.MFnAnimCurve(curve).numKeys == 2


def fixing_a_tangent_keeps_its_slope():
    """After insertKey and a change of tangents to fixed, the curve before that key ignores edits after it."""
    curve, change = _curve(), oma.MAnimCurveChange()
    shape = [curve.evaluate(time(frame)) for frame in range(1, 16)]
    index = curve.insertKey(time(15), False, change)
    curve.setInTangentType(index, curve.kTangentFixed, change)
    curve.addKey(time(16), 50.0, SMOOTH, SMOOTH, change)
    return bool(np.allclose([curve.evaluate(time(frame)) for frame in range(1, 16)], shape, atol=1e-3))


def a_tangent_is_set_in_seconds_and_internal_units():
    """setTangent without convertUnits takes seconds and radians or centimetres, and a span is then a Hermite cubic."""
    cmds.currentUnit(linear="m")
    node, seconds, middles = cmds.createNode("transform"), time(12).asUnits(om.MTime.kSeconds), []
    for channel in ("translateX", "rotateX"):
        curve = oma.MFnAnimCurve(handle(key(f"{node}.{channel}", [0, 12], [0, 0], oma.MFnAnimCurve.kTangentLinear)))
        for index, rise in enumerate((2.0, -6.0)):
            curve.setTangentsLocked(index, False)
            for is_in in (True, False):
                curve.setTangent(index, seconds, rise, is_in, convertUnits=False)
            curve.setTangentsLocked(index, True)
        middles.append(curve.evaluate(time(6)))
    return bool(np.allclose(middles, 1.0, atol=1e-3))


def a_modifier_undoes_mel_while_the_queue_is_off():
    """A layer can be rolled back in a batch, where undo may be switched off."""
    modifier = om.MDGModifier()
    modifier.commandToExecute('animLayer "rolledBack"')
    cmds.undoInfo(state=False)
    modifier.doIt()
    modifier.undoIt()
    cmds.undoInfo(state=True)
    return not cmds.objExists("rolledBack")


def a_keyed_channel_holds_a_value_until_the_time_changes():
    """A value set on a keyed channel moves its node and solves IK at once, and goes when the time changes."""
    goal = _leg()
    cmds.currentTime(1)
    plug(f"{goal}.translateY").setDouble(-60.0)
    moved = abs(matrix("ankle")[3, 1] + 60) < 0.01
    cmds.currentTime(10)
    return bool(moved and abs(matrix("ankle")[3, 1] + 50) < 0.01)


def a_value_set_behind_a_layer_or_a_character_set_moves_the_node():
    """A value set on a layer's keyed input, or on a character set's, reaches the channel at once."""
    layered, member = (cmds.createNode("transform") for _ in range(2))
    layer = cmds.animLayer("nudged")
    cmds.animLayer(layer, edit=True, attribute=f"{layered}.translateX")
    cmds.character(member, name="nudgedSet")
    for node in (layered, member):
        source = plug(f"{node}.translateX").source()
        if node == layered:
            source = om.MFnDependencyNode(source.node()).findPlug("inputB", False)
        modifier = om.MDGModifier()
        curve = modifier.createNode("animCurveTL")
        modifier.connect(om.MFnDependencyNode(curve).findPlug("output", False), source)
        modifier.doIt()
        oma.MFnAnimCurve(curve).addKeys([time(1), time(9)], [0.0, 1.0], SMOOTH, SMOOTH)
        source.asDouble()
        source.setDouble(7.0)
    return all(abs(matrix(node)[3, 0] - 7) < 1e-6 for node in (layered, member))


def a_modifier_brings_a_deleted_layer_back():
    """Deleting a layer gives its channels back their keys, and a modifier can undo that."""
    channel = f"{cmds.createNode('transform')}.translateX"
    curve, layer = key(channel, [1, 10], [0, 5]), cmds.animLayer("deleted")
    cmds.animLayer(layer, edit=True, attribute=channel)
    modifier = om.MDGModifier()
    modifier.commandToExecute(f'delete "{layer}"')
    modifier.doIt()
    is_back = cmds.listConnections(channel, source=True, destination=False) == [curve]
    modifier.undoIt()
    return is_back and bool(cmds.animLayer(layer, query=True, layeredPlug=channel))


def a_layer_takes_the_members_of_a_character_set():
    """A channel in a character set can be added to a layer."""
    node = cmds.createNode("transform")
    cmds.character(node, name="probedSet")
    layer = cmds.animLayer("overSet")
    cmds.animLayer(layer, edit=True, attribute=f"{node}.translateX")
    return bool(cmds.animLayer(layer, query=True, layeredPlug=f"{node}.translateX"))


def _leg():
    """Returns its keyed handle."""
    hip = cmds.createNode("joint", name="hip")
    knee = cmds.createNode("joint", name="knee", parent=hip)
    ankle = cmds.createNode("joint", name="ankle", parent=knee)
    for joint in (knee, ankle):
        set_vector(f"{joint}.translate", [0, -40, 0])
    set_vector(f"{knee}.preferredAngle", [0.5, 0, 0])
    goal = cmds.ikHandle(startJoint=hip, endEffector=ankle, solver="ikRPsolver", name="probed")[0]
    key(f"{goal}.translateY", [1, 10], [-75, -50])
    return goal


def _curve():
    return oma.MFnAnimCurve(handle(key(f"{cmds.createNode('transform')}.translateX", [1, 10, 20], [0, 5, 3])))


RELIED_ON = (
    a_new_curve_keeps_its_keys_through_undo_and_redo,
    fixing_a_tangent_keeps_its_slope,
    a_tangent_is_set_in_seconds_and_internal_units,
    a_modifier_undoes_mel_while_the_queue_is_off,
    a_keyed_channel_holds_a_value_until_the_time_changes,
    a_value_set_behind_a_layer_or_a_character_set_moves_the_node,
    a_modifier_brings_a_deleted_layer_back,
    a_layer_takes_the_members_of_a_character_set,
)
PROBES = (
    results_in_lists,
    add_keys_merges,
    add_keys_undoes,
    unset_matrix_raises,
    redo_reruns_commands,
    layered_plug_in_list,
    undo_leaves_driven_value,
    shared_name_raises,
    ik_is_stale_in_a_context,
    *RELIED_ON,
)
