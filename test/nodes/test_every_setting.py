"""Changes each setting in turn, and sees some part of the product behave differently."""

import tempfile
from dataclasses import is_dataclass
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest
import rclpy
import shapely
from rclpy.parameter import Parameter

from fieldbot_core.calibration import write_calibration
from fieldbot_core.config import as_parameters
from fieldbot_core.jobs import Job, profile_jobs
from fieldbot_core.pictures import write_picture
from fieldbot_core.poses import Pose, PoseHistory
from fieldbot_core.rig import Rig
from fieldbot_core.schema import fields
from fieldbot_core.settings import Settings
from fieldbot_core.values import Boxes, Drive, Fix, Picture
from fieldbot_learn.labels.annotation import Annotation, Shape
from fieldbot_learn.labels.coco import write_coco
from fieldbot_machine import topics
from fieldbot_machine.cab.pairing import addresses, write_codes
from fieldbot_machine.drivers.board_link import BoardLink
from fieldbot_machine.drivers.relay_link import RelayBank
from fieldbot_machine.drivers.relays import comes_too_late
from fieldbot_machine.drivers.steering_check import SteeringCheck
from fieldbot_machine.graph import Surroundings
from fieldbot_machine.plans import plan_profile
from fieldbot_machine.profiles import profile_graph
from fieldbot_machine.ros.forms import form_of
from fieldbot_machine.ros.names import ODOMETRY, ros_name
from fieldbot_machine.ros.node import SettingsNode
from fieldbot_machine.ros.parameters import LiveParameters
from fieldbot_machine.runner import LocalRunner
from fieldbot_machine.stages.film import FilmStage
from fieldbot_machine.stages.placing import PlacingStage
from fieldbot_machine.stages.position import PositionStage, position_wiring
from fieldbot_machine.stages.view import ViewStage
from fieldbot_machine.values import Capture
from fieldbot_nav.lanes.navigator import Navigator
from fieldbot_nav.pickup.looks import Look
from fieldbot_nav.pickup.picker import Picker
from fieldbot_nav.safety.gate import NAVIGATION, SafetyGate
from fieldbot_nav.safety.inputs import Source
from fieldbot_nav.safety.placement import place
from fieldbot_nav.safety.sweep import Footprint
from fieldbot_perception.bundle import SHIPPED
from fieldbot_sim.field import Layout
from fieldbot_sim.gnss import write_boundary
from fieldbot_sim.scenarios import simulated_camera, simulated_settings
from fieldbot_tools.bench.exact_drive import ExactDrive, exact_boxes
from fieldbot_tools.recordings.bag_topics import odometry_topic
from fieldbot_tools.recordings.opening import open_recording, replayed_events
from fieldbot_tools.reports.overlays import Overlays
from fieldbot_tools.simulation import make_world
from fieldbot_watch.line import Line
from fieldbot_watch.site import SiteWatch

from field_probes import OTHER_VALUES, TURNING, laying_out, planning, receiving, starting_without_rows
from support import DOWN, DOWN_MOUNT, FRONT, FRONT_MOUNT, SPACING_M, settings, true_mask

SCRATCH = tempfile.TemporaryDirectory()
FILES = Path(SCRATCH.name)
NOISE = np.random.default_rng(0).integers(0, 255, (96, 128, 4), np.uint8)


@pytest.fixture(scope="module", autouse=True)
def files():
    write_calibration(DOWN.lens, FILES / "lens.yaml", "eye")
    for name in ("1", "2"):
        write_picture(FILES / f"photos/{name}.png", NOISE)
    shape = Shape("film", np.array([[0, 0], [90, 0], [90, 90]]), is_outline=True)
    write_coco(
        FILES / "photos/annotations.json",
        [Annotation(FILES / "photos/1.png", (128, 96), [shape])],
        ["film"],
        FILES / "photos",
    )


def folder():
    return Path(tempfile.mkdtemp(dir=FILES))


def boxes(stamp_s, *rows):
    rows = np.reshape(rows, (-1, 6))
    return Boxes(stamp_s, rows[:, :4], rows[:, 5], rows[:, 4].astype(int))


