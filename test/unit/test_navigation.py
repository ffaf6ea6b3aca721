import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldbot_core.camera import Camera, mount_matrix
from fieldbot_core.causes import Cause
from fieldbot_core.errors import InputError
from fieldbot_core.poses import Pose, PoseHistory
from fieldbot_core.settings import Mount
from fieldbot_core.values import Drive, Mask
from fieldbot_nav.lanes.navigator import LANE_LOST, NO_ODOMETRY, Navigator
from fieldbot_nav.lanes.steering import ROW_END
from fieldbot_nav.lanes.tracker import LaneTracker
from fieldbot_nav.safety.gate import NAVIGATION, SafetyGate
from fieldbot_nav.safety.inputs import Source
from fieldbot_sim.field import Layout
from fieldbot_sim.vehicle import Vehicle

from support import FRONT, QUICK_BRAKES, SPACING_M, settings, true_mask

BLANK = np.zeros((112, 160), np.uint8)


def first_lane(mask, camera=FRONT, changes=None):
    return Navigator(settings(changes), PoseHistory()).update(mask, camera).lane


@given(
    st.floats(-0.28, 0.28),
    st.floats(-0.2, 0.2),
    st.floats(1.1, 2.2),
    st.floats(15, 40),
    st.floats(-12, 12),
    st.floats(-0.2, 0),
)
def test_one_mask_gives_offset_and_heading(y_m, yaw_rad, height_m, pitch_deg, yaw_deg, distortion):
    mount = Mount(x_m=1.0, y_m=0.3, height_m=height_m, pitch_deg=pitch_deg, yaw_deg=yaw_deg, roll_deg=2)
    camera = Camera(replace(FRONT.lens, distortion=(distortion, 0.05)), mount_matrix(mount))
    lane = first_lane(true_mask(Pose(0, 0, y_m, yaw_rad), camera=camera), camera)
    assert lane.offset_m == pytest.approx(-y_m / math.cos(yaw_rad), abs=0.015)
    assert lane.heading_rad == pytest.approx(-yaw_rad, abs=0.01)
    assert 0 < lane.covariance[0, 0] < 0.1**2


def test_a_straddling_machine_follows_the_row():
    lane = first_lane(true_mask(Pose(0, 0, 0.3)), changes={"lane.follow": "row"})
    assert lane.offset_m == pytest.approx(SPACING_M / 2 - 0.3, abs=0.01)


def test_the_fit_bears_a_spacing_that_is_a_tenth_off():
    assert first_lane(true_mask(Pose(0, 0, 0.1), Layout(0.84))).offset_m == pytest.approx(-0.1, abs=0.015)


def blotches(seed):
    rng = np.random.default_rng(seed)
    cells = rng.normal(size=rng.integers(4, 30, 2))
    return (cv2.resize(cells, (160, 112), interpolation=cv2.INTER_CUBIC) > 0).astype(np.uint8) * 255


@pytest.mark.parametrize("pixels", [BLANK, BLANK + 255, BLANK + 150, *map(blotches, range(30))])
def test_no_lane_is_seen_without_parallel_roads(pixels):
    assert first_lane(Mask(0, pixels)) is None


def test_no_lane_is_taken_up_on_bare_ground_beside_the_field():
    assert first_lane(true_mask(Pose(0), Layout(SPACING_M, roads=(2, 9)))) is None


def test_a_camera_that_sees_no_ground_is_an_error():
    with pytest.raises(InputError, match="too little ground"):
        first_lane(Mask(0, BLANK), Camera(FRONT.lens, mount_matrix(Mount(height_m=1, pitch_deg=-40))))


def test_without_odometry_the_lane_is_reported_but_not_driven_or_carried_on():
    navigator = Navigator(settings(), PoseHistory())
    guidance = navigator.update(true_mask(Pose(0)), FRONT)
    assert (guidance.measured, guidance.request) == (True, NO_ODOMETRY)
    assert navigator.update(Mask(0.1, BLANK), FRONT).lane is None


