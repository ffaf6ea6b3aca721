"""Whether all looks at a place, taken together, show film. Scores count in units of the detector's threshold."""

from dataclasses import dataclass, field

HINT = 0.5
"""A box counts from this strength on."""
SURE = 2.0
"""The strength of a box from a detector that sends only what it is sure of."""
MISS = 0.4
"""A look without a box counts as one just too weak to be sent."""
_NEUTRAL = 0.8
"""Many looks must average this. Few must average more, and a single one the threshold itself."""
_SMALL_M = 0.03
"""Grit and bits of straw draw many boxes, so a shorter box counts less."""
Viewpoint = tuple[int, int]


def strength(score: float, min_score: float | None, length_m: float) -> float:
    return score / min_score * min(length_m / _SMALL_M, 1) ** 0.5 if min_score else SURE


@dataclass
class Evidence:
    """By where the camera stood. Looks from one place repeat each other's mistakes, so they count as one."""

    whole: dict[Viewpoint, float] = field(default_factory=dict)
    cut: dict[Viewpoint, float] = field(default_factory=dict)
    """Boxes at a picture's edge. They count only until a look has had all of the place in view."""
    is_enough: bool = False
    is_spent: bool = True
    """No look's box stands any more."""

    def add(self, viewpoint: Viewpoint, found: float, cut: bool = False) -> None:
        looks = self.cut if cut else self.whole
        looks[viewpoint] = (looks.get(viewpoint, found) + found) / 2
        self._weigh()

    def take_over(self, other: "Evidence") -> None:
        for own, others in ((self.whole, other.whole), (self.cut, other.cut)):
            own.update({viewpoint: max(found, own.get(viewpoint, 0)) for viewpoint, found in others.items()})
            others.clear()
        self._weigh()
        other._weigh()

    def _weigh(self) -> None:
        self.is_enough = sum(found - _NEUTRAL for found in (self.whole or self.cut).values()) >= 1 - _NEUTRAL - 1e-9
        self.is_spent = max((*self.whole.values(), *self.cut.values()), default=0) < HINT
