"""What is given up, and in which order, when the computer cannot keep up. People are looked for as often as ever."""

import math
from enum import IntEnum

from fieldbot_core.settings import GateSettings

_LATE_SHARE = 1 / 3
"""Of the silence after which the gate stops. The gap between two pictures takes most of the rest."""
_STEP_S, _CALM_S, _CALM_WHILE_SLOW_S = 0.5, 2.0, 5.0
_WARM_UP_S = 1.0
"""Each model takes long over its first picture, and holds the others up."""


class Strain(IntEnum):
    """Each step includes those before it."""

    NONE = 0
    FEWER_ROAD_PICTURES = 1
    NO_SPARE_LOOKS = 2
    SLOW_DOWN = 3


class StrainMeter:
    """A late picture takes it one step up, and each calm while one step down."""

    def __init__(self, settings: GateSettings) -> None:
        self._late_s = _LATE_SHARE * settings.max_silence_s
        self._raised_s = self._calm_from_s = -math.inf
        self._first_s = math.inf
        self.strain = Strain.NONE

    def note(self, held_up_s: float, done_s: float) -> None:
        """For each picture and stage. Late pictures close together count once, since one stall delays them all."""
        self._first_s = min(self._first_s, done_s)
        if held_up_s > self._late_s and done_s - self._first_s > _WARM_UP_S:
            self._calm_from_s = done_s
            if done_s - held_up_s - self._raised_s >= _STEP_S:
                self.strain, self._raised_s = Strain(min(self.strain + 1, Strain.SLOW_DOWN)), done_s
        elif done_s - self._calm_from_s >= (_CALM_WHILE_SLOW_S if self.strain is Strain.SLOW_DOWN else _CALM_S):
            self.strain, self._calm_from_s = Strain(max(self.strain - 1, Strain.NONE)), done_s
