"""The stages that read a camera, and which of them a job needs."""

import math

from fieldbot_core.errors import InputError
from fieldbot_core.settings import Settings

CAMERA_OF = {"road": "front", "people": "front", "film": "down", "excavator": "front", "appliance": "front"}
FIXED_CLASSES = {"people": ["person", "vehicle"], "excavator": ["excavator"]}
WATCHING = {"site_watch": ("people", "excavator"), "disassembly_line": ("appliance",)}
"""The profiles that move nothing."""


def driving_stages(settings: Settings, with_film: bool) -> tuple[str, ...]:
    return ("road",) * settings.steering.enabled + ("film",) * with_film + ("people",) * settings.people.enabled


def profile_stages(profile: str, settings: Settings) -> tuple[str, ...]:
    if profile not in ("tractor", "film_recovery", *WATCHING):
        raise InputError(f"{profile!r} is not one of the profiles tractor, film_recovery, {', '.join(WATCHING)}")
    if profile == "tractor" and not settings.steering.enabled:
        raise InputError("with steering.enabled false, there is nothing to do but pick film")
    return WATCHING.get(profile) or driving_stages(settings, profile == "film_recovery")


def cameras_of(stages: tuple[str, ...]) -> list[str]:
    return [camera for camera in ("front", "down") if camera in map(CAMERA_OF.get, stages)]


class Pace:
    """Chooses pictures by their stamps, so that replay takes the same ones as a node that keeps up."""

    def __init__(self, max_hz: float) -> None:
        self._period_s = 1 / max_hz
        self._due_s = -math.inf

    def takes(self, stamp_s: float) -> bool:
        """A picture may come a little early, since cameras jitter. A stamp that goes back starts afresh."""
        if not stamp_s or not self._due_s - 1.5 * self._period_s <= stamp_s < self._due_s - 0.3 * self._period_s:
            on_time = abs(stamp_s - self._due_s) < 0.5 * self._period_s
            self._due_s = (self._due_s if on_time else stamp_s) + self._period_s
            return True
        return False
