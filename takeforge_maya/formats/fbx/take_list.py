"""What a file says about its takes, which it says in several places: their spans, the rate, and the active one."""

from __future__ import annotations

import math

from takeforge_maya.formats.fbx import timing
from takeforge_maya.formats.fbx.editing import DOUBLE, ENUM, STRING, TIME, Editor, set_property
from takeforge_maya.formats.fbx.records import Long, Record
from takeforge_maya.formats.fbx.scene import Element, FbxScene
from takeforge_maya.formats.fbx.stacks import Stack, active_names, stacks_of
from takeforge_maya.maths.arrays import Ints


def stack_named(editor: Editor, name: str) -> Stack:
    """The take of this name, with at least a base layer. It is added if the file has none."""
    scene = editor.scene
    stack = stacks_of(scene).get(name) or Stack(scene, editor.create("AnimationStack", name))
    if not scene.children(stack.element.id, "AnimationLayer"):
        editor.connect(editor.create("AnimationLayer", "BaseLayer").id, stack.element.id)
    return stack


def activate(stack: Stack) -> None:
    root, name = stack.scene.root, stack.element.name
    for document in root.all("Documents", "Document"):
        set_property(Element(document), "ActiveAnimStackName", STRING, name)
    root.block("Takes").put(Record("Current", name))


def declare_span(stack: Stack, ticks: Ints) -> None:
    scene, name = stack.scene, stack.element.name
    start, stop = Long(ticks[0]), Long(ticks[-1])
    takes = scene.root.block("Takes")
    listed = next((take for take in takes.all("Take") if take.text() == name), None)
    listed = listed or takes.add(Record("Take", name, children=[Record("FileName", name.replace(" ", "_") + ".tak")]))
    for span in ("Local", "Reference"):
        set_property(stack.element, span + "Start", TIME, start)
        set_property(stack.element, span + "Stop", TIME, stop)
        listed.put(Record(span + "Time", start, stop))
    if active_names(scene)[:1] in ([], [name]):
        set_property(scene.settings, "TimeSpanStart", TIME, start)
        set_property(scene.settings, "TimeSpanStop", TIME, stop)


def declare_rate(scene: FbxScene, fps: float) -> bool:
    """Set the file's one rate, and say whether it was another."""
    if _same_rate(timing.declared_rate(scene) or 0.0, fps):
        return False
    mode = next((mode for mode, rate in timing.RATE_OF_MODE.items() if _same_rate(rate, fps)), timing.CUSTOM_MODE)
    set_property(scene.settings, "TimeMode", ENUM, mode)
    set_property(scene.settings, "CustomFrameRate", DOUBLE, float(fps))
    return True


def declare_own_rate(stack: Stack, fps: float) -> None:
    """For our reader, which then does not depend on the file's rate staying this one."""
    set_property(stack.element, timing.TAKE_RATE, ("double", "Number", "U"), float(fps))


def _same_rate(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=1e-9)
