"""Scene files and maya.standalone. It opens Maya ASCII, but saves a pickle of its own, whatever the suffix.

As in Maya, the playback range lives in a script node, which is rewritten on saving and need not be run on opening.
"""

import os
import pickle
import re
import sys
from pathlib import Path

from tests import standin
from tests.standin import cmds, maya_ascii, mel, schema
from tests.standin.graph import READINGS, Node, scene

CONFIGURATION = "sceneConfigurationScriptNode"
_MAGIC = b"//stand-in scene\n"
_TYPE_OF_SUFFIX = {".ma": "mayaAscii", ".mb": "mayaBinary"}

schema.define("script", "node", "before/b:string")
_session = {"name": None, "fbx": False, "take": 0}


class _Writer(pickle.Pickler):
    def persistent_id(self, value):
        if isinstance(value, Node):
            return scene.nodes.index(value)
        return next((name for name, each in schema.TYPES.items() if each is value), None)


class _Reader(pickle.Unpickler):
    def persistent_load(self, key):
        return schema.TYPES[key] if isinstance(key, str) else self.nodes.setdefault(key, Node.__new__(Node))


def write(path):
    if not scene.matches(CONFIGURATION):
        scene.create("script", CONFIGURATION)
    first, last = (round(scene.playback[end] * cmds.fps(), 6) for end in ("minTime", "maxTime"))
    text = f"playbackOptions -min {first:g} -max {last:g} -ast {first:g} -aet {last:g} "
    scene.find(CONFIGURATION).values["before"] = text
    with Path(path).open("wb") as stream:
        stream.write(_MAGIC)
        _Writer(stream).dump((scene.units, [vars(node) for node in scene.nodes]))


def read(path, run_scripts=True):
    with Path(path).open("rb") as stream:
        start = stream.read(len(_MAGIC))
        if start.removeprefix(b"\xef\xbb\xbf").startswith(b"//Maya ASCII"):
            return maya_ascii.open_scene(Path(path), run_scripts)
        if start != _MAGIC:
            raise RuntimeError(f"Error reading file.\n{path}\n")
        scene.clear()
        reader = _Reader(stream)
        reader.nodes = {}
        scene.units, states = reader.load()
    scene.nodes = [reader.persistent_load(index) for index in range(len(states))]
    for node, state in zip(scene.nodes, states, strict=True):
        vars(node).update(state)
    for node in scene.nodes if run_scripts else ():
        if node.is_a("script"):
            ends = re.match(r"playbackOptions -min (\S+) -max (\S+)", node.values["before"])
            assert ends, "a script node of the scene's author was run"
            cmds.playbackOptions(minTime=float(ends[1]), maxTime=float(ends[2]))
    return None


def file(
    path=None,
    *,
    newFile=False,
    open=False,
    reference=False,
    namespace=None,
    save=False,
    rename=None,
    force=False,
    type=None,
    **opening,
):
    assert opening.keys() <= {"prompt", "executeScriptNodes"} and (force or rename or reference)
    if reference:
        maya_ascii.reference(Path(path), namespace)
    elif newFile:
        scene.clear()
    elif open:
        os.write(1, b"File read in 0.1 seconds.\n")
        read(path, opening.get("executeScriptNodes", True))
    elif save:
        assert type == _TYPE_OF_SUFFIX[Path(_session["name"]).suffix.lower()]
        write(_session["name"])
    else:
        _session["name"] = rename


cmds.COMMANDS["file"] = file


def playbackOptions(*, animationStartTime=None, animationEndTime=None, **flags):
    return cmds.playbackOptions(**flags)


@mel.statement(r"FBXReset(?:Import|Export)")
def _reset_fbx():
    assert _session["fbx"], "Cannot find procedure"
    _session["take"] = 0


@mel.statement(r"FBXImportSetTake -ti (-?\d+)")
def _choose_take(index):
    _session["take"] = int(index)


@mel.statement(r"FBX(?:ImportMode|ImportSetMayaFrameRate|ImportFillTimeline|ExportBakeComplex\w+) -v \S+")
def _set_fbx_option():
    assert _session["fbx"], "Cannot find procedure"


@mel.statement(r'FBX(Import|Export) -f "((?:[^"\\]|\\.)*)"')
def _fbx(direction, quoted):
    assert direction == "Export" or _session["take"], "the animation would be left out"
    (read if direction == "Import" else write)(re.sub(r"\\(.)", r"\1", quoted))


def pose_as_mayapy(reading):
    """For a process of its own: maya.cmds is empty until maya.standalone is initialised."""
    standin.install()
    scene.readings = READINGS[reading]
    commands = dict(cmds.COMMANDS)

    def load_plugin(name, **flags):
        return _session.update(fbx=True) if name == "fbxmaya" else commands["loadPlugin"](name, **flags)

    def initialize(name):
        assert name == "python" and not cmds.COMMANDS
        print("Maya started", file=sys.stderr)
        cmds.COMMANDS.update(commands, playbackOptions=playbackOptions, loadPlugin=load_plugin)

    cmds.COMMANDS.clear()
    standin.add_module("maya.standalone", initialize=initialize, uninitialize=cmds.COMMANDS.clear)
