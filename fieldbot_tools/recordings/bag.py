"""ROS 1 and ROS 2 bags."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores, get_typestore

from fieldbot_core.errors import InputError
from fieldbot_core.rig import Rig
from fieldbot_core.ros import incoming
from fieldbot_core.ros.images import picture_from_message
from fieldbot_core.ros.topics import CAMERA_INFO, FIX, info_topic
from fieldbot_core.settings import Settings
from fieldbot_core.values import Floats
from fieldbot_tools.recordings.bag_topics import camera_topics, named, odometry_topic
from fieldbot_tools.recordings.events import Event, Shot, Unreadable

_SUFFIXES = (".bag", ".mcap", ".db3")


def is_bag(path: Path) -> bool:
    if path.is_dir():
        return (path / "metadata.yaml").exists() or any(file.suffix in _SUFFIXES for file in path.iterdir())
    return path.suffix in _SUFFIXES


class Bag:
    def __init__(self, path: Path, cameras: Sequence[str], lone: str, settings: Settings) -> None:
        self._path = path
        with self._open() as reader:
            topics = {name: info.msgtype for name, info in reader.topics.items() if info.msgcount}
            self._cameras = {topic: name for name, topic in camera_topics(topics, settings, cameras, lone).items()}
            self._odometry = odometry_topic(topics, settings.replay.odom_topic)
            self._fixes = named(topics, settings.gnss.topic, (FIX,))[:1]
            self.shots = sum(reader.topics[topic].msgcount for topic in self._cameras)
            self.rigs = {name: Rig(name, getattr(settings, name)) for name in self._cameras.values()}
            for topic, name in self._cameras.items():
                for _, _, info in _messages(reader, named(topics, info_topic(topic), (CAMERA_INFO,))):
                    self.rigs[name].reported_lens = incoming.lens(info)
                    break
                if self.rigs[name].needs_transform:
                    frame = next(_messages(reader, [topic]))[2].header.frame_id
                    self.rigs[name].reported_mount = _static_transform(reader, settings.frames.base, frame)

    def events(self) -> Iterator[Event]:
        with self._open() as reader:
            for topic, received_s, message in _messages(reader, [*self._cameras, *self._fixes, self._odometry or ""]):
                try:
                    if topic in self._cameras:
                        picture = picture_from_message(message)
                        yield Shot(self._cameras[topic], replace(picture, stamp_s=picture.stamp_s or received_s))
                    elif topic == self._odometry:
                        yield incoming.pose(message)
                    elif fix := incoming.fix(message):
                        yield fix
                except InputError as error:
                    yield Unreadable(f"{topic}: {error}")

    @contextmanager
    def _open(self) -> Iterator[AnyReader]:
        path = self._path
        files = sorted(file for file in path.iterdir() if file.suffix in _SUFFIXES) if path.is_dir() else []
        if files and not (path / "metadata.yaml").exists():
            if len(files) > 1:
                raise InputError(
                    f"{path} has several bag files and no metadata.yaml; name one, or run `ros2 bag reindex`"
                )
            path = files[0]
        try:
            reader = AnyReader([path], default_typestore=get_typestore(Stores.ROS2_JAZZY))
            if path.is_dir():  # AnyReader goes by the name, and takes a ROS 2 folder called `x.bag` for a ROS 1 file.
                reader.is2, reader.readers = True, [Reader(path)]
            with reader:
                yield reader
        except InputError:
            raise
        except Exception as error:  # A damaged file fails in the storage library, with that library's own errors.
            raise InputError(f"cannot read the bag {path}: {error or type(error).__name__}") from error


def _messages(reader: AnyReader, topics: Sequence[str]) -> Iterator[tuple[str, float, Any]]:
    if connections := [connection for connection in reader.connections if connection.topic in topics]:
        for connection, received_ns, raw in reader.messages(connections):
            yield connection.topic, received_ns * 1e-9, reader.deserialize(raw, connection.msgtype)


def _static_transform(reader: AnyReader, base: str, frame: str) -> Floats | None:
    """`base_from_frame` through `/tf_static`."""
    links = {
        link.child_frame_id.lstrip("/"): link
        for _, _, message in _messages(reader, [topic for topic in reader.topics if topic.endswith("tf_static")])
        for link in message.transforms
    }

    def to_root(name: str) -> tuple[str, Floats]:
        matrix, rest = np.eye(4), dict(links)
        while link := rest.pop(name.lstrip("/"), None):
            name, matrix = link.header.frame_id, incoming.transform(link.transform) @ matrix
        return name.lstrip("/"), matrix

    (root, root_from_base), (other_root, root_from_frame) = to_root(base), to_root(frame)
    return np.linalg.inv(root_from_base) @ root_from_frame if root == other_root and frame != base else None
