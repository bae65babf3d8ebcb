"""Naming the leg joints and the controls of a character, where they are not found by themselves."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from takeforge_maya.documents import controls, rig
from takeforge_maya.errors import TakeForgeError
from takeforge_maya.report.summary import Summary
from takeforge_maya.tools import find_tool
from takeforge_maya.ui.fields import Line
from takeforge_maya.ui.host_protocol import Host, StageProgress
from takeforge_maya.ui.look import Section, leg_title, row, small_button
from takeforge_maya.ui.outcome import Outcome
from takeforge_maya.ui.qt import QtCore

_BIPED = ("left", "right")
# By each part's key in its document: its label, and what it is.
_PARTS = {
    "chain": ("joints", "The hip, knee and ankle joints, from the top down."),
    "toe": ("toe", "The joint at the ball of the foot, if there is one."),
    "feet": ("control", "The IK control that moves this foot."),
    "poles": ("pole", "The control that aims this knee."),
}


class LegsSection(Section):
    """An empty field leaves the choice to analysis. Whatever is typed or picked is stored on the character."""

    changed = QtCore.Signal()

    def __init__(self, scene: Host, outcome: Outcome) -> None:
        super().__init__("Legs and controls", unfolded=False)
        self._scene, self._outcome = scene, outcome
        self.lines: dict[tuple[str, str], Line] = {}
        self._legs: tuple[str, ...] = ()
        self._lay_out(_BIPED)

    def forget(self) -> None:
        for line in self.lines.values():
            line.set_value(None)
            line.box.setPlaceholderText("auto")

    def show_found(self, summary: Summary) -> None:
        legs = tuple(leg["name"] for leg in summary["legs"])
        if legs != self._legs:
            self._lay_out(legs)
            self.show_stored()
        for leg in summary["legs"]:
            self.lines[leg["name"], "chain"].box.setPlaceholderText(f"auto: {' '.join(leg['joints'])}")

    def show_stored(self) -> None:
        rig, controls = self._scene.stored("rig") or {}, self._scene.stored("controls") or {}
        self.lines["", "body"].set_value(controls.get("body"))
        for leg in self._legs:
            joints = rig.get("legs", {}).get(leg, {})
            self.lines[leg, "chain"].set_value(" ".join(joints.get("chain", ())))
            self.lines[leg, "toe"].set_value(joints.get("toe"))
            for part in ("feet", "poles"):
                self.lines[leg, part].set_value(controls.get(part, {}).get(leg))

    def _lay_out(self, legs: tuple[str, ...]) -> None:
        while self.rows.rowCount():
            self.rows.removeRow(0)
        self._legs, self.lines = legs, {}
        for leg in legs:
            for part, (label, tip) in _PARTS.items():
                self._add_line(leg, part, f"{leg_title(leg)} {label}", tip)
        self._add_line("", "body", "Body control", "The control that carries the pelvis.")
        self.rows.addRow(
            row(None, small_button("Find again", "Forget the joints and controls named here.", self._clear))
        )

    def _add_line(self, leg: str, part: str, title: str, tip: str) -> None:
        count = None if part == "chain" else 1
        line = self.lines[leg, part] = Line("auto", pick=lambda: " ".join(self._scene.selection()[:count]))
        line.changed.connect(lambda: self._store(leg, part))
        self.add(title, line.widget, tip)

    def _store(self, leg: str, part: str) -> None:
        with self._outcome.attempt() as progress:
            if part in ("chain", "toe"):
                self._scene.store("rig", self._rig(leg, part, progress))
            else:
                self._scene.store("controls", self._controls())
        self.changed.emit()

    def _clear(self) -> None:
        with self._outcome.attempt():
            self._scene.store("rig", None)
            self._scene.store("controls", None)
        self.changed.emit()

    def _rig(self, leg: str, part: str, progress: StageProgress) -> dict[str, Any] | None:
        """A rig names all legs, so the parts that were not edited come from the stored rig or from analysis."""
        text, found = self.lines[leg, part].value(), self._scene.stored("rig")
        if part == "chain" and text is None:
            return None
        if found is None:
            with suppress(TakeForgeError):
                found = self._scene.preview(find_tool("check"), {}, progress)["documents"]["rig"]
        legs = dict(found["legs"]) if found else {}
        joints = legs[leg] = dict(legs.get(leg, {"chain": []}))
        if text and part == "chain":  # a toe that was picked along with the leg stays its toe
            joints["chain"] = [name for name in text.replace(",", " ").split() if name != joints.get("toe")]
        else:
            joints["toe"] = text
        return {"version": rig.RIG_VERSION, "legs": legs}

    def _controls(self) -> dict[str, Any]:
        named = {
            part: {leg: name for leg in self._legs if (name := self.lines[leg, part].value())}
            for part in ("feet", "poles")
        }
        body = self.lines["", "body"].value()
        return {**(self._scene.stored("controls") or {}), "version": controls.CONTROLS_VERSION, "body": body, **named}
