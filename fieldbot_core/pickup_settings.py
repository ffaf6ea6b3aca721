"""The settings of the film map and the tool."""

from typing import Literal

from pydantic import Field

from fieldbot_core.schema import Section


class PickupSettings(Section):
    tool: Literal["suction", "gantry"] = Field(default="suction", description="`suction` or `gantry`.")
    merge_m: float = Field(default=0.05, gt=0, description="Sightings this close together are one scrap.")
    strip_m: float = Field(default=0.3, ge=0.05, description="A longer strip gets a pick point for each such length.")
    odom_wait_s: float = Field(default=0.3, ge=0, le=2, description="How long a picture waits for its odometry.")
    feedback_s: float | None = Field(
        default=None,
        gt=0,
        description="How long to wait for `pick/succeeded`. Unset: a pick counts unless it is reported failed.",
    )
    retries: int = Field(default=1, ge=0, le=10, description="Further tries after a failed pick.")
    min_speed_m_s: float | None = Field(
        default=None, gt=0, description="Slow down as far as this where film is dense. Unset: never slow down."
    )
    map_folder: str = Field(
        default="~/.ros/fieldbot",
        description="For each field's file. Without `field.name`, each start makes a new one.",
    )


class SuctionSettings(Section):
    x_m: float = Field(default=-1.0, description="The line of nozzles, ahead of the rear axle.")
    y_m: float = Field(default=0.0, description="The middle of that line, left of the machine's centre.")
    nozzles: int = Field(default=12, ge=1, le=256, description="Numbered from the right.")
    pitch_m: float = Field(default=0.08, gt=0, description="From one nozzle to the next.")
    valve_delay_s: float = Field(default=0.05, ge=0, le=2, description="From the command until the air flows.")
    open_s: float = Field(default=0.15, ge=0.04, description="How long a valve stays open for a scrap.")
    max_open: int = Field(default=4, ge=1, description="The most valves that the fan can serve at once.")
    doubtful: bool = Field(default=True, description="Open spare valves also for boxes that are too weak for the map.")


class GantrySettings(Section):
    x_m: float = Field(default=-1.0, description="The middle of its reach, ahead of the rear axle.")
    y_m: float = Field(default=0.0, description="The middle of its reach, left of the machine's centre.")
    length_m: float = Field(default=1.0, gt=0, description="Its reach along the machine.")
    width_m: float = Field(default=0.96, gt=0, description="Its reach across the machine.")
    speed_m_s: float = Field(default=2.0, gt=0, description="Top speed of each axis.")
    accel_m_s2: float = Field(default=10.0, gt=0, description="Acceleration of each axis.")
    grip_s: float = Field(default=0.1, gt=0, description="From the command until the gripper has closed.")
    cycle_s: float = Field(default=0.3, gt=0, description="From then until it has dropped the scrap and can move.")
    tolerance_m: float = Field(default=0.03, gt=0, description="How far off a scrap the gripper may close.")
    order: Literal["best", "arrival"] = Field(default="best", description="`arrival` is first come, first served.")