def cameras(chosen):
    rigs = [Rig(name, chosen.camera(name)) for name in ("front", "down", *chosen.cameras)]
    return [(rig.lens((640, 480)), rig.mount()) for rig in rigs]


@cache
def masks():
    """Off the line on a bend, towards the row's end, and at last blind."""
    layout = Layout(SPACING_M, sway_m=1, end_m=8)
    return [
        true_mask(Pose(step / 10, step / 10, 0.3), layout if step < 8 else Layout(SPACING_M, end_m=0))
        for step in range(16)
    ]


def steering(chosen):
    poses, results = PoseHistory(), []
    navigator, gate = Navigator(chosen, poses), SafetyGate(chosen, [Source(NAVIGATION)])
    for mask in masks():
        poses.add(Pose(mask.stamp_s, mask.stamp_s, 0.3, 0, 1))
        gate.add_request(NAVIGATION, request := navigator.update(mask, FRONT).request, mask.stamp_s)
        gate.engage(mask.stamp_s)
        results.append((request, gate.command(mask.stamp_s)))
    return results, profile_jobs("film_recovery", chosen)


def guarding(chosen):
    """What the gate does about a person at each of many places, and about inputs that come late and seldom."""
    results = []
    for x, y in np.mgrid[10:384:50, 20:216:6].reshape(2, -1).T.tolist():
        gate = SafetyGate(chosen, [Source(NAVIGATION), Source("people")])
        gate.add_request(NAVIGATION, Drive(1, 1), 1)
        gate.add_obstacles("people", place(boxes(1, (x - 5, y - 15, x + 5, y, 0, 0.7)), FRONT, "front", chosen), 1)
        results.append((gate.engage(1), gate.command(1.1), gate.command(1.2)))
    gate = SafetyGate(chosen, [Source(NAVIGATION)])
    for now_s in (1, 1.18, 1.36):
        gate.add_request(NAVIGATION, Drive(now_s - 0.4, 1), now_s)
    return results, [gate.engage(1.36 + wait_s) for wait_s in (0, 0.15, 0.3)]


def guarding_behind(chosen):
    return Footprint.of(chosen).corners


def timing(chosen):
    return [PlacingStage([], Surroundings(chosen))._captured_s(name, 1) for name in ("rear", "down")]


def remembering(chosen):
    """How long one box, placed by a further camera, slows the machine."""
    gate, states = SafetyGate(chosen, [Source("rear/people")]), []
    for now_s in np.arange(0, 6, 0.1):
        seen = boxes(now_s, *[(186, 20, 198, 60, 0, 0.55)] * bool(now_s == 0))
        gate.add_obstacles("rear/people", obstacles := place(seen, FRONT, "rear", chosen), now_s)
        states.append((gate.engage(now_s), gate.command(now_s), gate.state, obstacles.stamp_s))
    return states


def picking(chosen):
    film = np.array([[0.9, 0.3], [0.95, -0.3], [1.0, 0.1], [1.05, -0.1], [1.1, 0.4], [1.0, 0.2], [1.3, 0.45]])
    drive, commands = ExactDrive(chosen, film, folder() / "map"), []
    for _ in range(80):
        commands += drive.step(0.0)
    for _ in range(130):
        commands += drive.step(1.0)
    return commands, drive.judge.figures(), [scrap.state for scrap in drive.picker.map.scraps]


def mapping(chosen):
    """A strip under a standing machine, whose picture comes before its odometry and whose picks get no answer."""
    poses, results = PoseHistory(), []
    picker = Picker(chosen, poses, folder() / "map")
    picker.add_boxes(exact_boxes(np.array([[0.9, 0]]), np.array([0.05, 0.8]), DOWN, Pose(0.05)), DOWN, 0)
    weak = Look(0.05, "", exact_boxes(np.array([[0.9, 0.45]]), 0.04, DOWN, Pose(0.05)), min_score=1.2)
    picker.add_look(weak, DOWN, 0, trusted=False)
    for step in range(150):
        if step > 10:
            for stamp_s in (0, 0.1) if step == 11 else (step / 50,):
                poses.add(Pose(stamp_s, 0.01 * (stamp_s > 0), 0, 0, 1e-9))
        results += picker.tick(step / 50, True)
    picker.close()
    return results


