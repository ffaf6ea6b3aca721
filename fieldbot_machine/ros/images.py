"""Image messages as pictures: through cv_bridge on a ROS installation, and rosbags-image elsewhere."""

import io
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
from rosbags.image import image_to_cvimage

from fieldbot_core.errors import InputError
from fieldbot_core.pictures import MAX_PIXELS, decode_picture
from fieldbot_core.values import Mask, Picture, Pixels
from fieldbot_machine.ros.incoming import seconds

Converter = Callable[[Any, str], Pixels]
_CHANNELS = {"mono": 1, "bgr": 3, "rgb": 3, "bgra": 4, "rgba": 4} | {
    f"bayer_{order}": 1 for order in ("rggb", "bggr", "gbrg", "grbg")
}
_PIXEL_BYTES = {f"{name}{bits}": count * bits // 8 for name, count in _CHANNELS.items() for bits in (8, 16)}
_PIXEL_BYTES |= {"yuv422": 2, "yuv422_yuy2": 2}
_ALIASES = {"8UC1": "mono8", "8UC3": "bgr8", "8UC4": "bgra8", "uyvy": "yuv422", "yuyv": "yuv422_yuy2"}


@cache
def node_converter() -> Converter:
    if find_spec("cv_bridge") is None:
        return image_to_cvimage
    try:
        from cv_bridge import CvBridge

        converter: Converter = CvBridge().imgmsg_to_cv2
        converter(_flat(SimpleNamespace(encoding="rgb8", data=np.zeros((2, 2, 3), np.uint8), is_bigendian=0)), "bgr8")
    except (ImportError, AttributeError, KeyError, SystemError) as error:
        raise InputError(
            f"cv_bridge does not work with NumPy {np.__version__} and OpenCV {cv2.__version__}; "
            "install Fieldbot with: pip install -c constraints-ros.txt ."
        ) from error
    return converter


def picture_from_message(message: Any, convert: Converter = image_to_cvimage) -> Picture:
    """From an Image or a CompressedImage."""
    raw = _decompressed(message) if hasattr(message, "format") else _packed(message)
    return Picture(seconds(message.header.stamp), raw.data if raw.encoding == "bgr8" else convert(_flat(raw), "bgr8"))


def mask_from_message(message: Any) -> Mask:
    if message.encoding != "mono8":
        raise InputError(f"a road mask must be mono8, not {message.encoding}")
    return Mask(seconds(message.header.stamp), _packed(message).data[..., 0])


def _packed(message: Any) -> SimpleNamespace:
    """The pixels' bytes, checked and without the rows' padding, which rosbags-image would misread."""
    encoding = _ALIASES.get(message.encoding, message.encoding)
    if encoding not in _PIXEL_BYTES:
        raise InputError(
            f"encoding {message.encoding!r} is not a colour or grey picture; use one of {', '.join(_PIXEL_BYTES)}"
        )
    width, height, pixel_bytes = message.width, message.height, _PIXEL_BYTES[encoding]
    if min(width, height) < 2 or width * height > MAX_PIXELS or (encoding.startswith("yuv") and width % 2):
        raise InputError(f"a {encoding} picture cannot be {width}x{height}")
    if message.step < width * pixel_bytes or len(message.data) < message.step * height:
        raise InputError(
            f"a {width}x{height} {encoding} picture has step {message.step} and {len(message.data)} bytes: too few"
        )
    rows = np.frombuffer(message.data, np.uint8, message.step * height).reshape(height, message.step)
    data = np.ascontiguousarray(rows[:, : width * pixel_bytes]).reshape(height, width, pixel_bytes)
    return SimpleNamespace(encoding=encoding, data=data, is_bigendian=int(message.is_bigendian))


def _decompressed(message: Any) -> SimpleNamespace:
    original = message.format.partition(";")[0].strip()
    if original in ("16UC1", "32FC1"):
        raise InputError(f"format {message.format!r} is depth, not a picture")
    # The calibration is for the sensor's rows and columns, whatever an EXIF tag says.
    flags = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_IGNORE_ORIENTATION
    pixels = decode_picture(io.BytesIO(message.data), f"a compressed picture ({message.format})", flags)
    if pixels.ndim == 3:
        return SimpleNamespace(encoding="bgr8", data=pixels, is_bigendian=0)
    mosaic = original.startswith("bayer") and original in _PIXEL_BYTES
    return SimpleNamespace(
        encoding=original.replace("16", "8") if mosaic else "mono8", data=pixels[..., None], is_bigendian=0
    )


def _flat(raw: SimpleNamespace) -> SimpleNamespace:
    height, width, pixel_bytes = raw.data.shape
    return SimpleNamespace(
        **vars(raw) | {"height": height, "width": width, "step": width * pixel_bytes, "data": raw.data.ravel()}
    )
