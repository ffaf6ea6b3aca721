"""Chooses a bag's topics for the cameras and the odometry."""

from collections.abc import Mapping, Sequence

from fieldbot_core.errors import InputError
from fieldbot_core.settings import Settings
from fieldbot_machine.ros.names import CAMERA_INFO, COMPRESSED, IMAGE, ODOMETRY, info_topic, ros_name

Topics = Mapping[str, str | None]
"""Types by name."""


def named(topics: Topics, wanted: str, types: Sequence[str]) -> list[str]:
    """Those with this name; a relative name matches in any namespace."""
    fitting = [topic for topic, kind in topics.items() if kind in types]
    exact = [topic for topic in fitting if topic.lstrip("/") == wanted.lstrip("/")]
    return exact or [topic for topic in fitting if topic.endswith(f"/{wanted}")]


def given_topic(camera: str, settings: Settings) -> str | None:
    name = ros_name(f"{camera}/image_raw", settings)
    return name if settings.camera(camera).topic or name != f"{camera}/image_raw" else None


def calibration_topics(topics: Topics, camera: str, pictures: str, settings: Settings) -> list[str]:
    """Beside the pictures, or where RealSense Viewer puts it."""
    beside = info_topic(pictures)
    places = [
        settings.topics.get(f"{camera}/camera_info"),
        beside,
        beside.replace("/image/camera_info", "/info/camera_info"),
    ]
    return [topic for place in places if place for topic in named(topics, place, (CAMERA_INFO,))][:1]


def camera_topics(topics: Topics, settings: Settings, cameras: Sequence[str], lone: str) -> dict[str, str]:
    """The picture topic of each of the `cameras` that the bag has. A bag's only camera, if unnamed, is `lone`."""
    pictures = [topic for topic, kind in topics.items() if kind in (IMAGE, COMPRESSED)]
    distinct = [topic for topic in pictures if topic.removesuffix("/compressed") not in set(pictures) - {topic}]
    if not distinct:
        raise InputError(f"the bag has no pictures; its topics are {', '.join(topics) or 'none'}")
    choices = f"the bag has {', '.join(pictures)}"
    chosen: dict[str, str] = {}
    lacking: list[str] = []
    for camera in cameras:
        if wanted := given_topic(camera, settings):
            found = named(topics, wanted, (IMAGE, COMPRESSED)) or named(topics, f"{wanted}/compressed", (COMPRESSED,))
            lacking += [] if found else [f"{camera}.topic is {wanted}, but {choices}"]
        else:
            found = [topic for topic in distinct if f"/{camera}/" in f"/{topic}"]
        if len(found) > 1:
            raise InputError(f"set {camera}.topic: {choices}")
        if found:
            chosen[camera] = found[0]
    if chosen:
        return chosen
    if lacking:
        raise InputError(lacking[0])
    if len(distinct) > 1 or any(f"/{camera}/" in f"/{distinct[0]}" for camera in ("front", "down", *settings.cameras)):
        raise InputError(f"set {lone}.topic: {choices}")
    return {lone: distinct[0]}


def odometry_topic(topics: Topics, settings: Settings) -> str | None:
    wanted = settings.replay.odom_topic
    every = [topic for topic, kind in topics.items() if kind == ODOMETRY]
    found = named(topics, wanted or ros_name("odom", settings), (ODOMETRY,)) or ([] if wanted else every)
    if len(found) > 1 or (wanted and not found):
        raise InputError(
            f"set replay.odom_topic to one of the bag's Odometry topics: {', '.join(every) or 'it has none'}"
        )
    return found[0] if found else None