def watching(chosen):
    site, line, results = SiteWatch(chosen.site), Line(chosen.line, ["tv", "fan"]), []
    for stamp_s in [*np.arange(0, 12, 0.25), *np.arange(16, 18, 0.25)]:
        results += site.update("people", boxes(stamp_s, (10, 20, 20, 50, 0, 0.6), (60, 20, 90, 50, 1, 0.9)), (99, 99))
        results += site.update("excavator", boxes(stamp_s, (60, 20, 90, 50, 0, 0.9)), (99, 99))
    for stamp_s in [*np.arange(0, 1, 0.1), 2.1, 2.2, 2.3]:
        results += line.update(boxes(stamp_s, (10, 20, 50, 50, 0, 0.6), (10, 20, 50, 50, 1, 0.2)), (99, 99))
    return results + line.close()


def perceiving(chosen):
    """With a backend that notes how it is opened and used."""
    notes = []

    class Noting(SimpleNamespace):
        def __call__(self, pixels, steady=False):
            notes.append(pixels.shape)
            return (
                [np.zeros((1, *pixels.shape[:2]))]
                if self.task == "road"
                else [np.array([[0.0, 0, 9, 9]]), np.array([[0.1]])]
            )

    def opener(bundle, *choices):
        notes.append((bundle.folder, *choices))
        return Noting(name="", task=bundle.manifest.task)

    for profile in ("film_recovery", "site_watch", "disassembly_line"):
        graph = profile_graph(profile, chosen)[: len(profile_jobs(profile, chosen))]
        runner = LocalRunner(graph, Surroundings(chosen, opener=opener))
        for job in profile_jobs(profile, chosen):
            runner.listen(topics.boxes(job), notes.append)
        for stamp_s, camera in ((1 + step / 30, name) for step in range(16) for name in ("front", "down")):
            runner.advance(stamp_s)
            runner.send(topics.pictures(camera), Capture(stamp_s, "", partial(Picture, stamp_s, NOISE[..., :3])))
    return notes


def looking(chosen):
    """Which pictures the film detector looks at, on a machine that gathers speed."""
    stage, looked = FilmStage(Job.usual("film"), Surroundings(chosen)), []
    for stamp_s in np.arange(1, 3, 0.1).tolist():
        stage.add_pose(Pose(stamp_s, stamp_s**2 / 3, speed_m_s=stamp_s / 1.5), stamp_s)
        picture = Capture(stamp_s, "", partial(Picture, stamp_s, NOISE[..., :3]))
        looked += [stamp_s for each in stage.add_picture(picture, stamp_s) if isinstance(each, Boxes)]
    return looked


def replaying(chosen):
    events = list(replayed_events(open_recording(FILES / "photos", None, chosen), chosen.replay.speed_m_s))
    has_video = Overlays(folder(), [Job.usual("road")], chosen)._video is not None
    return events, has_video, odometry_topic({"/odom": ODOMETRY, "/other": ODOMETRY}, chosen)


def simulating(chosen):
    world = make_world(simulated_settings(chosen))
    world.command = Drive(0, 9, 0.01)
    frames = [world.step() for _ in range(110)]
    world.command = Drive(0)
    return frames, [world.step() for _ in range(35)], world.odometry, world.score(folder(), None)


def viewing(chosen):
    """What the view check makes of a front camera that is set 2.6° off in yaw, and of its ground."""
    camera = simulated_camera("front", chosen.front)
    stage, outputs = ViewStage([Job.usual("people")], Surroundings(chosen)), []
    stage.add_lens("front", camera.lens, 0)
    for pose, pixels in turned_drive():
        stage.add_pose(pose, pose.stamp_s)
        outputs += stage.add_picture("front", Capture(pose.stamp_s, "", partial(Picture, pose.stamp_s, pixels)), 0)
    return outputs, [each.name for each in profile_graph("tractor", chosen)]


@cache
def turned_drive():
    renderer = make_world(simulated_settings(settings(SIMULATED)))._sensors["front"].renderer
    return [(pose, renderer.render(pose)) for pose in (Pose(1 + step / 10, step / 5, 0, 0, 2) for step in range(12))]


