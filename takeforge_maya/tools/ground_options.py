"""The options that give a tool a set to stand on, and telling when that set is in another unit or axis."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from takeforge_maya.errors import OptionError, TakeError, shown
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, cross, length
from takeforge_maya.maths.triangles import TriangleTree
from takeforge_maya.model.contact import Contact, is_at_rest
from takeforge_maya.model.ground import GroundKind
from takeforge_maya.model.mesh import Mesh, MeshLike
from takeforge_maya.model.mesh_ground import MeshGround, at_heights
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Space
from takeforge_maya.model.units import CM_PER_UNIT, axis_vector, parse_unit, turn_upright
from takeforge_maya.motion.motion import Motion
from takeforge_maya.options import option

HIGHEST_STEP_LEGS = 0.6

_LIKELIEST_UNITS = ("m", "cm", "inch", "foot", "mm")
_SAMPLES = 200
_MOSTLY, _WHOLLY = 0.5, 0.95  # shares of the path
_STEEPEST_NORMAL = 0.5  # the upward part of the normal of a face at 60 degrees
_VAST_LEGS = 100.0  # across. Such a set, with faces longer than a leg, may have been read in too large a unit


class SetOptions(Protocol):
    @property
    def ground(self) -> MeshLike | None: ...
    @property
    def ground_unit(self) -> str | None: ...
    @property
    def ground_up(self) -> str | None: ...


def ground_option(help: str, *, required: bool = False) -> Any:
    return option(
        None, f"{help}: an OBJ, FBX or glTF file, or meshes in Maya.", short="gnd", kind="mesh", required=required
    )


def ground_unit_option() -> Any:
    words = "The ground's unit, if it is not the one that its file states or, for an OBJ, the take's."
    return option(None, words, short="gun", kind="text")


def ground_up_option() -> Any:
    return option(None, "The ground's up axis, likewise.", short="gup", choices=("y", "z"))


def require_ground_for_its_options(options: SetOptions) -> None:
    if options.ground is None and (options.ground_unit or options.ground_up):
        raise OptionError("Ground Unit and Ground Up describe a Ground. Give one with --ground, or leave them out.")


def on_given_ground(motion: Motion, options: SetOptions) -> tuple[Motion, list[Note]]:
    """The motion as it stands on the Ground option, if that was given; and a warning if its path leaves that."""
    require_ground_for_its_options(options)
    if options.ground is None:
        return motion, []
    if motion.in_place:
        raise TakeError(
            f"{motion.take.title}: the take is in place, so it goes nowhere on the ground. "
            "Give it travel with 'rootmotion' or 'terrain' first, or give --in-place no."
        )
    ground, notes = given_ground(motion, options)
    if motion.loop:  # no lap is like the last
        motion = replace(motion, timeline=replace(motion.timeline, loop=None), given=_within_take(motion))
    motion = replace(motion, mesh=ground)
    return motion, notes + with_unit_hint(_off_ground(motion, ground), motion, options, ground)


def _within_take(motion: Motion) -> dict[str, list[Contact]]:
    """The given windows, with one that crosses a loop's seam in its two parts."""
    return {
        limb: [
            Contact(limb, *ends, intended_slide=each.intended_slide)
            for each in given
            for ends in motion.timeline.windows(each.start, each.stop)
        ]
        for limb, given in motion.given.items()
    }


def _off_ground(motion: Motion, ground: MeshGround) -> list[Note]:
    lost = []
    for track in motion.tracks:
        beside = np.isnan(ground.tree.under(at_heights(track.points, np.inf))[0]).all(axis=0)
        rows = np.flatnonzero(beside & is_at_rest(motion.contacts.phases(track.limb.name)))
        lost += [(motion.first_frame + int(row), track.limb) for row in rows[:1]]
    if not lost:
        return []
    frame, limb = min(lost, key=lambda each: each[0])
    message = f"At frame {frame} the {limb.label} foot stands beside {ground.origin}. Move the take or the ground."
    return [Note("off-ground", message, limb.name, frame)]


def given_ground(motion: Motion, options: SetOptions) -> tuple[MeshGround, list[Note]]:
    """Refuses a ground that most of the path misses, and says which unit or axis would put it under the path."""
    mesh = options.ground
    if not isinstance(mesh, Mesh):
        raise OptionError(f"Ground must be a mesh, not {shown(mesh)}. Read it with takeforge_maya.load_ground.")
    space = mesh.space or motion.take.space
    cm_per_unit = space.cm_per_unit if options.ground_unit is None else parse_unit(options.ground_unit)
    space = Space(cm_per_unit, options.ground_up or space.up)
    tree, leg_cm = mesh.tree(space), motion.character.size_cm
    heights, normals = tree.under(at_heights(path := motion.tracks.root[motion.timeline.own], np.inf))
    ground = MeshGround(tree, HIGHEST_STEP_LEGS * leg_cm, mesh.origin, kind=GroundKind.TERRAIN)
    is_over = np.isfinite(heights) & (normals[:, 1] > _STEEPEST_NORMAL)
    if is_over.mean() < _MOSTLY and ((remedy := _remedy(tree, space, path, leg_cm)) or not np.isfinite(heights).any()):
        raise TakeError(
            f"{motion.take.title}: at frame {motion.first_frame + int(is_over.argmin())} there is no ground to walk "
            f"on in {mesh.origin}, which is under {is_over.mean():.0%} of the path. "
            f"Move the take or the ground so that they meet. {remedy}".rstrip()
        )
    is_unit_known = options.ground_unit is not None or mesh.space is not None
    return ground, [] if is_unit_known else _doubt_size(ground, space, leg_cm)


