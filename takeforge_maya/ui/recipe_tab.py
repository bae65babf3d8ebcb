"""The Recipe tab: a recipe on the selected character, or over a library of files."""

from __future__ import annotations

from pathlib import Path

from takeforge_maya.errors import OptionError
from takeforge_maya.report.summary import Summary
from takeforge_maya.report.table import totals
from takeforge_maya.ui.fields import Line
from takeforge_maya.ui.look import BAD, GOOD, Listing
from takeforge_maya.ui.qt import QtWidgets
from takeforge_maya.ui.tab import ToolTab


class RecipeTab(ToolTab):
    def lay_out(self) -> None:
        super().lay_out()
        self.inputs = Line("a folder, a file or a wildcard", browse="folder")
        self.output = Line("a folder for the results", browse="folder")
        self.files_button = QtWidgets.QPushButton("Run over files")
        self.files_button.clicked.connect(lambda *_: self._run_over_files())
        self.results = Listing("Take", "Verdict", "Notes")
        self.results.wrap_last_column()
        section = self.add_section("Over files")
        section.add("Inputs", self.inputs.widget, "BVH, FBX and glTF files. The open scene is not touched.")
        section.add("Output", self.output.widget, "Clips that are up to date there are skipped.")
        section.rows.addRow(self.files_button)
        section.rows.addRow(self.results)
        self.button.setText("Run on the character")

    def _run_over_files(self) -> None:
        with self.outcome.attempt() as progress:
            recipe, inputs, output = self.form.fields["recipe"].value(), self.inputs.value(), self.output.value()
            if not (recipe and inputs and output):
                raise OptionError("Choose a recipe, the inputs and an output folder.")
            self.results.clear()
            summaries = self.scene.run_over_files(recipe, inputs, output, progress)
            for summary in summaries:
                self.results.add([Path(summary["file"]).name, summary.get("verdict", ""), _note(summary)])
            self.outcome.show_lines(BAD if any("error" in each for each in summaries) else GOOD, totals(summaries))


def _note(summary: Summary) -> str:
    notes = [note["message"] for note in (*summary["findings"], *summary["warnings"])]
    return summary.get("error") or next(iter(notes), "")
