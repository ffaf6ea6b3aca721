"""The settings for finding the rows and steering through the field."""

from typing import Literal

from pydantic import Field

from fieldbot_core.schema import Section

TOP_SPEED_M_S = 10.0


class LaneSettings(Section):
    row_spacing_m: float = Field(default=0.76, ge=0.1, le=5, description="From one road to the next.")
    follow: Literal["road", "row"] = Field(default="road", description="`row` for a machine that straddles one.")
    range_m: float = Field(default=7.0, ge=1, le=40, description="How far ahead of the camera the fit looks.")
    max_blind_m: float = Field(default=1.5, ge=0, description="Distance on odometry alone before the lane is lost.")
    max_blind_s: float = Field(default=1.0, ge=0, description="Time on odometry alone before the lane is lost.")


class SteeringSettings(Section):
    enabled: bool = Field(default=True, description="False: a person drives, and `film_recovery` only picks.")
    speed_m_s: float = Field(
        default=1.0,
        gt=0,
        le=TOP_SPEED_M_S,
        description="Working speed; the gate passes no more. It can change while running.",
    )
    nudge_m: float = Field(default=0.0, description="Drive this far left of the line. It can change while running.")
    lookahead_s: float = Field(default=1.4, gt=0, description="Aim at the point that is this far ahead in time.")
    min_lookahead_m: float = Field(default=1.6, gt=0, description="But never at a nearer one.")
    implement_x_m: float = Field(default=0.0, description="The point to keep on the line: ahead of the rear axle.")
    implement_y_m: float = Field(default=0.0, description="The same point: left of the machine's centre.")
    row_end_m: float = Field(
        default=1.0, ge=0, description="Stop with the machine's front this far from the row's end."
    )
    engage_within_deg: float = Field(
        default=8.0, gt=0, le=45, description="Engage only at a smaller angle to the rows."
    )


class FieldSettings(Section):
    name: str | None = Field(
        default=None,
        pattern=r"^[^./\\\x00-\x1f][^/\\\x00-\x1f]*$",
        max_length=60,
        description="Work on this field's files, across starts and days. No slash, and no dot in front.",
    )
    boundary: str | None = Field(
        default=None, description="A GeoJSON, KML or shapefile of the ground that the machine may use. Needs GNSS."
    )
    turns: Literal["stop", "driver", "auto"] = Field(
        default="stop",
        description="At the row's end: `stop` short of it; run out and hand over to a `driver`; or turn (`auto`).",
    )
    working_width_m: float | None = Field(
        default=None, gt=0, le=60, description="What one pass covers. Unset: `vehicle.width_m`."
    )
    side: Literal["left", "right"] = Field(default="left", description="Where the field lies from the first pass.")
    passes: int | None = Field(
        default=None, ge=1, le=10_000, description="How many the field takes. Unset: as many as fit in the boundary."
    )
    headland_m: float | None = Field(
        default=None,
        gt=0,
        le=60,
        description="Bare ground beyond the rows' ends, and round each hole. Needed unless `turns` is `stop`.",
    )
    side_margin_m: float | None = Field(
        default=None, ge=0, description="Without a boundary: free headland beside the outer passes. Unset: 1 m."
    )
    turn_speed_m_s: float = Field(default=1.0, gt=0, le=2, description="On the headland.")
    bearing_deg: float | None = Field(
        default=None,
        ge=0,
        le=360,
        description="The passes' direction from true north, for starting with no row in view.",
    )
    odometry_slip: float = Field(
        default=0.015, gt=0, le=0.3, description="The share by which odometry's distances are usually off."
    )
    odometry_drift_deg_m: float = Field(
        default=0.06, gt=0, le=2, description="How far odometry's heading usually drifts in a metre."
    )
