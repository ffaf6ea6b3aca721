"""Why the machine stops, slows down or will not engage. Code compares causes; `explanations.py` has the sentences."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any


class Cause(str, Enum):
    NOT_ENGAGED = "not_engaged"
    SHUTDOWN = "shutdown"
    OVERRIDE = "override"
    EMERGENCY_STOP = "emergency_stop"
    CAB_STOP = "cab_stop"
    CAB_LOST = "cab_lost"

    OBSTACLE = "obstacle"
    SHORT_VIEW = "short_view"
    NO_VIEW = "no_view"
    NO_REAR_VIEW = "no_rear_view"
    UNSEEN_GROUND = "unseen_ground"
    LANE_LOST = "lane_lost"
    NOT_LINED_UP = "not_lined_up"
    ROW_END = "row_end"
    ROAD_UNSURE = "road_unsure"
    WRONG_ROAD = "wrong_road"
    NO_TURN = "no_turn"
    OFF_THE_PATH = "off_the_path"
    FIELD_DONE = "field_done"
    DENSE_FILM = "dense_film"
    BUSY = "busy"

    BOUNDARY = "boundary"
    OUTSIDE_FIELD = "outside_field"
    POSITION_UNSURE = "position_unsure"
    NO_POSITION = "no_position"

    NO_INPUT = "no_input"
    SILENT = "silent"
    STALE = "stale"
    LOW_RATE = "low_rate"
    BAD_INPUT = "bad_input"
    NO_ODOMETRY = "no_odometry"
    ODOMETRY_JUMPED = "odometry_jumped"

    STAMPS_ZERO = "stamps_zero"
    STAMPS_AHEAD = "stamps_ahead"
    STAMPS_OTHER_CLOCK = "stamps_other_clock"
    STAMPS_JUMPED = "stamps_jumped"
    CLOCK_JUMPED = "clock_jumped"
    CLOCK_STILL = "clock_still"

    CAMERA_BLACK = "camera_black"
    CAMERA_BLINDED = "camera_blinded"
    CAMERA_COVERED = "camera_covered"
    CAMERA_FROZEN = "camera_frozen"
    CAMERA_RESIZED = "camera_resized"
    CAMERA_DIRTY = "camera_dirty"
    CAMERA_GLARE = "camera_glare"
    CAMERA_DUST = "camera_dust"
    CAMERA_SUSPECT = "camera_suspect"
    CAMERA_MIRRORED = "camera_mirrored"
    CAMERA_MOVED = "camera_moved"
    GROUND_MOTION = "ground_motion"
    GROUND_SPEED = "ground_speed"
    NO_GROUND = "no_ground"

    LINK_LOST = "link_lost"
    LINK_SLOW = "link_slow"
    STEERING_OFF = "steering_off"
    STEERING_STUCK = "steering_stuck"
    NO_SPEED = "no_speed"
    TOO_FAST = "too_fast"
    WRONG_DIRECTION = "wrong_direction"

    SETUP = "setup"
    VEHICLE_UNKNOWN = "vehicle_unknown"
    TOOL_COMMAND = "tool_command"
    STORAGE = "storage"


@dataclass(frozen=True)
class Reason:
    """A cause, the input or camera that it concerns, and details that JSON can hold."""

    cause: Cause
    source: str = ""
    details: Mapping[str, Any] = field(default_factory=dict)
