"""When hands, knees, elbows, seat and back bear weight. Lengths are in leg lengths, speeds in those a second.

On the ground, a part does so when it is low and slow. Stillness alone says little higher up, where a step, a rung or
a chair is not to be seen. There a still part bears weight only if the body would fall without it.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from takeforge_maya.contacts.balance import Balance
from takeforge_maya.contacts.decoding import Decoded, decode_contacts, under_limit
from takeforge_maya.contacts.tracks import HIP, KNEE, BodyTracks, SupportTrack, Tracks
from takeforge_maya.maths.arrays import HORIZONTAL, Bools, Floats, length, unit
from takeforge_maya.maths.filters import gaussian, lower_envelope
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.character import SupportKind
from takeforge_maya.model.contact import Contact, Contacts, contacts_where
from takeforge_maya.model.ground import Ground

_BLUR_S = 0.03
_SWITCH_S = 0.02
_ON_THE_GROUND = 0.08  # skeletons say little about how thick a body is
_SLOW = 0.35
_SLOW_SHARE = 0.3  # of the body's speed: as much as a wrong root path makes a support slide
_FLOOR_SLOPE = 0.05

_RAISED_SWITCH_S = 0.08
_STILL = 0.15
_OFF_BALANCE = 0.06  # from what bears weight already to the point under the body's weight
_SITTING = np.cos(np.radians(50.0))  # of a thigh, from hanging
_RAISED_IN_TURN = (SupportKind.SEAT, SupportKind.KNEE, SupportKind.HAND)


def detect_body_contacts(
    legs: Tracks,
    body: BodyTracks,
    plants: Contacts,
    ground: Ground,
    ground_steps: Floats,
    given: Mapping[str, Sequence[Contact]],
) -> Contacts:
    """The contacts of the character's supports. One that is in `given` keeps those windows."""
    timeline, size = legs.timeline, legs.character.size_cm
    if timeline.rows < 2 or not body.supports:
        return Contacts(timeline, tuple(each for name in body.supports for each in given.get(name, ())))

    def speeds(path: Floats) -> Floats:
        return length(gaussian(np.diff(path, axis=0) - ground_steps, _BLUR_S * legs.fps)) * (legs.fps / size)

    gaps = {name: track.gaps(ground) / size for name, track in body.supports.items()}
    # Nothing goes far through the ground, so where the body seems to, the ground is lower than the feet have shown.
    lowest = np.min([each.min(axis=0) for each in gaps.values()], axis=0)
    sunk = lower_envelope(np.minimum(lowest + _ON_THE_GROUND / 2, 0.0), _FLOOR_SLOPE / legs.fps)
    slow = _SLOW + _SLOW_SHARE * speeds(legs.root * HORIZONTAL)
    found, stills = {}, {}
    for name, track in body.supports.items():
        speed = np.array([speeds(path) for path in track.points])
        low = under_limit(np.maximum(gaps[name] - sunk, 0.0)[:, 1:], _ON_THE_GROUND)
        found[name] = decode_contacts(np.minimum(low, under_limit(speed, slow)).max(axis=0), legs.fps, _SWITCH_S)
        if track.support.kind in _RAISED_IN_TURN:
            stills[name] = under_limit(speed.min(axis=0), _STILL)
    found |= _raised_contacts(legs, body, plants, found, stills)
    listed: list[Contact] = []
    for name, (down, confidence) in found.items():
        listed += given[name] if name in given else contacts_where(name, _on_rows(down), timeline, confidence)
    return Contacts(timeline, tuple(listed))


def _raised_contacts(
    legs: Tracks, body: BodyTracks, plants: Contacts, grounded: Mapping[str, Decoded], stills: Mapping[str, Floats]
) -> dict[str, Decoded]:
    """The contacts on the ground, and with them those on something higher. A pair of parts is tried together."""
    balance, found = Balance(legs, body, plants), {}
    for name, contacts in grounded.items():
        balance.add(body.supports[name].points, _on_rows(contacts.down))
    for kind in _RAISED_IN_TURN:
        tracks = {name: track for name, track in body.supports.items() if track.support.kind is kind}
        needed = -under_limit(balance.overhang(), _OFF_BALANCE)
        for name, track in tracks.items():
            low = grounded[name]
            still = decode_contacts(stills[name], legs.fps, _RAISED_SWITCH_S)
            runs = Runs.of(still.down)
            merit = runs.sum(np.where(_can_help(track, legs, body, balance), needed, -1.0)[1:]) / runs.lengths
            raised = runs.spread((merit > 0) & ~runs.max(low.down))
            confidence = np.minimum(still.confidence, runs.spread(0.5 + 0.5 * merit))
            found[name] = Decoded(low.down | raised, np.where(raised, confidence, low.confidence))
        for name, track in tracks.items():
            balance.add(track.points, _on_rows(found[name].down))
    return found


def _can_help(track: SupportTrack, legs: Tracks, body: BodyTracks, balance: Balance) -> Bools:
    """(rows,): whether the part is so placed that it could take the weight which nothing else does."""
    support = track.support
    if support.kind is SupportKind.SEAT:
        thighs = [unit(leg.positions[HIP] - leg.positions[KNEE])[:, 1] for leg in legs]
        return (np.max(thighs, axis=0) < _SITTING) & balance.is_borne & balance.is_helped_by(track.points)
    if support.kind is SupportKind.KNEE:
        leg = next(leg for leg in legs if leg.limb.name == support.limb)
        is_kneeling = leg.positions[KNEE, :, 1] < leg.positions[-1, :, 1]
        return is_kneeling & balance.is_borne & balance.is_helped_by(track.points)
    arm = next(arm for arm in body.arms if arm.limb.name == support.limb)
    # A hand can pull as well as push. With nothing else to stand on, the body hangs from it or stands on it.
    heights = arm.positions[:, :, 1]
    hangs = heights[-1] > heights[0] + arm.limb.length_cm / 2
    return balance.is_borne | hangs | (heights[-1] < np.min([leg.sole_heights for leg in legs], axis=0))


def _on_rows(steps: Bools) -> Bools:
    return np.append(steps, False) | np.append(False, steps)
