"""Whether the cost of mapping grows with the field's file, and how long its exports take."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from fieldbot_core.poses import Pose, PoseHistory
from fieldbot_core.position import Anchor
from fieldbot_core.settings import Settings
from fieldbot_core.values import Floats
from fieldbot_nav.pickup.logbook import Logbook
from fieldbot_nav.pickup.looks import Extent
from fieldbot_nav.pickup.picker import Picker
from fieldbot_nav.pickup.records import Kind, Shift, Standing, Visit
from fieldbot_nav.pickup.store import MapStore, query
from fieldbot_sim.scenarios import simulated_camera
from fieldbot_tools.bench.exact_drive import exact_boxes

_FRAME_S, _SPEED_M_S, _FRAMES = 0.1, 2.0, 500
_ROW_M, _PASS_M, _A_PASS = 600, 3.0, 6000
"""That is a million scraps on 30 ha."""
_TOOL = Extent(-1, -1, -1.52, 1.52)
_VIEWS = [Extent(0.4, 1.4, middle_m - 0.68, middle_m + 0.68) for middle_m in (-1.05, 0, 1.05)]
_PARTS = 5


def _anchor(pose: Pose) -> Anchor:
    return Anchor(pose.stamp_s, Pose(0, yaw_rad=0.5), 44.3, 86.05, 0.02, 0.003, pose.x_m, pose.y_m)


def _film(number: int) -> Floats:
    low, high = (0, (number - 0.5) * _PASS_M), (_ROW_M, (number + 0.5) * _PASS_M)
    return np.random.default_rng(number).uniform(low, high, (_A_PASS, 2))


def map_growth(scraps: int, map_file: Path) -> Iterator[dict[str, Any]]:
    """Fills the file by fifths. After each, a new shift drives over 100 m of scraps that the file already has."""
    parts = np.array_split(np.arange(max(-(-scraps // _A_PASS), _PARTS)), _PARTS)
    for passes in parts:
        _fill(map_file, passes.tolist())
        figures = _drive(map_file, int(passes[-1]))
        ((saved, again),) = query(map_file, "SELECT count(*), sum(visits > 1) FROM scraps")
        yield {"scraps saved": saved, "seen again": again} | figures


def export_times(map_file: Path) -> Iterator[dict[str, Any]]:
    from fieldbot_tools.fields.export import export

    with tempfile.TemporaryDirectory() as folder:
        for out in (Path(folder) / f"film.{form}" for form in ("gpkg", "geojson", "csv")):
            start_s = time.process_time()
            export(map_file, out)
            yield {
                "export": out.name,
                "core-seconds": round(time.process_time() - start_s, 1),
                "MB": out.stat().st_size // 10**6,
            }
            out.unlink()


def _fill(map_file: Path, passes: list[int]) -> None:
    """The scraps go straight into the file: to drive over them all would take long."""
    with closing(MapStore(map_file, 0.05)) as store:
        log = Logbook(store, shift := store.next_id(Shift))
        log.add_anchor(_anchor(Pose(0)))
        for number in passes:
            for x_m in np.arange(-2, _ROW_M + 2, 0.5).tolist():
                pose = Pose(x_m, x_m, number * _PASS_M + 0.02 * float(np.sin(x_m / 3 + number)))
                log.add_pose(pose)
                log.sweep(Kind.WORKED, "", pose, _TOOL)
                for camera, view in enumerate(_VIEWS):
                    log.sweep(Kind.SEEN, str(camera), pose, view)
            log.end()
            log.save()
            film, first = _film(number), store.next_id(Visit)
            found, latest = ("tool_busy", 0.06, 0.06, 1.0, 2, 0), Standing.LATEST.value
            store.save(
                Visit(index, shift, x_m, y_m, *found, x_m, False, x_m, longitude, latitude, 0.02, standing=latest)
                for index, (x_m, y_m, longitude, latitude) in enumerate(
                    np.hstack([film, _anchor(pose).to_globe(film)]).tolist(), first
                )
            )


def _drive(map_file: Path, number: int) -> dict[str, Any]:
    """A frame is a map update, a planner tick and its share of saving and of matching."""
    settings, poses, pose = Settings(), PoseHistory(), Pose(0, 0, number * _PASS_M, speed_m_s=_SPEED_M_S)
    camera, film, times_s = simulated_camera("down", settings.down), _film(number), []
    with closing(Picker(settings, poses, map_file)) as picker:
        for _ in range(_FRAMES):
            poses.add(pose := pose.after(_FRAME_S))
            boxes = exact_boxes(film[np.abs(film[:, 0] - pose.x_m) < 2], 0.06, camera, pose)
            start_s = time.process_time()
            picker.log.add_anchor(_anchor(pose))
            picker.add_boxes(boxes, camera, pose.stamp_s)
            picker.tick(pose.stamp_s, permitted=True)
            times_s.append(time.process_time() - start_s)
        return {
            "in memory": len(picker.map.scraps),
            "mean ms a frame": round(1000 * float(np.mean(times_s)), 2),
            "memory MB": round(psutil.Process().memory_info().rss / 1e6, 1),
        }
