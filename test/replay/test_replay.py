import json
import math
import signal
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest
from mcap.reader import make_reader
from rosbags.highlevel import AnyReader

from fieldbot_core.pictures import write_picture
from fieldbot_core.values import Frame
from fieldbot_machine.ros import outgoing
from fieldbot_tools.recordings.bag_writer import BagWriter
from fieldbot_tools.recordings.opening import open_recording
from fieldbot_tools.simulation import simulate

from support import (
    DOWN_MOUNT,
    FAR_OFF_THE_LINE,
    FRONT,
    FRONT_MOUNT,
    as_options,
    copy_bag,
    field_picture,
    rows,
    settings,
)

FRONT_OPTIONS = as_options(FRONT_MOUNT | {"front.hfov_deg": 70})


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    changes = {"steering.speed_m_s": 1.5, "sim.length_m": 16, "sim.film_per_m2": 2, "film.min_score": 0.4}
    simulate(settings(changes | FAR_OFF_THE_LINE), folder, record=True)
    return folder


@pytest.fixture
def frames(tmp_path):
    for index, y_m in ((1, 0.0), (2, 0.05), (10, 0.1)):
        write_picture(tmp_path / "<b>frames" / f"{index}.png", field_picture(y_m))
    return tmp_path / "<b>frames"


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


def test_the_closed_loop_settles_and_picks(simulated):
    figures = summary(simulated)
    assert figures["stops"] == []
    assert figures["cross_track_p95_m"] < 0.03
    assert figures["picks"]["picked_share"] >= 0.8
    assert figures["true_film"]["median_error_m"] < 0.015
    assert "waiting" not in figures["film"]["states"]


