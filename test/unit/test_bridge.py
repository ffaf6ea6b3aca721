"""Scraps that are passed while RTK has dropped out."""

import cmath
from contextlib import closing

import numpy as np
import pytest

from fieldbot_core.poses import Pose
from fieldbot_core.position import Anchor, Origin
from fieldbot_nav.pickup.logbook import Logbook
from fieldbot_nav.pickup.scrap import Scrap
from fieldbot_nav.pickup.store import MapStore, query

FIELD = Origin(40, 86)


def errors_m(folder, bend_per_m=0.0, jump_m=0.0):
    """From 5 to 25 m the anchor is 30 cm off. Odometry counts 2 % too much, and turns by 0.1° a metre too much."""
    with closing(MapStore(folder / "film.sqlite", 0.05)) as store:
        log, truth, odometry, scraps, places = Logbook(store, 1), Pose(0, speed_m_s=1), Pose(0), [], []
        for step in range(1, 280):
            truth = Pose(truth.stamp_s, truth.x_m, truth.y_m, truth.yaw_rad, 1, bend_per_m).after(0.1)
            odometry = Pose(odometry.stamp_s, odometry.x_m, odometry.y_m, odometry.yaw_rad, 1.02, bend_per_m + 0.0017)
            log.add_pose(odometry := odometry.after(0.1))
            floats, turn_rad = 50 < step < 250, truth.yaw_rad - odometry.yaw_rad
            shift = complex(truth.x_m, truth.y_m) - complex(odometry.x_m, odometry.y_m) * cmath.rect(1, turn_rad)
            link = Pose(0, shift.real, shift.imag + 0.3 * floats + jump_m * (step >= 250), turn_rad)
            log.add_anchor(
                Anchor(truth.stamp_s, link, 40, 86, 0.2 if floats else 0.03, 0.02, odometry.x_m, odometry.y_m)
            )
            if 50 < step < 250 and step % 20 == 0:
                seen = np.array([0.9, 1.4 * (-1) ** len(places)])
                centre = odometry.to_odom(seen)
                outline = centre + 0.03 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
                scraps.append(Scrap(len(places) + 1, truth.stamp_s, centre, outline, placed_s=truth.stamp_s))
                places.append(truth.to_odom(seen))
            for scrap in scraps:
                scrap.sightings += 1
            log.note(scraps[-3:], scraps[:-3])
            scraps = scraps[-3:]
        log.save()
    statement = "SELECT longitude_deg, latitude_deg, accuracy_m FROM visits ORDER BY id"
    rows = np.array([tuple(row) for row in query(store.path, statement)])
    return np.linalg.norm(FIELD.from_globe(rows[:, :2]) - places, axis=1), rows[:, 2]


def test_they_are_placed_again_when_it_returns(tmp_path):
    errors, accuracies = errors_m(tmp_path)
    assert errors.max() < 0.03
    assert 0.03 < accuracies.min() < accuracies.max() < 0.08


@pytest.mark.parametrize("how", [{"bend_per_m": 0.15}, {"jump_m": 2}])
def test_they_stay_as_unsure_as_they_were_after_a_turn_or_a_jump(tmp_path, how):
    errors, accuracies = errors_m(tmp_path, **how)
    assert errors == pytest.approx(0.3, abs=0.001)
    assert accuracies.min() > 0.2
