"""The settings of the two profiles that watch from a fixed camera."""

from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field

from fieldbot_core.schema import Section

MANUAL = "manual"
_FOLDER = "For the log and the snapshots; each namespace gets a folder in it."
_QUOTA = "Beyond this, the oldest snapshots and log lines go."
_PROCESSES = {
    "tv": "screen_removal",
    "fridge": "refrigerant_and_foam_recovery",
    "air_conditioner": "refrigerant_recovery",
    "fan": "motor_removal",
    "washing_machine": "drum_and_motor_removal",
}


def _polygon(points: Any) -> list[float]:
    """Kept flat, because a ROS parameter cannot hold pairs."""
    try:
        values = np.array(points, float).reshape(-1, 2)
    except (TypeError, ValueError) as error:
        raise ValueError("a polygon is a list of [x, y] pairs") from error
    if not ((values >= 0) & (values <= 1)).all():
        raise ValueError("x and y are shares of the picture's width and height, from 0 to 1")
    if len(values) < 3 or np.linalg.matrix_rank(values - values[0]) < 2:
        raise ValueError("a polygon needs three corners that are not in one line")
    return list(values.ravel().tolist())


Polygons = dict[str, Annotated[list[float], BeforeValidator(_polygon)]]


class SiteSettings(Section):
    zones: Polygons = Field(
        default={}, description="By name, polygons of [x, y] shares of the picture. Entering one is an event."
    )
    protected: Polygons = Field(
        default={}, description="The same, where no excavator may stay. With neither, the whole picture is both."
    )
    min_people_score: float = Field(
        default=0.6, ge=0, le=1, description="Weaker boxes of `people`, whose own threshold is low, do not count."
    )
    hold_s: float = Field(default=0.5, ge=0, description="An entry or an approach must last this long.")
    stay_s: float = Field(default=10.0, ge=0, description="An excavator must stay this long.")
    clear_s: float = Field(default=3.0, gt=0, description="An episode ends when it has not been seen for this long.")
    near_m: float = Field(default=2.0, ge=0, description="A person is near a vehicle within this distance.")
    folder: str = Field(default="~/.ros/fieldbot/site", description=_FOLDER)
    quota_mb: float = Field(default=500.0, ge=1, description=_QUOTA)


class LineSettings(Section):
    processes: Annotated[dict[str, str], AfterValidator(lambda given: _PROCESSES | given)] = Field(
        default=_PROCESSES, description="By class, its process. Yours add to these; a class without one is `manual`."
    )
    votes: int = Field(default=8, ge=1, description="Decide after this many whole views, or else as the item leaves.")
    min_votes: int = Field(default=3, ge=1, description="With fewer views, an item is doubtful.")
    min_agreement: float = Field(default=0.7, ge=0, le=1, description="And with a smaller share of the votes.")
    min_confidence: float = Field(default=0.45, ge=0, le=1, description="And with a lower mean score.")
    gone_s: float = Field(default=1.0, gt=0, description="An item has left when it has not been seen for this long.")
    folder: str = Field(default="~/.ros/fieldbot/line", description=_FOLDER)
    quota_mb: float = Field(default=500.0, ge=1, description=_QUOTA)
