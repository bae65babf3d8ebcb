"""Motion that no body makes: spikes, knee pops and impossible speed."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from takeforge_maya.anatomy.names import is_helper
from takeforge_maya.contacts.tracks import ANKLE, HIP, KNEE
from takeforge_maya.maths.arrays import Floats, length
from takeforge_maya.maths.filters import widened
from takeforge_maya.maths.runs import Runs
from takeforge_maya.maths.spikes import find_spikes, longest_spike
from takeforge_maya.model.character import limb_label
from takeforge_maya.model.note import Finding
from takeforge_maya.motion.motion import Motion
from takeforge_maya.motion.teleports import find_teleports

_SEEN_FPS = 30.0  # a faster take is judged at this rate too, so that its verdict is that of its exports
_JOINTS_AT_ONCE = 8
_OVER_MOTION = 2.0  # a pop is this many times the steps on either side of it


def body_joints(motion: Motion) -> list[int]:
    """The root and all below it, but for IK handles and other helpers, which may jump unseen."""
    skeleton, root = motion.take.skeleton, motion.character.root
    return [root, *(joint for joint in skeleton.descendants(root) if not is_helper(skeleton.names[joint]))]


def spikes(motion: Motion, max_spike_cm: float) -> list[Finding]:
    """Joints that jump away and straight back. Those that do so together are one finding, named for the topmost."""
    take, first, joints = motion.take, motion.timeline.first_frame, body_joints(motion)
    amounts = np.zeros((len(joints), take.frames - first)).T
    for column, path in enumerate(_paths(motion, joints)):
        for stride in {1, max(1, round(take.fps / _SEEN_FPS))}:
            for frames in (slice(offset, None, stride) for offset in range(stride)):
                seen = _spike_sizes(path[frames], max_spike_cm, take.fps / stride)
                amounts[frames, column] = np.maximum(amounts[frames, column], seen)
    leg_of_joint = {joint: leg.name for leg in motion.character.legs for joint in leg.joints}
    findings = []
    for start, stop in Runs.of(widened(amounts.max(axis=1) > max_spike_cm, int(take.fps / _SEEN_FPS / 2))):
        row = start + int(amounts[start:stop].max(axis=1).argmax())
        joint, amount = joints[int(np.argmax(amounts[row] > max_spike_cm))], float(amounts[row].max())
        message = f"A spike of {amount:.1f} cm at frame {first + row}, from {take.skeleton.label(joint)} down."
        leg = leg_of_joint.get(joint)
        findings.append(
            Finding("spike", message, leg, first + row, amount, amount / max_spike_cm, "smooth", max_spike_cm, "cm")
        )
    return findings


def _paths(motion: Motion, joints: list[int]) -> Iterator[Floats]:
    """Of each joint in the world. A few are found at a time, as all would take as much memory as the take."""
    for start in range(0, len(joints), _JOINTS_AT_ONCE):
        yield from motion.take.world(joints[start : start + _JOINTS_AT_ONCE])[0][motion.first_frame :].swapaxes(0, 1)


def _spike_sizes(path: Floats, max_spike_cm: float, fps: float) -> Floats:
    """(frames,): how far each frame of a spike is from where it should be."""
    sizes = np.zeros(len(path))
    if len(path) > 2 and length(np.diff(path, 2, axis=0)).max() > max_spike_cm:  # most joints end here
        for start, stop in Runs.of(find_spikes(path, max_spike_cm, fps)):
            bridge = np.linspace(path[start - 1], path[stop], stop - start + 2)[1:-1]
            sizes[start:stop] = length(path[start:stop] - bridge)
    return sizes


def knee_pops(motion: Motion, max_pop_cm: float, known: list[Finding]) -> list[Finding]:
    """Knees that snap towards, away from or around their leg's line in one frame, other than at `known` findings."""
    findings = []
    for track in motion.tracks:
        leg, (hip, knee, ankle) = track.limb.name, track.positions[[HIP, KNEE, ANKLE]]
        pops = _per_frame(motion, _sudden(np.diff(knee - (hip + ankle) / 2, axis=0)), known)
        for frame in np.flatnonzero(pops > max_pop_cm).tolist():
            amount = float(pops[frame])
            message = f"The {limb_label(leg)} knee pops by {amount:.1f} cm at frame {frame}."
            findings.append(
                Finding("knee-pop", message, leg, frame, amount, amount / max_pop_cm, "smooth", max_pop_cm, "cm")
            )
    return findings


def _sudden(steps: Floats) -> Floats:
    """How far each step is from both of its neighbours; 0 where they are large too, as in any fast movement."""
    sudden = np.zeros(len(steps))
    changes, sizes = length(np.diff(steps, axis=0)), length(steps)
    amounts = np.minimum(changes[:-1], changes[1:])
    sudden[1:-1] = amounts * (amounts > _OVER_MOTION * np.maximum(sizes[:-2], sizes[2:]))
    return sudden


def teleports(motion: Motion, max_jump_cm: float, known: list[Finding]) -> list[Finding]:
    """Frames in which the whole body jumps and stays there, other than at `known` findings."""
    sizes = _away_from(known, length(find_teleports(motion, max_jump_cm)), motion.fps)
    findings = []
    for frame in np.flatnonzero(sizes).tolist():
        size = float(sizes[frame])
        message = f"The whole body jumps by {size:.1f} cm at frame {frame}, and carries on from there."
        findings.append(Finding("teleport", message, None, frame, size, size / max_jump_cm, "clean", max_jump_cm, "cm"))
    return findings


def absurd_speed(motion: Motion, max_speed_cm_s: float, known: list[Finding]) -> list[Finding]:
    """The body's top speed, if past the limit other than at `known` findings: a cut, or a wrong unit or rate."""
    speeds = _per_frame(motion, length(np.diff(motion.tracks.root, axis=0) - motion.ground_steps) * motion.fps, known)
    frame = int(speeds.argmax())
    speed = float(speeds[frame])
    if speed <= max_speed_cm_s:
        return []
    message = f"The body moves at {speed / 100:.0f} m/s at frame {frame}."
    if np.median(speeds) > max_speed_cm_s / 2:
        message += (
            " The frame rate, or the scale of its travel, is likely wrong. Strip that travel, or set the true rate."
        )
        fix = "rootmotion --mode in-place"
    else:
        message += " That looks like a cut."
        fix = "smooth"
    return [Finding("speed", message, None, frame, speed, speed / max_speed_cm_s, fix, max_speed_cm_s, "cm/s")]


def _per_frame(motion: Motion, steps: Floats, known: list[Finding]) -> Floats:
    """A value for each step of the timeline, at the take's frame that it arrives in; 0 around `known` findings."""
    return _away_from(known, motion.timeline.gather(np.append(0.0, steps)), motion.fps)


def _away_from(known: list[Finding], by_frame: Floats, fps: float) -> Floats:
    values, reach = by_frame.copy(), longest_spike(fps)
    for frame in (finding.frame for finding in known if finding.frame is not None):
        values[max(frame - reach, 0) : frame + reach + 1] = 0.0
    return values
