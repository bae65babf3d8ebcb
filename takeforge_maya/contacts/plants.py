"""When a foot is at rest on the ground: decoded once to learn where the ground is, and again over that ground."""

from __future__ import annotations

import numpy as np

from takeforge_maya.contacts.decoding import Decoded, decode_contacts
from takeforge_maya.contacts.features import FootMotion
from takeforge_maya.contacts.parameters import ContactModel
from takeforge_maya.contacts.stillness import Stillness
from takeforge_maya.contacts.support import bearing_weight
from takeforge_maya.contacts.tracks import Tracks
from takeforge_maya.maths.arrays import Bools, Floats, length
from takeforge_maya.maths.filters import lower_envelope, widened
from takeforge_maya.maths.runs import Runs

_PLANT_SLOPE = 0.05  # leg lengths a second: how fast the ground under one plant may seem to rise or fall
_NEAR_S = 0.05  # how far past a plant its ground reaches
_FAR = 1e6  # a height that stands for no ground at all


def find_plants(
    tracks: Tracks, feet: FootMotion, leg: int, foot: Stillness, limits: tuple[Floats, Floats], model: ContactModel
) -> Decoded:
    """`limits` are those of speed in a clean take, and in this one."""
    clean, limit = limits
    slip = np.minimum(foot.slips(limit, model).min(axis=0), foot.net_speed / (limit * model.end_share)) ** 2

    pace = np.maximum(foot.body_speed / model.sprint, 1.0)  # the faster a sprint, the briefer its plants
    # Noise makes a planted foot look fast, but never a swinging one still. So a fast step on the floor says less,
    # while the body stands and gives no reason for one.
    stands = (foot.sole < feet.floor + model.roll) & (length(feet.root_velocity) < clean)
    doubt = np.where(stands, clean / limit, 1.0)

    def cost_over(ground: Floats) -> Floats:
        return slip + (np.maximum(foot.sole - ground, 0.0) / model.height) ** 2

    def decoded(cost: Floats) -> Decoded:
        evidence = 2 / (1 + cost) - 1
        return decode_contacts(np.maximum(evidence, evidence * doubt), foot.fps, model.switch_s, pace)

    # A foot that is very still may be on a stair, which is then its ground.
    raised = slip * (limit / (clean * model.raised_share)) ** 2
    still = decoded(np.minimum(cost_over(feet.floor), raised)).down
    found = decoded(cost_over(_ground_under(foot, still, feet.floor, model)))
    plants = Runs.of(found.down)
    return Decoded(plants.spread(bearing_weight(tracks, feet, leg, plants)), found.confidence)


def _ground_under(foot: Stillness, still: Bools, floor: Floats, model: ContactModel) -> Floats:
    """(steps,). A foot that is lifted slowly stays still all the way up, so its ground is where it was lowest."""
    near = widened(still, round(_NEAR_S * foot.fps))
    lowest = lower_envelope(np.where(still, foot.sole, _FAR), np.where(near, _PLANT_SLOPE / foot.fps, _FAR))
    return np.where(near, np.maximum(lowest + model.roll, floor), floor)