def test_a_standing_machine_does_not_grow_sure_of_a_bend():
    poses = PoseHistory()
    navigator, lanes = Navigator(settings(), poses), []
    for stamp_s in np.arange(50) / 10:
        poses.add(Pose(stamp_s))
        lanes.append(navigator.update(true_mask(Pose(stamp_s), Layout(SPACING_M, sway_m=3)), FRONT).lane)
    assert lanes[-1].covariance[2, 2] > 0.9 * lanes[0].covariance[2, 2]


def drive(layout, changes=None, seconds=14, sees=lambda pose, mask: mask, slope_deg=0):
    """The closed loop on perfect masks, from 15 cm and 5° off. Returns the poses and the gate."""
    chosen, poses = (
        settings({"steering.speed_m_s": 1.5, "sim.slip": 0, "sim.drift_deg_m": 0} | (changes or {})),
        PoseHistory(),
    )
    navigator, gate = Navigator(chosen, poses), SafetyGate(chosen, [Source(NAVIGATION)])
    vehicle, track = Vehicle(Pose(0, 0, 0.15, math.radians(5)), chosen, math.radians(slope_deg)), []
    for step in range(seconds * 10):
        pose = vehicle.pose
        poses.add(vehicle.odometry)
        gate.add_request(
            NAVIGATION, navigator.update(sees(pose, true_mask(pose, layout)), FRONT, gate.engaged).request, pose.stamp_s
        )
        if step == 0:
            assert gate.engage(0) is None
        vehicle.step(gate.command(pose.stamp_s), 0.1)
        track.append(vehicle.pose)
    return track, gate


@pytest.mark.parametrize("kind", ["ackermann", "differential"])
@pytest.mark.parametrize("sway_m", [0, 1.5])
def test_the_machine_settles_on_the_line(kind, sway_m):
    layout = Layout(SPACING_M, sway_m=sway_m)
    track, _ = drive(layout, {"vehicle.kind": kind})
    assert max(abs(pose.y_m - layout.centre_y(pose.x_m)) for pose in track if pose.x_m > 10) < 0.02


def test_sliding_down_a_slope_is_learned_and_steered_against():
    track, _ = drive(Layout(SPACING_M), seconds=20, slope_deg=8)
    assert max(abs(pose.y_m) for pose in track[-30:]) < 0.015


def test_a_gentle_slope_which_passes_for_a_lean_of_the_masks_costs_under_two_centimetres():
    track, _ = drive(Layout(SPACING_M), seconds=20, slope_deg=1.6)
    assert max(abs(pose.y_m) for pose in track[-30:]) < 0.02


def test_masks_that_lean_a_little_are_not_taken_for_slip():
    def leaning(pose, mask):
        """Turned about the point 5 m ahead; carried back to the axle, that is 1.5 cm."""
        return true_mask(replace(pose, y_m=pose.y_m - 0.015, yaw_rad=pose.yaw_rad + 0.003))

    track, _ = drive(Layout(SPACING_M), seconds=20, sees=leaning)
    assert max(abs(pose.y_m) for pose in track[-30:]) < 0.008


def faint(mask, share):
    return Mask(mask.stamp_s, (mask.pixels * share).astype(np.uint8))


def test_faint_masks_that_point_aside_hardly_move_the_machine():
    def guessed(pose, mask):
        """Turned by 0.02 about the point 5 m ahead, which is 10 cm at the axle."""
        if not 12 < pose.x_m < 16:
            return mask
        return faint(true_mask(replace(pose, y_m=pose.y_m - 0.1, yaw_rad=pose.yaw_rad + 0.02)), 0.7)

    track, gate = drive(Layout(SPACING_M), sees=guessed)
    assert gate.engaged
    assert max(abs(pose.y_m) for pose in track if pose.x_m > 10) < 0.01


def test_no_lane_is_taken_up_whose_offset_is_too_unsure():
    fit = Navigator(settings(), PoseHistory()).look(faint(true_mask(Pose(0)), 0.7), FRONT, 0).fit
    assert LaneTracker(settings().lane).update(0, fit, None)
    assert LaneTracker(settings().lane).update(0, replace(fit, covariance=9 * fit.covariance), None) is None