def with_unit_hint(notes: list[Note], motion: Motion, options: SetOptions, ground: MeshGround) -> list[Note]:
    """Where the path leaves a ground whose unit nothing states, the warning gains the flag that would mend that."""
    is_unit_assumed = isinstance(options.ground, Mesh) and options.ground.space is None and options.ground_unit is None
    if not is_unit_assumed or all(note.code != "off-ground" for note in notes):
        return notes
    space = Space(motion.take.space.cm_per_unit, options.ground_up or motion.take.space.up)
    path = motion.tracks.root[motion.timeline.own]
    hint = _remedy(ground.tree, space, path, motion.character.size_cm)
    return [
        replace(note, message=f"{note.message} {hint}".rstrip()) if note.code == "off-ground" else note
        for note in notes
    ]


def _remedy(tree: TriangleTree, space: Space, path: Floats, leg_cm: float) -> str:
    """The flags for another reading of the ground, under which it carries the whole path."""
    path = path[:: -(-len(path) // _SAMPLES)]
    across = float(length(np.ptp(tree.bounds, axis=0)))
    a, b, c = _some_triangles(tree)
    faces = quaternions.rotate(quaternions.inverse(turn_upright(space.up)), cross(b - a, c - a))
    for up in sorted({space.up, "y", "z"}, key=lambda axis: -abs(faces @ axis_vector(axis)).sum()):
        units = [None] * (up != space.up) + [
            unit for unit in _LIKELIEST_UNITS if CM_PER_UNIT[unit] != space.cm_per_unit
        ]
        scales = {unit: CM_PER_UNIT[unit] / space.cm_per_unit if unit else 1.0 for unit in units}
        fits = [
            unit
            for unit in units
            if _share_over(tree, space, Space(scales[unit] * space.cm_per_unit, up), path) >= _WHOLLY
        ]
        if fits:
            # A larger unit covers the path too, so one that makes the set vast comes last.
            unit, *others = sorted(
                fits, key=lambda each: each is not None and across * scales[each] > _VAST_LEGS * leg_cm
            )
            flags = [f"--ground-unit {unit}"] * bool(unit) + [f"--ground-up {up}"] * (up != space.up)
            also = f" So would {' or '.join(filter(None, others))}." if unit and others else ""
            return (
                f"As read, the ground is {across / 100:.3g} m across and {space.up.upper()} up. "
                f"If it is in another unit or axis, give {' '.join(flags)}, which puts it under the path.{also}"
            )
    return ""


def _share_over(tree: TriangleTree, space: Space, other: Space, path: Floats) -> float:
    """Of the path, had the ground been read in the other space. The path is moved instead, to spare a new tree."""
    turn = quaternions.multiply(turn_upright(space.up), quaternions.inverse(turn_upright(other.up)))
    spots = quaternions.rotate(turn, path) * (space.cm_per_unit / other.cm_per_unit)
    far = quaternions.rotate(turn, UP).round() * 2 * (abs(tree.bounds).max() + abs(spots).max())
    return float(np.isfinite(tree.cast(spots + far, spots - far)).mean())


def _doubt_size(ground: MeshGround, space: Space, leg_cm: float) -> list[Note]:
    a, b, _ = _some_triangles(ground.tree)
    size = np.ptp(ground.tree.bounds, axis=0)
    smaller = [unit for unit in ("cm", "mm") if CM_PER_UNIT[unit] < space.cm_per_unit]
    if not smaller or size.max() < _VAST_LEGS * leg_cm or min(size[1], np.median(length(b - a))) < leg_cm:
        return []
    message = (
        f"Read in the take's unit, {ground.origin} is {size.max() / 100:,.0f} m across. If it is in a smaller one, "
        f"give --ground-unit {smaller[0]}. If it is that large, --ground-unit {space.cm_per_unit:g} says so."
    )
    return [Note("ground-unit", message, value=float(size.max()))]


def _some_triangles(tree: TriangleTree) -> Floats:
    """(3, triangles, 3): the corners of an even sample."""
    return tree.vertices[tree.triangles[:: -(-len(tree.triangles) // (10 * _SAMPLES))].T]
