"""Odometry, fixes, tilt and tf in; the anchor of `odom` in `map` out. Without fixes it gives nothing."""

import math
from dataclasses import replace

from fieldbot_core.errors import InputError
from fieldbot_core.poses import Pose
from fieldbot_core.position import Anchor, MapLink, Tilt
from fieldbot_core.settings import Settings
from fieldbot_core.values import Fix
from fieldbot_machine import topics
from fieldbot_machine.graph import Input, Outputs, Stage, Surroundings, Wiring
from fieldbot_nav.position.locator import Locator

POSITION, TROUBLES = "position", "position troubles"
_SILENT_S = 3.0


def position_wiring(settings: Settings, beside: str) -> Wiring:
    """The IMU and tf are busy topics, and are read only where they can be of use."""
    inputs = [Input(topics.ODOM, PositionStage.add_pose), Input(topics.FIX, PositionStage.add_fix)]
    if settings.gnss.height_m:
        inputs.append(Input(topics.IMU, PositionStage.add_tilt))
    if settings.gnss.map_frame:
        inputs.append(Input(topics.MAP_LINK, PositionStage.add_link))
    return Wiring(POSITION, PositionStage, inputs, [topics.ANCHOR], beside=beside)


class PositionStage(Stage):
    def __init__(self, around: Surroundings) -> None:
        self._locator = Locator(around.settings.gnss)
        self._anchor: Anchor | None = None
        self._troubles: dict[str, None] = {}

    def add_pose(self, pose: Pose, now_s: float) -> Outputs:
        try:
            anchor = self._locator.add_pose(pose)
        except InputError:  # The gate hears the same odometry, and says what is wrong with it.
            return ()
        self._anchor, self.warning = anchor or self._anchor, self._trouble(pose.stamp_s)
        if self.warning:
            self._troubles[self.warning] = None
        return [anchor] if anchor else ()

    def add_fix(self, fix: Fix | None, now_s: float) -> None:
        if fix:
            self._locator.add_fix(replace(fix, stamp_s=fix.stamp_s or now_s))

    def add_tilt(self, tilt: Tilt | None, now_s: float) -> None:
        if tilt:
            self._locator.antenna.add_tilt(tilt)

    def add_link(self, link: MapLink | None, now_s: float) -> None:
        if link:
            self._locator.other.link = link

    def report(self, now_s: float) -> dict[str, object]:
        values: dict[str, object] = {TROUBLES: "; ".join(self._troubles)} if self._troubles else {}
        if anchor := self._anchor:
            heading = f"{math.degrees(anchor.heading_accuracy_rad):.1f}" if anchor.has_heading else "unknown"
            values["position from"] = "tf" if self._locator.other.is_used else "fixes"
            values |= {"position accuracy (m)": f"{anchor.accuracy_m:.3f}", "heading accuracy (deg)": heading}
        return values

    def _trouble(self, stamp_s: float) -> str | None:
        locator = self._locator
        if locator.lacks_odometry and not (locator.last_fix and abs(stamp_s - locator.last_fix.stamp_s) < _SILENT_S):
            return "there is no odometry at the fixes' stamps, so check their clock"
        if locator.last_fix and stamp_s - locator.last_fix.stamp_s > _SILENT_S:
            return "no usable fixes come"
        if locator.jumps.doubt_m:
            return "the fixes jump"
        if locator.other.disagrees:
            return "tf's map frame disagrees with the fixes, and is not used"
        if locator.antenna.lacks_tilt:
            return "neither imu/data nor odometry gives the tilt"
        return None
