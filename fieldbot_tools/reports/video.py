"""The overlay video: the cameras' newest pictures side by side."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from fieldbot_core.values import Picture, Pixels
from fieldbot_tools.reports.h264.encoder import KEY_EVERY, Encoder

HEIGHT = 360
_FRAMES_FOR_RATE = 10


def panel(picture: Picture) -> Pixels:
    """A copy of the picture at the video's height, to draw on."""
    width = min(max(2 * round(picture.size[0] * HEIGHT / picture.size[1] / 2), 16), 4 * HEIGHT)
    return cv2.resize(picture.pixels, (width, HEIGHT), interpolation=cv2.INTER_AREA)


class _Mp4:
    """Encodes each picture while the caller works on the next. OpenCV only puts them in their container."""

    def __init__(self, path: Path, fps: int, size: tuple[int, int]) -> None:
        self._encoder = Encoder(size)
        codec = cv2.VideoWriter.fourcc(*"avc1")
        raw = [cv2.VIDEOWRITER_PROP_RAW_VIDEO, 1, cv2.VIDEOWRITER_PROP_KEY_INTERVAL, KEY_EVERY]
        self._file = cv2.VideoWriter(str(path.absolute()), cv2.CAP_FFMPEG, codec, fps, size, raw)
        self._worker = ThreadPoolExecutor(1)
        self._pending: Future[None] = self._worker.submit(lambda: None)

    def write(self, pixels: Pixels) -> None:
        self._pending.result()
        self._pending = self._worker.submit(self._append, pixels)

    def release(self) -> None:
        self._worker.shutdown()
        self._file.release()
        self._pending.result()

    def _append(self, pixels: Pixels) -> None:
        self._file.write(np.frombuffer(self._encoder.encode(pixels), np.uint8)[None])


class OverlayVideo:
    def __init__(self, path: Path, cameras: Sequence[str]) -> None:
        self._path, self._cameras = path, cameras
        self._panels: dict[str, Pixels] = {}
        self._early: list[Picture] = []
        self._writer: _Mp4 | None = None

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
        self._writer = _Mp4(self._path, fps, self._early[0].size)
        for picture in self._early:
            self._writer.write(picture.pixels)
        self._early.clear()
