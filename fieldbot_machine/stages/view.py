"""Pictures and odometry in; each camera's view, and a request to the gate, out."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.errors import InputError
from fieldbot_core.explanations import explain
from fieldbot_core.field_settings import TOP_SPEED_M_S
from fieldbot_core.jobs import Job, cameras_of, of_kind
from fieldbot_core.lens import Lens
from fieldbot_core.poses import Pose, PoseHistory
from fieldbot_core.position import Tilt
from fieldbot_core.rig import Rig
from fieldbot_core.stamps import is_straggler
from fieldbot_core.values import Drive
from fieldbot_core.view import Slip, View
from fieldbot_machine.graph import Outputs, Stage, Surroundings
from fieldbot_machine.stages.spare_copies import SpareCopies
from fieldbot_machine.values import Capture
from fieldbot_nav.pickup.planner import make_tool
from fieldbot_nav.safety.sweep import Footprint
from fieldbot_nav.safety.zones import SLOW_ZONE, stop_zone_m
from fieldbot_perception.view import blame
from fieldbot_perception.view.check import Demands, ViewCheck

_SOIL_CONTRAST, _SCENE_CONTRAST = 0.1, 0.2
"""Real fields have 0.3 or more, and the people detector begins to fail at 0.15."""
_TILT_MEMORY_S, _SLIP_PER_SLOPE = 2.0, 0.35
_GRACE_S = 0.2
"""When one camera falls silent, the input that depends on it alone names it first."""


class ViewStage(Stage):
    """All cameras share one stage, since what they all see alike tells the wheels' slip from a camera's error."""

    def __init__(self, jobs: Sequence[Job], around: Surroundings) -> None:
        self._around, self._settings, self._poses = around, around.settings, PoseHistory()
        self._rigs = {name: Rig(name, self._settings.camera(name)) for name in cameras_of(jobs)}
        self._film_cameras = cameras_of(of_kind(jobs, "film"))
        self._copies = {name: SpareCopies() for name in self._rigs}
        self._checks: dict[str, ViewCheck] = {}
        self._views: dict[str, View] = {}
        self._faults: dict[str, Reason | None] = {}
        self._stamps_s: dict[str, float] = {}
        self._speed_m_s = TOP_SPEED_M_S
        self._tilt: Tilt | None = None

    def add_pose(self, pose: Pose, now_s: float) -> None:
        self._poses.add(pose)
        if pose.roll_rad:
            self.add_tilt(Tilt(pose.stamp_s, pose.roll_rad, pose.pitch_rad), now_s)

    def add_tilt(self, tilt: Tilt | None, now_s: float) -> None:
        if tilt and math.isfinite(tilt.roll_rad):
            last = self._tilt or tilt
            share = min(abs(tilt.stamp_s - last.stamp_s) / _TILT_MEMORY_S, 1)
            self._tilt = replace(tilt, roll_rad=last.roll_rad + share * (tilt.roll_rad - last.roll_rad))

    def add_lens(self, name: str, lens: Lens | InputError, now_s: float) -> None:
        self._rigs[name].reported_lens = lens

    def add_picture(self, name: str, capture: Capture, now_s: float) -> Outputs:
        self._copies[name].note_raw()
        return self._take(name, capture)

    def add_copy(self, name: str, capture: Capture, now_s: float) -> Outputs:
        return self._take(name, capture) if self._copies[name].is_needed() else ()

    def refuse(self, source: str, error: InputError, now_s: float) -> Outputs:
        return [error.reason(source)]

    def report(self, now_s: float) -> dict[str, object]:
        return {
            f"{name} {key}": value
            for name, view in self._views.items()
            for key, value in ({"clear": view.clear} | view.deviations).items()
        }

    def _take(self, name: str, capture: Capture) -> Outputs:
        if is_straggler(capture.stamp_s, self._stamps_s.get(name)):
            return
        if (
            not capture.stamp_s and name in self._stamps_s
        ):  # The gate would take the request's stamp for another clock's.
            yield Reason(Cause.STAMPS_ZERO, f"the {name} camera")
            return
        self._stamps_s[name] = capture.stamp_s
        captured_s = capture.stamp_s - self._settings.camera(name).delay_s
        if name not in self._checks or self._checks[name].is_due(captured_s):
            picture = capture.read()
            check = self._check(name, picture.size, capture.frame)
            check.add(replace(picture, stamp_s=captured_s))
            if check.has_looked:
                self._judge(name, check, capture.stamp_s)
                yield self._views[name]
        fault = next(filter(None, self._faults.values()), None)
        self.warning = explain(fault) if fault else None
        if fault or len(self._views) == len(self._rigs):
            stamps_s = self._stamps_s.values()
            yield fault or Drive(min(max(stamps_s), min(stamps_s) + _GRACE_S), self._speed_m_s)

    def _check(self, name: str, size: tuple[int, int], frame: str) -> ViewCheck:
        """It starts afresh for a new calibration or mount."""
        camera = self._rigs[name].camera_in(size, frame, self._around.base_from)
        if name not in self._checks or self._checks[name].camera is not camera:
            self._checks[name] = ViewCheck(name, camera, self._poses, self._demands(name))
        return self._checks[name]

    def _demands(self, name: str) -> Demands:
        """A film camera must see the tool's width, and any other the slow zone, in whatever direction it looks."""
        settings = self._settings
        if name in self._film_cameras:
            tool = make_tool(settings)
            area, middle_m = (
                Footprint(-np.inf, np.inf, (tool.left_m - tool.right_m) / 2),
                (tool.left_m + tool.right_m) / 2,
            )
        else:
            reach_m = SLOW_ZONE * stop_zone_m(settings, settings.steering.speed_m_s, settings.gate.max_age_s)
            area, middle_m = Footprint.of(settings).grown(reach_m, reach_m, reach_m), 0
        return Demands(
            lambda ground: area.touches(ground[:, None] - (0, middle_m)),
            _SOIL_CONTRAST if name in self._film_cameras else _SCENE_CONTRAST,
            settings.bonnet_share(name),
            settings.view.motion,
        )

    def _judge(self, name: str, check: ViewCheck, stamp_s: float) -> None:
        slip = blame.shared_slip([each.mount for each in self._checks.values()])
        maps, settings = name in self._film_cameras, self._settings.view
        if self._tilt:
            settings = settings.model_copy(
                update={"max_slip_deg": _SLIP_PER_SLOPE * abs(math.degrees(self._tilt.roll_rad))}
            )
        self._faults[name] = blame.beyond_correction(name, check.mount, slip, maps, settings) or check.blindness
        correction = blame.correction(check.mount, check.camera, slip, maps, settings)
        self._views[name] = View(stamp_s, name, check.is_clear and not self._faults[name], correction, slip or Slip())
        is_suspect = any(not each.is_clear or blame.is_suspect(each.mount, settings) for each in self._checks.values())
        self._speed_m_s = self._settings.zones.slow_speed_m_s if is_suspect else TOP_SPEED_M_S
