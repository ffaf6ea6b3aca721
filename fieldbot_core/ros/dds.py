"""Fast DDS profiles. Its default shared-memory segment is too small for camera pictures and drops most of them."""

from collections.abc import Mapping
from pathlib import Path

_VARIABLE = "FASTRTPS_DEFAULT_PROFILES_FILE"
_FOLDER = Path(__file__).parent

LOCALHOST_ONLY = {
    _VARIABLE: str(_FOLDER / "fastdds_localhost.xml"),
    "FASTDDS_DEFAULT_PROFILES_FILE": str(_FOLDER / "fastdds_localhost.xml"),
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
    "ROS_STATIC_PEERS": "",
    "ROS_DISCOVERY_SERVER": "",
}
"""The environment of simulations, replays and tests."""


def profile_environment(environment: Mapping[str, str]) -> dict[str, str]:
    """What to add for a real machine: nothing if the user has a profile, and no wider reach than they have set."""
    if (
        _VARIABLE in environment
        or "FASTDDS_DEFAULT_PROFILES_FILE" in environment
        or Path("DEFAULT_FASTRTPS_PROFILES.xml").exists()
    ):
        return {}
    confined = (
        environment.get("ROS_AUTOMATIC_DISCOVERY_RANGE") in ("LOCALHOST", "OFF")
        or environment.get("ROS_LOCALHOST_ONLY") == "1"
    )
    if confined and environment.get("ROS_STATIC_PEERS"):
        return {}
    return {_VARIABLE: str(_FOLDER / ("fastdds_localhost.xml" if confined else "fastdds.xml"))}
