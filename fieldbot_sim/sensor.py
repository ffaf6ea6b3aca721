"""One camera as it truly is."""

from functools import partial

from fieldbot_core.camera import Camera
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_core.values import Picture, Pixels
from fieldbot_sim.bystander import Bystander
from fieldbot_sim.field import Layout
from fieldbot_sim.flaws import Flaws
from fieldbot_sim.litter import Litter
from fieldbot_sim.looks import Look
from fieldbot_sim.renderer import Renderer


class Sensor:
    def __init__(
        self, name: str, camera: Camera, settings: Settings, layout: Layout, look: Look, soil: Pixels | None
    ) -> None:
        """`camera` is the one that the settings describe."""
        self._camera, self._delay_s = camera, settings.camera(name).delay_s
        self.renderer = Renderer(camera, layout, look, settings.sim.seed, soil)
        self._flaws = Flaws(camera, settings.sim)

    def capture(self, truth: Pose, litter: Litter, bystander: Bystander | None) -> Picture:
        on_soil = partial(litter.draw, camera=self._camera, pose=truth)
        upright = None
        if bystander:
            upright = bystander.position[0], partial(bystander.draw, camera=self._camera, pose=truth)
        pixels = self._flaws(self.renderer.render(truth, on_soil, upright), truth)
        return Picture(truth.stamp_s + self._delay_s, pixels)