def sensing(chosen):
    world = make_world(simulated_settings(chosen))
    return [world.step() for _ in range(9)]


def wiring(chosen):
    """What the stages subscribe to and publish, what the gate sends and how often, and where they write."""
    graph = [
        each for name in ("film_recovery", "site_watch", "disassembly_line") for each in profile_graph(name, chosen)
    ]
    names = [topic.name for each in graph for topic in (*each.outputs, *(wanted.topic for wanted in each.inputs))]
    gate, pickup, site, line = (
        next(each for each in graph if each.name == name) for name in ("gate", "pickup", "site", "line")
    )
    runner, sent = LocalRunner([gate], Surroundings(chosen)), []
    runner.listen(topics.CMD_VEL, lambda drive: sent.append(form_of("cmd_vel", chosen).write(drive, chosen)))
    for now_s in (0, 0.5):
        runner.advance(now_s)
    journals = [vars(each.make(Surroundings(chosen))._journal) for each in (site, line)]
    (map_file := Path(pickup.make(Surroundings(chosen)).report(0)["map_file"])).unlink()
    return (
        [(ros_name(name, chosen), form_of(name, chosen).type_name) for name in names],
        sent,
        [(each["log"], each["_quota"]) for each in journals],
        map_file.parent,
        map_file.name.startswith("field"),
        form_of("odom", chosen).write(Pose(1), chosen),
    )


def adjusting(chosen):
    """Which changes a running node accepts."""
    rules = [word for name, value in as_parameters(chosen).items() for word in ("-p", f"{name}:={value}")]
    rclpy.init(args=["--ros-args", *rules])
    try:
        LiveParameters(node := SettingsNode("gate"), adjustable=True)
        changes = [Parameter("steering.speed_m_s", value=4.0), Parameter("steering.nudge_m", value=0.2)]
        results = node.set_parameters(changes)
        node.spinner.shutdown()
        node.destroy_node()
        return [result.successful for result in results]
    finally:
        rclpy.shutdown()


def linking(chosen):
    """Which drivers run, what they would send where, and when they stop the machine. No socket is opened."""
    with patch("socket.socket") as udp, patch("fieldbot_machine.drivers.relay_link.ModbusTcpClient") as tcp:
        BoardLink(chosen.base).send(b"")
        RelayBank(chosen).probe()
    check = SteeringCheck(chosen)
    check.add_command(Drive(0, 1, 0.1))
    return (
        [(each.name, len(each.outputs)) for each in profile_graph("film_recovery", chosen)],
        repr([udp.mock_calls, tcp.mock_calls]),
        [check.problem(0, 1, step / 20) for step in range(50)],
        comes_too_late(0.087, chosen),
    )


def locating(own):
    stage = PositionStage(Surroundings(own))
    for step in range(20):
        stage.add_fix(Fix(step / 10, 44 + step * 1e-6, 86, 0.02), 0)
        anchors = stage.add_pose(Pose(step / 10, step / 9, speed_m_s=1.1), 0)
    return anchors, len(position_wiring(own, "").inputs)


def fencing(own):
    write_boundary(shapely.box(0, 0, 9, 9), FILES / "field.geojson")
    return SafetyGate(own, [Source(NAVIGATION)]).fence is None


def serving(chosen):
    """Whether there is a cab, where it listens and keeps its code, and when the gate gives up on its page."""
    gate = SafetyGate(chosen, [])
    gate.engage(0, leased=True)
    return (
        list(plan_profile("tractor", chosen).nodes),
        addresses(chosen.cab),
        write_codes(chosen.cab, ""),
        gate.permits(1.2),
    )


