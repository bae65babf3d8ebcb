"""The plug-in nodes that carry an mGear limb from its controls to its joints. No scene saved with them was at hand."""

import math

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from tests.standin import transforms as tr
from tests.standin.matrix_nodes import between, composed, parts_of
from tests.standin.schema import define, formulas, output

_X, _Y, _Z = np.eye(3)
_HANDLE = 2.5  # the length of a spline control's Bezier handle at unit scale
_PARENTS = {"outA": "inAparent", "outB": "inBparent", "outCenter": "inCenterparent", "outEff": "inEffparent"}


def _offset_driver(driverMatrix, driverRotationOffset):
    scale, shear, turn, place = parts_of(driverMatrix)
    return composed(scale, shear, tr.rotation(np.radians(driverRotationOffset)) @ turn, place)


def _driven(outputDriverOffsetMatrix, drivenParentInverseMatrix, drivenRestMatrix, rotationMultiplier, scaleMultiplier):
    local = outputDriverOffsetMatrix @ drivenParentInverseMatrix
    scale, shear, _, place = parts_of(local)
    turn = tr.from_quaternion(tr.quaternion_of(local @ tr.inverse(drivenRestMatrix)) * [*rotationMultiplier, 1])
    return composed(np.multiply(scale, scaleMultiplier), shear, turn, place)


formulas(
    "mgear_matrixConstraint",
    """driverMatrix:matrix driverRotationOffset*XYZ drivenParentInverseMatrix:matrix drivenRestMatrix:matrix
    rotationMultiplier(rotationMultX=1 rotationMultY=1 rotationMultZ=1)
    scaleMultiplier(scaleMultX=1 scaleMultY=1 scaleMultZ=1) outputMatrix:matrix outputDriverOffsetMatrix:matrix
    translate*XYZ rotate:angle*XYZ scale*XYZ shear*XYZ""",
    outputDriverOffsetMatrix=_offset_driver,
    outputMatrix=_driven,
    scale=lambda outputMatrix: parts_of(outputMatrix)[0],
    shear=lambda outputMatrix: parts_of(outputMatrix)[1],
    rotate=lambda outputMatrix: tr.angles_of(outputMatrix, "xyz"),
    translate=lambda outputMatrix: parts_of(outputMatrix)[3],
)
_PAIR = "matrixA/mA:matrix matrixB/mB:matrix output/out:matrix"
formulas("mgear_mulMatrix", _PAIR, output=lambda matrixA, matrixB: matrixA @ matrixB)
formulas(
    "mgear_intMatrix", f"{_PAIR} blend/b", output=lambda matrixA, matrixB, blend: between(matrixA, matrixB, [blend] * 4)
)
define(
    "mgear_ikfk2Bone",
    "node",
    "blend/b lengthA/lA lengthB/lB negate/n:bool scaleA/sA=1 scaleB/sB=1 roll/r maxstretch/ms=1.5 softness/so",
    *(f"{name}:matrix" for name in ("root", "ikref", "upv", "fk0", "fk1", "fk2", *_PARENTS, *_PARENTS.values())),
)


def _rigid(matrix):
    return composed((1, 1, 1), (0, 0, 0), *parts_of(matrix)[2:])


def _reaching(read):
    """Rigid frames at the root, the middle and the end. The knee's slide and reverse are not modelled."""
    root, size = read("root")[3, :3], tr.length(read("root")[0, :3])
    aim, sign = read("ikref")[3, :3] - root, -1 if read("negate") else 1
    lengths = size * np.array([read("lengthA") * read("scaleA"), read("lengthB") * read("scaleB")])
    total, far = lengths.sum() or 1, tr.length(aim) or 1
    soft = read("softness") * total / 10
    eased = total - soft * math.exp((total - soft - far) / soft) if soft > 0 and far > total - soft else min(far, total)
    upper, lower = lengths * min(far, total * read("maxstretch")) / eased
    span = min(far, upper + lower)
    along = (span**2 + upper**2 - lower**2) / (2 * span or 1)
    hinge = tr.unit(tr.cross(aim, read("upv")[3, :3] - root)) @ tr.about(aim, math.radians(read("roll")))[:3, :3]
    middle = root + along * aim / far + math.sqrt(max(upper**2 - along**2, 0)) * tr.cross(hinge, aim / far)
    end = root + span * aim / far
    bones = [
        tr.aiming(sign * _X, to - at, _Z, hinge) @ tr.translation(at) for at, to in ((root, middle), (middle, end))
    ]
    return [*bones, parts_of(read("ikref"))[2] @ tr.translation(end)]


def _limb(node, _, time):
    def read(name):
        return node.get(name, time)

    blend, frames, above = read("blend"), [], (tr.IDENTITY, tr.IDENTITY)
    for pair in zip((_rigid(read(f"fk{index}")) for index in range(3)), _reaching(read), strict=True):
        fk, ik = (frame @ tr.inverse(parent) for frame, parent in zip(pair, above, strict=True))
        frames.append(between(fk, ik, [blend] * 4) @ (frames[-1] if frames else tr.IDENTITY))
        above = pair
    first, second, end = frames
    girth = tr.length(read("root")[0, :3]) if blend == 1 else 1
    return {
        "outA": tr.scaling((math.dist(first[3], second[3]), girth, girth)) @ first,
        "outB": tr.scaling((math.dist(second[3], end[3]), girth, girth)) @ second,
        "outCenter": tr.scaling([girth] * 3) @ between(first, second, (0, 0, 0.5, 1)),
        "outEff": tr.scaling(parts_of(read("ikref" if blend == 1 else "fk2"))[0]) @ end,
    }


@output("mgear_ikfk2Bone", *_PARENTS)
def _bone(node, key, time):
    return node.get("limb", time, _limb)[key] @ tr.inverse(node.get(_PARENTS[key], time))


def _on_spline(ctlParent, inputs, inputsRoll, outputParent, u, resample, absolute):
    """A frame along a curve that leaves each input along its X axis. Scale is not modelled."""
    if not 2 <= len(inputs) == len(ctlParent) == len(inputsRoll):
        return None
    knots, frames = np.arange(len(inputs)), np.array(inputs)
    curve, at = CubicHermiteSpline(knots, frames[:, 3, :3], 3 * _HANDLE * frames[:, 0, :3]), u * knots[-1]
    span = min(int(at), len(inputs) - 2)
    roll = math.radians(np.interp(at, knots, inputsRoll))
    up = tr.slerp(*(parts_of(each)[2] for each in ctlParent[span : span + 2]), at - span)[1, :3]
    if resample:  # evenly by length, over the whole curve or within the span
        samples = np.linspace(*((0, knots[-1]) if absolute else (span, span + 1)))
        lengths = np.r_[0, np.linalg.norm(np.diff(curve(samples), axis=0), axis=1).cumsum()]
        at = np.interp((u if absolute else at - span) * lengths[-1], lengths, samples)
    turn = tr.aiming(_X, curve(at, 1), _Y, up) @ tr.about(curve(at, 1), roll)
    return turn @ tr.translation(curve(at)) @ tr.inverse(outputParent)


formulas(
    "mgear_rollSplineKine",
    """ctlParent/ctlp[]:matrix inputs/in[]:matrix inputsRoll/inr[] outputParent/outp:matrix u resample/re:bool
    absolute/abs:bool output/out:matrix""",
    output=_on_spline,
)
