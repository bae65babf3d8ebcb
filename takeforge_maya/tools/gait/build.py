"""What a gait needs to know about a skeleton, all of it read from the reference pose.

The body has its own axes: +X to its left, +Y up and +Z ahead, from the floor under the middle of its hips.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from takeforge_maya.contacts.tracks import ANKLE, HIP, LimbTrack, Tracks
from takeforge_maya.errors import RigError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Floats, cross, length, unit
from takeforge_maya.model.character import Character, Limb, ReferenceSource
from takeforge_maya.model.take import Take
from takeforge_maya.model.timeline import Timeline
from takeforge_maya.motion.motion import Motion
from takeforge_maya.posing.limb_ik import LimbIk
from takeforge_maya.posing.root_bone import find_root_bone
from takeforge_maya.tools.gait.hocks import with_long_legs

LEFT, AHEAD = np.eye(3)[0], np.eye(3)[2]

_SQUARE = math.radians(6.0)  # a character that faces this near to an axis is meant to face along it
_WIDEST_STAND = 0.16  # from a biped's midline to its ankle, in leg lengths
_MOST_TOE_OUT = math.radians(10.0)
_STRIDING_HEIGHT = 0.86  # of the standing hips, at the ends of the longest stroke
_LONGEST_STROKE, _SHORTEST_STROKE = 1.1, 0.3  # in hip heights or leg lengths, whichever is less
_SHARE_OF_SPACING = 0.85  # of the gap to the next foot on its side, where there are more than four


@dataclass(frozen=True, eq=False)
class GaitLeg:
    """A leg in the body's axes. Heel, ball and tip are from the ankle of a flat foot."""

    leg: Limb
    row: int  # its pair, counted from the back
    hip: Floats
    reference: Floats  # the ground under the ankle when it stands
    reach_cm: float
    rotation: Floats  # of the ankle joint, with the foot flat
    toes: Floats  # the way that they point
    toe_hinge: Floats  # in the toe joint's frame; a positive turn bends the toes back
    heel: Floats
    ball: Floats
    tip: Floats

    @property
    def sole_lift_cm(self) -> float:
        """Some rigs stand with the toe joint a little under the floor. They walk with it on the floor."""
        return max(-self.leg.sole.ball_height_cm, 0.0)

    @property
    def ankle_height_cm(self) -> float:
        return self.leg.sole.ankle_height_cm + self.sole_lift_cm

    @cached_property
    def front(self) -> Floats:
        """What the heel rises over: the toe joint, or without one the foot's far end."""
        return self.ball + (self.tip - self.ball) * HORIZONTAL * (self.leg.toe is None)

    @cached_property
    def axis(self) -> Floats:
        """A positive turn about it lifts the heel."""
        return cross(UP, self.toes)


@dataclass(frozen=True, eq=False)
class Build:
    reference: Take  # one frame
    character: Character
    origin: Floats  # of the body's axes, in the world
    heading: float
    root: Floats  # the root joint, in the body's axes
    limbs: tuple[GaitLeg, ...]  # in the rig's order
    root_bone: int | None  # the joint above the root that carries the travel

    @property
    def is_biped(self) -> bool:
        return len(self.limbs) == 2

    @cached_property
    def height_cm(self) -> float:
        """Of the hips: the yardstick of speeds and strides."""
        return max(sum(float(limb.hip[1]) for limb in self.limbs) / len(self.limbs), self.character.size_cm / 3)

    @cached_property
    def longest_stroke_cm(self) -> float:
        """The furthest that the body can travel over a planted foot."""
        size = min(self.height_cm, self.character.size_cm * _LONGEST_STROKE)
        strokes = [_stroke(limb, self.is_biped) for limb in self.limbs]
        if len(self.limbs) > 4:
            for side in ("left", "right"):
                places = np.sort([limb.reference[2] for limb in self.limbs if limb.leg.side == side])
                strokes += (_SHARE_OF_SPACING * np.diff(places)).tolist()
        return float(np.clip(min(strokes), _SHORTEST_STROKE * size, _LONGEST_STROKE * size))

    @cached_property
    def standing(self) -> tuple[Floats, Floats]:
        """Every joint's position and rotation in the reference pose, in the body's axes."""
        positions, rotations = (values[0] for values in self.reference.world())
        to_body = quaternions.about(UP, -self.heading)
        return quaternions.rotate(to_body, positions - self.origin), quaternions.multiply(to_body, rotations)


