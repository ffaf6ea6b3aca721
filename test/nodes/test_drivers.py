"""The real nodes, with a mock steering board and a pymodbus server on loopback."""

import json
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, closing

import numpy as np
import pytest

from fieldbot_core.causes import Cause
from fieldbot_core.poses import Pose
from fieldbot_core.values import Boxes
from fieldbot_machine.plans import plan_profile
from fieldbot_machine.ros import incoming, outgoing
from fieldbot_nav.safety.gate import State
from fieldbot_sim.field import Layout
from fieldbot_sim.looks import random_look
from fieldbot_sim.renderer import Renderer
from fieldbot_tools.nodes.testbed import running_plan

from mock_board import LOOP_S, Firmware, Port, Tractor
from mock_relays import Bank
from support import APART, DOWN, DOWN_MOUNT, FRONT, FRONT_MOUNT, PATIENT, SPACING_M, as_options, settings

ALONE = PATIENT | {"people.enabled": False, "view.enabled": False}
LINE_M = 2 * SPACING_M


@pytest.fixture
def stack():
    with ExitStack() as own:
        yield own


class Field:
    """Runs the tractor up to the present. Its driver halts while the busy computer is behind with the steering."""

    def __init__(self, bed, port, chosen):
        self.board, self._bed, self._port = Firmware(), bed, port
        self.tractor = Tractor(chosen, self.board, Pose(time.time(), 0, LINE_M + 0.12))
        look = random_look(np.random.default_rng([0, 2]), "seedlings", SPACING_M)
        self._renderer, self._steered_s = Renderer(FRONT, Layout(SPACING_M), look, seed=0), 0.0
        self.offsets_m = []
        bed.pose = None
        bed.listen("navigation/drive", callback=self._note)
        bed.node.create_timer(LOOP_S, self._step)
        bed.node.create_timer(0.1, self._film)

    def _note(self, request):
        self._steered_s = incoming.seconds(request.header.stamp)

    def _step(self):
        while (pose := self.tractor.pose).stamp_s + LOOP_S <= time.time():
            self._port.serve(self.board)
            self.tractor.speed_m_s = float(self.board.has_the_wheel and pose.stamp_s - self._steered_s < 0.5)
            self.offsets_m.append((pose.x_m, pose.y_m - LINE_M))
            for sentence in self.tractor.step():
                self._port.send(sentence)

    def _film(self):
        if time.time() - self.tractor.pose.stamp_s < 0.1:
            header = outgoing.header(self.tractor.pose.stamp_s, "front_optical")
            pixels = self._renderer.render(self.tractor.pose)
            pixels[0, 0, 0] = len(self.offsets_m) % 256
            self._bed.send("front/image_raw", outgoing.image(header, pixels))

    def drive_until(self, condition):
        """As a person would, it engages again after a stop that a busy computer has caused."""

        def is_done():
            if not self._bed.status.state.may_move:
                self._bed.set_off()
            return self.board.has_the_wheel and self._bed.status.state.may_move and condition()

        self._bed.until(is_done)


def doctor(bed, changes, *words):
    command = [sys.executable, "-m", "fieldbot_tools", "doctor", "--json", "--namespace", bed.node.get_namespace()]
    with subprocess.Popen([*command, *words, *as_options(changes)], stdout=subprocess.PIPE) as process:
        bed.until(lambda: process.poll() is not None)
        return json.load(process.stdout)


def test_the_nodes_steer_through_a_board_and_let_go_of_it(stack):
    port = stack.enter_context(closing(Port()))
    chosen = settings(ALONE | FRONT_MOUNT | port.settings | {"front.hfov_deg": 70})
    bed = stack.enter_context(running_plan(plan_profile("tractor", chosen)))
    field = Field(bed, port, chosen)
    field.drive_until(lambda: field.tractor.pose.x_m > 8)
    assert max(abs(offset_m) for along_m, offset_m in field.offsets_m if along_m > 6) < 0.05

    port.spoil = lambda datagram: datagram[:-4] + b"\xff" + datagram[-3:]
    bed.until(lambda: bed.status.refusal and bed.status.refusal.cause is Cause.LINK_LOST and not field.board.status)
    port.spoil = bytes
    field.board.restart()
    bed.until(lambda: bed.status.refusal is None)
    assert (bed.status.state, field.board.has_the_wheel) == (State.STOPPED, False)

    field.drive_until(lambda: True)
    edges = field.board.edges
    bed.restart("base")
    bed.until(lambda: bed.status.state is State.STOPPED and not field.board.status)
    assert field.board.edges == edges

    field.drive_until(lambda: True)
    bed.processes["base"].send_signal(signal.SIGINT)
    bed.until(lambda: bed.processes["base"].poll() is not None and not field.board.status)
    assert (bed.processes["base"].returncode, field.board.kinds_received) == (0, {254})


def test_the_nodes_pick_through_a_relay_bank_and_close_its_valves(stack, tmp_path):
    bank = stack.enter_context(closing(Bank()))
    changes = ALONE | APART | DOWN_MOUNT | {"steering.enabled": False}
    changes |= {"relays.address": bank.address, "relays.first_coil": 4}
    changes |= {"suction.x_m": 0.9, "suction.open_s": 600, "pickup.map_folder": str(tmp_path), "down.hfov_deg": 68}
    bed = stack.enter_context(running_plan(plan_profile("film_recovery", settings(changes))))
    bed.processes["film_detector"].kill()
    scraps = []

    def send_boxes():
        header = outgoing.header(time.time(), "down")
        corners = np.array([[310.0 - 76 * index, 230, 330 - 76 * index, 250] for index in scraps]).reshape(-1, 4)
        bed.send("film/picture_info", {"header": header, "width": DOWN.lens.width, "height": DOWN.lens.height})
        bed.send("film/boxes", outgoing.boxes(header, Boxes(0, corners, np.ones(len(scraps)), np.zeros(len(scraps)))))

    def pick(index):
        """A scrap lies `index` times two nozzles left of the middle."""
        bed.set_off()
        scraps.append(index + 0.25)
        wanted = 4, tuple(nozzle == 6 + 2 * index for nozzle in range(12))
        bed.until(lambda: wanted in bank.writes and len(bed.heard["pick/target"]) > index)
        # A stop before the air has met the scrap would undo the pick, and its valve would open again with the next.
        bed.until(lambda: newest_s("pickup/valves") > newest_s("pick/target"))

    def newest_s(topic):
        return max((incoming.seconds(each.header.stamp) for each in bed.heard[topic]), default=0)

    bed.listen("pick/target")
    bed.listen("pickup/valves")
    bed.until(lambda: bed.node.count_publishers("pick/target") and bed.node.count_publishers("pickup/valves"))
    bed.node.create_timer(0.1, send_boxes)
    pick(0)
    bank.switch_off()
    bed.until(lambda: bed.status.state is State.STOPPED)
    assert bed.status.reason.cause is Cause.LINK_LOST
    bank.writes.clear()
    bank.switch_on()
    bed.until(lambda: len(bank.writes) > 10)
    assert not any(any(states) for _, states in bank.writes)

    pick(1)
    bed.restart("relays")
    bed.until(lambda: bed.status.state is State.STOPPED and not bank.open)

    pick(2)
    assert "delay (s)" in str([each for each in doctor(bed, changes, "--seconds=3") if each["subject"] == "relays"])
    bed.processes["gate"].kill()
    bed.until(lambda: not bank.open)
