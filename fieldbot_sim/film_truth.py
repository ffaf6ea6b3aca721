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
from fieldbot_nav.pickup.planner import make_tool
from fieldbot_sim.litter import Litter, band_of, scatter
from fieldbot_sim.map_score import score_map
from fieldbot_sim.materials import Materials
from fieldbot_sim.pick_judge import PickJudge, crossing
from fieldbot_sim.scenarios import simulated_jobs

_CLEAR_M = 4.0
"""No film lies this near the start or the end, so every scrap passes both camera and tool."""
_BESIDE_BAND_M = 1.0
"""A scrap counts as passed this far beside the band, for a machine that is off its line."""


class FilmTruth:
    def __init__(
        self,
        settings: Settings,
        cameras: Mapping[str, Camera],
        line_m: float,
        soil: Pixels,
        real: Sequence[Pixels],
        last_line_m: float | None = None,
    ) -> None:
        """Film lies over the tool's whole width, from the pass along `line_m` to that along `last_line_m`."""
        sim, self._cameras = settings.sim, cameras
        self._picks = bool(of_kind(simulated_jobs(settings), "film"))
        rng, per_m2 = np.random.default_rng([sim.seed, 3]), sim.film_per_m2 * self._picks
        right_m, left_m = band_of(make_tool(settings))
        self._passing_m = right_m - _BESIDE_BAND_M, left_m + _BESIDE_BAND_M
        lines_m = line_m, line_m if last_line_m is None else last_line_m
        band_m = min(lines_m) + right_m, max(lines_m) + left_m
        film, others = (scatter(rng, _CLEAR_M, sim.length_m - _CLEAR_M, per_m2, band_m) for _ in range(2))
        self.litter = Litter(film, others, sim, Materials(film=real), soil)
        self.judge = PickJudge(film, settings)
        self._last: Pose | None = None
        self._passings = np.empty((0, 3))
        """Each time that the down camera passed a scrap: where odometry had it then, and which it was."""

    def step(self, truth: Pose, odometry: Pose) -> None:
        if self._picks:
            self.judge.step(truth)
            self.litter.present[: len(self.judge.picked)] = ~self.judge.picked
            film, last, self._last = self.litter.film, self._last or truth, truth
            under = np.flatnonzero(crossing(film, last, truth, self._cameras["down"].position[0], self._passing_m))
            passings = np.column_stack([odometry.to_odom(truth.to_base(film[under])), under])
            self._passings = np.vstack([self._passings, passings])

    def figures(self, map_file: Path) -> dict[str, Any]:
        true_film = score_map(map_file, self._passings[:, :2], self._passings[:, 2])
        return {"picks": self.judge.figures(), "true_film": true_film}
