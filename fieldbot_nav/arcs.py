"""Driving along an arc. Places are complex numbers here, with x as the real part."""

import numpy as np

from fieldbot_core.values import Floats


def chords(lengths_m: Floats, turns_rad: Floats) -> Floats:
    """Where each arc ends, in the frame of its start."""
    return np.asarray(lengths_m * np.sinc(turns_rad / (2 * np.pi)) * np.exp(0.5j * turns_rad))


def seen_after(points: Floats, lengths_m: Floats, turns_rad: Floats) -> Floats:
    """Points (..., 2) on the ground, in the machine's frame at the end of each arc."""
    return as_pairs((points[..., 0] + 1j * points[..., 1] - chords(lengths_m, turns_rad)) * np.exp(-1j * turns_rad))


def as_pairs(places: Floats) -> Floats:
    return np.asarray(places, complex, order="C")[..., None].view(float)