SIMULATED = {"sim.camera_hz": 1, "sim.length_m": 10, "sim.settle_m": 3, "people.enabled": False, "sim.film_per_m2": 3}
SIMULATED |= {"sim.scenario": "seedlings", "sim.exposure_s": 0.02}
REAR = {"cameras.rear.job": "people", "cameras.rear.hfov_deg": 60}
REAR |= {"cameras.rear.mount.height_m": 1.5, "cameras.rear.mount.pitch_deg": 30}
TURNED = {"front.mount.x_m": 1.8, "front.mount.height_m": 1.7, "front.mount.pitch_deg": 24, "front.mount.yaw_deg": 2.6}
TURNED |= {"view.max_angle_deg": 2}
FLAWED = SIMULATED | {"sim.flaw.mud_share": 0.2}
FOLDERS = dict.fromkeys(("pickup.map_folder", "site.folder", "line.folder"), str(FILES))
LINKED = {"base.driver": "agopengps", "base.address": "127.0.0.1:1", "relays.address": "127.0.0.1:1"}
CASES = [
    # A probe, the settings that it starts from, and the names that it answers for. The first that fits is used.
    (wiring, FOLDERS, "front.topic down.topic gnss.topic gate.rate_hz gate.stamped topics frames."),
    (wiring, FOLDERS | REAR, "cameras.rear.topic cameras.rear.job"),
    (linking, LINKED | {"base.driver": "ros"}, "base.steering_joints"),
    (linking, LINKED, "base. relays."),
    (looking, DOWN_MOUNT | {"down.hfov_deg": 68}, "film.looks"),
    (locating, {}, "gnss."),
    (viewing, TURNED, "view."),
    (remembering, REAR, "cameras.rear.bonnet_share"),
    (sensing, FLAWED, "sim.flaw."),
    (guarding_behind, {}, "vehicle.rear_m"),
    (fencing, {}, "field.boundary"),
    (starting_without_rows, {"field.boundary": str(FILES / "field.geojson"), "field.bearing_deg": 80}, "field.bearing"),
    (planning, TURNING, "field.turn field.working field.side field.passes field.headland field.odometry"),
    (laying_out, {"sim.scenario": "field"}, "sim.headland sim.slant sim.hole"),
    (receiving, {"sim.gnss.kind": "rtk"}, "sim.gnss."),
    (serving, {"cab.folder": str(FILES)}, "cab. nodes."),
    (adjusting, {}, "gate.max_speed gate.max_nudge"),
    (remembering, REAR | {"zones.clear_s": 3}, "zones.sure_score zones.clear_s"),
    (timing, REAR, "cameras.rear.delay_s down.delay_s"),
    (cameras, FRONT_MOUNT | DOWN_MOUNT | REAR | {"front.hfov_deg": 60, "down.hfov_deg": 60}, "cameras."),
    (wiring, FOLDERS, "field.name pickup.map_folder site.folder site.quota line.folder line.quota"),
    (
        steering,
        {
            "vehicle.kind": "differential",
            "vehicle.max_yaw_rate_deg_s": 2,
            "vehicle.max_yaw_accel_deg_s2": 5,
        },
        "vehicle.max_yaw",
    ),
    (steering, {"steering.engage_within_deg": 0.01}, "steering.engage_within_deg"),
    (steering, {"lane.max_blind_m": 0.4}, "lane.max_blind_m"),
    (steering, {"steering.min_lookahead_m": 1}, "steering.lookahead_s"),
    (
        steering,
        {"lane.max_blind_s": 0.4, "vehicle.max_steer_deg": 8},
        "front.delay_s lane. steering. people.enabled vehicle.kind vehicle.wheelbase vehicle.max vehicle.accel",
    ),
    (guarding, {"vehicle.accel_m_s2": 50}, "vehicle. zones. gate."),
    (
        mapping,
        {"suction.x_m": 0.9, "pickup.feedback_s": 0.3, "pickup.retries": 5},
        "pickup.strip pickup.odom pickup.feedback pickup.retries suction.doubtful",
    ),
    (cameras, FRONT_MOUNT | DOWN_MOUNT | {"front.hfov_deg": 60, "down.hfov_deg": 60}, "front. down."),
    (picking, {"pickup.tool": "gantry", "gantry.x_m": -0.3}, "gantry. pickup.min_speed pickup.tool"),
    (picking, {"suction.x_m": -0.3, "suction.max_open": 2}, "suction. pickup."),
    (watching, {}, "site. line."),
    (perceiving, {}, "road. people. film. excavator. appliance."),
    (replaying, {}, "replay."),
    (
        simulating,
        SIMULATED
        | {
            "sim.scenario": "film",
            "steering.enabled": False,
            "steering.speed_m_s": 9,
            "down.mount.x_m": 4.5,
            "down.mount.height_m": 1,
            "down.mount.pitch_deg": 90,
        },
        "sim.film_",
    ),
    (simulating, SIMULATED | {"sim.scenario": "person"}, "sim.people_photos sim.length_m sim.bystander"),
    (simulating, SIMULATED | {"sim.scenario": "slope"}, "sim.slope_deg"),
    (simulating, SIMULATED, "sim."),
]
OTHER = {
    **dict.fromkeys(("topic", "odom_topic", "base", "odom"), "other"),
    **dict.fromkeys(("folder", "map_folder"), str(FILES / "other")),
    **dict.fromkeys(("soil_photos", "film_photos", "people_photos"), str(FILES / "photos")),
    "site.zones": {"a": [[0, 0], [1, 0], [0, 1]]},
    "site.protected": {"a": [[0, 0], [1, 0], [0, 1]]},
    "processes": {"tv": "x"},
    "calibration": str(FILES / "lens.yaml"),
    "backend": "torch",
    "cab.host": "127.0.0.2",
    "input_px": 64,
    "min_score": 0.05,
    "scenario": "stubble",
    "follow": "row",
    "kind": "differential",
    "tool": "suction",
    "order": "arrival",
    "min_speed_m_s": 0.2,
    "replay.speed_m_s": 1,
    "road.model": "road-fast",
    "model": "./copy",
    "odom_wait_s": 0.1,
    "merge_m": 0.3,
    "settle_m": 0,
    "tolerance_m": 0.001,
    "sure_score": 0.5,
    "slow_speed_m_s": 0.2,
    "pitch_deg": 60,
    "min_agreement": 0.9,
    "range_m": 4,
    "near_m": 3,
    "row_end_m": 4.5,
    "topics": {"odom": "other"},
    "job": "film",
    "side": "top",
    "bystander": "obstacle",
    "sim.flaw.pitch_deg": 3,
    "sim.flaw.camera": "down",
    "cameras.rear.bonnet_share": 0.8,
    "field.name": "north",
    **OTHER_VALUES,
    "engage_within_deg": 20,
    "nudge_m": 0.1,
    "sim.braking_m_s2": 5,
    "sim.reaction_s": 0.1,
    "gantry.width_m": 0.3,
    "base.driver": "ros",
    "base.steering_joints": ["left"],
    "address": "127.0.0.1:2",
    "gnss.height_m": 2,
    "field.boundary": str(FILES / "field.geojson"),
    "gnss.map_frame": "",
}
"""By name, or by its last part. A number that is not here grows by half, and a truth value turns."""


