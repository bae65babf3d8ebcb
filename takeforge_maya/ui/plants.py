"""The plants of a take as the timeline edits them. Every edit keeps them in range and clear of each other."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from takeforge_maya.documents.contacts import windows_document
from takeforge_maya.model.contact import Contact


@dataclass(frozen=True)
class EditedPlant(Contact):
    slide_cm_s: float | None = None  # None once its frames have changed, until it is measured again


@dataclass(frozen=True)
class Plants:
    frames: int = 0
    legs: tuple[str, ...] = ()  # and after them any supports: a lane each
    plants: tuple[EditedPlant, ...] = ()
    period: int | None = None  # of a loop with a plant across its seam

    @classmethod
    def from_summary(cls, summary: Mapping[str, Any]) -> Plants:
        plants, period = [], None
        limbs = [*summary["legs"], *summary.get("supports", ())]
        for leg in limbs:
            plants += [
                EditedPlant(
                    leg["name"],
                    p["start"],
                    p["stop"],
                    (),
                    p["intended_slide"],
                    p.get("confidence", 1.0),
                    p["slide_cm_s"],
                )
                for p in leg["plants"]
            ]
            # A plant across the seam shows as one more window, at the start of the take.
            if leg["plants"] and leg["contacts"][0][1] <= leg["plants"][0]["start"]:
                period = leg["plants"][-1]["stop"] - leg["contacts"][0][1]
        return cls(summary["frames"], tuple(leg["name"] for leg in limbs), tuple(plants), period)

    def document(self, legs: Collection[str]) -> dict[str, Any]:
        return windows_document(self.frames, {leg: self.of_leg(leg) for leg in self.legs if leg in legs})

    def of_leg(self, leg: str) -> list[EditedPlant]:
        return sorted((plant for plant in self.plants if plant.limb == leg), key=lambda plant: plant.start)

    def shifts(self, plant: EditedPlant) -> tuple[int, ...]:
        """The offsets at which a plant shows: one across the seam shows again, a period earlier."""
        return (0, -self.period) if self.period and plant.stop > self.period else (0,)

    def room(self, leg: str, frame: int) -> tuple[int, int] | None:
        """The stretch around a frame that no plant takes up, or None if the frame is taken."""
        low, high = 0, self.frames
        for plant in self.of_leg(leg):
            for shift in self.shifts(plant):
                if plant.stop + shift <= frame:
                    low = max(low, plant.stop + shift)
                elif plant.start + shift > frame:
                    high = min(high, plant.start + shift)
                else:
                    return None
        return (low, high) if low <= frame < high else None

    def fitted(self, plant: EditedPlant, start: int, stop: int) -> EditedPlant:
        """The plant with other ends, as near to those as its neighbours allow. It keeps at least one frame."""
        others = self.without(plant)
        low, high = others.room(plant.limb, plant.start) or (plant.start, plant.stop)
        if self.period and len(self.shifts(plant)) > 1:
            low = max(low, min(plant.start, plant.stop - self.period))
            high = self.period + min([start, *(other.start for other in others.of_leg(plant.limb))])
        start = max(low, min(start, plant.stop - 1, self.frames - 1))
        stop = max(start + 1, min(stop, max(high, plant.stop)))
        same = (start, stop) == (plant.start, plant.stop)
        return plant if same else replace(plant, start=start, stop=stop, confidence=1.0, slide_cm_s=None)

    def without(self, plant: EditedPlant) -> Plants:
        return self._holding(other for other in self.plants if other != plant)

    def plus(self, plant: EditedPlant) -> Plants:
        return self._holding((*self.plants, plant))

    def _holding(self, plants: Iterable[EditedPlant]) -> Plants:
        return replace(self, plants=tuple(plants))
