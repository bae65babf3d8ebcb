"""Humanoids of any build to retarget between, and a performance for them, made with SciPy alone."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from takeforge_maya.model.skeleton import Pose, Skeleton
from takeforge_maya.model.take import Take
from tests import figures

FINGERS = {"Thumb": (2, -1, 3), "Index": (9, 0, 3), "Middle": (9.5, 0, 1), "Ring": (9, 0, -1), "Pinky": (8, 0, -3)}


def character(thigh=43.0, shin=42.0, spine=2, arm=28.0, foot=(8.0, 14.0), fingers=True):
    """One frame of a Mixamo-named figure in a T-pose on the floor, facing +Z. By default it is `figures.biped`.

    `foot` is the ankle's height and the ball's distance ahead.
    """
    back = ["Hips", "Spine", *(f"Spine{index}" for index in range(1, spine))]
    rises = [12.0, *[20 / max(spine - 1, 1)] * (spine - 1)]
    joints = [("Hips", None, (0, thigh + shin + foot[0] + 5, 0))]
    joints += [(name, above, (0, rise, 0)) for name, above, rise in zip(back[1:], back, rises, strict=False)]
    joints += [("Neck", back[-1], (0, 20, 0)), ("Head", "Neck", (0, 10, 0))]
    for side, x in figures.SIDES.items():
        joints += [
            (f"{side}Shoulder", back[-1], (4 * x, 15, 0)),
            (f"{side}Arm", f"{side}Shoulder", (13 * x, 0, 0)),
            (f"{side}ForeArm", f"{side}Arm", (arm * x, 0, 0)),
            (f"{side}Hand", f"{side}ForeArm", (26 * x, 0, 0)),
            (f"{side}UpLeg", "Hips", (9 * x, -5, 0)),
            (f"{side}Leg", f"{side}UpLeg", (0, -thigh, 0)),
            (f"{side}Foot", f"{side}Leg", (0, -shin, 0)),
            (f"{side}ToeBase", f"{side}Foot", (0, -foot[0], foot[1])),
        ]
        for finger, knuckle in FINGERS.items() if fingers else ():
            name, bone = f"{side}Hand{finger}", (3 * x, 0, 2 * (finger == "Thumb"))
            joints += [(f"{name}1", f"{side}Hand", np.multiply(knuckle, (x, 1, 1)))]
            joints += [(f"{name}{link + 1}", f"{name}{link}", bone) for link in (1, 2)]
    return take_of(joints)


def take_of(joints):
    names = tuple(name for name, _, _ in joints)
    parents = tuple(names.index(parent) if parent else -1 for _, parent, _ in joints)
    rest = Pose(np.tile([0.0, 0, 0, 1], (len(names), 1)), np.array([offset for *_, offset in joints], dtype=float))
    tips = {names.index(f"{side}ToeBase"): np.array([0.0, 0, 6]) for side in figures.SIDES if f"{side}ToeBase" in names}
    skeleton = Skeleton(names, parents, rest, "bind pose", tips=tips)
    return Take(skeleton, 24.0, rest.rotations[None], rest.translations[None], name="character")


def _joints_of(take):
    names, offsets = take.skeleton.names, take.skeleton.rest.translations
    return [(names[j], names[p] if p >= 0 else None, offsets[j]) for j, p in enumerate(take.skeleton.parents)]


def with_joints(take, *joints):
    """A character with more joints, each as (name, parent, offset)."""
    return take_of([*_joints_of(take), *joints])


def with_joint_above(take, joint, name, share):
    """A character with a new joint that share of the way from a joint's parent to it."""
    joints, at = _joints_of(take), take.skeleton.index(joint)
    _, parent, offset = joints[at]
    return take_of(
        [*joints[:at], (name, parent, offset * share), (joint, name, offset * (1 - share)), *joints[at + 1 :]]
    )


def with_offsets(take, **offsets):
    """A character with the named joints at other offsets from their parents."""
    return take_of([(name, parent, offsets.get(name, offset)) for name, parent, offset in _joints_of(take)])


def without(take, *parts):
    """A character without the joints that have any of these in their names."""
    return take_of([joint for joint in _joints_of(take) if not any(part in joint[0] for part in parts)])


def rebound(take, **degrees):
    """A character bound in another pose: each named joint is turned by these Euler angles."""
    rotations = take.skeleton.rest.rotations.copy()
    for name, angles in degrees.items():
        rotations[take.skeleton.index(name)] = Rotation.from_euler("xyz", angles, degrees=True).as_quat()
    rest = Pose(rotations, take.skeleton.rest.translations)
    return replace(take, skeleton=replace(take.skeleton, rest=rest), rotations=rotations[None])


def renamed(take, rename):
    return replace(take, skeleton=replace(take.skeleton, names=tuple(map(rename, take.skeleton.names))))


def turning(take, **degrees):
    """A take in which each named joint has these Euler angles: one (3,) for all frames, or (frames, 3)."""
    rotations = take.rotations.copy()
    for name, angles in degrees.items():
        rotations[:, take.skeleton.index(name)] = Rotation.from_euler("xyz", angles, degrees=True).as_quat()
    return replace(take, rotations=rotations)


def performing(figure, legs):
    """A character with the hips and legs of a take from `figures`, and the rest of it at rest."""
    rotations, translations = (np.repeat(pose, legs.frames, axis=0) for pose in (figure.rotations, figure.translations))
    joints = [joint for joint, name in enumerate(legs.skeleton.names) if name in figure.skeleton.names]
    rotations[:, [figure.skeleton.index(legs.skeleton.names[joint]) for joint in joints]] = legs.rotations[:, joints]
    translations[:, figure.skeleton.index("Hips")] = legs.translations[:, 0]
    return replace(figure, fps=legs.fps, rotations=rotations, translations=translations, name="performance")


def performance(figure=None, **walk):
    """A clean walk with swinging arms, a swaying back and curling fingers; and its plants."""
    legs, plants = figures.walk(**{"seconds": 2.6, **walk})
    take = performing(figure or character(), legs)
    wave = np.sin(2 * np.pi * np.arange(take.frames) / take.fps)[:, None]
    angles = {"Spine": wave * [4, 8, 2] + [5, 0, 0], "Spine1": wave * [3, 5, 0] + [6, 0, 0], "Head": wave * [0, 15, 0]}
    for side, x in figures.SIDES.items():
        angles[f"{side}Arm"] = wave * [10, 25, 0] + [0, 0, -70 * x]
        angles[f"{side}ForeArm"] = (wave * 20 + 40) * [0, -x, 0]
        angles[f"{side}Hand"] = wave * [20, 5, 10]
        angles |= {f"{side}Hand{name}{link}": (wave + 1) * [0, 0, -15 * x] for name in FINGERS for link in (1, 2)}
    return turning(take, **{name: each for name, each in angles.items() if name in take.skeleton.names}), plants


def place(take, name):
    """A joint's (frames, 3) path."""
    return figures.world(take)[0][:, take.skeleton.index(name)]


def turn(take, name):
    """A joint's world Rotation away from its rest, in each frame."""
    rest, joint = take.skeleton.rest, take.skeleton.index(name)
    at_rest = Take(take.skeleton, take.fps, rest.rotations[None], rest.translations[None])
    return figures.world(take)[1][joint] * figures.world(at_rest)[1][joint][0].inv()


def degrees_apart(take, other, start, end):
    """The most that the line between two joints differs in direction between two takes."""
    one, two = (place(each, end) - place(each, start) for each in (take, other))
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(one, two), axis=1), (one * two).sum(axis=1))).max()
