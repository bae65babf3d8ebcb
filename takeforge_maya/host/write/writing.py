"""A tool's result, into the scene: on the joints or their controls, on a layer, or on a copy."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np
from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma

from takeforge_maya.errors import OptionError, SceneError
from takeforge_maya.host.clock import scene_fps, time_of
from takeforge_maya.host.controls.attributes import without_in_betweens
from takeforge_maya.host.controls.candidates import has_controls
from takeforge_maya.host.controls.connections import curve_of, has_limits, obstacle, reason_for_layer, reason_to_spare
from takeforge_maya.host.edit import Edit
from takeforge_maya.host.nodes import Node, find_node, is_switch, plug_name, unused_name
from takeforge_maya.host.read.reading import Reading
from takeforge_maya.host.read.sampling import sample, sample_channels, sample_worlds
from takeforge_maya.host.write import few_keys, structure
from takeforge_maya.host.write.channel_values import joint_tracks, keyable_part, require_none
from takeforge_maya.host.write.cycles import closing_rows, cycle_length
from takeforge_maya.host.write.keys import NO_CHANGE, Span, Track, animation_beyond, is_angle, write_tracks
from takeforge_maya.host.write.layers import add_to_layer, create_layer, selected_layer
from takeforge_maya.host.write.rig_keys import RigKeys
from takeforge_maya.maths.arrays import Bools, Floats
from takeforge_maya.maya_data.body import body_of
from takeforge_maya.maya_data.change import SceneChange, find_change
from takeforge_maya.maya_data.drives import AXES_OF_GROUP
from takeforge_maya.maya_data.flags import WritingOptions
from takeforge_maya.maya_data.frames import frames_of, plain_frame
from takeforge_maya.maya_data.key_fit import Allowance, allowances
from takeforge_maya.maya_data.matrices import LEVER_CM, compose, positions_of, rigid, worlds_of
from takeforge_maya.model.character import Character
from takeforge_maya.model.note import Note
from takeforge_maya.model.skeleton import RestSource
from takeforge_maya.model.units import to_file_space
from takeforge_maya.motion.keys import any_motion, reduction_of
from takeforge_maya.motion.result import Result

_KEY_TOLERANCE_CM = 0.1  # on controls and layers, unless the user gives one
_UNCHANGED_CM = 0.01  # a control's channel that would move by less is left alone
_SEAM_CM = 0.2  # a correction that ends this near to how it began can cycle


@dataclass
class Written:
    """What a `Writer` did; after a dry run, what it would do."""

    output: str | None = None
    layer: str | None = None
    copy: str | None = None
    locators: str | None = None
    trails: str | None = None
    keyed: list[str] = field(default_factory=list)
    keys: int = 0


@dataclass(frozen=True)
class Origin:
    """What a result came from."""

    suffix: str  # for the name of its layer or copy
    mark: str = ""  # by which a later run knows its layer
    is_partial: bool = False  # the user confined it to a part of what was read


class Writer:
    """Plans on construction, and edits the scene only in `write`."""

    def __init__(
        self, reading: Reading, result: Result, character: Character | None, options: WritingOptions, origin: Origin
    ) -> None:
        made, self._motion = result.take, result.motion
        self._reading, self._made, self._options, self._origin = reading, made, options, origin
        self._frames = frames_of(made, reading.frames.start, scene_fps())
        self._retimed = not np.array_equal(self._frames, reading.frames)
        self.change = self._find_change()
        self._curves = {label: values for label, values in made.curves.items() if label not in reading.attributes}
        self._nodes = [reading.character.nodes[at] if at >= 0 else None for at in made.skeleton.source_nodes]
        self.notes = self._timing_notes()
        self.written = Written(options.output if options.output in ("joints", "copy") else "layer")
        self.rows = slice(0, len(self._frames))  # in which the scene is to show the result
        self._is_copy, self._has_layer = options.output == "copy", options.output == "selected-layer"
        self._rig: RigKeys | None = None
        if self._has_layer:
            self.written.layer = selected_layer().name
        if not self._is_copy:
            structure.require_room_for_added(made.skeleton, self._nodes)
        self.is_rigged = not self._is_copy and (
            has_controls(self._nodes, self.change.concerned_joints()) or bool(options.controls)
        )
        self.body = body_of(made, character, with_arms=self.is_rigged)
        self.keyed_rows: Bools | None = None  # if keys stay on their old frames: those that have one on every node
        self.slide_allowed_cm_s = 0.0  # for the keys that are left out
        if options.existing_keys and (self._is_copy or self._retimed):
            raise OptionError("A copy, or a result with another timing, has no keys to keep. Turn off -existingKeys.")

    @property
    def tolerance(self) -> float:
        """How far few keys may put a joint from its solved place, in the scene's centimetres. 0 keys every frame."""
        given = self._options.key_tolerance
        is_default = self._options.existing_keys or (
            given is None and (self.is_rigged or self.written.output == "layer")
        )
        return given / self._made.space.cm_per_unit if given else _KEY_TOLERANCE_CM * self.body.scale * is_default

    @property
    def _unchanged_cm(self) -> float:
        return min(self.tolerance, _UNCHANGED_CM * self.body.scale)

    @property
    def posed_joints(self) -> set[int]:
        return self._rig.posed_joints if self._rig else set()

    @property
    def may_not_follow(self) -> bool:
        """Whether only keys can show that the scene takes the result."""
        nodes = (self._nodes[joint] for joint in self.change.changed_joints())
        return self.is_rigged or (not self._is_copy and any(has_limits(node) for node in nodes if node))

    def remedy_for(self, joint: int) -> str:
        return self._rig.remedy_for(joint) if self._rig else ""

    def node(self, joint: int) -> Node:
        node = self._nodes[joint]
        assert node is not None
        return node

    def rehearse(self) -> None:
        """On bare joints, check every channel as `write` would, without an edit."""
        if not self._is_copy:
            tracks = self._joint_tracks()
            self._choose_layer(tracks)
            require_none(
                [f"{plug_name(plug)} {why}" for plug in self._changed_extra_plugs() if (why := obstacle(plug))]
            )
            if self._options.existing_keys:
                few_keys.frames_to_keep(few_keys.by_node(tracks), self._frames)
            self._list_keyed(tracks)

    def write(self, edit: Edit) -> None:
        self._build_nodes(edit)
        if self.is_rigged and self.change.changed_joints():
            nodes = list(map(self.node, range(len(self._nodes))))
            self._rig = RigKeys(self.body, nodes, self.change, self._options.controls, self._rig_attributes())
        tracks = self._rig.tracks(self._unchanged_cm, self._retimed) if self._rig else self._joint_tracks()
        self._choose_layer(tracks)
        span = self._span(tracks)
        self._key(edit, *self._cycled(tracks, span))
        self._key_extra_curves(edit, span)
        if not self._has_layer:
            self.written.layer = None

    def _joint_tracks(self) -> list[Track]:
        sources = self._made.skeleton.source_nodes
        goals = {
            node: (self.change.after[:, joint], groups)
            for joint, node in enumerate(self._nodes)
            if node
            and (groups := list(AXES_OF_GROUP) if self._is_copy or sources[joint] < 0 else self.change.groups(joint))
        }
        now = {} if self._retimed or min(sources) < 0 else dict(self._reading.channels)
        if unread := [node for node in goals if node not in now]:
            now |= zip(unread, sample_channels(unread, self._frames), strict=True)
        return joint_tracks(goals, now, self._unchanged_cm, LEVER_CM * self.body.scale, self._retimed)

    def _find_change(self) -> SceneChange:
        take = self._reading.take
        shown = rigid(sample_worlds(self._reading.character.nodes, self._frames)) if self._retimed else worlds_of(take)
        return find_change(take, self._made, self._frames, shown, retimed=self._retimed)

    def _timing_notes(self) -> list[Note]:
        first, last = plain_frame(self._frames[0]), plain_frame(self._frames[-1])
        notes = []
        if last != self._reading.frames[-1]:
            notes.append(Note("new-range", f"The result runs from frame {first} to {last}.", value=last))
        if np.abs(self._frames - np.round(self._frames)).max() > NO_CHANGE:
            rates = f"{self._made.fps:.5g} fps in a scene of {scene_fps():.5g}"
            notes.append(Note("sub-frames", f"The result has {rates}, so keys lie between frames."))
        return notes

    def _changed_extra_plugs(self) -> list[om.MPlug]:
        """Of the attributes that the character has already."""
        character, old = self._reading.character, self._reading.take.curves
        changed = [label for label, new in self._curves.items() if not np.array_equal(new, old.get(label, ()))]
        names = [structure.attribute_for(character.top, label) for label in changed]
        return [character.holder(name).plug(name) for name in names if character.holder(name).has(name)]

    def _rig_attributes(self) -> list[tuple[om.MPlug, Floats]]:
        """Those that the tool has given new values."""
        found = []
        for label, plug in self._reading.attributes.items():
            old, new = self._reading.take.curves[label], self._made.curves.get(label)
            if new is None or np.array_equal(old, new):
                continue
            if is_switch(plug) and (self.written.output == "layer" or reason_for_layer(plug)):
                self._leave_switch(plug)
            else:
                found.append((plug, without_in_betweens(plug, old, new)))
        return found

    def _leave_switch(self, plug: om.MPlug) -> None:
        message = f"{plug_name(plug)} was left as it is, since a layer cannot add to a switch."
        self.notes.append(Note("not-keyed", message))

    def _choose_layer(self, tracks: list[Track]) -> None:
        """If one channel needs a layer, all go there, so that muting it brings the whole old motion back."""
        if self.written.output == "joints":
            for plug in _plugs(tracks) + self._changed_extra_plugs():
                if reason := reason_for_layer(plug):
                    self.written.output = "layer"
                    self.notes.append(Note("layer", f"{plug_name(plug)} {reason}, so the result is on a new layer."))
                    break
        if self.written.output == "layer" and not self._has_layer:
            self.written.layer = unused_name(self._reading.character.top.bare_name + self._origin.suffix)

    def _build_nodes(self, edit: Edit) -> None:
        skeleton, originals = self._made.skeleton, self._nodes
        rest = compose(*skeleton.world(to_file_space(self._made.pick(slice(1))).skeleton.rest))
        if self._is_copy:
            nodes = structure.copy_skeleton(edit, skeleton, originals, rest, self._origin.suffix)
            self.written.copy = nodes[0].name
        else:
            nodes = structure.insert_added(edit, skeleton, originals)
            if (
                self.change.changed_joints() and skeleton.rest_source is RestSource.CURRENT_POSE
            ):  # which the keys are about to hide
                structure.set_bind_poses(edit, nodes, rest)
        self._nodes = list(nodes)

    def _span(self, tracks: list[Track]) -> Span:
        last = max(float(self._frames[-1]), self._reading.frames[-1])
        goes_on = (True, True) if self.written.layer else animation_beyond(_plugs(tracks), self._frames[0], last)
        return Span(self._frames, last if self._retimed else None, goes_on)

    def _cycled(self, tracks: list[Track], span: Span) -> tuple[list[Track], Span]:
        """Over curves that cycle, a new layer gets one cycle of the correction, and repeats it."""
        frames = cycle_length(_plugs(tracks)) if self.written.layer else None
        if frames is None:
            return tracks, span
        rows = None
        if not (self._has_layer or self._retimed or self._origin.is_partial):
            levers = [LEVER_CM * self.body.scale if is_angle(plug) else 1.0 for plug in _plugs(tracks)]
            corrections = np.hstack([track.after - track.before for track in tracks]) * levers
            rows = closing_rows(corrections, frames, _SEAM_CM * self.body.scale)
        if rows is None:
            message = (
                f"The curves repeat every {frames} frames, but the change does not, so it holds in this range only."
            )
            self.notes.append(Note("not-cycled", message))
            return tracks, span
        self.rows = rows
        return [_closed(track, rows) for track in tracks], Span(span.frames[rows], None, (False, False), cycles=True)

    def _list_keyed(self, tracks: list[Track]) -> None:
        names = (track.node.name for track in tracks)
        self.written.keyed = list(dict.fromkeys([*self.written.keyed, *names]))

    def _key(self, edit: Edit, tracks: list[Track], span: Span, *, layered: bool = True) -> None:
        if self._is_copy:
            still = [track for track in tracks if np.ptp(track.after, axis=0).max() <= NO_CHANGE]
            for track in still:
                edit.set_values(track.plugs, track.after[0].tolist())
            tracks = [track for track in tracks if track not in still]
            span = replace(span, replaces_to=float(span.frames[-1]))
        self._list_keyed(tracks)
        if self.written.layer and layered:
            span = replace(span, replaces_to=None)
        poses = [track for track in tracks if self.tolerance and track.cm_per_value and len(span.frames) > 1]
        tracks = [track for track in tracks if track not in poses]
        if self.written.layer and layered:
            tracks = [self._on_layer(edit, track, span.frames) for track in tracks]
        if poses:
            tracks += self._with_few_keys(edit, few_keys.by_node(poses), span)
        self.written.keys += write_tracks(edit, tracks, span)

    def _with_few_keys(self, edit: Edit, tracks: dict[Node, Track], span: Span) -> list[Track]:
        """What is fitted is the curve itself, which on a layer is the correction."""
        allowed = self._allowances(tracks)
        kept = few_keys.frames_to_keep(tracks, span.frames) if self._options.existing_keys else {}
        if kept:
            self.keyed_rows = np.all([old.keyed for old in kept.values()], axis=0)
        fitted = []
        for node, own in tracks.items():
            track = few_keys.with_reach(own, allowed[node].reach)
            if self.written.layer:
                track = self._on_layer(edit, track, span.frames)
            if kept:
                fitted.append(few_keys.on_old_frames(track, allowed[node], kept[node]))
            else:
                fitted.append(few_keys.reduced(track, allowed[node], span))
        return fitted

    def _allowances(self, nodes: Collection[Node]) -> dict[Node, Allowance]:
        below, made = self._made.skeleton.descendants, self._made
        joints = {node: {joint, *below(joint)} for joint, node in enumerate(self._nodes) if node}
        carried = self._rig.carried() if self._rig else joints
        reduction = reduction_of(self._motion or any_motion(made), self.tolerance * made.space.cm_per_unit)
        bound = reduction.bound(made.fps, made.space.cm_per_unit)
        self.slide_allowed_cm_s = min(bound.planted_distance, bound.slide_per_frame) * made.space.cm_per_unit * made.fps
        found = allowances(
            {node: carried[node] for node in nodes}, positions_of(self.change.after), reduction.probes, bound
        )
        return {node: replace(each, is_planted=each.is_planted[self.rows]) for node, each in found.items()}

    def _on_layer(self, edit: Edit, track: Track, frames: Floats) -> Track:
        """The change is added to whatever the layer holds."""
        assert self.written.layer is not None
        if not self._has_layer:
            self.written.layer, self._has_layer = create_layer(edit, self.written.layer, self._origin.mark), True
        plugs = add_to_layer(edit, self.written.layer, track.plugs)
        held = np.transpose([_layer_values(plug, frames) for plug in plugs])
        weight = find_node(self.written.layer).plug("foregroundWeight").asDouble() or 1.0  # none while another is solo
        return replace(track, plugs=plugs, before=held, after=held + (track.after - track.before) / weight)

    def _key_extra_curves(self, edit: Edit, span: Span) -> None:
        """As attributes of the joint that has them, or else was on top."""
        character = self._reading.character
        for label, values in self._curves.items():
            name = structure.attribute_for(character.top, label)
            holder = self._nodes[self._made.skeleton.source_nodes.index(character.nodes.index(character.holder(name)))]
            assert holder is not None
            is_new = not holder.has(name)
            if is_new:
                structure.add_number(edit, holder, name)
            plug = holder.plug(name)
            track = Track([plug], sample(self._frames, numbers=[plug])[1], values[:, None], NO_CHANGE)
            tracks, refusals = keyable_part(track, self._retimed)
            require_none(refusals)
            if is_new:
                self._key(edit, tracks, Span(span.frames, float(span.frames[-1]), (False, False)), layered=False)
            elif tracks and self.written.layer and is_switch(plug):
                self._leave_switch(plug)
            else:
                self._key(edit, tracks, span)


def _plugs(tracks: list[Track]) -> list[om.MPlug]:
    return [plug for track in tracks for plug in track.plugs]


def _closed(track: Track, rows: slice) -> Track:
    """These rows, with what their change lacks to end as it began spread over them."""
    before, after = track.before[rows], track.after[rows]
    seam = (after - before)[-1] - (after - before)[0]
    return replace(track, before=before, after=after - np.linspace(0, 1, len(after))[:, None] * seam)


def _layer_values(plug: om.MPlug, frames: Floats) -> list[float]:
    curve = curve_of(plug)
    if curve is None:
        return [plug.asDouble()] * len(frames)
    if reason := reason_to_spare(curve):
        raise SceneError(f"{curve.name} on the selected layer {reason}. Use -output layer.")
    return [oma.MFnAnimCurve(curve.handle).evaluate(time_of(frame)) for frame in frames]
