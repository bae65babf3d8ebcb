"""A take with all that is known about it. Each part is worked out when it is first asked for, and only once."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from takeforge_maya.anatomy.detect import character_from
from takeforge_maya.anatomy.linkage import linked
from takeforge_maya.anatomy.samples import PoseSamples, sample_poses
from takeforge_maya.anatomy.supports import with_supports
from takeforge_maya.contacts.body import detect_body_contacts
from takeforge_maya.contacts.detect import Detection, detect_contacts
from takeforge_maya.contacts.floor import contact_heights, fit_ground, standing_level
from takeforge_maya.contacts.measures import contact_slide, depicted_travel, slide_velocities, steps_within
from takeforge_maya.contacts.repeated_frames import ground_steps
from takeforge_maya.contacts.tracks import BodyTracks, Tracks, track_body, track_limbs
from takeforge_maya.contacts.treadmill import true_ground_velocity
from takeforge_maya.errors import RigError
from takeforge_maya.maths.arrays import Bools, Floats, read_only
from takeforge_maya.model.character import Character
from takeforge_maya.model.contact import Contact, Contacts, is_down
from takeforge_maya.model.ground import Floor, Ground, GroundKind
from takeforge_maya.model.loop import Loop
from takeforge_maya.model.mesh_ground import MeshGround
from takeforge_maya.model.take import Take
from takeforge_maya.model.timeline import Timeline
from takeforge_maya.motion.carriers import Carriers, find_carriers
from takeforge_maya.motion.heading import headings
from takeforge_maya.motion.loops import find_loop

_LEAST_CLIMB_LEGS = 0.1
_LOCOMOTION_LEGS_PER_S = 0.25


@dataclass(frozen=True, eq=False)
class Motion:
    take: Take
    character: Character  # without limbs, if no legs were found
    timeline: Timeline
    given: Mapping[str, Sequence[Contact]] = field(default_factory=dict)  # by limb: windows in place of detection
    given_in_place: bool | None = None  # in place of the guess
    known: Detection | None = None  # contacts that were planned, or found before an edit, in place of all detection
    given_body: Mapping[str, Sequence[Contact]] = field(default_factory=dict)  # by support: as `given`
    mesh: MeshGround | None = None  # the set that it was said to stand on, against which heights are then measured

    @classmethod
    def of(cls, take: Take, character: Character | None = None, in_place: bool | None = None) -> Motion:
        """Find any leading T-pose and any loop. Raises RigError if it has to find the character, and cannot."""
        return cls.from_samples(sample_poses(take), character, in_place)

    @classmethod
    def from_samples(cls, poses: PoseSamples, character: Character | None, in_place: bool | None) -> Motion:
        """The same, for a caller that has sampled the take already."""
        take, first, character = poses.take, poses.first_frame, character or character_from(poses)
        timeline = Timeline(take.frames, take.fps, first, find_loop(take, character, first))
        return cls(take, character, timeline, given_in_place=in_place)

    def edited(self, take: Take, timeline: Timeline | None = None) -> Motion:
        """The same contacts on the same floor, in a take of the same length that a tool has made of this one."""
        known = self._detection if self.character.legs else None
        return Motion(
            take, self.character, timeline or self.timeline, known=known, given_body=self.given_body, mesh=self.mesh
        )

    def with_body_contacts_kept(self) -> Motion:
        """The same motion, whose edits keep its `body_contacts` too. Otherwise each edit finds its own."""
        kept = {name: self.body_contacts.of_limb(name) for name in self.body_tracks.supports}
        return replace(self.edited(self.take), given_body=kept)

    def with_detection(self, known: Detection) -> Motion:
        """The same poses with other contacts. The two share their tracks, which are half as large as the take."""
        other = replace(self, known=known)
        vars(other)["tracks"] = self.tracks
        return other

    def afresh(self, take: Take) -> Motion:
        """Another take of the same character on the same kind of floor, whose loop and contacts are found anew."""
        return Motion.of(take, self.character, self.in_place)

    @property
    def fps(self) -> float:
        return self.take.fps

    @property
    def first_frame(self) -> int:
        """Those before it are a leading T-pose, not motion."""
        return self.timeline.first_frame

    @property
    def loop(self) -> Loop | None:
        return self.timeline.loop

    @cached_property
    def tracks(self) -> Tracks:
        return track_limbs(self.character, self.timeline, self.take.rotations, self.take.translations)

    @property
    def contacts(self) -> Contacts:
        return self._detection.contacts

    @property
    def floor(self) -> Floor:
        """The world's floor, at a height of 0. Under an in-place take it is a treadmill."""
        return self._detection.floor

    @property
    def in_place(self) -> bool:
        return self.floor.velocity is not None

    @cached_property
    def ground(self) -> Ground:
        """What the plants really stand on. Its `kind` is the one verdict: level, drifting or terrain."""
        return self.mesh or fit_ground(self.tracks, self.contacts, self.floor)

    def is_climb(self, rise_cm: float) -> bool:
        """Whether a cycle is meant to end this much higher, as on stairs or a ramp, or else has a gap in height."""
        on_a_slope = self.loop is not None and self.ground.kind is GroundKind.TERRAIN
        return on_a_slope or abs(rise_cm) > _LEAST_CLIMB_LEGS * self.character.size_cm

    @cached_property
    def ground_steps(self) -> Floats:
        """(rows - 1, 3): how far the floor moves from each row to the next."""
        return read_only(ground_steps(self.tracks, self.floor))

    @cached_property
    def ground_velocity(self) -> Floats:
        """(rows, 3) in cm/s: the speed that a treadmill is to be said to have. Zero for a take that travels."""
        return read_only(true_ground_velocity(self.tracks, self.contacts, self.floor))

    @cached_property
    def down(self) -> Bools:
        """(legs, frames): whether each is in contact."""
        phases = [self.contacts.phases_by_frame(leg.name) for leg in self.character.legs]
        return read_only(is_down(np.reshape(phases, (-1, self.take.frames))), np.bool_)

    @cached_property
    def heights_cm(self) -> Floats:
        """Of each contact, over the floor or the mesh."""
        return read_only(contact_heights(self.tracks, self.contacts, self.mesh))

    @cached_property
    def level_cm(self) -> float:
        """The typical one of the `heights_cm`, of which there must be some."""
        return standing_level(self.tracks, self.contacts, self.heights_cm)

    @cached_property
    def slide_velocities(self) -> Mapping[str, Floats]:
        """By limb: (rows - 1, 3) in cm/s, of its stillest point over the ground."""
        return {track.limb.name: slide_velocities(track, self.ground_steps, self.fps) for track in self.tracks}

    @cached_property
    def slides_cm_s(self) -> tuple[float, ...]:
        """Of each contact."""
        velocities = self.slide_velocities
        return tuple(contact_slide(velocities[each.limb][steps_within(each, self.timeline)]) for each in self.contacts)

    @cached_property
    def whole_character(self) -> Character:
        """The character with its arms and its supports, which work on the feet alone never asks for."""
        return with_supports(self.character, sample_poses(self.take))

    @cached_property
    def body_tracks(self) -> BodyTracks:
        return track_body(self.whole_character, self.timeline, self.take.rotations, self.take.translations)

    @cached_property
    def body_contacts(self) -> Contacts:
        """Those of hands, knees, elbows, seat and back. `contacts` has only the feet's."""
        if not self.whole_character.supports:
            return Contacts(self.timeline)
        return detect_body_contacts(
            self.tracks, self.body_tracks, self.contacts, self.ground, self.ground_steps, self.given_body
        )

    @cached_property
    def body_slides_cm_s(self) -> tuple[float, ...]:
        """Of each of the `body_contacts`."""
        names = {contact.limb for contact in self.body_contacts}
        moves = {name: slide_velocities(self.body_tracks.supports[name], self.ground_steps, self.fps) for name in names}
        return tuple(contact_slide(moves[each.limb][steps_within(each, self.timeline)]) for each in self.body_contacts)

    @cached_property
    def body_heights_cm(self) -> tuple[float, ...]:
        """Of each of the `body_contacts`: its skin's, over the floor or the mesh."""
        heights = {
            name: track.gaps(self.mesh or self.floor).min(axis=0) for name, track in self.body_tracks.supports.items()
        }
        rows_of = self.timeline.rows_of
        return tuple(
            float(np.median(heights[each.limb][rows_of(each.start, each.stop)])) for each in self.body_contacts
        )

    @cached_property
    def travel(self) -> tuple[float, float | None]:
        """The body's speed over the ground in cm/s, and its overall heading in degrees."""
        return depicted_travel(self.tracks, self.ground_velocity)

    @property
    def goes_along(self) -> bool:
        """Whether it walks or runs, even in place."""
        return bool(self.character.legs) and self.travel[0] > _LOCOMOTION_LEGS_PER_S * self.character.size_cm

    @cached_property
    def hips_world(self) -> tuple[Floats, Floats]:
        """Positions (frames, 3) and rotations (frames, 4)."""
        positions, rotations = self.take.world([self.character.pelvis])
        return positions[:, 0], rotations[:, 0]

    @cached_property
    def headings(self) -> Floats:
        """The hips' yaw in each frame from the first of motion on."""
        return headings(self.take, self.character.pelvis, self.first_frame)

    @cached_property
    def carriers(self) -> Carriers:
        return find_carriers(self.take, self.character)

    @property
    def measures(self) -> Measures | None:
        """None without legs."""
        return Measures(self) if self.character.legs else None

    @cached_property
    def _detection(self) -> Detection:
        if self.known is not None:
            return self.known
        if not self.character.legs:
            return Detection(Contacts(self.timeline), Floor())
        return detect_contacts(self.tracks, self.given, self.given_in_place)


