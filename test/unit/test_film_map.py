import math
from dataclasses import replace

import numpy as np
import pytest

from fieldbot_core.camera import Camera, mount_matrix
from fieldbot_core.causes import Cause, Reason
from fieldbot_core.poses import Pose, PoseHistory
from fieldbot_core.settings import Mount
from fieldbot_core.values import Boxes
from fieldbot_nav.pickup.film_map import FilmMap
from fieldbot_nav.pickup.picker import Picker
from fieldbot_nav.pickup.store import query
from fieldbot_tools.bench.exact_drive import exact_boxes

from support import DOWN, settings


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


def weigh(scores, size_m=0.1, step_m=0.2, trusted=True):
    """Passes one place with these scores, of which 0 is no box. The detector's threshold is 0.5."""
    film_map = FilmMap(0.05)
    for index, score in enumerate(scores):
        pose = Pose(index, index * step_m)
        boxes = exact_boxes(np.array([[1.2, 0.1]]), size_m, DOWN, pose)
        boxes = replace(boxes, scores=boxes.scores * score)
        film_map.update(boxes.where(boxes.scores > 0), DOWN, pose, 0.5, trusted)
    return len(film_map.scraps)


@pytest.mark.parametrize(
    ("scores", "scraps"),
    [
        ([0.51], 1),
        ([0.46], 0),
        ([0.46] * 3, 1),
        ([0.38] * 4, 0),
        ([0.6, 0, 0], 0),
        ([0, 0, 0.6], 0),
        ([0.8, 0, 0.8], 1),
    ],
)
def test_all_looks_at_a_place_decide_together(scores, scraps):
    assert weigh(scores) == scraps


def test_looks_from_a_standing_machine_count_as_one():
    assert weigh([0.46] * 30, step_m=0) == 0


def test_a_tiny_box_needs_a_higher_score():
    assert [weigh([0.5] * 3, 0.04), weigh([0.5] * 3, 0.015), weigh([0.8] * 3, 0.015)] == [1, 0, 1]


def test_a_view_that_is_not_confirmed_denies_nothing():
    assert weigh([0, 0.6, 0, 0], trusted=False) == 1


@pytest.mark.parametrize("ahead_m", [0, 0.7])
def test_scraps_at_the_seam_of_two_cameras_are_entered_once(ahead_m):
    """The second camera is 2 cm from where it is said to be. One scrap is too wide for either to see whole."""
    said, true = (
        Camera(DOWN.lens, mount_matrix(Mount(x_m=0.9 + ahead_m, y_m=y_m, height_m=1, pitch_deg=90)))
        for y_m in (1.2, 1.22)
    )
    film = np.column_stack([np.arange(3, 9, 0.5), np.linspace(0.45, 0.75, 12)])
    sizes_m = np.where(np.arange(12) == 5, 0.3, 0.08)[:, None, None]
    film_map = FilmMap(0.05)
    for pose in (Pose(x_m, x_m) for x_m in np.arange(0, 10, 0.4)):
        film_map.update(exact_boxes(film, sizes_m, DOWN, pose), DOWN, pose)
        film_map.update(exact_boxes(film, sizes_m, true, pose), said, pose)
    assert np.array(sorted(scrap.centre.tolist() for scrap in film_map.scraps)) == pytest.approx(film, abs=0.03)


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


def survey(picker, poses, film, length_m):
    most = 0
    for x_m in np.arange(0, length_m, 0.25):
        pose = Pose(x_m / 2, x_m, speed_m_s=2)
        poses.add(pose)
        picker.add_boxes(exact_boxes(film, 0.06, DOWN, pose), DOWN, pose.stamp_s)
        picker.tick(pose.stamp_s, permitted=False)
        most = max(most, len(picker.map.scraps))
    return most


def test_far_scraps_leave_memory_and_are_on_disk_without_a_clean_end(picker, poses):
    film = np.column_stack([np.arange(2, 62, 0.5), np.zeros(120)])
    assert survey(picker, poses, film, 70) < 25
    assert [tuple(row) for row in query(picker.store.path, "SELECT state, count(*) FROM scraps GROUP BY 1")] == [
        ("inhibited", 120)
    ]
