"""Simulated drives with a camera that is dirty or differs from its settings. Each must be corrected or must stop."""

from collections.abc import Iterator
from typing import Any

from fieldbot_core.config import changed
from fieldbot_core.flaw_settings import FlawSettings
from fieldbot_core.settings import Settings
from fieldbot_tools.tuning import drive

START = {"sim.length_m": 16, "sim.seed": 1, "sim.film_per_m2": 2, "steering.speed_m_s": 2}
_ON_LINE_M, _ON_MAP_M, _STOP_WITHIN_M = 0.03, 0.015, 3.0
_SETS_IN_M = 5.0


def _flaws(camera: str) -> Iterator[dict[str, Any]]:
    for side in ("left", "right", "top", "bottom"):
        yield {"mud_share": 0.5, "side": side, "from_m": _SETS_IN_M}
    yield from ({"mud_share": 0.3, "side": side, "from_m": _SETS_IN_M} for side in ("left", "right"))
    yield from ({"mud_share": 1, "from_m": from_m} for from_m in (0, _SETS_IN_M))
    yield {"glare_share": 0.4, "side": "right", "from_m": _SETS_IN_M}
    yield {"dust": 0.9, "from_m": _SETS_IN_M}
    yield {"shadow_share": 0.4, "side": "bottom"}
    yield from ({"mirrored": True}, {"upside_down": True})
    for angle in ("roll_deg", "pitch_deg", "yaw_deg") if camera == "front" else ("pitch_deg", "yaw_deg"):
        yield from ({angle: sign * size} for size in (1.5, 3, 9) for sign in (1, -1))
    yield from ({"height_m": sign * size} for size in (0.05, 0.1, 0.3) for sign in (1, -1))
    yield from ({"early_s": early_s} for early_s in (0.1, 0.25, 0.8))


def flaw_scores(client: Any, settings: Settings, cameras: list[str]) -> Iterator[dict[str, Any]]:
    """Each flaw in another field. A stop counts from where the flaw sets in to where the machine stands."""
    cases = [(camera, flaw) for camera in cameras for flaw in _flaws(camera)]
    tasks = [client.submit(_drive, settings, camera, flaw, index) for index, (camera, flaw) in enumerate(cases)]
    for (camera, flaw), task in zip(cases, tasks, strict=True):
        yield {"camera": camera, "flaw": " ".join(f"{name}={value}" for name, value in flaw.items())} | task.result()


def _drive(settings: Settings, camera: str, flaw: dict[str, Any], index: int) -> dict[str, Any]:
    scenario = "film" if camera == "down" else ("seedlings", "canopy", "stubble")[index % 3]
    sim = {"scenario": scenario, "seed": settings.sim.seed + index, "flaw": FlawSettings(camera=camera, **flaw)}
    summary = drive(changed(changed(settings, "sim", **sim), "people", enabled=False))
    plants = summary["plants_run_over"]
    if stop := next(iter(summary["stops"]), None):
        after_m = round(summary["distance_m"] - flaw.get("from_m", 0), 1)
        is_good = 0 <= after_m <= _STOP_WITHIN_M and "shadow_share" not in flaw
        return {"result": f"{stop['cause']} after {after_m} m", "plants": plants, "good": is_good and not plants}
    if camera == "down":
        error_m, limit_m = summary["true_film"]["median_error_m"], _ON_MAP_M
    else:
        error_m, limit_m = summary["cross_track_p95_m"], _ON_LINE_M
    is_good = error_m is not None and error_m <= limit_m and "from_m" not in flaw
    result = "nothing mapped" if error_m is None else f"{1000 * error_m:.0f} mm off"
    return {"result": result, "plants": plants, "good": is_good and not plants}
