"""What a kind of model gives the training loop and the exporter."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from torch import Tensor, nn

from fieldbot_core.values import Floats
from fieldbot_perception.bundle import Provenance, Thresholds


class TrainingTask(Protocol):
    @property
    def network(self) -> nn.Module: ...

    @property
    def outputs(self) -> tuple[str, ...]:
        """Names of the exported outputs."""

    metric: str
    any_size: bool
    """The exported model takes any height and width that are multiples of 32."""
    held_out: Sequence[Any]
    size: int
    """The number of training pictures."""
    provenance: list[Provenance]
    thresholds: Thresholds

    def begin_epoch(self, done: int) -> None:
        """Called before each epoch, with the number of epochs done."""

    def example(self, rng: np.random.Generator) -> tuple[Floats, ...]:
        """One augmented input, followed by its targets. BGR bytes are normalised on the device that trains."""

    def loss(self, inputs: Tensor, *targets: Tensor) -> Tensor: ...

    def validate(self) -> float:
        """The metric on the held-out pictures; higher is better."""

    def probe(self) -> Floats:
        """One input of the exported model."""

    def deployed(self) -> nn.Module:
        """The network with its decoding, as it goes into the bundle."""
