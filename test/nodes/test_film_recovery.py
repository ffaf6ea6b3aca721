import json
import math
import subprocess
import sys
import time

import numpy as np
import pytest

from fieldbot_core.lens import Lens
from fieldbot_core.pictures import read_picture
from fieldbot_core.poses import Pose
from fieldbot_core.values import Boxes
from fieldbot_learn.datasets import read_box_set
from fieldbot_machine.ros import incoming, outgoing
from fieldbot_nav.pickup.store import query
from fieldbot_perception.suppression import ious

from support import APART, DATA, DOWN, DOWN_MOUNT, FAR_OFF_THE_LINE, as_options, littered_picture, needs_data, needs_ros

PICKING_ONLY = DOWN_MOUNT | {"steering.enabled": False, "people.enabled": False}


@needs_data
def test_real_photos_come_out_as_boxes_and_world_positions(start):
    """At one input size, so that every look gives the box that the map averages."""
    machine = start("film_recovery", PICKING_ONLY | {"film.input_px": 416})
    machine.listen("film/boxes")
    machine.listen("film/map")
    samples = [
        sample for sample in read_box_set(DATA / "film/taco_film/val", ["film"]) if (sample.class_ids == 0).any()
    ][::5]
    placed = 0
    for index, sample in enumerate(samples):
        pixels = read_picture(sample.picture)
        size, focal = np.array(pixels.shape[1::-1]), 500
        machine.cameras.clear()
        moved_s = time.time()
        machine.pose = Pose(moved_s, 20.0 * index, 5.0, math.pi / 2)
        machine.until(lambda: time.time() > moved_s + 0.3)  # noqa: B023
        machine.cameras["down"] = (pixels, Lens(*size.tolist(), focal, focal, *((size - 1) / 2).tolist()))
        machine.until(lambda: incoming.boxes(machine.next("film/boxes")[0]).stamp_s > moved_s)  # noqa: B023
        boxes = incoming.boxes(machine.next("film/boxes", 3)[-1])
        hits = boxes.corners[(ious(boxes.corners, sample.corners[sample.class_ids == 0]) > 0.5).any(axis=1)]
        for right, down in ((hits[:1, :2] + hits[:1, 2:]) / 2 - size / 2) / focal:
            # The machine faces along y, one metre above the ground.
            expected = (20.0 * index + right, 5.9 - down)
            places = [
                (marker.pose.position.x, marker.pose.position.y) for marker in machine.next("film/map", 3)[-1].markers
            ]
            placed += any(math.dist(expected, place) < 0.002 for place in places)
    assert placed >= len(samples) / 2


def test_the_tool_acts_only_through_the_engaged_gate_and_the_map_survives_a_kill(start, tmp_path):
    machine = start(
        "film_recovery", PICKING_ONLY | APART | {"view.enabled": False, "suction.x_m": 0.9, "pickup.feedback_s": 30}
    )
    for topic in ("film/map", "pick/valves", "pick/target"):
        machine.listen(topic)
    machine.processes["film_detector"].kill()

    def send_boxes():
        header = outgoing.header(time.time(), "down")
        machine.send("down/camera_info", outgoing.camera_info(header, DOWN.lens))
        machine.send("film/picture_info", {"header": header, "width": 640, "height": 480})
        machine.send(
            "film/boxes", outgoing.boxes(header, Boxes(0, np.array([[280.0, 220, 320, 260]]), np.ones(1), np.zeros(1)))
        )

    machine.node.create_timer(0.1, send_boxes)
    machine.until(lambda: machine.next("film/map")[0].markers)
    assert not any(any(message.position) for message in machine.next("pick/valves", 10))
    assert not machine.heard["pick/target"]

    machine.heard["pick/valves"].clear()
    machine.set_off()
    opened = machine.until(lambda: [message for message in machine.heard["pick/valves"] if any(message.position)])[0]
    assert [name for name, position in zip(opened.name, opened.position, strict=True) if position] == ["nozzle_6"]
    (target,) = machine.until(lambda: machine.heard["pick/target"])
    assert (target.header.frame_id, target.pose.position.x) == ("odom", pytest.approx(0.9))
    machine.node.create_timer(
        0.1, lambda: machine.send("pick/succeeded", {"header": target.header, "pose": target.pose})
    )
    machine.until(lambda: machine.next("film/map")[0].markers[0].text == "picked")

    (file,) = tmp_path.glob("film-*.sqlite")
    machine.until(lambda: [row["state"] for row in query(file, "SELECT state FROM scraps")] == ["picked"])
    machine.processes["pickup"].kill()
    machine.says("gate", "pickup is stale")
    assert not any(machine.next("pick/valves", 3)[-1].position)
    assert [row["state"] for row in query(file, "SELECT state FROM scraps")] == ["picked"]


def test_boxes_are_sent_even_when_there_are_none(start):
    machine = start("film_recovery", PICKING_ONLY)
    machine.listen("film/boxes")
    machine.cameras["down"] = (np.full((480, 640, 3), 90, np.uint8), DOWN.lens)
    cloud = machine.next("film/boxes")[0]
    assert (cloud.width, [field.name for field in cloud.fields]) == (0, ["x1", "y1", "x2", "y2", "score", "class_id"])


def test_detections_match_the_boxes(start):
    needs_ros("vision_msgs")
    machine = start("film_recovery", PICKING_ONLY)
    machine.listen("film/boxes")
    machine.listen("film/detections", "vision_msgs/msg/Detection2DArray")
    machine.cameras["down"] = (littered_picture()[0], Lens.from_field_of_view((416, 416), 60))
    x1, _, x2, _ = incoming.boxes(machine.next("film/boxes")[0]).corners[0]
    best = machine.next("film/detections")[0].detections[0]
    assert (best.bbox.center.position.x, best.bbox.size_x) == pytest.approx(((x1 + x2) / 2, x2 - x1), abs=0.01)
    assert best.results[0].hypothesis.class_id == "film"


@pytest.mark.parametrize("tool", ["suction", "gantry"])
def test_the_demos_loop_of_nodes_steers_and_picks(tmp_path, tool):
    changes = {"steering.speed_m_s": 1.5, "sim.length_m": 14, "sim.film_per_m2": 3, "pickup.tool": tool}
    command = [
        sys.executable,
        "-m",
        "fieldbot_tools",
        "run",
        "sim",
        "--out",
        tmp_path,
        *as_options(changes | FAR_OFF_THE_LINE),
    ]
    subprocess.run(command, check=True, timeout=400)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["stops"] == []
    assert summary["cross_track_p95_m"] < 0.03
    assert summary["picks"]["picked"] >= 2
    assert {"report.html", "overlay.mp4", "run.mcap", "lane.csv", "film.csv"} <= {
        file.name for file in tmp_path.iterdir()
    }
