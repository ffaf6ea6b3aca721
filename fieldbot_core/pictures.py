"""Picture files."""

import re
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import ExifTags, Image

from fieldbot_core.errors import InputError
from fieldbot_core.values import Pixels

SUFFIXES = (".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm", ".pnm")
_TO_CONVERT = (
    *(".heic", ".heif", ".hif", ".avif", ".jxl", ".jp2", ".gif", ".tga", ".exr", ".psd"),
    *(".dng", ".cr2", ".cr3", ".nef", ".arw", ".orf", ".raf", ".rw2"),
)
"""Pictures that Fieldbot does not read. They are listed like the others, so that whoever needs one names it."""
MAX_PIXELS, MAX_SIDE_PX = 64_000_000, 16_000
"""JPEG, and OpenCV's warps, end not far beyond that side."""


def is_picture(file: Path) -> bool:
    return file.suffix.lower() in SUFFIXES or needs_converting(file)


def needs_converting(file: Path) -> bool:
    return file.suffix.lower() in _TO_CONVERT


def pictures_among(files: Iterable[Path]) -> list[Path]:
    """A picture that needs converting is left out only where its converted copy lies beside it."""
    found = [file for file in files if is_picture(file) and not file.name.startswith(".")]
    readable = {file.with_suffix("") for file in found if not needs_converting(file)}
    return [file for file in found if not (needs_converting(file) and readable & {file, file.with_suffix("")})]


def list_pictures(path: Path) -> list[Path]:
    """The picture, or those in a folder, with frame 2 before frame 10."""
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(f"{path} does not exist")
    if not (found := pictures_among(path.iterdir())):
        raise InputError(f"{path} holds no pictures ({', '.join(SUFFIXES)})")
    return sorted(found, key=natural_order)


def read_picture(path: Path) -> Pixels:
    """Eight-bit BGR, turned upright as its EXIF tag asks."""
    try:
        with path.open("rb") as file:
            return decode_picture(file, path)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def picture_header(file: Path | BinaryIO, source: object = None) -> tuple[tuple[int, int], int]:
    """The upright width and height, and the EXIF orientation, without decoding."""
    orientation, source = 1, source or file
    if isinstance(source, Path) and needs_converting(source):
        raise InputError(f"{source} is {source.suffix[1:].upper()}, which Fieldbot does not read; convert it to JPEG")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            with Image.open(file) as image:
                width, height = image.size
                if "exif" in image.info or image.format == "TIFF":  # Otherwise Pillow decodes a PNG to look for it.
                    orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    except Image.DecompressionBombError:
        width = height = MAX_PIXELS
    except (OSError, ValueError) as error:
        raise InputError(f"{source} is not a picture, or is damaged") from error
    check_size((width, height), source)
    return (height, width) if orientation in (5, 6, 7, 8) else (width, height), orientation


def check_size(size: tuple[int, int], source: object) -> None:
    if size[0] * size[1] > MAX_PIXELS:
        raise InputError(f"{source} is over the limit of {MAX_PIXELS // 10**6} megapixels; scale it down")
    if max(size) > MAX_SIDE_PX:
        raise InputError(f"{source} is {size[0]}x{size[1]}, over the limit of {MAX_SIDE_PX} a side; cut or scale it")


def decode_picture(file: BinaryIO, source: object, flags: int = cv2.IMREAD_COLOR) -> Pixels:
    picture_header(file, source)
    file.seek(0)
    pixels = cv2.imdecode(np.frombuffer(file.read(), np.uint8), flags)
    if pixels is None:
        raise InputError(f"{source} is damaged or cut short")
    return pixels


def write_picture(path: Path, pixels: Pixels, options: Sequence[int] = ()) -> None:
    """`options` are those of OpenCV's `imwrite`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, pixels, options)[1].tobytes())


def resize(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """From sixteen samples a pixel: little aliasing, and far quicker than one area resize by a fraction."""
    height, width = pixels.shape[:2]
    if width < 2 * size[0] and height < 2 * size[1]:
        return cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR)
    double = cv2.resize(pixels, (2 * size[0], 2 * size[1]), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(double, size, interpolation=cv2.INTER_AREA)


def natural_order(path: Path) -> tuple[list[str | int], str]:
    parts = re.split(r"([0-9]+)", path.name.lower())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.name
