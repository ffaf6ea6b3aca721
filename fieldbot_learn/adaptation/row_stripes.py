"""Whether the pictures show rows along the driven path, judged without the model, which may be wrong here."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from fieldbot_core.values import Flags, Floats
from fieldbot_learn.adaptation.path_labels import View

_ACROSS = np.linspace(-2.5, 2.5, 101)
_PERIODS = np.geomspace(0.45, 2.0, 76)
"""Both in row spacings."""
_LIKELY = (_PERIODS > 0.88) & (_PERIODS < 1.3)
"""Tall plants are nearer to the camera than the ground is, so their rows seem further apart."""
_LINE_M, _LINES, _LEAST_LINES = 0.04, 100, 25
_CUES = (slice(0, 2), slice(2, 3))
"""Colour, and failing that roughness. Brightness is no cue: tillage stripes bare soil too."""
_LEAST_CLARITY = 2.0
"""The stripes' power against that of what changes from picture to picture. Simulated bare fields reach 1.4."""


@dataclass(frozen=True)
class Stripes:
    period: float
    """How far apart they seem, in row spacings."""
    fits_spacing: bool
    shown: Flags
    """For each picture."""


def waves_of(view: View, spacing_m: float) -> Floats | None:
    """The near ground's complex amplitudes across the path, by period and cue. None if too little is in view."""
    camera, course = view.camera, view.course
    x_m = np.arange(camera.position[0] - 1, course.reach_m, _LINE_M)[:, None]
    points = camera.to_pixels(np.stack(np.broadcast_arrays(x_m, course.y_at(x_m) + _ACROSS * spacing_m), axis=-1))
    seen = camera.shows(points)
    lines = np.flatnonzero(seen.mean(axis=1) > 0.4)[:_LINES]
    if len(lines) < _LEAST_LINES:
        return None
    places = np.nan_to_num((points[lines] + 0.5) / camera.lens.size * view.pixels.shape[1::-1] - 0.5)
    ground = np.log(cv2.remap(view.pixels, places.astype(np.float32), None, cv2.INTER_LINEAR) + 8.0)
    blue, green, red = ground.transpose(2, 0, 1)
    cues = np.dstack([2 * green - blue - red, red - blue, np.abs(np.gradient(ground, axis=0)).mean(axis=2)])
    weights = (seen[lines] * np.hanning(len(_ACROSS)))[..., None]
    cues -= (cues * weights).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
    return np.asarray(np.exp(-2j * np.pi * _ACROSS / _PERIODS[:, None]) @ (cues * weights).sum(axis=0) / weights.sum())


def stripes_in(waves: Sequence[Floats]) -> Stripes | None:
    """Rows keep their place beside the path, as weeds, stones and shadows do not."""
    return next(filter(None, (_stripes(np.array(waves)[..., cue]) for cue in _CUES)), None)


def _stripes(waves: Floats) -> Stripes | None:
    steady, cues = waves.mean(axis=0), waves.shape[-1]
    changes = (waves - steady).reshape(-1, cues)
    trust = np.linalg.inv((changes.T @ changes.conj()).real / len(changes) + 1e-8 * np.eye(cues))
    power = ((steady @ trust) * steady.conj()).real.sum(axis=1)
    peaks = np.pad(power[1:-1] * (power[1:-1] >= np.maximum(power[:-2], power[2:])), 1)
    best = int(np.argmax(peaks * np.where(_LIKELY, 3, 1)))  # Wheel tracks and beds make stripes of their own.
    if peaks[best] < _LEAST_CLARITY:
        return None
    shares = (waves[:, best] @ trust @ steady[best].conj()).real / power[best]
    return Stripes(float(_PERIODS[best]), bool(_LIKELY[best]), shares > 0.2)
