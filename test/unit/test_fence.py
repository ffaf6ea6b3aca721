"""The gate with a boundary, around the simulated vehicle. No picture is rendered."""

import math
from dataclasses import replace

import numpy as np
import pytest
import shapely

from fieldbot_core.causes import Cause
from fieldbot_core.errors import OdometryJumpError
from fieldbot_core.poses import Pose
from fieldbot_core.position import Anchor, Tilt
from fieldbot_core.sim_gnss_settings import SimGnssSettings
from fieldbot_core.values import Drive
from fieldbot_nav.position.locator import Locator
from fieldbot_nav.safety.gate import NAVIGATION, ODOMETRY, PICKUP, SafetyGate, State
from fieldbot_nav.safety.inputs import Source
from fieldbot_nav.safety.placement import Obstacles
from fieldbot_nav.safety.sweep import Footprint
from fieldbot_sim import gnss
from fieldbot_sim.vehicle import Vehicle

from support import settings

FIELD = shapely.box(-15, -12, 20, 12)
ALL_AROUND = np.array([[-90, -90], [90, -90], [90, 90], [-90, 90]], np.float32)
STEP_S = 0.04


class Machine:
    def __init__(self, folder, field=FIELD, start=(0, 0, 0), changes=None, seed=0, **receiver):
        gnss.write_boundary(field, folder / "field.geojson")
        usual = {"steering.speed_m_s": 2, "vehicle.rear_m": 2, "gnss.height_m": 2.5, "sim.seed": seed}
        own = settings(usual | {"field.boundary": str(folder / "field.geojson")} | (changes or {}))
        self.gate = SafetyGate(own, [Source(NAVIGATION), Source(ODOMETRY), Source("people")])
        self.vehicle, self.locator = Vehicle(Pose(1000, *start), own), Locator(own.gnss)
        calm = {"kind": "rtk", "dropouts_per_min": 0, "jumps_per_min": 0}
        self.receiver = gnss.Gnss(SimGnssSettings(**calm | receiver), own.gnss, seed)
        self.field, self._corners, self.gaps_m = field, Footprint.of(own).corners, []
        self.has_fixes = self.has_locator = True

    def run(self, duration_s, speed_m_s=2.0, curvature_per_m=0.0):
        """Engages once, as soon as the gate allows. Returns why it is not engaged in the end."""
        was_engaged = False
        for _ in range(round(duration_s / STEP_S)):
            truth, now_s = self.vehicle.pose, self.vehicle.pose.stamp_s
            for reading in self.receiver.step(truth) if self.has_fixes else ():
                (self.locator.antenna.add_tilt if isinstance(reading, Tilt) else self.locator.add_fix)(reading)
            self.gate.add_pose(self.vehicle.odometry, now_s)
            if self.has_locator and (anchor := self.locator.add_pose(self.vehicle.odometry)):
                self.gate.fence.add_anchor(anchor)
            self.gate.add_obstacles("people", Obstacles(now_s, (), ALL_AROUND), now_s)
            self.gate.add_request(NAVIGATION, Drive(now_s, speed_m_s, curvature_per_m), now_s)
            refusal = None if was_engaged else self.gate.engage(now_s)
            was_engaged = refusal is None
            self.vehicle.step(self.gate.command(now_s), STEP_S)
            outline = shapely.Polygon(truth.to_odom(self._corners))
            self.gaps_m.append(outline.distance(self.field.boundary) * self.field.contains(outline))
            if was_engaged and not self.gate.engaged and not self.vehicle.odometry.speed_m_s:
                break
        return None if self.gate.engaged else (refusal or self.gate.reason).cause


@pytest.mark.parametrize(
    ("speed_m_s", "curvature_per_m", "changes"),
    [
        (2, 0, {}),
        (3, 0, {"steering.speed_m_s": 3, "vehicle.braking_m_s2": 0.7, "zones.reaction_s": 0.8}),
        (2, 0.1, {}),
        (-1.5, 0, {}),
        (-1.5, -0.12, {"steering.implement_x_m": -4}),
    ],
)
def test_it_stops_just_inside_the_boundary(tmp_path, speed_m_s, curvature_per_m, changes):
    machine = Machine(tmp_path, changes=changes)
    assert machine.run(30, speed_m_s, curvature_per_m) is Cause.BOUNDARY
    assert 0.1 < min(machine.gaps_m) < 0.9


def test_it_stops_before_a_pole(tmp_path):
    machine = Machine(tmp_path, FIELD - shapely.box(12, 0.2, 12.1, 0.3))
    assert machine.run(30) is Cause.BOUNDARY
    assert 8 < machine.vehicle.pose.x_m < 8.9


def test_a_turn_on_the_spot_does_not_swing_the_front_over_the_edge(tmp_path):
    machine = Machine(
        tmp_path, shapely.box(-15, -12, 20, 12) - shapely.box(4, 2.2, 20, 12), changes={"vehicle.kind": "differential"}
    )
    assert machine.run(5, 1.5) is None
    machine.run(2, 0)
    assert machine.run(20, 0.1, 5) is Cause.BOUNDARY
    assert min(machine.gaps_m) > 0.1


def test_it_keeps_its_speed_along_the_edge(tmp_path):
    machine = Machine(tmp_path, FIELD | shapely.box(0, -2.2, 60, 2.2))
    assert machine.run(20) is None
    assert machine.vehicle.pose.x_m > 35
    assert machine.gate.state is State.ENGAGED


