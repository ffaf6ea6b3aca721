"""Many simulated drives: the driving scenarios, and approaches to a person."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from fieldbot_core.config import changed
from fieldbot_core.settings import Settings
from fieldbot_tools.tuning import drive

DRIVING = ("seedlings", "canopy", "stubble", "curve", "gaps", "weeds", "shadows", "slope", "row_end")
START = {"sim.length_m": 20, "sim.seed": 1}


def driving_scores(
    client: Any, settings: Settings, scenarios: Sequence[str], speeds: Sequence[float], seeds: int
) -> Iterator[dict[str, Any]]:
    tasks = {(name, speed): _submit(client, settings, name, speed, seeds) for name in scenarios for speed in speeds}
    results = client.gather(tasks)
    for (name, speed), runs in results.items():
        yield {"scenario": name, "m/s": speed} | _scores(runs)
    yield {"scenario": "all", "m/s": ""} | _scores([run for runs in results.values() for run in runs])


def _scores(runs: list[dict[str, Any]]) -> dict[str, Any]:
    own_cm = [100 * run["cross_track_p95_m"] for run in runs if run["cross_track_p95_m"] is not None] or [np.nan]
    errors_m = [error for run in runs for error in run["errors_m"]] or [np.nan]
    return {
        "driven m": round(sum(run["distance_m"] for run in runs)),
        "p95 cm": round(100 * float(np.percentile(errors_m, 95)), 2),
        "median run": round(float(np.median(own_cm)), 1),
        "worst run": round(max(own_cm), 1),
        "runs over 3 cm": sum(error >= 3 for error in own_cm),
        **{key: sum(run[key] for run in runs) for key in ("lane_changes", "plants_run_over", "needless_stops")},
        "slowdowns": sum(len(run["slowdowns"]) for run in runs),
        "within 2 sd": round(
            float(np.mean([run["offset_within_2_sd_share"] for run in runs if run["distance_m"]] or np.nan)), 3
        ),
        "never set off": sum(not run["distance_m"] for run in runs),
        "reasons": "; ".join({stop["reason"][:30] for run in runs for stop in run["stops"] if not stop["needed"]}),
    }


def approach_scores(client: Any, settings: Settings, speed_m_s: float, count: int) -> dict[str, Any]:
    """An approach counts only if the machine set off, and then stopped for the person."""
    runs = client.gather(_submit(client, settings, "person", speed_m_s, count))
    gaps = [run["person_gap_m"] for run in runs if any(stop["needed"] for stop in run["stops"])]
    return {
        "approaches": count,
        "stopped short": sum(gap > 0 for gap in gaps),
        "never set off": sum(not run["distance_m"] for run in runs),
        "smallest gap m": min(gaps, default=None),
        "median gap m": float(np.median(gaps)) if gaps else None,
        "failed seeds": [settings.sim.seed + index for index, run in enumerate(runs) if run["person_gap_m"] <= 0],
        "stopped too soon": {
            f"seed {settings.sim.seed + index}": f"{run['stops'][-1]['reason']}, {run['person_gap_m']} m short"
            for index, run in enumerate(runs)
            if run["stops"] and run["person_gap_m"] > 0 and not any(stop["needed"] for stop in run["stops"])
        },
    }


def _submit(client: Any, settings: Settings, scenario: str, speed_m_s: float, seeds: int) -> list[Any]:
    settings = changed(settings, "steering", speed_m_s=speed_m_s)
    return [
        client.submit(_drive, changed(settings, "sim", scenario=scenario, seed=settings.sim.seed + seed))
        for seed in range(seeds)
    ]


def _drive(settings: Settings) -> dict[str, Any]:
    """The run's summary, and its error every tenth of a metre from where it counts as settled."""
    summary = drive(settings)
    marks_m = np.arange(settings.sim.settle_m, summary["distance_m"], 0.1)
    return summary | {"errors_m": np.abs(np.interp(marks_m, *summary["track"])) if len(marks_m) else []}
