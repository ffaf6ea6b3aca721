"""The topics' types, by the last parts of their names."""

from fieldbot_core.settings import CameraSettings

IMAGE, COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
CAMERA_INFO, ODOMETRY, FIX = "sensor_msgs/msg/CameraInfo", "nav_msgs/msg/Odometry", "sensor_msgs/msg/NavSatFix"
TWIST, TWIST_STAMPED = "geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped"

_TYPES = {
    "/clock": "rosgraph_msgs/msg/Clock",
    "/diagnostics": "diagnostic_msgs/msg/DiagnosticArray",
    "image_raw": IMAGE,
    "compressed": COMPRESSED,
    "camera_info": CAMERA_INFO,
    "picture_info": CAMERA_INFO,
    "odom": ODOMETRY,
    "overlay": IMAGE,
    "mask": IMAGE,
    "offset": "geometry_msgs/msg/PoseWithCovarianceStamped",
    "path": "nav_msgs/msg/Path",
    "boxes": "sensor_msgs/msg/PointCloud2",
    "map": "visualization_msgs/msg/MarkerArray",
    "target": "geometry_msgs/msg/PoseStamped",
    "succeeded": "geometry_msgs/msg/PoseStamped",
    "failed": "geometry_msgs/msg/PoseStamped",
    "trajectory": "trajectory_msgs/msg/JointTrajectory",
    "valves": "sensor_msgs/msg/JointState",
    "drive": TWIST_STAMPED,
    **dict.fromkeys(("halt", "fault", "state", "classes", "events", "decisions"), "std_msgs/msg/String"),
    **dict.fromkeys(("engaged", "estop", "override"), "std_msgs/msg/Bool"),
    "cmd_vel": TWIST_STAMPED,
}


def type_of(topic: str) -> str:
    return _TYPES.get(topic) or _TYPES[topic.rpartition("/")[2]]


def picture_topics(name: str, settings: CameraSettings) -> dict[str, str]:
    """What a camera's pictures may come on, with the types."""
    topics = [settings.topic] if settings.topic else [f"{name}/image_raw", f"{name}/image_raw/compressed"]
    return {topic: COMPRESSED if topic.endswith("/compressed") else IMAGE for topic in topics}


def info_topic(picture_topic: str) -> str:
    """`camera_info` lies beside the image topic, as image_transport has it."""
    folder, slash, _ = picture_topic.removesuffix("/compressed").rpartition("/")
    return f"{folder}{slash}camera_info"