def test_the_same_seed_gives_the_same_files(fieldbot, tmp_path):
    for name in "ab":
        fieldbot("sim", "seedlings", "--seed", 3, "--set", "sim.length_m=1", "--out", tmp_path / name)
    assert all(
        (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()
        for name in ("lane.csv", "track.csv", "report.html", "summary.json", "run.mcap")
    )


@pytest.mark.parametrize(("scenario", "length_m", "cause"), [("person", 12, "obstacle"), ("row_end", 10, "row_end")])
def test_the_machine_stops_short_of_what_is_in_its_way(tmp_path, scenario, length_m, cause):
    chosen = settings({"sim.scenario": scenario, "sim.length_m": length_m, "steering.speed_m_s": 2})
    figures = simulate(chosen, tmp_path, brief=True)
    (stop,) = figures["stops"]
    assert (stop["cause"], stop["needed"]) == (cause, True)
    assert figures["plants_run_over"] == 0
    assert 1 < figures["distance_m"] < length_m - chosen.vehicle.front_m


def test_a_machine_that_drives_on_the_rows_is_seen_to_run_plants_over(tmp_path):
    changes = {"sim.scenario": "seedlings", "sim.length_m": 0.5, "sim.start_heading_deg": 0, "people.enabled": False}
    runs = [settings(changes | {"sim.start_offset_m": offset_m}) for offset_m in (0, 0.3)]
    assert [simulate(each, tmp_path, overwrite=True, brief=True)["plants_run_over"] > 0 for each in runs] == [
        False,
        True,
    ]


def test_a_recorded_drive_replays_to_the_same_lane_and_map(fieldbot, simulated, tmp_path):
    fieldbot("replay", simulated / "sensors", "--config", simulated / "config.yaml", "--out", tmp_path)
    live, replayed = ([float(row["offset_m"]) for row in rows(folder / "lane.csv")] for folder in (simulated, tmp_path))
    assert replayed == pytest.approx(live, abs=0.02)
    live, replayed = (
        [(float(row["x_m"]), float(row["y_m"])) for row in rows(folder / "film.csv")]
        for folder in (simulated, tmp_path)
    )
    assert np.median([min(math.dist(point, other) for other in replayed) for point in live]) < 0.005
    assert cv2.VideoCapture(str(tmp_path / "overlay.mp4")).get(cv2.CAP_PROP_FPS) == 10
    with (tmp_path / "run.mcap").open("rb") as file:
        topics = {channel.topic for channel in make_reader(file).get_summary().channels.values()}
    assert topics == {
        "/odom",
        "/road/mask",
        "/road/offset",
        "/road/path",
        "/film/boxes",
        "/film/map",
        "/view/cameras",
        "/people/boxes",
        "/planned/target",
        "/gate/status",
        "/tf",
        "/tf_static",
    }


def test_a_folder_replays_in_order_without_odometry(fieldbot, frames, tmp_path):
    (frames / "5.png").write_bytes(b"")
    fieldbot("replay", frames, "--out", tmp_path / "out", *FRONT_OPTIONS)
    offsets = [float(row["offset_m"]) for row in rows(tmp_path / "out/lane.csv")]
    assert offsets == pytest.approx([0, -0.05, -0.1], abs=0.04)
    assert offsets == sorted(offsets, reverse=True)
    assert summary(tmp_path / "out")["skipped"] == 1
    page = (tmp_path / "out/report.html").read_text()
    assert "&lt;b&gt;frames" in page
    assert "<b>" not in page
    assert "http" not in page.partition("base64")[0]


def test_the_down_camera_alone_gives_a_film_map(fieldbot, simulated, tmp_path):
    events = open_recording(simulated / "sensors", None, settings()).events()
    pictures = [event.picture for event in events if isinstance(event, Frame) and event.camera == "down"]
    for index, picture in enumerate(pictures[50:80]):
        write_picture(tmp_path / "down" / f"{index}.png", picture.pixels)
    options = as_options(DOWN_MOUNT | {"down.hfov_deg": 68, "replay.speed_m_s": 1.5, "view.enabled": False})
    fieldbot("replay", tmp_path / "down", "--profile", "film_recovery", "--out", tmp_path / "out", *options)
    film = summary(tmp_path / "out")["film"]
    assert (film["pictures"], film["boxes"] > film["scraps"] > 3) == (15, True)
    assert film["area_m2"] == pytest.approx((2.8 * 1.5 + 1.01) * 1.35, rel=0.02)  # It skips the last picture.
    assert not (tmp_path / "out/lane.csv").exists()


def test_a_bag_brings_its_own_calibration_and_mount(fieldbot, tmp_path):
    half_pitch = math.radians(28) / 2
    links = [
        ("base_link", "mast", {"x": 1.8, "z": 1.7}, {"y": math.sin(half_pitch), "w": math.cos(half_pitch)}),
        ("mast", "optical", {}, {"x": -0.5, "y": 0.5, "z": -0.5, "w": 0.5}),
    ]
    transforms = [
        {
            "header": outgoing.header(0.0, parent),
            "child_frame_id": child,
            "transform": {"translation": shift, "rotation": turn},
        }
        for parent, child, shift, turn in links
    ]
    bag, header = BagWriter(tmp_path / "drive.mcap"), outgoing.header(5.0, "optical")
    bag.write("cam/image_raw", 5.0, outgoing.image(header, field_picture(0.1)))
    bag.write("cam/camera_info", 5.1, outgoing.camera_info(header, FRONT.lens))
    bag.write("tf_static", 5.2, {"transforms": transforms}, "tf2_msgs/msg/TFMessage")
    bag.close()
    fieldbot("replay", tmp_path / "drive.mcap", "--out", tmp_path / "out")
    assert float(rows(tmp_path / "out/lane.csv")[0]["offset_m"]) == pytest.approx(-0.1, abs=0.04)


def test_replay_through_the_nodes_never_overwrites_its_own_bag(fieldbot, simulated):
    options = ["--bag", simulated / "sensors", "--config", simulated / "config.yaml", "--out", simulated, "--overwrite"]
    assert "delete the input" in fieldbot("run", "replay", *options, status=2)
    assert (simulated / "sensors" / "metadata.yaml").exists()


def test_a_failed_start_leaves_nothing_in_the_way_of_the_next(fieldbot, frames, tmp_path):
    assert "front.hfov_deg" in fieldbot("replay", frames, "--out", tmp_path / "out", status=2)
    fieldbot("replay", frames, "--out", tmp_path / "out", *FRONT_OPTIONS)


def test_overwriting_is_asked_for_and_spares_other_files(fieldbot, frames, tmp_path):
    fieldbot("replay", frames, "--out", tmp_path / "out", *FRONT_OPTIONS)
    mine = ["notes.txt", "sensors/mine.mcap", "events-2026.jsonl", "film-20260930-081500-4242.sqlite"]
    (tmp_path / "out/sensors").mkdir()
    for name in mine:
        (tmp_path / "out" / name).write_text("mine")
    assert "not empty" in fieldbot("replay", frames, "--out", tmp_path / "out", *FRONT_OPTIONS, status=2)
    fieldbot("replay", frames, "--out", tmp_path / "out", "--overwrite", *FRONT_OPTIONS)
    assert {(tmp_path / "out" / name).read_text() for name in mine} == {"mine"}
    before = {path: path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file()}
    mistyped = [*FRONT_OPTIONS, "--set", "road.model=raod"]
    assert "raod" in fieldbot("replay", frames, "--out", tmp_path / "out", "--overwrite", *mistyped, status=2)
    assert {path: path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file()} == before


def test_sigterm_leaves_a_report_of_what_was_done(tmp_path):
    command = [sys.executable, "-m", "fieldbot_tools", "sim", "seedlings", "--set", "sim.length_m=1000"]
    with subprocess.Popen([*command, "--out", tmp_path]) as process:
        while process.poll() is None and not any(tmp_path.glob(".draft-*/overlay.mp4")):
            time.sleep(0.1)
        process.send_signal(signal.SIGTERM)
    assert "Ended early" in (tmp_path / "report.html").read_text()
    assert len(rows(tmp_path / "lane.csv")) == summary(tmp_path)["frames"] > 0


def test_a_recording_that_the_machine_would_refuse_is_refused_and_nothing_is_picked(fieldbot, simulated, tmp_path):
    copy_bag(simulated / "sensors", tmp_path / "bag", lambda topic, after_s: "/odom" in topic or after_s % 0.5 < 0.1)
    fieldbot("replay", tmp_path / "bag", "--config", simulated / "config.yaml", "--out", tmp_path / "out")
    figures = summary(tmp_path / "out")
    assert figures["engaged_share"] < 0.05
    assert {"silent", "low_rate"} <= {refusal["cause"] for refusal in figures["refusals"]}
    assert "picked" not in figures["film"]["states"]


def test_the_report_opens_with_a_verdict_and_explains_its_figures(simulated):
    page = (simulated / "report.html").read_text()
    assert page.index("The machine worked for") < page.index("<table")
    assert "True distance from the line" in page


def test_the_results_bag_links_the_map_the_machine_and_its_cameras(simulated):
    with AnyReader([simulated / "run.mcap"]) as bag:
        messages = bag.messages([each for each in bag.connections if each.topic.startswith("/tf")])
        links = [each for kind, _, raw in messages for each in bag.deserialize(raw, kind.msgtype).transforms]
    frames = {(link.header.frame_id, link.child_frame_id) for link in links}
    assert frames == {("odom", "base_link"), ("base_link", "front_optical"), ("base_link", "down_optical")}
    assert links[-1].transform.translation.x > 15


@pytest.mark.parametrize("name", ["cut.mcap", "cut.db3", "cut.bag", "cut.mp4"])
def test_a_damaged_recording_is_refused_by_name(fieldbot, simulated, tmp_path, name):
    (tmp_path / name).write_bytes((simulated / "run.mcap").read_bytes()[:2000])
    assert name in fieldbot("replay", tmp_path / name, "--out", tmp_path / "out", *FRONT_OPTIONS, status=2)
