"""A tool as a subcommand: a recipe of one step."""

from __future__ import annotations

import argparse

from takeforge_maya.batch.planning import Destination
from takeforge_maya.batch.recipe import Recipe
from takeforge_maya.batch.steps import Step
from takeforge_maya.cli import flags
from takeforge_maya.cli.results import present, work_through
from takeforge_maya.formats import PACKAGE_OF_SUFFIX
from takeforge_maya.host.batch.choose import find_backend
from takeforge_maya.options import describe
from takeforge_maya.report.summary import worst_first
from takeforge_maya.tools.base import Tool


class ToolSubcommand:
    def __init__(self, tool: Tool) -> None:
        self._tool = tool
        self._only_reads = not tool.suffix and not tool.main_document

    def add_flags(self, parser: argparse.ArgumentParser) -> None:
        flags.add_inputs(parser)
        flags.add_option_flags(parser, self._tool)
        if not self._only_reads:
            kind = self._tool.main_document
            flags.add_output_flags(parser, f"*.{kind}.json beside the input" if kind else "a new file beside the input")
        flags.add_reading_flags(
            parser, all_takes=self._only_reads, taken=[option.flag for option in describe(self._tool.options)]
        )
        flags.add_report_flags(parser)
        flags.add_batch_flags(parser)

    def run(self, arguments: argparse.Namespace) -> int:
        step = Step(self._tool.command, flags.given_options(arguments, self._tool), type(find_backend()))
        default_suffix = self._tool.suffix(step.options()) if self._tool.suffix else ""
        suffix = default_suffix if getattr(arguments, "suffix", None) is None else arguments.suffix
        reading, format = flags.given_reading(arguments), getattr(arguments, "format", "")
        recipe = Recipe({step.command: step}, reading, arguments.all_takes, suffix, format)
        recipe.validate()
        summaries = work_through(
            recipe, self._destination(arguments)._replace(default_suffix=default_suffix), arguments
        )
        if self._only_reads:
            return present(worst_first(summaries), arguments)
        return present(summaries, arguments)

    def _destination(self, arguments: argparse.Namespace) -> Destination:
        tool = self._tool
        documents = {kind: where for kind in tool.documents if (where := getattr(arguments, f"save_{kind}"))}
        if self._only_reads:
            return Destination(documents=documents, writes_takes=False)
        output = arguments.output
        names_a_take = (
            str(output).lower().endswith(tuple(PACKAGE_OF_SUFFIX)) or arguments.format or flags.given_writing(arguments)
        )
        if tool.main_document and not names_a_take:
            replaces = arguments.overwrite and not output  # the source gets the curves, as well as its document
            return Destination(None, {tool.main_document: output, **documents}, replaces, replaces, only_curves=True)
        return Destination(output, documents, overwrite=arguments.overwrite)
