import math
from collections import deque
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import settings as examples
from hypothesis import strategies as st

from fieldbot_core.camera import Camera, mount_matrix
from fieldbot_core.causes import Cause
from fieldbot_core.errors import InputError
from fieldbot_core.explanations import explain
from fieldbot_core.lens import Lens
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Mount
from fieldbot_core.values import Boxes, Drive
from fieldbot_nav.safety.gate import NAVIGATION, ODOMETRY, SafetyGate
from fieldbot_nav.safety.inputs import Source
from fieldbot_nav.safety.placement import Obstacle, Obstacles, place
from fieldbot_nav.safety.zones import Zones
from fieldbot_sim.vehicle import Vehicle

from support import FRONT, settings

LENS = Lens.from_field_of_view((448, 336), 70)
SAMPLE = Camera(LENS, mount_matrix(Mount(x_m=1.8, height_m=1.7, pitch_deg=24)))
LOW = Camera(LENS, mount_matrix(Mount(x_m=1.8, height_m=1.0, pitch_deg=10)))
REAR = Camera(LENS, mount_matrix(Mount(x_m=-0.5, height_m=1.7, pitch_deg=24, yaw_deg=180)))
NOBODY = Boxes(0, np.empty((0, 4)), np.empty(0), np.empty(0, int))


def box(*corners, score=1.0, class_id=0):
    return Boxes(0, np.array([corners], float), np.array([score]), np.array([class_id]))


def standing(x_m, y_m=0.0, hidden_m=0.0, camera=FRONT, height_m=1.7, width_m=0.5, score=1.0):
    """The box of someone at that place, whose legs the crop hides up to `hidden_m`."""
    corners = np.array([(x_m, y_m + side * width_m / 2, z) for side in (-1, 1) for z in (hidden_m, height_m)])
    pixels = np.clip(camera.to_pixels(corners) + 0.5, 0, camera.lens.size)
    return box(*pixels.min(axis=0), *pixels.max(axis=0), score=score) if np.ptp(pixels, axis=0).min() > 1 else NOBODY


def look(zones, boxes, stamp_s=0.0, x_m=0.0, camera=FRONT, source="people", chosen=None):
    obstacles = place(replace(boxes, stamp_s=stamp_s), camera, "front", chosen or settings())
    zones.add(source, obstacles, Pose(stamp_s, x_m))


def zone(zones, speed_m_s=1.0, now_s=0.0):
    slow = zones.slow(speed_m_s, speed_m_s)
    reason = zones.stop(speed_m_s, now_s) or (slow and slow.reason)
    return reason and reason.details["zone"]


def verdict(boxes, speed_m_s=1.0, now_s=0.0, camera=FRONT, **changes):
    zones = Zones(chosen := settings(changes))
    look(zones, boxes, camera=camera, chosen=chosen)
    return zone(zones, speed_m_s, now_s)


@given(st.floats(0.3, 3), st.floats(0, 1), st.floats(-1.2, 1.2), st.floats(0, 0.4))
def test_nobody_within_the_stopping_distance_is_driven_towards(speed_m_s, share, y_m, hidden_m):
    reach_m = 2 + 0.4 * speed_m_s + speed_m_s**2 / 3
    assert verdict(standing(4 + share * (reach_m - 1.05), y_m, hidden_m), speed_m_s) == "stop"


def test_the_zones_grow_with_speed_latency_and_weak_brakes():
    person = standing(8.5)
    assert verdict(person) == "slow"
    assert verdict(person, speed_m_s=2) == "stop"
    assert verdict(person, now_s=1.5) == "stop"
    assert verdict(person, **{"vehicle.braking_m_s2": 0.2}) == "stop"


def test_someone_far_ahead_or_far_aside_is_passed():
    assert verdict(standing(13)) is None
    assert verdict(standing(10, 5)) is None


@pytest.mark.parametrize("score", [0.3, 1.0])
@pytest.mark.parametrize("corners", [(0, 150, 10, 216), (185, 205, 200, 216)])
def test_a_box_cut_by_the_bottom_edge_is_near_wherever_it_is(corners, score):
    assert verdict(box(*corners, score=score), **{"zones.side_m": 0, "vehicle.width_m": 0.1}) == "stop"


@pytest.mark.parametrize(("class_id", "words"), [(0, "a person"), (1, "a vehicle"), (2, "an obstacle")])
def test_no_box_is_dropped_for_its_size_or_its_score(class_id, words):
    look(zones := Zones(settings()), box(185, 150, 200, 175, score=0.3, class_id=class_id))
    assert explain(zones.stop(1, 0)) == f"{words} is in the stop zone"


