"""Writing FBX: into the file that a take came from where possible, so that all else in it stays byte for byte."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from takeforge_maya import files
from takeforge_maya.formats.choosing import listed
from takeforge_maya.formats.fbx import joints, take_list, timing
from takeforge_maya.formats.fbx.blank import as_added_joints, blank_scene
from takeforge_maya.formats.fbx.editing import CUSTOM_CHANNEL, Editor, set_property
from takeforge_maya.formats.fbx.extras import SHAPE_WEIGHT, extra_plugs, is_custom_number
from takeforge_maya.formats.fbx.hierarchy import find_hierarchy
from takeforge_maya.formats.fbx.hinges import on_hinges
from takeforge_maya.formats.fbx.keying import Keyer
from takeforge_maya.formats.fbx.limits import Limits
from takeforge_maya.formats.fbx.reader import FbxSource
from takeforge_maya.formats.fbx.records import naming
from takeforge_maya.formats.fbx.scene import Element, FbxScene
from takeforge_maya.formats.fbx.stacks import ROTATION, SCALING, TRANSFORM, Plug, Stack, stacks_of
from takeforge_maya.formats.fbx.transforms import FbxChannels, Transforms
from takeforge_maya.maths import euler
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.model.diff import moved_axes, turned_joints
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.model.units import to_file_space

_DEFAULT_NAME = "Take 001"

Pieces = list[bytes | memoryview]


def write_fbx(take: Take, path: Path) -> tuple[Note, ...]:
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
        return _created(take), ()
    if not joints.extends(take.skeleton, source.take.skeleton):
        message = "Joints were removed or moved, so the file was built anew, without its meshes, skins and other takes."
        return _created(take), (Note("dropped", message),)
    take = to_file_space(take)
    if _is_as_read(take, source.take):
        return [source.data], ()
    return _patched(joints.with_neutral_insertions(take), source)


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


def _created(take: Take) -> Pieces:
    editor, take = Editor(blank_scene()), as_added_joints(take)
    transforms = joints.place_joints(editor, take.skeleton, [])
    stack = take_list.stack_named(editor, take.name)
    keyer = Keyer(editor, stack, timing.ticks_of(editor.scene, take), rekey=True)
    _key_joints(keyer, take, transforms, transforms.defaults.scales)
    _key_extras(keyer, take, transforms, {})
    take_list.activate(stack)
    take_list.declare_span(stack, keyer.ticks)
    take_list.declare_rate(editor.scene, take.fps)
    return editor.finish()


def _patched(take: Take, source: FbxSource) -> tuple[Pieces, tuple[Note, ...]]:
    scene = FbxScene.parse(source.data, source.encoding)
    editor, hierarchy = Editor(scene), find_hierarchy(scene)
    transforms = joints.place_joints(editor, take.skeleton, hierarchy.models)
    stack = take_list.stack_named(editor, take.name)
    read_stack = stacks_of(scene).get(source.take.name, stack)
    is_own = read_stack.element is stack.element and bool(stack.curves_moving(hierarchy.index))
    same_frames = _same_frames(take, source.take)
    ticks = source.ticks if same_frames else timing.ticks_of(scene, take)
    keyer = Keyer(editor, stack, ticks, rekey=not (is_own and same_frames))
    # The take's translations have the scales of the take that was read folded into them.
    limits = Limits.of(transforms.models)
    scales = limits.clamp(transforms.sample(read_stack, ticks)).scales
    known_plugs = extra_plugs(read_stack, hierarchy)
    take, hinge_notes = on_hinges(take, transforms, limits)
    keyed = _key_joints(keyer, take, transforms, scales)
    _key_extras(keyer, take, transforms, known_plugs)
    notes = [*hinge_notes, *_lift_limits(limits, keyed, transforms, stack), *_flattening_notes(keyer)]
    if not is_own:
        take_list.activate(stack)
    if keyer.rekey:
        keyer.fit_constants()
        take_list.declare_span(stack, ticks)
        notes += _retiming_notes(keyer, take.fps if take_list.declare_rate(scene, take.fps) else None)
    return editor.finish(), tuple(notes)


def _key_joints(keyer: Keyer, take: Take, transforms: Transforms, scales: Floats) -> FbxChannels:
    """Key what differs, and return all channels.

    When rekeying, also key every rotation and all that has keys, which sets the take's length.
    """
    shown = transforms.sample(keyer.stack, keyer.ticks)
    scales = np.broadcast_to(scales, shown.scales.shape)
    turns, translations = transforms.unfolded(take.rotations, take.translations, scales)
    # Under a scale of zero a take knows nothing of a translation. What folding loses of the file's is put back.
    posed = transforms.posed(shown._replace(scales=scales))
    translations += shown.translations - transforms.unfolded(posed.rotations, posed.translations, scales)[1]
    wanted = FbxChannels(translations, _degrees(turns, transforms, shown.degrees, keyer.rekey), scales)
    for name, old, new in zip(TRANSFORM, shown, wanted, strict=True):
        changed = moved_axes(old, new)
        for node, model in enumerate(transforms.models):
            if keyer.rekey and (name == ROTATION or (model.id, name) in keyer.stack.plugs):
                changed[node] = True
            if changed[node].any():
                keyer.key((model.id, name), new[:, node], changed[node].tolist())
    return wanted


def _lift_limits(limits: Limits, keyed: FbxChannels, transforms: Transforms, stack: Stack) -> tuple[Note, ...]:
    """Switch off each limit that would clamp the new keys."""
    broken = limits.broken_by(keyed)
    if not broken.any():
        return ()
    limits.switch_off(broken)
    message = f"The motion goes past the limits of {limits.described(broken)}, so those were switched off."
    nodes = {model.id for model in transforms.models}
    freed = [
        name
        for name, other in stacks_of(stack.scene).items()
        if other.element is not stack.element
        and other.curves_moving(nodes)
        and (limits.broken_by(transforms.sample(other, timing.key_ticks(other, nodes))) & broken).any()
    ]
    if freed:
        message += f" They held back the keys of {listed(freed)} too, which will now play in full."
    return (Note("limits-off", message),)


def _degrees(rotations: Floats, transforms: Transforms, shown: Floats, rekey: bool) -> Floats:
    """The Lcl Rotation channels that give these rotations, continuous, and near to the angles that are shown now."""
    degrees = shown.copy()
    for node in np.flatnonzero(turned_joints(transforms.rotations(shown), rotations)).tolist():
        turns, order = transforms.own_turns(node, rotations[:, node]), transforms.orders[node]
        old = np.radians(shown[:, node])
        new = euler.from_quaternions(turns, order, start=old[0]) if rekey else euler.patch(old, turns, order)
        degrees[:, node] = np.degrees(new)
    return degrees


def _key_extras(keyer: Keyer, take: Take, transforms: Transforms, known: Mapping[str, Plug]) -> None:
    """A new curve goes to the blend shape of its name, or else on the top joint, where game engines look."""
    stack, models = keyer.stack, transforms.models
    shapes = {shape.name: (shape.id, SHAPE_WEIGHT) for shape in stack.scene.all("Deformer", "BlendShapeChannel")}
    host = next((model for joint, model in enumerate(models) if joint not in take.skeleton.groups), models[0])
    for name, curve in take.curves.items():
        plug = known.get(name) or shapes.get(name) or _custom_plug(host, name, float(curve[0]))
        is_kept = not keyer.rekey and plug in stack.plugs
        if not (is_kept and np.array_equal(stack.sample_number(plug, keyer.ticks), curve)):
            keyer.key(plug, curve[:, None], [True])


def _custom_plug(host: Element, name: str, first_value: float) -> Plug:
    while not name or name in TRANSFORM or (name in host.properties and not is_custom_number(host, name)):
        name += "_"
    if name not in host.properties:
        set_property(host, name, CUSTOM_CHANNEL, first_value)
    return host.id, name


def _flattening_notes(keyer: Keyer) -> Iterator[Note]:
    if keyer.flattened:
        names = _listed(keyer.scene, keyer.flattened)
        yield Note("layers-merged", f"The changed channels of {names} were merged into the base animation layer.")


def _retiming_notes(keyer: Keyer, new_fps: float | None) -> Iterator[Note]:
    """On what could not follow a take's new frames."""
    scene, stack = keyer.scene, keyer.stack
    if new_fps and any(other.element is not stack.element and other.plugs for other in stacks_of(scene).values()):
        message = f"A file has one rate, which is now {new_fps:.5g} fps. Its other takes keep their keys and speed."
        yield Note("frame-rate", message, value=new_fps)
    left = {
        plug
        for layer in stack.playing
        for plug, driver in layer.drivers.items()
        if (plug not in keyer.keyed or plug[1] == SCALING) and driver.curves.values() - keyer.constants.keys()
    }
    if left:
        names = _listed(scene, left)
        yield Note("not-retimed", f"The take has new frames, but some animation of {names} keeps its old timing.")


def _listed(scene: FbxScene, plugs: set[Plug]) -> str:
    elements = (scene.elements[id] for id, _ in plugs if id in scene.elements)
    return listed(sorted({element.name or element.kind for element in elements}))
