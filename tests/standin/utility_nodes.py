"""Maya's nodes for numbers and vectors. Each function's parameters are attributes of its node."""

import math
import operator

import numpy as np

from tests.standin import transforms as tr
from tests.standin.cache import CLOCK
from tests.standin.graph import scene
from tests.standin.schema import define, formulas, output

_COMPARISONS = (operator.eq, operator.ne, operator.gt, operator.ge, operator.lt, operator.le)
_TICKS_A_SECOND = 6000  # as conversion factors count time


def _each(function, *vectors):
    return tuple(map(function, *vectors))


def _divide(a, b):
    return a / b if b else 1e5  # what multiplyDivide gives, with a warning


def _power(a, b):
    return math.pow(a, b) if (a > 0 or b == int(b)) and (a or b >= 0) else 0.0


def _mix(a, b, share):
    return a + (b - a) * share


def _share(value, low, high):
    return min(max((value - low) / (high - low), 0.0), 1.0) if high != low else 0.0


def _combined(operation, values, size):
    rows = np.reshape(values or [0.0] * size, (-1, size))
    return tuple((rows[0], rows.sum(0), rows[0] - rows[1:].sum(0), rows.mean(0))[int(operation)].tolist())


def _converted(input, conversionFactor):
    if isinstance(input, tuple):
        return tuple(part * conversionFactor for part in input)
    return input and input * conversionFactor


def _remapped(inputValue, inputMin, inputMax, outputMin, outputMax, value):
    at, ramp = _share(inputValue, inputMin, inputMax), sorted(value) or [(0, 0, 1), (1, 1, 1)]
    before = max((point for point in ramp if point[0] <= at), default=ramp[0])
    after = min((point for point in ramp if point[0] > at), default=before)
    share = _share(at, before[0], after[0])
    eased = (0, share, share * share * (3 - 2 * share))[min(int(before[2]), 2)]
    return _mix(outputMin, outputMax, _mix(before[1], after[1], eased))


def _vector_product(operation, input1, input2, matrix, normalizeOutput):
    if operation == 1:
        return (float(tr.unit(input1) @ tr.unit(input2) if normalizeOutput else np.dot(input1, input2)),) * 3
    results = {0: input1, 2: tr.cross(input1, input2), 3: input1 @ matrix[:3, :3], 4: tr.point_by(input1, matrix)}
    return _each(float, tr.unit(results[operation]) if normalizeOutput and operation != 4 else results[operation])


def _pair_rotate(inRotate1, inRotate2, weight, rotateMode, rotInterpolation, rotateOrder):
    share, order = (weight, 0, 1)[int(rotateMode)], tr.ORDERS[int(rotateOrder)]
    mixed = _each(_mix, inRotate1, inRotate2, [share] * 3)
    if not rotInterpolation:
        return mixed
    return tr.angles_of(tr.slerp(tr.rotation(inRotate1, order), tr.rotation(inRotate2, order), share), order, mixed)


formulas("unitConversion", "input/i:generic output/o:generic conversionFactor/cf=1", output=_converted)
formulas(
    "timeToUnitConversion",
    "input/i output/o conversionFactor/cf=1",
    output=lambda input, conversionFactor: input * _TICKS_A_SECOND * conversionFactor,
)
formulas(
    "multiplyDivide",
    "operation/op:int=1 input1/i1*XYZ input2/i2*XYZ=1 output/o*XYZ",
    output=lambda operation, input1, input2: _each(
        (lambda a, _: a, operator.mul, _divide, _power)[int(operation)], input1, input2
    ),
)
formulas(
    "plusMinusAverage",
    "operation/op:int=1 input1D/i1[] input2D/i2[]*xy input3D/i3[]*xyz output1D/o1 output2D/o2*xy output3D/o3*xyz",
    output1D=lambda operation, input1D: _combined(operation, input1D, 1)[0],
    output2D=lambda operation, input2D: _combined(operation, input2D, 2),
    output3D=lambda operation, input3D: _combined(operation, input3D, 3),
)
formulas(
    "condition",
    "operation/op:int firstTerm/ft secondTerm/st colorIfTrue/ct*RGB colorIfFalse/cf*RGB=1 outColor/oc*RGB",
    outColor=lambda operation, firstTerm, secondTerm, colorIfTrue, colorIfFalse: (
        colorIfTrue if _COMPARISONS[int(operation)](firstTerm, secondTerm) else colorIfFalse
    ),
)
formulas(
    "blendColors",
    "blender/b=0.5 color1/c1*RGB=1,0,0 color2/c2*RGB=0,0,1 output/op*RGB",
    output=lambda blender, color1, color2: _each(_mix, color2, color1, [blender] * 3),
)
formulas(
    "clamp",
    "min/mn*RGB max/mx*RGB input/ip*RGB output/op*RGB",
    output=lambda input, min, max: _each(
        lambda x, low, high: low if x < low else high if x > high else x, input, min, max
    ),
)
formulas("reverse", "input/i*XYZ output/o*XYZ", output=lambda input: _each(lambda x: 1 - x, input))
formulas(
    "setRange",
    "value/v*XYZ min/n*XYZ max/m*XYZ oldMin/on*XYZ oldMax/om*XYZ outValue/o*XYZ",
    outValue=lambda value, min, max, oldMin, oldMax: _each(_mix, min, max, _each(_share, value, oldMin, oldMax)),
)
formulas(
    "remapValue",
    """inputValue/i inputMin/imn inputMax/imx=1 outputMin/omn outputMax/omx=1 outValue/ov
    value/vl[](value_Position/vlp value_FloatValue/vlfv value_Interp/vli:int)""",
    outValue=_remapped,
)
formulas(
    "blendTwoAttr",
    "input/i[] attributesBlender/ab output/o",
    output=lambda input, attributesBlender: _mix(*[*input, 0.0, 0.0][:2], attributesBlender),
)
formulas(
    "vectorProduct",
    "operation/op:int=1 input1/i1*XYZ input2/i2*XYZ matrix/m:matrix normalizeOutput/no:bool output/o*XYZ",
    output=_vector_product,
)
formulas(
    "angleBetween",
    "vector1/v1*XYZ=0,1,0 vector2/v2*XYZ=0,0,1 angle/a:angle euler/eu:angle*XYZ",
    angle=lambda vector1, vector2: math.atan2(tr.length(tr.cross(vector1, vector2)), np.dot(vector1, vector2)),
    euler=lambda vector1, vector2: tr.angles_of(tr.swing(vector1, vector2), "xyz"),
)
for _name in ("distanceBetween", "distanceBetweenDL"):
    formulas(
        _name,
        "point1/p1:linear*XYZ point2/p2:linear*XYZ inMatrix1/im1:matrix inMatrix2/im2:matrix distance/d:linear",
        distance=lambda point1, point2, inMatrix1, inMatrix2: math.dist(
            tr.point_by(point1, inMatrix1), tr.point_by(point2, inMatrix2)
        ),
    )
