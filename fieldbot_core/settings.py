"""Every setting. The same names serve in the YAML file, as ROS parameters and after `--set`."""

from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import Field, field_validator, model_validator

from fieldbot_core.errors import InputError
from fieldbot_core.schema import Section
from fieldbot_core.watch_settings import LineSettings, SiteSettings

Topic = Annotated[str, Field(pattern=r"^(/|~/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*$")]
BackendName = Literal["cpu", "cuda", "tensorrt", "openvino", "torch"]
TOP_SPEED_M_S = 10.0
_MODEL = "A shipped model's name or a bundle's folder."
_BACKEND = "ONNX Runtime's `cpu`, `cuda` or `tensorrt`; `openvino`; or `torch`."
_MAX_HZ = "Pictures that come faster are skipped."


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


class ModelSettings(Section):
    model: str = Field(default="road", description=_MODEL)
    backend: BackendName = Field(default="openvino", description=_BACKEND)
    threads: int = Field(default=1, ge=1, le=64, description="Threads for inference.")


class DetectorSettings(ModelSettings):
    model: str = Field(default="film", description=_MODEL)
    backend: BackendName = Field(default="cpu", description=_BACKEND)
    input_px: int | None = Field(
        default=None,
        ge=64,
        le=2048,
        description="Scale pictures to this long side; more finds smaller things. Unset: the bundle's size.",
    )
    min_score: float | None = Field(default=None, ge=0, le=1, description="Unset: the bundle's threshold.")
    max_hz: float = Field(default=15.0, gt=0, description=_MAX_HZ)


class PeopleSettings(DetectorSettings):
    model: str = Field(default="people", description=_MODEL)
    max_hz: float = Field(default=10.0, gt=0, description=_MAX_HZ)
    enabled: bool = Field(default=True, description="False: the machine does not stop for people.")


class ExcavatorSettings(DetectorSettings):
    model: str = Field(default="excavator", description=_MODEL)
    max_hz: float = Field(default=2.0, gt=0, description=_MAX_HZ)


class ApplianceSettings(DetectorSettings):
    model: str = Field(default="appliance", description=_MODEL)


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
    map_folder: str = Field(default="~/.ros/fieldbot", description="The node saves a new film map here at each start.")


class SuctionSettings(Section):
    x_m: float = Field(default=-1.0, description="The line of nozzles, ahead of the rear axle.")
    y_m: float = Field(default=0.0, description="The middle of that line, left of the machine's centre.")
    nozzles: int = Field(default=12, ge=1, le=256, description="Numbered from the right.")
    pitch_m: float = Field(default=0.08, gt=0, description="From one nozzle to the next.")
    valve_delay_s: float = Field(default=0.05, ge=0, le=2, description="From the command until the air flows.")
    open_s: float = Field(default=0.15, ge=0.04, description="How long a valve stays open for a scrap.")
    max_open: int = Field(default=4, ge=1, description="The most valves that the fan can serve at once.")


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


class GnssSettings(Section):
    topic: Topic = Field(default="fix", description="NavSatFix; optional, for GeoJSON.")
    x_m: float = Field(default=0.0, description="The antenna, ahead of the rear axle.")
    y_m: float = Field(default=0.0, description="The antenna, left of the machine's centre.")


class ReplaySettings(Section):
    odom_topic: Topic | None = Field(default=None, description="Unset: `odom`, or the bag's only Odometry topic.")
    fps: float = Field(default=10.0, gt=0, description="The frame rate of a folder of pictures.")
    speed_m_s: float | None = Field(
        default=None, description="Assume a straight drive at this speed, in place of odometry."
    )
    video: bool = Field(default=True, description="Write the overlay video (also for the simulator).")


Scenario = Literal[
    "seedlings", "canopy", "stubble", "curve", "gaps", "weeds", "shadows", "slope", "row_end", "person", "film"
]


class SimSettings(Section):
    scenario: Scenario = Field(default="film", description=f"One of {', '.join(get_args(Scenario))}.")
    seed: int = Field(default=0, ge=0, description="Chooses the field's look and the noise.")
    length_m: float = Field(default=40.0, gt=0, le=100_000, description="The distance to drive.")
    start_offset_m: float = Field(default=0.05, description="The machine starts this far left of its line.")
    start_heading_deg: float = Field(default=2.0, description="And turned this far to the left.")
    settle_m: float = Field(default=10.0, ge=0, description="Cross-track error is scored from here on.")
    camera_hz: float = Field(default=10.0, ge=1, le=50, description="Pictures a second.")
    camera_delay_s: float = Field(default=0.15, ge=0, description="From capture until a picture arrives.")
    film_per_m2: float = Field(default=1.0, gt=0, le=30, description="Scraps on the ground in `film`.")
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
    people_photos: str | None = Field(
        default=None,
        description="In `person`: a folder of cut-outs from `fieldbot cutouts`, in place of drawn figures.",
    )


class Settings(Section):
    front: CameraSettings = CameraSettings()
    down: CameraSettings = CameraSettings()
    cameras: dict[Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")], FurtherCameraSettings] = Field(default={})
    topics: dict[str, Topic] = Field(
        default={}, description="Another name for a topic or for the service `engage`, such as `topics.odom`."
    )
    frames: FrameSettings = FrameSettings()
    road: ModelSettings = ModelSettings()
    lane: LaneSettings = LaneSettings()
    steering: SteeringSettings = SteeringSettings()
    vehicle: VehicleSettings = VehicleSettings()
    gate: GateSettings = GateSettings()
    people: PeopleSettings = PeopleSettings()
    zones: ZoneSettings = ZoneSettings()
    film: DetectorSettings = DetectorSettings()
    pickup: PickupSettings = PickupSettings()
    suction: SuctionSettings = SuctionSettings()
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
