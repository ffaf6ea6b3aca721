"""What a field looks like: the crop, the soil and the light, drawn at random."""

from dataclasses import dataclass

import cv2
import numpy as np

from fieldbot_core.values import Floats

COTTON = ("seedlings", "canopy", "stubble")
CROPS = (*COTTON, "leafy", "blades", "bare")
"""The last three only widen the training set: a beet-like crop, a maize-like one, and none."""

# Plant height and radius as shares of the row spacing, leaf size in metres, and leaves a plant.
_GROWTH = {
    "seedlings": ((0.03, 0.2), (0.02, 0.1), (0.017, 0.05), (3, 7)),
    "canopy": ((0.4, 0.9), (0.3, 0.5), (0.06, 0.11), (30, 45)),
    "stubble": ((0.15, 0.6), (0.05, 0.2), (0.012, 0.03), (2, 6)),
    "leafy": ((0.08, 0.35), (0.1, 0.38), (0.025, 0.09), (8, 24)),
    "blades": ((0.1, 0.55), (0.08, 0.4), (0.008, 0.04), (4, 9)),
    "bare": ((0.1, 0.2), (0.05, 0.1), (0.02, 0.05), (4, 8)),
}


@dataclass(frozen=True)
class Look:
    crop: str
    height_m: float
    radius_m: float
    leaf_m: float
    leaves: int
    plant_gap_m: float
    scatter_m: float
    twin_m: float
    """Cotton is often sown as pairs of rows this far apart; a pair counts as one row."""
    missing: float
    weeds_per_m2: float
    leaf_bgr: Floats
    weed_bgr: Floats
    soil_bgr: Floats
    sky_bgr: Floats
    straw: int
    strip_gain: float
    """Brightness of the soil along the row against the road: mulch film, a ridge, or hoed roads."""
    strip_share: float
    furrow_gain: float
    sun_slant: Floats
    """Where the shadow of a point one metre high falls."""
    shadow: float
    cast_shadow: float = 0.0
    """How dark the large shadows of trees and clouds are."""
    film_bgr: Floats | None = None
    """Beds of three rows lie under whole mulch film of this colour."""


def random_look(rng: np.random.Generator, crop: str, spacing_m: float) -> Look:
    height, radius, leaf, leaves = _GROWTH[crop]
    growth = rng.uniform()

    def grown(limits: tuple[float, float]) -> float:
        return float(np.interp(growth + rng.normal(0, 0.15), (0, 1), limits))

    def green() -> Floats:
        return colour(rng.uniform(62, 145), rng.uniform(0.25, 0.8), rng.uniform(0.3, 0.8))

    brown = colour(rng.uniform(10, 40), rng.uniform(0.3, 0.65), rng.uniform(0.14, 0.45))
    has_strip = crop != "bare" and rng.uniform() < (0.7 if crop == "seedlings" else 0.35)
    return Look(
        crop=crop,
        height_m=grown(height) * spacing_m,
        radius_m=grown(radius) * spacing_m,
        leaf_m=grown(leaf),
        leaves=round(grown(leaves)),
        plant_gap_m=rng.uniform(0.06, 0.16) if crop in ("seedlings", "stubble") else rng.uniform(0.12, 0.3),
        scatter_m=rng.uniform(0.004, 0.022),
        twin_m=rng.uniform(0.08, 0.15) * spacing_m if crop in COTTON and rng.uniform() < 0.3 else 0.0,
        missing=0.35 * rng.uniform() ** 2,
        weeds_per_m2=9 * rng.uniform() ** 4,
        leaf_bgr=brown if crop == "stubble" else green(),
        weed_bgr=green(),
        soil_bgr=colour(
            rng.uniform(15, 45), rng.uniform(0.08, 0.55), rng.uniform(0.42 if crop == "stubble" else 0.25, 0.8)
        ),
        sky_bgr=colour(rng.uniform(200, 225), rng.uniform(0, 0.5), rng.uniform(0.7, 1)),
        straw=int(9000 * rng.uniform() ** 4),
        strip_gain=float(np.exp(rng.uniform(-0.3, 0.6))) if has_strip else 1.0,
        strip_share=rng.uniform(0.2, 0.5),
        furrow_gain=0.3 * rng.uniform() ** 2,
        sun_slant=rng.normal(0, 0.6, 2),
        shadow=rng.uniform(0.25, 0.65) if rng.uniform() < 0.55 else 0.1,
    )


def colour(hue_deg: float, saturation: float, value: float) -> Floats:
    return np.asarray(
        cv2.cvtColor(np.array([[[hue_deg, saturation, value]]], np.float32), cv2.COLOR_HSV2BGR)[0, 0] * 255
    )
