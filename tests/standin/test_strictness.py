"""The stand-in must not be kinder than Maya, nor know names that Maya does not."""

import ast
import inspect
import sysconfig
from pathlib import Path

import numpy as np
import pytest
from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma

from tests.host import facts, scenes
from tests.standin.cmds import COMMANDS
from tests.standin.fixtures import new_scene, one_reading
from tests.standin.graph import scene

STUBS = Path(sysconfig.get_path("purelib")) / "maya-stubs"
needs_stubs = pytest.mark.skipif(not STUBS.exists(), reason="maya-stubs is not installed")


def stub_classes():
    modules = (ast.parse((STUBS / "api" / f"{name}.pyi").read_text("utf-8")) for name in ("OpenMaya", "OpenMayaAnim"))
    return {node.name: node for module in modules for node in module.body if isinstance(node, ast.ClassDef)}


def stub_members(classes, name):
    """Each member's name, and its definition."""
    found = {}
    for base in classes[name].bases:
        base_name = ast.unparse(base).rpartition(".")[2]
        found |= stub_members(classes, base_name) if base_name in classes else {}
    named = (node for node in classes[name].body if isinstance(node, ast.FunctionDef | ast.AnnAssign))
    return found | {node.name if isinstance(node, ast.FunctionDef) else node.target.id: node for node in named}


@needs_stubs
def test_every_api_name_is_mayas_with_properties_methods_and_constants_kept_apart():
    classes = stub_classes()
    for name, ours in {**vars(om), **vars(oma)}.items():
        if not inspect.isclass(ours):
            continue
        theirs = stub_members(classes, name)
        for member, value in vars(ours).items():
            if not member.startswith("_"):
                assert isinstance(theirs[member], ast.FunctionDef) == callable(getattr(ours, member)), (
                    f"{name}.{member}"
                )
                if isinstance(value, int) and name != "MFn":  # whose numbers change with each release
                    assert ast.literal_eval(theirs[member].value) == value, f"{name}.{member}"


@needs_stubs
def test_every_command_and_flag_is_mayas():
    source = (STUBS / "cmds" / "__init__.pyi").read_text("utf-8")
    for name, function in COMMANDS.items():
        if not name.startswith("takeForge"):
            start = source.index(f"\ndef {name}(")
            signature = source[start : source.index("->", start)]
            for flag in inspect.signature(function).parameters.values():
                assert flag.kind != flag.KEYWORD_ONLY or f"{flag.name}:" in signature, f"{name} -{flag.name}"


@one_reading
def test_mistakes_that_maya_punishes_are_punished(maya):
    node = maya.createNode("joint")
    assert om.MTime(24.0).asUnits(om.MTime.uiUnit()) == 30
    assert maya.listRelatives(node, children=True) is None
    with pytest.raises(TypeError):
        scenes.plug(f"{node}.rotateX").isLocked()
    with pytest.raises(TypeError):
        om.MTime(np.float64(1), om.MTime.kSeconds)
    with pytest.raises(TypeError):
        om.MDGModifier().createNode("joint")
    with pytest.raises(TypeError):
        maya.ls(sl=True)
    for short, long in (("-abcd", "-abcd"), ("-f", "-fps"), ("-q", "-quick"), ("-in", "-inside")):
        with pytest.raises(RuntimeError):
            om.MSyntax().addFlag(short, long)


def test_the_probes_for_real_maya_tell_the_readings_apart(maya):
    found = {probe.__name__: new_scene() and probe() for probe in facts.PROBES}
    assert vars(scene.readings).items() <= found.items()
    assert found["ik_is_stale_in_a_context"]
    assert all(found[probe.__name__] for probe in facts.RELIED_ON)
