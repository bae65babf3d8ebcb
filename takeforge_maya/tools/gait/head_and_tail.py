"""An animal's two ends: a neck that steadies the head and looks into turns, and a tail that trails."""

from __future__ import annotations

import math

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats
from takeforge_maya.maths.filters import gaussian
from takeforge_maya.tools.gait.build import LEFT, Build
from takeforge_maya.tools.gait.carriage import Carriage
from takeforge_maya.tools.gait.travel import Travel

_SHORTEST = 0.15  # of a neck or tail along the body, in hip heights
_WIDEST = 0.5  # from the midline, as a share of that length: more is a wing or a claw
_STEADYING = 0.7  # of the body's rocking that the neck takes out
_LOOK_AHEAD, _TAIL_LAG = 1.0, 0.8  # in settling times
_TAIL_SWING = 2.0  # radians for each hip height that the body bobs or sways
_RUNNING_NECK, _RUNNING_TAIL = math.radians(10.0), math.radians(22.0)  # both stretch out at speed


def head_and_tail_turns(travel: Travel, carriage: Carriage) -> dict[int, Floats]:
    """Each joint's turn against its parent, in the body's axes. A biped's neck is left to its upper body."""
    build, positions = travel.build, travel.build.standing[0]
    turns: dict[int, Floats] = {}
    for line in _branches(build, positions):
        aside, rise, ahead = positions[line[-1]] - positions[line[0]]
        if abs(ahead) > _SHORTEST * build.height_cm and abs(aside) < _WIDEST * abs(ahead):
            if build.is_biped and not _is_tail(positions[line] - positions[line[0]]):
                continue
            bend = _neck if ahead > 0 else _tail
            pitches, yaws = bend(travel, carriage, len(line) - 1, math.atan2(rise, abs(ahead)))
            rotations = quaternions.multiply(quaternions.about(UP, yaws), quaternions.about(LEFT, pitches))
            turns |= dict(zip(line[:-1], rotations, strict=True))
    return turns


def _branches(build: Build, positions: Floats) -> list[list[int]]:
    """What hangs from the trunk besides the legs, each as the line of joints to its furthest point fore or aft."""
    skeleton = build.reference.skeleton
    trunk = {joint for leg in build.character.legs for joint in (leg.hip, *skeleton.ancestors(leg.hip))}
    carriers = trunk - {leg.hip for leg in build.character.legs} - set(skeleton.ancestors(build.character.root))
    lines = []
    for base in sorted({child for joint in carriers for child in skeleton.children[joint]} - trunk):
        below = [base, *skeleton.descendants(base)]
        end = below[int(np.abs(positions[below, 2] - positions[base, 2]).argmax())]
        lines.append([base, *skeleton.line(base, end)])
    return lines


def _is_tail(line: Floats) -> bool:
    """On a biped: more joints than a scabbard has, and going further back than up, as no spine does."""
    return len(line) > 2 and bool(line[:, 1].max() < -line[-1, 2])


def _neck(travel: Travel, carriage: Carriage, joints: int, slant: float) -> tuple[Floats, Floats]:
    """Pitches and yaws, each (joints, frames), shared out evenly."""
    stretch = min(_RUNNING_NECK, max(slant, 0.0)) * travel.running
    pitch = stretch - _STEADYING * _quick_part(travel, carriage.pitch)
    yaw = travel.at(travel.times + _LOOK_AHEAD * travel.settle_s, travel.heading) - travel.heading
    return np.tile(pitch / joints, (joints, 1)), np.tile(yaw / joints, (joints, 1))


def _tail(travel: Travel, carriage: Carriage, joints: int, slant: float) -> tuple[Floats, Floats]:
    """Each bone does what the one before it did a moment ago."""
    swing = _TAIL_SWING / travel.build.height_cm
    pitch = carriage.pitch + swing * _quick_part(travel, carriage.root[:, 1])
    yaw = travel.heading - swing * carriage.sway
    lags = np.linspace(0.0, _TAIL_LAG * travel.settle_s, joints + 1)
    pitches, yaws = (np.diff(travel.at(travel.times - lags[:, None], angle), axis=0) for angle in (pitch, yaw))
    pitches[0] += min(_RUNNING_TAIL, max(-slant, 0.0)) * travel.running
    return pitches, yaws


def _quick_part(travel: Travel, values: Floats) -> Floats:
    """What comes and goes with each stride, without the slope of the ground."""
    return values - gaussian(values, travel.settle_s * travel.fps)