formulas(
    "distanceDimShape",
    "startPoint/sp:linear*XYZ endPoint/ep:linear*XYZ distance/dist",
    base="shape",
    distance=lambda startPoint, endPoint: math.dist(startPoint, endPoint),
)
formulas(
    "pairBlend",
    """inTranslate1/it1(inTranslateX1/itx1:linear inTranslateY1/ity1:linear inTranslateZ1/itz1:linear)
    inTranslate2/it2(inTranslateX2/itx2:linear inTranslateY2/ity2:linear inTranslateZ2/itz2:linear)
    inRotate1/ir1(inRotateX1/irx1:angle inRotateY1/iry1:angle inRotateZ1/irz1:angle)
    inRotate2/ir2(inRotateX2/irx2:angle inRotateY2/iry2:angle inRotateZ2/irz2:angle)
    weight/w=1 translateXMode/txm:int translateYMode/tym:int translateZMode/tzm:int rotateMode/rm:int
    rotInterpolation/ri:int rotateOrder/ro:int outTranslate/ot:linear*XYZ outRotate/or:angle*XYZ""",
    outTranslate=lambda inTranslate1, inTranslate2, weight, translateXMode, translateYMode, translateZMode: _each(
        _mix,
        inTranslate1,
        inTranslate2,
        [(weight, 0, 1)[int(mode)] for mode in (translateXMode, translateYMode, translateZMode)],
    ),
    outRotate=_pair_rotate,
)
formulas("floatConstant", "inFloat/_f=1 outFloat/of", outFloat=lambda inFloat: inFloat)
formulas(
    "colorConstant",
    "inColor/_c(inColorR/_cr inColorG/_cg inColorB/_cb) outColor/oc*RGB",
    outColor=lambda inColor: inColor,
)
formulas(
    "floatMath",
    "floatA/_fa=1 floatB/_fb=1 operation/_cnd:int outFloat/of",
    outFloat=lambda floatA, floatB, operation: (operator.add, operator.sub, operator.mul, _divide, min, max, _power)[
        int(operation)
    ](floatA, floatB),
)
_PAIR, _ONE, _MANY = "input1/i1 input2/i2 output/o", "input/i output/o", "input/i[] output/o"
for _names, _spec, _function in (
    ("addDoubleLinear addDL", _PAIR, lambda input1, input2: input1 + input2),
    ("multDoubleLinear multDL", _PAIR, lambda input1, input2: input1 * input2),
    ("subtract subtractDL", _PAIR, lambda input1, input2: input1 - input2),
    ("divide divideDL", "input1/i1 input2/i2=1 output/o", lambda input1, input2: _divide(input1, input2)),
    ("sum sumDL", _MANY, lambda input: sum(input)),
    ("multiply multiplyDL", _MANY, lambda input: math.prod(input)),
    ("min minDL", _MANY, lambda input: min(input, default=0.0)),
    ("max maxDL", _MANY, lambda input: max(input, default=0.0)),
    ("negate negateDL", _ONE, lambda input: -input),
    ("absolute absoluteDL", _ONE, lambda input: abs(input)),
):
    for _name in _names.split():
        formulas(_name, _spec, output=_function)

define("choice", "node", "selector/s:int input/i[]:generic output/o:generic")
define("blendWeighted", "node", "input/i[] weight/w[]=1 output/o")
define("time", "node", "outTime/o")


@output("choice", "output")
def _chosen(node, _, time):
    return node.get(f"input[{int(node.get('selector', time))}]", time)


@output("blendWeighted", "output")
def _weighted(node, _, time):
    return sum(
        node.get(f"input[{index}]", time) * node.get(f"weight[{index}]", time) for index in node.indices("input")
    )


@output("time", "outTime")
def _now(_node, _key, time):
    scene.cache.note(CLOCK)
    return time
