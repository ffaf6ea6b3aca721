"""The topics, under their usual names. The last part of a name says how `ros/forms.py` puts it on the wire."""

from fieldbot_core.causes import Reason
from fieldbot_core.jobs import Job
from fieldbot_core.lens import Lens
from fieldbot_core.poses import Pose
from fieldbot_core.position import Anchor, MapLink, Tilt
from fieldbot_core.progress import Progress
from fieldbot_core.values import Adjustment, Boxes, Drive, Fix, Mask, PickTarget, Trajectory, Valves
from fieldbot_core.view import View
from fieldbot_machine.graph import Topic
from fieldbot_machine.values import Annotated, Busy, Capture, Classes, Event, NearbyScraps, PictureSize
from fieldbot_nav.lanes.navigator import Guidance
from fieldbot_nav.pickup.looks import Look
from fieldbot_nav.safety.gate import Status

ODOM, FIX = Topic("odom", Pose), Topic("fix", Fix)
IMU, MAP_LINK, ANCHOR = Topic("imu/data", Tilt), Topic("tf", MapLink), Topic("position/anchor", Anchor)
MASK = Topic("road/mask", Mask)
OFFSET, PATH, GUIDANCE = (Topic(name, Guidance) for name in ("road/offset", "road/path", "navigation/guidance"))
VIEWS = Topic("view/cameras", View)
PROGRESS = Topic("field/progress", Progress)
FILM_MAP = Topic("film/map", NearbyScraps)
SUCCEEDED, FAILED = Topic("pick/succeeded", PickTarget), Topic("pick/failed", PickTarget)
CMD_VEL, ACKERMANN = Topic("cmd_vel", Drive), Topic("ackermann_cmd", Drive)
ENGAGE, ENGAGED, ESTOP, OVERRIDE = (Topic(name, bool) for name in ("engage", "engaged", "estop", "override"))
STATE, STATUS = Topic("gate/state", Status), Topic("gate/status", Status)
ADJUSTMENT = Topic("gate/adjustment", Adjustment)
BUSY = Topic("gate/busy", Busy)
EVENTS, DECISIONS = Topic("site/events", Event), Topic("line/decisions", Event)


def pictures(camera: str) -> Topic:
    return Topic(f"{camera}/image_raw", Capture)


def compressed_pictures(camera: str) -> Topic:
    return Topic(f"{camera}/image_raw/compressed", Capture)


def camera_info(camera: str) -> Topic:
    return Topic(f"{camera}/camera_info", Lens)


def picture_size(job: Job) -> Topic:
    return Topic(f"{job.name}/picture_info", PictureSize)


def fault(job: Job) -> Topic:
    return Topic(f"{job.name}/fault", Reason)


def overlay(job: Job) -> Topic:
    return Topic(f"{job.name}/overlay", Annotated)


def boxes(job: Job) -> Topic:
    return Topic(f"{job.name}/boxes", Boxes)


def looks(job: Job) -> Topic:
    return Topic(f"{job.name}/looks", Look)


def detections(job: Job) -> Topic:
    return Topic(f"{job.name}/detections", Annotated)


def classes(job: Job) -> Topic:
    return Topic(f"{job.name}/classes", Classes)


def requests(source: str) -> list[Topic]:
    """How a source tells the gate what it wants: to go on, or a reason to stop."""
    return [Topic(f"{source}/drive", Drive), Topic(f"{source}/halt", Reason)]


def tool_commands(prefix: str) -> list[Topic]:
    kinds = {"target": PickTarget, "valves": Valves, "trajectory": Trajectory}
    return [Topic(f"{prefix}/{kind}", carries) for kind, carries in kinds.items()]
