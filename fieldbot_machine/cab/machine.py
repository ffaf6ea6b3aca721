"""What the page needs to know of a machine that does not change while it runs."""

from dataclasses import dataclass
from typing import Any

from fieldbot_core.jobs import DRIVING, Job, of_kind
from fieldbot_core.settings import Settings
from fieldbot_machine import topics
from fieldbot_machine.cab.topics import preview
from fieldbot_machine.graph import Surroundings, Topic


@dataclass(frozen=True)
class Machine:
    profile: str
    jobs: tuple[Job, ...]
    around: Surroundings

    @property
    def settings(self) -> Settings:
        return self.around.settings

    @property
    def drives(self) -> bool:
        return self.profile in DRIVING

    @property
    def picks(self) -> bool:
        return bool(of_kind(self.jobs, "film"))

    @property
    def is_simulated(self) -> bool:
        return self.around.folder is not None

    @property
    def pulse(self) -> Topic:
        """It comes many times a second for as long as what the page shows is true."""
        return topics.ENGAGED if self.drives else topics.boxes(self.jobs[0])

    @property
    def previews(self) -> list[Topic]:
        return list(map(preview, self.jobs))

    def shown_topics(self) -> list[Topic]:
        if not self.drives:
            return [self.pulse, topics.EVENTS, topics.DECISIONS]
        own = [self.pulse, topics.STATUS, topics.ADJUSTMENT, *map(topics.picture_size, self.jobs)]
        return [*own, topics.ODOM, topics.GUIDANCE, topics.PROGRESS, topics.ANCHOR, topics.VIEWS]

    def described(self) -> dict[str, Any]:
        settings, steers = self.settings, bool(of_kind(self.jobs, "road"))
        polygons = [*settings.site.zones.values(), *settings.site.protected.values()]
        return {
            "profile": self.profile,
            "drives": self.drives,
            "steers": steers,
            "picks": self.picks,
            "driver_brakes": self.drives and (settings.base.assisted or not steers),
            "simulated": self.is_simulated,
            "paired": settings.cab.needs_pairing,
            "bounded": settings.field.boundary is not None,
            "pictures": [{"camera": job.camera, "job": job.kind} for job in self.jobs],
            "polygons": polygons if self.profile == "site_watch" else [],
            "lease_s": settings.cab.lease_s,
            "max_speed_m_s": max(settings.gate.max_speed_m_s, settings.steering.speed_m_s),
            "max_nudge_m": settings.gate.max_nudge_m,
        }
