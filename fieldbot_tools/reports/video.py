"""The overlay video: the cameras' newest pictures side by side."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from fieldbot_core.values import Picture, Pixels

HEIGHT = 360
_FRAMES_FOR_RATE = 10


def panel(picture: Picture) -> Pixels:
    """A copy of the picture at the video's height, to draw on."""
    width = min(max(2 * round(picture.size[0] * HEIGHT / picture.size[1] / 2), 16), 4 * HEIGHT)
    return cv2.resize(picture.pixels, (width, HEIGHT), interpolation=cv2.INTER_AREA)


class OverlayVideo:
    def __init__(self, path: Path, cameras: Sequence[str]) -> None:
        self._path, self._cameras = path, cameras
        self._panels: dict[str, Pixels] = {}
        self._early: list[Picture] = []
        self._writer: cv2.VideoWriter | None = None

    def add(self, camera: str, stamp_s: float, pixels: Pixels) -> None:
        """The first camera sets the pace."""
        known = self._panels.get(camera, pixels)
        self._panels[camera] = pixels if pixels.shape == known.shape else cv2.resize(pixels, known.shape[1::-1])
        if camera != self._cameras[0] or len(self._panels) < len(self._cameras):
            return
        frame = np.hstack([self._panels[name] for name in self._cameras])
        if self._writer:
            self._writer.write(frame)
        else:
            self._early.append(Picture(stamp_s, frame))
            if len(self._early) == _FRAMES_FOR_RATE:
                self._start()

    def close(self) -> None:
        if self._early:
            self._start()
        if self._writer:
            self._writer.release()

    def _start(self) -> None:
        gaps = np.diff([picture.stamp_s for picture in self._early])
        fps = round(1 / np.clip(np.median(gaps), 0.005, 1)) if len(gaps) else 1
        self._writer = cv2.VideoWriter(
            str(self._path.absolute()), cv2.VideoWriter.fourcc(*"mp4v"), fps, self._early[0].size
        )
        for picture in self._early:
            self._writer.write(picture.pixels)
        self._early.clear()
