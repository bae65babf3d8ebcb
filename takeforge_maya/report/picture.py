"""A before-and-after picture of a straight walk along +Z, as SVG.

Each planted foot is drawn in every frame of its plant, from the side and from above, so a slide shows as a smear. There
is no background, and the colours are middle tones that read on a light page and on a dark one.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from takeforge_maya.contacts.tracks import ANKLE, LimbTrack
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, Ints
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.character import BALL, HEEL, TOE
from takeforge_maya.model.contact import Phase
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Measures, Motion
from takeforge_maya.motion.result import Result

_WIDTH, _MARGIN = 900, 28
_TITLE_HEIGHT, _PRINTS_HEIGHT = 50, 84
_GREY, _FAR, _NEAR = "#7d8896", "#66758a", "#93a3b8"
_BEFORE, _AFTER = "#e8643c", "#1aa884"
_FLAT_FROM, _POSED_AT = 0.15, 0.65  # shares of a plant
_STROKE_OF_LEG = 0.085  # a bone's thickness, in leg lengths
# A left shoe from above, in the share of its length from heel to toe and of its length across.
_SHOE = (
    "M0 0C0 -.15 .14 -.15 .3 -.13C.5 -.12 .56 -.2 .74 -.19"
    "C1.08 -.17 1.1 .17 .76 .18C.56 .19 .5 .09 .32 .12C.14 .15 0 .15 0 0Z"
)


def before_and_after(take: Take, result: Result) -> str:
    """`take` went into the tool that gave `result`, whose report has measures of both."""
    rows = [
        (title, colour, measures.motion, measures)
        for title, colour, measures in (
            ("Before", _BEFORE, result.report.before),
            ("After Foot Lock", _AFTER, result.report.after),
        )
        if measures
    ]
    posed = np.array([_shown(frames)[-1] for _, frames, _ in _plants(rows[0][2])])
    extent = _ends(take.pick(posed)).reshape(-1, 3)
    scale = (_WIDTH - 4 * _MARGIN) / np.ptp(extent[:, 2])
    floor = _TITLE_HEIGHT + scale * extent[:, 1].max()
    row_height = round(floor + _PRINTS_HEIGHT)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {row_height * len(rows)}" role="img" '
        'font-family="system-ui, Helvetica, Arial, sans-serif" stroke-linecap="round" stroke-linejoin="round">',
        "<title>A walk with sliding feet, and the same walk after Foot Lock</title>",
        f'<defs><path id="shoe" d="{_SHOE}"/></defs>',
    ]
    for index, (title, colour, motion, measures) in enumerate(rows):
        across = f"{scale:.4f} 0 0 {-scale:.4f} {2 * _MARGIN - scale * extent[:, 2].min():.1f}"
        parts += [
            f'<g transform="translate(0 {index * row_height})">',
            *_heading(title, colour, measures),
            f'<path d="M{_MARGIN} {floor + 2:.1f}H{_WIDTH - _MARGIN}" stroke="{_GREY}" opacity=".45"/>',
            f'<g transform="matrix({across} {floor:.1f})" fill="none">',
            *_side_view(motion, colour),
            f'</g><g transform="matrix({across} {floor + _PRINTS_HEIGHT * 0.46:.1f})" fill="{colour}">',
            *_footprints(motion),
            "</g></g>",
        ]
    return "\n".join([*parts, "</svg>", ""])


def _heading(title: str, colour: str, measures: Measures) -> Iterator[str]:
    yield f'<text x="{_MARGIN}" y="30" font-size="21" font-weight="700" fill="{colour}">{title}</text>'
    yield (
        f'<text x="{_WIDTH - _MARGIN}" y="30" font-size="16" text-anchor="end" fill="{_GREY}">planted feet slide '
        f'<tspan font-size="21" font-weight="700" fill="{colour}">{measures.slide_cm_s or 0:.1f} cm/s</tspan></text>'
    )


def _ends(take: Take) -> Floats:
    """(frames, joints, 3): where each joint's last bone ends, which for most is the joint itself."""
    positions, rotations = take.world()
    tips = np.array([take.skeleton.tips.get(joint, np.zeros(3)) for joint in range(len(take.skeleton))])
    return positions + quaternions.rotate(rotations, tips)


