"""`lane.csv`, one row a picture, and its summary."""

import csv
import math
from pathlib import Path
from typing import Any

from fieldbot_core.values import Lane

COLUMNS = (
    *("stamp_s", "valid", "offset_m", "heading_rad", "curvature_per_m"),
    *("offset_sd_m", "heading_sd_rad", "seen_to_m", "measured", "status"),
)


class LaneLog:
    def __init__(self, path: Path, row_spacing_m: float) -> None:
        self._file = path.open("w", newline="", encoding="utf-8")
        self._rows = csv.writer(self._file)
        self._rows.writerow(COLUMNS)
        self._row_spacing_m = row_spacing_m
        self._last_offset_m: float | None = None
        self._frames = self._valid = self._changes = 0
        self._squared_steps = 0.0

    def add(self, stamp_s: float, lane: Lane | None, measured: bool, status: str) -> float:
        """Returns how bad the frame looks: 1 without a lane, 0.5 if blind, or else the offset's step in spacings."""
        numbers, step_m = [""] * 6, 0.0
        self._frames += 1
        if lane:
            spreads = (math.sqrt(lane.covariance[index, index]) for index in (0, 1))
            numbers = [
                f"{value:.5f}"
                for value in (lane.offset_m, lane.heading_rad, lane.curvature_per_m, *spreads, lane.seen_to_m)
            ]
            step_m = 0.0 if self._last_offset_m is None else abs(lane.offset_m - self._last_offset_m)
            self._valid += 1
            self._changes += step_m > self._row_spacing_m / 2
            self._squared_steps += step_m**2
            self._last_offset_m = lane.offset_m
        self._rows.writerow([f"{stamp_s:.6f}", int(lane is not None), *numbers, int(measured), status])
        return 1.0 if lane is None else max(0.5 * (not measured), step_m / self._row_spacing_m)

    def close(self) -> dict[str, Any]:
        self._file.close()
        return {
            "frames": self._frames,
            "lane_share": round(self._valid / max(self._frames, 1), 4),
            "lane_changes": self._changes,
            "lane_jitter_m": round(math.sqrt(self._squared_steps / max(self._valid - 1, 1)), 5),
        }
