"""Standing on the skin. The lock holds a heel, a ball and a tip, but a shoe is wide and rounded, and it bends."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from takeforge_maya.anatomy.shapes.treads import Tread, treads_of
from takeforge_maya.contacts.tracks import ANKLE, LimbTrack, Tracks
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Bools, Floats, length
from takeforge_maya.maths.filters import fit_curve, gaussian, smoothstep
from takeforge_maya.model.contact import Contacts, is_at_rest
from takeforge_maya.model.ground import Floor
from takeforge_maya.planting.lock import plant_feet
from takeforge_maya.planting.pivot_method import reach_targets
from takeforge_maya.planting.settings import FootTarget, LockPlan, LockSettings, LockSolution
from takeforge_maya.posing.buffer import PoseBuffer

_SLACK_LEGS = 1e-3  # a foot whose skin is never further off stays as it is
_NEAR_LEGS = 0.06  # skin that is twice as far from the floor was left there on purpose
_STEEP = np.cos(np.radians(60.0))  # a sole that tilts further is less and less stood on, and at 90 degrees it lies
_FOLLOW_S = 0.012
_LYING_S = 0.1
_FADE_S = 0.06


def stand_on_skin(
    poses: PoseBuffer,
    contacts: Contacts,
    floor: Floor,
    settings: LockSettings,
    start: Tracks | None = None,
    clears: bool = False,
) -> None:
    """After a lock, raise or lower each planted foot until its lowest skin is on the settings' ground.

    The clamp counts from `start`, the legs before that lock. With `clears`, a swinging foot's skin is lifted out of the
    ground too. Nothing changes without a skin or a level ground.
    """
    ground = settings.ground
    if not isinstance(ground, Floor) or not (treads := treads_of(poses.character)):
        return

    def aim(track: LimbTrack, old: LimbTrack, tread: Tread, plan: LockPlan) -> FootTarget:
        heights = poses.timeline.lay_out(tread.lowest(*poses.world(tread.joints))) - ground.height_cm
        phases, size = contacts.phases(track.limb.name), track.limb.length_cm
        touches = is_at_rest(phases) | (clears & (heights < 0))
        wanted = -heights * touches * smoothstep(2 - abs(heights) / (_NEAR_LEGS * size))
        stands = smoothstep(track.sole_ups[:, 1] / _STEEP)
        wanted *= stands
        if clears:  # the lock has put a lying foot's sole on the floor, and so its instep under it
            wanted += gaussian(np.maximum(-heights, 0.0) * (1 - stands) * is_at_rest(phases), _LYING_S * plan.fps)
        lifts = _eased(wanted, touches, plan) * (abs(wanted).max() > _SLACK_LEGS * size)
        room = np.maximum(settings.max_correction_cm - length(track.positions[ANKLE] - old.positions[ANKLE]), 0.0)
        lifts = lifts.clip(-room, room)
        return FootTarget(track, phases, np.outer(lifts, UP), quaternions.identity(len(lifts)))

    def method(tracks: Tracks, plan: LockPlan) -> LockSolution:
        return reach_targets([aim(*leg, plan) for leg in zip(tracks, start or tracks, treads, strict=True)], plan)

    # What cannot be reached now could not be before, and the lock has said so.
    plant_feet(poses, contacts, floor, replace(settings, level_soles=False), method)


def _eased(lifts: Floats, touches: Bools, plan: LockPlan) -> Floats:
    """The lifts, without the kinks where one point of the skin takes over from another, and fading into each swing."""
    weights = (np.where(touches, _FOLLOW_S, _FADE_S) * plan.fps) ** -4
    return fit_curve(lifts, weights, stiffness=1.0) * plan.freedom
