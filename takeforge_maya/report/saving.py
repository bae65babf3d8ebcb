"""Writing a report as JSON, CSV or HTML."""

from __future__ import annotations

import json
from collections.abc import Sequence

from takeforge_maya.errors import FileError, OptionError
from takeforge_maya.files import PathLike, as_path, write_text
from takeforge_maya.report.summary import Summary


def write_report(summaries: Sequence[Summary], path: PathLike) -> None:
    """Write summaries atomically, as the .json, .csv or .html that the suffix names."""
    suffix = as_path(path, "The second argument of write_report").suffix.lower()
    if not isinstance(summaries, Sequence) or not all(isinstance(summary, dict) for summary in summaries):
        raise OptionError("write_report needs a list of summaries, such as check_files and run_recipe return.")
    if suffix == ".json":
        text = "[\n" + ",\n".join(map(json.dumps, summaries)) + "\n]\n"
    elif suffix == ".csv":
        from takeforge_maya.report.spreadsheet import as_csv

        text = as_csv(summaries)
    elif suffix == ".html":
        from takeforge_maya.report.html.page import as_html

        text = as_html(summaries)
    else:
        raise FileError(f"{path}: a report is a .json, .csv or .html file. Change the suffix.")
    write_text(path, text)
