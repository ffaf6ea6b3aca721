"""Writes a run's folder as the results come: the same files for replay and for the simulator."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fieldbot_core.camera import Camera
from fieldbot_core.config import save_settings
from fieldbot_core.drawing import draw_boxes, draw_lane, draw_mask, draw_text
from fieldbot_core.poses import Pose
from fieldbot_core.ros import outgoing
from fieldbot_core.settings import Settings
from fieldbot_core.values import Boxes, Lane, Mask, Picture, Pixels
from fieldbot_tools.recordings.bag_writer import BagWriter
from fieldbot_tools.reports.film_files import write_film_files
from fieldbot_tools.reports.lane_log import LaneLog
from fieldbot_tools.reports.page import write_report
from fieldbot_tools.reports.video import OverlayVideo, panel

FORMAT_VERSION = 1
_STILLS = 6


class RunWriter:
    """`run.mcap` holds no command topic, so playing it cannot move a machine."""

    def __init__(self, folder: Path, settings: Settings, cameras: Sequence[str]) -> None:
        self._folder, self._frames = folder, settings.frames
        save_settings(settings, folder / "config.yaml")
        self._bag = BagWriter(folder / "run.mcap")
        self._lanes = LaneLog(folder / "lane.csv", settings.lane.row_spacing_m) if "front" in cameras else None
        self._video = OverlayVideo(folder / "overlay.mp4", cameras) if settings.replay.video else None
        self._stills: dict[str, list[Pixels]] = {camera: [] for camera in cameras}
        self._strides = dict.fromkeys(cameras, 1)
        self.counts: Counter[str] = Counter()
        """Pictures by camera, and boxes."""

    def add_pose(self, pose: Pose) -> None:
        self.add_message("odom", pose.stamp_s, outgoing.odometry(pose, self._frames.odom, self._frames.base))

    def add_message(self, topic: str, stamp_s: float, message: outgoing.Fields) -> None:
        self._bag.write(topic, stamp_s, message)

    def add_road(
        self, picture: Picture, camera: Camera, mask: Mask, lane: Lane | None, measured: bool | None, status: str
    ) -> None:
        assert self._lanes
        stamp_s = picture.stamp_s
        self._lanes.add(stamp_s, lane, measured, status)
        header = outgoing.header(stamp_s, self._frames.base)
        self.add_message("road/mask", stamp_s, outgoing.image(outgoing.header(stamp_s, "front"), mask.pixels))
        self.add_message("road/path", stamp_s, outgoing.path(header, lane))
        if lane:
            self.add_message("road/offset", stamp_s, outgoing.offset(header, lane))
        if self._is_drawn("front"):
            pixels = panel(picture)
            draw_mask(pixels, mask)
            if lane:
                draw_lane(pixels, lane, camera)
            draw_text(pixels, f"offset {lane.offset_m * 100:+.0f} cm  {status}".strip() if lane else status)
            self._show("front", stamp_s, pixels)
        self.counts["front"] += 1

    def add_boxes(self, picture: Picture, boxes: Boxes, classes: Sequence[str]) -> None:
        self.add_message("film/boxes", picture.stamp_s, outgoing.boxes(outgoing.header(picture.stamp_s, "down"), boxes))
        if self._is_drawn("down"):
            pixels = panel(picture)
            draw_boxes(pixels, boxes, classes, len(pixels) / picture.size[1])
            self._show("down", picture.stamp_s, pixels)
        self.counts.update(down=1, boxes=len(boxes))

    def close(self, source: str, notes: list[str], figures: dict[str, Any], map_file: Path | None) -> dict[str, Any]:
        summary = {"format_version": FORMAT_VERSION, "source": source, "notes": notes, "frames": self.counts["down"]}
        self._bag.close()
        if self._video:
            self._video.close()
        summary |= (self._lanes.close() if self._lanes else {}) | figures
        if map_file:
            summary["film"] = {"pictures": self.counts["down"], "boxes": self.counts["boxes"]} | write_film_files(
                map_file, self._folder
            )
        (self._folder / "summary.json").write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")
        write_report(self._folder, summary, [still for stills in self._stills.values() for still in stills])
        return summary

    def _is_drawn(self, camera: str) -> bool:
        return self._video is not None or self.counts[camera] % self._strides[camera] == 0

    def _show(self, camera: str, stamp_s: float, pixels: Pixels) -> None:
        """Keeps a few evenly spread stills, however long the run turns out."""
        if self._video:
            self._video.add(camera, stamp_s, pixels)
        if self.counts[camera] % self._strides[camera] == 0:
            self._stills[camera].append(pixels)
            if len(self._stills[camera]) > _STILLS:
                self._stills[camera] = self._stills[camera][::2]
                self._strides[camera] *= 2
