"""Which nodes a run would key, and choosing others."""

from __future__ import annotations

from collections.abc import Callable

from takeforge_maya.ui.host_protocol import Host
from takeforge_maya.ui.look import GOOD, Section, bare, leg_title, row, small_button, text_label, tooltip
from takeforge_maya.ui.outcome import Outcome


class KeyedNodes(Section):
    def __init__(self, scene: Host, outcome: Outcome) -> None:
        super().__init__("Will be keyed")
        self._scene, self._outcome = scene, outcome
        self._names: list[str] = []
        self.text = text_label()
        self.text.setToolTip(tooltip("Of these, a run keys those whose part has to move. Preview lists them."))
        self.select = small_button("Select", "Select these nodes in the scene.", self._doing(self._select))
        self.use_selected = small_button(
            "Use selected controls",
            "Key the selected controls in place of those that were found. The choice is stored on the character.",
            self._doing(scene.use_selected_controls),
        )
        self.automatic = small_button(
            "Auto",
            "Forget the controls that are stored on the character.",
            self._doing(lambda: scene.store("controls", None)),
        )
        self.save = small_button(
            "Save for rig",
            "Use this character's choice for every copy of its rig, in any scene.",
            self._doing(self._save),
        )
        self.rows.addRow(self.text)
        self.rows.addRow(row(self.select, self.use_selected, self.automatic, self.save, None))
        self.forget()

    def refresh(self) -> None:
        with self._outcome.attempt(self._show_nothing):
            parts = self._scene.keyed_nodes()
            self._names = [name for names in parts.values() for name in names]
            lines = (
                f"{leg_title(part)}: {', '.join(map(bare, names)) or 'no control'}" for part, names in parts.items()
            )
            self.text.setText("\n".join(lines))
            self.select.setEnabled(bool(self._names))

    def forget(self) -> None:
        self._show_nothing("-")

    def _show_nothing(self, reason: str) -> None:
        self._names = []
        self.text.setText(reason)
        self.select.setEnabled(False)

    def _doing(self, action: Callable[[], None]) -> Callable[[], None]:
        def do() -> None:
            with self._outcome.attempt():
                action()
                self.refresh()

        return do

    def _select(self) -> None:
        self._scene.select(self._names)

    def _save(self) -> None:
        self._scene.save_controls_for_rig()
        self._outcome.show_lines(GOOD, "Saved in Maya's preferences, for every character with these joints.")
