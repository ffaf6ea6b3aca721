"""How far a machine slides down a slope, for each metre. In a row it heads uphill; in a turn the slide goes unseen."""

import math

SLOPING, _LEVEL = 0.015, 0.001
"""The usual slide on each kind of ground."""
_LEVEL_ODDS = 3


def likely_slide(slide: float, sd: float) -> tuple[float, float]:
    """From an estimate and its standard deviation that took the ground to be sloping, to those that leave it open."""
    noise = 1 / max(sd**-2 - SLOPING**-2, 1.0)
    reading, level, sloping = slide / sd**2 * noise, _LEVEL**2 + noise, SLOPING**2 + noise
    odds = _LEVEL_ODDS * math.sqrt(sloping / level) * math.exp(reading**2 * (1 / sloping - 1 / level) / 2)
    share, low, high = odds / (1 + odds), _LEVEL**2 / level, SLOPING**2 / sloping
    gain = share * low + (1 - share) * high
    return gain * reading, math.sqrt(gain * noise + share * (1 - share) * ((high - low) * reading) ** 2)
