"""Standing figures with two, four and six legs, to generate gaits for."""

import numpy as np

from takeforge_maya.model.skeleton import Pose, Roles, Skeleton
from takeforge_maya.model.take import Take

SIDES = {"left": 1.0, "right": -1.0}


def standing(skeleton, fps=30.0):
    """One frame of the rest pose."""
    return Take(skeleton, fps, skeleton.rest.rotations[None], skeleton.rest.translations[None], name="standing")


def quadruped():
    """A dog-sized figure that faces +Z. Its hind legs have three bones, and its front legs two."""
    trunk = [("pelvis", None, (0, 52, -22)), ("spine", "pelvis", (0, 2, 22)), ("chest", "spine", (0, -1, 22))]
    trunk += [("neck", "chest", (0, 9, 12)), ("head", "neck", (0, 5, 14)), ("tail", "pelvis", (0, 2, -8))]
    trunk += [("tail1", "tail", (0, -6, -12)), ("tail2", "tail1", (0, -8, -12))]
    hind = [(7, -3, 0), (0, -18, 8), (0, -15, -13), (0, -13, 2), (0, -3, 5)]
    front = [(7, -6, 2), (0, -21, -7), (0, -22, 5), (0, -4, 5)]
    return _creature(trunk, {"": ("pelvis", hind, True), "front_": ("chest", front, True)})


def horse():
    """Legs of four bones and a hoof. Its front knees stand straight, so nothing shows which way they fold."""
    trunk = [("pelvis", None, (0, 140, -55)), ("chest", "pelvis", (0, -3, 110))]
    hind = [(18, -10, 0), (0, -38, 18), (0, -38, -28), (0, -38, 0), (0, -10, 6), (0, -6, 5)]
    front = [(16, -25, 10), (0, -25, -16), (0, -42, 0), (0, -29, 0), (0, -10, 6), (0, -6, 5)]
    return _creature(trunk, {"": ("pelvis", hind, True), "front_": ("chest", front, True)})


def ostrich():
    """Two legs, rigged like a person's: its high hock is the ankle, and it stands on the toe joint."""
    leg = [(12, -5, 0), (0, -30, 12), (0, -45, -15), (0, -42, 5)]
    return _creature([("pelvis", None, (0, 122, 0))], {"": ("pelvis", leg, True)})


def hexapod():
    """An insect that faces +Z, with sprawling legs of two bones that end in points on the floor."""
    trunk = [("thorax", None, (0, 22, 0)), ("head", "thorax", (0, 2, 30)), ("abdomen", "thorax", (0, 3, -32))]
    legs = {
        name: ("thorax", [(7, 0, 16 * row), (19, 9, 7 * row), (11, -31, 5 * row)], False)
        for name, row in (("", -1), ("front_", 1), ("middle_", 0))
    }
    return _creature(trunk, legs)


def _creature(trunk, pairs):
    joints, legs, toes = list(trunk), {}, {}
    for pair, (parent, offsets, has_toe) in pairs.items():
        for side, x in SIDES.items():
            names = [f"{pair}{side}_{link}" for link in range(len(offsets))]
            chain = tuple(range(len(joints), len(joints) + len(offsets)))
            joints += zip(names, [parent, *names], np.array(offsets) * [x, 1, 1], strict=False)
            legs[pair + side] = chain[:-1] if has_toe else chain
            toes |= {pair + side: chain[-1]} if has_toe else {}
    names = tuple(name for name, _, _ in joints)
    parents = tuple(names.index(parent) if parent else -1 for _, parent, _ in joints)
    rest = Pose(np.tile([0.0, 0, 0, 1], (len(names), 1)), np.array([offset for *_, offset in joints], dtype=float))
    return standing(Skeleton(names, parents, rest, roles=Roles(legs, toes)))
