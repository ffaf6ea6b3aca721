"""All nodes of `film_recovery` on 1280×720 cameras: rates, latency and memory, and whether they stay flat."""

import bisect
import json
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import psutil

from fieldbot_core.causes import Cause
from fieldbot_core.config import as_parameters, changed, load_settings
from fieldbot_core.jobs import Job, cameras_of, of_kind, profile_jobs
from fieldbot_core.lens import Lens
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_core.values import Pixels
from fieldbot_learn.generated.film_pictures import film_picture
from fieldbot_machine import topics
from fieldbot_machine.ros import json_forms
from fieldbot_machine.ros.incoming import seconds
from fieldbot_nav.safety.gate import State
from fieldbot_sim.materials import Materials
from fieldbot_sim.scenarios import simulated_settings
from fieldbot_tools.bench.load import other_program, page_requests
from fieldbot_tools.bench.scene import view
from fieldbot_tools.nodes.browser import free_port, is_listening
from fieldbot_tools.nodes.stopwatch import Stopwatch
from fieldbot_tools.nodes.testbed import Testbed, running

SIZE = (1280, 720)
_STEP_M, _STEPS, _SPEED_STEP_M_S = 1 / 30, 90, 0.25
_OTHER_CAMERAS_HZ, _DOWN_FIELD_OF_VIEW_DEG = 10, 68
_DOWN = {"x_m": 0.9, "height_m": 0.85, "pitch_deg": 90}
_WIDE = {
    "down.mount": _DOWN,
    "cameras.left": {"job": "film", "mount": _DOWN | {"y_m": 0.95}},
    "cameras.right": {"job": "film", "mount": _DOWN | {"y_m": -0.95}},
    "cameras.rear": {"job": "people", "mount": {"x_m": -0.5, "height_m": 2.2, "pitch_deg": 30, "yaw_deg": 180}},
    "film.input_px": 576,
    "suction": {"nozzles": 38, "max_open": 12},
    "vehicle.width_m": 3.0,
    "steering.speed_m_s": 2.0,
}
"""Each down camera sees 1.15 m, which the detector gets at 2 mm a pixel."""
Scenery = tuple[Callable[[float], Pixels], Lens]


def wide_machine(settings: Settings) -> Settings:
    """A bank of 3 m under three down cameras, a rear camera, and 2 m/s."""
    return load_settings(None, as_parameters(settings) | _WIDE)


def machine_load(
    settings: Settings, minutes: float, parts: int, camera_hz: float, busy_share: float = 0.0
) -> Iterator[dict[str, Any]]:
    """A row for each part of the run. The same few metres of ground pass again and again."""
    with tempfile.TemporaryDirectory() as folder:
        settings = changed(simulated_settings(settings), "pickup", map_folder=folder)
        settings = changed(settings, "cab", enabled=True, host="127.0.0.1", port=(port := free_port()))
        jobs = profile_jobs("film_recovery", settings)
        down = cameras_of(of_kind(jobs, "film"))
        scenes = {name: (_ground if name in down else _field)(name, settings) for name in cameras_of(jobs)}
        started_s = time.monotonic()
        with (
            running("film_recovery", settings, camera_hz) as bed,
            closing(Stopwatch(bed.node.get_namespace(), "navigation/drive")) as requests,
        ):
            for name, (scenery, lens) in scenes.items():
                bed.cameras[name], bed.scenery[name] = (scenery(0), lens), scenery
                bed.every[name] = 1 if name == "front" else max(round(camera_hz / _OTHER_CAMERAS_HZ), 1)
            meter = _Meter(bed, requests, settings, {name: _length_m(name, scenes[name][1], settings) for name in down})
            bed.set_off()
            start_up_s = bed.until(lambda: meter.first_move_s or 0) - started_s
            bed.pose = Pose(time.time(), speed_m_s=settings.steering.speed_m_s)
            bed.until(lambda: is_listening("127.0.0.1", port))
            with page_requests(port, len(jobs)), other_program(busy_share):
                bed.wait(2)
                for part in range(1, parts + 1):
                    row = {"minute": round(part * minutes / parts, 1)} | meter.measure(60 * minutes / parts)
                    yield row | {"start-up s": round(start_up_s, 2)}


def _field(name: str, settings: Settings) -> Scenery:
    views = [view(name, settings, SIZE, x_m=step * _STEP_M) for step in range(_STEPS)]
    return lambda x_m: views[round(x_m / _STEP_M) % _STEPS][0], views[0][1]


def _ground(name: str, settings: Settings) -> Scenery:
    pixels, lens = view(name, settings, SIZE)[0], Lens.from_field_of_view(SIZE, _DOWN_FIELD_OF_VIEW_DEG)
    litter = film_picture(np.random.default_rng(1), Materials())[0].repeat(2, 0).repeat(2, 1)[: SIZE[1]]
    pixels[:, : litter.shape[1]] = litter
    ground, rows_per_m = np.vstack([pixels] * 2), SIZE[1] / _length_m(name, lens, settings)
    return lambda x_m: ground[round(-x_m * rows_per_m) % SIZE[1] :][: SIZE[1]], lens