def test_a_box_that_ends_above_the_horizon_is_placed_by_its_size():
    assert verdict(standing(6, hidden_m=1.05, camera=LOW), camera=LOW) == "stop"
    assert verdict(standing(60, hidden_m=1.05, camera=LOW), camera=LOW) is None


def test_the_machines_own_bonnet_is_no_obstacle_but_someone_behind_it_is():
    assert verdict(box(100, 175, 300, 216, class_id=1), **{"zones.bonnet_share": 0.2}) is None
    assert verdict(standing(3.5), **{"zones.bonnet_share": 0.2}) == "stop"


def test_the_machine_drives_no_faster_than_it_can_stop_within_its_view():
    steep = Camera(FRONT.lens, mount_matrix(Mount(x_m=1.8, height_m=1.7, pitch_deg=50)))
    look(zones := Zones(settings()), NOBODY, camera=steep)
    slow, view_m = zones.slow(3, 3), steep.to_ground(np.array([192, 0]))[0] - 3
    assert 0.9 * slow.speed_m_s + slow.speed_m_s**2 / 3 == pytest.approx(view_m)


@pytest.mark.parametrize(("scores", "kept"), [([0.35], False), ([0.35, 0.35], True), ([0.7], True)])
def test_evidence_adds_up_and_on_request_a_lone_weak_box_is_forgotten(scores, kept):
    zones = Zones(settings({"zones.clear_s": 3}))
    for step in range(100):
        look(zones, standing(8.5, score=scores[step // 20]) if step in (0, 20)[: len(scores)] else NOBODY, step / 10)
        assert step > 29 or zone(zones, now_s=step / 10)
    assert zone(zones, now_s=9.9) == ("stop" if kept else None)


def test_a_weak_box_is_not_forgotten_while_its_place_is_out_of_view():
    zones = Zones(settings({"zones.clear_s": 3}))
    look(zones, standing(8.5, score=0.35))
    for step in range(1, 100):
        look(zones, NOBODY, step / 10, x_m=6)
    assert zone(zones, now_s=9.9) == "stop"


def test_someone_who_walks_out_of_the_way_leaves_no_ghost():
    zones = Zones(settings())
    for step in range(45):
        look(zones, standing(11, 0.14 * step, camera=SAMPLE), step / 10, camera=SAMPLE)
    for step in range(45, 150):
        look(zones, NOBODY, step / 10, (step - 45) / 10, SAMPLE)
        assert zones.stop(1, step / 10) is None


def test_one_cameras_empty_picture_does_not_erase_what_another_has_seen():
    zones = Zones(settings())
    look(zones, standing(5, score=0.35))
    for step in range(50):
        look(zones, NOBODY, step / 10, source="left/people")
    assert zones.stop(1, 5).source == "people"


@pytest.mark.parametrize(("x_m", "stops"), [(-2.6, True), (-15, False)])
def test_a_rear_camera_stops_it_for_someone_at_the_tool_and_not_for_someone_far_behind(x_m, stops):
    look(zones := Zones(settings()), NOBODY)
    look(zones, standing(x_m, camera=REAR), camera=REAR, source="rear/people")
    assert (zones.stop(1, 0) is not None) == stops


def guarded_gate(chosen):
    return SafetyGate(chosen, [Source(NAVIGATION), Source("people"), Source(ODOMETRY)])


def feed(gate, now_s, boxes, x_m=0.0):
    gate.add_pose(Pose(now_s, x_m), now_s)
    gate.add_request(NAVIGATION, Drive(now_s, 1), now_s)
    gate.add_obstacles("people", place(replace(boxes, stamp_s=now_s), FRONT, "front", settings()), now_s)


def test_an_obstacle_stays_in_front_of_the_machine_when_odometry_jumps():
    gate = guarded_gate(settings())
    feed(gate, 1, standing(8.5))
    with pytest.raises(InputError, match="jumped"):
        gate.add_pose(Pose(1.05, 50), 1.05)
    feed(gate, 1.1, NOBODY, 50)
    assert gate.engage(1.1) is None
    assert gate.command(1.2).speed_m_s > 0
    assert gate.reason.details["zone"] == "slow"


def test_it_engages_only_once_nobody_has_been_seen_in_the_stop_zone_for_a_second():
    gate, refusals = guarded_gate(settings()), []
    for step in range(13):
        feed(gate, step / 10, NOBODY if step else standing(5))
        refusals.append(gate.engage(step / 10))
    assert [bool(each) for each in refusals] == [True] * 11 + [False] * 2
    assert refusals[0].cause is Cause.OBSTACLE
    assert gate.command(1.25).speed_m_s > 0


def approach(person, camera=SAMPLE, speed_m_s=1.0, braking_m_s2=1.5, every=1, lost_m=0.0, from_m=14.0, delay_s=0.3):
    """The real gate and the simulator's brakes. Returns the last gap, and the gap at the first box that arrived."""
    chosen = settings({"steering.speed_m_s": speed_m_s, "vehicle.braking_m_s2": braking_m_s2, "sim.slip": 0})
    gate, vehicle, in_transit, first_m = guarded_gate(chosen), Vehicle(Pose(0), chosen), deque(), -math.inf
    start_m, engaged = from_m + speed_m_s**2 / 2, False
    for step in range(4000):
        now_s, gap_m = vehicle.pose.stamp_s, start_m - vehicle.pose.x_m
        gate.add_pose(vehicle.odometry, now_s)
        gate.add_request(NAVIGATION, Drive(now_s, speed_m_s), now_s)
        if step % 2 == 0:
            seen = step // 2 % every == 0 and lost_m < gap_m < from_m
            in_transit.append(replace(standing(gap_m + 3, camera=camera, **person) if seen else NOBODY, stamp_s=now_s))
        if in_transit and in_transit[0].stamp_s + delay_s <= now_s + 1e-6:
            first_m = max(first_m, gap_m) if len(in_transit[0]) else first_m
            gate.add_obstacles("people", place(in_transit.popleft(), camera, "front", chosen), now_s)
            engaged = engaged or gate.engage(now_s) is None
        vehicle.step(gate.command(now_s), 0.05)
        if gap_m <= 0 or (engaged and not gate.engaged and not vehicle.pose.speed_m_s):
            return gap_m, first_m
    raise AssertionError("it neither arrived nor stopped")


@pytest.mark.parametrize(
    ("person", "how"),
    [
        ({"score": 0.55}, {"every": 4}),
        ({"score": 0.55, "height_m": 0.65}, {}),
        ({"hidden_m": 1.2}, {}),
        ({"hidden_m": 1.0}, {"camera": LOW}),
        ({}, {"lost_m": 12}),
        ({"score": 0.3}, {"lost_m": 13.9}),
    ],
    ids=[
        "flickers",
        "crouches",
        "is hidden to the chest",
        "shows above the horizon",
        "is lost from view",
        "shows once",
    ],
)
def test_it_stops_a_metre_and_a_half_short_of_someone_who(person, how):
    assert approach(person, **how)[0] > 1.5


POSES = {"adult": (1.5, 2.0, 0.3, 0.7), "child": (0.7, 1.4, 0.22, 0.4), "crouching": (0.5, 1.1, 0.4, 0.9)}
POSES["lying"] = 0.25, 0.45, 0.5, 1.9
"""Least and greatest height, then width."""
SHARE = st.floats(0, 1)


@examples(max_examples=120)
@given(
    st.sampled_from(sorted(POSES)),
    st.tuples(SHARE, SHARE, SHARE),
    st.floats(-1.2, 1.2),
    st.floats(0.3, 1),
    st.integers(1, 60),
    st.floats(0, 10),
    st.sampled_from([SAMPLE, LOW, FRONT]),
    st.floats(0.8, 3),
    st.floats(0.7, 3),
)
@example("adult", (1, 0, 0.7), 0, 0.3, 25, 0, SAMPLE, 3, 0.7)
@example("adult", (1, 0, 1), 0, 1, 1, 0, SAMPLE, 1, 1)
@example("adult", (0, 0, 1), 0, 1, 1, 10, SAMPLE, 1, 1)
@example("child", (1, 0, 0.6), 0, 1, 1, 10, SAMPLE, 1, 1)
@example("adult", (0.4, 0, 1), 0, 0.3, 1, 0, SAMPLE, 3, 0.7)
def test_there_is_no_contact_with_anyone_who_was_detected_in_time(
    pose, shares, y_m, score, every, lost_m, camera, speed_m_s, braking_m_s2
):
    """Whoever has had a box may then be lost from view for good. Of a head above the crop, only that shows."""
    height_m, width_m = (np.interp(shares[each], (0, 1), POSES[pose][2 * each : 2 * each + 2]) for each in (0, 1))
    hidden_m = shares[2] * (height_m - 0.22)
    width_m = 0.17 if pose != "lying" and height_m - hidden_m < 0.3 else width_m
    person = {"y_m": y_m, "height_m": height_m, "width_m": width_m, "hidden_m": hidden_m, "score": score}
    gap_m, first_m = approach(person, camera, speed_m_s, braking_m_s2, every, lost_m)
    assert gap_m > 0 or first_m < speed_m_s * 0.45 + speed_m_s**2 / (2 * braking_m_s2)


def placed(x_m, y_m):
    return Obstacles(
        0, (Obstacle("person", 1, np.tile([x_m, y_m], (6, 1))),), place(NOBODY, SAMPLE, "front", settings()).view
    )


@pytest.mark.parametrize(
    ("curvature", "x_m", "y_m", "stops"),
    [(0, 4, 3.5, False), (0.28, 4, 3.5, True), (-0.28, 4, 3.5, False), (0.28, 5.5, -1, True), (-0.28, -2.5, 2.3, True)],
    ids=["passed by", "inside the bend", "outside it", "straight ahead", "where the implement swings out"],
)
def test_the_stop_zone_follows_the_swept_path(curvature, x_m, y_m, stops):
    zones = Zones(settings({"vehicle.rear_m": 2.5}))
    zones.add("people", placed(x_m, y_m), Pose(0))
    zones.steer(Drive(0, 1, curvature), 1)
    assert (zones.stop(1, 0) is not None) == stops


def drive_among(cameras, request, changes=None, person_m=None):
    """Returns the gate and the true pose, once it stands or after 12 s. `request` takes the distance driven."""
    chosen = settings({"sim.slip": 0} | (changes or {}))
    gate = SafetyGate(chosen, [Source(NAVIGATION), Source(ODOMETRY), *map(Source, cameras)])
    vehicle, driven_m = Vehicle(Pose(0), chosen), 0.0
    for step in range(240):
        pose = vehicle.pose
        gate.add_pose(pose, pose.stamp_s)
        gate.add_request(NAVIGATION, Drive(pose.stamp_s, *request(driven_m)), pose.stamp_s)
        for name, camera in cameras.items() if step % 2 == 0 else ():
            boxes = standing(person_m - pose.x_m, camera=camera) if person_m and camera is REAR else NOBODY
            gate.add_obstacles(name, place(replace(boxes, stamp_s=pose.stamp_s), camera, "front", chosen), pose.stamp_s)
        if step == 0 and (refusal := gate.engage(0)):
            return refusal, pose
        vehicle.step(gate.command(pose.stamp_s), 0.05)
        driven_m += abs(vehicle.pose.speed_m_s) * 0.05
    return gate.reason, vehicle.pose


def test_it_reverses_only_under_a_rear_camera_and_stops_for_someone_behind():
    assert drive_among({"people": SAMPLE}, lambda _: (-1, 0))[0].cause is Cause.NO_REAR_VIEW
    assert drive_among({}, lambda _: (-1, 0))[0].cause is Cause.NO_REAR_VIEW
    reason, pose = drive_among({"people": SAMPLE, "rear": REAR}, lambda _: (-1, 0))
    assert (reason, pose.x_m < -10) == (None, True)
    reason, pose = drive_among({"people": SAMPLE, "rear": REAR}, lambda _: (-1, 0), person_m=-11)
    assert (reason.cause, -8.5 < pose.x_m < -1) == (Cause.OBSTACLE, True)


def test_it_does_not_turn_into_ground_that_no_camera_has_seen():
    reason, pose = drive_among({"people": SAMPLE}, lambda _: (1, 0.28))
    assert (reason.cause, pose.speed_m_s, pose.yaw_rad < 1) == (Cause.UNSEEN_GROUND, 0, True)
    left = Camera(LENS, mount_matrix(Mount(x_m=1, height_m=2.2, pitch_deg=30, yaw_deg=65)))
    reason, pose = drive_among({"people": SAMPLE, "left": left}, lambda _: (1, 0.28))
    assert (reason, pose.yaw_rad > 3) == (None, True)


def test_ground_that_was_seen_from_further_back_counts_for_a_wide_implement_and_a_bend():
    assert drive_among({"people": SAMPLE}, lambda _: (1, 0), {"vehicle.width_m": 6})[0] is None
    assert drive_among({"people": SAMPLE}, lambda driven_m: (1, 0.2 * (driven_m > 7)))[0] is None
