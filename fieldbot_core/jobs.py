"""What each camera is for, and which of those jobs a profile has."""

from collections.abc import Iterable
from dataclasses import dataclass

from fieldbot_core.errors import InputError
from fieldbot_core.settings import Settings

USUAL_CAMERA = {"road": "front", "people": "front", "film": "down", "excavator": "front", "appliance": "front"}
FIXED_CLASSES = {"people": ["person", "vehicle", "obstacle"], "excavator": ["excavator"]}
"""A model may lack the last ones."""
DRIVING = ("tractor", "film_recovery")
WATCHING = {"site_watch": ("people", "excavator"), "disassembly_line": ("appliance",)}


@dataclass(frozen=True)
class Job:
    """One model on one camera. `kind` also names the model's settings."""

    kind: str
    camera: str

    @classmethod
    def usual(cls, kind: str) -> "Job":
        return cls(kind, USUAL_CAMERA[kind])

    @property
    def name(self) -> str:
        """Its topics start with this: `people`, or `rear/people` for a further camera."""
        return self.kind if self.camera == USUAL_CAMERA[self.kind] else f"{self.camera}/{self.kind}"

    @property
    def node(self) -> str:
        return "segmenter" if self.kind == "road" else f"{self.name.replace('/', '_')}_detector"


def profile_jobs(profile: str, settings: Settings) -> tuple[Job, ...]:
    if profile in WATCHING:
        return tuple(map(Job.usual, WATCHING[profile]))
    if profile not in DRIVING:
        raise InputError(f"{profile!r} is not one of the profiles {', '.join([*DRIVING, *WATCHING])}")
    if profile == "tractor" and not settings.steering.enabled:
        raise InputError("with steering.enabled false, there is nothing to do but pick film")
    wanted = {"road": settings.steering.enabled, "film": profile == "film_recovery", "people": settings.people.enabled}
    further = [Job(camera.job, name) for name, camera in settings.cameras.items()]
    return tuple(job for job in (*map(Job.usual, wanted), *further) if wanted[job.kind])


def of_kind(jobs: Iterable[Job], kind: str) -> list[Job]:
    return [job for job in jobs if job.kind == kind]


def cameras_of(jobs: Iterable[Job]) -> list[str]:
    """`front` comes first."""
    return sorted(dict.fromkeys(job.camera for job in jobs), key=lambda name: name != "front")
