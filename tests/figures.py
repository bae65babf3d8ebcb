"""A biped and motions for it whose contacts are known exactly, made with SciPy and none of the product's maths."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from takeforge_maya.model.skeleton import Pose, Skeleton
from takeforge_maya.model.take import Take

THIGH, SHIN, HIP_WIDTH = 43.0, 42.0, 9.0
ANKLE_HEIGHT = 8.0
BALL = np.array([0.0, -8.0, 14.0])  # from the ankle
HEEL = np.array([0.0, -8.0, -4.2])
SIDES = {"Left": 1.0, "Right": -1.0}
# Shares of a plant: rolling down on the heel, lying flat, and then rising on the ball.
HEEL_UNTIL, FLAT_UNTIL = 0.15, 0.7


def biped():
    """A Mixamo-named figure that faces +Z and stands on the floor in a T-pose."""
    joints = [
        ("Hips", None, (0, THIGH + SHIN + ANKLE_HEIGHT + 5, 0)),
        ("Spine", "Hips", (0, 12, 0)),
        ("Spine1", "Spine", (0, 20, 0)),
        ("Neck", "Spine1", (0, 20, 0)),
        ("Head", "Neck", (0, 10, 0)),
    ]
    for side, x in SIDES.items():
        joints += [
            (f"{side}Shoulder", "Spine1", (4 * x, 15, 0)),
            (f"{side}Arm", f"{side}Shoulder", (13 * x, 0, 0)),
            (f"{side}ForeArm", f"{side}Arm", (28 * x, 0, 0)),
            (f"{side}Hand", f"{side}ForeArm", (26 * x, 0, 0)),
        ]
    for side, x in SIDES.items():
        joints += [
            (f"{side}UpLeg", "Hips", (HIP_WIDTH * x, -5, 0)),
            (f"{side}Leg", f"{side}UpLeg", (0, -THIGH, 0)),
            (f"{side}Foot", f"{side}Leg", (0, -SHIN, 0)),
            (f"{side}ToeBase", f"{side}Foot", BALL),
        ]
    names = tuple(name for name, _, _ in joints)
    parents = tuple(names.index(parent) if parent else -1 for _, parent, _ in joints)
    rest = Pose(np.tile([0.0, 0, 0, 1], (len(names), 1)), np.array([offset for *_, offset in joints], dtype=float))
    tips = {names.index(f"{side}ToeBase"): np.array([0.0, 0, 6]) for side in SIDES}
    return Skeleton(names, parents, rest, tips=tips)


def posed(hips, feet, fps=30.0):
    """A take from the hips' (frames, 3) path and, per side, the ankle's path and the foot's world Rotation."""
    skeleton, frames = biped(), len(hips)
    rotations = np.tile(skeleton.rest.rotations, (frames, 1, 1))
    translations = np.tile(skeleton.rest.translations, (frames, 1, 1))
    translations[:, 0] = hips
    for side, (ankle, foot) in feet.items():
        hip = skeleton.index(f"{side}UpLeg")
        reach = ankle - hips - skeleton.rest.translations[hip]
        distance = np.linalg.norm(reach, axis=1)
        assert distance.max() <= THIGH + SHIN + 1e-9, "the test's own pose is out of reach"
        fold = np.arccos(np.clip((distance**2 - THIGH**2 - SHIN**2) / (2 * THIGH * SHIN), -1, 1))
        lean = np.arctan2(SHIN * np.sin(fold), THIGH + SHIN * np.cos(fold))
        swing, splay = np.arcsin(-reach[:, 2] / distance), np.arctan2(reach[:, 0], -reach[:, 1])
        thigh, knee = Rotation.from_euler("xz", np.c_[swing - lean, splay]), pitched(fold)
        for joint, rotation in enumerate((thigh, knee, (thigh * knee).inv() * foot), start=hip):
            rotations[:, joint] = rotation.as_quat()
    return Take(skeleton, fps, rotations, translations, name="figure")


def pitched(radians):
    """Toes down for a positive angle."""
    return Rotation.from_rotvec(np.outer(radians, [1.0, 0, 0]))


