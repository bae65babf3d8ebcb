"""Fitting each part of a body to its skin, or to a usual build where it has none."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from takeforge_maya.anatomy.shapes.layout import Segment, owners_of, segments_of
from takeforge_maya.anatomy.shapes.worn import WornSkin
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, Ints, length, unit
from takeforge_maya.maths.radial import CAP_ROWS, MERIDIANS, PARALLELS, RadialSurface, radial_coordinates, radial_points
from takeforge_maya.model.character import Character
from takeforge_maya.model.roles import Bones
from takeforge_maya.model.shapes import HEAD, TRUNK, BodyPart, Palm, Shapes, ShapeSource, SkinPoints
from takeforge_maya.model.skin import INFLUENCES

_SAMPLES = 16_000  # over the whole skin: about one to a square centimetre
_DIGITS = 5  # of a centimetre, so that rounding errors do not choose between the twin points of a symmetrical body
_FEWEST_SAMPLES = 24  # a part with fewer has no skin of its own
_SEARCHED = 600  # of a part's points, for its extremes
_POINTS = {TRUNK: 120, HEAD: 90, "hand": 48, "foot": 60}  # directions in which a part's extreme is kept
_LIMB_POINTS = 36
_BETWEEN = {
    "hand": 24,
    "forearm": 20,
    "thigh": 50,
    TRUNK: 80,
    HEAD: 40,
}  # further points, for the parts that are pressed against others
_HIDDEN_LEGS = 0.015  # skin this far under the surface is an inner layer
_FURTHEST_HAND_ARMS = 0.9  # skin that is further from the wrist is a prop's
_FLAT_HAND = np.cos(np.radians(40.0))  # the thinnest way through a hand is its palm's normal, if this near to the guess

# A usual adult, in leg lengths: half the depth and half the width at the start and at the end of each part.
_BUILD = {
    TRUNK: ((0.125, 0.19), (0.12, 0.18)),
    HEAD: ((0.11, 0.09), (0.115, 0.09)),
    "thigh": ((0.095, 0.09), (0.062, 0.06)),
    "shin": ((0.062, 0.06), (0.04, 0.036)),
    "cannon": ((0.04, 0.036), (0.036, 0.036)),
    "foot": ((0.04, 0.04), (0.015, 0.045)),
    "upper arm": ((0.055, 0.055), (0.045, 0.045)),
    "forearm": ((0.045, 0.045), (0.03, 0.024)),
    "hand": ((0.022, 0.042), (0.012, 0.042)),
}
_ENCLOSED = (HEAD, "hand", "foot")  # parts whose segment runs from end to end of them, not from joint to joint


def shapes_of(character: Character, bones: Bones | None = None) -> Shapes:
    """The shapes of a character that has legs. With a humanoid's `bones` they include head, arms and palms.

    They are fitted once for the last few characters.
    """
    skeleton, soles = character.skeleton, tuple(leg.sole for leg in character.legs)
    build = character.reference_pose, skeleton.skin, skeleton.names, character.root, soles
    return _fitted(_Body(character, tuple((bones or {}).items()), build))


@dataclass(frozen=True)
class _Body:
    """Equal for all clips of a character, though each has a `Character` with its own hinges."""

    character: Character = field(compare=False)
    roles: tuple[tuple[str, int], ...]
    build: tuple[object, ...]


@lru_cache(maxsize=4)
def _fitted(body: _Body) -> Shapes:
    character, bones, skeleton = body.character, dict(body.roles), body.character.skeleton
    world = skeleton.world(character.reference_pose)
    segments = segments_of(character, bones, *world)
    skin = WornSkin.of(skeleton, *world)
    skinned = _skinned_parts(skin, character, bones, segments, world) if skin else {}
    parts = {each.name: skinned.get(each.name) or _usual_part(each, character.size_cm, world) for each in segments}
    palms = {each.name.split()[0]: _palm(parts[each.name], world) for each in segments if each.kind == "hand"}
    source = ShapeSource.SKIN if TRUNK in skinned else ShapeSource.PROPORTIONS
    height = max(float(part.points.posed(*world)[:, 1].max()) for part in parts.values())
    return Shapes(parts, palms, source, max(height, character.size_cm))


def _skinned_parts(
    skin: WornSkin, character: Character, bones: Bones, segments: list[Segment], world: tuple[Floats, Floats]
) -> dict[str, BodyPart]:
    owners = owners_of(character, bones, segments, world[0])[skin.bind_joints]
    owners[_props(skin, owners, segments)] = -1
    corners, shares = skin.scattered(_SAMPLES, owners >= 0)
    nearest = corners[np.arange(len(corners)), shares.argmax(axis=1)]
    samples = np.einsum("sk,ski->si", shares, skin.points.take(corners, axis=0))
    vertex_owners = owners.astype(np.int16)[skin.main_binds]
    sample_owners, parts = vertex_owners[nearest], {}
    for row, segment in enumerate(segments):
        own = np.flatnonzero(sample_owners == row)
        if len(own) >= _FEWEST_SAMPLES:
            vertices = np.flatnonzero(vertex_owners == row)
            extremes = vertices[_extremes(skin.points.take(vertices, axis=0), segment)]
            laid = _laid_in(segment, samples[own])
            local = (samples[own] - laid.start) @ laid.axes
            surface, step = RadialSurface.around(local, laid.length_cm), len(own) // _SEARCHED + 1
            rows, columns, radii = radial_coordinates(local[::step], laid.length_cm)
            sunk = surface.at(rows, columns)[0] - radii
            outer = own[::step][sunk <= max(_HIDDEN_LEGS * character.size_cm, np.median(sunk))]
            between = outer[_spread_out(samples[outer], _BETWEEN.get(segment.kind, 0))]
            kept_corners = np.vstack([np.repeat(extremes[:, None], 3, axis=1), corners[between]])
            kept_shares = np.vstack([np.full((len(extremes), 3), 1 / 3), shares[between]])
            points = skin.following(kept_corners, kept_shares, skin.bind_joints >= 0)
            parts[segment.name] = _part(laid, surface, points, world)
    return parts


def _props(skin: WornSkin, owners: Ints, segments: list[Segment]) -> Ints:
    """The binds of a hand that reach too far from the wrist to be the hand's own."""
    lengths, found = {segment.name: segment.length_cm for segment in segments}, [np.empty(0, dtype=int)]
    for row, hand in enumerate(segments):
        if hand.kind == "hand":
            side, own = hand.name.split()[0], np.flatnonzero((owners == row)[skin.main_binds])
            arm_cm = lengths.get(f"{side} upper arm", 0.0) + lengths.get(f"{side} forearm", 0.0)
            found.append(skin.main_binds[own[length(skin.points[own] - hand.start) > _FURTHEST_HAND_ARMS * arm_cm]])
    return np.concatenate(found)


