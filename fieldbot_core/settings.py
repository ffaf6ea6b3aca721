"""All settings together. The same names serve in the YAML file, as ROS parameters and after `--set`."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field, field_validator, model_validator

from fieldbot_core.cab_settings import CabSettings
from fieldbot_core.driver_settings import BaseSettings, RelaySettings
from fieldbot_core.errors import InputError
from fieldbot_core.field_settings import TOP_SPEED_M_S, FieldSettings, LaneSettings, SteeringSettings
from fieldbot_core.model_settings import (
    ApplianceSettings,
    ExcavatorSettings,
    FilmSettings,
    ModelSettings,
    PeopleSettings,
)
from fieldbot_core.pickup_settings import GantrySettings, PickupSettings, SuctionSettings
from fieldbot_core.position_settings import GnssSettings
from fieldbot_core.schema import Section, Topic
from fieldbot_core.sim_settings import SimSettings
from fieldbot_core.view_settings import ViewSettings
from fieldbot_core.watch_settings import LineSettings, SiteSettings


class Mount(Section):
    x_m: float = Field(default=0.0, description="Ahead of the rear axle.")
    y_m: float = Field(default=0.0, description="Left of the machine's centre.")
    height_m: float = Field(gt=0, le=30, description="Above the ground.")
    pitch_deg: float = Field(ge=-45, le=135, description="Tilt below the horizon; 90 looks straight down.")
    yaw_deg: float = Field(default=0.0, description="Turn to the left.")
    roll_deg: float = Field(default=0.0, description="Clockwise, seen from behind the camera.")


class CameraSettings(Section):
    topic: Topic | None = Field(
        default=None,
        description="Image topic; one that ends in `/compressed` is read as CompressedImage. "
        "Unset: `<camera>/image_raw` and `<camera>/image_raw/compressed`.",
    )
    calibration: str | None = Field(
        default=None, description="A ROS, OpenCV or Kalibr YAML file. Unset: `camera_info` beside the image topic."
    )
    hfov_deg: float | None = Field(
        default=None, gt=5, lt=170, description="Horizontal field of view, for a camera with no calibration file."
    )
    mount: Mount | None = Field(default=None, description="Unset: from tf2.")
    delay_s: float = Field(default=0.0, ge=-0.3, le=0.5, description="How much later than the capture its stamps are.")


class FurtherCameraSettings(CameraSettings):
    job: Literal["people", "film"] = Field(description="`people` stops the machine; `film` feeds the film map.")
    bonnet_share: float = Field(
        default=0.0, ge=0, le=0.8, description="The share of its picture, at the bottom, that shows the machine."
    )


class Body(NamedTuple):
    front_m: float
    width_m: float
    braking_m_s2: float


SAMPLE_BODY = Body(front_m=3.0, width_m=2.0, braking_m_s2=1.5)


class VehicleSettings(Section):
    kind: Literal["ackermann", "differential"] = Field(
        default="ackermann", description="`ackermann` or `differential`."
    )
    wheelbase_m: float = Field(default=2.0, gt=0, description="Ackermann: between the axles.")
    max_steer_deg: float = Field(default=30.0, gt=0, lt=90, description="Ackermann: largest wheel angle.")
    max_steer_rate_deg_s: float = Field(default=30.0, gt=0, description="Ackermann: fastest change of that angle.")
    max_yaw_rate_deg_s: float = Field(default=30.0, gt=0, description="Differential: fastest turn.")
    max_yaw_accel_deg_s2: float = Field(default=60.0, gt=0, description="Differential: fastest change of the turn.")
    accel_m_s2: float = Field(default=1.0, gt=0, description="For setting off, and for slowing to the row's end.")
    braking_m_s2: float | None = Field(
        default=None, gt=0, description="What it surely achieves after a zero command. Needed to engage."
    )
    front_m: float | None = Field(
        default=None, ge=0, description="Its foremost point, ahead of the rear axle. Needed to engage."
    )
    rear_m: float = Field(
        default=1.0,
        ge=0,
        description="Its hindmost point, behind the rear axle. The tool and the implement also count.",
    )
    width_m: float | None = Field(default=None, gt=0, description="With its implement. Needed to engage.")

    @property
    def unmeasured(self) -> list[str]:
        return [f"vehicle.{name}" for name in Body._fields if getattr(self, name) is None]

    @property
    def body(self) -> Body:
        """The sample machine fills the gaps, so that lanes and people can be shown. The gate never engages on that."""
        return SAMPLE_BODY._replace(**{name: own for name in Body._fields if (own := getattr(self, name)) is not None})


class ZoneSettings(Section):
    margin_m: float = Field(
        default=2.0, ge=0, description="The stop zone reaches this far beyond the stopping distance."
    )
    side_m: float = Field(default=1.0, ge=0, description="And this far beside the machine.")
    reaction_s: float = Field(default=0.4, ge=0, description="Until the next picture, and from a zero until it brakes.")
    slow_speed_m_s: float = Field(default=0.5, gt=0, description="While someone is in the slow zone.")
    crop_height_m: float = Field(
        default=0.4,
        ge=0,
        description="Crop may hide this much of anyone's legs. A box's size tells when it hides more.",
    )
    clear_s: float | None = Field(
        default=None,
        ge=1,
        description="Forget a weak obstacle once its place has been in view, and empty, for this long. Unset: never.",
    )
    sure_score: float = Field(
        default=0.6, ge=0, le=1, description="An obstacle is weak until its boxes' scores add up to this."
    )
    bonnet_share: float = Field(
        default=0.0, ge=0, le=0.8, description="The share of the front picture, at its bottom, that shows the machine."
    )


class GateSettings(Section):
    rate_hz: float = Field(default=30.0, ge=5, le=200, description="`cmd_vel` is sent at least this often.")
    max_age_s: float = Field(default=0.5, gt=0, le=5, description="Stop when an input's newest stamp is older.")
    max_silence_s: float = Field(
        default=0.24, gt=0, le=5, description="Stop when an input brings nothing new for longer."
    )
    min_rate_hz: float = Field(default=5.0, gt=0, description="Stop when an input comes less often.")
    estop_heartbeat: bool = Field(default=False, description="Also stop when `estop` is silent or too slow.")
    max_speed_m_s: float = Field(
        default=3.0,
        gt=0,
        le=TOP_SPEED_M_S,
        description="While running, the working speed may be raised to this, or to its first value.",
    )
    max_nudge_m: float = Field(default=0.15, ge=0, description="The largest `steering.nudge_m` to either side.")
    stamped: bool = Field(default=True, description="`cmd_vel` is TwistStamped; false makes it Twist.")


class FrameSettings(Section):
    base: str = Field(default="base_link", description="On the ground under the rear axle.")
    odom: str = Field(default="odom", description="The frame of the odometry.")


class NodeSettings(Section):
    share_process: bool = Field(
        default=True, description="All but the gate, the drivers and the cab share a process. False: each has its own."
    )


class ReplaySettings(Section):
    odom_topic: Topic | None = Field(default=None, description="Unset: `odom`, or the bag's only Odometry topic.")
    fps: float = Field(default=10.0, gt=0, description="The frame rate of a folder of pictures.")
    speed_m_s: float | None = Field(
        default=None, description="Assume a straight drive at this speed, in place of odometry."
    )
    video: bool = Field(default=True, description="Write the overlay video (also for the simulator).")


class Settings(Section):
    front: CameraSettings = CameraSettings()
    down: CameraSettings = CameraSettings()
    cameras: dict[Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")], FurtherCameraSettings] = Field(default={})
    topics: dict[str, Topic] = Field(
        default={}, description="Another name for a topic or for the service `engage`, such as `topics.odom`."
    )
    frames: FrameSettings = FrameSettings()
    nodes: NodeSettings = NodeSettings()
    road: ModelSettings = ModelSettings()
    lane: LaneSettings = LaneSettings()
    steering: SteeringSettings = SteeringSettings()
    field: FieldSettings = FieldSettings()
    vehicle: VehicleSettings = VehicleSettings()
    base: BaseSettings = BaseSettings()
    gate: GateSettings = GateSettings()
    cab: CabSettings = CabSettings()
    people: PeopleSettings = PeopleSettings()
    view: ViewSettings = ViewSettings()
    zones: ZoneSettings = ZoneSettings()
    film: FilmSettings = FilmSettings()
    pickup: PickupSettings = PickupSettings()
    suction: SuctionSettings = SuctionSettings()
    relays: RelaySettings = RelaySettings()
    gantry: GantrySettings = GantrySettings()
    gnss: GnssSettings = GnssSettings()
    excavator: ExcavatorSettings = ExcavatorSettings()
    site: SiteSettings = SiteSettings()
    appliance: ApplianceSettings = ApplianceSettings()
    line: LineSettings = LineSettings()
    replay: ReplaySettings = ReplaySettings()
    sim: SimSettings = SimSettings()

    @field_validator("cameras")
    @classmethod
    def _names_are_free(cls, cameras: dict[str, FurtherCameraSettings]) -> dict[str, FurtherCameraSettings]:
        if taken := set(cameras) & set(cls.model_fields):
            raise ValueError(f"{min(taken)} is the name of a section of the settings; call the camera something else")
        return cameras

    @model_validator(mode="after")
    def _nudge_is_allowed(self) -> "Settings":
        if abs(self.steering.nudge_m) > self.gate.max_nudge_m:
            raise ValueError(f"steering.nudge_m is beyond gate.max_nudge_m, which is {self.gate.max_nudge_m:g}")
        return self

    def camera(self, name: str) -> CameraSettings:
        cameras = {"front": self.front, "down": self.down, **self.cameras}
        if name not in cameras:
            raise InputError(f"there is no camera {name}; choose from {', '.join(cameras)}, or set cameras.{name}.job")
        return cameras[name]

    def bonnet_share(self, camera: str) -> float:
        if camera in self.cameras:
            return self.cameras[camera].bonnet_share
        return self.zones.bonnet_share if camera == "front" else 0.0
