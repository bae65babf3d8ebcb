"""A tool's result, into the scene: on the joints or their controls, on a layer, or on a copy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from maya.api import OpenMaya as om

from takeforge_maya.documents.controls import read_controls
from takeforge_maya.host.clock import scene_fps
from takeforge_maya.host.controls.connections import obstacle, reason_for_layer
from takeforge_maya.host.controls.key_targets import KeyTarget, find_drives, own_drives
from takeforge_maya.host.edit import Edit
from takeforge_maya.host.nodes import Node, plug_name, unused_name
from takeforge_maya.host.read.reading import Reading
from takeforge_maya.host.read.sampling import sample, sample_channels, sample_worlds
from takeforge_maya.host.write import structure
from takeforge_maya.host.write.channel_values import (
    aims_well_enough,
    keyable_part,
    require_none,
    stage_tracks,
    wanted_world,
)
from takeforge_maya.host.write.keys import NO_CHANGE, Span, Track, animation_beyond, write_tracks
from takeforge_maya.host.write.layers import add_to_layer, can_be_added_to, create_layer
from takeforge_maya.maya_data.change import SceneChange, find_change
from takeforge_maya.maya_data.flags import WritingOptions
from takeforge_maya.maya_data.frames import frames_of, plain_frame
from takeforge_maya.maya_data.matrices import compose, rigid, worlds_of
from takeforge_maya.model.character import Character
from takeforge_maya.model.note import Note
from takeforge_maya.model.skeleton import RestSource
from takeforge_maya.model.take import Take
from takeforge_maya.model.units import to_file_space


@dataclass
class Written:
    """What a `Writer` did; after a dry run, what it would do."""

    output: str | None = None
    layer: str | None = None
    copy: str | None = None
    locators: str | None = None
    keyed: list[str] = field(default_factory=list)
    keys: int = 0


class Writer:
    """Plans on construction, and touches the scene only in `write`."""

    def __init__(
        self, reading: Reading, made: Take, rig: Character | None, options: WritingOptions, suffix: str
    ) -> None:
        self._reading, self._made, self._options, self._suffix = reading, made, options, suffix
        self._frames = frames_of(made, reading.frames.start, scene_fps())
        self._retimed = not np.array_equal(self._frames, reading.frames)
        self.change = self._find_change()
        self.nodes = [reading.character.nodes[at] if at >= 0 else None for at in made.skeleton.source_nodes]
        self.notes = self._timing_notes()
        self.written = Written(options.output)
        self._fresh: set[Node] = set()  # nodes of our own making, which have no animation to preserve
        self._has_layer = False
        if options.output == "copy":
            self.drives = own_drives(range(len(self.nodes)))
            return
        structure.require_room_for_added(made.skeleton, self.nodes)
        named = read_controls(options.controls, [leg.name for leg in rig.legs] if rig else [])
        self.drives, notes = find_drives(self.change, self.nodes, rig, named)
        self.notes += notes
        self._choose_layer()

    def rehearse(self) -> None:
        """Check every channel as `write` would, as far as that is possible without an edit."""
        drives = {} if self.written.output == "copy" else self._by_node(self.drives)
        now = dict(zip(drives, sample_channels(list(drives), self._frames), strict=True))
        wanted = {node: wanted_world(drive, self.change, now[node].world) for node, drive in drives.items()}
        first = {node: drive for node, drive in drives.items() if drive.stage == 0}
        stage_tracks(first, now, wanted, self._options.key_tolerance, self._retimed)
        extras = [] if self.written.output == "copy" else self._changed_extra_plugs()
        require_none([f"{plug_name(plug)} {reason}" for plug in extras if (reason := obstacle(plug))])
        self.written.keyed = [node.name for node, drive in drives.items() if drive.pole_of is None]

    def needs_trial(self) -> bool:
        """Whether a node has an axis that cannot be keyed, and that only earlier keys can show to be needed."""
        later = self._by_node([drive for drive in self.drives if drive.stage])
        return any(
            obstacle(plug) for node, drive in later.items() for group in drive.channels for plug in node.axes(group)
        )

    def write(self, edit: Edit) -> None:
        self._build_nodes(edit)
        span = self._span()
        stages = [
            self._by_node([drive for drive in self.drives if drive.stage == stage])
            for stage in sorted({drive.stage for drive in self.drives})
        ]
        nodes = [node for stage in stages for node in stage]
        now = dict(zip(nodes, sample_channels(nodes, self._frames), strict=True))
        wanted = {
            node: wanted_world(drive, self.change, now[node].world) for stage in stages for node, drive in stage.items()
        }
        for index, stage in enumerate(stages):
            if index:
                now = dict(zip(stage, sample_channels(list(stage), self._frames), strict=True))
            needed = {
                node: drive
                for node, drive in stage.items()
                if not aims_well_enough(drive, self.change, now[node].world, wanted[node])
            }
            self._key(edit, stage_tracks(needed, now, wanted, self._options.key_tolerance, self._retimed), span)
        self._key_extra_curves(edit, span)
        if not self._has_layer:
            self.written.layer = None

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

    def _by_node(self, drives: Sequence[KeyTarget]) -> dict[Node, KeyTarget]:
        return {node: drive for drive in drives if (node := drive.node or self.nodes[drive.joint])}

    def _plugs(self) -> list[om.MPlug]:
        by_node = self._by_node(self.drives).items()
        plugs = [plug for node, drive in by_node for group in sorted(drive.channels) for plug in node.axes(group)]
        return [plug for plug in plugs if not obstacle(plug)]

    def _changed_extra_plugs(self) -> list[om.MPlug]:
        """Of the attributes that the character has already."""
        character, old = self._reading.character, self._reading.take.curves
        changed = [label for label, new in self._made.curves.items() if not np.array_equal(new, old.get(label, ()))]
        names = [structure.attribute_for(character.top, label) for label in changed]
        return [character.holder(name).plug(name) for name in names if character.holder(name).has(name)]

    def _choose_layer(self) -> None:
        """If one channel needs a layer, all go there, so that muting it brings the whole old motion back."""
        if self.written.output == "joints":
            for plug in self._plugs() + self._changed_extra_plugs():
                if reason := reason_for_layer(plug):
                    self.written.output = "layer"
                    self.notes.append(Note("layer", f"{plug_name(plug)} {reason}, so the result is on a new layer."))
                    break
        if self.written.output == "layer":
            self.written.layer = unused_name(self._reading.character.top.bare_name + self._suffix)

    def _build_nodes(self, edit: Edit) -> None:
        skeleton, originals = self._made.skeleton, self.nodes
        rest = compose(*skeleton.world(to_file_space(self._made.pick(slice(1))).skeleton.rest))
        if self.written.output == "copy":
            nodes = structure.copy_skeleton(edit, skeleton, originals, rest, self._suffix)
            self.written.copy = nodes[0].name
            self._fresh = set(nodes)
        else:
            nodes = structure.insert_added(edit, skeleton, originals)
            if self.drives and skeleton.rest_source is RestSource.CURRENT_POSE:  # which the keys are about to hide
                structure.set_bind_poses(edit, nodes, rest)
        self.nodes = list(nodes)

    def _span(self) -> Span:
        last = max(float(self._frames[-1]), self._reading.frames[-1])
        goes_on = (True, True) if self.written.layer else animation_beyond(self._plugs(), self._frames[0], last)
        return Span(self._frames, last if self._retimed else None, goes_on)

    def _key(self, edit: Edit, tracks: list[Track], span: Span, *, layered: bool = True) -> None:
        if self._fresh:
            still = [track for track in tracks if np.ptp(track.after, axis=0).max() <= NO_CHANGE]
            for track in still:
                edit.set_values(track.plugs, track.after[0].tolist())
            tracks = [track for track in tracks if track not in still]
            span = replace(span, replaces_to=float(span.frames[-1]))
        names = (Node(track.plugs[0].node()).name for track in tracks)
        self.written.keyed = list(dict.fromkeys([*self.written.keyed, *names]))
        if self.written.layer and layered:
            tracks = [self._on_layer(edit, track) for track in tracks]
            span = replace(span, replaces_to=None)
        self.written.keys += write_tracks(edit, tracks, span)

    def _on_layer(self, edit: Edit, track: Track) -> Track:
        assert self.written.layer is not None
        if not self._has_layer:
            self.written.layer, self._has_layer = create_layer(edit, self.written.layer), True
        plugs = add_to_layer(edit, self.written.layer, track.plugs)
        return replace(track, plugs=plugs, before=np.zeros_like(track.before), after=track.after - track.before)

    def _key_extra_curves(self, edit: Edit, span: Span) -> None:
        """As attributes of the joint that has them, or else was on top."""
        character = self._reading.character
        for label, values in self._made.curves.items():
            name = structure.attribute_for(character.top, label)
            holder = self.nodes[self._made.skeleton.source_nodes.index(character.nodes.index(character.holder(name)))]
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
            elif tracks and self.written.layer and not can_be_added_to(plug):
                message = f"{plug_name(plug)} was left as it is, since a layer cannot add to a switch."
                self.notes.append(Note("not-keyed", message))
            else:
                self._key(edit, tracks, span)