def stand(frames=60, fps=30.0, crouch=3.0):
    """Both feet flat and still."""
    hips = np.tile(biped().rest.translations[0] - [0, crouch, 0], (frames, 1))
    flat = Rotation.identity(frames)
    return posed(
        hips, {side: (np.tile([HIP_WIDTH * x, ANKLE_HEIGHT, 0], (frames, 1)), flat) for side, x in SIDES.items()}, fps
    )


def walk(seconds=4.0, fps=30.0, speed=110.0, period=1.0, duty=0.62, rise=0.0, start=0.0):
    """A walk along +Z with no slide at all, climbing `rise` cm a stride; and per side how far each frame is through
    its plant, 0 to 1, or NaN in the swing."""
    time = start + np.arange(round(seconds * fps)) / fps
    hips = np.c_[np.sin(2 * np.pi * time / period), 90 - abs(rise) / 3 + rise * time / period, speed * time]
    hips[:, 1] -= np.cos(4 * np.pi * (time / period - 0.05))
    feet, plants = {}, {}
    for side, lag in (("Left", 0.0), ("Right", 0.5)):
        stride, phase = np.divmod(time / period - lag, 1.0)
        through, swing = np.minimum(phase / duty, 1), np.maximum(phase - duty, 0) / (1 - duty)
        ease = swing * swing * (3 - 2 * swing)
        toes_up = np.maximum(1 - through / HEEL_UNTIL, 0) + ease
        heel_up = np.maximum(through - FLAT_UNTIL, 0) / (1 - FLAT_UNTIL) * (1 - ease)
        pitch = np.radians(35) * heel_up**2 - np.radians(15) * toes_up**2
        foot, pivot = pitched(pitch), np.where(pitch[:, None] < 0, HEEL, BALL)
        along = stride + lag + duty / 2 + (swing + ease) / 2
        lift = (9 + abs(rise) / 2) * np.sin(np.pi * swing)
        flat = np.c_[
            np.full(len(time), HIP_WIDTH * SIDES[side]), ANKLE_HEIGHT + rise * along + lift, speed * period * along - 4
        ]
        feet[side] = (flat + pivot - foot.apply(pivot), foot)
        plants[side.lower()] = np.where(phase <= duty, through, np.nan)
    return posed(hips, feet, fps), plants


def with_root_path(take, change):
    """The take with its top joint's (frames, 3) path passed through a function."""
    translations = take.translations.copy()
    translations[:, 0] = change(translations[:, 0])
    return replace(take, translations=translations)


def sliding_walk(travel=1.15, **options):
    """A walk whose root travels too far for its stride."""
    take, plants = walk(**options)
    return with_root_path(take, lambda path: path * [1, 1, travel]), plants


def world(take):
    """World positions (frames, joints, 3) and a Rotation track per joint, the slow and plain way."""
    positions, rotations = np.empty_like(take.translations), []
    for joint, parent in enumerate(take.skeleton.parents):
        rotation, position = Rotation.from_quat(take.rotations[:, joint].copy()), take.translations[:, joint].copy()
        if parent >= 0:
            rotation, position = rotations[parent] * rotation, positions[:, parent] + rotations[parent].apply(position)
        positions[:, joint] = position
        rotations.append(rotation)
    return positions, rotations


def with_random_axes(take, seed=0):
    """The same motion and rest pose on joints whose own axes point anywhere."""
    skeleton = take.skeleton
    axes = Rotation.random(len(skeleton), random_state=seed)
    undo = [axes[parent].inv() if parent >= 0 else Rotation.identity() for parent in skeleton.parents]

    def convert(rotations, translations):
        turned = [
            (undo[j] * Rotation.from_quat(rotations[..., j, :].copy()) * axes[j]).as_quat() for j in range(len(undo))
        ]
        moved = [undo[j].apply(translations[..., j, :].copy()) for j in range(len(undo))]
        return np.stack(turned, axis=-2), np.stack(moved, axis=-2)

    rest = Pose(*convert(skeleton.rest.rotations, skeleton.rest.translations))
    tips = {joint: axes[joint].inv().apply(tip.copy()) for joint, tip in skeleton.tips.items()}
    rotations, translations = convert(take.rotations, take.translations)
    return replace(
        take, skeleton=replace(skeleton, rest=rest, tips=tips), rotations=rotations, translations=translations
    )
