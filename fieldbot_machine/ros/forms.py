"""How each topic's values go on the wire, by the last part of its usual name."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from importlib.util import find_spec
from typing import Any, Literal

from fieldbot_core.drawing import draw_boxes, draw_mask
from fieldbot_core.explanations import described
from fieldbot_core.poses import Pose
from fieldbot_core.position import Anchor
from fieldbot_core.progress import Progress
from fieldbot_core.settings import Settings
from fieldbot_core.values import Adjustment, Boxes, Drive, Mask, ToolCommand
from fieldbot_machine.drivers import ros2_control
from fieldbot_machine.graph import Surroundings
from fieldbot_machine.ros import incoming, json_forms, look_form, names, outgoing
from fieldbot_machine.ros.detections import detections
from fieldbot_machine.ros.images import mask_from_message
from fieldbot_machine.ros.markers import markers
from fieldbot_machine.ros.outgoing import Fields, header
from fieldbot_machine.ros.preview import Previews
from fieldbot_machine.stages.gate import state_text
from fieldbot_machine.values import Annotated, Busy, Classes, Event, PictureSize
from fieldbot_nav.safety.limits import steering_angle

STRING, BOOL = "std_msgs/msg/String", "std_msgs/msg/Bool"


@dataclass(frozen=True)
class Form:
    type_name: str
    write: Callable[[Any, Settings], Fields | None] | None = None
    """It may give None, for a value of which this topic says nothing."""
    read: Callable[[Any, Surroundings], Any] | None = None
    """Pictures have none, since `Cameras` reads them for all nodes of a process."""
    delivery: Literal["reliable", "newest", "stream", "latched", "switch"] = "reliable"
    on_demand: bool = False
    """Written only while someone subscribes."""
    repeats: bool = False
    """It comes with every picture, and mostly differs from the last only by its stamp."""

    @property
    def is_installed(self) -> bool:
        """The PyPI wheels lack some message packages."""
        return find_spec(self.type_name.partition("/")[0]) is not None


def form_of(usual: str, settings: Settings) -> Form:
    kind = usual.rpartition("/")[2]
    if kind == "image_raw":
        return replace(_FORMS[kind], type_name=names.picture_type(names.ros_name(usual, settings)))
    if kind == "preview":  # Each topic keeps its own pace.
        return replace(_FORMS[kind], write=Previews())
    if kind == "cmd_vel" and not settings.gate.stamped:
        return Form(names.TWIST, lambda drive, _: outgoing.twist(drive), lambda twist, _: incoming.drive(0, twist))
    return _FORMS[kind]


def type_of(usual: str) -> str:
    return _FORMS[usual.rpartition("/")[2]].type_name


def _json(write: Callable[[Any], object], read: Callable[[Any], Any], **options: Any) -> Form:
    return Form(
        STRING,
        lambda value, _: json_forms.text(write(value)),
        lambda message, _: read(json.loads(message.data)),
        **options,
    )


def _overlay(annotated: Annotated, _: Settings) -> Fields:
    pixels, result = annotated.picture.pixels.copy(), annotated.result
    if isinstance(result, Mask):
        draw_mask(pixels, result)
    else:
        draw_boxes(pixels, result, annotated.classes)
    return outgoing.image(header(result.stamp_s, result.frame), pixels)


def _detections(annotated: Annotated, _: Settings) -> Fields:
    boxes = annotated.result
    assert isinstance(boxes, Boxes)
    return detections(header(boxes.stamp_s, boxes.frame), boxes, annotated.classes)


def _ackermann(drive: Drive, settings: Settings) -> Fields:
    command = {"speed": float(drive.speed_m_s), "steering_angle": steering_angle(drive, settings.vehicle)}
    return {"header": header(drive.stamp_s, settings.frames.base), "drive": command}


def _tool(type_name: str, read: Callable[[Any], ToolCommand]) -> Form:
    return Form(
        type_name, lambda command, own: outgoing.tool_command(command, own.frames), lambda message, _: read(message)
    )


_PICTURES = Form(
    names.IMAGE,
    lambda capture, _: outgoing.image(header(capture.stamp_s, capture.frame), capture.read().pixels),
    delivery="newest",
)
_DRIVE = Form(
    names.TWIST_STAMPED,
    lambda drive, own: {"header": header(drive.stamp_s, own.frames.base), "twist": outgoing.twist(drive)},
    lambda message, _: incoming.drive(incoming.seconds(message.header.stamp), message.twist),
)
_FLAG = Form(BOOL, lambda flag, _: {"data": flag}, lambda message, _: message.data)
_FORMS = {
    "clock": Form("rosgraph_msgs/msg/Clock"),
    "diagnostics": Form("diagnostic_msgs/msg/DiagnosticArray"),
    "tf_static": Form(names.TRANSFORMS),
    "tf": Form(
        names.TRANSFORMS,
        lambda link, own: outgoing.map_link(link, own.gnss.map_frame, own.frames.odom),
        lambda message, around: incoming.map_link(message, around.settings.gnss.map_frame, around.settings.frames.odom),
        "stream",
    ),
    "image_raw": _PICTURES,
    "compressed": replace(_PICTURES, type_name=names.COMPRESSED, write=None),
    "camera_info": Form(
        names.CAMERA_INFO,
        lambda lens, _: outgoing.camera_info(header(0.0, ""), lens),
        lambda message, _: incoming.lens(message),
        "newest",
        repeats=True,
    ),
    "picture_info": Form(
        names.CAMERA_INFO,
        lambda each, _: {"width": each.size[0], "height": each.size[1]},
        lambda info, _: PictureSize((info.width, info.height)),
        "latched",
    ),
    "odom": Form(
        names.ODOMETRY,
        lambda pose, own: outgoing.odometry(pose, own.frames.odom, own.frames.base),
        lambda message, around: incoming.pose(message, around.settings.frames.base, around.base_from),
        "stream",
    ),
    "fix": Form(names.FIX, lambda fix, _: outgoing.fix(fix), lambda message, _: incoming.fix(message), "stream"),
    "data": Form(
        names.IMU,
        lambda tilt, own: outgoing.imu(tilt, own.frames.base),
        lambda message, around: incoming.tilt(message, around.settings.frames.base, around.base_from),
        "stream",
    ),
    "anchor": _json(asdict, lambda tree: Anchor(**tree | {"map_from_odom": Pose(**tree["map_from_odom"])})),
    "mask": Form(
        names.IMAGE,
        lambda mask, _: outgoing.image(header(mask.stamp_s, mask.frame), mask.pixels),
        lambda message, _: replace(mask_from_message(message), frame=message.header.frame_id),
        "newest",
    ),
    "boxes": Form(
        "sensor_msgs/msg/PointCloud2",
        lambda boxes, _: outgoing.boxes(header(boxes.stamp_s, boxes.frame), boxes),
        lambda message, _: incoming.boxes(message),
    ),
    "looks": _json(look_form.look_tree, look_form.look),
    "overlay": Form(names.IMAGE, _overlay, on_demand=True),
    "preview": Form(names.COMPRESSED, delivery="newest", on_demand=True),
    "heartbeat": replace(_FLAG, delivery="newest"),
    "field": _json(str, str, delivery="latched"),
    "detections": Form("vision_msgs/msg/Detection2DArray", _detections, on_demand=True),
    "classes": _json(lambda classes: classes.names, Classes, delivery="latched"),
    "offset": Form(
        "geometry_msgs/msg/PoseWithCovarianceStamped",
        lambda each, own: each.lane and outgoing.offset(header(each.stamp_s, own.frames.base), each.lane),
    ),
    "path": Form(
        "nav_msgs/msg/Path",
        lambda each, own: outgoing.path(header(each.stamp_s, own.frames.base), each.lane),
        on_demand=True,
    ),
    "guidance": _json(asdict, json_forms.guidance, on_demand=True),
    "progress": _json(asdict, Progress.from_tree),
    "map": Form(
        "visualization_msgs/msg/MarkerArray",
        lambda nearby, own: markers(nearby.scraps, nearby.stamp_s, own.frames.odom),
        on_demand=True,
    ),
    **dict.fromkeys(("target", "succeeded", "failed"), _tool("geometry_msgs/msg/PoseStamped", incoming.target)),
    "valves": _tool("sensor_msgs/msg/JointState", incoming.valves),
    "valve_trajectory": Form("trajectory_msgs/msg/JointTrajectory", ros2_control.valve_trajectory),
    "joint_states": Form("sensor_msgs/msg/JointState", None, lambda message, _: ros2_control.joints(message), "stream"),
    "trajectory": _tool("trajectory_msgs/msg/JointTrajectory", incoming.trajectory),
    **dict.fromkeys(("drive", "cmd_vel"), _DRIVE),
    "ackermann_cmd": Form("ackermann_msgs/msg/AckermannDriveStamped", _ackermann),
    **dict.fromkeys(("halt", "fault"), _json(described, json_forms.reason)),
    "cameras": _json(asdict, json_forms.view),
    "engaged": _FLAG,
    "busy": Form(BOOL, lambda *_: {"data": True}, lambda *_: Busy()),
    **dict.fromkeys(("estop", "override"), replace(_FLAG, delivery="switch")),
    "state": Form(STRING, lambda status, _: {"data": state_text(status)}, delivery="latched"),
    "status": _json(json_forms.status_tree, json_forms.status, delivery="latched"),
    "adjustment": _json(asdict, lambda tree: Adjustment(**tree), delivery="latched"),
    **dict.fromkeys(("events", "decisions"), _json(lambda event: event.entry, Event)),
}
