"""Opens whatever `replay` is given."""

from collections.abc import Iterator
from pathlib import Path

from fieldbot_core.errors import InputError
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_tools.recordings.bag import Bag, is_bag
from fieldbot_tools.recordings.events import Event, Recording, Shot
from fieldbot_tools.recordings.footage import Footage

_CAMERAS = {None: ("front", "down"), "tractor": ("front",), "film_recovery": ("front", "down")}
_POSE_EVERY_S = 0.05


def open_recording(path: Path, profile: str | None, settings: Settings) -> Recording:
    """A single unnamed camera is the down camera in `film_recovery`, and otherwise the front one."""
    if profile not in _CAMERAS:
        raise InputError(f"replay runs the profiles tractor and film_recovery, not {profile!r}")
    if not path.exists():
        raise InputError(f"{path} does not exist")
    lone = "down" if profile == "film_recovery" else "front"
    if is_bag(path):
        return Bag(path, _CAMERAS[profile], lone, settings)
    inner = [path / name for name in ("frames", "images") if (path / name).is_dir()]
    return Footage(inner[0] if len(inner) == 1 else path, lone, settings)


def replayed_events(recording: Recording, speed_m_s: float | None) -> Iterator[Event]:
    """With a speed, odometry of a straight drive takes the place of the recording's own."""
    pose = None
    for event in recording.events():
        if speed_m_s is not None and isinstance(event, Shot):
            stamp_s = event.picture.stamp_s
            if pose is None or abs(stamp_s - pose.stamp_s) > 60:
                pose = Pose(stamp_s, pose.x_m if pose else 0.0, speed_m_s=speed_m_s)
                yield pose
            while pose.stamp_s < stamp_s:
                pose = pose.after(_POSE_EVERY_S)
                yield pose
        if speed_m_s is None or not isinstance(event, Pose):
            yield event
