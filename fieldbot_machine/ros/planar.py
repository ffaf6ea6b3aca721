"""YUV pictures that hold all of their brightness first and their colour after it, such as NV12."""

from typing import Any, NamedTuple

import cv2
import numpy as np

from fieldbot_core.errors import InputError
from fieldbot_core.values import Pixels


class _Layout(NamedTuple):
    across: int
    down: int
    """Pixels that share one colour."""
    interleaved: bool
    v_first: bool


PLANAR = {
    "nv12": _Layout(2, 2, True, False),
    "nv21": _Layout(2, 2, True, True),
    "nv16": _Layout(2, 1, True, False),
    "nv61": _Layout(2, 1, True, True),
    "nv24": _Layout(1, 1, True, False),
    "nv42": _Layout(1, 1, True, True),
    "i420": _Layout(2, 2, False, False),
    "yv12": _Layout(2, 2, False, True),
}
_BT601 = np.array([[1.164, 2.018, 0], [1.164, -0.391, -0.813], [1.164, 0, 1.596]])
_BGR_FROM_YUV = np.column_stack([_BT601, -_BT601 @ (16, 128, 128)])


def planar_pixels(message: Any, encoding: str) -> Pixels:
    """As BGR, by BT.601 with brightness from 16 to 235, which is also how cv_bridge reads packed YUV."""
    layout, width, height = PLANAR[encoding], message.width, message.height
    if width % layout.across or height % layout.down:
        raise InputError(f"a {encoding} picture cannot be {width}x{height}")
    stride, rows = _luma_plane(message, encoding)
    data = np.frombuffer(message.data, np.uint8)
    luma = data[: stride * height].reshape(height, stride)[:, :width]
    shape = rows // layout.down, stride // layout.across
    colour = data[stride * rows :][: 2 * shape[0] * shape[1]]
    pairs = colour.reshape(*shape, 2) if layout.interleaved else np.moveaxis(colour.reshape(2, *shape), 0, -1)
    pairs = np.ascontiguousarray(pairs[: height // layout.down, : width // layout.across])
    if layout.down == 2:
        return cv2.cvtColorTwoPlane(luma, pairs, cv2.COLOR_YUV2BGR_NV21 if layout.v_first else cv2.COLOR_YUV2BGR_NV12)
    pairs = pairs.repeat(layout.across, axis=1)
    return cv2.transform(np.dstack([luma, pairs[..., ::-1] if layout.v_first else pairs]), _BGR_FROM_YUV)


def _luma_plane(message: Any, encoding: str) -> tuple[int, int]:
    """Its bytes a row, and its rows. Drivers give as `step` either that stride, or all bytes over the height."""
    layout, size = PLANAR[encoding], len(message.data)
    planes = 1 + 2 / (layout.across * layout.down)
    strides = [message.step, message.step / planes]
    if size == message.width * message.height * planes:
        strides.append(message.width)
    for stride in strides:
        if stride >= message.width and stride % layout.across == 0 and size >= stride * message.height * planes:
            # Hardware may fill the planes up to a multiple of 16 rows or more.
            rows = size / (stride * planes)
            return int(stride), int(rows) if rows % 16 == 0 and rows < message.height + 64 else message.height
    raise InputError(
        f"a {message.width}x{message.height} {encoding} picture has step {message.step} and {size} bytes: too few"
    )
