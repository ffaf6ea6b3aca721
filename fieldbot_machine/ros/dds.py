"""Fast DDS profiles. Its default shared-memory segment is too small for camera pictures and drops most of them."""

import filecmp
import os
import re
import tempfile
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from pathlib import Path

CAMERA_SEGMENT_MIB = 64
"""For a process that sends every picture of its cameras."""
_VARIABLE = "FASTRTPS_DEFAULT_PROFILES_FILE"
_NEWER_VARIABLE = "FASTDDS_DEFAULT_PROFILES_FILE"
_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_USUAL, _LOCALHOST = "fastdds.xml", "fastdds_localhost.xml"
_FOLDER = Path(__file__).parent


def localhost_only(environment: Mapping[str, str]) -> dict[str, str]:
    """What to add for simulations, replays and tests."""
    confined = dict.fromkeys((_VARIABLE, _NEWER_VARIABLE), str(_FOLDER / _LOCALHOST))
    confined |= {_RANGE: "LOCALHOST", "ROS_STATIC_PEERS": "", "ROS_DISCOVERY_SERVER": ""}
    if environment.get("ROS_DISTRO", "jazzy") < "jazzy":  # Later ones warn about it.
        confined["ROS_LOCALHOST_ONLY"] = "1"
    return confined


def _read_profile(environment: Mapping[str, str]) -> str | None:
    """The file that Fast DDS takes. Up to Jazzy, it knows only the older variable."""
    knows_newer = environment.get("ROS_DISTRO", "jazzy") > "jazzy"
    return (knows_newer and environment.get(_NEWER_VARIABLE)) or environment.get(_VARIABLE) or None


def _shipped_name(file: str | None) -> str | None:
    """Which of Fieldbot's profiles the file is a copy of. The manual has users name the one in the share folder."""
    if not file or not os.path.isfile(file) or not os.access(file, os.R_OK):
        return None
    return next((name for name in (_USUAL, _LOCALHOST) if filecmp.cmp(file, _FOLDER / name, shallow=False)), None)


def profile_environment(environment: Mapping[str, str]) -> dict[str, str]:
    """What to add for a real machine: the user's profile if they have one, and no wider reach than they have set."""
    named = _read_profile(environment)
    confined = environment.get(_RANGE) in ("LOCALHOST", "OFF") or environment.get("ROS_LOCALHOST_ONLY") == "1"
    if (named and not (confined and _shipped_name(named) == _USUAL)) or Path("DEFAULT_FASTRTPS_PROFILES.xml").exists():
        return {}
    if not named and (unread := environment.get(_NEWER_VARIABLE)):
        return {_VARIABLE: unread}
    if confined and environment.get("ROS_STATIC_PEERS"):
        return {}
    return {_VARIABLE: str(_FOLDER / (_LOCALHOST if confined else _USUAL))}


@contextmanager
def sized_profile(environment: MutableMapping[str, str], segment_mib: int) -> Iterator[None]:
    """The shared-memory segment is the sender's, and all of it counts as memory in use.

    With none, the process sends by UDP alone and never waits. Fast DDS locks a receiver's shared memory to send, and
    waits a second for a receiver that hangs or has been killed.
    """
    with tempfile.NamedTemporaryFile("w", suffix=".xml") as file:
        if own := _shipped_name(named := _read_profile(environment)):
            text = re.sub(r"(?<=<segment_size>)\d+", str(segment_mib * 2**20), (_FOLDER / own).read_text())
            if not segment_mib:
                text = re.sub(r"(?<=<userTransports>)\s*<transport_id>fieldbot_shm</transport_id>", "", text)
                if own == _LOCALHOST and environment.get(_RANGE) != "OFF":
                    # ROS would add shared memory of its own, and the profile already keeps to this host.
                    environment.update({_RANGE: "SYSTEM_DEFAULT", "ROS_LOCALHOST_ONLY": ""})
            file.write(text)
            file.flush()
            environment.update(
                {name: file.name for name in (_VARIABLE, _NEWER_VARIABLE) if environment.get(name) == named}
            )
        yield


def profile_problem(environment: Mapping[str, str]) -> str | None:
    """Why a camera driver started in this environment may lose large pictures."""
    if "fastrtps" not in environment.get("RMW_IMPLEMENTATION", "fastrtps"):
        return None
    name = _read_profile(environment)
    if not name and environment.get(_NEWER_VARIABLE):
        return f"this Fast DDS does not read {_NEWER_VARIABLE}, so a camera driver started here drops large pictures"
    if not name:
        return "this shell has no Fast DDS profile, so a camera driver started from it drops large pictures"
    if not Path(name).is_file():
        return f"the Fast DDS profile {name} does not exist"
    sizes = map(int, re.findall(rb"<segment_size>\s*(\d+)", Path(name).read_bytes()))
    return None if max(sizes, default=0) >= 16_000_000 else f"{name} has no shared-memory segment of 16 MB or more"
