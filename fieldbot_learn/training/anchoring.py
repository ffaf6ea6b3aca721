"""A detector learns new scores, while the model that it started from holds its trunk and its boxes in place.

Generated scraps are easier than real ones. Free to move, a detector that sees only those forgets the real ones.
"""

from torch import Tensor, no_grad

from fieldbot_core.errors import InputError
from fieldbot_learn.networks.building import stored_network
from fieldbot_learn.networks.small_detector import SmallDetector
from fieldbot_learn.training.recipe import Recipe
from fieldbot_learn.training.small_detector_loss import small_detector_loss
from fieldbot_perception.bundle import load_bundle


class Anchor:
    def __init__(self, recipe: Recipe) -> None:
        if not recipe.start_from:
            raise InputError("`anchor` needs a model to start from; give --from, or set anchor=0")
        self._weight = recipe.anchor
        self._start: SmallDetector = stored_network(load_bundle(recipe.start_from, "detector"))

    def loss(self, network: SmallDetector, pictures: Tensor, *targets: Tensor) -> Tensor:
        """The trunk is fixed, so both models share its maps."""
        with no_grad():
            maps = network.trunk(pictures)
            held_logits, held_sides = self._start.to(pictures.device).cells(maps)
        logits, sides = network.cells(maps)
        drift = (held_logits.sigmoid().amax(1, keepdim=True) * (sides / held_sides).log()).square().sum()
        return small_detector_loss(logits, held_sides, *targets) + self._weight * drift / len(pictures)
