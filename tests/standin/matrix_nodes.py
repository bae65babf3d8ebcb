"""Maya's nodes for matrices and quaternions."""

from functools import reduce

import numpy as np

from tests.standin import transforms as tr
from tests.standin.schema import formulas, output


def parts_of(matrix):
    """Scale, shear, turn and translation."""
    turn = tr.proper(tr.orientation(matrix))
    rest = (matrix @ turn.T)[:3, :3]
    scale = np.diag(rest)
    shear = rest[[1, 2, 2], [0, 0, 1]] / np.where(scale, scale, 1)[[1, 2, 2]]
    return tuple(scale.tolist()), tuple(shear.tolist()), turn, tuple(matrix[3, :3].tolist())


def composed(scale, shear, turn, translate):
    skew = tr.IDENTITY.copy()
    skew[[1, 2, 2], [0, 0, 1]] = shear
    return tr.scaling(scale) @ skew @ turn @ tr.translation(translate)


def between(first, second, shares):
    """With a share for each of the four parts."""
    parts = zip(parts_of(first), parts_of(second), shares, strict=True)
    return composed(
        *(tr.slerp(a, b, share) if np.ndim(a) == 2 else a + share * np.subtract(b, a) for a, b, share in parts)
    )


def _blend(inputMatrix, envelope, target):
    result = inputMatrix
    for matrix, _, weight, *shares in target:
        uses, weights = shares[:4], shares[4:]
        result = between(result, matrix, np.multiply(uses, weights) * weight * envelope)
    return result


def _compose(inputScale, inputShear, inputRotate, inputRotateOrder, inputQuat, useEulerRotation, inputTranslate):
    euler = tr.rotation(inputRotate, tr.ORDERS[int(inputRotateOrder)])
    return composed(
        inputScale, inputShear, euler if useEulerRotation else tr.from_quaternion(inputQuat), inputTranslate
    )


def _aim(inputMatrix, primary, secondary):
    scale, shear, turn, place = parts_of(inputMatrix)

    def wanted(axis, mode, vector, matrix):
        """The mode locks the axis, aims it or aligns it."""
        return (axis @ turn[:3, :3], matrix[3, :3] - place, vector @ matrix[:3, :3])[int(mode)]

    aim = wanted(*primary)
    turn = turn @ tr.swing(primary[0] @ turn[:3, :3], aim)
    turn = turn @ tr.about(aim, tr.angle_round(aim, secondary[0] @ turn[:3, :3], wanted(*secondary)))
    return composed(scale, shear, turn, place)


def _quaternion(matrix):
    return tuple(tr.quaternion_of(matrix).tolist())


