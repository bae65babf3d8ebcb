"""Reading a take from FBX, evaluated as Maya does."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from takeforge_maya import files
from takeforge_maya.formats.choosing import listed, take_called
from takeforge_maya.formats.encoding import encoding_notes
from takeforge_maya.formats.fbx import timing
from takeforge_maya.formats.fbx.bind_pose import bind_matrices, bound_pose
from takeforge_maya.formats.fbx.extras import extra_plugs
from takeforge_maya.formats.fbx.hierarchy import Hierarchy, find_hierarchy, humanoid_roles
from takeforge_maya.formats.fbx.limits import Limits
from takeforge_maya.formats.fbx.records import naming
from takeforge_maya.formats.fbx.scene import FbxScene
from takeforge_maya.formats.fbx.skin import read_fbx_meshes
from takeforge_maya.formats.fbx.stacks import Stack, active_names, stacks_of
from takeforge_maya.formats.fbx.transforms import FbxChannels, Transforms
from takeforge_maya.maths.arrays import Floats, Ints, floats
from takeforge_maya.model.note import Note
from takeforge_maya.model.skeleton import Pose, RestSource, Roles, Skeleton
from takeforge_maya.model.skin import Skin
from takeforge_maya.model.take import Space, Take

_CONSTRAINED = ("Constrained ", "First Joint")  # how a constraint's links to what it drives begin


@dataclass(frozen=True, eq=False)
class FbxSource:
    """A file as it was read. The writer parses it afresh, so that one source serves any number of results."""

    data: bytes
    take: Take  # as it was read
    ticks: Ints  # of its frames
    encoding: str | None = None  # the code page that the user named

    package = "fbx"

    @property
    def identity(self) -> object:
        return self.data

    def contents(self) -> dict[str, int]:
        scene = FbxScene.parse(self.data, self.encoding)
        kinds = {
            "mesh": ("Model", "Mesh"),
            "skin": ("Deformer", "Skin"),
            "blend shape": ("Deformer", "BlendShapeChannel"),
            "material": ("Material", None),
            "texture": ("Texture", None),
            "camera": ("Model", "Camera"),
            "light": ("Model", "Light"),
            "constraint": ("Constraint", None),
        }
        counts = {name: len(scene.all(*kind)) for name, kind in kinds.items()}
        return counts | {"other take": len(stacks_of(scene).keys() - {self.take.name})}


def fbx_take_names(path: Path, encoding: str | None = None) -> tuple[str, ...]:
    """The takes that move the skeleton; if none does, the name under which its rest pose is read."""
    with naming(path):
        scene = FbxScene.parse(files.read_bytes(path), encoding)
        stacks, hierarchy = stacks_of(scene), find_hierarchy(scene)
        keyed = tuple(name for name, stack in stacks.items() if stack.curves_moving(hierarchy.index))
        return keyed or tuple(stacks)[:1] or (path.stem,)


def read_fbx(path: Path, name: str | None = None, encoding: str | None = None) -> Take:
    """The named take, else the active or first one whose joints move. One without keys is a frame of the rest pose."""
    data = files.read_bytes(path)
    with naming(path):
        scene = FbxScene.parse(data, encoding)
        stacks, hierarchy = stacks_of(scene), find_hierarchy(scene)
        stack = stacks[take_called(name, stacks, path)] if name and stacks else _likeliest(scene, stacks, hierarchy)
        if stack and stack.curves_moving(hierarchy.index):
            take, ticks = _animated(stack, stacks, hierarchy, str(path))
        else:
            take, ticks = _at_rest(scene, hierarchy, str(path))
        space, notes = declared_space(scene)
        notes += _constraint_notes(scene, hierarchy)
        notes += encoding_notes(scene.document.strings.encoding, encoding)
    take = replace(take, name=stack.name if stack else path.stem, space=space, notes=take.notes + notes)
    return replace(take, source=FbxSource(data, take, ticks, encoding))


def _likeliest(scene: FbxScene, stacks: Mapping[str, Stack], hierarchy: Hierarchy) -> Stack | None:
    """Exporters leave takes that are empty, and Blender bakes one of still joints for each action of any object."""
    candidates = {name: stacks[name] for name in active_names(scene) if name in stacks} | dict(stacks)
    keyed = [stack for stack in candidates.values() if stack.curves_moving(hierarchy.index)]
    if len(keyed) > 1:
        joints = {id for id, node in hierarchy.index.items() if node not in hierarchy.groups}
        return next((stack for stack in keyed if any(curve.varies for curve in stack.curves_moving(joints))), keyed[0])
    return next(iter(keyed or stacks.values()), None)


def _animated(stack: Stack, stacks: Mapping[str, Stack], hierarchy: Hierarchy, origin: str) -> tuple[Take, Ints]:
    scene, extras = stack.scene, extra_plugs(stack, hierarchy)
    frames = timing.find_timing(stack, stacks.values(), hierarchy.index, len(hierarchy.models) + len(extras), origin)
    transforms = Transforms.of(hierarchy.models, hierarchy.parents)
    channels, limit_notes = _limited(transforms, transforms.sample(stack, frames.ticks))
    posed = transforms.posed(channels)
    skeleton = _skeleton(scene, hierarchy, transforms, channels.scales[:1], origin)
    take = Take(
        skeleton.with_clip_fixing(posed.fixed(skeleton.names)),
        frames.fps,
        posed.rotations,
        posed.translations,
        start_s=int(frames.ticks[0]) / scene.ticks_per_second,
        curves={name: stack.sample_number(plug, frames.ticks) for name, plug in extras.items()},
        origin=origin,
        notes=frames.notes + limit_notes,
    )
    return take, frames.ticks


def _limited(transforms: Transforms, channels: FbxChannels) -> tuple[FbxChannels, tuple[Note, ...]]:
    limits = Limits.of(transforms.models)
    broken = limits.broken_by(channels)
    if not broken.any():
        return channels, ()
    message = (
        f"Keys go past the limits of {limits.described(broken)}. They were read as Maya shows them, held at the "
        "limits. To use them in full, switch those limits off and export again."
    )
    return limits.clamp(channels), (Note("limited", message),)


def _at_rest(scene: FbxScene, hierarchy: Hierarchy, origin: str) -> tuple[Take, Ints]:
    transforms, frames = Transforms.of(hierarchy.models, hierarchy.parents), timing.still(scene)
    skeleton = _skeleton(scene, hierarchy, transforms, transforms.defaults.scales, origin)
    rest = skeleton.rest
    return Take(skeleton, frames.fps, rest.rotations[None], rest.translations[None], origin=origin), frames.ticks


def _skeleton(scene: FbxScene, hierarchy: Hierarchy, transforms: Transforms, scales: Floats, origin: str) -> Skeleton:
    """The skeleton at the size that one frame of scales gives it."""
    posed = transforms.posed(transforms.defaults._replace(scales=scales))
    names, rest = tuple(model.name for model in hierarchy.models), Pose(posed.rotations[0], posed.translations[0])
    rest_source = RestSource.of_unbound(rest)
    matrices = bind_matrices(scene, hierarchy)
    if matrices.keys() - hierarchy.groups:
        rest, rest_source = (
            bound_pose(hierarchy.parents, rest, np.concatenate(posed.stretches), matrices),
            RestSource.BIND_POSE,
        )
    read_meshes = partial(read_fbx_meshes, scene, hierarchy, posed.stretches, origin)
    return Skeleton(
        names=names,
        parents=tuple(hierarchy.parents),
        rest=rest,
        rest_source=rest_source,
        groups=hierarchy.groups,
        fixed=posed.fixed(names),
        roles=Roles(humanoid=humanoid_roles(scene, hierarchy)),
        skin=Skin.read_by(read_meshes) if scene.all("Geometry") else None,
    )


def _constraint_notes(scene: FbxScene, hierarchy: Hierarchy) -> tuple[Note, ...]:
    names = {
        model.name
        for constraint in scene.all("Constraint")
        for model, link in scene.children(constraint.id, "Model")
        if link.property.startswith(_CONSTRAINED) and model.id in hierarchy.index and constraint.number("Active", 1)
    }
    message = (
        f"Constraints drive {listed(sorted(names))}. Only keys are read, and where the file is imported the "
        "constraints may override new ones. Export it baked, and without constraints."
    )
    return (Note("constraint", message),) if names else ()


def declared_space(scene: FbxScene) -> tuple[Space, tuple[Note, ...]]:
    space, settings = Space(), scene.settings
    cm_per_unit = settings.number("UnitScaleFactor", 0)
    if 1e-6 <= cm_per_unit <= 1e6:
        space = replace(space, cm_per_unit=cm_per_unit, unit_source="declared")
    axes = [
        (settings.number(name, -1), settings.number(name + "Sign", 1)) for name in ("CoordAxis", "UpAxis", "FrontAxis")
    ]
    up, sign = axes[1]
    if up in range(3):
        space = replace(space, up="-" * (sign < 0) + "xyz"[int(up)], up_source="declared")
    if np.linalg.det(floats([(np.arange(3) == axis) * sign for axis, sign in axes])) >= 0:
        return space, ()
    message = "The file's axes are left-handed. It is read as its mirror image, so its left and right are swapped."
    return space, (Note("left-handed", message),)