def test_it_steers_gently_towards_a_lane_that_is_unsure():
    (poses := PoseHistory()).add(Pose(0))
    mask = true_mask(Pose(0, 0, 0.15))
    sharp, unsure = (Navigator(settings(), poses).update(each, FRONT).request for each in (mask, faint(mask, 0.7)))
    assert sharp.curvature_per_m / 3 < unsure.curvature_per_m < 0


def test_the_implement_is_what_follows_the_line():
    track, _ = drive(Layout(SPACING_M), {"steering.implement_y_m": 0.2})
    assert track[-1].y_m == pytest.approx(-0.2, abs=0.01)


def test_odometry_carries_the_lane_through_a_gap():
    track, gate = drive(
        Layout(SPACING_M), sees=lambda pose, mask: Mask(pose.stamp_s, BLANK) if 2 < pose.x_m % 4 < 3.2 else mask
    )
    assert gate.engaged
    assert abs(track[-1].y_m) < 0.01


def test_masks_that_are_half_a_lane_off_do_not_move_the_machine_over():
    def weeds(pose, mask):
        return true_mask(replace(pose, y_m=pose.y_m + SPACING_M / 2)) if 12 < pose.x_m < 13 else mask

    track, gate = drive(Layout(SPACING_M), sees=weeds)
    assert gate.engaged
    assert max(abs(pose.y_m) for pose in track if pose.x_m > 10) < 0.02


def test_a_blind_machine_stops_and_stays_stopped_when_it_sees_again():
    track, gate = drive(
        Layout(SPACING_M),
        QUICK_BRAKES,
        sees=lambda pose, mask: Mask(pose.stamp_s, BLANK) if 5 < pose.stamp_s < 8 else mask,
    )
    assert gate.reason == LANE_LOST
    assert track[-1].x_m - track[50].x_m < 2.2
    assert gate.command(13.9) == Drive(13.9)


@pytest.mark.parametrize(("front_m", "braking_m_s2"), [(3, 1.5), (5.5, 1.5), (3, 0.6)])
def test_the_rows_end_stops_the_machines_front_a_metre_short(front_m, braking_m_s2):
    track, gate = drive(Layout(SPACING_M, end_m=15), {"vehicle.front_m": front_m, "vehicle.braking_m_s2": braking_m_s2})
    assert gate.reason == ROW_END
    assert track[-1].speed_m_s == 0
    assert 15 - track[-1].x_m - front_m == pytest.approx(1, abs=0.6)


def test_a_nudge_moves_the_line():
    track, _ = drive(Layout(SPACING_M), {"steering.nudge_m": 0.08})
    assert track[-1].y_m == pytest.approx(0.08, abs=0.01)


@pytest.mark.parametrize(("y_m", "heading_deg", "lined_up"), [(0.2, 7, True), (0, 12, False), (0, -25, False)])
def test_it_engages_only_when_it_is_lined_up(y_m, heading_deg, lined_up):
    (poses := PoseHistory()).add(Pose(0))
    request = Navigator(settings(), poses).update(true_mask(Pose(0, 0, y_m, math.radians(heading_deg))), FRONT).request
    assert isinstance(request, Drive) if lined_up else request.cause is Cause.NOT_LINED_UP


@pytest.mark.parametrize(
    ("changes", "metres"),
    [({}, 0.8 + 4 / 3), ({"vehicle.braking_m_s2": 0.5}, 0.8 + 4), ({"sim.braking_m_s2": 1, "sim.reaction_s": 1}, 4)],
)
def test_the_simulated_machine_brakes_as_late_and_as_weakly_as_it_is_told(changes, metres):
    vehicle = Vehicle(Pose(0), settings({"sim.slip": 0} | changes))
    for _ in range(300):
        vehicle.step(Drive(0, 2), 0.01)
    start_m = vehicle.pose.x_m
    for _ in range(600):
        vehicle.step(Drive(0), 0.01)
    assert vehicle.pose.x_m - start_m == pytest.approx(metres, abs=0.03)
