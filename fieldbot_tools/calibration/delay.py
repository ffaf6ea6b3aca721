"""How late a camera's stamps are against odometry, from the motion that both see."""

from collections.abc import Iterable, Iterator
from typing import Any

import cv2
import numpy as np
from scipy.optimize import least_squares

from fieldbot_core.camera import Camera
from fieldbot_core.errors import InputError
from fieldbot_core.poses import Pose
from fieldbot_core.rig import Rig
from fieldbot_core.values import Floats, Frame, Picture, Pixels
from fieldbot_tools.recordings.events import Event
from fieldbot_tools.threads import mapped

_DELAYS_S = np.arange(-0.3, 0.5, 0.001)
_MAX_ERROR_S = 0.01
_FINEST = np.array([0.001, 0.0001])
"""No step is trusted to better than this, in metres and radians."""
_FEWEST_POINTS = 20
_WORKING_PX, _RANGE = 640, 3.5
"""Ground up to that many camera heights away is followed."""
_ADVICE = "record half a minute over textured ground in which the machine starts, stops and weaves"


def camera_delay(events: Iterable[Event], rig: Rig) -> tuple[float, dict[str, Any]]:
    poses: list[Pose] = []

    def pairs() -> Iterator[tuple[Picture, Picture, Camera]]:
        last = None
        for event in events:
            if isinstance(event, Pose):
                poses.append(event)
            elif isinstance(event, Frame) and event.camera == rig.name:
                if last and 0 < event.picture.stamp_s - last.stamp_s < 0.3:
                    yield last, event.picture, rig.camera(event.picture.size)
                last = event.picture

    with mapped(lambda pair: _step(*pair), pairs()) as found:
        steps = list(filter(None, found))
    if len(poses) < 2:
        raise InputError("the recording has no odometry")
    stamps, course = _course(poses)
    steps = [step for step in steps if stamps[0] < step[0] - _DELAYS_S[-1] and step[1] - _DELAYS_S[0] < stamps[-1]]
    if len(steps) < 20:
        raise InputError(f"the ground could be followed over only {len(steps)} pictures with odometry; {_ADVICE}")
    times, seen = np.hsplit(np.array(steps), [2])
    costs = np.array([_cost(times - delay_s, seen, stamps, course) for delay_s in _DELAYS_S])
    likely = _DELAYS_S[costs <= costs.min() + 2]  # Two standard deviations either way.
    error_s = max(float(np.ptp(likely)) / 4, 0.001)
    if error_s > _MAX_ERROR_S or likely[0] == _DELAYS_S[0] or likely[-1] == _DELAYS_S[-1]:
        raise InputError(f"this recording does not fix a delay between −0.3 and 0.5 s; {_ADVICE}")
    return round(float(_DELAYS_S[costs.argmin()]), 3), {"steps": len(steps), "error_s": error_s}


def _course(poses: list[Pose]) -> tuple[Floats, Floats]:
    """Stamps, and the distance and heading by then."""
    stamps, x_m, y_m, yaw = np.array(sorted((each.stamp_s, each.x_m, each.y_m, each.yaw_rad) for each in poses)).T
    ahead = np.diff(x_m) * np.cos(yaw[1:]) + np.diff(y_m) * np.sin(yaw[1:])
    return stamps, np.array([np.cumsum([0, *ahead]), np.unwrap(yaw)])


def _cost(times: Floats, seen: Floats, stamps: Floats, course: Floats) -> float:
    """The negative log likelihood. Scale and drift are free, since wheels slip and plants stand above the ground."""
    cost = 0.0
    for own, told, finest in zip(seen.T, course, _FINEST, strict=True):
        design = np.column_stack([np.diff(np.interp(times, stamps, told)), np.diff(times)])
        misses = own - design @ np.linalg.lstsq(design, own, rcond=None)[0]
        cost += len(own) * np.log(np.abs(misses).mean() + finest) / 2
    return float(cost)


def _step(first: Picture, second: Picture, camera: Camera) -> tuple[float, ...] | None:
    """Both stamps, and the distance and the turn between them. The camera's nodding and rolling are fitted too."""
    scale = min(1.0, _WORKING_PX / first.size[0])
    before, after = (_grey(picture, scale) for picture in (first, second))
    if before.shape != after.shape or (start := cv2.goodFeaturesToTrack(before, 300, 0.01, 8)) is None:
        return None
    ground = camera.to_ground((start.reshape(-1, 2) + 0.5) / scale - 0.5)
    is_near = np.linalg.norm(ground - camera.position[:2], axis=1) < _RANGE * camera.position[2]
    if is_near.sum() < _FEWEST_POINTS:
        return None
    start, ground = start[is_near], ground[is_near]
    end, found, _ = cv2.calcOpticalFlowPyrLK(before, after, start, start.copy(), maxLevel=4)
    back, _, _ = cv2.calcOpticalFlowPyrLK(after, before, end, end.copy(), maxLevel=4)
    rays = camera.lens.rays((end.reshape(-1, 2) + 0.5) / scale - 0.5) @ camera.base_from_optical[:3, :3].T
    good = (found.ravel() > 0) & (np.linalg.norm((back - start).reshape(-1, 2), axis=1) < 0.7) & np.isfinite(rays[:, 0])
    if good.sum() < _FEWEST_POINTS:
        return None
    ground, rays, moved = ground[good], rays[good], np.zeros((good.sum(), 3))

    def misfit(motion: Floats) -> Any:
        distance_m, turn_rad, roll, pitch = motion.tolist()
        moved[:, :2] = Pose(0, speed_m_s=distance_m, yaw_rate_rad_s=turn_rad).after(1).to_base(ground)
        lines = (moved - camera.position) @ cv2.Rodrigues(np.array([roll, pitch, 0]))[0]
        lengths = np.sqrt(np.einsum("ij,ij->i", lines, lines))[:, None]
        return np.asarray(lines / lengths - rays).ravel() * (camera.lens.fx * scale)

    distance_m, turn_rad, _, _ = least_squares(misfit, np.zeros(4), loss="soft_l1", f_scale=0.3, x_scale="jac").x
    return first.stamp_s, second.stamp_s, distance_m, turn_rad


def _grey(picture: Picture, scale: float) -> Pixels:
    return cv2.resize(
        cv2.cvtColor(picture.pixels, cv2.COLOR_BGR2GRAY), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA
    )
