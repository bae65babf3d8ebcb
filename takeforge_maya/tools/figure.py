"""What the clip tools share. They work without legs, but use the feet where there are any."""

from __future__ import annotations

from takeforge_maya.analysis.contacts import detect_footing
from takeforge_maya.analysis.figure import Figure
from takeforge_maya.analysis.measures import measure
from takeforge_maya.analysis.tracks import observe
from takeforge_maya.errors import RigError
from takeforge_maya.model.report import Measures
from takeforge_maya.model.take import Take
from takeforge_maya.tools.feet import FootingOptions, read_feet


def read_figure(take: Take, options: FootingOptions, *, needs_legs: bool = False) -> Figure:
    """The figure under the user's overrides. Naming feet or contacts asks for legs too."""
    try:
        return Figure.on_feet(*read_feet(take, options))
    except RigError:
        if needs_legs or options.left_foot or options.contacts is not None:
            raise
        return Figure.legless(take)


def measure_result(figure: Figure, result: Take, in_place: bool | None = None) -> Measures | None:
    """The measures of a new take on the figure's skeleton, over contacts detected afresh."""
    if figure.feet is None:
        return None
    motion = observe(result, figure.feet.footing.rig)
    return measure(motion, detect_footing(motion, None, in_place))