def build_of(take: Take, character: Character, root_motion: bool) -> Build:
    pose = character.reference_pose
    reference = replace(take, rotations=pose.rotations[None], translations=pose.translations[None], curves={})
    character = with_long_legs(reference, character)
    motion = Motion(reference, character, Timeline(1, take.fps))
    hips = {track.limb.name: track.positions[HIP, 0] for track in motion.tracks}
    if len(hips) % 2 or any(_twin(name) not in hips for name in hips):
        raise RigError(f"{take.title}: a gait needs legs in left and right pairs, not {', '.join(hips)}.")
    origin, heading = np.mean(list(hips.values()), axis=0) * HORIZONTAL, _facing(motion.tracks)
    to_body = quaternions.about(UP, -heading)
    limbs = {track.limb.name: _limb(reference, track, origin, to_body) for track in motion.tracks}
    rows = sorted({float(limb.hip[2] + limbs[_twin(name)].hip[2]) for name, limb in limbs.items()})
    squared = []
    for name, limb in limbs.items():
        twin = limbs[_twin(name)]
        limb = replace(limb, row=rows.index(float(limb.hip[2] + twin.hip[2])))
        squared.append(_under_hip(limb) if len(limbs) == 2 else _level_with(limb, twin))
    root = quaternions.rotate(to_body, motion.tracks.root[0] - origin)
    root_bone = _root_bone(motion) if root_motion else None
    build = Build(reference, character, origin, heading, root, tuple(squared), root_bone)
    return _upright(build) if build.is_biped and character.reference_source is ReferenceSource.MOTION else build


def _root_bone(motion: Motion) -> int | None:
    """If there is one over the root that can be keyed."""
    skeleton = motion.take.skeleton
    free = set(skeleton.ancestors(motion.character.root)) - skeleton.groups - set(skeleton.fixed)
    return root if free and (root := find_root_bone(motion)) in free else None


def _twin(name: str) -> str:
    pair, joiner, side = name.rpartition("_")
    return pair + joiner + ("right" if side == "left" else "left")


def _facing(tracks: Tracks) -> float:
    """Square to the line from the right legs to the left ones: by their hips, or their feet if the hips are one."""
    sides = np.array([[1.0 if track.limb.side == "left" else -1.0] for track in tracks])
    hips, ankles = ((sides * [track.positions[end, 0] for track in tracks]).sum(axis=0) for end in (HIP, ANKLE))
    x, _, z = cross(hips + 1e-3 * ankles, UP)
    heading = math.atan2(x, z)
    axis = round(heading / (math.pi / 2)) * (math.pi / 2)
    return axis if abs(heading - axis) < _SQUARE else heading


def _limb(reference: Take, track: LimbTrack, origin: Floats, to_body: Floats) -> GaitLeg:
    leg = track.limb
    hip, ankle = quaternions.rotate(to_body, track.positions[[HIP, ANKLE], 0] - origin)
    heel, ball, tip = quaternions.rotate(to_body, track.points[:, 0] - origin) - ankle
    rotation, toe_rotation = quaternions.multiply(to_body, reference.world([leg.ankle, leg.joints[-1]])[1][0])
    toes = unit(quaternions.rotate(rotation, leg.sole.forward) * HORIZONTAL)
    return GaitLeg(
        leg=leg,
        row=0,
        hip=hip,
        reference=ankle * HORIZONTAL,
        reach_cm=float(LimbIk(track).reach[0]),
        rotation=rotation,
        toes=toes,
        toe_hinge=quaternions.rotate(quaternions.inverse(toe_rotation), cross(toes, UP)),
        heel=heel,
        ball=ball,
        tip=tip,
    )


def _under_hip(limb: GaitLeg) -> GaitLeg:
    """A biped may stand astride, mid-stride or duck-footed. It walks with its feet under it, toes ahead."""
    side = 1.0 if limb.leg.side == "left" else -1.0
    width = max(min(abs(limb.reference[0]), _WIDEST_STAND * limb.leg.length_cm), abs(limb.hip[0]))
    toe_out = math.atan2(limb.toes[0], limb.toes[2])
    turn = quaternions.about(UP, side * min(max(side * toe_out, 0.0), _MOST_TOE_OUT) - toe_out)
    toes, heel, ball, tip = quaternions.rotate(turn, np.array([limb.toes, limb.heel, limb.ball, limb.tip]))
    rotation = quaternions.multiply(turn, limb.rotation)
    return replace(limb, reference=side * width * LEFT, rotation=rotation, toes=toes, heel=heel, ball=ball, tip=tip)


def _upright(build: Build) -> Build:
    """A reference pose that had to be picked from the motion may have bent knees, which a walk does not keep."""
    rise = min(limb.reach_cm + limb.ankle_height_cm - limb.hip[1] for limb in build.limbs) * UP
    return replace(build, root=build.root + rise, limbs=tuple(replace(one, hip=one.hip + rise) for one in build.limbs))


def _level_with(limb: GaitLeg, twin: GaitLeg) -> GaitLeg:
    """Animals are often modelled with one foot ahead of its twin."""
    return replace(limb, reference=(limb.reference + twin.reference * [-1.0, 1.0, 1.0]) / 2)


def _stroke(limb: GaitLeg, is_biped: bool) -> float:
    """The chord of the leg's reach at striding height. A biped's long foot adds to it as it rolls."""
    aside, down, ahead = limb.reference + limb.ankle_height_cm * UP - limb.hip
    half = math.sqrt(max(limb.reach_cm**2 - (_STRIDING_HEIGHT * min(-down, limb.reach_cm)) ** 2 - aside**2, 0.0))
    if is_biped:
        return 2 * half + float(length(limb.ball * HORIZONTAL))
    return 2 * (half - min(abs(ahead), abs(ahead + limb.ball[2])))
