"""Hard-negative mining: what a detector wrongly finds in its own training pictures is shown to it more often."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from fieldbot_core.files import replacing
from fieldbot_core.values import Boxes, Floats
from fieldbot_learn.box_scores import FALSE_ALARM, judge
from fieldbot_learn.datasets import BoxSample
from fieldbot_learn.training.recipe import Mining
from fieldbot_perception.suppression import ious


def hard_negatives(sample: BoxSample, found: Boxes) -> Floats:
    """The corners of boxes with IoU under 0.5 to every true box, unless the labels leave them open."""
    apart = (ious(found.corners, sample.corners) < 0.5).all(axis=1)
    return np.asarray(found.corners[apart & (judge(sample, found)[0] == FALSE_ALARM)])


class Miner:
    def __init__(self, settings: Mining, samples: Sequence[BoxSample], run: Path) -> None:
        self._settings, self._samples, self._run = settings, samples, run
        self._rows = np.empty((0, 5))
        """A sample's index, then corners."""

    def catch_up(self, epochs_done: int, detect: Callable[[BoxSample, float], Boxes]) -> None:
        """Each round is kept in the run folder, because a resumed run no longer has the weights that found it."""
        files = {epoch: self._run / f"mined-{epoch}.npy" for epoch in self._settings.after_epochs}
        if epochs_done in files and not files[epochs_done].exists():
            rows = self._mine(np.random.default_rng(epochs_done), detect)
            with replacing(files[epochs_done]) as draft, draft.open("wb") as file:
                np.save(file, rows)
        self._rows = np.vstack([self._rows[:0], *(np.load(files[epoch]) for epoch in files if epoch <= epochs_done)])

    def draw(self, rng: np.random.Generator) -> tuple[BoxSample, Floats] | None:
        """For the mined share of draws: a picture and its hard negatives."""
        if not len(self._rows) or rng.uniform() >= self._settings.share:
            return None
        index = rng.choice(np.unique(self._rows[:, 0]))
        return self._samples[int(index)], self._rows[self._rows[:, 0] == index, 1:]

    def _mine(self, rng: np.random.Generator, detect: Callable[[BoxSample, float], Boxes]) -> Floats:
        rows = []
        order = rng.permutation(len(self._samples)).tolist()
        if self._settings.empty_only:
            order = [index for index in order if not len(self._samples[index].corners)]
        for index in order[: self._settings.pictures]:
            sample = self._samples[index]
            rows += [[index, *box] for box in hard_negatives(sample, detect(sample, self._settings.min_score))]
        print(f"mined {len(rows)} hard negatives", flush=True)
        return np.array(rows).reshape(-1, 5)