def digest(value):
    """Plain values that can be compared."""
    if isinstance(value, np.ndarray):
        return hash(value.tobytes())
    if isinstance(value, dict) or is_dataclass(value):
        return digest(list((value if isinstance(value, dict) else vars(value)).items()))
    return list(map(digest, value)) if isinstance(value, list | tuple) else value


@cache
def outcome(case, name=None):
    probe, changes, _ = CASES[case]
    if name:
        old = as_parameters(settings(changes)).get(name)
        new = OTHER.get(name, OTHER.get(name.rpartition(".")[2]))
        if new == "./copy":
            (copy := folder() / "copy").symlink_to(SHIPPED / old)
            new = str(copy)
        elif new is None:
            new = (
                not old
                if isinstance(old, bool)
                else old + max(old // 2, 1)
                if isinstance(old, int)
                else 1.5 * old or 0.2
            )
        changes = changes | {name: new}
    return digest(probe(settings(changes)))


@pytest.mark.parametrize("name", [name.replace("<name>", "rear") for name, _ in fields(Settings)])
def test_the_setting_has_an_effect(name):
    case = next(index for index, (_, _, starts) in enumerate(CASES) if name.startswith(tuple(starts.split())))
    assert outcome(case, name) != outcome(case)


@pytest.mark.parametrize("case", range(len(CASES)))
def test_a_probe_gives_the_same_outcome_for_the_same_settings(case):
    assert outcome(case, "") == outcome(case)
