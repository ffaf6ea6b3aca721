"""How far a machine slides down a slope, for each metre. In a row it heads uphill; in a turn the slide goes unseen."""

import math

import numpy as np

SLOPING = 0.015
_SHARES, _USUAL = np.array([0.75, 0.25]), np.array([0.001, SLOPING])
"""Of level and of sloping ground: how common each is, and its usual slide."""


def likely_slide(slide: float, sd: float) -> tuple[float, float]:
    """From an estimate and its standard deviation that took the ground to be sloping, to those that leave it open."""
    information = max(sd**-2 - SLOPING**-2, 1.0)
    reading, spreads = slide / sd**2 / information, _USUAL**2 + 1 / information
    odds = np.log(_SHARES) - np.log(spreads) / 2 - reading**2 / spreads / 2
    weights, gains = np.exp(odds - np.logaddexp.reduce(odds)), _USUAL**2 / spreads
    mean = float(weights @ gains * reading)
    return mean, math.sqrt(weights @ (gains / information + (gains * reading - mean) ** 2))
