"""The nodes that share a process."""

import os
import struct
import threading
import time
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest
from rcl_interfaces.srv import GetParameters
from rclpy.serialization import serialize_message

from fieldbot_core.lens import Lens
from fieldbot_machine.plans import plan_profile
from fieldbot_machine.profiles import profile_graph
from fieldbot_machine.ros import images, outgoing
from fieldbot_machine.ros.filling import fill, message_class
from fieldbot_machine.ros.forms import type_of
from fieldbot_machine.ros.newest import Newest
from fieldbot_machine.ros.repeats import Repeats
from fieldbot_machine.turns import Turns
from fieldbot_tools.nodes.browser import wait_for

from support import APART, FRONT, FRONT_MOUNT, field_picture, settings

NODES = ["segmenter", "people_detector", "view", "navigation"]


def test_the_gate_the_drivers_and_the_cab_never_share_a_process():
    own = {"cab.enabled": True, "relays.address": "127.0.0.1:502", "base.steering_joints": ["left"]}
    assert list(plan_profile("film_recovery", settings(own)).nodes) == ["stages", "base", "relays", "gate", "cab"]
    assert list(plan_profile("tractor", settings(APART)).nodes) == [*NODES, "gate"]


def test_neither_the_steering_nor_the_search_for_people_waits_for_a_turn():
    graph = profile_graph("film_recovery", settings({"view.enabled": True}))
    assert {wiring.name for wiring in graph if wiring.waits_its_turn} == {"film_detector", "view"}


def test_each_keeps_its_name_and_parameters_and_pictures_are_received_once(start):
    bed = start("tractor", FRONT_MOUNT | {"people.max_hz": 7.0})
    bed.cameras["front"] = field_picture(), FRONT.lens
    bed.set_off()
    bed.until(lambda: set(NODES) <= set(bed.diagnosis()))
    listeners = bed.node.get_subscriptions_info_by_topic(bed.node.resolve_topic_name("front/image_raw"))
    assert len(listeners) == 1
    policies = [os.sched_getscheduler(bed.processes[name].pid) for name in ("stages", "gate")]
    assert policies == [os.SCHED_BATCH, os.SCHED_OTHER]
    client, calls = bed.node.create_client(GetParameters, "people_detector/get_parameters"), []
    bed.node.create_timer(0.5, lambda: calls.append(client.call_async(GetParameters.Request(names=["people.max_hz"]))))
    answered = bed.until(lambda: [call for call in calls if call.done()])
    assert answered[0].result().values[0].double_value == 7.0


def test_a_node_that_cannot_start_ends_the_process_and_says_why(start, tmp_path, capfd):
    bed = start("tractor", {"people.model": str(tmp_path)})
    assert bed.processes["stages"].wait(90) == 2
    said = capfd.readouterr().err
    assert str(tmp_path) in said
    assert "Traceback" not in said


def test_a_picture_is_decoded_once_for_all_threads():
    header = SimpleNamespace(stamp=SimpleNamespace(sec=1, nanosec=0), frame_id="eye")
    capture, read = images.capture_from_message(SimpleNamespace(header=header)), []
    with patch.object(images, "picture_from_message", side_effect=lambda *_: time.sleep(0.02) or np.zeros(1)) as decode:
        threads = [threading.Thread(target=lambda: read.append(capture.read())) for _ in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert (decode.call_count, len(read), len(set(map(id, read)))) == (1, 4, 1)


@pytest.mark.parametrize(("own_s", "held_up_s"), [(0, 3), (2, 1)])
def test_slow_work_gets_the_newest_picture_and_only_the_wait_for_others_is_timed(own_s, held_up_s):
    tasks, taken, times, clocks = [], [], [], SimpleNamespace(wall_s=10, own_s=5)
    newest = Newest(SimpleNamespace(create_task=tasks.append), lambda *told: times.append(told))
    with patch("time.monotonic", lambda: clocks.wall_s), patch("time.clock_gettime", lambda _: clocks.own_s):
        for picture in "abc":
            newest.put(taken.append, picture)
            clocks.wall_s += 1
        clocks.own_s += own_s
        (task,) = tasks
        task()
    assert (taken, times) == (["c"], [(held_up_s, 13)])


def test_each_camera_of_a_batch_is_timed_from_the_result_before_it():
    tasks, times, clocks = [], [], SimpleNamespace(wall_s=10)
    newest = Newest(SimpleNamespace(create_task=tasks.append), lambda *told: times.append(told))
    with patch("time.monotonic", lambda: clocks.wall_s), patch("time.clock_gettime", lambda _: 0):
        for wait_s in (2, 3):
            newest.put(lambda wait_s: setattr(clocks, "wall_s", clocks.wall_s + wait_s), wait_s)
        tasks[0]()
    assert times == [(2, 12), (3, 15)]


def test_a_calibration_is_read_again_only_when_more_than_its_stamp_changes():
    kind, new, repeated = message_class(type_of("front/camera_info")), [], []
    repeats = Repeats(kind, new.append, repeated.append)
    first, second = (Lens.from_field_of_view((640, 480), degrees) for degrees in (60, 70))
    infos = {lens: outgoing.camera_info(outgoing.header(0, "a"), lens) for lens in (first, second)}
    sent = {lens: serialize_message(fill(kind(), info)) for lens, info in infos.items()}  # Padding differs each time.
    for stamp, lens in enumerate([first, first, second, second, first]):
        repeats.take(sent[lens][:4] + struct.pack("<ii", stamp, stamp) + sent[lens][12:])
    assert [(each.header.stamp.sec, each.header.stamp.nanosec) for each in new] == [(0, 0), (2, 2), (4, 4)]
    assert [each.k[0] for each in new] == [first.fx, second.fx, first.fx]
    assert [each.k[0] for each in repeated] == [first.fx, second.fx]


@pytest.mark.parametrize(("cores", "threads", "at_once"), [(2, 2, 2), (2, 4, 1), (4, 4, 4), (4, 6, 3), (1, 2, 1)])
def test_threads_wait_for_a_turn_only_if_they_outnumber_the_cores(cores, threads, at_once):
    turns, served, done = Turns(cores), [], threading.Event()

    def work(turn):
        with turn:
            served.append(1)
            done.wait()

    workers = [threading.Thread(target=work, args=(turns.join(),), daemon=True) for _ in range(threads)]
    for worker in workers:
        worker.start()
    wait_for(lambda: len(served) + len(turns._line) == threads)
    count = len(served)
    done.set()
    assert count == at_once


def test_turns_go_in_the_order_of_asking_and_never_back_to_one_who_asks_again():
    turns, served = Turns(1).join(), []

    def work(name):
        with turns:
            served.append(name)

    with turns:
        threads = [threading.Thread(target=work, args=(name,)) for name in "abc"]
        for count, thread in enumerate(threads, 1):
            thread.start()
            wait_for(lambda count=count: len(turns._line) == count)
        assert served == []
    work("again")
    assert served == ["a", "b", "c", "again"]
