"""The cab page in Chromium, on the real nodes of `film_recovery`: how fast its stop acts, and what it costs."""

import tempfile
import time
from typing import Any

import numpy as np
import psutil

from fieldbot_core.config import changed
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_machine.cab.topics import CAB
from fieldbot_sim.scenarios import simulated_settings
from fieldbot_tools.bench.machine import SIZE
from fieldbot_tools.bench.scene import view
from fieldbot_tools.nodes.browser import TABLET, chromium, engage, free_port, is_listening, playing, wait_for
from fieldbot_tools.nodes.testbed import Testbed, running

_CAMERA_HZ, _ROUNDS, _SETTLING_S = 15, 3, 3.0
_NOTE_PRESSES = "addEventListener('pointerdown', (press) => pressedMs = performance.timeOrigin + press.timeStamp, true)"


def cab_figures(settings: Settings, presses: int, seconds: float) -> dict[str, Any]:
    """The pictures stand still and odometry moves, so the map grows. The view check would stop for that."""
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        settings = changed(changed(simulated_settings(settings), "pickup", map_folder=folder), "view", enabled=False)
        settings = changed(settings, "cab", enabled=True, host="127.0.0.1", port=(port := free_port()))
        with running("film_recovery", settings, _CAMERA_HZ) as bed:
            bed.cameras |= {name: view(name, settings, SIZE) for name in ("front", "down")}
            bed.listen("cmd_vel", callback=lambda sent: bed.heard["speeds"].append((time.time(), sent.twist.linear.x)))
            bed.until(lambda: is_listening("127.0.0.1", port))
            bed.set_off()
            bed.pose = Pose(time.time(), speed_m_s=settings.steering.speed_m_s)
            page, address = browser.new_page(viewport=TABLET), f"http://127.0.0.1:{port}/"
            with playing(bed):
                rounds = [
                    [_load(bed, page, each, seconds / _ROUNDS) for each in ("about:blank", address)]
                    for _ in range(_ROUNDS)
                ]
                page.evaluate(_NOTE_PRESSES)
                stops_ms = [_stop_ms(bed, page) for _ in range(presses)]
            memory_mb = psutil.Process(bed.processes[CAB].pid).memory_full_info().pss / 1e6
    (closed_cab, closed), (open_cab, opened) = np.mean(rounds, axis=0).round(3).tolist()
    return {
        "stop_to_zero_ms": {"median": round(float(np.median(stops_ms))), "worst": round(max(stops_ms))},
        "open_page_cores": round(opened - closed, 3),
        "all_nodes_cores": {"closed": closed, "open": opened},
        "cab_node_cores": {"closed": closed_cab, "open": open_cab},
        "cab_node_memory_mb": round(memory_mb),
    }


def _load(bed: Testbed, page: Any, address: str, seconds: float) -> list[float]:
    """The cores that the cab's node uses, and that all nodes use. The browser would be on the tablet."""
    page.goto(address)
    time.sleep(_SETTLING_S)
    start_s, before_s = time.monotonic(), _used_s(bed)
    time.sleep(seconds)
    cores = {name: (used_s - before_s[name]) / (time.monotonic() - start_s) for name, used_s in _used_s(bed).items()}
    return [cores[CAB], sum(cores.values())]


def _used_s(bed: Testbed) -> dict[str, float]:
    return {name: sum(psutil.Process(process.pid).cpu_times()[:2]) for name, process in bed.processes.items()}


def _stop_ms(bed: Testbed, page: Any) -> float:
    """From the browser's stamp on the press until this process hears the zero. A stop for another cause is no trial."""
    while True:
        engage(page, bed)
        time.sleep(0.3)
        page.locator("#stop").click()
        pressed_s = page.evaluate("pressedMs") / 1000
        wait_for(lambda: bed.heard["speeds"][-1][0] > pressed_s and not bed.heard["speeds"][-1][1])  # noqa: B023
        speeds = list(bed.heard["speeds"])
        if next(speed for heard_s, speed in reversed(speeds) if heard_s <= pressed_s):
            return float(1000 * (next(at_s for at_s, speed in speeds if at_s > pressed_s and not speed) - pressed_s))
