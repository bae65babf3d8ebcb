"""maya.mel: only the statements that are declared, each by a pattern."""

import re

from tests.standin import cmds

_STATEMENTS = {}


def statement(pattern):
    def declare(function):
        _STATEMENTS[pattern] = function
        return function

    return declare


def evaluate(text):
    for pattern, function in _STATEMENTS.items():
        if match := re.fullmatch(pattern, text.strip().removesuffix(";")):
            return function(*match.groups())
    raise NotImplementedError(f"the stand-in cannot run the MEL {text!r}")


@statement(r'setAttr "([\w:|.]+)" (\d+)')
def _set_attr(plug, value):
    cmds.setAttr(plug, int(value))


@statement(r'addAttr -longName "(\w+)" -dataType "string" "([\w:|]+)"')
def _add_text(attribute, node):
    cmds.addAttr(node, longName=attribute, dataType="string")


@statement(r'setAttr -type "string" "([\w:|.]+)" "([^"\\]*)"')
def _set_text(plug, text):
    cmds.setAttr(plug, text, type="string")


@statement(r'connectAttr "([\w:|.]+)" "([\w:|.]+)"')
def _connect_attr(source, destination):
    cmds.connectAttr(source, destination)


@statement(r"(?:global string \$gPlayBackSlider; )?\$\w+ = \$gPlayBackSlider")
def _time_slider():
    cmds.require_interface()
    return cmds.TIME_SLIDER
