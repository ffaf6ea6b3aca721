"""A video or a folder of pictures: one camera, with no calibration or odometry of its own."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2

from fieldbot_core.errors import InputError
from fieldbot_core.pictures import check_size, is_picture, list_pictures, needs_converting, read_picture
from fieldbot_core.rig import Rig
from fieldbot_core.settings import Settings
from fieldbot_core.values import Frame, Picture
from fieldbot_tools.recordings.events import Event, Unreadable, Wanted, every


class Footage:
    def __init__(self, path: Path, camera: str, settings: Settings) -> None:
        self._camera, self._fps = camera, settings.replay.fps
        self.notes: list[str] = []
        self.rigs = {camera: Rig(camera, settings.camera(camera))}
        if path.is_dir() or is_picture(path):
            files = list_pictures(path)
            self.frames, self._events = len(files), partial(self._pictures, files)
            if unread := [file.name for file in files if needs_converting(file)]:
                self.notes.append(f"Left out {len(unread)} pictures such as {unread[0]}; convert them to JPEG.")
        else:
            # With the scheme, FFmpeg takes a name with a colon for a file, not for an address.
            video = cv2.VideoCapture(f"file:{path.absolute()}", cv2.CAP_FFMPEG)
            if not video.isOpened():
                raise InputError(f"{path} is not a bag, a folder of pictures, or a video that OpenCV can read")
            check_size((int(video.get(cv2.CAP_PROP_FRAME_WIDTH)), int(video.get(cv2.CAP_PROP_FRAME_HEIGHT))), path)
            self.frames = max(int(video.get(cv2.CAP_PROP_FRAME_COUNT)), 0)
            self._events = partial(self._frames, video, path)

    def events(self, wanted: Wanted = every) -> Iterator[Event]:
        return self._events(wanted)

    def _pictures(self, files: list[Path], wanted: Wanted) -> Iterator[Event]:
        for index, file in enumerate(files):
            try:
                if wanted(index):
                    yield Frame(self._camera, Picture(index / self._fps, read_picture(file)))
            except InputError as error:
                yield Unreadable(str(error))

    def _frames(self, video: cv2.VideoCapture, path: Path, wanted: Wanted) -> Iterator[Event]:
        stamp_s, count = -1.0, 0
        period_s = 1 / (video.get(cv2.CAP_PROP_FPS) or self._fps)
        while video.grab():
            told_s = max(video.get(cv2.CAP_PROP_POS_MSEC) / 1000, 0)  # OpenCV 4 puts some first frames before zero.
            stamp_s, count = told_s if told_s > stamp_s else stamp_s + period_s, count + 1
            if wanted(count - 1) and (frame := video.retrieve())[0]:
                yield Frame(self._camera, Picture(stamp_s, frame[1]))
        video.release()
        if count < 0.95 * self.frames - 1:
            yield Unreadable(f"{path} ends after {count} of its {self.frames} frames")
