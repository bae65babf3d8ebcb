"""A strict stand-in for Maya, which really evaluates a scene, with maths of its own.

It models only what TakeForge and its tests call, and raises on anything else. To extend it from another file:

    @cmds.command                    a function becomes maya.cmds.<name>; its keywords are its only flags
    @mel.statement(r"pattern")       a function of the pattern's groups answers maya.mel.eval
    add_module("maya.utils", ...)    a further module
    schema.define("nodeType", ...)   a further type of node; schema.formulas(...) also gives it outputs

`cmds.file(path, open=True, force=True)` opens Maya ASCII, and `fidelity` says what of it is not modelled.
`graph.scene` is the one scene, and `graph.scene.readings` says which way Maya's unverified facts fall in it.
"""

import sys
from types import ModuleType

from tests.standin import (  # noqa: F401
    cmds,
    constraints,
    expressions,
    geometry,
    ik,
    interface,
    layers,
    matrix_nodes,
    mel,
    meshes,
    mgear_nodes,
    open_maya,
    open_maya_anim,
    plugins,
    rig_commands,
    scene_files,
    utility_nodes,
)


def add_module(name, **members):
    """Make a module of Maya's importable, or add to one that is."""
    module = sys.modules.setdefault(name, ModuleType(name))
    vars(module).update(members)
    package, _, own = name.rpartition(".")
    if package:
        add_module(package, __path__=[], **{own: module})
    return module


def install():
    add_module("maya", IS_STAND_IN=True)
    add_module("maya.api.OpenMaya", **_maya_classes(open_maya))
    add_module("maya.api.OpenMayaAnim", **_maya_classes(open_maya_anim))
    add_module("maya.api.OpenMaya", MFnSingleIndexedComponent=meshes.MFnSingleIndexedComponent)
    add_module("maya.api.OpenMayaAnim", MFnSkinCluster=meshes.MFnSkinCluster)
    add_module("maya.cmds", __getattr__=cmds.find)
    add_module("maya.mel", eval=mel.evaluate)
    add_module("maya.OpenMayaUI", MQtUtil=interface.MQtUtil)


def _maya_classes(module):
    return {name: member for name, member in vars(module).items() if name[0] == "M" and name[1].isupper()}
