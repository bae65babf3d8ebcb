"""The expression node: arithmetic, variables and `if`, in the form that a file keeps, with .I[0] and .O[0] for plugs.

Anything else, such as a loop or a command, raises NotImplementedError.
"""

import math
import operator
import re
from functools import cache

from tests.standin import cmds
from tests.standin.cache import CLOCK
from tests.standin.graph import scene
from tests.standin.schema import define, output

_TOKEN = re.compile(
    r"//[^\n]*|/\*.*?\*/|(\.[IO]\[\d+\]|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|\$?\w+|[-+*/=!<>]=|&&|\|\||\S)", re.DOTALL
)


def _divide(a, b):
    return int(a / b) if isinstance(a, int) and isinstance(b, int) else a / b


def _linstep(low, high, value):
    return min(max((value - low) / (high - low), 0.0), 1.0)


_OPERATORS = (  # the loosest first
    {"||": lambda a, b: bool(a or b)},
    {"&&": lambda a, b: bool(a and b)},
    {"==": operator.eq, "!=": operator.ne},
    {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": _divide, "%": math.fmod},
)
_ASSIGNMENTS = {"=": lambda _, b: b, "+=": operator.add, "-=": operator.sub, "*=": operator.mul, "/=": _divide}
_CONSTANTS = {"true": 1, "on": 1, "yes": 1, "false": 0, "off": 0, "no": 0}
_FUNCTIONS = {
    **{name: getattr(math, name) for name in ("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sqrt", "pow")},
    **{name: getattr(math, name) for name in ("exp", "log", "floor", "ceil", "trunc", "hypot")},
    "abs": abs,
    "min": min,
    "max": max,
    "sign": lambda value: (value > 0) - (value < 0),
    "clamp": lambda low, high, value: min(max(value, low), high),
    "linstep": _linstep,
    "smoothstep": lambda *given: (share := _linstep(*given)) * share * (3 - 2 * share),
    "deg_to_rad": math.radians,
    "rad_to_deg": math.degrees,
    "sind": lambda angle: math.sin(math.radians(angle)),
    "cosd": lambda angle: math.cos(math.radians(angle)),
}


class _Parser:
    """Each method gives a function of the variables by name."""

    def __init__(self, text):
        self._tokens = [token for token in reversed(_TOKEN.findall(f"{{{text}\n;}}")) if token]
        self._whole_numbers = set()

    def _take(self, *wanted):
        return self._tokens.pop() if self._tokens[-1] in wanted else None

    def _expect(self, *wanted):
        if not (token := self._take(*wanted)):
            raise NotImplementedError(f"the stand-in's expressions do not go on with {self._tokens[-1]}")
        return token

    def statement(self):
        if self._take(";"):
            return lambda _: None
        if self._take("{"):
            steps = []
            while not self._take("}"):
                steps.append(self.statement())
        elif self._take("if"):
            test, then = self._term(), self.statement()
            otherwise = self.statement() if self._take("else") else lambda _: None
            return lambda known: (then if test(known) else otherwise)(known)
        else:
            kind = self._take("float", "int")
            steps = [self._assignment(kind)]
            while self._expect(",", ";") == ",":
                steps.append(self._assignment(kind))
        return lambda known: [step(known) for step in steps]

    def _assignment(self, kind):
        name = self._tokens.pop()
        if kind == "int":
            self._whole_numbers.add(name)
        cast = int if name in self._whole_numbers else float
        if kind and self._tokens[-1] != "=":
            return lambda known: known.update({name: cast()})
        combine, value = _ASSIGNMENTS[self._expect(*_ASSIGNMENTS)], self._choice()
        return lambda known: known.update({name: cast(combine(known.get(name, 0.0), value(known)))})

    def _choice(self):
        test = self._operation()
        if not self._take("?"):
            return test
        then, _, otherwise = self._choice(), self._expect(":"), self._choice()
        return lambda known: (then if test(known) else otherwise)(known)

    def _operation(self, level=0):
        if level == len(_OPERATORS):
            return self._term()
        left = self._operation(level + 1)
        while token := self._take(*_OPERATORS[level]):
            left = _applied(_OPERATORS[level][token], left, self._operation(level + 1))
        return left

    def _term(self):
        if sign := self._take("-", "+", "!"):
            return _applied({"-": operator.neg, "+": operator.pos, "!": operator.not_}[sign], self._term())
        if self._take("("):
            return (self._choice(), self._expect(")"))[0]
        if name := self._take(*_FUNCTIONS):
            given = []
            while self._expect(*((",", ")") if given else ("(",))) != ")":
                given.append(self._choice())
            return _applied(_FUNCTIONS[name], *given)
        token = self._tokens.pop()
        if re.match(r"\$|\.[IO]|(time|frame)$", token):
            return lambda known: known[token]
        if token not in _CONSTANTS and not re.match(r"\.?\d", token):
            raise NotImplementedError(f"the stand-in's expressions have no {token}")
        value = _CONSTANTS.get(token) if token.isalpha() else int(token) if token.isdigit() else float(token)
        return lambda _: value


def _applied(function, *parts):
    return lambda known: function(*[part(known) for part in parts])


@cache
def _compiled(text):
    return _Parser(text).statement()


def _run(node, _, time):
    text = node.stored("internalExpression") or ""
    known = {f".I[{index}]": node.get(f"input[{index}]", time) for index in node.indices("input")}
    if re.search(r"\b(time|frame)\b", text):
        scene.cache.note(CLOCK)
        known |= {"time": time, "frame": time * cmds.fps()}
    _compiled(text)(known)
    return known


define("expression", "node", "input/in[] output/out[] internalExpression/ixp:string")


@output("expression", "output")
def _output(node, key, time):
    return (node.get("variables", time, _run) or {}).get(key.replace("output", ".O"))