formulas(
    "multMatrix",
    "matrixIn/i[]:matrix matrixSum/o:matrix",
    matrixSum=lambda matrixIn: reduce(np.matmul, matrixIn, tr.IDENTITY),
)
formulas(
    "wtAddMatrix",
    "wtMatrix/i[](matrixIn/m:matrix weightIn/w) matrixSum/o:matrix",
    matrixSum=lambda wtMatrix: sum((matrix * weight for matrix, weight in wtMatrix), np.zeros((4, 4))),
)
formulas(
    "inverseMatrix",
    "inputMatrix/imat:matrix outputMatrix/omat:matrix",
    outputMatrix=lambda inputMatrix: tr.inverse(inputMatrix),
)
formulas(
    "transposeMatrix",
    "inputMatrix/imat:matrix outputMatrix/omat:matrix",
    outputMatrix=lambda inputMatrix: inputMatrix.T,
)
formulas("holdMatrix", "inMatrix/i:matrix outMatrix/o:matrix", outMatrix=lambda inMatrix: inMatrix)
formulas(
    "decomposeMatrix",
    """inputMatrix/imat:matrix inputRotateOrder/ro:int outputTranslate/ot:linear*XYZ outputRotate/or:angle*XYZ
    outputScale/os*XYZ outputShear/osh*XYZ outputQuat/oq*XYZW""",
    outputScale=lambda inputMatrix: parts_of(inputMatrix)[0],
    outputShear=lambda inputMatrix: parts_of(inputMatrix)[1],
    outputRotate=lambda inputMatrix, inputRotateOrder: tr.angles_of(inputMatrix, tr.ORDERS[int(inputRotateOrder)]),
    outputQuat=lambda inputMatrix: _quaternion(inputMatrix),
    outputTranslate=lambda inputMatrix: tuple(inputMatrix[3, :3].tolist()),
)
formulas(
    "composeMatrix",
    """inputTranslate/it:linear*XYZ inputRotate/ir:angle*XYZ inputScale/is*XYZ=1 inputShear/ish*XYZ
    inputQuat/iq*XYZW=0,0,0,1 inputRotateOrder/ro:int useEulerRotation/uer:bool=1 outputMatrix/omat:matrix""",
    outputMatrix=_compose,
)
formulas(
    "blendMatrix",
    """inputMatrix/imat:matrix envelope/env=1 outputMatrix/omat:matrix target/tgt[](targetMatrix/tmat:matrix
    useMatrix/umt:bool weight/wgt=1 useScale/usca:bool=1 useShear/ushe:bool=1 useRotate/urot:bool=1
    useTranslate/utra:bool=1 scaleWeight/sca=1 shearWeight/she=1 rotateWeight/rot=1 translateWeight/tra=1)""",
    outputMatrix=_blend,
)
formulas(
    "pickMatrix",
    """inputMatrix/imat:matrix outputMatrix/omat:matrix useScale/sca:bool=1 useShear/she:bool=1 useRotate/rot:bool=1
    useTranslate/tra:bool=1""",
    outputMatrix=lambda inputMatrix, useScale, useShear, useRotate, useTranslate: between(
        tr.IDENTITY, inputMatrix, (useScale, useShear, useRotate, useTranslate)
    ),
)
formulas(
    "aimMatrix",
    """inputMatrix/imat:matrix outputMatrix/tmat:matrix
    primary/pm(primaryInputAxis/pmi*XYZ=1,0,0 primaryMode/prmd:int=1 primaryTargetVector/pmiv*XYZ
    primaryTargetMatrix/pmat:matrix) secondary/sm(secondaryInputAxis/smi*XYZ=0,1,0 secondaryMode/smd:int
    secondaryTargetVector/smiv*XYZ secondaryTargetMatrix/smat:matrix)""",
    outputMatrix=_aim,
)
formulas(
    "fourByFourMatrix",
    " ".join(f"in{row}{column}/i{row}{column}={int(row == column)}" for row in range(4) for column in range(4))
    + " output/o:matrix",
)
output("fourByFourMatrix", "output")(
    lambda node, _, time: np.array([[node.get(f"in{row}{column}", time) for column in range(4)] for row in range(4)])
)
formulas(
    "pointMatrixMult",
    "inPoint/ip*XYZ inMatrix/im:matrix vectorMultiply/vm:bool output/o*XYZ",
    output=lambda inPoint, inMatrix, vectorMultiply: tuple(
        (np.r_[inPoint, 1 - vectorMultiply] @ inMatrix)[:3].tolist()
    ),
)
_IN, _OUT = "inputQuat/iq*XYZW=0,0,0,1 inputRotateOrder/iro:int", "outputQuat/oq*XYZW"
formulas(
    "quatToEuler",
    f"{_IN} outputRotate/ort(outputRotateX/orx:angle outputRotateY/ory:angle outputRotateZ/orz:angle)",
    outputRotate=lambda inputQuat, inputRotateOrder: tr.angles_of(
        tr.from_quaternion(inputQuat), tr.ORDERS[int(inputRotateOrder)]
    ),
)
formulas(
    "eulerToQuat",
    "inputRotate/irt(inputRotateX/irx:angle inputRotateY/iry:angle inputRotateZ/irz:angle)"
    f" inputRotateOrder/iro:int {_OUT}",
    outputQuat=lambda inputRotate, inputRotateOrder: _quaternion(
        tr.rotation(inputRotate, tr.ORDERS[int(inputRotateOrder)])
    ),
)
formulas("quatInvert", f"{_IN} {_OUT}", outputQuat=lambda inputQuat: _quaternion(tr.from_quaternion(inputQuat).T))
formulas("quatNormalize", f"{_IN} {_OUT}", outputQuat=lambda inputQuat: tuple(tr.unit(inputQuat).tolist()))
formulas(
    "quatProd",
    f"input1Quat/iq1*XYZW=0,0,0,1 input2Quat/iq2*XYZW=0,0,0,1 {_OUT}",
    outputQuat=lambda input1Quat, input2Quat: _quaternion(
        tr.from_quaternion(input1Quat) @ tr.from_quaternion(input2Quat)
    ),
)
