"""The place in `map`, against the truth of a made-up drive. No picture is rendered."""

import math
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest
from pyproj import Transformer

from fieldbot_core.poses import Pose
from fieldbot_core.position import MapLink, Origin, Tilt
from fieldbot_core.position_settings import GnssSettings
from fieldbot_core.sim_gnss_settings import SimGnssSettings
from fieldbot_core.values import Drive, Fix
from fieldbot_nav.position.locator import Locator
from fieldbot_sim import gnss
from fieldbot_sim.vehicle import Vehicle

from support import settings

ANTENNA = GnssSettings(x_m=1.2, y_m=0.3, height_m=2.8)
CALM = {"dropouts_per_min": 0, "jumps_per_min": 0}
AHEAD = np.array([[0.0, 0.0], [4.0, 0.0]])


@cache
def track(seed, slope_deg, duration_s):
    """True poses and odometry: 2 s at rest, then passes of 50 m and half turns."""
    vehicle = Vehicle(Pose(1000, 3, 5, 0.1), settings({"sim.seed": seed}), math.radians(slope_deg))
    poses = []
    for step in range(10 * duration_s):
        lap, within = divmod(step, 313)
        vehicle.step(Drive(0, 2.0 * (step > 20), (within >= 250) * 0.25 * (-1) ** lap), 0.1)
        poses.append((vehicle.pose, vehicle.odometry))
    return poses


def drive(own, seed=0, slope_deg=0, duration_s=60, antenna=ANTENNA, fixes=None, odometry=None, link=None):
    """Rows of: time, the error at the axle and its stated accuracy, and the same 4 m ahead. And the locator.

    `fixes`, `odometry` and `link` take the time and spoil or make a reading.
    """
    receiver = gnss.Gnss(SimGnssSettings(**own), antenna, seed, math.radians(slope_deg))
    locator, rows = Locator(antenna), []
    for truth, pose in track(seed, slope_deg, duration_s):
        time_s = round(truth.stamp_s - 1000, 3)
        for reading in receiver.step(truth):
            if isinstance(reading, Tilt):
                locator.antenna.add_tilt(reading)
            elif fix := fixes(time_s, reading) if fixes else reading:
                locator.add_fix(fix)
        if link:
            locator.other.link = link(truth, pose)
        pose = odometry(time_s, pose) if odometry else pose
        if pose and (anchor := locator.add_pose(pose)):
            points = pose.to_odom(AHEAD)
            errors = np.linalg.norm(gnss.from_globe(anchor.to_globe(points)) - truth.to_odom(AHEAD), axis=1)
            rows.append([time_s, *np.column_stack([errors, anchor.accuracy_at(points)]).ravel()])
    return np.array(rows), locator


def beyond(rows, deviations=3):
    """The share of places that are further off. For an honest normal error, 1.1 % are beyond three."""
    return float((rows[:, [1, 3]] > deviations * rows[:, [2, 4]]).mean())


def honest(rows):
    return beyond(rows) < 0.03 and not beyond(rows, 4.5)


def between(rows, start_s, end_s=math.inf):
    return rows[(rows[:, 0] >= start_s) & (rows[:, 0] < end_s)]


def moved(fix, north_m, **changes):
    return replace(fix, latitude_deg=fix.latitude_deg + north_m / 111_120, **changes)


def test_the_plane_agrees_with_a_transverse_mercator_and_crosses_the_date_line():
    points = np.array([[0.0, 0.0], [900, -400], [-2000, 1500]])
    for origin in (Origin(44.3, 86.05), Origin(-17.0, 179.999)):
        plane = f"+proj=tmerc +lat_0={origin.latitude_deg} +lon_0={origin.longitude_deg} +ellps=WGS84"
        other = Transformer.from_crs("EPSG:4326", plane, always_xy=True).transform(*origin.to_globe(points).T)
        assert np.column_stack(other) == pytest.approx(points, abs=1e-3)
        assert origin.from_globe(origin.to_globe(points[1])) == pytest.approx(points[1], abs=1e-6)


