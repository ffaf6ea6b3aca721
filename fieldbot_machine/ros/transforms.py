"""tf2, which only a ROS installation has."""

from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from typing import Any

from fieldbot_core.values import Floats
from fieldbot_machine.ros import incoming

HAS_TF2 = find_spec("tf2_ros") is not None


def lookup_for(node: Any, base_frame: str) -> Callable[[str], Floats | None]:
    """Gives the transform from a frame to the base. It listens from the first call on, since `/tf` is a busy topic."""

    @cache
    def listener() -> Any:
        from tf2_ros import Buffer, TransformListener

        return TransformListener(Buffer(), node)

    def base_from(frame: str) -> Floats | None:
        if not HAS_TF2:
            return None
        from rclpy.time import Time
        from tf2_ros import TransformException

        try:
            return incoming.transform(
                listener().buffer.lookup_transform(base_frame, frame.lstrip("/"), Time()).transform
            )
        except TransformException:
            return None

    return base_from
