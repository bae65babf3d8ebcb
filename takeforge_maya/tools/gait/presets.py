"""The named gaits, and the timing that a character's size gives them."""

from __future__ import annotations

import math
from dataclasses import dataclass

from takeforge_maya.contacts.support import GRAVITY_CM_S2
from takeforge_maya.errors import OptionError, TakeError
from takeforge_maya.tools.gait.build import Build


@dataclass(frozen=True)
class Preset:
    phases: tuple[tuple[float, float], ...]  # when the left and the right foot land, for each pair from the back
    duty: float
    froude: float  # speed^2 / (g x hip height) at its usual speed


_TRIPOD = ((0.0, 0.5), (0.5, 0.0), (0.0, 0.5))
PRESETS = {
    (2, "walk"): Preset(((0.0, 0.5),), 0.6, 0.18),
    (2, "run"): Preset(((0.0, 0.5),), 0.35, 1.3),
    (4, "walk"): Preset(((0.0, 0.5), (0.25, 0.75)), 0.7, 0.15),
    (4, "trot"): Preset(((0.0, 0.5), (0.5, 0.0)), 0.45, 0.9),
    (4, "pace"): Preset(((0.0, 0.5), (0.0, 0.5)), 0.45, 0.9),
    (4, "bound"): Preset(((0.0, 0.0), (0.5, 0.5)), 0.3, 2.5),
    (4, "gallop"): Preset(((0.0, 0.12), (0.38, 0.5)), 0.28, 3.5),
    (6, "tripod"): Preset(_TRIPOD, 0.55, 0.2),
    (6, "wave"): Preset(((0.0, 3 / 6), (1 / 6, 4 / 6), (2 / 6, 5 / 6)), 5 / 6, 0.03),
}
GAITS = tuple(dict.fromkeys(name for _, name in PRESETS))

# Animals of all sizes stride about 2.4 hip heights x froude^0.3.
_STRIDE, _STRIDE_POWER = 2.4, 0.3
_SLOWEST_FROUDE = 0.03  # below it, steps get shorter but no slower
_EASY = 0.85  # the share of its longest stroke, or top speed, that a walker keeps to if it can
_LEAST_DUTY = 0.2  # to which a running gait shortens its plants when the stroke can grow no more
# The quickest that a leg can be, in units of sqrt(hip height / g): 0.3 s for a person.
_SHORTEST_SUPPORT, _SHORTEST_TRANSFER = 0.25, 0.5


@dataclass(frozen=True)
class Wish:
    """What a user asks for from some moment on. Whatever is None comes from the preset and the character's size."""

    time_s: float
    gait: str
    speed_cm_s: float | None = None
    phases: tuple[float, ...] | None = None
    duty: float | None = None
    period_s: float | None = None


@dataclass(frozen=True)
class Gait:
    """A steady way of going."""

    speed_cm_s: float
    period_s: float
    duty: float
    phases: tuple[float, ...]  # per leg, the share of a period after which it lands

    @property
    def stroke_cm(self) -> float:
        """Eq 7: support duration = stroke / speed. Eq 8: the period is that and the transfer duration."""
        return self.speed_cm_s * self.duty * self.period_s


def gait_for(wish: Wish, build: Build) -> Gait:
    """Raises TakeError, naming the limit, for a speed that the legs cannot reach."""
    preset, height = _preset(wish.gait, build), build.height_cm
    least_duty = wish.duty or (_LEAST_DUTY if preset.duty < 0.5 else preset.duty)
    top_speed = build.longest_stroke_cm / (least_duty * (wish.period_s or _shortest_period(least_duty, height)))
    usual_speed = min(math.sqrt(preset.froude * GRAVITY_CM_S2 * height), _EASY * top_speed)
    speed = usual_speed if wish.speed_cm_s is None else wish.speed_cm_s
    if speed > top_speed * (1 + 1e-9):
        raise TakeError(
            f"{build.reference.title}: these legs cannot {wish.gait} at {speed:.0f} cm/s. With a stroke of at most "
            f"{build.longest_stroke_cm:.0f} cm the limit is {math.floor(top_speed)} cm/s. "
            f"Lower the speed{', the period' * bool(wish.period_s)} or the duty, or choose a faster gait."
        )
    froude = max(speed**2 / (GRAVITY_CM_S2 * height), _SLOWEST_FROUDE)
    period = _STRIDE * froude ** (_STRIDE_POWER - 0.5) * math.sqrt(height / GRAVITY_CM_S2)
    support = (_EASY if least_duty >= 0.5 else 1.0) * build.longest_stroke_cm / max(speed, 1e-9)  # eq 7
    duty = wish.duty or max(least_duty, min(preset.duty, support / (wish.period_s or period)))
    period = wish.period_s or max(min(period, support / duty), _shortest_period(duty, height))
    return Gait(speed, period, duty, _phases(wish, preset, build))


def _shortest_period(duty: float, height_cm: float) -> float:
    return max(_SHORTEST_SUPPORT / duty, _SHORTEST_TRANSFER / (1 - duty)) * math.sqrt(height_cm / GRAVITY_CM_S2)


def _preset(name: str, build: Build) -> Preset:
    legs = len(build.limbs)
    if (legs, name) in PRESETS:
        return PRESETS[legs, name]
    if name == "walk":  # on any number of legs: each is half a period from its neighbours
        return Preset(tuple(_TRIPOD[row % 2] for row in range(legs // 2)), 0.65, 0.1)
    known = dict.fromkeys(["walk", *(gait for count, gait in PRESETS if count == legs)])
    raise OptionError(
        f"{build.reference.title}: there is no {name} for {legs} legs. Choose one of {', '.join(known)}; "
        "or if the character has other legs, name them in a rig file."
    )


def _phases(wish: Wish, preset: Preset, build: Build) -> tuple[float, ...]:
    if wish.phases is None:
        return tuple(preset.phases[limb.row][limb.leg.side == "right"] for limb in build.limbs)
    if len(wish.phases) != len(build.limbs):
        legs = ", ".join(limb.leg.name for limb in build.limbs)
        raise OptionError(f"{build.reference.title}: Phases needs one number for each leg, in the order {legs}.")
    return wish.phases