def _plants(motion: Motion) -> Iterator[tuple[LimbTrack, Ints, Ints]]:
    """The leg, frames and pivots of each plant that the take holds whole."""
    for track in motion.tracks:
        phases = motion.contacts.phases_by_frame(track.limb.name)
        for start, stop in Runs.of(phases > 0):
            if start > 0 and stop < len(phases):
                yield track, np.arange(start, stop), phases[start:stop]


def _shown(frames: Ints) -> list[int]:
    return frames[round(_FLAT_FROM * len(frames)) : round(_POSED_AT * len(frames)) + 1].tolist()


def _side_view(motion: Motion, colour: str) -> Iterator[str]:
    """The character in each plant, and under it the planted foot in all the frames up to then."""
    for track, frames, _ in _plants(motion):
        shown = _shown(frames)
        yield from _figure(motion, shown[-1])
        yield f'<g fill="{colour}" stroke="{colour}" stroke-width="2">'
        yield from (f'<path d="{_foot(track, frame)}" opacity=".16"/>' for frame in shown)
        yield f'<path d="{_foot(track, shown[-1])}"/></g>'


def _figure(motion: Motion, frame: int) -> Iterator[str]:
    """Seen from its right, so that its left limbs are behind the trunk."""
    take, root = motion.take.pick(slice(frame, frame + 1)), motion.character.root
    skeleton, joints, ends = take.skeleton, take.world()[0][0], _ends(take)[0]
    thickness = _STROKE_OF_LEG * motion.character.size_cm
    head = int(ends[:, 1].argmax())
    trunk = [head, *skeleton.ancestors(head)]
    feet = {joint for leg in motion.character.legs for joint in skeleton.descendants(leg.ankle)}
    limbs = [joint for joint in skeleton.descendants(root) if joint not in trunk and joint not in feet]
    on_left = skeleton.world(motion.character.reference_pose)[0][:, 0] > 0
    for track, colour in zip(motion.tracks, (_FAR, _NEAR), strict=True):
        bones = [joint for joint in limbs if on_left[joint] == (track.limb.side == "left")]
        lines = "".join(_line(joints[skeleton.parents[joint]], joints[joint], ends[joint]) for joint in bones)
        yield f'<path d="{lines}" stroke="{colour}" stroke-width="{thickness:.1f}"/>'
        yield f'<path d="{_foot(track, frame)}" fill="{colour}" stroke="{colour}" stroke-width="2"/>'
        if colour == _FAR:
            (_, y, z), radius = (joints[head] + ends[head]) / 2, 0.58 * np.linalg.norm(ends[head] - joints[head])
            spine = _line(joints[trunk[1]] - 1.4 * thickness * UP, *joints[trunk[2:]])
            yield f'<path d="{spine}" stroke="{_GREY}" stroke-width="{2.3 * thickness:.1f}"/>'
            yield f'<path d="{_line(*joints[trunk[:2]])}" stroke="{_GREY}" stroke-width="{thickness:.1f}"/>'
            yield f'<circle cx="{z:.1f}" cy="{y:.1f}" r="{radius:.1f}" fill="{_GREY}"/>'


def _foot(track: LimbTrack, frame: int) -> str:
    return _line(track.positions[ANKLE, frame], *track.points[[HEEL, BALL, TOE], frame]) + "Z"


def _line(*points: Floats) -> str:
    return "M" + "L".join(f"{z:.1f} {y:.1f}" for _, y, z in points)


def _footprints(motion: Motion) -> Iterator[str]:
    """A shoe in each planted frame, placed by whichever part of it bears the weight."""
    for track, frames, phases in _plants(motion):
        sole = track.limb.sole
        to_ball = float((sole.ball - sole.heel) @ sole.forward)
        size = to_ball + float(np.linalg.norm(sole.toe))
        behind = {Phase.HEEL: (HEEL, 0.0), Phase.TOE: (TOE, size)}
        across = -size if track.limb.side == "left" else size
        for frame, pivot in zip(frames, phases.tolist(), strict=True):
            point, back = behind.get(pivot, (BALL, to_ball))
            x, _, z = track.points[point, frame]
            place = f"{size:.1f} 0 0 {across:.1f} {z - back:.1f} {x:.1f}"
            yield f'<use href="#shoe" transform="matrix({place})" opacity="{min(2.6 / len(frames), 1):.2f}"/>'
