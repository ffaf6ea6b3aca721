"""Mosaics keep their labels true, and the teacher's knowledge reaches the student."""

import numpy as np
import pytest

pytest.importorskip("torch")

import torch

from fieldbot_learn.datasets import IGNORED, BoxSample
from fieldbot_learn.training import mosaic
from fieldbot_learn.training.imitation import unexplained
from fieldbot_learn.training.recipe import load_recipe
from fieldbot_learn.training.teacher import Teacher


@pytest.mark.parametrize("seed", range(5))
def test_a_mosaics_boxes_lie_on_their_objects(seed, monkeypatch):
    monkeypatch.setattr(mosaic, "vary_light", lambda _, pixels: pixels)
    monkeypatch.setattr(mosaic, "vary_camera", lambda _, pixels, __: pixels)
    pixels = np.zeros((200, 300, 3), np.uint8)
    pixels[40:150, 30:110] = 255
    sample = BoxSample(None, np.array([[30.0, 40, 110, 150]]), np.array([0]), unlabelled=(1,))
    canvas, corners, _, unlabelled = mosaic.mosaic(np.random.default_rng(seed), lambda _: (sample, pixels), 320, 416)
    boxed = np.zeros((320, 320), bool)
    for x1, y1, x2, y2 in corners.round().astype(int):
        boxed[y1:y2, x1:x2] = True
    white = canvas[..., 0] > 200
    assert (boxed & white).sum() > 0.93 * (boxed | white).sum()
    assert unlabelled == {1}


def test_imitation_is_content_with_any_linear_mix_of_the_teachers_features():
    torch.manual_seed(0)
    teacher = torch.nn.functional.normalize(torch.randn(4, 6, 16, 16))
    mixed = torch.einsum("ab,nbyx->nayx", torch.randn(12, 6), teacher)
    assert unexplained(mixed, teacher) < 0.02
    assert unexplained(torch.randn(4, 12, 16, 16), teacher) > 0.95


def test_the_teacher_settles_an_ignored_box_only_where_it_is_sure(tmp_path):
    rows = [[0, 0, 40, 95, 0.99, 0], [100, 0, 140, 95, 0.6, 0]]
    (tmp_path / "model-labelled.json").write_text(f'{{"a.png": {rows}}}')
    corners = np.array([[0.0, 0, 40, 100], [100, 0, 140, 100]])
    sample = BoxSample("a.png", corners, np.array([IGNORED, IGNORED]), (None, None), (0, 1, 2))
    (taught,) = Teacher(load_recipe("people"), tmp_path).completed([sample])
    assert taught.corners[taught.class_ids == 0].tolist() == [[0, 0, 40, 95]]
    assert (taught.corners[taught.class_ids == IGNORED, 0] == 100).all()
    assert taught.unlabelled == ()
