"""Where `odom` lies in the frame `map`, and where that lies on the globe."""

from dataclasses import dataclass

from fieldbot_core.poses import Pose


@dataclass(frozen=True)
class Anchor:
    """In `map`, x points east and y north from the origin, which stays the same until the next start."""

    stamp_s: float
    map_from_odom: Pose
    latitude_deg: float
    longitude_deg: float
    """Of the origin."""
    accuracy_m: float
    """One standard deviation of the machine's place in `map`, at the stamp."""
    heading_accuracy_rad: float
