"""IK handles: rotate-plane, single-chain and spline. No connection leads from a handle to the joints that it turns."""

import math
from itertools import pairwise

import numpy as np
from scipy.optimize import brentq

from tests.standin import transforms as tr
from tests.standin.graph import scene
from tests.standin.schema import define, output

SOLVERS = ("ikRPsolver", "ikSCsolver")
_STRAIGHT = 1e-7  # the sine of a bend that gives no plane
_UP_AXES = np.array(
    [(0, 1, 0), (0, -1, 0), (0, 1, 0), (0, 0, 1), (0, 0, -1), (0, 0, 1), (1, 0, 0), (-1, 0, 0), (1, 0, 0)]
)

for _name in (*SOLVERS, "ikSplineSolver"):
    define(_name, "node")
define("ikEffector", "transform", "handlePath/hp[]:message")
define(
    "ikHandle",
    "transform",
    """startJoint/hsj:message endEffector/hee:message ikSolver/hsv:message inCurve/ic:generic poleVector/pv*XYZ=0,0,1
    ikBlend/ikb=1 twist/twi:angle roll/rol:angle offset/off rootOnCurve/roc:bool dTwistControlEnable/dtce:bool
    dWorldUpType/dwut:int dWorldUpAxis/dwua:int dWorldUpMatrix/dwum:matrix dWorldUpMatrixEnd/dwue:matrix
    dWorldUpVector/dwuv(dWorldUpVectorX/dwux dWorldUpVectorY/dwuy=1 dWorldUpVectorZ/dwuz)
    dWorldUpVectorEnd/dwve(dWorldUpVectorEndX/dwvx dWorldUpVectorEndY/dwvy=1 dWorldUpVectorEndZ/dwvz)""",
)


def chain_of(handle):
    """The nodes from the start joint down to the effector, or nothing if the handle is broken."""
    start, node = (handle.inputs.get(key, (None,))[0] for key in ("startJoint", "endEffector"))
    chain = []
    while node and start not in chain:
        chain.insert(0, node)
        node = node.parent
    return chain if start in chain else []


def handles_of(joint, *_):
    found, above = [], joint
    while above:
        fed = above.outputs.get("message", ())
        found += [handle for handle, key in fed if key == "startJoint" and joint in chain_of(handle)[:-1]]
        above = above.parent
    return found


def _solver(handle):
    return handle.inputs["ikSolver"][0].type_name if "ikSolver" in handle.inputs else "ikRPsolver"


def _active_handle(joint, *_):
    handles = joint.get("handles", scene.time, handles_of)
    return next((handle for handle in handles if handle.get("ikBlend", scene.time) > 0), None)


@output("joint", "rotateX", "rotateY", "rotateZ", overrides=True)
def _rotate(joint, key, time):
    """As in Maya, asked about another time it gives today's pose."""
    handle = joint.get("active handle", scene.time, _active_handle)
    solved = handle and handle.get("solution", scene.time, _solve)
    return tr.limited(joint, key, solved[joint]["XYZ".index(key[-1])] if solved else joint.fed(key, time), time)


@output("joint", "translateX", "translateY", "translateZ", overrides=True)
def _translate(joint, key, time):
    """A spline handle keeps its first joint on the curve."""
    for handle in joint.get("handles", scene.time, handles_of):
        is_root = "inCurve" in handle.inputs and handle.inputs["startJoint"][0] is joint
        if is_root and handle.get("ikBlend", time) > 0 and (path := handle.get("path", time, _path)) is not None:
            return float(tr.point_by(path[0], joint.get("parentInverseMatrix[0]", time))["XYZ".index(key[-1])])
    return tr.limited(joint, key, joint.fed(key, time), time)


def _own_angles(joint, time):
    return tuple(joint.fed(f"rotate{axis}", time) for axis in "XYZ")


def _fixed_turns(joint, time):
    orient = tr.rotation(joint.vector("jointOrient", time)) if joint.is_a("joint") else tr.IDENTITY
    return tr.rotation(joint.vector("rotateAxis", time)), orient


def _posed(chain, angles, time):
    """World places of the whole chain, and world turns of its joints."""
    matrix, places, turns = tr.parent_world(chain[0], time), [], []
    turn = tr.orientation(matrix)
    for node, own in zip(chain, [*angles, chain[-1].vector("rotate", time)], strict=True):
        offset = tr.IDENTITY if node is chain[0] else node.get("offsetParentMatrix", time)
        matrix = tr.local_matrix(node, time, own) @ offset @ matrix
        axis, orient = _fixed_turns(node, time)
        turn = axis @ tr.rotation(own, tr.order_of(node)) @ orient @ tr.orientation(offset) @ turn
        places.append(matrix[3, :3] if node.is_a("joint") else tr.point_by(node.vector("rotatePivot", time), matrix))
        turns.append(turn)
    return np.array(places), turns


def _hinges(places):
    return [tr.cross(tr.unit(upper), tr.unit(lower)) for upper, lower in pairwise(np.diff(places, axis=0))]


