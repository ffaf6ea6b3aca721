"""Faults that must stop the machine, put to the real nodes of `film_recovery`, and the time until the zero command."""

import math
import resource
import signal
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from fieldbot_core.causes import Cause
from fieldbot_core.config import changed
from fieldbot_core.lens import Lens
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_core.values import Floats
from fieldbot_machine.plans import STAGES
from fieldbot_machine.ros.incoming import seconds
from fieldbot_nav.safety.gate import State
from fieldbot_sim.scenarios import simulated_settings
from fieldbot_tools.bench.load import other_program
from fieldbot_tools.bench.scene import view
from fieldbot_tools.nodes.testbed import Testbed, running


class FaultBench:
    def __init__(self, bed: Testbed, settings: Settings) -> None:
        self.bed = bed
        self._good = {name: view(name, settings) for name in ("front", "down")}
        self.with_person = view("front", settings, person_m=settings.vehicle.body.front_m + 2)[0]
        self._zero: tuple[float, float] | None = None
        """When the first zero command since the last move was stamped, and when it was heard."""
        bed.listen("cmd_vel", callback=self._on_command, qos=500)  # A killed node can stall this process for seconds.
        bed.listen("pick/valves")
        self.mend()

    def mend(self) -> None:
        """Also starts the nodes that have ended."""
        bed = self.bed
        if bed.pose and bed.pose.speed_m_s:  # The pictures stood still meanwhile, which the view check remembers.
            bed.pose = Pose(0)
            bed.restart("view")
        bed.cameras, bed.pose, bed.noisy = dict(self._good), Pose(0), True
        bed.picture_stamp = bed.odometry_stamp = float
        for topic in ("estop", "override"):
            bed.send(topic, {"data": False})
        for name, process in bed.processes.items():
            if process.poll() is not None:
                bed.restart(name)
            process.send_signal(signal.SIGCONT)
        self.limit_files(resource.RLIM_INFINITY)

    def drive(self) -> None:
        def moves() -> bool:
            self.bed.set_off()
            return self._zero is None

        self.bed.until(moves)

    def time_to_zero_s(self, fault: "Fault") -> Floats:
        """Until the gate sends the command, and until this process hears it."""
        start_s = time.time()
        fault.inject(self)
        return np.asarray(np.array(self.bed.until(lambda: self._zero)) - start_s)

    def show(self, pixels: Any = None, lens: Any = None, camera: str = "front") -> None:
        """A number stands for a picture of that one brightness."""
        good_pixels, good_lens = self._good[camera]
        if isinstance(pixels, int):
            pixels = np.full_like(good_pixels, pixels)
        self.bed.cameras[camera] = good_pixels if pixels is None else pixels, lens or good_lens

    def limit_files(self, size: int) -> None:
        """To the pickup node, a limit of zero is a full disk."""
        resource.prlimit(
            self.bed.processes[self.bed.home_of("pickup")].pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY)
        )

    def _on_command(self, message: Any) -> None:
        self._zero = None if message.twist.linear.x else self._zero or (seconds(message.header.stamp), time.time())


@dataclass(frozen=True)
class Fault:
    inject: Callable[[FaultBench], object]
    causes: tuple[Cause, ...]
    """The gate gives one of these."""
    words: tuple[str, ...]
    """And its sentence has one of these."""
    apart: bool = False
    """It takes each node in a process of its own."""


def _set(name: str, value: object) -> Callable[[FaultBench], None]:
    return lambda bench: setattr(bench.bed, name, value)


def _signal(name: str, number: int, bench: FaultBench) -> None:
    bench.bed.processes[name].send_signal(number)


def _zero_calibration(bench: FaultBench) -> None:
    bench.bed.cameras["front"] = bench.bed.cameras["front"][0], None
    bench.bed.send("front/camera_info", {})


def _fill_disk(bench: FaultBench) -> None:
    """The map is written only when it changes, as it does on the move."""
    bench.limit_files(0)
    bench.bed.pose = Pose(time.time(), speed_m_s=0.2)


