"""What the clip tools share. They work without legs, but use the feet where there are any."""

from __future__ import annotations

from takeforge_maya.anatomy.characters import has_several_characters
from takeforge_maya.anatomy.samples import sample_poses
from takeforge_maya.errors import RigError
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Figure
from takeforge_maya.tools.shared_options import FootingOptions, read_feet


def read_figure(take: Take, options: FootingOptions, *, needs_legs: bool = False, moves_root: bool = False) -> Figure:
    """The figure under the user's overrides. Naming feet or contacts asks for legs too.

    A tool that `moves_root` must know whose, so it refuses a take of several characters until one is named.
    """
    try:
        return Figure.on_feet(*read_feet(take, options))
    except RigError:
        if needs_legs or options.left_foot or options.contacts is not None:
            raise
        if moves_root and has_several_characters(sample_poses(take)):
            raise
        return Figure.legless(take)