def _solve(handle, _, time):
    """The rotate values of each joint."""
    chain = chain_of(handle)
    joints, is_spline = chain[:-1], _solver(handle) == "ikSplineSolver"
    own = [_own_angles(joint, time) for joint in joints]
    preferred = [each.vector("preferredAngle" if each.is_a("joint") else "rotate", time) for each in joints]
    places, turns = _posed(chain, preferred, time)
    if not is_spline and len(joints) > 1 and max(map(tr.length, _hinges(places))) < _STRAIGHT:
        places, turns = _posed(chain, own, time)
    changes = _along_curve(handle, places, turns, time) if is_spline else _reaching(handle, places, turns, time)
    if changes is None:
        return None
    above, share, solved = tr.orientation(tr.parent_world(chain[0], time)), handle.get("ikBlend", time), {}
    for joint, turn, change, angles in zip(joints, turns, changes, own, strict=False):
        if joint is not chain[0]:
            above = tr.orientation(joint.get("offsetParentMatrix", time)) @ above
        (axis, orient), order = _fixed_turns(joint, time), tr.order_of(joint)
        local = axis.T @ turn @ change @ above.T @ orient.T
        local = tr.slerp(tr.rotation(angles, order), local, share) if share < 1 else local
        solved[joint], above = tr.angles_of(local, order, angles), turn @ change
    return solved


def _bent(places, reach):
    """The world turn of each bone that bends all hinges in proportion until the chain spans `reach`, and that span."""
    bones, hinges = np.diff(places, axis=0), _hinges(places)
    bends = [
        math.atan2(tr.length(h), tr.unit(a) @ tr.unit(b)) for h, (a, b) in zip(hinges, pairwise(bones), strict=True)
    ]

    def bend(share):
        changes = [tr.IDENTITY]
        for hinge, angle in zip(hinges, bends, strict=True):
            changes.append(tr.about(hinge, (share - 1) * angle) @ changes[-1])
        return changes, sum(bone @ change[:3, :3] for bone, change in zip(bones, changes, strict=True))

    def excess(share):
        return tr.length(bend(share)[1]) - reach

    if max(map(tr.length, hinges), default=0) < _STRAIGHT:
        return bend(1)
    if len(bones) == 2:
        upper, lower = map(tr.length, bones)
        return bend(math.acos(min(max((reach**2 - upper**2 - lower**2) / (2 * upper * lower), -1), 1)) / bends[0])
    most = math.pi / max(bends)
    enough = next((share for share in np.linspace(0, most, 9) if excess(share) <= 0), None)
    return bend(most if enough is None else enough and brentq(excess, enough - most / 8, enough))


def _reaching(handle, places, turns, time):
    aim = tr.pivot_in_world(handle, time) - places[0]
    changes, span = _bent(places, tr.length(aim))
    if _solver(handle) == "ikSCsolver":  # the effector is turned as much like the handle as it can be
        whole = tr.proper(turns[-1] @ changes[-1]).T @ tr.proper(tr.orientation(tr.world(handle, time)))
        whole = whole @ tr.swing(span @ whole[:3, :3], aim)
    else:
        hinge = next((each for each in _hinges(places) if tr.length(each) >= _STRAIGHT), (0, 0, 0))
        pole = handle.vector("poleVector", time) @ tr.parent_world(handle, time)[:3, :3]
        whole = tr.aiming(span, aim, tr.cross(tr.unit(span), tr.unit(hinge)), pole)
        whole = whole @ tr.about(aim, handle.get("twist", time))
    return [change @ whole for change in changes]


def _path(handle, _, time):
    curve = handle.get("inCurve", time)
    return curve and curve.polyline()


def _next_on(path, start, distance):
    """Where a line of points first leaves a ball, and what is left of the line. It runs on straight past its end."""
    beyond = np.flatnonzero(np.linalg.norm(path[1:] - start, axis=1) >= distance)
    index = beyond[0] if len(beyond) else len(path) - 2
    near, way = path[index] - start, tr.unit(path[index + 1] - path[index])
    step = math.sqrt(max((near @ way) ** 2 - near @ near + distance**2, 0)) - near @ way
    return path[index] + step * way, path[index:]


def _along_curve(handle, places, turns, time):
    """Each bone turns from the one before by the least that lays it on the curve, and then twists."""
    if (path := handle.get("path", time, _path)) is None:
        return None
    bones, points, changes = np.diff(places, axis=0), [places[0]], [tr.IDENTITY]
    lengths = np.linalg.norm(bones, axis=1)
    for bone, size in zip(bones, lengths, strict=True):
        there, path = _next_on(path, points[-1], size)
        changes.append(changes[-1] @ tr.swing(bone @ changes[-1][:3, :3], there - points[-1]))
        points.append(there)
    aims, roll, twist = np.diff(points, axis=0), handle.get("roll", time), handle.get("twist", time)
    kind = int(handle.get("dWorldUpType", time))

    def to_up(bone, end):
        matrix, vector = (handle.get(f"dWorldUp{name}{end}", time) for name in ("Matrix", "Vector"))
        up = ((0, 1, 0), matrix[3, :3] - points[bone], vector @ matrix[:3, :3], vector)[(kind + 1) // 2]
        own = _UP_AXES[int(handle.get("dWorldUpAxis", time))] @ (turns[:-1][bone] @ changes[1:][bone])[:3, :3]
        return tr.angle_round(aims[bone], own, up)

    if handle.get("dTwistControlEnable", time) and kind < 7:
        roll += to_up(0, "")
        twist += math.remainder(to_up(-1, "End") - to_up(0, ""), math.tau) if kind in (2, 4, 6) else 0
    shares = (np.cumsum(lengths) - lengths) / (lengths.sum() or 1)
    return [
        change @ tr.about(aim, roll + share * twist)
        for change, aim, share in zip(changes[1:], aims, shares, strict=True)
    ]
