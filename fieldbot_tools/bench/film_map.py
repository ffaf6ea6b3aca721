"""Whether the film map's cost grows with its size."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from fieldbot_core.poses import Pose, PoseHistory
from fieldbot_core.settings import Settings
from fieldbot_nav.pickup.picker import Picker
from fieldbot_nav.pickup.store import query
from fieldbot_sim.scenarios import simulated_camera
from fieldbot_tools.bench.exact_drive import exact_boxes

_FRAME_S, _SPEED_M_S, _GAP_M = 0.1, 4.0, 0.25
_ACROSS_M = (-0.4, -0.15, 0.15, 0.4)
_PARTS = 5


def map_growth(scraps: int) -> Iterator[dict[str, Any]]:
    """Drives over a dense grid of scraps. A frame is a map update, a planner tick and its share of saving."""
    settings, poses, pose = Settings(), PoseHistory(), Pose(0, speed_m_s=_SPEED_M_S)
    camera = simulated_camera("down", settings.down)
    with tempfile.TemporaryDirectory() as folder:
        picker = Picker(settings, poses, Path(folder) / "film.sqlite")
        for part in range(1, _PARTS + 1):
            times = []
            while pose.x_m < part / _PARTS * scraps / len(_ACROSS_M) * _GAP_M:
                pose = pose.after(_FRAME_S)
                poses.add(pose)
                film = np.stack(np.meshgrid((pose.x_m // _GAP_M + np.arange(10)) * _GAP_M, _ACROSS_M), axis=-1).reshape(
                    -1, 2
                )
                boxes = exact_boxes(film, 0.06, camera, pose)
                start = time.perf_counter()
                picker.add_boxes(boxes, camera, pose.stamp_s)
                picker.tick(pose.stamp_s, permitted=True)
                times.append(time.perf_counter() - start)
            ((saved,),) = query(picker.store.path, "SELECT count(*) FROM scraps")
            yield {
                "scraps saved": saved,
                "in memory": len(picker.map.scraps),
                "median ms a frame": round(1000 * float(np.median(times)), 2),
                "memory MB": round(psutil.Process().memory_info().rss / 1e6, 1),
            }
        picker.close()
