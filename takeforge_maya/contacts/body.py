"""When hands, knees, elbows, seat and back bear weight. Lengths are in leg lengths, speeds in those a second.

On the ground, a part does so when it is low and slow. Stillness alone says little higher up, where a step, a rung or
a chair is not to be seen. There a still part bears weight only if the body would fall without it.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from takeforge_maya.contacts.balance import Balance
from takeforge_maya.contacts.decoding import Decoded, decode_contacts, under_limit
from takeforge_maya.contacts.tracks import ANKLE, HIP, KNEE, BodyTracks, SupportTrack, Tracks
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

_STILL = 0.15
_SWINGING = 1.0
_STILL_SWITCH_S = 0.08
_OFF_BALANCE = 0.12  # from what bears weight already to the point under the body's weight
_NEEDED_SWITCH_S = 0.12
_NEEDED_SHARE = 0.25  # of the time for which a part is still
_HANGING = np.cos(np.radians(50.0))  # a thigh or an arm that is nearer than this to upright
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
    found, least_speeds = {}, {}
    for name, track in body.supports.items():
        speed = np.array([speeds(path) for path in track.points])
        low = under_limit(np.maximum(gaps[name] - sunk, 0.0)[:, 1:], _ON_THE_GROUND)
        found[name] = decode_contacts(np.minimum(low, under_limit(speed, slow)).max(axis=0), legs.fps, _SWITCH_S)
        least_speeds[name] = speed.min(axis=0)
    found |= _with_raised_contacts(legs, body, plants, found, least_speeds)
    listed: list[Contact] = []
    for name, (down, confidence) in found.items():
        listed += given[name] if name in given else contacts_where(name, _on_rows(down), timeline, confidence)
    return Contacts(timeline, tuple(listed))


def _with_raised_contacts(
    legs: Tracks, body: BodyTracks, plants: Contacts, grounded: Mapping[str, Decoded], speeds: Mapping[str, Floats]
) -> dict[str, Decoded]:
    """The contacts on the ground, and with them those on something higher. A pair of parts is tried together."""
    balance, found = Balance(legs, body, plants), {}
    for name, contacts in grounded.items():
        balance.add(body.supports[name].points, _on_rows(contacts.down))
    for kind in _RAISED_IN_TURN:
        tracks = {name: track for name, track in body.supports.items() if track.support.kind is kind}
        off_balance = -under_limit(balance.overhang(), _OFF_BALANCE)
        for name, track in tracks.items():
            need = np.where(_can_help(track, legs, body, balance), off_balance, -1.0)[1:]
            needed = decode_contacts(need, legs.fps, _NEEDED_SWITCH_S)
            # What alone holds the body up is a contact even if it moves, as a hand does on a skeleton that fits badly.
            limit = np.where(needed.down & ~balance.is_borne[1:], _SWINGING, _STILL)
            still = decode_contacts(under_limit(speeds[name], limit), legs.fps, _STILL_SWITCH_S)
            runs, low = Runs.of(still.down), grounded[name]
            raised = runs.spread(runs.sum(needed.down * 1.0) > _NEEDED_SHARE * runs.lengths) & ~low.down
            confidence = np.minimum(still.confidence, runs.spread(runs.max(needed.confidence)))
            found[name] = Decoded(low.down | raised, np.where(raised, confidence, low.confidence))
        for name, track in tracks.items():
            balance.add(track.points, _on_rows(found[name].down))
    return found


def _can_help(track: SupportTrack, legs: Tracks, body: BodyTracks, balance: Balance) -> Bools:
    """(rows,): whether the part is so placed that it could take the weight which nothing else does."""
    support, can_push = track.support, balance.is_borne & balance.is_helped_by(track.points)
    if support.kind is SupportKind.SEAT:
        thighs = [unit(leg.positions[HIP] - leg.positions[KNEE])[:, 1] for leg in legs]
        return can_push & (np.max(thighs, axis=0) < _HANGING)
    limb = next(each for each in (*legs, *body.arms) if each.limb.name == support.limb)
    top, end = limb.positions[HIP], limb.positions[ANKLE]
    if support.kind is SupportKind.KNEE:
        return can_push & (limb.positions[KNEE, :, 1] < end[:, 1])
    # A hand can also pull. With nothing else to bear it, a body that does not fall hangs from its hands or is on them.
    rise = unit(end - top)[:, 1]
    is_inverted = legs.root[:, 1] > top[:, 1] + limb.limb.length_cm / 2
    holds_alone = ((rise > _HANGING) | (is_inverted & (rise < -_HANGING))) & ~balance.is_falling
    return np.where(balance.is_borne, can_push | (rise > -_HANGING), holds_alone)


def _on_rows(steps: Bools) -> Bools:
    return np.append(steps, False) | np.append(False, steps)
