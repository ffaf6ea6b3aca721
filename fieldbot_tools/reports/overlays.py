"""A run's pictures with their results drawn on them: the video, and the stills for the report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from fieldbot_core.camera import Camera
from fieldbot_core.drawing import draw_boxes, draw_lane, draw_mask, draw_polygon, draw_text
from fieldbot_core.jobs import Job, cameras_of
from fieldbot_core.settings import Settings
from fieldbot_core.values import Boxes, Frame, Lane, Mask, Pixels
from fieldbot_tools.reports.stills import Spread, Worst
from fieldbot_tools.reports.video import OverlayVideo, panel
from fieldbot_watch.site import SiteWatch


@dataclass
class Scene:
    frame: Frame
    camera: Camera | None
    mask: Mask | None = None
    lane: Lane | None = None
    caption: str = ""
    badness: float = 0.0


class Overlays:
    def __init__(self, folder: Path, jobs: Sequence[Job], settings: Settings) -> None:
        self._jobs = jobs
        self._video = OverlayVideo(folder / "overlay.mp4", cameras_of(jobs)) if settings.replay.video else None
        self._spread, self._worst = {camera: Spread() for camera in cameras_of(jobs)}, Worst()
        self._site = SiteWatch(settings.site) if Job.usual("excavator") in jobs else None

    def add(self, scene: Scene, index: int, boxes: Mapping[Job, Boxes], classes: Mapping[Job, Sequence[str]]) -> None:
        """`boxes` are each job's newest, which may be of an earlier picture."""
        name, picture = scene.frame.camera, scene.frame.picture
        spread, worst = self._spread[name].wants(index), self._worst.wants(scene.badness, picture.stamp_s)
        if not (self._video or spread or worst):
            return
        pixels = panel(picture)
        scale = len(pixels) / picture.size[1]
        if scene.mask:
            draw_mask(pixels, scene.mask)
        if scene.lane and scene.camera:
            draw_lane(pixels, scene.lane, scene.camera)
        for job in self._jobs:
            for polygon in self._site.polygons(job.kind, picture.size).values() if self._site else ():
                draw_polygon(pixels, polygon * scale)
            if job.camera == name and job in boxes and job in classes:
                draw_boxes(pixels, boxes[job], classes[job], scale)
        draw_text(pixels, f"#{index}  {scene.caption}".strip())
        if self._video:
            self._video.add(name, picture.stamp_s, pixels)
        if spread:
            self._spread[name].add(pixels)
        if worst:
            self._worst.add(scene.badness, picture.stamp_s, pixels)

    def close(self) -> tuple[list[Pixels], list[Pixels]]:
        """Returns stills from all of the run, and the worst ones."""
        if self._video:
            self._video.close()
        return [still for spread in self._spread.values() for still in spread.pictures], self._worst.pictures
