"""What the topics are called on this machine."""

from fieldbot_core.settings import Settings

IMAGE, COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
CAMERA_INFO, ODOMETRY, FIX = "sensor_msgs/msg/CameraInfo", "nav_msgs/msg/Odometry", "sensor_msgs/msg/NavSatFix"
TWIST, TWIST_STAMPED = "geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped"
IMU, TRANSFORMS = "sensor_msgs/msg/Imu", "tf2_msgs/msg/TFMessage"
GLOBAL_TOPICS = ("clock", "diagnostics", "tf", "tf_static")


def ros_name(usual: str, settings: Settings) -> str:
    """`topics.*` comes first, then a camera's own `topic` and `gnss.topic`."""
    if usual in settings.topics:
        return settings.topics[usual]
    camera, _, rest = usual.partition("/")
    if rest == "image_raw":
        return settings.camera(camera).topic or usual
    if rest == "image_raw/compressed":
        return f"{ros_name(f'{camera}/image_raw', settings).removesuffix('/compressed')}/compressed"
    if rest == "camera_info":
        return info_topic(ros_name(f"{camera}/image_raw", settings))
    return settings.gnss.topic if usual == "fix" else f"/{usual}" if usual in GLOBAL_TOPICS else usual


def picture_type(topic: str) -> str:
    return COMPRESSED if topic.endswith("/compressed") else IMAGE


def info_topic(picture_topic: str) -> str:
    """`camera_info` lies beside the image topic, as image_transport has it."""
    folder, slash, _ = picture_topic.removesuffix("/compressed").rpartition("/")
    return f"{folder}{slash}camera_info"
