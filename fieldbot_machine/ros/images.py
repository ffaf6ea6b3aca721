"""Image messages as pictures: through cv_bridge on a ROS installation, and rosbags-image elsewhere."""

import io
import threading
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
from rosbags.image import image_to_cvimage

from fieldbot_core.errors import InputError
from fieldbot_core.pictures import MAX_PIXELS, MAX_SIDE_PX, decode_picture
from fieldbot_core.values import Mask, Picture, Pixels
from fieldbot_machine.ros.incoming import seconds
from fieldbot_machine.ros.planar import PLANAR, planar_pixels
from fieldbot_machine.values import Capture

Converter = Callable[[Any, str], Pixels]
_CHANNELS = {"mono": 1, "bgr": 3, "rgb": 3, "bgra": 4, "rgba": 4} | {
    f"bayer_{order}": 1 for order in ("rggb", "bggr", "gbrg", "grbg")
}
_PIXEL_BYTES = {f"{name}{bits}": count * bits // 8 for name, count in _CHANNELS.items() for bits in (8, 16)}
_PIXEL_BYTES |= {"yuv422": 2, "yuv422_yuy2": 2}
_ALIASES = {
    "8uc1": "mono8",
    "8uc3": "bgr8",
    "8uc4": "bgra8",
    "16uc3": "bgr16",
    "16uc4": "bgra16",
    "y8": "mono8",
    "uyvy": "yuv422",
    "yuyv": "yuv422_yuy2",
    "yuy2": "yuv422_yuy2",
    "yuv420": "i420",
    "yuv420p": "i420",
}
_JPEG = ("jpeg", "mjpeg", "mjpg")
_VIDEO = ("h264", "h265", "hevc", "av1", "vp8", "vp9")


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
    raw = _decompressed(message.data, message.format) if hasattr(message, "format") else _packed(message)
    return Picture(seconds(message.header.stamp), raw.data if raw.encoding == "bgr8" else convert(_flat(raw), "bgr8"))


def capture_from_message(message: Any) -> Capture:
    """It is decoded once, by the first thread that reads it."""
    lock = threading.Lock()
    decoded: list[Picture] = []

    def read() -> Picture:
        with lock:
            if not decoded:
                decoded.append(picture_from_message(message, node_converter()))
            return decoded[0]

    return Capture(seconds(message.header.stamp), message.header.frame_id, read)


def mask_from_message(message: Any) -> Mask:
    if message.encoding != "mono8":
        raise InputError(f"a road mask must be mono8, not {message.encoding}")
    return Mask(seconds(message.header.stamp), _packed(message).data[..., 0])


def _packed(message: Any) -> SimpleNamespace:
    """The pixels' bytes, checked and without the rows' padding, which rosbags-image would misread."""
    encoding, width, height = _encoding(message.encoding), message.width, message.height
    if encoding in _JPEG:
        return _decompressed(message.data, encoding)
    if encoding not in _PIXEL_BYTES and encoding not in PLANAR:
        known = ", ".join([*_PIXEL_BYTES, *PLANAR])
        raise InputError(f"encoding {message.encoding!r} is not a colour or grey picture; use one of {known}")
    too_large = width * height > MAX_PIXELS or max(width, height) > MAX_SIDE_PX
    if min(width, height) < 2 or too_large or (encoding.startswith("yuv") and width % 2):
        raise InputError(f"a {encoding} picture cannot be {width}x{height}")
    if encoding in PLANAR:
        return SimpleNamespace(encoding="bgr8", data=planar_pixels(message, encoding), is_bigendian=0)
    pixel_bytes = _PIXEL_BYTES[encoding]
    if message.step < width * pixel_bytes or len(message.data) < message.step * height:
        raise InputError(
            f"a {width}x{height} {encoding} picture has step {message.step} and {len(message.data)} bytes: too few"
        )
    rows = np.frombuffer(message.data, np.uint8, message.step * height).reshape(height, message.step)
    data = np.ascontiguousarray(rows[:, : width * pixel_bytes]).reshape(height, width, pixel_bytes)
    return SimpleNamespace(encoding=encoding, data=data, is_bigendian=int(message.is_bigendian))


def _encoding(name: str) -> str:
    return _ALIASES.get(name.lower(), name.lower())


def _decompressed(data: Any, format_name: str) -> SimpleNamespace:
    """compressed_image_transport writes `ORIGINAL; CODEC compressed TARGET`, and converts only if it names a target."""
    original, _, method = (part.strip() for part in format_name.lower().partition(";"))
    if original in ("16uc1", "32fc1"):
        raise InputError(f"format {format_name!r} is depth, not a picture")
    if original in _VIDEO:
        raise InputError(f"format {format_name!r} is a video stream; have the camera send JPEG or raw pictures")
    stored = method.partition("compressed")[2].strip() or (original if "compressed" in method else "")
    # The calibration is for the sensor's rows and columns, whatever an EXIF tag says.
    flags = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_IGNORE_ORIENTATION
    pixels = decode_picture(io.BytesIO(data), f"a compressed picture ({format_name})", flags)
    if pixels.ndim == 3:
        return SimpleNamespace(encoding="rgb8" if stored.startswith("rgb") else "bgr8", data=pixels, is_bigendian=0)
    mosaic = original.startswith("bayer") and original in _PIXEL_BYTES and not stored.startswith("mono")
    return SimpleNamespace(
        encoding=original.replace("16", "8") if mosaic else "mono8", data=pixels[..., None], is_bigendian=0
    )


def _flat(raw: SimpleNamespace) -> SimpleNamespace:
    height, width, pixel_bytes = raw.data.shape
    return SimpleNamespace(
        **vars(raw) | {"height": height, "width": width, "step": width * pixel_bytes, "data": raw.data.ravel()}
    )
