"""Runs several nodes in one process, each in a thread. They share libraries, models and decoded pictures."""

import ctypes
import gc
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from fieldbot_core.model_settings import BackendName
from fieldbot_machine.plans import STAGES
from fieldbot_machine.ros.cameras import Cameras
from fieldbot_machine.ros.executor import executor_for
from fieldbot_machine.ros.host import OVERLAY_SEGMENT_MIB, Shared, StageNode, spin
from fieldbot_machine.ros.node import ros_process
from fieldbot_machine.turns import Turns
from fieldbot_perception.backends.choice import Backend
from fieldbot_perception.backends.sharing import open_shared
from fieldbot_perception.bundle import Bundle

_TRIM_S = 3.0
_SWITCH_S = 0.0005
"""The longest wait for Python after a call to OpenCV, of which a picture has dozens. By default it is 5 ms."""


def main(name: str) -> None:
    """The node `name` receives the pictures. When one node ends, all do."""
    _wake_gently()
    with ros_process(OVERLAY_SEGMENT_MIB) as signals:
        receiver = Node(name, start_parameter_services=False, enable_rosout=False)
        stages = receiver.declare_parameter(STAGES, [""]).value
        spinner, starting = executor_for(receiver), threading.Lock()
        turns = Turns(len(os.sched_getaffinity(0)))
        shared = Shared(Cameras(receiver, spinner), partial(_open_meanwhile, starting), turns)
        started = threading.Barrier(len(stages) + 1)  # Work that began sooner would only delay the others' start.

        def run(stage: str) -> None:
            try:
                with starting:  # Libraries that set themselves up on first use do not expect a second thread.
                    node = None if signals else StageNode(stage, shared)
            except BaseException:
                signals.append(0)
                raise
            finally:
                started.wait()
            if node:
                spin(node, signals)

        with ThreadPoolExecutor(len(stages)) as threads:
            runs = [threads.submit(run, stage) for stage in stages]
            try:
                started.wait()
                sys.setswitchinterval(_SWITCH_S)
                gc.freeze()
                receiver.create_timer(_TRIM_S, _return_freed_memory, clock=Clock(clock_type=ClockType.STEADY_TIME))
                while not signals and not any(each.done() for each in runs):
                    spinner.spin_once(timeout_sec=0.05)
            finally:
                signals.append(0)
        spinner.shutdown()
        receiver.destroy_node()
        for each in runs:
            each.result()


def _return_freed_memory() -> None:
    """Each model that is compiled leaves tens of megabytes free in the heap."""
    ctypes.CDLL(None).malloc_trim(0)


def _wake_gently() -> None:
    """A thread that is woken must not displace its waker, who often holds Python and so would stall all others.

    Threads inherit this. A policy that the user has chosen stays.
    """
    if os.sched_getscheduler(0) == os.SCHED_OTHER:
        with suppress(PermissionError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _open_meanwhile(starting: threading.Lock, bundle: Bundle, name: BackendName, threads: int) -> Backend:
    """While a model is compiled, the next node starts."""
    starting.release()
    try:
        return open_shared(bundle, name, threads)
    finally:
        starting.acquire()