def _extremes(points: Floats, segment: Segment) -> Ints:
    """The rows of the outermost points in evenly spread directions, as if the part were as wide as it is long."""
    count = _POINTS.get(segment.kind, _LIMB_POINTS)
    heights, angles = np.linspace(-1, 1, count), np.arange(count) * np.pi * (3 - np.sqrt(5))
    spiral = np.column_stack([np.sqrt(1 - heights**2) * each(angles) for each in (np.cos, np.sin)] + [heights])
    step = len(points) // _SEARCHED + 1
    local = points[::step] @ segment.axes
    roughly = step * (spiral / np.maximum(local.std(axis=0), 1e-9) @ local.T).round(_DIGITS).argmax(axis=1)
    exactly = (np.vstack([segment.axes.T, UP]) @ points.T).round(_DIGITS)
    return np.unique([*roughly, *exactly.argmin(axis=1), *exactly.argmax(axis=1)])


def _spread_out(points: Floats, count: int) -> Ints:
    """The rows of some points, each as far as can be from those before it."""
    rows, distances = np.zeros(count, dtype=int), np.full(len(points), np.inf)
    for at in range(1, count):
        distances = np.minimum(distances, length(points - points[rows[at - 1]]))
        rows[at] = distances.round(_DIGITS).argmax()
    return rows


