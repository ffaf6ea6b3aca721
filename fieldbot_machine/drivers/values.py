"""What the drivers hear from their devices."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Joints:
    positions: Mapping[str, float]


@dataclass(frozen=True)
class Wheels:
    """From a steering board. A positive angle steers left."""

    angle_rad: float
    may_steer: bool
    """The steer switch is on, and nobody has taken the wheel."""
    work_switch: bool
    commanded: bool
    """It answers a steering command, not a hello."""


@dataclass(frozen=True)
class Sentence:
    """From a steering board's GNSS receiver and IMU."""

    time_of_day_s: float
    latitude_deg: float
    longitude_deg: float
    accuracy_m: float
    speed_m_s: float
    """Of the antenna, without a sign."""
    yaw_rad: float | None
    """It grows to the left, from a zero that depends on how the sensor was mounted or switched on."""


@dataclass(frozen=True)
class Exchange:
    """One write to a relay bank."""

    delay_s: float
    """From the command's stamp until half-way between the write and its answer."""
    error: str | None = None
