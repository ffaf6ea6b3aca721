"""Writes a run's folder as the results come: the same files for replay and for the simulator."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from fieldbot_core.camera import Camera
from fieldbot_core.config import save_settings
from fieldbot_core.drawing import draw_boxes, draw_lane, draw_mask, draw_polygon, draw_text
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_core.stages import CAMERA_OF, cameras_of
from fieldbot_core.values import Boxes, Floats, Lane, Pixels
from fieldbot_machine.ros import outgoing
from fieldbot_tools.perceiving import Seen
from fieldbot_tools.recordings.bag_writer import BagWriter
from fieldbot_tools.reports.film_files import write_film_files
from fieldbot_tools.reports.lane_log import LaneLog
from fieldbot_tools.reports.stills import Spread, Worst
from fieldbot_tools.reports.video import OverlayVideo, panel

FORMAT_VERSION = 1


class RunWriter:
    """`run.mcap` holds no command topic, so playing it cannot move a machine. A `brief` run has only its tables."""

    def __init__(
        self,
        folder: Path,
        settings: Settings,
        stages: tuple[str, ...],
        classes: Mapping[str, Sequence[str]],
        brief: bool = False,
    ) -> None:
        self.folder, self.stages, self.classes, self.brief = folder, stages, classes, brief
        self._frames, self._cameras = settings.frames, cameras_of(stages)
        save_settings(settings, folder / "config.yaml")
        self._bag = None if brief else BagWriter(folder / "run.mcap")
        self._lanes = LaneLog(folder / "lane.csv", settings.lane.row_spacing_m) if "road" in stages else None
        filmed = settings.replay.video and not brief
        self._video = OverlayVideo(folder / "overlay.mp4", self._cameras) if filmed else None
        self._spread, self._worst = {camera: Spread() for camera in self._cameras}, Worst()
        self._newest: dict[str, Boxes] = {}
        self._box_counts: Counter[str] = Counter()
        self.counts: Counter[str] = Counter()
        """Pictures by camera, and by the detectors that took them."""

    def add_pose(self, pose: Pose) -> None:
        self.add_message("odom", pose.stamp_s, outgoing.odometry(pose, self._frames.odom, self._frames.base))

    def add_message(self, topic: str, stamp_s: float, message: outgoing.Fields) -> None:
        if self._bag:
            self._bag.write(topic, stamp_s, message)

    def add_road(self, seen: Seen, camera: Camera, lane: Lane | None, measured: bool | None, status: str) -> None:
        assert self._lanes
        assert seen.mask
        stamp_s, mask = seen.picture.stamp_s, seen.mask
        badness = self._lanes.add(stamp_s, lane, measured, status)
        header = outgoing.header(stamp_s, self._frames.base)
        self.add_message("road/mask", stamp_s, outgoing.image(outgoing.header(stamp_s, "front"), mask.pixels))
        self.add_message("road/path", stamp_s, outgoing.path(header, lane))
        if lane:
            self.add_message("road/offset", stamp_s, outgoing.offset(header, lane))

        def draw(pixels: Pixels) -> None:
            draw_mask(pixels, mask)
            if lane:
                draw_lane(pixels, lane, camera)

        caption = f"offset {lane.offset_m * 100:+.0f} cm  {status}" if lane else status
        self._add(seen, caption, draw, badness + bool(seen.fault))

    def add_picture(self, seen: Seen, caption: str, polygons: Sequence[Floats] = ()) -> None:
        def draw(pixels: Pixels) -> None:
            for polygon in polygons:
                draw_polygon(pixels, polygon * len(pixels) / seen.picture.size[1])

        self._add(seen, caption, draw, bool(seen.fault))

    def close(self, source: str, notes: list[str], figures: dict[str, Any], map_file: Path | None) -> dict[str, Any]:
        frames = self.counts[CAMERA_OF[self.stages[0]]]
        summary = {"format_version": FORMAT_VERSION, "source": source, "notes": notes, "frames": frames}
        if self._bag:
            self._bag.close()
        if self._video:
            self._video.close()
        summary |= (self._lanes.close() if self._lanes else {}) | figures
        if map_file:
            counts = {"pictures": self.counts["film"], "boxes": self._box_counts["film"]}
            summary["film"] = counts | write_film_files(map_file, self.folder)
        (self.folder / "summary.json").write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")
        if not self.brief:
            from fieldbot_tools.reports.page import write_report  # Matplotlib takes a second to load.

            stills = [still for spread in self._spread.values() for still in spread.pictures]
            write_report(self.folder, summary, stills, self._worst.pictures)
        return summary

    def _add(self, seen: Seen, caption: str, draw: Callable[[Pixels], None], badness: float) -> None:
        camera, stamp_s, index = seen.camera, seen.picture.stamp_s, self.counts[seen.camera]
        self.counts.update([camera, *seen.boxes])
        self._newest |= seen.boxes
        for stage, boxes in seen.boxes.items():
            self._box_counts[stage] += len(boxes)
            self.add_message(f"{stage}/boxes", stamp_s, outgoing.boxes(outgoing.header(stamp_s, camera), boxes))
        spread, worst = self._spread[camera].wants(index), self._worst.wants(badness, stamp_s)
        if self.brief or not (self._video or spread or worst):
            return
        pixels = panel(seen.picture)
        draw(pixels)
        for stage, boxes in self._newest.items():
            if CAMERA_OF[stage] == camera:
                draw_boxes(pixels, boxes, self.classes[stage], len(pixels) / seen.picture.size[1])
        draw_text(pixels, f"#{index}  {caption}".strip())
        if self._video:
            self._video.add(camera, stamp_s, pixels)
        if spread:
            self._spread[camera].add(pixels)
        if worst:
            self._worst.add(badness, stamp_s, pixels)
