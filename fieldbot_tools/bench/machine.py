"""All nodes of `film_recovery` on two 1280×720 cameras: rates, latency and memory, and whether they stay flat."""

import json
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import psutil

from fieldbot_core.config import changed
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_learn.generated.film_pictures import film_picture
from fieldbot_machine.ros.incoming import seconds
from fieldbot_nav.safety.gate import State
from fieldbot_sim.materials import Materials
from fieldbot_sim.scenarios import simulated_settings
from fieldbot_tools.bench.scene import view
from fieldbot_tools.nodes.testbed import Testbed, running

SIZE = (1280, 720)
_STEP_M, _STEPS = 1 / 30, 90
_RATES = {"road": "road/offset", "film": "film/boxes", "people": "people/boxes"}


def machine_load(settings: Settings, minutes: float, parts: int, camera_hz: float) -> Iterator[dict[str, Any]]:
    """A row for each part of the run. The same few metres of ground pass again and again."""
    with tempfile.TemporaryDirectory() as folder:
        settings = changed(simulated_settings(settings), "pickup", map_folder=folder)
        cameras = {name: view(name, settings, SIZE) for name in ("front", "down")}
        litter = film_picture(np.random.default_rng(1), Materials())[0].repeat(2, 0).repeat(2, 1)[: SIZE[1]]
        cameras["down"][0][:, : litter.shape[1]] = litter
        ahead = [view("front", settings, SIZE, x_m=step * _STEP_M)[0] for step in range(_STEPS)]
        ground, lens = np.vstack([cameras["down"][0]] * 2), cameras["down"][1]
        rows_per_m = lens.fy / (settings.down.mount.height_m if settings.down.mount else 1)
        started_s = time.monotonic()
        with running("film_recovery", settings, camera_hz) as bed:
            bed.cameras |= cameras
            bed.scenery["front"] = lambda x_m: ahead[round(x_m / _STEP_M) % _STEPS]
            bed.scenery["down"] = lambda x_m: ground[round(-x_m * rows_per_m) % SIZE[1] :][: SIZE[1]]
            meter = _Meter(bed)
            bed.set_off()
            start_up_s = bed.until(lambda: meter.first_move_s or 0) - started_s
            bed.pose = Pose(time.time(), speed_m_s=settings.steering.speed_m_s)
            bed.wait(2)
            for part in range(1, parts + 1):
                row = {"minute": round(part * minutes / parts, 1)} | meter.measure(60 * minutes / parts)
                yield row | {"start-up s": round(start_up_s, 2)}


class _Meter:
    def __init__(self, bed: Testbed) -> None:
        self._bed = bed
        self.first_move_s: float | None = None
        self._counts: Counter[str] = Counter()
        self._latencies_s: list[float] = []
        self._waiting_s: list[float] = []
        """The capture times of steering requests that no command has followed yet."""
        for name, topic in _RATES.items():
            bed.listen(topic, callback=lambda _, name=name: self._counts.update([name]))  # type: ignore[misc]
        bed.listen("navigation/drive", callback=lambda message: self._waiting_s.append(seconds(message.header.stamp)))
        bed.listen("cmd_vel", callback=self._on_command)
        bed.listen("gate/status", callback=self._on_status)
        self._state = bed.status.state

    def measure(self, duration_s: float) -> dict[str, Any]:
        """Memory counts pages that the nodes share only once."""
        self._counts.clear()
        self._latencies_s.clear()
        nodes = [psutil.Process(process.pid) for process in self._bed.processes.values()]
        start_s, used_s = time.monotonic(), _cpu_s(nodes)
        while time.monotonic() - start_s < duration_s:
            self._bed.wait(0.25)
            if self._bed.status.state is State.STOPPED:
                self._bed.set_off()
        elapsed_s = time.monotonic() - start_s
        median, high = np.percentile(self._latencies_s or [np.nan], (50, 95)) * 1000
        return {f"{name} Hz": round(self._counts[name] / elapsed_s, 1) for name in _RATES} | {
            "latency ms": round(float(median), 1),
            "p95 ms": round(float(high), 1),
            "memory MB": round(sum(node.memory_full_info().pss for node in nodes) / 1e6),
            "cores": round((_cpu_s(nodes) - used_s) / elapsed_s, 2),
            "stops": self._counts["stops"],
        }

    def _on_status(self, message: Any) -> None:
        last, self._state = self._state, State(json.loads(message.data)["state"])
        self._counts["stops"] += self._state is State.STOPPED and last is not State.STOPPED

    def _on_command(self, message: Any) -> None:
        if self.first_move_s is None and message.twist.linear.x:
            self.first_move_s = time.monotonic()
        self._latencies_s += [time.time() - captured_s for captured_s in self._waiting_s]
        self._waiting_s.clear()


def _cpu_s(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)