@pytest.mark.parametrize(("kind", "typical_m"), [("rtk", 0.04), ("plain", 2.5)])
def test_the_stated_accuracy_is_honest_and_not_idle(kind, typical_m):
    own = {"kind": kind, "dropouts_per_min": 1, "jumps_per_min": 1}
    rows = np.vstack([drive(own, seed, slope_deg=6 * (seed % 2))[0] for seed in range(100, 130)])
    assert beyond(rows) < 0.03
    assert np.median(rows[:, 1]) < typical_m
    assert np.median(rows[:, 2]) < typical_m


def test_rtk_gives_the_heading_within_two_metres_and_none_before():
    rows, _ = drive({"kind": "rtk"} | CALM, duration_s=6)
    assert between(rows, 0, 2)[:, 4].min() > 4
    assert between(rows, 3.7)[:, 4].max() < 0.2
    assert honest(rows)


def test_tilt_is_corrected_by_the_imu_or_by_odometry_and_otherwise_allowed_for():
    def leaning(seed, time_s, pose):
        yaw, lean = track(seed, 6, 60)[round(10 * time_s) - 1][0].yaw_rad, math.radians(6)
        return replace(pose, roll_rad=lean * math.cos(yaw), pitch_rad=-lean * math.sin(yaw))

    own = {"kind": "rtk", "height_m": 2.8} | CALM

    def on_the_slope(imu, leans=False, seeds=1, **options):
        drives = (
            drive(own | {"imu": imu}, seed, 6, odometry=partial(leaning, seed) if leans else None, **options)
            for seed in range(seeds)
        )
        return np.vstack([between(rows, 5) for rows, _ in drives])

    by_imu, by_odometry, without = (
        on_the_slope(True, seeds=6),
        on_the_slope(False, True, seeds=6),
        on_the_slope(False, seeds=6),
    )
    no_height = on_the_slope(True, antenna=ANTENNA.model_copy(update={"height_m": None}))
    assert np.median(by_imu[:, 1]) < 0.04
    assert np.median(by_odometry[:, 1]) < 0.04
    assert np.median(without[:, 1]) > 0.25
    assert honest(without)
    assert honest(no_height)


def test_a_few_poor_fixes_hardly_move_the_place():
    rows, _ = drive(
        {"kind": "rtk"} | CALM, fixes=lambda t, fix: moved(fix, 4, accuracy_m=3) if 15 < t < 17 else fix, duration_s=25
    )
    assert between(rows, 5)[:, 1].max() < 0.2
    assert honest(rows)


@pytest.mark.parametrize("frozen", [False, True])
def test_the_accuracy_grows_with_the_error_when_fixes_end(frozen):
    last = []

    def ending(time_s, fix):
        last[:] = [fix] if time_s < 10 else last
        return fix if time_s < 10 else replace(last[0], stamp_s=fix.stamp_s) if frozen else None

    rows, _ = drive({"kind": "rtk"} | CALM, fixes=ending, duration_s=120)
    assert rows[-1, 0] > 119
    assert rows[-1, 1] > 1
    assert honest(rows)


@pytest.mark.parametrize("nowhere", [(0.0, 0.0), (math.nan, 86.0), (48.1, 11.5)])
@pytest.mark.parametrize("at_s", [0, 10])
def test_a_fix_from_nowhere_misplaces_nothing(nowhere, at_s):
    rows, _ = drive(
        {"kind": "rtk"} | CALM,
        fixes=lambda t, fix: Fix(fix.stamp_s, *nowhere, 0.02) if at_s <= t < at_s + 0.25 else fix,
        duration_s=15,
    )
    assert rows[0, 0] < 2
    assert between(rows, 5)[:, 1].max() < 0.1
    assert honest(rows)


