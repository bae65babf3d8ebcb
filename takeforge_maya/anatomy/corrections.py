"""What a user's rig file or profile says, put on a skeleton. Both speak of the body's own hierarchy."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from takeforge_maya.anatomy.guess_units import settle
from takeforge_maya.anatomy.linkage import linkage_of
from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.documents.profile import open_profile, with_followers_of, with_pose_of, with_roles_of
from takeforge_maya.documents.rig import with_rig_file
from takeforge_maya.model.skeleton import Skeleton
from takeforge_maya.model.take import Take


def with_rig(skeleton: Skeleton, rig: DocumentLike) -> Skeleton:
    """The skeleton with the legs that a rig file names."""
    return _with_roles(skeleton, lambda body: with_rig_file(body, rig))


def with_profile(take: Take, profile: DocumentLike) -> Take:
    """A take that has been read already, with a character profile."""
    document = open_profile(profile)
    skeleton = _with_roles(with_followers_of(take.skeleton, document), lambda body: with_roles_of(body, document))
    return replace(take, skeleton=skeleton if skeleton.reference_pose else with_pose_of(skeleton, document))


def settled_with(take: Take, profile: DocumentLike | None, unit: str | float | None, up: str | None) -> Take:
    """As `settle`, with a profile whose legs help to tell the unit. Legs or a pose that the take was given win."""
    if profile is None:
        return settle(take, unit, up)
    document = open_profile(profile)
    if take.skeleton.roles.legs:
        document = {key: entry for key, entry in document.items() if key not in ("legs", "root")}
    skeleton = _with_roles(with_followers_of(take.skeleton, document), lambda body: with_roles_of(body, document))
    take = settle(replace(take, skeleton=skeleton), unit, up)
    return take if take.skeleton.reference_pose else replace(take, skeleton=with_pose_of(take.skeleton, document))


def _with_roles(skeleton: Skeleton, correct: Callable[[Skeleton], Skeleton]) -> Skeleton:
    linkage = linkage_of(skeleton)
    if linkage is None:
        return correct(skeleton)
    return replace(skeleton, roles=correct(linkage.skeleton).roles.renumbered(linkage.order.__getitem__))