@dataclass(frozen=True, eq=False, repr=False)
class Measures:
    """A motion's feet in figures. Those that need a contact are None without one."""

    motion: Motion
    afresh: bool = False  # for what a tool has made: by the contacts that it shows, and not by those that were used

    @cached_property
    def seen(self) -> Motion:
        """The motion that is measured. Afresh, it keeps any contact that is meant to slide, or is no longer found."""
        motion = self.motion
        if not self.afresh or (motion.known is None and not motion.given):
            return motion
        found, floor = detect_contacts(motion.tracks, {}, motion.in_place)
        meant = Contacts(motion.timeline, tuple(each for each in motion.contacts if each.intended_slide))
        found = Contacts(motion.timeline, tuple(each for each in found if not meant.overlaps(each)))
        both = (*found, *(each for each in motion.contacts if each.intended_slide or not found.overlaps(each)))
        order = [leg.name for leg in motion.character.legs]
        listed = tuple(sorted(both, key=lambda each: (order.index(each.limb), each.start)))
        return motion.with_detection(Detection(Contacts(motion.timeline, listed), floor))

    @property
    def contact_slides_cm_s(self) -> tuple[float, ...]:
        return self.motion.slides_cm_s

    @property
    def slide_cm_s(self) -> float | None:
        """The mean over the contacts that are meant to hold, each counting for as long as it lasts."""
        steps = [(each.stop - each.start - 1) * (not each.intended_slide) for each in self.seen.contacts]
        return float(np.average(self.seen.slides_cm_s, weights=steps)) if any(steps) else None

    @property
    def ground_offset_cm(self) -> float | None:
        """The median plant's height over the floor."""
        return self.seen.level_cm if self.seen.contacts else None

    @property
    def ground_spread_cm(self) -> float | None:
        """From the lowest plant to the highest."""
        return float(np.ptp(self.seen.heights_cm)) if self.seen.contacts else None

    @property
    def depicted_speed_cm_s(self) -> float:
        """The body's speed over the ground, whether that moves or not."""
        return self.motion.travel[0]

    @property
    def heading_degrees(self) -> float | None:
        """Of that travel, from +Z towards +X."""
        return self.motion.travel[1]

    def __repr__(self) -> str:
        names = ("slide_cm_s", "ground_offset_cm", "ground_spread_cm", "depicted_speed_cm_s", "heading_degrees")
        return f"Measures({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"


def measure_take(take: Take) -> Measures | None:
    """None for a take without legs."""
    try:
        return Motion.of(linked(take)).measures
    except RigError:
        return None


def lowest_floor(motion: Motion, floor_cm: float = 0.0) -> Floor:
    """What no foot should go under: the floor, or the plants' own level if they stand lower."""
    heights = motion.heights_cm
    is_level = motion.ground.kind is GroundKind.LEVEL
    return Floor(min(floor_cm, motion.level_cm if is_level else float(heights.min())) if len(heights) else floor_cm)
