"""The HTML report: one self-contained page that works offline."""

from takeforge_maya.report.html.page import as_html
from takeforge_maya.report.html.previews import preview

__all__ = ["as_html", "preview"]
