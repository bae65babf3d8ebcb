"""Writing FBX: into the file that a take came from where possible, so that all else in it stays byte for byte."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from takeforge_maya import files
from takeforge_maya.formats.fbx import joints, take_list, timing
from takeforge_maya.formats.fbx.blank import as_added_joints, blank_scene
from takeforge_maya.formats.fbx.editing import CUSTOM_CHANNEL, Editor, set_property
from takeforge_maya.formats.fbx.extras import SHAPE_WEIGHT, extra_plugs, is_custom_number
from takeforge_maya.formats.fbx.hierarchy import find_hierarchy
from takeforge_maya.formats.fbx.keying import Keyer
from takeforge_maya.formats.fbx.reader import FbxSource
from takeforge_maya.formats.fbx.records import naming
from takeforge_maya.formats.fbx.scene import Element, Scene
from takeforge_maya.formats.fbx.stacks import ROTATION, SCALING, TRANSFORM, Plug, Stack, stacks_of
from takeforge_maya.formats.fbx.transforms import Channels, Transforms
from takeforge_maya.maths import euler
from takeforge_maya.maths.arrays import Floats, Ints
from takeforge_maya.model.changes import moved_axes, turned_joints
from takeforge_maya.model.note import Note
from takeforge_maya.model.space import to_file_space
from takeforge_maya.model.take import Take

_DEFAULT_NAME = "Take 001"
_MOST_LISTED = 5

Pieces = list[bytes | memoryview]


def write(take: Take, path: Path) -> tuple[Note, ...]:
    """Write a take, in its FBX source's encoding, unit and axes if it has one, else binary, in centimetres and Y up.

    It replaces the file's take of the same name. Under a name that the file lacks, it is added and made active.
    """
    with naming(take.title):
        pieces, notes = _encode(replace(take, name=take.name or _DEFAULT_NAME))
    with files.atomic_write(path) as file:
        file.writelines(pieces)
    return notes


def _encode(take: Take) -> tuple[Pieces, tuple[Note, ...]]:
    source = take.source
    if not isinstance(source, FbxSource):
        return _patched(blank_scene(), as_added_joints(take), None)
    if not joints.extends(take.skeleton, source.take.skeleton):
        pieces, _ = _patched(blank_scene(), as_added_joints(take), None)
        message = "Joints were removed or moved, so the file was built anew, without its meshes, skins and other takes."
        return pieces, (Note("dropped", message),)
    take = to_file_space(take)
    if _is_as_read(take, source.take):
        return [source.data], ()
    return _patched(Scene.parse(source.data), joints.with_neutral_insertions(take), source)


def _same_frames(take: Take, other: Take) -> bool:
    return (take.frames, take.fps, take.start_s) == (other.frames, other.fps, other.start_s)


def _is_as_read(take: Take, read: Take) -> bool:
    return (
        _same_frames(take, read)
        and (take.name, take.skeleton.names) == (read.name, read.skeleton.names)
        and not turned_joints(read.rotations, take.rotations).any()
        and not moved_axes(read.translations, take.translations).any()
        and all(np.array_equal(curve, read.curves.get(name, ())) for name, curve in take.curves.items())
    )


def _patched(scene: Scene, take: Take, source: FbxSource | None) -> tuple[Pieces, tuple[Note, ...]]:
    editor = Editor(scene)
    hierarchy = find_hierarchy(scene) if source else None
    read_stack = stacks_of(scene).get(source.take.name) if source else None
    known_plugs = extra_plugs(read_stack, hierarchy) if read_stack and hierarchy else {}
    transforms = joints.place_joints(editor, take.skeleton, hierarchy.models if hierarchy else [])
    stack = take_list.stack_named(editor, take.name)
    is_own = bool(source and hierarchy and take.name == source.take.name and stack.curves_moving(hierarchy.index))
    if source and _same_frames(take, source.take):
        ticks, retimed = source.ticks, not is_own
    else:
        ticks, retimed = timing.frame_ticks(scene, take.start_s * scene.ticks_per_second, take.frames, take.fps), True

    shown = transforms.sample(stack, ticks)
    scales = (
        shown.scales
        if is_own
        else transforms.sample(read_stack, ticks).scales
        if read_stack
        else transforms.defaults.scales
    )
    keyer = Keyer(editor, stack, ticks)
    _key_joints(keyer, stack, transforms, shown, _channels_of(take, transforms, shown, scales, retimed), retimed)
    host = next(
        (model for joint, model in enumerate(transforms.models) if joint not in take.skeleton.groups),
        transforms.models[0],
    )
    _key_extras(keyer, stack, take.curves, known_plugs, host, retimed)

    notes = list(_flattening_notes(keyer))
    if not is_own:
        take_list.activate(stack)
    if retimed:
        notes += _declare_timing(stack, take.fps, ticks, keyer.keyed)
    return editor.finish(), tuple(notes)


def _channels_of(take: Take, transforms: Transforms, shown: Channels, scales: Floats, retimed: bool) -> Channels:
    """The channels that show the take, with Euler angles that stay near those shown now."""
    degrees = shown.degrees.copy()
    for node in np.flatnonzero(turned_joints(transforms.rotations(shown.degrees), take.rotations)).tolist():
        turns, order = transforms.own_turns(node, take.rotations[:, node]), transforms.orders[node]
        old = np.radians(degrees[:, node])
        new = euler.from_quaternions(turns, order, start=old[0]) if retimed else euler.patch(old, turns, order)
        degrees[:, node] = np.degrees(new)
    scales = np.broadcast_to(scales, degrees.shape)
    return Channels(transforms.unfolded(take.rotations, take.translations, scales), degrees, scales)


def _key_joints(
    keyer: Keyer, stack: Stack, transforms: Transforms, shown: Channels, wanted: Channels, retimed: bool
) -> None:
    """Key what differs. On new frames, also every rotation and all that has keys, which sets the take's length."""
    for name, old, new, defaults in zip(TRANSFORM, shown, wanted, transforms.defaults, strict=True):
        changed = moved_axes(old, new)
        for node, model in enumerate(transforms.models):
            if retimed and (name == ROTATION or (model.id, name) in stack.plugs):
                changed[node] = True
            if changed[node].any():
                if name not in model.properties:
                    set_property(model, name, (name, "", "A+"), *defaults[0, node].tolist())
                keyer.key((model.id, name), new[:, node], changed[node].tolist())


