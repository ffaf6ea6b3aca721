"""The settings for the machine's place on the globe."""

from pydantic import Field

from fieldbot_core.schema import Section, Topic


class GnssSettings(Section):
    topic: Topic = Field(default="fix", description="NavSatFix; optional, for GeoJSON.")
    x_m: float = Field(default=0.0, description="The antenna, ahead of the rear axle.")
    y_m: float = Field(default=0.0, description="The antenna, left of the machine's centre.")
