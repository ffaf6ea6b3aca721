import math

import cv2
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from fieldbot_core.camera import Camera, mount_from_matrix, mount_matrix
from fieldbot_core.errors import InputError
from fieldbot_core.lens import Lens
from fieldbot_core.poses import Pose, PoseHistory
from fieldbot_core.settings import Mount
from fieldbot_core.values import Boxes
from fieldbot_nav.pickup.sightings import locate

from support import DOWN, FRONT

between = st.floats
mounts = st.builds(
    Mount,
    x_m=between(-2, 3),
    y_m=between(-1, 1),
    height_m=between(0.5, 1.6),
    pitch_deg=st.one_of(st.just(90.0), between(50, 110)),
    yaw_deg=between(-180, 180),
    roll_deg=between(-20, 20),
)
small = between(-0.004, 0.004)
distortions = st.one_of(
    st.tuples(st.just("plumb_bob"), st.tuples(between(-0.3, 0.2), between(0.05, 0.12), small, small, st.just(0.0))),
    st.tuples(st.just("rational_polynomial"), st.tuples(*[between(0, 0.3)] * 2, small, small, *[between(0, 0.1)] * 4)),
    st.tuples(
        st.just("rational_polynomial"),
        st.tuples(
            *[between(0, 0.3)] * 2, small, small, *[between(0, 0.1)] * 4, *[small] * 4, *[between(-0.05, 0.05)] * 2
        ),
    ),
    st.tuples(st.just("equidistant"), st.tuples(between(-0.05, 0.2), between(-0.01, 0.03), small, st.just(0.0))),
)


def opencv_pixel(point, pose, mount, lens):
    """An independent projection: the camera's axes from trigonometry, the lens from OpenCV."""
    yaw, pitch, roll = pose.yaw_rad + math.radians(mount.yaw_deg), *np.radians([mount.pitch_deg, mount.roll_deg])
    forward = np.array([math.cos(yaw) * math.cos(pitch), math.sin(yaw) * math.cos(pitch), -math.sin(pitch)])
    level_right = np.array([math.sin(yaw), -math.cos(yaw), 0])
    right = level_right * math.cos(roll) + np.cross(forward, level_right) * math.sin(roll)
    eye = complex(pose.x_m, pose.y_m) + complex(mount.x_m, mount.y_m) * np.exp(1j * pose.yaw_rad)
    optical = np.array([right, np.cross(forward, right), forward]) @ [*(point - [eye.real, eye.imag]), -mount.height_m]
    assume(optical[2] > np.hypot(*optical[:2]))
    project = cv2.fisheye.projectPoints if lens.model == "equidistant" else cv2.projectPoints
    matrix = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
    return project(optical.reshape(1, 1, 3), np.zeros(3), np.zeros(3), matrix, np.array(lens.distortion))[0].ravel()


@given(mounts, distortions, between(500, 1100), between(-math.pi, math.pi), between(-0.7, 0.7), between(-0.7, 0.7))
def test_a_box_centre_lands_within_2_mm_for_any_heading_mount_and_lens(mount, distortion, focal, heading, dx, dy):
    lens = Lens(1280, 960, focal, focal * 1.01, 650, 470, distortion[1], distortion[0])
    pose = Pose(0, 4321.0, -876.0, heading)
    point = pose.to_odom(np.array([mount.x_m + dx, mount.y_m + dy]))
    centre = opencv_pixel(point, pose, mount, lens) + 0.5
    boxes = Boxes(0, np.array([[*(centre - 5), *(centre + 5)]]), np.ones(1), np.zeros(1, int))
    camera = Camera(lens, mount_matrix(mount))

    (sighting,) = locate(boxes, camera, pose)

    assert math.dist(sighting.centre, point) < 0.002
    assert camera.to_pixels(pose.to_base(point)) == pytest.approx(centre - 0.5, abs=0.01)


@given(mounts)
def test_a_mount_survives_the_trip_through_a_transform(mount):
    matrix = mount_matrix(mount)
    assert mount_matrix(mount_from_matrix(matrix)) == pytest.approx(matrix, abs=1e-5)


def test_looking_straight_down_the_top_of_the_picture_is_forward_and_its_left_is_left():
    top, left = DOWN.to_ground(np.array([[319.5, 0], [0, 239.5]])) - DOWN.position[:2]
    assert top[0] > 0.4
    assert left[1] > 0.6
    assert (top[1], left[0]) == pytest.approx((0, 0), abs=1e-6)


def test_the_sky_and_what_lies_behind_have_no_place():
    assert np.isnan(FRONT.to_ground(np.array([190.0, -200]))).all()
    assert np.isnan(FRONT.to_pixels(np.array([-3.0, 0]))).all()


def test_strong_distortion_does_not_fold_far_points_into_the_picture():
    assert np.isnan(Lens(640, 480, 400, 400, 320, 240, (-0.4,)).project(np.array([1.5, 0, 1]))).all()


def history(*poses):
    result = PoseHistory()
    for pose in poses:
        result.add(pose)
    return result


def test_poses_are_interpolated_the_short_way_round():
    pose = history(Pose(1.0, 0, 0, 3.1), Pose(1.2, 0.2, 0.4, -3.1)).at(1.1)
    assert (pose.x_m, pose.y_m, abs(pose.yaw_rad)) == pytest.approx((0.1, 0.2, math.pi))


def test_poses_are_extrapolated_only_briefly():
    poses = history(Pose(1.0, speed_m_s=2))
    assert poses.at(1.1).x_m == pytest.approx(0.2)
    assert poses.at(1.3) is None
    assert poses.at(0.9) is None


def test_odometry_without_a_twist_still_gives_the_motion():
    assert history(Pose(1.0), Pose(1.1, 0.2)).at(1.2).x_m == pytest.approx(0.4)


def test_a_gap_in_odometry_is_not_bridged():
    assert history(Pose(1.0), Pose(3.0, 5)).at(2.0) is None


def test_history_starts_again_when_the_clock_goes_back():
    poses = history(Pose(10.0), Pose(10.1), Pose(10.05, 9))
    assert poses.latest.stamp_s == 10.1
    poses.add(Pose(2.0))
    assert poses.at(10.05) is None


def test_odometry_that_is_not_a_number_is_refused():
    with pytest.raises(InputError, match="finite"):
        history(Pose(1.0, math.nan))
