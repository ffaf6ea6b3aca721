"""Events on disk: JSON Lines with snapshots, under a quota."""

import itertools
import json
import math
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from fieldbot_core.drawing import draw_polygon, draw_text
from fieldbot_core.errors import InputError
from fieldbot_core.values import Floats, Pixels, box_outline

FORMAT_VERSION = 1
_LOG_SHARE = 0.05
"""Of the quota, for the log; and as much again for the one before it."""
_SNAPSHOT_PX = 1280


def snapshot(pixels: Pixels, event: dict[str, Any], polygons: Iterable[Floats] = ()) -> Pixels:
    scale = min(1.0, _SNAPSHOT_PX / max(pixels.shape))
    drawn = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    for outline in (*polygons, *(box_outline(np.array(box)) for box in event["boxes"])):
        draw_polygon(drawn, outline * scale)
    draw_text(drawn, " ".join(event[key] for key in ("label", "kind", "zone", "process") if event.get(key)))
    return drawn


class Journal:
    def __init__(self, log: Path, quota_mb: float = math.inf) -> None:
        """Goes on with what an earlier run left there. It deletes only snapshots and logs that it has named."""
        self.log, self._quota = log, quota_mb * 1e6
        self._folder = log.parent / "snapshots"
        try:
            log.parent.mkdir(parents=True, exist_ok=True)
            files = sorted(self._folder.glob(f"{log.stem}-{'[0-9]' * 9}.jpg"))
            self._snapshots = deque((file, file.stat().st_size) for file in files)
            with log.open("a+b") as file:  # A power cut may have left half a line.
                file.seek(max(file.tell() - 1, 0))
                file.write(b"\n" * (file.read() not in (b"", b"\n")))
        except OSError as error:
            raise InputError(f"cannot keep a log in {log.parent}: {error.strerror}") from error
        self._bytes = sum(size for _, size in self._snapshots)
        self._numbers = itertools.count(int(files[-1].stem[-9:]) + 1 if files else 1)

    def write(self, event: dict[str, Any], picture: Pixels | None) -> None:
        """Adds `snapshot` to the event. The line is tried even when the snapshot does not fit the disk."""
        event |= {"format_version": FORMAT_VERSION, "snapshot": None}
        try:
            try:
                if picture is not None:
                    event["snapshot"] = self._save(cv2.imencode(".jpg", picture)[1].tobytes())
            finally:
                self._append(json.dumps(event) + "\n")
        except OSError as error:
            raise InputError(f"cannot write to {self.log.parent}: {error.strerror}") from error

    def _save(self, jpeg: bytes) -> str | None:
        room = self._quota * (1 - 2 * _LOG_SHARE) - len(jpeg)
        if room < 0:
            return None
        while self._bytes > room:
            oldest, size = self._snapshots.popleft()
            oldest.unlink(missing_ok=True)
            self._bytes -= size
        file = self._folder / f"{self.log.stem}-{next(self._numbers):09d}.jpg"
        self._snapshots.append((file, len(jpeg)))
        self._bytes += len(jpeg)
        self._folder.mkdir(exist_ok=True)
        file.write_bytes(jpeg)
        return f"{self._folder.name}/{file.name}"

    def _append(self, line: str) -> None:
        if self.log.exists() and self.log.stat().st_size + len(line) > self._quota * _LOG_SHARE:
            self.log.replace(self.log.with_suffix(".1.jsonl"))
        with self.log.open("a", encoding="utf-8") as file:
            file.write(line)
