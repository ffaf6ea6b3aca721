"""Calibration files as ROS, OpenCV and Kalibr write them."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from fieldbot_core.errors import InputError
from fieldbot_core.lens import Lens
from fieldbot_core.schema import parse_yaml, read_text

_MODEL_NAMES = {
    "radtan": "plumb_bob",
    "none": "plumb_bob",
    "": "plumb_bob",
    "equi": "equidistant",
    "fisheye": "equidistant",
}


def read_calibration(location: str | Path) -> Lens:
    """One camera of a Kalibr chain is chosen as `FILE#cam1`."""
    name, camera = re.findall(r"(.*?)(?:#(cam\d+))?\Z", str(location).removeprefix("file://"), re.DOTALL)[0]
    path = Path(name).expanduser()
    # OpenCV's first line and its matrix tag are not standard YAML.
    tree = parse_yaml(re.sub(r"\A\s*%YAML:.*|!!opencv-matrix", "", read_text(path)), path)
    try:
        if not isinstance(tree, dict) or not ("camera_matrix" in tree or "cam0" in tree):
            raise InputError("it has neither camera_matrix (ROS, OpenCV) nor cam0 (Kalibr)")
        return _kalibr(tree, camera) if "cam0" in tree else _matrices(tree)
    except KeyError as error:
        raise InputError(f"{path} is not a usable calibration: {error} is missing") from error
    except (InputError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a usable calibration: {error}") from error


def lens_from_matrix(size: tuple[int, int], matrix: Any, distortion: Any, model: str | None) -> Lens:
    fx, _, cx, _, fy, cy, *_ = np.asarray(matrix, float).reshape(9).tolist()
    coefficients = tuple(np.asarray(distortion, float).ravel().tolist())
    return Lens(*size, fx, fy, cx, cy, coefficients, _MODEL_NAMES.get(model or "", model or ""))


def _matrices(tree: Any) -> Lens:
    matrix, distortion = (
        value["data"] if isinstance(value, dict) else value
        for value in (tree["camera_matrix"], tree["distortion_coefficients"])
    )
    model = "equidistant" if tree.get("fisheye_model") else tree.get("distortion_model")
    return lens_from_matrix((int(tree["image_width"]), int(tree["image_height"])), matrix, distortion, model)


def _kalibr(chain: Any, camera: str) -> Lens:
    if not camera and "cam1" in chain:
        raise InputError("it holds several cameras; add #cam0 or #cam1 to the file's name")
    entry = chain[camera or "cam0"]
    if entry["camera_model"] != "pinhole":
        raise InputError(f"camera_model is {entry['camera_model']}; only pinhole is supported")
    fx, fy, cx, cy = entry["intrinsics"]
    width, height = map(int, entry["resolution"])
    matrix = [fx, 0, cx, 0, fy, cy, 0, 0, 1]
    return lens_from_matrix((width, height), matrix, entry["distortion_coeffs"], entry["distortion_model"])
