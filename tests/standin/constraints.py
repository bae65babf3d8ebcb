"""Constraints. Like Maya's, each knows only what is connected to it."""

import numpy as np

from tests.standin import transforms as tr
from tests.standin.schema import define, output

_TARGET = """targetParentMatrix/tpm:matrix targetWeight/tw=1 targetTranslate/tt:linear*XYZ
    targetRotatePivot/trp:linear*XYZ targetRotateTranslate/trt:linear*XYZ targetRotate/tr:angle*XYZ
    targetRotateOrder/tro:int targetJointOrient/tjo:angle*XYZ targetScale/ts*XYZ=1 targetInverseScale/tis*XYZ=1
    targetScaleCompensate/tsc:bool=1 targetOffsetTranslate/tot:linear*XYZ targetOffsetRotate/tor:angle*XYZ"""
_MOVES = "constraintTranslate/ct:linear*XYZ restTranslate/rst:linear*XYZ"
_TURNS = """constraintRotate/cr:angle*XYZ constraintRotateOrder/cro:int constraintJointOrient/cjo:angle*XYZ
    restRotate/rsrr:angle*XYZ lastTargetRotate/lr:angle*XYZ interpType/int:int=1 inverseScale/is*XYZ=1"""

define(
    "constraint",
    "transform",
    f"""target/tg[]({_TARGET}) constraintParentInverseMatrix/cpim:matrix enableRestPosition/erp:bool
    constraintRotatePivot/crp:linear*XYZ constraintRotateTranslate/crt:linear*XYZ""",
)
define("pointConstraint", "constraint", _MOVES, "offset/o:linear*XYZ")
define("poleVectorConstraint", "pointConstraint", "pivotSpace/ps:matrix")
define("orientConstraint", "constraint", _TURNS, "offset/o:angle*XYZ")
define("parentConstraint", "constraint", _MOVES, _TURNS)
define("scaleConstraint", "constraint", "constraintScale/cs*XYZ=1 offset/o*XYZ=1 constraintScaleCompensate/tsc:bool")
define(
    "aimConstraint",
    "constraint",
    _TURNS,
    """offset/o:angle*XYZ constraintTranslate/ct:linear*XYZ aimVector/a*XYZ=1,0,0 upVector/u*XYZ=0,1,0
    worldUpVector/wu*XYZ=0,1,0 worldUpMatrix/wum:matrix worldUpType/wut:int=3""",
)


def _blended(constraint, time, value_of, mean=lambda values, weights: np.dot(weights, values) / sum(weights)):
    """The weighted mean over the targets, or None if none has any weight."""
    targets = [f"target[{index}]" for index in constraint.indices("target")]
    weights = {target: weight for target in targets if (weight := constraint.get(f"{target}.targetWeight", time))}
    if not sum(weights.values()):
        return None
    return mean([value_of(constraint, target, time) for target in weights], list(weights.values()))


def _reader(constraint, target, time):
    return lambda name: constraint.get(f"{target}.target{name}", time)


def _order(constraint, time):
    return tr.ORDERS[int(constraint.get("constraintRotateOrder", time))]


def _target_point(constraint, target, time):
    read = _reader(constraint, target, time)
    return tr.point_by(np.add(read("Translate"), read("RotatePivot")) + read("RotateTranslate"), read("ParentMatrix"))


def _own_turn(read):
    return tr.rotation(read("Rotate"), tr.ORDERS[int(read("RotateOrder"))]) @ tr.rotation(read("JointOrient"))


def target_turn(constraint, target, time):
    read = _reader(constraint, target, time)
    return _own_turn(read) @ tr.orientation(read("ParentMatrix"))


def target_frame(constraint, target, time):
    """The target's world matrix, moved to its pivot."""
    read = _reader(constraint, target, time)
    undone = [1 / (factor or 1) if read("ScaleCompensate") else 1 for factor in read("InverseScale")]
    frame = tr.scaling(read("Scale")) @ _own_turn(read) @ tr.scaling(undone) @ read("ParentMatrix")
    frame[3, :3] = _target_point(constraint, target, time)
    return frame


