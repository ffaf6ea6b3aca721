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

    def add(self, stamp_s: float, lane: Lane | None, measured: bool | None, status: str) -> None:
        numbers = [""] * 6
        self._frames += 1
        if lane:
            spreads = (math.sqrt(lane.covariance[index, index]) for index in (0, 1))
            numbers = [
                f"{value:.5f}"
                for value in (lane.offset_m, lane.heading_rad, lane.curvature_per_m, *spreads, lane.seen_to_m)
            ]
            self._valid += 1
            self._changes += (
                self._last_offset_m is not None and abs(lane.offset_m - self._last_offset_m) > self._row_spacing_m / 2
            )
            self._last_offset_m = lane.offset_m
        self._rows.writerow(
            [f"{stamp_s:.6f}", int(lane is not None), *numbers, "" if measured is None else int(measured), status]
        )

    def close(self) -> dict[str, Any]:
        self._file.close()
        return {
            "frames": self._frames,
            "lane_share": round(self._valid / max(self._frames, 1), 4),
            "lane_changes": self._changes,
        }
