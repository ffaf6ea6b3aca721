"""Picture files."""

import re
import warnings
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image

from fieldbot_core.errors import InputError
from fieldbot_core.values import Pixels

SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm")
MAX_PIXELS = 64_000_000


def list_pictures(path: Path) -> list[Path]:
    """The picture, or those in a folder, with frame 2 before frame 10."""
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(f"{path} does not exist")
    found = [file for file in path.iterdir() if file.suffix.lower() in SUFFIXES and not file.name.startswith(".")]
    if not found:
        raise InputError(f"{path} holds no pictures ({', '.join(SUFFIXES)})")
    return sorted(found, key=_natural_order)


def read_picture(path: Path) -> Pixels:
    """Eight-bit BGR, turned upright as its EXIF tag asks."""
    try:
        with path.open("rb") as file:
            return decode_picture(file, path)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def decode_picture(file: BinaryIO, source: object, flags: int = cv2.IMREAD_COLOR) -> Pixels:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            width, height = Image.open(file).size  # Reads the header only.
    except Image.DecompressionBombError:
        width = height = MAX_PIXELS
    except (OSError, ValueError) as error:
        raise InputError(f"{source} is not a picture, or is damaged") from error
    if width * height > MAX_PIXELS:
        raise InputError(f"{source} is over the limit of {MAX_PIXELS // 10**6} megapixels; scale it down")
    file.seek(0)
    pixels = cv2.imdecode(np.frombuffer(file.read(), np.uint8), flags)
    if pixels is None:
        raise InputError(f"{source} is damaged or cut short")
    return pixels


def write_picture(path: Path, pixels: Pixels) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, pixels)[1].tobytes())


def resize(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Without aliasing, and far quicker than one area resize by a fraction."""
    height, width = pixels.shape[:2]
    if width < 2 * size[0] and height < 2 * size[1]:
        return cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR)
    factor = 4 if width > 4 * size[0] else 2
    pixels = cv2.resize(pixels, (size[0] * factor, size[1] * factor), interpolation=cv2.INTER_LINEAR)
    while pixels.shape[1] > size[0]:
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return pixels


def _natural_order(path: Path) -> tuple[list[str | int], str]:
    parts = re.split(r"([0-9]+)", path.name.lower())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.name
