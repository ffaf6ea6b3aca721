import json
import math

import numpy as np
import pytest

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.poses import Pose, PoseHistory
from fieldbot_core.values import Boxes, Fix
from fieldbot_nav.pickup.film_map import FilmMap
from fieldbot_nav.pickup.picker import Picker
from fieldbot_nav.pickup.store import query
from fieldbot_tools.bench.exact_drive import exact_boxes

from support import DOWN, rows, settings


def drive_over(film, size_m=0.1, step_m=0.13, yaw_rad=0.0):
    film_map = FilmMap(0.05)
    for distance_m in np.arange(0, 5, step_m):
        pose = Pose(distance_m, distance_m * math.cos(yaw_rad), distance_m * math.sin(yaw_rad), yaw_rad)
        film_map.update(exact_boxes(np.array(film), size_m, DOWN, pose), DOWN, pose)
    return film_map.scraps


def pixel_boxes(*corners, stamp_s=0.0):
    return Boxes(
        stamp_s,
        np.array(corners, float).reshape(-1, 4),
        np.linspace(0.9, 0.6, len(corners)),
        np.zeros(len(corners), int),
    )


def test_each_scrap_has_one_identity_and_cut_boxes_do_not_shift_it():
    film = [[2.5, 0.2], [2.5, -0.1], [2.8, 0.2]]
    scraps = drive_over(film, size_m=0.2)
    assert sorted(scrap.id for scrap in scraps) == [1, 2, 3]
    assert all(min(math.dist(scrap.centre, point) for scrap in scraps) < 0.002 for point in film)


def test_identity_holds_on_a_slanted_drive():
    (scrap,) = drive_over([[2.0, 2.1]], yaw_rad=math.pi / 4)
    assert scrap.centre == pytest.approx((2.0, 2.1), abs=0.002)


def test_two_boxes_on_touching_scraps_are_one_entry_and_neighbours_stay_two():
    film_map = FilmMap(0.05)
    film_map.update(
        pixel_boxes((100, 100, 200, 200), (150, 110, 260, 210), (400, 100, 440, 140), (445, 100, 485, 140)),
        DOWN,
        Pose(0),
    )
    assert len(film_map.scraps) == 3


def test_a_strip_longer_than_the_picture_is_one_scrap_with_several_pick_points():
    (scrap,) = drive_over([[3.0, 0.1]], size_m=np.array([1.4, 0.06]))
    points = np.array(scrap.pick_points(0.3))
    assert scrap.size_m == pytest.approx((1.4, 0.06), abs=0.01)
    assert np.sort(points[:, 0]) == pytest.approx([2.44, 2.72, 3.0, 3.28, 3.56], abs=0.01)
    assert points[:, 1] == pytest.approx(0.1, abs=0.01)


def test_a_box_that_later_pictures_deny_leaves_the_map():
    film_map = FilmMap(0.05)
    film_map.update(pixel_boxes((100, 100, 140, 140)), DOWN, Pose(0))
    gone = [scrap.id for _ in range(5) for scrap in film_map.update(pixel_boxes(), DOWN, Pose(0))]
    assert (gone, film_map.scraps) == ([1], [])


@pytest.fixture
def poses():
    return PoseHistory()


@pytest.fixture
def picker(poses, tmp_path):
    return Picker(settings(), poses, tmp_path / "film.sqlite")


def test_a_picture_waits_for_odometry_that_arrives_after_it(picker, poses):
    poses.add(Pose(0.9))
    picker.add_boxes(pixel_boxes((300, 220, 340, 260), stamp_s=1.0), DOWN, 1.02)
    assert picker.map.scraps == []
    poses.add(Pose(1.1, 0.4))
    picker.tick(1.12, permitted=False)
    assert picker.map.scraps[0].centre == pytest.approx((0.2 + 0.9, 0), abs=1e-6)


def test_a_picture_whose_odometry_never_comes_is_dropped_and_stops_the_machine(picker):
    picker.add_boxes(pixel_boxes((300, 220, 340, 260), stamp_s=1.0), DOWN, 1.0)
    picker.tick(1.4, permitted=False)
    assert (picker.map.scraps, picker.unplaced, picker.request) == ([], 1, Reason(Cause.NO_ODOMETRY, "down"))


def survey(picker, poses, film, length_m, on_pose=lambda pose: None):
    most = 0
    for x_m in np.arange(0, length_m, 0.25):
        pose = Pose(x_m / 2, x_m, speed_m_s=2)
        poses.add(pose)
        picker.add_boxes(exact_boxes(film, 0.06, DOWN, pose), DOWN, pose.stamp_s)
        picker.tick(pose.stamp_s, permitted=False)
        on_pose(pose)
        most = max(most, len(picker.map.scraps))
    return most


def test_far_scraps_leave_memory_and_are_on_disk_without_a_clean_end(picker, poses):
    film = np.column_stack([np.arange(2, 62, 0.5), np.zeros(120)])
    assert survey(picker, poses, film, 70) < 25
    assert [tuple(row) for row in query(picker.store.path, "SELECT state, count(*) FROM scraps GROUP BY 1")] == [
        ("inhibited", 120)
    ]


def test_the_map_exports_to_csv_and_to_geojson(picker, poses, fieldbot, tmp_path):
    """The machine drives north from 40° N, 86° E, so a scrap to its left lies west."""
    north_m, east_m = 111_034.6, 85_393.9
    survey(
        picker,
        poses,
        np.array([[5.0, 0.4]]),
        10,
        lambda pose: picker.add_fix(Fix(pose.stamp_s, 40 + pose.x_m / north_m, 86)),
    )
    picker.close()
    fieldbot("export", picker.store.path, "--out", tmp_path / "film.csv")
    fieldbot("export", picker.store.path, "--out", tmp_path / "film.geojson")
    (row,), (feature,) = rows(tmp_path / "film.csv"), json.loads((tmp_path / "film.geojson").read_text())["features"]
    assert (row["id"], float(row["x_m"]), float(row["y_m"]), row["state"]) == ("1", 5.0, 0.4, "inhibited")
    assert feature["geometry"]["coordinates"] == pytest.approx([86 - 0.4 / east_m, 40 + 5 / north_m], abs=2e-8)
    assert "already exists" in fieldbot("export", picker.store.path, "--out", tmp_path / "film.csv", status=2)
    assert "not a film map" in fieldbot("export", tmp_path / "film.csv", "--out", tmp_path / "x.csv", status=2)


def test_geojson_without_fixes_is_refused(picker, fieldbot, tmp_path):
    assert "no GNSS fixes" in fieldbot("export", picker.store.path, "--out", tmp_path / "film.geojson", status=2)
    assert not list(tmp_path.glob("film.geojson*"))