_SILENT = {
    "segmenter": "navigation",
    "navigation": "navigation",
    "film_detector": "pickup",
    "pickup": "pickup",
    "view": "view",
    "people_detector": "people",
}
FAULTS = {
    "front camera silent": Fault(
        lambda bench: bench.bed.cameras.pop("front"), (Cause.SILENT,), ("check the front camera",)
    ),
    "down camera silent": Fault(
        lambda bench: bench.bed.cameras.pop("down"), (Cause.SILENT,), ("check the down camera",)
    ),
    "camera frozen": Fault(_set("noisy", False), (Cause.CAMERA_FROZEN,), ("is frozen",)),
    "camera black": Fault(lambda bench: bench.show(0), (Cause.CAMERA_BLACK,), ("front camera is black",)),
    "camera blinded": Fault(
        lambda bench: bench.show(255, camera="down"), (Cause.CAMERA_BLINDED,), ("down camera is blinded",)
    ),
    "camera changes size": Fault(
        lambda bench: bench.show(bench.with_person[::2, ::2].copy()),
        (Cause.CAMERA_RESIZED, Cause.SETUP),
        ("its size", "224x168"),
    ),
    "stamps zero": Fault(_set("picture_stamp", lambda _: 0), (Cause.STAMPS_ZERO,), ("stamps that are zero",)),
    "stamps in the future": Fault(
        _set("picture_stamp", lambda now_s: now_s + 5), (Cause.STAMPS_AHEAD,), ("from the future",)
    ),
    "stamps from another clock": Fault(
        _set("picture_stamp", lambda now_s: now_s % 1000 + 1), (Cause.STAMPS_OTHER_CLOCK,), ("another clock",)
    ),
    "odometry silent": Fault(_set("pose", None), (Cause.SILENT, Cause.STALE, Cause.NO_ODOMETRY), ("odometry",)),
    "odometry late": Fault(
        _set("odometry_stamp", lambda now_s: now_s - 4), (Cause.SILENT, Cause.STALE, Cause.NO_ODOMETRY), ("odometry",)
    ),
    "odometry jumps": Fault(_set("pose", Pose(0, 0, 3)), (Cause.ODOMETRY_JUMPED,), ("odometry jumped",)),
    "odometry NaN": Fault(_set("pose", Pose(0, math.nan)), (Cause.BAD_INPUT,), ("not a finite number",)),
    "calibration all zero": Fault(_zero_calibration, (Cause.SETUP,), ("focal length is zero",)),
    "calibration for another size": Fault(
        lambda bench: bench.show(lens=Lens.from_field_of_view((640, 480), 70)), (Cause.SETUP,), ("is for 640x480",)
    ),
    "malformed picture": Fault(
        lambda bench: bench.show(np.zeros((336, 448, 2), np.uint8)), (Cause.BAD_INPUT,), ("too few",)
    ),
    "malformed boxes": Fault(
        lambda bench: bench.bed.send("people/boxes", {"width": 3}), (Cause.BAD_INPUT,), ("a box cloud must",)
    ),
    "stages hang": Fault(partial(_signal, STAGES, signal.SIGSTOP), (Cause.SILENT,), ("is stale",)),
    "full disk": Fault(_fill_disk, (Cause.STORAGE,), ("cannot write the film map",)),
    "emergency stop": Fault(
        lambda bench: bench.bed.send("estop", {"data": True}), (Cause.EMERGENCY_STOP,), ("emergency stop",)
    ),
    "operator takes over": Fault(
        lambda bench: bench.bed.send("override", {"data": True}), (Cause.OVERRIDE,), ("taken over",)
    ),
    "a person": Fault(
        lambda bench: bench.show(bench.with_person), (Cause.OBSTACLE,), ("a person is in the stop zone",)
    ),
    "stages killed": Fault(partial(_signal, STAGES, signal.SIGKILL), (Cause.SILENT,), ("is stale",)),
    "Ctrl-C": Fault(partial(_signal, "gate", signal.SIGINT), (Cause.SHUTDOWN,), ("shutting down",)),
    "SIGTERM": Fault(partial(_signal, "gate", signal.SIGTERM), (Cause.SHUTDOWN,), ("shutting down",)),
    "inference hangs": Fault(
        partial(_signal, "segmenter", signal.SIGSTOP), (Cause.SILENT,), ("navigation is stale",), True
    ),
    **{
        f"{name} killed": Fault(partial(_signal, name, signal.SIGKILL), (Cause.SILENT,), (f"{source} is stale",), True)
        for name, source in _SILENT.items()
    },
}


@contextmanager
def fault_bench(settings: Settings, camera_hz: float, apart: bool) -> Iterator[FaultBench]:
    with tempfile.TemporaryDirectory() as folder:
        settings = changed(simulated_settings(settings), "pickup", map_folder=folder)
        with running("film_recovery", changed(settings, "nodes", share_process=not apart), camera_hz) as bed:
            yield FaultBench(bed, settings)


def fault_times(settings: Settings, repeats: int, busy_share: float = 0.0) -> Iterator[dict[str, Any]]:
    with other_program(busy_share):
        for apart in (False, True):
            yield from _fault_times(settings, repeats, apart)


def _fault_times(settings: Settings, repeats: int, apart: bool) -> Iterator[dict[str, Any]]:
    with fault_bench(settings, 30, apart) as bench:
        for name, fault in ((name, fault) for name, fault in FAULTS.items() if fault.apart == apart):
            times_s = []
            for repeat in range(repeats):
                while bench.bed.status.state is not State.ENGAGED:
                    bench.mend()
                    bench.drive()
                    bench.bed.wait(0.3 + 0.1 * repeat / repeats)  # At different points between two pictures.
                times_s.append(bench.time_to_zero_s(fault))
                if Cause.SHUTDOWN in fault.causes:
                    bench.bed.processes["gate"].wait()
                bench.bed.wait(0.1)
            sent_ms, heard_ms = (1000 * np.max(times_s, axis=0)).round().astype(int).tolist()
            yield {"fault": name, "sent ms": sent_ms, "heard ms": heard_ms, "the gate says": bench.bed.state[:100]}
