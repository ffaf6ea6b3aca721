"""Real photos and cut-outs that a picture of the ground is composed from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fieldbot_core.values import Pixels
from fieldbot_sim import scraps
from fieldbot_sim.scraps import one_of


@dataclass(frozen=True)
class Materials:
    """Real photos to compose from. Where a list is empty, generated ones serve."""

    soils: Sequence[Pixels] = ()
    film: Sequence[Pixels] = ()
    lint: Sequence[Pixels] = ()
    clutter: Sequence[Pixels] = ()
    """Plants and stones. With any of these, the pictures also get generated leaves and rocks, and more lint."""


def look_alike(rng: np.random.Generator, materials: Materials, soil: Pixels) -> Pixels:
    """Lint, or a stone."""
    if rng.uniform() < 0.45:
        return scraps.stone(rng, soil)
    return one_of(rng, materials.lint) if materials.lint and rng.uniform() < 0.65 else scraps.lint_tuft(rng)
