"""The settings of the simulated GNSS receiver."""

from typing import Literal

from pydantic import Field

from fieldbot_core.schema import Section


class SimGnssSettings(Section):
    kind: Literal["none", "plain", "rtk"] = Field(
        default="none", description="`none`, `plain` (1.5 m off, drifting) or `rtk` (1.5 cm)."
    )
    rate_hz: float = Field(default=5.0, ge=0.5, le=20, description="Fixes a second.")
    dropouts_per_min: float = Field(
        default=0.5, ge=0, le=30, description="Gaps of 2 to 10 s. After one, RTK is 30 cm off for as long again."
    )
    jumps_per_min: float = Field(
        default=0.3, ge=0, le=30, description="For 0.2 to 5 s the fixes lie aside, and claim their usual accuracy."
    )
    jump_m: float = Field(default=1.0, gt=0, description="The largest such jump with RTK; five times that without.")
    height_m: float | None = Field(
        default=None, ge=0, description="The antenna's true height. Unset: `gnss.height_m`, or else 2.5 m."
    )
    imu: bool = Field(default=True, description="An IMU gives the machine's tilt.")
