"""The cab page in Chromium, on the real nodes of `film_recovery`: how fast its stop acts, and what it costs."""

import tempfile
import time
from typing import Any

import numpy as np
import psutil

from fieldbot_core.config import changed
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_core.values import Boxes, Mask, Picture, Pixels
from fieldbot_machine.cab.topics import CAB
from fieldbot_machine.ros.preview import MAX_HZ, Previews
from fieldbot_machine.values import Annotated
from fieldbot_perception.segmenter import Segmenter
from fieldbot_sim.scenarios import simulated_settings
from fieldbot_tools.bench.machine import SIZE
from fieldbot_tools.bench.scene import view
from fieldbot_tools.nodes.browser import TABLET, chromium, engage, free_port, is_listening, playing, wait_for
from fieldbot_tools.nodes.testbed import Testbed, running

_CAMERA_HZ, _ENCODINGS, _SETTLING_S = 15, 30, 3.0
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
                closed, opened = (_load(bed, page, each, seconds) for each in ("about:blank", address))
                page.evaluate(_NOTE_PRESSES)
                stops_ms = [_stop_ms(bed, page) for _ in range(presses)]
            memory_mb = psutil.Process(bed.processes[CAB].pid).memory_full_info().pss / 1e6
            encoding = _encoding_cores(bed, settings)
    return {
        "stop_to_zero_ms": {"median": round(float(np.median(stops_ms))), "worst": round(max(stops_ms))},
        "open_page_cores": round(opened["cores"] + encoding, 3),
        "encoding_cores": round(encoding, 3),
        "cab_node": {"closed": closed, "open": opened, "memory_mb": round(memory_mb)},
    }


def _load(bed: Testbed, page: Any, address: str, seconds: float) -> dict[str, float]:
    """The browser is not counted: it would be on the tablet. On a busy computer it asks less often."""
    page.goto(address)
    time.sleep(_SETTLING_S)
    page.evaluate("performance.setResourceTimingBufferSize(1e6); performance.clearResourceTimings()")
    cab = psutil.Process(bed.processes[CAB].pid)
    start_s, before_s = time.monotonic(), _used_s(cab)
    time.sleep(seconds)
    requests = page.evaluate("performance.getEntriesByType('resource').length")
    used_s, elapsed_s = _used_s(cab) - before_s, time.monotonic() - start_s
    return {"cores": round(used_s / elapsed_s, 3), "requests_hz": round(requests / elapsed_s, 1)}


def _used_s(process: psutil.Process) -> float:
    return float(sum(process.cpu_times()[:2]))


def _encoding_cores(bed: Testbed, settings: Settings) -> float:
    """What the three models' nodes spend on the page's pictures. In their own times it would be lost in the noise."""
    front, down = (bed.cameras[name][0] for name in ("front", "down"))
    mask = Segmenter(settings.road).segment(Picture(0, front))
    boxes = Boxes(0, np.array([[100.0, 100, 300, 400]] * 10), np.ones(10), np.zeros(10, int))
    shown: list[tuple[Pixels, Mask | Boxes]] = [(front, mask), (front, boxes), (down, boxes)]
    start_s = time.process_time()
    for pixels, result in shown * _ENCODINGS:
        bed.send("bench/preview", Previews()(Annotated(Picture(0, pixels), result, ["film"]), settings) or {})
    return (time.process_time() - start_s) / _ENCODINGS * MAX_HZ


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