def _offset_point(constraint, target, time):
    offset = constraint.get(f"{target}.targetOffsetTranslate", time)
    if not any(offset):
        return _target_point(constraint, target, time)
    return tr.point_by(offset, target_frame(constraint, target, time))


def _offset_turn(constraint, target, time):
    offset = tr.rotation(constraint.get(f"{target}.targetOffsetRotate", time), _order(constraint, time))
    return offset @ target_turn(constraint, target, time)


def goal_turn(constraint, time):
    return _blended(constraint, time, _offset_turn, tr.mean_turn)


def _at_rest(constraint, name, time):
    return constraint.get(name, time) if constraint.get("enableRestPosition", time) else None


def _pivot(constraint, time):
    return np.add(constraint.get("constraintRotatePivot", time), constraint.get("constraintRotateTranslate", time))


@output("pointConstraint", "constraintTranslate")
@output("parentConstraint", "constraintTranslate")
def _translate(constraint, _, time):
    goal = _blended(constraint, time, _offset_point)
    if goal is None:
        return _at_rest(constraint, "restTranslate", time)
    into_parent, pivot = constraint.get("constraintParentInverseMatrix", time), _pivot(constraint, time)
    if constraint.is_a("poleVectorConstraint"):
        pivot = tr.point_by(pivot, constraint.get("pivotSpace", time) @ into_parent)
    offset = constraint.get("offset", time) if constraint.is_a("pointConstraint") else 0
    return tuple((tr.point_by(goal, into_parent) - pivot + offset).tolist())


def rotate_offset(constraint, time):
    return (0, 0, 0) if constraint.is_a("parentConstraint") else constraint.get("offset", time)


def _rotate_to(constraint, goal, time):
    if goal is None:
        return _at_rest(constraint, "restRotate", time)
    order, offset = _order(constraint, time), rotate_offset(constraint, time)
    goal = tr.rotation(offset, order) @ goal
    parent = tr.orientation(tr.inverse(constraint.get("constraintParentInverseMatrix", time)))
    turn = tr.proper(goal) @ tr.proper(parent).T @ tr.rotation(constraint.get("constraintJointOrient", time)).T
    return tr.angles_of(turn, order, np.add(constraint.get("lastTargetRotate", time), offset).tolist())


@output("orientConstraint", "constraintRotate")
@output("parentConstraint", "constraintRotate")
def _rotate(constraint, _, time):
    return _rotate_to(constraint, goal_turn(constraint, time), time)


@output("aimConstraint", "constraintRotate")
def _aim(constraint, _, time):
    def read(name):
        return constraint.get(name, time)

    goal = _blended(constraint, time, _target_point)
    if goal is None:
        return _rotate_to(constraint, None, time)
    parent, up_object = tr.inverse(read("constraintParentInverseMatrix")), read("worldUpMatrix")
    eye = tr.point_by(_pivot(constraint, time) + read("constraintTranslate"), parent)
    up = read("worldUpVector")
    ups = ((0, 1, 0), up_object[3, :3] - eye, up @ up_object[:3, :3], up, (0, 0, 0))
    axes = tr.orientation(parent)  # with no up vector, it turns by the least from its parent's axes
    into = axes[:3, :3].T
    local = tr.aiming(read("aimVector"), (goal - eye) @ into, read("upVector"), ups[int(read("worldUpType"))] @ into)
    return _rotate_to(constraint, local @ tr.proper(axes), time)


def _target_scale(constraint, target, time):
    read = _reader(constraint, target, time)
    return np.multiply(read("Scale"), np.linalg.norm(read("ParentMatrix")[:3, :3], axis=1))


@output("scaleConstraint", "constraintScale")
def _scale(constraint, _, time):
    goal = _blended(constraint, time, _target_scale)
    if goal is None:
        return None
    inherited = np.linalg.norm(constraint.get("constraintParentInverseMatrix", time)[:3, :3], axis=0)
    if constraint.get("constraintScaleCompensate", time) and constraint.parent and constraint.parent.is_a("joint"):
        inherited = inherited * constraint.parent.get("inverseScale", time)
    return tuple((goal * inherited * constraint.get("offset", time)).tolist())