def _length_m(name: str, lens: Lens, settings: Settings) -> float:
    """Of a down camera's view."""
    mount = settings.camera(name).mount
    return SIZE[1] / lens.fy * (mount.height_m if mount else 1)


class _Meter:
    def __init__(self, bed: Testbed, requests: Stopwatch, settings: Settings, lengths_m: dict[str, float]) -> None:
        self._bed, self._settings, self._requests, self._lengths_m = bed, settings, requests, lengths_m
        self._jobs = jobs = profile_jobs("film_recovery", settings)
        self.first_move_s: float | None = None
        self._stops: Counter[str] = Counter()
        self._stamps_s: dict[Job, list[float]] = defaultdict(list)
        self._requests_s: list[tuple[float, float]] = []
        """When each steering request's picture was taken, and when the request was sent."""
        self._commands_s: list[float] = []
        self._track: list[tuple[float, float]] = []
        for job in jobs:
            topic = topics.OFFSET if job.kind == "road" else topics.boxes(job)
            bed.listen(topic.name, callback=partial(self._on_result, job))
        bed.listen("cmd_vel", callback=self._on_command)
        bed.listen("gate/status", callback=self._on_status)
        self._state = bed.status.state

    def measure(self, duration_s: float) -> dict[str, Any]:
        """Rates are the slowest camera's. Memory counts pages that the processes share only once."""
        self._requests.take()
        for counted in (self._stops, self._stamps_s, self._requests_s, self._commands_s, self._track):
            counted.clear()
        nodes = [psutil.Process(process.pid) for process in self._bed.processes.values()]
        start_s, used_s, busy = time.monotonic(), _cpu_s(nodes), []
        while time.monotonic() - start_s < duration_s:
            self._bed.wait(0.25)
            self._requests_s += self._requests.take()
            busy.append((reason := self._bed.status.reason) is not None and reason.cause is Cause.BUSY)
            is_slow = busy[-1] or self._bed.status.state is State.STOPPED
            self._roll_towards(self._settings.zones.slow_speed_m_s if is_slow else self._settings.steering.speed_m_s)
            if self._bed.status.state is State.STOPPED:
                self._bed.engage()
        elapsed_s = time.monotonic() - start_s
        median, high = np.percentile(self._latencies_s() or [np.nan], (50, 95)) * 1000
        counts = {
            kind: min((len(self._stamps_s[job]) for job in of_kind(self._jobs, kind)), default=0)
            for kind in ("road", "film", "people")
        }
        return {f"{kind} Hz": round(count / elapsed_s, 1) for kind, count in counts.items()} | {
            "seen twice": round(min(map(self._seen_twice, of_kind(self._jobs, "film"))), 3),
            "latency ms": round(float(median), 1),
            "p95 ms": round(float(high), 1),
            "memory MB": round(sum(node.memory_full_info().pss for node in nodes) / 1e6),
            "cores": round((_cpu_s(nodes) - used_s) / elapsed_s, 2),
            "slowed as busy": round(float(np.mean(busy)), 2),
            "stops": ", ".join(f"{count} {cause}" for cause, count in self._stops.items()) or 0,
        }

    def _roll_towards(self, speed_m_s: float) -> None:
        """No other slowdown is obeyed, since that would lighten the load."""
        pose = self._bed.pose
        assert pose
        change_m_s = min(max(speed_m_s - pose.speed_m_s, -_SPEED_STEP_M_S), _SPEED_STEP_M_S)
        self._bed.pose = replace(pose, speed_m_s=pose.speed_m_s + change_m_s)
        self._track.append((pose.stamp_s, pose.x_m))

    def _seen_twice(self, job: Job) -> float:
        """The share of the ground that the detector has looked at twice or more."""
        looks_m = np.interp(self._stamps_s[job], *np.array(self._track).T)
        if len(looks_m) < 2 or np.ptp(looks_m) <= (length_m := self._lengths_m[job.camera]):
            return 0.0
        ground_m = np.arange(looks_m[0] + length_m, looks_m[-1], 0.01)
        return float(np.mean(looks_m.searchsorted(ground_m) - looks_m.searchsorted(ground_m - length_m) >= 2))

    def _latencies_s(self) -> list[float]:
        """Until the first command after each request, by the senders' clocks: this process is busy being cameras."""
        commands_s = self._commands_s
        pairs = ((taken_s, bisect.bisect(commands_s, sent_s)) for taken_s, sent_s in self._requests_s)
        return [commands_s[index] - taken_s for taken_s, index in pairs if index < len(commands_s)]

    def _on_result(self, job: Job, message: Any) -> None:
        self._stamps_s[job].append(seconds(message.header.stamp))

    def _on_status(self, message: Any) -> None:
        status = json_forms.status(json.loads(message.data))
        if status.state is State.STOPPED and self._state is not State.STOPPED and status.reason:
            self._stops[f"{status.reason.cause.value} ({status.reason.source})"] += 1
        self._state = status.state

    def _on_command(self, message: Any) -> None:
        if self.first_move_s is None and message.twist.linear.x:
            self.first_move_s = time.monotonic()
        self._commands_s.append(seconds(message.header.stamp))


def _cpu_s(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)
