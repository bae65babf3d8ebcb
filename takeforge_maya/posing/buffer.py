"""The one editable copy of a take's poses. Takes never change, so each stage on one would copy every finger."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from takeforge_maya.contacts.tracks import Tracks, track_limbs
from takeforge_maya.maths import kinematics, quaternions
from takeforge_maya.maths.arrays import Floats, Ints, copied, floats
from takeforge_maya.maths.core import kernels
from takeforge_maya.model.character import Character, Limb
from takeforge_maya.model.skeleton import Skeleton
from takeforge_maya.model.take import Take
from takeforge_maya.model.timeline import Timeline
from takeforge_maya.motion.motion import Motion
from takeforge_maya.posing.two_bone import LocalTurns

WorldPoses = tuple[Floats, Floats]  # of one joint: positions (frames, 3) and rotations (frames, 4)


class PoseBuffer:
    """Local poses per frame, which its methods change in place. An array is copied when it is first changed.

    Changes that are given per row of the timeline leave a leading T-pose alone.
    """

    def __init__(self, take: Take, character: Character, timeline: Timeline) -> None:
        """`take` gives the skeleton and all else but the poses, which start as its own."""
        self._take, self.character, self._timeline = take, character, timeline
        self._rotations, self._translations = take.rotations, take.translations
        self._tracks: Tracks | None = None

    @classmethod
    def of(cls, motion: Motion) -> PoseBuffer:
        buffer = cls(motion.take, motion.character, motion.timeline)
        buffer._tracks = motion.tracks
        return buffer

    def fill(self, rotations: Floats, translations: Floats) -> None:
        """Take over new poses, one for each frame of the timeline's take. The caller must not use them again."""
        self._rotations, self._translations, self._tracks = rotations, translations, None

    @property
    def skeleton(self) -> Skeleton:
        return self._take.skeleton

    @property
    def timeline(self) -> Timeline:
        return self._timeline

    @timeline.setter
    def timeline(self, timeline: Timeline) -> None:
        self._timeline, self._tracks = timeline, None

    @property
    def rotations(self) -> Floats:
        """(frames, joints, 4), to be changed."""
        if not self._rotations.flags.writeable:
            self._rotations = copied(self._rotations)
        self._tracks = None
        return self._rotations

    @property
    def translations(self) -> Floats:
        """(frames, joints, 3), to be changed."""
        if not self._translations.flags.writeable:
            self._translations = copied(self._translations)
        self._tracks = None
        return self._translations

    @property
    def tracks(self) -> Tracks:
        """The legs as they are now."""
        if self._tracks is None:
            self._tracks = track_limbs(self.character, self._timeline, self._rotations, self._translations)
        return self._tracks

    def tracks_of(self, limbs: Sequence[Limb]) -> Tracks:
        """Any limbs as they are now."""
        return track_limbs(self.character, self._timeline, self._rotations, self._translations, limbs)

    def world(self, joints: Sequence[int]) -> tuple[Floats, Floats]:
        """Positions (frames, n, 3) and rotations (frames, n, 4)."""
        return kinematics.forward(self.skeleton.parents, self._rotations, self._translations, joints)

    def world_at(self, frames: Ints) -> tuple[Floats, Floats]:
        """Like `world`, of all joints in some frames."""
        return kinematics.forward(self.skeleton.parents, self._rotations[frames], self._translations[frames])

    def world_in(self, rows: Ints) -> tuple[Floats, Floats]:
        """Like `world`, of all joints in some rows of the timeline."""
        rotations, translations = self._timeline.lay_out_poses(
            self.skeleton.parents, self._rotations, self._translations
        )
        return kinematics.forward(self.skeleton.parents, rotations[rows], translations[rows])

    def joints_in(self, rows: Ints, joints: Sequence[int]) -> tuple[Floats, Floats]:
        """Like `world_in`, of a few joints. Only they and their ancestors are copied and evaluated."""
        parents = self.skeleton.parents
        needed = kinematics.with_ancestors(parents, joints)
        column = {joint: index for index, joint in enumerate(needed)} | {-1: -1}
        poses = self._timeline.lay_out_poses(parents, self._rotations, self._translations)
        rotations, translations = (each[rows[:, None], needed] for each in poses)
        return kinematics.forward(
            [column[parents[joint]] for joint in needed], rotations, translations, [column[joint] for joint in joints]
        )

    def world_of(self, joint: int) -> WorldPoses:
        positions, rotations = self.world([joint])
        return positions[:, 0], rotations[:, 0]

    def rotate(self, turns: LocalTurns, frames: tuple[int, int] | None = None) -> None:
        """Follow each joint's rotation with a (rows, 4) one in its own frame: in these frames, or in all."""
        self._take.require_editable(turns)
        start, stop = frames or (0, self._timeline.frames)
        start = max(start, self._timeline.first_frame)
        for joint, turn in turns.items():
            changing = self.rotations[start:stop]
            rows = floats(turn[self._timeline.rows_of(start, stop)]).reshape(len(changing), 4)
            kernels.turn_joint(changing, range(len(self.skeleton))[joint], rows)

    def move_root(self, offsets: Floats) -> None:
        """Move the whole body by world offsets: (3,) for all rows, or (rows, 3)."""
        if offsets.any():
            by_frame = self._timeline.gather(np.broadcast_to(offsets, (self._timeline.rows, 3)))
            self.move(self.character.root, by_frame)

    def move(self, joint: int, offsets: Floats) -> None:
        """Move a joint, and all below it, by world offsets: (3,) for all frames, or (frames, 3)."""
        self._take.require_editable([joint])
        if (parent := self.skeleton.parents[joint]) >= 0:
            offsets = quaternions.rotate(quaternions.inverse(self.world_of(parent)[1]), offsets)
        self.translations[:, joint] += offsets

    def place(self, poses: Mapping[int, WorldPoses]) -> None:
        """Put joints at world poses. Whatever else hangs from them goes along."""
        self._take.require_editable(poses)
        parents, frames, known = self.skeleton.parents, len(self._rotations), dict(poses)
        for joint in sorted(poses):
            parent = parents[joint]
            if parent < 0:
                known[parent] = np.zeros((frames, 3)), quaternions.identity(frames)
            elif parent not in known:
                known[parent] = self.world_of(parent)
            above, own = (
                (floats(positions).reshape(frames, 3), floats(rotations).reshape(frames, 4))
                for positions, rotations in (known[parent], poses[joint])
            )
            kernels.place_joint(self.rotations, self.translations, joint, *above, *own)

    def follow(self, leaders: Mapping[int, int], reference: Floats) -> None:
        """Put joints on their leaders, which follow none, rotated against them as these world rotations have it."""
        if not leaders:
            return
        joints = sorted(set(leaders.values()))
        positions, rotations = self.world(joints)
        poses = {}
        for joint, leader in leaders.items():
            offset = quaternions.multiply(quaternions.inverse(reference[leader]), reference[joint])
            column = joints.index(leader)
            poses[joint] = positions[:, column], quaternions.multiply(rotations[:, column], offset)
        self.place(poses)

    def peek(self) -> Take:
        """A take that shares the buffer's arrays, and so holds only until the next change."""
        return replace(self._take, fps=self._timeline.fps, rotations=self._rotations, translations=self._translations)

    def to_take(self) -> Take:
        """The poses so far, at the timeline's rate. A later change makes another copy, and leaves this take alone."""
        if self._rotations is not self._take.rotations or self._translations is not self._take.translations:
            self._take = self.peek()
            self._rotations, self._translations = self._take.rotations, self._take.translations
        return self._take


def move_joint(take: Take, joint: int, offsets: Floats) -> Take:
    """The take with a joint, and all below it, moved by world offsets: one (3,) for all frames, or (frames, 3)."""
    if not offsets.any():
        return take
    if (parent := take.skeleton.parents[joint]) >= 0:
        offsets = quaternions.rotate(quaternions.inverse(take.world([parent])[1][:, 0]), offsets)
    return take.moved(joint, offsets)
