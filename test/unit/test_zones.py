from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldbot_core.camera import Camera, mount_matrix
from fieldbot_core.settings import Mount
from fieldbot_core.values import Boxes, Halt
from fieldbot_nav.safety.zones import Slow, Zones, outlook

from support import FRONT, settings


def standing(x_m, y_m=0.0, hidden_m=0.0, camera=FRONT):
    """The box of someone at that place, whose legs the crop hides up to `hidden_m`."""
    corners = np.array([(x_m, y_m + side, z) for side in (-0.25, 0.25) for z in (hidden_m, 1.7)])
    pixels = np.clip(camera.to_pixels(corners) + 0.5, 0, camera.lens.size)
    return Boxes(0, np.array([[*pixels.min(axis=0), *pixels.max(axis=0)]]), np.ones(1), np.zeros(1, int))


def verdict(boxes, speed_m_s=1.0, now_s=0.0, camera=FRONT, **changes):
    chosen = settings({"steering.speed_m_s": speed_m_s} | changes)
    zones = Zones(chosen)
    zones.add(outlook(boxes, camera, chosen))
    return zones.verdict(speed_m_s, now_s)


@given(st.floats(0.3, 3), st.floats(0, 1), st.floats(-1.2, 1.2), st.floats(0, 0.4))
def test_nobody_within_the_stopping_distance_is_driven_towards(speed_m_s, share, y_m, hidden_m):
    reach_m = 2 + 0.4 * speed_m_s + speed_m_s**2 / 3
    assert isinstance(verdict(standing(4 + share * (reach_m - 1.05), y_m, hidden_m), speed_m_s), Halt)


def test_the_zones_grow_with_speed_latency_and_weak_brakes():
    person = standing(8.5)
    assert isinstance(verdict(person), Slow)
    assert verdict(person, speed_m_s=2) == Halt("a person is in the stop zone")
    assert isinstance(verdict(person, now_s=1.5), Halt)
    assert isinstance(verdict(person, **{"vehicle.braking_m_s2": 0.2}), Halt)


def test_someone_far_ahead_or_far_aside_is_passed():
    assert verdict(standing(13)) is None
    assert verdict(standing(10, 5)) is None


def test_a_box_cut_by_the_bottom_edge_is_near_wherever_it_is():
    corner = Boxes(0, np.array([[0.0, 150, 10, 216]]), np.ones(1), np.ones(1, int))
    assert verdict(corner, **{"zones.side_m": 0, "vehicle.width_m": 0.1}) == Halt("a vehicle is in the stop zone")


def test_a_weak_box_cut_by_the_bottom_edge_is_never_taken_for_a_plant():
    zones, kinds = Zones(settings()), []
    for stamp_s in (0, 0.1, 0.2, 0.3):
        top_of_a_head = Boxes(stamp_s, np.array([[185.0, 205, 200, 216]]), np.array([0.3]), np.zeros(1, int))
        zones.add(outlook(top_of_a_head, FRONT, settings()))
        kinds.append(type(zones.verdict(1, stamp_s)))
    assert kinds == [Slow, Slow, Slow, Halt]


def test_only_a_weak_box_that_is_too_small_for_anyone_is_taken_for_a_plant():
    plant = np.array([[185.0, 150, 200, 175]])
    assert verdict(Boxes(0, plant, np.array([0.4]), np.zeros(1, int))) is None
    assert isinstance(verdict(Boxes(0, plant, np.array([0.7]), np.zeros(1, int))), Halt)


def test_a_weak_box_slows_the_machine_at_once_and_stops_it_when_it_stays():
    zones, kinds = Zones(settings()), []
    for stamp_s in (0, 0.1, 0.2, 0.3):
        zones.add(outlook(replace(standing(5), stamp_s=stamp_s, scores=np.array([0.4])), FRONT, settings()))
        kinds.append(type(zones.verdict(1, stamp_s)))
    assert kinds == [Slow, Slow, Slow, Halt]


def test_the_machines_own_bonnet_is_no_obstacle_but_someone_behind_it_is():
    bonnet = Boxes(0, np.array([[100.0, 175, 300, 216]]), np.ones(1), np.ones(1, int))
    assert verdict(bonnet, **{"zones.bonnet_share": 0.2}) is None
    assert isinstance(verdict(standing(3.5), **{"zones.bonnet_share": 0.2}), Halt)


def test_the_machine_drives_no_faster_than_it_can_stop_within_its_view():
    steep = Camera(FRONT.lens, mount_matrix(Mount(x_m=1.8, height_m=1.7, pitch_deg=50)))
    slow = verdict(standing(6).where(np.array([False])), speed_m_s=3, camera=steep)
    view_m = steep.to_ground(np.array([192, 0]))[0] - 3
    assert 0.9 * slow.speed_m_s + slow.speed_m_s**2 / 3 == pytest.approx(view_m)
