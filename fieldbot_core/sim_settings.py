"""The settings of the simulated world."""

from typing import Any, Literal, get_args

from pydantic import Field, model_validator

from fieldbot_core.flaw_settings import FlawSettings
from fieldbot_core.schema import Section
from fieldbot_core.sim_gnss_settings import SimGnssSettings

Scenario = Literal[
    "seedlings",
    "canopy",
    "stubble",
    "pairs",
    "beds",
    "shredded",
    "curve",
    "gaps",
    "weeds",
    "shadows",
    "slope",
    "row_end",
    "person",
    "film",
    "field",
]
_PASS_M = 16.0


class SimSettings(Section):
    scenario: Scenario = Field(default="film", description=f"One of {', '.join(get_args(Scenario))}.")
    seed: int = Field(default=0, ge=0, description="Chooses the field's look and the noise.")
    length_m: float = Field(
        default=40.0,
        gt=0,
        le=100_000,
        description=f"The distance to drive; on a whole field, of a pass. In `field`: {_PASS_M:g}.",
    )
    start_offset_m: float = Field(default=0.05, description="The machine starts this far left of its line.")
    start_heading_deg: float = Field(default=2.0, description="And turned this far to the left.")
    settle_m: float = Field(default=10.0, ge=0, description="Cross-track error is scored from here on.")
    camera_hz: float = Field(default=10.0, ge=1, le=50, description="Pictures a second.")
    camera_delay_s: float = Field(default=0.15, ge=0, description="From capture until a picture arrives.")
    film_per_m2: float = Field(default=1.0, gt=0, le=30, description="Scraps on the ground in `film`.")
    film_shortest_m: float = Field(default=0.06, ge=0.005, le=0.5, description="The shortest of those scraps.")
    film_longest_m: float = Field(default=0.22, ge=0.005, le=0.5, description="The longest of them.")
    soil_photos: str | None = Field(
        default=None, description="Real soil from above for the ground: a folder, or a file pattern."
    )
    film_photos: str | None = Field(
        default=None, description="A COCO set whose outlined film is laid out in place of generated film."
    )
    steering_lag_s: float = Field(default=0.2, gt=0, description="Time constant of the steering.")
    braking_m_s2: float | None = Field(
        default=None, gt=0, description="The true braking. Unset: `vehicle.braking_m_s2`."
    )
    reaction_s: float | None = Field(
        default=None, ge=0, le=5, description="From a lower command until it truly brakes. Unset: `zones.reaction_s`."
    )
    slip: float = Field(default=0.01, ge=0, le=0.3, description="Wheel slip, along and sideways, that odometry misses.")
    drift_deg_m: float = Field(default=0.05, description="Odometry's heading drifts this much a metre.")
    shake_deg: float = Field(default=0.25, ge=0, le=5, description="The cameras' nodding and rolling at 1 m/s, RMS.")
    exposure_s: float = Field(default=0.003, ge=0, le=0.05, description="Gives motion blur.")
    slope_deg: float = Field(default=6.0, ge=-20, le=20, description="In `slope`, the ground falls so to the right.")
    headland_m: float | None = Field(
        default=None, gt=0, le=60, description="Their true depth. Unset: up to 1 m more than `field.headland_m`."
    )
    slant_deg: float = Field(default=15.0, ge=0, le=40, description="A whole field's ends slant by up to this.")
    hole_m: float = Field(default=0.0, ge=0, le=50, description="The side of a square hole in a whole field's middle.")
    bystander: Literal["standing", "walking", "lying", "small", "obstacle"] = Field(
        default="standing",
        description="In `person`: `standing`, `walking` in from the side, `lying`, `small` or an `obstacle`.",
    )
    people_photos: str | None = Field(
        default=None,
        description="In `person`: a folder of cut-outs from `fieldbot cutouts`, in place of drawn figures.",
    )
    flaw: FlawSettings = FlawSettings()
    gnss: SimGnssSettings = SimGnssSettings()

    @model_validator(mode="before")
    @classmethod
    def _passes_are_short(cls, given: Any) -> Any:
        return {"length_m": _PASS_M} | given if isinstance(given, dict) and given.get("scenario") == "field" else given
