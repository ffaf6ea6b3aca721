import numpy as np
import pytest

from fieldbot_core.explanations import explain
from fieldbot_core.stamps import Pace
from fieldbot_core.values import Picture
from fieldbot_perception.picture_check import PictureCheck


def noise(seed, size=(48, 64), low=0, high=256):
    return np.random.default_rng(seed).integers(low, high, (*size, 3), np.uint8)


@pytest.mark.parametrize(
    ("frames", "fault"),
    [
        ([noise(0), noise(1), noise(1), noise(2)], None),
        ([noise(0, high=40)], None),
        ([noise(0)] * 3, "the front camera is frozen on one picture"),
        ([noise(0, high=8)], "the front camera is black"),
        ([np.maximum(noise(0), (np.arange(64) < 45)[:, None] * np.uint8(255))], "the front camera is blinded"),
        ([noise(0, low=100, high=103)], "the front camera shows nothing; is it covered?"),
        ([noise(0), noise(1, (24, 32))], "the front camera changed its size from 64x48 to 32x24"),
    ],
)
def test_a_bad_camera_is_named_and_a_good_one_passes(frames, fault):
    check = PictureCheck("front")
    *before, last = (check.fault(Picture(5 + index / 10, pixels)) for index, pixels in enumerate(frames))
    assert (any(before), last and explain(last)) == (False, fault)


@pytest.mark.parametrize(
    ("camera_hz", "max_hz", "taken_hz"), [(30, 10, 10), (30, 15, 15), (25, 10, 10), (10, 10, 10), (7, 15, 7)]
)
def test_a_detector_keeps_its_pace_whatever_the_camera_and_its_jitter(camera_hz, max_hz, taken_hz):
    stamps = (
        100 + np.arange(20 * camera_hz) / camera_hz + np.random.default_rng(0).uniform(-0.004, 0.004, 20 * camera_hz)
    )
    assert sum(map(Pace(max_hz).takes, stamps)) / 20 == pytest.approx(taken_hz, abs=0.1)