def test_at_the_edge_it_engages_only_to_drive_away(tmp_path):
    machine = Machine(tmp_path)
    machine.run(30)
    for _ in range(3):
        assert machine.run(3) is Cause.BOUNDARY
    assert min(machine.gaps_m) > 0.3
    assert machine.run(5, -1) is None
    assert machine.gaps_m[-1] > 3


@pytest.mark.parametrize(
    ("pose", "accuracy_m", "speed_m_s", "creeps"),
    [
        (Pose(0, 16.5), 0.3, -1, True),
        (Pose(0, 16.5), 0.3, 1, False),
        (Pose(0, 17.5), 0.3, -1, False),
        (Pose(0, 0, 10.5), 0.3, 1, False),
        (Pose(0, 16.5), 5, -1, False),
    ],
    ids=["away", "nearer", "over the edge", "alongside", "lost"],
)
def test_within_its_clearance_it_may_only_creep_out(tmp_path, pose, accuracy_m, speed_m_s, creeps):
    fence = Machine(tmp_path).gate.fence
    longitude_deg, latitude_deg = gnss.to_globe(np.zeros(2))
    anchor = Anchor(0, Pose(0, yaw_rad=math.radians(117)), latitude_deg, longitude_deg, accuracy_m, 0.03)
    fence.add_anchor(replace(anchor, machine_x_m=pose.x_m, machine_y_m=pose.y_m))
    assert fence.limit(pose, Drive(0, speed_m_s)).speed_m_s == pytest.approx(0.25 * creeps, abs=0.02)


@pytest.mark.parametrize(
    ("start", "receiver", "cause"),
    [
        ((0, 0, 0), {"kind": "none"}, Cause.NO_POSITION),
        ((30, 0, 0), {}, Cause.OUTSIDE_FIELD),
        ((0, 9.5, 0), {}, Cause.POSITION_UNSURE),
        ((0, 6, 0), {"kind": "plain"}, Cause.POSITION_UNSURE),
    ],
)
def test_it_does_not_engage_without_a_position_that_is_good_enough(tmp_path, start, receiver, cause):
    machine = Machine(tmp_path, start=start, **receiver)
    assert machine.run(3) is cause
    assert machine.vehicle.pose.x_m == start[0]


def test_with_room_around_it_it_sets_off_without_a_heading(tmp_path):
    machine = Machine(tmp_path, start=(0, 8, 0))
    assert machine.run(6) is None
    assert machine.vehicle.pose.x_m > 6


def test_when_fixes_end_it_stops_further_from_the_edge(tmp_path):
    machine = Machine(tmp_path, shapely.box(-15, -5, 300, 5))
    machine.run(8)
    machine.has_fixes = False
    assert machine.run(100) is Cause.POSITION_UNSURE
    assert machine.vehicle.pose.x_m > 25
    assert min(machine.gaps_m) > 1


def test_it_stops_when_the_anchors_end(tmp_path):
    machine = Machine(tmp_path)
    assert machine.run(3) is None
    machine.has_locator = False
    assert machine.run(1.2) is Cause.NO_POSITION


def test_an_anchor_is_void_after_odometry_jumps_or_if_it_is_no_number(tmp_path):
    machine = Machine(tmp_path)
    machine.run(3)
    fence, pose = machine.gate.fence, replace(machine.vehicle.odometry, x_m=-5)
    with pytest.raises(OdometryJumpError):
        machine.gate.add_pose(pose, pose.stamp_s)
    assert fence.limit(pose, Drive(0, 1)).reason.cause is Cause.NO_POSITION
    anchor = Anchor(pose.stamp_s, Pose(0), 44.3, 86.05, 0.02, 0.02, -5)
    fence.add_anchor(anchor)
    assert fence.limit(pose, Drive(0, 1)) is None
    fence.add_anchor(replace(anchor, accuracy_m=math.nan))
    assert fence.limit(pose, Drive(0, 1)).reason.cause is Cause.NO_POSITION


def test_a_tool_behind_a_driver_has_no_fence():
    assert SafetyGate(settings({"field.boundary": "field.kml"}), [Source(PICKUP)]).fence is None


def wander(folder, seed):
    """Aims at the edge along random arcs, with faulty GNSS, and is engaged again after each stop."""
    rng = np.random.default_rng(seed)
    field = shapely.Polygon([(-16, -14), (22, -11), (15, 16), (-13, 12)], [[(10, -9), (12, -9), (11, -7)]])
    kind = "plain" if seed % 4 == 3 else "rtk"
    machine = Machine(
        folder, field, (0, 0, rng.uniform(-3, 3)), seed=seed, kind=kind, dropouts_per_min=1, jumps_per_min=1
    )
    causes = [machine.run(12, way * rng.uniform(1, 2), rng.uniform(-0.15, 0.15)) for way in (1, 1, -1, -1)]
    return min(machine.gaps_m), causes


def test_it_never_leaves_the_field_on_faulty_gnss(tmp_path):
    gaps_m, causes = zip(*(wander(tmp_path, seed) for seed in range(100, 104)), strict=True)
    assert 0 < min(gaps_m) < 1
    assert all(map(any, causes))
