"""A character as a rig has to pose it: its hips, its limbs and its size in the scene."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from takeforge_maya.anatomy.humanoid import find_humanoid
from takeforge_maya.errors import RigError
from takeforge_maya.model.character import TYPICAL_LEG_CM, Character
from takeforge_maya.model.roles import arm_roles
from takeforge_maya.model.skeleton import Skeleton
from takeforge_maya.model.take import Take


@dataclass(frozen=True, eq=False)
class Body:
    skeleton: Skeleton
    scale: float  # the scene's centimetres for one centimetre of a tolerance
    hips: int | None = None
    limbs: Mapping[str, tuple[int, ...]] = field(default_factory=dict)  # each chain, by name

    @property
    def ends(self) -> list[int]:
        """The hips and the end of each limb: the joints by which a result is judged."""
        return [*([] if self.hips is None else [self.hips]), *(chain[-1] for chain in self.limbs.values())]

    def chain_to(self, end: int) -> tuple[int, ...]:
        return next((chain for chain in self.limbs.values() if chain[-1] == end), (end,))

    @cached_property
    def riders(self) -> frozenset[int]:
        """Twist and helper joints within and beside a limb, which a rig poses as it sees fit."""
        below = self.skeleton.descendants
        return frozenset(
            joint for chain in self.limbs.values() for joint in {*below(chain[0])} - {*chain, *below(chain[-1])}
        )


def body_of(take: Take, character: Character | None, *, with_arms: bool = True) -> Body:
    if character is None:
        return Body(take.skeleton, 1 / take.space.cm_per_unit)
    limbs = {limb.name: limb.chain for limb in character.limbs}
    if with_arms and character.limbs == character.legs:
        with suppress(RigError):
            bones = find_humanoid(take).bones
            arms = {f"{side}_arm": arm_roles(side) for side in ("left", "right")}
            limbs |= {name: tuple(bones[role] for role in roles) for name, roles in arms.items() if roles[0] in bones}
    return Body(take.skeleton, character.size_cm / TYPICAL_LEG_CM / take.space.cm_per_unit, character.root, limbs)