def _laid_in(segment: Segment, samples: Floats) -> Segment:
    """With its axis through the middle of the skin, and far enough inside its ends to see them."""
    axes = segment.axes
    local = (samples - segment.start) @ axes
    low, high = np.quantile(local[:: len(local) // _SEARCHED + 1], [0.02, 0.98], axis=0)
    middle, front = (low + high) / 2, segment.front
    ends = np.array([0.0, segment.length_cm])
    if segment.kind in _ENCLOSED:
        size = high - low
        ends = middle[2] + np.array([-0.5, 0.5]) * max(size[2] - size[:2].min(), 0.2 * size[2], 1e-3)
    if not segment.is_front_known:
        thinnest = axes @ np.linalg.eigh(np.cov(local.T))[1][:, 0]
        front = thinnest * np.sign(thinnest @ front) if abs(thinnest @ front) > _FLAT_HAND else front
    start, end = (segment.start + axes @ (*middle[:2], each) for each in ends)
    return replace(segment, start=start, end=end, front=front)


def _usual_part(segment: Segment, size_cm: float, world: tuple[Floats, Floats]) -> BodyPart:
    """A tapering capsule of oval section, with caps as high as it is deep."""
    halves, along = np.array(_BUILD[segment.kind]) * size_cm, segment.axes[:, 2]
    caps = halves[:, 0] * (0.6 if segment.kind == TRUNK else 1.0)
    if segment.kind in _ENCLOSED:  # a head's joint is at the height of its mouth
        inset = np.minimum(caps * (0.5 if segment.kind == HEAD else 1.0, 1.0), 0.45 * segment.length_cm)
        segment = replace(segment, start=segment.start + inset[0] * along, end=segment.end - inset[1] * along)
    rows, columns = np.indices((PARALLELS, MERIDIANS)).reshape(2, -1)
    on_axis = radial_points(rows, columns, np.zeros(len(rows)), segment.length_cm)
    sizes = np.column_stack([np.interp(rows, [CAP_ROWS, 3 * CAP_ROWS], each) for each in (*halves.T, caps)])
    rays = radial_points(rows, columns, np.ones(len(rows)), segment.length_cm) - on_axis
    samples = segment.start + (on_axis + rays / length(rays / sizes)[:, None]) @ segment.axes.T
    kept = samples[[*_extremes(samples, segment), *_spread_out(samples, _BETWEEN["hand"])]]
    carriers, stations = _stations(segment, world[0])
    joints = np.array(carriers)[abs(((kept - segment.start) @ along)[:, None] - stations).argmin(axis=1)]
    joints = np.repeat(joints[:, None], INFLUENCES, axis=1)
    places = quaternions.rotate(quaternions.inverse(world[1][joints]), kept[:, None] - world[0][joints])
    surface = RadialSurface(segment.length_cm, 1 / length(rays / sizes).reshape(PARALLELS, MERIDIANS))
    return _part(segment, surface, SkinPoints(joints, places, np.eye(INFLUENCES)[[0] * len(kept)]), world)


def _stations(segment: Segment, positions: Floats) -> tuple[list[int], Floats]:
    """The carriers that have a stretch of the axis to themselves, and the middle of each stretch."""
    heights = (positions[list(segment.carriers)] - segment.start) @ segment.axes[:, 2]
    heights[0] = min(heights[0], 0.0)
    edges = np.maximum.accumulate(np.append(heights, segment.length_cm))
    rows = np.flatnonzero(np.diff(edges) > 0.02 * segment.length_cm).tolist() or [0]
    return [segment.carriers[row] for row in rows], ((edges[:-1] + edges[1:]) / 2)[rows]


def _part(segment: Segment, surface: RadialSurface, points: SkinPoints, world: tuple[Floats, Floats]) -> BodyPart:
    (carriers, stations), axes = _stations(segment, world[0]), segment.axes
    undo = quaternions.inverse(world[1][carriers])
    return BodyPart(
        segment.name,
        points,
        surface,
        tuple(carriers),
        quaternions.rotate(undo, segment.start - world[0][carriers]),
        quaternions.multiply(undo, quaternions.from_matrix(axes)),
        stations,
    )


def _palm(hand: BodyPart, world: tuple[Floats, Floats]) -> Palm:
    wrist, turn = world[0][hand.joint], world[1][hand.joint]
    points = quaternions.rotate(quaternions.inverse(turn), hand.points.posed(*world) - wrist)
    normal, _, along = unit(quaternions.rotate(hand.axes[0], np.eye(3)))
    reach = float((points @ along).max())
    centre = hand.origins[0] + (0.45 * reach - hand.origins[0] @ along) * along
    return Palm(hand.joint, centre, normal, along, float(((points - centre) @ normal).max()), reach)
