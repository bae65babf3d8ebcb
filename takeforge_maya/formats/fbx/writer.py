"""Writing FBX: into the file that a take came from where possible, so that all else in it stays byte for byte."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from takeforge_maya import files
from takeforge_maya.formats.choosing import listed
from takeforge_maya.formats.fbx import joints, take_list, timing
from takeforge_maya.formats.fbx.blank import as_added_joints, blank_scene
from takeforge_maya.formats.fbx.editing import CUSTOM_CHANNEL, Editor, set_property
from takeforge_maya.formats.fbx.extras import SHAPE_WEIGHT, extra_plugs, is_custom_number
from takeforge_maya.formats.fbx.hierarchy import Hierarchy, find_hierarchy
from takeforge_maya.formats.fbx.hinges import on_hinges
from takeforge_maya.formats.fbx.keying import Keyer
from takeforge_maya.formats.fbx.limits import Limits
from takeforge_maya.formats.fbx.reader import FbxSource
from takeforge_maya.formats.fbx.records import naming
from takeforge_maya.formats.fbx.reducing import reduced_nodes
from takeforge_maya.formats.fbx.scene import Element, FbxScene
from takeforge_maya.formats.fbx.stacks import ROTATION, SCALING, TRANSFORM, Plug, Stack, stacks_of
from takeforge_maya.formats.fbx.stripping import strip_character, strip_takes
from takeforge_maya.formats.fbx.transforms import FbxChannels, Transforms
from takeforge_maya.formats.outgoing import Keep, Outgoing
from takeforge_maya.formats.scale import without_noise
from takeforge_maya.maths import euler
from takeforge_maya.maths.arrays import Floats, Ints
from takeforge_maya.model.diff import moved_axes, turned_joints
from takeforge_maya.model.note import Note
from takeforge_maya.model.reduction import Reduction
from takeforge_maya.model.take import Space, Take
from takeforge_maya.model.units import to_file_space

_DEFAULT_NAME = "Take 001"

Pieces = list[bytes | memoryview]


def write_fbx(takes: Sequence[Outgoing], path: Path, keep: Keep) -> tuple[Note, ...]:
    """Write takes, in their FBX source's encoding, unit and axes if they have one, else binary, in cm and Y up.

    Each replaces the file's take of the same name. Under a name that the file lacks, it is added and made active.
    """
    named = [each._replace(take=replace(each.take, name=each.take.name or _DEFAULT_NAME)) for each in takes]
    with naming(takes[0].take.title):
        pieces, notes = _encode(named, keep)
    with files.atomic_write(path) as file:
        file.writelines(pieces)
    return notes


def _encode(takes: Sequence[Outgoing], keep: Keep) -> tuple[Pieces, tuple[Note, ...]]:
    first = takes[0].take
    source = first.source
    if not isinstance(source, FbxSource):
        return _created(takes), ()
    if not joints.extends(first.skeleton, source.take.skeleton):
        message = "Joints were removed or moved, so the file was built anew, without its meshes, skins and other takes."
        return _created(takes), (Note("dropped", message),)
    takes = [each._replace(take=to_file_space(each.take)) for each in takes]
    if keep is Keep.EVERYTHING:
        takes = [each for each in takes if each.reduction or not _is_as_read(each.take, _source_of(each.take).take)]
        if not takes:
            return [source.data], ()
    return _patched([each._replace(take=joints.with_neutral_insertions(each.take)) for each in takes], source, keep)


def _source_of(take: Take) -> FbxSource:
    assert isinstance(take.source, FbxSource)
    return take.source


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


def _created(takes: Sequence[Outgoing]) -> Pieces:
    editor, first = Editor(blank_scene()), takes[0].take
    transforms = joints.place_joints(editor, as_added_joints(first).skeleton, [])
    for take, reduction in takes:
        take = replace(as_added_joints(take), space=Space())
        stack = take_list.stack_named(editor, take.name)
        keyer = Keyer(editor, stack, timing.ticks_of(editor.scene, take), rekey=True)
        _key_joints(keyer, take, transforms, transforms.defaults.scales, reduction)
        _key_extras(keyer, take, transforms, {})
        if take.name == first.name:
            take_list.activate(stack)
        take_list.declare_span(stack, keyer.ticks)
        if reduction or len(takes) > 1:
            take_list.declare_own_rate(stack, take.fps)
    take_list.declare_rate(editor.scene, first.fps)
    return editor.finish()


def _patched(takes: Sequence[Outgoing], source: FbxSource, keep: Keep) -> tuple[Pieces, tuple[Note, ...]]:
    scene = FbxScene.parse(source.data, source.encoding)
    editor, hierarchy, first = Editor(scene), find_hierarchy(scene), takes[0].take
    if keep is Keep.SKELETON:
        strip_character(editor, hierarchy)
    transforms = joints.place_joints(editor, first.skeleton, hierarchy.models)
    patch = _Patch(editor, hierarchy, transforms, is_shared=len(takes) > 1)
    originals = [patch.original_of(take) for take, _ in takes]  # before any take of the file is changed
    notes = [note for each, original in zip(takes, originals, strict=True) for note in patch.add(*each, original)]
    stacks = [keyer.stack for keyer in patch.keyers]
    if keep is not Keep.EVERYTHING:
        strip_takes(editor, stacks)
    if active := next(iter(patch.added if keep is Keep.EVERYTHING else stacks), None):
        take_list.activate(active)
    rekeyed = [(keyer, take) for keyer, (take, _) in zip(patch.keyers, takes, strict=True) if keyer.rekey]
    for keyer, _ in rekeyed:
        take_list.declare_span(keyer.stack, keyer.ticks)
    if rekeyed and take_list.declare_rate(scene, fps := rekeyed[0][1].fps):
        notes = [*_rate_notes(scene, [keyer.stack for keyer, _ in rekeyed], fps), *notes]
    return editor.finish(), tuple(dict.fromkeys(notes))


class _Original(NamedTuple):
    """What a take needs of the one that was read from the file."""

    stack_id: int | None  # None if that has no keys
    ticks: Ints  # of the take's own frames
    scales: Floats  # (frames or 1, nodes, 3), which are folded into the take's translations
    extras: Mapping[str, Plug]


@dataclass(frozen=True)
class _Patch:
    """Takes going into the scene that they were read from."""

    editor: Editor
    hierarchy: Hierarchy
    transforms: Transforms
    is_shared: bool  # by several takes, whose rates may differ
    keyers: list[Keyer] = field(default_factory=list)
    added: list[Stack] = field(default_factory=list)  # those that are no edit of the file's own

    def original_of(self, take: Take) -> _Original:
        source, scene, transforms = _source_of(take), self.editor.scene, self.transforms
        stack = stacks_of(scene).get(source.take.name) or take_list.stack_named(self.editor, take.name)
        ticks = source.ticks if _same_frames(take, source.take) else timing.ticks_of(scene, take)
        scales = Limits.of(transforms.models).clamp(transforms.sample(stack, ticks)).scales
        if take.is_new_clip:  # it owes nothing to the take that happened to be read with its character
            scales = np.where(np.ptp(without_noise(scales), axis=0) > 0, transforms.defaults.scales, scales[:1])
        return _Original(
            stack.element.id if stack.curves_moving(self.hierarchy.index) else None,
            ticks,
            scales[:1].copy() if (scales == scales[0]).all() else scales,
            extra_plugs(stack, self.hierarchy),
        )

    def add(self, take: Take, reduction: Reduction | None, original: _Original) -> list[Note]:
        transforms, limits = self.transforms, Limits.of(self.transforms.models)
        stack = take_list.stack_named(self.editor, take.name)
        is_own, same_frames = stack.element.id == original.stack_id, _same_frames(take, _source_of(take).take)
        keyer = Keyer(self.editor, stack, original.ticks, rekey=not (is_own and same_frames) or bool(reduction))
        take, hinge_notes = on_hinges(take, transforms, limits)
        scales = without_noise(original.scales) if reduction else original.scales
        keyed = _key_joints(keyer, take, transforms, scales, reduction)
        _key_extras(keyer, take, transforms, original.extras)
        notes = [*hinge_notes, *_lift_limits(limits, keyed, transforms, stack), *_flattening_notes(keyer)]
        if keyer.rekey:
            keyer.fit_constants()
            if reduction or self.is_shared or timing.TAKE_RATE in stack.element.properties:
                take_list.declare_own_rate(stack, take.fps)
        self.keyers.append(keyer)
        if not is_own:
            self.added.append(stack)
        return notes if is_own and same_frames else [*notes, *_retiming_notes(keyer)]


def _key_joints(
    keyer: Keyer, take: Take, transforms: Transforms, scales: Floats, reduction: Reduction | None
) -> FbxChannels:
    """Key what differs, and return all channels.

    When rekeying, also key every rotation and all that has keys, which sets the take's length.
    """
    shown = transforms.sample(keyer.stack, keyer.ticks)
    scales = np.broadcast_to(scales, shown.scales.shape)
    turns, translations = transforms.unfolded(take.rotations, take.translations, scales)
    # Under a scale of zero a take knows nothing of a translation. What folding loses of the file's is put back.
    posed = transforms.posed(shown._replace(scales=scales))
    translations += shown.translations - transforms.unfolded(posed.rotations, posed.translations, scales)[1]
    # Few keys need angles that never wrap round, which the file's own may do.
    near = np.broadcast_to(shown.degrees[:1], shown.degrees.shape) if reduction else shown.degrees
    wanted = FbxChannels(translations, _degrees(turns, transforms, near, keyer.rekey), scales)
    few = {
        (node, name): keys
        for node, pair in (reduced_nodes(reduction, take, transforms, wanted) if reduction else {}).items()
        for name, keys in zip(TRANSFORM, pair, strict=False)
    }
    for name, old, new in zip(TRANSFORM, shown, wanted, strict=True):
        changed = moved_axes(old, new)
        for node, model in enumerate(transforms.models):
            if keyer.rekey and (name == ROTATION or (model.id, name) in keyer.stack.plugs):
                changed[node] = True
            if changed[node].any():
                keyer.key((model.id, name), new[:, node], changed[node].tolist(), few.get((node, name)))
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


def _rate_notes(scene: FbxScene, rekeyed: Sequence[Stack], fps: float) -> Iterator[Note]:
    new = {stack.element.id for stack in rekeyed}
    if any(other.element.id not in new and other.plugs for other in stacks_of(scene).values()):
        message = (
            f"The file's frame rate is now {fps:.5g} fps, as this take's. Its other takes keep their keys and speed."
        )
        yield Note("frame-rate", message, value=fps)


def _retiming_notes(keyer: Keyer) -> Iterator[Note]:
    """On what could not follow a take's new frames."""
    scene, stack = keyer.scene, keyer.stack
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
