"""Calibration files as ROS, OpenCV and Kalibr write them."""

import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from fieldbot_core.errors import InputError
from fieldbot_core.lens import Lens
from fieldbot_core.schema import parse_yaml, read_text, write_tree

# RealSense projects with both its variants of Brown and Conrady's model as OpenCV does, but for a tangential term's
# product with a radial one, and its ROS driver calls them plumb_bob.
_MODEL_NAMES = {
    "plumb_bob": ("", "none", "plumbbob", "radtan", "brownconrady", "inversebrownconrady", "modifiedbrownconrady"),
    "rational_polynomial": ("rationalpolynomial", "radtan8", "thinprism", "tilted"),
    "equidistant": ("equidistant", "equi", "fisheye", "kannalabrandt", "kannalabrandt4", "kb4"),
}
_USUAL_SIZES = (
    *((320, 240), (424, 240), (640, 360), (640, 400), (640, 480), (752, 480), (800, 600), (848, 480), (960, 540)),
    *((1024, 768), (1280, 720), (1280, 800), (1280, 960), (1280, 1024), (1440, 1080), (1600, 1200), (1920, 1080)),
    *((1920, 1200), (2048, 1536), (2560, 1440), (2592, 1944), (3840, 2160)),
)
_ODD_OFFSET, _MAX_OFFSET = 0.09, 0.16
"""Of the optical centre from the picture's middle, as a share of the side. A poor calibration can be 0.15 off."""
_MATRIX_KEYS = ("cameramatrix", "k", "intrinsicmatrix")
_DISTORTION_KEYS = ("distortioncoefficients", "distcoeffs", "distcoeff", "d")


def read_calibration(location: str | Path) -> Lens:
    """One camera of a Kalibr chain is chosen as `FILE#cam1`."""
    return next(iter(read_calibrations(location, only_one=True).values()))


def read_calibrations(location: str | Path, only_one: bool = False) -> dict[str, Lens]:
    name, camera = re.findall(r"(.*?)(?:#(cam\d+))?\Z", str(location).removeprefix("file://"), re.DOTALL)[0]
    path = Path(name).expanduser()
    text = read_text(path)
    try:
        # OpenCV's first line and its matrix tag are not standard YAML.
        tree = (
            _xml(text)
            if path.suffix.lower() == ".xml"
            else parse_yaml(re.sub(r"\A\s*%YAML:.*|!!opencv-[a-z-]+", "", text), path)
        )
        tree = (
            {str(key).lower().replace("_", ""): value for key, value in tree.items()} if isinstance(tree, dict) else {}
        )
        if chain := [key for key in tree if re.fullmatch(r"cam\d+", key)]:
            if only_one and not camera and len(chain) > 1:
                raise InputError("it holds several cameras; add #cam0 or #cam1 to the file's name")
            return {key: _kalibr(tree[key]) for key in ([camera] if camera else chain)}
        return {"camera": _matrices(tree)}
    except KeyError as error:
        raise InputError(f"{path} is not a usable calibration: {error} is missing") from error
    except (InputError, TypeError, ValueError, ElementTree.ParseError) as error:
        raise InputError(f"{path} is not a usable calibration: {error}") from error


def write_calibration(lens: Lens, path: Path, name: str) -> None:
    """As ROS's camera drivers read it."""
    matrix = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
    matrices = {
        "camera_matrix": matrix,
        "distortion_coefficients": np.array([lens.distortion]),
        "rectification_matrix": np.eye(3),
        "projection_matrix": np.pad(matrix, ((0, 0), (0, 1))),
    }
    tree = {"image_width": lens.width, "image_height": lens.height, "camera_name": name, "distortion_model": lens.model}
    for key, values in matrices.items():
        tree[key] = {"rows": len(values), "cols": values.shape[1], "data": values.ravel().tolist()}
    write_tree(tree, path)


def lens_from_matrix(size: tuple[int, int], matrix: Any, distortion: Any, model: str | None) -> Lens:
    fx, _, cx, _, fy, cy, *_ = np.asarray(matrix, float).reshape(9).tolist()
    coefficients = tuple(np.asarray(distortion, float).ravel().tolist())
    spelling = re.sub(r"[\W_]", "", str(model or "").lower())
    known = next((name for name, spellings in _MODEL_NAMES.items() if spelling in spellings), str(model))
    lens = Lens(*size, fx, fy, cx, cy, coefficients, known)
    _check_centre(lens)
    return lens


def _check_centre(lens: Lens) -> None:
    """The optical centre is the only number that tells which size a calibration was made at."""
    implied = 2 * np.array([lens.cx, lens.cy]) + 1
    offset = np.abs(implied / lens.size - 1).max() / 2
    is_usual = (np.abs(implied / _USUAL_SIZES - 1).max(axis=1) < 0.05).any()
    if offset > (_ODD_OFFSET if is_usual else _MAX_OFFSET):
        raise InputError(
            f"it states {lens.width}x{lens.height}, but its centre ({lens.cx:.0f}, {lens.cy:.0f}) is that of a picture "
            f"of about {implied[0]:.0f}x{implied[1]:.0f}; calibrate at the size that the camera sends"
        )


def _xml(text: str) -> dict[str, Any]:
    """OpenCV's other format."""
    words = {item.tag: item.findtext("data", item.text or "").split() for item in ElementTree.fromstring(text)}
    return {tag: values[0] if len(values) == 1 else values for tag, values in words.items()}


def _matrices(tree: dict[str, Any]) -> Lens:
    """Keys are in lower case and without underscores, since OpenCV's samples spell them in several ways."""
    matrix, distortion = (
        next((tree[key] for key in keys if key in tree), None) for keys in (_MATRIX_KEYS, _DISTORTION_KEYS)
    )
    if matrix is None:
        raise InputError("it has neither camera_matrix (ROS, OpenCV) nor cam0 (Kalibr)")
    size = tree.get("cameraresolution") or [tree.get(f"image{side}", tree.get(side)) for side in ("width", "height")]
    if distortion is None or None in size:
        raise KeyError("distortion_coefficients" if distortion is None else "image_width or image_height")
    matrix, distortion = (value["data"] if isinstance(value, dict) else value for value in (matrix, distortion))
    model = "equidistant" if int(tree.get("fisheyemodel", 0)) else tree.get("distortionmodel")
    return lens_from_matrix((int(size[0]), int(size[1])), matrix, distortion, model)


def _kalibr(entry: Any) -> Lens:
    if entry["camera_model"] != "pinhole":
        raise InputError(f"camera_model is {entry['camera_model']}; only pinhole is supported")
    fx, fy, cx, cy = entry["intrinsics"]
    width, height = map(int, entry["resolution"])
    matrix = [fx, 0, cx, 0, fy, cy, 0, 0, 1]
    return lens_from_matrix((width, height), matrix, entry["distortion_coeffs"], entry["distortion_model"])
