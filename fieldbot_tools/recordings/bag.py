"""ROS 1 and ROS 2 bags as recordings."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from fieldbot_core.errors import InputError, SetupError
from fieldbot_core.position import MapLink, Tilt
from fieldbot_core.rig import Rig
from fieldbot_core.settings import Settings
from fieldbot_core.values import Fix, Floats, Frame
from fieldbot_machine.ros import incoming
from fieldbot_machine.ros.images import picture_from_message
from fieldbot_machine.ros.names import FIX, IMU, TRANSFORMS, ros_name
from fieldbot_tools.recordings.bag_files import BagFiles
from fieldbot_tools.recordings.bag_topics import calibration_topics, camera_topics, given_topic, named, odometry_topic
from fieldbot_tools.recordings.events import Event, Unreadable, Wanted, every


class Bag:
    def __init__(self, path: Path, cameras: Sequence[str], lone: str, settings: Settings) -> None:
        files = self.files = BagFiles(path)
        self.notes, self._base = files.notes, settings.frames.base
        self.base_from = cache(partial(_static_transform, files, self._base))
        self.cameras = {topic: name for name, topic in camera_topics(files.types, settings, cameras, lone).items()}
        """Their names by topic."""
        self.notes += [
            f"The {name} camera is left out: the bag has no {topic}."
            for name in cameras
            if (topic := given_topic(name, settings)) and name not in self.cameras.values()
        ]
        self.odometry = odometry_topic(files.types, settings)
        self.fixes = named(files.types, ros_name("fix", settings), (FIX,))[:1]
        self._gnss, self._odom = settings.gnss, settings.frames.odom
        self.imus = named(files.types, ros_name("imu/data", settings), (IMU,))[:1]
        self._links = named(files.types, "tf", (TRANSFORMS,))[:1] if settings.gnss.map_frame else []
        self.frames = sum(files.counts[topic] for topic in self.cameras)
        self.rigs = {name: Rig(name, settings.camera(name)) for name in self.cameras.values()}
        for topic, name in self.cameras.items():
            for info in filter(None, map(files.first, calibration_topics(files.types, name, topic, settings))):
                self.rigs[name].reported_lens = incoming.lens(info)
            if self.rigs[name].needs_transform and (picture := files.first(topic)):
                self.rigs[name].reported_mount = self.base_from(picture.header.frame_id)
                self.rigs[name].reported_frame = picture.header.frame_id

    def events(self, wanted: Wanted = every) -> Iterator[Event]:
        """A message without a stamp takes the time at which it was recorded."""
        placing = [*self.fixes, *(self._links if self.fixes else ()), *self.imus]
        numbers = count()
        for topic, received_s, decode in self.files.messages([*self.cameras, *placing, self.odometry or ""]):
            if topic in self.cameras and not wanted(next(numbers)):
                continue
            try:
                if topic in self.cameras:
                    picture = picture_from_message(decode())
                    yield Frame(self.cameras[topic], replace(picture, stamp_s=picture.stamp_s or received_s))
                elif topic == self.odometry:
                    pose = incoming.pose(decode(), self._base, self.base_from)
                    yield replace(pose, stamp_s=pose.stamp_s or received_s)
                elif reading := self._placing(topic, decode()):
                    yield replace(reading, stamp_s=reading.stamp_s or received_s)
            except SetupError:
                raise
            except InputError as error:
                yield Unreadable(f"{topic}: {error}")

    def _placing(self, topic: str, message: Any) -> Fix | Tilt | MapLink | None:
        if topic in self.fixes:
            return incoming.fix(message)
        if topic in self.imus:
            return incoming.tilt(message, self._base, self.base_from)
        return incoming.map_link(message, self._gnss.map_frame, self._odom)


def _static_transform(files: BagFiles, base: str, frame: str) -> Floats | None:
    """`base_from_frame` through `/tf_static`."""
    links: dict[str, Any] = {}
    for _, _, decode in files.messages([topic for topic in files.types if topic.endswith("tf_static")]):
        with suppress(InputError):
            links |= {link.child_frame_id.lstrip("/"): link for link in decode().transforms}

    def to_root(name: str) -> tuple[str, Floats]:
        matrix, rest = np.eye(4), dict(links)
        while link := rest.pop(name.lstrip("/"), None):
            name, matrix = link.header.frame_id, incoming.transform(link.transform) @ matrix
        return name.lstrip("/"), matrix

    (root, root_from_base), (other_root, root_from_frame) = to_root(base), to_root(frame)
    return np.linalg.inv(root_from_base) @ root_from_frame if root == other_root and frame != base else None
