"""Whether one model scores higher than another by more than the luck of the pictures."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from scipy.special import stdtrit

from fieldbot_core.errors import InputError

FEWEST_PICTURES = 10
_MOST_GROUPS = 20
Result = TypeVar("Result")


def difference(
    own: Sequence[Result], other: Sequence[Result], measure: Callable[[Sequence[Result]], float]
) -> dict[str, float]:
    """Both models have one result for each picture. `margin` is half the difference's 95 % interval.

    It comes from a jackknife. Neighbouring pictures are left out together, since those of a drive look alike.
    """
    if len(own) < FEWEST_PICTURES:
        raise InputError(f"comparing two models takes at least {FEWEST_PICTURES} pictures, and there are {len(own)}")

    def gap_without(start: int, end: int) -> float:
        return measure([*own[:start], *own[end:]]) - measure([*other[:start], *other[end:]])

    groups = min(_MOST_GROUPS, len(own))
    gaps = [gap_without(part[0], part[-1] + 1) for part in np.array_split(np.arange(len(own)), groups)]
    margin = stdtrit(groups - 1, 0.975) * np.sqrt((groups - 1) * np.var(gaps))
    return {"other": measure(other), "difference": gap_without(0, 0), "margin": float(margin)}