def _key_extras(
    keyer: Keyer, stack: Stack, curves: Mapping[str, Floats], known: Mapping[str, Plug], host: Element, retimed: bool
) -> None:
    """A new curve goes to the blend shape of its name, or else on the top joint, where game engines look."""
    shapes = {shape.name: (shape.id, SHAPE_WEIGHT) for shape in stack.scene.all("Deformer", "BlendShapeChannel")}
    for name, curve in curves.items():
        plug = known.get(name) or shapes.get(name) or _custom_plug(host, name, float(curve[0]))
        if (
            retimed
            or plug not in stack.plugs
            or not np.array_equal(stack.sample(plug, keyer.ticks, np.zeros(1))[:, 0], curve)
        ):
            keyer.key(plug, curve[:, None], [True])


def _custom_plug(host: Element, name: str, first_value: float) -> Plug:
    while not name or name in TRANSFORM or (host.find(name) and not is_custom_number(host, name)):
        name += "_"
    if name not in host.properties:
        set_property(host, name, CUSTOM_CHANNEL, first_value)
    return host.id, name


def _flattening_notes(keyer: Keyer) -> Iterator[Note]:
    if keyer.flattened:
        names = _listed(keyer.scene, keyer.flattened)
        yield Note("layers-merged", f"The changed channels of {names} were merged into the base animation layer.")


def _declare_timing(stack: Stack, fps: float, ticks: Ints, keyed: set[Plug]) -> Iterator[Note]:
    """Declare a take's new frames, with a note on what could not follow them."""
    scene = stack.scene
    take_list.declare_span(stack, int(ticks[0]), int(ticks[-1]))
    others = [other for other in stacks_of(scene).values() if other.element is not stack.element and other.plugs]
    if take_list.declare_rate(scene, fps) and others:
        message = f"A file has one rate, which is now {fps:.5g} fps. Its other takes keep their keys and their speed."
        yield Note("frame-rate", message, value=fps)
    left = {
        plug
        for layer in stack.playing
        for plug, driver in layer.drivers.items()
        if (plug not in keyed or plug[1] == SCALING) and any(curve.varies for curve in driver.curves.values())
    }
    if left:
        names = _listed(scene, left)
        yield Note("not-retimed", f"The take has new frames, but some animation of {names} keeps its old timing.")


def _listed(scene: Scene, plugs: set[Plug]) -> str:
    names = sorted({scene.elements[id].name or scene.elements[id].kind for id, _ in plugs if id in scene.elements})
    return ", ".join(names[:_MOST_LISTED]) + (f" and {len(names) - _MOST_LISTED} more" if names[_MOST_LISTED:] else "")
