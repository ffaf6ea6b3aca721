"""The film that the world lays out, and what truly becomes of it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.jobs import of_kind
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_core.values import Pixels
from fieldbot_sim.litter import Litter, scatter
from fieldbot_sim.map_score import score_map
from fieldbot_sim.materials import Materials
from fieldbot_sim.pick_judge import PickJudge
from fieldbot_sim.scenarios import simulated_jobs

_CLEAR_M = 4.0
"""No film lies this near the start or the end, so every scrap passes both camera and tool."""


class FilmTruth:
    def __init__(
        self, settings: Settings, cameras: Mapping[str, Camera], line_m: float, soil: Pixels, real: Sequence[Pixels]
    ) -> None:
        sim, self._cameras = settings.sim, cameras
        self._picks = bool(of_kind(simulated_jobs(settings), "film"))
        rng, per_m2 = np.random.default_rng([sim.seed, 3]), sim.film_per_m2 * self._picks
        film, others = (
            scatter(rng, _CLEAR_M, sim.length_m - _CLEAR_M, per_m2) + np.array([0, line_m]) for _ in range(2)
        )
        self.litter = Litter(film, others, sim.seed, Materials(film=real), soil)
        self.judge = PickJudge(film, settings)
        self._passed = np.empty((0, 2))
        """The scraps that the down camera has passed, where odometry had them at that moment."""

    def step(self, truth: Pose, odometry: Pose) -> None:
        if self._picks:
            self.judge.step(truth)
            self.litter.present[: len(self.judge.picked)] = ~self.judge.picked
            ahead = self.litter.film[len(self._passed) :]
            under = ahead[ahead[:, 0] < truth.x_m + self._cameras["down"].position[0]]
            self._passed = np.vstack([self._passed, odometry.to_odom(truth.to_base(under))])

    def figures(self, map_file: Path) -> dict[str, Any]:
        return {"picks": self.judge.figures(), "true_film": score_map(map_file, self._passed)}
