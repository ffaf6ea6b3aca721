"""The settings for the machine's place on the globe."""

from pydantic import Field

from fieldbot_core.schema import Section, Topic


class GnssSettings(Section):
    topic: Topic = Field(default="fix", description="NavSatFix; optional, for places on the globe and the boundary.")
    x_m: float = Field(default=0.0, description="The antenna, ahead of the rear axle.")
    y_m: float = Field(default=0.0, description="The antenna, left of the machine's centre.")
    height_m: float | None = Field(
        default=None,
        ge=0,
        le=10,
        description="The antenna, above the ground; 0 if the receiver allows for tilt itself. Unset: places are "
        "no surer than 15 cm.",
    )
    delay_s: float = Field(default=0.0, ge=-0.3, le=1, description="How much later than a fix its stamp is.")
    map_frame: str = Field(
        default="map", description="Where tf places `odom` in this frame, that is used. Empty: tf is not read."
    )
