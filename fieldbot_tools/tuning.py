"""Tries combinations of settings on recordings or scenarios, and ranks them."""

import itertools
import math
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import cv2
import numpy as np

from fieldbot_core.config import changed
from fieldbot_core.errors import InputError
from fieldbot_core.schema import Tree, flatten, parse_assignments
from fieldbot_core.settings import Settings
from fieldbot_core.sim_settings import Scenario
from fieldbot_perception.backends.sharing import SharedBackends
from fieldbot_tools.recordings.opening import open_recording, replayed_events
from fieldbot_tools.replay import Replay
from fieldbot_tools.reports.columns import read_columns
from fieldbot_tools.simulation import simulate

MOST_CANDIDATES = 200
_ON_RECORDINGS = ("max:lane_share", "min:lane_changes", "min:lane_jitter_m")
_IN_SCENARIOS = ("min:needless_stops", "min:plants_run_over", "min:cross_track_p95_m")


@dataclass(frozen=True)
class Objective:
    figure: str
    sign: int

    @classmethod
    def parse(cls, text: str) -> "Objective":
        way, _, figure = text.partition(":")
        if way not in ("min", "max") or not figure:
            raise InputError(f"the objective {text!r} must be min:FIGURE or max:FIGURE, with a figure of summary.json")
        return cls(figure, 1 if way == "min" else -1)


def is_scenario(name: str) -> bool:
    return name in get_args(Scenario) and not Path(name).exists()


def default_objectives(inputs: Sequence[str]) -> Sequence[str]:
    return _IN_SCENARIOS if all(map(is_scenario, inputs)) else _ON_RECORDINGS


def combinations(sweeps: Sequence[str]) -> list[Tree]:
    """From words of the form `name=first,second`."""
    choices = {name: values.split(",") for name, _, values in (sweep.partition("=") for sweep in sweeps)}
    if len(choices) < len(sweeps):
        raise InputError("a setting is given to --try twice; list its values with commas")
    if fixed := [name for name in choices if name.startswith(("replay.", "topics.")) or name.endswith(".topic")]:
        raise InputError(f"{fixed[0]} chooses the input and cannot be swept; give it with --set")
    if (count := math.prod(map(len, choices.values()))) > MOST_CANDIDATES:
        raise InputError(f"that makes {count} combinations, and the limit is {MOST_CANDIDATES}; try fewer values")
    return [
        parse_assignments(f"{name}={value.strip()}" for name, value in zip(choices, values, strict=True))
        for values in itertools.product(*choices.values())
    ]


def try_all(
    client: Any, inputs: Sequence[str], candidates: Sequence[Settings], profile: str | None, seeds: int
) -> list[list[Tree]]:
    """For each candidate, its summaries. A recording is one task, and so is each drive in a scenario."""
    tasks = []
    for name in inputs:
        if is_scenario(name):
            tasks += [
                [
                    client.submit(drive, changed(each, "sim", scenario=name, seed=each.sim.seed + seed))
                    for each in candidates
                ]
                for seed in range(seeds)
            ]
        else:
            tasks.append(client.submit(replay_all, Path(name).absolute(), candidates, profile))
    return [list(map(_figures, summaries)) for summaries in zip(*client.gather(tasks), strict=True)]


def _figures(summary: Tree) -> Tree:
    """`stops` and `slowdowns` count by their number."""
    return {name: len(value) if isinstance(value, list) else value for name, value in flatten(summary).items()}


def drive(settings: Settings) -> Tree:
    """The summary of a simulated drive, and its `track`: distances and cross-track errors."""
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder:
        summary = simulate(settings, Path(folder), brief=True)
        return summary | {"track": read_columns(Path(folder, "track.csv"), ("distance_m", "cross_track_m"))}


def replay_all(path: Path, candidates: Sequence[Settings], profile: str | None) -> list[Tree]:
    """In step, so that each picture is decoded once and each model runs once on it."""
    recording, backends = open_recording(path, profile, candidates[0]), SharedBackends()
    with tempfile.TemporaryDirectory() as scratch:
        runs = []
        for index, settings in enumerate(candidates):
            (folder := Path(scratch, str(index))).mkdir()
            runs.append(Replay(recording, profile, settings, folder, brief=True, opener=backends.open))
        for event in replayed_events(recording, candidates[0].replay.speed_m_s):
            for run in runs:
                run.play(event)
        return [run.close(path.name, []) for run in runs]


def ranked(summaries: Sequence[Sequence[Tree]], objectives: Sequence[Objective]) -> list[tuple[int, Tree]]:
    """Candidates' numbers with their means, best first. Later objectives break ties; a run without the figure loses."""
    known = {
        name for runs in summaries for run in runs for name, value in run.items() if isinstance(value, int | float)
    }
    if unknown := [each.figure for each in objectives if each.figure not in known]:
        raise InputError(f"no run has the figure {unknown[0]}; choose --objective from {', '.join(sorted(known))}")
    rows = [
        {
            each.figure: round(float(np.array([run.get(each.figure) for run in runs], float).mean()), 5)
            for each in objectives
        }
        for runs in summaries
    ]
    return sorted(
        enumerate(rows),
        key=lambda row: [np.nan_to_num(each.sign * row[1][each.figure], nan=np.inf) for each in objectives],
    )
