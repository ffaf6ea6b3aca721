"""Fieldbot's Python interface. These names stay; the packages `fieldbot_*` may change with any release."""

from fieldbot._models import Detections, DetectorModel, RoadModel, load_model
from fieldbot._runs import replay, simulate
from fieldbot_core import __version__
from fieldbot_core.errors import InputError

__all__ = ["Detections", "DetectorModel", "InputError", "RoadModel", "__version__", "load_model", "replay", "simulate"]
