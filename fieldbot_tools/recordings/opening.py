"""Opens whatever `replay` is given."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path

from fieldbot_core.errors import InputError
from fieldbot_core.jobs import WATCHING, Job, of_kind, profile_jobs
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_core.values import Frame, Picture
from fieldbot_tools.recordings.bag import Bag
from fieldbot_tools.recordings.bag_files import is_bag
from fieldbot_tools.recordings.events import Event, Recording, Unreadable
from fieldbot_tools.recordings.footage import Footage

_POSE_EVERY_S = 0.05


def open_recording(path: Path, profile: str | None, settings: Settings) -> Recording:
    """A single unnamed camera is the down camera in `film_recovery`, and otherwise the front one."""
    watches = profile in WATCHING
    cameras = ["front"] if watches else ["front", *settings.cameras]
    if profile is None or of_kind(profile_jobs(profile, settings), "film"):
        cameras.append("down")
    return open_cameras(path, cameras, "down" if profile == "film_recovery" else "front", settings)


def open_cameras(path: Path, cameras: Sequence[str], lone: str, settings: Settings) -> Recording:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if is_bag(path):
        return Bag(path, cameras, lone, settings)
    inner = [path / name for name in ("frames", "images") if (path / name).is_dir()]
    return Footage(inner[0] if len(inner) == 1 else path, lone, settings)


def spread_pictures(recording: Recording, most: int) -> Iterator[tuple[int, Picture]]:
    """About that many, evenly over the recording, with their numbers."""
    return pictures_at(recording, count(0, max(1, math.ceil(recording.frames / most))))


def pictures_at(recording: Recording, numbers: Iterable[int]) -> Iterator[tuple[int, Picture]]:
    """There are numbers, and they rise. The next picture stands in for a damaged one, and no others are decoded."""
    coming, number, cause, is_empty = iter(numbers), -1, "it is empty", True
    due = next(coming)

    def wanted(offered: int) -> bool:
        nonlocal number
        number = offered
        return number >= due

    for event in recording.events(wanted):
        if isinstance(event, Unreadable):
            cause = event.cause
        elif isinstance(event, Frame):
            yield number, event.picture
            due, is_empty = next((each for each in coming if each > number), -1), False
            if due < 0:
                return
    if is_empty:
        raise InputError(f"no picture of the recording could be read: {cause}")


def replayed_jobs(recording: Recording, profile: str | None, settings: Settings) -> list[Job]:
    """Those of the profile's jobs whose camera was recorded."""
    jobs = [job for job in profile_jobs(profile or "film_recovery", settings) if job.camera in recording.rigs]
    if not jobs:
        raise InputError("with steering.enabled and people.enabled false, a front camera has nothing to do")
    return jobs


def replayed_events(recording: Recording, speed_m_s: float | None) -> Iterator[Event]:
    """With a speed, odometry of a straight drive takes the place of the recording's own."""
    pose = None
    for event in recording.events():
        if speed_m_s is not None and isinstance(event, Frame):
            stamp_s = event.picture.stamp_s
            if pose is None or abs(stamp_s - pose.stamp_s) > 60:
                pose = Pose(stamp_s, pose.x_m if pose else 0.0, speed_m_s=speed_m_s)
                yield pose
            while pose.stamp_s < stamp_s:
                pose = pose.after(_POSE_EVERY_S)
                yield pose
        if speed_m_s is None or not isinstance(event, Pose):
            yield event
