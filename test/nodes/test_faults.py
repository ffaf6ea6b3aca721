"""Every fault, put to the real nodes of `film_recovery`. `test_watchdog.py` times them on a simulated clock."""

import itertools
import subprocess
import sys
import time
from contextlib import ExitStack

import psutil
import pytest

from fieldbot_core.causes import Cause
from fieldbot_machine.ros import incoming, isolation
from fieldbot_tools.bench.faults import FAULTS, fault_bench

from support import PATIENT, settings

STALLS = Cause.SILENT, Cause.STALE, Cause.LOW_RATE


@pytest.fixture(scope="module")
def driving_bench():
    """The nodes run on from test to test, until one wants them in other processes."""
    benches = {}

    def driving(apart):
        if apart not in benches:
            benches.clear()
            stack.close()
            benches[apart] = stack.enter_context(
                fault_bench(settings(PATIENT | {"gate.max_silence_s": 1.5}), 10, apart)
            )
            benches[apart].bed.listen("cmd_vel")
            benches[apart].bed.listen("road/mask")
        benches[apart].mend()
        benches[apart].drive()
        return benches[apart]

    with ExitStack() as stack:
        yield driving


@pytest.fixture
def bench(driving_bench):
    return driving_bench(False)


@pytest.mark.parametrize("name", sorted(FAULTS, key=lambda name: not FAULTS[name].apart))
def test_a_fault_stops_wheels_and_tool_and_is_named(driving_bench, name):
    fault = FAULTS[name]
    for _ in range(3):  # A killed node, or a busy computer, can stall the test's own sensors first.
        bench = driving_bench(fault.apart)
        bed = bench.bed
        bench.time_to_zero_s(fault)
        bed.until(lambda: not bed.status.state.may_move and not bed.state.startswith(("engaged", "slowed")))  # noqa: B023
        if bed.status.reason.cause not in STALLS or any(words in bed.state for words in fault.words):
            break
    assert bed.status.reason.cause in fault.causes
    assert any(words in bed.state for words in fault.words), bed.state
    if Cause.SHUTDOWN in fault.causes:
        assert bed.processes["gate"].wait(30) == 0
        bed.wait(0.2)
    else:
        bed.says("gate", bed.state)
        assert name.endswith("killed") or all(process.poll() is None for process in bed.processes.values())
        bench.mend()
        bed.next("cmd_vel", 10)
    assert bed.heard["cmd_vel"][-1].twist.linear.x == bed.heard["cmd_vel"][-1].twist.angular.z == 0
    assert not any(bed.heard["pick/valves"][-1].position)


def test_pictures_out_of_order_are_dropped_and_work_goes_on(bench):
    bed, lags_s = bench.bed, itertools.cycle([0, 0, 0, 0, 0.25, 0.25])
    bed.picture_stamp = lambda now_s: now_s - next(lags_s)
    stamps = [incoming.seconds(mask.header.stamp) for mask in bed.next("road/mask", 12)]
    assert stamps == sorted(stamps)
    assert bed.state == "engaged"


def test_a_camera_faster_than_inference_builds_no_queue(bench):
    bed, before = bench.bed, len(bench.bed.next("road/mask"))
    for _ in range(200):
        bed._send_pictures()
    sent_s = time.time()
    bed.until(lambda: incoming.seconds(bed.heard["road/mask"][-1].header.stamp) > sent_s)
    assert len(bed.heard["road/mask"]) - before < 150


def test_a_restarted_gate_is_disengaged(bench):
    bench.bed.restart("gate")
    bench.bed.until(lambda: bench.bed.state == "disengaged: not engaged")
    assert not any(message.twist.linear.x for message in bench.bed.next("cmd_vel", 5))


def test_the_gate_shares_no_memory_that_another_process_could_lock_and_stays_on_this_host(bench):
    gate, stages = (psutil.Process(bench.bed.processes[name].pid) for name in ("gate", "stages"))
    assert any("/dev/shm/fast" in each.path for each in stages.memory_maps())
    assert not [each.path for each in gate.memory_maps() if "/dev/shm/fast" in each.path]
    assert {each.laddr.ip for each in gate.net_connections("udp")} <= {"127.0.0.1", "239.255.0.1"}


def test_a_log_that_nobody_reads_does_not_block_the_gate():
    script = f"from {isolation.__name__} import *; drop_unread_output(); import ctypes"
    script += "; [ctypes.CDLL(None).write(2, bytes(4096), 4096) for _ in range(1000)]"
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as process:
        try:
            assert process.wait(60) == 0
        finally:
            process.kill()