@pytest.mark.parametrize("lasts_s", [0.2, 20])
def test_a_jump_that_passes_leaves_the_place_right(lasts_s):
    rows, _ = drive({"kind": "rtk"} | CALM, fixes=lambda t, fix: moved(fix, 2) if 30 <= t < 30 + lasts_s else fix)
    assert between(rows, 5)[:, 1].max() < 0.15
    assert between(rows, 51)[:, 2].max() < 0.05
    assert (between(rows, 31, 49)[:, 2].min() > 0.9) == (lasts_s > 1)


def test_fixes_that_began_wrong_are_given_up_for_those_that_last():
    rows, _ = drive({"kind": "rtk"} | CALM, fixes=lambda t, fix: moved(fix, 2) if t < 10 else fix, duration_s=30)
    assert honest(between(rows, 10.6))
    assert between(rows, 21)[:, 1].max() < 0.15


def test_a_receiver_that_scatters_more_than_it_claims_is_not_believed():
    rng = np.random.default_rng(0)
    rows, _ = drive({"kind": "rtk"} | CALM, fixes=lambda t, fix: moved(fix, rng.normal(0, 1)))
    assert beyond(between(rows, 3)) < 0.03


@pytest.mark.parametrize("gap_s", [0, 3])
def test_odometry_that_begins_anew_misplaces_nothing(gap_s):
    start = track(0, 0, 25)[150][1]

    def restarted(time_s, pose):
        x_m, y_m = start.to_base(np.array([pose.x_m, pose.y_m]))
        anew = replace(pose, x_m=-y_m, y_m=x_m, yaw_rad=pose.yaw_rad - start.yaw_rad + math.pi / 2)
        return pose if time_s < 15 else anew if time_s >= 15 + gap_s else None

    rows, _ = drive({"kind": "rtk"} | CALM, odometry=restarted, duration_s=25)
    assert between(rows, 15)[0, 0] == 15 + gap_s
    assert honest(rows)
    assert between(rows, 15 + 2 * gap_s)[:, 1].max() < 0.1


def test_wheels_that_begin_to_slip_do_not_misplace_the_machine():
    locator, errors_m = Locator(ANTENNA), []
    receiver = gnss.Gnss(SimGnssSettings(kind="rtk", **CALM), ANTENNA, 0)
    for step in range(400):
        truth = Pose(step / 10, step / 10 - 0.02 * max(step - 200, 0))
        for reading in receiver.step(truth):
            (locator.antenna.add_tilt if isinstance(reading, Tilt) else locator.add_fix)(reading)
        if (anchor := locator.add_pose(Pose(step / 10, step / 10, speed_m_s=1))) and step > 50:
            errors_m.append(math.dist(gnss.from_globe(anchor.to_globe(np.array([step / 10, 0]))), (truth.x_m, 0)))
    assert max(errors_m) < 0.15
    assert errors_m[-1] < 0.05


def test_late_stamps_are_allowed_for():
    rows, _ = drive({"kind": "rtk"} | CALM, antenna=ANTENNA.model_copy(update={"delay_s": 0.3}), duration_s=15)
    assert between(rows, 5)[:, 1].max() < 0.1


@pytest.mark.parametrize("turned_deg", [0, 40])
def test_tf_is_used_unless_the_fixes_contradict_it(turned_deg):
    elsewhere = Pose(0, 300, -70, math.radians(117 + turned_deg))

    def link(truth, pose):
        yaw_rad = truth.yaw_rad + elsewhere.yaw_rad - pose.yaw_rad
        turned = Pose(0, yaw_rad=yaw_rad).to_odom(np.array([pose.x_m, pose.y_m]))
        return MapLink(pose.stamp_s, Pose(0, *elsewhere.to_odom(np.array([truth.x_m, truth.y_m])) - turned, yaw_rad))

    def ending(time_s, fix):
        return fix if time_s < 20 else None

    rows, locator = drive({"kind": "rtk"} | CALM, fixes=ending, link=link)
    assert locator.other.is_used == (not turned_deg)
    assert honest(rows)
    assert (rows[-1, 1] < 0.1) == (not turned_deg)
