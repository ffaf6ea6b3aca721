from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from rosbags.image import image_to_cvimage

from fieldbot_core.errors import InputError
from fieldbot_machine.ros.images import node_converter, picture_from_message

from support import needs_ros

BLUE, GREEN, RED = COLOUR = 40, 120, 200
HEADER = SimpleNamespace(stamp=SimpleNamespace(sec=7, nanosec=500_000_000))
Y, U, V = 132, 81, 169
"""The colour in BT.601."""


def tiled(pattern, dtype="u1"):
    pattern = np.array(pattern)
    return np.tile(pattern * (257 if dtype != "u1" else 1), (8 // len(pattern), 6)).astype(dtype)


GREY = (GREEN,) * 3
CASES = {
    "bgr8": (tiled([[BLUE, GREEN, RED] * 2]), COLOUR),
    "8UC3": (tiled([[BLUE, GREEN, RED] * 2]), COLOUR),
    "rgb8": (tiled([[RED, GREEN, BLUE] * 2]), COLOUR),
    "bgra8": (tiled([[BLUE, GREEN, RED, 255] * 2]), COLOUR),
    "rgba8": (tiled([[RED, GREEN, BLUE, 255] * 2]), COLOUR),
    "rgb16": (tiled([[RED, GREEN, BLUE] * 2], "<u2"), COLOUR),
    "mono8": (tiled([[GREEN] * 2]), GREY),
    "mono16": (tiled([[GREEN] * 2], "<u2"), GREY),
    "bayer_rggb8": (tiled([[RED, GREEN], [GREEN, BLUE]]), COLOUR),
    "bayer_bggr8": (tiled([[BLUE, GREEN], [GREEN, RED]]), COLOUR),
    "bayer_gbrg8": (tiled([[GREEN, BLUE], [RED, GREEN]]), COLOUR),
    "bayer_grbg8": (tiled([[GREEN, RED], [BLUE, GREEN]]), COLOUR),
    "bayer_rggb16": (tiled([[RED, GREEN], [GREEN, BLUE]], "<u2"), COLOUR),
    "yuv422": (tiled([[U, Y, V, Y]]), COLOUR),
    "uyvy": (tiled([[U, Y, V, Y]]), COLOUR),
    "yuv422_yuy2": (tiled([[Y, U, Y, V]]), COLOUR),
    "YUYV": (tiled([[Y, U, Y, V]]), COLOUR),
    "yuyv": (tiled([[Y, U, Y, V]]), COLOUR),
}


@pytest.fixture(params=["rosbags-image", "cv_bridge"])
def convert(request):
    if request.param == "rosbags-image":
        return image_to_cvimage
    needs_ros("cv_bridge")
    return node_converter()


def image(encoding, lines, padding=0, **changes):
    data = np.pad(lines.view(np.uint8), ((0, 0), (0, padding)), constant_values=255)
    fields = {
        "header": HEADER,
        "encoding": encoding,
        "width": 12,
        "height": 8,
        "step": data.shape[1],
        "is_bigendian": 0,
    }
    return SimpleNamespace(**fields | {"data": data.tobytes()} | changes)


def compressed(name, suffix, pixels):
    return SimpleNamespace(header=HEADER, format=name, data=cv2.imencode(suffix, pixels)[1].tobytes())


def assert_plain(picture, colour):
    assert (picture.stamp_s, picture.pixels.shape, picture.pixels.dtype) == (7.5, (8, 12, 3), np.uint8)
    assert np.abs(picture.pixels.astype(int) - colour).max() <= 4


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize("encoding", CASES)
def test_every_encoding_gives_the_same_picture(convert, encoding, padding):
    lines, colour = CASES[encoding]
    assert_plain(picture_from_message(image(encoding, lines, padding), convert), colour)


@pytest.mark.parametrize(
    ("stride", "rows", "step_is_stride"), [(12, 8, True), (16, 8, True), (16, 16, True), (12, 8, False), (16, 8, False)]
)
@pytest.mark.parametrize("encoding", ["nv12", "NV21", "nv16", "nv61", "nv24", "nv42", "YUV420", "yv12"])
def test_planar_pictures_keep_their_colours_in_place(encoding, step_is_stride, stride, rows):
    yuv = np.full((rows, stride, 3), (GREEN * 219 / 255 + 16, 128, 128)).astype(np.uint8)
    yuv[4:8, 6:12] = Y, U, V
    down, across = {"nv16": (1, 2), "nv61": (1, 2), "nv24": (1, 1), "nv42": (1, 1)}.get(encoding, (2, 2))
    colour = yuv[::down, ::across, [2, 1] if encoding in ("NV21", "nv61", "nv42", "yv12") else [1, 2]]
    data = yuv[..., 0].tobytes() + (colour if encoding[0] in "nN" else colour.transpose(2, 0, 1)).tobytes()
    step = stride if step_is_stride else len(data) // rows
    expected = np.full((8, 12, 3), GREY)
    expected[4:, 6:] = COLOUR
    assert_plain(picture_from_message(image(encoding, yuv[..., 0].copy(), data=data, step=step)), expected)


def test_a_jpeg_in_a_raw_message_is_decoded():
    jpeg = compressed("jpeg", ".jpg", np.full((8, 12, 3), COLOUR, np.uint8)).data
    assert_plain(picture_from_message(image("mjpeg", CASES["mono8"][0], data=jpeg)), COLOUR)


def test_big_endian_pixels_are_swapped(convert):
    lines = np.full((8, 12), GREEN * 256, ">u2")
    assert_plain(picture_from_message(image("mono16", lines, is_bigendian=1), convert), GREY)


@pytest.mark.parametrize(
    ("name", "suffix", "pixels", "colour"),
    [
        ("rgb8; jpeg compressed bgr8", ".jpg", np.full((8, 12, 3), COLOUR, np.uint8), COLOUR),
        ("rgb8; tiff compressed ", ".tiff", np.full((8, 12, 3), COLOUR[::-1], np.uint8), COLOUR),
        ("rgba8; tiff compressed ", ".tiff", np.full((8, 12, 4), (*COLOUR[::-1], 255), np.uint8), COLOUR),
        ("rgb16; tiff compressed ", ".tiff", np.full((8, 12, 3), COLOUR[::-1], np.uint16) * 257, COLOUR),
        ("bgr8; tiff compressed ", ".tiff", np.full((8, 12, 3), COLOUR, np.uint8), COLOUR),
        ("rgb16; png compressed bgr16", ".png", np.full((8, 12, 3), COLOUR, np.uint16) * 257, COLOUR),
        ("bgr8; jpeg compressed rgb8", ".jpg", np.full((8, 12, 3), COLOUR[::-1], np.uint8), COLOUR),
        ("bayer_rggb8; jpeg compressed mono8", ".jpg", CASES["mono8"][0], GREY),
        ("png", ".png", np.full((8, 12, 4), (*COLOUR, 255), np.uint8), COLOUR),
        ("mono8; jpeg compressed ", ".jpg", CASES["mono8"][0], GREY),
        ("mono16; png compressed ", ".png", CASES["mono16"][0], GREY),
        ("bayer_rggb8; png compressed ", ".png", CASES["bayer_rggb8"][0], COLOUR),
    ],
)
def test_compressed_pictures(convert, name, suffix, pixels, colour):
    assert_plain(picture_from_message(compressed(name, suffix, pixels), convert), colour)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (image("32FC1", CASES["bgra8"][0]), "not a colour or grey picture"),
        (image("bgr8", CASES["bgr8"][0], data=b"123"), "too few"),
        (image("bgr8", CASES["bgr8"][0], step=12), "too few"),
        (image("bgr8", CASES["bgr8"][0], width=0), "cannot be 0x8"),
        (image("nv12", CASES["mono8"][0]), "too few"),
        (SimpleNamespace(header=HEADER, format="h264", data=b"123"), "video stream"),
        (compressed("16UC1; compressedDepth png", ".png", CASES["mono16"][0]), "depth"),
        (SimpleNamespace(header=HEADER, format="jpeg", data=b""), "damaged"),
    ],
)
def test_a_malformed_message_is_refused_with_the_cause(message, cause):
    with pytest.raises(InputError, match=cause):
        picture_from_message(message)
